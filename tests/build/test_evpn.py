"""What the switches of an EVPN fabric are told about MLAG, iBGP, the border and DHCP relay."""

from ipaddress import ip_interface

import pytest

from fabricgen.nvue.tree import subtree
from tests.support.border import EBGP, EVPN_MULTIHOMING, below, border, settings, with_overrides
from tests.support.workspace import Workspace

BGP, SHOP = "vrf default router bgp", "vrf shop router bgp"
RELAY = "service dhcp-relay shop"
LOCAL_SERVER = "172.16.0.5", "10.1.90.9"  # The relay then needs no peer.
PAIRS = ("leaf1", "leaf2"), ("border1", "border2")


@pytest.fixture(scope="module")
def switches(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("border")).site(border()).switches


def loopback(switch):
    return switch.tree["router"]["bgp"]["router-id"]


def shared_address(switch):
    return switch.tree["nve"]["vxlan"]["mlag"]["shared-address"]


def neighbors(switch):
    return subtree(switch.tree, *BGP.split(), "neighbor").keys()


def permitted(switch, neighbor, family, way):
    """What the prefix list on one direction of a session lets through."""
    path = f"{SHOP} neighbor {neighbor} address-family {family}-unicast policy {way} prefix-list"
    (name,) = below(switch, path)
    rules = switch.tree["router"]["policy"]["prefix-list"][name]["rule"].values()
    assert rules
    return {p: n for rule in rules if rule["action"] == "permit" for p, n in rule["match"].items()}


def test_an_mlag_pair_is_one_switch_to_hosts_and_vteps(switches):
    def identity(switch):
        tree = switch.tree
        return tree["mlag"]["mac-address"], tree["system"]["global"], shared_address(switch)

    for a, b in ((switches[a], switches[b]) for a, b in PAIRS):
        assert identity(a) == identity(b)
        assert (below(a, "mlag backup"), below(b, "mlag backup")) == ({loopback(b)}, {loopback(a)})
        assert a.tree["mlag"]["priority"] < b.tree["mlag"]["priority"]
    first, second = identity(switches["leaf1"]), identity(switches["border1"])
    assert all(own != other for own, other in zip(first, second, strict=True))
    for leaf in PAIRS[0]:
        assert below(switches[leaf], "interface peerlink bond member") == {"swp49", "swp50"}
        assert below(switches[leaf], "interface bond2 bond") >= {
            "mlag id 20",
            "lacp-bypass enabled",
        }
    assert not below(switches["border1"], "interface bond9 bond lacp-bypass")


def test_both_leaves_of_a_pair_carry_what_either_needs(workspace):
    lone_link = border(("[ens1f0np0, ens1f1np1]\n            lacp_bypass: true", "[ens1f0np0]"))
    other_tenant = "tenant: shop\n            address: 198", "tenant: ops\n            address: 198"
    text = lone_link.replace(*other_tenant).replace("tenants:", "tenants:\n  ops: {id: 2}")
    switches = workspace.site(text.replace(*LOCAL_SERVER)).switches

    assert "swp1" not in switches["leaf2"].tree["interface"]
    assert list(switches["leaf2"].tree["bridge"]["domain"]["br_default"]["vlan"]) == ["110", "120"]
    assert below(switches["border2"], "vrf ops evpn vni") == {"20000"}


def test_with_ebgp_a_pair_peers_across_its_link_and_advertises_its_shared_address(workspace):
    switches = workspace.site(border(*EBGP)).switches

    for leaf in (switches[name] for pair in PAIRS for name in pair):
        assert "peerlink.4094" in neighbors(leaf)
        assert below(leaf, f"{BGP} address-family ipv4-unicast network") == {
            f"{loopback(leaf)}/32",
            f"{shared_address(leaf)}/32",
        }


def test_with_ibgp_the_spines_reflect_and_ospf_runs_on_every_link(workspace):
    site = workspace.site(border(rest=with_overrides("{match: leaf1, loopback: 10.20.0.77}")))
    loopbacks = {"leaf": set(), "spine": set()}
    for switch in site.switches.values():
        loopbacks[switch.role].add(loopback(switch))

    assert "10.20.0.77" in loopbacks["leaf"]
    assert below(site.switches["leaf2"], "mlag backup") == {"10.20.0.77"}
    for switch in site.switches.values():
        reflects = switch.role == "spine"
        client = f"{BGP} peer-group fabric address-family l2vpn-evpn route-reflector-client enabled"
        assert below(switch, "router bgp autonomous-system") == {"4200000000"}
        assert neighbors(switch) == loopbacks["leaf" if reflects else "spine"]
        assert (client in settings(switch)) == reflects
    for cable in (cable for cable in site.cables if cable.a_role != "host"):
        for name, port in ((cable.a_device, cable.a_port), (cable.b_device, cable.b_port)):
            link = "peerlink.4094" if cable.a_role == cable.b_role else port
            assert below(site.switches[name], f"interface {link}") >= {
                f"ipv4 address {loopback(site.switches[name])}/32",
                "router ospf area 0",
                "router ospf network-type point-to-point",
                "router ospf bfd profile fabric",
            }


