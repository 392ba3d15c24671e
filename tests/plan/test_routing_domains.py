"""No address is given twice in one routing domain, whichever fabric or pool it comes from."""

import json
from collections import Counter

import pytest

OOB = {"subnet": "10.8.0.0/24", "gateway": "10.8.0.1"}
WEB = {"vlan": 10, "subnet": "10.1.0.0/24", "static": "10.1.0.11-10.1.0.99"}


def evpn(name, access="red/web", loopbacks="10.10.0.0/24", **pools):
    downlink = {"hosts": name, "ports": "swp1-8", "speed": "100G", "interfaces": ["eth1"]}
    leaves = {"names": f"{name}-leaf", "platform": "SN4600C"}
    leaves["uplinks"] = {"ports": "swp64", "speed": "100G"}
    leaves["downlinks"] = [{**downlink, "access": access}]
    return {
        "type": "evpn-vxlan",
        "release": "5.16",
        "pools": {"loopbacks": loopbacks, "asns": "65100-65199", **pools},
        "spines": {"names": f"{name}-spine", "platform": "SN4600C"},
        "leaves": {"rack": leaves},
    }


def rails(name, kind, **keys):
    if kind == "infiniband":
        keys = {"platform": "QM9700", "subnet_manager": {"hosts": f"{name}1"}}
    return {"type": kind, "hosts": name, "platform": "SN5600", **keys}


def intent(fabrics, network=WEB, hosts=2, red=None, **top):
    groups = {
        name: {"names": f"{name}[1-{hosts}]"}
        | ({} if "leaves" in fabric else {"rails": {"count": 2, "nic": "bluefield-3"}})
        for name, fabric in fabrics.items()
    }
    tenants = {
        "red": {"id": 1, "networks": {"web": network}, **(red or {})},
        "blue": {"id": 2, "networks": {"web": network}},
    }
    whole = {"version": 1, "name": "t", "hosts": groups, "fabrics": fabrics, "tenants": tenants}
    return json.dumps(whole | top, indent=1)


def addresses(site):
    found = {
        (host.name, each.name, own.version): own.address
        for host in site.hosts.values()
        for each in host.interfaces
        for own in each.addresses
    }
    for switch in site.switches.values():
        own = (each for each in switch.view.addresses if not each.anycast)
        found |= {(switch.name, a[0], a.prefix.version): a.prefix.address for a in own}
    return found


def twice(site):
    return [address for address, count in Counter(addresses(site).values()).items() if count > 1]


ON_OOB = {"vlan": 10, "subnet": "10.8.0.0/24", "static": "10.8.0.2-10.8.0.99"}
SPECTRUM_X = {"release": "5.16"}
IPOIB = {"hosts": ["a", "b"], "infiniband": {"ipoib": "10.1.0.0/24"}}
DESIGNS = {
    "one network on two fabrics": (
        {"a": evpn("a"), "b": evpn("b")},
        {"network": {**WEB, "subnet6": "2001:db8::/64", "static6": "2001:db8::11-2001:db8::99"}},
    ),
    "one management pool": ({name: evpn(name, management=OOB) for name in "ab"}, {}),
    "a management pool on a tenant's network": (
        {"a": evpn("a", "blue/web", management={"subnet": "10.8.0.0/24"})},
        {"network": ON_OOB},
    ),
    "a management pool inside a larger network": (
        {"a": evpn("a", management=OOB)},
        {"network": {**ON_OOB, "subnet": "10.8.0.0/16"}},
    ),
    "an override in a tenant's network": (
        {"a": evpn("a")},
        {"network": ON_OOB, "overrides": [{"match": "a-leaf", "management": "10.8.0.3/24"}]},
    ),
    "rails and a front end": (
        {
            "a": evpn("a", loopbacks="10.253.128.0/18", management=OOB),
            "b": rails("b", "spectrum-x", pools={"management": OOB}, **SPECTRUM_X),
        },
        {},
    ),
    "IPoIB on two subnets": ({name: rails(name, "infiniband") for name in "ab"}, {"red": IPOIB}),
    "IPoIB beside a network": (
        {"a": evpn("a"), "b": rails("b", "infiniband")},
        {"red": IPOIB, "network": {**WEB, "static": "10.1.0.2-10.1.0.99"}},
    ),
}


@pytest.mark.parametrize("design", DESIGNS)
def test_addresses_are_given_once_and_stay_as_every_fabric_grows(workspace, design):
    fabrics, keys = DESIGNS[design]
    first = workspace.commit(intent(fabrics, **keys))
    grown = workspace.commit(intent(dict(reversed(fabrics.items())), hosts=4, **keys))
    again = workspace.commit(intent(fabrics, hosts=6, **keys))

    assert twice(again) == []
    assert addresses(first).items() < addresses(grown).items() < addresses(again).items()


def test_two_tenants_may_use_one_subnet_in_full(workspace):
    found = addresses(workspace.commit(intent({"a": evpn("a"), "b": evpn("b", "blue/web")})))

    assert found["a1", "eth1", 4] == found["b1", "eth1", 4]


def test_underlays_share_loopbacks_only_when_the_pool_is_full(workspace):
    fabrics = {name: evpn(name, loopbacks="10.10.0.0/30") for name in "ab"}

    assert {finding.rule for finding in workspace.findings(intent(fabrics))} == {"ip-reused"}


def test_a_duplicate_in_the_lock_moves_only_when_asked(workspace):
    text = intent({"a": evpn("a"), "b": evpn("b")})
    before = addresses(workspace.commit(text))
    workspace.lock.write_text(workspace.lock.read_text().replace("[13-14]", "[12-13]"))
    finding = workspace.only_finding(text)

    assert "b1 has to give up 10.1.0.12 to a2 in `a`" in finding.message
    site = workspace.commit(text, renumber=["b"])
    assert (twice(site), addresses(site)["a2", "eth1", 4]) == ([], before["a2", "eth1", 4])


def test_an_override_cannot_take_what_a_host_or_a_gateway_has(workspace):
    def pinned(address):
        overrides = [{"match": "a-leaf", "management": f"{address}/24"}]
        return intent({"a": evpn("a")}, ON_OOB, overrides=overrides)

    workspace.commit(intent({"a": evpn("a")}, ON_OOB))

    assert "a1 has to give up 10.8.0.2" in workspace.only_finding(pinned("10.8.0.2")).message
    assert "the gateway of 10.8.0.0/24" in workspace.only_finding(pinned("10.8.0.1")).message


def test_a_range_that_two_fabrics_fill_says_who_has_it(workspace):
    text = intent({"a": evpn("a"), "b": evpn("b")}, {**WEB, "static": "10.1.0.11-10.1.0.13"})

    assert "have 2 of them, such as a1 in `a`" in workspace.only_finding(text).message


def test_one_tenant_cannot_have_one_rail_address_on_two_fabrics(workspace):
    fabrics = {name: rails(name, "spectrum-x", **SPECTRUM_X) for name in "ab"}
    findings = workspace.findings(intent(fabrics, red={"hosts": ["a", "b"]}))

    assert "ip-duplicate" in {finding.rule for finding in findings}


def test_a_switch_is_not_given_the_address_of_its_own_servers(workspace):
    servers = {"ntp": ["10.8.0.2"], "syslog": ["10.8.0.3:5514"]}
    site = workspace.site(intent({"a": evpn("a", management=OOB)}, switches=servers))

    assert addresses(site)["a-spine", "eth0", 4] & 0xFF == 4
