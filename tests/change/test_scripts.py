"""Runs the scripts on a model of a switch that shares no code with what writes them."""

import copy
import random
import re
import shlex
from functools import cache

import pytest

from fabricgen.change.scripts import interrupts_mlag, script
from fabricgen.nvue.schema import schema_of
from fabricgen.values.releases import Release
from tests.support.changes import as_commands
from tests.support.configs import lint_one
from tests.support.workspace import ROOT

RELEASE = Release(16)
SCHEMA = schema_of(16)
CHOICES = [{"up", "down"}, {"permit", "deny"}, {"1x", "2x", "4x", "8x"}]
BUILT_IN = {"eth0", "default", "mgmt"}


class Model:
    def __init__(self, tree):
        self.tree = copy.deepcopy(tree)
        self.applied = [copy.deepcopy(tree)]
        self.idle_commands = []

    def run(self, text):
        for words in filter(None, (shlex.split(line, comments=True) for line in text.split("\n"))):
            before = repr(self.tree.get(words[2]))
            if words == ["nv", "config", "apply"]:
                self.applied.append(copy.deepcopy(self.tree))
                continue
            {"set": self.set, "unset": self.unset}[words[1]](self.tree, SCHEMA, words[2:])
            self.idle_commands += [words] * (repr(self.tree.get(words[2])) == before)
        self.applied.append(self.tree)
        return self

    def set(self, tree, node, words):
        key, child = words[0], node.child(words[0])
        if not (child.holds_keys or child.open):
            tree[key] = child.typed(words[1])
            return
        for rival in (rival for each in CHOICES if key in each for rival in each - {key}):
            tree.pop(rival, None)
        below = tree.setdefault(key, {})
        if words[1:]:
            self.set(below, child, words[1:])

    def unset(self, tree, node, words):
        key = words[0]
        if words[1:]:
            self.unset(tree[key], node.child(key), words[1:])
        if not words[1:] or (not tree[key] and (not node.entries or key in BUILT_IN)):
            del tree[key]


def tree_of(text):
    (switch,) = lint_one(text, release=RELEASE).site.switches.values()
    return switch.tree


@cache
def commands():
    """Those of some unlike switches, but for their many like ports."""
    files = [
        "evpn-border/switches/border1",
        "evpn-border/switches/leaf1",
        "hall/switches/spx-leaf-su00-r0",
    ]
    texts = [(ROOT / f"rendered/{name}.nv").read_text() for name in files]
    lines = (line for text in texts for line in text.splitlines() if line.startswith("nv"))
    second_identity = r"lo ipv4 address (?!10\.20\.0\.3/)"  # That would make it several switches.
    return [line for line in lines if not re.search(rf"swp([3-9]|\d\d)|{second_identity}", line)]


def random_tree(rng):
    share = rng.choice([0.1, 0.5, 0.95])
    lines = [line for line in commands() if rng.random() < share]
    for old, new in (
        ("9216", "9000"),
        ("state up", "state down"),
        (" 2x", " 4x"),
        ("enabled", "disabled"),
    ):
        lines = [line.replace(old, new) if rng.random() < 0.2 else line for line in lines]
    tree = tree_of("\n".join(rng.sample(lines, len(lines))))
    return Model({}).run(script({}, tree, RELEASE)).tree


@pytest.mark.parametrize("seed", range(12))
def test_old_and_change_is_new_and_new_and_rollback_is_old(seed):
    rng = random.Random(seed)
    old, new = random_tree(rng), random_tree(rng)
    changed = Model(old).run(script(old, new, RELEASE))
    rolled_back = Model(new).run(script(new, old, RELEASE))

    assert old != new
    assert (changed.tree, rolled_back.tree) == (new, old)
    assert changed.idle_commands == rolled_back.idle_commands == []


def test_one_value_is_one_command():
    old = tree_of("nv set interface swp1-2 link mtu 9000\nnv set interface swp1 link state up")
    new = tree_of("nv set interface swp1-2 link mtu 9000\nnv set interface swp1 link state down")

    assert script(old, new, RELEASE) == "nv set interface swp1 link state down\n"


def test_nothing_is_unset_that_could_take_what_the_switch_has_of_its_own():
    kept = "nv set system hostname a\n"
    old = kept + "nv set system aaa user ops role nvue-admin\nnv set interface eth0 vrf mgmt"

    assert script(tree_of(old), tree_of(kept), RELEASE).splitlines() == [
        "nv unset interface eth0 type",
        "nv unset interface eth0 vrf",
        "nv unset system aaa user ops",
    ]


def split_cage(parts):
    ports = f"swp1s0-{parts - 1}"
    return tree_of(
        f"nv set interface swp1 link breakout {parts}x\n"
        f"nv set interface {ports} qos pfc-watchdog state enable\n"
        "nv set interface bond1 bond member swp1s0\n"
        "nv set vrf default router bgp neighbor swp1s1 remote-as external"
    )


