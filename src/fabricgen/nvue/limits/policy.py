"""Prefix lists, route maps and AS path lists that FRR refuses, or that can never match."""

import re
from collections.abc import Iterator

from fabricgen.findings.phrases import quoted
from fabricgen.nvue.limits.objection import Objection, version_of
from fabricgen.nvue.patterns import Patterns
from fabricgen.nvue.tree import Path, Tree, get, subtree
from fabricgen.values.route_prefixes import BITS, RoutePrefix

_LISTS = ("router", "policy", "prefix-list")
_RULE = "router policy route-map * rule *"
_MATCHED = Patterns([("router policy prefix-list * rule * match *", None)])
_OF_RULES = Patterns(
    [
        (_RULE, "number"),
        (f"{_RULE} action permit exit-policy rule", "jump"),
        (f"{_RULE} set ipv6-nexthop-global|ipv6-nexthop-local", "next hop"),
        ("router policy as-path-list * rule * aspath-exp", "expression"),
    ]
)
_PEER_FAMILY = "vrf * router bgp neighbor|peer-group * address-family ipv4-unicast|ipv6-unicast"
_LIST_USES = Patterns(
    [
        (f"{_RULE} match ip-prefix-list", "in a map"),
        (f"{_PEER_FAMILY} policy inbound|outbound prefix-list", "on a peer"),
    ]
)
_ACL_ADDRESSES = Patterns([("acl * rule * match ip source-ip|dest-ip", None)])
_LAST_RULE = 65535
_NOT_IN_AS_PATHS = re.compile(r"[^0-9_^|\[\],{}() $*+.?\\-]")
_LINK_LOCAL = re.compile("fe[89ab][0-9a-f]:", re.IGNORECASE)


def refused_policy(tree: Tree) -> Iterator[Objection]:
    for path, text, _ in _MATCHED.find(tree):
        yield from _bad_lengths(text, subtree(tree, *path), path)
    for path, value, what in _OF_RULES.find(tree):
        owner, number = quoted(path[3]), int(path[5]) if _is_number(path[5]) else None
        if what == "number" and number is not None and not 1 <= number <= _LAST_RULE:
            problem = f"the route map {owner} has a rule {number}"
            yield Objection(problem, f"number its rules from 1 to {_LAST_RULE}", (path,))
        elif what == "jump" and number is not None and value <= number:
            problem = f"rule {number} of the route map {owner} goes on at rule {value}"
            yield Objection(problem, "go on at a later rule", (path,))
        elif what == "next hop" and bool(_LINK_LOCAL.match(value)) != path[-1].endswith("local"):
            problem = f"the route map {owner} has {value} as its `{path[-1]}`"
            hint = "use `ipv6-nexthop-local` for a link-local address, and for no other"
            yield Objection(problem, hint, (path,))
        elif what == "expression" and (odd := _NOT_IN_AS_PATHS.search(str(value).strip("'\""))):
            problem = f"the AS path list {owner} has {quoted(odd[0])} in its expression"
            yield Objection(
                problem, "use only digits, `_` and operators, as in `_65[0-9]+$`", (path,)
            )


def _is_number(text: str) -> bool:
    return text.isdecimal() and len(text) < 20


def _bad_lengths(text: str, bounds: Tree, path: Path) -> Iterator[Objection]:
    if not (prefix := RoutePrefix.parse(text)):
        return
    keys = [key for key in ("min-prefix-len", "max-prefix-len") if bounds.get(key)]
    lengths = [prefix.length, *(bounds[key] for key in keys), BITS[prefix.version]]
    if lengths != sorted(lengths):
        written = " and ".join(f"`{key} {bounds[key]}`" for key in keys)
        problem = f"the prefix list {quoted(path[3])} matches {text} with {written}"
        hint = f"use lengths from {lengths[0]} to {lengths[-1]}, the smaller as the minimum"
        yield Objection(problem, hint, tuple((*path, key) for key in keys))


def _version_of_list(tree: Tree, name: str) -> int:
    return 6 if get(tree, *_LISTS, name, "type") == "ipv6" else 4


def crossed_families(tree: Tree) -> Iterator[Objection]:
    mistyped = set()
    for path, text, _ in _MATCHED.find(tree):
        name, version = path[3], version_of(text)
        if version and version != _version_of_list(tree, name) and name not in mistyped:
            mistyped.add(name)
            problem = f"the IPv{10 - version} prefix list {quoted(name)} has {text}"
            hint = f"put it in a list that has `type ipv{version}`"
            yield Objection(problem, hint, (path, (*path[:4], "type")))
    for path, name, place in _LIST_USES.find(tree):
        family = get(tree, *path[:-1], "type") if place == "in a map" else path[7]
        # A list with no `type` may have it in another file.
        is_known = get(tree, *_LISTS, name, "type") or get(tree, *_LISTS, name, "rule")
        if family and is_known and name not in mistyped:
            version, wanted = _version_of_list(tree, name), int(family[3])
            if version != wanted:
                problem = (
                    f"the IPv{version} prefix list {quoted(name)} is to match IPv{wanted} routes"
                )
                yield Objection(problem, f"use it for IPv{version} routes only", (path,))


def crossed_acls(tree: Tree) -> Iterator[Objection]:
    for path, text, _ in _ACL_ADDRESSES.find(tree):
        kind, version = get(tree, *path[:2], "type"), version_of(text)
        if version and kind in ("ipv4", "ipv6") and kind != f"ipv{version}":
            problem = f"the ACL {quoted(path[1])} has `type {kind}`, and matches {text}"
            yield Objection(problem, f"put the rule in an ACL of `type ipv{version}`", (path,))
