"""What both forms of an NVUE file come down to: settings, each with its place in the file."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from fabricgen.findings import Report
from fabricgen.nvue.patch import rivals_of
from fabricgen.nvue.tree import Path, Tree
from fabricgen.positions import Position


class Setting(NamedTuple):
    path: Path
    value: Any  # `{}` for a key with nothing below it, and None for one that is unset.
    # Where the key at an index of the path is written. The index after the last is the value.
    locate: Callable[[int], Position]

    @property
    def position(self) -> Position:
        is_key = self.value is None or self.value == {}
        return self.locate(len(self.path) - is_key)


def tree_of(settings: Iterable[Setting]) -> Tree:
    """What a switch holds after these settings, in order."""
    tree: Tree = {}
    for path, value, _ in settings:
        if value is None:
            _unset(tree, path)
        else:
            _set(tree, path, value)
    return tree


def _set(tree: Tree, path: Path, value: Any) -> None:
    parent = ""
    for key in path[:-1] if value != {} else path:
        if not isinstance(tree.get(key), dict):
            for rival in rivals_of(parent, key):
                tree.pop(rival, None)
            tree[key] = {}
        tree, parent = tree[key], key
    if value != {}:
        tree[path[-1]] = value


def _unset(tree: Tree, path: Path) -> None:
    if len(path) == 1:
        tree.pop(path[0], None)
    elif isinstance(below := tree.get(path[0]), dict):
        _unset(below, path[1:])


def not_understood(report: Report, problem: str, hint: str, position: Position) -> None:
    message = f"{problem[0].upper()}{problem[1:]}. It was not checked."
    report.warning("nvue-syntax", message, hint, position)
