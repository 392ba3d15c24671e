"""The MTUs of the hops between hosts, with and without VXLAN."""

from collections.abc import Container, Iterator

from fabricgen.findings import Severity
from fabricgen.host.effective import FULL_PATH_MTU_NEEDS
from fabricgen.linting.mtus import (
    LARGEST_MTU,
    Mtu,
    squeeze,
)
from fabricgen.linting.rule import Fault, rule, shared_by_rules
from fabricgen.linting.rules.mtu_links import is_mismatched, mismatched_ports, oversized_hosts
from fabricgen.network.adjacencies import LinkEnd
from fabricgen.network.attachments import Attachment, HostInterface
from fabricgen.network.crossings import Crossing, is_tunnelled
from fabricgen.network.domains import interfaces_by_tag
from fabricgen.network.model import Network
from fabricgen.network.packet_sizes import VXLAN_OVERHEAD
from fabricgen.network.ports import End, PortSettings
from fabricgen.nvue.views.switch import SwitchView
from fabricgen.site.model import Switch


def _host_mtus(network: Network, only_tunnelled: bool = False) -> dict[str, list[Mtu]]:
    """For each fabric, one Ethernet host interface of each MTU."""
    samples: dict[str, dict[int, HostInterface]] = {}
    for each in network.attachments.interfaces:
        if each.attachments and (not only_tunnelled or any(map(is_tunnelled, each.attachments))):
            samples.setdefault(each.interface.fabric, {}).setdefault(each.mtu, each)
    return {fabric: [*map(Mtu.of_host, sizes.values())] for fabric, sizes in samples.items()}


_all_host_mtus = shared_by_rules(_host_mtus)


def _fabric_ports_below(network: Network, fabric: str, size: int) -> Iterator[tuple[End, str]]:
    """Those that larger packets may meet, each with the guess that they do."""

    def is_smaller(port: PortSettings) -> bool:
        return port.fabric == fabric and port.between_switches and port.mtu < size

    for end in network.ports.where(is_smaller):
        crossing = network.packet_sizes.crossing(end)
        if crossing and (end.device.name, end.port) not in mismatched_ports(network):
            yield end, "" if crossing is Crossing.SHOWN else f"such packets cross {end}"


def _first_hops(network: Network, each: HostInterface, end: Attachment) -> Iterator[LinkEnd]:
    """Beyond its port: a host's subinterface and its VLAN's gateway, on whichever switch."""
    if end.tag and (name := interfaces_by_tag(end.leaf.view, end.port).get(end.tag)):
        yield LinkEnd(end.leaf, name)
    if end.local and end.interface:
        yield LinkEnd(end.leaf, end.interface)
    elif end.local and (gateways := each.interface.gateways):
        for router in network.segments.routers(end.local):
            owned = router.switch.view.prefixes.get(router.interface, ())
            yield from [router] if any(own.address in gateways for own in owned) else ()


def _is_discovered(network: Network, hop: End) -> bool:
    """Whether a router can tell the senders of this hop's MTU, and RoCE's packets fit anyway."""
    has_tunnels, has_roce = _carried(network)
    is_routed = hop.view and hop.view.logical(hop.port) not in hop.view.bridge_ports
    fits = hop.settings.mtu >= FULL_PATH_MTU_NEEDS or not has_roce
    return bool(is_routed and fits and not has_tunnels)


@shared_by_rules
def _carried(network: Network) -> tuple[bool, bool]:
    """Whether the site has VXLAN, and whether it has RoCE."""
    has_tunnels = any(view.routing.is_vtep for view in network.views.values())
    return has_tunnels, bool(network.roce_paths.running or network.roce_paths.hosted)


