"""What the schema allows and a switch refuses, beside the nearest setting that it takes."""

import pytest

from fabricgen.stages.compiling import compile_intent
from tests.linting.test_switch_mistakes import expect, lint
from tests.support.configs import lint_one
from tests.support.workspace import ROOT

BGP = "vrf default router bgp"
ROUTER = (
    "system hostname a; router bgp autonomous-system 65001; interface swp2;"
    " interface swp1 ipv4 address 192.0.2.1/24; interface swp1 ipv6 address fd00::1/64"
)
PEER, GROUP = f"{BGP} neighbor 192.0.2.2", f"{BGP} peer-group up"
OUTSIDE, INSIDE = (f"{ROUTER}; {PEER} remote-as {kind}" for kind in ("external", "internal"))
ON_LINK = f"{ROUTER}; {BGP} neighbor swp2 remote-as external"
CLIENT = "address-family ipv6-unicast route-reflector-client enabled"
PATH = "address-family ipv4-unicast aspath"
REFLECTOR, OPTION = "error bgp-reflector-external", "error bgp-option-refused"


@pytest.mark.parametrize(
    ("verdict", "settings"),
    [
        (REFLECTOR, f"{ROUTER}; {PEER} remote-as 65002; !{PEER} {CLIENT}"),
        (None, f"{ROUTER}; {PEER} remote-as 65001; {PEER} {CLIENT}"),
        (REFLECTOR, f"{ROUTER}; {GROUP} remote-as external; {PEER} peer-group up; {PEER} {CLIENT}"),
        (REFLECTOR, f"{OUTSIDE}; {PEER} peer-group up; !{GROUP} {CLIENT}"),
        (None, f"{INSIDE}; {PEER} peer-group up; {GROUP} {CLIENT}"),
        (None, f"{ROUTER}; {PEER} remote-as 65002; {PEER} local-as asn 65002; {PEER} {CLIENT}"),
        (None, f"{PEER} remote-as 65002; {PEER} {CLIENT}"),
        (OPTION, f"{INSIDE}; !{PEER} {PATH} private-as remove"),
        (OPTION, f"{INSIDE}; !{PEER} {PATH} replace-peer-as enabled"),
        (None, f"{INSIDE}; {PEER} {PATH} private-as none; {PEER} local-as asn 7"),
        (None, f"{OUTSIDE}; {PEER} {PATH} private-as remove"),
        (OPTION, f"{OUTSIDE}; {PEER} ttl-security hops 2; !{PEER} multihop-ttl 2"),
        (None, f"{INSIDE}; {PEER} ttl-security hops 2; {PEER} multihop-ttl 2"),
        ("warning bgp-option-refused", f"{ON_LINK}; !{BGP} neighbor swp2 multihop-ttl 2"),
        (None, f"{ON_LINK}; {BGP} neighbor swp2 ttl-security hops 1"),
        (
            "warning bgp-option-refused",
            f"{OUTSIDE}; {PEER} {PATH} allow-my-asn origin enabled;"
            f" {PEER} {PATH} allow-my-asn occurrences 2",
        ),
        (None, f"{ROUTER}; {GROUP} remote-as external; {PEER} peer-group up; {PEER} remote-as 7"),
        ("warning bgp-hold-too-short", f"{OUTSIDE}; !{PEER} timers keepalive 10"),
        (None, f"{OUTSIDE}; {BGP} timers hold 30; {PEER} timers keepalive 10"),
        (None, f"{OUTSIDE}; {BGP} timers hold none; {PEER} timers keepalive 10"),
        ("error bgp-no-remote-as", f"{ROUTER}; {GROUP} description x; {PEER} peer-group up"),
        (
            "error bgp-no-remote-as",
            f"{ROUTER}; {GROUP}; {BGP} dynamic-neighbor listen-range fd00::/64 peer-group up",
        ),
        (None, f"{PEER} description x"),
        ("error bgp-neighbor-self", f"{ROUTER}; !{BGP} neighbor fd00::1 remote-as external"),
        (None, f"{ROUTER}; {BGP} neighbor fe80::2%swp1 remote-as external"),
        ("warning bgp-source-unowned", f"{OUTSIDE}; !{PEER} update-source fd00::1"),
    ],
)
def test_neighbors(verdict, settings):
    expect(verdict, a=settings)


