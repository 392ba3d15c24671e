"""Whether VTEPs and host subnets reach each other, by the routes that the configs give."""

from collections.abc import Iterator
from functools import partial
from itertools import filterfalse

from fabricgen.findings import Severity
from fabricgen.linting.route_faults import (
    CHOICES,
    if_complete,
    one_for_each_cause,
    shortfall_fault,
    survey,
    suspicion,
    unless_meant,
)
from fabricgen.linting.route_phrases import ending_phrase, sentence, vrf_phrase
from fabricgen.linting.rule import Fault, rule, shared_by_rules
from fabricgen.network.model import Network
from fabricgen.network.routing.answers import StopReason
from fabricgen.network.routing.places import EndingKind
from fabricgen.network.survey.black_holes import BlackHole
from fabricgen.network.survey.probes import Shortfall
from fabricgen.nvue.views.routing import RoutingView
from fabricgen.values.addresses import format_address

_TO_REACH = "the two are meant to reach each other"
_TO_BE_REACHED = "those hosts are meant to reach it"


def _is_choice(found: Shortfall) -> bool:
    return bool(found.stops) and found.stops[0].reason in CHOICES


def _without_loops(network: Network, shortfalls: list[Shortfall]) -> Iterator[Shortfall]:
    """`route-loop` has the line for the packets that a static route sends round."""
    looping = {route.prefix for each in survey(network).loops for _, route in each.routes}
    for found in shortfalls:
        is_round = found.ending and found.ending.kind is EndingKind.LOOPS and not found.stops
        if not (is_round and any(prefix.covers(found.prefix) for prefix in looping)):
            yield found


def _is_in_underlay(found: Shortfall) -> bool:
    """A default route takes packets to a VTEP, but does not resolve its EVPN routes."""
    return not found.vni or bool(found.stops and not found.stops[0].is_evpn)


def _tunnel_fault(network: Network, found: Shortfall) -> Fault:
    goal, source = network.site.switches[found.goal.switch], found.source.switch
    routers = network.routing.routers
    if found.vni and not _is_in_underlay(found):
        effect = f"{source} gets no EVPN route from {goal.name} for VNI {found.vni.number}."
        origin = goal.origins.of(found.vni.source)
        fault = shortfall_fault(network, found, effect, "these routes", origin)
        return unless_meant(network, fault, _TO_REACH) if _is_choice(found) else fault
    address = format_address(routers[goal.name].vtep or 0)
    effect = f"{source} cannot reach {address}, the VTEP of {goal.name}."
    origin = goal.origins.of(RoutingView.VTEP_SOURCE)
    fault = shortfall_fault(network, found, effect, str(found.prefix), origin)
    # Gateways between sites filter EVPN, and the VTEPs behind them need not meet.
    is_divided = routers.has_evpn_policy and any(stop.receiver for stop in found.stops[:1])
    return unless_meant(network, fault, _TO_REACH) if is_divided else fault


@rule("route-vtep-unreachable", Severity.ERROR)
def vtep_unreachable(network: Network) -> Iterator[Fault]:
    """A VTEP has no way to another with which it shares a VNI or a route target.

    No traffic passes between their hosts. The finding is at the line that stops the route to the
    VTEP's address, or the packets.
    """
    own = filter(_is_in_underlay, _without_loops(network, survey(network).tunnels))
    return one_for_each_cause(own, partial(_tunnel_fault, network))


@rule("route-evpn-dropped", Severity.ERROR)
def evpn_dropped(network: Network) -> Iterator[Fault]:
    """The EVPN routes of a VLAN do not get from one of its VTEPs to another.

    The VLAN's hosts on the two switches do not hear each other. A route map that stops them may
    be meant, and is a warning.
    """
    tunnels = survey(network).tunnels
    unreached = {found.goal.switch for found in tunnels if _is_in_underlay(found)}

    def is_news(found: Shortfall) -> bool:
        """Nobody reaches the sessions of a VTEP whose loopback is missing from the underlay."""
        is_mute = all(s.reason is StopReason.SESSION_UNREACHABLE for s in found.stops[:1])
        return not (is_mute and {found.source.switch, found.goal.switch} & unreached)

    own = (found for found in tunnels if not _is_in_underlay(found) and is_news(found))
    return one_for_each_cause(own, partial(_tunnel_fault, network))