def test_leaf_groups_may_differ_in_platform_and_uplinks(workspace):
    site = workspace.site(border(*EBGP, *EVPN_MULTIHOMING))
    ends = [(c.b_device, c.b_port) for c in site.cables if c.b_role == "spine"]

    assert [len(neighbors(site.switches[name])) for name in ("leaf1", "border1")] == [4, 2]
    assert len(set(ends)) == len(ends) == 12
    assert neighbors(site.switches["spine1"]) == {port for name, port in ends if name == "spine1"}


def test_roce_and_weighted_ecmp_over_vxlan(workspace):
    keys = "    pools:", "    roce: {}\n    weighted_ecmp: true\n    pools:"

    for switch in workspace.site(border(*EBGP, keys)).switches.values():
        policy = below(switch, f"{BGP} peer-group fabric address-family ipv4-unicast policy")
        is_leaf = switch.role == "leaf"
        assert "qos traffic-pool roce-lossless memory-percent 90" in settings(switch)
        assert ("nve vxlan encapsulation dscp action copy" in settings(switch)) == is_leaf
        assert (policy == {"outbound route-map WEIGHTED_ECMP"}) == is_leaf


def test_a_peer_is_in_its_tenants_vrf_on_a_port_or_a_subinterface(switches):
    border1, border2 = switches["border1"], switches["border2"]

    assert below(border1, "interface swp1") >= {"vrf shop", "ipv4 address 198.51.100.1/31"}
    assert below(border1, f"{SHOP} neighbor 198.51.100.0") >= {
        "remote-as 64999",
        "bfd profile border",
    }
    assert below(border2, "interface swp1.10") >= {"vrf shop", "base-interface swp1", "vlan 10"}
    assert not below(border2, "interface swp1 vrf")
    assert below(border2, f"{SHOP} neighbor 2001:db8:ffff:: address-family ipv4-unicast") == {
        "state disabled"
    }
    assert {line for s in switches.values() for line in settings(s) if "origination" in line} == {
        f"{SHOP} address-family ipv6-unicast route-export to-evpn default-route-origination enabled"
    }


def test_by_default_a_peer_is_sent_the_tenants_own_routes_of_its_family(switches):
    assert permitted(switches["border1"], "198.51.100.0", "ipv4", "outbound") == {
        "10.1.10.0/24": {},
        "10.1.90.0/24": {},
        "10.99.0.0/16": {},
        "10.20.0.0/24": {"min-prefix-len": 32, "max-prefix-len": 32},
    }
    assert permitted(switches["border2"], "2001:db8:ffff::", "ipv6", "outbound") == {
        "2001:db8:10::/64": {},
        "2001:db8:20::/64": {},
    }


def test_a_peer_is_sent_moved_loopbacks_but_not_what_lies_behind_itself(workspace):
    route = "via: 10.1.90.5", "via: 198.51.100.0"
    text = border(route, rest=with_overrides("{match: leaf1, loopback: 10.7.7.7}"))
    sent = permitted(workspace.site(text).switches["border1"], "198.51.100.0", "ipv4", "outbound")

    assert sent.keys() == {"10.1.10.0/24", "10.1.90.0/24", "10.20.0.0/24", "10.7.7.7/32"}


def test_a_leaf_that_gives_a_default_route_has_one_itself(switches):
    assert "via 2001:db8:ffff:: type ipv6-address" in below(
        switches["border2"], "vrf shop router static ::/0"
    )


@pytest.mark.parametrize(
    ("change", "hops"),
    [
        (("description: wan2", 'import: ["::/0"]'), set()),
        (("10.99.0.0/16, via: 10.1.90.5", '"::/0", via: "2001:db8:9::5"'), {"2001:db8:9::5"}),
    ],
)
def test_a_default_route_that_is_imported_or_static_gets_no_rival(workspace, change, hops):
    text = border(change, ("10.1.90.0/24", '10.1.90.0/24, subnet6: "2001:db8:9::/64"'))
    vias = below(workspace.site(text).switches["border2"], "vrf shop router static ::/0 via")

    assert {via.split()[0] for via in vias} == hops


