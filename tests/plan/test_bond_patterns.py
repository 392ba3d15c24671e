import pytest

from tests.support.border import below
from tests.support.collapsed import MLAG, SPINES, core, in_group

COUNTED = in_group('bonds: {name: "bond{index+1}", id: "{index+1}"}')
TWO_PAIRS = (*SPINES, ("core[1-2]", "core[1-4]"), ("swp1-8", "swp1-2"))
SINGLE = "multihoming: evpn", "multihoming: none"


def names(site, leaf="core1"):
    return dict(site.switches[leaf].view.bonds)


def test_bonds_count_through_the_downlinks_alike_on_both_leaves(workspace):
    site = workspace.site(core(COUNTED))

    ports = ["swp1", "swp2", "swp3", "swp4", "swp9", "swp10"]
    assert names(site) == names(site, "core2") == {p: f"bond{n}" for n, p in enumerate(ports, 1)}
    assert "local-id 5" in below(site.switches["core2"], "interface bond5 evpn multihoming segment")


def test_the_lock_keeps_each_bonds_index(workspace):
    before = names(workspace.commit(core(COUNTED)))
    after = names(workspace.commit(core(COUNTED, ("01-04", "01-05"))))
    assert after == {**before, "swp5": "bond7"}

    edits = ("gpu[01-04]", "hgx[02-05]"), ("core[1-2]", "leaf[1-2]")
    del after["swp1"]
    assert names(workspace.commit(core(COUNTED, *edits)), "leaf1") == after


def test_a_bond_keeps_its_index_when_its_host_moves_or_is_named(workspace):
    unnamed = "hosts: nas, ports: swp9-12, interfaces: [ens1, ens2]", "ports: swp9-10, bond: true"
    workspace.commit(core(COUNTED, unnamed))
    workspace.commit(core(COUNTED, unnamed, ("01-04", "02-04")))
    moved = "overrides: [{match: gpu02, slot: 7}]\n"
    after = names(workspace.commit(core(COUNTED, ("01-04", "02-04"), rest=moved)))

    assert [after[port] for port in ("swp8", "swp9", "swp10")] == ["bond2", "bond5", "bond6"]


def test_a_segments_mac_may_differ_by_pair_and_by_port(workspace):
    bonds = 'bonds: {name: "p{pair}_{port}", id: 7, mac: "44:38:39:BE:{pair:02}:{port+160:02x}"}'
    site = workspace.site(core(*TWO_PAIRS, in_group(bonds)))

    segment = below(site.switches["core4"], "interface p2_2 evpn multihoming segment")
    assert {"local-id 7", "mac-address 44:38:39:BE:02:a2"} < segment


def test_an_mlag_pair_takes_the_mac_and_a_split_port_gives_a_number(workspace):
    bonds = in_group('bonds: {name: "b{port}", id: "{port}", mac: "44:38:39:BE:EF:AA"}')
    leaf = workspace.site(core(MLAG, bonds, ("swp9-12", "swp9s0-1"))).switches["core2"]

    assert below(leaf, "mlag mac-address") == {"44:38:39:BE:EF:AA"}
    assert below(leaf, "interface b9s1 bond mlag id") == {"91"}
    assert below(leaf, "interface b3 bond mlag id") == {"3"}


@pytest.mark.parametrize(
    ("bonds", "edits", "words"),
    [
        ("name: bond", (), "both named bond"),
        ('name: "a_very_long_bond{index}"', (), "has 17 characters"),
        ('name: "bond-{index}"', (), "is not usable"),
        ('name: "swp{port}"', (), "another kind of interface"),
        ('name: "bond{rail}"', (), "has no field"),
        ('name: "bond{pair}{index}"', (SINGLE,), "has no field"),
        ("name: red", (), "a VRF and the bond"),
        ('id: "{index}"', (), "from 1 to 16777215"),
        ('id: "{index+65535}"', (MLAG,), "from 1 to 65535"),
        ('id: "{pair}"', (), "and the id 1"),
        ('id: "{pair}"', (MLAG,), "and the id 1"),
        ('id: "{port}"', (SINGLE,), "no `multihoming`"),
        ('mac: "45:38:39:ff:00:01"', (), "not a unicast MAC"),
        ('mac: "44:38:39:ff:00:{pair}"', (), "not a unicast MAC"),
        ('mac: "44:38:39:ff:00:{index:02}"', (MLAG,), "one MAC address"),
        ('mac: "44:38:39:ff:00:aa"', TWO_PAIRS, "bond1 of core1 and bond1 of core3"),
        ('mac: "44:38:39:ff:00:aa"', (MLAG, *TWO_PAIRS), "the pair of core3"),
    ],
)
def test_a_bad_result_is_refused_at_the_pattern(workspace, bonds, edits, words):
    text = core(*edits, in_group(f"bonds:\n          {bonds}  # <-"))

    assert words in workspace.only_finding(text).message
