"""Ethernet ports, grouped by their settings, so that a rule judges each group once."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from itertools import chain, filterfalse
from operator import attrgetter
from types import NoneType
from typing import NamedTuple

from fabricgen.catalog.switches import EthernetPlatform, parse_port_name
from fabricgen.findings.positions import Origin
from fabricgen.host.effective import nic_qos
from fabricgen.host.network import ETHERNET_MTU, Interface
from fabricgen.host.nics import NicRoce
from fabricgen.network.topology import Topology
from fabricgen.network.uncabled import Uncabled
from fabricgen.nvue.views.qos import QOS_SETTINGS
from fabricgen.nvue.views.switch import SwitchView
from fabricgen.site.model import Cable, Host, Role, Site, Switch
from fabricgen.values.qos import PortQos, Setting


class PortSettings(NamedTuple):
    """What an Ethernet port is set to, and what its cable leads to."""

    fabric: str
    role: Role
    peer_role: Role | None  # None if neither a cable nor a routing session tells.
    cable_length: int | None
    platform: EthernetPlatform | None  # None for a host, or if it is not known.
    mtu: int
    speed: int | None
    up: bool
    qos: PortQos | None  # None for a host interface without RoCE.
    watchdog: bool
    adaptive_routing: bool
    is_peer_known: bool = True  # Whether the site has the far end's settings.

    @property
    def between_switches(self) -> bool:
        return self.role != "host" and self.peer_role not in ("host", None)


def port_origin(device: Switch | Host, port: str, setting: Setting, number: int = 0) -> Origin:
    """Where a port's setting came from. `number` is the DSCP, priority or class in question."""
    if isinstance(device, Host):
        key = "mtu" if setting is Setting.MTU else setting.name
        is_numbered = setting in (Setting.DSCP_MAP, Setting.CONGESTION_CONTROL)
        return device.origins.of((key, port, str(number)) if is_numbered else (key, port))
    view = device.view
    sources = partial(view.sources, port, setting, number)
    if setting not in QOS_SETTINGS:
        return device.origins.of(*sources())
    own = "interface", view.logical(port), "qos"
    return device.origins.of_alike(own, (view.ports[port].qos, setting, number), sources)


class End(NamedTuple):
    device: Switch | Host
    port: str
    settings: PortSettings
    view: SwitchView | None

    def origin(self, setting: Setting, number: int = 0) -> Origin:
        if setting is Setting.MTU and isinstance(self.device, Host):
            return port_origin(self.device, carrier_of(self.device, self.port).name, setting)
        return port_origin(self.device, self.port, setting, number)

    @property
    def is_of_dpu(self) -> bool:
        """A BlueField has NVUE too, and ports such as `p0_if` that serve one host."""
        return bool(self.view and not (parse_port_name(self.port) or self.view.table.front_ports))

    def __str__(self) -> str:
        return f"{self.device.name} {self.port}"


# The fields that a port decides alone, from `mtu` to `adaptive_routing`.
_Own = tuple[int, int | None, bool, PortQos | None, bool, bool]


@dataclass(slots=True, eq=False, repr=False)
class _Side:
    """The device at one end of a cable. A port has no settings if no file gives any."""

    ports: Mapping[str, _Own | None] = field(default_factory=lambda: defaultdict(NoneType))
    role: Role = "host"
    platform: EthernetPlatform | None = None

    def settings(self, cable: Cable, port: str, peer: Role) -> PortSettings | None:
        if not (own := self.ports[port]):
            return None
        settings = PortSettings(cable.fabric, self.role, peer, cable.length, self.platform, *own)
        return settings._replace(speed=cable.speed or None) if self.role == "host" else settings


def carrier_of(host: Host, netdev: str) -> Interface:
    """The interface that gives a netdev its MTU: its bond, or itself."""
    interfaces = {interface.name: interface for interface in host.interfaces}
    return interfaces[interfaces[netdev].bond or netdev]


