"""Where a frame goes within a broadcast domain: over trunks, or through a layer 2 VNI."""

from collections.abc import Iterator
from typing import NamedTuple

from fabricgen.network.domains import LocalDomain
from fabricgen.network.routing.answers import Doubt, Unknown
from fabricgen.network.routing.best_path import Candidate
from fabricgen.network.routing.packet_acls import PacketAcls
from fabricgen.network.routing.places import (
    Ending,
    EndingKind,
    InTunnel,
    OnLink,
    Onward,
    Target,
    Whereabouts,
)
from fabricgen.network.routing.tables import Tables
from fabricgen.nvue.tree import Path
from fabricgen.nvue.views.acl import Direction
from fabricgen.nvue.views.switch import Address
from fabricgen.values.route_prefixes import RoutePrefix


class _Receiver(NamedTuple):
    """A host's port, or a switch's routed interface, that has the address."""

    local: LocalDomain
    to: Whereabouts | Ending
    interface: str | None
    direction: Direction


class FrameForwarder:
    """For the frames to one target. `subnets` are the switches' addresses on its subnet."""

    def __init__(
        self, tables: Tables, target: Target, acls: PacketAcls, subnets: list[tuple[str, Address]]
    ) -> None:
        self._tables, self._target, self._acls, self._subnets = tables, target, acls, subnets
        self._routers, self._segments = tables.routers, tables.segments

    def moves(self, place: OnLink) -> Iterator[Onward]:
        local, address, _ = place
        domain, segments = self._segments.bridged(local), self._segments
        ports = self._target.ports if address == self._target.address else ()
        owners = [] if ports else self._tables.owners(address)
        receivers = [
            _Receiver(each, Ending(EndingKind.ARRIVES, place, each.switch), port, "outbound")
            for each, port in ports
        ]
        live = [
            _Receiver(each, at, name, "inbound")
            for each, at, name in owners
            if name not in segments.down(at.switch)
        ]
        # An anycast gateway is on every leaf, and the one on this switch answers.
        receivers += [each for each in live if each.local == local] or live
        near = [each for each in receivers if each.local == local]
        near = near or [each for each in receivers if each.local in domain]
        if not near and owners and local.interface:
            facing = self._tables.feeds.facing(self._routers[local.switch], local.interface)
            ends = {(end.switch.name, end.interface) for end in facing}
            near = [each for each in receivers if (each.local.switch, each.interface) in ends]
        for goal, to, interface, direction in near:
            trunks = self._acls.trunk_ports(local, goal) if self._acls.are_on else ()
            points = [*trunks, (goal.switch, interface, direction)]
            yield self._acls.past(Onward(to, None, interface, (local, goal)), place, points)
        if near:
            return
        goals = [each.local for each in receivers]
        tunnels = [] if place.is_from_tunnel else list(self._tunnels(place, domain, goals))
        if tunnels:
            yield from [move for move in tunnels if not isinstance(move.to, Ending)] or tunnels[:1]
        else:
            yield Onward(self._unanswered(place, bool(ports or owners), goals))

    def _unanswered(self, place: OnLink, is_placed: bool, goals: list[LocalDomain]) -> Ending:
        switch, segments = place.local.switch, self._segments
        is_open = self._routers.is_unplanned(switch) and segments.is_open(place.local)
        source: Path = (
            ("interface", place.local.interface) if place.local.interface else ("bridge", "domain")
        )
        unseen = Doubt(Unknown.UNSEEN_PEER, switch, source)
        # Tenants may reuse addresses, so one that a switch has elsewhere proves nothing.
        is_elsewhere = (
            is_placed and not self._target.ports and not self._is_of_this_subnet(place, goals)
        )
        if is_placed and not is_elsewhere:
            doubt = unseen if is_open and any(map(segments.is_open, goals)) else None
            return Ending(EndingKind.NO_NEIGHBOR, place, switch, doubt=doubt)
        has_subnet = any(name == switch for name, _ in self._subnets)
        if has_subnet and place.address == self._target.address:
            return Ending(EndingKind.ARRIVES, place, switch)
        # An outside router may bring it back, but is not taken to join two of our VRFs.
        vrfs = self._vrfs(place.local)
        may_return = any(own.vrf in vrfs for _, own in self._subnets)
        return Ending(EndingKind.LEAVES, place, switch, doubt=unseen if may_return else None)

    def _vrfs(self, local: LocalDomain) -> set[str]:
        return {
            end.switch.view.vrf(end.interface) for end in self._segments.wiring.routers([local])
        }

    def _is_of_this_subnet(self, place: OnLink, goals: list[LocalDomain]) -> bool:
        own = self._vrfs(place.local)
        return not (goals and own) or any(own & self._vrfs(goal) for goal in goals)

    def _tunnels(
        self, place: OnLink, domain: list[LocalDomain], goals: list[LocalDomain]
    ) -> Iterator[Onward]:
        """From the nearest VTEP of a VLAN, to those of the VLANs that have the address."""
        routers, evpn = self._routers, self._tables.evpn
        # The domain's order is that of whichever switch was asked first.
        vlans = (place.local, *domain)
        vteps = (each for each in vlans if each.vlan in routers[each.switch].l2_vnis)
        if not (near := next(vteps, None)):
            return
        router, ways = routers[near.switch], (place.local, near)
        own = router.l2_vnis[near.vlan or 0]
        for far in dict.fromkeys(each for goal in goals for each in self._segments.bridged(goal)):
            other = routers[far.switch]
            if not (vni := other.l2_vnis.get(far.vlan or 0)) or vni.number != own.number:
                continue
            # Either is enough: unknown MACs are flooded, and ARP is answered from type 2 routes.
            host = RoutePrefix.of_one(place.address)
            routes = (
                evpn.of_vlan(far.switch, vni, "imet"),
                evpn.of_vlan(far.switch, vni, "macip", host),
            )
            paths = (evpn.arrival(each, near.switch, own) for each in routes if other.has_evpn)
            known = [path.route for path in paths if isinstance(path, Candidate)]
            doubt = other.doubt("default") or router.doubt("default")
            if not (other.view.overlay.has_evpn or router.view.overlay.has_evpn):
                doubt = Doubt(Unknown.UNMODELLED, near.switch, ("nve", "vxlan", "flooding"))
            if other.vtep and any(not route.is_hearsay for route in known):
                doubt = None if any(not route.doubt for route in known) else known[0].doubt
                doubt = doubt or router.tunnel_doubt or other.tunnel_doubt
                out = OnLink(far, place.address, is_from_tunnel=True)
                tunnel = InTunnel(near.switch, other.vtep, vni.number, out)
                yield Onward(tunnel, bridged=ways, doubt=doubt)
            else:
                doubt = known[0].doubt if known else doubt
                here = OnLink(near, place.address)
                ending = Ending(EndingKind.NO_TUNNEL, here, near.switch, doubt=doubt, far=far)
                yield Onward(ending, bridged=ways)
