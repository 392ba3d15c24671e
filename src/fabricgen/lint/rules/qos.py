"""QoS apart from PFC and ECN: profiles, queues, and the DSCP across VXLAN."""

from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.host.effective import asked_tos
from fabricgen.lint.rule import Fault, hop_fault, queueing, rule
from fabricgen.lint.rules.pfc import remapping_faults
from fabricgen.lint.traffic import Network
from fabricgen.qos import PortQos, Setting


@rule("qos-profile-undefined", Severity.ERROR)
def profile_undefined(network: Network) -> Iterator[Fault]:
    """A port is bound to a QoS profile that does not exist.

    The apply fails.
    """
    for switch, view in network.switches():
        for binding in (binding for binding in view.bindings if not binding.defined):
            origin = switch.origins.of(binding.source, binding.profile_source)
            message = f"{switch.name} has no {binding.kind} profile `{binding.profile}`."
            yield Fault(origin, (switch.name,), message, f"define it under `qos {binding.kind}`")


@rule("qos-profile-on-member", Severity.ERROR)
def profile_on_member(network: Network) -> Iterator[Fault]:
    """A QoS profile is bound to a member of a bond.

    NVUE takes profiles on the bond only.
    """
    for switch, view in network.switches():
        for binding in (binding for binding in view.bindings if binding.port in view.bonds):
            bond = view.bonds[binding.port]
            message = f"{switch.name} {binding.port} has a QoS profile, but is a member of {bond}."
            origin = switch.origins.of(binding.source)
            yield Fault(origin, (switch.name,), message, f"bind the profile to {bond}")


@rule("qos-tos-conflict", Severity.ERROR)
def tos_conflict(network: Network) -> Iterator[Fault]:
    """NCCL_IB_TC asks for another priority than the NIC is set up for.

    NVIDIA's driver overrules it with the device's traffic class, so at best it does nothing.
    Wherever that class is not set, as on a virtual function, jobs leave the RoCE class.
    """
    for sender in (sender for sender in network.senders if sender.nic.carries_nccl):
        setup, roce = sender.hosts[0].setup, sender.roce
        tos, text = asked_tos(setup), dict(setup.env).get("NCCL_IB_TC")
        if text is not None and (priority := roce.dscp_map[tos >> 2]) != roce.priority:
            hint = f"remove it, or use {roce.tos}: the ToS byte is the DSCP x 4 + 2"
            message = (
                f"NCCL_IB_TC={text} on {sender.hosts[0].name} is DSCP {tos >> 2} and priority"
                f" {priority}, but RoCE runs in priority {roce.priority}."
            )
            yield Fault(sender.asked_tos_origin, sender.names, message, hint)


@rule("qos-vxlan-dscp", Severity.ERROR)
def vxlan_dscp(network: Network) -> Iterator[Fault]:
    """A VTEP that carries RoCE does not copy the DSCP to the outer header.

    Spines see only that header, so RoCE and its CNPs leave their classes between the leaves.
    """
    fabrics = {sender.nic.fabric for sender in network.senders}
    for switch, view in network.switches():
        routing = view.routing
        if switch.fabric in fabrics and routing.is_vtep and routing.outer_dscp != "copy":
            origin = switch.origins.of(routing.OUTER_DSCP_SOURCE)
            if origin is switch.origins.device:  # The switch has no RoCE, and its hosts do.
                continue
            message = f"{switch.name} has the DSCP action `{routing.outer_dscp}` on encapsulation."
            yield Fault(origin, (switch.name,), message, "use `copy`")


@rule("qos-class-starved", Severity.ERROR)
def class_starved(network: Network) -> Iterator[Fault]:
    """RoCE lands in a queue that has no share of the link.

    A class that a scheduler profile leaves out gets weight 0, and waits for all the others.
    """

    def starves(qos: PortQos, dscp: int) -> bool:
        return bool(qos.queues) and not (qos.queue_of(dscp).strict or qos.queue_of(dscp).weight)

    for flow, hop, qos in network.hops_where(network.data_flows, starves):
        number = qos.queue_of(flow.dscp).traffic_class
        origins = [hop.origin(Setting.SCHEDULER, number), *queueing(hop, qos, flow.dscp)]
        message = f"{hop} puts RoCE in traffic class {number}, which has weight 0."
        yield hop_fault(flow, hop, origins, message, "give that class a `bw-percent`")


@rule("qos-best-effort", Severity.WARNING)
def best_effort(network: Network) -> Iterator[Fault]:
    """RoCE shares a queue with unmarked traffic.

    TCP does not react to congestion as RoCE does, and PFC would pause it too.
    """
    sharing = network.hops_where(
        network.data_flows, lambda qos, dscp: qos.queues and qos.queue_of(dscp) == qos.queue_of(0)
    )
    for flow, hop, qos in sharing:
        origins = queueing(hop, qos, flow.dscp) + queueing(hop, qos, 0)
        message = f"{hop} queues RoCE (DSCP {flow.dscp}) together with unmarked traffic."
        yield hop_fault(flow, hop, origins, message, "give RoCE its own priority, such as 3")


@rule("qos-dscp-map-differs", Severity.WARNING)
def dscp_map_differs(network: Network) -> Iterator[Fault]:
    """The ends of a cable disagree on the priority of a DSCP that neither pauses.

    Packets with that DSCP change class on their way.
    """
    return remapping_faults(network, False, "Such packets change class here.")
