"""Crowds are of one kind if swapping twin switches turns one into the other."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property

from fabricgen.network.domains import domain_of
from fabricgen.network.outages import Outage
from fabricgen.network.reach.crowds import Crowd, Sides
from fabricgen.network.routing.answers import BEYOND, Instance
from fabricgen.network.routing.model import Routing
from fabricgen.network.routing.places import Target
from fabricgen.network.routing.realms import Realm
from fabricgen.network.routing.spreads import Spread
from fabricgen.network.topology import Topology
from fabricgen.values.groups import bag
from fabricgen.values.route_prefixes import RoutePrefix


class Kinds:
    """The kinds of two lists of crowds, under one set of routes."""

    def __init__(self, topology: Topology, routing: Routing, outage: Outage, sides: Sides) -> None:
        self._topology, self._outage, (sources, targets) = topology, outage, sides
        self._routing, self._tables, self._routers = routing, routing.tables, routing.routers
        self.sources, self.targets = sources, targets
        self._roles: dict[str, set[Hashable]] = defaultdict(set)
        self._shared: dict[Hashable, int] = {}
        self._colors: dict[str, int] = {}
        self._numbers: dict[Hashable, int] = {}
        crowds = {id(each): each for each in (*sources, *targets)}
        self._realms: dict[Realm, Instance] = {}
        for at in (at for each in crowds.values() for at in self._instances(each)):
            self._realms.setdefault(self._tables.realms.of(at), at)
        routes = {key: tuple(self._routes_to(each)) for key, each in crowds.items()}
        self._kinds = {
            key: self._number((each.look, routes[key], *map(self.color, each.switches)))
            for key, each in crowds.items()
        }

    def _number(self, value: Hashable) -> int:
        return self._numbers.setdefault(value, len(self._numbers))

    def kind(self, crowd: Crowd) -> int:
        return self._kinds[id(crowd)]

    @property
    def instances(self) -> list[Instance]:
        """One VRF of each realm that the crowds are in."""
        return list(self._realms.values())

    @property
    def steered(self) -> list[str]:
        """The switches that have to do with the routes to the crowds of others."""
        return [name for name, own in self._roles.items() if own and name != BEYOND]

    def _instances(self, crowd: Crowd) -> Iterator[Instance]:
        for contact in crowd.members[0].contacts:
            yield from [contact.router] if contact.router else ()
            for local, _ in contact.ports:
                view = self._routers[local.switch].view
                if interface := local.interface or view.svis.get(local.vlan or 0):
                    yield Instance(local.switch, view.vrf(interface))

    def _routes_to(self, crowd: Crowd) -> Iterator[Hashable]:
        own = {BEYOND, *crowd.switches}
        for contact in (c for c in crowd.members[0].contacts if c.address and not c.membership):
            assert contact.address
            ports = tuple(
                p
                for p in contact.ports
                if p.port not in self._routing.segments.down(p.local.switch)
            )
            yield len(ports), *(each in ports for each in contact.ports)
            forwarder = self._routing.fates(Target(contact.address.address, ports)).forwarder
            for cover in map(forwarder.cover, self._realms.values()):
                yield cover.heard
                for spread in cover.spreads:
                    parts = spread.quotient.parts
                    yield spread.outcome, *map(parts.get, crowd.switches)
                    if steering := list(self._steering(spread)):
                        yield crowd.switches
                        for name in steering:
                            self._roles[name].add(name)
                    if not parts.keys() <= own:
                        yield self._share(parts)

    def _share(self, parts: dict[str, int]) -> int:
        """A switch that has to do with the routes to others is unlike its twins that have not."""
        if (key := frozenset(parts.items())) not in self._shared:
            self._shared[key] = len(self._shared)
            for name, part in parts.items():
                self._roles[name].add((self._shared[key], part))
        return self._shared[key]

    def _steering(self, spread: Spread) -> Iterator[str]:
        """The switches of each static route that leads to one of ours, which no twin then is."""
        prefix = spread.announced.prefix
        for at, stake in spread.stakes.items():
            is_static = prefix and stake.own and stake.own[0] == "static"
            own = self._tables.own_route(at, prefix) if prefix and is_static else None
            for hop in own.route.next_hops if own else ():
                subnets = self._routers.subnets(RoutePrefix.of_one(hop.address or 0))
                owners = [name for name, a in subnets if a.prefix.address == hop.address]
                yield from (at.switch, *owners) if owners or hop.far or not hop.address else ()

    def color(self, switch: str) -> int:
        """Equal for the switches that can be swapped."""
        if switch not in self._colors:
            self._colors[switch] = self._number(self._color(switch))
        return self._colors[switch]

    def _color(self, switch: str) -> Hashable:
        segments, tables = self._routing.segments, self._tables
        if not (router := self._routers.get(switch)):
            links = self._topology.links(switch)
            is_hit = switch in self._outage.switches or any(
                plug in self._outage.ports for link in links for plug in (link[:2], link[2:4])
            )
            return switch if is_hit else bag(link.far_device for link in links)
        view, vlans = router.view, list[Hashable]()
        if any(link.port in view.table.layer_2 for link in self._topology.links(switch)):
            return switch
        for vlan, name in view.svis.items():
            own = (a for a in view.addresses if a.interface == name)
            addresses = frozenset(a.prefix if a.anycast else a.prefix.subnet for a in own)
            is_open = self._routers.is_unplanned(switch) and segments.is_open(
                domain_of(router.switch, name)
            )
            state = view.vrf(name), name in segments.down(switch), view.acls.bound.get(name)
            has_shared = any(a.anycast for a in view.addresses if a.interface == name)
            vlans.append((vlan, addresses, is_open, *state, has_shared or switch))
        vlans += ((vlan, self._routers.evi(switch, vni)) for vlan, vni in router.l2_vnis.items())
        realms = dict.fromkeys((*self._realms, tables.realms.underlay))
        classes = (tables.symmetry.partition(r, True).class_of.get(switch) for r in realms)
        vtep = self._vteps.get(switch), router.has_evpn
        return frozenset(vlans), frozenset(self._roles[switch]), vtep, *classes

    @cached_property
    def _vteps(self) -> dict[str, Hashable]:
        return self._tables.evpn.kinds_of(name for name, r in self._routers.items() if r.vtep)

    def pairs(self, only_near: bool = False) -> Iterator[tuple[Hashable, Crowd, Crowd]]:
        return unlike_pairs(self.sources, self.targets, self.kind, only_near)


def unlike_pairs(
    sources: list[Crowd],
    targets: list[Crowd],
    kind_of: Callable[[Crowd], int],
    only_near: bool = False,
) -> Iterator[tuple[Hashable, Crowd, Crowd]]:
    """Those that share a switch, and one of each kind that does not. Equal keys fare alike."""
    by_switch: dict[str, list[Crowd]] = defaultdict(list)
    by_kind: dict[int, list[Crowd]] = defaultdict(list)
    for source in sources:
        by_kind[kind_of(source)].append(source)
        for name in source.switches:
            by_switch[name].append(source)
    missing: dict[int, set[int]] = {}
    for target in targets:
        near = {id(each): each for name in target.switches for each in by_switch[name]}
        places, kind = {name: n for n, name in enumerate(target.switches)}, kind_of(target)
        for source in near.values():
            yield (kind_of(source), kind, *map(places.get, source.switches)), source, target
        for other in () if only_near else sorted(missing.setdefault(kind, set(by_kind))):
            if far := next((each for each in by_kind[other] if id(each) not in near), None):
                missing[kind].remove(other)
                yield (other, kind), far, target