@shared_by_rules
def _cut_subnets(network: Network) -> list[Shortfall]:
    """Without those that fail with their tunnel, or that nothing was ever meant to join."""
    cut = {at.switch for found in survey(network).tunnels for at in (found.source, found.goal)}

    def is_news(found: Shortfall) -> bool:
        ending, stop = found.ending, found.stops[0] if found.stops else None
        is_outer = (ending and ending.vtep) or (stop and (stop.is_evpn or stop.address))
        if is_outer and {found.source.switch, found.goal.switch} & cut:
            return False
        is_apart = ending and ending.kind is EndingKind.NO_ROUTE
        return bool(stop or not is_apart)

    return list(filter(is_news, _without_loops(network, survey(network).subnets)))


def _is_swallowed(found: Shortfall) -> bool:
    """Whether a route that discards is at fault, and not one that is missing."""
    is_discarded = found.ending and found.ending.kind is EndingKind.DISCARDED
    return bool(is_discarded) and all(s.reason is StopReason.SUPPRESSED for s in found.stops[:1])


def _subnet_fault(network: Network, found: Shortfall) -> Fault:
    source, goal, prefix = found[:3]
    router = network.routing.routers[goal.switch]
    effect = f"The hosts of {vrf_phrase(source)} cannot reach {prefix} on {goal.switch}."
    origin = router.switch.origins.of(router.connected[prefix][0].source)
    return shortfall_fault(network, found, effect, "that subnet", origin)


@rule("route-subnet-unreachable", Severity.ERROR)
def subnet_unreachable(network: Network) -> Iterator[Fault]:
    """A host subnet cannot be reached from another switch that has hosts in its VRF.

    The finding is at the line that stops its route. A subnet that is not advertised, or that
    policy filters, may be kept local on purpose, and is a warning.
    """
    routers = network.routing.routers

    def fault(found: Shortfall) -> Fault:
        own = _subnet_fault(network, found)
        near, far = routers[found.source.switch], routers[found.goal.switch]
        # A VRF without a VNI is local, and an MLAG pair's leaves take none of each other's routes.
        is_local = any(stop.reason is StopReason.NO_VNI for stop in found.stops[:1])
        is_meant = _is_choice(found) or is_local or bool(near.vtep and near.vtep == far.vtep)
        return unless_meant(network, own, _TO_BE_REACHED) if is_meant else own

    return one_for_each_cause(filterfalse(_is_swallowed, _cut_subnets(network)), fault)


@rule("route-black-hole", Severity.ERROR)
def black_hole(network: Network) -> Iterator[Fault]:
    """An aggregate or a blackhole route draws the packets for a host subnet, and discards them.

    This happens where two switches advertise one `summary-only` aggregate, and each has only a
    part of it. A static blackhole route may be meant, and is a warning. So is a static route that
    leads nowhere for a part of a subnet, unless it cuts off a known host. One for a single address
    that no known host has is taken to be meant.
    """

    def fault(found: Shortfall) -> Fault:
        own = _subnet_fault(network, found._replace(stops=[]))
        is_static = bool(found.ending and "static" in found.ending.source)
        own = own._replace(hint="narrow this to the subnets that the switch has a route to")
        return unless_meant(network, own, _TO_BE_REACHED) if is_static else own

    yield from one_for_each_cause(filter(_is_swallowed, _cut_subnets(network)), fault)
    # `route-static-unresolved` has the line for a next hop that nobody has.
    dead = {(each.switch, each.hop.vrf, each.hop.prefix) for each in survey(network).dead_ends}
    for hole in survey(network).black_holes:
        if hole.host or (*hole.at, hole.route.prefix) not in dead:
            yield _partial_fault(network, hole)


def _partial_fault(network: Network, hole: BlackHole) -> Fault:
    at, route, subnet, source, address, ending, host = hole
    effect = (
        f"cannot reach {host} at {format_address(address)}"
        if host
        else f"lose packets for {route.prefix}, a part of {subnet.prefix} on {subnet.at.switch}"
    )
    cause = sentence(ending_phrase(ending, address))
    fault = Fault(
        network.site.switches[at.switch].origins.of(route.source),
        (at.switch,),
        f"The hosts of {vrf_phrase(source)} {effect}. {cause}.",
        "remove this route, or narrow it to addresses that no host has",
        guess=if_complete(network, at.switch, source.switch),
        suspicion=suspicion([], at.switch),
    )
    return fault if host else unless_meant(network, fault, "a host has an address in that part")
