"""The packet buffer: its pools, and the trimming of packets that it has no room for."""

from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.findings.positions import culprit
from fabricgen.linting.blame import fault_at
from fabricgen.linting.qos_faults import blamed_settings
from fabricgen.linting.rule import Fault, rule
from fabricgen.network.model import Network
from fabricgen.site.model import PLATFORM
from fabricgen.values.qos import Setting


@rule("qos-two-lossless-pools", Severity.ERROR)
def two_lossless_pools(network: Network) -> Iterator[Fault]:
    """A switch has both `default-lossless` and RoCE's lossless pool.

    It can have only one lossless pool.
    """
    for switch, view in network.switches():
        if len(pools := view.buffer.lossless_pools) > 1:
            message = f"{switch.name} has two lossless pools, default-lossless and roce-lossless."
            hint = "keep `roce-lossless` with RoCE, and `default-lossless` without"
            yield fault_at(switch, message, hint, *pools.values())


@rule("pfc-no-lossless-pool", Severity.WARNING)
def no_lossless_pool(network: Network) -> Iterator[Fault]:
    """A switch without RoCE has PFC or link pause, and no memory for lossless traffic.

    All of its buffer goes to `default-lossy` until `default-lossless` is given a share.
    """
    pausing = network.traffic.qos_ports_where(lambda q: q.mode == "off" and (q.pfc or q.link_pause))
    for end, qos in pausing:
        is_explained = (Setting.MODE, 0) in blamed_settings(network)[end.device.name]
        if end.view and not end.view.buffer.has_lossless_memory and not is_explained:
            pause = end.origin(Setting.PFC if qos.pfc else Setting.LINK_PAUSE)
            yield Fault(
                culprit(pause, end.origin(Setting.MODE)),
                (end.device.name,),
                f"{end} has {'PFC' if qos.pfc else 'link pause'}, and no lossless pool.",
                "divide `memory-percent` between the pools `default-lossless` and `default-lossy`",
            )


@rule("qos-trim-unsupported", Severity.ERROR)
def trim_unsupported(network: Network) -> Iterator[Fault]:
    """Packet trimming is on where the ASIC does not have it.

    It takes Spectrum-4 or later. The RoCE mode `lossy-multi-tc` turns it on too.
    """
    for switch, view in network.switches():
        platform, trimming = switch.platform, view.buffer.trimming
        if trimming and platform and platform.asic.generation < 4:
            message = f"{switch.name} trims packets, which the {platform.name} cannot do."
            yield fault_at(switch, message, "turn trimming off", trimming.source, PLATFORM)


@rule("qos-trim-size", Severity.ERROR)
def trim_size(network: Network) -> Iterator[Fault]:
    """The size of a trimmed packet is not a multiple of 4.

    The switch takes no other.
    """
    for switch, view in network.switches():
        trimming = view.buffer.trimming
        if trimming and (size := trimming.size) and size % 4:
            message = f"{switch.name} trims packets to {size} bytes, which is no multiple of 4."
            hint = f"use {size - size % 4} or {size - size % 4 + 4}"
            yield fault_at(switch, message, hint, trimming.size_source)


@rule("qos-trim-service-port", Severity.ERROR)
def trim_service_port(network: Network) -> Iterator[Fault]:
    """The port that packet trimming takes over has features of its own.

    Trimmed packets loop through that port, the last service port unless another is named. It
    can have no QoS, adaptive routing, ACL, PTP, VRR, PBR, port security or telemetry.
    """
    for switch, view in network.switches():
        if trimming := view.buffer.trimming:
            cages = switch.platform.service_cages if switch.platform else ()
            port = trimming.service_port or (f"swp{cages[-1]}" if cages else None)
            for source in view.buffer.clashes_with_trimming(port) if port else ():
                message = f"{switch.name} {port} serves packet trimming, and has `{source[-1]}`."
                yield fault_at(switch, message, "remove it from this port", source)


@rule("qos-trim-vxlan", Severity.WARNING)
def trim_vxlan(network: Network) -> Iterator[Fault]:
    """A VTEP has packet trimming.

    VXLAN packets are not trimmed but dropped, so their senders learn of it only by a timeout.
    """
    for switch, view in network.switches():
        if (trimming := view.buffer.trimming) and view.routing.is_vtep:
            message = f"{switch.name} is a VTEP, and its packet trimming does not cover VXLAN."
            hint = "use lossless RoCE over VXLAN, or route without it"
            yield fault_at(switch, message, hint, trimming.source)
