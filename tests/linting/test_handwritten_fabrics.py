"""Designs that existing fabrics have and no intent renders: sound, and with one slip."""

import pytest

from tests.linting.test_switch_mistakes import BGP, config, expect, lint
from tests.support.configs import lint_one, lint_texts, places


def numbered(site, number):
    """Two leaves below two spines, on /31s. Every site has the same ASNs."""
    switches = {}
    for role, far in (("leaf", "spine"), ("spine", "leaf")):
        for own in (1, 2):
            settings = [f"router bgp autonomous-system {65000 + own * (role == 'leaf')}"]
            settings += ["interface swp9 bridge domain br_default"] * (role == "leaf")
            for peer in (1, 2):
                subnet = (
                    f"10.{number}.{own}{peer}" if role == "leaf" else f"10.{number}.{peer}{own}"
                )
                settings += [
                    f"interface swp{peer} ipv4 address {subnet}.{int(role == 'leaf')}/31",
                    f"{BGP} neighbor {subnet}.{int(far == 'leaf')} remote-as external",
                ]
            switches[f"{site}{role}{own}"] = "; ".join(settings)
    return switches


def pair(name, number, *settings):
    """An MLAG pair whose eth0 has DHCP. `{}` in a setting stands for the peer's number."""
    common = [
        "interface peerlink bond member swp49-50",
        f"mlag mac-address 44:38:39:ff:00:0{number}",
        f"mlag backup 192.168.{number}.{{}} vrf mgmt",
    ]
    text = "; ".join([*common, *settings])
    return {f"{name}{own}": text.format(*[3 - own] * 9) for own in (1, 2)}


def slipped(switches, name, old, new):
    assert switches[name].count(old) == 1
    return {**switches, name: switches[name].replace(old, new)}


def test_two_sites_that_no_subnet_joins_may_reuse_asns():
    expect(None, **numbered("ams", 1), **numbered("fra", 2))


def test_two_pods_below_cores_that_are_not_here_may_not():
    switches = numbered("a", 1) | numbered("b", 2)
    for name in ("aspine1", "bspine1"):
        switches[name] += f"; interface swp32; {BGP} neighbor swp32 remote-as external"

    assert {f.rule for f in lint(**switches)[0].findings} == {"bgp-duplicate-asn"}


def test_a_mistyped_link_address_is_one_finding_at_its_line():
    old, new = "interface swp1 ipv4 address 10.1.21.1", "!interface swp1 ipv4 address 10.1.29.1"

    expect("error bgp-neighbor-unowned", **slipped(numbered("", 1), "leaf2", old, new))


def test_a_backup_address_may_come_from_dhcp():
    expect(None, **pair("leaf", 1))


def test_ibgp_over_the_peer_link_makes_no_ibgp_fabric():
    def routed(name, number):
        return pair(
            name,
            number,
            f"router bgp autonomous-system 6500{number}",
            f"{BGP} peer-group pair remote-as internal",
            f"{BGP} neighbor peerlink.4094 peer-group pair",
        )

    expect(None, **routed("a", 1), **routed("b", 2))


def test_a_habit_of_every_switch_is_one_note():
    habit = f"{BGP} address-family ipv4-unicast redistribute connected"

    expect("info bgp-redistribute-unfiltered", a=habit, b=habit, c=habit)


OSPF = "router ospf area 0"
TWO_ENDS = f"interface swp1-2 {OSPF}; interface swp1 ipv4 address 10.0.0.{{}}/30"


@pytest.mark.parametrize(
    "slip", ["timers hello-interval 5", "timers dead-interval 20", "network-type point-to-point"]
)
def test_the_odd_end_of_an_ospf_link_is_blamed(slip):
    odd = f"{TWO_ENDS.format(2)}; !interface swp1 router ospf {slip}"

    expect("error ip-ospf-mismatch", a=TWO_ENDS.format(1), b=odd)


def test_the_ends_of_an_ospf_link_share_a_subnet():
    cables = ["a swp1 b swp1"]

    expect("error ip-ospf-mismatch", cables, a=TWO_ENDS.format(1), b=TWO_ENDS.format(6))


def test_one_vtep_lacks_a_vni():
    def vtep(name, vlan):
        return f"system hostname {name}; nve vxlan state enabled; {vlan}"

    mapped = {name: vtep(name, "bridge domain br_default vlan 10 vni 10") for name in "ab"}

    expect("warning evpn-vni-idle", **mapped, c=vtep("c", "!bridge domain br_default vlan 10"))
    expect(None, **mapped, c=vtep("c", "bridge domain br_default vlan 20"))


def test_a_feature_that_is_switched_off_is_found_without_cabling():
    neighbor = f"{BGP} neighbor swp1 remote-as external"
    leaves = pair("leaf", 1)

    expect("warning bgp-no-session", leaf1=f"{neighbor}; !router bgp state disabled")
    leaves["leaf2"] += "; !mlag state disabled"
    expect("warning mlag-pair-mismatch", **leaves)  # Only their MAC makes them a pair.


def test_an_ospf_link_with_no_other_end_is_listed_as_skipped():
    def skipped(address):
        compiled, _ = lint(a=TWO_ENDS.format(1), b=TWO_ENDS.format(address))
        return [each.what for each in compiled.skipped if "OSPF" in each.what]

    assert (skipped(2), skipped(6)) == ([], ["the OSPF neighbors of a swp1 and b swp1"])


