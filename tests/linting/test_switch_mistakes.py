"""The forms of each mistake that the rules' own examples do not show, and their sound twins."""

import pytest

from tests.support.configs import lint_texts, places
from tests.support.workspace import MARK, marked_lines


def config(name, settings):
    """`settings` are `nv set` commands with `; ` between. One may be `MODEL RELEASE` instead."""
    lines, heading = [], "SN5600, Cumulus Linux 5.16"
    for each in settings.split("; "):
        if each.startswith("SN"):
            heading = each.replace(" ", ", Cumulus Linux ")
        else:
            command = each.removeprefix("!") if "nv " in each[:4] else f"nv set {each.lstrip('!')}"
            lines.append(command + f"  {MARK}" * each.startswith("!"))
    return "\n".join([f"# {name}: {heading}", *lines, ""])


def lint(cables=(), **switches):
    texts = {f"{name}.nv": config(name, settings) for name, settings in switches.items()}
    if cables:
        edges = "".join('"{}":"{}" -- "{}":"{}"\n'.format(*cable.split()) for cable in cables)
        texts["topology.dot"] = f"graph G {{\n{edges}}}\n"
    return lint_texts(texts), texts


def expect(verdict, cables=(), **switches):
    """`verdict` is `SEVERITY RULE`, for the one finding at the line marked `!`; or None."""
    compiled, texts = lint(cables, **switches)
    marked = [(name, line) for name, text in texts.items() for line in marked_lines(text)]

    assert [f"{f.severity} {f.rule}" for f in compiled.findings] == [verdict] * bool(verdict)
    assert marked in ([], [place[1:] for place in places(compiled)])


ROCE = "interface swp1-2; qos roce mode lossless"
ECN = "qos congestion-control default-global traffic-class 3"
WEIGHTS = "qos egress-scheduler default-global traffic-class"
POOL = "qos traffic-pool"
BOND = "interface bond1 bond member swp1-2"
AR = "router adaptive-routing state enabled"
BGP = "vrf default router bgp"
UPLINKS = f"{BGP} peer-group up remote-as external; interface swp1-3; " + "; ".join(
    f"{BGP} neighbor swp{number} peer-group up" for number in (1, 2, 3)
)
MLAG = "mlag backup 10.0.0.2"
VLANS = "bridge domain br_default vlan"
RELAY = "service dhcp-relay default"
TRIM = "system forwarding packet-trim"


