"""A Site's devices and cables, sorted by fabric."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from fabricgen.site.design import FabricDesign
from fabricgen.site.model import Cable, Role, Site

TIERS: tuple[Role, ...] = ("leaf", "spine", "core")

_KINDS = {"spectrum-x": "Spectrum-X", "evpn-vxlan": "EVPN-VXLAN", "infiniband": "InfiniBand"}


@dataclass(eq=False)
class Fabric:
    name: str
    design: FabricDesign
    site: Site
    cables: list[Cable] = field(default_factory=list)

    @property
    def title(self) -> str:
        return _KINDS[self.design.kind] + ", as found" * self.design.is_found

    @cached_property
    def roles(self) -> dict[str, Role]:
        """Of each switch. An InfiniBand switch has only its cables to tell it."""
        if self.name not in self.site.subnets:
            return {n: s.role for n, s in self.site.switches.items() if s.fabric == self.name}
        roles = {cable.a_device: cable.a_role for cable in self.cables}
        roles.update((cable.b_device, cable.b_role) for cable in self.cables)
        return {n: roles[n] for n in self.site.subnets[self.name].config.switches if n in roles}

    def tier(self, role: Role) -> list[str]:
        return [name for name, own in self.roles.items() if own == role]

    def model(self, switch: str) -> str | None:
        config = self.site.switches.get(switch)
        return (
            config.platform.name if config and config.platform else self.design.models.get(switch)
        )

    @cached_property
    def host_rails(self) -> dict[str, set[int]]:
        """Each host, with the numbers of its NICs. Those are empty on an EVPN fabric."""
        rails: dict[str, set[int]] = defaultdict(set)
        for cable in self.cables:
            if cable.a_role == "host":
                rails[cable.a_device].update(() if cable.rail is None else (cable.rail,))
        return dict(rails)

    @cached_property
    def gpus(self) -> dict[str, int]:
        """By host. An intent names no GPUs, so each NIC that NCCL uses stands for one."""
        own = (host for host, at in self.site.placements.items() if at.fabric == self.name)
        return {host: len(self.host_rails.get(host, ())) for host in own}


def fabrics_of(site: Site) -> list[Fabric]:
    fabrics = {name: Fabric(name, design, site) for name, design in site.designs.items()}
    for cable in site.cables:
        fabrics[cable.fabric].cables.append(cable)
    return list(fabrics.values())
