"""A patch removes nothing, so growth may only add settings, and shrinking only take them away."""

import pytest

from tests.support.border import EBGP, border, settings

PEER = """\
        peers:
          - {leaf: border1, port: swp2, speed: 100G, tenant: shop, address: 192.0.2.1/31,
             neighbor: 192.0.2.0, remote_asn: 64998}
"""
NETWORK = "      early: {vlan: 50, subnet: 10.0.50.0/24, dhcp_relay: [172.16.0.5]}\n      web:\n"
TENANT = "tenants:\n  ads: {id: 7, networks: {ads: {vlan: 60, subnet: 10.0.60.0/24}}}"
# Hosts would go to the first pair, and have to move when it does.
NO_HOSTS = (
    ("hosts:\n  web:\n    names: web[1-2]\n", ""),
    ("hosts: web\n            ports", "ports"),
    ("interfaces: [ens1f0np0, ens1f1np1]", "bond: true"),
)
GROWTH = {
    "a pair in front": [("leaf[1-2]", "new[1-2],leaf[1-2]")],
    "a pair with ebgp": [("leaf[1-2]", "new[1-2],leaf[1-2]")],
    "a spine in front": [("spine[1-2]", "spine0,spine[1-2]")],
    "a peer": [("        peers:\n", PEER)],
    "a filter's line": [("[0.0.0.0/0, 172", "[10.0.0.0/8, 0.0.0.0/0, 172")],
    "a static route": [
        ("routes:", "routes:\n          - {tenant: shop, to: 10.0.0.0/24, via: 10.1.90.6}")
    ],
    "a network with a relay": [("      web:\n", NETWORK), ("[storage]", "[early, storage]")],
    "a tenant": [("tenants:", TENANT), ("[storage]", "[ads, storage]")],
    "ipv6 on a network": [("10.1.90.0/24", "10.1.90.0/24, subnet6: '2001:db8:9::/64'")],
    "ipv6 hosts in front": [("web[1-2]", "new[1-2],web[1-2]")],
}


def everything(site):
    lines = {(name, line) for name, switch in site.switches.items() for line in settings(switch)}
    addresses = {
        (name, each.name, each.address, each.ipv6 and each.ipv6.address)
        for name, host in site.hosts.items()
        for each in host.interfaces
    }
    return lines | addresses | set(site.cables)


@pytest.mark.parametrize("change", GROWTH)
def test_adding_and_removing_moves_nothing(workspace, change):
    base = [("swp57-60", "swp55-60"), *(EBGP if "ebgp" in change else ())]
    base += NO_HOSTS if "pair" in change else ()
    small, large = border(*base), border(*base, *GROWTH[change])

    before, grown = everything(workspace.commit(small)), everything(workspace.commit(large))
    assert before < grown

    # With the newcomers there from the start, the others do not close the gap that they leave.
    workspace.lock.unlink()
    whole = everything(workspace.commit(large))
    assert everything(workspace.commit(small)) < whole


def test_a_change_of_routing_is_refused_until_it_is_accepted(workspace):
    workspace.commit(border(*EBGP))

    assert workspace.only_finding(border(EBGP[1])).rule == "intent-renumbering"


def test_the_halves_of_two_pairs_are_not_joined_until_that_is_accepted(workspace):
    one_host_each = "swp1-8", "swp1"
    workspace.commit(border(one_host_each, ("leaf[1-2]", "leaf[1-4]")))
    joined = border(("swp1-8", "swp1-2"), ("leaf[1-2]", "leaf1,leaf4"))

    finding = workspace.only_finding(joined)
    assert finding.rule == "intent-renumbering"
    assert "puts leaf4 in another pair" in finding.message

    cables = workspace.commit(joined, renumber=["dc"]).cables
    assert {c.b_port for c in cables if c.a_device == "web1"} == {"swp1"}
    assert {c.b_port for c in cables if c.a_device == "web2"} == {"swp2"}
