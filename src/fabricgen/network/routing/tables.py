"""Each VRF's routes: the best of what every protocol offers, and the longest match."""

from functools import cached_property
from typing import NamedTuple

from fabricgen.network.domains import LocalDomain
from fabricgen.network.routing.answers import (
    Budget,
    Doubt,
    Instance,
    Route,
    StopReason,
    Unknown,
)
from fabricgen.network.routing.best_path import Candidate, Learned, Party, distance_of
from fabricgen.network.routing.classes import Node
from fabricgen.network.routing.evpn import Evpn
from fabricgen.network.routing.feeds import Adjacency, Feed, Feeds
from fabricgen.network.routing.next_hops import bgp_route, bgp_rules, ospf_route
from fabricgen.network.routing.ospf import EXTERNAL_1
from fabricgen.network.routing.own_routes import NEVER, OwnRoute, connected_route, static_route
from fabricgen.network.routing.realms import Realms
from fabricgen.network.routing.route_maps import Denial
from fabricgen.network.routing.spreading import Spreads
from fabricgen.network.routing.spreads import Cover, LearnedHost, Spread
from fabricgen.network.routing.stakes import Installed
from fabricgen.network.routing.symmetry import Symmetry
from fabricgen.nvue.views.bgp import family_source
from fabricgen.values.route_prefixes import RoutePrefix


class LongestMatch(NamedTuple):
    spread: Spread | None
    installed: Installed | None
    hearsay: Doubt | None  # Why there may be a longer match, or any at all.