def test_filters_allow_what_they_list_and_an_empty_one_nothing(workspace):
    filters = "le 24]", "le 24, 10.0.0.0/8 ge 16]\n            export: []"
    leaf = workspace.site(border(filters, LOCAL_SERVER)).switches["border1"]

    assert permitted(leaf, "198.51.100.0", "ipv4", "inbound") == {
        "0.0.0.0/0": {},
        "172.16.0.0/12": {"max-prefix-len": 24},
        "10.0.0.0/8": {"min-prefix-len": 16, "max-prefix-len": 32},
    }
    assert permitted(leaf, "198.51.100.0", "ipv4", "outbound") == {}


def test_a_long_filter_loses_no_line_to_another_of_its_number(workspace):
    prefixes = [f"10.{n // 7}.{n * n % 251}.{n % 7}/32" for n in range(1000)]
    text = border(("0.0.0.0/0, 172.16.0.0/12 le 24", ", ".join(prefixes)), LOCAL_SERVER)
    leaf = workspace.site(text).switches["border1"]

    assert permitted(leaf, "198.51.100.0", "ipv4", "inbound").keys() == set(prefixes)


def test_a_static_route_goes_on_the_leaves_next_to_its_hop(workspace):
    route = (
        "static_routes:",
        "static_routes:\n          - {tenant: shop, to: 0.0.0.0/0, via: 198.51.100.0}",
    )
    switches = workspace.site(border(route)).switches

    def having(line):
        return [name for name, switch in switches.items() if line in settings(switch)]

    static = "vrf shop router static"
    assert having(f"{static} 0.0.0.0/0 via 198.51.100.0 type ipv4-address") == ["border1"]
    for line in (
        f"{static} 10.99.0.0/16 via 10.1.90.5 type ipv4-address",
        f"{SHOP} address-family ipv4-unicast redistribute static state enabled",
    ):
        assert having(line) == ["border1", "border2"]


def test_an_mlag_leaf_relays_from_its_own_loopback_through_the_l3_vni(switches):
    for leaf in (switches["leaf1"], switches["leaf2"]):
        (group,) = below(leaf, f"{RELAY} downstream-interface vlan110 server-group-name")
        (vlan,) = below(leaf, "vrf shop evpn vlan")
        assert below(leaf, f"{RELAY} server-group {group}") == {
            "server 172.16.0.5",
            f"upstream-interface vlan{vlan}_l3",
        }
        assert below(leaf, f"{RELAY} gateway-interface") == {"shop"}
        assert below(leaf, "vrf shop loopback ip address") == {f"{loopback(leaf)}/32"}
    assert not below(switches["border1"], RELAY)


def test_an_older_relay_listens_wherever_a_reply_can_come_in(workspace):
    edits = ('"5.16"', '"5.13"'), ("[172.16.0.5]", "[10.1.90.9]"), ("[storage]", "[dmz]")
    leaf = workspace.site(border(*EVPN_MULTIHOMING, *edits)).switches["leaf1"]

    assert below(leaf, RELAY) == {
        "server 10.1.90.9",
        *(f"interface {name}" for name in ("vlan110", "vlan190", "vlan4000_l3")),
    }


def test_leaves_and_hosts_fill_a_subnet_to_its_last_address_and_share_none(workspace):
    tight = "10.1.10.0/24", "10.1.10.0/29\n        static: 10.1.10.2-10.1.10.4"
    site = workspace.site(border(tight, ("web[1-2]", "web[1-3]")))
    bonds = [each for host in site.hosts.values() for each in host.interfaces if each.address]

    for family, hosts in (
        ("ipv4", [bond.address for bond in bonds]),
        ("ipv6", [bond.ipv6.address for bond in bonds]),
    ):
        svis = [site.switches[leaf].tree["interface"]["vlan110"][family] for leaf in PAIRS[0]]
        assert svis[0]["vrr"] == svis[1]["vrr"]
        own = [*hosts, *svis[0]["address"], *svis[1]["address"], *svis[0]["vrr"]["address"]]
        addresses = {ip_interface(str(address)) for address in own}
        assert (len(addresses), len({each.network for each in addresses})) == (6, 1)


def test_only_a_slaac_network_is_advertised_and_a_layer_2_one_has_no_gateway(workspace):
    plain = (
        ("[storage]", "[storage, plain]"),
        ("      dmz:", "      plain: {vlan: 300}\n      dmz:"),
    )
    leaf = workspace.site(border(*plain)).switches["leaf1"]

    assert below(leaf, "interface vlan120 ipv6 neighbor-discovery") >= {
        "prefix 2001:db8:20::/64 autoconfig enabled",
        "router-advertisement lifetime 0",
    }
    assert not below(leaf, "interface vlan110 ipv6 neighbor-discovery")
    assert not below(leaf, "interface vlan120 ipv4")
    assert below(leaf, "bridge domain br_default vlan 300") == {"vni 10300"}
    assert not below(leaf, "interface vlan300")
