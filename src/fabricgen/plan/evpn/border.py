"""External peers and static routes."""

from ipaddress import ip_network
from itertools import chain, filterfalse

from fabricgen.findings import Mistake, reported_at
from fabricgen.findings.phrases import listed, quoted, suggest
from fabricgen.findings.positions import Position
from fabricgen.intent.addressing import PrefixRange
from fabricgen.intent.border import Peer, StaticRoute
from fabricgen.intent.evpn import EvpnVxlan, LeafGroup
from fabricgen.plan.context import Planning
from fabricgen.plan.evpn.mlag import check_mlag_vlan
from fabricgen.plan.evpn.networks import check_vlan
from fabricgen.plan.links import is_forced
from fabricgen.plan.model import PlannedPeer, PlannedPort, PlannedRoute, PlannedSwitch, Vrf
from fabricgen.values.addresses import Prefix, format_address
from fabricgen.values.groups import grouped

_BGP_KEYS = ("remote_asn", "group", "max_prefixes", "password", "bfd", "import", "export")


def peer_ports(group: LeafGroup) -> list[Peer]:
    """The first peer on each port, however many share it."""
    return [peers[0] for peers in grouped(group.peers, lambda peer: peer.port)]


class Border:
    def __init__(self, fabric: EvpnVxlan, planning: Planning) -> None:
        self._fabric = fabric
        self._groups = fabric.leaves.values()
        self._switches = planning.plan.switches
        self._tenancy = planning.tenancy
        self._overrides = planning.overrides
        self._networks = planning.networks

    def _leaf(self, name: str, group: LeafGroup, position: Position) -> PlannedSwitch:
        if name not in (names := list(group.names)):
            message = f"{quoted(name)} is no leaf of this group"
            raise Mistake("intent-unknown-reference", message, suggest(name, names), position)
        return self._switches[name]

    def _vrf(self, owner: Peer | StaticRoute) -> Vrf:
        if owner.tenant not in self._tenancy.tenants:
            hint = suggest(owner.tenant, self._tenancy.tenants, "add it to `tenants`")
            message = f"no tenant is named {quoted(owner.tenant)}"
            raise Mistake("intent-unknown-reference", message, hint, owner.at("tenant"))
        return self._tenancy.vrf(owner.tenant)

    def add_peer(self, group: LeafGroup, peer: Peer) -> None:
        leaf, vrf = self._leaf(peer.leaf, group, peer.at("leaf")), self._vrf(peer)
        _check_link(peer)
        if peer.vlan and group.multihoming == "mlag":
            check_mlag_vlan(leaf, peer.vlan, peer.at("vlan"))
        _check_session(peer)
        self._check_remote_asn(peer)
        planned = PlannedPeer(peer, vrf, peer.mtu or self._fabric.mtu.host, peer.exports or ())
        if peer.exports is None:
            planned = planned._replace(exports=self._own_routes(peer, planned.versions))
        _check_families(planned)
        for other in leaf.peers:
            _check_compatible(planned, other)
        if not any(other.spec.port == peer.port for other in leaf.peers):
            with reported_at("intent-unsupported", peer.at("speed")):
                for port in (port for port in leaf.reserved if port.name == peer.port):
                    if peer.speed:
                        leaf.platform.check_speed(port, peer.speed)
            forced = is_forced(peer.speed or 0, self._fabric.cables.fabric, leaf)
            leaf.ports.append(PlannedPort(peer.port, peer.speed or 0, None, "host", forced))
        leaf.peers.append(planned)
        leaf.vrfs.setdefault(vrf)

    def _check_remote_asn(self, peer: Peer) -> None:
        fabric, asn = self._fabric, peer.remote_asn
        pool = fabric.pools.asns[:1] if fabric.routing == "ibgp" else fabric.pools.asns
        switches = chain(fabric.spine_names, *(group.names for group in self._groups))
        if isinstance(asn, int) and (
            asn in pool or asn in self._overrides.numbers("asn", switches)
        ):
            message = f"{asn} is one of the fabric's ASNs, whose routes its holder drops"
            hint = "keep `pools.asns` and the overrides' `asn` clear of it"
            raise Mistake("intent-conflict", message, hint, peer.at("remote_asn"))

    def _own_routes(self, peer: Peer, versions: tuple[int, ...]) -> tuple[PrefixRange, ...]:
        """The default `export`, which keeps out host routes and the routes of other peers."""
        networks = self._networks.of_tenant(peer.tenant)
        subnets = (ip_network(str(f.subnet)) for network in networks for f in network.families)
        routes = [r for g in self._groups for r in g.static_routes if r.tenant == peer.tenant]
        # A router that is sent the routes behind itself might send their traffic back here.
        static = {r.to for r in routes} - {r.to for r in routes if r.via == peer.neighbor}
        own = [PrefixRange.exactly(prefix) for prefix in (*subnets, *static) if prefix.prefixlen]
        with_mlag = [group.names for group in self._groups if group.multihoming == "mlag"]
        tenant = self._tenancy.tenants[peer.tenant]
        own += (PrefixRange(block, 32, 32) for block in tenant.loopback_blocks)
        has_all = isinstance(tenant.loopbacks, range)
        if with_mlag and not has_all and any(network.dhcp_servers for network in networks):
            # An MLAG leaf relays from its loopback, which the server has to be able to answer.
            pool = self._fabric.pools.loopbacks
            own.append(PrefixRange(ip_network(str(pool)), 32, 32))
            outside = filterfalse(
                pool.holds, self._overrides.numbers("loopback", chain(*with_mlag))
            )
            own += (PrefixRange.exactly(ip_network(address)) for address in outside)
        same_family = (each for each in own if each.prefix.version in versions)
        return tuple(sorted(set(same_family), key=lambda each: (each.prefix.version, each)))

    def add_route(self, group: LeafGroup, route: StaticRoute) -> None:
        vrf, via = self._vrf(route), format_address(route.via)
        if route.to.version != Prefix.of_one(route.via).version:
            message = f"{via} cannot lead to {route.to}, which is IPv{route.to.version}"
            raise Mistake("intent-conflict", message, "use one family", route.at("via"))
        named = [self._leaf(n, group, route.at("leaves")) for n in route.leaves or group.names]
        leaves = [leaf for leaf in named if _is_next_to(leaf, vrf, route.via)]
        if not leaves or (route.leaves and leaves != named):
            far = listed(leaf.name for leaf in named if leaf not in leaves)
            raise Mistake(
                "intent-unknown-reference",
                f"{via} is not another device's address in a subnet of `{vrf.tenant}` on {far}",
                "use a peer's `neighbor`, or a host in a network that the leaf routes",
                route.at("via"),
            )
        for leaf in self._switches.values():
            if leaf.fabric is self._fabric and vrf in leaf.vrfs:
                _check_route_on(leaf, route, vrf)
        for leaf in leaves:
            leaf.routes.append(PlannedRoute(vrf, route.to, route.via))


