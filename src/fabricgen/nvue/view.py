"""Typed questions about a switch, answered with defaults and inheritance folded in."""

from collections.abc import Iterator
from functools import cached_property, reduce
from typing import NamedTuple

from fabricgen.addresses import Prefix
from fabricgen.nvue.buffer_view import BufferView
from fabricgen.nvue.check import Refusal, refusals
from fabricgen.nvue.dialect import lift
from fabricgen.nvue.forwarding_view import ForwardingView
from fabricgen.nvue.gateway_view import GatewayView
from fabricgen.nvue.link_view import LinkView
from fabricgen.nvue.mlag_view import MlagView
from fabricgen.nvue.overlay_view import OverlayView
from fabricgen.nvue.policy_view import PolicyView
from fabricgen.nvue.qos_view import (
    BOUND_KINDS,
    GLOBAL_PROFILE,
    bound_profiles,
    effective_qos,
    has_profile,
    has_watchdog,
    qos_sources,
)
from fabricgen.nvue.routing_view import RoutingView
from fabricgen.nvue.service_view import ServiceView
from fabricgen.nvue.session_view import SessionView
from fabricgen.nvue.tree import Path, Shared, Tree, derive, get, leaves, subtree, without
from fabricgen.nvue.vlan_view import VlanView
from fabricgen.nvue.vrf_view import VrfView
from fabricgen.qos import PortQos, Setting
from fabricgen.quantities import parse_speed
from fabricgen.releases import Release

DEFAULT_MTU = 9216
_FAMILIES = ("ipv4", "ipv6")
_NO_QOS = Shared({})
_ADAPTIVE_ROUTING = ("router", "adaptive-routing")
_COMMON: tuple[Path, ...] = (
    *(("system", key) for key in ("ntp", "dns", "syslog", "date-time", "lldp", "wjh")),
    ("qos",),
    ("nve",),
    _ADAPTIVE_ROUTING,
    ("vrf", "default", "router", "bgp", "peer-group"),
    ("vrf", "default", "router", "bgp", "path-selection"),
)
_LINK_SETTINGS: dict[Setting, Path] = {
    Setting.SPEED: ("link", "speed"),
    Setting.STATE: ("link", "state"),
    Setting.WATCHDOG: ("qos", "pfc-watchdog"),
}


class PortSettings(NamedTuple):
    mtu: int
    speed: int | None  # None: negotiated.
    up: bool
    qos: PortQos
    watchdog: bool
    adaptive_routing: bool


class Address(NamedTuple):
    interface: str
    prefix: Prefix
    vrf: str
    anycast: bool
    source: Path


class Binding(NamedTuple):
    """A named QoS profile that a port asks for."""

    port: str
    kind: str
    profile: str
    defined: bool

    @property
    def source(self) -> Path:
        return ("interface", self.port, "qos", self.kind)

    @property
    def profile_source(self) -> Path:
        return ("qos", self.kind, self.profile)


