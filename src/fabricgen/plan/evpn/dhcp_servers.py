"""DHCP relay: the VLANs of its L3 VNIs, and whether it reaches its servers and they reply."""

from collections import defaultdict
from dataclasses import dataclass, field
from ipaddress import IPv4Network

from fabricgen.findings import Mistake, Report
from fabricgen.plan.evpn.mlag import L3_VNI_VLANS, PEERLINK_VLAN
from fabricgen.plan.evpn.networks import RESERVED_VLANS, check_vlan
from fabricgen.plan.ledger import Choices, Demand, Fixed, Ledger
from fabricgen.plan.model import PlannedNetwork, PlannedPeer, PlannedSwitch, Vrf
from fabricgen.plan.overrides import Overrides
from fabricgen.plan.tenancy import Tenancy
from fabricgen.values.addresses import Prefix, format_address


def assign_l3_vlans(leaves: list[PlannedSwitch], tenancy: Tenancy, ledger: Ledger) -> None:
    """A leaf that relays has to know them, and a tenant may choose its own.

    Such a leaf gets one for every VRF, since one left to NVUE could take a pinned VLAN.
    """
    relays = {
        leaf: n.relay_position for leaf in leaves for n in leaf.routed_networks if n.dhcp_servers
    }
    chosen: dict[str, Fixed] = {}
    for leaf in leaves:
        for vrf in leaf.vrfs:
            if vlan := (tenant := tenancy.tenants[vrf.tenant]).vlan:
                check_vlan(vlan, tenant.at("vlan"))
                if leaf.mlag and vlan == PEERLINK_VLAN:
                    message = f"{leaf.name} runs MLAG, which keeps VLAN {vlan} for its peer link"
                    hint = "use another VLAN"
                    raise Mistake("intent-unsupported", message, hint, tenant.at("vlan"))
                chosen[f"vni{vrf.vni}"] = Fixed(str(vlan), tenant.at("vlan"))
                relays.setdefault(leaf, tenant.at("vlan"))
    if not relays:
        return
    vlans = list(L3_VNI_VLANS)
    if not any(leaf.mlag for leaf in relays):
        vlans += range(RESERVED_VLANS.start - 1, 1, -1)
    # By VNI, which stays when a tenant is renamed.
    keys = [f"vni{vni}" for vni in sorted({vrf.vni for leaf in relays for vrf in leaf.vrfs})]
    position = next(iter(relays.values()))
    message = f"the leaves have {len(keys)} VRFs, and too few VLANs for their VNIs"
    demand = Demand(
        keys,
        Choices.of(list(map(str, vlans))),
        "L3 VNI VLAN",
        "dhcp_relay",
        position,
        lambda: Mistake("intent-capacity", message, "use `multihoming: evpn`", position),
        excluded={
            *(str(network.vlan) for leaf in leaves for network in leaf.networks),
            *(str(peer.spec.vlan) for leaf in leaves for peer in leaf.peers),
        },
        fixed=chosen,
    )
    labels = ledger.allocate("l3-vlans", [demand])
    for leaf in relays:
        leaf.vrfs = {vrf: int(labels[f"vni{vrf.vni}"]) for vrf in leaf.vrfs}
        for network in (each for each in leaf.networks if each.vlan in leaf.vrfs.values()):
            message = f"on {leaf.name}, VLAN {network.vlan} already carries an L3 VNI"
            raise Mistake("intent-conflict", message, "use another VLAN", network.position)


@dataclass(slots=True, eq=False, repr=False)
class _Routing:
    """What all the leaves together have in one VRF."""

    owners: dict[int, str] = field(default_factory=dict)  # The leaf that has each address.
    routes: set[Prefix] = field(default_factory=set)  # Connected and static.
    peers: list[PlannedPeer] = field(default_factory=list)
    leaked: dict[Prefix, Vrf] = field(default_factory=dict)  # Other tenants' subnets, by `uses`.

    def leads_to(self, address: int) -> bool:
        return any(route.holds(address) for route in self.routes)

    def may_learn(self, address: int) -> bool:
        host = IPv4Network(address)
        return any(
            peer.spec.default_route
            or (peer.spec.bgp and peer.spec.imports is None)
            or any(each.prefix.overlaps(host) for each in peer.spec.imports or ())
            for peer in self.peers
        )

    def advertises(self, route: Prefix) -> bool:
        """A peer without BGP has static routes that are not known, so it is assumed to."""
        sent = IPv4Network(str(route))
        return any(
            not peer.spec.bgp or any(each.admits(sent) for each in peer.exports)
            for peer in self.peers
        )


def check_dhcp_servers(leaves: list[PlannedSwitch], overrides: Overrides, report: Report) -> None:
    relays = [(leaf, n) for leaf in leaves for n in leaf.routed_networks if n.dhcp_servers]
    routings = _routings(leaves) if relays else {}
    for leaf, network in relays:
        subnet = network.families[0].subnet
        own = network.vrf and leaf.vrf_loopbacks.get(network.vrf)
        source = Prefix(own or overrides.loopback_of(leaf), 32) if leaf.mlag else subnet
        for server in network.dhcp_servers:
            _check(server, source, network, routings[network.vrf], report)


def _routings(leaves: list[PlannedSwitch]) -> dict[Vrf | None, _Routing]:
    routings: dict[Vrf | None, _Routing] = defaultdict(_Routing)
    for leaf in leaves:
        for vrf, loopback in leaf.vrf_loopbacks.items():
            routings[vrf].owners[loopback] = leaf.name
        for vrf, sources in leaf.leaks.items():
            routings[vrf].leaked.update((s, other) for other, own in sources.items() for s in own)
        for network in leaf.routed_networks:
            routing = routings[network.vrf]
            for family in network.families:
                routing.routes.add(family.subnet)
                routing.owners[family.gateway] = f"the gateway of {network.name}"
                routing.owners[leaf.addresses[family]] = leaf.name
        for peer in (peer for peer in leaf.peers if 4 in peer.versions):
            routing = routings[peer.vrf]
            if own := peer.spec.address:
                routing.routes.add(own.subnet)
                routing.owners[own.address] = leaf.name
            routing.peers.append(peer)
        for route in (route for route in leaf.routes if route.to.version == 4):
            routings[route.vrf].routes.add(Prefix.parse(str(route.to)))
    return routings


def _check(
    server: int, source: Prefix, network: PlannedNetwork, routing: _Routing, report: Report
) -> None:
    text, position = format_address(server), network.relay_position
    if owner := routing.owners.get(server):
        hint = "give the server another; leaves have the gateway and the top of each subnet"
        report.error("intent-conflict", f"{text} is the address of {owner}", hint, position)
    elif other := next((vrf for each, vrf in routing.leaked.items() if each.holds(server)), None):
        message = f"{text} is in a network of `{other.tenant}`, and the relay stays within one VRF"
        hint = f"use a server in a network of `{network.tenant}`"
        report.warning("intent-unreachable", message, hint, position)
    elif routing.leads_to(server):
        return
    elif not routing.may_learn(server):
        message = f"no network, static route or peer of `{network.tenant}` leads to {text}"
        hint = "use a server in the tenant's VRF, or add a peer whose `import` covers it"
        report.warning("intent-unreachable", message, hint, position)
    elif not routing.advertises(source):
        where = "the MLAG leaves' loopbacks" if source.length == 32 else str(source)
        message = f"{text} has to reply to {where}, which no peer of `{network.tenant}` is sent"
        report.warning("intent-unreachable", message, "widen a peer's `export`", position)