@pytest.mark.parametrize(
    ("verdict", "settings"),
    [
        ("error pfc-with-link-pause", f"{ROCE}; !qos link-pause default-global rx enable"),
        (
            "warning pfc-no-lossless-pool",
            "interface swp1; !qos link-pause default-global rx enable",
        ),
        ("warning pfc-watchdog-idle", "!interface swp1 qos pfc-watchdog"),
        ("warning qos-shares-exceed", f"!{POOL} default-lossless memory-percent 50"),
        ("warning qos-shares-exceed", f"{ROCE}; !{POOL} roce-lossless memory-percent 90"),
        ("error qos-shares-exceed", f"!{WEIGHTS} 0-2 bw-percent 40"),
        (None, f"interface swp1; {WEIGHTS} 2-3 bw-percent 50"),
        ("warning qos-strict-starves", f"interface swp1; !{WEIGHTS} 0 mode strict"),
        (None, f"{ROCE}; {WEIGHTS} 3 mode strict; qos egress-shaper cap port-max-rate 200000"),
        (
            "error qos-profile-on-member",
            f"{BOND}; qos egress-shaper cap port-max-rate 200000;"
            " !interface swp1 qos egress-shaper profile cap",
        ),
        ("error qos-profile-undefined", "system hostname a; !interface swp1 qos pfc profile cap"),
        ("warning qos-profile-undefined", "!interface swp1 qos egress-shaper profile cap"),
        (None, "interface swp1 qos remark profile lossy-multi-tc-host-group"),
        (None, f"{ROCE}; qos mapping own trust l3; interface swp1 qos mapping profile own"),
        (
            "error ecn-thresholds-inverted",
            f"SN5600 5.17; {ROCE}; {ECN} mode relative; {ECN} min-threshold-percent 20;"
            f" {ECN} max-threshold-percent 0",
        ),
        ("warning ecn-disabled", f"{ROCE}; !{ECN} ecn disable"),
        ("warning ecn-cnp-not-strict", f"{ROCE}; !{WEIGHTS} 6 mode dwrr"),
        ("warning ecn-cnp-paused", f"{ROCE}; !qos pfc default-global switch-priority 3,6"),
        (None, f"interface swp1; {ECN} ecn disable"),
        (None, "interface swp1; qos roce mode lossy-multi-tc"),
        (
            None,
            f"{ROCE}; qos pfc default-global switch-priority 4;"
            " qos mapping default-global dscp 10 switch-priority 4;"
            " qos egress-queue-mapping default-global switch-priority 4 traffic-class 3",
        ),
        ("warning qos-vxlan-dscp", f"{ROCE}; !nve vxlan encapsulation dscp action set"),
        (None, f"{ROCE}; nve vxlan encapsulation dscp action derive"),
        (None, "nve vxlan encapsulation dscp action set"),
        ("error qos-trim-unsupported", "SN4700 5.16; !qos roce mode lossy-multi-tc"),
        (
            "error qos-trim-service-port",
            f"{TRIM} profile packet-trim-default; {TRIM} service-port swp7; !interface swp7 {AR}",
        ),
        ("error ar-not-routed", f"!interface swp1.100 {AR}"),
        ("error ar-not-routed", f"{BOND}; !interface bond1 {AR}"),
        ("error ar-not-routed", f"{BOND}; !interface swp1 {AR}"),
        ("error ar-unsupported", f"SN4700 5.16; !interface swp1 {AR}"),
        ("error ar-unsupported", f"interface swp1 link speed 800G; interface swp1 {AR}"),
        ("warning ar-partial", f"{UPLINKS}; interface swp1-2 {AR}"),
        (
            None,
            f"{UPLINKS}; interface swp1-3 {AR}; interface swp9;"
            f" {BGP} neighbor swp9 remote-as external",
        ),
        ("warning mtu-bond-member", f"{BOND}; !interface swp1 link mtu 9000"),
        (
            "warning port-negotiation-off",
            "interface swp1 link speed 800G; !interface swp1 link auto-negotiate disabled",
        ),
        (
            None,
            "SN4700 5.16; interface swp1 link speed 400G;"
            " interface swp1 link auto-negotiate disabled",
        ),
        ("error port-unknown", "interface swp1 link breakout 8x; !interface swp2 link mtu 9000"),
        ("warning port-description", "!interface swp1 description Zürich"),
        ("error nvue-invalid-value", f"!interface swp1 description {'a' * 256}"),
        (None, "interface swp1 description a,b"),
        ("warning port-subinterface-bridged", f"{VLANS} 100; !interface swp1.100 link mtu 9000"),
        ("error system-reserved-vlan", f"{MLAG}; !{VLANS} 4094"),
        ("warning system-reserved-vlan", f"{MLAG}; vrf red evpn vni 5001; !{VLANS} 4010"),
        (None, f"vrf red evpn vni 5001; {VLANS} 4010,4094"),
        (None, f"system global reserved vlan internal range 4064-4094; {VLANS} 3800"),
        ("error evpn-duplicate-vni", f"{VLANS} 10 vni 5001; vrf red evpn vni 5001"),
        ("error evpn-vni-mismatch", "vrf red evpn vni 5001; vrf red evpn vni 5002"),
        (
            "warning evpn-mac-learning",
            f"evpn state enabled; !{VLANS} 10 vni 10 mac-learning enabled",
        ),
        (None, "nve vxlan mac-learning enabled"),
        ("error mlag-multicast-mac", f"{MLAG}; !system global anycast-mac 01:00:5e:00:00:01"),
        ("warning mlag-no-backup", "!mlag priority 1000"),
        (
            "error system-relay-incomplete",
            f"system hostname leaf1; !{RELAY} server-group a upstream-interface swp1",
        ),
        ("warning system-relay-incomplete", f"SN5600 5.11; !{RELAY} server 10.0.99.4"),
        (
            "warning system-relay-is-dns",
            f"SN5600 5.11; service dns mgmt server 10.0.99.4; {RELAY} interface swp1;"
            f" !{RELAY} server 10.0.99.4",
        ),
        ("info ip-gateway-without-address", "!nv unset interface eth0 ipv4 address"),
        (None, "nv unset interface eth0 ipv4 address; nv unset interface eth0 ipv4 gateway"),
        (None, "interface eth0 ipv4 address 10.xx.xx.xx/24; interface eth0 ipv4 gateway 10.0.0.1"),
        (
            None,
            "interface eth0 ipv4 dhcp-client state enabled; interface eth0 ipv4 gateway 10.0.0.1",
        ),
        (None, f"SN5600 5.14; {BGP} peer-group up bfd enable on"),
        (
            None,
            f"system hostname leaf1; {ROCE}; interface swp3 link breakout 2x;"
            " interface swp3s0 qos pfc-watchdog state enable",
        ),
    ],
)
def test_one_switch(verdict, settings):
    expect(verdict, leaf1=settings)


