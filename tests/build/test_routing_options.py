"""The choices that an EVPN fabric has in routing, each alone and all together."""

import pytest

from fabricgen.values.releases import MINORS
from tests.support import collapsed
from tests.support.border import below, settings
from tests.support.routing_options import (
    EXPECT,
    IBGP,
    LOOPBACKS,
    MULTICAST,
    MULTIHOMING,
    OPTIONS,
    RELAY,
    everything,
    fabric,
    in_fabric,
    in_red,
    on_release,
)
from tests.support.workspace import run, slow_but

BGP = "vrf default router bgp"
BASES = {"ebgp": (), "ibgp": (IBGP,), "multihoming": (MULTIHOMING,)}
CASES = {
    f"{option} {base}": (*OPTIONS[option], *BASES[base])
    for option in OPTIONS
    for base in BASES
    if (option, base) != ("route-map", "ibgp") and ("gateway" not in option or base[0] != "m")
}
for minor in MINORS:
    release = on_release(minor)
    CASES[f"all ebgp {minor}"] = *everything(), in_fabric("gateways: a"), release
    CASES[f"all ibgp {minor}"] = *everything(is_ibgp=True), in_fabric("gateways: b"), release
    CASES[f"all multihoming {minor}"] = *everything(), MULTIHOMING, release


@pytest.mark.parametrize("case", slow_but(list(CASES), "all ebgp 9", "all multihoming 18"))
def test_the_routes_work_and_the_files_lint_clean(workspace, case):
    text = fabric(*CASES[case], rest=EXPECT)
    findings = workspace.findings(text)
    out = workspace.render(text)

    assert [each for each in findings if not each.rule.startswith("pfc-deadlock")] == []
    assert "ibgp" in case or findings == []
    assert (linted := run("lint", *["--strict"] * (not findings), out)).exit_code == 0, (
        linted.output
    )
    assert workspace.try_render(text, "--check").exit_code == 0


@pytest.mark.parametrize("is_ibgp", slow_but([False, True], False))
def test_a_shared_network_keeps_its_limits_under_every_option(workspace, is_ibgp):
    sharing = in_red("uses: [blue/lab]"), ("{vlan: 30,", "{vlan: 30, allow: [tcp/2049],")
    wishes = (
        "expect:\n  - {from: db1, to: blue/lab, port: tcp/2049, reach: true}\n"
        "  - {from: db1, to: blue/lab, port: tcp/22, reach: false}\n"
    )
    named, lossy = ("    id: 2\n", "    id: 2\n    vrf: BLUE\n"), ("buffer: 60", "mode: lossy")
    site = workspace.site(fabric(*everything(is_ibgp), *sharing, named, lossy, rest=wishes))

    assert below(site.switches["leaf3"], "vrf BLUE evpn vni") == {"20000"}


def test_a_central_gateway_applies_allow(workspace):
    limit = "{vlan: 20,", "{vlan: 20, allow: [tcp/5432],"
    wishes = (
        "expect:\n  - {from: red/web, to: db1, port: tcp/5432, reach: true}\n"
        "  - {from: red/web, to: db1, port: tcp/22, reach: false}\n"
    )
    site = workspace.site(fabric(in_fabric("gateways: a"), limit, rest=wishes))

    assert below(site.switches["leaf1"], "interface vlan10 acl") != set()


def test_an_overlay_of_its_own_takes_evpn_off_the_links(workspace):
    switches = workspace.site(fabric(*OPTIONS["overlay"])).switches

    assert below(switches["leaf3"], f"{BGP} peer-group") == {
        "fabric remote-as external",
        "fabric address-family ipv4-unicast state enabled",
        "overlay remote-as external",
        "overlay multihop-ttl 2",
        "overlay update-source lo",
        "overlay address-family ipv4-unicast state disabled",
        "overlay address-family l2vpn-evpn state enabled",
    }
    assert below(switches["leaf1"], f"{BGP} peer-group overlay update-source") == {"10.10.0.1"}
    for leaf in ("10.10.0.1", "10.10.0.2", "10.10.0.3"):
        assert below(switches["spine1"], f"{BGP} neighbor {leaf} peer-group") == {"overlay"}


