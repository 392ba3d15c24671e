"""How unusual a setting is among the switches of a site.

An intent says which of two settings is the departure from the design. Among backups, only the
other switches can.
"""

import re
from collections import Counter
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import NamedTuple

from fabricgen.nvue.schema import Node, schema_of
from fabricgen.nvue.tree import Path, Tree, get, leaves
from fabricgen.releases import MINORS


class _Shape(NamedTuple):
    """`interface swp3 link mtu` is the setting `link mtu` of any `interface swp`."""

    owner: tuple[tuple[str, bool], ...]  # Each key, and whether it is the stem of an entry's name.
    setting: Path


class _Tally(NamedTuple):
    switches: Counter[Hashable]
    owners: Counter[Hashable]


@lru_cache(maxsize=65536)
def _stem(name: str) -> str:
    return re.sub(r"[\d.:/].*", "", name)


def _shape(path: Path) -> _Shape:
    if path[0] == "qos":  # One class or DSCP is not like another, so whole switches are compared.
        return _Shape((), path)
    node: Node | None = schema_of(MINORS[-1])
    steps = []
    for key in path[:-1]:
        is_entry = bool(node and node.entries)
        steps.append((_stem(key) if is_entry else key, is_entry))
        node = node and node.child(key)
    while steps and not steps[-1][1]:
        steps.pop()
    return _Shape(tuple(steps), path[len(steps) :])


def _value_at(tree: Tree, path: Path) -> Hashable:
    node = get(tree, *path)
    return frozenset(map(str, leaves(node))) if isinstance(node, dict) else str(node)


def _owners(tree: Tree, shape: _Shape) -> list[Tree]:
    found = [tree]
    for key, is_stem in shape.owner:
        found = [
            below
            for node in found
            for name, below in node.items()
            if isinstance(below, dict) and (_stem(name) if is_stem else name) == key
        ]
    return found


class Census:
    def __init__(self) -> None:
        self._trees: list[Callable[[], Tree]] = []
        self._tallies: dict[_Shape, _Tally] = {}

    def add(self, canonical_tree: Callable[[], Tree]) -> None:
        self._trees.append(canonical_tree)

    def rarity(self, tree: Tree, path: Path) -> float:
        """From 0, if every like place holds what `tree` holds at `path`, up to 1.

        Few switches having the value counts for more than few of their ports having it.
        """
        shape, value = _shape(path), _value_at(tree, path)
        if shape not in self._tallies:
            self._tallies[shape] = tally = _Tally(Counter(), Counter())
            for each in self._trees:
                values = [_value_at(owner, shape.setting) for owner in _owners(each(), shape)]
                tally.switches.update(set(values))
                tally.owners.update(values)
        switches, owners = self._tallies[shape]
        share = (
            0.9 * switches[value] / len(self._trees) + 0.1 * owners[value] / owners.total()
            if owners
            else 1
        )
        return 1 - share