def test_the_line_in_the_other_dialect_is_the_one_blamed():
    compiled = lint_one("""
        # leaf1: SN5600, Cumulus Linux 5.9
        nv set service snmp-server listening-address localhost
        nv set system snmp-server listening-address localhost
    """)

    assert places(compiled) == [("nvue-unknown-key", "leaf1.nv", 3)]


@pytest.mark.parametrize(
    "text", ["nv set system backup {}\n", "- set:\n    system:\n      backup: {}\n"]
)
def test_a_password_in_a_url_is_masked(text):
    (finding,) = lint_one(text.format("scp://ops:hunter2@192.0.2.1/a")).findings

    assert "backup" in finding.position.text
    assert "hunter2" not in finding.position.text + finding.message + finding.hint


def test_racks_may_reuse_the_addresses_that_only_they_see():
    vtep = "nve vxlan state enabled; interface vlan10 ipv4 address 10.1.10.{}/24"
    link = "interface peerlink.4094 ipv4 address 169.254.1.{}/30"
    racks = pair("a", 1, vtep, link) | pair("b", 2, vtep, link)

    def rules(switches):
        return {finding.rule for finding in lint(**switches)[0].findings}

    assert rules(racks) == set()
    assert rules(slipped(racks, "a1", "10.1.10.2", "10.1.10.1")) == {"ip-duplicate"}
    racks["a1"] += "; evpn route-advertise svi-ip enabled"
    assert rules(racks) == {"ip-duplicate"}


def test_leaves_may_share_an_asn_that_the_spines_replace():
    switches = slipped(numbered("", 1), "leaf2", "65002", "65001")
    replace = f"; {BGP} peer-group down address-family ipv4-unicast aspath replace-peer-as enabled"

    expect("warning bgp-duplicate-asn", **switches)  # They advertise nothing.
    for n in (1, 2):
        members = (f"; {BGP} neighbor 10.1.{leaf}{n}.1 peer-group down" for leaf in (1, 2))
        switches[f"spine{n}"] += replace + "".join(members)
    expect(None, **switches)


def test_a_link_to_a_provider_is_no_part_of_the_underlay():
    switches = {n: text.replace("external", "65000") for n, text in numbered("", 1).items()}
    switches |= {name: text for name, text in numbered("", 1).items() if "spine" in name}
    switches["leaf1"] += (
        "; interface swp30 link mtu 1500; interface swp30 ipv4 address 198.51.100.1/31"
        f"; {BGP} neighbor 198.51.100.0 remote-as 64500"
    )

    expect(None, **switches)


def test_the_odd_mtu_is_found_where_each_leaf_has_its_own_vlan():
    leaves = {f"leaf{n}": f"interface swp1 bridge domain br_default access 1{n}" for n in (1, 2, 3)}
    leaves["leaf2"] += "; !interface swp1 link mtu 1500"

    expect("warning mtu-odd-switch", **leaves)


def test_the_ends_of_a_peer_link_are_compared_without_cabling():
    leaves = pair("a", 1) | pair("b", 2)
    leaves["a2"] += "; !interface peerlink link mtu 1500"

    expect("warning mlag-bond-mismatch", **leaves)


def asn_findings(asns, *cables):
    """A cable is `LOWER UPPER` or `LOWER UPPER PLANE`. A name starts with the switch's role."""
    rows = ["fabric,a_device,a_role,a_port,b_device,b_role,b_port,plane"]
    for port, (lower, upper, *plane) in enumerate(map(str.split, cables), 1):
        ends = (f"{name},{name[:-1]},swp{port}" for name in (lower, upper))
        rows.append(",".join(["f", *ends, *plane]))
    texts = {f"{n}.nv": config(n, f"router bgp autonomous-system {asn}") for n, asn in asns.items()}
    findings = lint_texts({**texts, "cables.csv": "\n".join(rows)}).findings
    return [(f.rule, set(f.devices)) for f in findings if "asn" in f.rule]


def test_a_cable_between_spines_does_not_show_that_they_serve_different_leaves():
    asns = {"spine1": 65000, "spine2": 65000}

    assert asn_findings(asns, "leaf1 spine1", "spine1 spine2") == []


def test_the_spines_of_two_pods_are_apart_though_one_spine_joins_them():
    asns = {"spine1": 65001, "spine2": 65000, "spine3": 65000}
    cables = "leaf2 spine2", "leaf3 spine3", "spine1 spine2", "spine1 spine3"

    assert asn_findings(asns, *cables) == [("bgp-duplicate-asn", {"spine2", "spine3"})]


def test_a_cable_between_spines_does_not_hide_the_one_with_another_asn():
    asns = {"spine1": 65000, "spine2": 65000, "spine3": 65009}
    cables = "leaf1 spine1", "leaf1 spine2", "leaf1 spine3", "spine2 spine3"

    assert asn_findings(asns, *cables) == [("bgp-spine-asn-differs", {"spine3"})]


@pytest.mark.parametrize(
    ("cables", "is_one_plane"),
    [
        (("leaf1 spine1 0", "leaf2 spine1", "leaf3 spine2 1", "leaf4 spine2"), False),
        (("leaf1 spine1", "leaf2 spine1 0", "leaf3 spine2", "leaf4 spine2 1"), False),
        (("leaf1 spine1 0", "leaf2 spine1", "leaf3 spine2", "leaf4 spine2 0"), True),
    ],
)
def test_any_cable_that_states_a_plane_gives_a_spine_its_plane(cables, is_one_plane):
    found = asn_findings({"spine1": 65000, "spine2": 65000}, *cables)

    assert found == [("bgp-duplicate-asn", {"spine1", "spine2"})] * is_one_plane
