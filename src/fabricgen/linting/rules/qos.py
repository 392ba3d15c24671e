"""QoS apart from PFC and ECN: profiles, queues, and the DSCP across VXLAN."""

from collections.abc import Iterator

from fabricgen.findings import Fix, Severity
from fabricgen.linting.blame import fault_at
from fabricgen.linting.qos_faults import hop_fault, if_crossed, mistreating_hops
from fabricgen.linting.rule import Fault, port_fault, rule, shared_by_rules
from fabricgen.linting.rules.pfc import remapping_faults
from fabricgen.linting.tos import conflicting_tos
from fabricgen.linting.undefined_names import undefined_name_faults
from fabricgen.network.crossings import is_tunnelled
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
    rewriting = mistreating_hops(
        network,
        traffic.data_flows + traffic.cnp_flows,
        lambda at: at.qos.priority_of(at.dscp_after) != at.priority,
    )
    for flow, hop, treatment in rewriting:
        message = f"{hop} rewrites DSCP {flow.dscp} to {treatment.dscp_after}."
        hint = f"keep DSCP {flow.dscp}"
        fault = port_fault(hop, Setting.REWRITE, message, hint, treatment.priority)
        # The port by which a packet enters decides whether it is rewritten.
        is_apart = hop.view and not hop.view.buffer.usual_qos.rewrites and network.site.is_read
        guess = "RoCE enters by a port that has `rewrite` on too" if is_apart else ""
        yield fault._replace(guess=if_crossed(network, hop, flow) or guess)


@rule("qos-vxlan-dscp", Severity.ERROR)
def vxlan_dscp(network: Network) -> Iterator[Fault]:
    """A VTEP that carries RoCE does not copy the DSCP to the outer header.

    Spines see only that header, so RoCE and its CNPs leave their classes between the leaves.
    The default, `derive`, keeps the priority, and passes unless it is chosen over `copy`.
    """
    fabrics = {sender.nic.fabric for sender in network.traffic.senders}
    vteps = {
        s: view.forwarding.dscp_action("encapsulation")
        for s, view in network.switches()
        if view.routing.is_vtep
    }
    is_read, is_copied = network.site.is_read, any(a.name == "copy" for a in vteps.values())
    for switch, (action, _, source, is_default) in vteps.items():
        guess = ""
        if action == "set":
            is_wrong = switch.view.buffer.usual_qos.mode != "off"
            if is_wrong and is_read and switch.name not in _tunnelling_roce(network):
                guess = "it sends RoCE through VXLAN"
        else:
            is_wrong = action != "copy" and switch.fabric in fabrics and not is_default
            if is_read:
                is_wrong, guess = is_wrong and is_copied, "it is meant to be like the other VTEPs"
        if is_wrong:
            message = f"{switch.name} has the DSCP action `{action}` on encapsulation."
            fault = fault_at(switch, message, "use `copy`", source, fix=Fix(action, "copy"))
            yield fault._replace(guess=guess)


@shared_by_rules
def _tunnelling_roce(network: Network) -> set[str]:
    hosts = (each for each in network.attachments.interfaces if each.roce)
    return {end.switch for each in hosts for end in each.attachments if is_tunnelled(end)}


@rule("qos-class-starved", Severity.ERROR)
def class_starved(network: Network) -> Iterator[Fault]:
    """RoCE lands in a queue that has no share of the link.

    A class that a scheduler profile leaves out gets weight 0, and waits for all the others.
    """
    flows = network.traffic.data_flows
    for flow, hop, treatment in mistreating_hops(network, flows, lambda at: at.is_starved):
        number = treatment.queue.traffic_class
        origins = [hop.origin(Setting.SCHEDULER, number), *queue_origins(hop, treatment)]
        message = f"{hop} puts RoCE in traffic class {number}, which has weight 0."
        yield hop_fault(network, flow, hop, origins, message, "give that class a `bw-percent`")


@rule("qos-best-effort", Severity.WARNING)
def best_effort(network: Network) -> Iterator[Fault]:
    """RoCE or its CNPs share a queue with unmarked traffic.

    In RoCE's queue, PFC pauses that traffic too. In the CNPs' queue, it is served before RoCE.
    """
    traffic = network.traffic
    sharing = mistreating_hops(
        network,
        traffic.data_flows + traffic.cnp_flows,
        lambda at: at.qos.queues and at.queue == at.qos.queue_of(0),
    )
    for flow, hop, treatment in sharing:
        origins = queue_origins(hop, treatment) + queue_origins(hop, Treatment.at(treatment.qos, 0))
        message = f"{hop} queues DSCP {flow.dscp} together with unmarked traffic."
        hint = "leave DSCP 0 and priority 0 to other traffic"
        # `trust port` puts all that a port receives in one class, on purpose.
        if not (network.site.is_read and treatment.priority and not treatment.qos.trusts_dscp):
            yield hop_fault(network, flow, hop, origins, message, hint)


@rule("qos-dscp-map-differs", Severity.WARNING)
def dscp_map_differs(network: Network) -> Iterator[Fault]:
    """The ends of a cable disagree on the priority of a DSCP that neither pauses.

    Packets with that DSCP change class on their way.
    """
    return remapping_faults(network, False, "Such packets change class here.")
