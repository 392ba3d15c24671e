"""Finds the InfiniBand links in a dump that trained narrower or slower than they were meant to.

A dump does not say what a link could do, so each is held against the links that are like it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from fabricgen.opensm.ibnetdiscover import DumpLink, DumpNode, DumpPort, LinkMode
from fabricgen.opensm.topology import SubnetMap

# A switch that is set up for splitter cables shows two ports for each cage, and one for SHARP.
_SPLIT_READY = (80, 81, 128, 129)
_FDR = 14_000  # In Mb/s for each lane. No adapter as old as SDR is kept beside these.


class DegradedLink(NamedTuple):
    link: DumpLink  # With the lower end as `a`.
    mode: LinkMode
    usual: LinkMode  # Of the links that are like it.


def degraded_links(topology: SubnetMap) -> list[DegradedLink]:
    survey = _Survey(topology)
    return [
        DegradedLink(link, mode, usual)
        for link, mode in survey.modes.items()
        if (usual := survey.expected(link, mode))
    ]


class _Survey:
    def __init__(self, topology: SubnetMap) -> None:
        self._topology = topology
        links = (*topology.host_links, *topology.switch_links)
        self.modes = {link: link.a.mode for link in links if link.a.mode}
        self._all = Counter(self.modes.values())
        self._ports: dict[DumpNode, dict[int, LinkMode | None]] = defaultdict(dict)
        for port in topology.dump.ports:
            self._ports[port.node][port.number] = port.mode
        self._groups: dict[Hashable, Counter[LinkMode]] = defaultdict(Counter)
        self._with_splits: set[Hashable] = set()
        for link, mode in self.modes.items() if len(self._all) > 1 else ():
            keys = self._likenesses(link)
            for key in (*keys, (link.a.node, link.b.node), link.a.node.model):
                self._groups[key][mode] += 1
            self._with_splits.update(keys[-1:] if self._is_split(link, mode) else ())

    def expected(self, link: DumpLink, mode: LinkMode) -> LinkMode | None:
        """What the link should run at, if that is more."""
        if len(self._all) < 2 or self._is_split(link, mode):
            return None
        # One half of a splitter cable may be unused.
        may_be_split = mode.lanes == 2 and any(map(self._is_split_ready, (link.a, link.b)))
        if may_be_split and self._likenesses(link)[-1] in self._with_splits:
            return None
        return next((each for each in self._norms(link, mode) if each.speed > mode.speed), None)

    def _norms(self, link: DumpLink, mode: LinkMode) -> Iterator[LinkMode]:
        if (usual := self._norm_of_its_like(link, mode)) and self._can_run(link, usual):
            yield usual
        # The rest also holds for a link that is the only one of its kind.
        if link.a.node.kind == "switch":
            yield _fastest(self._groups[link.a.node, link.b.node])
        elif link.a.node.model:
            usual = _commonest(self._groups[link.a.node.model])
            # The cheaper card of a model has half its speed.
            yield from (
                [usual] if usual.speed > 2 * mode.speed and self._can_run(link, usual) else ()
            )
        usual = _commonest(self._all)
        has_one_lane = mode.lanes == 1 and usual.lanes > 1
        if has_one_lane or (mode.rate == "SDR" and usual.lane_speed >= _FDR):
            yield usual

    def _norm_of_its_like(self, link: DumpLink, mode: LinkMode) -> LinkMode | None:
        groups = [self._groups[key] for key in self._likenesses(link)]
        if any(len(group) == 1 and group[mode] > 1 for group in groups):
            return None  # All of a kind agree, so that is the design.
        # Where the models are not known, a few slow links may be those of older adapters.
        share = 3 if link.a.node.model or link.a.node.kind == "switch" else 10
        for group in (group for group in groups if group.total() > 2):
            usual, is_rare = _commonest(group), group[mode] <= max(1, group.total() // share)
            if is_rare and group[usual] > group[mode] and usual.speed > mode.speed:
                return usual
            if link.a.node.kind == "adapter":
                break  # The closest of its like decide.
        return None

    def _likenesses(self, link: DumpLink) -> list[Hashable]:
        """The groups of links that one design would give one speed, the narrowest first."""
        lower, upper = link.a.node, link.b.node
        if lower.kind == "switch":
            tiers = self._topology.tiers
            a, b = (tiers[lower], lower.model), (tiers[upper], upper.model)
            return [(lower, b), (a, upper), (a, b)]
        host, _, device = lower.description.partition(" ")
        # An adapter that no host has named is described by its model.
        family = host if re.match(r"MT[0-9]{4}", host) else re.sub("[0-9]+", "", host)
        kind = family, lower.model
        return [(kind, device, upper), (kind, device, upper.model), (kind, upper.model)]

    def _can_run(self, link: DumpLink, usual: LinkMode) -> bool:
        """Whether each of its switches has shown that it is not of an older generation."""
        return all(
            any(mode and mode.lane_speed >= usual.lane_speed for mode in self._ports[node].values())
            for node in (link.a.node, link.b.node)
            if node.kind == "switch"
        )

    def _is_split(self, link: DumpLink, mode: LinkMode) -> bool:
        """The halves of a splitter cable are on neighboring ports, the first of which is odd."""
        if mode.lanes != 2 and not (mode.lanes == 1 and mode.rate in ("NDR", "XDR")):
            return False
        return any(
            mode in (self._ports[port.node].get(port.number + step) for step in (-1, 1))
            or (self._is_split_ready(port) and port.number % 2 == 0)
            for port in (link.a, link.b)
            if port.node.kind == "switch"
        )

    def _is_split_ready(self, port: DumpPort) -> bool:
        return (port.node.port_count or max(self._ports[port.node])) in _SPLIT_READY


def _commonest(modes: Counter[LinkMode]) -> LinkMode:
    return max(modes, key=lambda mode: (modes[mode], mode.speed))


def _fastest(modes: Counter[LinkMode]) -> LinkMode:
    return max(modes, key=lambda mode: mode.speed)
