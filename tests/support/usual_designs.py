"""Random fabrics in designs that people run and fabricgen does not build. Each is meant to work.

`traits` names what a seed chose, so that a test can say which designs it has seen.
"""

from collections import defaultdict
from itertools import combinations, pairwise, product
from random import Random

from tests.support.random_fabrics import BGP, EVPN, ON, OSPF, FabricFiles

CHOICES = {
    "shape": (*["clos"] * 4, *["uneven"] * 2, "pods", "ring", "mesh", "collapsed", "line"),
    "names": ("by role", "plain", "misleading"),
    "routing": (
        *("an ASN each", "spines share an ASN", "allow-my-asn", "replace-peer-as"),
        *("reflectors hop by hop", "reflectors over OSPF", "full mesh over OSPF"),
        *("multihop over OSPF", "OSPF alone"),
    ),
    "links": ("unnumbered", "unnumbered", "/31", "/30", "mixed"),
    "versions": ("IPv4", "IPv4", "dual stack"),
    "neighbors": ("peer group", "spelt out", "by number"),
    "origin": ("network", "redistribute", "filtered"),
    "overlay": ("symmetric", "own VLAN numbers", "own VRF names", "layer 2"),
}
QUIRKS = (
    *("family at one end", "secondary on a link", "secondary loopback", "anycast loopback"),
    *("own timers", "4-byte ASNs", "router ID apart", "smaller MTU", "parallel cables"),
    *("no platform", "MLAG pair", "subinterfaces", "bonded links"),
)
_TWO_TIERS = ("clos", "uneven")
_ON_ANY_SHAPE = ("an ASN each", "an ASN each", "full mesh over OSPF", "OSPF alone")
_NAMES = {"by role": ("leaf", "spine"), "plain": ("sw", "r"), "misleading": ("core", "leaf")}


