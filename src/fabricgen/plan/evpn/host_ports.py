"""Chooses the rack and ports of each host on a downlink."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import zip_longest

from fabricgen.catalog.switches import Port
from fabricgen.findings import Mistake
from fabricgen.intent.evpn import Downlink
from fabricgen.plan.evpn.racks import Rack
from fabricgen.plan.ledger import Choices, Demand, Ledger
from fabricgen.plan.lock import Table
from fabricgen.plan.model import Bridging
from fabricgen.plan.overrides import Pins
from fabricgen.wording import counted

_TABLE = "host-ports"

Outlet = tuple[Rack, tuple[Port, ...]]  # A host's ports, which are the same on each leaf.


@dataclass(slots=True)
class HostDownlink:
    """A downlink with hosts, checked and ready to be placed."""

    downlink: Downlink
    racks: list[Rack]
    ports: tuple[Port, ...]
    hosts: dict[str, Bridging]

    def key(self, host: str) -> str:
        return f"{host}/{self.downlink.interfaces[0]}"

    def outlets(self) -> dict[str, Outlet]:
        """Every place that a host can take, by its label in the lock."""
        width = max(len(self.downlink.interfaces) // len(self.racks[0]), 1)
        starts = range(0, len(self.ports) - width + 1, width)
        runs = [self.ports[start : start + width] for start in starts]
        return {
            f"{'+'.join(rack)}:{'+'.join(port.name for port in run)}": (rack, run)
            for rack in self.racks
            for run in runs
        }


def place_hosts(
    downlinks: list[HostDownlink], leaves: Collection[str], pins: Pins, ledger: Ledger
) -> list[tuple[HostDownlink, str, Outlet]]:
    outlets = [entry.outlets() for entry in downlinks]
    demands = [_demand(entry, list(o), pins) for entry, o in zip(downlinks, outlets, strict=True)]
    labels = ledger.allocate(_TABLE, demands, _held_ports(downlinks, leaves, ledger))
    return [
        (entry, host, places[labels[entry.key(host)]])
        for entry, places in zip(downlinks, outlets, strict=True)
        for host in entry.hosts
    ]


def _demand(entry: HostDownlink, labels: list[str], pins: Pins) -> Demand:
    position = entry.downlink.at("ports")

    def shortage() -> Mistake:
        message = (
            f"these ports have room for {counted(len(labels), 'host')}, not {len(entry.hosts)}"
        )
        return Mistake("intent-capacity", message, "list more ports, or add leaves", position)

    pins = {entry.key(host): pins[host] for host in entry.hosts if host in pins}
    keys = [entry.key(host) for host in entry.hosts]
    return Demand(keys, Choices.of(labels), "host cable", "ports", position, shortage, pins=pins)


def _held_ports(downlinks: list[HostDownlink], leaves: Collection[str], ledger: Ledger) -> Table:
    """The locked ports, carried over to renamed interfaces and to leaves that replace others."""
    locked = ledger.held(_TABLE)
    keys = {entry.key(host) for entry in downlinks for host in entry.hosts}
    orphans = {key.partition("/")[0]: label for key, label in locked.items() if key not in keys}
    by_group: dict[tuple[Rack, ...], Table] = {}
    for entry in downlinks:
        for host in entry.hosts:
            if label := locked.get(entry.key(host)) or orphans.pop(host, None):
                by_group.setdefault(tuple(entry.racks), {})[entry.key(host)] = label
    held: Table = {}
    for racks, labels in by_group.items():
        old_racks = sorted({tuple(label.partition(":")[0].split("+")) for label in labels.values()})
        successors = _successors(old_racks, racks, leaves, ledger.held("loopbacks"))
        for key, label in labels.items():
            rack, _, ports = label.partition(":")
            if successor := successors[tuple(rack.split("+"))]:
                held[key] = f"{'+'.join(successor)}:{ports}"
    return held


def _successors(
    old_racks: list[Rack], racks: tuple[Rack, ...], leaves: Collection[str], known: Collection[str]
) -> dict[Rack, Rack | None]:
    """What each locked rack has become. None if it is gone, so its hosts may go anywhere."""
    gone = [rack for rack in old_racks if not any(leaf in leaves for leaf in rack)]
    new = [rack for rack in racks if not any(leaf in known for leaf in rack)]
    successors: dict[Rack, Rack | None] = dict(zip_longest(gone, new[: len(gone)]))
    for old in (rack for rack in old_racks if rack not in successors):
        # The rack in which every leaf that is still there has kept its side.
        same = (
            rack
            for rack in racks
            if len(rack) == len(old)
            and all(was == now or was not in leaves for was, now in zip(old, rack, strict=True))
        )
        successors[old] = next(same, old)
    return successors
