"""Designs unlike ours that work get no error, and a guess is a warning that names it."""

import pytest

from tests.support.roce_site import Files, commands, fabric_port, roce_site, switch

SITE, CONFIGS = roce_site(), roce_site(has_hosts=False)
RACK = roce_site(leaves=1, spines=0)
SWITCHES = r"\.nv"
BY_HAND = (
    "qos mapping default-global trust l3",
    "qos pfc default-global switch-priority 3",
    "qos traffic-pool default-lossless memory-percent 50",
    "qos traffic-pool default-lossy memory-percent 50",
    "qos congestion-control default-global traffic-class 3 ecn enable",
)
NO_PFC = "qos pfc plain tx disable", "qos pfc plain rx disable"
OUTSIDE = (
    "vrf inet table auto",
    "interface swp1 vrf inet",
    "interface swp1 ipv4 address 192.0.2.0/31",
    "vrf inet router bgp neighbor 192.0.2.1 remote-as 64999",
)


def with_switch(site, name, *lines, uplinks=("swp31", "swp32")):
    """One more switch below both spines, with no RoCE."""
    site = site.adding("spine", *fabric_port("swp9"))
    site = site.cabled(*(f"{name}:{port} -- spine{n}:swp9" for n, port in enumerate(uplinks, 1)))
    return site.plus({f"{name}.nv": switch(name, 9, uplinks, *lines)})


def two_classes(site):
    """The hosts of leaf3 are storage, in priority 4."""
    site = site.replacing("gpu3", "0,0,0,1,0", "0,0,0,0,1").replacing(
        "gpu3", "echo 106", "echo 138"
    )
    return site.adding(
        "leaf3",
        "qos pfc default-global switch-priority 3,4",
        "qos egress-queue-mapping default-global switch-priority 4 traffic-class 3",
    )


SERVERS = "interface swp1 ipv4 address 10.9.0.1/24"
BORDER = with_switch(SITE, "border", *OUTSIDE)
WORKING = {
    "a border leaf with no RoCE": BORDER,
    "the same with no host files": with_switch(CONFIGS, "border", *OUTSIDE),
    "a management switch": with_switch(SITE, "oob", SERVERS, uplinks=("swp49", "swp50")),
    "a border at MTU 1500": BORDER.replacing("spine", "swp9 link mtu 9216", "swp9 link mtu 1500")
    .replacing("border", "9216", "1500")
    .adding("border", "interface swp1 link mtu 1500"),
    "no PFC towards a border": BORDER.adding(
        "spine", *NO_PFC, "interface swp9 qos pfc profile plain"
    ),
    "QoS by hand": SITE.without_roce(SWITCHES).adding(SWITCHES, *BY_HAND),
    "QoS by hand on one switch": SITE.without_roce("spine1").adding("spine1", *BY_HAND),
    "lossy RoCE": SITE.replacing(SWITCHES, "lossless", "lossy")
    .replacing("roce.sh", "0,0,0,1,0", "0,0,0,0,0")
    .replacing("roce.sh", "trust dscp", "trust pcp"),
    "a second lossless class": two_classes(SITE),
    "a DSCP that no host sends": RACK.adding(
        "leaf1", "qos mapping default-global dscp 24 switch-priority 0"
    ),
    "a disabled cage": RACK.adding(
        "leaf1", "interface swp63 link breakout 8x", "interface swp64 link breakout disabled"
    ),
    "a member under its bond's own MTU": RACK.adding(
        "leaf1",
        "interface swp8 link mtu 9216",
        "interface bond1 bond member swp8",
        "interface bond1 link mtu 9000",
    ),
    "an unused NIC": RACK.plus(
        {
            "gpu11/mlnx_qos.txt": "root@gpu11:~# mlnx_qos -i eno1\nPriority trust state: pcp\n"
            "PFC configuration:\n\tpriority    0   1   2   3   4   5   6   7\n"
            "\tenabled     0   0   0   0   0   0   0   0\n",
            "oob.nv": commands("system hostname oob", "interface swp1 link state up"),
            "topology.dot": "graph G { gpu11:eno1 -- oob:swp1 }",
        }
    ),
    "a BlueField": RACK.adding("leaf1", *fabric_port("swp9")).plus(
        {
            "dpu.nv": commands(
                "system hostname dpu",
                "router bgp autonomous-system 65500",
                "router bgp router-id 10.5.0.1",
                "interface p0_if link mtu 9000",
                "vrf default router bgp neighbor p0_if remote-as external",
            ),
            "topology.dot": "graph G { dpu:p0_if -- leaf1:swp9 }",
        }
    ),
    "one priority for all that a port receives": RACK.adding(
        "leaf1",
        "qos mapping default-global trust port",
        "qos mapping default-global port-default-sp 3",
    ),
    "a split that is the default": Files(
        {
            "a.nv": "# a: SN6600_LD, Cumulus Linux 5.18\n"
            + commands("system hostname a", "interface swp1s1")
        }
    ),
    "subinterfaces that agree": Files(
        {
            f"{name}.nv": commands(
                f"system hostname {name}",
                f"interface swp1 link mtu {mtu}",
                f"interface swp1.7 ipv4 address 10.0.0.{n}/31",
                "interface swp1.7 link mtu 1500",
            )
            for n, (name, mtu) in enumerate((("a", 9216), ("b", 1500)))
        }
    ),
}


