"""Chooses the two ends, and the kind of trace that their fabric takes."""

from contextlib import suppress

from fabricgen.findings import Invalid
from fabricgen.findings.phrases import listed
from fabricgen.network.model import Network
from fabricgen.network.outages import Outage
from fabricgen.trace.infiniband import trace_infiniband
from fabricgen.trace.isolation import IsolationCheck
from fabricgen.trace.joined import joined
from fabricgen.trace.model import Isolation, Trace
from fabricgen.trace.roce import trace_roce
from fabricgen.trace.stations import Pair, choose, other_interfaces, shared_fabrics, stations_of

_NO_OUTAGE = Outage()
_MOST_TRIED = 4  # Of the shared networks, for one over which a packet arrives.


def trace_site(
    network: Network,
    source: str,
    destination: str,
    fabric: str | None = None,
    dscp: int | None = None,
    outage: Outage = _NO_OUTAGE,
) -> Trace:
    """The ends are `HOST[:RAIL]`. Raises Invalid if they name nothing that can be traced."""
    network = joined(network, source, destination)
    pairs = choose(network, source, destination, fabric)
    first, second = pairs[0]
    if dscp is not None and first.fabric in network.site.subnets:
        raise Invalid(f"{first.fabric} is InfiniBand, which has no DSCP", "leave out --dscp")
    trace = _follow(network, pairs, dscp, outage)
    others = [
        name for name in shared_fabrics(network, first.host, second.host) if name != trace.fabric
    ]
    if others and fabric is None:
        trace.note(f"The hosts also share {listed(others)}; choose with --fabric.")
    for word, station in ((source, first), (destination, second)):
        if word == station.host and (names := other_interfaces(network, station)):
            trace.note(f"{word} also has {listed(names, limit=8)}; choose as in {word}:{names[0]}.")
    return trace


def trace_isolation(
    network: Network,
    source: str,
    destination: str,
    fabric: str | None = None,
    dscp: int | None = None,
    outage: Outage = _NO_OUTAGE,
) -> Trace:
    """Judges every network of the two ends, and traces one that they share if there is any."""
    network = joined(network, source, destination)
    near, far = (stations_of(network, word) for word in (source, destination))
    common = [a.fabric for a in near if any(a.fabric == b.fabric for b in far)]
    if fabric or near[0].host == far[0].host:
        choose(network, source, destination, fabric)  # Refuses what names no pair.
    comparison = IsolationCheck(network, source, destination, fabric)
    usual = [choose(network, source, destination, fabric or name) for name in common[:1]]
    traces = []
    for pairs in (*usual, *([sharing.pair] for sharing in comparison.sharings[:_MOST_TRIED])):
        with suppress(Invalid):  # A switch has no config, which the comparison says.
            traces.append(_follow(network, pairs, dscp, outage))
    arriving = next((trace for trace in traces if not trace.is_cut_off), None)
    trace = arriving or (traces[-1] if traces else Trace("", ""))
    trace.isolation = comparison.result()
    if arriving and not trace.isolation.shared:
        if arriving.doubts:
            trace.isolation.unknown.append(f"A packet may arrive, on {trace.fabric}.")
        else:
            trace.isolation = Isolation([f"A packet arrives, on {trace.fabric}."])
    if any(outage):
        trace.note("A failure is no isolation, so --without changes only the packet's path.")
    return trace


def _follow(network: Network, pairs: list[Pair], dscp: int | None, outage: Outage) -> Trace:
    if pairs[0][0].fabric in network.site.subnets:
        return trace_infiniband(network, pairs, outage)
    return trace_roce(network, pairs, dscp, outage)
