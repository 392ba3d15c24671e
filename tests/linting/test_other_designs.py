"""Designs that work and are not ours, each beside the slip that looks like it."""

import pytest

from tests.linting.test_switch_mistakes import BGP, lint

IPV4 = f"{BGP} address-family ipv4-unicast"
CLOS = ["a swp31 s swp1", "b swp31 s swp2", "c swp31 s swp3"]


def found(cables=CLOS, **switches):
    compiled, _ = lint(cables, **switches)
    return [f"{f.severity} {f.rule}" for f in compiled.findings if f.severity != "info"]


def router(name, number, *settings, asn=None, ports=("swp31",)):
    return "; ".join(
        [
            f"system hostname {name}",
            f"interface lo ipv4 address 10.0.0.{number}/32",
            f"router bgp autonomous-system {asn or 65000 + number}",
            f"router bgp router-id 10.0.0.{number}",
            f"{IPV4} network 10.0.0.{number}/32",
            f"{BGP} peer-group up remote-as external",
            *(f"interface {port}; {BGP} neighbor {port} peer-group up" for port in ports),
            *settings,
        ]
    )


def spine(*settings):
    return router("s", 9, *settings, ports=("swp1", "swp2", "swp3"))


def leaf(name, number, *settings, subnet=None, asn=None, advertised=True):
    subnet = f"10.1.{subnet or number}"
    own = [f"interface swp1 ipv4 address {subnet}.1/24"]
    own += [f"{IPV4} network {subnet}.0/24"] * advertised
    return router(name, number, *own, *settings, asn=asn)


EVPN = f"{BGP} peer-group up address-family l2vpn-evpn state enabled"


def vtep(name, number, *settings, asn=None):
    own = "evpn state enabled", f"nve vxlan source address 10.0.0.{number}", EVPN
    return router(name, number, *own, *settings, asn=asn)


def vlan(number, vni, port="swp1"):
    return (
        f"bridge domain br_default vlan {number} vni {vni};"
        f" interface {port} bridge domain br_default access {number}"
    )


def overlay(*own, cables=CLOS):
    leaves = {name: vtep(name, n + 1, own[n]) for n, name in enumerate("abc")}
    return found(cables, s=spine(EVPN), **leaves)


def test_leaves_may_share_an_asn_if_a_default_route_joins_them():
    default = f"{BGP} peer-group up address-family ipv4-unicast default-route-origination"
    leaves = {name: leaf(name, n, asn=65001) for n, name in enumerate("abc", 1)}

    assert found(s=spine(f"{default} state enabled"), **leaves) == []
    assert found([], s=spine(f"{default} state enabled"), **leaves) == []
    assert found(s=spine(), **leaves) == ["error bgp-duplicate-asn"] * 2
    assert found([], s=spine(), **leaves) == ["warning bgp-duplicate-asn"] * 2


def test_two_vteps_of_one_vni_need_no_cable_list_to_clash():
    leaves = {name: vtep(name, n, vlan(10, 10), asn=65001) for n, name in enumerate("ab", 1)}

    assert found([], s=spine(EVPN), **leaves) == ["error bgp-duplicate-asn"]


