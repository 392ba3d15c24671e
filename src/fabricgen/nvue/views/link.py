"""A switch's physical links."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from fabricgen.catalog.switches import parse_port_name
from fabricgen.nvue.features import is_on, on_interfaces
from fabricgen.nvue.interface_template import of_interfaces
from fabricgen.nvue.translation import NEGOTIATES_SINCE
from fabricgen.nvue.tree import Path, Tree, get, subtree
from fabricgen.values.releases import Release


class PortLanes(NamedTuple):
    number: int
    source: Path


class Forced(NamedTuple):
    """A port that does not negotiate."""

    is_explicit: bool
    source: Path


def _links(interfaces: Tree) -> Iterator[tuple[str, Tree]]:
    return ((name, each["link"]) for name, each in interfaces.items() if "link" in each)


def _forced(interfaces: Tree, speed_forces: bool) -> dict[str, Forced]:
    found = {}
    for name, link in _links(interfaces):
        negotiation = link.get("auto-negotiate")
        if negotiation == "disabled":
            found[name] = Forced(True, ("interface", name, "link", "auto-negotiate"))
        elif speed_forces and not negotiation and link.get("speed", "auto") != "auto":
            found[name] = Forced(False, ("interface", name, "link", "speed"))
    return found


def _lanes(interfaces: Tree) -> dict[str, PortLanes]:
    by_cage, own = {}, {}
    for name, link in _links(interfaces):
        if "lanes" in link:
            own[name] = PortLanes(link["lanes"], ("interface", name, "link", "lanes"))
        for mode, entry in link["breakout"].items() if "breakout" in link else ():
            if "lanes-per-port" in entry and mode.endswith("x") and parse_port_name(name):
                source = ("interface", name, "link", "breakout", mode, "lanes-per-port")
                parts = [f"{name}s{part}" for part in range(int(mode[0]))]
                for port in parts if len(parts) > 1 else [name]:
                    by_cage[port] = PortLanes(int(entry["lanes-per-port"]), source)
    return by_cage | own


class LinkView:
    def __init__(self, tree: Tree, release: Release) -> None:
        self._tree = tree
        self._speed_forces = release.minor < NEGOTIATES_SINCE

    @cached_property
    def fec(self) -> dict[str, str]:
        """The FEC of each port that is given one."""
        return {name: fec for name, fec, _ in on_interfaces(self._tree, "link", "fec")}

    @staticmethod
    def fec_source(port: str) -> Path:
        return ("interface", port, "link", "fec")

    @cached_property
    def forced(self) -> dict[str, Forced]:
        return of_interfaces(self._tree, _forced, self._speed_forces)

    @cached_property
    def lanes(self) -> dict[str, PortLanes]:
        """The lanes of each port that is given a number, by its cage's breakout or for itself."""
        return of_interfaces(self._tree, _lanes)

    def is_cage_disabled(self, port: str) -> bool:
        """As the guide has it done to a cage whose lanes the breakout before it takes."""
        return "disabled" in subtree(self._tree, "interface", port, "link", "breakout")

    def has_adaptive_routing(self, port: str) -> bool:
        """Whether the port has adaptive routing on, even if the switch as a whole has it off."""
        return is_on(self._tree, "interface", port, "router", "adaptive-routing")

    def descriptions(self) -> dict[str, str]:
        interfaces = subtree(self._tree, "interface").items()
        return {name: each["description"] for name, each in interfaces if "description" in each}

    def description(self, port: str) -> tuple[str, Path]:
        source = ("interface", port, "description")
        return get(self._tree, *source, default=""), source
