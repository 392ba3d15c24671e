"""QoS mistakes that a host's own settings show, with or without its switch."""

from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.findings.positions import Origin
from fabricgen.host.effective import (
    env_number,
    has_traffic_class,
    nic_headroom,
    rdma_off_by,
    runs_nccl_on_roce,
)
from fabricgen.host.network import ETHERNET_MTU
from fabricgen.linting.blame import fault_at
from fabricgen.linting.rule import Fault, rule
from fabricgen.linting.tos import ROCE_DSCPS, as_tos
from fabricgen.network.model import Network
from fabricgen.network.traffic import Sender, tos_variables
from fabricgen.nvue.views.qos import DEFAULT_CABLE_LENGTH
from fabricgen.site.model import Host
from fabricgen.values.qos import PortQos, Setting

_UCX_CLASS, _UCX_TOS = "UCX_IB_TRAFFIC_CLASS", 106
_SMALLEST_PORT_MTU_LIMIT = 9216


def _given_bytes(host: Host) -> Iterator[tuple[int, Origin]]:
    """A host's ToS bytes, except those in a paused priority, which must be intended."""
    setup, nics = host.setup, [(nic, nic.roce) for nic in host.setup.nics if nic.roce]
    is_infiniband = any(nic.infiniband and nic.carries_nccl for nic in setup.nics)
    given = [] if is_infiniband else list(tos_variables(host).values())
    for nic, roce in nics if setup.is_read else ():
        given.append((roce.tos, host.origins.of((Setting.TOS.name, nic.netdev))))
        given.append((roce.cm_tos or 0, host.origins.of(("cm tos", nic.netdev))))
    kinds = [(roce.dscp_map, roce.pfc) for roce in {roce for _, roce in nics}]
    paused = {dscp for priorities, pfc in kinds for dscp, p in enumerate(priorities) if p in pfc}
    return ((tos, origin) for tos, origin in given if tos >> 2 not in paused)


@rule("qos-dscp-as-tos", Severity.WARNING)
def dscp_as_tos(network: Network) -> Iterator[Fault]:
    """RoCE's DSCP is given where a whole ToS byte belongs.

    A ToS of 26 is DSCP 6, which travels in priority 0 with no PFC. Where the NIC's class is known
    too, pfc-traffic-unprotected or qos-tos-conflict reports it as an error.
    """
    for hosts in network.traffic.alike_hosts:
        for tos, origin in _given_bytes(hosts[0]):
            if tos in ROCE_DSCPS:
                message = f"A ToS of {tos} on {hosts[0].name} is DSCP {tos >> 2}, not DSCP {tos}."
                hint = f"use {tos * 4 + 2}: the ToS byte is the DSCP x 4 + 2"
                names = tuple(host.name for host in hosts)
                yield Fault(origin, names, message, hint, as_tos(tos, origin))


def _without_class(network: Network) -> Iterator[Sender]:
    """NCCL's NICs that are given a ToS, and not as the device's traffic class."""
    for sender in network.traffic.senders:
        is_stamped = has_traffic_class(sender.hosts[0].setup, sender.nic)
        if sender.nic.carries_nccl and sender.knows(Setting.TOS) and not is_stamped:
            yield sender


@rule("qos-nccl-unmarked", Severity.WARNING)
def nccl_unmarked(network: Network) -> Iterator[Fault]:
    """Neither NCCL_IB_TC nor the device's traffic class marks NCCL's packets.

    NCCL does not use RDMA-CM, so cma_roce_tos does not reach it. It sends DSCP 0, unless each
    job sets the variable.
    """
    for sender in (each for each in network.traffic.senders if each.is_unmarked):
        if (priority := sender.roce.priority) and not _marks_only_ucx(sender.hosts[0]):
            message = f"{sender} has RoCE in priority {priority}, and NCCL sends DSCP 0."
            hint = f"set NCCL_IB_TC={sender.roce.tos}"
            yield Fault(sender.asked_tos_origin, sender.names, message, hint)
    for hosts in (hosts for hosts in network.traffic.alike_hosts if _marks_only_ucx(hosts[0])):
        tos, origin = tos_variables(hosts[0])[_UCX_CLASS]
        if tos >> 5:
            message = f"UCX on {hosts[0].name} is marked with DSCP {tos >> 2}, and NCCL is not."
            hint = f"set NCCL_IB_TC={tos} too: NCCL does not read UCX's variables"
            yield Fault(origin, tuple(host.name for host in hosts), message, hint)


def _marks_only_ucx(host: Host) -> bool:
    setup = host.setup
    is_marked = any(
        nic.infiniband or (nic.roce and (nic.roce.has_traffic_class or nic.roce.cm_tos is not None))
        for nic in setup.nics
        if nic.carries_nccl
    )
    is_left_out = setup.uses_nccl and not (setup.sets("NCCL_IB_TC") or rdma_off_by(setup))
    return is_left_out and not is_marked and _UCX_CLASS in tos_variables(host)


@rule("qos-gin-unmarked", Severity.WARNING)
def gin_unmarked(network: Network) -> Iterator[Fault]:
    """Only the device's traffic class marks NCCL's packets, and NCCL_IB_TC is not set.

    The driver puts that class on the queue pairs that it sets up. Those that the GPU drives, for
    NCCL's GIN, are set up without the driver, so they send DSCP 0 and get no PFC.
    """
    for sender in network.traffic.senders:
        setup, roce = sender.hosts[0].setup, sender.roce
        is_stamped = has_traffic_class(setup, sender.nic) and sender.knows(Setting.TOS)
        is_unset = setup.leaves_unset("NCCL_IB_TC") and not setup.sets("NCCL_GIN_IB_TC")
        may_run = sender.nic.carries_nccl and env_number(setup, "NCCL_GIN_ENABLE") != 0
        if is_stamped and is_unset and may_run and roce.priority in roce.pfc - {roce.dscp_map[0]}:
            message = (
                f"The traffic class of {sender} does not reach NCCL's GPU-driven queue pairs,"
                " which send DSCP 0."
            )
            yield Fault(
                sender.asked_tos_origin, sender.names, message, f"set NCCL_IB_TC={roce.tos}"
            )


