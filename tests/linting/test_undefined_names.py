"""Names that are used and not defined, and the many ways in which one needs no definition."""

import pytest

from tests.linting.test_switch_mistakes import expect, lint
from tests.support.configs import lint_one

WHOLE = "system hostname a; interface swp1-2"
BGP = "vrf default router bgp"
ROUTER = f"{WHOLE}; router bgp autonomous-system 65001; {BGP} peer-group up remote-as external"
RULE = "router policy route-map m rule 10"
NAME, PORT = "error nvue-undefined-name", "warning nvue-undefined-interface"
OBJECT = "warning nvue-undefined-object"
LEAK = "address-family ipv4-unicast route-import from-vrf list"


@pytest.mark.parametrize(
    ("verdict", "settings"),
    [
        (NAME, f"{WHOLE}; !interface swp1 acl edge inbound"),
        (NAME, f"{WHOLE}; !system control-plane acl edge inbound"),
        (None, f"{WHOLE}; system control-plane acl acl-default-dos inbound"),
        (None, f"{WHOLE}; interface eth0 acl ACL_MGMT_INBOUND_CP_DEFAULT inbound control-plane"),
        ("warning nvue-undefined-name", "!interface swp1 acl edge inbound"),
        (NAME, f"{WHOLE}; {RULE} action permit; !{RULE} match community-list 7"),
        (NAME, f"{WHOLE}; {RULE} action permit; !{RULE} set large-community-delete-list old"),
        (NAME, f"{WHOLE}; !vrf default router ospf redistribute static route-map m"),
        (NAME, f"{ROUTER}; !{BGP} dynamic-neighbor listen-range fd00::/64 peer-group hosts"),
        (NAME, f"{WHOLE}; !system ntp vrf oob"),
        (NAME, f"SN4600C 5.11; {WHOLE}; !service ntp oob server 192.0.2.1"),
        (NAME, f"SN4600C 5.11; {WHOLE}; !service syslog oob server 192.0.2.1"),
        (None, f"SN4600C 5.11; {WHOLE}; service ntp mgmt server 192.0.2.1"),
        (NAME, f"{WHOLE}; vrf green; !vrf red router bgp {LEAK} gren"),
        (PORT, f"{ROUTER}; !{BGP} neighbor sw2 peer-group up"),
        (PORT, f"{ROUTER}; {BGP} neighbor swp1 peer-group up; !{BGP} neighbor swp3 peer-group up"),
        (None, f"{ROUTER}; {BGP} neighbor swp3 peer-group up"),
        (PORT, f"{ROUTER}; !{BGP} peer-group up update-source lo1"),
        (PORT, f"interface swp1; !{BGP} neighbor sw2 remote-as external"),
        (None, f"interface swp1; {BGP} neighbor swp2 remote-as external"),
        (None, f"{ROUTER}; interface swp5 link breakout 2x; {BGP} neighbor swp5s1 peer-group up"),
        (PORT, f"{WHOLE}; !system ntp listen vlan9"),
        (PORT, f"{WHOLE}; !interface bond7.10"),
        (None, f"{WHOLE}; interface swp7.10"),
        (None, f"{WHOLE}; system port-mirror session 1 span destination cpu"),
        (None, f"{WHOLE}; vrf red; {RULE} action permit; {RULE} match interface red"),
        (OBJECT, f"{WHOLE}; !interface swp1 bridge domain br_defualt"),
        (None, f"{WHOLE}; interface swp1 bridge domain br_default"),
        (OBJECT, f"{WHOLE}; bridge domain br_default vlan 10; !interface vlan100"),
        (None, f"{WHOLE}; bridge domain br_default vlan 10; interface vlan10"),
        (OBJECT, f"{WHOLE}; !evpn vni 10100 rd 1:1"),
        (OBJECT, f"{WHOLE}; !interface swp1 router pbr map steer"),
        (OBJECT, f"{WHOLE}; !system aaa role ops class nvshw"),
        (OBJECT, f"{WHOLE}; !system ntp server 192.0.2.1 key 4"),
        (None, f"{WHOLE}; system api certificate ours"),
        (
            "warning bgp-bfd-profile-undefined",
            f"{WHOLE}; !interface swp1 router pim bfd profile fast",
        ),
    ],
)
def test_one_switch(verdict, settings):
    expect(verdict, a=settings)


def test_a_name_that_is_used_often_gives_one_finding_with_the_likely_name():
    uses = "; ".join(f"interface swp{n} acl edeg inbound" for n in (1, 2))
    compiled, _ = lint(a=f"{WHOLE}; acl edge type ipv4; {uses}")

    assert [each.hint for each in compiled.findings] == [
        "did you mean `edge`? If not, define it under `acl`"
    ]


def test_a_definition_whose_only_line_is_refused_still_counts():
    use = f"{BGP} address-family ipv4-unicast redistribute static route-map m"
    expect("error nvue-invalid-value", a=f"{WHOLE}; !{RULE} set origin nowhere; {use}")


def test_a_cabled_port_with_no_config_is_reported_once():
    uplink = f"{BGP} neighbor swp1 peer-group up; {BGP} neighbor swp3 peer-group up"
    expect("warning cabling-port-unconfigured", ["a swp3 b swp1"], a=f"{ROUTER}; {uplink}")


def test_a_snippet_can_define_a_name():
    text = """
        - set:
            system:
              hostname: a
              config: {snippet: {frr.conf: "route-map own permit 10"}}
            vrf: {default: {router: {rib: {ipv4: {fib-filter: {route-map: NAME}}}}}}
    """

    assert lint_one(text.replace("NAME", "own"), "a.yaml").findings == []
    assert len(lint_one(text.replace("NAME", "other"), "a.yaml").findings) == 1


def test_a_table_may_have_been_cut_from_a_file_that_was_blanked_out():
    blanked = "interface eth0 ipv4 address 10.xx.xx.xx/24"
    compiled, _ = lint(a=f"{WHOLE}; {blanked}; interface swp1 acl edge inbound")

    assert [f.severity for f in compiled.findings if f.rule == "nvue-undefined-name"] == ["info"]
