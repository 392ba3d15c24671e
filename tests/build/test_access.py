"""Central logins, traps and `ssh_from`."""

import pytest

import fabricgen
from fabricgen.change.model import Effect
from fabricgen.lab.translate.switch import translate
from fabricgen.nvue.check import refusals
from fabricgen.nvue.commands import to_commands
from fabricgen.nvue.dialect import convert
from fabricgen.nvue.schema import schema_of
from fabricgen.nvue.tree import leaves, merged
from fabricgen.values.addresses import Prefix
from fabricgen.values.datagrams import Datagram
from fabricgen.values.releases import MINORS, Release
from tests.support.border import below, border, with_overrides
from tests.support.workspace import edited, run, slow_but, spectrum_x

LEAF = "compute-leaf-su00-r0"
SWITCHES = """\
switches:
  tacacs: {servers: [192.168.200.7, 192.168.200.8], secret: {secret: TACACS_KEY}}
  snmp: {community: {secret: SNMP_COMMUNITY}, traps: [192.168.200.9]}
  ssh_from: [192.168.200.0/24]
"""
RADIUS = "  radius: {servers: ['192.168.200.6:1645'], secret: {secret: R}, timeout: 2}\n"
V3 = "users: {u: {auth_password: {secret: A}, privacy_password: {secret: P}}}, traps: [10.0.0.9]"
FACTORY = (
    "{match: '*', nvue: {system: {control-plane: {acl:"
    " {acl-default-dos: {inbound: {}}, acl-default-whitelist: {inbound: {}}}}}}}"
)


def intent(rest=SWITCHES, minor=16):
    return spectrum_x(f'release: "5.{minor}"', "gpu[1-2]", count=2, rest=rest)


def whole(switch, prefix):
    lines = to_commands(merged(switch.secrets, switch.tree)).splitlines()
    return {line.removeprefix(f"nv set {prefix} ") for line in lines if f" {prefix} " in line}


def assert_valid(switch):
    assert refusals(switch.tree, switch.release) == []
    for path, value in leaves(switch.secrets):
        node = schema_of(switch.release.minor).at(path)
        assert node and (node.holds_keys if value == {} else node.accepts(value)), path


@pytest.mark.parametrize("minor", MINORS)
def test_each_release_has_its_own_spelling(workspace, minor):
    switch = workspace.site(intent(SWITCHES + RADIUS, minor)).switches[LEAF]
    assert_valid(switch)
    tacacs = {"vrf mgmt"}
    for number, host in enumerate(("192.168.200.7", "192.168.200.8"), 1):
        key, other = (number, f"host {host}") if minor < 12 else (host, f"priority {number}")
        tacacs |= {f"server {key} {other}", f"server {key} secret secret/TACACS_KEY"}
    radius = {f"server 192.168.200.6 {s}" for s in ("priority 1", "port 1645", "secret secret/R")}
    enable = {"enable on"} if minor < 12 else set()
    assert whole(switch, "system aaa tacacs") == tacacs | enable
    assert whole(switch, "system aaa radius") == radius | {"vrf mgmt", "timeout 2"} | enable
    if minor < 15:
        order = below(switch, "system aaa authentication-order")
        assert order == {"1 tacacs", "2 radius", "3 local"}
    else:
        assert below(switch, "system aaa authentication") == {"order tacacs radius local"}
    snmp = f"{'service' if minor < 11 else 'system'} snmp-server trap-destination 192.168.200.9"
    assert whole(switch, snmp) == {"vrf mgmt community-password secret/SNMP_COMMUNITY version 2c"}


@pytest.mark.parametrize(("minor", "word"), [(10, "on"), (14, "on"), (15, "enabled")])
def test_traps_of_version_3(workspace, minor, word):
    rest = f"switches: {{snmp: {{{V3}, trap_user: u, engine_id: '0x8000000001', inform: true}}}}"
    switch = workspace.site(intent(rest, minor)).switches[LEAF]
    assert_valid(switch)
    (line,) = whole(switch, "snmp-server trap-destination")
    keys = "username u auth-sha secret/A encrypt-aes secret/P"
    assert line.endswith(f"10.0.0.9 vrf mgmt {keys} engine-id 0x8000000001 inform {word}")


def test_an_upgrade_changes_nothing_but_the_release(workspace, tmp_path):
    old, new = (workspace.site(intent(SWITCHES + RADIUS, minor)) for minor in (11, 16))
    trees = [merged(site.switches[LEAF].secrets, site.switches[LEAF].tree) for site in (old, new)]
    assert convert(trees[0], Release(11), Release(16))["system"] == trees[1]["system"]
    (tmp_path / "old.yaml").write_text(intent(SWITCHES + RADIUS, 11))
    shown = run("diff", tmp_path / "old.yaml", workspace.intent).output
    assert "release" in shown and "aaa" not in shown and "secret" not in shown


