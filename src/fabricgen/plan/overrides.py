"""Which overrides apply to which device."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

from fabricgen.findings import AlreadyReported, Mistake, Report
from fabricgen.findings.phrases import did_you_mean, listed, quoted, suggest
from fabricgen.findings.positions import Origin
from fabricgen.intent.overrides import Kind, Override
from fabricgen.intent.root import Intent
from fabricgen.plan.inventory import Inventory
from fabricgen.plan.model import PlannedSwitch
from fabricgen.values.names import as_ranges, is_glob, matching

_FIRST_RANK = 2


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Ranked:
    """An override with its rank. Of two settings that disagree, lint blames the higher rank."""

    override: Override
    rank: int
    raw_rank: int  # Raw trees are merged after every typed key.

    def origin(self, *path: str) -> Origin:
        return Origin(self.override.at(*path), self.rank)


Pins = Mapping[str, Ranked]  # The override that gives each device its `slot`.


class Overrides:
    def __init__(self, intent: Intent, inventory: Inventory, report: Report) -> None:
        self._inventory = inventory
        self._report = report
        self.all: list[Ranked] = []
        self.mismatched: set[Ranked] = set()  # Those whose `match` is a reported mistake.
        self._by_name: dict[str, list[Ranked]] = defaultdict(list)
        self._by_glob: list[tuple[str, Ranked]] = []
        self._by_kind: list[tuple[dict[str, tuple[str, ...]], Ranked]] = []
        # Where each Ethernet switch stands: its `fabric`, `role`, `group`, `index` and the like.
        self.places: dict[str, Mapping[str, str | int]] = {}
        with report.step():
            for rank, override in enumerate(intent.overrides, _FIRST_RANK):
                with report.step():
                    self._add(Ranked(override, rank, rank + len(intent.overrides)))

    def _add(self, ranked: Ranked) -> None:
        match = ranked.override.match
        if isinstance(match, Kind):
            self._by_kind.append((_wanted(match), ranked))
        for pattern in () if isinstance(match, Kind) else match:
            if is_glob(pattern):
                self._by_glob.append((pattern, ranked))
            else:
                self._by_name[pattern].append(ranked)
        self.all.append(ranked)

    def enrol(self, switches: Iterable[str], **place: str | int) -> None:
        """Note where Ethernet switches stand, before anything asks for their overrides."""
        for index, name in enumerate(switches):
            own = self.places[name] = {"index": index, **place}
            for wanted, ranked in self._by_kind:
                if all(own.get(key) in words for key, words in wanted.items()):
                    self._by_name[name].append(ranked)

    def for_device(self, name: str) -> tuple[Ranked, ...]:
        """The overrides that match a device, in order."""
        found = {*self._by_name.get(name, ())}
        found.update(self._by_name.get(self._inventory.group_of.get(name, ""), ()))
        found.update(ranked for glob, ranked in self._by_glob if fnmatchcase(name, glob))
        return tuple(sorted(found, key=lambda ranked: ranked.rank))

    def last_giving(self, key: str, name: str) -> Ranked | None:
        return next((r for r in reversed(self.for_device(name)) if r.override.gives(key)), None)

    def loopback_of(self, switch: PlannedSwitch) -> int:
        ranked = self.last_giving("loopback", switch.name)
        return (ranked and ranked.override.loopback) or switch.loopback

    def giving(self, key: str, names: Iterable[str]) -> dict[str, Ranked]:
        """For each device, the last override that sets this key."""
        if not any(ranked.override.gives(key) for ranked in self.all):
            return {}
        return {name: ranked for name in names if (ranked := self.last_giving(key, name))}

    def numbers(self, key: str, names: Iterable[str]) -> list[int]:
        """The ASNs or addresses that overrides give to these switches."""
        return [getattr(ranked.override, key) for ranked in self.giving(key, names).values()]

    def check_matches(self, devices: Collection[str]) -> None:
        """Report each name, range or glob that matches nothing."""
        known = {*devices, *self._inventory.groups}
        in_order = sorted(known)
        for wanted, ranked in self._by_kind:
            self._check_kind(wanted, ranked)
        for ranked in self.all:
            match = ranked.override.match
            for index, patterns in () if isinstance(match, Kind) else match.terms:
                if not any(matching([p], devices if is_glob(p) else known) for p in patterns):
                    self.mismatched.add(ranked)
                    self._report.error(
                        "intent-unknown-reference",
                        f"`{listed(as_ranges(patterns))}` matches no device",
                        did_you_mean(patterns[0], in_order, "correct it, or remove it"),
                        ranked.override.at("match", index),
                    )

    def _check_kind(self, wanted: dict[str, tuple[str, ...]], ranked: Ranked) -> None:
        """Each word has to fit a switch that the keys before it have left."""
        places, among = list(self.places.values()), "Ethernet switch"
        for key, words in wanted.items():
            known = list(dict.fromkeys(str(place[key]) for place in places if key in place))
            for index, word in enumerate(words):
                if word not in known:
                    self.mismatched.add(ranked)
                    self._report.error(
                        "intent-unknown-reference",
                        f"no {among} has the {key} {quoted(word)}",
                        suggest(word, known) if known else f"remove `{key}`",
                        ranked.override.at("match", key, index),
                    )
                    return
            places, among = [p for p in places if p.get(key) in words], f"switch of that {key}"


def _wanted(kind: Kind) -> dict[str, tuple[str, ...]]:
    given = {key: getattr(kind, key) for key in ("fabric", "group", "role")}
    wanted = {key: words for key, words in given.items() if kind.gives(key)}
    if not wanted and kind.written():
        raise AlreadyReported
    if not wanted or not all(wanted.values()):
        hint = "write it like {role: leaf}, {fabric: compute} or {group: border}"
        raise Mistake("intent-invalid-value", "this names nothing", hint, kind.at())
    return wanted
