"""The packet on its way, and what is wrong with the treatment that each port gives it."""

from collections.abc import Iterator
from typing import NamedTuple

from fabricgen.findings.positions import Origin
from fabricgen.network.packet_sizes import VXLAN_OVERHEAD
from fabricgen.network.routing.places import InTunnel
from fabricgen.network.treatment import LossCause, Mark, Treatment
from fabricgen.trace.model import EthernetFacts, PathProblem, ProblemKind, blame
from fabricgen.trace.switches import PathPort
from fabricgen.values.qos import Setting


class TracedFlow(NamedTuple):
    """What the sender puts on the wire, and what it counts on."""

    is_cnp: bool
    dscp: int
    origins: tuple[Origin, ...]  # Those of its DSCP.
    size: int  # From the IP header on.
    sender: PathPort
    largest: int | None  # The sender's MTU, if its files give one.
    has_roce: bool  # If not, only delivery is judged.
    is_lossless: bool


class Packet(NamedTuple):
    inner: Mark
    outer: Mark | None = None
    tunnel: InTunnel | None = None
    priority: int | None = None
    classifier: PathPort | None = None  # The port that gave it that priority.
    by_acl: tuple[Origin, ...] = ()  # The rule that overrode the port.

    @property
    def mark(self) -> Mark:
        """The header that switches see."""
        return self.outer or self.inner

    @property
    def overhead(self) -> int:
        return VXLAN_OVERHEAD if self.outer else 0

    def remarked(self, mark: Mark) -> "Packet":
        return self._replace(outer=mark) if self.outer else self._replace(inner=mark)

    def at(self, port: PathPort) -> Treatment | None:
        if not port.qos or self.priority is None:
            return None
        return Treatment(port.qos, self.mark.dscp, self.priority)

    def priority_origins(self) -> list[Origin]:
        if self.by_acl or not self.classifier:
            return list(self.by_acl)
        by_map = self.classifier.origins_of(Setting.DSCP_MAP, self.mark.dscp)
        by_trust = self.classifier.origins_of(Setting.TRUST)
        is_trusted = self.classifier.qos and self.classifier.qos.trusts_dscp
        return [*by_map, *by_trust, *self.mark.origins] if is_trusted else by_trust


def facts(flow: TracedFlow, packet: Packet, port: PathPort, is_leaving: bool) -> EthernetFacts:
    known = packet.at(port) if port.qos and port.qos.knows_priorities else None
    shows_pfc = known and Setting.PFC not in known.qos.unknown
    queue = known.queue if known and known.qos.queues and is_leaving else None
    return EthernetFacts(
        mtu=port.mtu,
        size=flow.size + packet.overhead,
        dscp=packet.inner.dscp,
        outer_dscp=packet.outer.dscp if packet.outer else None,
        vni=packet.tunnel.vni if packet.tunnel else None,
        priority=known.priority if known else None,
        queue=queue.traffic_class if queue else None,
        strict=queue.strict if queue else None,
        pfc=known.is_protected(is_leaving) if known and shows_pfc else None,
        ecn=bool(queue.ecn) if queue else None,
    )


def size_problems(flow: TracedFlow, packet: Packet, port: PathPort) -> Iterator[PathProblem]:
    if port.mtu and port.mtu < (flow.largest or flow.size) + packet.overhead:
        yield too_large(flow, packet, str(port), port.mtu, port.origins_of(Setting.MTU))


def too_large(
    flow: TracedFlow, packet: Packet, where: str, mtu: int, origins: list[Origin]
) -> PathProblem:
    inside = " inside VXLAN" if packet.outer else ""
    if mtu < (size := flow.size + packet.overhead):
        kind, effect = ProblemKind.DROPPED, f"the packet has {size} bytes{inside}"
    else:
        size = (flow.largest or 0) + packet.overhead
        kind = ProblemKind.MTU
        effect = f"{flow.sender.device} sends up to {size}{inside}; only RDMA fits"
    message = f"{where} has MTU {mtu}, and {effect}."
    return blame(kind, message, origins, flow.sender.origins_of(Setting.MTU))