def test_a_raw_server_keeps_its_secret_on_a_later_release(workspace):
    server = "{aaa: {tacacs: {server: {5: {host: 10.0.0.1, secret: {secret: K}}}}}}"
    rest = with_overrides(f"{{match: {LEAF}, release: '5.16', nvue: {{system: {server}}}}}")
    switch = workspace.compile(intent(rest, 11)).site.switches[LEAF]
    assert whole(switch, "system aaa tacacs server") == {
        "10.0.0.1 priority 5",
        "10.0.0.1 secret secret/K",
    }


def test_overrides_change_and_remove_them(workspace):
    changed = "tacacs: {servers: [10.0.0.1]}, ssh_from: null, snmp: {community: null}"
    site = workspace.site(intent(SWITCHES + with_overrides(f"{{match: {LEAF}, {changed}}}")))
    switch = site.switches[LEAF]
    assert whole(switch, "system aaa tacacs server") == {
        "10.0.0.1 priority 1",
        "10.0.0.1 secret secret/TACACS_KEY",
    }
    assert "acl" not in switch.tree and not whole(switch, "system snmp-server")
    gone = with_overrides(f"{{match: {LEAF}, tacacs: {{servers: null}}}}")
    assert not whole(workspace.site(intent(SWITCHES + gone)).switches[LEAF], "system aaa")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("tacacs: {servers: [10.0.0.1]}", "has no `secret`"),
        ("radius: {secret: {secret: K}}", "has no `servers`"),
        ("tacacs: {servers: [10.0.0.1], secret: hunter2}", "only named"),
        ("tacacs: {servers: [a, 'a:50'], secret: {secret: K}}", "a host of its own"),
        ("snmp: {traps: [10.0.0.1]}", "`traps` needs `community`"),
        ("snmp: {trap_community: {secret: K}}", "needs `traps`"),
        (f"snmp: {{{V3}, trap_user: v}}", "has no `v`"),
        (f"snmp: {{{V3}, trap_user: u}}", "needs `engine_id`"),
        ("ssh_from: [10.0.0.1/24]", "not the start of a subnet"),
        (
            "snmp: {community: {secret: K}, allow: [10.0.0.0/8]}  # <-\n  ssh_from: ['::/0']",
            "closes SNMP",
        ),
    ],
)
def test_mistakes(workspace, line, words):
    text = intent(f"switches:\n  {line}{'' if '# <-' in line else '  # <-'}\n")
    finding = workspace.only_finding(text)
    assert words in finding.message and "hunter2" not in finding.position.text


def guarded(minor=16, rest=""):
    edits = ("switches:\n", "switches:\n  ssh_from: [192.168.100.0/24, '2001:db8:aa::/48']\n")
    return edited(border(edits, rest=rest), '"5.16"', f'"5.{minor}"')


INSIDE, OUTSIDE = ("192.168.100.9", "2001:db8:aa::9"), ("10.1.10.9", "2001:db8:10::9", "fe80::1")
# A front port, the peer link, a tenant's gateway, and eth0.
WAYS_IN = "swp57", "peerlink.4094", "vlan110", "eth0"
MANAGEMENT = ("tcp", 22), ("tcp", 8765), ("tcp", 9339), ("udp", 161)
CLIENT = 40000
NEEDED = {
    "BGP": ("tcp", 179, CLIENT),
    "BGP's answers": ("tcp", CLIENT, 179),
    "BFD": ("udp", 3784, 49152),
    "multihop BFD": ("udp", 4784, 49152),
    "DHCP's answers": ("udp", 68, 67),
    "DHCP to a relay": ("udp", 67, 68),
    "DHCP's answers to a relay": ("udp", 67, 67),
    "DHCPv6": ("udp", 547, 546),
    "MLAG": ("tcp", 5342, CLIENT),
    "MLAG's answers": ("tcp", CLIENT, 5342),
    "MLAG's backup": ("udp", 5342, 5342),
    "OSPF": ("ospf", None, None),
    "ICMP": ("icmp", None, None),
    "VXLAN": ("udp", 4789, None),
    "NTP": ("udp", 123, 123),
    "DNS's answers": ("udp", CLIENT, 53),
    "TACACS+'s answers": ("tcp", CLIENT, 49),
    "RADIUS's answers": ("udp", CLIENT, 1812),
    "answers to its own SSH": ("tcp", CLIENT, 22),
}


