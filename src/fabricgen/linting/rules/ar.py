"""Adaptive routing, which takes the switches, the NICs and NCCL together."""

from collections.abc import Hashable, Iterator

from fabricgen.catalog.switches import ETHERNET
from fabricgen.findings import Severity
from fabricgen.findings.phrases import listed
from fabricgen.findings.positions import Origin, culprit
from fabricgen.host.effective import env_number
from fabricgen.linting.blame import fault_at
from fabricgen.linting.rule import Fault, outliers, rule, undo
from fabricgen.network.model import Network
from fabricgen.network.ports import End, PortSettings
from fabricgen.site.model import PLATFORM, Switch
from fabricgen.values.groups import grouped
from fabricgen.values.qos import Setting
from fabricgen.values.quantities import format_speed


def _if_barred(end: End) -> str:
    """Releases up to 5.5 have it on Spectrum-2 and -3, and the newest guide bars only 800G."""
    switch, platform = end.device, end.settings.platform
    assert platform
    if platform.asic.adaptive_routing_speeds:
        is_slower = (end.settings.speed or 0) < min(platform.asic.adaptive_routing_speeds)
        return "its release has it at no lower speed" * is_slower
    may_be_old = isinstance(switch, Switch) and not switch.is_release_exact
    return f"{switch.name} runs 5.6 or later" * (may_be_old and platform.asic.generation > 1)


@rule("ar-unsupported", Severity.ERROR)
def unsupported(network: Network) -> Iterator[Fault]:
    """Adaptive routing is on where the ASIC does not have it, or not at that speed.

    It takes Spectrum-4 or later, and Spectrum-4 has it at 200G and 400G only.
    """

    def lacks_it(port: PortSettings) -> bool:
        if not (port.adaptive_routing and port.platform):
            return False
        speeds = port.platform.asic.adaptive_routing_speeds
        return not speeds or port.speed not in (None, *speeds)

    is_read = network.site.is_read
    first = next(p.name for p in ETHERNET.values() if p.asic.adaptive_routing_speeds)
    for end in network.ports.where(lacks_it):
        platform, speed = end.settings.platform, end.settings.speed or 0
        assert platform  # Only ports whose platform is known can lack it.
        asked, hardware = end.origin(Setting.ADAPTIVE_ROUTING), end.device.origins.of(PLATFORM)
        message = f"The {platform.name} has no adaptive routing"
        if speeds := platform.asic.adaptive_routing_speeds:
            origins = [o for o in (end.origin(Setting.SPEED), asked) if o.rank]
            message += f" at {format_speed(speed)}, the speed of {end}."
            cure = "split the cage into ports of" if is_read else "set `uplink_speed` to"
            hint = f"{cure} {listed(map(format_speed, speeds), 'or')}"
        else:
            origins = [asked] if asked.rank else []
            message, hint = f"{message}.", f"the first platform that has it is the {first}"
        hint += "; or turn it off" if is_read else "; or set `adaptive_routing: false`"
        origin = culprit(*origins, asked if is_read else hardware)
        yield Fault(origin, (end.device.name,), message, hint, guess=_if_barred(end) * is_read)


@rule("ar-not-routed", Severity.ERROR)
def not_routed(network: Network) -> Iterator[Fault]:
    """Adaptive routing is on a bond, a member of one, a VLAN interface or a subinterface.

    Cumulus Linux supports it on plain routed ports only.
    """
    for switch, view in network.switches():
        subinterfaces = (sub.name for sub in view.bridging.routed_subinterfaces)
        for name in (*view.bonds, *view.bonds.values(), *view.svis.values(), *subinterfaces):
            if view.ports[name].adaptive_routing:
                source = view.sources(name, Setting.ADAPTIVE_ROUTING)[0]
                message = f"{switch.name} {name} has adaptive routing, and is no plain routed port."
                yield fault_at(switch, message, "turn it off there", source)


@rule("ar-outside-default-vrf", Severity.WARNING)
def outside_default_vrf(network: Network) -> Iterator[Fault]:
    """Adaptive routing is on a port of another VRF than the default one.

    It chooses among next hops of the default VRF only. Tenants get it through VXLAN.
    """
    for switch, view in network.switches():
        for name, vrf in view.vrfs.members():
            if view.ports[name].adaptive_routing:
                message = f"{switch.name} {name} has adaptive routing, and is in the VRF {vrf}."
                source = view.sources(name, Setting.ADAPTIVE_ROUTING)[0]
                yield fault_at(switch, message, "turn it off there", source)


