"""Why a cable between two switches has no BGP session and no OSPF adjacency."""

from collections.abc import Iterator

from fabricgen.network.adjacencies import Break, BreakReason, LinkEnd, facing_interfaces
from fabricgen.network.outages import link_fault
from fabricgen.network.topology import Link
from fabricgen.site.model import Site


def is_routing_unknown(site: Site, switch: str) -> bool:
    """Whether the files leave open how a switch routes."""
    known = site.switches.get(switch)
    return not known or (site.is_unplanned(known.fabric) and not known.view.forwarding.has_routing)


def _bgp_breaks(near: LinkEnd, far: LinkEnd | None, is_far_known: bool) -> Iterator[Break | None]:
    """For each of the near end's sessions in the default VRF, why it fails, or None."""
    for speaker, answer in (s for s in near.sessions(far) if s[0].peering.vrf == "default"):
        if far and answer:
            ways = (near, far, speaker, answer), (far, near, answer, speaker)
            found = (Break(why, x, y, a, b) for x, y, a, b in ways if (why := a.failure(b)))
            yield next(found, None)
        elif not speaker.peering.terms.is_on:
            yield Break(BreakReason.NO_BGP, near, far, speaker)
        elif far and is_far_known:
            yield Break(BreakReason.NO_BGP, far, near)
        else:
            yield None


def _routing_break(near: LinkEnd, far: LinkEnd | None, judged: list[LinkEnd]) -> Break | None:
    """Either protocol will do. Only the `judged` ends can be at fault."""
    ways = [(x, y) for x, y in ((near, far), (far, near)) if x and x in judged]
    breaks = [each for x, y in ways for each in _bgp_breaks(x, y, y in judged)]
    if None in breaks:
        return None
    if not (without_ospf := [way for way in ways if not way[0].runs_ospf]):
        if far and near.ospf_differences(far):
            return Break(BreakReason.OSPF_DIFFERS, near, far)
        return (
            Break(BreakReason.SUBNETS_DIFFER, near, far)
            if far and near.subnets_apart(far)
            else None
        )
    if refused := next((b for b in breaks if b and b.failure is not BreakReason.NO_BGP), None):
        return refused
    if len(without_ospf) < len(ways):
        return Break(BreakReason.NO_OSPF, *without_ospf[0])
    idle = next(filter(None, breaks), Break(BreakReason.NO_BGP, *ways[0]))
    routing, sessions = idle.near.switch.view.routing, idle.near.switch.view.sessions
    uses_ospf = routing.ospf_links or (routing.is_internal and not sessions.unnumbered)
    return idle._replace(failure=BreakReason.NO_OSPF) if uses_ospf else idle


def break_on(site: Site, link: Link) -> Break | None:
    """Why no session or adjacency of the default VRF runs over a link, under any tag."""
    return link_fault(site.switches, link) or _no_adjacency(site, link)


def _no_adjacency(site: Site, link: Link) -> Break | None:
    plugs = (link.device, link.port), (link.far_device, link.far_port)
    ends = [LinkEnd(site.switches[name], port) for name, port in plugs if name in site.switches]
    judged = [
        switch
        for switch, port in ends
        if not is_routing_unknown(site, switch.name)
        or switch.view.logical(port) in switch.view.bridge_ports
    ]
    if not judged:
        return None
    (a, port), found = ends[0], None
    b, far_port = ends[1] if len(ends) == 2 else (None, "")
    for ours, theirs in facing_interfaces(a, port, b, far_port):
        near, far = LinkEnd(a, ours), LinkEnd(b, theirs) if b else None
        known = [end for end in (near, far) if end and end.switch in judged]
        if not (broken := _routing_break(near, far, known)):
            return None
        # The tag on which routing is set up says most. A peer link routes on its subinterface.
        if not found or any(end.interface in end.switch.view.routing_links for end in known):
            found = broken
    return found
