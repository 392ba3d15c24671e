"""A switch remembers the lines of its files that may be configuration and were not read."""

import pytest

from fabricgen.read.backups import report_failures
from fabricgen.read.source import SiteReading, Source
from fabricgen.read.switches import read
from tests.support.configs import lint_one

COMMANDS = "nv set system hostname leaf1\nnv set interface swp1 link mtu 9000\n"
YAML = "- set:\n    system:\n      hostname: leaf1\n"
ROUTING = "vrf, router, evpn"
BGP = "vrf default router bgp"
NEIGHBOR = f"{BGP} neighbor swp1"


def unread(folder, *texts):
    reading = SiteReading()
    paths = (folder / f"leaf1.{number}.txt" for number in range(len(texts)))
    read([Source.of(p, text.encode()) for p, text in zip(paths, texts, strict=True)], reading)
    report_failures([], reading)
    lines = reading.site.switches["leaf1"].unread
    assert "hunter2" not in str([(each.words, each.position.text) for each in lines])
    return [(" ".join(each.words), each.position.line) for each in lines]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (f"nv set {NEIGHBOR} remote-as $AS", f"{NEIGHBOR} remote-as"),
        (f"sudo nv unset {NEIGHBOR} $WHAT", NEIGHBOR),
        ("nv set vrf ${VRF} router static", "vrf"),
        ("nv set interface swp1 link mtu 1 2", "interface swp1 link mtu"),
        ("nv set interface swp1-4 link mtu $MTU", "interface"),
        ("nv set interface swp1,swp2 link mtu $MTU", "interface"),
        ("for n in 1 2; do nv set interface swp$n link state down; done", "interface"),
        ("v set router bgp autonomous-system 1", "router bgp autonomous-system"),
        (f"nv set {NEIGHBOR} password hunter2 more", f"{NEIGHBOR} password"),
        (f"nv set {NEIGHBOR} pasword hunter2 $X", NEIGHBOR),
        ("nv set system snmp-server readonly-community hunter2 access $X", "system snmp-server"),
        ("net add bgp neighbor swp1 password hunter2", f"{BGP} neighbor, {BGP} peer-group"),
        ("net add bgp autonomous-system 65000", "vrf, router"),
        ("net add roce lossless", "qos, interface"),
        ("sudo vtysh -c 'conf t' -c 'ip route 10.0.0.0/8 Null0'", ROUTING),
        ("vtysh -c 'show ip route' -c 'conf t'", ROUTING),
        ("ip route add 10.0.0.0/8 dev swp1", "vrf"),
        ("router bgp 65000", ROUTING),
        ("nv config patch more.yaml", ""),
        ("source more.sh", ""),
        ("echo 'iface swp9' >> /etc/network/interfaces", ""),
        ("echo hello | sudo tee /etc/motd", "system, service"),
        ("nv set router bgp router-id <loopback of leaf1>", "router bgp router-id"),
        ("nv set interface lo ip address 10.0.<rack>.1/32", "interface lo ip address"),
        ("nv set interface swp$1 link mtu 9000", "interface"),
        ("nv set qos roce | tee log || nv set evpn enable on", "qos roce, evpn enable"),
        ("nv config patch /dev/stdin <<EOF\n- set:\n    qos: {}\nEOF", ""),
        ("if [ -e /x ]; then nv set qos roce; fi", "qos roce"),
    ],
)
def test_a_command_that_may_configure_is_kept_with_its_keys(tmp_path, line, words):
    assert unread(tmp_path, f"{COMMANDS}{line}\n") == [(each, 3) for each in words.split(", ")]


@pytest.mark.parametrize(
    "line",
    [
        "nv show interface | grep swp",
        "nv config apply -y",
        "cumulus@leaf1:mgmt:~$",
        "Now set up the uplinks.",
        "applied [rev_id: 2]",
        "if [ $EUID != 0 ]; then exit; fi",
        "cat /etc/os-release",
        "echo 'now set interface speeds'",
        "swp1  up  9216",
        "net show bgp summary",
        "sudo vtysh -c 'show ip route'",
    ],
)
def test_a_line_that_cannot_configure_is_not_kept(tmp_path, line):
    assert unread(tmp_path, f"{COMMANDS}{line}\n") == []


