"""Adaptive routing, which takes the switches, the NICs and NCCL together."""

from collections.abc import Iterator

from fabricgen.catalog.switches import ETHERNET
from fabricgen.findings import Severity
from fabricgen.host.effective import env_number
from fabricgen.lint.rule import Fault, grouped, outliers, rule, undo
from fabricgen.lint.survey import End, Traits
from fabricgen.lint.traffic import Network
from fabricgen.positions import Origin, culprit
from fabricgen.qos import Setting
from fabricgen.quantities import format_speed
from fabricgen.site.model import PLATFORM
from fabricgen.wording import listed


@rule("ar-unsupported", Severity.ERROR)
def unsupported(network: Network) -> Iterator[Fault]:
    """Adaptive routing is on where the ASIC does not have it, or not at that speed.

    It takes Spectrum-4 or later, and Spectrum-4 has it at 200G and 400G only.
    """

    def lacks_it(port: Traits) -> bool:
        if not (port.adaptive_routing and port.platform):
            return False
        speeds = port.platform.asic.adaptive_routing_speeds
        return not speeds or port.speed not in (None, *speeds)

    first = next(p.name for p in ETHERNET.values() if p.asic.adaptive_routing_speeds)
    for end in network.ports_where(lacks_it):
        platform, speed = network.site.switches[end.device.name].platform, end.traits.speed or 0
        if not platform:
            continue
        asked, hardware = end.origin(Setting.ADAPTIVE_ROUTING), end.device.origins.of(PLATFORM)
        message = f"The {platform.name} has no adaptive routing"
        if speeds := platform.asic.adaptive_routing_speeds:
            origins = [o for o in (end.origin(Setting.SPEED), asked) if o.rank]
            message += f" at {format_speed(speed)}, the speed of {end}."
            hint = f"set `uplink_speed` to {listed(map(format_speed, speeds), 'or')}"
        else:
            origins = [asked] if asked.rank else []
            message, hint = f"{message}.", f"the first platform that has it is the {first}"
        hint += "; or set `adaptive_routing: false`"
        yield Fault(culprit(*origins, hardware), (end.device.name,), message, hint)


@rule("ar-not-routed", Severity.ERROR)
def not_routed(network: Network) -> Iterator[Fault]:
    """Adaptive routing is on a bond, a member of one, or a VLAN interface.

    Cumulus Linux supports it on plain routed ports only.
    """
    for switch, view in network.switches():
        for name in (*view.bonds, *view.bonds.values(), *view.svis.values()):
            if view.port(name).adaptive_routing:
                origin = switch.origins.of(*view.sources(name, Setting.ADAPTIVE_ROUTING)[:1])
                message = f"{switch.name} {name} has adaptive routing, and is not a routed port."
                yield Fault(origin, (switch.name,), message, "turn it off there")


@rule("ar-partial", Severity.ERROR)
def partial(network: Network) -> Iterator[Fault]:
    """Adaptive routing is on for only some of a fabric's switch-to-switch ports and NICs.

    It has to be on for every port of an ECMP group, and acts only on packets that the NIC
    marks as able to arrive out of order.
    """
    taking_part = (
        port
        for port in network.ports
        if port.between_switches or (port.role == "host" and _is_known(port))
    )
    for ports in grouped(taking_part, lambda port: port.fabric):
        if len({port.adaptive_routing for port in ports}) == 1:
            continue
        ends = list(network.ports_where(set(ports).__contains__))
        for odd, norm in outliers(ends, lambda end: end.traits.adaptive_routing, _origin):
            state = {True: "on", False: "off"}
            yield Fault(
                _origin(odd),
                (odd.device.name,),
                f"{odd} has adaptive routing {state[odd.traits.adaptive_routing]}, but {norm}"
                f" has it {state[norm.traits.adaptive_routing]}.",
                f"{undo(_origin(odd))}; `adaptive_routing` sets it for the whole fabric",
            )


def _is_known(nic: Traits) -> bool:
    return bool(nic.qos and Setting.ADAPTIVE_ROUTING not in nic.qos.unknown)


def _origin(end: End) -> Origin:
    return end.origin(Setting.ADAPTIVE_ROUTING)


@rule("ar-nccl-off", Severity.WARNING)
def nccl_off(network: Network) -> Iterator[Fault]:
    """The fabric routes adaptively, and NCCL is told not to.

    On RoCE, NCCL leaves it off unless NCCL_IB_ADAPTIVE_ROUTING is 1.
    """
    name = "NCCL_IB_ADAPTIVE_ROUTING"
    for sender in network.senders:
        host = sender.hosts[0]
        if (
            sender.nic.carries_nccl
            and sender.roce.adaptive_routing
            and not env_number(host.setup, name)
            and (host.setup.leaves_unset(name) or name in dict(host.setup.env))
        ):
            message = f"The NICs of {host.name} route adaptively, but {name} is not 1."
            origin = host.origins.of(("env", name))
            hint = f"set {name}=1" if network.site.is_read else undo(origin)
            yield Fault(origin, sender.names, message, hint)
