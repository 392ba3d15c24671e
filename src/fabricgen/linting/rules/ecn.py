"""ECN: marking at every hop, NICs that react to it, and the CNPs that carry the news back.

There is no rule that compares ECN's thresholds with PFC's: one measures an egress queue and
the other an ingress buffer, and NVIDIA's own configurations put ECN's above PFC's.
"""

from collections.abc import Callable, Iterator
from functools import cache

from fabricgen.findings import Severity
from fabricgen.findings.positions import Origin, culprit
from fabricgen.linting.headroom import buffer_size
from fabricgen.linting.qos_faults import blamed_settings, hop_fault, mistreating_hops
from fabricgen.linting.rule import Fault, outliers, port_fault, rule, undo
from fabricgen.network.model import Network
from fabricgen.network.ports import End, PortSettings
from fabricgen.network.traffic import Sender
from fabricgen.network.treatment import Treatment, priority_origins, queue_origins
from fabricgen.nvue.views.qos import DATA_CLASS
from fabricgen.values.groups import grouped
from fabricgen.values.qos import PRIORITIES, Ecn, Setting

_RDMA_PACKET = 4096
_BEYOND_PFC = "the fabric is not meant to rely on PFC alone"


def _marking(port: PortSettings) -> dict[int, Ecn]:
    queues = port.qos.queues if port.qos else ()
    return {queue.traffic_class: queue.ecn for queue in queues if queue.ecn}


def _thresholds_where(
    network: Network, test: Callable[[PortSettings, Ecn], object]
) -> Iterator[tuple[End, int, Ecn]]:
    for end in network.ports.where(lambda p: any(test(p, ecn) for ecn in _marking(p).values())):
        for number, ecn in _marking(end.settings).items():
            if test(end.settings, ecn):
                yield end, number, ecn


@rule("ecn-disabled", Severity.ERROR)
def disabled(network: Network) -> Iterator[Fault]:
    """A hop does not mark the queue that RoCE lands in.

    No sender slows down, so congestion there ends in pauses that spread, or in drops. An existing
    fabric that marks nowhere may count on PFC alone, so there it is a warning.
    """
    flows, ports = network.traffic.data_flows, network.ports.by_settings

    @cache
    def is_marked_anywhere(fabric: str, dscp: int) -> bool:
        own = (port.qos for port in ports if port.fabric == fabric)
        return any(qos.queue_of(dscp).ecn for qos in own if qos and qos.queues and qos.pfc)

    for flow, hop, treatment in mistreating_hops(network, flows, lambda at: at.lacks_ecn):
        is_design = treatment.has_pfc and not is_marked_anywhere(flow.fabric, flow.dscp)
        number = treatment.queue.traffic_class
        origins = [hop.origin(Setting.ECN, number), *queue_origins(hop, treatment)]
        message = (
            f"{hop} puts RoCE (DSCP {flow.dscp}) in traffic class {number}, which has ECN off."
        )
        hint, guess = f"enable ECN on traffic class {number}", _BEYOND_PFC * is_design
        yield hop_fault(
            network, flow, hop, origins, message, hint, (Setting.ECN, number), guess=guess
        )


@rule("ecn-thresholds-inverted", Severity.ERROR)
def thresholds_inverted(network: Network) -> Iterator[Fault]:
    """ECN's minimum threshold is above its maximum.

    Marking rises from the minimum to the maximum, so this describes no curve at all.
    """
    for end, number, ecn in _thresholds_where(network, lambda _, ecn: ecn.minimum > ecn.maximum):
        settings = Setting.ECN_MINIMUM, Setting.ECN_MAXIMUM
        origin = culprit(*(end.origin(setting, number) for setting in settings))
        message = f"{end.device.name} marks from {ecn.minimum}, above its maximum of {ecn.maximum}."
        defaults = "" if ecn.relative else "; NVIDIA's defaults are 150KB and 1500KB"
        hint = f"keep the minimum below the maximum{defaults}"
        yield Fault(origin, (end.device.name,), message, hint)


@rule("ecn-relative-unsupported", Severity.ERROR)
def relative_unsupported(network: Network) -> Iterator[Fault]:
    """ECN has relative thresholds where the ASIC does not have them.

    They take Spectrum-4 or later.
    """

    def lacks_them(port: PortSettings, ecn: Ecn) -> bool:
        return bool(ecn.relative and port.platform and port.platform.asic.generation < 4)

    for end, number, _ in _thresholds_where(network, lacks_them):
        message = f"{end.device.name} has relative ECN thresholds, and an ASIC before Spectrum-4."
        hint = "use `mode absolute`, with thresholds in bytes"
        yield port_fault(end, Setting.ECN_MODE, message, hint, number)