class UsualDesign(FabricFiles):
    def __init__(self, seed, has_vrfs=None):
        dice = self._dice = Random(f"usual {seed}")
        wants_vrfs = dice.random() < 0.4
        self.has_vrfs = wants_vrfs if has_vrfs is None else has_vrfs
        self._chosen = {topic: dice.choice(options) for topic, options in CHOICES.items()}
        self._quirks = {quirk for quirk in QUIRKS if dice.random() < 0.25}
        self._reconcile()
        self.traits = {*self._chosen.values(), *self._quirks}
        self.versions = (4, 6) if "dual stack" in self.traits else (4,)
        self.platform = "" if "no platform" in self.traits else self.platform
        self._lines = defaultdict(list)
        self._has_ospf = "OSPF" in self._chosen["routing"]
        pairs = self._shape(f"u{seed}")
        self._number = {name: number for number, name in enumerate(self.switches, 1)}
        self._asns = self._plan_asns()
        self.cables = list(self._cable(pairs * (1 + ("parallel cables" in self.traits))))
        links = self._chosen["links"]
        self._links = [
            dice.choice(["unnumbered", "/31"]) if links == "mixed" else links for _ in self.cables
        ]
        self._ports()
        self._addresses()
        if self._has_ospf:
            self._ospf()
        if "OSPF alone" not in self.traits:
            self._bgp()
        if self.has_vrfs:
            self._overlay()
        if self._is("MLAG pair"):
            self._mlag_pair(*self.leaves[:2])

    def _reconcile(self):
        """Some choices work only with some others."""
        chosen = self._chosen
        if chosen["shape"] not in _TWO_TIERS:
            chosen["routing"] = self._dice.choice(_ON_ANY_SHAPE)
        if self.has_vrfs and chosen["routing"] == "OSPF alone":
            chosen["routing"] = "full mesh over OSPF"
        if (chosen["routing"], chosen["links"]) == ("reflectors hop by hop", "mixed"):
            chosen["links"] = "/31"  # The model has no sure answer for parallel links of each kind.
        if "OSPF" in chosen["routing"]:
            chosen["versions"] = "IPv4"
        if chosen["routing"] == "OSPF alone":
            del chosen["neighbors"], chosen["origin"]
            self._quirks -= {"family at one end", "own timers", "4-byte ASNs"}
        if not self.has_vrfs:  # It has to boot on any kernel.
            del chosen["overlay"]
            self._quirks -= {"MLAG pair", "subinterfaces", "bonded links"}
        if "subinterfaces" in self._quirks:
            self._quirks.discard("bonded links")
        if "ASN" not in chosen["routing"] or chosen["shape"] not in _TWO_TIERS:
            self._quirks.discard("MLAG pair")
        if "MLAG pair" in self._quirks:
            chosen["overlay"] = "layer 2"

    def _shape(self, fabric):
        """`leaves` are the switches with hosts, and `uppers` those that others hang from."""
        shape, count = self._chosen["shape"], self._dice.randint(3, 4)
        low, high = _NAMES[self._chosen["names"]]
        leaves = [f"{fabric}-{low}{n}" for n in range(1, count + 1)]
        tiers = {"clos": 2, "uneven": 2, "collapsed": 2, "pods": 3}
        uppers = [f"{fabric}-{high}{n}" for n in range(1, tiers.get(shape, 0) + 1)]
        self.leaves, self.uppers, self.switches = leaves, uppers, [*leaves, *uppers]
        if shape == "collapsed":
            self.leaves = self.switches
        return {
            "clos": [*product(leaves, uppers)],
            "uneven": [*product(leaves, uppers), (leaves[0], *uppers[:1])],
            "pods": [
                *zip(leaves, uppers[:2] * 2, strict=False),
                *product(uppers[:2], uppers[2:]),
            ],
            "ring": [*pairwise([*leaves, leaves[0]])],
            "mesh": [*combinations(leaves, 2)],
            "collapsed": [tuple(uppers), *product(leaves, uppers)],
            "line": [*pairwise(leaves)],
        }[shape]

    def _plan_asns(self):
        base = 4200000000 if "4-byte ASNs" in self.traits else 65000
        own = {name: base + 100 + number for name, number in self._number.items()}
        match self._chosen["routing"]:
            case "an ASN each" | "multihop over OSPF":
                return own
            case "spines share an ASN":
                return own | dict.fromkeys(self.uppers, base)
            case "allow-my-asn" | "replace-peer-as":
                return dict.fromkeys(self.leaves, base + 1) | dict.fromkeys(self.uppers, base)
        return dict.fromkeys(self.switches, base)

    def _link_address(self, cable, side, version):
        if version == 6:
            return f"2001:db8:ff:{cable}::{side + 1}"
        return f"10.255.{cable}.{side + (self._links[cable] == '/30')}"

    def _ends(self):
        """With the interface that routes in place of the port."""
        for switch, port, *rest in super()._ends():
            name = f"{port}.100" if self._is("subinterfaces") else port
            yield switch, port.replace("swp", "bond") if self._is("bonded links") else name, *rest

    def _ports(self):
        for (switch, port, *_), (_, name, *_) in zip(super()._ends(), self._ends(), strict=True):
            mtu = ["link mtu 9100"] * self._is("smaller MTU")
            self._set(switch, f"interface {port}", "type swp", *mtu)
            if "." in name:
                tails = "type sub", f"base-interface {port}", "vlan 100"
                self._set(switch, f"interface {name}", *tails, *mtu)
            elif name != port:
                self._set(switch, f"interface {name}", "type bond", f"bond member {port}", *mtu)

    def _addresses(self):
        for switch, version in product(self.switches, self.versions):
            length = 32 if version == 4 else 128
            self._address(switch, "lo", self._loopback(switch, version), length)
        if "secondary loopback" in self.traits:
            self._address(self.leaves[0], "lo", "10.0.1.1", 32)
        for switch in self.uppers if "anycast loopback" in self.traits else ():
            self._address(switch, "lo", "10.0.2.1", 32)
        for switch, port, _, cable, side in self._ends():
            if (kind := self._links[cable]) == "unnumbered":
                continue
            for version in self.versions:
                length = int(kind[1:]) if version == 4 else 64
                self._address(switch, port, self._link_address(cable, side, version), length)
            if self._is("secondary on a link") and cable == side == 0:
                self._address(switch, port, "192.168.77.1", 24)
        for leaf in self.leaves:
            self._set(leaf, "interface swp20", *["link mtu 9000"] * self._is("smaller MTU"))
            for address, length in self._gateways(leaf, 1):
                self._address(leaf, "swp20", address, length)

    def _is(self, trait):
        return trait in self.traits

    def _gateways(self, leaf, group):
        forms = {4: ("10.{}.{}.1", 24), 6: ("2001:db8:{}:{}::1", 64)}
        return [(forms[v][0].format(group, self._number[leaf]), forms[v][1]) for v in self.versions]

    def _router_id(self, switch):
        is_apart = self._is("router ID apart")
        return f"192.0.2.{self._number[switch]}" if is_apart else self._loopback(switch)

    def _ospf(self):
        for switch in self.switches:
            self._set(switch, "router ospf", ON, f"router-id {self._router_id(switch)}")
            self._set(switch, OSPF, ON)
            self._set(switch, "interface lo router ospf", ON, "area 0")
        for switch, port, _, cable, _ in self._ends():
            self._set(switch, f"interface {port} router ospf", ON, "area 0")
            self._set(switch, f"interface {port} router ospf", "network-type point-to-point")
            if self._links[cable] == "unnumbered":
                self._address(switch, port, self._loopback(switch), 32)
        if self._is("OSPF alone"):
            self._set(self.leaves, "interface swp20 router ospf", ON, "area 0", "passive enabled")

    def _bgp(self):
        for switch in self.switches:
            identity = f"autonomous-system {self._asns[switch]}"
            self._set(switch, "router bgp", ON, identity, f"router-id {self._router_id(switch)}")
            self._set(switch, BGP, ON, "path-selection routerid-compare enabled")
            self._set(switch, BGP, "path-selection multipath aspath-ignore enabled")
            for version in self.versions:
                self._originate(switch, version)
        if self._has_ospf:
            is_mesh = self._is("full mesh over OSPF")
            pairs = combinations(self.switches, 2) if is_mesh else product(self.leaves, self.uppers)
            more = ["update-source lo", *["multihop-ttl 4"] * self._is("multihop over OSPF")]
            for a, b in pairs:
                self._neighbor(a, b, self._loopback(b), [4], *more)
                self._neighbor(b, a, self._loopback(a), [4], *more)
            return
        for switch, port, far, cable, side in self._ends():
            if self._links[cable] == "unnumbered":
                self._neighbor(switch, far, port, self.versions)
                continue
            for version in self.versions:
                self._neighbor(switch, far, self._link_address(cable, 1 - side, version), [version])

    def _originate(self, switch, version):
        head = f"{BGP} address-family ipv{version}-unicast"
        self._set(switch, head, ON)
        if self._is("network") or self._has_ospf:
            length, subnet = (32, "10.1.{}.0/24") if version == 4 else (128, "2001:db8:1:{}::/64")
            own = [f"{self._loopback(switch, version)}/{length}"] * (not self._has_ospf)
            own += [subnet.format(self._number[switch])] * (switch in self.leaves)
            self._set(switch, head, *(f"network {prefix}" for prefix in own))
            return
        self._set(switch, head, f"redistribute connected {ON}")
        if self._is("filtered"):
            self._set(switch, head, "redistribute connected route-map OWN")
            for number, interface in enumerate(["lo", *["swp20"] * (switch in self.leaves)], 1):
                rule = f"router policy route-map OWN rule {number}"
                self._set(switch, rule, "action permit", f"match interface {interface}")

    def _neighbor(self, switch, far, name, versions, *more):
        is_internal = self._asns[switch] == self._asns[far]
        head = f"{BGP} neighbor {name}"
        self._set(switch, head, f"type {'numbered' if name[0].isdigit() else 'unnumbered'}")
        if self._is("peer group"):
            group = "FABRIC" + "".join(map(str, versions))
            self._set(switch, head, f"peer-group {group}")
            head = f"{BGP} peer-group {group}"
        word = "internal" if is_internal else "external"
        self._set(switch, head, f"remote-as {self._asns[far] if self._is('by number') else word}")
        self._set(switch, head, *more)
        if 4 not in versions:
            self._set(switch, head, "address-family ipv4-unicast state disabled")
        families = [f"address-family ipv{version}-unicast" for version in versions]
        for family in families + [EVPN] * (self.has_vrfs and 4 in versions):
            self._set(switch, f"{head} {family}", ON, *self._family_settings(switch, family))
        if switch != self.switches[-1]:
            return
        if self._is("own timers"):
            self._set(switch, head, "timers keepalive 10", "timers hold 30")
        if self._is("family at one end") and 6 not in self.versions:
            self._set(switch, f"{head} address-family ipv6-unicast", ON)
        if self._is("family at one end") and not self.has_vrfs:
            self._set(switch, f"{head} {EVPN}", ON)

    def _family_settings(self, switch, family):
        routing, is_upper = self._chosen["routing"], switch in self.uppers
        if routing.startswith("reflectors") and is_upper:
            self._set(switch, f"{BGP} route-reflection", ON, "reflect-between-clients enabled")
            yield "route-reflector-client enabled"
        if routing == "reflectors hop by hop" and family != EVPN:
            yield "nexthop-setting force"
        if routing == "replace-peer-as" and is_upper and family != EVPN:
            yield "aspath replace-peer-as enabled"
        allows = routing == "allow-my-asn" or (routing == "replace-peer-as" and family == EVPN)
        if allows and not is_upper:
            yield from (f"aspath allow-my-asn {ON}", "aspath allow-my-asn occurrences 1")

    def _overlay(self):
        self._set(self.switches, "evpn", ON)
        self._set(self.switches, f"{BGP} {EVPN}", ON)
        for number, leaf in enumerate(self.leaves):
            vlan = 10 + number * self._is("own VLAN numbers")
            self._set(leaf, "nve vxlan", ON, f"source address {self._loopback(leaf)}")
            self._set(leaf, "bridge domain br_default", f"vlan {vlan} vni 10010")
            self._set(leaf, "interface swp22 bridge domain br_default", f"access {vlan}")
            if self._is("layer 2"):
                continue
            vrf = f"tenant{number}" if self._is("own VRF names") else "tenant"
            bgp = f"vrf {vrf} router bgp"
            self._set(leaf, f"vrf {vrf} evpn", ON, "vni 4001")
            self._set(leaf, "interface swp21", f"vrf {vrf}")
            for address, length in self._gateways(leaf, 2):
                self._address(leaf, "swp21", address, length)
            self._set(leaf, bgp, ON, f"router-id {self._router_id(leaf)}")
            for version in self.versions:
                tails = ON, f"redistribute connected {ON}", f"route-export to-evpn {ON}"
                self._set(leaf, f"{bgp} address-family ipv{version}-unicast", *tails)

    def _mlag_pair(self, *pair):
        self.cables += [(pair[0], port, pair[1], port) for port in ("swp30", "swp31")]
        for leaf, peer in (pair, pair[::-1]):
            self._set(leaf, "interface peerlink", "type peerlink", "bond member swp30,swp31")
            self._set(leaf, "interface peerlink.4094", "type sub", "base-interface peerlink")
            self._set(leaf, "interface peerlink.4094", "vlan 4094")
            self._set(leaf, "mlag", ON, "mac-address 44:38:39:ff:00:01", "peer-ip linklocal")
            self._set(leaf, "mlag", f"backup {self._loopback(peer)}")
            self._set(leaf, "nve vxlan", "mlag shared-address 10.0.3.1")
            self._set(leaf, f"{BGP} address-family ipv4-unicast", "network 10.0.3.1/32")
            self._set(leaf, "interface hosts1", "type bond", "bond member swp23")
            self._set(leaf, "interface hosts1", f"bond mlag {ON}", "bond mlag id 1")
            self._set(leaf, "interface hosts1", "bridge domain br_default access 10")
            self._neighbor(leaf, peer, "peerlink.4094", self.versions)
