"""Gives each cable list to the sites that it is about."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from fabricgen.catalog.switches import parse_port_name
from fabricgen.read.cabling import listing, lldp
from fabricgen.read.sites import paths
from fabricgen.read.sites.members import Cluster, SwitchFile
from fabricgen.read.source import SiteReading, Source
from fabricgen.site.model import MANAGEMENT_PORTS
from fabricgen.values.names import short_name

_End = tuple[str, str]
_FOR_CABLING = re.compile(
    r"cabl(es|ing)|topo(log(y|ies))?|wiring|ptm(\.d)?|air|lldp|c(ontainer)?lab|etc"
)


class CableList:
    def __init__(self, source: Source, is_given: bool = False) -> None:
        self.source, self.path = source, paths.absolute(source.path)
        self.is_given = is_given  # With --cabling, so its folder says nothing.
        self.is_observed = lldp.recognises(source)
        folder = self.path.parent.parent if self.is_observed else self.path.parent
        while _FOR_CABLING.fullmatch(folder.name.lower()):
            folder = folder.parent
        self.home = paths.home_above(folder)

    @cached_property
    def far_ends(self) -> dict[_End, _End]:
        listing.read([self.source], reading := SiteReading())
        ends = [[(short_name(e.device), e.port) for e in link[:2]] for link in reading.links]
        return {near: far for a, b in ends for near, far in ((a, b), (b, a))}

    @cached_property
    def ports(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for device, port in self.far_ends:
            found[device].append(port)
        return dict(found)

    @cached_property
    def switches(self) -> set[str]:
        return {name for name, own in self.ports.items() if any(map(parse_port_name, own))}

    def labels(self, above: Collection[Path]) -> list[str]:
        """Its name and its folder's, unless that folder is above the site that asks."""
        return [self.path.name.partition(".")[0], *[self.home.name] * (self.home not in above)]

    def neighbors(self, name: str) -> Iterator[str]:
        """But for the out-of-band network, which may serve several sites."""
        for port in self.ports.get(name, ()):
            far, far_port = self.far_ends[name, port]
            if not (
                port in MANAGEMENT_PORTS or (far in self.switches and far_port in MANAGEMENT_PORTS)
            ):
                yield far


class CableLists:
    """`above` has every folder with a switch's file below it."""

    def __init__(self, lists: Sequence[CableList], above: set[Path]) -> None:
        self._given = [each for each in lists if each.is_given]
        self._by_anchor: dict[Path | None, list[CableList]] = defaultdict(list)
        for each in (each for each in lists if not each.is_given):
            self._by_anchor[next((f for f in each.path.parents if f in above), None)].append(each)

    def _around(self, switches: Sequence[SwitchFile]) -> list[CableList]:
        """The lists that lie no nearer to other switches, the nearest first."""
        folders = {folder for each in switches for folder in each.path.parents}
        nearest_first = sorted(folders & self._by_anchor.keys(), key=lambda f: (-len(f.parts), f))
        return [each for folder in nearest_first for each in self._by_anchor[folder]]

    def note_neighbors(self, cluster: Cluster) -> None:
        by_name = {short_name(each.name): each for each in cluster.switches}
        for cables in (*self._given, *self._around(cluster.switches)):
            if cables.is_given or set(paths.era_of(cables.home)) <= set(cluster.era):
                for name in by_name.keys() & cables.ports.keys():
                    by_name[name].cabled_to.update(cables.neighbors(name))

    def of(self, site: Cluster, is_only_site: bool, folders: Collection[str]) -> list[CableList]:
        """Of two lists that show two designs, the site gets the nearer, or the better fit.

        `folders` has the names of all the sites' folders.
        """
        if site.version and len(site.names) == 1:
            return []  # Its cables may have moved since, and nothing is at their far ends.
        around = self._around(site.switches)
        eras = [paths.era_of(each.home) for each in around]
        if is_only_site and len(around) < 2 and all(not e or paths.is_dated(e) for e in eras):
            return [*around, *self._given]
        by_name = {short_name(each.name): each for each in site.switches}
        above = site.above
        around = [
            each
            for each in around
            if each.home in site.homes or site.may_own(each.labels(above), folders)
        ]
        fits = {each: _fit(each, by_name) for each in (*around, *self._given)}

        def rank(each: CableList) -> tuple[object, ...]:
            depth = len(each.home.parts) if each.home in above else 0
            return depth, paths.age([each.path.name]), fits[each]

        taken: list[CableList] = []
        cabled: dict[_End, tuple[_End, CableList]] = {}
        for each in sorted(around, key=rank, reverse=True):
            is_beside = each.home in site.homes and not site.version
            is_plain = is_only_site and each.home in above
            is_wanted = is_beside or is_plain or fits[each] >= (0.01 if is_only_site else 0.5)
            is_foreign = each.home not in above and any(t.home in above for t in taken)
            if not is_wanted or not set(paths.era_of(each.home)) <= set(site.era):
                continue
            if each.is_observed:
                taken.append(each)  # Where it contradicts a plan, a cable is misplaced.
            elif (is_only_site or not is_foreign) and not _is_other_design(each, cabled):
                taken.append(each)
                cabled |= {near: (far, each) for near, far in each.far_ends.items()}
        given = [each for each in self._given if is_only_site or fits[each] >= 0.5]
        return [*sorted(taken, key=lambda each: each.path), *given]


def _fit(cables: CableList, switches: dict[str, SwitchFile]) -> float:
    """From 0 to 1: the share of switches that both have, or of the listed ports that are in use."""
    if not (shared := cables.switches & switches.keys()):
        return 0
    uses = [
        port in switches[name].ports
        for name in shared
        for port in cables.ports[name]
        if cables.far_ends[name, port][0] in shared
    ]
    share = len(shared) / min(len(cables.switches), len(switches))
    return max(min(share, sum(uses) / len(uses) if uses else 1), 0.01)


def _is_other_design(cables: CableList, cabled: dict[_End, tuple[_End, CableList]]) -> bool:
    """Two lists side by side that differ in a cable or two are one design, with a mistake."""
    shared = [(far, *cabled[near]) for near, far in cables.far_ends.items() if near in cabled]
    rivals = [holder for far, other, holder in shared if far != other]
    if not rivals:
        return False
    is_version = paths.is_copy(cables.path.name) or any(r.home != cables.home for r in rivals)
    return is_version or (len(rivals) > 4 and 4 * len(rivals) > len(shared))
