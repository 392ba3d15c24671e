"""QoS apart from PFC and ECN: profiles, queues, and the DSCP across VXLAN."""

from collections.abc import Iterator

from fabricgen.findings import Fix, Severity
from fabricgen.linting.blame import fault_at
from fabricgen.linting.rule import Fault, hop_fault, port_fault, rule
from fabricgen.linting.rules.pfc import remapping_faults
from fabricgen.linting.tos import conflicting_tos
from fabricgen.linting.undefined_names import undefined_name_faults
from fabricgen.network.model import Network
from fabricgen.network.treatment import Treatment, queue_origins
from fabricgen.nvue.named_objects import NameGroup
from fabricgen.values.qos import Setting


@rule("qos-profile-undefined", Severity.ERROR)
def profile_undefined(network: Network) -> Iterator[Fault]:
    """A port is bound to a QoS profile that does not exist.

    The apply fails.
    """
    return undefined_name_faults(network, NameGroup.QOS_PROFILE)


@rule("qos-profile-on-member", Severity.ERROR)
def profile_on_member(network: Network) -> Iterator[Fault]:
    """A QoS profile is bound to a member of a bond.

    NVUE takes profiles on the bond only.
    """
    for switch, view in network.switches():
        for binding in (binding for binding in view.ports.bindings if binding.port in view.bonds):
            bond = view.bonds[binding.port]
            message = f"{switch.name} {binding.port} has a QoS profile, but is a member of {bond}."
            yield fault_at(switch, message, f"bind the profile to {bond}", binding.source)


@rule("qos-shares-exceed", Severity.ERROR)
def shares_exceed(network: Network) -> Iterator[Fault]:
    """The traffic pools, or the weights of a scheduler, add up to more than 100%.

    The apply fails. Where only the defaults of what is not written take the sum over, this is a
    warning.
    """
    for switch, view in network.switches():
        for what, written, implied, sources in view.buffer.shares():
            if (total := written + implied) > 100:
                counting = f", with {implied}% from defaults" * bool(implied)
                message = f"On {switch.name}, the {what} add up to {total}%{counting}."
                hint = "lower the others to match"
                yield fault_at(switch, message, hint, *sources, is_doubtful=written <= 100)


@rule("qos-tos-conflict", Severity.ERROR)
def tos_conflict(network: Network) -> Iterator[Fault]:
    """NCCL, UCX or RDMA-CM is given another priority than the NIC is set up for.

    NVIDIA's driver overrules it with the device's traffic class, so at best it does nothing.
    Wherever that class is not set, as on a virtual function, jobs leave the RoCE class.
    """
    return (fault for sender in network.traffic.senders for fault in conflicting_tos(sender))


@rule("qos-dscp-rewritten", Severity.ERROR)
def dscp_rewritten(network: Network) -> Iterator[Fault]:
    """A port rewrites the DSCP of RoCE or its CNPs to one of another priority.

    The next hop then treats them as ordinary traffic.
    """
    traffic = network.traffic
    rewriting = traffic.hops_where(
        traffic.data_flows + traffic.cnp_flows,
        lambda at: at.qos.priority_of(at.dscp_after) != at.priority,
    )
    for flow, hop, treatment in rewriting:
        message = f"{hop} rewrites DSCP {flow.dscp} to {treatment.dscp_after}."
        hint = f"keep DSCP {flow.dscp}"
        yield port_fault(hop, Setting.REWRITE, message, hint, treatment.priority)


@rule("qos-vxlan-dscp", Severity.ERROR)
def vxlan_dscp(network: Network) -> Iterator[Fault]:
    """A VTEP that carries RoCE does not copy the DSCP to the outer header.

    Spines see only that header, so RoCE and its CNPs leave their classes between the leaves.
    The default, `derive`, keeps the priority, and passes unless it is chosen over `copy`.
    """
    fabrics = {sender.nic.fabric for sender in network.traffic.senders}
    for switch, view in network.switches():
        action, _, source, is_default = view.forwarding.dscp_action("encapsulation")
        if not view.routing.is_vtep or action == "copy":
            continue
        if action == "set":
            is_wrong = view.buffer.usual_qos.mode != "off"
        else:
            is_wrong = switch.fabric in fabrics and not is_default
        if is_wrong:
            message = f"{switch.name} has the DSCP action `{action}` on encapsulation."
            yield fault_at(switch, message, "use `copy`", source, fix=Fix(action, "copy"))


@rule("qos-class-starved", Severity.ERROR)
def class_starved(network: Network) -> Iterator[Fault]:
    """RoCE lands in a queue that has no share of the link.

    A class that a scheduler profile leaves out gets weight 0, and waits for all the others.
    """
    traffic = network.traffic
    for flow, hop, treatment in traffic.hops_where(traffic.data_flows, lambda at: at.is_starved):
        number = treatment.queue.traffic_class
        origins = [hop.origin(Setting.SCHEDULER, number), *queue_origins(hop, treatment)]
        message = f"{hop} puts RoCE in traffic class {number}, which has weight 0."
        yield hop_fault(flow, hop, origins, message, "give that class a `bw-percent`")


@rule("qos-best-effort", Severity.WARNING)
def best_effort(network: Network) -> Iterator[Fault]:
    """RoCE or its CNPs share a queue with unmarked traffic.

    In RoCE's queue, PFC pauses that traffic too. In the CNPs' queue, it is served before RoCE.
    """
    traffic = network.traffic
    sharing = traffic.hops_where(
        traffic.data_flows + traffic.cnp_flows,
        lambda at: at.qos.queues and at.queue == at.qos.queue_of(0),
    )
    for flow, hop, treatment in sharing:
        origins = queue_origins(hop, treatment) + queue_origins(hop, Treatment.at(treatment.qos, 0))
        message = f"{hop} queues DSCP {flow.dscp} together with unmarked traffic."
        yield hop_fault(flow, hop, origins, message, "leave DSCP 0 and priority 0 to other traffic")


@rule("qos-dscp-map-differs", Severity.WARNING)
def dscp_map_differs(network: Network) -> Iterator[Fault]:
    """The ends of a cable disagree on the priority of a DSCP that neither pauses.

    Packets with that DSCP change class on their way.
    """
    return remapping_faults(network, False, "Such packets change class here.")
