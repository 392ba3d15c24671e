"""Stand-ins for the routers beyond a border leaf, made to match what that leaf expects."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from ipaddress import ip_network
from typing import NamedTuple

from fabricgen.lab.ethernet.fabric import LabFabric
from fabricgen.lab.ethernet.hosts import LabStation
from fabricgen.lab.rig.job import ExpectedRoute, LabNode, LabPort, ProbeEnd
from fabricgen.lab.translate.bfd import BFD_INTERVAL
from fabricgen.lab.translate.draft import block
from fabricgen.lab.translate.switch import FRR_PREAMBLE, Translation, node_name
from fabricgen.nvue.tree import Tree, get, merged, subtree
from fabricgen.values.addresses import Prefix, format_address

_LINK = "eth0"
SILENCE = f"address flush dev {_LINK}"  # It ends a router's sessions.
_EVERYTHING = {4: "0.0.0.0/0", 6: "::/0"}
# From the ranges for benchmarks: a far address behind a default route, and a route to be refused.
_FAR_AWAY = {4: "198.19.0.1", 6: "2001:2::1"}
_UNWANTED = {4: "198.19.255.0/24", 6: "2001:2:0:ffff::/64"}
_ANY_ASN = 64512


class _Link(NamedTuple):
    """A leaf's end of the link to a router, in one address family."""

    interface: str
    vrf: str
    version: int
    prefix: Prefix | None = None  # None if the link is unnumbered.


def permits(prefix_list: Tree | None, prefix: str) -> bool:
    if prefix_list is None:
        return True
    route, rules = ip_network(prefix), subtree(prefix_list, "rule")
    for number in sorted(rules, key=int):
        for text, bounds in subtree(rules[number], "match").items():
            listed = ip_network(text, strict=False)
            shortest = bounds.get("min-prefix-len", listed.prefixlen)
            longest = bounds.get("max-prefix-len", route.max_prefixlen if bounds else shortest)
            is_inside = listed.version == route.version and listed.overlaps(route)
            if is_inside and shortest <= route.prefixlen <= longest:
                return bool(rules[number].get("action") == "permit")
    return False


def _samples(prefix_list: Tree | None, version: int) -> list[str]:
    """A route for each rule of an inbound filter."""
    if prefix_list is None:
        return [_EVERYTHING[version]]
    matches = (
        m for rule in subtree(prefix_list, "rule").values() for m in rule.get("match", {}).items()
    )
    routes = (
        f"{text.partition('/')[0]}/{bounds['min-prefix-len']}"
        if "min-prefix-len" in bounds
        else text
        for text, bounds in matches
    )
    return [route for route in routes if permits(prefix_list, route)]


