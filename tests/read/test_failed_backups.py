"""A backup that failed is never passed over."""

import json

import pytest

from fabricgen.findings import Severity
from fabricgen.stages.examining import examine
from tests.support.workspace import run

SPINE = "nv set system hostname spine01\nnv set interface swp1-2 link mtu 9216\n"
LINKS = [("leaf01", "swp49", "spine01", "swp1"), ("web01", "eth1", "leaf01", "swp1")]
LINKS += [("spine01", "swp2", "wan1", "Ethernet1")]
DOT = "graph G {\n" + "".join('"{}":"{}" -- "{}":"{}"\n'.format(*link) for link in LINKS) + "}\n"
CABLINGS = {
    "topology.dot": DOT,
    "cables.csv": "a_device,a_port,b_device,b_port\n" + "\n".join(map(",".join, LINKS)),
    "air.json": json.dumps(
        {
            "format": "JSON",
            "content": {
                "nodes": {name: {} for link in LINKS for name in link[::2]},
                "links": [
                    [{"node": a, "interface": x}, {"node": b, "interface": y}]
                    for a, x, b, y in LINKS
                ],
            },
        }
    ),
}
FAILURES = [
    "",
    " \n\t\n",
    "\0\0\0\0",
    "# leaf01: SN5600, Cumulus Linux 5.16\n",
    "[]\n",
    "---\n{}\n",
    "- header:\n    model: MSN3700\n    version: Cumulus Linux 5.11.2\n",
    "- header: {model: MSN3700}\n- set: {}\n",
    "ssh: connect to host leaf01 port 22: No route to host\n",
    "Welcome\n\ncumulus@leaf01: Permission denied (publickey,password).\n",
    "This management\ninterface is monitored.\nPermission denied (publickey).\n",
    "sudo: a terminal is required to read the password\n",
    'leaf01 | UNREACHABLE! => {\n    "changed": false,\n    "unreachable": true\n}\n',
    "cumulus@leaf01:mgmt:~$ nv config show -o commands\nError: Unable to reach the server\n",
    "<html><head><title>502 Bad Gateway</title></head></html>\n",
]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def found(folder, files, **options):
    results = examine([write(folder, files)], **options)
    findings = (f for result in results for f in result.findings if f.severity is not Severity.INFO)
    return [(f.rule, f.severity, f.devices) for f in findings]


ERROR, WARNING = ([("nvue-no-config", s, ("leaf01",))] for s in (Severity.ERROR, Severity.WARNING))


@pytest.mark.parametrize("suffix", ["nv", "yaml", "txt"])
@pytest.mark.parametrize("text", FAILURES)
def test_it_is_an_error_with_cabling_and_a_warning_without(tmp_path, text, suffix):
    files = {f"spine01.{suffix}": SPINE, f"leaf01.{suffix}": text}

    assert found(tmp_path, files) == WARNING
    assert found(tmp_path, {"topology.dot": DOT}) == ERROR


@pytest.mark.parametrize("cabling", CABLINGS)
@pytest.mark.parametrize(
    "name",
    [
        "leaf01",
        "LEAF01.dc1.example.com",
        "backup-leaf01_2026-01-05.cfg",
        "leaf01/startup.yaml",
        "leaf01/etc/nvue.d/startup.yaml",
        "leaf01/nv-config-show.txt",
    ],
)
def test_the_file_or_its_folder_names_the_switch(tmp_path, name, cabling):
    assert found(tmp_path, {"spine01.nv": SPINE, name: "", cabling: CABLINGS[cabling]}) == ERROR


@pytest.mark.parametrize("name", ["startup.yaml", "etc/nvue.d/startup.yaml", "show.txt"])
def test_a_folder_for_each_switch_needs_no_cabling(tmp_path, name):
    assert found(tmp_path, {f"spine01/{name}": SPINE, f"leaf01/{name}": ""}) == WARNING


def test_a_message_that_nobody_knows_is_no_config_either(tmp_path):
    assert found(tmp_path, {"leaf01.txt": "Zugriff verweigert\n", "topology.dot": DOT}) == ERROR


def test_a_neighbours_lldp_output_is_cabling_too(tmp_path):
    chassis = {"id": [{"type": "mac", "value": "44:38:39:00:00:01"}], "name": [{"value": "leaf01"}]}
    neighbor = {"name": "swp1", "chassis": [chassis]}
    neighbor["port"] = [{"id": [{"type": "ifname", "value": "swp49"}]}]
    lldp = json.dumps({"lldp": [{"interface": [neighbor]}]})
    files = {"spine01/lldpctl.json": lldp, "spine01/show.nv": SPINE, "leaf01/show.nv": ""}

    assert found(tmp_path, files) == ERROR


def test_every_backup_may_have_failed(tmp_path):
    cabling = write(tmp_path, {"topology.dot": DOT}) / "topology.dot"

    assert found(tmp_path / "b", {"leaf01.nv": ""}, cabling=[cabling]) == ERROR


