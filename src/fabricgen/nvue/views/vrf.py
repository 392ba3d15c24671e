"""A switch's VRFs, and the routes that pass into and between them."""

from collections.abc import Iterator
from typing import NamedTuple

from fabricgen.nvue.features import View, is_on, on_interfaces
from fabricgen.nvue.tree import Path, Tree, get, subtree

_FAMILIES = ("ipv4-unicast", "ipv6-unicast")
USES_MAP = "uses-"  # How the names of the route maps start that we write for `uses`.


class Leak(NamedTuple):
    into: str
    out_of: str
    family: str
    route_map: str  # Empty if it has none.
    source: Path


class VrfView(View):
    @property
    def names(self) -> dict[str, Path]:
        return {name: ("vrf", name) for name in subtree(self._tree, "vrf")}

    def members(self) -> Iterator[tuple[str, str]]:
        """Each interface outside the default VRF, with its VRF."""
        entries = on_interfaces(self._tree, "vrf")
        return ((name, vrf) for name, vrf, _ in entries if vrf != "default")

    def tables(self) -> Iterator[tuple[str, int, Path]]:
        """Each VRF that is given a routing table, with its number."""
        for name, vrf in subtree(self._tree, "vrf").items():
            if isinstance(vrf.get("table"), int):
                yield name, vrf["table"], ("vrf", name, "table")

    @staticmethod
    def asn_sources(vrf: str) -> tuple[Path, Path]:
        tail = ("router", "bgp", "autonomous-system")
        return ("vrf", vrf, *tail), tail

    def asn(self, vrf: str) -> int | None:
        values = (get(self._tree, *source) for source in self.asn_sources(vrf))
        return next((value for value in values if isinstance(value, int)), None)

    def leaks(self) -> Iterator[Leak]:
        for vrf in self.names:
            for family in _FAMILIES:
                bgp = ("vrf", vrf, "router", "bgp", "address-family", family)
                path = (*bgp, "route-import", "from-vrf")
                if is_on(leak := subtree(self._tree, *path)):
                    name = str(leak.get("route-map", "none"))
                    for other in subtree(leak, "list"):
                        yield Leak(
                            vrf,
                            other,
                            family,
                            "" if name == "none" else name,
                            (*path, "list", other),
                        )

    def static_leaks(self) -> Iterator[tuple[str, str]]:
        """Each VRF that a static route or a PBR rule sends packets from, with where they go."""
        for vrf in self.names:
            for route in subtree(self._tree, "vrf", vrf, "router", "static").values():
                for name, hop in subtree(route, "via").items():
                    yield from ((vrf, other) for other in self._vrfs_of(name, hop))
        for name, maps, _ in on_interfaces(self._tree, "router", "pbr", "map"):
            vrf = get(self._tree, "interface", name, "vrf", default="default")
            tables = (subtree(self._tree, "router", "pbr", "map", each, "rule") for each in maps)
            for rule in (rule for table in tables for rule in table.values()):
                yield vrf, get(rule, "action", "vrf", default=vrf)
                for group in subtree(rule, "action", "nexthop-group"):
                    hops = subtree(self._tree, "router", "nexthop", "group", group, "via")
                    for via, hop in hops.items():
                        yield from ((vrf, other) for other in self._vrfs_of(via, hop))

    def _vrfs_of(self, via: str, hop: Tree) -> Iterator[str]:
        """The VRFs that a next hop names, either directly or by one of their interfaces."""
        ports = hop.get("interface", {})
        for name in (via, hop.get("vrf"), *(ports if isinstance(ports, dict) else [ports])):
            if name == "default" or name in self.names:
                yield name
            elif name in subtree(self._tree, "interface"):
                yield get(self._tree, "interface", name, "vrf", default="default")

    def with_static_routes(self) -> list[str]:
        return [vrf for vrf in self.names if subtree(self._tree, "vrf", vrf, "router", "static")]

    def unfiltered_redistributions(self) -> Iterator[Path]:
        """Wherever BGP or OSPF takes in every connected route of the default VRF."""
        router = ("vrf", "default", "router")
        for protocol in (*(("bgp", "address-family", f) for f in _FAMILIES), ("ospf",)):
            path = (*router, *protocol, "redistribute", "connected")
            entry = get(self._tree, *path, default={"state": "disabled"})
            if entry.get("state") != "disabled" and entry.get("route-map", "none") == "none":
                yield path