@pytest.mark.parametrize("design", WORKING)
def test_a_design_that_works_is_clean(design):
    assert WORKING[design].verdicts() == []


def numbered_pair(*settings):
    return Files(
        {
            f"{name}.nv": f"# {name}: SN3700, Cumulus Linux 5.16\n"
            + commands(
                f"system hostname {name}",
                f"interface swp1 ipv4 address 10.0.0.{n}/31",
                f"interface swp1 link {setting}",
            )
            for n, (name, setting) in enumerate(zip("ab", settings, strict=True))
        }
    )


QOS_FILE = "/etc/cumulus/datapath/qos/qos_features.conf"
GUESSED = {
    "one cable joins the two": numbered_pair("speed 100G", "speed 40G"),
    "no device between": numbered_pair("fec rs", "fec off"),
    "is its whole config": SITE.without_roce("leaf1").replacing(
        "leaf1", "system hostname leaf1", "system wjh"
    ),
    "from outside NVUE": SITE.without_roce("leaf1").adding(
        "leaf1", f"system config apply ignore {QOS_FILE}"
    ),
    "RoCE crosses leaf1": CONFIGS.without_roce("leaf1"),
    "`long` inherits nothing": SITE.adding(
        "spine1", "qos pfc long cable-length 300", "interface swp1 qos pfc profile long"
    ),
    "some host sends DSCP 30": SITE.adding(
        "spine1", "qos mapping default-global dscp 30 switch-priority 0"
    ),
    "the hosts send DSCP 26": CONFIGS.adding(
        "spine1", "qos congestion-control default-global traffic-class 3 ecn disable"
    ),
    "PFC alone": RACK.adding(
        "leaf1", "qos congestion-control default-global traffic-class 3 ecn disable"
    ),
    "RoCE is to be lossless": RACK.replacing("roce.sh", "0,0,0,1,0", "0,0,0,0,0"),
    "RoCE crosses leaf1 swp9": RACK.adding(
        "leaf1",
        "interface swp9 ipv4 address 10.9.0.1/24",
        "qos mapping store trust l2",
        "interface swp9 qos mapping profile store",
    ),
    "over 9100, which no host does": SITE.replacing(
        "spine1", "swp1 link mtu 9216", "swp1 link mtu 9100"
    ),
    "path MTU discovery fails between": SITE.replacing("gpu11", "9000", "8000"),
    "bond1 is meant to have 9000": RACK.adding(
        "leaf1", "interface swp8 link mtu 9000", "interface bond1 bond member swp8"
    ),
    "its smallest port": RACK.adding(
        "leaf1",
        "bridge domain br_default vlan 10",
        "interface swp8 bridge domain br_default access 10",
        "interface swp8 link mtu 9000",
        "interface vlan10 link mtu 9216",
    ),
    "at no lower speed": RACK.adding(
        "leaf1",
        "interface swp1 link speed 100G",
        "interface swp1 router adaptive-routing state enabled",
    ),
}


@pytest.mark.parametrize("guess", GUESSED)
def test_a_guess_is_a_warning_that_names_it(guess):
    (finding,) = GUESSED[guess].findings()

    assert finding.severity == "warning"
    assert guess in finding.message.partition("This assumes that")[2]


def test_a_listed_cable_proves_a_speed_mismatch():
    site = numbered_pair("speed 100G", "speed 40G").plus({"t.dot": "graph G { a:swp1 -- b:swp1 }"})

    assert [each[:2] for each in site.verdicts()] == [("error", "port-speed-mismatch")]


def test_a_narrow_link_between_hosts_is_an_error():
    site = SITE.replacing("leaf1", "swp31 link mtu 9216", "swp31 link mtu 1500")
    site = site.replacing("spine1", "swp1 link mtu 9216", "swp1 link mtu 1500")

    assert site.verdicts() == [
        ("error", "mtu-path-too-small", name) for name in ("leaf1", "spine1")
    ]


def test_a_second_class_is_missed_on_the_way_between_its_hosts():
    site = (
        two_classes(SITE)
        .replacing("gpu2", "0,0,0,1,0", "0,0,0,0,1")
        .replacing("gpu2", "echo 106", "echo 138")
    )
    site = site.adding(
        "leaf2|spine2",
        "qos pfc default-global switch-priority 3,4",
        "qos egress-queue-mapping default-global switch-priority 4 traffic-class 3",
    )

    assert ("error", "pfc-priority-mismatch", "spine1") in site.verdicts()


def test_a_port_with_no_line_has_only_that_finding():
    site = SITE.replacing("leaf1", commands(*fabric_port("swp31")), "").replacing(
        "spine1", "swp1 link mtu 9216", "swp1 link mtu 9100"
    )

    assert not any(rule.startswith(("mtu-", "pfc-")) for _, rule, _ in site.verdicts())


def test_adaptive_routing_is_proven_partial_only_within_one_group():
    adaptive = "interface {} router adaptive-routing state enabled".format
    uplinks = CONFIGS.adding("leaf", adaptive("swp31-32"))
    whole = uplinks.adding("spine", adaptive("swp1-3"))

    assert {severity for severity, _, _ in uplinks.verdicts()} <= {"warning"}
    assert whole.replacing("leaf1", "swp31-32 router", "swp31 router").verdicts() == [
        ("error", "ar-partial", "leaf1")
    ]
