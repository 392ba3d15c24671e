"""Ranks the settings of existing hosts by how unusual they are, so that lint blames the odd one.

A setting is as unusual as the share of like NICs, or of the switches, that disagree with it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from functools import cache

from fabricgen.catalog.switches import parse_port_name
from fabricgen.findings.positions import Origin, Position
from fabricgen.read.hosts.devices import Hardware
from fabricgen.read.hosts.notes import HostFact, number_in
from fabricgen.site.model import Switch
from fabricgen.values.qos import DEFAULT_DSCP_MAP, PortQos

_RECIPE = PortQos("lossless", True, DEFAULT_DSCP_MAP, frozenset({3}), cable_length=0)
_CNP_PRIORITY = 6
_TOS_KEYS = ("traffic class", "cm tos", "env NCCL_IB_TC", "env UCX_IB_TRAFFIC_CLASS")
# To break a tie, blame the value that departs from NVIDIA's recipe, and a ToS before any other.
_OFF_RECIPE, _OFF_RECIPE_TOS = 0.001, 0.002


class HostSettingCounts:
    def __init__(self, hosts: Iterable[Hardware], switches: Iterable[Switch]) -> None:
        self._counts: dict[tuple[str, str], Counter[Hashable]] = defaultdict(Counter)
        for host in hosts:
            tables = [("", host.settings), *((port.name, port.settings) for port in host.ports)]
            for name, settings in tables:
                family = _family(name)
                for fact in settings.values():
                    self._counts[family, fact.key][fact.value] += 1
        self._fabrics: dict[str, list[PortQos]] = defaultdict(list)
        for switch in switches:
            ports = filter(parse_port_name, switch.view.interfaces)
            for qos in {switch.view.ports[name].qos for name in ports}:
                if qos.mode != "off":
                    self._fabrics[switch.fabric].append(qos)
        self._ranked = cache(self._rank)
        self.of_jobs: set[Position] = set()  # A job is blamed before the hosts that it runs on.

    def origin(self, fact: HostFact, port: str = "") -> Origin:
        if fact.position in self.of_jobs:
            return Origin(fact.position, 1)
        if fact.key.startswith(("address", "route")) or fact.value is None:
            return Origin(fact.position)
        value = str(fact.value) if fact.key.startswith("env ") else fact.value
        return Origin(fact.position, self._ranked(_family(port), fact.key, value))

    def missing(self, file: HostFact) -> Origin:
        """The origin of a variable that a file leaves out, and that is then 0."""
        return Origin(file.position, self._rank("", "traffic class", 0))

    def _rank(self, family: str, key: str, value: Hashable) -> float:
        counts = self._counts[family, key]
        rarity = 1 - counts[value] / counts.total() if counts else 0
        shares = (
            sum(_clashes(key, value, qos) for qos in fabric) / len(fabric)
            for fabric in self._fabrics.values()
        )
        is_off = _clashes(key, value, _RECIPE) or key.startswith("reacts") or "PRIO_MASK" in key
        slip = is_off * (_OFF_RECIPE_TOS if key in _TOS_KEYS else _OFF_RECIPE)
        return max(rarity, min(shares, default=0)) * (1 - 2 * _OFF_RECIPE_TOS) + slip


def _family(port: str) -> str:
    return re.sub(r"\d+", "", port)


def _clashes(key: str, value: Hashable, port: PortQos) -> bool:
    number = number_in(value) or 0
    if key in _TOS_KEYS:
        dscp = number >> 2 & 63
        return not (port.pauses(dscp) if port.pfc else port.priority_of(dscp))
    if key == "cnp" or key.startswith("firmware CNP_DSCP"):
        dscp = number & 63
        return not (port.queue_of(dscp).strict if port.queues else dscp // 8 == _CNP_PRIORITY)
    if found := re.fullmatch(r"dscp (\d+)", key):
        return port.dscp_map[int(found[1]) & 63] != value
    theirs = {"pfc": port.pfc, "trust": "dscp" if port.trusts_dscp else "pcp"}
    return theirs.get(key, value) != value
