"""A switch's VLANs, and those that it keeps for itself."""

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from fabricgen.nvue.features import View, is_on, on_interfaces
from fabricgen.nvue.interface_template import of_interfaces
from fabricgen.nvue.tree import Path, Tree, derive, get, subtree
from fabricgen.values.releases import Release

_RESERVED = ("system", "global", "reserved", "vlan")
_INTERNAL = (*_RESERVED, "internal", "range")
_FOR_L3_VNIS = (*_RESERVED, "l3-vni-vlan")
_PEER_LINK_VLAN = 4094
_BRIDGES = ("bridge", "domain")
_DEFAULT_BRIDGE = "br_default"
_BINDS_VLANS_SINCE = 13  # From this minor release on, a VLAN interface follows its own ports.


class BridgePort(NamedTuple):
    bridge: str
    untagged: int | None
    vlans: Collection[int]  # Those that it lists, or takes from its bridge, in that order.
    is_access: bool = False

    def carries(self, vlan: int) -> bool:
        return vlan == self.untagged or vlan in self.vlans


class Reservation(NamedTuple):
    vlans: range
    purpose: str
    source: Path


class Subinterface(NamedTuple):
    name: str
    parent: str
    vlan: int
    source: Path


class VlanView(View):
    @property
    def bridges(self) -> dict[str, Path]:
        names = subtree(self._tree, "bridge", "domain")
        return {name: ("bridge", "domain", name) for name in names}

    @cached_property
    def vlans(self) -> dict[int, Path]:
        """Each VLAN of a bridge, and where it is listed."""
        return {
            int(vlan): (*bridge, "vlan", vlan)
            for bridge in self.bridges.values()
            for vlan in subtree(self._tree, *bridge, "vlan")
        }

    @cached_property
    def ports(self) -> dict[str, BridgePort]:
        """A peer link that names no bridge is in the default one."""
        found, bridges = {}, subtree(self._tree, "bridge", "domain")
        for name, bridge, entry in of_interfaces(self._tree, _bridge_entries):
            bridge = bridge or self._main_bridge
            if isinstance(access := entry.get("access"), int):
                found[name] = BridgePort(bridge, access, (access,), is_access=True)
                continue
            untagged, listed = entry.get("untagged", "auto"), subtree(entry, "vlan")
            if untagged == "auto":
                untagged = get(bridges, bridge, "untagged", default=1)
            if not listed or "all" in listed:
                listed = subtree(bridges, bridge, "vlan")
            native = untagged if isinstance(untagged, int) else None
            found[name] = BridgePort(bridge, native, derive(listed, _numbers))
        return found

    @cached_property
    def _main_bridge(self) -> str:
        names = self.bridges
        return next(iter(names)) if names and _DEFAULT_BRIDGE not in names else _DEFAULT_BRIDGE

    def rival(self, bridge: str, vlan: int) -> str | None:
        """The bridge's name if the VLAN's number alone means another bridge's VLAN."""
        bridges = subtree(self._tree, "bridge", "domain")
        if len(bridges) < 2 and bridge == self._main_bridge:
            return None
        names = (self._main_bridge, *bridges)
        first = next((n for n in names if str(vlan) in subtree(bridges, n, "vlan")), names[0])
        return None if bridge == first else bridge

    @cached_property
    def vlan_interfaces(self) -> dict[int, dict[str, str]]:
        """The interfaces of each VLAN number, each with its bridge."""
        found: dict[int, dict[str, str]] = {}
        for name, vlan, base in of_interfaces(self._tree, _vlan_interfaces):
            found.setdefault(vlan, {})[name] = base or self._main_bridge
        return found

    def idle_vlan_interfaces(self, down: Collection[str], release: Release) -> Iterator[str]:
        """The VLAN interfaces that no port or VNI keeps up, while these interfaces are down."""
        is_forced = is_on(self._tree, "system", "global", "svi-force-up")
        is_bound = release.minor >= _BINDS_VLANS_SINCE
        for vlan, interfaces in self.vlan_interfaces.items():
            for name, bridge in interfaces.items():
                own = subtree(self._tree, "bridge", "domain", bridge)
                if is_forced or is_on(own, "svi-force-up"):
                    continue
                vlans = subtree(own, "vlan")
                if any(subtree(vlans, key, "vni") for key in ([str(vlan)] if is_bound else vlans)):
                    continue
                ports = {n: port for n, port in self.ports.items() if port.bridge == bridge}
                live = (port for n, port in ports.items() if n not in down)
                if ports and not any(port.carries(vlan) or not is_bound for port in live):
                    yield name

    def _source(self, port: str, *keys: str) -> Path:
        return ("interface", port, "bridge", "domain", self.ports[port].bridge, *keys)

    def _decider(self, port: str, key: str) -> Path:
        """A port's access VLAN, its own setting, or else its bridge's."""
        if self.ports[port].is_access:
            return self._source(port, "access")
        own = get(self._tree, *self._source(port, key))
        is_own = own and own != "auto" and own != {"all": {}}
        return self._source(port, key) if is_own else (*_BRIDGES, self.ports[port].bridge, key)

    def native_source(self, port: str) -> Path:
        return self._decider(port, "untagged")

    def list_source(self, port: str) -> Path:
        return self._decider(port, "vlan")

    def guard_source(self, port: str) -> Path:
        return self._source(port, "stp", "bpdu-guard")

    @cached_property
    def guarded(self) -> frozenset[str]:
        """The bridge ports that a BPDU takes down."""
        names = of_interfaces(self._tree, _with_bpdu_guard)
        return frozenset(filter(self.sends_bpdus, names))

    def sends_bpdus(self, port: str) -> bool:
        """Whether spanning tree runs on a port."""
        if not (own := self.ports.get(port)):
            return False
        is_off = "down" in subtree(self._tree, *_BRIDGES, own.bridge, "stp", "state")
        return (
            not is_off and get(self._tree, *self._source(port, "stp", "bpdu-filter")) != "enabled"
        )

    def vlan_interface(self, bridge: str, vlan: int | None) -> str | None:
        own = self.vlan_interfaces.get(vlan or 0, {})
        return next((name for name, base in own.items() if base == bridge), None)

    def unlisted_access_vlans(self) -> Iterator[tuple[str, int, Path]]:
        """Each port whose access VLAN its bridge does not list. VLAN 1 is there by default."""
        for port, domains, path in on_interfaces(self._tree, "bridge", "domain"):
            for name, entry in domains.items():
                vlan = entry.get("access")
                bridge = subtree(self._tree, *_BRIDGES, name)
                is_listed = str(vlan) in subtree(bridge, "vlan") if bridge else vlan in self.vlans
                if isinstance(vlan, int) and vlan != 1 and not is_listed:
                    yield port, vlan, (*path, name, "access")

    def port_sources(self, port: str) -> list[Path]:
        """The paths that decide which VLANs a bridge port carries."""
        domains = ("interface", port, "bridge", "domain")
        found: list[Path] = []
        for name, entry in subtree(self._tree, *domains).items():
            found += ((*domains, name, key) for key in ("access", "vlan", "untagged"))
            if entry.keys().isdisjoint(("access", "vlan")):
                found.append(("bridge", "domain", name, "vlan"))
        return found or [domains]

    def reservations(self) -> Iterator[Reservation]:
        for span in str(get(self._tree, *_INTERNAL, default="3725-3999")).split(","):
            first, _, last = (part[:9] for part in span.partition("-"))  # int() refuses huge ones.
            yield Reservation(range(int(first), int(last or first) + 1), "its own use", _INTERNAL)
        if not is_on(self._tree, "mlag"):
            return
        yield Reservation(range(_PEER_LINK_VLAN, _PEER_LINK_VLAN + 1), "the peer link", ("mlag",))
        if any(subtree(vrf, "evpn", "vni") for vrf in subtree(self._tree, "vrf").values()):
            chosen = subtree(self._tree, *_FOR_L3_VNIS)
            vlans = range(chosen.get("begin", 4000), chosen.get("end", 4064) + 1)
            yield Reservation(vlans, "layer 3 VNIs under MLAG", _FOR_L3_VNIS)

    @cached_property
    def routed_subinterfaces(self) -> list[Subinterface]:
        """The subinterfaces that are in no bridge, except the peer link's."""
        return of_interfaces(self._tree, _routed_subinterfaces)