TARGET = "vrf red router bgp route-{}-evpn route-target"
EXPORT, IMPORT = TARGET.format("export to"), TARGET.format("import from")
RULE = "router policy route-map m rule 10"
MAP, LIST = f"{RULE} action permit", "router policy prefix-list p"
V6_LIST = f"{LIST} type ipv6; {LIST} rule 1 action permit; {LIST} rule 1 match fd00::/64"
V4, STATIC = f"{BGP} address-family ipv4-unicast", "vrf default router static 10.1.0.0/16"
WIDE, COMMUNITY = "error evpn-target-invalid", "error bgp-community-invalid"
POLICY, ROUTE = "error bgp-policy-refused", "error ip-route-refused"


@pytest.mark.parametrize(
    ("verdict", "settings"),
    [
        (WIDE, f"!{EXPORT} 65536:65536"),
        (None, f"{EXPORT} 65535:4294967295; {EXPORT} 4294967295:65535; {EXPORT} auto"),
        (WIDE, f"!{EXPORT} 10.0.0.1:65536"),
        (WIDE, f"!{EXPORT} 65000"),
        (WIDE, f"!{EXPORT} ANY:100"),
        (WIDE, f"{MAP}; !{RULE} set ext-community-soo 10.0.0.1:70000"),
        ("warning evpn-target-invalid", "!vrf red router bgp rd 10.0.0.1:100020"),
        (COMMUNITY, f"{MAP}; !{RULE} set community 1:65536"),
        (COMMUNITY, f"{MAP}; !{RULE} set large-community 1:2"),
        (COMMUNITY, "!router policy community-list c rule 1 community 65536:1"),
        ("warning bgp-community-invalid", f"{MAP}; !{RULE} set community no-exprt"),
        (None, f"{MAP}; {RULE} set community 65535:65535; {RULE} set community additive"),
        (POLICY, f"!{LIST} rule 1 match 10.0.0.0/24 min-prefix-len 16"),
        (POLICY, f"!{LIST} rule 1 match 10.0.0.0/24 max-prefix-len 64"),
        (None, f"{LIST} rule 1 match 10.0.0.0/24 min-prefix-len 24"),
        (POLICY, f"{V6_LIST} max-prefix-len 48"),
        (None, f"{V6_LIST} max-prefix-len 128"),
        (POLICY, f"!{RULE} action permit exit-policy rule 10"),
        (POLICY, "!router policy route-map m rule 65536 action permit"),
        (POLICY, f"{MAP}; !{RULE} set ipv6-nexthop-global fe80::1"),
        (POLICY, "!router policy as-path-list l rule 1 aspath-exp '_65\\d+$'"),
        (None, "router policy as-path-list l rule 1 aspath-exp '^65001_[0-9]+$'"),
        (
            "warning bgp-policy-family",
            f"{V6_LIST}; {MAP}; {RULE} match type ipv4; !{RULE} match ip-prefix-list p",
        ),
        (None, f"{V6_LIST}; {MAP}; {RULE} match type ipv6; {RULE} match ip-prefix-list p"),
        (
            "warning bgp-policy-family",
            f"{V6_LIST}; !{GROUP} address-family ipv4-unicast policy inbound prefix-list p",
        ),
        (ROUTE, f"!{V4} aggregate-route 10.0.0.1/32"),
        (ROUTE, "!vrf red router bgp address-family ipv6-unicast route-import from-vrf list red"),
        (ROUTE, f"{STATIC} via 192.0.2.2; !{STATIC} via blackhole"),
        (None, f"{STATIC} via 192.0.2.2; {STATIC} distance 200 via blackhole"),
        (
            ROUTE,
            f"{GROUP}; {BGP} dynamic-neighbor listen-range fd00::/48 peer-group up;"
            f" !{BGP} dynamic-neighbor listen-range fd00::/64 peer-group up",
        ),
        ("error ip-address-malformed", f"!{BGP} neighbor 192.0.2.300 remote-as external"),
        ("error ip-address-malformed", f"!{BGP} neighbor 192.0.2.2/31 remote-as external"),
        ("error ip-address-malformed", f"!{STATIC} via fd00:::1"),
        (
            "error ip-ospf-area-refused",
            "interface swp1 router ospf area 0; !vrf default router ospf area 0 network 10.0.0.0/8",
        ),
        (None, "interface swp1 router ospf area 0; vrf red router ospf area 0 network 10.0.0.0/8"),
        ("warning ip-ospf-dead-too-short", "!interface swp1 router ospf6 timers dead-interval 5"),
    ],
)
def test_routes_and_policy(verdict, settings):
    expect(verdict, a=settings)