LINK = ["leaf1 swp1 leaf2 swp1"]


def test_a_speed_alone_forced_the_link_in_older_releases():
    speed = "interface swp1 link speed 800G"
    negotiating = f"SN5600 5.13; {speed}; interface swp1 link auto-negotiate on"

    expect("error port-negotiation-off", LINK, leaf1=f"SN5600 5.13; !{speed}", leaf2=negotiating)
    expect(None, LINK, leaf1=f"SN5600 5.14; {speed}", leaf2=negotiating)


def test_fec_off_opposite_a_split_port_may_be_a_dr1_module():
    expect(
        "warning port-fec-mismatch",
        ["leaf1 swp1s0 leaf2 swp1"],
        leaf1="SN4700 5.16; interface swp1 link breakout 4x lanes-per-port 2;"
        " interface swp1s0 link fec rs",
        leaf2="SN2700 5.16; interface swp1 link fec off",
    )


@pytest.mark.parametrize(
    ("verdict", "third"),
    [
        ("warning pfc-odd-switch", "interface swp1-2; !qos roce mode lossy"),
        ("warning pfc-traffic-unprotected", f"{ROCE}; !qos pfc default-global switch-priority 4"),
        (
            "warning pfc-traffic-unprotected",
            f"{ROCE}; !qos mapping default-global dscp 26 switch-priority 0",
        ),
        ("warning ecn-disabled", f"{ROCE}; !{ECN} ecn disable"),
        ("warning ecn-thresholds-differ", f"{ROCE}; !{ECN} min-threshold 300000"),
        (
            "warning ecn-cnp-not-strict",
            f"{ROCE}; !qos mapping default-global dscp 48 switch-priority 1",
        ),
        (None, ROCE),
    ],
)
def test_the_one_leaf_with_other_qos_is_found_without_hosts_or_cabling(verdict, third):
    expect(verdict, leaf1=ROCE, leaf2=third, leaf3=ROCE)


@pytest.mark.parametrize(
    ("verdict", "change"),
    [
        ("warning pfc-mode-mismatch", "!qos roce state disabled"),
        ("error pfc-priority-mismatch", "!qos pfc default-global switch-priority 4"),
        ("warning pfc-dscp-map-mismatch", "!qos mapping default-global dscp 26 switch-priority 0"),
        ("warning qos-dscp-map-differs", "!qos mapping default-global dscp 10 switch-priority 2"),
        ("error pfc-trust-mismatch", "!qos mapping default-global trust l2"),
    ],
)
def test_of_the_ends_of_a_cable_the_one_that_stands_out_is_blamed(verdict, change):
    cables = ["leaf1 swp1 leaf2 swp1", "leaf2 swp2 leaf3 swp1"]

    expect(verdict, cables, leaf1=ROCE, leaf2=f"{ROCE}; {change}", leaf3=ROCE)


