"""What one switch brings to routing, whichever links are up."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from zlib import crc32

from fabricgen.network.routing.answers import Doubt, Unknown
from fabricgen.network.routing.plain_policy import Observed, PlainPolicy
from fabricgen.nvue.tree import FAMILIES, Path
from fabricgen.nvue.views.bgp import BgpRules, PeerRules, bgp_source
from fabricgen.nvue.views.route_policy import RouteMap
from fabricgen.nvue.views.routing import Vni
from fabricgen.nvue.views.session import Peering
from fabricgen.nvue.views.static import StaticHop
from fabricgen.nvue.views.switch import Address, SwitchView
from fabricgen.nvue.views.unmodelled import bears_on_routes
from fabricgen.site.model import MANAGEMENT_PORTS, Switch
from fabricgen.values.addresses import Prefix
from fabricgen.values.route_prefixes import RoutePrefix

_LEAF_ASNS = range(4_200_000_001, 4_294_967_295)  # `autonomous-system leaf` picks one of these.
_LOOPBACKS = Prefix.parse("127.0.0.0/8")


class Router:
    def __init__(self, switch: Switch, observed: Callable[[], Observed]) -> None:
        self.switch, self.name, self.view = switch, switch.name, switch.view
        self.bgp, self.ospf = self.view.bgp.processes, self.view.ospf.processes
        self.policy = PlainPolicy(self.view.route_policy, observed, self._has_ibgp)
        self._rules: dict[int, PeerRules] = {}
        self._doubts = dict(self._find_doubts())

    def _find_doubts(self) -> Iterator[tuple[str, Doubt]]:
        """Each with its VRF, or "" for all."""
        refused = (each.path for each in self.view.refusals if each.kind != "secret")
        paths = (*self.view.unmodelled_settings(), *filter(self._may_change_a_vrf, refused))
        for path in paths:
            yield _vrf_of(self.view, path), Doubt(Unknown.UNMODELLED, self.name, path)
        for words, position, _, is_secret in self.switch.unread:
            if self._may_change_a_vrf(words):
                reason = Unknown.SECRET if is_secret else Unknown.UNREAD_LINE
                doubt = Doubt(reason, self.name, words, position)
                yield _vrf_of(self.view, words), doubt

    def _may_change_a_vrf(self, lost: Path) -> bool:
        """A line of an ACL or a route map is a doubt only for what meets that."""
        narrower = self.view.acls, self.view.route_policy
        return bears_on_routes(lost) and not any(each.accounts_for(lost) for each in narrower)

    def diversion(self, interface: str, version: int) -> Doubt | None:
        """Why a packet that enters by an interface may not follow the table."""
        own = (d for d in self.view.acls.diversions.get(interface, ()) if d.version == version)
        return next((Doubt(Unknown.DIVERTED, self.name, each.source) for each in own), None)

    def host_diversion(self, vrf: str, version: int) -> Doubt | None:
        """That of any interface of a VRF that hosts may be on."""
        view = self.view
        names = (name for name in view.acls.diversions if view.vrf(name) == vrf)
        own = (n for n in names if n not in view.routing_links or n in view.svis.values())
        return next(filter(None, (self.diversion(name, version) for name in own)), None)

    @cached_property
    def tunnel_doubt(self) -> Doubt | None:
        """Why a tunnel that starts or ends here may not work."""
        source = self.view.odd_vxlan_port()
        return Doubt(Unknown.UNMODELLED, self.name, source) if source else None

    def doubt(self, vrf: str) -> Doubt | None:
        """What may make a VRF route otherwise than its known settings say."""
        return self._doubts.get(vrf) or self._doubts.get("")

    @property
    def has_doubts(self) -> bool:
        return bool(self._doubts)

    @cached_property
    def vrfs(self) -> list[str]:
        members = self.view.table.vrfs.values()
        return list(dict.fromkeys(("default", *self.view.vrfs.names, *members)))

    def asn(self, vrf: str) -> int:
        stated = self.bgp[vrf].asn if vrf in self.bgp else None
        return stated or _LEAF_ASNS[crc32(self.name.encode()) % len(_LEAF_ASNS)]

    def router_id(self, vrf: str) -> int:
        """FRR falls back on the highest address, a loopback's first."""
        if vrf in self.bgp and (stated := self.bgp[vrf].router_id):
            return stated
        own = (a for a in self.view.addresses if a.vrf == vrf and a.prefix.version == 4)
        return max(((a.interface in ("lo", vrf), a.prefix.address) for a in own), default=(0, 0))[1]

    def _has_ibgp(self) -> bool:
        terms = (peering.terms for peering in self.view.sessions.peerings)
        return self.view.sessions.listens or any(
            t.remote_as in ("internal", t.own_asn) for t in terms
        )

    @cached_property
    def rules(self) -> dict[str, BgpRules]:
        """By VRF."""
        return {vrf: self.policy.process(process.rules) for vrf, process in self.bgp.items()}

    def peer_rules(self, peering: Peering) -> PeerRules:
        if not (known := self._rules.get(id(peering.terms))):
            known = self._rules[id(peering.terms)] = self.policy.peer(
                self.view.bgp.peer_rules(peering)
            )
        return known

    @cached_property
    def unlike_peers(self) -> list[PeerRules]:
        return list(dict.fromkeys(map(self.peer_rules, self.view.sessions.unlike)))

    @cached_property
    def transit_maps(self) -> list[RouteMap]:
        """Those that a route meets after it has entered BGP."""
        owners: list[PeerRules | BgpRules] = [
            *self.unlike_peers,
            *self.rules.values(),
        ]
        return [each for owner in owners for each in owner.route_maps()]

    @cached_property
    def transit_lists(self) -> list[str]:
        filters = (
            way
            for peer in self.unlike_peers
            for _, family in peer.families
            for way in (family.inbound, family.outbound)
        )
        bound = (name for way in filters for _, (key, name) in way.lists if key == "ip-prefix-list")
        matched = (name for each in self.transit_maps for name in each.values("ip-prefix-list"))
        return sorted({*bound, *matched})

    @cached_property
    def leaks(self) -> dict[str, list[str]]:
        """For each VRF, those that import its routes."""
        found = defaultdict(list)
        for vrf, process in self.bgp.items():
            rules = process.rules
            for source in sorted({*rules.ipv4.leaks_from, *rules.ipv6.leaks_from} - {vrf}):
                found[source].append(vrf)
        return dict(found)

    @cached_property
    def matched_interfaces(self) -> set[str]:
        maps = self.view.route_policy.route_maps.values()
        return {name for each in maps for name in each.values("interface")}

    @cached_property
    def connected(self) -> dict[RoutePrefix, tuple[Address, ...]]:
        found: dict[RoutePrefix, tuple[Address, ...]] = {}
        for own in self.view.addresses:
            if own.interface in MANAGEMENT_PORTS and own.interface not in self.view.table.vrfs:
                own = own._replace(vrf="mgmt")
            if own.prefix.address >> 24 != _LOOPBACKS.address >> 24:
                prefix = RoutePrefix.of(own.prefix)
                found[prefix] = (*found.get(prefix, ()), own)
        return found

    @cached_property
    def ospf_hosts(self) -> dict[RoutePrefix, Address]:
        """OSPF gives a loopback's address as a host route, whatever its length."""
        own = (a for a in self.view.addresses if a.interface in ("lo", a.vrf)) if self.ospf else ()
        return {RoutePrefix.of_one(each.prefix.address): each for each in own}

    @cached_property
    def _by_address(self) -> dict[tuple[str, int], Address]:
        return {(a.vrf, a.prefix.address): a for own in self.connected.values() for a in own[::-1]}

    def holder(self, vrf: str, address: int) -> Address | None:
        """The interface that has this address."""
        return self._by_address.get((vrf, address))

    @cached_property
    def static(self) -> dict[RoutePrefix, list[StaticHop]]:
        found = defaultdict(list)
        for hop in self.view.static.hops():
            found[hop.prefix].append(hop)
        return dict(found)

    @cached_property
    def gateways(self) -> set[int]:
        """The next hops of its static routes."""
        return {hop.address for hops in self.static.values() for hop in hops if hop.address}

    @cached_property
    def vtep(self) -> int | None:
        """The address in its routes to hosts and its flood lists."""
        view = self.view
        if not view.routing.is_vtep:
            return None
        if text := view.mlag.shared_address or view.routing.vtep_address:
            return Prefix.parse(text).address
        own = (each.address for each in view.prefixes.get("lo", ()) if each.version == 4)
        return next((address for address in own if not _LOOPBACKS.holds(address)), None)

    @cached_property
    def prefix_vtep(self) -> int | None:
        """The address in its type 5 routes."""
        is_own = self.view.mlag.shared_address and self.view.overlay.sends_prefixes_from_own_address
        return self.router_id("default") if self.vtep and is_own else self.vtep

    @cached_property
    def has_evpn(self) -> bool:
        return bool(self.vtep and self.view.overlay.has_evpn and "default" in self.bgp)

    @cached_property
    def l3_vnis(self) -> dict[str, Vni]:
        off = self.view.routing.vrfs_without_evpn
        return {vni.vrf: vni for vni in self.view.routing.vnis if vni.vrf and vni.vrf not in off}

    @cached_property
    def unfit_ports(self) -> dict[str, Path]:
        """Those on which their unnumbered neighbor cannot come up, each with the setting."""
        view, neighbors = self.view, self.view.sessions.unnumbered
        found = dict(view.sessions.without_ipv6)
        names = view.table.vrfs.keys() & neighbors.keys()
        if len(self.bgp) > 1:
            names.update(name for name, each in neighbors.items() if each.vrf != "default")
        for name in sorted(names):
            vrf = view.vrf(name)
            if vrf != neighbors[name].vrf and not view.has((*bgp_source(vrf), "neighbor", name)):
                found[name] = (*view.interface_source(name), "vrf")
        return found

    @cached_property
    def l2_vnis(self) -> dict[int, Vni]:
        """By VLAN."""
        return {vni.vlan: vni for vni in self.view.routing.vnis if vni.vlan}

    def own_prefixes(self) -> Iterator[tuple[RoutePrefix, str]]:
        """Each prefix that it may be the first to have, with the VRF."""
        yield from ((prefix, a.vrf) for prefix, own in self.connected.items() for a in own)
        yield from ((prefix, own.vrf) for prefix, own in self.ospf_hosts.items())
        yield from ((prefix, hop.vrf) for prefix, hops in self.static.items() for hop in hops)
        for vrf, process in self.bgp.items():
            yield from ((prefix, vrf) for prefix in (*process.networks, *process.aggregates))
            for version in (v for v in (4, 6) if process.rules.of(v).exports_default):
                yield RoutePrefix(version, 0, 0), vrf
        if any(own.sends_default for peer in self.unlike_peers for _, own in peer.families):
            yield from ((RoutePrefix(version, 0, 0), vrf) for vrf in self.bgp for version in (4, 6))
        for vrf, ospf in self.ospf.items():
            if "default" in ospf.externals:
                yield RoutePrefix(4, 0, 0), vrf


def _vrf_of(view: SwitchView, path: Path) -> str:
    """The one VRF that a setting can touch. The default one carries the others, so it gives ""."""
    vrf = "default"
    match path:
        case ("vrf", name, *_):
            vrf = name
        case ("interface", name, key, below, *_) if key in ("ip", "router", *FAMILIES):
            vrf = vrf if below in ("vrf", "pbr") else view.table.vrfs.get(name, vrf)
    return "" if vrf == "default" else vrf
