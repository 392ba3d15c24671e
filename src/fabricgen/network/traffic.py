"""What hosts send, and the ports that it meets."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from fabricgen.findings.positions import Origin, Position, culprit
from fabricgen.host.effective import asked_tos, env_number, nccl_tos, nic_qos
from fabricgen.host.nics import Nic, NicRoce
from fabricgen.network.ports import End, PortSettings
from fabricgen.network.treatment import Treatment
from fabricgen.nvue.views.qos import CNP_CLASS, DATA_CLASS
from fabricgen.site.model import Host, Switch
from fabricgen.values.qos import PortQos, Setting

if TYPE_CHECKING:
    from fabricgen.network.model import Network

USUAL_DSCP, USUAL_CNP_DSCP = 26, 48
_TOS_VARIABLES = ("NCCL_IB_TC", "UCX_IB_TRAFFIC_CLASS", "NCCL_IB_FIFO_TC", "NCCL_GIN_IB_TC")
# No line says what is assumed, so any setting is blamed before it.
_ASSUMED = Origin(Position(""), rank=-1)


@dataclass(slots=True)
class Sender:
    """One NIC of all the hosts that share a setup."""

    hosts: list[Host]
    nic: Nic
    roce: NicRoce

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(host.name for host in self.hosts)

    def origin(self, setting: Setting, *detail: str) -> Origin:
        return self.hosts[0].origins.of((setting.name, self.nic.netdev, *detail))

    def knows(self, setting: Setting) -> bool:
        return setting not in self.roce.unknown

    @property
    def asked_tos_origin(self) -> Origin:
        return self.hosts[0].origins.of(("env", "NCCL_IB_TC"))

    @property
    def tos(self) -> int:
        """The ToS byte that really leaves the NIC."""
        own = nccl_tos(self.hosts[0].setup, self.nic)
        return self.roce.tos if own is None else own

    @property
    def tos_origin(self) -> Origin:
        is_nccls = nccl_tos(self.hosts[0].setup, self.nic) is not None
        return self.asked_tos_origin if is_nccls else self.origin(Setting.TOS)

    @property
    def dscp(self) -> int:
        return self.tos >> 2

    @property
    def is_unmarked(self) -> bool:
        """Whether NCCL sends DSCP 0 because nothing gives it another."""
        setup = self.hosts[0].setup
        return nccl_tos(setup, self.nic) == 0 and not setup.sets("NCCL_IB_TC")

    @property
    def followed(self) -> tuple[int, Origin]:
        """The DSCP to follow through the fabric, and its origin.

        With NVIDIA's driver, an unmarked NCCL is a mistake on the host alone. The packets of the
        host's other programs then show whether the fabric is right.
        """
        if self.is_unmarked and self.hosts[0].setup.driver == "doca":
            return self.roce.dscp, self.origin(Setting.TOS)
        return self.dscp, self.tos_origin

    def __str__(self) -> str:
        return f"{self.hosts[0].name} {self.nic.netdev}"


@dataclass(frozen=True, slots=True)
class Flow:
    """Packets with one DSCP, which may cross any port of their fabric."""

    fabric: str
    dscp: int
    lossless: bool
    origin: Origin
    hosts: dict[str, None] = field(default_factory=dict, compare=False)  # Empty if it is assumed.
    # Its senders' NICs that no cable joins to a known switch.
    lone_nics: list[End] = field(default_factory=list, compare=False)

    @property
    def sender(self) -> str | None:
        return next(iter(self.hosts), None)


def tos_variables(host: Host) -> dict[str, tuple[int, Origin]]:
    """The ToS bytes that a host's variables ask for, whether or not they reach the wire."""
    names = (name for name in _TOS_VARIABLES if env_number(host.setup, name) is not None)
    return {name: (asked_tos(host.setup, name), host.origins.of(("env", name))) for name in names}


def likely_dscp(ports: list[PortQos]) -> int:
    """What a host with no files sends, to judge by the switch ports that it has to suit."""
    trusting = [qos for qos in ports if qos.trusts_dscp]
    paused = (d for d in (USUAL_DSCP, *range(64)) if any(qos.pauses(d) for qos in trusting))
    return next(paused, USUAL_DSCP)


def likely_cnp_dscp(ports: list[PortQos]) -> int:
    strict = (d for d in (USUAL_CNP_DSCP, *range(64)) if any(q.queue_of(d).strict for q in ports))
    return next(strict, USUAL_CNP_DSCP)


def _runs_roce(switch: Switch) -> bool:
    return switch.view.buffer.usual_qos.mode != "off"


