"""The cables between a fabric's switches, and the shortest ways over them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from fabricgen.site.model import Cable

_MANAGEMENT_PORTS = ("eth0", "eth1")


class Link(NamedTuple):
    """A cable, seen from one end."""

    device: str
    port: str
    far_device: str
    far_port: str
    length: int | None

    @classmethod
    def upward(cls, cable: Cable) -> "Link":
        return cls(cable.a_device, cable.a_port, cable.b_device, cable.b_port, cable.length)

    def reversed(self) -> "Link":
        return Link(self.far_device, self.far_port, self.device, self.port, self.length)


def carries_data(cable: Cable) -> bool:
    """Whether a cable has no switch's management port at either end."""
    ends = (cable.a_role, cable.a_port), (cable.b_role, cable.b_port)
    return not any(role != "host" and port in _MANAGEMENT_PORTS for role, port in ends)


class Topology:
    def __init__(self, cables: Iterable[Cable]) -> None:
        self.links: dict[str, list[Link]] = defaultdict(list)
        for cable in cables:
            if "host" not in (cable.a_role, cable.b_role) and carries_data(cable):
                link = Link.upward(cable)
                self.links[link.device].append(link)
                self.links[link.far_device].append(link.reversed())

    def ways(
        self, start: str, goal: Iterable[str], usable: Callable[[Link], object] | None = None
    ) -> dict[str, list[Link]]:
        """For each switch on a shortest way to the nearest of `goal`, its links onward.

        The switches come in the order of their distance from `start`. Empty if there is no way.
        """
        distances = dict.fromkeys(goal, 0)
        edge = list(distances)
        while edge and start not in distances:
            reached, edge = edge, []
            for link in (link for switch in reached for link in self.links[switch]):
                if link.far_device not in distances and (not usable or usable(link.reversed())):
                    distances[link.far_device] = distances[link.device] + 1
                    edge.append(link.far_device)
        ways: dict[str, list[Link]] = {}
        waiting = [start] if start in distances else []
        for switch in waiting:
            if switch not in ways:
                ways[switch] = [
                    link
                    for link in self.links[switch]
                    if distances.get(link.far_device) == distances[switch] - 1
                    and (not usable or usable(link))
                ]
                waiting += (link.far_device for link in ways[switch])
        return ways
