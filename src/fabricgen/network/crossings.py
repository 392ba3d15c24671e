"""Which links between switches the traffic of some hosts crosses, to judge by the cabling."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from enum import IntEnum
from functools import cached_property

from fabricgen.network.attachments import Attachment
from fabricgen.network.topology import Topology, ends_of
from fabricgen.site.model import Cable, Site

Hop = frozenset[str]  # Two switches that are cabled together.


class Crossing(IntEnum):
    """How well the files show that some traffic crosses a port."""

    NONE = 0
    LIKELY = 1
    SHOWN = 2


def hop_of(cable: Cable) -> Hop:
    return frozenset((cable.a_device, cable.b_device))


def is_inferred(site: Site, cable: Cable | None) -> bool:
    """Whether only a subnet joins its ends, so that another device may lie between them."""
    return bool(cable and site.is_inferred(cable))


def is_tunnelled(end: Attachment) -> bool:
    """Whether a host's VLAN or VRF has a VNI on its leaf."""
    vnis = end.leaf.view.routing.vnis
    return any(vni.vlan == end.vlan if vni.vlan else vni.vrf == end.vrf for vni in vnis)


class Crossings:
    """It takes no routes, so that a fault in them hides no other."""

    def __init__(self, site: Site, topology: Topology) -> None:
        self._switches, self._topology = site.switches, topology
        self._found: dict[tuple[frozenset[str], bool], set[Hop]] = {}

    def is_live(self, cable: Cable) -> bool:
        """Whether no switch has its end down, unconfigured or in the management VRF."""
        ends = ((self._switches.get(name), port) for name, port in ends_of(cable))
        return all(s.view.ports[p].up and s.view.vrf(p) != "mgmt" for s, p in ends if s)

    @cached_property
    def neighbors(self) -> Mapping[str, frozenset[str]]:
        near: dict[str, set[str]] = defaultdict(set)
        for cable in filter(self.is_live, self._topology.switch_cables):
            near[cable.a_device].add(cable.b_device)
            near[cable.b_device].add(cable.a_device)
        return defaultdict(frozenset, {name: frozenset(own) for name, own in near.items()})

    def between(self, edges: Iterable[str]) -> set[Hop]:
        """The hops of the shortest paths between any two of these switches."""
        return self._search(frozenset(edges), takes_direct=True)

    def is_near(self, hop: Hop, edges: frozenset[str]) -> bool:
        """Also true of the way round a direct link, which may be a peer link that routes little."""
        return any(hop in self._search(edges, takes_direct) for takes_direct in (True, False))

    def _search(self, edges: frozenset[str], takes_direct: bool) -> set[Hop]:
        if (key := (edges, takes_direct)) not in self._found:
            near = defaultdict(frozenset, self.neighbors)
            near.update({} if takes_direct else {name: near[name] - edges for name in edges})
            # Switches with the same neighbors have the same paths.
            starts = {near[name]: name for name in edges}.values()
            self._found[key] = {hop for start in starts for hop in _hops_from(start, edges, near)}
        return self._found[key]


def _hops_from(start: str, goals: frozenset[str], near: Mapping[str, frozenset[str]]) -> set[Hop]:
    rings, seen = [{start}], {start}
    while ring := {far for name in rings[-1] for far in near[name]} - seen:
        rings.append(ring)
        seen |= ring
    hops, passed = set[Hop](), set[str]()
    for outer, inner in zip(rings[:0:-1], rings[-2::-1], strict=True):
        steps = [(a, b) for a in passed | (outer & goals) for b in near[a] & inner]
        hops.update(map(frozenset, steps))
        passed = {b for _, b in steps}
    return hops