BOND, BRIDGED = "interface bond1 bond member swp1", "interface swp1 bridge domain br_default"


@pytest.mark.parametrize(
    ("verdict", "settings"),
    [
        ("error port-two-masters", f"{BOND}; !{BRIDGED}"),
        ("warning port-member-routed", f"{BOND}; !interface swp1 ipv6 address fd00::1/64"),
        ("warning port-member-routed", f"{BRIDGED}; !interface swp1 ipv4 address 10.0.0.1/24"),
        ("warning port-member-routed", f"vrf red; {BOND}; !interface swp1 vrf red"),
        ("warning port-member-routed", f"{BOND}; !interface swp1 router ospf area 1"),
        (None, f"{BRIDGED}; interface swp1 vrf default"),
        (None, "interface bond1 link mtu 9000"),
        ("error port-name-too-long", "!bridge domain bridge_for_storage vlan 10"),
        (None, "SN4600C 5.11; interface swp1 ip address fd00::1/64"),
    ],
)
def test_interfaces(verdict, settings):
    expect(verdict, a=settings)


@pytest.mark.parametrize(
    ("setting", "if_unnamed", "if_named"),
    [
        ("interface swp1 link mtu 92160", "error", "error"),
        ("interface swp1 link mtu 400", "warning", "error"),
        ("interface ib0 type ib", "warning", "error"),
        ("qos roce mode losless", "error", "error"),
        ("interface swp1 link breakout 3x", "warning", "error"),
        ("router bgp router-id 10.0.0.300", "error", "error"),
        (f"{GROUP} update-source p0_if", "warning", "warning"),
    ],
)
def test_a_value_is_an_error_only_if_every_possible_release_refuses_it(
    setting, if_unnamed, if_named
):
    for heading, severity in (("", if_unnamed), ("# a: SN5600, Cumulus Linux 5.16\n", if_named)):
        found = lint_one(f"{heading}nv set {setting}\n").findings

        assert [each.severity for each in found if each.rule == "nvue-invalid-value"] == [severity]


def test_the_keys_of_the_first_nvue_are_only_noted():
    text = f"nv set {BGP} peer swp1 remote-as external\nnv set interface swp1 link mtu 9000\n"

    assert [(f.rule, f.severity) for f in lint_one(text).findings] == [("nvue-unknown-key", "info")]


def test_the_hint_names_leading_zeros():
    (finding,) = lint_one("nv set interface lo ipv4 address 192.168.0.001/32\n").findings

    assert finding.hint == "remove the leading zeros"


def test_an_import_may_match_any_asn():
    compiled, _ = lint(a=f"{IMPORT} ANY:100020")

    assert "evpn-target-invalid" not in {each.rule for each in compiled.findings}


def leaf(number, *more):
    return "; ".join(
        (
            f"system hostname leaf{number}; interface lo ipv4 address 10.0.0.{number}/32",
            f"interface peerlink bond member swp31-32; mlag backup 10.0.0.{3 - number}",
            *more,
        )
    )


def vtep(number):
    return f"bridge domain br_default vlan 10 vni 10010; nve vxlan source address 10.0.0.{number}"


def test_a_pair_with_no_shared_address_gets_one_finding():
    compiled, _ = lint(leaf1=leaf(1, vtep(1)), leaf2=leaf(2, vtep(2)))

    assert [(f.rule, f.devices) for f in compiled.findings] == [
        ("mlag-no-shared-address", ("leaf1", "leaf2"))
    ]


@pytest.mark.parametrize(
    ("rule", "tree"),
    [
        ("port-bond-empty", "interface: {bond7: {type: bond}}"),
        ("evpn-target-invalid", "evpn: {mac-vrf-soo: '70000:70000'}"),
    ],
)
def test_an_override_of_one_switch_is_judged_too(rule, tree, tmp_path):
    intent = tmp_path / "s.yaml"
    override = f"overrides:\n  - match: compute-leaf-su00-r3\n    nvue: {{{tree}}}\n"
    intent.write_text((ROOT / "intent/spectrum-x.yaml").read_text() + override)

    (finding,) = compile_intent(intent).findings

    assert rule in [part.rule for part in finding.parts]
    assert finding.position.line == intent.read_text().count("\n")
