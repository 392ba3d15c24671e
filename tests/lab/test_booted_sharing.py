"""`uses` and `allow`, with real packets."""

import pytest

from tests.lab.test_booted import AT_REST, ISOLATION, Run, broken
from tests.support.sharing import VARIANTS, sharing
from tests.support.workspace import example

pytestmark = pytest.mark.lab

CORE = ("--fabric", "core")
NO_MAP = {"address-family": {"ipv4-unicast": {"route-import": {"from-vrf": {"route-map": None}}}}}
# red loses its ACL for IPv4, and blue its route map.
FAULTS = {
    "acl": {"from-vlan110-ipv4": None},
    "interface": {"vlan110": {"acl": {"from-vlan110-ipv4": None}}},
    "vrf": {"blue": {"router": {"bgp": NO_MAP}}},
}


def test_tenants_reach_the_storage_on_its_ports_and_never_each_other(workspace):
    run = Run(workspace, example("services"), *CORE)

    assert run.named("failed") == set()
    assert run.named("passed") >= (AT_REST - {"ecmp"}) | ISOLATION | {"access", "leaf-loss"}


def test_a_lost_acl_and_a_lost_route_map_fail_and_all_else_holds(workspace):
    """On different leaves, with MLAG, iBGP and IPv6."""
    text = sharing(*VARIANTS["mlag-ibgp"])
    run = Run(workspace, broken(text, [{"match": "u1", "nvue": FAULTS}], "evpn-tenants-joined"))
    _, *opened = run.said("access").splitlines()

    assert run.named("failed") == {"access", "isolation-routes", "isolation-packets"}
    assert run.named("passed") >= AT_REST
    assert any(line.startswith("tcp/22 ") for line in opened)
    assert all("(10.1.10." in line and line.endswith("is answered") for line in opened), opened
    assert "u1 has a route to 10.9.1." in run.said("isolation-routes")
    assert "blue1 e0 (10.2.10.11) reaches" in run.said("isolation-packets")
