"""The routes of a site, with everything up or after an outage."""

from collections.abc import Hashable, Iterable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from fabricgen.network.attachments import Attachment
from fabricgen.network.domains import LocalDomain
from fabricgen.network.outages import Outage
from fabricgen.network.routing.answers import (
    BEYOND,
    Budget,
    Doubt,
    Instance,
    OverBudget,
    Route,
    Unknown,
)
from fabricgen.network.routing.bgp_feeds import BgpFeeds
from fabricgen.network.routing.causes import Causes
from fabricgen.network.routing.fates import Fates
from fabricgen.network.routing.feeds import Feeds, SessionEnd
from fabricgen.network.routing.forwarding import Forwarder
from fabricgen.network.routing.ospf_feeds import OspfFeeds
from fabricgen.network.routing.places import HostPort, Target
from fabricgen.network.routing.routers import Routers
from fabricgen.network.routing.spoken import once_spoken
from fabricgen.network.routing.tables import Tables
from fabricgen.network.segments import Segments
from fabricgen.values.addresses import Prefix
from fabricgen.values.datagrams import BGP_PORT, VXLAN_PORT, Datagram
from fabricgen.values.route_prefixes import RoutePrefix

if TYPE_CHECKING:
    from fabricgen.network.model import Network

_DEEPEST_RECURSION = 3  # Of next hops, and of sessions that run over other sessions' routes.
_CLIENT_PORT = 49152