@rule("ecn-nic-ignores-marks", Severity.ERROR)
def nic_ignores_marks(network: Network) -> Iterator[Fault]:
    """A NIC has no congestion control on the priority that it sends RoCE in.

    It neither slows down nor tells its peers to, so the switches' marks have no effect.
    """
    is_design = network.site.is_read and all(
        sender.roce.lossless and not sender.roce.reacting_priorities
        for sender in network.traffic.senders
    )
    for sender in network.traffic.senders:
        priority, tos_origin = sender.roce.dscp_map[sender.dscp], sender.tos_origin
        is_off = not sender.roce.reacting_priorities
        is_known = is_off or sender.knows(Setting.TOS) or sender.roce.lossless
        if is_known and priority not in sender.roce.reacting_priorities:
            switched = sender.origin(Setting.CONGESTION_CONTROL, str(priority))
            origin = switched if is_off else tos_origin
            hint = "use `dcqcn` or `spectrum-x`" if is_off else f"send ToS {sender.roce.tos}"
            if network.site.is_read:
                origin = switched if is_off else culprit(switched, tos_origin)
                hint = f"turn it on for priority {priority}, or send a ToS of a class that has it"
            message = (
                f"{sender} sends RoCE in priority {priority}, and has no congestion control there."
            )
            yield Fault(origin, sender.names, message, hint, guess=_BEYOND_PFC * is_design)


@rule("ecn-cnp-paused", Severity.ERROR)
def cnp_paused(network: Network) -> Iterator[Fault]:
    """CNPs land in a priority that PFC pauses.

    They are held back by the very congestion that they report.
    """
    flows = network.traffic.cnp_flows
    paused = mistreating_hops(network, flows, lambda at: at.has_pfc, is_of_pfc=True)
    for flow, hop, (qos, _, priority) in paused:
        is_design = not qos.trusts_dscp or len(qos.pfc) == len(PRIORITIES)
        origins = [*priority_origins(hop, flow.dscp), hop.origin(Setting.PFC)]
        message = f"{hop} puts CNPs (DSCP {flow.dscp}) in priority {priority}, which it pauses."
        hint = "give CNPs a DSCP and a priority of their own, such as 48 and 6"
        yield hop_fault(network, flow, hop, origins, message, hint, guess=_BEYOND_PFC * is_design)


@rule("ecn-cnp-not-strict", Severity.ERROR)
def cnp_not_strict(network: Network) -> Iterator[Fault]:
    """CNPs land in a queue that is not served first.

    They wait behind bulk traffic, so senders slow down too late. An existing switch may give them
    a weighted queue of their own instead.
    """

    def has_own_share(at: Treatment) -> bool:
        bulk = (at.qos.queue_of(dscp) for dscp in (0, *data_dscps))
        return bool(at.queue.weight) and at.queue not in bulk

    data_dscps = {flow.dscp for flow in network.traffic.data_flows}
    waiting = mistreating_hops(network, network.traffic.cnp_flows, lambda at: at.waits)
    for flow, hop, treatment in waiting:
        is_design = has_own_share(treatment) or not treatment.qos.trusts_dscp
        # These two have no strict class to start with.
        is_usual = hop.view and hop.view.buffer.roce_mode in (None, "lossy-multi-tc")
        if network.site.is_read and is_design and is_usual:
            continue
        number = treatment.queue.traffic_class
        what = f"DSCP {flow.dscp} from {flow.sender}" if flow.hosts else f"DSCP {flow.dscp}"
        origins = [hop.origin(Setting.SCHEDULER, number), *queue_origins(hop, treatment)]
        message = f"{hop} puts CNPs ({what}) in traffic class {number}, which is not strict."
        hint = "use one CNP class throughout the fabric, and keep its queue strict"
        guess = "that class's share of the link is too small for them" * is_design
        yield hop_fault(network, flow, hop, origins, message, hint, guess=guess)