@pytest.mark.parametrize("kind", slow_but(["evpn", "mlag", "ibgp"], "mlag"))
def test_two_leaves_with_no_spines_peer_between_their_loopbacks(workspace, kind):
    internal = collapsed.in_fabric("routing: ibgp"), ("swp31-32}", "swp31-32, ospf: false}")
    edits = {"evpn": (), "mlag": (collapsed.MLAG,), "ibgp": internal}[kind]
    option = collapsed.in_fabric("bgp: {overlay: loopbacks, redistribute: loopback}")
    site = workspace.site(collapsed.core(option, *edits, rest=collapsed.SURVIVES))

    assert below(site.switches["core1"], f"{BGP} neighbor 10.10.0.2 peer-group") == {"overlay"}


def test_redistribution_takes_the_place_of_every_network_statement(workspace):
    option = in_fabric("bgp: {redistribute: loopback, route_map: LO}")
    leaf = workspace.site(fabric(option, MULTICAST)).switches["leaf2"]

    assert below(leaf, f"{BGP} address-family ipv4-unicast network") == set()
    assert "route-map LO" in below(
        leaf, f"{BGP} address-family ipv4-unicast redistribute connected"
    )
    assert "match interface lo" in below(leaf, "router policy route-map LO rule 10")


def test_automatic_targets_leave_only_the_one_that_a_tenant_chooses(workspace):
    site = workspace.site(fabric(*OPTIONS["auto"], in_red("route_target: '7:7'")))

    assert {line for line in settings(site.switches["leaf1"]) if "route-target" in line} == {
        "vrf red router bgp route-export to-evpn route-target 7:7",
        "vrf red router bgp route-import from-evpn route-target 7:7",
    }
    assert [each.vrf.route_target for each in site.tenants.values()] == ["7:7", "auto"]


def test_an_override_names_the_peer_groups_of_some_switches(workspace):
    option = in_fabric("bgp: {peer_groups: {underlay: up}}"), in_fabric("weighted_ecmp: true")
    rest = "overrides: [{match: leaf3, peer_groups: {underlay: isl}}]\n"
    switches = workspace.site(fabric(*option, rest=rest)).switches

    for name, group in (("leaf1", "up"), ("leaf3", "isl")):
        assert {line.split()[0] for line in below(switches[name], f"{BGP} peer-group")} == {group}


def test_central_gateways_route_every_network_and_the_others_only_bridge(workspace):
    switches = workspace.site(fabric(*OPTIONS["gateway-leaf"])).switches

    assert not any(
        line.startswith(("vrf red", "interface vlan")) for line in settings(switches["leaf1"])
    )
    assert below(switches["leaf1"], "service dhcp-relay") == set()
    assert below(switches["leaf3"], "interface vlan30 ipv4 vrr address") == {"10.2.30.1/24"}
    assert below(switches["leaf3"], "evpn route-advertise") == {"default-gateway enabled"}


def test_a_leaf_keeps_its_vrf_loopback_when_another_leaf_and_the_tenants_name_change(workspace):
    workspace.commit(fabric(LOOPBACKS))
    renamed = ("  red:\n", "  pink:\n"), ("tenant: red", "tenant: pink")
    site = workspace.commit(fabric(LOOPBACKS, ("names: leaf3", "names: [leaf3, leaf0]"), *renamed))
    first = (
        "      a:\n",
        (
            "      c: {names: leaf9, platform: SN4600C, uplinks: {ports: swp57-58}, tenants: red}\n"
            "      a:\n"
        ),
    )
    later = workspace.site(fabric(LOOPBACKS, first))

    assert below(site.switches["leaf3"], "vrf pink loopback ip address") == {"10.1.255.3/32"}
    assert below(later.switches["leaf3"], "vrf red loopback ip address") == {"10.1.255.3/32"}
    assert below(later.switches["leaf9"], "vrf red loopback ip address") == {"10.1.255.4/32"}
    moved = in_red("loopbacks: 10.1.254.1-10.1.254.9")
    assert workspace.only_finding(fabric(moved)).rule == "intent-renumbering"


