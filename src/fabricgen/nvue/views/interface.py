"""A table of interfaces. Switches with one template share the answers."""

from functools import cached_property
from typing import NamedTuple

from fabricgen.catalog.switches import parse_port_name
from fabricgen.nvue.tree import FAMILIES, Path, Tree, derive, subtree
from fabricgen.nvue.views.qos import (
    BOUND_KINDS,
    GLOBAL_PROFILE,
    bound_profiles,
    effective_qos,
    has_watchdog,
)
from fabricgen.values.qos import PortQos
from fabricgen.values.quantities import parse_speed

DEFAULT_MTU = 9216


class EffectivePort(NamedTuple):
    mtu: int
    speed: int | None  # None: negotiated.
    up: bool
    qos: PortQos
    watchdog: bool
    adaptive_routing: bool


class AddressTable(NamedTuple):
    interface: str
    vrf: str
    anycast: bool
    source: Path


class Binding(NamedTuple):
    """A named QoS profile that a port asks for."""

    port: str
    kind: str
    profile: str

    @property
    def source(self) -> Path:
        return ("interface", self.port, "qos", self.kind)


class InterfaceView:
    """It must not read descriptions or addresses, which a template leaves blank."""

    def __init__(self, interfaces: Tree) -> None:
        self._interfaces = interfaces
        self._ports: EffectivePorts | None = None

    def get(self, interface: str, *path: str) -> Tree:
        return subtree(self._interfaces, interface, *path)

    @cached_property
    def names(self) -> list[str]:
        return list(self._interfaces)

    @cached_property
    def bonds(self) -> dict[str, str]:
        """The bond of each port that is in one."""
        return {
            member: name
            for name, interface in self._interfaces.items()
            if "bond" in interface
            for member in subtree(interface, "bond", "member")
        }

    @cached_property
    def members(self) -> dict[str, list[str]]:
        """The ports of each bond."""
        found: dict[str, list[str]] = {}
        for member, bond in self.bonds.items():
            found.setdefault(bond, []).append(member)
        return found

    @cached_property
    def shut(self) -> list[str]:
        """The interfaces that are set down."""
        return [name for name in self._interfaces if "down" in self.get(name, "link", "state")]

    @cached_property
    def layer_2(self) -> frozenset[str]:
        """The ports that are in a bond or a bridge."""
        return frozenset((*self.bonds, *self.bridge_ports))

    @cached_property
    def subinterfaces(self) -> dict[str, list[str]]:
        """The subinterfaces of each parent."""
        found: dict[str, list[str]] = {}
        for name in (name for name in self._interfaces if "." in name):
            found.setdefault(name.partition(".")[0], []).append(name)
        return found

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
    def front_ports(self) -> list[str]:
        """The ports that can take a cable, which a cage that is split cannot."""
        names, breakouts = filter(parse_port_name, self._interfaces), self.breakouts
        return [name for name in names if breakouts.get(name, 1) == 1]

    @cached_property
    def bridge_ports(self) -> list[str]:
        return [
            name
            for name, interface in self._interfaces.items()
            if "bridge" in interface or interface.get("type") == "peerlink"
        ]

    @cached_property
    def svis(self) -> dict[int, str]:
        """The routed interface of each VLAN that has one."""
        return {
            interface["vlan"]: name
            for name, interface in self._interfaces.items()
            if interface.get("type") == "svi" and "vlan" in interface
        }

    @cached_property
    def vrfs(self) -> dict[str, str]:
        """The VRF of each interface that names one."""
        return {name: str(each["vrf"]) for name, each in self._interfaces.items() if "vrf" in each}

    @cached_property
    def mtus(self) -> dict[str, int]:
        """The MTU of each interface that is given one."""
        links = ((name, self.get(name, "link")) for name in self._interfaces)
        return {name: link["mtu"] for name, link in links if "mtu" in link}

    @cached_property
    def address_tables(self) -> list[AddressTable]:
        found = []
        for name, interface in self._interfaces.items():
            for family in (family for family in FAMILIES if family in interface):
                vrf, at = self.vrfs.get(name, "default"), ("interface", name, family)
                found.append(AddressTable(name, vrf, False, (*at, "address")))
                if "vrr" in interface[family]:
                    found.append(AddressTable(name, vrf, True, (*at, "vrr", "address")))
        return found

    def ports(self, qos: Tree, is_adaptive: bool) -> "EffectivePorts":
        """The ports of a switch with this QoS. `is_adaptive` is its global adaptive routing."""
        last = self._ports
        if last is None or last.qos is not qos or last.is_adaptive != is_adaptive:
            last = self._ports = EffectivePorts(self, qos, is_adaptive)
        return last


class EffectivePorts(dict[str, EffectivePort]):
    """The settings in effect on any port, worked out when they are first asked for."""

    def __init__(self, table: InterfaceView, qos: Tree, is_adaptive: bool) -> None:
        self._interfaces, self._bonds = table._interfaces, table.bonds
        self._parents = table.subinterfaces
        self.qos, self.is_adaptive = qos, is_adaptive
        self._alike: dict[tuple[int, int, int], EffectivePort] = {}

    @cached_property
    def bindings(self) -> list[Binding]:
        return [
            Binding(port, kind, name)
            for port, interface in self._interfaces.items()
            for kind, entry in interface.get("qos", {}).items()
            if (name := entry.get("profile", GLOBAL_PROFILE)) != GLOBAL_PROFILE
            and kind in BOUND_KINDS
        ]

    def __missing__(self, name: str) -> EffectivePort:
        own = self._interfaces.get(name)
        if own is None or name in self._bonds:
            self[name] = self._work_out(name)
        else:
            # Most ports share these subtrees, and so their answer.
            key = id(own.get("link")), id(own.get("qos")), id(own.get("router"))
            self[name] = self._alike[key] = self._alike.get(key) or self._work_out(name)
        return self[name]

    def _work_out(self, name: str) -> EffectivePort:
        own, logical = (subtree(self._interfaces, n) for n in (name, self._bonds.get(name, name)))
        speed = subtree(own, "link").get("speed", "auto")
        is_down = any("down" in subtree(each, "link", "state") for each in (own, logical))
        # A port that the configuration never names is down, but a subinterface brings its port up.
        is_named = name in self._interfaces or name in self._parents
        adaptive = subtree(own, "router", "adaptive-routing").get("state") == "enabled"
        return EffectivePort(
            mtu=subtree(logical, "link").get("mtu") or DEFAULT_MTU,
            speed=None if speed == "auto" else parse_speed(speed),
            up=is_named and not is_down,
            qos=derive(self.qos, effective_qos, bound_profiles(subtree(logical, "qos"))),
            watchdog=has_watchdog(subtree(own, "qos")),
            adaptive_routing=adaptive and self.is_adaptive,
        )