def rulings(switch, sources, protocol, port, source_port=None):
    packets = [
        Datagram(Prefix.parse(source), None, protocol, port, source_port, stage="new")
        for source in sources
    ]
    acls = switch.view.acls
    return {acls.ruling(way, "inbound", p, is_own=True).passes for way in WAYS_IN for p in packets}


@pytest.mark.parametrize("minor", slow_but(list(MINORS), 16))
def test_it_closes_management_and_nothing_else(workspace, minor):
    switch = workspace.compile(guarded(minor)).site.switches["leaf1"]
    for service in MANAGEMENT:
        assert rulings(switch, (*INSIDE, "127.0.0.1"), *service) == {True}
        assert rulings(switch, OUTSIDE, *service) == {False}
    for name, packet in NEEDED.items():
        assert rulings(switch, (*INSIDE, *OUTSIDE), *packet) == {True}, name


def test_it_comes_before_the_factory_s_whitelist_and_leaves_it_the_rest(workspace):
    rest = with_overrides(FACTORY)
    switch, before = (
        workspace.site(t).switches["leaf1"] for t in (guarded(16, rest), border(rest=rest))
    )
    for service in MANAGEMENT:
        assert (rulings(switch, INSIDE, *service), rulings(switch, OUTSIDE, *service)) == (
            {True},
            {False},
        )
    for packet in NEEDED.values():
        assert rulings(switch, OUTSIDE, *packet) == rulings(before, OUTSIDE, *packet)


def test_a_family_that_is_not_listed_is_closed(workspace):
    switch = workspace.site(intent()).switches[LEAF]
    assert rulings(switch, ["2001:db8::1"], "tcp", 22) == {False}


def test_it_follows_a_service_to_another_port(workspace):
    moved = "{match: leaf1, nvue: {system: {ssh-server: {port: {2222: {}}}, api: {port: 8888}}}}"
    switch = workspace.site(guarded(16, with_overrides(moved))).switches["leaf1"]
    for port in (2222, 8888):
        assert rulings(switch, INSIDE, "tcp", port) == {True}
        assert rulings(switch, OUTSIDE, "tcp", port) == {False}


def test_expectations_stay_sure_and_see_it(workspace):
    rules = "reach: true", "port: icmp, reach: true", "port: tcp/22, reach: false"
    expect = "".join(f"  - {{from: web1, to: 10.1.10.1, {rule}}}\n" for rule in rules)
    workspace.intent.write_text(guarded(16, f"expect:\n{expect}"))
    result = run("lint", workspace.intent)
    assert result.exit_code == 0 and "Skipped" not in result.output, result.output
    workspace.intent.write_text(border(rest=f"expect:\n{expect}"))
    assert run("lint", workspace.intent).exit_code == 1


def test_the_lab_does_without_it_unless_it_is_made_to_drop_more(workspace):
    switch = workspace.site(guarded()).switches["leaf1"]
    assert translate(switch).unmodelled == []
    rule = "{5: {action: {deny: {}}, match: {ip: {protocol: tcp, tcp: {dest-port: {179: {}}}}}}}"
    wider = with_overrides(f"{{match: leaf1, nvue: {{acl: {{ssh-from: {{rule: {rule}}}}}}}}}")
    compiled = workspace.compile(guarded(16, wider))
    assert translate(compiled.site.switches["leaf1"]).unmodelled
    assert any("BGP" in finding.message for finding in compiled.findings)


@pytest.mark.parametrize("new", ["  ssh_from: [10.0.0.0/8]\n", ""])
def test_diff_calls_a_change_a_risk_to_management(workspace, tmp_path, new):
    (tmp_path / "old.yaml").write_text(intent())
    workspace.intent.write_text(edited(intent(), "  ssh_from: [192.168.200.0/24]\n", new))
    lines = run("diff", tmp_path / "old.yaml", workspace.intent).output.split("\n\n")[0]
    assert all(line.startswith(Effect.MANAGEMENT_LOSS) for line in lines.splitlines()), lines
    assert "ssh-from" in lines


@pytest.mark.parametrize("minor", slow_but([10, 11, 14, 16], 11))
@pytest.mark.slow
def test_the_rendered_folder_is_clean_and_equal(workspace, minor):
    out = workspace.render(intent(SWITCHES + RADIUS, minor))
    assert list(fabricgen.lint(out).findings) == []
    assert "No changes" in run("diff", out, workspace.intent).output
