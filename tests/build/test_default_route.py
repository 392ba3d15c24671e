"""Which of a host's networks gets its default route, and NCCL's bootstrap."""

import re
import shutil

import pytest
import yaml

from tests.support.two_networks import DUAL_STACK, SLOW_BY_DHCP, two_networks
from tests.support.workspace import ROOT, example, run, slow_but, spectrum_x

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


INFINIBAND = """
version: 1
name: ib
hosts:
  gpu: {names: "gpu[1-2]", model: dgx-h100}
fabrics:
  compute: {type: infiniband, platform: QM9700, hosts: gpu, subnet_manager: {hosts: gpu}}
"""
NO_FRONT_END = {
    "rails": spectrum_x(hosts="gpu[1-2]"),
    "more names than NCCL reads": spectrum_x(
        "planes: 4", hosts="gpu[1-2]", nic="connectx-8", speed="800G"
    ),
    "InfiniBand": INFINIBAND,
    "tagged networks": two_networks(*CASES["no access network"][0]),
}


@pytest.mark.parametrize("text", NO_FRONT_END.values(), ids=NO_FRONT_END)
def test_without_an_access_network_nccl_takes_no_rail(workspace, text):
    workspace.render(text)
    root = workspace.host_root("gpu", "gpu1")
    others = ["eno3", "eth0", "ens6", "ens7", "bond0.110"]
    rails = [nic.netdev for nic in workspace.compile(text).site.hosts["gpu1"].setup.nics]
    rails += ["ib0"] * (text is INFINIBAND)
    value = re.search(r"NCCL_SOCKET_IFNAME=\^(.*)", (root / "etc/nccl.conf").read_text())[1]
    # As findInterfaces does, in NCCL's socket.cc.
    ruled_out = tuple(value.split(",")[:16])
    present = ["lo", "docker0", "virbr0", *rails, f"{rails[0]}.8001", *others]

    assert [name for name in present if not name.startswith(ruled_out)] == others


@pytest.mark.parametrize(
    ("program", "refusal"), [("netplan", "accept-ra: false"), ("networkd", "IPv6AcceptRA=no")]
)
def test_no_router_can_advertise_a_default_route_to_a_rail(workspace, program, refusal):
    out = workspace.render(two_networks(("netplan", program)))
    files = (file for file in (out / "hosts/gpu1").rglob("*") if file.is_file())

    assert sum(file.read_text().count(refusal) for file in files) == 8


@pytest.mark.parametrize("program", slow_but(["netplan", "networkd", "networkmanager"], "netplan"))
@pytest.mark.parametrize("edits", [(), (*DUAL_STACK, SLOW_BY_DHCP)], ids=["static", "leased"])
@pytest.mark.slow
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


def test_nccl_takes_no_ipoib_interface_on_a_host_that_a_dump_gave(workspace):
    for file in (ROOT / "intent").glob("infiniband-existing.*"):
        shutil.copy(file, workspace.folder)
    hosts = workspace.compile(example("infiniband-existing")).site.hosts.values()
    values = {dict(host.setup.env).get("NCCL_SOCKET_IFNAME") for host in hosts}

    assert values - {None} == {"^docker,lo,virbr,ib"}
