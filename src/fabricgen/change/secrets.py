"""Compares two switches' secrets, and keeps their values out of the trees that are shown."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

from fabricgen.change.meaning import SECRET, hide_secrets, without_secrets
from fabricgen.nvue.dialect import convert
from fabricgen.nvue.tree import Path, Tree, get, leaves, without
from fabricgen.releases import Release
from fabricgen.site.model import Switch

OTHER_SECRET = "(another secret)"


def secret_paths(tree: Tree) -> list[Path]:
    return [path for path, value in leaves(tree) if value in (SECRET, OTHER_SECRET)]


def unlike_secrets(
    old: Switch, new: Switch, release: Release, are_read: bool
) -> Iterator[tuple[Path, Any, Any]]:
    """Those that both have, and write differently. Of an intent, that is their names."""
    before, after = (
        convert(each.tree if are_read else each.secrets, each.release, release)
        for each in (old, new)
    )
    for path in secret_paths(hide_secrets(after, release)) if before != after else ():
        if (was := get(before, *path)) not in (None, now := get(after, *path)):
            yield path, was, now


def is_in_the_clear(secret: Any) -> bool:
    """A switch hashes or encrypts a secret anew each time, and backup tools blank it out."""
    return not any(mark in str(secret) for mark in "$*<")


def without_shared_secrets(tree: Tree, other: Tree) -> Tree:
    """Less its secrets, but for those of a neighbor, user or service that `other` lacks."""
    plain = without_secrets(tree)
    shared = (
        path
        for path in secret_paths(tree)
        if get(other, *path[:-1]) is not None or get(plain, *path[:-1]) is None
    )
    return reduce(without, shared, tree)
