"""The cables as planned and as seen, in terms that Ethernet and InfiniBand share."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from fabricgen.site.model import Cable
from fabricgen.verify.record import Place


class Plug(NamedTuple):
    device: str
    port: str


class Sighting(NamedTuple):
    peer: Plug
    place: Place


class Stranger(NamedTuple):
    """A far end that is no known port of a device of the intent."""

    name: str  # As a message should give it.
    place: Place


class Outage(NamedTuple):
    state: str  # What follows the port's name in a message.
    place: Place
    hint: str = "check the cable and both transceivers"


class Speed(NamedTuple):
    megabits: int
    place: Place


def ends_of(cable: Cable) -> tuple[Plug, Plug]:
    return Plug(cable.a_device, cable.a_port), Plug(cable.b_device, cable.b_port)


class Wiring:
    def __init__(self, cables: Iterable[Cable]) -> None:
        self.cables = list(cables)
        self.cable_at: dict[Plug, Cable] = {}
        self.planned: dict[Plug, Plug] = {}
        self.plugs: dict[tuple[str, str], list[Plug]] = defaultdict(list)  # By device and fabric.
        for cable in self.cables:
            a, b = ends_of(cable)
            self.planned[a], self.planned[b] = b, a
            for plug in (a, b):
                self.cable_at[plug] = cable
                self.plugs[plug.device, cable.fabric].append(plug)
        self.shut: set[Cable] = set()  # The intent has these shut down.
        self.seen: dict[Plug, Sighting] = {}  # Each cable at both of its ends.
        self.strangers: dict[Plug, Stranger] = {}
        self.outages: dict[Plug, Outage] = {}
        self.speeds: dict[Plug, Speed] = {}

    def join(self, near: Plug, far: Plug, place: Place) -> None:
        self.seen.setdefault(near, Sighting(far, place))
        self.seen.setdefault(far, Sighting(near, place))

    def peer_of(self, plug: Plug) -> Plug | None:
        return self.seen[plug].peer if plug in self.seen else None

    def is_host(self, plug: Plug) -> bool:
        cable = self.cable_at.get(plug)
        return bool(cable and cable.a_role == "host" and cable.a_device == plug.device)

    def port_name(self, plug: Plug) -> str:
        """As it is known in the hall: `rail 2`, `port 17` or `swp1s0`."""
        cable = self.cable_at.get(plug)
        if not cable or cable.rail is None or not self.is_host(plug):
            return f"port {plug.port}" if plug.port.isdigit() else plug.port
        siblings = (self.cable_at[each] for each in self.plugs[plug.device, cable.fabric])
        has_planes = any(each.plane for each in siblings)
        return f"rail {cable.rail}" + f" plane {cable.plane}" * has_planes

    def name(self, plug: Plug) -> str:
        """With the netdev or RDMA device, which tells the rails of two fabrics apart."""
        port = self.port_name(plug)
        return f"{plug.device} {port}" + f" ({plug.port})" * port.startswith("rail ")
