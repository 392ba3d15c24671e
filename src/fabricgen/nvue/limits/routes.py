"""Networks, aggregates, static routes and OSPF areas that FRR refuses."""

import re
from collections.abc import Iterator
from itertools import combinations

from fabricgen.findings.phrases import quoted
from fabricgen.nvue.features import on_interfaces
from fabricgen.nvue.limits.objection import Objection, version_of
from fabricgen.nvue.patterns import Patterns
from fabricgen.nvue.tree import Path, Tree, get, subtree
from fabricgen.values.route_prefixes import BITS, RoutePrefix

_FAMILY = "vrf * router bgp address-family ipv4-unicast|ipv6-unicast"
_STATIC = "vrf * router static *"
_KEYS = Patterns(
    [
        (f"{_FAMILY} network|aggregate-route *", "a prefix"),
        (_STATIC, "a prefix"),
        ("vrf * router bgp dynamic-neighbor listen-range *", "a prefix"),
        ("vrf * router ospf area * network|range *", "a prefix"),
        ("router policy prefix-list * rule * match *", "a prefix"),
        ("vrf * router bgp neighbor *", "an address"),
        (f"{_STATIC} via *", "an address"),
        (f"{_STATIC} distance * via *", "an address"),
        ("mlag backup *", "an address"),
    ]
)
_ORIGINATED = Patterns([(f"{_FAMILY} network|aggregate-route *", None)])
_LEAKS = Patterns([(f"{_FAMILY} route-import from-vrf list *", None)])
_NEXT_HOPS = Patterns([(f"{_STATIC} via", None), (f"{_STATIC} distance * via", None)])
_RANGES = Patterns([("vrf * router bgp dynamic-neighbor listen-range", None)])
_AREAS = Patterns([("vrf * router ospf area * type|network", None)])
_MEANT_AS_ADDRESS = re.compile(r"(\d+(\.\d*){2,}|[\da-f]*(:[\da-f]*){2,})(/\d*)?", re.IGNORECASE)


def malformed_addresses(tree: Tree) -> Iterator[Objection]:
    """The schema says nothing about the keys of a table."""
    for path, text, noun in _KEYS.find(tree):
        if not _MEANT_AS_ADDRESS.fullmatch(text):
            continue
        if not version_of(text) or (noun == "an address" and "/" in text):
            problem = f"{quoted(text)} after `{path[-2]}` is not {noun}"
            yield Objection(problem, f"write it as {noun} of IPv4 or IPv6", (path,))


def refused_routes(tree: Tree) -> Iterator[Objection]:
    for path, text, _ in _ORIGINATED.find(tree):
        if not (prefix := RoutePrefix.parse(text)):
            continue
        if path[5] != (family := f"ipv{prefix.version}-unicast"):
            problem = f"{text} is under `address-family {path[5]}`"
            yield Objection(problem, f"move it to `{family}`", (path,), prefix.version == 6)
        elif path[6] == "aggregate-route" and prefix.length == BITS[prefix.version]:
            problem = f"the aggregate {text} is a single address"
            yield Objection(problem, "use a shorter prefix, or `network`", (path,))
    for path, name, _ in _LEAKS.find(tree):
        if name == path[1]:
            problem = f"the VRF {quoted(name)} imports routes from itself"
            yield Objection(problem, "name the VRF that has the routes", (path,))
    for path, hops, _ in _NEXT_HOPS.find(tree):
        yield from _refused_next_hops(hops, path)
    for path, ranges, _ in _RANGES.find(tree):
        parsed = [(text, prefix) for text in ranges if (prefix := RoutePrefix.parse(text))]
        for (a, first), (b, second) in combinations(parsed, 2):
            if first.covers(second) or second.covers(first):
                problem = f"the listen ranges {a} and {b} overlap"
                yield Objection(problem, "use ranges that are apart", ((*path, b), (*path, a)))


def _refused_next_hops(hops: Tree, path: Path) -> Iterator[Objection]:
    route = quoted(path[4])
    drops = [name for name in hops if name in ("blackhole", "reject")]
    if drops and len(hops) > len(drops):
        problem = f"the static route {route} has both `{drops[0]}` and a next hop"
        yield Objection(problem, "give one of the two a higher `distance`", ((*path, drops[0]),))
    for name, hop in hops.items():
        kind, version = hop.get("type", ""), version_of(name)
        if version and kind.endswith("-address") and kind != f"ipv{version}-address":
            problem = f"the next hop {name} of {route} has `type {kind}`"
            yield Objection(problem, f"use `ipv{version}-address`", ((*path, name, "type"),), False)


def refused_areas(tree: Tree) -> Iterator[Objection]:
    for path, value, _ in _AREAS.find(tree):
        if path[-1] == "type":
            if path[5] in ("0", "0.0.0.0") and value != "normal":
                problem = f"OSPF's backbone area has the type `{value}`"
                yield Objection(problem, "remove this: area 0 is always `normal`", (path,))
            continue
        for name, area, source in on_interfaces(tree, "router", "ospf", "area") if value else ():
            if area != "none" and get(tree, "interface", name, "vrf", default="default") == path[1]:
                problem = f"OSPF has areas both by `network` and on the interface {name}"
                hint = "set every area on its interfaces, or every one by `network`"
                yield Objection(problem, hint, ((*path, next(iter(value))), source))
                break


def slow_hellos(tree: Tree) -> Iterator[Objection]:
    for protocol in ("ospf", "ospf6"):
        for name, _, path in on_interfaces(tree, "router", protocol, "timers"):
            timers = subtree(tree, *path)
            hello, dead = timers.get("hello-interval", 10), timers.get("dead-interval")
            if isinstance(dead, int) and isinstance(hello, int) and hello >= dead:
                problem = f"{name} sends a hello every {hello} s, and waits {dead} s for one"
                hint = "make `dead-interval` four times `hello-interval`"
                yield Objection(
                    problem, hint, ((*path, "dead-interval"), (*path, "hello-interval"))
                )
