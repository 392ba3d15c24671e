"""Interfaces that Linux cannot set up as they are written."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fabricgen.findings.phrases import quoted
from fabricgen.nvue.features import is_on, on_interfaces
from fabricgen.nvue.limits.objection import Objection, version_of
from fabricgen.nvue.tree import FAMILIES, Path, Tree, get, subtree

_LONGEST_NAME = 15
_ONE_NAME = re.compile(r"(?!.*\d-\d)[\w.-]+")


class _Master(NamedTuple):
    words: str
    source: Path


def _masters(tree: Tree) -> dict[str, list[_Master]]:
    """The bonds, and then the bridges, that each port is in."""
    found: dict[str, list[_Master]] = {}
    for bond, members, path in on_interfaces(tree, "bond", "member"):
        for name in members:
            found.setdefault(name, []).append(_Master(f"the bond {bond}", (*path, name)))
    for name, bridges, path in on_interfaces(tree, "bridge", "domain"):
        for bridge in bridges:
            found.setdefault(name, []).append(_Master(f"the bridge {bridge}", (*path, bridge)))
    return found


def second_masters(tree: Tree) -> Iterator[Objection]:
    for name, (first, *others) in _masters(tree).items():
        for other in others:
            problem = f"{name} is in both {first.words} and {other.words}"
            is_mixed = first.source[2] != other.source[2]
            hint = (
                "put the bond in the bridge, not its member" if is_mixed else "keep one of the two"
            )
            yield Objection(problem, hint, (other.source, first.source))


def routed_members(tree: Tree) -> Iterator[Objection]:
    for name, (master, *_) in _masters(tree).items():
        at, own = ("interface", name), subtree(tree, "interface", name)
        place = master.source[1] if master.source[2] == "bond" else "the VLAN's interface"
        addressed = [(*at, key, "address") for key in FAMILIES if subtree(own, key, "address")]
        addressed += [(*at, "ipv4", "dhcp-client")] * is_on(own, "ipv4", "dhcp-client")
        if addressed:
            problem = f"{name} is in {master.words}, and has an address"
            yield Objection(problem, f"put the address on {place}", (addressed[0], master.source))
        elif (vrf := own.get("vrf", "default")) != "default":
            problem = f"{name} is in {master.words}, and in the VRF {vrf}"
            yield Objection(problem, f"put {place} in the VRF", ((*at, "vrf"), master.source))
        for protocol in ("ospf", "ospf6") if not addressed else ():
            if is_on(own, "router", protocol) and get(own, "router", protocol, "area") is not None:
                problem = f"{name} is in {master.words}, and in an OSPF area"
                sources = (*at, "router", protocol, "area"), master.source
                yield Objection(problem, f"run OSPF on {place}", sources)


def empty_bonds(tree: Tree) -> Iterator[Objection]:
    for name, own in subtree(tree, "interface").items():
        is_bond = own.get("type", "bond" if "bond" in own else None) == "bond"
        if is_bond and not get(own, "bond", "member"):
            hint = "give it a `bond member`, or correct its name"
            yield Objection(f"the bond {name} has no member", hint, (("interface", name),))


def long_names(tree: Tree) -> Iterator[Objection]:
    for table in (("interface",), ("bridge", "domain")):
        for name in subtree(tree, *table):
            if len(name) > _LONGEST_NAME and _ONE_NAME.fullmatch(name):
                problem = f"the name {quoted(name)} has {len(name)} characters"
                yield Objection(problem, f"use at most {_LONGEST_NAME}", ((*table, name),))


def crossed_addresses(tree: Tree) -> Iterator[Objection]:
    for name, own in subtree(tree, "interface").items():
        for family in (family for family in FAMILIES if family in own):
            for table in (("address",), ("gateway",), ("vrr", "address")):
                for text in subtree(own, family, *table):
                    if (":" in text) != (family == "ipv6") and (version := version_of(text)):
                        problem = f"{name} has {text} under `{family}`"
                        source = ("interface", name, family, *table, text)
                        yield Objection(problem, f"move it to `ipv{version}`", (source,))


def shared_tables(tree: Tree) -> Iterator[Objection]:
    holders: dict[int, str] = {}
    for name, own in subtree(tree, "vrf").items():
        if isinstance(table := own.get("table"), int) and holders.setdefault(table, name) != name:
            problem = f"the VRFs {holders[table]} and {name} both have table {table}"
            sources = (("vrf", each, "table") for each in (name, holders[table]))
            yield Objection(problem, "use `auto`, or a table for each", tuple(sources))
