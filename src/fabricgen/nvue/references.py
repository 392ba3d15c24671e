"""The names that a canonical tree uses, and does not define."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from fabricgen.catalog.switches import parse_port_name
from fabricgen.nvue.named_objects import INTERFACE, USES, ObjectKind
from fabricgen.nvue.patterns import ANY
from fabricgen.nvue.tree import SNIPPETS, Path, Tree, leaves, subtree

# Anything else is an address, a list or a range, or has been masked.
_NAME = re.compile(r"(?![xX]+$)[\w.-]+")
_NO_INTERFACE = re.compile(r"[\dxX.]+|.*\d-\d.*")


class Reference(NamedTuple):
    """A name that the configuration uses, and that it has to define."""

    kind: ObjectKind
    name: str
    source: Path
    table: Path
    choices: Collection[str]  # The names that are defined.


def undefined_references(tree: Tree, lost: Collection[Path]) -> Iterator[Reference]:
    """`lost` are the settings that were refused or not read, and each defines what it is below."""
    interfaces = subtree(tree, "interface")
    for source, value, kind in USES.find(tree):
        if kind is INTERFACE and value in interfaces:
            continue
        if not _needs_definition(kind.built_in, name := str(value)):
            continue
        words = enumerate(kind.table.split())
        table = tuple(source[index] if word == ANY else word for index, word in words)
        if name in (defined := subtree(tree, *table)):
            continue
        if kind is INTERFACE and _is_implied(tree, name):
            continue
        is_lost = any(path[: len(table) + 1] == (*table, name) for path in lost)
        if not (is_lost or name in _words_of_snippets(tree)):
            yield Reference(kind, name, source, table, defined.keys())


@lru_cache(maxsize=4096)
def _needs_definition(built_in: str, name: str) -> bool:
    return bool(name != "none" and _NAME.fullmatch(name) and not re.fullmatch(built_in, name))


def _is_implied(tree: Tree, name: str) -> bool:
    """Whether it is no interface's name, or another setting brings that interface about."""
    if _NO_INTERFACE.fullmatch(name):
        return True
    if name in subtree(tree, "vrf") or name in subtree(tree, "bridge", "domain"):
        return True
    if not parse_port_name(name):
        return False
    return _is_part_of_split_cage(tree, name) or any(
        own.startswith(f"{name}.")
        or name == interface.get("base-interface")
        or name in subtree(interface, "bond", "member")
        for own, interface in subtree(tree, "interface").items()
    )


def _is_part_of_split_cage(tree: Tree, name: str) -> bool:
    cage, part = parse_port_name(name) or (0, None)
    modes = subtree(tree, "interface", f"swp{cage}", "link", "breakout")
    return part is not None and any(m.endswith("x") and part < int(m[0]) > 1 for m in modes)


def _words_of_snippets(tree: Tree) -> set[str]:
    """A snippet can define anything in FRR's or ifupdown2's own syntax."""
    texts = (str(text) for _, text in leaves(subtree(tree, *SNIPPETS)))
    return {word for text in texts for word in re.findall(r"[\w.-]+", text)}
