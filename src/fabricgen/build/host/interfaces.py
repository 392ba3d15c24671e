"""A host's interfaces, addresses and routes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

from fabricgen.findings.positions import Origin
from fabricgen.host.effective import IPOIB_HEADER
from fabricgen.host.network import DEFAULT_ROUTE, HostRoute, Interface, Ipv6, PolicyRoute
from fabricgen.intent.spectrum_x import SpectrumX
from fabricgen.opensm.model import FULL_MEMBER_BIT
from fabricgen.plan.model import (
    Addressing,
    EvpnAttachment,
    Partners,
    PlannedHost,
    PlannedNetwork,
    PlannedSwitch,
    RailAttachment,
)
from fabricgen.site.origins import Origins
from fabricgen.values.addresses import Prefix

_FIRST_NUMBER = 100
_KERNEL_TABLES = range(253, 256)
_LONGEST_NAME = 15
# The subnets and static routes of each tenant, by fabric and tenant.
Reach = dict[tuple[str, str], set[Prefix]]


class _Side(NamedTuple):
    """An interface in one IP version of a network."""

    interface: Interface
    entry: EvpnAttachment
    network: PlannedNetwork
    family: Addressing
    number: int


def build_interfaces(
    host: PlannedHost, reach: Reach, partners: dict[str, Partners], origins: Origins
) -> list[Interface]:
    # One number is an interface's route metric and its table: equal routes need distinct metrics.
    numbers = (n for n in count(_FIRST_NUMBER) if n not in _KERNEL_TABLES)
    interfaces: list[Interface] = []
    for rails in sorted(host.rails, key=lambda a: (not a.nics.carries_nccl, a.fabric_name)):
        if isinstance(rails.fabric, SpectrumX):
            interfaces += _routed_rails(rails, rails.fabric, numbers, origins)
        else:
            interfaces += _ipoib(rails, rails.fabric.mtu - IPOIB_HEADER, numbers, origins)
    for rail in interfaces:
        rail.is_rail = True
    uses = Counter(network for entry in host.evpn for network in entry.bridging.networks)
    entries = _in_order(host.evpn)
    sides: list[_Side] = []
    for entry in entries:
        interfaces += _bridged(entry, uses, numbers, sides, origins)
    _add_policy_routes(entries, interfaces, reach)
    if any(partners.values()):
        _add_partner_routes(sides, partners)
    return interfaces


def _in_order(entries: list[EvpnAttachment]) -> list[EvpnAttachment]:
    """Sorts by name, except that those with a default route are ordered by speed, fastest first."""

    def has_default_route(entry: EvpnAttachment) -> bool:
        return bool(entry.bridging.access and entry.bridging.access.families)

    by_name = sorted(entries, key=lambda entry: entry.interfaces)
    fastest = iter(sorted(filter(has_default_route, by_name), key=lambda entry: -entry.speed))
    return [next(fastest) if has_default_route(entry) else entry for entry in by_name]


def _routed_rails(
    rails: RailAttachment, fabric: SpectrumX, numbers: Iterator[int], origins: Origins
) -> Iterator[Interface]:
    """RoCE looks up its next hop by its own netdev, so each rail has a route to every other."""
    names = rails.nics.netdevs
    origins.claim(fabric.mtu.origin("host"), "mtu", names)
    origins.claim(Origin(fabric.pools.at("hosts")), "address", names)
    mtu, vrf = fabric.mtu.host, rails.vrf.name if rails.vrf else "default"
    for nic, address in rails.addresses.items():
        number, gateway, plane = next(numbers), address.prefix.address + 1, address.plane
        routes = HostRoute(plane, gateway, number), HostRoute(plane, gateway, None, number)
        yield Interface(
            nic.netdev,
            "ethernet",
            rails.fabric_name,
            mtu,
            address.prefix,
            routes=routes if address.rail == plane else (HostRoute(address.rail, gateway), *routes),
            table=number,
            gateway=gateway,
            vrf=vrf,
        )


def _ipoib(
    rails: RailAttachment, mtu: int, numbers: Iterator[int], origins: Origins
) -> Iterator[Interface]:
    """Every rail is in one subnet, so replies need a table each to leave by the right NIC."""
    for nic, addresses in rails.ipoib.items():
        if not any(address.on_parent for address in addresses):
            yield Interface(nic.netdev, "infiniband", rails.fabric_name, None)
        for address in sorted(addresses, key=lambda address: not address.on_parent):
            child = f"{nic.netdev}.{address.pkey | FULL_MEMBER_BIT:04x}"
            name, parent = (nic.netdev, None) if address.on_parent else (child, nic.netdev)
            interface = Interface(name, "infiniband", rails.fabric_name, mtu, address.prefix)
            interface.parent, interface.pkey = parent, address.pkey
            if rails.nics.count > 1:
                interface.metric = interface.table = next(numbers)
                interface.routes = (HostRoute(address.prefix.subnet, table=interface.table),)
            origins.claim(rails.fabric.origin("mtu"), "mtu", name)
            origins.claim(address.origin, "address", name)
            yield interface


def _bridged(
    entry: EvpnAttachment,
    uses: Counter[PlannedNetwork],
    numbers: Iterator[int],
    sides: list[_Side],
    origins: Origins,
) -> list[Interface]:
    name, fabric, mtu = entry.name, entry.fabric_name, entry.fabric.mtu.host
    members = entry.interfaces if entry.bonded else ()
    interfaces = [Interface(member, "ethernet", fabric, None, bond=name) for member in members]
    base = Interface(name, "bond" if entry.bonded else "ethernet", fabric, mtu)
    interfaces.append(base)
    for network in entry.bridging.networks:
        interface, is_access = base, network is entry.bridging.access
        if not is_access:
            dotted = f"{name}.{network.vlan}"
            tagged = dotted if len(dotted) <= _LONGEST_NAME else _short_name(name, network.vlan)
            interface = Interface(tagged, "vlan", fabric, mtu, parent=name, vlan=network.vlan)
            interfaces.append(interface)
        interface.vrf = network.vrf.name if network.vrf else None
        number = next(numbers) if network.families else 0
        for family in network.families:
            own = entry.addresses.get(family)
            address = Prefix(own, family.subnet.length) if own else None
            sides.append(_Side(interface, entry, network, family, number))
            if address:
                interface.name_servers = network.name_servers
            if family.is_ipv6:
                interface.ipv6 = Ipv6(address, family.gateway, number if is_access else None)
            else:
                _set_ipv4(interface, family, address, is_access, uses[network] > 1, number)
            origins.claim(
                family.origin, "address6" if family.is_ipv6 else "address", interface.name
            )
    names = frozenset(interface.name for interface in interfaces)
    origins.claim(entry.fabric.mtu.origin("host"), "mtu", names)
    return interfaces


def _short_name(parent: str, vlan: int) -> str:
    """Keeps the end of the parent's name, which is where sibling ports differ."""
    suffix = f".{vlan}"
    return "v" + parent[len(suffix) + 1 - _LONGEST_NAME :] + suffix