@rule("qos-ucx-default-class", Severity.WARNING)
def ucx_default_class(network: Network) -> Iterator[Fault]:
    """RoCE has moved off priority 3, and UCX has not been told.

    Where the device has no traffic class, UCX's `auto` is ToS 106.
    """
    name = _UCX_CLASS
    for sender in _without_class(network):
        host, roce = sender.hosts[0], sender.roce
        is_auto = host.setup.leaves_unset(name) or host.setup.variable(name) == "auto"
        if is_auto and roce.priority not in (0, theirs := roce.dscp_map[_UCX_TOS >> 2]):
            message = f"{sender} has RoCE in priority {roce.priority}, and UCX sends in {theirs}."
            hint = f"set {name}={roce.tos}"
            yield Fault(host.origins.of(("env", name)), sender.names, message, hint)


@rule("pfc-nic-trusts-pcp", Severity.WARNING)
def nic_trusts_pcp(network: Network) -> Iterator[Fault]:
    """A NIC with PFC classifies by VLAN priority, and its packets have a DSCP and no VLAN.

    They all go to priority 0, which PFC does not protect. Where the switch port is known,
    pfc-trust-mismatch reports it as an error.
    """
    for sender in network.traffic.senders:
        if sender.roce.trusts_dscp or sender.roce.pfc <= {0}:
            continue
        host = sender.hosts[0]
        is_untagged = any(i.name == sender.nic.netdev and i.address for i in host.interfaces)
        if is_untagged or sender.knows(Setting.TOS) or runs_nccl_on_roce(host.setup):
            message = f"{sender} has PFC and trusts `pcp`, so it ignores the DSCP."
            hint = "use `mlnx_qos --trust dscp`, unless RoCE runs on a VLAN interface"
            yield Fault(sender.origin(Setting.TRUST), sender.names, message, hint)


@rule("pfc-nic-buffer-small", Severity.ERROR)
def nic_buffer_small(network: Network) -> Iterator[Fault]:
    """A NIC's lossless buffer is set below its headroom and one packet.

    The driver refuses the sizes. Where the speed or MTU is not known, the least is assumed.
    """
    for sender in (s for s in network.traffic.senders if s.roce.lossless_buffer is not None):
        host, netdev, size = sender.hosts[0], sender.nic.netdev, sender.roce.lossless_buffer or 0
        mtu = next((i.mtu for i in host.interfaces if i.name == netdev), None) or ETHERNET_MTU
        cable = network.topology.cable_at(host.name, netdev)
        headroom = nic_headroom(sender.roce.cable_length, cable.speed if cable else 0, mtu)
        if size < (needed := headroom + _SMALLEST_PORT_MTU_LIMIT):
            message = f"{sender} has {size} bytes for its lossless class, and needs over {needed}."
            hint = "give the sizes in bytes, or leave them to the driver"
            yield Fault(sender.origin(Setting.HEADROOM), sender.names, message, hint)


@rule("pfc-nic-cable-short", Severity.INFO)
def nic_cable_short(network: Network) -> Iterator[Fault]:
    """A NIC has headroom for a shorter cable than its switch port is set to.

    Configs do not say how long a cable is. If the switch has it right, the NIC drops packets.
    """

    def is_shorter(nic: PortQos, port: PortQos) -> bool:
        is_chosen = port.cable_length != DEFAULT_CABLE_LENGTH
        is_nic_known = not nic.queues and Setting.CABLE_LENGTH not in nic.unknown
        return bool(is_chosen and is_nic_known and nic.pfc and nic.cable_length < port.cable_length)

    links = network.traffic.qos_links_where(is_shorter) if network.site.is_read else ()
    for nic, own, port, far in links:
        message = f"{nic} has headroom for {own.cable_length} m, and {port} for {far.cable_length}."
        hint = "give both ends the cable's length"
        yield Fault(nic.origin(Setting.CABLE_LENGTH), (nic.device.name,), message, hint)


@rule("qos-dcbx-overwrites", Severity.WARNING)
def dcbx_overwrites(network: Network) -> Iterator[Fault]:
    """A script sets PFC on a NIC that also takes its QoS from the switch.

    lldpad, or firmware whose DCBX is willing, replaces the settings at any time.
    """
    for sender in (sender for sender in network.traffic.senders if sender.roce.overwritten_by):
        message = f"{sender} has PFC from a script, which {sender.roce.overwritten_by} can replace."
        origin = sender.hosts[0].origins.of(("dcbx", sender.nic.netdev))
        yield Fault(origin, sender.names, message, "use either DCBX or the script")


@rule("host-qos-not-persistent", Severity.WARNING)
def qos_not_persistent(network: Network) -> Iterator[Fault]:
    """None of a host's units starts the script that sets its NICs' QoS.

    PFC, trust and ToS are lost at every reboot and driver restart.
    """
    for host, *_ in network.traffic.alike_hosts:
        if host.setup.is_lost_at_boot:
            message = f"Nothing that {host.name} starts at boot makes this setting."
            hint = "run it from a oneshot unit that has WantedBy=multi-user.target"
            yield fault_at(host, message, hint, ("boot",))
