"""Typed questions about a switch's BGP and EVPN."""

from collections.abc import Iterator
from typing import NamedTuple

from fabricgen.nvue.tree import Path, Tree, get, subtree

_DEFAULT_BGP = ("vrf", "default", "router", "bgp")
_MULTIPATHS = (*_DEFAULT_BGP, "address-family", "ipv4-unicast", "multipaths", "ebgp")
_DEFAULT_MULTIPATHS = 64


class Vni(NamedTuple):
    """A VNI and what it carries: a VLAN, or with no VLAN the routes of a VRF."""

    number: int
    vlan: int | None
    vrf: str | None
    source: Path


class RouteTarget(NamedTuple):
    value: str
    vrf: str
    imported: bool
    source: Path


class RoutingView:
    """Reads a canonical tree."""

    ASN_SOURCES = ((*_DEFAULT_BGP, "autonomous-system"), ("router", "bgp", "autonomous-system"))
    ROUTER_ID_SOURCES = ((*_DEFAULT_BGP, "router-id"), ("router", "bgp", "router-id"))
    MULTIPATHS_SOURCE = _MULTIPATHS
    OUTER_DSCP_SOURCE = ("nve", "vxlan", "encapsulation", "dscp", "action")

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    @property
    def asn(self) -> int | None:
        values = (get(self._tree, *source) for source in self.ASN_SOURCES)
        return next((value for value in values if isinstance(value, int)), None)

    @property
    def router_id(self) -> str | None:
        values = (get(self._tree, *source, default="auto") for source in self.ROUTER_ID_SOURCES)
        return next((value for value in values if value not in ("auto", "none")), None)

    @property
    def multipaths(self) -> int:
        return int(get(self._tree, *_MULTIPATHS, default=_DEFAULT_MULTIPATHS))

    @property
    def accepts_own_asn(self) -> bool:
        """Whether any peer may send this switch a route that has passed through its own AS."""
        bgp = subtree(self._tree, *_DEFAULT_BGP)
        peers = [*subtree(bgp, "peer-group").values(), *subtree(bgp, "neighbor").values()]
        path = ("address-family", "ipv4-unicast", "aspath", "allow-my-asn", "state")
        return any("address-family" in peer and get(peer, *path) == "enabled" for peer in peers)

    @property
    def is_vtep(self) -> bool:
        vxlan = subtree(self._tree, "nve", "vxlan")
        return bool(vxlan) and vxlan.get("state") != "disabled"

    @property
    def outer_dscp(self) -> str:
        """How the VXLAN header gets its DSCP: `copy`, `derive` or `set`."""
        return str(get(self._tree, *self.OUTER_DSCP_SOURCE, default="derive"))

    def vnis(self) -> Iterator[Vni]:
        for name, domain in subtree(self._tree, "bridge", "domain").items():
            for vlan, entry in subtree(domain, "vlan").items():
                for vni in subtree(entry, "vni"):
                    source = ("bridge", "domain", name, "vlan", vlan, "vni", vni)
                    yield Vni(int(vni), int(vlan), None, source)
        for vrf, entry in subtree(self._tree, "vrf").items():
            for vni in subtree(entry, "evpn", "vni"):
                yield Vni(int(vni), None, vrf, ("vrf", vrf, "evpn", "vni", vni))

    def route_targets(self) -> Iterator[RouteTarget]:
        """The route targets that each VRF imports and exports."""
        for vrf in subtree(self._tree, "vrf"):
            for way in (("route-import", "from-evpn"), ("route-export", "to-evpn")):
                table = ("vrf", vrf, "router", "bgp", *way, "route-target")
                for value in subtree(self._tree, *table):
                    yield RouteTarget(value, vrf, "from-evpn" in way, (*table, value))
