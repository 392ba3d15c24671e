"""Whether two hosts share any network: a cable, a VLAN, a VRF or a partition."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from fabricgen.findings.phrases import listed
from fabricgen.linting.route_phrases import doubt_phrase
from fabricgen.network.domains import LocalDomain, domains_at
from fabricgen.network.model import Network
from fabricgen.nvue.views.unmodelled import bears_on_routes
from fabricgen.site.model import Site
from fabricgen.trace.crossings import Presence, crossings
from fabricgen.trace.infiniband import keys_of
from fabricgen.trace.model import Isolation, Trace
from fabricgen.trace.stations import Pair, Station, stations_of
from fabricgen.values.names import as_ranges


class Sharing(NamedTuple):
    pair: Pair
    network: str

    def __str__(self) -> str:
        return f"{self.pair[0]} and {self.pair[1]} share {self.network}, on {self.pair[0].fabric}."


class _AskedHost(NamedTuple):
    """The interfaces of one host that the question is about."""

    host: str
    stations: list[Station]
    is_whole: bool  # No interface or fabric was named.
    only_tags: bool  # VLAN interfaces were named, so the port's other VLANs do not count.
    left_out: list[str]


def _end(network: Network, word: str, fabric: str | None) -> _AskedHost:
    named = stations_of(network, word)
    host = named[0].host
    stations = [each for each in named if fabric in (None, each.fabric)]
    only_tags = all(each.tag and word == f"{host}:{each.name}" for each in stations)
    names = {each.name for each in stations}
    left_out = [each.name for each in stations_of(network, host) if each.name not in names]
    return _AskedHost(host, stations, word == host and not fabric, only_tags, left_out)


def _is_infiniband(site: Site, station: Station) -> bool:
    return station.fabric in site.subnets or station.cables[0].b_port.isdigit()


class IsolationCheck:
    """Holds every interface of one end against every interface of the other."""

    def __init__(self, network: Network, source: str, destination: str, fabric: str | None) -> None:
        self._site, self._topology, self._fabric = network.site, network.topology, fabric
        self._partitions = network.partitions
        self._ends = [_end(network, word, fabric) for word in (source, destination)]
        self._domains, self._leaks = network.domains, network.leaks
        self._memberships = [list(self._memberships_of(end)) for end in self._ends]
        self._routers = [self._routers_of(memberships) for memberships in self._memberships]
        self._doubts: list[str] = []
        found = (*self._in_vlans(), *self._in_vrfs(), *self._in_partitions())
        firsts: dict[Hashable, Sharing] = {}
        for each in found or self._by_routes(network):
            firsts.setdefault((each.pair[0].fabric, each.network), each)
        self.sharings = list(firsts.values())

    def result(self) -> Isolation:
        shared = [*self._direct_cables(), *map(str, self.sharings)]
        doubts = (*self._doubts, *self._unread(), *self._uncabled(), *self._loose_ends())
        if shared:
            return Isolation(shared)
        return Isolation([], list(dict.fromkeys(doubts)), list(dict.fromkeys(self._limits())))

    def _memberships_of(self, end: _AskedHost) -> Iterator[Presence]:
        """A host can send any tag that its port takes, whatever its files say today."""
        by_tag = {(station.cables, station.tag): station for station in end.stations}
        for station in {station.cables: station for station in reversed(end.stations)}.values():
            for cable in station.cables:
                switch = self._site.switches.get(cable.b_device)
                if not switch or not switch.view.ports[cable.b_port].up:
                    continue
                for tag, local in domains_at(switch, cable.b_port).items():
                    if own := by_tag.get((station.cables, tag)):
                        yield Presence(own, local)
                    elif not end.only_tags:
                        carrier = station.interface and station.interface.parent
                        name = (carrier or station.name) + (f".{tag}" if tag else "")
                        yield Presence(replace(station, name=name, tag=tag, interface=None), local)

    def _routers_of(
        self, memberships: list[Presence]
    ) -> dict[Hashable, tuple[Station, LocalDomain]]:
        found: dict[Hashable, tuple[Station, LocalDomain]] = {}
        for station, local in memberships:
            if router := (domains := self._domains[local.switch]).router(local):
                found.setdefault(domains.routing_domain(router), (station, router))
        return found

    def _in_vlans(self) -> Iterator[Sharing]:
        near, far = (
            {
                self._domains[each.local.switch].broadcast_domain(each.local): each
                for each in reversed(memberships)
            }
            for memberships in self._memberships
        )
        for domain, each in reversed(near.items()):
            if (other := far.get(domain)) and each.local.vlan:
                yield Sharing((each.station, other.station), f"VLAN {each.local.vlan}")

    def _in_vrfs(self) -> Iterator[Sharing]:
        for (near, (a, ours)), (far, (b, theirs)) in product(*(r.items() for r in self._routers)):
            if near == far and ours.vrf == theirs.vrf:
                yield Sharing((a, b), f"the VRF {ours.vrf}")
            elif near == far or self._are_joined(ours, theirs, far):
                yield Sharing((a, b), f"routes between the VRFs {ours.vrf} and {theirs.vrf}")

    def _are_joined(self, ours: LocalDomain, theirs: LocalDomain, far: Hashable) -> bool:
        """`uses` joins only some networks of two VRFs, so there the routes have to tell."""
        is_leaked = far in self._domains[ours.switch].leaks_with(ours)
        return is_leaked and not self._leaks.only_asked_for(ours.vrf or "", theirs.vrf or "")

    def _by_routes(self, network: Network) -> Iterator[Sharing]:
        """What the settings do not join directly, routes may join through a third VRF."""
        near, far = self._memberships
        for senders, receivers in ((near, far), (far, near)):
            for found in crossings(network, senders, receivers):
                if found.doubt:
                    self._doubts.append(f"Routes may join them, since {doubt_phrase(found.doubt)}.")
                else:
                    yield Sharing(found.pair, f"a route from the VRF {found.vrf}")

    def _in_partitions(self) -> Iterator[Sharing]:
        for pair in product(*(end.stations for end in self._ends)):
            fabric = pair[0].fabric
            if fabric != pair[1].fabric or not (subnet := self._site.subnets.get(fabric)):
                continue
            said = Trace(fabric, "infiniband")
            near, far = (keys_of(self._partitions[fabric], station, said) for station in pair)
            self._doubts += said.assumptions if subnet.files else ()
            for a, b in product(near, far):
                if a.reaches(b):
                    yield Sharing((pair[0], pair[1]), f"the partition `{a.name}` ({a.pkey:#06x})")
            managers = {manager.host for manager in subnet.config.managers}
            self._doubts += (
                f"{host} reaches every port of {fabric} whenever it is the master manager."
                for host in (pair[0].host, pair[1].host)
                if host in managers
            )

    def _outside_cables(self) -> Iterator[tuple[str, str, str]]:
        """Each port of a whole host that leads to no switch, with the device that it leads to."""
        hosts = {end.host for end in self._ends if end.is_whole}
        for c in (c for c in self._topology.peer_cables if c.a_role == "host"):
            ways = (c.a_device, c.a_port, c.b_device), (c.b_device, c.b_port, c.a_device)
            yield from (way for way in ways if way[0] in hosts)

    def _direct_cables(self) -> Iterator[str]:
        for host, port, far in self._outside_cables():
            if [host, far] == [end.host for end in self._ends]:
                yield f"{host} {port} is cabled to {far}."

    def _unread(self) -> Iterator[str]:
        site = self._site
        for end, other in (self._ends, self._ends[::-1]):
            kinds = {_is_infiniband(site, station) for station in other.stations}
            for station in end.stations:
                if station.fabric not in site.subnets and _is_infiniband(site, station) in kinds:
                    unread = (c.b_device for c in station.cables if c.b_device not in site.switches)
                    yield from (
                        f"{end.host} is cabled to {x}, which has no config." for x in unread
                    )
        for host, _, far in self._outside_cables():
            if far not in (end.host for end in self._ends):
                yield f"{host} is cabled to {far}, which has no config."
        near, far_ = ({self._domains[m.local.switch] for m in side} for side in self._memberships)
        for domains in near & far_:
            if names := domains.without_config:
                yield f"With no config, {listed(as_ranges(names))} may join the hosts' networks."

    def _uncabled(self) -> Iterator[str]:
        for end in (end for end in self._ends if end.is_whole and end.host in self._site.hosts):
            has_infiniband = any(_is_infiniband(self._site, each) for each in end.stations)
            if names := [
                each.name
                for each in self._site.hosts[end.host].interfaces
                if not each.fabric
                and (each.addresses or each.dhcp)
                and not (each.kind == "infiniband" and has_infiniband)
            ]:
                yield f"No cabling says where {listed(names)} of {end.host} leads."

    def _loose_ends(self) -> Iterator[str]:
        """Like VLANs or VRFs of two switches may be joined by cables that no file lists."""
        near, far = (
            {s.local for s in memberships if s.local.vlan}
            | {router for _, router in routers.values()}
            | {
                vlan
                for _, vrf in routers.values()
                for vlan in self._domains[vrf.switch].routed_vlans(vrf)
            }
            for memberships, routers in zip(self._memberships, self._routers, strict=True)
        )
        site = self._site
        for a, b in (
            sorted(product(near, far), key=str) if site.is_read or site.custom_fabrics else ()
        ):
            if a[1:] == b[1:] and a.switch != b.switch and a.vrf != "default":
                vnis = (v for p in (a, b) for v in site.switches[p.switch].view.routing.vnis)
                is_tunnelled = any((vni.vlan, vni.vrf) == (a.vlan, a.vrf) for vni in vnis)
                if not is_tunnelled and all(
                    self._domains[x.switch].has_uncabled_port(x) for x in (a, b)
                ):
                    yield f"Ports that no cabling lists may join {a} to {b.switch}."

    def _limits(self) -> Iterator[str]:
        if self._fabric:
            yield f"any fabric but {self._fabric}"
        for end in self._ends:
            if end.left_out:
                yield f"{listed(end.left_out, limit=8)} of {end.host}"
            elif end.only_tags:
                yield f"the other VLANs of {end.host}"
        cables = (c for end in self._ends for station in end.stations for c in station.cables)
        reached = {self._domains[c.b_device] for c in cables if c.b_device in self._site.switches}
        switches = [switch for domains in reached for switch in domains.switches.values()]
        lines = ((switch.name, line) for switch in switches for line in switch.unread)
        if hiding := {name for name, x in lines if x.is_secret and bears_on_routes(x.words)}:
            yield f"the secret settings of {listed(as_ranges(hiding))}"
        if names := sorted(switch.name for switch in switches if switch.view.has_network_snippets):
            yield f"the snippets of {listed(as_ranges(names))}"
        for (_, a), (_, b) in product(*(routers.values() for routers in self._routers)):
            near, far = self._domains[a.switch], self._domains[b.switch]
            if near.has_way_out(a) and far.has_way_out(b):
                yield "a path through routers outside the fabric, which both VRFs lead to"
