"""The RDMA devices that NCCL takes on hosts that run jobs together, and whether they can meet."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from fabricgen.host.effective import env_number, rdma_off_by, selects
from fabricgen.host.network import Interface
from fabricgen.network.attachments import HostInterface
from fabricgen.network.host_routes import host_route
from fabricgen.site.model import Host, Site

_HCA = "NCCL_IB_HCA"


class NcclPort(NamedTuple):
    host: Host
    device: str
    interface: Interface

    def __str__(self) -> str:
        return f"{self.host.name} {self.device}"


def crosses_a_router(interfaces: list[HostInterface]) -> bool | None:
    """Whether RoCE from these interfaces of a host has to be routed. None if that is not known."""
    if any(end.vrf and not end.vlan for each in interfaces for end in each.attachments):
        return True
    own = [each.interface for each in interfaces]
    is_flat = all(i.is_declared and i.address and not any(r.via for r in i.routes) for i in own)
    return False if own and is_flat else None


def live_devices(host: Host) -> list[str]:
    """The devices that NCCL takes. It passes over those that a listing shows without a link."""
    ports = host.rdma_ports
    down = {p.device for p in ports} - {p.device for p in ports if p.has_link is not False}
    known = filter(None, (*(p.device for p in ports), *(nic.rdma for nic in host.setup.nics)))
    wanted = host.setup.variable(_HCA) or ""
    return [name for name in dict.fromkeys(known) if name not in down and selects(wanted, name)]


def peer_groups(site: Site) -> list[list[Host]]:
    """The existing hosts that give NCCL one list of devices, or that all give it none."""
    groups: dict[tuple[str, str | None], list[Host]] = defaultdict(list)
    for host in site.hosts.values() if site.is_read else ():
        setup = host.setup
        if (setup.variable(_HCA) or setup.leaves_unset(_HCA)) and not rdma_off_by(setup):
            groups[host.group, setup.variable(_HCA)].append(host)
    return [hosts for hosts in groups.values() if len(hosts) > 1]


def stranded_ports(hosts: list[Host]) -> Iterator[tuple[NcclPort, NcclPort]]:
    """Each port that reaches its counterpart on none of the other hosts, with one of those."""
    rails: dict[str, list[NcclPort]] = defaultdict(list)
    for port in (port for host in hosts if _pairs_like_ports(host) for port in _ports(host)):
        rails[port.device].append(port)
    for ports in (ports for ports in rails.values() if len(ports) > 1):
        for port in ports:
            others = (other for other in ports if other is not port)
            if not any(_may_reach(port, other) for other in others):
                yield port, ports[port is ports[0]]


def _pairs_like_ports(host: Host) -> bool:
    """A plugin, or NCCL's own search by subnet, may find each peer on another port."""
    setup = host.setup
    return not (setup.sets("NCCL_NET_PLUGIN") or env_number(setup, "NCCL_IB_SUBNET_AWARE_ROUTING"))


def _ports(host: Host) -> Iterator[NcclPort]:
    """Those on Ethernet whose addresses a network file gives in full."""
    carrying = {each.parent for each in host.interfaces}
    interfaces = {each.name: each for each in host.interfaces if each.name not in carrying}
    taken = live_devices(host)
    for nic in (nic for nic in host.setup.nics if not nic.infiniband):
        own = interfaces.get(nic.netdev)
        is_known = own and own.has_one_subnet and not (own.bond or own.ipv6)
        if own and is_known and nic.rdma and nic.rdma in taken:
            yield NcclPort(host, nic.rdma, own)


def _may_reach(port: NcclPort, other: NcclPort) -> bool:
    own, far = port.interface.address, other.interface.address
    if not (own and far):
        # Two link-local addresses meet if the ports share a link.
        return not (own or far)
    # A route that the kernel refuses is a mistake of its own.
    is_meant = any(route.to.holds(far.address) for route in port.interface.routes)
    return is_meant or host_route(port.host, far.address, port.interface.name) is not None