class Routing:
    """Nothing is worked out before it is asked for.

    Without `has_classes`, each prefix is run on every switch by itself. That is the reference.
    """

    def __init__(self, network: "Network", has_classes: bool = True) -> None:
        self._network, self._has_classes = network, has_classes
        self.segments: Segments = network.segments
        self.budget = Budget()
        self._outer: dict[Hashable, Fates] = {}

    def without(self, outage: Outage) -> "Routing":
        after = Routing(self._network, self._has_classes)
        after.routers, after.segments = self.routers, self.segments.without(outage)
        return after

    @cached_property
    def routers(self) -> Routers:
        return Routers(self._network.site)

    @cached_property
    def tables(self) -> Tables:
        """Each stage brings up the sessions that the routes of the one before allow."""
        tables = self._stage(Feeds(self.routers, self.segments), None)
        of_ospf = Feeds(self.routers, self.segments)
        OspfFeeds(of_ospf).add()
        feeds = self._feeds(of_ospf, None)
        for _ in range(_DEEPEST_RECURSION):
            tables = self._stage(feeds, tables)
            if not all(found is True for found in feeds.distant.values()):
                more = self._feeds(of_ospf, tables)
                feeds = feeds if more.distant == feeds.distant else more
        return self._stage(feeds, tables)

    def _stage(self, feeds: Feeds, previous: Tables | None) -> Tables:
        return Tables(feeds, previous, self._has_classes, self.budget)

    def _feeds(self, of_ospf: Feeds, tables: Tables | None) -> Feeds:
        feeds = Feeds(self.routers, self.segments)
        BgpFeeds(feeds).add(self._network.sessions, partial(self._reaches, tables, {}))
        feeds.take_over(of_ospf)
        feeds.add_doubtful()
        return feeds

    def _reaches(
        self, tables: Tables | None, known: dict[Hashable, Fates], a: SessionEnd, b: SessionEnd
    ) -> bool | Doubt:
        """Whether the two ends of a session that share no link can open a connection."""
        if not (tables and a.address and b.address):
            return False
        # A default route does not let a switch call, but it does let it answer.
        callers = (pair for pair in ((a, b), (b, a)) if not pair[0].peering.terms.is_passive)
        ways = (tables.resolve(near.instance, far.address or 0) for near, far in callers)
        if not any(way.installed or way.hearsay for way in ways):
            return False
        doubt = None
        for near, far, ports in (
            (a, b, (BGP_PORT, _CLIENT_PORT)),
            (b, a, (_CLIENT_PORT, BGP_PORT)),
        ):
            address = far.address or 0
            source = (
                Prefix.of_one(near.address) if near.address and self.routers.have_acls else None
            )
            packet = Datagram(source, Prefix.of_one(address), "tcp", *ports)
            if packet not in known:
                known[packet] = self._fates(tables, {}, Target(address), packet)
            fate = known[packet].of(near.instance)
            rules = near.router.peer_rules(near.peering)
            is_internal = near.peering.terms.own_asn == far.peering.terms.own_asn
            if fate.is_cut_off or (
                fate.is_sound and fate.hops > (rules.ttl or (255 if is_internal else 1))
            ):
                return False
            doubt = doubt or (None if fate.arrival else fate.doubt)
        return doubt or True

    def _fates(
        self, tables: Tables, outer: dict[Hashable, Fates], target: Target, packet: Datagram
    ) -> Fates:
        def around(switch: str, vtep: int) -> Fates:
            own = self.routers[switch].vtep if self.routers.have_acls else None
            if (own, vtep) not in outer:
                tunnel = Datagram(
                    Prefix.of_one(own) if own else None, Prefix.of_one(vtep), "udp", VXLAN_PORT
                )
                outer[own, vtep] = self._fates(tables, outer, Target(vtep), tunnel)
            return outer[own, vtep]

        return Fates(Forwarder(tables, target, packet), around)

    def fates(self, target: Target, packet: Datagram | None = None) -> Fates:
        """Keep it for all the places that send this packet to this target."""
        packet = packet or Datagram(None, Prefix.of_one(target.address))
        return self._fates(self.tables, self._outer, target, packet)

    def forwarder(self, target: Target) -> Forwarder:
        """By the routes alone, for a caller that asks each port's ACLs itself."""
        return Forwarder(self.tables, target, Datagram(None, None), with_acls=False)

    def ports(self, attachments: Iterable[Attachment]) -> tuple[HostPort, ...]:
        """Those of a host's attachments that carry frames."""
        return tuple(
            HostPort(each.local or LocalDomain(each.switch, interface=each.interface), each.port)
            for each in attachments
            if not each.obstacle and each.port not in self.segments.down(each.switch)
        )

    def advertises(self, at: Instance, prefix: RoutePrefix) -> bool:
        """Whether a VRF surely gives one of its own subnets to BGP or OSPF."""
        try:
            stake = self.tables.spreads.of(self.tables.realms.of(at), prefix).stakes.get(at)
        except OverBudget:
            return False
        return bool(stake and (stake.paths or stake.seeds)) and not self.routers[at.switch].doubt(
            at.vrf
        )

    @cached_property
    def causes(self) -> Causes:
        return Causes(self.tables)

    def table(self, switch: str, vrf: str = "default") -> list[Route]:
        """A VRF's routes, but for those to single hosts that EVPN learns."""
        return self._listing(Instance(switch, vrf))[0]

    def gaps(self, switch: str, vrf: str = "default") -> list[Doubt]:
        """Why a VRF may have more routes than its table shows."""
        doubts = [self.routers[switch].doubt(vrf), *self.possible(switch, vrf).values()]
        doubts += (
            Doubt(Unknown.UNSEEN_PEER, switch, each.peering.source)
            for each in self.tables.feeds.of.get(Instance(switch, vrf), ())
            if each.switch == BEYOND and each.peering
        )
        return list(dict.fromkeys(filter(None, doubts)))

    def possible(self, switch: str, vrf: str = "default") -> dict[RoutePrefix, Doubt]:
        """The known prefixes that are not in a VRF's table, but may be on the switch."""
        return self._listing(Instance(switch, vrf))[1]

    def _listing(self, at: Instance) -> tuple[list[Route], dict[RoutePrefix, Doubt]]:
        tables, holders = self.tables, self.routers.holders
        realm, routes, doubts = tables.realms.of(at), [], {}
        prefixes = [p for p in holders.in_order if any(each in realm for each in holders[p])]
        if BEYOND in realm.vrfs:
            anything = (RoutePrefix(4, 0, 0), RoutePrefix(6, 0, 0), *self.routers.landmarks)
            prefixes += (
                prefix
                for prefix in dict.fromkeys(anything)
                if not any(each in realm for each in holders.get(prefix, ()))
            )
        # In a large fabric, the spines' own prefixes take most steps and matter least.
        is_mixed = tables.symmetry.is_in_mixed_class
        for prefix in sorted(prefixes, key=lambda p: any(map(is_mixed, holders.get(p, ())))):
            spread = tables.spreads.of(realm, prefix)
            if spoken := once_spoken(tables, at, spread):
                routes.append(tables.route(at, *spoken))
            elif installed := tables.installed(at, spread):
                routes.append(tables.route(at, spread, installed))
            elif doubt := tables.hearsay(at, spread) or self.routers[at.switch].doubt(at.vrf):
                doubts[prefix] = doubt
        return sorted(routes, key=lambda route: route.prefix), doubts
