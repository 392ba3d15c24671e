import pytest

from fabricgen.values.releases import MINORS
from tests.support.border import below
from tests.support.collapsed import core, in_group, in_network
from tests.support.workspace import slow_but

PEER = "leaf: core1, port: swp29, tenant: red"
NUMBERED = "address: 192.0.2.0/31, neighbor: 192.0.2.1"
IPV6 = in_network('subnet6: "2001:db8:1::/64"')


def with_peers(*peers, edits=()):
    items = "".join(f"\n          - {{{PEER}, {peer}}}" for peer in peers)
    return core(in_group(f"peers:{items}  # <-"), *edits)


def test_a_peer_without_addresses_is_named_by_its_interface(workspace):
    text = with_peers("remote_asn: 64999, max_prefixes: 100", "vlan: 7, remote_asn: external")
    leaf = workspace.site(text).switches["core1"]

    assert {
        "swp29 type unnumbered",
        "swp29 address-family ipv4-unicast prefix-limits inbound maximum 100",
        "swp29.7 remote-as external",
    } < below(leaf, "vrf red router bgp neighbor")
    assert below(leaf, "interface swp29 vrf") == {"red"}
    assert not below(leaf, "interface swp29 ipv4")


def test_it_carries_both_families_each_with_its_own_filter(workspace):
    text = with_peers("remote_asn: 64999, import: [0.0.0.0/0], default_route: true", edits=[IPV6])
    leaf = workspace.site(text).switches["core1"]

    def matches(name):
        lines = below(leaf, f"router policy prefix-list red-swp29-{name} rule")
        return {line.split()[-1] for line in lines}

    assert matches("outbound") == {"permit", "10.1.10.0/24", "10.9.0.0/24"}
    assert matches("outbound6") == {"permit", "2001:db8:1::/64"}
    assert matches("inbound6") == {"deny", "::/0"}
    families = below(leaf, "vrf red router bgp address-family")
    assert [line.split()[0] for line in families if "default-route" in line] == ["ipv4-unicast"]
    assert not below(leaf, "vrf red router static")


@pytest.mark.parametrize("minor", slow_but(list(MINORS), 9, 18))
def test_every_release_takes_it(workspace, minor):
    keys = "remote_asn: external, max_prefixes: 5, bfd: true, password: {secret: KEY}"
    edits = [IPV6, ("5.16", f"5.{minor}"), in_group('bonds: {name: "to_{port}", id: "{port}"}')]
    text = with_peers(keys, f"vlan: 7, {keys}", f"vlan: 8, {NUMBERED}, {keys}", edits=edits)

    assert workspace.findings(text) == []


@pytest.mark.parametrize(
    ("peers", "words"),
    [
        (["remote_asn: 1, address: 192.0.2.0/31"], "`neighbor` is missing"),
        (["remote_asn: 1, neighbor: 192.0.2.1"], "`address` is missing"),
        (["bgp: false"], "cannot be unnumbered"),
        ([f"{NUMBERED}, bgp: false, max_prefixes: 5"], "`max_prefixes` is for BGP"),
        (["remote_asn: 1, default_route: true"], "needs a next hop"),
        (['remote_asn: 1, import: ["::/0"]'], "this session is IPv4"),
        (["remote_asn: 1", "remote_asn: 2"], "already has this neighbor"),
        (["remote_asn: 1", f"remote_asn: 1, {NUMBERED}"], "another `address`"),
    ],
)
def test_what_cannot_work_is_refused(workspace, peers, words):
    assert words in workspace.only_finding(with_peers(*peers)).message
