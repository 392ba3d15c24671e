"""What the two hosts send: from their files, or else assumed from their switch ports."""

from typing import NamedTuple

from fabricgen.host.effective import (
    FULL_PATH_MTU_NEEDS,
    asked_tos,
    nccl_sets_tos,
    nic_qos,
    rdma_path_mtu,
)
from fabricgen.host.nics import ECN_CAPABLE
from fabricgen.positions import Origin
from fabricgen.qos import PortQos, Setting
from fabricgen.trace.model import Kind, Problem, Trace, blame
from fabricgen.trace.stations import Station
from fabricgen.trace.switches import Port
from fabricgen.trace.treatment import Flow

_USUAL_DSCP, _USUAL_CNP_DSCP = 26, 48
_HEADERS = FULL_PATH_MTU_NEEDS - rdma_path_mtu(FULL_PATH_MTU_NEEDS)
_CNP_SIZE = 60  # IPv4, UDP, the base transport header, 16 reserved bytes and the CRC.
_ETHERNET_MTU = 1500


class Sending(NamedTuple):
    flow: Flow
    at_sender: tuple[Problem, ...]
    at_receiver: tuple[Problem, ...] = ()


def nic_port(station: Station, netdev: str) -> Port:
    if not station.files:
        return Port(station.host, netdev)
    roce = station.nic and station.nic.roce
    qos = nic_qos(roce) if roce else None
    carrier = station.interface.name if station.interface else None
    return Port(station.host, netdev, _mtu(station), qos, station.files.origins, None, carrier)


def _mtu(station: Station) -> int | None:
    if not (station.interface and station.files):
        return None
    parents = (i.mtu for i in station.files.interfaces if i.name == station.interface.parent)
    return station.interface.mtu or next(parents, None) or _ETHERNET_MTU


class Senders:
    """`edges` are the switch ports at both ends."""

    def __init__(self, source: Station, target: Station, edges: list[Port], trace: Trace) -> None:
        self._source, self._target, self._edges, self._trace = source, target, edges, trace
        self._edge_qos = [port.qos for port in edges if port.qos]
        roce = [
            station.nic.roce for station in (source, target) if station.nic and station.nic.roce
        ]
        self._has_roce = bool(roce) or any(q.mode != "off" or q.pfc for q in self._edge_qos)
        # Either host's word counts: one that is lossy among lossless ones is the one at fault.
        self._is_lossless = any(r.lossless for r in roce) or any(q.pfc for q in self._edge_qos)
        if not self._has_roce:
            trace.note("RoCE is off at both ends, so PFC, ECN and queues are shown but not judged.")

    def data(self, asked_dscp: int | None) -> Sending:
        source = self._source
        port = nic_port(source, source.cables[0].a_port)
        if asked_dscp is None:
            tos, origins = self._tos(port)
        else:
            tos, origins = asked_dscp << 2 | ECN_CAPABLE, ()
        mtu = port.mtu or max(edge.mtu or 0 for edge in self._edges)
        if not port.mtu:
            self._trace.assume(
                f"{source} has no known MTU, and is taken to use the RDMA path MTU"
                f" {rdma_path_mtu(mtu)}, which the widest switch port at either end allows."
            )
        size = rdma_path_mtu(mtu) + _HEADERS
        flow = Flow(
            "RDMA",
            False,
            tos >> 2,
            origins,
            size,
            port,
            port.mtu,
            self._has_roce,
            self._is_lossless,
        )
        return Sending(flow, self._deafness(source, flow), self._arrival_problems(flow))

    def cnp(self) -> Sending:
        target = self._target
        port = nic_port(target, target.cables[0].a_port)
        if target.nic and target.nic.roce:
            dscp, origins = target.nic.roce.cnp_dscp, tuple(port.origins_of(Setting.CNP))
        else:
            strict = (d for d in (_USUAL_CNP_DSCP, *range(64)) if self._is_strict(d))
            dscp, origins = next(strict, _USUAL_CNP_DSCP), ()
            self._trace.assume(
                f"{target} has no RoCE settings, and is taken to send CNPs with DSCP {dscp}."
            )
        flow = Flow("CNP", True, dscp, origins, _CNP_SIZE, port, None, self._has_roce, False)
        return Sending(flow, ())

    def _is_strict(self, dscp: int) -> bool:
        return any(qos.queue_of(dscp).strict for qos in self._edge_qos)

    def _tos(self, port: Port) -> tuple[int, tuple[Origin, ...]]:
        files, nic = self._source.files, self._source.nic
        if files and nic and nic.roce:
            if nccl_sets_tos(files.setup, nic):
                return asked_tos(files.setup), (files.origins.of(("env", "NCCL_IB_TC")),)
            return nic.roce.tos, tuple(port.origins_of(Setting.TOS))
        trusting: list[PortQos] = [qos for qos in self._edge_qos if qos.trusts_dscp]
        paused = (d for d in (_USUAL_DSCP, *range(64)) if any(q.pauses(d) for q in trusting))
        dscp = next(paused, _USUAL_DSCP)
        self._trace.assume(
            f"{self._source} has no RoCE settings, and is taken to send DSCP {dscp} and to match"
            " its switch port."
        )
        return dscp << 2 | ECN_CAPABLE, ()

    def _deafness(self, station: Station, flow: Flow) -> tuple[Problem, ...]:
        roce = station.nic and station.nic.roce
        if not roce or (priority := roce.dscp_map[flow.dscp]) in roce.reacting_priorities:
            return ()
        own = nic_port(station, station.cables[0].a_port).origins_of(Setting.CONGESTION_CONTROL)
        message = f"{station} has no congestion control in priority {priority}, so marks are lost."
        return (blame(Kind.UNMARKED, message, flow.origins if roce.reacting_priorities else own),)

    def _arrival_problems(self, flow: Flow) -> tuple[Problem, ...]:
        target, sender = self._target, flow.sender
        port = nic_port(target, target.cables[0].a_port)
        problems = self._deafness(target, flow)
        if port.mtu and sender.mtu and rdma_path_mtu(sender.mtu) < rdma_path_mtu(port.mtu):
            message = (
                f"{self._source} has an RDMA path MTU of {rdma_path_mtu(sender.mtu)}, and drops"
                f" the packets of {target}, which has {rdma_path_mtu(port.mtu)}."
            )
            origins = (end.origins_of(Setting.MTU) for end in (sender, port))
            problems += (blame(Kind.MTU, message, *origins),)
        return problems
