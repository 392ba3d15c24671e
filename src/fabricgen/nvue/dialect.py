"""Translates trees between the canonical dialect, that of 5.15 and later, and older releases.

A path that no step here knows is passed through untouched, for the schema check to judge.
"""

from collections.abc import Callable

from fabricgen.nvue.logins import lift_logins, lower_logins
from fabricgen.nvue.moves import lift_moves, lower_moves
from fabricgen.nvue.respelling import lift_bfd, lift_interface, lower_bfd, lower_interface
from fabricgen.nvue.schema import SchemaNode, schema_of
from fabricgen.nvue.services import lift_services, lower_services
from fabricgen.nvue.tree import Tree, derive, subtree
from fabricgen.values.releases import Release

CANONICAL_SINCE = 15

_TO_ON_OFF = {"enabled": "on", "disabled": "off"}
_TO_STATE = {"on": "enabled", "off": "disabled"}


def lower(tree: Tree, release: Release) -> Tree:
    """A canonical tree, as the release spells it."""
    if release.minor >= CANONICAL_SINCE:
        return tree
    tree = lower_logins(tree, release.minor)
    tree = lower_services(lower_moves(tree, release.minor), release.minor)
    tree = lower_bfd(_each_interface(tree, lower_interface))
    return _lower_words(tree, schema_of(release.minor))


def lift(tree: Tree, release: Release) -> Tree:
    """A release's tree, in the canonical dialect."""
    if release.minor >= CANONICAL_SINCE:
        return tree
    tree = _lift_words(tree, schema_of(release.minor))
    tree = lift_services(lift_moves(tree, release.minor), release.minor)
    tree = lift_logins(tree, release.minor)
    return lift_bfd(_each_interface(tree, lift_interface))


def convert(tree: Tree, source: Release, target: Release) -> Tree:
    return tree if source.minor == target.minor else lower(lift(tree, source), target)


def _each_interface(tree: Tree, change: Callable[[Tree], Tree]) -> Tree:
    interfaces = {
        name: change(interface) if isinstance(interface, dict) else interface
        for name, interface in subtree(tree, "interface").items()
    }
    return {**tree, "interface": interfaces} if interfaces else tree


# 5.15 turned `enable: on` into `state: enabled`, but not everywhere. The older release's
# schema tells which words it wants, so no list of exceptions is needed.


def _lower_words(tree: Tree, node: SchemaNode) -> Tree:
    result: Tree = {}
    for key, value in tree.items():
        is_state = key == "state" and not isinstance(value, dict) and "enable" not in tree
        if is_state and "enable" in (node.fields or ()):
            key = "enable"
        child = node.child(key)
        if child and value and isinstance(value, dict):
            value = derive(value, _lower_words, child)
        elif child and isinstance(value, str) and "on" in child.words:
            value = _TO_ON_OFF.get(value, value)
        result[key] = value
    return result


def _lift_words(tree: Tree, node: SchemaNode) -> Tree:
    result: Tree = {}
    for key, value in tree.items():
        child = node.child(key)
        if child and value and isinstance(value, dict):
            value = derive(value, _lift_words, child)
        elif child and isinstance(value, str) and "on" in child.words:
            value = _TO_STATE.get(value, value)
        if node.fields and "enable" in node.fields:
            if key == "state" and "state" in node.fields:
                key = "vrr-state"  # VRR has both words, so its old `state` has to make way.
            elif key == "enable" and ("state" in node.fields or "state" not in tree):
                key = "state"
        result[key] = value
    return result
