"""Priority flow control: both ends of every cable, and the class that RoCE really lands in."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from fabricgen.findings import Severity
from fabricgen.findings.phrases import listed
from fabricgen.findings.positions import culprit
from fabricgen.host.effective import LONGEST_NIC_CABLE
from fabricgen.linting.headroom import buffer_size, bytes_in_flight, reserved_headroom
from fabricgen.linting.link_faults import link_fault
from fabricgen.linting.qos_disputes import Dispute, disputes, qos_of
from fabricgen.linting.qos_faults import (
    blamed_settings,
    hop_fault,
    mistreating_hops,
    roce_ports,
    turn_roce_on,
)
from fabricgen.linting.rule import Fault, port_fault, rule, undo
from fabricgen.linting.tos import ROCE_DSCPS, as_tos
from fabricgen.network.model import Network
from fabricgen.network.ports import End, PortSettings
from fabricgen.network.roce_paths import lacks_roce, mode_in_effect
from fabricgen.network.traffic import likely_dscp
from fabricgen.network.treatment import lacks_headroom, priority_origins
from fabricgen.site.model import Switch
from fabricgen.values.qos import DEFAULT_DSCP_MAP, PortQos, Setting

# A switch is lossless by its RoCE mode, or by hand.
_ROCE_SOURCES = ("qos", "roce"), ("qos", "pfc", "default-global", "switch-priority")


def describe_pfc(qos: PortQos) -> str:
    return f"PFC on priority {listed(sorted(qos.pfc), limit=8)}" if qos.pfc else "no PFC"


def describe_trust(qos: PortQos) -> str:
    return "DSCP trust" if qos.trusts_dscp else "no DSCP trust"


def _disputes(network: Network, setting: Setting) -> Iterator[Dispute]:
    return (each for each in disputes(network) if each.setting is setting)


def _fault(dispute: Dispute, describe: Callable[[End], str], effect: str, cure: str = "") -> Fault:
    fault = link_fault(dispute.odd, dispute.peer, dispute.origin, describe, effect, cure)
    return fault._replace(guess=dispute.guess)


@rule("pfc-mode-mismatch", Severity.ERROR)
def mode_mismatch(network: Network) -> Iterator[Fault]:
    """The ends of a cable are in different RoCE modes, or a switch on RoCE's way has none.

    The lossless end counts on pauses that the other neither sends nor obeys. In existing configs,
    QoS that is made by hand counts as the mode that it amounts to.
    """

    def describe(end: End) -> str:
        return f"RoCE {mode_in_effect(qos_of(end), end.view if network.site.is_read else None)}"

    effect = "Packets are dropped under load."
    with_peer = {each.odd.device for each in disputes(network) if not lacks_roce(each.peer)}
    for each in _disputes(network, Setting.MODE):
        odd, peer = each.odd, each.peer
        if not (network.site.is_read and isinstance(odd.device, Switch) and lacks_roce(odd)):
            cure = "turn RoCE on for the whole fabric" if qos_of(peer).mode == "off" else ""
            yield _fault(each, describe, effect, cure * (not network.site.is_read))
        elif not lacks_roce(peer):
            fault = _fault(each, describe, effect, turn_roce_on(odd.device, qos_of(peer)))
            yield fault._replace(lacks=_ROCE_SOURCES)
        elif odd.device not in with_peer:
            message = f"{odd.device.name} has RoCE off, and lies between hosts that run it."
            hint = turn_roce_on(odd.device, network.roce_paths.usual_qos)
            fault = Fault(each.origin, (odd.device.name,), f"{message} {effect}", hint)
            yield fault._replace(guess=each.guess, lacks=_ROCE_SOURCES)


@rule("pfc-trust-mismatch", Severity.ERROR)
def trust_mismatch(network: Network) -> Iterator[Fault]:
    """One end of a cable classifies by DSCP and the other does not.

    Routed packets carry no VLAN priority, so the other end puts them all in one lossy class.
    """
    for each in _disputes(network, Setting.TRUST):
        cure = "give both ends DSCP trust"
        yield _fault(
            each, lambda e: describe_trust(qos_of(e)), "RoCE leaves its class there.", cure
        )


@rule("pfc-priority-mismatch", Severity.ERROR)
def priority_mismatch(network: Network) -> Iterator[Fault]:
    """The ends of a cable have PFC on different priorities.

    A pause for a priority that the peer does not protect is ignored. An existing port may pause
    more priorities than its peer, if RoCE on that cable is in none of those.
    """
    for each in _disputes(network, Setting.PFC):
        yield _fault(each, lambda end: describe_pfc(qos_of(end)), "Pauses are ignored.")


@rule("pfc-one-way", Severity.ERROR)
def one_way(network: Network) -> Iterator[Fault]:
    """A port with PFC does not both send and obey pauses.

    The link is lossless in one direction only.
    """
    for end, guess in roce_ports(network, lambda q: q.pfc and q.sends_pause != q.obeys_pause):
        message = (
            f"{end} has PFC, but does not {'obey' if qos_of(end).sends_pause else 'send'} pauses."
        )
        fault = port_fault(end, Setting.PFC_DIRECTION, message, "enable both `tx` and `rx`")
        yield fault._replace(guess=guess)


def remapping_faults(network: Network, paused: bool, effect: str) -> Iterator[Fault]:
    """For the DSCPs that two ports give different priorities, either a paused one or neither."""
    for each in _disputes(network, Setting.DSCP_MAP):
        ours, theirs = qos_of(each.odd), qos_of(each.peer)
        ends = ours.completed_by(theirs), theirs.completed_by(ours)

        def describe(end: End, dscp: int = each.dscp) -> str:
            return f"DSCP {dscp} in priority {qos_of(end).priority_of(dscp)}"

        if any(qos.pauses(each.dscp) for qos in ends) == paused:
            yield _fault(each, describe, effect)


@rule("pfc-dscp-map-mismatch", Severity.ERROR)
def dscp_map_mismatch(network: Network) -> Iterator[Fault]:
    """The ends of a cable disagree on the priority of a DSCP that one of them pauses.

    Pauses name a priority, so they stop the wrong packets. What counts is the priority:
    DSCP 24 and 26 both land in 3, and a fabric may carry both.
    """
    return remapping_faults(network, True, "A pause stops the wrong packets.")


@rule("pfc-traffic-unprotected", Severity.ERROR)
def traffic_unprotected(network: Network) -> Iterator[Fault]:
    """The ToS that a lossless host really sends lands in a class without PFC at some hop.

    NVIDIA's driver stamps the device's traffic class on NCCL's packets. With the inbox driver
    only NCCL_IB_TC marks them, and it takes the whole ToS byte: DSCP 26 is 106, not 26.
    """
    lossless = (flow for flow in network.traffic.data_flows if flow.lossless)
    # A hop that is not lossless at all is a mismatch of modes, and reported as that.
    unpaused = mistreating_hops(
        network,
        lossless,
        lambda at: (at.qos.mode == "lossless" or at.qos.pfc) and not at.has_pfc,
        is_of_pfc=True,
    )
    for flow, hop, (qos, _, priority) in unpaused:
        sender = flow.sender or "A host with the usual settings"
        origins = priority_origins(hop, flow.dscp)
        if not (network.site.is_read and DEFAULT_DSCP_MAP[flow.dscp] in qos.pfc):
            origins.append(hop.origin(Setting.PFC))
        paused = likely_dscp([qos])
        example = f", so {paused * 4 + 2} for DSCP {paused}" if qos.pauses(paused) else ""
        fault = hop_fault(
            network,
            flow,
            hop,
            origins,
            f"{sender} sends RoCE with DSCP {flow.dscp}, which {hop} puts in priority"
            f" {priority}, and that port has {describe_pfc(qos)}.",
            f"send a DSCP that is paused at every hop; a ToS byte is the DSCP x 4 + 2{example}",
            (Setting.PFC, 0),
            (Setting.TRUST, 0),
            guess="" if qos.pfc else "its link is not lossy on purpose",
        )
        if fault.origin is not flow.origin:
            cure = f"give DSCP {flow.dscp} a priority with PFC here, as the other hops do"
            fault = fault._replace(hint=undo(fault.origin, cure))
        meant = (dscp for dscp in ROCE_DSCPS if dscp >> 2 == flow.dscp and qos.pauses(dscp))
        fixes = (as_tos(dscp, flow.origin) for dscp in meant if fault.origin is flow.origin)
        yield fault._replace(fix=next(filter(None, fixes), None))


@rule("pfc-with-link-pause", Severity.ERROR)
def with_link_pause(network: Network) -> Iterator[Fault]:
    """A port has both PFC and link pause.

    Cumulus Linux does not support the two together, and lossless RoCE puts PFC on every port.
    """
    for end, _ in network.traffic.qos_ports_where(lambda qos: qos.pfc and qos.link_pause):
        message = f"{end} has link pause as well as PFC."
        yield port_fault(end, Setting.LINK_PAUSE, message, "remove link pause")


@rule("pfc-cable-length", Severity.ERROR)
def cable_length(network: Network) -> Iterator[Fault]:
    """A port's headroom is sized for a shorter cable than it has.

    What is still on the wire when a pause goes out overflows the buffer, and is dropped.
    """
    for end in network.ports.where(lambda p: p.qos and lacks_headroom(p.qos, p.cable_length)):
        sized, length = qos_of(end).cable_length, end.settings.cable_length
        origin = end.origin(Setting.CABLE_LENGTH)
        message = f"{end} has headroom for {sized} m, on a cable of up to {length} m."
        hint = f"{undo(origin)}, or use at least {length}"
        if end.settings.role == "host":
            hint = f"a NIC ignores lengths above {LONGEST_NIC_CABLE} m: use lossy RoCE that far"
        yield Fault(origin, (end.device.name,), message, hint)


@rule("pfc-headroom-small", Severity.WARNING)
def headroom_small(network: Network) -> Iterator[Fault]:
    """A port's buffer is set by hand, and leaves too little above the pause threshold.

    It has to hold a round trip of the cable, the peer's reaction time and a packet each way.
    """

    def is_small(port: PortSettings) -> bool:
        headroom = port.qos.headroom if port.qos and port.qos.pfc else None
        return headroom is not None and headroom < bytes_in_flight(port)

    for end in network.ports.where(is_small):
        yield port_fault(
            end,
            Setting.HEADROOM,
            f"{end} has {qos_of(end).headroom} bytes of headroom, and about"
            f" {bytes_in_flight(end.settings)} can still arrive after a pause.",
            "remove the byte settings, and let the switch size them from the cable length",
        )


@rule("pfc-headroom-exceeds-buffer", Severity.WARNING)
def headroom_exceeds_buffer(network: Network) -> Iterator[Fault]:
    """The headroom of a switch's ports adds up to more than its buffer.

    Headroom is reserved first, and grows with cable length and speed. The figures are
    estimates, from the formula that SONiC uses for the same ASICs.
    """
    totals: dict[str, int] = defaultdict(int)
    largest: dict[str, End] = {}
    for settings in sorted(network.ports.by_settings, key=reserved_headroom):
        size, buffer = reserved_headroom(settings), buffer_size(settings)
        for device, port in network.ports.by_settings[settings] if size else ():
            totals[device] += size
            if totals[device] > buffer:
                largest[device] = network.ports.end(device, port, settings)
    for device, end in largest.items():
        yield Fault(
            end.origin(Setting.HEADROOM if qos_of(end).headroom else Setting.CABLE_LENGTH),
            (device,),
            f"{device} would reserve about {totals[device] // 10**6} MB of headroom, and has a"
            f" buffer of {buffer_size(end.settings) // 10**6} MB.",
            "give the real cable lengths, or use lossy RoCE over long links",
        )


@rule("pfc-watchdog-idle", Severity.WARNING)
def watchdog_idle(network: Network) -> Iterator[Fault]:
    """The PFC watchdog is on where nothing is ever paused.

    It needs PFC or link pause on the port.
    """
    for end in network.ports.where(
        lambda p: p.watchdog and p.qos and not (p.qos.pfc or p.qos.link_pause)
    ):
        if (Setting.MODE, 0) in blamed_settings(network)[end.device.name]:
            continue
        origin = culprit(end.origin(Setting.WATCHDOG), end.origin(Setting.PFC))
        message = f"{end} has the PFC watchdog, but no PFC."
        yield Fault(origin, (end.device.name,), message, "turn the watchdog off here")
