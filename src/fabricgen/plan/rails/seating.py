"""Gives each host its slot: a port on every rail."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from fabricgen.findings import Mistake
from fabricgen.plan.ledger import Choices, Demand, Ledger
from fabricgen.plan.overrides import Pins
from fabricgen.plan.rails.shape import Shape, ceiling
from fabricgen.plan.rails.sizing import RailFabric

SLOTS = "slots"


class Seat(NamedTuple):
    """Where one NIC plugs in. A lane is a rail of the fabric."""

    slot: int
    lane: int


def slots_needed(rail_counts: Mapping[str, int], rails: int) -> int:
    return ceiling(sum(rail_counts.values()), rails)


def seat_hosts(
    fabric: RailFabric,
    shape: Shape,
    rail_counts: Mapping[str, int],
    pins: Pins,
    ledger: Ledger,
) -> dict[str, list[Seat]]:
    key = "max_hosts" if fabric.gives("max_hosts") else "hosts"

    def shortage() -> Mistake:
        message = f"all {shape.slots} slots are taken, some by hosts that fill only part of one"
        hint = f"set `max_hosts` to {shape.slots + shape.hosts_per_unit}"
        return Mistake("intent-capacity", message, hint, fabric.at(key))

    whole = [host for host, count in rail_counts.items() if count == shape.rails]
    sharing = [host for host, count in rail_counts.items() if count < shape.rails]
    shared_seats = _shared_seats(shape) if sharing else []
    shared = Choices.of([f"{slot}.{lane}" for slot, lane in shared_seats])
    demand = partial(Demand, what="slot", key=key, position=fabric.at(key), shortage=shortage)
    labels = ledger.allocate(
        SLOTS,
        [
            demand(
                sharing,
                shared,
                width=rail_counts.__getitem__,
                pins=pins,
                pinned_index=lambda slot: shared.find(f"{slot}.0"),
            ),
            demand(
                whole,
                Choices.numbers(range(shape.slots)),
                cells=lambda slot: (f"{slot}.{lane}" for lane in range(shape.rails)),
                pins=pins,
            ),
        ],
    )

    def seats_of(host: str) -> list[Seat]:
        if (first := shared.find(labels[host])) is not None:
            return shared_seats[first : first + rail_counts[host]]
        return [Seat(int(labels[host]), lane) for lane in range(shape.rails)]

    return {host: seats_of(host) for host in rail_counts}


def _shared_seats(shape: Shape) -> list[Seat]:
    """Hosts with fewer rails take successive leaves, from the end of the first unit."""
    size = shape.hosts_per_unit
    slots = (unit * size + host for unit in range(shape.units) for host in reversed(range(size)))
    return [Seat(slot, lane) for slot in slots for lane in range(shape.rails)]
