"""Works out the partition of each host's IPoIB interface, which the host's files do not state."""

from collections import defaultdict

from fabricgen.host.effective import IPOIB_HEADER
from fabricgen.host.network import Interface
from fabricgen.opensm.deployment import SubnetFiles
from fabricgen.opensm.membership import PartitionTable
from fabricgen.opensm.model import DEFAULT_PKEY, MTUS
from fabricgen.read.opensm.config import names_of_ports
from fabricgen.site.model import Host, Site

Ports = dict[str, int]  # The GUIDs of one host's ports on one subnet, by RDMA device.


def attach_interfaces(site: Site) -> None:
    subnets = {name: each.files for name, each in site.subnets.items() if each.files}
    ports: dict[str, dict[str, Ports]] = defaultdict(lambda: defaultdict(dict))
    for name, files in subnets.items() if site.hosts else ():
        for guid, (host_name, device) in names_of_ports(files.managers).items():
            ports[host_name][name][device] = guid
    for host in site.hosts.values():
        for interface in filter(_sends_datagrams, host.interfaces):
            device = _device_of(interface, host)
            name, is_sure = _subnet_of(interface, device, host, ports[host.name], subnets)
            managers = subnets[name].managers if name in subnets else ()
            if managers and (table := managers[0].whole_table):
                interface.fabric = name
                own = ports[host.name].get(name, {})
                interface.pkey = interface.pkey or _first_key(own, device, table)
                if not is_sure:
                    subnets[name].guessed_interfaces.add((host.name, interface.name))


def _sends_datagrams(interface: Interface) -> bool:
    """A larger MTU shows connected mode, in which the partition's does not limit it."""
    is_connected = (interface.mtu or 0) > max(MTUS.values()) - IPOIB_HEADER
    is_used = interface.kind == "infiniband" and bool(interface.addresses or interface.dhcp)
    return is_used and (interface.is_datagram or not is_connected)


def _device_of(interface: Interface, host: Host) -> str:
    netdev = interface.parent or interface.name
    return next((nic.rdma for nic in host.setup.nics if nic.netdev == netdev), None) or ""


def _subnet_of(
    interface: Interface,
    device: str,
    host: Host,
    ports: dict[str, Ports],
    subnets: dict[str, SubnetFiles],
) -> tuple[str, bool]:
    """The subnet that it is on, if any is likely, and whether a file shows that."""
    if interface.fabric:
        return interface.fabric, True
    if len(named := [name for name, own in ports.items() if device in own] or list(ports)) == 1:
        own = ports[named[0]]
        netdevs = {
            each.parent or each.name for each in host.interfaces if each.kind == "infiniband"
        }
        return named[0], device in own or len(own) >= len(netdevs)
    only = (name for name, files in subnets.items() if files.is_only)
    return next(only, ""), False


def _first_key(ports: Ports, device: str, table: PartitionTable) -> int | None:
    """An interface that is no child is on the key at index 0. None if that is not certain."""
    candidates = [ports[device]] if device in ports else ports.values() or table.ports
    keys = {table.first_keys.get(port, DEFAULT_PKEY) for port in candidates}
    return keys.pop() if len(keys) == 1 else None