class Tables:
    """`previous` has the routes over which next hops are resolved, which breaks that circle."""

    def __init__(
        self, feeds: Feeds, previous: "Tables | None", has_classes: bool, budget: Budget
    ) -> None:
        self.feeds, self.routers, self.segments = feeds, feeds.routers, feeds.segments
        self.previous, self._has_classes, self.budget = previous, has_classes, budget
        self.spreads, self.evpn = Spreads(self), Evpn(self)
        self._own: dict[tuple[Instance, RoutePrefix], OwnRoute | None] = {}
        self._owners: dict[int, list[tuple[LocalDomain, Instance, str]]] = {}

    @cached_property
    def realms(self) -> Realms:
        return Realms(self.feeds)

    @cached_property
    def symmetry(self) -> Symmetry:
        return Symmetry(self.feeds, self.realms, self._has_classes, self.evpn.kinds_of)

    def owners(self, address: int) -> list[tuple[LocalDomain, Instance, str]]:
        """The switches' interfaces that have an address, but for loopbacks."""
        if address not in self._owners:
            self._owners[address] = [
                (self.segments.local_domain(name, a.interface), Instance(name, a.vrf), a.interface)
                for name, a in self.routers.subnets(RoutePrefix.of_one(address))
                if a.prefix.address == address and a.interface not in ("lo", a.vrf)
            ]
        return self._owners[address]

    def own_route(self, at: Instance, prefix: RoutePrefix) -> OwnRoute | None:
        """The connected route, or else the best static one that can be used."""
        if (at, prefix) not in self._own:
            found = None
            if at.switch not in self.segments.outage.switches:
                found = connected_route(self, at, prefix) or static_route(self, at, prefix)
            self._own[at, prefix] = found
        return self._own[at, prefix]

    def installed(
        self, at: Instance, spread: Spread, with_bgp: bool = True, with_ospf: bool = True
    ) -> Installed | None:
        """Which protocol's route a VRF installs for a prefix. It is quicker than `route`."""
        stake, prefix = spread.stakes.get(at), spread.announced.prefix
        assert prefix
        own = self.own_route(at, prefix) if stake and stake.own else None
        found = [own.installed] if own else []
        ospf = spread.ospf(at) if with_ospf else None
        bgp = spread.bgp(at) if with_bgp else None
        process = self.routers[at.switch].ospf.get(at.vrf)
        if ospf and process and ospf.vias and not ospf.distance.is_hearsay:
            distance = process.distances[min(ospf.distance.kind, EXTERNAL_1)]
            found.append(Installed("ospf", distance, ospf.metric, ospf.tag, doubt=ospf.doubt))
        if (
            bgp
            and bgp.paths
            and bgp.best.learned is not Learned.LOCALLY
            and not (stake and stake.has_host)
            and not (_is_leaked_network(bgp.best) and bgp.best.vrf == "default")
        ):
            distance = distance_of(bgp.best, bgp_rules(self, at), prefix.version)
            doubt = bgp.doubt or self._leak_doubt(at, prefix, bgp.best)
            best = bgp.best.route
            found.append(Installed("bgp", distance, best.med or 0, best.tag, doubt=doubt))
        usable = (each for each in found if each.distance != NEVER)
        return min(usable, key=lambda each: each.distance, default=None)

    def _leak_doubt(self, at: Instance, prefix: RoutePrefix, path: Candidate) -> Doubt | None:
        """FRR resolves a leaked route's next hop afresh, so only one on a subnet is sure."""
        if not (path.parent and path.parent.is_local):
            return None
        router = self.routers[at.switch]
        is_odd = (
            hop.via_vrf == at.vrf
            or hop.is_onlink
            or (hop.address and not self.feeds.link_to(router, hop.via_vrf, hop.address))
            for hop in router.static.get(prefix, ())
            if hop.vrf == path.vrf
        )
        if _is_leaked_network(path) or any(is_odd):
            source = (*family_source(at.vrf, prefix.version), "route-import")
            return Doubt(Unknown.UNMODELLED, at.switch, source)
        return None

    def hearsay(self, at: Instance, spread: Spread) -> Doubt | None:
        """Why a VRF that has no known route for a prefix may have one. Such a route is hearsay."""
        bgp, ospf = spread.bgp(at), spread.ospf(at)
        return (
            spread.outcome.doubt
            or (bgp.doubt if bgp and not bgp.paths else None)
            or (ospf.doubt if ospf and ospf.distance.is_hearsay else None)
        )

    def cover(self, at: Instance, prefix: RoutePrefix, host: LearnedHost | None = None) -> Cover:
        return self.spreads.cover(self.realms.of(at), prefix, host)

    def match(self, at: Instance, cover: Cover, with_default: bool = True) -> LongestMatch:
        hearsay = None
        for spread in cover.spreads:
            if not (with_default or (spread.announced.prefix and spread.announced.prefix.length)):
                break
            if installed := self.installed(at, spread):
                if spread.outcome.doubt and installed.protocol != "connected":
                    installed = installed._replace(doubt=spread.outcome.doubt)
                return LongestMatch(spread, installed, hearsay)
            if not hearsay and (doubt := self.hearsay(at, spread)):
                # An outside peer is not taken to know our addresses unless we tell one.
                is_outside = spread.is_foreign and doubt.reason is Unknown.UNSEEN_PEER
                names_vrf = doubt.source[:1] == ("vrf",) and len(doubt.source) > 1
                vrf = doubt.source[1] if names_vrf else at.vrf
                is_told = cover.heard is None or vrf in cover.heard
                hearsay = doubt if is_told or not is_outside else None
        return LongestMatch(None, None, hearsay or self.routers[at.switch].doubt(at.vrf))

    def resolve(self, at: Instance, address: int) -> LongestMatch:
        return self.resolve_in(at, self.cover(at, RoutePrefix.of_one(address)))

    def resolve_in(self, at: Instance, cover: Cover) -> LongestMatch:
        """A default route resolves no next hop, unless the switch is told otherwise."""
        prefix = cover.spreads[0].announced.prefix if cover.spreads else None
        static = self.routers[at.switch].view.static
        return self.match(
            at, cover, bool(prefix and static.resolves_by_default_route(at.vrf, prefix.version))
        )

    @staticmethod
    def over(
        path: Candidate, found: LongestMatch | None, party: Party, address: int | None
    ) -> Candidate | Denial:
        """A path, given the route to its next hop."""
        if found and found.installed:
            if not (found.installed.metric or found.installed.doubt):
                return path
            return path._replace(
                route=path.route.doubted(found.installed.doubt), metric=found.installed.metric
            )
        if doubt := (found and found.hearsay) or party.doubt:
            return path._replace(route=path.route._replace(doubt=doubt, is_hearsay=True))
        return Denial(StopReason.NEXT_HOP_UNRESOLVED, is_inbound=True, address=address)

    def route(self, at: Instance, spread: Spread, installed: Installed) -> Route:
        prefix = spread.announced.prefix
        assert prefix
        if installed.protocol == "ospf" and (choice := spread.ospf(at)):
            return ospf_route(self, at, spread, installed, choice)
        if installed.protocol != "bgp" or not (selection := spread.bgp(at)):
            own = self.own_route(at, prefix)
            assert own
            return own.route._replace(doubt=installed.doubt)
        return bgp_route(self, at, spread, installed, selection)

    def neighbors(self, at: Instance, spread: Spread, node: Node, feed: Feed) -> list[Adjacency]:
        """The sessions or adjacencies that a path from a node stands for."""
        wanted = feed.reverse
        class_of = spread.quotient.partition.class_of
        parts = spread.quotient.parts
        return [
            each
            for each in self.feeds.of.get(at, ())
            if each.feed is wanted
            and class_of[each.switch] == node[0]
            and parts.get(each.switch, 0) == node[1]
        ]


def _is_leaked_network(path: Candidate) -> bool:
    """BGP passes it on, but gives it no next hop. Only `redistribute` makes a route that leaks."""
    first = path.parent
    return bool(first and first.learned is Learned.LOCALLY and first.route.protocol == "bgp")
