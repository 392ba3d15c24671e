"""Slips that look like designs, and designs and fragments that look like slips."""

import pytest

from tests.linting.test_other_designs import EVPN, IPV4, found, leaf, router, spine, vlan, vtep
from tests.linting.test_switch_mistakes import BGP, expect, lint
from tests.support.configs import lint_texts

PEER_LINK = ["a swp49 b swp49"]
AREA = "vrf default router ospf area"


def findings(cables=(), **switches):
    return [f for f in lint(cables, **switches)[0].findings if f.severity != "info"]


def half(name, number, backup, *more, without="?"):
    settings = [
        f"system hostname {name}",
        f"interface lo ipv4 address 10.0.0.{number}/32",
        "interface peerlink bond member swp49",
        "interface bond1 bond member swp1",
        "interface bond1 bond mlag id 1",
        "mlag mac-address 44:38:39:ff:00:01",
        f"mlag backup {backup}",
        *more,
    ]
    return "; ".join(s for s in settings if not any(word in s for word in without.split("|")))


@pytest.mark.parametrize(
    ("backup", "eth0", "cure"),
    [
        ("10.0.0.2 vrf mgmt", "", "vrf default"),
        ("192.0.2.2", "interface eth0 vrf mgmt", "vrf mgmt"),
        ("192.0.2.2 vrf mgmt", "interface eth0 vrf mgmt", None),
        ("192.0.2.2 vrf mgmt", "", None),
    ],
)
def test_a_backup_in_another_vrf_than_its_address(backup, eth0, cure):
    b = half("b", 2, "10.0.0.1", "interface eth0 ipv4 address 192.0.2.2/24", *filter(None, [eth0]))

    own = findings(PEER_LINK, a=half("a", 1, backup), b=b)

    assert [(f.severity, f.rule) for f in own] == [("warning", "mlag-wrong-backup")] * bool(cure)
    assert all(cure in f.hint and "This assumes" in f.message for f in own)


@pytest.mark.parametrize(
    ("without", "rule"),
    [
        ("mlag", "mlag-pair-mismatch"),
        ("interface lo", "mlag-wrong-backup"),
    ],
)
def test_what_a_leaf_lacks_is_one_error_unless_its_file_may_be_a_part(without, rule):
    b = half("b", 2, "10.0.0.1")
    whole, part = (half("a", 1, "10.0.0.2", without=w) for w in (without, f"{without}|hostname"))

    assert found(PEER_LINK, a=whole, b=b) == [f"error {rule}"]
    assert found(PEER_LINK, a=part, b=b) == [f"warning {rule}"]


def test_a_missing_peer_link_is_not_also_a_missing_bond_and_session():
    def bgp(number):
        session = f"{BGP} neighbor peerlink.4094 remote-as external"
        return f"router bgp autonomous-system 6500{number}; {session}"

    a = half("a", 1, "10.0.0.2", "interface swp49", bgp(1), without="member swp49")

    assert found(PEER_LINK, a=a, b=half("b", 2, "10.0.0.1", bgp(2))) == ["error mlag-no-peer-link"]


def test_leaves_whose_peers_have_no_config_are_no_pair():
    cables = ["a swp49 a2 swp49", "b swp49 b2 swp49"]

    assert found(cables, a=half("a", 1, "10.0.0.11"), b=half("b", 2, "10.0.0.12")) == []


@pytest.mark.parametrize(("macs", "errors"), [("11", 0), ("12", 1)])
def test_vlan_interfaces_with_one_address_and_one_mac_are_a_gateway(macs, errors):
    def gateway(mac):
        return (
            "bridge domain br_default vlan 10; interface swp1 bridge domain br_default;"
            " interface vlan10 ipv4 address 10.1.0.1/24;"
            f" interface vlan10 link mac-address 02:00:00:00:00:0{mac}"
        )

    own = found(["a swp1 b swp1"], a=gateway(macs[0]), b=gateway(macs[1]))

    assert own == ["error ip-duplicate"] * errors


def test_branches_with_no_session_between_them_may_reuse_a_subnet():
    def branch(name, number):
        uplink = f"interface swp9 ipv4 address 192.0.2.{number * 2}/31"
        provider = f"{BGP} neighbor 192.0.2.{number * 2 + 1} remote-as external"
        lan = "interface swp1 ipv4 address 10.1.1.1/24", f"{IPV4} network 10.1.1.0/24"
        return router(name, number, uplink, provider, *lan, ports=())

    assert found([], a=branch("a", 1), b=branch("b", 2)) == ["warning ip-duplicate"]