def _link_addresses(leaf: PlannedSwitch, vrf: Vrf) -> list[Prefix]:
    return [peer.spec.address for peer in leaf.peers if peer.vrf == vrf and peer.spec.address]


def _check_route_on(leaf: PlannedSwitch, route: StaticRoute, vrf: Vrf) -> None:
    """A static route's next hop cannot be a leaf, nor its destination a leaf's own subnet."""
    own = _link_addresses(leaf, vrf)
    families = (f for each in leaf.routed_networks if each.vrf == vrf for f in each.families)
    own += (Prefix(leaf.addresses[family], family.subnet.length) for family in families)
    if any(prefix.address == route.via for prefix in own):
        message = f"{format_address(route.via)} is the address of {leaf.name} itself"
        hint = "give the router's; in a network, leaves take theirs from the top of the subnet"
        raise Mistake("intent-conflict", message, hint, route.at("via"))
    if any(str(prefix.subnet) == str(route.to) for prefix in own):
        message = f"{leaf.name} is in {route.to} itself, and this route would draw its traffic away"
        hint = "give the subnet behind the router, or remove this route"
        raise Mistake("intent-conflict", message, hint, route.at("to"))


def _is_next_to(leaf: PlannedSwitch, vrf: Vrf, address: int) -> bool:
    own = _link_addresses(leaf, vrf)
    families = (f for each in leaf.routed_networks if each.vrf == vrf for f in each.families)
    own += (Prefix(family.gateway, family.subnet.length) for family in families)
    return any(address in prefix.for_interfaces and address != prefix.address for prefix in own)


