"""Prefix lists and route maps."""

from collections.abc import Iterable

from fabricgen.intent.addressing import PrefixRange
from fabricgen.nvue.tree import Tree, members, merged, nested


def route_map(name: str, rule: Tree) -> Tree:
    path = ("router", "policy", "route-map", name, "rule", "10")
    tree: Tree = nested(path, {"action": members("permit"), **rule})
    return tree


def prefix_list(name: str, version: int, matches: Iterable[Tree]) -> Tree:
    """A list that permits these alone. One with no rule at all would not exist."""
    rules = [{"action": "permit", "match": match} for match in matches]
    nothing = members("0.0.0.0/0" if version == 4 else "::/0")
    numbered = enumerate(rules or [{"action": "deny", "match": nothing}], 1)
    entry = {"type": f"ipv{version}", "rule": {str(10 * n): rule for n, rule in numbered}}
    tree: Tree = nested(("router", "policy", "prefix-list", name), entry)
    return tree


def match_of(allowed: PrefixRange) -> Tree:
    prefix, shortest, longest = allowed
    bounds = {"min-prefix-len": shortest, "max-prefix-len": longest}
    return {str(prefix): {key: n for key, n in bounds.items() if n > prefix.prefixlen}}


def matching(name: str, prefixes: Tree) -> Tree:
    """An IPv4 prefix list and a route map of one name, which permit these prefixes alone."""
    listing = prefix_list(name, 4, ({prefix: bounds} for prefix, bounds in prefixes.items()))
    return merged(listing, route_map(name, {"match": {"type": "ipv4", "ip-prefix-list": name}}))
