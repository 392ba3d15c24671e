"""How one switch maps DSCPs to queues, judged without knowing what its hosts send."""

from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.findings.positions import culprit
from fabricgen.linting.blame import fault_at
from fabricgen.linting.qos_disputes import if_stated
from fabricgen.linting.qos_faults import blamed_settings, if_crossed, roce_ports
from fabricgen.linting.rule import Fault, port_fault, rule
from fabricgen.network.model import Network
from fabricgen.network.ports import PortSettings
from fabricgen.network.roce_paths import takes_tags
from fabricgen.network.traffic import USUAL_DSCP
from fabricgen.network.treatment import Treatment, queue_origins
from fabricgen.nvue.views.qos import DATA_CLASS
from fabricgen.values.qos import DEFAULT_DSCP_MAP, PortQos, Setting


@rule("pfc-watchdog-on-bond", Severity.ERROR)
def watchdog_on_bond(network: Network) -> Iterator[Fault]:
    """The PFC watchdog is on a bond.

    Unlike QoS profiles, it goes on the physical ports.
    """
    for switch, view in network.switches():
        for bond in (bond for bond in view.bonds.values() if view.ports[bond].watchdog):
            message = f"{switch.name} {bond} has the PFC watchdog, and is a bond."
            sources = view.sources(bond, Setting.WATCHDOG)
            yield fault_at(switch, message, "turn it on for the members instead", *sources)


@rule("pfc-trust-untagged", Severity.ERROR)
def trust_untagged(network: Network) -> Iterator[Fault]:
    """A routed port of a RoCE switch does not classify by DSCP.

    Its packets have no VLAN tag to carry a priority, so they all land in the lossy class.
    """

    def ignores_dscp(qos: PortQos) -> bool:
        return qos.mode != "off" and not qos.trusts_dscp and not qos.untrusted_priority

    for end, guess in roce_ports(network, ignores_dscp):
        if (view := end.view) and (
            (name := view.logical(end.port)) in view.prefixes or name in view.routing_links
        ):
            message = f"{end} is routed, and ignores the DSCP of what it receives."
            hint = "use `trust l3` or `trust both`"
            # RoCE may stay in the switch's VLANs, and have its priority in their tags.
            if any(takes_tags(end._replace(port=port)) for port in view.bridge_ports):
                guess = if_crossed(network, end)
            stated = if_stated(end, Setting.TRUST) if network.site.is_read else ""
            yield port_fault(end, Setting.TRUST, message, hint)._replace(guess=guess or stated)


def _unmapped_priorities(qos: PortQos) -> Iterator[tuple[int, str, str]]:
    """Each paused priority that lacks its own queue or a DSCP, with the problem and a hint."""
    for priority in sorted(qos.pfc - {0}) if qos.mode == "lossless" and qos.queues else ():
        if qos.queues[priority] == qos.queues[0]:
            hint = f"map it to traffic class {DATA_CLASS} under `qos egress-queue-mapping`"
            yield priority, "shares the queue of unmarked traffic", hint
        elif qos.trusts_dscp and priority not in qos.dscp_map:
            yield priority, "no DSCP leads to", "map RoCE's DSCP to it under `qos mapping`"


@rule("pfc-priority-unmapped", Severity.WARNING)
def priority_unmapped(network: Network) -> Iterator[Fault]:
    """A lossless priority has no queue apart from unmarked traffic, or no DSCP that leads to it.

    Moving PFC to another priority takes the queue map and the DSCP map along with it.
    """
    for end, qos in network.traffic.qos_ports_where(lambda qos: any(_unmapped_priorities(qos))):
        if (Setting.PFC, 0) in blamed_settings(network)[end.device.name]:
            continue
        for priority, problem, hint in _unmapped_priorities(qos):
            message = f"{end} has PFC on priority {priority}, which {problem}."
            moves = [end.origin(Setting.QUEUE, each) for each in (priority, qos.priority_of(0))]
            origin = culprit(end.origin(Setting.PFC), *moves, end.origin(Setting.DSCP_MAP, 0))
            yield Fault(origin, (end.device.name,), message, hint)


@rule("pfc-usual-dscp-lossy", Severity.INFO)
def usual_dscp_lossy(network: Network) -> Iterator[Fault]:
    """PFC was moved to another priority, and DSCP 26 was not moved with it.

    That is right only if the hosts send another DSCP, and none of their files is here to say.
    """
    known = {flow.fabric for flow in network.traffic.data_flows if flow.hosts}

    def leaves_it_lossy(port: PortSettings) -> bool:
        qos = port.qos
        if not (network.site.is_read and qos and qos.mode == "lossless" and qos.trusts_dscp):
            return False
        is_moved = qos.pfc and not qos.pauses(USUAL_DSCP)
        return bool(is_moved) and qos.dscp_map == DEFAULT_DSCP_MAP and port.fabric not in known

    for end in network.ports.where(leaves_it_lossy):
        message = f"{end} does not pause DSCP {USUAL_DSCP}, which most RoCE hosts send."
        hint = "map it to the lossless priority, or lint the hosts' files along with this one"
        yield port_fault(end, Setting.PFC, message, hint)


def _strict_bulk(qos: PortQos) -> dict[int, str]:
    """The strict classes that bulk traffic is in, where others wait for them."""
    if all(queue.strict for queue in qos.queues):
        return {}
    bulk = {qos.queue_of(0).traffic_class: "unmarked traffic"}
    bulk |= {DATA_CLASS: "RoCE"} if qos.mode != "off" else {}
    strict = {queue.traffic_class for queue in qos.queues if queue.strict}
    return {number: what for number, what in bulk.items() if number in strict}


@rule("qos-strict-starves", Severity.WARNING)
def strict_starves(network: Network) -> Iterator[Fault]:
    """RoCE or unmarked traffic is in a strict class, and nothing limits its rate.

    A strict class has no upper bound, so under load the weighted classes get nothing.
    """
    for end, qos in network.traffic.qos_ports_where(_strict_bulk):
        for number, what in _strict_bulk(qos).items():
            if end.view and not end.view.buffer.has_shapers:
                message = f"{end} serves {what} in traffic class {number}, which is strict."
                hint = "use `dwrr` with a `bw-percent`, or add an `egress-shaper`"
                queueing = queue_origins(end, Treatment.at(qos, 0))
                origin = culprit(end.origin(Setting.SCHEDULER, number), *queueing)
                yield Fault(origin, (end.device.name,), message, hint)
