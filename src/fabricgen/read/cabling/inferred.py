"""Infers cables from the addresses and descriptions in the configs."""

from collections import defaultdict
from collections.abc import Iterator

from fabricgen.catalog.switches import parse_port_name
from fabricgen.site.listed import ListedCable, ListedEnd
from fabricgen.site.model import Site
from fabricgen.values.addresses import Prefix

_POINT_TO_POINT = (2, 4)


def inferred_links(site: Site) -> Iterator[ListedCable]:
    """Two ports that are alone in a point-to-point subnet, or that route over a /64."""
    subnets: dict[Prefix, list[tuple[ListedEnd, Prefix]]] = defaultdict(list)
    for plug, prefix in _addressed(site):
        if prefix.size in _POINT_TO_POINT or (prefix.length == 64 and _routes(site, plug, prefix)):
            subnets[prefix.subnet].append((plug, prefix))
    for ends in (ends for ends in subnets.values() if len(ends) == 2):
        (a, a_address), (b, b_address) = ends
        # Tenants may reuse a subnet, and then two leaves have the same end of it.
        if a.device != b.device and a_address != b_address and a.device in site.switches:
            yield ListedCable(a, b, None)


def _routes(site: Site, plug: ListedEnd, prefix: Prefix) -> bool:
    """IPv6 gives a link a whole /64, so only a session or OSPF on it tells it from a LAN."""
    view = switch.view if (switch := site.switches.get(plug.device)) else None
    return view is not None and any(
        own.prefix == prefix and own.interface in view.routing_links for own in view.addresses
    )


def described_links(site: Site) -> Iterator[ListedCable]:
    """From each port whose description names another. These may be stale, so prove no fault."""
    for name, switch in site.switches.items():
        for port, text in switch.view.links.descriptions().items():
            match str(text).split():
                case [far, far_port] if far in site.switches and parse_port_name(far_port):
                    yield ListedCable(ListedEnd(name, port), ListedEnd(far, far_port), None)


def _addressed(site: Site) -> Iterator[tuple[ListedEnd, Prefix]]:
    for name, switch in site.switches.items():
        for address in switch.view.addresses:
            if parse_port_name(port := address.interface.partition(".")[0]):
                yield ListedEnd(name, port), address.prefix
    for name, host in site.hosts.items():
        for interface in (each for each in host.interfaces if each.kind == "ethernet"):
            yield from (
                (ListedEnd(name, interface.name, "host"), own) for own in interface.addresses
            )
