"""A tree as `nv set` commands, and back."""

import shlex
from functools import lru_cache
from typing import Any

from fabricgen.findings import Invalid
from fabricgen.names import natural_order
from fabricgen.nvue.ranges import expand_range, takes_ranges
from fabricgen.nvue.schema import Node, schema_of
from fabricgen.nvue.tree import Path, Shared, Tree, derive
from fabricgen.releases import Release
from fabricgen.wording import quoted

key_order = lru_cache(maxsize=65536)(natural_order)
_word = lru_cache(maxsize=65536)(shlex.quote)


def to_commands(tree: Tree) -> str:
    lines: list[str] = []
    _add_lines(tree, "nv set ", lines)
    return "".join(lines)


def _add_lines(tree: Tree, prefix: str, lines: list[str]) -> None:
    for key in sorted(tree, key=key_order):
        value = tree[key]
        head = prefix + _word(key)
        if value == {}:
            lines.append(head + "\n")
        elif isinstance(value, Shared):
            lines += [head + tail for tail in derive(value, _tails)]
        elif isinstance(value, dict):
            _add_lines(value, head + " ", lines)
        elif isinstance(value, list):
            lines.append(f"{head} {shlex.join(map(str, value))}\n")
        else:
            lines.append(f"{head} {_word(str(value))}\n")


def _tails(tree: Tree) -> list[str]:
    lines: list[str] = []
    _add_lines(tree, " ", lines)
    return lines


def from_commands(text: str, release: Release) -> Tree:
    """Parse `nv set` commands. The schema tells whether a last word is a key or a value."""
    tree: Tree = {}
    for words in _statements(text):
        if words[:2] != ["nv", "set"] or len(words) < 3:
            raise Invalid(f"{quoted(' '.join(words))} is not an `nv set` command", "remove it")
        _set(tree, schema_of(release.minor), words[2:], ())
    return tree


def _statements(text: str) -> list[list[str]]:
    """The words of each command. A quoted value may run over several lines."""
    statements, pending = [], ""
    for line in text.split("\n"):
        pending += line
        try:
            words = shlex.split(pending, comments=True)
        except ValueError:
            pending += "\n"
            continue
        pending = ""
        if words:
            statements.append(words)
    if pending:
        raise Invalid(f"a quote in {quoted(pending)} is never closed", "close it")
    return statements


def _set(tree: Tree, node: Node, words: list[str], path: Path) -> None:
    word, rest = words[0], words[1:]
    child = node.child(word)
    if child is None:
        raise Invalid(f"NVUE has no {quoted(' '.join((*path, word)))}", "check the release")
    # Below a node that the schema leaves open, a last word is taken for a value.
    if (child.open and len(rest) == 1) or not (child.open or child.holds_keys):
        tree[word] = _value(child, rest, (*path, word))
        return
    for key in expand_range(word) if node.entries and takes_ranges(path) else [word]:
        below = tree.setdefault(key, {})
        if rest:
            _set(below, child, rest, (*path, key))


def _value(node: Node, words: list[str], path: Path) -> Any:
    if not words or (len(words) > 1 and not node.items):
        raise Invalid(f"{quoted(' '.join(path))} takes one value", "give exactly one")
    return node.typed(words if node.items else words[0])
