"""One fabric, as the report shows it."""

from dataclasses import dataclass, replace
from functools import cached_property

from fabricgen.network.model import Network
from fabricgen.network.topology import Topology, carries_data, ends_of
from fabricgen.site.design import FabricDesign, TenantDesign
from fabricgen.site.model import Cable, Role, Site

_KINDS = {
    "spectrum-x": "Spectrum-X",
    "evpn-vxlan": "EVPN-VXLAN",
    "infiniband": "InfiniBand",
    "ethernet": "Ethernet",
}


@dataclass(eq=False)
class ReportFabric:
    name: str
    design: FabricDesign
    network: Network

    @property
    def site(self) -> Site:
        return self.network.site

    @property
    def topology(self) -> Topology:
        return self.network.topology.fabric(self.name)

    @property
    def title(self) -> str:
        return _KINDS[self.design.kind] + ", as found" * self.design.is_found

    @cached_property
    def roles(self) -> dict[str, Role]:
        """Of each switch, in the order in which the page lists them."""
        roles, subnet = self.topology.roles, self.site.subnets.get(self.name)
        listed = subnet.config.switches if subnet else ()
        return {name: roles[name] for name in listed if name in roles} | roles

    @cached_property
    def has_speeds(self) -> bool:
        """Speeds may be left to negotiation, and bandwidths are then not known."""
        cables = self.topology.cables
        return all(cable.speed for cable in cables) if cables else not self.site.is_read

    def tier(self, role: Role) -> list[str]:
        return [name for name, own in self.roles.items() if own == role]

    def model(self, switch: str) -> str | None:
        config = self.site.switches.get(switch)
        platform = config and config.platform
        return platform.name if platform else self.design.models.get(switch)

    @cached_property
    def host_rails(self) -> dict[str, set[int]]:
        """Each host, with the numbers of its NICs. Those are empty on an EVPN fabric."""
        return {
            host: {cable.rail for cable in cables if cable.rail is not None}
            for host, cables in self.topology.hosts.items()
        }

    @cached_property
    def gpus(self) -> dict[str, int]:
        """By host. An intent names no GPUs, so each NIC that NCCL uses stands for one."""
        own = (host for host, at in self.site.placements.items() if at.fabric == self.name)
        return {host: len(self.host_rails.get(host, ())) for host in own}


def as_drawn(network: Network) -> Network:
    """In existing configs, a cable takes its ports' speed, and a partition stands for a tenant."""
    site = network.site
    if not site.is_read:
        return network

    def with_speed(cable: Cable) -> Cable:
        ends = ((site.switches.get(device), port) for device, port in ends_of(cable))
        speeds = (switch.view.ports[port].speed for switch, port in ends if switch)
        return cable._replace(speed=cable.speed or next(filter(None, speeds), 0))

    cables = [with_speed(c) for c in site.cables if carries_data(c) and c.b_role != "host"]
    partitions = (each for subnet in site.subnets.values() for each in subnet.config.partitions)
    tenants = {partition.name: TenantDesign(0, []) for partition in partitions}
    drawn = Network(replace(site, cables=cables, tenants=tenants))
    drawn.site.designs = {
        name: FabricDesign("infiniband" if name in site.subnets else "ethernet", is_found=True)
        for name in dict.fromkeys([*drawn.topology.fabrics, *site.subnets])
    }
    return drawn


def fabrics_of(network: Network) -> list[ReportFabric]:
    return [ReportFabric(name, design, network) for name, design in network.site.designs.items()]
