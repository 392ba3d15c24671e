"""A host's interfaces, in terms that netplan, NetworkManager and systemd-networkd share."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from fabricgen.values.addresses import Prefix

NetworkConfig = Literal["netplan", "networkmanager", "networkd"]

DEFAULT_ROUTE = Prefix(0, 0)
ETHERNET_MTU = 1500  # Linux uses this where no file sets an MTU.
_RULE_PRIORITY_BASE = 900
_POLICY_PRIORITY_BASE = 30000


class HostRoute(NamedTuple):
    to: Prefix
    via: int | None = None  # None: directly on the link.
    metric: int | None = None
    table: int | None = None


class Ipv6(NamedTuple):
    address: Prefix | None  # None: by SLAAC.
    gateway: int
    metric: int | None  # The metric of its default route, if it has one.


class PolicyRoute(NamedTuple):
    """Traffic that uses an interface's own gateway, though another has the better default route."""

    source: Prefix  # The interface's address, or its subnet if the address is leased.
    gateway: int
    table: int  # Also its routes' metric.
    beyond: tuple[Prefix, ...]  # The other prefixes of its tenant.

    @property
    def everything(self) -> str:
        return "::/0" if self.source.version == 6 else "0.0.0.0/0"

    @property
    def priority_of_main(self) -> int:
        """The main table goes first, without its default routes, to keep containers reachable."""
        return _POLICY_PRIORITY_BASE

    @property
    def priority(self) -> int:
        return _POLICY_PRIORITY_BASE + self.table


@dataclass(slots=True)
class Interface:
    name: str
    kind: Literal["ethernet", "bond", "vlan", "infiniband"]
    fabric: str  # Empty if no cable is known.
    mtu: int | None
    address: Prefix | None = None
    dhcp: bool = False
    takes_dhcp_routes: bool = False
    metric: int | None = None
    routes: tuple[HostRoute, ...] = ()
    # Packets from this interface's address are routed by this table, so they leave through it.
    table: int | None = None
    policy_routes: tuple[PolicyRoute, ...] = ()
    # What the host expects at the far end: its router, and its tenant's VRF.
    gateway: int | None = None
    vrf: str | None = None
    bond: str | None = None  # The bond that this is a member of.
    parent: str | None = None  # What a VLAN or an IPoIB child sits on.
    vlan: int | None = None
    ipv6: Ipv6 | None = None
    name_servers: tuple[int, ...] = ()
    is_rail: bool = False  # It takes no router advertisement, which would bring a default route.
    pkey: int | None = None  # The partition of an IPoIB interface, child or not.
    is_read: bool = False  # From existing files, whose IPv6 routes are not read.
    # On an existing host, each of these is false unless its files show it.
    is_lacp: bool = True
    is_datagram: bool = True
    is_declared: bool = True  # A network file gives all its settings, and no script adds any.
    has_one_subnet: bool = True  # No further address or on-link route leads off its subnet.
    has_plain_routes: bool = True  # No route or rule of the host has an option that is not read.

    @property
    def addresses(self) -> list[Prefix]:
        return [*filter(None, (self.address, self.ipv6 and self.ipv6.address))]

    @property
    def gateways(self) -> list[int]:
        return [*filter(None, (self.gateway, self.ipv6 and self.ipv6.gateway))]

    @property
    def has_default_route(self) -> bool:
        main = [route.to for route in self.routes if not route.table]
        return self.takes_dhcp_routes or DEFAULT_ROUTE in main

    @property
    def rule_priority(self) -> int:
        return _RULE_PRIORITY_BASE + (self.table or 0)