def _set_ipv4(
    interface: Interface,
    family: Addressing,
    address: Prefix | None,
    is_access: bool,
    shares_network: bool,
    number: int,
) -> None:
    interface.gateway, interface.address = family.gateway, address
    if address is None:
        interface.dhcp, interface.takes_dhcp_routes, interface.metric = True, is_access, number
        return
    if is_access:
        interface.routes = (HostRoute(DEFAULT_ROUTE, family.gateway, number),)
    if shares_network:
        interface.table = number
        interface.routes += (HostRoute(family.subnet, table=number),)
        interface.routes += (HostRoute(DEFAULT_ROUTE, family.gateway, table=number),)


def reach_of_tenants(switches: Iterable[PlannedSwitch]) -> Reach:
    reach: Reach = defaultdict(set)
    for switch in switches:
        for network in switch.networks:
            reach[switch.fabric_name, network.tenant].update(f.subnet for f in network.families)
        for route in (route for route in switch.routes if route.to.prefixlen):
            reach[switch.fabric_name, route.vrf.tenant].add(Prefix.parse(str(route.to)))
    return reach


def _add_policy_routes(
    entries: list[EvpnAttachment], interfaces: list[Interface], reach: Reach
) -> None:
    """Keep a host reachable on networks that do not have its best default route.

    `entries` are in order of preference.
    """
    routed = [(e, access) for e in entries if (access := e.bridging.access) and access.families]
    if len(routed) < 2:
        return
    by_name = {interface.name: interface for interface in interfaces}
    taken = {f.subnet for entry in entries for n in entry.bridging.networks for f in n.families}
    taken.update(route.to for each in interfaces for route in each.routes if route.to.length)
    for is_ipv6 in (False, True):
        sides = [(e, n, f) for e, n in routed for f in n.families if f.is_ipv6 == is_ipv6]
        for entry, network, family in sides[1:]:
            best, its_network, _ = sides[0]
            if network is its_network:
                continue
            elsewhere = taken | reach[best.fabric_name, its_network.tenant]
            beyond = tuple(
                prefix
                for prefix in sorted(reach[entry.fabric_name, network.tenant])
                if prefix.version == family.subnet.version
                and not any(map(prefix.overlaps, elsewhere))
            )
            own, interface = entry.addresses.get(family), by_name[entry.name]
            source = Prefix.of_one(own) if own else family.subnet
            policy = PolicyRoute(source, family.gateway, _metric(interface), beyond)
            interface.policy_routes += (policy,)


def _add_partner_routes(sides: list[_Side], partners: dict[str, Partners]) -> None:
    """Another tenant's network is reached only from the networks that `uses` joins with it."""
    routed = {side.family.subnet for side in sides}
    for is_ipv6 in (False, True):
        own = [side for side in sides if side.family.is_ipv6 == is_ipv6]
        best = next((side for side in own if side.network is side.entry.bridging.access), None)
        others = [to for side in own for p in side.interface.policy_routes for to in p.beyond]
        for side in sorted(own, key=lambda each: each is not best):
            reached = partners[side.entry.fabric_name].get(side.network, ())
            subnets = {
                each.subnet for n in reached for each in n.families if each.is_ipv6 == is_ipv6
            }
            wanted = sorted(subnets - routed)
            routed.update(wanted)
            if side is best:  # Its default route serves, unless a wider route draws them away.
                wanted = [each for each in wanted if any(map(each.overlaps, others))]
            if wanted:
                _route_beyond(side, tuple(wanted))


def _route_beyond(side: _Side, prefixes: tuple[Prefix, ...]) -> None:
    interface, entry, _, family, number = side
    own = entry.addresses.get(family)
    source = Prefix.of_one(own) if own else family.subnet
    policies = {each.source: each for each in interface.policy_routes}
    policy = policies.get(source, PolicyRoute(source, family.gateway, number, ()))
    policies[source] = policy._replace(beyond=(*policy.beyond, *prefixes))
    interface.policy_routes = tuple(policies.values())


def _metric(interface: Interface) -> int:
    """The metric of the interface's default routes."""
    of_ipv6 = interface.ipv6.metric if interface.ipv6 else None
    return of_ipv6 or interface.metric or interface.routes[0].metric or 0