def test_each_rack_may_run_ibgp_in_an_as_of_its_own():
    def rack(name, number, asn):
        return router(
            name, number, f"interface swp30; {BGP} neighbor swp30 remote-as internal", asn=asn
        )

    racks = {name: rack(name, n, 65001 + n // 3) for n, name in enumerate("abcd", 1)}
    cables = ["a swp30 b swp30", "c swp30 d swp30"]

    assert found(cables, **racks) == []
    assert "error bgp-asn-mismatch" in found(cables, **racks | {"d": rack("d", 4, 65009)})


def test_racks_may_reuse_a_subnet_that_none_advertises():
    def reusing(*advertised):
        pairs = enumerate(zip("abc", advertised, strict=False), 1)
        leaves = {name: leaf(name, n, subnet=7, advertised=own) for n, (name, own) in pairs}
        return found(CLOS[:2], s=spine(), **leaves)

    assert reusing(False, False) == []
    assert reusing(True, False) == ["warning ip-duplicate"]
    assert reusing(True, True) == ["error ip-duplicate"]


def test_a_routed_port_may_lead_into_a_vlan_that_no_list_shows():
    a = "interface swp1 ipv4 address 10.1.0.1/24"
    b = "interface swp1 bridge domain br_default access 10; bridge domain br_default vlan 10"

    assert found([], a=a, b=f"{b}; interface vlan10 ipv4 address 10.1.0.2/24") == []


def test_a_port_may_have_two_addresses_of_a_subnet_but_two_ports_may_not():
    first = "interface swp1 ipv4 address 10.1.0.1/24"

    assert found([], a=f"{first}; interface swp1 ipv4 address 10.1.0.2/24") == []
    assert found([], a=f"{first}; interface swp2 ipv4 address 10.1.0.2/24") == [
        "error ip-subnet-overlap"
    ]


@pytest.mark.parametrize("cables", [CLOS, []])
def test_each_vtep_may_have_its_own_vlan_for_a_vni(cables):
    both = f"{vlan(10, 10)}; {vlan(20, 20, 'swp2')}"

    assert overlay(vlan(10, 10), vlan(11, 10), vlan(12, 10), cables=cables) == []
    assert "warning evpn-duplicate-vni" in overlay(both, both, vlan(20, 10), cables=cables)


def test_each_vtep_may_have_its_own_name_for_a_vrf():
    red, both = "vrf red evpn vni 1", "vrf red evpn vni 1; vrf blue evpn vni 2"

    assert overlay(red, red, "vrf tenant1 evpn vni 1") == []
    assert "error evpn-duplicate-vni" in overlay(both, both, "vrf blue evpn vni 1")


def test_vteps_with_no_vni_in_common_may_be_in_two_domains():
    red = "vrf red evpn vni 1"

    assert overlay(red, red, "vrf red evpn vni 2") == ["error evpn-vni-mismatch"]
    assert overlay(red, red, "vrf red evpn vni 2", cables=[]) == ["warning evpn-vni-mismatch"]


def targets(vrf, vni, imports, exports):
    at = f"vrf {vrf} router bgp"
    own = [f"{at} route-import from-evpn route-target {each}" for each in imports.split()]
    own += [f"{at} route-export to-evpn route-target {each}" for each in exports.split()]
    return "; ".join([f"vrf {vrf} evpn vni {vni}", *own])


def test_a_leak_on_one_border_is_no_proof_of_a_mistake():
    red, blue = targets("red", 1, "1:1", "1:1"), targets("blue", 2, "1:2", "1:2")
    usual = f"{red}; {blue}"
    leak, slip = (targets("blue", 2, own, "1:2") for own in ("1:1 1:2", "1:1"))

    assert overlay(usual, usual, f"{red}; {leak}") == ["warning evpn-tenants-joined"]
    assert overlay(usual, usual, f"{red}; {slip}") == ["error evpn-tenants-joined"]


def test_a_target_may_come_from_a_vtep_that_has_no_config_here():
    usual, odd = targets("red", 1, "1:1", "1:1"), targets("red", 1, "1:9", "1:1")
    leaves = {"a": vtep("a", 1, usual), "b": vtep("b", 2, usual), "c": vtep("c", 3, odd)}
    stranger = f"interface swp4; {BGP} neighbor swp4 peer-group up"

    assert found(s=spine(EVPN), **leaves) == ["error evpn-target-unexported"]
    assert found([*CLOS, "d swp31 s swp4"], s=spine(EVPN, stranger), **leaves) == [
        "warning evpn-target-unexported"
    ]


def test_a_family_at_one_end_is_an_error_only_if_routes_have_no_other_way():
    leaves = {name: vtep(name, n, vlan(10, 10)) for n, name in enumerate("ab", 1)}
    second = f"; interface swp32; {BGP} neighbor swp32 peer-group up"
    dual = {name: text + second for name, text in leaves.items()}
    cables = [*CLOS[:2], "a swp32 t swp1", "b swp32 t swp2"]
    other = router("t", 8, EVPN, asn=65009, ports=("swp1", "swp2"))

    assert found(cables, s=spine(EVPN), t=other, **dual) == []
    assert found(cables, s=spine(), t=other, **dual) == ["warning bgp-family-mismatch"]
    assert found(CLOS[:2], s=spine(), **leaves) == ["error bgp-family-mismatch"]


def test_a_family_with_no_routes_may_be_active_at_one_end():
    leaves = {name: leaf(name, n, EVPN) for n, name in enumerate("abc", 1)}

    assert found(s=spine(), **leaves) == []


def test_a_link_with_a_session_for_each_ip_version_is_one_path():
    def end(name, own, far):
        v6 = f"{BGP} neighbor 2001:db8::{far}"
        return leaf(
            name,
            own,
            f"interface swp9 ipv4 address 10.2.0.{own}/30",
            f"interface swp9 ipv6 address 2001:db8::{own}/64",
            f"{BGP} neighbor 10.2.0.{far} remote-as external; {v6} remote-as external",
            f"{v6} address-family ipv4-unicast state disabled",
            f"{v6} address-family ipv6-unicast state enabled",
        ).replace(f"interface swp31; {BGP} neighbor swp31 peer-group up; ", "")

    assert found([], a=end("a", 1, 2), b=end("b", 2, 1)) == []


def test_a_vtep_with_no_config_may_have_the_odd_vni():
    both = f"{vlan(10, 10)}; {vlan(20, 20, 'swp2')}"
    odd = f"{vlan(10, 11)}; {vlan(20, 20, 'swp2')}"

    assert overlay(both, both, odd) == ["error evpn-vni-mismatch"]
    assert overlay(both, both, odd, cables=[]) == ["warning evpn-vni-mismatch"]


@pytest.mark.parametrize(
    ("setting", "verdict"),
    [
        ("address-family l2vpn-evpn state enabled", "error bgp-family-mismatch"),
        ("password secret", "warning bgp-password-one-end"),
    ],
)
def test_a_setting_that_a_switch_lacks_on_every_neighbor_is_one_finding(setting, verdict):
    own = (f"interface swp{n}; {BGP} neighbor swp{n} remote-as external" for n in (1, 2, 3))
    lacking = router("s", 9, *own, ports=())
    make = vtep if "evpn" in setting else router
    more = [f"{BGP} peer-group up {setting}", *[vlan(10, 10)] * (make is vtep)]
    leaves = {name: make(name, n, *more) for n, name in enumerate("abc", 1)}

    findings = [f for f in lint(CLOS, s=lacking, **leaves)[0].findings if f.severity != "info"]

    assert [(f"{f.severity} {f.rule}", f.position.file) for f in findings] == [(verdict, "s.nv")]


@pytest.mark.parametrize("is_numbered", [False, True])
def test_a_routed_port_in_a_bond_is_blamed_on_the_switch_with_the_bond(is_numbered):
    def end(name, number, *more):
        if not is_numbered:
            return router(name, number, *more)
        link = f"interface swp31 ipv4 address 10.9.0.{number}/30"
        neighbor = f"{BGP} neighbor 10.9.0.{3 - number} peer-group up"
        return router(name, number, link, neighbor, *more, ports=())

    a, b = end("a", 1), end("b", 2, "interface bond1 bond member swp31")
    findings = [f for f in lint(["a swp31 b swp31"], a=a, b=b)[0].findings if f.severity != "info"]

    assert [(f.severity, f.position.file) for f in findings] == [("error", "b.nv")]


def gateway(number, *more):
    return "; ".join([vlan(10, 10), f"interface vlan10 ipv4 address 10.1.0.{number}/24", *more])


VRR = "interface vlan10 ipv4 vrr address 10.1.0.1/24"


@pytest.mark.parametrize(
    ("own", "verdicts"),
    [
        ("vrf tenant evpn vni 1; interface vlan10 vrf tenant", []),
        ("vrf red evpn vni 1", ["warning ip-gateway-vrf-differs"]),
        (
            "vrf red evpn vni 1; vrf blue evpn vni 2; interface vlan10 vrf blue",
            ["warning ip-gateway-vrf-differs"],
        ),
    ],
)
def test_a_gateway_is_in_one_vrf_whatever_its_name(own, verdicts):
    red = "vrf red evpn vni 1; interface vlan10 vrf red"

    assert overlay(gateway(2, VRR, red), gateway(3, VRR, red), gateway(4, VRR, own)) == verdicts


def test_vrr_may_serve_further_subnets():
    other = VRR.replace("10.1.", "10.2.")

    assert found([], a=gateway(2, VRR, other)) == []
    assert found([], a=gateway(2, other)) == ["warning ip-vrr-outside-subnet"]


def test_vrrp_ids_that_differ_are_an_error_where_a_cable_joins_the_vlan():
    def own(number, router_id):
        return (
            "bridge domain br_default vlan 10; interface swp1 bridge domain br_default;"
            f" interface vlan10 ipv4 address 10.1.0.{number}/24;"
            f" interface vlan10 ipv4 vrrp virtual-router {router_id} address 10.1.0.1"
        )

    assert found(["a swp1 b swp1"], a=own(2, 1), b=own(3, 1)) == []
    assert found(["a swp1 b swp1"], a=own(2, 1), b=own(3, 2)) == ["error ip-vrrp-id-differs"]
    assert found([], a=own(2, 1), b=own(3, 2)) == ["warning ip-vrrp-id-differs"]