def test_a_vtep_with_no_config_may_share_a_vni():
    a, b = (
        vtep("a", 1, vlan(10, 10), vlan(20, 20, "swp2")),
        vtep("b", 2, vlan(10, 10), vlan(20, 21, "swp2")),
    )

    assert found(s=spine(EVPN), a=a, b=b) == ["warning evpn-vni-mismatch"]


def test_a_leaf_with_its_spines_asn_and_no_cable_list():
    (own,) = findings(s=spine(), a=leaf("a", 1, asn=65009), b=leaf("b", 2))

    assert (own.severity, own.rule, own.position.file) == ("warning", "bgp-duplicate-asn", "a.nv")


def test_a_router_id_belongs_to_the_switch_that_has_the_address():
    a = leaf("a", 1).replace("router-id 10.0.0.1", "router-id 10.0.0.2")

    assert [f.position.file for f in findings(a=a, b=leaf("b", 2))] == ["a.nv"]


@pytest.mark.parametrize(
    "slip",
    [
        f"!{AREA} 1 network 10.0.0.0/24",
        f"{AREA} 0 network 10.0.0.0/24; !interface swp1 router ospf timers hello-interval 5",
        f"{AREA} 0 network 10.0.0.0/24; !interface swp1 router ospf network-type point-to-point",
    ],
)
def test_ospf_links_that_an_areas_network_takes_in_are_compared(slip):
    def end(address):
        return f"interface swp1 ipv4 address 10.0.0.{address}/31"

    usual = f"{AREA} 0 network 10.0.0.0/24"
    others = {name: f"{end(n)}; {usual}" for name, n in (("b", 1), ("c", 2), ("d", 3))}

    expect("error ip-ospf-mismatch", a=f"{end(0)}; {slip}", **others)


def test_a_subnet_that_may_be_kept_local_says_so():
    (own,) = findings(
        ["a swp31 s swp1", "b swp31 s swp2", "c swp31 s swp3"],
        s=spine(),
        a=leaf("a", 1, advertised=False),
        b=leaf("b", 2),
        c=leaf("c", 3),
    )

    assert own.message.endswith("This assumes that those hosts are meant to reach it.")


@pytest.mark.parametrize(
    ("more", "warnings"),
    [
        (f"{IPV4} network 10.7.0.0/16", 1),
        (f"{BGP} address-family ipv6-unicast network 2001:db8::/48", 1),
        (f"{IPV4} network 10.7.0.0/16; vrf default router static 10.7.0.0/16 via blackhole", 0),
    ],
)
def test_a_network_with_no_route(more, warnings):
    assert found([], a=leaf("a", 1, more)) == ["warning route-network-unowned"] * warnings


def reflected(name, number, peers, *more):
    settings = [
        f"system hostname {name}",
        f"interface lo,swp1 ipv4 address 10.0.0.{number}/32",
        "interface lo,swp1 router ospf area 0",
        "interface swp1 router ospf network-type point-to-point",
        "router bgp autonomous-system 65000",
        f"{BGP} peer-group up remote-as internal; {BGP} peer-group up update-source lo; {EVPN}",
        *(f"{BGP} neighbor 10.0.0.{peer} peer-group up" for peer in peers),
    ]
    return "; ".join([*settings, *more])


def test_a_spine_that_does_not_reflect_is_blamed_without_a_cable_list():
    def client(name, number):
        overlay = f"evpn state enabled; nve vxlan source address 10.0.0.{number}"
        return reflected(name, number, [9], overlay, vlan(10, 10, "swp5"))

    own = findings(s=reflected("s", 9, [1, 2]), a=client("a", 1), b=client("b", 2))

    assert [(f.rule, f.position.file) for f in own] == [("route-evpn-dropped", "s.nv")]


def test_a_key_of_another_release_names_the_release_that_was_guessed():
    settings = "evpn state enabled", "router bgp state enabled", "nve vxlan enable on"

    (own,) = lint_texts({"a.nv": "".join(f"nv set {each}\n" for each in settings)}).findings

    assert own.rule == "nvue-unknown-key" and "This assumes that a runs 5." in own.message


@pytest.mark.parametrize(("backup", "errors"), [("10.0.0.2", 0), ("10.0.0.22", 1)])
def test_an_unread_address_excuses_only_the_backup_that_it_is(backup, errors):
    b = half("b", 2, "10.0.0.1").replace("lo ipv4 address", "lo ip address")

    own = found(PEER_LINK, a=half("a", 1, backup), b=b)

    assert own.count("error mlag-wrong-backup") == errors
