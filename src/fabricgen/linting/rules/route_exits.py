"""Static routes, and the ways out of a VRF."""

from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.findings.phrases import listed
from fabricgen.linting.route_faults import (
    CHOICES,
    if_complete,
    one_for_each_cause,
    shortfall_fault,
    survey,
    suspicion,
)
from fabricgen.linting.route_phrases import vrf_phrase
from fabricgen.linting.rule import Fault, rule
from fabricgen.network.model import Network
from fabricgen.network.routing.answers import StopReason
from fabricgen.network.survey.idle_networks import idle_networks
from fabricgen.network.survey.probes import Shortfall
from fabricgen.nvue.views.bgp import family_source
from fabricgen.values.addresses import format_address
from fabricgen.values.groups import grouped


@rule("route-loop", Severity.ERROR)
def loop(network: Network) -> Iterator[Fault]:
    """Static routes send packets round in a circle.

    They pass over the same links until their TTL runs out. It is a warning where a default route
    brings back only the packets for addresses that are not in use.
    """
    switches = network.site.switches
    for own in grouped(
        survey(network).loops, lambda c: frozenset((a, r.prefix) for a, r in c.routes)
    ):
        address, routes = own[0]
        statics = [(a, r) for a, r in routes if r.protocol == "static"]
        if not statics:
            continue
        origins = {(a, r.prefix): switches[a.switch].origins.of(r.source) for a, r in statics}
        at, prefix = max(origins, key=lambda k: (k[1].length, origins[k].rank, origins[k].position))
        names = [place.switch for place, _ in routes]
        is_unused = len({route.prefix for _, route in routes}) > 1 and not any(
            network.routing.routers.subnets(prefix.of_one(address))
        )
        yield Fault(
            origins[at, prefix],
            (at.switch,),
            f"Packets for {format_address(address)}, in {prefix}, go round between"
            f" {listed(vrf_phrase(place) for place, _ in routes)}.",
            f"add a blackhole route for {prefix} where it ends"
            if is_unused
            else "correct the next hop",
            is_doubtful=is_unused,
            guess=if_complete(network, *names),
            suspicion=suspicion([], *names),
        )


@rule("route-static-unresolved", Severity.WARNING)
def static_unresolved(network: Network) -> Iterator[Fault]:
    """Nothing resolves the next hop of a static route.

    The route is not installed, or its packets get no answer to ARP.
    """
    for name, hop, is_on_link in survey(network).dead_ends:
        via = format_address(hop.address) if hop.address else hop.interface
        reason = "is no interface of the switch"
        if is_on_link:
            reason = "is not an address of the switch at the far end of that link"
        elif hop.address and network.routing.routers[name].holder(hop.via_vrf, hop.address):
            reason = "is its own address"
        elif hop.address:
            reason = f"is on no subnet of {hop.interface}" if hop.interface else "nothing resolves"
        if not if_complete(network, name):
            yield Fault(
                network.site.switches[name].origins.of(hop.source),
                (name,),
                f"{name} has a route to {hop.prefix} via {via}, which {reason}.",
                "use the neighbor's address on a subnet of this VRF",
                suspicion=suspicion([], name),
            )


@rule("route-network-unowned", Severity.WARNING)
def network_unowned(network: Network) -> Iterator[Fault]:
    """A BGP `network` is a prefix that the switch has no address or static route in.

    BGP advertises a network only while the switch has a route for it, so the prefix is mistyped
    or was copied from another switch.
    """
    if not (network.site.is_read and network.site.switches):
        return
    found = survey(network)
    # Where the prefix that was meant is missed elsewhere, that is the finding.
    stops = (stop for each in (*found.tunnels, *found.subnets) for stop in each.stops[:1])
    told = {stop.at for stop in stops if stop.reason is StopReason.NOT_ADVERTISED}
    for router in network.routing.routers.values():
        for at, prefix, source in idle_networks(router):
            if at not in told and not if_complete(network, at.switch):
                yield Fault(
                    router.switch.origins.key(source),
                    (at.switch,),
                    f"{vrf_phrase(at)} has the network {prefix}, and no address or static route"
                    " in it.",
                    "correct the prefix, or add a static route for it",
                    suspicion=suspicion([], at.switch, rules=("mlag-wrong-backup",)),
                )


@rule("route-exit-unshared", Severity.WARNING)
def exit_unshared(network: Network) -> Iterator[Fault]:
    """A switch has a way out of a VRF, and the VRF's other leaves cannot learn it.

    The way is a static route or a BGP neighbor outside the fabric. Only the hosts of that switch
    can use it.
    """
    found = survey(network)
    for at, version, neighbor, others in found.unshared_peers:
        source = (*family_source(at.vrf, version), "route-export", "to-evpn")
        peer = neighbor.peering.name if neighbor.peering else neighbor.switch
        yield Fault(
            network.site.switches[at.switch].origins.of(source),
            (at.switch,),
            f"What {vrf_phrase(at)} learns from {peer} does not reach"
            f" {listed(other.switch for other in others)}, since it is not exported to EVPN.",
            "enable `route-export to-evpn` in its address family",
            suspicion=suspicion([], at.switch),
        )

    def fault(each: Shortfall) -> Fault:
        switch = network.site.switches[each.goal.switch]
        effect = (
            f"{switch.name} has a static route to {each.prefix}, and"
            f" {vrf_phrase(each.source)} has no way there."
        )
        return shortfall_fault(network, each, effect, "it", switch.origins.device)

    # A rule that denies the route was written for it.
    omissions = set(CHOICES) - {StopReason.DENIED}
    kept = (each for each in found.kept_routes if each.stops[0].reason in omissions)
    yield from one_for_each_cause(kept, fault)
