"""Finding a feature in a canonical tree."""

from collections.abc import Iterator
from typing import Any

from fabricgen.nvue.tree import Path, Tree, get, subtree


def is_on(tree: Tree, *path: str) -> bool:
    """A switch turns a feature on as soon as anything below it is set."""
    feature = subtree(tree, *path)
    return bool(feature) and feature.get("state") != "disabled"


def on_interfaces(tree: Tree, *tail: str) -> Iterator[tuple[str, Any, Path]]:
    """Each interface that has a setting, with the setting and its path."""
    for name, interface in subtree(tree, "interface").items():
        if tail[0] in interface and (setting := get(interface, *tail)) is not None:
            yield name, setting, ("interface", name, *tail)