@rule("ar-partial", Severity.ERROR)
def partial(network: Network) -> Iterator[Fault]:
    """Adaptive routing is on for only some of a fabric's switch-to-switch ports and NICs.

    It has to be on for every port of an ECMP group, and acts only on packets that the NIC
    marks as able to arrive out of order.
    """

    def takes_part(port: PortSettings) -> bool:
        is_known = bool(port.qos and Setting.ADAPTIVE_ROUTING not in port.qos.unknown)
        return port.between_switches or (port.role == "host" and is_known)

    for ports in grouped(filter(takes_part, network.ports.by_settings), lambda port: port.fabric):
        if len({port.adaptive_routing for port in ports}) == 1:
            continue
        ends = list(network.ports.where(set(ports).__contains__))
        is_read = network.site.is_read
        odd_ones = _minority(network, ends) if is_read else outliers(ends, _is_on, _origin)
        for odd, norm in odd_ones:
            is_sure = not is_read or _splits_a_group(network, odd)
            state = {True: "on", False: "off"}
            hint = f"{undo(_origin(odd))}; `adaptive_routing` sets it for the whole fabric"
            yield Fault(
                _origin(odd),
                (odd.device.name,),
                f"{odd} has adaptive routing {state[_is_on(odd)]}, but {norm} has it"
                f" {state[_is_on(norm)]}.",
                f"turn it {state[_is_on(norm)]} here too" if is_read else hint,
                guess="" if is_sure else "all of the fabric is meant to route alike",
            )


def _splits_a_group(network: Network, end: End) -> bool:
    """Whether it differs from a port that shares its routes, or from another NIC."""
    name, topology, is_on = end.device.name, network.topology, _is_on(end)
    if not (view := end.view):
        nics = (sender for sender in network.traffic.senders if sender.nic.carries_nccl)
        known = (nic.roce for nic in nics if nic.knows(Setting.ADAPTIVE_ROUTING))
        return any(roce.adaptive_routing != is_on for roce in known)
    if view.links.has_adaptive_routing(end.port) and not is_on:
        return True  # The port asks for it, and the switch has it off.
    links = {link.port: link.far_device for link in topology.links(name)}
    if end.port not in links:
        return False
    far, near = links[end.port], network.crossings.neighbors
    # Equal routes lead through the switches that have the same neighbors.
    ours = (
        view.ports[port]
        for port, other in links.items()
        if near[other] == near[far] and (other == far or other in topology.above(name))
    )
    return any(port.up and port.adaptive_routing != is_on for port in ours)


def _minority(network: Network, ends: list[End]) -> Iterator[tuple[End, End]]:
    """Existing fabrics have links that take no part: peer links, borders, management switches.

    So a switch port counts only if a port with the same job, or its peer, routes adaptively.
    """
    paths = network.roce_paths

    def job(end: End) -> Hashable:
        peering = end.view.sessions.unnumbered.get(end.port) if end.view else None
        return end.settings.role, end.settings.peer_role, peering and peering.terms.group

    def can_have_it(end: End) -> bool:
        is_plain = not end.view or (
            end.port not in end.view.bonds and end.view.vrf(end.port) == "default"
        )
        return is_plain and (not paths.running or bool(paths.crossing(end)))

    able = {end: job(end) for end in ends if can_have_it(end)}
    jobs = {able[end] for end in able if _is_on(end) and end.view} or set(able.values())
    jobs |= {able[e] for e in able if e.view and e.view.links.has_adaptive_routing(e.port)}
    for a, b in network.ports.links_where(lambda a, b: a.adaptive_routing != b.adaptive_routing):
        if a in able and b in able and a.view:
            jobs.update((able[a], able[b]))
    counted = grouped((end for end in able if able[end] in jobs or not end.view), _is_on)
    sides = sorted(counted, key=lambda side: (len(side), _is_on(side[0])))
    return ((odd, sides[1][0]) for odd in (sides[0] if len(sides) > 1 else ()))


def _is_on(end: End) -> bool:
    return end.settings.adaptive_routing


def _origin(end: End) -> Origin:
    return end.origin(Setting.ADAPTIVE_ROUTING)


@rule("ar-nccl-off", Severity.WARNING)
def nccl_off(network: Network) -> Iterator[Fault]:
    """The fabric routes adaptively, and NCCL is told not to.

    On RoCE, NCCL leaves it off unless NCCL_IB_ADAPTIVE_ROUTING is 1.
    """
    name = "NCCL_IB_ADAPTIVE_ROUTING"
    for sender in network.traffic.senders:
        host = sender.hosts[0]
        is_known = host.setup.leaves_unset(name) or host.setup.variable(name) is not None
        is_off = is_known and not env_number(host.setup, name)
        if is_off and sender.nic.carries_nccl and sender.roce.adaptive_routing:
            message = f"The NICs of {host.name} route adaptively, but {name} is not 1."
            origin = host.origins.of(("env", name))
            hint = f"set {name}=1" if network.site.is_read else undo(origin)
            yield Fault(origin, sender.names, message, hint)
