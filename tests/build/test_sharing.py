"""`uses`, `allow` and `dns`."""

import json

import pytest

from fabricgen.values.addresses import Prefix
from fabricgen.values.datagrams import Datagram
from fabricgen.values.releases import MINORS
from tests.support.border import below, with_overrides
from tests.support.sharing import PROMISES, VARIANTS, sharing
from tests.support.workspace import run, slow_but

CASES = {**VARIANTS, **{f"5.{minor}": [('"5.16"', f'"5.{minor}"')] for minor in MINORS}}
RED_USES = "    id: 1\n    uses: [storage/nfs]"
ALLOW = "allow: [tcp/2049, udp/53, tcp/8000-8100]"
DNS = 'dns: [10.9.0.11, "2001:db8:9::11"]'


def holds(workspace, text):
    """Every expectation is proven, and none is skipped."""
    workspace.intent.write_text(text)
    result = run("lint", "--strict", workspace.intent)
    assert result.exit_code == 0 and "Skipped" not in result.output, result.output


@pytest.mark.parametrize("case", slow_but(list(CASES), "multihoming"))
def test_each_tenant_reaches_what_it_uses_and_nothing_else(workspace, case):
    text = sharing(*CASES[case], rest=PROMISES)
    holds(workspace, text)
    out = workspace.render(text)

    assert "no findings" in run("lint", out).output
    assert run("diff", out, workspace.intent, "--exit-code").exit_code == 0


def test_two_tenants_that_use_each_other_join_only_the_named_networks(workspace):
    more = "      lab: {vlan: 211, subnet: 10.2.11.0/24}\n  storage:"
    promises = """expect:
      - {from: blue/lab, to: storage/nfs, port: tcp/2049, reach: true}
      - {from: admin1, to: blue/data, port: tcp/22, reach: true}
      - {from: admin1, to: blue/lab, reach: false}
      - {from: blue/lab, to: storage/admin, reach: false}
    """
    edits = (
        ("  storage:", more),
        ("[backup/vault]", "[blue/data]"),
        ("access: vault", "access: blue/lab"),
        ("      vault: {vlan: 910, subnet: 10.8.0.0/24, static: 10.8.0.11-10.8.0.99}\n", ""),
        ("    id: 10\n    networks:\n", "    id: 10\n"),
    )
    holds(workspace, sharing(*edits, rest=promises))


def test_each_fabric_leaks_for_the_networks_that_it_has(workspace):
    second = """\
  side:
    type: evpn-vxlan
    release: "5.16"
    pools: {loopbacks: 10.11.0.0/24, asns: 65200-65299}
    spines: {names: spine2, platform: SN4700}
    leaves:
      all:
        names: t1
        platform: SN4700
        uplinks: {ports: swp29}
        downlinks: [{hosts: red, ports: swp1-2, speed: 200G, interfaces: [e1], access: red/fast}]
tenants:
"""
    more = "  blue:\n    id", "      fast: {vlan: 111, subnet: 10.1.11.0/24}\n  blue:\n    id"
    slower = "[e0], access: red/data", "[e0], speed: 100G, access: red/data"
    site = workspace.site(sharing(("tenants:\n", second), more, slower))
    _, slow = site.hosts["red1"].interfaces

    assert (
        "acl" not in site.switches["t1"].tree and "storage" not in site.switches["t1"].tree["vrf"]
    )
    assert "10.1.11.0/24" not in str(
        site.switches["s1"].tree["router"]["policy"]["prefix-list"]["uses-9-1-ipv4"]
    )
    assert slow.name == "e0" and "10.9.0.0/24" in map(str, slow.policy_routes[0].beyond)


def test_a_host_gets_routes_over_the_interface_that_may_use_them(workspace):
    nas = {each.name: each for each in workspace.site(sharing()).hosts["nas1"].interfaces}

    beyond = [str(to) for policy in nas["bond0.900"].policy_routes for to in policy.beyond]
    assert beyond == ["10.1.10.0/24", "10.2.10.0/24", "2001:db8:1::/64"]
    assert nas["bond0"].policy_routes == ()


def test_a_leaf_leaks_only_for_its_own_networks_and_passes_nothing_on(workspace):
    leaf = workspace.site(sharing()).switches["u1"]
    family = "router bgp address-family ipv4-unicast"

    assert below(leaf, f"vrf red {family} route-import from-vrf list") == {"storage"}
    assert below(leaf, f"vrf storage {family} route-import") == set()
    assert below(leaf, f"vrf red {family} route-export to-evpn route-map") == {"uses-red-ipv4-out"}
    assert "9 action deny" in below(leaf, "router policy route-map uses-red-ipv4-out rule")