class Traffic:
    def __init__(self, network: "Network") -> None:
        self.site, self._network = network.site, network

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

    def dscps_of_jobs(self, host: str, netdev: str) -> dict[int, Position]:
        """What a NIC sends while a job's own NCCL_IB_TC marks it, each with the first such line."""
        found: dict[int, Position] = {}
        for job in (job for job in self.site.jobs if "NCCL_IB_TC" in job.variables):
            for setup in (each.setup for each in job.hosts if each.name == host):
                nics = (nic for nic in setup.nics if nic.netdev == netdev)
                if (tos := next((nccl_tos(setup, nic) for nic in nics), None)) is not None:
                    found.setdefault(tos >> 2, job.variables["NCCL_IB_TC"])
        return found

    @cached_property
    def data_flows(self) -> list[Flow]:
        def suits(port: Treatment) -> bool:
            is_protected = port.qos.mode == "lossy" or port.has_pfc
            return is_protected and port.queue.traffic_class == DATA_CLASS

        sent = self._flows((s, *s.followed) for s in self.senders if s.knows(Setting.TOS))
        return [*sent, *self._assumed(sent, USUAL_DSCP, suits)]

    @cached_property
    def cnp_flows(self) -> list[Flow]:
        def suits(port: Treatment) -> bool:
            return port.queue.traffic_class == CNP_CLASS

        senders = (sender for sender in self.senders if sender.knows(Setting.CNP))
        sent = self._flows((s, s.roce.cnp_dscp, s.origin(Setting.CNP)) for s in senders)
        return [*sent, *self._assumed(sent, USUAL_CNP_DSCP, suits)]

    def _assumed(
        self, sent: list[Flow], dscp: int, suits: Callable[[Treatment], bool]
    ) -> Iterator[Flow]:
        """A flow for each fabric that has none, if half of its RoCE switches suit this DSCP."""
        known = {flow.fabric for flow in sent}
        fabrics: dict[str, list[PortQos]] = defaultdict(list)
        for switch in self.site.switches.values():
            if switch.fabric not in known and _runs_roce(switch):
                fabrics[switch.fabric].append(switch.view.buffer.usual_qos)
        for fabric, switches in fabrics.items():
            suited = [qos for qos in switches if suits(Treatment.at(qos, dscp))]
            if 2 * len(suited) >= len(switches):
                yield Flow(fabric, dscp, any(qos.pfc for qos in suited), _ASSUMED)

    def _flows(self, sent: Iterator[tuple[Sender, int, Origin]]) -> list[Flow]:
        flows: dict[Flow, Flow] = {}
        for sender, dscp, origin in sent:
            # A lone lossless host in a lossy fabric is the one at fault.
            mode = sender.origin(Setting.MODE)
            blamed = culprit(origin, mode) if sender.roce.lossless else origin
            is_lossless = sender.roce.lossless or not sender.knows(Setting.PFC)
            flow = Flow(sender.nic.fabric, dscp, is_lossless, blamed)
            flow = flows.setdefault(flow, flow)
            flow.hosts.update(dict.fromkeys(sender.names))
            lone = self.lone_nics.get((sender.hosts[0].name, sender.nic.netdev))
            flow.lone_nics.extend([lone] if lone and sender.roce.trusts_dscp else ())
        return list(flows)

    @cached_property
    def lone_nics(self) -> dict[tuple[str, str], End]:
        """The RoCE NICs of existing hosts that lead to no known switch, by host and netdev."""
        ends = {}
        for sender in self.senders if self.site.is_read else ():
            host, nic, roce = sender.hosts[0], sender.nic, sender.roce
            if nic.netdev not in self._network.attachments.far_ports(host.name):
                port = 0, None, True, nic_qos(roce), False, roce.adaptive_routing
                settings = PortSettings(nic.fabric, "host", None, None, None, *port, False)
                ends[host.name, nic.netdev] = End(host, nic.netdev, settings, None)
        return ends

    def qos_ports_where(self, test: Callable[[PortQos], object]) -> Iterator[tuple[End, PortQos]]:
        """The switch ports and RoCE NICs whose QoS meets the test."""
        cabled = self._network.ports.where(lambda port: port.qos and test(port.qos))
        yield from ((end, end.settings.qos) for end in cabled if end.settings.qos)
        for end in self.lone_nics.values():
            if end.settings.qos and test(end.settings.qos):
                yield end, end.settings.qos

    def qos_links_where(
        self, test: Callable[[PortQos, PortQos], object]
    ) -> Iterator[tuple[End, PortQos, End, PortQos]]:
        """Both ends of each cable that RoCE may cross, if their QoS meets the test."""
        links = self._network.ports.links_where(
            lambda x, y: x.qos and y.qos and test(x.qos.completed_by(y.qos), y.qos)
        )
        for a, b in links:
            is_crossed = self._network.roce_paths.crossing(b)
            if is_crossed and (x := a.settings.qos) and (y := b.settings.qos):
                yield a, x.completed_by(y), b, y

    def hops_where(
        self, flows: Iterable[Flow], test: Callable[[Treatment], object]
    ) -> Iterator[tuple[Flow, End, Treatment]]:
        """Each flow with each port of its fabric whose treatment of it meets the test."""
        ports, paths = self._network.ports, self._network.roce_paths
        for flow in flows:
            for settings, names in ports.by_settings.items():
                qos = settings.qos if _meets(flow, settings) else None
                if qos and test(at := Treatment.at(qos, flow.dscp)):
                    ends = (ports.end(*name, settings) for name in names)
                    yield from ((flow, end, at) for end in ends if paths.crossing(end, flow))
            for nic in flow.lone_nics:
                if nic.settings.qos and test(at := Treatment.at(nic.settings.qos, flow.dscp)):
                    yield flow, nic, at


def _meets(flow: Flow, port: PortSettings) -> bool:
    """An assumed flow meets only the switch ports that run RoCE and go by its DSCP."""
    is_for_roce = port.role != "host" and port.qos and port.qos.mode != "off"
    is_met = flow.hosts or (is_for_roce and port.qos and port.qos.trusts_dscp)
    return port.fabric == flow.fabric and bool(is_met)
