"""The `network` lines of BGP for which a switch has no route."""

from collections.abc import Iterator

from fabricgen.network.routing.answers import Instance
from fabricgen.network.routing.router import Router
from fabricgen.nvue.tree import Path
from fabricgen.values.route_prefixes import RoutePrefix


def idle_networks(router: Router) -> Iterator[tuple[Instance, RoutePrefix, Path]]:
    """Each that overlaps none of its VRF's own routes. OSPF may bring any, so it is left alone."""
    for vrf, process in router.bgp.items():
        if not process.networks or vrf in router.ospf or router.doubt(vrf):
            continue
        own = {p for p, addresses in router.connected.items() for a in addresses if a.vrf == vrf}
        own |= {p for p, hops in router.static.items() for hop in hops if hop.vrf == vrf}
        for prefix, network in process.networks.items():
            if prefix in own or not prefix.length:
                continue
            if not any(prefix.covers(p) or (p.length and p.covers(prefix)) for p in own):
                yield Instance(router.name, vrf), prefix, network.source
