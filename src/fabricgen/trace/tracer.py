"""Chooses the two ends, and the kind of trace that their fabric takes."""

from fabricgen.findings import Invalid
from fabricgen.site.model import Site
from fabricgen.trace.infiniband import trace_infiniband
from fabricgen.trace.model import Trace
from fabricgen.trace.roce import trace_roce
from fabricgen.trace.stations import choose, other_interfaces, shared_fabrics
from fabricgen.wording import listed


def trace_site(
    site: Site, source: str, destination: str, fabric: str | None = None, dscp: int | None = None
) -> Trace:
    """The ends are `HOST[:RAIL]`. Raises Invalid if they name nothing that can be traced."""
    pairs = choose(site, source, destination, fabric)
    first, second = pairs[0]
    if first.fabric not in site.subnets:
        trace = trace_roce(site, pairs, dscp)
    elif dscp is None:
        trace = trace_infiniband(site, pairs)
    else:
        raise Invalid(f"{first.fabric} is InfiniBand, which has no DSCP", "leave out --dscp")
    others = [
        name for name in shared_fabrics(site, first.host, second.host) if name != trace.fabric
    ]
    if others and fabric is None:
        trace.note(f"The hosts also share {listed(others)}; choose with --fabric.")
    for word, station in ((source, first), (destination, second)):
        if word == station.host and (names := other_interfaces(site, station)):
            trace.note(f"{word} also has {listed(names, limit=8)}; choose as in {word}:{names[0]}.")
    return trace
