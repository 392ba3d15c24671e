"""Why a VRF has a route, or lacks one."""

from collections.abc import Iterator

from fabricgen.network.routing.answers import BEYOND, Instance, Stop, StopReason
from fabricgen.network.routing.evpn import EvpnRoute
from fabricgen.network.routing.feeds import Adjacency
from fabricgen.network.routing.route_maps import Denial
from fabricgen.network.routing.spreads import LearnedHost, Spread
from fabricgen.network.routing.tables import Tables
from fabricgen.nvue.tree import Path
from fabricgen.nvue.views.bgp import bgp_source, family_source
from fabricgen.nvue.views.routing import Vni
from fabricgen.nvue.views.session import EVPN
from fabricgen.values.route_prefixes import RoutePrefix

# These are the everyday fate of routes that come the long way round.
USUAL = (
    StopReason.OWN_ASN,
    StopReason.OWN_ROUTE,
    StopReason.NOT_REFLECTED,
    StopReason.NOT_PASSED_ON,
)


class Causes:
    def __init__(self, tables: Tables) -> None:
        self._tables, self._routers, self._feeds = tables, tables.routers, tables.feeds

    def missing(
        self, at: Instance, prefix: RoutePrefix, host: LearnedHost | None = None
    ) -> list[Stop]:
        """Where a prefix stops short of a VRF, the likeliest cause first.

        It is empty if no switch has the prefix, or if nothing joins one that has it to this VRF.
        """
        realm = self._tables.realms.of(at)
        spread = self._tables.spreads.of(realm, prefix, host)
        holders = [h for h in self._routers.holders.get(prefix, ()) if h != at]
        silent = [
            stop
            for holder in holders
            if holder in realm and not self._has(holder, spread)
            for stop in self._shut(holder, prefix)
            or self._tables.spreads.stakeholders.stops_at_origin(realm, holder, spread)
        ]
        if silent and not any(self._has(each, spread) for each in spread.stakes):
            return sorted(silent, key=lambda stop: stop.reason is StopReason.NOT_ADVERTISED)
        found = self._search(at, spread, host)
        if all(stop.reason in USUAL for stop in found):
            found = [*silent, *self._of_other_realms(at, prefix, holders, host), *found]
        return found

    def _shut(self, at: Instance, prefix: RoutePrefix) -> list[Stop]:
        """The loopback that has the prefix if it is shut down, or BGP if a VRF's VNI lacks it."""
        if not (router := self._routers[at.switch]).bgp and at.vrf in router.l3_vnis:
            return [self._switched_off(Stop(StopReason.EVPN_OFF, at, (), at))]
        own = [a for a in router.connected.get(prefix, ()) if a.vrf == at.vrf]
        down = self._tables.segments.down(at.switch)
        is_failed = at.switch in self._tables.segments.outage.switches
        if is_failed or not all(each.interface in down for each in own):
            return []
        sources = (("interface", a.interface, "link", "state") for a in own if a.is_loopback)
        return [Stop(StopReason.LOOPBACK_DOWN, at, (source,), at) for source in sources]

    def _switched_off(self, stop: Stop) -> Stop:
        """EVPN is also off where BGP is, and then that is the line to change."""
        router = self._routers[stop.at.switch]
        if stop.reason is not StopReason.EVPN_OFF or "default" in router.bgp:
            return stop
        states = ("router", "bgp", "state"), (*bgp_source("default"), "state")
        sources = tuple(filter(router.view.has, states)) or (bgp_source("default"),)
        return stop._replace(reason=StopReason.BGP_OFF, sources=sources)

    def _of_other_realms(
        self, at: Instance, prefix: RoutePrefix, holders: list[Instance], host: LearnedHost | None
    ) -> Iterator[Stop]:
        """The VRFs of the same name or VNI that have the prefix, and share no target with this."""
        tables, own = self._tables, self._routers[at.switch].l3_vnis.get(at.vrf)
        for holder in holders:
            realm = tables.realms.of(holder)
            vni = self._routers[holder.switch].l3_vnis.get(holder.vrf)
            is_same = holder.vrf == at.vrf or (own and vni and own.number == vni.number)
            if at not in realm and is_same and (own or vni):
                spread = tables.spreads.of(realm, prefix, host)
                yield from self._shut(holder, prefix)
                yield from tables.spreads.stakeholders.stops_at_origin(realm, holder, spread)
                yield from self._over_evpn(holder, at, spread)
                return

    @staticmethod
    def _has(at: Instance, spread: Spread) -> bool:
        bgp, ospf, stake = spread.bgp(at), spread.ospf(at), spread.stakes.get(at)
        return bool(
            # What only an outside peer can have counts wherever it may have come.
            (bgp and (bgp.paths or all(each.switch == BEYOND for each in spread.stakes)))
            or (ospf and not ospf.distance.is_hearsay)
            or (stake and stake.host_vni)
        )

    def _search(
        self, start: Instance, spread: Spread, host: LearnedHost | None = None
    ) -> list[Stop]:
        """Walks back through the VRFs that lack the route, to the nearest that have it."""
        is_evpn, members = spread.announced.family == EVPN, spread.quotient.partition.vrfs
        seen, edge, usual = {start}, [start], list[Stop]()
        vteps = [
            Instance(n, vrf)
            for n, own in members.items()
            for vrf in own
            if n != BEYOND and vrf in self._routers[n].l3_vnis and not is_evpn
        ]
        while edge:
            found: list[Stop] = []
            behind: dict[Instance, None] = {}
            for at in edge:
                for sender, stops in self._senders(at, spread, vteps):
                    if sender.switch == BEYOND or sender.vrf not in members.get(sender.switch, ()):
                        continue
                    if self._has(sender, spread) or self._sends_default(sender, at, spread):
                        found += stops
                    elif sender not in seen:
                        behind[sender] = None
                if at in vteps:
                    vteps = []  # The other VTEPs are as near to the route as this one.
            found = sorted(dict.fromkeys(found), key=lambda stop: stop.reason.value)
            if telling := [stop for stop in found if stop.reason not in USUAL]:
                usual = telling
                break
            usual = usual or found
            seen.update(edge := list(behind))
        return [stop._replace(is_evpn=True) for stop in usual] if is_evpn else usual

    def _refusals(self, at: Instance, spread: Spread) -> list[Stop]:
        """What keeps a route from a VRF, where its neighbors have it only if a doubt allows."""
        found = (stop for _, stops in self._senders(at, spread, []) for stop in stops)
        return [s._replace(is_evpn=True) for s in found if s.reason is StopReason.NOT_REFLECTED]

    def _sends_default(self, sender: Instance, at: Instance, spread: Spread) -> bool:
        """Whether it makes up a default route, which it need not have itself."""
        prefix = spread.announced.prefix
        if not prefix or prefix.length or spread.announced.family == EVPN:
            return False
        process = self._routers[sender.switch].bgp.get(sender.vrf)
        offers = spread.outcome.bgp.inboxes.get(spread.key(at), ())
        is_offered = any(key == spread.key(sender) for key, _ in offers)
        return is_offered or bool(process and process.rules.of(prefix.version).exports_default)

    def _senders(
        self, at: Instance, spread: Spread, vteps: list[Instance]
    ) -> Iterator[tuple[Instance, Iterator[Stop]]]:
        """Each VRF that could give this one a route, and what is in the way if it has one."""
        for each in self._feeds.of.get(at, ()):
            sender = Instance(each.switch, each.feed.far.vrf)
            if each.feed.area is None or spread.announced.family != EVPN:
                yield sender, self.over_session(sender, at, each, spread)
        for stop in self._feeds.stops.get(at, ()):
            yield stop.sender, iter([stop])
        for source, importers in self._routers[at.switch].leaks.items():
            if at.vrf in importers and spread.announced.family != EVPN:
                yield (sender := Instance(at.switch, source)), self._over_leak(sender, at, spread)
        for sender in vteps if at in vteps else ():
            if sender.switch != at.switch:
                yield sender, self._over_evpn(sender, at, spread)

    def over_session(
        self, sender: Instance, at: Instance, adjacency: Adjacency, spread: Spread
    ) -> Iterator[Stop]:
        family, ours, theirs = spread.announced.family, adjacency.peering, adjacency.far_peering
        if not (ours and theirs):
            has_bgp = any(each.peering for each in self._feeds.of[at]) and spread.bgp(sender)
            if not (spread.ospf(sender) or has_bgp):
                yield Stop(
                    StopReason.NOT_ADVERTISED,
                    sender,
                    (("vrf", sender.vrf, "router", "ospf", "redistribute"),),
                    sender,
                    at,
                )
            return
        if family not in adjacency.feed.families:
            end, peering = (sender, theirs) if family in ours.terms.families else (at, ours)
            yield Stop(
                StopReason.FAMILY_INACTIVE, end, tuple(peering.family_sources(family)), sender, at
            )
            return
        inbox = spread.outcome.bgp.inboxes.get(spread.key(at), {})
        denial = inbox.get((spread.key(sender), adjacency.feed.reverse))
        if isinstance(denial, Denial):
            end, peering = (at, ours) if denial.is_inbound else (sender, theirs)
            settings = (
                peering.sources("address-family", family, *denial.setting) if denial.setting else []
            )
            yield self._stop(denial, end, settings, sender, at, spread)
        elif not spread.bgp(sender) and spread.announced.prefix:
            source = (*family_source(sender.vrf, spread.announced.prefix.version), "redistribute")
            yield Stop(StopReason.NOT_ADVERTISED, sender, (source,), sender, at)

    def _stop(
        self,
        denial: Denial,
        end: Instance,
        settings: list[Path],
        sender: Instance,
        at: Instance,
        spread: Spread,
    ) -> Stop:
        router, prefix = self._routers[end.switch], spread.announced.prefix
        sources = [*denial.sources(router.policy, prefix), *settings]
        if denial.reason is StopReason.SUPPRESSED and prefix:
            aggregates = router.bgp[end.vrf].aggregates.items()
            sources += (
                a.source
                for wider, a in aggregates
                if a.is_summary_only and wider != prefix and wider.covers(prefix)
            )
        return Stop(
            denial.reason,
            end,
            tuple(sources or [bgp_source(end.vrf)]),
            sender,
            at,
            address=denial.address,
        )

    def _over_leak(self, sender: Instance, at: Instance, spread: Spread) -> Iterator[Stop]:
        prefix = spread.announced.prefix
        assert prefix
        setting = (*family_source(at.vrf, prefix.version), "route-import", "from-vrf")
        inbox = spread.outcome.bgp.inboxes.get(spread.key(at), {})
        denials = [
            what
            for (key, way), what in inbox.items()
            if key == spread.key(sender) and isinstance(way, int) and isinstance(what, Denial)
        ]
        for denial in denials:
            end = at if denial.is_inbound else sender
            yield self._stop(
                denial, end, [(*setting, "route-map")] * denial.is_inbound, sender, at, spread
            )
        if not denials:
            is_wanted = (
                sender.vrf
                in self._routers[at.switch].bgp[at.vrf].rules.of(prefix.version).leaks_from
            )
            yield Stop(
                StopReason.NOT_PASSED_ON if is_wanted else StopReason.FAMILY_INACTIVE,
                at,
                (setting,),
                sender,
                at,
            )

    def _over_evpn(self, sender: Instance, at: Instance, spread: Spread) -> Iterator[Stop]:
        prefix = spread.announced.prefix
        assert prefix
        sent = self._tables.evpn.exported(
            sender, prefix, spread.bgp(sender), spread.stakes.get(sender)
        )
        if isinstance(sent, Denial):
            export = (*family_source(sender.vrf, prefix.version), "route-export", "to-evpn")
            settings: dict[StopReason, list[Path]] = {
                StopReason.NO_VNI: [("vrf", sender.vrf, "evpn")],
                StopReason.EVPN_OFF: [("evpn", "state"), ("nve", "vxlan", "state")],
                StopReason.SUPPRESSED: [],
                StopReason.DENIED: [(*export, "route-map")],
                StopReason.UNMATCHED: [(*export, "route-map")],
            }
            own = settings.get(sent.reason, [export])
            yield self._switched_off(self._stop(sent, sender, own, sender, at, spread))
        elif sent and not (vni := self._routers[at.switch].l3_vnis.get(at.vrf)):
            yield Stop(StopReason.NO_VNI, at, (("vrf", at.vrf, "evpn"),), sender, at)
        elif sent and vni:
            yield from self.not_taken_in(sent, sender, at, vni)

    def not_taken_in(self, sent: EvpnRoute, sender: Instance, at: Instance, vni: Vni) -> list[Stop]:
        """Why an EVPN route does not get into a VNI of another switch."""
        evpn = self._tables.evpn
        found = evpn.arrival(sent, at.switch, vni)
        if isinstance(found, Denial):
            targets = self._routers[at.switch].view.routing.route_targets
            own = [
                t.source
                for t in targets
                if t.imported and (t.vrf, t.vni) == (vni.vrf, None if vni.vrf else vni.number)
            ]
            sources = (
                own
                if found.reason is StopReason.NOT_IMPORTED
                else [("evpn", "state"), ("nve", "vxlan", "state")]
            )
            return [self._switched_off(Stop(found.reason, at, tuple(sources), sender, at, True))]
        if found and not found.route.is_hearsay:
            return []
        start, spread = Instance(at.switch), evpn.flood(sent)
        stops = self._search(start, spread) or self._refusals(start, spread)
        if stops and stops[0].reason is StopReason.NEXT_HOP_UNRESOLVED and sent.vtep:
            # The cause is whatever keeps the VTEP's address from that switch.
            for prefix in self._routers.holders.covering(RoutePrefix.of_one(sent.vtep))[:1]:
                stops = [*self.missing(stops[0].at, prefix), *stops]
            return [stop._replace(address=sent.vtep) for stop in stops]
        return stops
