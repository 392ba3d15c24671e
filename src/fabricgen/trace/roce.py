"""Traces RDMA over Ethernet: the packet out, and the CNP back."""

from dataclasses import replace

from fabricgen.findings import Invalid
from fabricgen.network.attachments import Attachment
from fabricgen.network.model import Network
from fabricgen.network.outages import Outage
from fabricgen.trace.cabled import CabledWays
from fabricgen.trace.ethernet import AtSender, Walk
from fabricgen.trace.journeys import HostEnd, Journey, placed
from fabricgen.trace.model import PathOutcome, Trace
from fabricgen.trace.paths import PathCounter, Paths, gathered, leg_of
from fabricgen.trace.senders import Senders, Sending
from fabricgen.trace.stations import Pair, Station, label
from fabricgen.trace.switches import Switches


def trace_roce(network: Network, pairs: list[Pair], dscp: int | None, outage: Outage) -> Trace:
    fabric = pairs[0][0].fabric
    trace, switches = Trace(fabric, "ethernet"), Switches(network, fabric, outage)
    tracer = _Tracer(switches, trace)
    pairs = [tracer.on_a_vlan(pair) for pair in pairs]
    out: list[Paths] = []
    back: list[Paths] = []
    for source, target in pairs:
        near, far = tracer.attached(source), tracer.attached(target)
        ports = [[switches.port(end.switch, end.port) for end in side] for side in (near, far)]
        senders = Senders((source, target), ports[0], ports[1], trace)
        a, b = placed(HostEnd(network, source, near), HostEnd(network, target, far), trace)
        sending = senders.data(dscp)
        out += tracer.paths(sending, Journey(network, a, b))
        if dscp is None:
            _note_jobs(network, source, sending.flow.dscp, trace)
        back += tracer.paths(senders.cnp(), Journey(network, b, a))
    first, second = (label(stations) for stations in zip(*pairs, strict=True))
    trace.legs += [
        leg_of("RDMA", first, second, gathered(out)),
        leg_of("CNP", second, first, gathered(back)),
    ]
    return trace


def _note_jobs(network: Network, source: Station, traced: int, trace: Trace) -> None:
    own = network.traffic.dscps_of_jobs(source.host, source.nic.netdev) if source.nic else {}
    for dscp, at in own.items():
        if dscp != traced:
            trace.note(f"The job at {at.file}:{at.line} sends DSCP {dscp}; see --dscp {dscp}.")


class _Tracer:
    def __init__(self, switches: Switches, trace: Trace) -> None:
        self._switches, self._trace, self._cabled = switches, trace, CabledWays(switches)

    def attached(self, station: Station) -> list[Attachment]:
        if ends := self._switches.network.attachments.of(
            station.cables, station.tag, station.is_lacp
        ):
            return ends
        leaf = station.cables[0].b_device
        needed = "its subnet manager's files" if station.cables[0].b_port.isdigit() else "it"
        raise Invalid(f"{station} is cabled to {leaf}, which has no config", f"add {needed}")

    def on_a_vlan(self, pair: Pair) -> Pair:
        """A host with no files, on a trunk that has no use for untagged frames, must tag them."""
        ends = [self.attached(station)[0] for station in pair]
        carried = [self._switches[end.switch].vlans(end.port) for end in ends]
        common = [vlan for vlan in carried[0] if vlan in carried[1]]
        found = []
        for station, end, vlans in zip(pair, ends, carried, strict=True):
            if vlans and end.vlan not in vlans and not (station.interface or station.tag):
                tag = min(common or vlans)
                self._trace.assume(f"{station} is on a trunk, and is taken to use VLAN {tag}.")
                station = replace(station, name=f"{station.name}.{tag}", tag=tag)
            found.append(station)
        return found[0], found[1]

    def paths(self, sending: Sending, journey: Journey) -> list[Paths]:
        walk = Walk(sending, journey, self._switches, self._cabled, self._trace)
        counter, sender = PathCounter(walk.moves, walk.looped), journey.sender
        found = [p for entry in sender.attachments for p in counter.paths_from(AtSender(entry))]
        if journey.crosses_tenants and any(paths.outcome < PathOutcome.LOST for paths in found):
            self._trace.note(
                f"{sender} reaches {journey.receiver}, although they are in different VRFs."
            )
        return found