@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ("", []),
        ("    interface:\n      swp9-1:\n        type: swp\n", [("interface", 5)]),
        ("    router: a: b\n", [("router", 4)]),
        ("    router:\n      - bgp: {}\n", [("router", 4)]),
        ("    router:\n      bgp:\n        router-id: a: b\n", [("router bgp router-id", 6)]),
        ("    router:\n      bgp: {}\n     policy: {}\n", [("", 6)]),
        ("    router:\n      bgp:\n        router-id: ${ID}\n", [("router bgp router-id", 6)]),
        ("- sett:\n    router: {}\n", [("", 4)]),
        ("That is all of it.\n", []),
    ],
)
def test_yaml_that_was_left_out_is_kept(tmp_path, rest, expected):
    assert unread(tmp_path, YAML + rest) == expected


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ("nv set router bgp router-id $ID\n", ("router bgp router-id", 1)),
        ("nv set interface swp1 link mtu 1500\n", ("", 1)),
        ("- set:\n" + "    a: b: c\n" * 30, ("", 1)),
        ("nv set interface swp2 type swp\nConnection closed by 192.0.2.1\n", ("", 2)),
    ],
    ids=["no setting", "disagrees", "too broken", "broken off"],
)
def test_a_second_file_that_was_not_read_whole_counts(tmp_path, other, expected):
    assert expected in unread(tmp_path, COMMANDS, other)


@pytest.mark.parametrize(
    ("line", "language"),
    [
        ("net add bgp bestpath as-path multipath-relax", "an NCLU"),
        ("sudo net commit", "an NCLU"),
        ("sudo vtysh -c 'conf t' -c 'router bgp'", "a vtysh"),
        ("vtysh <<END\nconf t\nrouter bgp 65000\nEND", "a vtysh"),
        ("neighbor swp1 remote-as external", "a vtysh"),
    ],
)
def test_a_command_of_another_language_is_called_by_its_name(line, language):
    (finding,) = lint_one(f"{COMMANDS}{line}\n").findings

    assert (finding.rule, finding.position.line) == ("nvue-syntax", 3)
    assert finding.message.startswith(f"This is {language} command")


JUMBO, SMALL = (f"nv set interface swp2 link mtu {mtu}" for mtu in (9100, 1500))


@pytest.mark.parametrize(
    ("script", "mtu"),
    [
        (f"{JUMBO} >/dev/null 2>&1 || exit 1", 9100),
        (f"if {JUMBO} 2>/dev/null; then echo up; else {SMALL}$X; fi", 9100),
        (f"if true\nthen\n  {JUMBO}\nfi", 9100),
        (f"ports() {{\n  {JUMBO}\n}}\nundo() {{\n  {SMALL}\n}}\nports", 9100),
        (f"ssh leaf1 <<EOF\n{JUMBO}\nEOF", 9100),
        (f"if true; then\n  {JUMBO}\nelse\n  {SMALL}\nfi", None),
        (f"case $1 in\na)\n  {JUMBO}\n  ;;\nb)\n  {SMALL}\n  ;;\nesac", None),
        (f"ssh a <<EOF\n{JUMBO}\nEOF\nssh b <<EOF\n{SMALL}\nEOF", None),
    ],
)
def test_commands_that_cannot_all_run_are_not_added_up(script, mtu):
    switch = lint_one(f"{COMMANDS}{script}\n").site.switches["leaf1"]

    assert switch.tree["interface"].get("swp2", {}).get("link", {}).get("mtu") == mtu
    assert mtu or ("interface", "swp2", "link", "mtu") in [line.words for line in switch.unread]


def test_a_script_may_run_programs_that_configure_nothing():
    script = f"#!/bin/bash\nmkdir -p /tmp/x\nwhile ! ping gw; do sleep 1; done\n{COMMANDS}"

    assert lint_one(script).findings == []


def test_a_line_that_names_no_vrf_does_not_stop_the_routes():
    route = "nv set vrf default router static 0.0.0.0/0 via 10.0.0.9\n"
    compiled = lint_one(f"{COMMANDS}{route}ip route add 10.0.0.0/8 dev swp1\n")

    assert "nvue-syntax" in [each.rule for each in compiled.findings]
