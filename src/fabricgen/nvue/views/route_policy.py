"""Prefix lists and route maps, as values that are equal where they act alike."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

from fabricgen.nvue.features import View
from fabricgen.nvue.tree import Path, Tree, get, subtree
from fabricgen.values.route_prefixes import BITS, PrefixTable, RoutePrefix

POLICY = ("router", "policy")
UNDEFINED = "undefined"  # The key of a clause that names a list which does not exist.
# The lists that a clause can name, each with the keys below a rule that hold what it matches.
_LISTS = {
    "as-path-list": ("as-path-list", "aspath-exp"),
    "community-list": ("community-list", "community"),
    "community-delete-list": ("community-list", "community"),
    "large-community-list": ("large-community-list", "large-community"),
    "large-community-delete-list": ("large-community-list", "large-community"),
    "ext-community-list": ("ext-community-list", "ext-community"),
}

Clause = tuple[str, Any]  # A key below `match` or `set`, and its value. A list is given in full.


class PrefixRule(NamedTuple):
    number: int
    permits: bool
    shortest: int
    longest: int


class MapRule(NamedTuple):
    number: int
    permits: bool
    matches: tuple[Clause, ...]
    sets: tuple[Clause, ...]
    goes_on_at: int | None  # The first rule that is tried after this one has matched.


class RouteMap(NamedTuple):
    name: str
    rules: tuple[MapRule, ...] | None  # None: it is not defined, or a line of it was lost.

    @property
    def source(self) -> Path:
        return (*POLICY, "route-map", self.name)

    def values(self, key: str) -> list[Any]:
        """What its clauses with this key have."""
        clauses = (each for rule in self.rules or () for each in (*rule.matches, *rule.sets))
        return [value for own, value in clauses if own == key]


def _in_order(entry: Tree) -> list[tuple[int, Tree]]:
    rules = subtree(entry, "rule").items()
    numbered = ((int(n), rule) for n, rule in rules if n.isdecimal() and len(n) < 20)
    return sorted(numbered, key=lambda each: each[0])


def _frozen(value: Any) -> Any:
    """A set as a frozenset of its members, and other keys as pairs."""
    if not isinstance(value, dict):
        return value
    return frozenset(key if below == {} else (key, _frozen(below)) for key, below in value.items())


def _prefix_rules(entry: Tree) -> PrefixTable[tuple[PrefixRule, ...]]:
    table = PrefixTable[tuple[PrefixRule, ...]]()
    for number, rule in _in_order(entry):
        for text, bounds in subtree(rule, "match").items():
            prefix = RoutePrefix.parse(text)
            if text == "any":
                prefix = RoutePrefix(6 if entry.get("type") == "ipv6" else 4, 0, 0)
            if prefix:
                is_open = text == "any" or "min-prefix-len" in bounds
                shortest = bounds.get("min-prefix-len", prefix.length)
                longest = bounds.get(
                    "max-prefix-len", BITS[prefix.version] if is_open else shortest
                )
                found = PrefixRule(number, rule.get("action") != "deny", shortest, longest)
                table[prefix] = (*table.get(prefix, ()), found)
    return table


class RoutePolicyView(View):
    def __init__(self, tree: Tree, lost: Iterable[Path] = ()) -> None:
        """`lost` are the settings that were refused or not read."""
        super().__init__(subtree(tree, *POLICY))
        self._unsure = {path[3] for path in lost if self.accounts_for(path)}

    def accounts_for(self, lost: Path) -> bool:
        """Whether a lost line can only touch the routes that meet one route map.

        A route target could take them into any VRF, so the map must have no way to set one.
        """
        match lost:
            case ("router", "policy", "route-map", name, "rule", _, part, *below):
                rules = _in_order(subtree(self._tree, "route-map", name))
                keys = [key for _, rule in rules for key in subtree(rule, "set")]
                keys += (below[:1] or ["ext-community-rt"]) if part == "set" else ()
                return part in ("match", "action", "set") and "ext-community-rt" not in keys
        return False

    @cached_property
    def prefix_lists(self) -> dict[str, PrefixTable[tuple[PrefixRule, ...]]]:
        lists = subtree(self._tree, "prefix-list")
        return {name: _prefix_rules(entry) for name, entry in lists.items()}

    def deciding_rule(self, name: str, prefix: RoutePrefix) -> PrefixRule | None:
        """The first rule of a prefix list that matches. With none, the list denies."""
        table = self.prefix_lists[name]
        rules = (rule for each in table.covering(prefix) for rule in table[each])
        return min((r for r in rules if r.shortest <= prefix.length <= r.longest), default=None)

    def nearest_rule(self, name: str, prefix: RoutePrefix) -> str:
        """The number of the rule that comes closest to matching, which was likeliest meant to."""
        table = self.prefix_lists[name]
        near = min(
            table, key=lambda own: (not own.covers(prefix), own.first ^ prefix.first), default=None
        )
        return str(table[near][0].number) if near else ""

    def permits(self, name: str, prefix: RoutePrefix) -> bool:
        return bool((rule := self.deciding_rule(name, prefix)) and rule.permits)

    @cached_property
    def route_maps(self) -> dict[str, RouteMap]:
        found = {
            name: RouteMap(name, tuple(self._rule(*each) for each in _in_order(entry)) or None)
            for name, entry in subtree(self._tree, "route-map").items()
        }
        return found | {name: RouteMap(name, None) for name in self._unsure}

    def route_map(self, owner: Tree, key: str = "route-map") -> RouteMap | None:
        """The one that a setting names, if it names any."""
        name = str(owner.get(key, "none"))
        return None if name == "none" else self.route_maps.get(name) or RouteMap(name, None)

    def clause(self, key: str, value: Any) -> Clause:
        if key == "ip-prefix-list":
            return (key, str(value)) if str(value) in self.prefix_lists else (UNDEFINED, value)
        if key not in _LISTS:
            return key, _frozen(value)
        kind, field = _LISTS[key]
        rules = _in_order(subtree(self._tree, kind, str(value)))
        entries = tuple((r.get("action") != "deny", _frozen(r.get(field, {}))) for _, r in rules)
        return (key, entries) if entries else (UNDEFINED, value)

    def _rule(self, number: int, rule: Tree) -> MapRule:
        matches, sets = (
            tuple(self.clause(key, value) for key, value in sorted(subtree(rule, part).items()))
            for part in ("match", "set")
        )
        onward = subtree(rule, "action", "permit", "exit-policy")
        goes_on_at = get(onward, "rule", default=number + 1 if "next-rule" in onward else None)
        return MapRule(number, "deny" not in subtree(rule, "action"), matches, sets, goes_on_at)
