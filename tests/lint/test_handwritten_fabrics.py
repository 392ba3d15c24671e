"""Designs that existing fabrics have and no intent renders: sound, and with one slip."""

from tests.lint.test_switch_mistakes import BGP, expect, lint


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