@dataclass(slots=True)
class Outside:
    fabric: LabFabric
    switches: dict[str, Translation]
    inside: list[LabStation]
    nodes: dict[str, LabNode] = field(default_factory=dict)
    wires: dict[LabPort, LabPort] = field(default_factory=dict)
    expected_routes: list[ExpectedRoute] = field(default_factory=list)
    external_routes: dict[str, set[Prefix]] = field(default_factory=lambda: defaultdict(set))
    # Each far address, and the hosts whose subnets it is told of.
    stations: dict[LabStation, list[LabStation]] = field(default_factory=dict)
    _far: dict[tuple[str, int], tuple[LabStation, list[LabStation]]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for leaf in self.fabric.with_role("leaf"):
            for vrf, settings in subtree(self.switches[leaf].tree, "vrf").items():
                if vrf != "mgmt":
                    self._add_sessions(leaf, vrf, subtree(settings, "router", "bgp"))
                    self._add_static_hops(leaf, vrf, subtree(settings, "router", "static"))
        self.stations = dict(self._far.values())

    def _is_free(self, leaf: str, interface: str) -> bool:
        port = interface.partition(".")[0]
        return port in self.switches[leaf].ports and port not in self.fabric.ports(leaf)

    def _link_to(self, leaf: str, vrf: str, far_end: str) -> _Link | None:
        """The link to the router with this address, if the fabric has no cable to it."""
        view = self.fabric.switches[leaf].view
        for own in view.addresses if far_end[0].isdigit() or ":" in far_end else ():
            is_free = self._is_free(leaf, own.interface)
            if is_free and own.vrf == vrf and own.prefix.holds(Prefix.parse(far_end).address):
                return _Link(own.interface, vrf, own.prefix.version, own.prefix)
        return None

    def _session_links(self, leaf: str, vrf: str, name: str, neighbor: Tree) -> list[_Link]:
        if vrf == "default" or not self._is_free(leaf, name):
            return list(filter(None, [self._link_to(leaf, vrf, name)]))
        has_ipv6 = get(neighbor, "address-family", "ipv6-unicast", "state") == "enabled"
        return [_Link(name, vrf, version) for version in ((4, 6) if has_ipv6 else (4,))]

    def _router(self, leaf: str, link: _Link, address: str) -> LabNode:
        port, _, vlan = link.interface.partition(".")
        name, wired = node_name(f"{leaf}-{link.interface}"), node_name(f"{leaf}-{port}")
        view = self.fabric.switches[leaf].view
        if wired not in self.nodes:
            up = f"link set dev {_LINK} mtu {view.ports[port].mtu} up"
            self.nodes[wired] = _new_node(wired, up)
            self.wires[LabPort(node_name(leaf), port)] = LabPort(wired, _LINK)
        if name not in self.nodes:
            self.nodes[wired].ip.append(
                f"link add name wan link {_LINK} netns {name} type vlan id {vlan}"
            )
            self.nodes[name] = _new_node(name, f"link set dev wan name {_LINK} up")
        if own := link.prefix:
            self.nodes[name].ip.append(f"address replace {address}/{own.length} dev {_LINK}")
        return self.nodes[name]

    def _add_sessions(self, leaf: str, vrf: str, bgp: Tree) -> None:
        for address, own in subtree(bgp, "neighbor").items():
            neighbor = merged(subtree(bgp, "peer-group", own.get("peer-group", "")), own)
            for link in self._session_links(leaf, vrf, address, neighbor):
                self._add_session(leaf, link, address, neighbor)

    def _add_session(self, leaf: str, link: _Link, address: str, neighbor: Tree) -> None:
        tree, vrf = self.switches[leaf].tree, link.vrf
        version, router = link.version, self._router(leaf, link, address)
        policy = subtree(neighbor, "address-family", f"ipv{version}-unicast", "policy")
        inbound, outbound = (
            get(tree, "router", "policy", "prefix-list", get(policy, way, "prefix-list"))
            for way in ("inbound", "outbound")
        )
        routes, unwanted = _samples(inbound, version), _UNWANTED[version]
        refused = [] if permits(inbound, unwanted) else [unwanted]
        asn = self.fabric.switches[leaf].view.routing.asn
        _speak_bgp(router, link, asn, neighbor, [*routes, *refused])
        self.expected_routes += (ExpectedRoute(node_name(leaf), vrf, r, False) for r in refused)
        told = [each for each in self._tenant(link) if permits(outbound, str(each.subnet))]
        for route in routes:
            self._expect(vrf, route)
            self._add_far_address(leaf, link, router, route, told)

    def _add_static_hops(self, leaf: str, vrf: str, routes: Tree) -> None:
        for route, entry in routes.items():
            for via in subtree(entry, "via"):
                self.external_routes[vrf].add(Prefix.parse(route))
                if link := self._link_to(leaf, vrf, via):
                    router = self._router(leaf, link, via)
                    router.ip.append(f"route replace {_EVERYTHING[link.version]} via {_leaf(link)}")
                    self._add_far_address(leaf, link, router, route, [*self._tenant(link)])
                if via != "blackhole" and vrf != "default":
                    self._expect(vrf, route)

    def _tenant(self, link: _Link) -> Iterator[LabStation]:
        own = (each for each in self.inside if each.is_routed and each.tenant == link.vrf)
        return (each for each in own if each.subnet.version == link.version)

    def _expect(self, vrf: str, route: str) -> None:
        self.external_routes[vrf].add(Prefix.parse(route))
        nodes = (each.node for each in self.switches.values() if vrf in each.node.tables)
        self.expected_routes += (ExpectedRoute(node.name, vrf, route, True) for node in nodes)

    def _add_far_address(
        self, leaf: str, link: _Link, router: LabNode, route: str, told: list[LabStation]
    ) -> None:
        prefix = Prefix.parse(route)
        far = Prefix.parse(_FAR_AWAY[link.version])
        address = prefix.for_interfaces[-1] if prefix.length else far.address
        addresses = (a for switch in self.fabric.switches.values() for a in switch.view.addresses)
        if any(each.vrf == link.vrf and each.prefix.holds(address) for each in addresses):
            return
        router.ip.append(f"address replace {Prefix.of_one(address)} dev {_LINK}")
        view, port = self.fabric.switches[leaf].view, link.interface.partition(".")[0]
        mtu = view.configured_mtu(link.interface) or view.ports[port].mtu
        nodes: tuple[str, ...] = (router.name,)
        leaves = frozenset({leaf})
        if (link.vrf, address) in self._far:
            # Traffic for it may go to either router, and only the first sends.
            first, told = self._far[link.vrf, address]
            nodes = tuple(dict.fromkeys((*first.endpoint.nodes, *nodes)))
            mtu, leaves = min(mtu, first.endpoint.mtu), leaves | first.leaves
        station = LabStation(ProbeEnd(nodes, _LINK, address, mtu), link.vrf, prefix, True, leaves)
        self._far[link.vrf, address] = station, told


def _leaf(link: _Link) -> str:
    """What the router calls the leaf."""
    return format_address(link.prefix.address) if link.prefix else _LINK


def _new_node(name: str, link_line: str) -> LabNode:
    sysctls = {
        f"{family}/conf/{each}/{key}": 0
        for each in ("all", "default")
        for family, key in (("ipv4", "rp_filter"), ("ipv6", "accept_dad"))
    }
    return LabNode(name, sysctls, ["link set dev lo up", link_line])


def _speak_bgp(
    router: LabNode, link: _Link, leaf_asn: int | None, neighbor: Tree, routes: list[str]
) -> None:
    named = {"internal": leaf_asn, "external": _ANY_ASN, None: _ANY_ASN}
    asn, has_bfd = neighbor.get("remote-as"), "bfd" in neighbor
    leaf = _leaf(link)
    router.daemons = sorted({*router.daemons, "bgpd", *["bfdd"] * has_bfd})
    router.frr, router.is_router = router.frr or [*FRR_PREAMBLE], True
    lines = [
        "bgp router-id 198.19.0.2",
        "no bgp network import-check",
        "no bgp default ipv4-unicast",
        f"neighbor {leaf}{'' if link.prefix else ' interface'} remote-as {leaf_asn}",
    ]
    if has_bfd:
        intervals = [f"{way}-interval {BFD_INTERVAL}" for way in ("receive", "transmit")]
        router.frr += block("bfd", block("profile slow", intervals))
        lines += f"neighbor {leaf} bfd", f"neighbor {leaf} bfd profile slow"
    family = [f"neighbor {leaf} activate", *(f"network {route}" for route in routes)]
    lines += block(f"address-family ipv{link.version} unicast", family, "exit-address-family")
    router.frr += block(f"router bgp {named.get(asn, asn)}", lines)
