"""Faults that are found for IPv4, or with a list of cables, are found without them too."""

import pytest

from tests.linting.test_refused_settings import leaf
from tests.linting.test_switch_mistakes import expect

BGP = "vrf default router bgp"
CABLE = ["a swp1 b swp1"]


def router(name, asn):
    identity = f"router bgp autonomous-system {asn}; router bgp router-id 10.0.0.{asn % 100}"
    return f"system hostname {name}; {identity}"


def over_peer_link(number, asn, kind="external"):
    session = f"{BGP} neighbor peerlink.4094 remote-as {kind}"
    return leaf(number, f"router bgp autonomous-system {asn}", *[session] * bool(kind))


@pytest.mark.parametrize(
    ("verdict", "asn", "kinds"),
    [
        ("error bgp-asn-mismatch", 65001, ("external", "external")),
        (None, 65001, ("internal", "internal")),
        (None, 65002, ("external", "external")),
        ("error bgp-no-session", 65002, ("external", None)),
    ],
)
def test_a_session_over_a_peer_link_needs_no_cable(verdict, asn, kinds):
    expect(
        verdict, leaf1=over_peer_link(1, 65001, kinds[0]), leaf2=over_peer_link(2, asn, kinds[1])
    )


@pytest.mark.parametrize(
    ("verdict", "kind", "neighbor"),
    [
        ("error acl-blocks-bgp", "ipv6", "swp1"),
        (None, "ipv4", "swp1"),
        ("error acl-blocks-bgp", "ipv6", "fd00::2"),
        ("error acl-blocks-bgp", "ipv4", "192.0.2.2"),
        (None, "ipv6", "192.0.2.2"),
    ],
)
def test_an_acl_stops_a_session_whose_far_end_is_unknown(verdict, kind, neighbor):
    expect(
        verdict,
        a=f"{router('a', 65001)}; {BGP} neighbor {neighbor} remote-as external;"
        " interface swp1 ipv4 address 192.0.2.1/24; interface swp1 ipv6 address fd00::1/64;"
        f" acl edge type {kind}; acl edge rule 1 match ip protocol tcp;"
        " acl edge rule 1 action deny; interface swp1 acl edge inbound",
    )


def test_a_session_makes_a_link_of_a_whole_ipv6_subnet():
    def end(name, number):
        return (
            f"{router(name, 65000 + number)}; interface swp1 ipv6 address fd00::{number}/64;"
            f" {BGP} neighbor fd00::{3 - number} remote-as external"
        )

    expect(
        "error mtu-link-mismatch", a=f"{end('a', 1)}; interface swp1 link mtu 1500", b=end("b", 2)
    )


OSPF6 = "interface swp1 router ospf6"


@pytest.mark.parametrize(
    ("verdict", "settings"),
    [
        (None, f"{OSPF6} area 0.0.0.0"),
        ("error ip-ospf-mismatch", f"{OSPF6} area 0; {OSPF6} timers hello-interval 2"),
        ("error ip-ospf-mismatch", f"{OSPF6} area 0; {OSPF6} network-type point-to-point"),
        (
            "error acl-blocks-ospf",
            f"{OSPF6} area 0; acl edge type ipv6; !acl edge rule 1 action deny;"
            " interface swp1 acl edge inbound",
        ),
        ("warning ip-ospf-mismatch", "interface swp1"),
    ],
)
def test_ospf6(verdict, settings):
    expect(verdict, CABLE, a=settings, b=f"{OSPF6} area 0")


RELAY = "system hostname a; interface swp1-2; service dhcp-relay6 default interface"
BOTH_WAYS = f"{RELAY} downstream swp2; {RELAY} upstream swp1"


@pytest.mark.parametrize(
    ("verdict", "settings"),
    [
        ("error system-relay-incomplete", f"{RELAY} downstream swp2"),
        ("error system-relay-incomplete", f"{RELAY} upstream swp1"),
        (None, BOTH_WAYS),
        (
            "warning system-relay-is-dns",
            f"{BOTH_WAYS} server-address fd00::5; system dns server fd00::5 vrf mgmt",
        ),
    ],
)
def test_an_ipv6_relay(verdict, settings):
    expect(verdict, a=settings)


def test_an_ipv6_address_is_the_same_however_it_is_written():
    def half(number):
        return (
            f"system hostname leaf{number}; interface peerlink bond member swp31-32;"
            f" interface lo ipv6 address fd00::{number}/128; mlag backup FD00:0::{3 - number};"
            " mlag mac-address 44:38:39:ff:00:01"
        )

    expect(None, leaf1=half(1), leaf2=half(2))
    expect(
        "error evpn-duplicate-vtep",
        a="nve vxlan source address fd00::1",
        b="nve vxlan source address FD00:0:0::1",
    )


@pytest.mark.parametrize(("verdict", "paths"), [("warning bgp-multipath-narrow", 1), (None, 2)])
def test_the_paths_of_ipv6_are_counted(verdict, paths):
    expect(
        verdict,
        ["a swp1 b swp1", "a swp2 b swp2", "h eth1 a swp3"],
        a=f"interface swp1-3; {BGP} address-family ipv6-unicast multipaths ebgp {paths}",
        b="interface swp1-2",
    )


def test_an_access_vlan_has_to_be_in_the_ports_own_bridge():
    bridges = "system hostname a; bridge domain br_default vlan 10; bridge domain br2 vlan 20"
    expect(
        "warning port-vlan-unlisted", a=f"{bridges}; !interface swp1 bridge domain br2 access 10"
    )
