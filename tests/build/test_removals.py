"""`null` in an override."""

import json

import jsonschema
import pytest
import yaml

from tests.support.border import SSH_KEY, below, border, settings, with_overrides
from tests.support.workspace import edited, run, spectrum_x

SPINE, OTHER = "compute-spine-s00", "compute-leaf-su00-r0"
SECRET = {"secret": "S"}
SWITCHES = {
    "timezone": "Etc/UTC",
    "ntp": ["192.168.200.2"],
    "dns": ["192.168.200.3"],
    "syslog": ["192.168.200.4"],
    "snmp": {
        "community": {"secret": "COMMUNITY"},
        "allow": ["192.168.200.0/24"],
        "users": {"poller": {"auth_password": SECRET, "privacy_password": SECRET}},
        "contact": "noc",
    },
    "lldp": {"interval": 20, "hold_multiplier": 3},
    "users": {
        "ops": {"full_name": "Ops"},
        "contractor": {
            "role": "system-admin",
            "password_hash": {"secret": "HASH"},
            "ssh_keys": [f"ssh-ed25519 {SSH_KEY}"],
        },
    },
    "flap_protection": {"threshold": 5},
    "telemetry": {
        "what_just_happened": True,
        "gnmi": True,
        "otlp": "192.168.200.6",
        "otlp_certificate": "ca",
        "netq": "192.168.200.5",
    },
    "banners": {"before_login": "Keep out"},
}
POOL = (
    "pools: {management: {subnet: 192.168.200.0/24, first: 192.168.200.11, gateway: 192.168.200.1}}"
)
VALIDATOR = jsonschema.Draft202012Validator(json.loads(run("schema").stdout))
# What means nothing without the key.
GOES_WITH = {"snmp.community": ["snmp.allow"], "telemetry.otlp": ["telemetry.otlp_certificate"]}


def intent(*overrides, switches=SWITCHES):
    rest = f"switches: {json.dumps(switches)}\n" + with_overrides(*overrides)
    return spectrum_x(POOL, "gpu[1-2]", count=2, rest=rest)


def paths(section):
    for key, value in section.items():
        if not key.endswith("_password"):
            yield key
        if isinstance(value, dict) and "secret" not in value:
            yield from (f"{key}.{path}" for path in paths(value))


def without(section, path):
    key, _, rest = path.partition(".")
    kept = {name: value for name, value in section.items() if name != key}
    return {**section, key: without(section[key], rest)} if rest else kept


def removing(path, match=SPINE):
    keys = path.split(".")
    return f"{{match: {match}, {': {'.join(keys)}: null{'}' * len(keys)}"


def shipped(switch):
    return switch.tree, switch.secrets, switch.netq


@pytest.mark.parametrize("path", list(paths(SWITCHES)))
def test_a_switch_is_as_if_the_intent_had_never_given_the_key(workspace, path):
    never = SWITCHES
    for each in (path, *GOES_WITH.get(path, ())):
        never = without(never, each)
    text = intent(removing(path))
    removed = workspace.site(text).switches

    assert shipped(removed[SPINE]) != shipped(workspace.site(intent()).switches[SPINE])
    assert shipped(removed[SPINE]) == shipped(
        workspace.site(intent(switches=never)).switches[SPINE]
    )
    assert below(removed[OTHER], "system aaa user contractor role") == {"system-admin"}
    VALIDATOR.validate(yaml.safe_load(text))


def test_the_files_and_the_change_script_follow(workspace):
    old = workspace.folder / "old.yaml"
    old.write_text(intent())
    out = workspace.render(intent())
    files = out / f"secrets/{SPINE}.yaml.j2", out / f"netq/{SPINE}.sh"
    assert all(file.exists() for file in files)

    workspace.render(intent(f"{{match: {SPINE}, users: null, telemetry: null, snmp: null}}"))
    run("diff", old, workspace.intent, "-o", workspace.folder / "change")
    script = next((workspace.folder / "change").rglob(f"{SPINE}.*")).read_text()

    assert not any(file.exists() for file in files)
    assert all(f"nv unset system {key}" in script for key in ("aaa", "snmp-server", "telemetry"))


def test_a_later_override_starts_afresh(workspace):
    again = f"{{match: {SPINE}, users: {{contractor: {{full_name: C}}}}, ntp: [192.168.200.9]}}"
    switch = workspace.site(intent(*map(removing, ("users", "snmp", "ntp")), again)).switches[SPINE]

    assert switch.tree["system"]["aaa"]["user"] == {
        "contractor": {"role": "nvue-monitor", "full-name": "C"}
    }
    assert list(switch.tree["system"]["ntp"]["server"]) == ["192.168.200.9"]
    assert not switch.secrets


def test_the_agent_goes_with_the_last_who_could_query_it(workspace):
    gone = removing("snmp.community"), removing("snmp.users.poller")
    assert not below(workspace.site(intent(*gone)).switches[SPINE], "system snmp-server")

    late = intent(*gone, f"{{match: {SPINE}, snmp: {{location: here}}}}  # <-")
    assert workspace.only_finding(late).message == "nobody could query SNMP"


