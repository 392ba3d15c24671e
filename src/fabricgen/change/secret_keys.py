"""The keys that an intent makes secret in tables of plain names, such as a user or a server."""

from collections.abc import Iterator
from typing import Any

from fabricgen.change.hidden import Hidden, named
from fabricgen.change.secrets import Doubt
from fabricgen.findings.masking import has_secret_keys, holds_secrets
from fabricgen.nvue.secrets import is_placeholder, name_in
from fabricgen.nvue.tree import Path, Tree, get, leaves, replaced, subtree

_IMPLIED = ("type", "state", "enable")  # A switch may show these without being told.


def _tables(slots: Tree, above: Path = ()) -> Iterator[tuple[Path, list[str]]]:
    """The outermost tables that have secret keys, each with those."""
    if keys := list(filter(is_placeholder, slots)):
        yield above, keys
    for key, value in slots.items():
        if isinstance(value, dict) and key not in keys and not has_secret_keys(key):
            yield from _tables(value, (*above, key))


def aligned(config: Tree, other: Tree, slots: Tree, omits: bool) -> tuple[Tree, list[Doubt]]:
    """A config, with none of the keys and items that may be the secrets in the `slots` of `other`.

    An entry that has just the settings of a secret one is taken for it.
    """
    doubts = []
    for path, keys in _tables(slots):
        own, theirs = subtree(config, *path), subtree(other, *path)
        unknown = [_shape(entry) for key, entry in own.items() if key not in theirs]
        if not (keys := [key for key in keys if key in theirs]) or not (unknown or omits):
            continue
        table = {key: entry for key, entry in own.items() if key in theirs}
        for key in keys:
            fitting = [each for each in unknown if _fits(each, _shape(theirs[key]))]
            if fitting or omits:
                table[key] = theirs[key]
            if fitting:
                unknown.remove(fitting[0])
        config = replaced(config, path, table)
        doubts.append((f"the other entries of {' '.join(path)}", "an intent keeps a key secret"))
    for path, value in leaves(slots):
        if isinstance(value, list) and (omits or get(config, *path)) and get(other, *path):
            config = replaced(config, path, get(other, *path))
            doubts.append((" ".join(path), "an intent keeps an item secret"))
    return config, doubts


def _shape(entry: Any) -> list[tuple[Path, Any]]:
    """Less the passwords, which a switch may not show."""
    found = leaves({"": entry})
    return [(p, v) for p, v in found if not (any(map(holds_secrets, p)) or p[-1] in _IMPLIED)]


def _fits(shown: list[tuple[Path, Any]], wanted: list[tuple[Path, Any]]) -> bool:
    def words(leaf: tuple[Path, Any]) -> list[str]:
        return [*leaf[0], str(leaf[1])]

    def is_like(a: list[str], b: list[str]) -> bool:
        pairs = zip(a, b, strict=False)
        return len(a) == len(b) and all(x == y or is_placeholder(y) for x, y in pairs)

    shown, wanted = ([leaf for leaf in each if leaf != (("",), {})] for each in (shown, wanted))
    is_there = (any(is_like(words(a), words(b)) for a in shown) for b in wanted)
    return len(shown) == len(wanted) and all(is_there)


def with_named_words(tree: Any, slots: Any) -> Any:
    """Each secret key and item of a list, as a word that a script takes from its environment."""

    def word(text: Any) -> Any:
        is_slot = not isinstance(text, Hidden) and text in slots and is_placeholder(str(text))
        return Hidden.of(text, named(name_in(text))) if is_slot else text

    if isinstance(tree, list) and isinstance(slots, list):
        return list(map(word, tree))
    if isinstance(tree, dict) and isinstance(slots, dict):
        return {word(key): with_named_words(tree[key], slots.get(key)) for key in tree}
    return tree
