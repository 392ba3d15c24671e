"""The cables that the configs give away, by their addresses or their descriptions."""

from collections import defaultdict
from collections.abc import Iterator

from fabricgen.addresses import Prefix
from fabricgen.catalog.switches import parse_port_name
from fabricgen.read.cabling.link import Link, Plug
from fabricgen.site.model import Site

_POINT_TO_POINT = (2, 4)


def inferred_links(site: Site) -> Iterator[Link]:
    """Two ports that are alone in a point-to-point subnet."""
    subnets: dict[Prefix, list[tuple[Plug, Prefix]]] = defaultdict(list)
    for plug, prefix in _addressed(site):
        if prefix.size in _POINT_TO_POINT:
            subnets[prefix.subnet].append((plug, prefix))
    for ends in (ends for ends in subnets.values() if len(ends) == 2):
        (a, a_address), (b, b_address) = ends
        # Tenants may reuse a subnet, and then two leaves have the same end of it.
        if a.device != b.device and a_address != b_address and a.device in site.switches:
            yield Link(a, b, None)


def described_links(site: Site) -> Iterator[Link]:
    """Two ports whose descriptions name each other. These may be stale, so they prove no fault."""
    far_ends = {
        (name, port): tuple(switch.view.description(port).split())
        for name, switch in site.switches.items()
        for port in switch.view.interfaces
    }
    described = {far: near for near, far in far_ends.items()}
    for near, far in far_ends.items():
        if (other := described.get(near)) and other == far and near < other:
            yield Link(Plug(*near), Plug(*other), None)


def _addressed(site: Site) -> Iterator[tuple[Plug, Prefix]]:
    for name, switch in site.switches.items():
        for address in switch.view.addresses:
            if parse_port_name(port := address.interface.partition(".")[0]):
                yield Plug(name, port), address.prefix
    for name, host in site.hosts.items():
        for interface in (each for each in host.interfaces if each.kind == "ethernet"):
            yield from ((Plug(name, interface.name, "host"), own) for own in interface.addresses)
