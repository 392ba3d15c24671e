"""Which of a host's networks gets its default route, and NCCL's bootstrap."""

import re

import pytest
import yaml

from tests.support.two_networks import DUAL_STACK, SLOW_BY_DHCP, two_networks
from tests.support.workspace import run

FAST = "subnet: 10.1.0.0/24, static: 10.1.0.11-10.1.0.99"
SLOW_PORT = "speed: 1G, interfaces: [eno3]"
NO_RAILS = (
    (" model: dgx-h100,", ""),
    (re.search(r"  compute: .*\n", two_networks())[0], ""),
    ("    pools: {loopbacks: 10.0.1", "    roce: {}\n    pools: {loopbacks: 10.0.1"),
)


def chosen(workspace, text):
    """The interfaces with the lowest IPv4 and IPv6 default routes, and the one that NCCL takes."""
    workspace.render(text)
    root = workspace.host_root("gpu", "gpu1")
    network = yaml.safe_load((root / "etc/netplan/60-fabricgen.yaml").read_text())["network"]
    metrics = {"0.0.0.0/0": {}, "::/0": {}}
    for name, own in (network["ethernets"] | network.get("bonds", {})).items():
        for route in own.get("routes", ()):
            if route["to"] in metrics and "table" not in route:
                metrics[route["to"]][route["metric"]] = name
        if (lease := own.get("dhcp4-overrides")) and lease["use-routes"]:
            metrics["0.0.0.0/0"][lease["route-metric"]] = name
    nccl = re.search("NCCL_SOCKET_IFNAME==(.*)", (root / "etc/nccl.conf").read_text())
    return *(own[min(own)] if own else None for own in metrics.values()), nccl and nccl[1]


CASES = {
    "the bond": ((), ("bond0", None, "bond0")),
    "whatever the names": ([("[eno3]", "[zz0]")], ("bond0", None, "bond0")),
    "dhcp and slaac": (
        [*DUAL_STACK, SLOW_BY_DHCP, (", static: 10.1.0.11-10.1.0.99", "")],
        ("bond0", "bond0", "bond0"),
    ),
    "a bond counts by its members": (
        [(SLOW_PORT, "speed: 200G, interfaces: [eno3]")],
        ("bond0", None, "bond0"),
    ),
    "lone ports do not add up": (
        [(SLOW_PORT, "speed: 400G, interfaces: [zz0]"), ("ens7]", "ens7], bond: false")],
        ("zz0", None, "zz0"),
    ),
    "a tie goes by name": (
        [(SLOW_PORT, "speed: 400G, interfaces: [eno3]")],
        ("eno3", None, "eno3"),
    ),
    "the fast one has no gateway": ([(f", {FAST}", "")], ("eno3", None, "eno3")),
    "the fast one is tagged": ([("access: red/data", "trunk: red/data")], ("eno3", None, "eno3")),
    "the fast one has no IPv4": (
        [(FAST, 'subnet6: "2001:db8:1::/64"')],
        ("eno3", "bond0", "bond0"),
    ),
    "no access network": (
        [("access: red/data", "trunk: red/data"), ("access: ops/oob", "trunk: ops/oob")],
        (None, None, None),
    ),
    "RoCE without rails": (NO_RAILS, ("bond0", None, "bond0")),
}


@pytest.mark.parametrize(("edits", "expected"), CASES.values(), ids=CASES)
def test_the_fastest_access_network_is_chosen(workspace, edits, expected):
    assert chosen(workspace, two_networks(*edits)) == expected


@pytest.mark.parametrize("program", ["netplan", "networkd", "networkmanager"])
@pytest.mark.parametrize("edits", [(), (*DUAL_STACK, SLOW_BY_DHCP)], ids=["static", "leased"])
def test_lint_accepts_the_files(workspace, program, edits):
    out = workspace.render(two_networks(("netplan", program), *edits))

    linted = run("lint", "--strict", out)

    assert linted.exit_code == 0, linted.output


def test_a_subnet_that_both_tenants_have_is_not_drawn_to_the_slow_port(workspace):
    more = "      more: {vlan: 111, subnet: 10.9.0.0/16}\n      data:"
    used = "access: red/data}\n          - {ports: swp9, speed: 1G, access: red/more}"
    out = workspace.render(two_networks(("      data:", more), ("access: red/data}", used)))

    assert "10.9." not in (out / "hosts/gpu1/etc/netplan/60-fabricgen.yaml").read_text()


def test_diff_shows_a_route_that_comes_with_a_network(workspace):
    old = workspace.folder / "old.yaml"
    old.write_text(two_networks(("          - {ports: swp9, speed: 1G, access: ops/bmc}\n", "")))
    workspace.intent.write_text(two_networks())

    assert "route to 10.9.0.0/24" in run("diff", old, workspace.intent, "--all").stdout
