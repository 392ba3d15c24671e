"""Ranks the settings of existing hosts by how unusual they are, so that lint blames the odd one."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable

from fabricgen.positions import Origin
from fabricgen.read.hosts.devices import Hardware
from fabricgen.read.hosts.notes import Fact, number_in

_RECIPE_PRIORITY = 3
_RECIPE = {"pfc": frozenset({_RECIPE_PRIORITY}), "trust": "dscp", "cnp": 48}
_TOS_KEYS = ("traffic class", "cm tos", "env NCCL_IB_TC", "env UCX_IB_TRAFFIC_CLASS")
# Where all hosts agree, a departure from NVIDIA's recipe is the likelier slip, a ToS most of all.
_OFF_RECIPE, _OFF_RECIPE_TOS = 0.001, 0.002


class Census:
    def __init__(self, hosts: Iterable[Hardware]) -> None:
        self._counts: dict[tuple[str, str], Counter[Hashable]] = defaultdict(Counter)
        for host in hosts:
            tables = [("", host.settings), *((port.name, port.settings) for port in host.ports)]
            for name, settings in tables:
                family = _family(name)
                for fact in settings.values():
                    self._counts[family, fact.key][fact.value] += 1

    def origin(self, fact: Fact, port: str = "") -> Origin:
        counts = self._counts[_family(port), fact.key]
        is_unique = fact.key.startswith(("address", "route", "rule"))
        rarity = 0 if is_unique or not counts else 1 - counts[fact.value] / counts.total()
        return Origin(fact.position, min(rarity + _departure(fact), 1))

    def missing(self, file: Fact) -> Origin:
        """The origin of a variable that a file leaves out."""
        return Origin(file.position, _OFF_RECIPE_TOS)


def _family(port: str) -> str:
    return re.sub(r"\d+", "", port)


def _departure(fact: Fact) -> float:
    family, _, rest = fact.key.partition(" ")
    if fact.key in _TOS_KEYS:
        return _OFF_RECIPE_TOS * ((number_in(fact.value) or 0) >> 5 != _RECIPE_PRIORITY)
    if family == "dscp" and rest.isdigit():
        return _OFF_RECIPE * bool(fact.value != int(rest) // 8)
    if family == "reacts" or "PRIO_MASK" in rest:
        return _OFF_RECIPE
    usual = _RECIPE["cnp"] if rest.startswith("CNP_DSCP") else _RECIPE.get(fact.key, fact.value)
    return _OFF_RECIPE * bool(fact.value != usual)