def test_another_port_leaves_the_other_rules_their_numbers(workspace):
    before = below(workspace.site(sharing()).switches["u1"], "acl")
    edit = "allow: [tcp/2049,", "allow: [tcp/111, tcp/2049,"

    assert before < below(workspace.site(sharing(edit)).switches["u1"], "acl")


def test_a_network_keeps_its_dhcp_and_name_servers_and_answers(workspace):
    admin = "admin: {vlan: 901,"
    limited = f"{admin} allow: [], dns: [203.0.113.5], dhcp_relay: [10.9.0.20, 203.0.113.6],"
    acls = workspace.site(sharing((admin, limited))).switches["s1"].view.acls

    def passes(way_in, source, source_port, to="10.9.1.11", port=49152, protocol="udp"):
        ends = Prefix.parse(source), Prefix.parse(to)
        packet = Datagram(*ends, protocol, port, source_port, stage="established")
        return acls.ruling(way_in, "inbound", packet).passes

    assert passes("swp20", "203.0.113.5", 53) and passes("swp20", "203.0.113.6", 67, port=67)
    assert passes("swp20", "203.0.113.6", 53) is False
    assert passes("vlan900", "203.0.113.6", 67, port=67) is False
    assert passes("vlan900", "10.9.0.20", 67, port=68) and passes("vlan900", "10.9.0.11", 53)
    for forged in (("swp20", "203.0.113.5", 53), ("vlan900", "10.9.0.20", 67)):
        assert passes(*forged, port=111) is False
    assert passes("vlan900", "10.9.0.11", 123) is False
    assert passes("vlan900", "10.9.0.11", 123, protocol="tcp")
    assert passes("vlan901", "10.9.1.11", 68, "10.9.0.20", 67)
    assert passes("vlan901", "10.9.1.11", 68, "10.9.0.21", 67) is False


def test_path_mtu_discovery_gets_through(workspace):
    rules = below(workspace.site(sharing()).switches["s1"], "acl")
    matches = {(rule.split()[0], rule.partition(" match ip ")[2]) for rule in rules}

    assert ("from-swp20-ipv4", "icmp-type dest-unreachable") in matches
    assert ("from-swp20-ipv6", "icmpv6-type 2") in matches


def routed(to, via="10.1.10.99"):
    peer = "        peers:\n          - {leaf: u1"
    return peer, f"        static_routes: [{{tenant: red, to: {to}, via: {via}}}]\n{peer}"


@pytest.mark.parametrize("allow", [ALLOW, ""])
def test_a_user_cannot_have_answers_sent_to_another(workspace, allow):
    acls = workspace.site(sharing((ALLOW, allow))).switches["u1"].view.acls

    for source, passes in (("10.1.10.11", True), ("10.2.10.11", False)):
        packet = Datagram(Prefix.parse(source), Prefix.parse("10.9.0.11"), "udp", 53)
        assert acls.ruling("vlan110", "inbound", packet).passes is passes


def test_what_a_user_allows_opens_no_service_of_the_storage(workspace):
    promise = "expect: [{from: blue, to: storage/nfs, port: udp/111, reach: false}]\n"
    holds(workspace, sharing(("[tcp/22]", "[udp/32768-60999]"), rest=promise))


def central():
    return ("    pools:", "    gateways: users\n    pools:"), *VARIANTS["mlag-ibgp"][1:]


def test_a_central_gateway_filters_for_all(workspace):
    text = sharing(*central(), (DNS, "")).replace("    uses:", "    # uses:")
    text = text.replace("        peers:\n          - {leaf: s1", "        # {leaf: s1")
    holds(workspace, text + "".join(PROMISES.splitlines(True)[i] for i in (0, 5, 6)))


def uses(reference):
    return RED_USES, f"    id: 1\n    uses: [{reference}]  # <-"


def marked(old, new):
    return old, f"{new}  # <-"


