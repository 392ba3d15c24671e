"""A tenant whose VRF has another name."""

import json

import pytest

from tests.support.border import below, border
from tests.support.workspace import edited, example, run, spectrum_x

# Each tenant's VRF has the other's name, so that taking one for the other cannot go unseen.
SWAPPED = edited(
    edited(example("evpn-vxlan"), "  shop:\n", "  shop:\n    vrf: ops\n"),
    "  ops:\n",
    "  ops:\n    vrf: shop\n",
)
NAMED = "    id: 1\n", "    id: 1\n    vrf: SHOP\n"


def test_only_the_vrf_and_what_is_named_after_it_change(workspace):
    before, after = (workspace.site(border(*edits)).switches for edits in ((), (NAMED,)))

    for name in ("leaf1", "border1", "border2"):
        assert below(after[name], "vrf shop") == set()
        renamed = {line.replace("shop-", "SHOP-") for line in below(before[name], "vrf shop")}
        assert below(after[name], "vrf SHOP") == renamed != set()
        assert after[name].tenants == ("shop",)
    assert "gateway-interface SHOP" in below(after["leaf1"], "service dhcp-relay SHOP")


def test_expectations_still_name_tenants(workspace):
    wishes = (
        "expect:\n  - {from: shop/web, to: shop/db, reach: true}\n"
        "  - {from: shop/web, to: ops, reach: false}\n"
        "  - {from: shop, to: ops/backup, reach: false, port: tcp/22}  # <-\n"
    )
    plain = workspace.findings(example("evpn-vxlan") + wishes)

    assert [f.rule for f in workspace.findings(SWAPPED + wishes)] == [f.rule for f in plain]


def test_routes_takes_either_name_and_trace_delivers(workspace):
    workspace.site(border(NAMED))
    tables = [run("routes", workspace.intent, "leaf1", "--vrf", n).output for n in ("shop", "SHOP")]

    assert tables[0] == tables[1]
    assert "VRF SHOP" in tables[0]
    assert run("trace", workspace.intent, "web1", "web2").exit_code == 0


def test_diff_sees_no_change_of_reach_in_a_new_name(workspace):
    old = workspace.folder / "old.yaml"
    old.write_text(example("evpn-vxlan"))
    workspace.site(SWAPPED)
    result = json.loads(run("diff", old, workspace.intent, "--format", "json").stdout)

    assert result["changes"] != []
    assert result["reachability"] == []


def test_rails_go_into_it(workspace):
    tenants = "tenants:\n  a-name-too-long-for-a-vrf: {id: 1, hosts: gpu, vrf: GPU}\n"
    site = workspace.site(spectrum_x(hosts="gpu[1-2]", rest=tenants))
    leaf = next(each for each in site.switches.values() if each.role == "leaf")

    assert below(leaf, "vrf GPU evpn vni") == {"10000"}
    assert leaf.tenants == ("a-name-too-long-for-a-vrf",)


@pytest.mark.parametrize(
    ("name", "words"),
    [("ops", "would share the VRF `ops`"), ("mgmt", "is reserved"), ("1st", "is not valid")],
)
def test_a_name_that_cannot_be_is_refused(workspace, name, words):
    text = edited(example("evpn-vxlan"), "  shop:\n", f"  shop:\n    vrf: {name}  # <-\n")

    assert words in workspace.only_finding(text).message
