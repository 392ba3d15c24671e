"""What hosts send, and where on the network each of their interfaces lands."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from fabricgen.host.effective import asked_tos, nccl_sets_tos
from fabricgen.host.network import Interface
from fabricgen.host.nics import Nic, NicRoce
from fabricgen.lint.survey import End, Survey
from fabricgen.positions import Origin, culprit
from fabricgen.qos import PortQos, Setting
from fabricgen.site.model import Host


@dataclass(slots=True)
class Sender:
    """One NIC of all the hosts that share a setup."""

    hosts: list[Host]
    nic: Nic
    roce: NicRoce

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(host.name for host in self.hosts)

    def origin(self, setting: Setting) -> Origin:
        return self.hosts[0].origins.of((setting.name, self.nic.netdev))

    @property
    def asked_tos_origin(self) -> Origin:
        return self.hosts[0].origins.of(("env", "NCCL_IB_TC"))

    @property
    def tos(self) -> tuple[int, Origin]:
        """The ToS byte that really leaves the NIC."""
        if nccl_sets_tos(self.hosts[0].setup, self.nic):
            return asked_tos(self.hosts[0].setup), self.asked_tos_origin
        return self.roce.tos, self.origin(Setting.TOS)

    def __str__(self) -> str:
        return f"{self.hosts[0].name} {self.nic.netdev}"


@dataclass(frozen=True, slots=True)
class Flow:
    """Packets with one DSCP, which may cross any port of their fabric."""

    fabric: str
    dscp: int
    lossless: bool
    origin: Origin
    hosts: dict[str, None] = field(default_factory=dict, compare=False)

    @property
    def sender(self) -> str:
        return next(iter(self.hosts))


class FarEnd(NamedTuple):
    """The switch port at the end of a host's cable, and what its packets meet there."""

    switch: str
    port: str
    vlan: int | None
    routed_by: str | None  # The port itself, or its VLAN's interface.
    vrf: str | None


class Landing(NamedTuple):
    """A host interface that carries IP, and the part of the network that it is in."""

    host: Host
    interface: Interface
    vrf: str
    segment: Hashable  # Equal for interfaces that share a broadcast domain. None if routed.
    far_ends: tuple[FarEnd, ...]  # One for each cable. Empty on InfiniBand.
    roce: bool

    @property
    def mtu(self) -> int:
        return self.interface.mtu or 0

    def origin(self, setting: str) -> Origin:
        return self.host.origins.of((setting, self.interface.name))

    def __str__(self) -> str:
        return f"{self.host.name} {self.interface.name}"


class Network(Survey):
    """The survey, with the traffic that crosses it. This is what a rule is given."""

    @cached_property
    def alike_hosts(self) -> list[list[Host]]:
        groups: dict[int, list[Host]] = defaultdict(list)
        for host in self.site.hosts.values():
            groups[id(host.setup)].append(host)
        return list(groups.values())

    @cached_property
    def senders(self) -> list[Sender]:
        return [
            Sender(hosts, nic, nic.roce)
            for hosts in self.alike_hosts
            for nic in hosts[0].setup.nics
            if nic.roce
        ]

    @cached_property
    def data_flows(self) -> list[Flow]:
        return _flows((sender, sender.tos[0] >> 2, sender.tos[1]) for sender in self.senders)

    @cached_property
    def cnp_flows(self) -> list[Flow]:
        return _flows((s, s.roce.cnp_dscp, s.origin(Setting.CNP)) for s in self.senders)

    def hops_where(
        self, flows: Iterable[Flow], test: Callable[[PortQos, int], object]
    ) -> Iterator[tuple[Flow, End, PortQos]]:
        """Each flow with each port of its fabric whose treatment of its DSCP meets the test."""
        for flow in flows:
            for traits, ports in self.ports.items():
                if traits.fabric == flow.fabric and traits.qos and test(traits.qos, flow.dscp):
                    yield from ((flow, self.end(*port, traits), traits.qos) for port in ports)

    @cached_property
    def landings(self) -> list[Landing]:
        far_ends: dict[str, dict[str, tuple[str, str]]] = defaultdict(dict)
        for cable in self.site.cables:
            if cable.a_role == "host" and cable.b_device in self.views:
                far_ends[cable.a_device][cable.a_port] = cable.b_device, cable.b_port
        hosts = self.site.hosts.values()
        return [landing for host in hosts for landing in self._land(host, far_ends[host.name])]

    def _land(self, host: Host, cabled: dict[str, tuple[str, str]]) -> Iterator[Landing]:
        roce = {nic.netdev for nic in host.setup.nics if nic.roce}
        members: dict[str, list[str]] = defaultdict(list)
        for interface in host.interfaces:
            members[interface.bond or interface.name] += [interface.name] * (
                interface.name in cabled
            )
        for interface in host.interfaces:
            if interface.pkey:
                partition = f"partition {interface.pkey:#06x}"
                yield Landing(host, interface, partition, partition, (), False)
            elif netdevs := members.get(interface.parent or interface.name):
                ends = tuple(self._far_end(*cabled[netdev], interface.vlan) for netdev in netdevs)
                segment = self.segment(ends[0].switch, ends[0].vlan) if ends[0].vlan else None
                vrf = ends[0].vrf or f"layer 2 {segment}"
                yield Landing(host, interface, vrf, segment, ends, netdevs[0] in roce)

    def _far_end(self, switch: str, port: str, tag: int | None) -> FarEnd:
        view = self.views[switch]
        vlan = tag or view.untagged_vlan(port)
        routed_by = view.svis.get(vlan) if vlan else port
        if tag and tag not in view.vlans(port):
            routed_by = None
        return FarEnd(switch, port, vlan, routed_by, view.vrf(routed_by) if routed_by else None)

    def segment(self, switch: str, vlan: int) -> Hashable:
        """A VLAN's VNI, which joins it to its like on other switches; else just this VLAN."""
        return self._vnis[switch].get(vlan) or (switch, vlan)

    @cached_property
    def _vnis(self) -> dict[str, dict[int | None, int]]:
        return {
            n: {v.vlan: v.number for v in view.routing.vnis()} for n, view in self.views.items()
        }


def _flows(sent: Iterator[tuple[Sender, int, Origin]]) -> list[Flow]:
    flows: dict[Flow, Flow] = {}
    for sender, dscp, origin in sent:
        # A lone lossless host in a lossy fabric is the one at fault.
        blamed = culprit(origin, sender.origin(Setting.MODE)) if sender.roce.lossless else origin
        flow = Flow(sender.nic.fabric, dscp, sender.roce.lossless, blamed)
        flows.setdefault(flow, flow).hosts.update(dict.fromkeys(sender.names))
    return list(flows)
