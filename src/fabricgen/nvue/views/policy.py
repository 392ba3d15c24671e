"""What a switch asks of its BGP peers and OSPF links."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from fabricgen.nvue.features import DEFAULT_BGP, View, is_on, on_interfaces
from fabricgen.nvue.tree import Path, Tree, derive, get, subtree
from fabricgen.values.addresses import Prefix

_BFD = ("router", "bfd")


class Weighting(NamedTuple):
    """A route map that sets the link bandwidth, where a peer or a peer group uses it."""

    peer: str
    route_map: str
    is_inbound: bool
    is_internal: bool
    source: Path


class BfdUse(NamedTuple):
    profile: str
    source: Path


class OspfLink(NamedTuple):
    has_area: bool
    is_point_to_point: bool
    source: Path
    type_source: Path
    terms: dict[Path, str]  # What a neighbor has to have too, by its path below `source`.
    ignores_mtu: bool = False


def _ospf_terms(entry: Tree) -> dict[Path, str]:
    timers = subtree(entry, "timers")
    terms: dict[Path, str] = {("network-type",): entry.get("network-type", "broadcast")}
    if (area := str(entry.get("area", "none"))) != "none":
        terms["area",] = area if area.isdecimal() else str(Prefix.parse(area).address)
    terms["timers", "dead-interval"] = str(timers.get("dead-interval", 40))
    if timers.get("dead-interval") != "minimal":
        terms["timers", "hello-interval"] = str(timers.get("hello-interval", 10))
    return terms


USUAL_OSPF_TERMS = _ospf_terms({})


def _active_links(entries: dict[str, tuple[Tree, Path]]) -> dict[str, OspfLink]:
    return {
        name: OspfLink(
            entry.get("area", "none") != "none",
            entry.get("network-type") == "point-to-point",
            path,
            (*path, "network-type"),
            _ospf_terms(entry),
            entry.get("mtu-ignore") == "enabled",
        )
        for name, (entry, path) in entries.items()
        if entry.get("passive") != "enabled"
    }


def _with_key(peers: Tree, key: str) -> list[tuple[str, Tree]]:
    return [(name, peer) for name, peer in peers.items() if key in peer]


class PolicyView(View):
    BFD_SOURCE = (*_BFD, "state")
    ASPATH_IGNORE_SOURCE = (*DEFAULT_BGP, "path-selection", "multipath", "aspath-ignore")

    def _peers_with(self, key: str) -> Iterator[tuple[Path, Tree]]:
        """The peer groups and neighbors, of every VRF, that have a key."""
        for vrf in subtree(self._tree, "vrf"):
            for kind in ("peer-group", "neighbor"):
                table = ("vrf", vrf, "router", "bgp", kind)
                for name, peer in derive(subtree(self._tree, *table), _with_key, key):
                    yield (*table, name), peer

    @property
    def ignores_aspath(self) -> bool:
        return bool(get(self._tree, *self.ASPATH_IGNORE_SOURCE) == "enabled")

    @cached_property
    def weightings(self) -> list[Weighting]:
        maps = [
            name
            for name, entry in subtree(self._tree, "router", "policy", "route-map").items()
            if any(get(rule, "set", "ext-community-bw") for rule in subtree(entry, "rule").values())
        ]
        found = []
        for path, peer in self._peers_with("address-family") if maps else ():
            for family in peer["address-family"]:
                for way in ("inbound", "outbound"):
                    source = (*path, "address-family", family, "policy", way, "route-map")
                    if (name := get(self._tree, *source)) in maps:
                        is_internal = self._is_internal(path[:-2], peer)
                        found.append(
                            Weighting(path[-1], name, way == "inbound", is_internal, source)
                        )
        return found

    def _is_internal(self, bgp: Path, peer: Tree) -> bool:
        group = subtree(self._tree, *bgp, "peer-group", peer.get("peer-group", ""))
        own = get(self._tree, *bgp, "autonomous-system")
        if not isinstance(own, int):
            own = get(self._tree, "router", "bgp", "autonomous-system", default=0)
        return peer.get("remote-as", group.get("remote-as")) in ("internal", own)

    def own_asn_filters(self) -> Iterator[Path]:
        """Wherever a route map narrows `allow-my-asn` for EVPN routes."""
        tail = ("address-family", "l2vpn-evpn", "aspath", "allow-my-asn", "route-map")
        peers = self._peers_with("address-family")
        return ((*path, *tail) for path, peer in peers if get(peer, *tail))

    @property
    def has_bfd(self) -> bool:
        return bool(get(self._tree, *self.BFD_SOURCE) == "enabled")

    def runs_bfd(self, *sources: Path) -> bool:
        """Of a peer or a link, given the paths of its `bfd`. The last that is set holds."""
        bfd: Tree = next(filter(None, (subtree(self._tree, *path) for path in sources[::-1])), {})
        return self.has_bfd and bfd.get("profile", "none") != "none"

    @cached_property
    def bfd_uses(self) -> list[BfdUse]:
        users = [(peer["bfd"], (*path, "bfd")) for path, peer in self._peers_with("bfd")]
        users += ((e["bfd"], (*path, "bfd")) for e, path in self._ospf.values() if "bfd" in e)
        return [
            BfdUse(bfd["profile"], (*path, "profile"))
            for bfd, path in users
            if bfd.get("profile", "none") != "none"
        ]

    @cached_property
    def _ospf(self) -> dict[str, tuple[Tree, Path]]:
        entries = on_interfaces(self._tree, "router", "ospf")
        return {name: (entry, path) for name, entry, path in entries if is_on(entry)}

    @cached_property
    def ospf_interfaces(self) -> dict[str, OspfLink]:
        """The interfaces with OSPF settings, but for the passive ones."""
        return _active_links(self._ospf)

    @cached_property
    def ospf6_interfaces(self) -> dict[str, OspfLink]:
        """Those that can form an OSPFv3 adjacency."""
        entries = on_interfaces(self._tree, "router", "ospf6")
        if not entries or get(self._tree, "router", "ospf6", "state") == "disabled":
            return {}
        links = _active_links({name: (own, path) for name, own, path in entries if is_on(own)})
        return {name: link for name, link in links.items() if link.has_area}