def test_vrf_loopbacks_serve_the_relay_go_to_peers_and_avoid_hosts(workspace):
    inside = in_red("loopbacks: 10.1.10.11-10.1.10.19")
    switches = workspace.site(fabric(inside, RELAY)).switches

    assert below(switches["leaf1"], "vrf red loopback ip address") == {"10.1.10.14/32"}
    assert any("match 10.1.10.12/30 min-prefix-len 32" in s for s in settings(switches["leaf3"]))


def test_vrf_loopbacks_can_be_given_leaf_by_leaf(workspace):
    switches = workspace.site(fabric(in_red("loopbacks: {leaf3: 10.1.255.7}"))).switches

    assert below(switches["leaf3"], "vrf red loopback ip address") == {"10.1.255.7/32"}
    assert below(switches["leaf1"], "vrf red loopback") == set()


def group_of(site, vlan):
    below_vni = below(site.switches["leaf3"], f"bridge domain br_default vlan {vlan} vni")
    return next(line.split()[-1] for line in below_vni if "multicast-group" in line)


def test_a_network_keeps_its_multicast_group(workspace):
    before = workspace.commit(fabric(MULTICAST))
    lower = (
        ("access: db}", "access: db, trunk: [new]}"),
        ("      db: {v", "      new: {vlan: 5}\n      db: {v"),
    )
    after = workspace.site(fabric(MULTICAST, *lower))

    assert [group_of(before, vlan) for vlan in (10, 20)] == ["239.1.1.1", "239.1.1.2"]
    assert [group_of(after, vlan) for vlan in (10, 20, 5)] == [
        "239.1.1.1",
        "239.1.1.2",
        "239.1.1.4",
    ]
    assert (
        workspace.only_finding(fabric(MULTICAST, ("239.1.1", "239.2.2"))).rule
        == "intent-renumbering"
    )


def test_pim_runs_on_every_routed_link_and_msdp_joins_the_rendezvous_points(workspace):
    site = workspace.site(fabric(MULTICAST, ("239.1.1.0/24", "239.1.1.7")))
    leaf = site.switches["leaf2"]
    with_pim = {
        line.split()[1] for line in settings(leaf) if line.startswith("interface") and "pim" in line
    }

    assert with_pim == {"lo", "peerlink.4094", "swp57", "swp58"}
    assert "10.9.9.9/32" in below(leaf, f"{BGP} address-family ipv4-unicast network")
    assert below(leaf, "vrf default router pim msdp-mesh-group rpmesh") == {
        "source-address 10.10.0.2",
        "member-address 10.10.0.3",
    }
    assert group_of(site, 10) == group_of(site, 20) == "239.1.1.7"


def test_a_peer_group_holds_only_what_its_members_share(workspace):
    several = "port: swp9,", "port: swp9-10, group: WAN,"
    other = (
        "tenants:\n",
        (
            "          - {leaf: leaf3, port: swp11, group: WAN, tenant: red, remote_asn: 64998}\n"
            "tenants:\n"
        ),
    )
    alike, unlike = (
        workspace.site(fabric(several, *more)).switches["leaf3"] for more in ((), (other,))
    )
    bgp = "vrf red router bgp"

    assert below(alike, f"{bgp} peer-group WAN remote-as") == {"64999"}
    assert below(alike, f"{bgp} neighbor swp10") == {
        "type unnumbered",
        "peer-group WAN",
        "description 'red swp10'",
    }
    assert below(unlike, f"{bgp} peer-group WAN remote-as") == set()
    assert below(unlike, f"{bgp} neighbor swp11 remote-as") == {"64998"}
    assert below(unlike, f"{bgp} peer-group WAN address-family ipv4-unicast policy") == {
        "outbound prefix-list red-WAN-outbound"
    }


