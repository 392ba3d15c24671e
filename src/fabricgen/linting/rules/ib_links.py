"""The links of a dump."""

from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.findings.phrases import quoted
from fabricgen.findings.positions import Origin
from fabricgen.linting.rule import Fault, rule
from fabricgen.network.model import Network
from fabricgen.read.opensm.cables import port_names, switch_names


@rule("ib-link-degraded", Severity.WARNING)
def link_degraded(network: Network) -> Iterator[Fault]:
    """A link in a dump has fewer lanes, or slower ones, than the links that are like it.

    A link with a bad cable or module comes up at whatever it can, and still gets its full share of
    the routes. A tier, a switch or a kind of adapter that is slower throughout is taken for the
    design, and so are split ports.
    """
    for partitions in network.partitions.values():
        if not (partitions.degraded and (topology := partitions.topology)):
            continue
        switches, hosts = switch_names(topology), port_names(topology)
        # ib-ipoib-too-fast has these, and names the link as the cause.
        named = {
            link
            for manager in partitions.managers
            for partition in manager.table.partitions.values()
            for link in manager.too_slow_for(partition)[:1]
        }
        for link, mode, usual in (each for each in partitions.degraded if each.link not in named):
            ends = link.a, link.b
            a, b = (f"{quoted(end.node.description)} port {end.number}" for end in ends)
            message = f"The link from {a} to {b} runs at {mode}, and others like it at {usual}."
            hint = "reseat or replace its cable, and then reset the port with ibportstate"
            devices = tuple(switches.get(end.node) or hosts[end][0] for end in ends)
            yield Fault(Origin(topology.position_of(link)), devices, message, hint)
