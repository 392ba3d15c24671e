"""Prefix lists and route maps."""

from collections.abc import Iterable
from zlib import crc32

from fabricgen.intent.addressing import PrefixRange
from fabricgen.nvue.tree import Tree, members, merged, nested

_LAST_RULE = 65535


def route_map(name: str, rule: Tree) -> Tree:
    path = ("router", "policy", "route-map", name, "rule", "10")
    tree: Tree = nested(path, {"action": members("permit"), **rule})
    return tree


def _prefix_list(name: str, version: int, action: str, matches: dict[int, Tree]) -> Tree:
    rules = {str(number): {"action": action, "match": match} for number, match in matches.items()}
    entry = {"type": f"ipv{version}", "rule": rules}
    tree: Tree = nested(("router", "policy", "prefix-list", name), entry)
    return tree


def route_filter(name: str, version: int, allowed: Iterable[PrefixRange]) -> Tree:
    """A prefix list that permits these alone.

    A patch merges two rules of one number, so a rule's number comes from what it matches, and
    not from its place in the list.
    """
    matches: dict[int, Tree] = {}
    for each in sorted(set(allowed)):
        start = crc32(f"{each.prefix} {each.shortest} {each.longest}".encode())
        candidates = ((start + step) % (_LAST_RULE - 1) + 1 for step in range(_LAST_RULE))
        matches[next(n for n in candidates if n not in matches)] = _match_of(each)
    if matches:
        return _prefix_list(name, version, "permit", matches)
    # A list with no rule at all would not exist.
    default_route = members("0.0.0.0/0" if version == 4 else "::/0")
    return _prefix_list(name, version, "deny", {_LAST_RULE: default_route})


def _match_of(allowed: PrefixRange) -> Tree:
    prefix, shortest, longest = allowed
    bounds = {"min-prefix-len": shortest, "max-prefix-len": longest}
    return {str(prefix): {key: n for key, n in bounds.items() if n > prefix.prefixlen}}


def matching(name: str, prefixes: Tree) -> Tree:
    """An IPv4 prefix list and a route map of one name, which permit these prefixes alone."""
    matches = {10 * n: {prefix: prefixes[prefix]} for n, prefix in enumerate(prefixes, 1)}
    listing = _prefix_list(name, 4, "permit", matches)
    return merged(listing, route_map(name, {"match": {"type": "ipv4", "ip-prefix-list": name}}))
