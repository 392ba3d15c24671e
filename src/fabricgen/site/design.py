"""What only the plan knows, and no device is told. A site that was read from files has none."""

from dataclasses import dataclass, field
from typing import NamedTuple

from fabricgen.values.addresses import Prefix
from fabricgen.values.datagrams import PortRange

Zone = tuple[str | None, str | None]  # A pod and a unit, either of which may be left out.


class Pool(NamedTuple):
    """Something that runs out: slots, addresses or numbers."""

    name: str
    extent: str
    used: int
    size: int


class Place(NamedTuple):
    """Where a switch sits. In an EVPN fabric, a pod is a leaf group and a unit is a rack."""

    plane: int = 0
    pod: str | None = None
    unit: str | None = None
    rails: tuple[int, ...] = ()  # Empty if it is open to all of them.


class OutsidePeer(NamedTuple):
    """A router that is no part of the site."""

    leaf: str
    port: str
    speed: int
    name: str
    address: int | None  # None if it is unnumbered.
    asn: int | None
    tenant: str


@dataclass(slots=True)
class FabricDesign:
    kind: str = ""  # The intent's `type`.
    is_found: bool = False
    places: dict[str, Place] = field(default_factory=dict)
    # The host slots of a planned rail fabric: in all, and in each pod and unit.
    slots: Pool | None = None
    zone_slots: dict[Zone, Pool] = field(default_factory=dict)
    full_leaf: tuple[int, int] | None = None  # Mb/s down and up, once a leaf has all its hosts.
    pools: list[Pool] = field(default_factory=list)
    nic_models: dict[str, str] = field(default_factory=dict)  # By host group.

    # EVPN only.
    peers: list[OutsidePeer] = field(default_factory=list)
    configured_ports: dict[str, frozenset[str]] = field(default_factory=dict)  # Cabled or not.

    # InfiniBand only, whose switches have no config to tell these.
    models: dict[str, str] = field(default_factory=dict)
    port_counts: dict[str, int] = field(default_factory=dict)  # Less those of unknown peers.
    guids: dict[tuple[str, int | None], int] = field(default_factory=dict)  # By device and rail.


class TenantVrf(NamedTuple):
    vni: int
    route_target: str


class TenantNetwork(NamedTuple):
    name: str
    vlan: int
    vni: int
    gateways: tuple[Prefix, ...]
    allow: tuple[PortRange, ...] | None = None
    partners: tuple[str, ...] = ()  # Other tenants' networks that it reaches, as `tenant/name`.


@dataclass(slots=True)
class TenantDesign:
    id: int
    hosts: list[str]
    vrf: TenantVrf | None = None
    networks: list[TenantNetwork] = field(default_factory=list)  # Those that some leaf carries.
    ipoib: dict[str, Prefix] = field(default_factory=dict)  # By fabric.
    vrf_name: str | None = None  # If it is not the tenant's own.