class SwitchView:
    """Reads a tree of any release. A `source` is the canonical path that a value came from."""

    VXLAN_MTU_SOURCE = ("nve", "vxlan", "mtu")

    def __init__(self, tree: Tree, release: Release, known: list[Refusal] | None = None) -> None:
        self.refusals = refusals(tree, release) if known is None else known
        # What the switch would refuse has no effect, and is reported on its own.
        accepted = reduce(without, (refusal.path for refusal in self.refusals), tree)
        self._tree = lift(accepted, release)
        self._interfaces = subtree(self._tree, "interface")
        self._qos = Shared(qos) if type(qos := self._tree.get("qos", _NO_QOS)) is dict else qos
        self._ports: dict[tuple[int, int, int], PortSettings] = {}
        self.routing = RoutingView(self._tree)
        self.mlag = MlagView(self._tree)
        self.sessions = SessionView(self._tree)
        self.forwarding = ForwardingView(self._tree)
        self.links = LinkView(self._tree, release)
        self.bridging = VlanView(self._tree)
        self.buffer = BufferView(self._tree, self._qos)
        self.gateways = GatewayView(self._tree)
        self.overlay = OverlayView(self._tree)
        self.policy = PolicyView(self._tree)
        self.services = ServiceView(self._tree)
        self.vrfs = VrfView(self._tree)

    def _get(self, interface: str, *path: str) -> Tree:
        return subtree(self._interfaces, interface, *path)

    @property
    def interfaces(self) -> list[str]:
        return list(self._interfaces)

    def has_interface(self, name: str) -> bool:
        return name in self._interfaces

    def common_settings(self) -> dict[Path, str]:
        """The settings that switches with one job usually share, but for their secrets."""
        return {
            path: "" if value == {} else str(value)
            for part in _COMMON
            for path, value in leaves(subtree(self._tree, *part), part)
            if path[-1] not in ("description", "address", "shared-address")
        }

    @staticmethod
    def interface_source(interface: str) -> Path:
        return ("interface", interface)

    @staticmethod
    def breakout_source(cage: int) -> Path:
        return ("interface", f"swp{cage}", "link", "breakout")

    def kind(self, interface: str) -> str | None:
        return self._get(interface).get("type")

    @cached_property
    def bonds(self) -> dict[str, str]:
        """The bond of each port that is in one."""
        return {
            member: name
            for name, interface in self._interfaces.items()
            if "bond" in interface
            for member in subtree(interface, "bond", "member")
        }

    def logical(self, port: str) -> str:
        """The interface that carries a port's MTU, VLANs and QoS: its bond, or itself."""
        return self.bonds.get(port, port)

    @property
    def has_subinterfaces(self) -> bool:
        return bool(self._subinterfaces)

    def subinterfaces(self, port: str) -> list[str]:
        return self._subinterfaces.get(port, [])

    @cached_property
    def _subinterfaces(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in (name for name in self._interfaces if "." in name):
            found.setdefault(name.partition(".")[0], []).append(name)
        return found

    def configured_mtu(self, interface: str) -> int | None:
        return self._get(interface, "link").get("mtu")

    def mtu(self, interface: str) -> int:
        return self.configured_mtu(self.logical(interface)) or DEFAULT_MTU

    @property
    def vxlan_mtu(self) -> int:
        return int(get(self._tree, *self.VXLAN_MTU_SOURCE, default=DEFAULT_MTU))

    def port(self, name: str) -> PortSettings:
        own = self._interfaces.get(name)
        if own is None or name in self.bonds:
            return self._port(name)
        # Most ports share these subtrees, and so their answer.
        key = id(own.get("link")), id(own.get("qos")), id(own.get("router"))
        if (settings := self._ports.get(key)) is None:
            settings = self._ports[key] = self._port(name)
        return settings

    def _port(self, name: str) -> PortSettings:
        logical = self.logical(name)
        speed = self._get(name, "link").get("speed", "auto")
        states = (self._get(each, "link", "state") for each in (name, logical))
        adaptive = self._get(name, "router", "adaptive-routing").get("state") == "enabled"
        switched_off = get(self._tree, "router", "adaptive-routing", "state") == "disabled"
        return PortSettings(
            mtu=self.mtu(name),
            speed=None if speed == "auto" else parse_speed(speed),
            # A port that the configuration never names is down.
            up=name in self._interfaces and not any("down" in state for state in states),
            qos=derive(self._qos, effective_qos, bound_profiles(self._get(logical, "qos"))),
            watchdog=has_watchdog(self._get(name, "qos")),
            adaptive_routing=adaptive and not switched_off,
        )

    @cached_property
    def breakouts(self) -> dict[str, int]:
        """Into how many ports each cage with a breakout is split."""
        return {
            name: int(mode[0])
            for name, interface in self._interfaces.items()
            if "link" in interface and "breakout" in interface["link"]
            for mode in interface["link"]["breakout"]
            if mode.endswith("x")
        }

    @cached_property
    def bindings(self) -> list[Binding]:
        return [
            Binding(port, kind, name, has_profile(self._qos, kind, name))
            for port, interface in self._interfaces.items()
            for kind, entry in interface.get("qos", {}).items()
            if (name := entry.get("profile", GLOBAL_PROFILE)) != GLOBAL_PROFILE
            and kind in BOUND_KINDS
        ]

    def member_mtus(self) -> Iterator[tuple[str, int, Path]]:
        """The bond members that have an MTU of their own, which their bond's replaces."""
        for member in self.bonds:
            if mtu := self.configured_mtu(member):
                yield member, mtu, ("interface", member, "link", "mtu")

    def sources(self, port: str, setting: Setting, number: int = 0) -> list[Path]:
        """The paths that decide a port's setting. `number` is a DSCP, priority or class."""
        if setting is Setting.MTU:
            return [("interface", self.logical(port), "link", "mtu")]
        if setting is Setting.ADAPTIVE_ROUTING:
            return [("interface", port, *_ADAPTIVE_ROUTING), _ADAPTIVE_ROUTING]
        if setting in _LINK_SETTINGS:
            owners = (port, self.logical(port))
            return [("interface", owner, *_LINK_SETTINGS[setting]) for owner in owners]
        return qos_sources(self._tree, self.logical(port), setting, number)

    @cached_property
    def bridge_ports(self) -> list[str]:
        return [
            name
            for name, interface in self._interfaces.items()
            if "bridge" in interface or interface.get("type") == "peerlink"
        ]

    @property
    def has_host_ports(self) -> bool:
        """Whether it bridges, or has an address on a port that leads to no other router."""
        routed = {name for name in self.prefixes if name.startswith(("swp", "bond"))}
        return bool(self.bridge_ports or routed - self.routing_links)

    @cached_property
    def routing_links(self) -> frozenset[str]:
        """The interfaces that a BGP neighbor or OSPF is on."""
        peerings = self.sessions.peerings
        numbered = [(peering.vrf, peering.address) for peering in peerings if peering.address]
        connected = (
            own.interface
            for own in (self.addresses if numbered else ())
            if any(own.vrf == vrf and own.prefix.holds(address) for vrf, address in numbered)
        )
        unnumbered = (peering.name for peering in peerings if not peering.address)
        return frozenset((*unnumbered, *connected, *self.routing.ospf_links)) - {"lo"}

    @cached_property
    def svis(self) -> dict[int, str]:
        """The routed interface of each VLAN that has one."""
        return {
            interface["vlan"]: name
            for name, interface in self._interfaces.items()
            if interface.get("type") == "svi" and "vlan" in interface
        }

    def untagged_vlan(self, port: str) -> int | None:
        """The VLAN of a bridge port's untagged frames."""
        for domain in self._get(self.logical(port), "bridge", "domain").values():
            vlan = domain.get("access", domain.get("untagged", 1))
            return vlan if isinstance(vlan, int) else None
        return None

    def vlans(self, port: str) -> list[int]:
        """The VLANs that a bridge port carries."""
        for name, domain in self._get(self.logical(port), "bridge", "domain").items():
            if isinstance(domain.get("access"), int):
                return [domain["access"]]
            carried = domain.get("vlan", ())
            if not carried or "all" in carried:
                carried = subtree(self._tree, "bridge", "domain", name, "vlan")
            return [int(vlan) for vlan in carried if vlan.isdigit()]
        return []

    def vrf(self, interface: str) -> str:
        return str(self._get(interface).get("vrf", "default"))

    def attachment_sources(self, port: str, vlan: int | None) -> list[Path]:
        """The paths that decide which network, VRF and gateway a port's packets meet."""
        svi = self.svis.get(vlan or 0, f"vlan{vlan}")
        routing = [("interface", name, key) for name in (port, svi) for key in ("vrf", *_FAMILIES)]
        return [("interface", self.logical(port), "bridge"), *routing]

    @staticmethod
    def bond_sources(bond: str | None) -> list[Path]:
        return [("interface", bond, key) for key in ("evpn", "bond")] if bond else [("interface",)]

    @cached_property
    def addresses(self) -> list[Address]:
        """Every address on the switch."""
        tables: list[tuple[str, str, Path]] = [
            (vrf, vrf, ("vrf", vrf, "loopback", "ip", "address"))
            for vrf in subtree(self._tree, "vrf")
        ]
        for name, interface in self._interfaces.items():
            for family in _FAMILIES:
                if family in interface:
                    vrf, at = str(interface.get("vrf", "default")), ("interface", name, family)
                    tables.append((name, vrf, (*at, "address")))
                    if "vrr" in interface[family]:
                        tables.append((name, vrf, (*at, "vrr", "address")))
        found = [
            Address(name, Prefix.parse(text), vrf, table[-2] == "vrr", (*table, text))
            for name, vrf, table in tables
            for text in subtree(self._tree, *table)
            if text != "dhcp" and not text.lower().startswith(("fe80:", "::"))
        ]
        if shared := self.mlag.shared_address:
            source = MlagView.SHARED_ADDRESS_SOURCE
            found.append(Address("lo", Prefix.parse(shared), "default", True, source))
        return found

    @cached_property
    def prefixes(self) -> dict[str, list[Prefix]]:
        """Each interface's addresses, IPv4 first."""
        prefixes: dict[str, list[Prefix]] = {}
        for address in self.addresses:
            prefixes.setdefault(address.interface, []).append(address.prefix)
        return prefixes

    @property
    def has_marking_acls(self) -> bool:
        """Whether an ACL sets the DSCP or the class of packets."""
        rules = (
            r for acl in subtree(self._tree, "acl").values() for r in subtree(acl, "rule").values()
        )
        return any(subtree(rule, "action", "set") for rule in rules)
