"""NVUE trees, as a switch shows them and as a patch spells them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

Tree = dict[str, Any]
Keys = tuple[str, ...]

_NUMBERED = ("member", "vlan", "switch-priority", "traffic-class", "dscp", "pcp")
_TERM = re.compile(r"([A-Za-z_]*)(\d+)(?:-(\d+))?(?:s(\d+)(?:-(\d+))?)?")


def get(tree: Any, *path: str) -> Any:
    for key in path:
        tree = tree.get(key) if isinstance(tree, dict) else None
    return tree


def subtree(tree: Tree, *path: str) -> Tree:
    node = get(tree, *path)
    return node if isinstance(node, dict) else {}


def leaves(tree: Tree, prefix: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    for key, value in tree.items():
        if value and isinstance(value, dict):
            yield from leaves(value, (*prefix, key))
        else:
            yield (*prefix, key), value


def from_leaves(pairs: Iterable[tuple[Keys, Any]]) -> Tree:
    tree: Tree = {}
    for path, value in pairs:
        node = tree
        for key in path[:-1]:
            if not isinstance(node.get(key), dict):
                node[key] = {}
            node = node[key]
        if value != {} or path[-1] not in node:
            node[path[-1]] = {} if value == {} else value
    return tree


def expanded(tree: Tree) -> Tree:
    """With one key for each port or number. A switch folds like ones, as in `swp1-4s0-1`."""
    return from_leaves(_expanded_leaves(tree, ()))


def _expanded_leaves(tree: Tree, path: Keys) -> Iterator[tuple[Keys, Any]]:
    takes_ranges = path == ("interface",) or (bool(path) and path[-1] in _NUMBERED)
    for key, value in tree.items():
        for each in _keys_of(key) if takes_ranges else [key]:
            if value and isinstance(value, dict):
                yield from _expanded_leaves(value, (*path, each))
            else:
                yield (*path, each), value


def _keys_of(text: str) -> Iterator[str]:
    prefix = ""
    for term in text.split(","):
        found = _TERM.fullmatch(term)
        if found:
            prefix = found[1] or prefix
        if not found or (found[1] and "-" not in term):
            yield term
            continue
        ends = [f"s{part}" for part in _span(found[4], found[5])] if found[4] else [""]
        yield from (f"{prefix}{n}{end}" for n in _span(found[2], found[3]) for end in ends)


def _span(first: str, last: str | None) -> range:
    return range(int(first), int(last or first) + 1)


def as_patch(verb: str, tree: Tree) -> str:
    """YAML, since releases before 5.15 take no patch of commands."""
    return f"- {verb}:\n" + "".join(_lines(tree, "    "))


def _lines(tree: Tree, indent: str) -> Iterator[str]:
    for key, value in tree.items():
        head = f"{indent}{json.dumps(key)}:"
        if value and isinstance(value, dict):
            yield f"{head}\n"
            yield from _lines(value, indent + "  ")
        else:
            yield f"{head}\n" if value is None else f"{head} {json.dumps(value)}\n"
