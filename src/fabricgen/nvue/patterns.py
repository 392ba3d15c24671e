"""Finds all the settings of a tree that fit any of many paths, in one pass."""

from collections.abc import Iterable, Iterator
from typing import Any, Generic, NamedTuple, TypeVar

from fabricgen.nvue.interface_template import of_interfaces
from fabricgen.nvue.tree import Path, Tree, derive

Tag = TypeVar("Tag")
ANY = "*"


class Match(NamedTuple, Generic[Tag]):
    path: Path
    value: Any  # The key, if the pattern ends in `*`.
    tag: Tag


class Patterns(Generic[Tag]):
    """A pattern is a path in words, where `*` is any key of a table and `a|b` is either word.

    None may lead to the description or the addresses of an interface, which templates leave blank.
    """

    def __init__(self, tagged: Iterable[tuple[str, Tag]] = ()) -> None:
        self._below: dict[str, Patterns[Tag]] = {}
        self._tags: list[Tag] = []
        for pattern, tag in tagged:
            self._add(pattern.split(), tag)

    def _add(self, words: list[str], tag: Tag) -> None:
        if not words:
            self._tags.append(tag)
        for key in words[0].split("|") if words else ():
            self._below.setdefault(key, Patterns())._add(words[1:], tag)

    def paths(self) -> Iterator[tuple[Path, Tag]]:
        """Each pattern, with its choices spelt out."""
        yield from (((), tag) for tag in self._tags)
        for key, below in self._below.items():
            yield from (((key, *path), tag) for path, tag in below.paths())

    def find(self, tree: Tree) -> list[Match[Tag]]:
        found = _matches({key: own for key, own in tree.items() if key != "interface"}, self)
        if interfaces := self._below.get("interface"):
            own = of_interfaces(tree, _matches, interfaces)
            found += (Match(("interface", *path), value, tag) for path, value, tag in own)
        return found


def _matches(tree: Tree, patterns: Patterns[Tag]) -> list[Match[Tag]]:
    found: list[Match[Tag]] = []
    steps = patterns._below
    any_key = steps.get(ANY)
    for key, value in tree.items():
        if not (step := any_key or steps.get(key)):
            continue
        for tag in step._tags:
            found.append(Match((key,), key if any_key else value, tag))
        if step._below and value and isinstance(value, dict):
            for path, own, tag in derive(value, _matches, step):
                found.append(Match((key, *path), own, tag))
    return found
