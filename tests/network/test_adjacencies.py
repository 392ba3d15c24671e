"""What each end of one BGP session or OSPF link needs of the other."""

import pytest

from fabricgen.network.adjacencies import LinkEnd, Speaker, facing_interfaces, session_failures
from tests.support.handwritten import network_of
from tests.support.neighbors import (
    CABLE,
    LOOPBACK,
    NEIGHBOR,
    bgp,
    evpn,
    family,
    in_vrf,
    numbered,
    ospf,
)

FROM_LOOPBACK = f"{LOOPBACK}{NEIGHBOR} 10.0.0.2 update-source "
FAR = f"{NEIGHBOR} 10.0.0.6"


def switches_of(one, two=""):
    return network_of(CABLE, one=one, two=two or bgp(2)).site.switches.values()


def speakers(one, two=""):
    return [Speaker(switch, switch.view.sessions.peerings[0]) for switch in switches_of(one, two)]


@pytest.mark.parametrize("more", ["", f"{NEIGHBOR} swp9 password sesame"])
def test_ends_that_are_set_alike_fit(more):
    one, two = speakers(bgp(1) + more, bgp(2) + more)

    assert session_failures(one.peering.terms, two.peering.terms) == []


@pytest.mark.parametrize(
    ("more", "interfaces"),
    [
        (LOOPBACK, ["swp9"]),
        ("vrf red table auto\ninterface swp9 ip vrf red", []),
        (FROM_LOOPBACK + "lo", ["lo"]),
        (FROM_LOOPBACK + "10.255.0.1", ["lo"]),
    ],
)
def test_where_a_speaker_connects_from(more, interfaces):
    one, _ = speakers(numbered(1, 1, 2) + more)

    assert [address.interface for address in one.source_addresses] == interfaces


@pytest.mark.parametrize(
    ("config", "is_out"),
    [
        (numbered(1, 1, 6), True),
        (numbered(1, 1, 2), False),
        (numbered(1, 1, 6) + f"{FAR} multihop-ttl 2", False),
        (numbered(1, 1, 6) + f"{FAR} update-source lo", False),
        (numbered(1, 1, 6) + f"{FAR} passive-mode on", False),
        (LOOPBACK + bgp(1, "10.0.0.6", "internal"), False),
        (LOOPBACK + bgp(1, "FE80::1"), False),
        (in_vrf("mgmt", numbered(1, 1, 6)), False),
        (bgp(1, "10.0.0.6"), False),
    ],
)
def test_only_a_one_hop_ebgp_neighbor_has_to_be_on_a_subnet(config, is_out):
    assert speakers(config)[0].is_out_of_reach is is_out


@pytest.mark.parametrize(
    ("two", "answer"),
    [
        (numbered(2, 2, 1), "two 10.0.0.1"),
        (numbered(2, 2, 3), "None"),
        (numbered(2, 2, 99) + bgp(2), "two swp9"),
        (numbered(2, 2, 99) + bgp(2, "10.255.0.1"), "None"),
        (
            numbered(2, 2, 99) + bgp(2, "10.255.0.1") + f"{NEIGHBOR} 10.255.0.1 update-source swp9",
            "two 10.255.0.1",
        ),
    ],
    ids=["by address", "by another", "by interface", "neither connects", "the far end connects"],
)
def test_who_answers_a_numbered_neighbor(two, answer):
    one, far = speakers(numbered(1, 1, 2) + LOOPBACK, two)

    assert str(one.answer_at(far.switch, *far.switch.view.addresses)) == answer


EVPN_ALONE = numbered(1, 1, 2) + evpn("10.0.0.2") + family("ipv4-unicast", "off", "10.0.0.2")
WITH_EVPN = numbered(2, 2, 1) + evpn("10.0.0.1")
VTEP = "nve vxlan enable on\nnve vxlan source address 10.255.0.1\nvrf red evpn vni 1\n"


HOSTS = "interface swp1 bridge domain br_default\n"
IPV6 = "interface lo ip address 2001:db8::1/128\n"


@pytest.mark.parametrize(
    ("one", "two", "missing"),
    [
        (bgp(1), bgp(2) + evpn(), ["l2vpn-evpn"]),
        (bgp(1) + HOSTS, bgp(2) + evpn(), []),
        (bgp(1) + HOSTS + VTEP, bgp(2) + evpn(), ["l2vpn-evpn"]),
        (bgp(1), bgp(2) + family("ipv6-unicast"), []),
        (bgp(1), bgp(2) + family("ipv6-unicast") + IPV6, ["ipv6-unicast"]),
        (bgp(1) + evpn() + family("ipv4-unicast", "off"), bgp(2) + evpn(), ["ipv4-unicast"]),
        (EVPN_ALONE, WITH_EVPN, ["ipv4-unicast"]),
        (EVPN_ALONE + ospf(1), WITH_EVPN, []),
        (EVPN_ALONE + FROM_LOOPBACK + "lo", WITH_EVPN, []),
        (EVPN_ALONE, numbered(2, 2, 1), ["ipv4-unicast"]),
    ],
)
def test_a_family_is_missing_only_if_the_session_is_there_for_it(one, two, missing):
    near, far = speakers(one, two)

    assert near.missing_families(far) == missing


def link_ends(one, two):
    return [LinkEnd(switch, "swp9") for switch in switches_of(one, two)]


@pytest.mark.parametrize(
    ("ours", "theirs", "apart"),
    [
        (["10.0.0.1/30"], ["10.0.0.2/30"], []),
        (["10.0.0.0/31"], ["10.0.0.2/31"], ["10.0.0.0/31", "10.0.0.2/31"]),
        (["10.0.0.1/30", "10.7.0.1/30"], ["10.0.0.2/30"], []),
        (["10.0.0.1/32"], ["10.0.0.2/32"], []),
        (["2001:db8:1::1/64"], ["2001:db8:2::1/64"], []),
    ],
)
def test_two_numbered_ends_need_one_ipv4_subnet(ours, theirs, apart):
    one, two = link_ends(
        *("\n".join(f"interface swp9 ip address {a}" for a in own) for own in (ours, theirs))
    )

    assert [each.source[-1] for each in one.subnets_apart(two) or ()] == apart


def test_a_link_has_the_numbered_neighbors_of_any_of_its_subnets():
    second = "interface swp9 ip address 10.7.0.1/30\n"
    one, two = link_ends(numbered(1, 1, 2) + second + bgp(1, "10.9.0.1"), numbered(2, 2, 1))

    assert [tuple(map(str, each)) for each in one.sessions(two)] == [
        ("one 10.0.0.2", "two 10.0.0.1")
    ]
    assert [tuple(map(str, each)) for each in one.sessions(None)] == [("one 10.0.0.2", "None")]


def test_a_port_faces_the_far_ports_bond_under_each_tag():
    one, two = switches_of(bgp(1, "swp9.10"), "interface bond1 bond member swp9")

    assert list(facing_interfaces(one, "swp9", two, "swp9")) == [
        ("swp9", "bond1"),
        ("swp9.10", "bond1.10"),
    ]
