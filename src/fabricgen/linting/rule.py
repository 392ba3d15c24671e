"""What a rule is, and helpers for deciding whom it blames."""

import inspect
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import wraps
from typing import NamedTuple, TypeVar, cast

from fabricgen.findings import Fix, Severity
from fabricgen.findings.positions import Origin, Position
from fabricgen.network.model import Network
from fabricgen.network.ports import End
from fabricgen.site.origins import Path
from fabricgen.values.qos import Setting

Item = TypeVar("Item")


class Suspicion(NamedTuple):
    """The faults of other rules that would explain a fault, which is then left out."""

    rules: tuple[str, ...]  # Each is an id, or the start of several.
    switches: frozenset[str] | None  # None: any.


class Fault(NamedTuple):
    """One place where a rule does not hold. Faults with the same origin become one finding."""

    origin: Origin
    devices: tuple[str, ...]
    message: str
    hint: str
    fix: Fix | None = None
    # The files leave room for an innocent reading, so an error is only a warning here.
    is_doubtful: bool = False
    is_note: bool = False  # It looks deliberate, or cannot be judged, so it is only an info.
    subject: tuple[str, ...] = ()  # Tells it from faults that share its message.
    suspicion: Suspicion | None = None
    # What it takes for granted and no file proves, as a clause. An error is then a warning too.
    guess: str = ""
    lacks: tuple[Path, ...] = ()  # What is absent, where that is narrower than the rule's premises.
    sought: str = ""  # The address that is absent. A line that gives another does not count.
    # The lines of existing configs whose faults have one rule and one slip make one finding.
    slip: Hashable = None

    @property
    def is_proven(self) -> bool:
        return not (self.is_doubtful or self.guess or self.is_note)


Check = Callable[[Network], Iterable[Fault]]


class Rule(NamedTuple):
    id: str
    severity: Severity
    summary: str
    reason: str
    check: Check | None = None  # None: it is reported while files are read or compiled.
    waivable: bool = True
    is_of_verify: bool = False  # It needs the output of live devices.


Faults = dict[Rule, list[Fault]]


def rule(rule_id: str, severity: Severity, waivable: bool = True) -> Callable[[Check], Rule]:
    """Make a rule of a function. Its docstring is the summary, a blank line, then the reason."""

    def define(check: Check) -> Rule:
        summary, _, reason = inspect.cleandoc(check.__doc__ or "").partition("\n\n")
        return Rule(rule_id, severity, summary, " ".join(reason.split()), check, waivable)

    return define


def shared_by_rules(work: Callable[[Network], Item]) -> Callable[[Network], Item]:
    """Work something out once for each site, however many rules ask."""

    @wraps(work)
    def remembered(network: Network) -> Item:
        if work not in network.worked_out:
            network.worked_out[work] = work(network)
        return cast(Item, network.worked_out[work])

    return remembered


def port_fault(end: End, setting: Setting, message: str, hint: str, number: int = 0) -> Fault:
    """A fault in one setting of one port."""
    return Fault(end.origin(setting, number), (end.device.name,), message, hint)


def undo(origin: Origin, cure: str = "change this") -> str:
    """The hint for a setting. `cure` is for one that no override has made."""
    return "remove this override" if origin.rank > 1 else cure


def outliers(
    items: list[Item], value: Callable[[Item], Hashable], origin: Callable[[Item], Origin]
) -> Iterator[tuple[Item, Item]]:
    """For items that should agree, each one that differs, paired with one that has the norm.

    The norm is the value that came from the lowest rank, then the most common, then the first.
    """
    counts = Counter(map(value, items))
    if len(counts) > 1:
        norm = min(items, key=lambda i: (origin(i).rank, -counts[value(i)], origin(i).position))
        yield from ((item, norm) for item in items if value(item) != value(norm))


def latecomers(
    items: list[Item],
    origin: Callable[[Item], Origin],
    has_claim: Callable[[Item], bool] | None = None,
) -> Iterator[tuple[Item, Item]]:
    """For items that share what must be unique, each later one, paired with the first.

    One that `has_claim` to the value comes first.
    """

    def order(item: Item) -> tuple[bool, float, Position]:
        return bool(has_claim and not has_claim(item)), origin(item).rank, origin(item).position

    if len(items) > 1:
        first, *others = sorted(items, key=order)
        yield from ((other, first) for other in others)
