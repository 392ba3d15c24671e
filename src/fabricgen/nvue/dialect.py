"""Translates trees between the canonical dialect, that of 5.15 and later, and older releases.

A path that no step here knows is passed through untouched, for the schema check to judge.
"""

from collections.abc import Callable
from typing import NamedTuple

from fabricgen.nvue.respelling import (
    lift_bfd,
    lift_interface,
    lower_bfd,
    lower_interface,
    moved,
)
from fabricgen.nvue.schema import Node, schema_of
from fabricgen.nvue.services import lift_services, lower_services
from fabricgen.nvue.tree import Path, Tree, derive, subtree
from fabricgen.releases import Release

CANONICAL_SINCE = 15

_TO_SWITCH = {"enabled": "on", "disabled": "off"}
_TO_STATE = {"on": "enabled", "off": "disabled"}


class Move(NamedTuple):
    since: int
    old: Path
    new: Path


_OTLP = ("system", "telemetry", "export", "otlp", "grpc")
_MOVES = (
    Move(15, (*_OTLP, "cert-id"), (*_OTLP, "certificate")),
    Move(10, ("service", "telemetry"), ("system", "telemetry")),
    Move(11, ("service", "snmp-server"), ("system", "snmp-server")),
    Move(15, ("service", "lldp"), ("system", "lldp")),
    Move(15, ("system", "timezone"), ("system", "date-time", "timezone")),
)


def lower(tree: Tree, release: Release) -> Tree:
    """A canonical tree, as the release spells it."""
    if release.minor >= CANONICAL_SINCE:
        return tree
    for move in _MOVES:
        if release.minor < move.since:
            tree = moved(tree, move.new, move.old)
    tree = lower_services(tree, release.minor)
    tree = lower_bfd(_each_interface(tree, lower_interface))
    return _lower_words(tree, schema_of(release.minor))


def lift(tree: Tree, release: Release) -> Tree:
    """A release's tree, in the canonical dialect."""
    if release.minor >= CANONICAL_SINCE:
        return tree
    tree = _lift_words(tree, schema_of(release.minor))
    for move in _MOVES:
        if release.minor < move.since:
            tree = moved(tree, move.old, move.new)
    tree = lift_services(tree, release.minor)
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


def _lower_words(tree: Tree, node: Node) -> Tree:
    result: Tree = {}
    for key, value in tree.items():
        if key == "state" and not isinstance(value, dict) and "enable" in (node.fields or ()):
            key = "enable"
        child = node.child(key)
        if child and value and isinstance(value, dict):
            value = derive(value, _lower_words, child)
        elif child and isinstance(value, str) and "on" in child.words:
            value = _TO_SWITCH.get(value, value)
        result[key] = value
    return result


def _lift_words(tree: Tree, node: Node) -> Tree:
    result: Tree = {}
    for key, value in tree.items():
        child = node.child(key)
        if child and value and isinstance(value, dict):
            value = derive(value, _lift_words, child)
        elif child and isinstance(value, str) and "on" in child.words:
            value = _TO_STATE.get(value, value)
        if node.fields and "enable" in node.fields:
            # VRR has both words, so its old `state` has to make way.
            key = {"enable": "state", "state": "vrr-state"}.get(key, key)
        result[key] = value
    return result
