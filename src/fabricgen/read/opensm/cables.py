"""Converts an ibnetdiscover dump to the site's cables, and back."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from fabricgen.opensm.ibnetdiscover import Dump, DumpLink, DumpNode, DumpPort
from fabricgen.opensm.topology import SubnetMap, host_and_device
from fabricgen.site.model import TIERS, Cable, Role


def switch_names(topology: SubnetMap) -> dict[DumpNode, str]:
    """Switches that nobody has named share one description, so those go by their GUIDs."""
    uses = Counter(switch.description for switch in topology.switches)
    return {
        switch: switch.description
        if uses[switch.description] == 1 and switch.description.isprintable()
        else f"S-{switch.guid or switch.line:016x}"
        for switch in topology.switches
    }


def port_names(topology: SubnetMap) -> dict[DumpPort, tuple[str, str]]:
    """Each port's host and device. One with no usable description counts as a host of its own."""
    names = {link.a: host_and_device(link.a.node.description) for link in topology.host_links}
    uses = Counter(names.values())
    return {
        port: name if name and uses[name] == 1 else (f"{port.guid or port.line:#018x}", "1")
        for port, name in names.items()
    }


def cables_of(topology: SubnetMap, fabric: str) -> Iterator[Cable]:
    switches, hosts = switch_names(topology), port_names(topology)

    def end(port: DumpPort) -> tuple[str, Role, str]:
        return switches[port.node], TIERS[topology.tiers[port.node]], str(port.number)

    for link in topology.host_links:
        if link.b.node in switches:
            host, device = hosts[link.a]
            yield Cable(fabric, host, "host", device, *end(link.b), link.speed or 0)
    for link in topology.switch_links:
        yield Cable(fabric, *end(link.a), *end(link.b), link.speed or 0)


def topology_of(
    cables: Iterable[Cable],
    switch_guids: Mapping[str, int],
    port_guids: Mapping[tuple[str, str], int],
) -> SubnetMap:
    dump, switches = Dump(), dict[str, DumpNode]()

    def port(device: str, role: Role, name: str) -> DumpPort:
        if role == "host":
            dump.nodes.append(node := DumpNode("adapter", None, f"{device} {name}", 0))
            return DumpPort(node, 1, port_guids.get((device, name)), 0)
        if device not in switches:
            switches[device] = DumpNode("switch", switch_guids.get(device), device, 0)
        return DumpPort(switches[device], int(name) if name.isdecimal() else 0, None, 0)

    for cable in cables:
        a = port(cable.a_device, cable.a_role, cable.a_port)
        b = port(cable.b_device, cable.b_role, cable.b_port)
        dump.ports += (a, b)
        dump.links.append(DumpLink(a, b, cable.speed or None, 0))
    dump.nodes += switches.values()
    return SubnetMap("the cabling", dump, is_inventory=False)
