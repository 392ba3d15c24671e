"""What may enter a VRF by each network and each peer, as `allow` and `uses` have it.

Packets are judged where they enter: an ASIC matches port ranges and IPv6 only on the way in, and
on an uplink it sees VXLAN's outer header.
"""

from collections.abc import Iterator
from functools import cache

from fabricgen.findings import Report
from fabricgen.intent.evpn import EvpnVxlan
from fabricgen.plan.model import Guard, Partners, Permit, PlannedNetwork, PlannedSwitch, Vrf
from fabricgen.values.addresses import Prefix, format_address
from fabricgen.values.datagrams import CLIENT_PORTS, DHCP_SERVER_PORT, DNS_PORT

_DHCP_PORTS = range(DHCP_SERVER_PORT, DHCP_SERVER_PORT + 2)  # A relay's, and a client's.


class Filters:
    def __init__(self, fabric: EvpnVxlan, leaves: list[PlannedSwitch], partners: Partners) -> None:
        self._leaves, self._partners = leaves, partners
        self._networks = list(dict.fromkeys(n for leaf in leaves for n in leaf.networks if n.vrf))
        self._routes = [route for group in fabric.leaves.values() for route in group.static_routes]
        # The networks in each VRF's table that some way in must not reach freely.
        self._watched: dict[Vrf | None, dict[PlannedNetwork, set[Prefix]]] = {}
        for network in self._networks:
            if network.allow is not None:
                self._watch(network.vrf, network, network.subnets_for(network))
            for far in partners.get(network, ()):
                self._watch(network.vrf, far, far.subnets_for(network))

    def _watch(self, vrf: Vrf | None, network: PlannedNetwork, subnets: list[Prefix]) -> None:
        self._watched.setdefault(vrf, {}).setdefault(network, set()).update(subnets)

    def add_guards(self) -> None:
        guards = cache(lambda vrf, source: tuple(self._guards(vrf, source)))
        for leaf in self._leaves if self._watched else ():
            ways_in = {f"vlan{each.vlan}": guards(each.vrf, each) for each in leaf.routed_networks}
            ways_in.update((peer.interface, guards(peer.vrf, None)) for peer in leaf.peers)
            leaf.guards = {interface: own for interface, own in ways_in.items() if own}

    def _guards(self, vrf: Vrf | None, source: PlannedNetwork | None) -> Iterator[Guard]:
        """`source` is None for the VRF's peers."""
        own = {each.subnet.version: each.subnet for each in source.families} if source else {}
        for target, subnets in self._watched.get(vrf, {}).items():
            use = self._partners.get(source, {}).get(target) if source else None
            for subnet in sorted(subnets) if target is not source else ():
                # A gateway routes both IP versions, even where it has an address of only one.
                if target.vrf != vrf and not (use and subnet.version in own):
                    # A leak serves the whole VRF, and this part of it was not meant.
                    brought_by = (p for n, p in self._partners[target].items() if n.vrf == vrf)
                    yield Guard(subnet, (), next(brought_by))
                    continue
                # With a forged source, one user could have the answers sent to another.
                only = own[subnet.version] if use else None
                if target.allow is not None:
                    permits = self._permits(source, target, subnet, only)
                    yield Guard(subnet, tuple(dict.fromkeys(permits)), target.allow_position)
                elif use:
                    yield Guard(subnet, (Permit(source=only),), use)

    def _permits(
        self,
        source: PlannedNetwork | None,
        target: PlannedNetwork,
        subnet: Prefix,
        only: Prefix | None,
    ) -> Iterator[Permit]:
        permits = [Permit(each.protocol, each.ports, source=only) for each in target.allow or ()]
        permits += (Permit(protocol, source=only, is_answer=True) for protocol in ("tcp", "icmp"))
        # A sender picks its own source port, so an answer must not reach a service's port.
        for each in (source and source.allow) or ():
            if each.protocol == "udp":
                permits.append(Permit("udp", CLIENT_PORTS, each.ports, only))
            elif each.protocol == "icmp":
                permits.append(Permit("echo-reply", source=only))
        is_own = not source or source.vrf == target.vrf  # DHCP stays within one VRF.
        for port, asked_from, servers in (
            (DNS_PORT, CLIENT_PORTS, target.name_servers),
            (DHCP_SERVER_PORT, _DHCP_PORTS, target.dhcp_servers if is_own else ()),
        ):
            permits += (
                Permit("udp", asked_from, range(port, port + 1), server)
                for server in map(Prefix.of_one, servers)
                if server.version == subnet.version and self._comes_by(server, source, target)
            )
        # A client renews its lease with the server itself, and not through the relay.
        renewals = range(DHCP_SERVER_PORT, DHCP_SERVER_PORT + 1)
        for server in filter(subnet.holds, source.dhcp_servers if source and is_own else ()):
            permits.append(Permit("udp", renewals, to=Prefix.of_one(server)))
        if subnet.version == 4 and any(each.protocol == "udp" for each in permits):
            permits.append(Permit("fragment", source=only))
        yield from permits

    def _comes_by(
        self, server: Prefix, source: PlannedNetwork | None, target: PlannedNetwork
    ) -> bool:
        """Whether a server's answers can enter here."""
        if holder := self._holder(server.address, target):
            return holder is source
        routers = (route.via for route in self._routes if route.tenant == target.tenant)
        return not source or (source.vrf == target.vrf and any(map(source.holds, routers)))

    def _holder(self, address: int, asker: PlannedNetwork) -> PlannedNetwork | None:
        own = (each for each in self._networks if each.vrf == asker.vrf)
        reached = (*own, *self._partners.get(asker, ()))
        return next((each for each in reached if each.holds(address)), None)

    def check_name_servers(self, report: Report) -> None:
        for network in self._networks:
            for server in network.name_servers:
                text, holder = format_address(server), self._holder(server, network)
                if holder and holder is not network and not holder.admits("udp", DNS_PORT):
                    message = f"the name server {text} is in {holder.name}, which drops udp/53"
                    hint = "add udp/53 to that network's `allow`"
                elif not holder and (other := self._stranger(server, network)):
                    message = f"the name server {text} is in {other.name}, of another tenant"
                    hint = f"add {other.name} to the `uses` of `{network.tenant}`"
                else:
                    continue
                report.warning("intent-unreachable", message, hint, network.dns_position)

    def _stranger(self, address: int, asker: PlannedNetwork) -> PlannedNetwork | None:
        """A tenant with a way out may have its own server at that address."""
        peers = (peer for leaf in self._leaves for peer in leaf.peers)
        if any(peer.vrf == asker.vrf for peer in peers):
            return None
        if any(route.tenant == asker.tenant for route in self._routes):
            return None
        return next((each for each in self._networks if each.holds(address)), None)