def check_subinterfaces(leaf: PlannedSwitch) -> None:
    """NVIDIA's guide keeps a routed subinterface's VLAN out of the bridge."""
    bridged = {network.vlan: network for network in leaf.networks}
    for peer in leaf.peers:
        if network := bridged.get(peer.spec.vlan or 0):
            message = f"{leaf.name} bridges VLAN {network.vlan} for {network.name}"
            hint = "give the subinterface a VLAN of its own"
            raise Mistake("intent-conflict", message, hint, peer.spec.at("vlan"))


def _check_link(peer: Peer) -> None:
    if peer.is_one_of_several and (peer.address or peer.neighbor):
        message, hint = "several links cannot have one address", "write an entry for each link"
        raise Mistake("intent-conflict", message, hint, peer.at("address"))
    if peer.vlan:
        check_vlan(peer.vlan, peer.at("vlan"))
    if not peer.address or not peer.neighbor:
        missing = "neighbor" if peer.address else "address"
        if peer.address or peer.neighbor:
            hint = "give `address` and `neighbor`, or neither for an unnumbered session"
            raise Mistake("intent-missing-key", f"`{missing}` is missing", hint, peer.at())
        if not peer.bgp:
            message = "a link without BGP cannot be unnumbered, since a static route needs a `via`"
            hint = "add `address` and `neighbor`"
            raise Mistake("intent-missing-key", message, hint, peer.at("bgp"))
        return
    if peer.neighbor not in peer.address.for_interfaces or peer.neighbor == peer.address.address:
        message = f"{format_address(peer.neighbor)} is not another address of {peer.address.subnet}"
        hint = "`address` is the leaf's end of the link, and `neighbor` the router's"
        raise Mistake("intent-conflict", message, hint, peer.at("neighbor"))


def _check_session(peer: Peer) -> None:
    if not peer.bgp:
        if key := next(filter(peer.gives, _BGP_KEYS), None):
            message = f"`{key}` is for BGP, which this peer does not run"
            raise Mistake("intent-conflict", message, "remove it", peer.key_at(key))
        return
    if not peer.remote_asn:
        hint = "add the router's ASN, or `bgp: false`"
        raise Mistake("intent-missing-key", "`remote_asn` is missing", hint, peer.at())


def _check_families(planned: PlannedPeer) -> None:
    peer, versions = planned.spec, planned.versions
    for key, filters in (("import", peer.imports), ("export", peer.exports)):
        for index, (prefix, _, _) in enumerate(filters or ()):
            if prefix.version not in versions:
                message = f"this session is IPv{versions[0]}, and {prefix} is not"
                hint = "add a second peer on the same link for the other family"
                if not peer.address:
                    hint = f"remove it, or give a network of `{peer.tenant}` a `subnet6`"
                raise Mistake("intent-conflict", message, hint, peer.at(key, index))
    if peer.default_route and not peer.address and not planned.learnt_defaults:
        message = "a static default route needs a next hop, and this peer is unnumbered"
        hint = "list 0.0.0.0/0 under `import` if the router sends it, or give the link addresses"
        raise Mistake("intent-conflict", message, hint, peer.at("default_route"))


def _check_compatible(peer: PlannedPeer, other: PlannedPeer) -> None:
    new, old = peer.spec, other.spec
    on_one_port, on_one_link = new.port == old.port, peer.interface == other.interface
    # BGP would run an unnumbered session over the link's IPv4 address, if it had one.
    in_one_family = not (new.address and old.address) or peer.versions == other.versions
    clashes = {
        "speed": on_one_port and new.speed != old.speed,
        "mtu": on_one_link and peer.mtu != other.mtu,
        "tenant": on_one_link and peer.vrf != other.vrf,
        "address": on_one_link and in_one_family and new.address != old.address,
    }
    line = f"line {old.at().line}"
    if key := next(filter(clashes.get, clashes), None):
        message = f"the peer of {line} gives {new.port} of {new.leaf} another `{key}`"
        hint = "make them agree" if key == "speed" else "make them agree, or give each its `vlan`"
        raise Mistake("intent-conflict", message, hint, new.at(key))
    if peer.vrf == other.vrf and new.session == old.session:
        message = f"{new.leaf} already has this neighbor in `{new.tenant}`, from {line}"
        raise Mistake("intent-conflict", message, "list it once", new.at("neighbor"))