BLUE = "10.2.10.0/24, static: 10.2.10.11-10.2.10.99"
ON_BLUE = marked(*["    id: 2\n    uses: [storage/nfs]"] * 2)
IDLE = (
    "      vault:",
    "      idle: {vlan: 911, subnet: 10.8.1.0/24}\n      flat: {vlan: 912}\n      vault:",
)
REFUSED = {
    "no network is named `storage/nsf`": [uses("storage/nsf")],
    "takes its networks one by one": [uses("storage")],
    "several tenants have a network `data`": [uses("data")],
    "the tenant's own network": [uses("red/data")],
    "is layer 2 only, so no route": [uses("backup/flat"), IDLE],
    "no EVPN fabric has both backup/idle": [uses("storage/nfs, backup/idle"), IDLE],
    "10.1.10.0/24 (red/data) overlaps 10.1.0.0/16 (blue/data)": [(BLUE, "10.1.0.0/16"), ON_BLUE],
    "10.9.1.0/25 (blue/data) overlaps 10.9.1.0/24 (storage/admin)": [
        (BLUE, "10.9.1.0/25"),
        ON_BLUE,
    ],
    "(a static route of `red`) overlaps": [routed("10.9.0.128/25"), uses("storage/nfs")],
    "only in symmetric routing": [*central(), uses("storage/nfs")],
    "`tcp/80-70` is not a port": [marked(ALLOW, "allow: [tcp/80-70]")],
    "`2049` is not a port": [marked(ALLOW, "allow: [2049]")],
    "`allow` filters routed traffic": [
        ("      vault:", "      x: {vlan: 9, allow: []}  # <-\n      vault:")
    ],
    "needs a `subnet6`": [marked("allow: [tcp/22]}", 'dns: ["2001:db8::1"]}')],
    "is in storage/nfs, which drops udp/53": [marked(DNS, "dns: 10.9.0.11"), ("udp/53, ", "")],
    "the relay stays within one VRF": [marked(DNS, "dhcp_relay: [10.9.0.11]")],
    "is in storage/admin, of another tenant": [marked("allow: [tcp/22]}", "dns: [10.9.1.11]}")],
}


@pytest.mark.parametrize("words", REFUSED)
def test_what_cannot_work_is_reported_at_its_line(workspace, words):
    assert words in workspace.only_finding(sharing(*REFUSED[words])).message


def into_red(settings):
    family = {"ipv4-unicast": {"route-import": {"from-vrf": settings}}}
    return {"vrf": {"red": {"router": {"bgp": {"address-family": family}}}}}


WIDER = {"uses-1-9-ipv4": {"rule": {"5": {"action": "permit", "match": {"10.9.1.0/24": {}}}}}}
OPEN = {"uses-red-ipv4-in": {"rule": {"5": {"action": {"permit": {}}}}}}
JOINS = {
    "another VRF": into_red({"list": {"blue": {}}}),
    "no route map": into_red({"route-map": None}),
    "another subnet": {"router": {"policy": {"prefix-list": WIDER}}},
    "an open rule": {"router": {"policy": {"route-map": OPEN}}},
}


@pytest.mark.parametrize("join", JOINS)
def test_any_other_join_is_still_an_error(workspace, join):
    override = json.dumps({"match": "u1", "nvue": JOINS[join]})
    findings = workspace.findings(sharing(rest=with_overrides(override)))

    assert "evpn-tenants-joined" in {each.rule for each in findings}


@pytest.mark.parametrize(
    ("other", "is_isolated"), [("nas1", False), ("admin1", True), ("blue1", True), ("vault1", True)]
)
def test_trace_tells_who_is_isolated(workspace, other, is_isolated):
    workspace.intent.write_text(sharing())
    result = run("trace", workspace.intent, "red1", other, "--isolated")

    assert ("are isolated from each other" in result.output) is is_isolated, result.output


def test_trace_blames_the_line_whose_rule_drops_the_packets(workspace):
    workspace.intent.write_text(sharing())
    output = run("trace", workspace.intent, "nas1:bond0.900", "blue1").output

    assert "allow: [tcp/22]" in output and "uses:" not in output, output


@pytest.mark.slow
def test_diff_and_the_report_tell_of_it(workspace):
    old, report = workspace.folder / "old.yaml", workspace.folder / "report.html"
    old.write_text(sharing((RED_USES, "    id: 1"), (DNS, "")))
    workspace.intent.write_text(sharing())
    changes = run("diff", old, workspace.intent).output
    run("report", workspace.intent, "-o", report)

    assert "red can now reach storage/nfs (in part" in changes and "blue can now" not in changes
    assert "name servers 10.9.0.11, 2001:db8:9::11" in changes
    said = "reaches backup/vault, blue/data, red/data; lets in only tcp/2049, udp/53, tcp/8000-8100"
    assert said in report.read_text()


@pytest.mark.parametrize(
    ("network_config", "lines"),
    [
        ("netplan", {'addresses: ["10.9.0.11", "2001:db8:9::11"]'}),
        ("networkd", {"DNS=10.9.0.11", "DNS=2001:db8:9::11"}),
        ("networkmanager", {"dns=10.9.0.11;", "dns=2001:db8:9::11;"}),
    ],
)
def test_static_hosts_get_name_servers(workspace, network_config, lines):
    out = workspace.render(sharing(('"red[1-2]"', f'"red[1-2]", network_config: {network_config}')))
    files = (path for path in (out / "hosts/red1").rglob("*") if path.is_file())

    assert lines <= {line.strip() for path in files for line in path.read_text().splitlines()}
