"""Who has to reach whom and by which paths, and who must not. None of it asks the routing."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence

from fabricgen.lab.ethernet.access import Access
from fabricgen.lab.ethernet.fabric import LabFabric
from fabricgen.lab.ethernet.hosts import LabStation
from fabricgen.lab.rig.job import IsolatedVrf, LabNode, NextHops, ProbePair
from fabricgen.lab.translate.switch import node_name
from fabricgen.site.model import Cable
from fabricgen.values.addresses import Prefix

_SAME_RAIL, _ACROSS_RAILS = "on the same rail", "across rails"
_ACROSS_UNITS, _ACROSS_PODS = "across units", "across pods"
_SAME_NETWORK, ACROSS_NETWORKS = "within a network", "between networks"
_ACROSS_TENANTS = "across tenants, by `uses`"
_OUTSIDE = "and the routers outside"
_ORDER = (_SAME_RAIL, _ACROSS_RAILS, _ACROSS_UNITS, _ACROSS_PODS, _SAME_NETWORK, ACROSS_NETWORKS)


def planned_paths(
    fabric: LabFabric, stations: Sequence[LabStation], lost: Collection[Cable] = ()
) -> list[NextHops]:
    """The ways to each leaf's loopback, and to a host on each of its rails in the underlay."""
    addresses: dict[str, dict[Hashable, int]] = defaultdict(dict)
    for leaf in fabric.with_role("leaf"):
        if loopback := fabric.loopback(leaf):
            addresses[leaf]["lo"] = loopback
    for station in stations:
        if station.tenant == "default" and (cable := station.cable):
            addresses[cable.b_device][cable.rail] = station.endpoint.address
    return [
        NextHops(node_name(switch), address, leaf, ports)
        for leaf, owned in addresses.items()
        for switch, ports in fabric.ports_toward(leaf, lost).items()
        # After a loss, an upper switch may find a detour, which no traffic then takes.
        if switch != fabric.partners.get(leaf)
        and not (lost and fabric.switches[switch].role != "leaf")
        for address in owned.values()
    ]


def _relation(fabric: LabFabric, access: Access, one: LabStation, other: LabStation) -> str | None:
    """How two stations that are meant to reach each other are placed."""
    if not one.cable or not other.cable or one.endpoint.nodes == other.endpoint.nodes:
        return None
    if one.subnet.version != other.subnet.version or access.is_limited(one, other):
        return None
    if one.tenant != other.tenant:
        is_used = access.are_partners(one, other) and one.has_route_to(other)
        return _ACROSS_TENANTS if is_used and other.has_route_to(one) else None
    if one.cable.rail is None:
        if one.subnet == other.subnet:
            return _SAME_NETWORK
        return ACROSS_NETWORKS if one.is_routed and other.is_routed else None
    if one.cable.plane != other.cable.plane:
        return None
    places = [fabric.site.placements.get(each.a_device) for each in (one.cable, other.cable)]
    if places[0] and places[1] and places[0].fabric == places[1].fabric == fabric.name:
        if places[0].pod != places[1].pod:
            return _ACROSS_PODS
        if places[0].unit != places[1].unit:
            return _ACROSS_UNITS
    return _SAME_RAIL if one.cable.rail == other.cable.rail else _ACROSS_RAILS


def traffic(
    fabric: LabFabric,
    stations: Sequence[LabStation],
    outside: Mapping[LabStation, list[LabStation]],
) -> dict[str, list[ProbePair]]:
    """Each station sends to one other of every kind, and they take turns at being that one."""
    pairs: dict[str, list[ProbePair]] = {each: [] for each in (*_ORDER, _ACROSS_TENANTS, _OUTSIDE)}
    access = Access(fabric.site)
    received = dict.fromkeys(stations, 0)
    for source in stations:
        kinds: dict[tuple[str, Hashable], list[LabStation]] = defaultdict(list)
        for target in stations:
            if relation := _relation(fabric, access, source, target):
                network = target.subnet if relation in (ACROSS_NETWORKS, _ACROSS_TENANTS) else None
                kinds[relation, (source.leaves == target.leaves, network)].append(target)
        for (relation, _), targets in kinds.items():
            target = min(targets, key=received.__getitem__)
            received[target] += 1
            pairs[relation].append(ProbePair(source.endpoint, target.endpoint))
    for far, told in outside.items():
        for near in told:
            pairs[_OUTSIDE].append(ProbePair(near.endpoint, far.endpoint))
            if not access.is_limited(far, near):
                pairs[_OUTSIDE].append(ProbePair(far.endpoint, near.endpoint))
    return {relation: found for relation, found in pairs.items() if found}


def _is_foreign(station: LabStation, tenant: str, stations: Sequence[LabStation]) -> bool:
    """Tenants may use the same addresses, and one that is also the tenant's own shows nothing."""
    own = (each.subnet for each in stations if each.tenant == tenant)
    address = station.endpoint.address
    return station.tenant not in (None, tenant) and not any(s.holds(address) for s in own)


def isolated_vrfs(
    switches: Sequence[LabNode],
    stations: Sequence[LabStation],
    external: Mapping[str, set[Prefix]],
    access: Access,
) -> Iterator[IsolatedVrf]:
    vrfs = {vrf for node in switches for vrf in ("default", *node.tables)}
    foreign = {
        vrf: tuple(
            (each.endpoint.address, str(each.tenant))
            for each in stations
            if _is_foreign(each, vrf, stations) and not access.is_leaked_into(vrf, each)
        )
        for vrf in vrfs
    }
    for node in switches:
        for vrf in ("default", *node.tables):
            if foreign[vrf]:
                own = tuple(each.endpoint.address for each in stations if each.tenant == vrf)
                yield IsolatedVrf(
                    node.name, vrf, foreign[vrf], own, frozenset(external.get(vrf, ()))
                )


def forbidden(stations: Sequence[LabStation], access: Access) -> list[ProbePair]:
    """From each tenant on each leaf to every other tenant, on that leaf and on another.

    Where `uses` joins some networks of two tenants, each other pair of their networks is tried.
    """
    pairs: dict[Hashable, ProbePair] = {}
    for tenant in dict.fromkeys(each.tenant for each in stations if each.tenant):
        targets = [each for each in stations if _is_foreign(each, tenant, stations)]
        for source in (each for each in stations if each.tenant == tenant and each.endpoint.mark):
            for target in (each for each in targets if not access.are_partners(source, each)):
                planes = {each.cable.plane for each in (source, target) if each.cable}
                if source.subnet.version == target.subnet.version and len(planes) == 1:
                    origin = tenant, source.leaves, source.subnet.version
                    is_near = access.is_leaked_into(tenant, target) or access.is_leaked_into(
                        str(target.tenant), source
                    )
                    networks = (source.subnet, target.subnet) if is_near else None
                    key = origin, target.tenant, source.leaves == target.leaves, networks
                    if source.endpoint.nodes != target.endpoint.nodes:
                        pairs.setdefault(key, ProbePair(source.endpoint, target.endpoint))
    return list(pairs.values())
