"""Edits to downlinks, interfaces and names, which the lock has to see through."""

import json

import pytest

from tests.support.workspace import edited, spectrum_x

NETWORK = {"vlan": 10, "subnet": "10.1.0.0/24", "static": "10.1.0.11-10.1.0.99"}
OTHER = {"vlan": 20, "subnet": "10.2.0.0/24", "static": "10.2.0.11-10.2.0.99"}


def downlink(ports, *interfaces, **keys):
    wiring = {"hosts": "web", "ports": ports, "speed": "100G", "interfaces": interfaces}
    return {**wiring, "access": "n", **keys}


def intent(*downlinks, leaves="leaf[1-2]", multihoming="evpn", hosts="web[1-4]", **top):
    group = {"names": leaves, "platform": "SN4600C", "multihoming": multihoming}
    group.update(uplinks={"ports": "swp64", "speed": "100G"}, downlinks=downlinks)
    fabric = {
        "type": "evpn-vxlan",
        "release": "5.16",
        "pools": {"loopbacks": "10.10.0.0/24", "asns": "65100-65199"},
        "spines": {"names": "spine1", "platform": "SN4600C"},
        "leaves": {"rack": group},
    }
    tenants = {"a": {"id": 1, "networks": {"n": NETWORK, "other": OTHER}}}
    whole = {
        "version": 1,
        "name": "t",
        "hosts": {"web": {"names": hosts}},
        "fabrics": {"f": fabric},
    }
    return json.dumps({**whole, "tenants": tenants, **top}, indent=1)


def addresses(site):
    return {(h.name, i.name, i.address) for h in site.hosts.values() for i in h.interfaces}


E0, E1, BOND = downlink("swp1-4", "e0"), downlink("swp5-8", "e1"), downlink("swp1-4", "e0", "e1")


@pytest.mark.parametrize(
    ("fewer", "more"),
    [
        ((E0, E1), (E1, E0)),
        ((E1,), (E0, E1)),
        ((BOND,), (downlink("swp5-8", "d0", "d1", access="other"), BOND)),
    ],
)
def test_downlinks_come_go_and_swap_without_moving_an_address_or_a_bond(workspace, fewer, more):
    first, second = workspace.commit(intent(*fewer)), workspace.commit(intent(*more))
    third = workspace.commit(intent(*fewer))

    assert addresses(first) == addresses(third) <= addresses(second)
    assert set(first.cables) == set(third.cables) <= set(second.cables)


@pytest.mark.parametrize("before", [("e1", "e0"), ("e1",)])
def test_an_interface_that_would_change_leaves_is_refused(workspace, before):
    workspace.commit(intent(downlink("swp1-4", *before)))

    assert workspace.only_finding(intent(BOND)).rule == "intent-renumbering"


def test_a_host_keeps_its_cable_and_address_when_it_gains_a_second_link(workspace):
    before = workspace.commit(intent(E0, hosts="web[3-4],web[1-2]"))
    after = workspace.commit(intent(BOND))

    assert set(before.cables) < set(after.cables)
    assert {(host, address) for host, _, address in addresses(before)} < {
        (host, address) for host, _, address in addresses(after)
    }


@pytest.mark.parametrize("hosts", ["web[1-4]", "web[3-4]"])
def test_each_replacement_leaf_inherits_from_the_one_in_its_place(workspace, hosts):
    wiring = downlink("swp1-2", "e0")
    before = workspace.commit(intent(wiring, leaves="leaf[9-10]", multihoming="none"))
    after = workspace.commit(intent(wiring, leaves="new[9-10]", multihoming="none", hosts=hosts))

    expected = {c._replace(b_device=c.b_device.replace("leaf", "new")) for c in before.cables}
    assert {cable for cable in after.cables if cable.a_role == "host"} <= expected


def test_a_rename_does_not_smuggle_in_another_subnet(workspace):
    workspace.commit(intent(BOND))
    renamed = {"a": {"id": 1, "networks": {"m": {**OTHER, "vlan": 10}}}}
    finding = workspace.only_finding(intent({**BOND, "access": "m"}, tenants=renamed))

    assert finding.rule == "intent-renumbering"


def test_a_new_leaf_is_not_given_what_an_override_holds(workspace):
    held = [{"match": "leaf1", "asn": 65103, "loopback": "10.10.0.3"}]
    workspace.commit(intent(BOND, overrides=held))

    assert workspace.findings(intent(BOND, leaves="leaf[1-4]", overrides=held)) == []


def test_renumbering_a_rail_fabric_moves_only_what_was_announced(workspace):
    slower = "  old: {names: 'old[1-2]', rails: {count: 2, nic: connectx-7, speed: 200G}}\nfabrics:"
    both = edited(edited(spectrum_x(), "fabrics:", slower), "hosts: gpu", "hosts: [gpu, old]")
    workspace.commit(both)
    before = workspace.commit(left := edited(both, "[gpu, old]", "old"))
    after = workspace.commit(left + "    pools: {asns: 65000-65100}", renumber=["compute"])

    assert after.cables == before.cables


def test_growth_that_would_rename_switches_is_refused(workspace):
    pods = "tiers: 3; units_per_pod: 1; hosts_per_unit: 8; max_hosts: "
    workspace.commit(spectrum_x(pods + "8", "gpu[1-8]"))

    assert "switch names" in workspace.only_finding(spectrum_x(pods + "16", "gpu[1-8]")).message
