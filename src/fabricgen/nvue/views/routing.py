"""A switch's BGP and EVPN."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from fabricgen.nvue.features import DEFAULT_BGP, View, is_enabled, is_on, on_interfaces
from fabricgen.nvue.tree import Path, Tree, derive, get, leaves, subtree
from fabricgen.nvue.views.mlag import MlagView
from fabricgen.nvue.views.overlay import OverlayView
from fabricgen.nvue.views.vrf import VrfView
from fabricgen.values.addresses import usual_spelling

DEFAULT_MULTIPATHS = 64
_UNICAST = ("ipv4-unicast", "ipv6-unicast")
_VNI_TABLE = ("evpn", "vni")
# The tables of exported route targets, and those of imported ones.
_TargetTables = tuple[list[Path], list[Path]]
_VNI_TARGETS: _TargetTables = (
    [("route-target", "both"), ("route-target", "export")],
    [("route-target", "both"), ("route-target", "import")],
)
_VRF_TARGETS: _TargetTables = (
    [("route-export", "to-evpn", "route-target")],
    [("route-import", "from-evpn", "route-target")],
)
_OSPF_STATES = (("router", "ospf", "state"), ("vrf", "default", "router", "ospf", "state"))


class Vni(NamedTuple):
    """A VNI and what it carries: a VLAN, or with no VLAN the routes of a VRF."""

    number: int
    vlan: int | None
    vrf: str | None
    source: Path

    @property
    def bridge(self) -> str:
        """Of a layer 2 VNI."""
        return self.source[2]


@dataclass(frozen=True)
class RouteTarget:
    value: str
    vrf: str | None
    vni: int | None
    exported: bool
    source: Path
    is_automatic: bool = False

    @property
    def imported(self) -> bool:
        return not self.exported

    @property
    def is_layer_2(self) -> bool:
        return self.vrf is None

    @cached_property
    def owner(self) -> str:
        return f"the VRF {self.vrf}" if self.vrf else f"VNI {self.vni}"

    @cached_property
    def number(self) -> str:
        return "*:" + self.value.rpartition(":")[2]

    @property
    def matching_imports(self) -> tuple[str, str]:
        """The patterns that take in this export."""
        return self.value, self.number

    @cached_property
    def pattern(self) -> str:
        """What an import matches: its value, or `*:number` if it takes any ASN."""
        return self.number if self.value.startswith(("ANY:", "*:")) else self.value


def _layer_2_vnis(vlans: Tree, bridge: str, offset: int) -> list[Vni]:
    at = ("bridge", "domain", bridge, "vlan")
    return [
        Vni(
            int(vlan) + offset if vni == "auto" else int(vni),
            int(vlan),
            None,
            (*at, vlan, "vni", vni),
        )
        for vlan, entry in vlans.items()
        if vlan.isdigit()
        for vni in subtree(entry, "vni")
    ]


def _targets(vni: Vni, tree: Tree, at: Path, ways: _TargetTables) -> Iterator[RouteTarget]:
    """A VNI's route targets in the subtree at `at`. The caller adds an automatic export's ASN."""
    automatic = str(vni.number), f"ANY:{vni.number}"
    for exported, tables, value in zip((True, False), ways, automatic, strict=True):
        written = {v: (*at, *path, v) for path in tables for v in subtree(tree, *path)}
        owner = vni.vrf, vni.number if vni.vlan else None, exported
        yield from (RouteTarget(v, *owner, source) for v, source in written.items() if v != "auto")
        if not written or "auto" in written:
            yield RouteTarget(value, *owner, vni.source, is_automatic=True)


def _layer_2_targets(table: Tree, vnis: tuple[Vni, ...]) -> list[RouteTarget]:
    keyed = ((vni, str(vni.number)) for vni in vnis)
    return [
        target
        for vni, key in keyed
        for target in _targets(vni, subtree(table, key), (*_VNI_TABLE, key), _VNI_TARGETS)
    ]


class RoutingView(View):
    ASN_SOURCES = VrfView.asn_sources("default")
    ROUTER_ID_SOURCES = ((*DEFAULT_BGP, "router-id"), ("router", "bgp", "router-id"))
    VTEP_SOURCE = ("nve", "vxlan", "source", "address")

    @property
    def asn(self) -> int | None:
        return VrfView(self._tree).asn("default")

    @property
    def has_asn(self) -> bool:
        """It may be `leaf` or `spine`, for which the switch picks a number."""
        return self._first_set(*self.ASN_SOURCES) is not None

    def switched_off(self) -> Iterator[tuple[str, Path]]:
        """The features that VNIs depend on, and that are set to be off."""
        for name, feature in (("VXLAN", ("nve", "vxlan")), ("EVPN", ("evpn",))):
            if get(self._tree, *feature, "state") == "disabled":
                yield name, (*feature, "state")
        for vrf in self.vrfs_without_evpn:
            yield f"EVPN in the VRF {vrf}", ("vrf", vrf, "evpn", "state")

    @property
    def vrfs_without_evpn(self) -> list[str]:
        """Those that have a VNI, and are set not to use it."""
        vrfs = subtree(self._tree, "vrf").items()
        return [v for v, own in vrfs if get(own, "evpn", "vni") and not is_on(own, "evpn")]

    @property
    def router_id(self) -> str | None:
        return self._first_set(*self.ROUTER_ID_SOURCES)

    @property
    def _unicast_families(self) -> list[str]:
        """Those that the default VRF is set up for. IPv4 needs no setting."""
        own = subtree(self._tree, *DEFAULT_BGP, "address-family")
        return [family for family in _UNICAST if is_enabled(own.get(family))] or [_UNICAST[0]]

    @property
    def multipaths(self) -> tuple[int, Path]:
        """How many eBGP paths its narrowest family uses, and where that is set."""
        families = self._unicast_families
        sources = ((*DEFAULT_BGP, "address-family", f, "multipaths", "ebgp") for f in families)
        return min((get(self._tree, *each, default=DEFAULT_MULTIPATHS), each) for each in sources)

    @cached_property
    def accepts_own_asn(self) -> bool:
        """Whether any peer may send this switch a route that has passed through its own AS."""
        bgp = subtree(self._tree, *DEFAULT_BGP)
        peers = [*subtree(bgp, "peer-group").values(), *subtree(bgp, "neighbor").values()]
        path = ("address-family", self._unicast_families[0], "aspath", "allow-my-asn", "state")
        return any("address-family" in peer and get(peer, *path) == "enabled" for peer in peers)

    @property
    def svi_advertisements(self) -> list[Path]:
        found = leaves(subtree(self._tree, "evpn"), ("evpn",))
        return [path for path, value in found if path[-1] == "svi-ip" and value == "enabled"]

    @property
    def is_vtep(self) -> bool:
        return is_on(self._tree, "nve", "vxlan")

    @property
    def vtep_address(self) -> str | None:
        address = get(self._tree, *self.VTEP_SOURCE, default="auto")
        return usual_spelling(str(address)) if self.is_vtep and address != "auto" else None

    @cached_property
    def vnis(self) -> list[Vni]:
        found: list[Vni] = []
        for name, domain in subtree(self._tree, "bridge", "domain").items():
            offset = domain.get("vlan-vni-offset", 0)
            found += derive(subtree(domain, "vlan"), _layer_2_vnis, name, offset)
        for vrf, entry in subtree(self._tree, "vrf").items():
            for vni in filter(str.isdigit, subtree(entry, "evpn", "vni")):
                found.append(Vni(int(vni), None, vrf, ("vrf", vrf, "evpn", "vni", vni)))
        return found

    @property
    def tuned_vnis(self) -> dict[int, Path]:
        """The VNIs that have settings under `evpn`."""
        return {
            int(key): (*_VNI_TABLE, key)
            for key in subtree(self._tree, *_VNI_TABLE)
            if key.isdigit()
        }

    @cached_property
    def route_targets(self) -> list[RouteTarget]:
        """The route targets that are written, and the automatic ones of each VNI that has none."""
        layer_2 = tuple(vni for vni in self.vnis if vni.vlan)
        found = list(derive(subtree(self._tree, *_VNI_TABLE), _layer_2_targets, layer_2))
        for vni in (vni for vni in self.vnis if not vni.vlan):
            at = ("vrf", vni.vrf or "", "router", "bgp")
            found += _targets(vni, subtree(self._tree, *at), at, _VRF_TARGETS)
        asn = (self.asn or 0) & 0xFFFF  # An automatic target keeps only the low half.
        return [
            replace(t, value=f"{asn}:{t.value}") if t.is_automatic and t.exported else t
            for t in found
        ]

    @cached_property
    def bond_identities(self) -> dict[str, tuple[object, ...]]:
        """The identity of each bond's Ethernet segment, or its MLAG id."""
        mlag_ids = MlagView(self._tree).bond_ids
        return {name: ("mlag", number) for name, number in mlag_ids.items()} | {
            name: (segment.mac, segment.identifier or segment.local_id)
            for name, segment in OverlayView(self._tree).segments.items()
            if "bond" in subtree(self._tree, "interface", name)
        }

    @cached_property
    def ospf_links(self) -> frozenset[str]:
        """The interfaces that are given an area, and can form an OSPF adjacency."""
        links = on_interfaces(self._tree, "router", "ospf")
        named = (name for name, ospf, _ in links if ospf.get("area", "none") != "none")
        return frozenset(filter(self.allows_ospf, named))

    def allows_ospf(self, interface: str) -> bool:
        own = subtree(self._tree, "interface", interface, "router", "ospf")
        states = (own.get("state"), *(get(self._tree, *source) for source in _OSPF_STATES))
        return "disabled" not in states and own.get("passive") != "enabled"

    @staticmethod
    def ospf_sources(interface: str) -> list[Path]:
        return [("interface", interface, "router", "ospf"), *_OSPF_STATES]

    @cached_property
    def is_internal(self) -> bool:
        """Whether the fabric's sessions are iBGP. A session over a peer link is not counted."""
        bgp = subtree(self._tree, *DEFAULT_BGP)
        groups, peers = subtree(bgp, "peer-group"), subtree(bgp, "neighbor")
        shared = {name: group.get("remote-as") for name, group in groups.items()}
        internal = {"internal", self.asn or "internal"}
        users = [
            name
            for name, peer in peers.items()
            if peer.get("remote-as", shared.get(peer.get("peer-group"))) in internal
        ]
        if len(users) == 1 and MlagView(self._tree).is_on:
            return len(peers) == 1 and not users[0].startswith("peerlink")
        return bool(users)

    @staticmethod
    def peering_sources(port: str) -> list[Path]:
        states = [(*DEFAULT_BGP, "state"), ("router", "bgp", "state")]
        return [(*DEFAULT_BGP, "neighbor", port), *states, (*DEFAULT_BGP, "peer-group")]
