"""The MTUs of routers that meet over a VLAN or a subinterface."""

from collections import Counter
from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.findings.positions import Origin
from fabricgen.linting.mtus import BRIDGE_TAKES_SMALLEST, if_default
from fabricgen.linting.rule import Fault, rule, undo
from fabricgen.network.adjacencies import LinkEnd
from fabricgen.network.domains import domain_of
from fabricgen.network.model import Network
from fabricgen.values.qos import Setting


def _origin(end: LinkEnd) -> Origin:
    view = end.switch.view
    return end.switch.origins.of(*view.sources(view.mtu_giver(end.interface), Setting.MTU))


def _differs_on_cable(network: Network, end: LinkEnd) -> bool:
    """Whether its MTU is that of a port which `mtu-link-mismatch` reports."""
    view, link_at = end.switch.view, network.segments.wiring.link_at
    links = (link_at(end.switch.name, p) for p in view.members(view.mtu_giver(end.interface)))
    return any(
        (far := network.views.get(link.far_device)) and far.mtu(link.far_port) != end.mtu
        for link in filter(None, links)
    )


def _guess(network: Network, odd: LinkEnd, peer: LinkEnd, is_stuck: bool) -> str:
    for switch, name in (odd, peer):
        giver = switch.view.mtu_giver(name)
        if giver != name and name in switch.view.svis.values():
            return BRIDGE_TAKES_SMALLEST
        if guess := if_default(switch, giver):
            return guess
    size = min(odd.mtu, peer.mtu)
    is_idle = not is_stuck and network.packet_sizes.never_exceed(odd.switch.fabric, size)
    return f"something sends packets over {size}, which no host does" if is_idle else ""


def _narrow_hops(network: Network, near: LinkEnd, far: LinkEnd) -> Iterator[Fault]:
    switches = network.site.switches
    for hop in network.segments.ways(domain_of(*near), domain_of(*far))[1:-1]:
        for link in hop:
            port = LinkEnd(switches[link.device], link.port)
            if port.mtu < near.mtu and not _differs_on_cable(network, port):
                message = f"{port} has MTU {port.mtu}, and lies between {near} and {far}"
                hint = f"raise both ends of its cable to {near.mtu}"
                yield Fault(_origin(port), (link.device,), f"{message}, with {near.mtu}.", hint)


@rule("mtu-neighbor-mismatch", Severity.ERROR)
def neighbor_mismatch(network: Network) -> Iterator[Fault]:
    """BGP or OSPF neighbors on a VLAN or a subinterface differ in their MTU.

    OSPF forms no adjacency unless the smaller end has `mtu-ignore`, and large packets are dropped
    in any case. A smaller link between the bridges that join the two is reported too.
    """
    has_any = any(
        view.svis or view.table.layer_2 or view.has_subinterfaces for view in network.views.values()
    )
    pairs = network.sessions.over_vlans if has_any else []
    counts = Counter(end.mtu for end in {end for pair in pairs for end in pair})

    def oddness(end: LinkEnd) -> tuple[object, ...]:
        view = end.switch.view
        is_set = bool(view.configured_mtu(view.mtu_giver(end.interface)))
        return max(_origin(end).rank, 1), is_set, -counts[end.mtu], -end.mtu

    for near, far in pairs:
        if near.mtu == far.mtu:
            yield from _narrow_hops(network, near, far)
        elif not any(_differs_on_cable(network, end) for end in (near, far)):
            peer, odd = sorted((near, far), key=oddness)
            giver = odd.switch.view.mtu_giver(odd.interface)
            taken = f" from {giver}" * (giver != odd.interface)
            is_stuck = near.runs_ospf and far.runs_ospf and near.ospf_refuses_mtu(far)
            effect = "OSPF forms no adjacency" if is_stuck else "Larger packets are dropped"
            message = f"{odd} has MTU {odd.mtu}{taken}, but its neighbor {peer} has {peer.mtu}."
            origin, names = _origin(odd), (odd.switch.name, peer.switch.name)
            hint = undo(origin, f"give both MTU {peer.mtu}")
            guess = _guess(network, odd, peer, is_stuck) if network.site.is_read else ""
            yield Fault(origin, names, f"{message} {effect}.", hint, guess=guess)