@pytest.mark.parametrize(
    "files",
    [
        {"web01.nv": "", "web01/etc/motd": ""},
        {"wan1.nv": "ssh: connect to host wan1 port 22: Connection refused\n"},
        {"leaf01.cfg": "set system host-name leaf01\n"},
        {"leaf01/serial.txt": "", "leaf01/ports.conf": "# Nothing is split.\n"},
        {"leaf01-ping.txt": "connect: No route to host\n"},
        {"logs/leaf01.txt": "started\n" * 200 + "ntp: timed out\n"},
        {"monitoring/leaf01.conf": "[agent]\ninterval = 10\n[output]\nurl = x\n"},
        {"leaf01-patch.yaml": "- set: {}\n"},
        {"leaf01.txt": "net add hostname leaf01\n"},
        {"leaf01/etc/network/interfaces": "iface swp1\n", "leaf01/etc/motd": ""},
        {"leaf01-notes.txt": "Replace its fan.\n", "leaf01/serial.txt": "MT2201X0\n"},
        {"leaf01.md": "Replace its fan.\n", "leaf01/.gitkeep": ""},
        {"host_vars/leaf01.yaml": "asn: 65001\n"},
        {"host_vars/leaf01/main.yml": "---\n"},
        {"facts/leaf01.json": '{"serial": "MT2201X0"}', "ztp/leaf01.sh": "apt-get update\n"},
        {"leaf01/startup.yaml": "- set:\n{% if mlag %}\n    mlag: {}\n{% endif %}\n"},
        {"leaf01.nv": "{% if mlag %}\nnv set mlag enable on\n{% endif %}\n"},
        {"spine01/stderr.txt": "", "requirements.txt": "", "group_vars/all.yaml": "{}\n"},
    ],
)
def test_other_files_are_not_blamed(tmp_path, files):
    assert found(tmp_path, {"spine01.nv": SPINE, "topology.dot": DOT, **files}) == []


def test_diff_does_not_take_the_switch_for_removed(tmp_path):
    old = write(tmp_path / "a", {"spine01.nv": SPINE, "leaf01.nv": "nv set system hostname leaf01"})
    new = write(tmp_path / "b", {"spine01.nv": SPINE, "leaf01.nv": ""})

    result = run("diff", old, new)

    assert result.exit_code == 1
    assert "nvue-no-config" in result.stdout
    assert "removed" not in result.stdout


@pytest.mark.parametrize("text", [*FAILURES, "Zugriff verweigert\n"])
@pytest.mark.parametrize("suffix", ["nv", "yaml"])
def test_naming_the_files_is_as_naming_their_folder(tmp_path, text, suffix):
    files = {f"spine01.{suffix}": SPINE, f"leaf01.{suffix}": text, "topology.dot": DOT}
    write(tmp_path, files)

    assert run("lint", *(tmp_path / name for name in files)).stdout == run("lint", tmp_path).stdout


@pytest.mark.parametrize("command", [["lint"], ["lint", "spine01.nv"], ["diff", "spine01.nv"]])
@pytest.mark.parametrize("text", ["", "- header: {model: MSN3700}\n"])
def test_one_that_is_named_is_an_error_without_cabling(tmp_path, monkeypatch, command, text):
    monkeypatch.chdir(write(tmp_path, {"spine01.nv": SPINE, "leaf01.nv": text}))

    result = run(*command, "leaf01.nv")

    assert result.exit_code == 1
    assert "error nvue-no-config" in result.stdout
    assert "intent" not in result.stdout


def test_a_named_file_that_is_no_backup_is_still_taken_for_an_intent(tmp_path):
    write(tmp_path, {"spine01.nv": SPINE, "site.yaml": ""})

    result = run("lint", tmp_path / "spine01.nv", tmp_path / "site.yaml")

    assert "site.yaml:1:1: error intent-syntax" in result.stdout


def test_a_folder_may_hold_nothing_but_failures(tmp_path):
    assert found(tmp_path, {"leaf01.nv": ""}) == WARNING


@pytest.mark.parametrize(
    ("ending", "is_cut"),
    [
        ("client_loop: send disconnect: Broken pipe\n", True),
        ("nv set interface swConnection to leaf01 closed by remote host.\n", True),
        ("Timeout, server leaf01 not responding.\n", True),
        ("Connection to leaf01 closed.\n", False),
        ("cumulus@leaf01:mgmt:~$ Connection to leaf01 closed by remote host.\n", False),
    ],
)
def test_a_backup_that_ssh_broke_off_has_failed(tmp_path, ending, is_cut):
    leaf = "nv set interface swp1,49 link mtu 9216\n" + ending
    files = {"spine01.nv": SPINE, "leaf01.nv": leaf}

    assert (WARNING[0] in found(tmp_path, files)) == is_cut
    assert (ERROR[0] in found(tmp_path, {"topology.dot": DOT})) == is_cut