@pytest.mark.parametrize(
    ("roce", "pools"),
    [
        ("buffer: 60%", {"default-lossy memory-percent 40", "roce-lossless memory-percent 60"}),
        (
            "buffer: 70, mode: lossy",
            {"default-lossy memory-percent 30", "roce-lossy memory-percent 70"},
        ),
        ("buffer: auto", set()),
    ],
)
def test_roce_takes_its_share_of_the_buffer(workspace, roce, pools):
    site = workspace.site(fabric(in_fabric(f"roce: {{{roce}}}")))

    assert below(site.switches["spine1"], "qos traffic-pool") == pools


def marked(line):
    return in_fabric(f"{line}  # <-")


def flooding(groups="239.1.1.0/24", address="10.9.9.9", leaves="leaf3", more=""):
    point = f"rendezvous: {{address: {address}, leaves: {leaves}}}"
    return marked(f"multicast: {{groups: {groups}, {point}, {more}}}")


REFUSED = {
    "have no BGP sessions": (IBGP, marked("bgp: {overlay: links}")),
    "OSPF advertises": (IBGP, marked("bgp: {redistribute: connected}")),
    "has a route map": (marked("bgp: {route_map: LO}"),),
    "cannot share the peer group": (
        marked("bgp: {overlay: loopbacks, peer_groups: {underlay: overlay}}"),
    ),
    "name for a peer group": (marked("bgp: {peer_groups: {underlay: swp1}}"),),
    "no group of leaves": (marked("gateways: c"),),
    "needs a gateway on every leaf": (MULTIHOMING, marked("gateways: b")),
    "several VTEPs": (("names: leaf3", "names: leaf[3-4]"), marked("gateways: b")),
    "not multicast space": (flooding(groups="10.0.0.0/24"),),
    "that a rendezvous point can serve": (flooding(groups="224.0.0.0/24"),),
    "no peer group of its own": (marked("bgp: {peer_groups: {overlay: EVPN}}"),),
    "no interface can have": (in_red("loopbacks: {leaf1: 127.0.0.2}  # <-"),),
    "keeps VLAN 4094": (in_red("vlan: 4094  # <-"),),
    "no group for each": (flooding(groups="239.1.1.0/31"),),
    "switches' own loopbacks": (flooding(address="10.10.0.77"),),
    "no leaf of this fabric": (flooding(leaves="spine1"),),
    "not within 239.1.1.0/24": (flooding(more="networks: {web: 239.2.2.2}"),),
    "it must hold 3": (in_red("loopbacks: 10.1.255.1-10.1.255.2  # <-"),),
    "no leaf with the VRF": (in_red("loopbacks: {spine1: 10.1.255.1}  # <-"),),
    "is pinned for": (in_red("loopbacks: {leaf1: 10.1.255.1, leaf2: 10.1.255.1}  # <-"),),
    "keeps VLANs 3725": (in_red("vlan: 3800  # <-"),),
    "one pool for all": (marked("roce: {mode: lossless-single-ipool, buffer: 50}"),),
    "no tenant is named": (("names: leaf3", "names: leaf3\n        tenants: [green]  # <-"),),
    "cannot have one address": (
        ("port: swp9,", "port: swp9-10, address: 192.0.2.1/31, neighbor: 192.0.2.0,"),
    ),
}


@pytest.mark.parametrize("words", REFUSED)
def test_what_cannot_work_is_refused(workspace, words):
    assert words in workspace.only_finding(fabric(*REFUSED[words])).message