def _numbers(vlans: Tree) -> Collection[int]:
    return dict.fromkeys(int(vlan) for vlan in vlans if vlan.isdigit()).keys()


def _bridge_entries(interfaces: Tree) -> list[tuple[str, str | None, Tree]]:
    """Each bridge port, with the bridge that it names and its settings there."""
    found: list[tuple[str, str | None, Tree]] = []
    for name, interface in interfaces.items():
        if "bridge" in interface or interface.get("type") == "peerlink":
            domains = subtree(interface, "bridge", "domain")
            bridge = next(iter(domains), None)
            found.append((name, bridge, subtree(domains, bridge or "")))
    return found


def _with_bpdu_guard(interfaces: Tree) -> list[str]:
    entries = _bridge_entries(interfaces)
    return [name for name, _, entry in entries if get(entry, "stp", "bpdu-guard") == "enabled"]


def _vlan_interfaces(interfaces: Tree) -> list[tuple[str, int, str | None]]:
    return [
        (name, interface["vlan"], interface.get("base-interface"))
        for name, interface in interfaces.items()
        if interface.get("type") == "svi" and "vlan" in interface
    ]


def _routed_subinterfaces(interfaces: Tree) -> list[Subinterface]:
    found = []
    for name, interface in interfaces.items():
        if "." in name and "bridge" not in interface:
            parent, _, tag = name.partition(".")
            vlan = interface.get("vlan", int(tag) if tag.isdecimal() and len(tag) < 5 else None)
            if vlan and parent != "peerlink":
                found.append(Subinterface(name, parent, vlan, ("interface", name)))
    return found
