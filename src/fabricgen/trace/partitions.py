"""The PKeys that the subnet manager gives a port, and the lanes that it sets up."""

from typing import NamedTuple

from fabricgen.opensm.model import DEFAULT_PKEY
from fabricgen.positions import Origin
from fabricgen.site.model import Subnet
from fabricgen.trace.model import Trace
from fabricgen.trace.stations import Station


class Membership(NamedTuple):
    pkey: int
    name: str
    is_full: bool
    sl: int
    origin: Origin

    @property
    def word(self) -> str:
        return "full" if self.is_full else "limited"


class Lane(NamedTuple):
    number: int
    has_turn: bool  # Whether an arbitration table gives it any of the link.
    origin: Origin


def key_table(subnet: Subnet, station: Station, trace: Trace) -> list[Membership]:
    """A port's keys, the one at index 0 first."""
    config, port = subnet.config, (station.host, station.cables[0].a_port)
    found = [
        Membership(p.pkey, p.name, is_full, p.sl, subnet.origins.of(("pkey", p.name)))
        for is_full in (True, False)
        for p in config.partitions
        if any((m.host, m.device) == port for m in (p.full if is_full else p.limited))
    ]
    priorities = {(manager.host, manager.device): manager.priority for manager in config.managers}
    is_master = port in priorities and priorities[port] == max(priorities.values())
    if is_master and not config.shared_ipoib:
        trace.assume(f"{station} has the highest priority, and is taken to be the master manager.")
    is_full = is_master or config.shared_ipoib is not None
    default = Membership(DEFAULT_PKEY, "Default", is_full, 0, subnet.origins.of(("managers",)))
    own = [key for key in found if key.is_full]
    return [*own, default, *(key for key in found if not key.is_full)]


def lane_of(subnet: Subnet, sl: int) -> Lane:
    lanes = subnet.config.lanes
    number = lanes.sl_to_vl[sl]
    has_turn = any(lane == number and weight for lane, weight in (*lanes.high, *lanes.low))
    return Lane(number, has_turn, subnet.origins.device)
