"""What the two hosts send: from their files, or else assumed from their switch ports."""

from typing import NamedTuple

from fabricgen.findings.positions import Origin
from fabricgen.host.effective import FULL_PATH_MTU_NEEDS, nic_qos, rdma_path_mtu
from fabricgen.host.network import ETHERNET_MTU
from fabricgen.network.traffic import Sender, likely_cnp_dscp, likely_dscp
from fabricgen.trace.model import PathProblem, ProblemKind, Trace, blame
from fabricgen.trace.stations import Pair, Station
from fabricgen.trace.switches import PathPort
from fabricgen.trace.treatment import TracedFlow
from fabricgen.values.qos import Setting

_HEADERS = FULL_PATH_MTU_NEEDS - rdma_path_mtu(FULL_PATH_MTU_NEEDS)
_CNP_SIZE = 60  # IPv4, UDP, the base transport header, 16 reserved bytes and the CRC.


class Sending(NamedTuple):
    flow: TracedFlow
    at_sender: tuple[PathProblem, ...]
    at_receiver: tuple[PathProblem, ...] = ()


def nic_port(station: Station, netdev: str, peer: PathPort) -> PathPort:
    """What a host's files do not show of its QoS is taken to match the switch port."""
    if not station.files:
        return PathPort(station.host, netdev)
    roce = station.nic and station.nic.roce
    qos = nic_qos(roce).completed_by(peer.qos) if roce and peer.qos else None
    carrier = station.interface.name if station.interface else None
    return PathPort(station.host, netdev, _mtu(station), qos, station.files, carrier)


def _mtu(station: Station) -> int | None:
    if not (station.interface and station.files):
        return None
    own = station.interface
    parents = (each for each in station.files.interfaces if each.name == own.parent)
    carrier = own if own.mtu else next(parents, own)
    return carrier.mtu or (ETHERNET_MTU if carrier.is_declared else None)


def _sender_showing(station: Station, setting: Setting) -> Sender | None:
    files, nic = station.files, station.nic
    sender = Sender([files], nic, nic.roce) if files and nic and nic.roce else None
    return sender if sender and sender.knows(setting) else None


class Senders:
    """`near` and `far` are the switch ports of the source and of the target."""

    def __init__(self, pair: Pair, near: list[PathPort], far: list[PathPort], trace: Trace) -> None:
        (self._source, self._target), self._edges, self._trace = pair, [*near, *far], trace
        self._nics = {
            station: nic_port(station, station.cables[0].a_port, ports[0])
            for station, ports in zip(pair, (near, far), strict=True)
        }
        self._edge_qos = [port.qos for port in self._edges if port.qos]
        known = [*self._edge_qos, *(nic.qos for nic in self._nics.values() if nic.qos)]
        self._has_roce = any(qos.mode != "off" or qos.pfc for qos in known)
        # Any end's word counts: one that is lossy among lossless ones is the one at fault.
        self._is_lossless = any(qos.pfc for qos in known)
        for station, nic in self._nics.items():
            is_shown = nic.qos and nic.qos.knows_priorities and Setting.PFC not in nic.qos.unknown
            if self._has_roce and not is_shown:
                trace.assume(f"{station} is taken to match its switch port in PFC and trust.")
            elif nic.qos and nic.qos.pfc and Setting.CABLE_LENGTH in nic.qos.unknown:
                trace.assume(f"{station} is taken to have PFC headroom for its cable.")
        if not self._has_roce:
            trace.note("RoCE is off at both ends, so PFC, ECN and queues are shown but not judged.")

    def data(self, asked_dscp: int | None) -> Sending:
        source = self._source
        port = self._nics[source]
        dscp, origins = self._dscp() if asked_dscp is None else (asked_dscp, ())
        mtu = port.mtu or max(edge.mtu or 0 for edge in self._edges)
        if not port.mtu:
            self._trace.assume(
                f"{source} is taken to have the RDMA path MTU {rdma_path_mtu(mtu)}, which the"
                " wider switch port of the two ends allows."
            )
        size = rdma_path_mtu(mtu) + _HEADERS
        flow = TracedFlow(
            False, dscp, origins, size, port, port.mtu, self._has_roce, self._is_lossless
        )
        return Sending(flow, self._deafness(source, flow), self._arrival_problems(flow))

    def cnp(self) -> Sending:
        target = self._target
        port = self._nics[target]
        origins: tuple[Origin, ...]
        if sender := _sender_showing(target, Setting.CNP):
            dscp, origins = sender.roce.cnp_dscp, (sender.origin(Setting.CNP),)
        else:
            dscp, origins = likely_cnp_dscp(self._edge_qos), ()
            self._trace.assume(f"{target} is taken to send CNPs with DSCP {dscp}.")
        flow = TracedFlow(True, dscp, origins, _CNP_SIZE, port, None, self._has_roce, False)
        return Sending(flow, ())

    def _dscp(self) -> tuple[int, tuple[Origin, ...]]:
        if sender := _sender_showing(self._source, Setting.TOS):
            if sender.is_unmarked and sender.hosts[0].setup.is_read:
                self._trace.assume(f"{self._source} is taken to run NCCL with no NCCL_IB_TC.")
            return sender.dscp, (sender.tos_origin,)
        dscp = likely_dscp(self._edge_qos)
        self._trace.assume(f"{self._source} is taken to send DSCP {dscp}.")
        return dscp, ()

    def _deafness(self, station: Station, flow: TracedFlow) -> tuple[PathProblem, ...]:
        roce, qos = station.nic and station.nic.roce, self._nics[station].qos
        if not roce or (priority := (qos or roce).dscp_map[flow.dscp]) in roce.reacting_priorities:
            return ()
        is_off = roce.reacting is not None or not roce.reacting_priorities
        own = self._nics[station].origins_of(Setting.CONGESTION_CONTROL, priority)
        message = f"{station} has no congestion control in priority {priority}, so marks are lost."
        return (blame(ProblemKind.UNMARKED, message, own if is_off else flow.origins),)

    def _arrival_problems(self, flow: TracedFlow) -> tuple[PathProblem, ...]:
        target, sender = self._target, flow.sender
        port = self._nics[target]
        problems = self._deafness(target, flow)
        if port.mtu and sender.mtu and rdma_path_mtu(sender.mtu) < rdma_path_mtu(port.mtu):
            message = (
                f"{self._source} has an RDMA path MTU of {rdma_path_mtu(sender.mtu)}, and drops"
                f" the packets of {target}, which has {rdma_path_mtu(port.mtu)}."
            )
            origins = (end.origins_of(Setting.MTU) for end in (sender, port))
            problems += (blame(ProblemKind.MTU, message, *origins),)
        return problems