def test_a_cages_ports_go_before_its_breakout_changes_and_come_back_after():
    old, new = split_cage(2), split_cage(4)
    _, emptied, split, done = Model(old).run(script(old, new, RELEASE)).applied

    assert emptied == {"interface": {"swp1": old["interface"]["swp1"]}}
    assert split == {"interface": {"swp1": new["interface"]["swp1"]}}
    assert done == new


def test_no_l3_vni_exists_in_the_apply_that_changes_the_asn():
    old, new = (
        tree_of(f"nv set router bgp autonomous-system {asn}\nnv set vrf red evpn vni 4001")
        for asn in (65001, 65002)
    )
    applied = Model(old).run(script(old, new, RELEASE)).applied
    states = [(t["router"]["bgp"]["autonomous-system"], "evpn" in t["vrf"]["red"]) for t in applied]

    assert states == [(65001, True), (65001, False), (65002, False), (65002, True)]


def mlag_leaf(parts, members):
    return tree_of(
        f"nv set interface swp1 link breakout {parts}x\n"
        f"nv set interface peerlink bond member {members}\n"
        "nv set interface peerlink.4094 base-interface peerlink\n"
        "nv set mlag peer-ip linklocal\n"
        "nv set nve vxlan mlag shared-address 10.0.0.9"
    )


@pytest.mark.parametrize(("members", "is_kept"), [("swp1s0-1", False), ("swp1s0,swp2", True)])
def test_mlag_goes_and_comes_back_in_the_same_applies_as_its_peer_link(members, is_kept):
    old, new = mlag_leaf(2, members), mlag_leaf(4, members)
    applied = Model(old).run(script(old, new, RELEASE)).applied
    states = [("peerlink" in t["interface"], "mlag" in t, "nve" in t) for t in applied]

    assert states == [(is_on,) * 3 for is_on in (True, is_kept, is_kept, True)]
    assert applied[-1] == new


def staged(old, new):
    return script(*(tree_of(as_commands(each)) for each in (old, new)), RELEASE).splitlines()


def test_a_first_breakout_has_an_apply_of_its_own_before_its_ports():
    new = "interface swp1 link breakout 2x;interface swp1s0 link mtu 9000"

    assert staged("system hostname a", f"system hostname a;{new}") == [
        "",
        "# Stage 1 of 2: breakouts, since QoS needs its ports to exist.",
        "nv set interface swp1 link breakout 2x",
        "nv set interface swp1 type swp",
        "nv config apply",
        "",
        "# Stage 2 of 2: the rest.",
        "nv set interface swp1s0 link mtu 9000",
        "nv set interface swp1s0 type swp",
    ]


def test_a_stage_with_nothing_to_do_is_left_out():
    assert staged("interface swp1 link breakout 2x", "interface swp1 link breakout 4x") == [
        "nv set interface swp1 link breakout 4x"
    ]


def test_a_value_that_names_a_port_goes_with_it_unless_it_is_a_description():
    peer = "vrf a router bgp neighbor 10.0.0.1"
    rest = f"interface swp2 description swp1s0;{peer} remote-as 1;{peer} update-source swp1s0"
    found = staged(*(f"interface swp1 link breakout {parts};{rest}" for parts in ("2x", "4x")))

    assert [line for line in found if "unset" in line] == [f"nv unset {peer} update-source"]


@pytest.mark.parametrize(
    ("old", "new", "is_staged"),
    [
        ("vrf default router bgp autonomous-system 1", "router bgp autonomous-system 2", True),
        ("vrf default router bgp autonomous-system 1", "router bgp autonomous-system 1", False),
        ("vrf blue evpn vni 2;vrf blue router bgp autonomous-system 1", "", False),
    ],
)
def test_the_l3_vnis_are_taken_out_only_for_an_asn_that_changes(old, new, is_staged):
    found = staged(f"vrf red evpn vni 1;{old}", f"vrf red evpn vni 1;{new}")

    assert [line for line in found if "Stage 3" in line] == [
        "# Stage 3 of 3: the L3 VNIs."
    ] * is_staged
    assert any("Stage" in line for line in found) == is_staged


def test_a_new_global_asn_takes_out_the_l3_vnis_though_the_default_vrf_has_its_own():
    rest = "vrf red evpn vni 1;vrf default router bgp autonomous-system 1"
    rest += ";vrf red router bgp autonomous-system 1"

    found = staged(*(f"{rest};router bgp autonomous-system {asn}" for asn in (2, 3)))

    assert "# Stage 3 of 3: the L3 VNIs." in found


def test_mlag_that_comes_or_goes_is_not_interrupted():
    plain, paired = (tree_of(as_commands(each)) for each in ("interface swp1", "mlag priority 1"))

    assert not interrupts_mlag(paired, plain)
    assert not interrupts_mlag(plain, paired)