def test_management_or_its_gateway_goes_and_no_other_switch_moves(workspace):
    before = workspace.commit(intent(switches={})).switches
    no_gateway = f"{{match: {OTHER}, management: {{address: 192.168.200.99, gateway: null}}}}"
    after = workspace.site(intent(removing("management"), no_gateway, switches={})).switches

    assert "eth0" not in after[SPINE].tree["interface"]
    assert below(after[OTHER], "interface eth0 ipv4") == {
        "address 192.168.200.99/24",
        "dhcp-client state disabled",
    }
    assert all(after[name].tree == before[name].tree for name in before.keys() - {SPINE, OTHER})


def test_env_and_nvue_take_back_what_earlier_overrides_gave(workspace):
    plain = workspace.site(intent())
    site = workspace.site(
        intent(
            "{match: gpu, env: {NCCL_DEBUG: INFO, NCCL_IB_HCA: null}}",
            "{match: '*', nvue: {system: {message: {post-login: hello}}}}",
            removing("env", "gpu1"),
            removing("nvue"),
        )
    )

    assert site.hosts["gpu1"].setup.env == plain.hosts["gpu1"].setup.env
    assert ("NCCL_DEBUG", "INFO") in site.hosts["gpu2"].setup.env
    assert site.switches[SPINE].tree == plain.switches[SPINE].tree
    assert "system message post-login hello" in settings(site.switches[OTHER])


def test_roce_goes_from_an_evpn_fabric_and_can_come_back(workspace):
    def built(*overrides, roce=True):
        edit = "    routing: ibgp\n", "    routing: ibgp\n" + "    roce: {dscp: 24}\n" * roce
        site = workspace.compile(border(edit, rest=with_overrides(*overrides))).site
        return [s.tree for s in site.switches.values()], [h.setup.nics for h in site.hosts.values()]

    off, lossy = "{match: '*', roce: null}", "{match: '*', roce: {mode: lossy}}"

    assert built(off) == built(roce=False) != built()
    assert built(off, lossy) == built(lossy, roce=False)
    assert workspace.only_finding(
        edited(
            border(rest=with_overrides("{match: leaf1, ports: swp1, roce: null}  # <-")),
            "    routing: ibgp\n",
            "    routing: ibgp\n    roce: {}\n",
        )
    ).message.endswith("single ports")


@pytest.mark.parametrize(
    "path",
    [
        *("mtu", "asn", "loopback", "release", "slot", "shared_address"),
        *("roce.dscp", "roce.ecn.min", "roce.pfc_watchdog"),
        "snmp.users.poller.auth_password",
    ],
)
def test_what_cannot_be_removed_is_an_error_for_the_editor_too(workspace, path):
    override = removing(path).replace(
        "auth_password", "privacy_password: {secret: S}, auth_password"
    )
    text = border(rest=with_overrides(override.replace(SPINE, "leaf1") + "  # <-"))
    finding = workspace.only_finding(text)

    assert finding.severity == "error"
    assert finding.message == f"`{path.rpartition('.')[2]}` cannot be removed"
    assert not VALIDATOR.is_valid(yaml.safe_load(intent(override)))


@pytest.mark.parametrize(
    ("override", "severity", "words"),
    [
        (removing("roce"), "error", "Spectrum-X fabric cannot be without RoCE"),
        (removing("roce", "gpu1"), "error", "Spectrum-X fabric cannot be without RoCE"),
        (removing("users", "gpu1"), "error", "applies to Ethernet switches"),
        (removing("users.contracter"), "error", "did you mean `contractor`?"),
        (removing("users.contracter.role"), "error", "did you mean `contractor`?"),
        (removing("snmp.users.nobody"), "error", "to remove"),
        (f"{{match: {SPINE}, users: {{contractor: }}}}", "error", "not nothing"),
        (f"{{match: {SPINE}, timezone: }}", "error", "has no value"),
        (f"{{match: {SPINE}, snmp: }}", "warning", "write `snmp: null`"),
        (f"{{match: {SPINE}, users: }}", "warning", "write `users: null`"),
        (removing("banners.after_login"), "warning", "to remove"),
        (removing("roce.ecn"), "warning", "cannot be removed"),
        (removing("roce.cnp"), "warning", "cannot be removed"),
        (removing("nvue"), "warning", "to remove"),
        (removing("env.NCCL_IB_HCAS", "gpu"), "warning", "did you mean `NCCL_IB_HCA`?"),
    ],
)
def test_a_null_that_removes_nothing_is_reported(workspace, override, severity, words):
    finding = workspace.only_finding(intent(override + "  # <-"))

    assert finding.severity == severity
    assert words in f"{finding.message} {finding.hint}"


def test_ports_that_are_null_narrow_nothing(workspace):
    text = intent(f"{{match: {SPINE}, ports: null, mtu: 9216}}")

    assert not workspace.compile(text).findings
    assert VALIDATOR.is_valid(yaml.safe_load(text))


def test_a_section_whose_lines_are_commented_out_removes_nothing(workspace):
    empty = workspace.compile(intent(f"match: {SPINE}\n    users:\n    #  guest: {{}}")).site

    assert shipped(empty.switches[SPINE]) == shipped(workspace.site(intent()).switches[SPINE])


@pytest.mark.parametrize("switches", [{"timezone": None}, {"users": {"ops": None}}])
def test_outside_an_override_null_is_no_value(workspace, switches):
    text = intent(switches=switches)

    assert workspace.only_finding(text).severity == "error"
    assert not VALIDATOR.is_valid(yaml.safe_load(text))