@rule("mtu-path-too-small", Severity.ERROR)
def path_too_small(network: Network) -> Iterator[Fault]:
    """A hop between hosts has a smaller MTU than they do.

    RoCE takes its packet size from the host's own MTU, and never learns of a smaller one.
    """

    def fault(host: Mtu, hop: Mtu) -> Fault:
        message = f"{hop} has MTU {hop.size}, and {host} sends packets of {host.size} through it."
        return squeeze(host, hop, message)

    host_mtus, is_read = _all_host_mtus(network), network.site.is_read
    for fabric, hosts in host_mtus.items():
        for host in (h for h in hosts if (h.device, h.size) not in oversized_hosts(network)):
            for hop, guess in _fabric_ports_below(network, fabric, host.size):
                is_told = is_read and not guess and _is_discovered(network, hop)
                guess = "path MTU discovery fails" if is_told else guess
                yield fault(host, Mtu.of_end(hop))._replace(guess=guess)
    for each in network.attachments.interfaces:
        for end in (end for end in each.attachments if end.takes_tag):
            for switch, name in _first_hops(network, each, end):
                if switch.view.mtu(name) < each.mtu and not is_mismatched(network, each):
                    yield fault(Mtu.of_host(each), Mtu.of_switch(switch, name))
    tunnelled = _host_mtus(network, only_tunnelled=True) if is_read else host_mtus
    for switch, view in network.switches():
        for host in tunnelled.get(switch.fabric, ()):
            if host.size > view.vxlan_mtu and not (is_read and host.size > LARGEST_MTU):
                origin = switch.origins.of(view.VXLAN_MTU_SOURCE)
                is_met = not is_read or network.packet_sizes.enter(
                    switch, view.vxlan_mtu + VXLAN_OVERHEAD
                )
                narrow = fault(host, Mtu(view.vxlan_mtu, switch.name, "VXLAN", origin))
                yield narrow._replace(guess="" if is_met else f"such packets go to {switch.name}")


def _is_rail_port(end: End, view: SwitchView, name: str) -> bool:
    """A routed RoCE port with the uplinks' MTU: that is the switch's, and not the host's."""
    has_roce = bool(end.settings.qos and end.settings.qos.mode != "off")
    if not has_roce or name in view.bridge_ports or name in view.routing_links:
        return False
    return any(view.mtu(link) == view.mtu(name) for link in view.routing_links)


def _tenant_mtus(end: End, known: Container[int | None]) -> Iterator[Mtu]:
    """The other MTUs that were set on a port or its subinterfaces, where they carry tenants."""
    if (view := end.view) and isinstance(end.device, Switch):
        for name in (view.logical(end.port), *view.subinterfaces(end.port)):
            if view.configured_mtu(name) in known or _is_rail_port(end, view, name):
                continue
            is_bridged = view.vlans(name) and view.kind(name) != "peerlink"
            if is_bridged or view.vrf(name) not in ("default", "mgmt"):
                yield Mtu.of_switch(end.device, name)


@rule("mtu-vxlan-overhead", Severity.ERROR)
def vxlan_overhead(network: Network) -> Iterator[Fault]:
    """The underlay has no room for the 50 bytes that VXLAN adds.

    A VTEP does not fragment, so a host's largest packets vanish between the leaves.
    """
    vteps = {switch.fabric for switch, view in network.switches() if view.routing.is_vtep}
    is_read = network.site.is_read
    hosts = _host_mtus(network, only_tunnelled=True) if is_read else _all_host_mtus(network)
    entering = {
        fabric: [m for m in mtus if (m.device, m.size) not in oversized_hosts(network)]
        for fabric, mtus in hosts.items()
    }
    # Where no host is known, a port's MTU counts if someone chose it.
    hosted = {mtu.size for mtus in entering.values() for mtu in mtus}
    for end in network.ports.where(lambda port: not (port.is_peer_known or port.between_switches)):
        sources = entering.setdefault(end.settings.fabric, [])
        sources += _tenant_mtus(end, {None, *[LARGEST_MTU] * is_read, *(s.size for s in sources)})
    for fabric, sources in entering.items():
        for source in sources if fabric in vteps else ():
            needed = source.size + VXLAN_OVERHEAD
            for end, guess in _fabric_ports_below(network, fabric, needed):
                hop, view = Mtu.of_end(end), end.view
                if is_read and view and view.logical(end.port) in view.bridge_ports:
                    if not any(svi in view.routing_links for svi in view.svis.values()):
                        continue  # A trunk carries the hosts' own frames, and no tunnel.
                    guess = f"VXLAN crosses {end}"
                if is_read and source.size not in hosted:
                    guess = f"a host on {source} fills its MTU"
                message = (
                    f"A packet of {source.size} from {source} is {needed} inside VXLAN, and {hop}"
                    f" has MTU {hop.size}."
                )
                yield squeeze(source, hop, message, VXLAN_OVERHEAD)._replace(guess=guess)
