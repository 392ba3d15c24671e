"""What existing files leave open, and how else they can be read.

A guess comes with rivals: the same site, with the guess made the other way. Whatever holds in the
site and not in a rival rests on that guess, however it was worked out.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from enum import Enum, auto
from typing import Any, NamedTuple

from fabricgen.host.guesses import HostGuess
from fabricgen.network.model import Network
from fabricgen.network.redundancy import mlag_pairs
from fabricgen.nvue.check import refusals
from fabricgen.site.model import Cable, Role, Site, Switch
from fabricgen.values.releases import MINORS, Release


class Guessed(Enum):
    SITE = auto()
    PAIR = auto()
    RELEASE = auto()
    PLATFORM = auto()
    ROLE = auto()
    HOST = auto()


class Guess(NamedTuple):
    kind: Guessed
    taken: Mapping[str, str]  # By device: its folder, peer, release, model or role, or a clause.
    rivals: Callable[[], list[Network]]  # Together they hold every device.


def guesses(network: Network, devices: Collection[str]) -> Iterator[Guess]:
    """Releases and platforms are each one switch's own, so only those of `devices` are tried."""
    site = network.site
    switches = [switch for name, switch in site.switches.items() if name in devices]
    if len(set(site.parts.values())) > 1:
        yield Guess(Guessed.SITE, site.parts, lambda: _parts(site))
    yield from _pairs(network)
    unstated = (switch for switch in switches if not switch.is_release_stated)
    if oldest := {s: {"release": r} for s in unstated if (r := _oldest_fit(s)) != s.release}:
        taken = {switch.name: str(switch.release) for switch in oldest}
        yield Guess(Guessed.RELEASE, taken, lambda: [Network(_changed(site, oldest))])
    if models := {s: s.platform.name for s in switches if s.platform and not s.is_platform_exact}:
        unknown = {switch: {"platform": None} for switch in models}
        taken = {switch.name: model for switch, model in models.items()}
        yield Guess(Guessed.PLATFORM, taken, lambda: [Network(_changed(site, unknown))])
    yield from _roles(network, "leaf")
    yield from _roles(network, "spine")
    yield from (_of_hosts(site, kind) for kind in HostGuess)


def _of_hosts(site: Site, kind: HostGuess) -> Guess:
    made = {name: host.guesses[kind] for name, host in site.hosts.items() if kind in host.guesses}

    def rivals() -> list[Network]:
        readings = zip(*(others for _, others in made.values()), strict=True)
        rival = ({n: read() for n, read in zip(made, each, strict=True)} for each in readings)
        return [Network(replace(site, hosts=site.hosts | hosts)) for hosts in rival]

    return Guess(Guessed.HOST, {name: clause for name, (clause, _) in made.items()}, rivals)


def _parts(site: Site) -> list[Network]:
    def part(folder: str) -> Site:
        def has(device: str) -> bool:
            return site.parts.get(device, folder) == folder

        return replace(
            site,
            switches={name: each for name, each in site.switches.items() if has(name)},
            hosts={name: each for name, each in site.hosts.items() if has(name)},
            subnets={name: each for name, each in site.subnets.items() if has(name)},
            cables=[c for c in site.cables if has(c.a_device) and has(c.b_device)],
            parts={},
        )

    return [Network(part(folder)) for folder in dict.fromkeys(site.parts.values())]


def _pairs(network: Network) -> Iterator[Guess]:
    known = mlag_pairs(network.site, network.topology, with_guesses=False)
    guessed = set(network.mlag_pairs).difference(known)
    if peers := {a.name: b.name for pair in guessed for a, b in (pair, pair[::-1])}:
        rival = Network(network.site)
        rival.mlag_pairs = known
        yield Guess(Guessed.PAIR, peers, lambda: [rival])


def _oldest_fit(switch: Switch) -> Release:
    """The newest release that its syntax fits is the one that was guessed."""
    most = len(switch.view.refusals)
    older = (Release(minor) for minor in MINORS if minor < switch.release.minor)
    return next((r for r in older if len(refusals(switch.tree, r)) <= most), switch.release)


def _roles(network: Network, role: Role) -> Iterator[Guess]:
    """The rival gives this role to every switch whose own was guessed."""
    site, roles = network.site, network.topology.roles
    taken = {name: own for name, own in roles.items() if own != role and name in site.guessed_roles}

    def recast(cable: Cable) -> Cable:
        a, b = cable.a_device in taken, cable.b_device in taken
        cable = cable._replace(a_role=role) if a else cable
        return cable._replace(b_role=role) if b else cable

    def rivals() -> list[Network]:
        changes = {s: {"role": role} for name, s in site.switches.items() if name in taken}
        rival = _changed(site, changes)
        rival.cables = list(map(recast, site.cables))
        rival.cable_origins = {recast(cable): at for cable, at in site.cable_origins.items()}
        return [Network(rival)]

    if taken:
        yield Guess(Guessed.ROLE, taken, rivals)


def _changed(site: Site, changes: Mapping[Switch, Mapping[str, Any]]) -> Site:
    changed = {switch.name: switch.with_changes(**own) for switch, own in changes.items()}
    return replace(site, switches=site.switches | changed)
