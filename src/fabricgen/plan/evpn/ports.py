"""Checks the ports that an intent names against the platform, and works out the breakouts."""

from collections.abc import Sequence
from typing import NamedTuple

from fabricgen.catalog.switches import EthernetPlatform, LogicalPort, parse_port_name
from fabricgen.findings import AlreadyReported, Mistake, Report, reported_at
from fabricgen.findings.positions import Position
from fabricgen.intent.border import Peer
from fabricgen.intent.evpn import Downlink, Interlinks, Peerlink, Spines, Uplinks
from fabricgen.values.addresses import bits_for

PortList = Uplinks | Downlink | Spines | Peerlink | Interlinks | Peer


class SwitchPorts(NamedTuple):
    """The ports of each list that was free of mistakes."""

    by_list: dict[int, tuple[LogicalPort, ...]]

    def of(self, owner: PortList) -> tuple[LogicalPort, ...]:
        if id(owner) not in self.by_list:
            raise AlreadyReported
        return self.by_list[id(owner)]

    @property
    def all(self) -> tuple[LogicalPort, ...]:
        return tuple(port for ports in self.by_list.values() for port in ports)


def resolve_ports(
    platform: EthernetPlatform, owners: Sequence[PortList], report: Report
) -> SwitchPorts:
    """A cage's breakout follows from the highest part of it that any of the lists names."""
    named: list[tuple[PortList, list[tuple[int, int | None]]]] = []
    for owner in owners:
        with report.step():
            named.append((owner, list(filter(None, map(parse_port_name, owner.ports or ())))))
    splits: dict[int, int] = {}
    for cage, part in (port for _, ports in named for port in ports):
        split = 1 if part is None else 1 << max(bits_for(part + 1), 1)
        splits[cage] = max(splits.get(cage, 1), split)
    resolved = SwitchPorts({})
    users: dict[str, PortList] = {}
    for owner, names in named:
        with report.step():
            ports = tuple(_port(platform, owner, cage, part, splits) for cage, part in names)
            for port in ports:
                if port.name in users:
                    line = _listed_at(users[port.name]).line
                    message = f"{port.name} is already used on line {line}"
                    raise Mistake("intent-conflict", message, "use it once", _listed_at(owner))
                users[port.name] = owner
            if not isinstance(owner, Spines) and owner.speed:
                with reported_at("intent-unsupported", owner.at("speed")):
                    for port in ports:
                        platform.check_speed(port, owner.speed)
            resolved.by_list[id(owner)] = ports
    return resolved


def _listed_at(owner: PortList) -> Position:
    return owner.at("port" if isinstance(owner, Peer) else "ports")


def _port(
    platform: EthernetPlatform, owner: PortList, cage: int, part: int | None, splits: dict[int, int]
) -> LogicalPort:
    position = _listed_at(owner)
    if part is None and splits[cage] > 1:
        message = f"swp{cage} is used both whole and split into {splits[cage]}"
        raise Mistake("intent-conflict", message, "use it one way", position)
    with reported_at("intent-unsupported", position):
        platform.check_split(cage, splits[cage])
    if cage % 2 == 0 and splits.get(cage - 1, 1) == platform.blocking_split:
        raise Mistake(
            "intent-unsupported",
            f"the {platform.name} disables swp{cage} when swp{cage - 1} is split into"
            f" {platform.blocking_split}",
            f"leave swp{cage} out",
            position,
        )
    return LogicalPort.of(cage, part or 0, splits[cage])


def whole_cages(platform: EthernetPlatform) -> tuple[LogicalPort, ...]:
    """Every port of the platform, with each cage split as little as it can be."""
    splits = {number: min(cage.top_speeds) for number, cage in platform.cages.items()}
    return tuple(LogicalPort.of(cage, part, n) for cage, n in splits.items() for part in range(n))