def link_problems(flow: TracedFlow, port: PathPort, peer: PathPort) -> Iterator[PathProblem]:
    """Whatever the hosts send, the switches themselves send up to their own MTU."""
    if not flow.is_cnp and port.view and peer.view and port.mtu != peer.mtu:
        small, large = sorted((port, peer), key=lambda end: end.mtu or 0)
        message = f"{small} has MTU {small.mtu}, and its peer {large} has {large.mtu}."
        yield blame(
            ProblemKind.MTU, message, *(end.origins_of(Setting.MTU) for end in (small, large))
        )


def pause_problems(
    flow: TracedFlow, packet: Packet, port: PathPort, is_leaving: bool, cable_length: int | None
) -> Iterator[PathProblem]:
    if not (flow.has_roce and (treatment := packet.at(port))):
        return
    qos, _, priority = treatment
    where = f"DSCP {packet.mark.dscp} is in priority {priority} at {port}"
    if flow.is_cnp and treatment.has_pfc:
        origins = packet.priority_origins(), port.origins_of(Setting.PFC)
        yield blame(
            ProblemKind.DELAYED, f"{where}, where PFC holds it back with the data.", *origins
        )
    if flow.is_cnp or not flow.is_lossless:
        return
    loss = treatment.loss(is_leaving, cable_length)
    if loss is LossCause.LOSSY_MODE:
        message = f"{port} has PFC, but its switch is in lossy RoCE mode."
        yield blame(ProblemKind.LOSSY, message, port.origins_of(Setting.MODE))
    elif loss is LossCause.NO_PFC:
        origins = port.origins_of(Setting.PFC), port.origins_of(Setting.MODE)
        yield blame(ProblemKind.LOSSY, f"{port} has no PFC.", *origins, packet.mark.origins)
    elif loss is LossCause.PRIORITY_NOT_PAUSED:
        # If the priority is the sender's own, it is the list of paused ones that is odd.
        sent = flow.sender.qos.priority_of(flow.dscp) if flow.sender.qos else None
        origins = port.origins_of(Setting.PFC), packet.priority_origins()
        suspects = origins if priority == sent else origins[::-1]
        yield blame(ProblemKind.LOSSY, f"{where}, which has no PFC there.", *suspects)
    elif loss is LossCause.ONE_WAY_PFC:
        message = f"{port} does not {'obey' if is_leaving else 'send'} pauses."
        yield blame(ProblemKind.LOSSY, message, port.origins_of(Setting.PFC_DIRECTION))
    elif loss is LossCause.SHORT_HEADROOM:
        message = f"{port} has headroom for {qos.cable_length} m, on a cable of {cable_length} m."
        yield blame(ProblemKind.LOSSY, message, port.origins_of(Setting.CABLE_LENGTH))


def handover_problems(
    flow: TracedFlow, sent: Packet, received: Packet, port: PathPort
) -> Iterator[PathProblem]:
    """A pause names a priority, so both ends of a link have to give the packet the same one."""
    is_known = None not in (sent.priority, received.priority)
    if flow.is_lossless and not flow.is_cnp and is_known and sent.priority != received.priority:
        message = (
            f"{port} puts DSCP {received.mark.dscp} in priority {received.priority}, and its peer"
            f" sent it in {sent.priority}, so pauses stop the wrong queue."
        )
        yield blame(
            ProblemKind.LOSSY, message, received.priority_origins(), sent.priority_origins()
        )


def queue_problems(flow: TracedFlow, packet: Packet, port: PathPort) -> Iterator[PathProblem]:
    if not (flow.has_roce and (treatment := packet.at(port))):
        return
    if treatment.lacks_ecn and not flow.is_cnp:
        kind, setting, state = ProblemKind.UNMARKED, Setting.ECN, "has ECN off"
    elif treatment.waits if flow.is_cnp else treatment.is_starved:
        state = "is not served first" if flow.is_cnp else "has no share of the link"
        kind, setting = ProblemKind.DELAYED, Setting.SCHEDULER
    else:
        return
    number = treatment.queue.traffic_class
    yield blame(
        kind,
        f"{port} puts DSCP {packet.mark.dscp} in queue {number}, which {state}.",
        port.origins_of(setting, number),
        port.origins_of(Setting.QUEUE, treatment.priority),
        packet.priority_origins(),
    )