def test_the_one_leaf_without_adaptive_routing_is_found():
    adaptive = f"{UPLINKS}; interface swp1-3 {AR}"
    compiled, _ = lint(leaf1=adaptive, leaf2=UPLINKS, leaf3=adaptive)

    assert {(f.rule, f.devices) for f in compiled.findings} == {("ar-partial", ("leaf2",))}


def test_a_spine_with_adaptive_routing_off_as_a_whole_is_found():
    adaptive = f"{UPLINKS}; interface swp1-3 {AR}"
    leaf = f"{adaptive}; interface swp9 bridge domain br_default"
    spine = f"{adaptive}; !router adaptive-routing state disabled"

    expect("error ar-partial", leaf1=leaf, leaf2=leaf, spine1=spine)


def test_a_management_leaf_needs_no_roce_but_a_leaf_that_lost_it_does():
    gpus = f"{VLANS} 10 vni 10; interface swp1-2; interface swp9 bridge domain br_default"
    other = gpus.replace("10 vni 10", "20")

    expect(None, LINK, leaf1=f"{gpus}; qos roce mode lossless", leaf2=other)
    expect("warning pfc-mode-mismatch", LINK, leaf1=f"{gpus}; qos roce mode lossless", leaf2=gpus)


def mlag_leaf(own, peer, mac="44:38:39:ff:00:01"):
    return (
        f"interface lo ipv4 address 10.0.0.{own}/32; mlag backup 10.0.0.{peer};"
        f" mlag mac-address {mac}; {VLANS} 10 vni 10; {VLANS} 20 vni 20; {BOND}"
    )


@pytest.mark.parametrize(
    ("verdict", "change"),
    [
        ("error mlag-bond-mismatch", "!interface bond1 bridge domain br_default access 20"),
        ("error mlag-bond-mismatch", "nv unset interface bond1 bond mlag"),
        ("warning mlag-bond-mismatch", "!interface bond1 link mtu 9000"),
        ("error mlag-pair-mismatch", "mlag mac-address 44:38:39:ff:00:02"),
        ("warning mlag-release-mismatch", "SN5600 5.17"),
    ],
)
def test_the_leaves_of_a_pair_differ(verdict, change):
    bond = "interface bond1 bond mlag id 1; interface bond1 bridge domain br_default access 10"

    expect(
        verdict, leaf1=f"{mlag_leaf(1, 2)}; {bond}; {change}", leaf2=f"{mlag_leaf(2, 1)}; {bond}"
    )


def test_of_two_leaves_the_one_that_departs_from_the_default_is_blamed():
    leaves = {"leaf1": f"{mlag_leaf(1, 2)}; {ROCE}", "leaf2": f"{mlag_leaf(2, 1)}; {ROCE}"}
    leaves["leaf2"] += "; !qos pfc default-global switch-priority 4"
    compiled, texts = lint(**leaves)

    assert [place[1:] for place in places(compiled)] == [
        ("leaf2.nv", *marked_lines(texts["leaf2.nv"]))
    ]


def test_two_pairs_share_a_mac():
    leaves = {f"leaf{n}": mlag_leaf(n, peer) for n, peer in ((1, 2), (2, 1), (3, 4), (4, 3))}

    expect("warning mlag-duplicate-identity", **leaves)
    expect(
        "error mlag-duplicate-identity",
        ["leaf1 swp9 leaf3 swp9"],
        **{name: f"{text}; interface swp9" for name, text in leaves.items()},
    )


def test_leaves_that_share_segments_are_compared_without_cabling():
    def leaf(second_id):
        return (
            "interface swp9 evpn multihoming uplink enabled;"
            " evpn multihoming segment mac-address 44:38:39:ff:00:01;"
            " interface bond1 bond member swp1; interface bond2 bond member swp2;"
            " interface bond1 evpn multihoming segment local-id 1;"
            f" interface bond2 evpn multihoming segment local-id {second_id}"
        )

    expect("warning evpn-segment-mismatch", leaf1=leaf(2), leaf2=leaf(20))
    expect(None, leaf1=leaf(2), leaf2=leaf(2))
