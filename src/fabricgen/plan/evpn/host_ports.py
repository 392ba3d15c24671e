"""Chooses the rack and ports of each host on a downlink."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from fabricgen.catalog.switches import Port
from fabricgen.findings import Mistake
from fabricgen.intent.evpn import Downlink
from fabricgen.plan.evpn.host_keys import carried_over, host_key, parse_host_key
from fabricgen.plan.evpn.racks import Rack, successor_of
from fabricgen.plan.ledger import Choices, Demand, Ledger, Move
from fabricgen.plan.lock import Table
from fabricgen.plan.model import Bridging
from fabricgen.plan.overrides import Pins
from fabricgen.wording import counted

_TABLE = "host-ports"


class Outlet(NamedTuple):
    """Where one host plugs in. Its ports are the same on each leaf of the rack."""

    rack: Rack
    ports: tuple[str, ...]

    @classmethod
    def parse(cls, label: str) -> "Outlet":
        rack, _, ports = label.partition(":")
        return cls(tuple(rack.split("+")), tuple(ports.split("+")))

    def __str__(self) -> str:
        return f"{'+'.join(self.rack)}:{'+'.join(self.ports)}"

    def ends(self) -> Iterator[tuple[str, str]]:
        """The leaf and port for each of a host's interfaces in turn."""
        return ((leaf, port) for port in self.ports for leaf in self.rack)


@dataclass(slots=True)
class HostDownlink:
    """A downlink with hosts, checked and ready to be placed."""

    downlink: Downlink
    racks: list[Rack]
    ports: tuple[Port, ...]
    hosts: dict[str, Bridging]

    def key(self, host: str) -> str:
        return host_key(host, self.downlink.interfaces)

    def outlets(self) -> list[Outlet]:
        width = max(len(self.downlink.interfaces) // len(self.racks[0]), 1)
        names = tuple(port.name for port in self.ports)
        starts = range(0, len(names) - width + 1, width)
        return [Outlet(rack, names[i : i + width]) for rack in self.racks for i in starts]


def place_hosts(
    downlinks: list[HostDownlink], pins: Pins, ledger: Ledger
) -> list[tuple[HostDownlink, str, Outlet]]:
    moves_so_far = len(ledger.moves)
    demands = [_demand(entry, pins) for entry in downlinks]
    labels = ledger.allocate(_TABLE, demands, _held_outlets(downlinks, ledger))
    placed = [
        (entry, host, Outlet.parse(labels[entry.key(host)]))
        for entry in downlinks
        for host in entry.hosts
    ]
    if len(ledger.moves) == moves_so_far:
        _note_moved_interfaces([each for each in placed if each[1] not in pins], ledger)
    return placed


def _demand(entry: HostDownlink, pins: Pins) -> Demand:
    position, labels = entry.downlink.at("ports"), list(map(str, entry.outlets()))

    def shortage() -> Mistake:
        message = (
            f"these ports have room for {counted(len(labels), 'host')}, not {len(entry.hosts)}"
        )
        return Mistake("intent-capacity", message, "list more ports, or add leaves", position)

    pins = {entry.key(host): pins[host] for host in entry.hosts if host in pins}
    keys = [entry.key(host) for host in entry.hosts]
    return Demand(keys, Choices.of(labels), "host cable", "ports", position, shortage, pins=pins)


def _held_outlets(downlinks: list[HostDownlink], ledger: Ledger) -> Table:
    """The locked outlets, moved to the leaves that have replaced theirs."""
    locked = carried_over(ledger.held(_TABLE), [e.key(host) for e in downlinks for host in e.hosts])
    successors: dict[Rack, Rack | None] = {}
    held: Table = {}
    for entry in downlinks:
        for key in (key for key in map(entry.key, entry.hosts) if key in locked):
            outlet = Outlet.parse(locked[key])
            if outlet.rack not in successors:
                spoken_for = set(successors.values())
                successors[outlet.rack] = successor_of(outlet.rack, entry.racks, spoken_for, ledger)
            if rack := successors[outlet.rack]:
                held[key] = str(outlet._replace(rack=rack))
    return held


def _note_moved_interfaces(placed: list[tuple[HostDownlink, str, Outlet]], ledger: Ledger) -> None:
    """A host can keep its outlet while a change to `interfaces` deals its cables out anew."""
    before = {}
    for key, label in ledger.held(_TABLE).items():
        host, interfaces = parse_host_key(key)
        ends = zip(interfaces, Outlet.parse(label).ends(), strict=False)
        before.update({(host, interface): end for interface, end in ends})
    for entry, host, outlet in placed:
        for interface, end in zip(entry.downlink.interfaces, outlet.ends(), strict=False):
            leaf, port = before.get((host, interface), end)
            if (leaf, port) != end and leaf in ledger.next.tables.get("loopbacks", ()):
                cause = f"`interfaces` takes {interface} of {host} off {leaf} {port}"
                ledger.moves.append(Move(1, "host cable", cause, entry.downlink.at("interfaces")))