@rule("ecn-threshold-too-high", Severity.WARNING)
def threshold_too_high(network: Network) -> Iterator[Fault]:
    """An ECN threshold is more than half of the switch's whole buffer.

    One queue does not get that deep: PFC or drops come first.
    """
    high = _thresholds_where(network, lambda port, ecn: ecn.maximum > buffer_size(port) // 2)
    for end, number, ecn in high:
        message = (
            f"{end.device.name} has an ECN maximum of {ecn.maximum} bytes, and a buffer of"
            f" {buffer_size(end.settings)} for all its ports."
        )
        hint = "check the unit; NVIDIA's default is 1500KB"
        yield port_fault(end, Setting.ECN_MAXIMUM, message, hint, number)


@rule("ecn-threshold-too-low", Severity.WARNING)
def threshold_too_low(network: Network) -> Iterator[Fault]:
    """ECN starts marking below the size of one RDMA packet.

    Senders are throttled when there is no queue to speak of. It is usually a missing unit.
    """
    low = _thresholds_where(network, lambda _, ecn: not ecn.relative and ecn.minimum < _RDMA_PACKET)
    for end, number, ecn in low:
        message = f"{end.device.name} starts marking at {ecn.minimum} bytes."
        hint = "check the unit; NVIDIA's default is 150KB"
        yield port_fault(end, Setting.ECN_MINIMUM, message, hint, number)


@rule("ecn-probability-zero", Severity.WARNING)
def probability_zero(network: Network) -> Iterator[Fault]:
    """ECN's marking probability is zero.

    Nothing is marked until the queue has passed the maximum threshold.
    """
    for end, number, _ in _thresholds_where(network, lambda _, ecn: not ecn.probability):
        message = f"{end.device.name} marks nothing between its ECN thresholds."
        hint = "use 1 to 100; NVIDIA's default is 100"
        yield port_fault(end, Setting.ECN_PROBABILITY, message, hint, number)


@rule("ecn-thresholds-differ", Severity.WARNING)
def thresholds_differ(network: Network) -> Iterator[Fault]:
    """Ports that do the same job have different ECN thresholds.

    Flows then get unequal shares, by the path that they happen to take.
    """
    marking = (port for port in network.ports.by_settings if DATA_CLASS in _marking(port))

    def ecn_of(end: End) -> Ecn:
        return _marking(end.settings)[DATA_CLASS]

    def origin_of(end: End) -> Origin:
        settings = Setting.ECN_MINIMUM, Setting.ECN_MAXIMUM, Setting.ECN_PROBABILITY
        return culprit(*(end.origin(setting, DATA_CLASS) for setting in settings))

    def describe(ecn: Ecn) -> str:
        return f"from {ecn.minimum} to {ecn.maximum} at {ecn.probability}%"

    for alike in grouped(marking, lambda p: (p.fabric, p.role, p.peer_role, p.speed, p.platform)):
        if len({_marking(port)[DATA_CLASS] for port in alike}) > 1:
            ends = network.ports.where(set(alike).__contains__)
            sound = [
                e for e in ends if (Setting.MODE, 0) not in blamed_settings(network)[e.device.name]
            ]
            for odd, norm in outliers(sound, ecn_of, origin_of):
                message = (
                    f"{odd.device.name} marks {describe(ecn_of(odd))}, but {norm} marks"
                    f" {describe(ecn_of(norm))}."
                )
                hint = f"{undo(origin_of(odd))}, or apply it to every {odd.settings.role}"
                yield Fault(origin_of(odd), (odd.device.name,), message, hint)


@rule("ecn-algorithm-mismatch", Severity.WARNING)
def algorithm_mismatch(network: Network) -> Iterator[Fault]:
    """Hosts on one fabric run different congestion control.

    The two back off at different rates, so they do not share a link fairly.
    """

    def origin_of(sender: Sender) -> Origin:
        is_chosen = network.site.is_read and sender.roce.reacting_priorities
        detail = "algorithm" if is_chosen else str(sender.roce.priority)
        return sender.origin(Setting.CONGESTION_CONTROL, detail)

    cabled = (sender for sender in network.traffic.senders if sender.nic.fabric)
    known = (sender for sender in cabled if sender.knows(Setting.CONGESTION_CONTROL))
    for group in grouped(known, lambda sender: sender.nic.fabric):
        for odd, norm in outliers(group, lambda sender: sender.roce.congestion_control, origin_of):
            message = (
                f"{odd} runs {odd.roce.congestion_control}, but {norm} runs"
                f" {norm.roce.congestion_control}."
            )
            yield Fault(origin_of(odd), odd.names, message, "use one for the whole fabric")