class Ports:
    def __init__(self, site: Site, topology: Topology) -> None:
        self._site = site
        self._views = {name: switch.view for name, switch in site.switches.items()}
        self._links: dict[tuple[PortSettings, PortSettings], list[Cable]] = defaultdict(list)
        # Cabled ports whose far end has no config.
        self._lone_ends: dict[PortSettings, list[tuple[str, str]]] = defaultdict(list)
        self._group(topology.cables)

    def _group(self, cables: list[Cable]) -> None:
        views = self._views
        sides = defaultdict(_Side, _host_sides(self._site.hosts.values()))
        for name, switch in self._site.switches.items():
            sides[name] = _Side(switch.view.ports, switch.role, switch.platform)
        # Making settings for every cable would take longer than all the rules that read them.
        groups: dict[tuple[object, ...], list[Cable]] = {}
        for cable in cables:
            fabric, a, a_role, a_port, b, b_role, b_port, speed, _, _, length = cable
            if b not in views and a not in views:
                continue
            x, y = sides[a], sides[b]
            ends = x.ports[a_port], x.role, x.platform, y.ports[b_port], y.role, y.platform
            if group := groups.get(key := (fabric, a_role, b_role, speed, length, ends)):
                group.append(cable)
                continue
            lower, upper = x.settings(cable, a_port, b_role), y.settings(cable, b_port, a_role)
            if lower and upper:
                groups[key] = self._links[lower, upper]
                groups[key].append(cable)
            elif known := lower or upper:
                port = (a, a_port) if lower else (b, b_port)
                self._lone_ends[known._replace(is_peer_known=False)].append(port)

    def end(self, device: str, port: str, settings: PortSettings) -> End:
        owner = self._site.switches.get(device) or self._site.hosts[device]
        return End(owner, port, settings, self._views.get(device))

    def links_where(
        self, test: Callable[[PortSettings, PortSettings], object]
    ) -> Iterator[tuple[End, End]]:
        """Both ends of each Ethernet cable that meets the test, the lower end first."""
        for (lower, upper), cables in self._links.items():
            for cable in cables if test(lower, upper) else ():
                a = self.end(cable.a_device, cable.a_port, lower)
                yield a, self.end(cable.b_device, cable.b_port, upper)

    def lone_ends_where(self, test: Callable[[PortSettings], object]) -> Iterator[End]:
        """The cabled ports that meet the test, and whose far end has no config."""
        for settings, ports in self._lone_ends.items():
            for device, port in ports if test(settings) else ():
                yield self.end(device, port, settings)

    @cached_property
    def by_settings(self) -> dict[PortSettings, list[tuple[str, str]]]:
        """Every Ethernet port that is cabled or up, as (device, port)."""
        ports: dict[PortSettings, list[tuple[str, str]]] = defaultdict(list)
        for (lower, upper), cables in self._links.items():
            ports[lower] += map(attrgetter("a_device", "a_port"), cables)
            ports[upper] += map(attrgetter("b_device", "b_port"), cables)
        for settings, ends in self._lone_ends.items():
            ports[settings] += ends
        cabled: dict[str, set[str]] = defaultdict(set)
        for device, port in chain.from_iterable(ports.values()):
            cabled[device].add(port)
        uncabled = Uncabled(self._site)
        for switch in self._site.switches.values():
            view = switch.view
            for name in filterfalse(cabled[switch.name].__contains__, view.table.front_ports):
                if (own := view.ports[name]).up:
                    peer = uncabled.peer_role(switch, name)
                    settings = PortSettings(
                        switch.fabric, switch.role, peer, None, switch.platform, *own, False
                    )
                    ports[settings].append((switch.name, name))
        return ports

    def where(self, test: Callable[[PortSettings], object]) -> Iterator[End]:
        for settings, ports in self.by_settings.items():
            for device, port in ports if test(settings) else ():
                yield self.end(device, port, settings)


def _host_sides(hosts: Iterable[Host]) -> dict[str, _Side]:
    """Most hosts of a group hold the same NICs, whose settings are slow to compare."""
    alike: dict[Hashable, _Side] = {}
    found = {}
    for host in hosts:
        key = id(host.setup.nics), *map(attrgetter("name", "mtu", "bond"), host.interfaces)
        found[host.name] = alike[key] = alike.get(key) or _side_of_host(host)
    return found


def _side_of_host(host: Host) -> _Side:
    mtus = {interface.name: interface.mtu for interface in host.interfaces}
    roce = {nic.netdev: nic.roce for nic in host.setup.nics}
    ports = {
        each.name: _nic(mtus[each.bond or each.name] or ETHERNET_MTU, roce.get(each.name))
        for each in host.interfaces
    }
    return _Side(defaultdict(NoneType, ports))


@lru_cache(maxsize=1024)
def _nic(mtu: int, roce: NicRoce | None) -> _Own:
    qos, is_adaptive = (nic_qos(roce), roce.adaptive_routing) if roce else (None, False)
    return mtu, None, True, qos, False, is_adaptive
