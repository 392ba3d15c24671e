"""Turns what one switch's own settings rule out into faults, without asking every switch."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

from fabricgen.linting.blame import fault_at
from fabricgen.linting.rule import Fault
from fabricgen.network.model import Network
from fabricgen.nvue.limits.objection import Objection
from fabricgen.nvue.tree import Tree
from fabricgen.nvue.views.switch import SwitchView
from fabricgen.site.model import Switch

Item = TypeVar("Item")


def found_on_switches(
    network: Network, search: Callable[[SwitchView], Iterable[Item]], by_overrides: bool = False
) -> Iterator[tuple[Switch, list[Item]]]:
    """Built switches with one table of interfaces are alike, so one that is sound stands for all.

    A raw override sets a switch apart, or with `by_overrides` only from those that lack it.
    """
    sound: set[Hashable] = set()
    for switch, view in network.switches():
        is_unique = network.site.is_read or (switch.has_raw_tree and not by_overrides)
        origins = switch.origins
        kind = switch if is_unique else (view.table, origins.filled, *origins.keys.values())
        if kind not in sound:
            if found := list(search(view)):
                yield switch, found
            else:
                sound.add(kind)


def objection_faults(
    network: Network, search: Callable[[Tree], Iterable[Objection]], is_habit: bool = False
) -> Iterator[Fault]:
    """With `is_habit`, a switch's file gets one finding, however many of its lines are so."""
    for switch, objections in found_on_switches(network, lambda view: view.objections(search)):
        faults = [
            fault_at(switch, f"On {switch.name}, {problem}.", hint, *sources, is_doubtful=not sure)
            for problem, hint, sources, sure in objections
        ]
        is_one = is_habit and network.site.is_read
        yield from (each._replace(origin=faults[0].origin) if is_one else each for each in faults)
