"""FEC, lanes and negotiation, which decide whether a link comes up."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from fabricgen.catalog.switches import Cage, parse_port_name
from fabricgen.findings import Severity
from fabricgen.findings.positions import Origin
from fabricgen.linting.blame import fault_at
from fabricgen.linting.link_faults import if_direct
from fabricgen.linting.rule import Fault, outliers, rule
from fabricgen.network.model import Network
from fabricgen.nvue.views.switch import SwitchView
from fabricgen.site.model import Switch
from fabricgen.site.origins import Path
from fabricgen.values.groups import grouped
from fabricgen.values.qos import Setting
from fabricgen.values.quantities import GIGABIT, format_speed

_CHOSEN_FEC = ("rs", "baser", "off")
_FASTEST_NRZ_LANE = 25 * GIGABIT


class _Port(NamedTuple):
    switch: Switch
    view: SwitchView
    name: str

    @property
    def speed(self) -> int | None:
        return self.view.ports[self.name].speed

    @property
    def cage_number(self) -> int:
        return (parse_port_name(self.name) or (0, None))[0]

    @property
    def cage(self) -> Cage | None:
        return self.switch.platform.cages.get(self.cage_number) if self.switch.platform else None

    @property
    def split(self) -> int:
        return self.view.breakouts.get(f"swp{self.cage_number}", 1)

    @property
    def lanes(self) -> int | None:
        """The most lanes that the port can use."""
        if given := self.view.links.lanes.get(self.name):
            return given.number
        return self.cage.lanes // self.split if self.cage else None

    @property
    def generation(self) -> int:
        """The generation of its Spectrum ASIC, or 0 if that is not known."""
        return self.switch.platform.asic.generation if self.switch.platform else 0

    def __str__(self) -> str:
        return f"{self.switch.name} {self.name}"


def _is_idle(network: Network, switch: str, port: str) -> bool:
    cable = network.topology.cable_at(switch, port)
    return not (cable and network.crossings.is_live(cable))


def _links_of(
    network: Network, concerns: Callable[[Switch, SwitchView], object]
) -> Iterator[tuple[_Port, _Port]]:
    """Each port of the switches concerned that is cabled to a switch, with its peer."""
    switches, views, is_read = network.site.switches, network.views, network.site.is_read
    concerned = {switch.name for switch, view in network.switches() if concerns(switch, view)}
    for name, port, peer, peer_port, _ in network.topology.links_of(concerned):
        if peer in views and not (is_read and _is_idle(network, name, port)):
            near = _Port(switches[name], views[name], port)
            yield near, _Port(switches[peer], views[peer], peer_port)


def _disagreements(
    network: Network, settings: Callable[[SwitchView], dict[str, tuple[object, Path]]]
) -> Iterator[tuple[_Port, object, _Port, object, Origin]]:
    """Each cable whose ends are both given a setting, and differ. The odd end comes first."""
    given = {switch: settings(view) for switch, view in network.switches()}

    def oddness(port: _Port) -> tuple[float, int, str]:
        value, source = given[port.switch][port.name]
        alike = sum(other == value for other, _ in given[port.switch].values())
        return -port.switch.origins.of(source).rank, alike, str(port)

    for port, peer in _links_of(network, lambda switch, _: given[switch]):
        ours, theirs = given[port.switch].get(port.name), given[peer.switch].get(peer.name)
        if ours and theirs and ours[0] != theirs[0] and oddness(port) < oddness(peer):
            yield port, ours[0], peer, theirs[0], port.switch.origins.of(ours[1])


@rule("port-fec-mismatch", Severity.ERROR)
def fec_mismatch(network: Network) -> Iterator[Fault]:
    """The ends of a cable are set to different FEC modes.

    The link stays down. A 100G DR1 module does its own FEC, so `off` opposite `rs` on a split
    port is only a warning.
    """

    def chosen(view: SwitchView) -> dict[str, tuple[object, Path]]:
        modes = view.links.fec.items()
        return {p: (fec, view.links.fec_source(p)) for p, fec in modes if fec in _CHOSEN_FEC}

    for odd, ours, peer, theirs, origin in _disagreements(network, chosen):
        may_be_dr1 = {(ours, odd.split), (theirs, peer.split)} == {("rs", 4), ("off", 1)}
        message = f"{odd} has FEC `{ours}`, but its peer {peer} has `{theirs}`."
        devices = odd.switch.name, peer.switch.name
        guess = (
            "no DR1 module does the FEC"
            if may_be_dr1
            else if_direct(network, odd.switch.name, odd.name)
        )
        yield Fault(origin, devices, message, f"give both ends `{theirs}`", guess=guess)


@rule("port-lanes-mismatch", Severity.WARNING)
def lanes_mismatch(network: Network) -> Iterator[Fault]:
    """The ends of a cable are given different numbers of lanes.

    The link stays down, unless a module converts between the two.
    """
    for odd, ours, peer, theirs, origin in _disagreements(network, lambda v: {**v.links.lanes}):
        message = f"The lanes of {odd} are set to {ours}, and those of its peer {peer} to {theirs}."
        yield Fault(origin, (odd.switch.name, peer.switch.name), message, "make them equal")


@rule("port-breakout-lanes", Severity.WARNING)
def breakout_lanes(network: Network) -> Iterator[Fault]:
    """An eight-lane cage is split in four towards an older switch, with the default lanes.

    Each part then has two lanes, and a four-lane port of Spectrum-3 or older does not link up
    with it. DR4 to DR1 optics do take two: say so with `lanes-per-port 2`.
    """

    def has_four_lanes(switch: Switch, _: SwitchView) -> bool:
        platform = switch.platform
        return bool(platform and any(cage.lanes == 4 for cage in platform.cages.values()))

    for narrow, wide in _links_of(network, has_four_lanes):
        if not (narrow.cage and wide.cage) or wide.name in wide.view.links.lanes:
            continue
        if (narrow.cage.lanes, wide.cage.lanes, wide.split) == (4, 8, 4):
            yield fault_at(
                wide.switch,
                f"{wide} has two lanes by default, and its peer {narrow} is in a four-lane cage.",
                "set `lanes-per-port` to 1, or to 2 for DR4 to DR1 optics; or split it in two",
                SwitchView.breakout_source(wide.cage_number),
            )


@rule("port-fec-auto", Severity.WARNING)
def fec_auto(network: Network) -> Iterator[Fault]:
    """A port's FEC is set to `auto`.

    That is the default, but once it is written the link flaps whenever interfaces are reloaded.
    """
    for switch, view in network.switches():
        for port in (port for port, fec in view.links.fec.items() if fec == "auto"):
            message = f"{switch.name} {port} has `fec auto` written out."
            yield fault_at(switch, message, "remove the setting", view.links.fec_source(port))


def _forced_ports(network: Network) -> Iterator[_Port]:
    for switch, view in network.switches():
        yield from (_Port(switch, view, name) for name in view.links.forced if view.ports[name].up)


def _is_pam4(port: _Port) -> bool:
    return bool(port.speed and port.speed > _FASTEST_NRZ_LANE * (port.lanes or 4))


def _is_described_as_facing_optics(network: Network, port: _Port) -> bool:
    """Whether its description names a switch whose modules do not negotiate at its speed."""
    named = map(network.site.switches.get, port.view.links.description(port.name)[0].split())
    return any(s and s.platform and port.speed in s.platform.forced_speeds for s in named)


@rule("port-negotiation-off", Severity.ERROR)
def negotiation_off(network: Network) -> Iterator[Fault]:
    """A PAM4 port of Spectrum-4 or later does not negotiate.

    Between two such switches the link stays down, and on a copper cable it may not come back
    after a flap. Where the peer is not known, this is a warning. Up to 5.13, a speed alone
    turns negotiation off.
    """
    forced = [port for port in _forced_ports(network) if port.generation >= 4 and _is_pam4(port)]
    switches = {port.switch for port in forced}
    peers = dict(_links_of(network, lambda switch, _: switch in switches))
    for port in forced:
        peer, (is_explicit, source) = peers.get(port), port.view.links.forced[port.name]
        is_certain = bool(peer and peer.generation >= 4)
        # An older switch's modules may leave no choice.
        faces_older = peer.generation if peer else _is_described_as_facing_optics(network, port)
        if is_certain or (is_explicit and not faces_older):
            fails = f"with {peer}" if is_certain else "on copper, or with another such switch"
            message = (
                f"{port} is forced to {format_speed(port.speed or 0)}, which does not link up"
                f" reliably {fails}."
            )
            hint = "turn `link auto-negotiate` on"
            guess = (
                if_direct(network, port.switch.name, port.name)
                if is_certain
                else "its link is one of those"
            )
            yield fault_at(port.switch, message, hint, source)._replace(guess=guess)


@rule("port-fec-missing", Severity.WARNING)
def fec_missing(network: Network) -> Iterator[Fault]:
    """A port at 25G or 100G has negotiation turned off, and no FEC mode.

    The default, `auto`, does not link up without negotiation.
    """
    for port in _forced_ports(network):
        links, speed = port.view.links, port.speed or 0
        is_explicit, source = links.forced[port.name]
        is_affected = is_explicit and speed in (25 * GIGABIT, 100 * GIGABIT)
        if is_affected and links.fec.get(port.name) not in _CHOSEN_FEC:
            message = f"{port} is forced to {format_speed(speed)}, and has no FEC mode."
            hint = "set `link fec` to the peer's mode: `rs`, `baser` or `off`"
            yield fault_at(port.switch, message, hint, source, links.fec_source(port.name))


@rule("port-bond-speeds-differ", Severity.WARNING)
def bond_speeds_differ(network: Network) -> Iterator[Fault]:
    """The members of a bond are set to different speeds.

    The switch accepts that and reports the bond as up, but LACP bundles like links only.
    """

    def origin_of(port: _Port) -> Origin:
        return port.switch.origins.of(*port.view.sources(port.name, Setting.SPEED)[:1])

    for switch, view in network.switches():
        members = (_Port(switch, view, name) for name in view.bonds if view.ports[name].speed)
        for bond in grouped(members, lambda port: port.view.bonds[port.name]):
            for odd, norm in outliers(bond, lambda port: port.speed, origin_of):
                speeds = [format_speed(port.speed or 0) for port in (odd, norm)]
                message = (
                    f"{odd} runs at {speeds[0]}, but {norm.name}, also in {view.bonds[odd.name]},"
                    f" at {speeds[1]}."
                )
                yield Fault(origin_of(odd), (switch.name,), message, "give all members one speed")
