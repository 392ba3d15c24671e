"""Small random fabrics, as folders of NVUE configs with a cable list. One seed gives one fabric.

These cases are left out, since FRR's tables then depend on timing or on its update groups:

- two switches that each prefer a longer path
- `ttl-security` in a fabric with no VRFs, since FRR 8.4 may never resolve such a peer's next hop
- `replace-peer-as` or `private-as` toward neighbors with different ASNs

Everything else is left to chance, so many of these fabrics are broken in some way.
"""

from collections import defaultdict
from itertools import combinations, product
from random import Random

from fabricgen.network.model import Network
from tests.support.configs import lint_texts
from tests.support.random_policy import TAGS, RandomPolicy

BGP, OSPF = "vrf default router bgp", "vrf default router ospf"
ON = "state enabled"
EVPN = "address-family l2vpn-evpn"


def random_network(seed, has_vrfs=None):
    return RandomFabric(seed, has_vrfs).network()


class FabricFiles:
    """`files` are by name. Each of the `leaves` has a host on swp20."""

    platform = "SN3700, "

    @property
    def files(self):
        hosts = [(f"{leaf}-host", "eth1", leaf, "swp20") for leaf in self.leaves]
        edges = "".join('"{}":"{}" -- "{}":"{}"\n'.format(*each) for each in (*self.cables, *hosts))
        return {"topology.dot": f"graph G {{\n{edges}}}\n"} | {
            f"{name}.nv": f"# {name}: {self.platform}Cumulus Linux 5.16\n"
            + "".join(f"nv set {line}\n" for line in dict.fromkeys(self._lines[name]))
            for name in self.switches
        }

    def network(self):
        return Network(lint_texts(self.files, lints=False).site)

    def write(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in self.files.items():
            (folder / name).write_text(text)
        return folder

    def replace(self, switch, old, new):
        self._lines[switch] = [line.replace(old, new) for line in self._lines[switch]]

    def _set(self, switches, head, *tails):
        for switch in [switches] if isinstance(switches, str) else switches:
            self._lines[switch] += (f"{head} {tail}" for tail in tails)

    def _cable(self, pairs):
        used = defaultdict(int)
        for a, b in pairs:
            used[a] += 1
            used[b] += 1
            yield a, f"swp{used[a]}", b, f"swp{used[b]}"

    def _ends(self):
        """Each end of each cable: its switch and port, the far switch, the cable, and the side."""
        for cable, (a, a_port, b, b_port) in enumerate(self.cables):
            yield a, a_port, b, cable, 0
            yield b, b_port, a, cable, 1

    def _loopback(self, switch, version=4):
        return ("10.0.0.{}" if version == 4 else "2001:db8::{}").format(self._number[switch])

    def _address(self, switch, interface, address, length):
        version = 6 if ":" in address else 4
        self._set(switch, f"interface {interface}", f"ipv{version} address {address}/{length}")


class RandomFabric(FabricFiles):
    """Without VRFs, a fabric boots on any kernel."""

    def __init__(self, seed, has_vrfs=None):
        dice = self._dice = Random(seed)
        wants_vrfs = dice.random() < 0.4
        self.has_vrfs = wants_vrfs if has_vrfs is None else has_vrfs
        self.versions = (4, 6) if dice.random() < 0.3 else (4,)
        self.underlay = dice.choice(["ebgp"] * 5 + ["ibgp", "ospf", "ospf", "multihop"])
        self.is_numbered = dice.random() < 0.4
        self.leaves, self.uppers, pairs = self._shape(f"f{seed}")
        self.switches = [*self.leaves, *self.uppers]
        self._number = {name: number for number, name in enumerate(self.switches, 1)}
        self._lines = defaultdict(list)
        self._prefixes = ["0.0.0.0/0", "::/0"]
        self._asns = self._plan_asns()
        self._policy = RandomPolicy(dice, self._prefixes, sorted(set(self._asns.values())))
        self.cables = list(self._cable(pairs))
        self._addresses()
        if self.underlay in ("ospf", "multihop"):
            self._ospf()
        self._bgp()
        for _ in range(dice.choice([0, 1, 2, 3])):
            self._static_routes()
        if self.has_vrfs:
            self._tenants()
        for _ in range(dice.choice([0, 1, 2, 3, 5])):
            self._tune_bgp()

    def _chance(self, share):
        return self._dice.random() < share

    def _some(self):
        """A whole tier, which then stays alike, or one odd switch."""
        return self._dice.choice([self.leaves, self.uppers, [self._dice.choice(self.switches)]])

    def _with_policy(self, switches, make, *arguments):
        lines = []
        name = make(lines, *arguments)
        for switch in switches:
            self._lines[switch] += lines
        return name

    def _maybe_map(self, switches, head, version, use):
        if self._chance(0.3):
            name = self._with_policy(switches, self._policy.route_map, version, use)
            self._set(switches, head, f"route-map {name}")

    def _shape(self, fabric):
        dice = self._dice
        shape = self.shape = dice.choice(["clos", "clos", "pods", "irregular", "irregular"])
        sizes = (4, dice.randint(3, 4)) if shape == "pods" else (dice.randint(2, 5), 0)
        leaves = [f"{fabric}-leaf{n}" for n in range(1, sizes[0] + 1)]
        uppers = [f"{fabric}-spine{n}" for n in range(1, (sizes[1] or dice.randint(1, 3)) + 1)]
        if shape == "clos":
            return leaves, uppers, [*product(leaves, uppers)] * dice.choice([1, 1, 2])
        if shape == "pods":
            pairs = [(leaf, uppers[n // 2]) for n, leaf in enumerate(leaves)]
            return leaves, uppers, [*pairs, *product(uppers[:2], uppers[2:])]
        order = dice.sample([*leaves, *uppers], len(leaves) + len(uppers))
        tree = [(name, dice.choice(order[:n])) for n, name in enumerate(order) if n]
        return leaves, uppers, tree + dice.sample([*combinations(order, 2)], dice.randint(1, 3))

    def _plan_asns(self):
        if self.underlay in ("ibgp", "ospf"):
            return dict.fromkeys(self.switches, 65000)
        asns = {name: 65100 + number for name, number in self._number.items()}
        if self._chance(0.6):
            asns |= dict.fromkeys(self.uppers[: self._dice.choice([2, 4])], 65000)
        if self._chance(0.25):
            asns |= dict.fromkeys(self.leaves[: self._dice.choice([2, 5])], 65100)
        return asns

    def _subnet(self, leaf, interface, group):
        for version in self.versions:
            form, length = ("10.{}.{}.", 24) if version == 4 else ("2001:db8:{}:{}::", 64)
            start = form.format(group, self._number[leaf])
            self._address(leaf, interface, f"{start}1", length)
            self._prefixes.append(f"{start}0/{length}")

    def _addresses(self):
        for switch, version in product(self.switches, self.versions):
            loopback, length = self._loopback(switch, version), 32 if version == 4 else 128
            self._address(switch, "lo", loopback, length)
            self._prefixes.append(f"{loopback}/{length}")
        for switch, port, _, cable, side in self._ends():
            self._set(switch, f"interface {port}", "type swp")
            for version in self.versions if self.is_numbered else ():
                length = 31 if version == 4 else 64
                self._address(switch, port, _link_address(cable, side, version), length)
        for leaf in self.leaves:
            self._subnet(leaf, "swp20", 1)

    def _ospf(self):
        dice = self._dice
        edge = dice.choice(self.leaves) if self._chance(0.4) else None  # It is in area 1.
        by_network = self.is_numbered and not edge and self._chance(0.4)
        kind = "broadcast" if self.is_numbered and self._chance(0.3) else "point-to-point"
        for switch in self.switches:
            self._set(switch, "router ospf", ON, f"router-id {self._loopback(switch)}")
            self._set(switch, OSPF, ON, *["area 0 network 10.0.0.0/8"] * by_network)
            if not by_network:
                self._set(switch, "interface lo router ospf", ON, f"area {int(switch == edge)}")
        speeds = dice.choices(["100G", "25G"], [9, 1], k=len(self.cables))
        area_type = dice.choice(["normal"] * 7 + ["stub"])
        for switch, port, far, cable, _ in self._ends():
            if edge in (switch, far):
                self._set(switch, OSPF, f"area 1 type {area_type}")
            head = f"interface {port} router ospf"
            self._set(switch, head, ON, f"network-type {kind}")
            self._set(switch, f"interface {port}", f"link speed {speeds[cable]}")
            if not by_network:
                self._set(switch, head, f"area {int(edge in (switch, far))}")
            if not self.is_numbered:
                self._address(switch, port, self._loopback(switch), 32)
            if self._chance(0.1):
                self._set(switch, head, f"cost {dice.choice([5, 20, 50])}")
        for source in dice.sample(["connected", "static"], dice.randint(0, 2)):
            switches, head = self._some(), f"{OSPF} redistribute {source}"
            self._set(switches, head, ON, f"metric-type {dice.randint(1, 2)}")
            self._maybe_map(switches, head, 4, "ospf")
        if self._chance(0.3):
            self._set(self._some(), f"{OSPF} default-originate", ON, "always enabled")

    def _families(self):
        return [(version, f"address-family ipv{version}-unicast") for version in self.versions]

    def _bgp(self):
        dice = self._dice
        self._peers = defaultdict(list)  # Each switch's neighbors, with the families of each.
        for switch in self.switches:
            identity = (
                f"autonomous-system {self._asns[switch]}",
                f"router-id {self._loopback(switch)}",
            )
            self._set(switch, "router bgp", ON, *identity)
            self._set(switch, BGP, ON, "path-selection routerid-compare enabled")
        self._stripped = {}  # The neighbor from which each switch hides private ASNs.
        if self._chance(0.7):
            self._set(self.switches, BGP, "path-selection multipath aspath-ignore enabled")
        if self.underlay in ("ebgp", "ibgp"):
            for switch, port, far, cable, side in self._ends():
                for version in self.versions if self.is_numbered else ():
                    self._neighbor(switch, far, _link_address(cable, 1 - side, version), [version])
                if not self.is_numbered:
                    self._neighbor(switch, far, port, self.versions)
        else:
            hops = dice.choice([["multihop-ttl 8"], [f"ttl-security {ON}", "ttl-security hops 8"]])
            hops = hops if self.has_vrfs else ["multihop-ttl 8"]
            more = "update-source lo", *(hops if self.underlay == "multihop" else ())
            listens = self.underlay == "ospf" and self._chance(0.3)
            for leaf, upper in product(self.leaves, self.uppers[:2]):
                self._neighbor(leaf, upper, self._loopback(upper), [4], *more)
                self._neighbor(upper, leaf, None if listens else self._loopback(leaf), [4], *more)
        self._loop_exceptions()
        for version, family in self._families():
            self._originate(version, f"{BGP} {family}")

    def _neighbor(self, switch, far, name, versions, *more):
        """With no name, the switch only listens for it."""
        is_internal = self._asns[switch] == self._asns[far]
        head = f"{BGP} neighbor {name}" if name else f"{BGP} peer-group clients"
        word = "internal" if is_internal else "external"
        self._set(switch, head, f"remote-as {self._asns[far] if self.is_numbered else word}", *more)
        if name:
            self._set(switch, head, f"type {'unnumbered' if 'swp' in name else 'numbered'}")
        else:
            self._set(switch, BGP, "dynamic-neighbor listen-range 10.0.0.0/24 peer-group clients")
        is_shared = 65100 in self._asns.values()
        if not (is_internal or self.is_numbered or is_shared) and self._chance(0.05):
            options = [(), ("prepend disabled",), ("prepend disabled", "replace enabled")]
            self._set(switch, f"{head} local-as", ON, "asn 64900", *self._dice.choice(options))
        # Elsewhere, a shortened path could come back as the better one.
        is_stub = all(switch in (a, b) for a, _, b, _ in self.cables if far in (a, b))
        is_only = self._stripped.get(switch, far) == far
        if (
            not is_internal
            and is_stub
            and is_only
            and self.underlay == "ebgp"
            and self._chance(0.3)
        ):
            self._stripped[switch] = far
            action = self._dice.choice(["remove", "replace"])
            self._set(
                switch, head, f"address-family ipv{versions[0]}-unicast aspath private-as {action}"
            )
        if 4 not in versions:
            self._set(switch, head, "address-family ipv4-unicast state disabled")
        families = [f"address-family ipv{version}-unicast" for version in versions]
        for family in families + [EVPN] * (self.has_vrfs and 4 in versions):
            self._set(switch, f"{head} {family}", ON)
            if is_internal and switch in self.uppers and far in self.leaves:
                self._set(
                    switch,
                    BGP,
                    f"route-reflection {ON}",
                    "route-reflection reflect-between-clients enabled",
                )
                self._set(switch, f"{head} {family}", "route-reflector-client enabled")
            if self.underlay == "ibgp" and family != EVPN:
                self._set(switch, f"{head} {family}", "nexthop-setting force")
        self._peers[switch].append((head, versions))

    def _on_sessions(self, switches, version, *tails, is_partial=False):
        family = f"address-family ipv{version}-unicast" if version else EVPN
        for switch in switches:
            heads = [head for head, versions in self._peers[switch] if (version or 4) in versions]
            for head in heads[:1] if is_partial else heads:
                self._set(switch, f"{head} {family}", *tails)

    def _loop_exceptions(self):
        if 65100 not in self._asns.values():
            return
        allowance = self._dice.choice(["occurrences 1", "origin enabled", ON])
        is_regular = all(
            (a in self.leaves) != (b in self.leaves) for a, _, b, _ in self.cables
        ) and all(self._asns[leaf] == 65100 for leaf in self.leaves)
        is_replaced = self._chance(0.5) and is_regular
        for version in (*self.versions, *[None] * self.has_vrfs):
            if is_replaced and version:
                self._on_sessions(self.uppers, version, "aspath replace-peer-as enabled")
            else:
                tails = (f"aspath allow-my-asn {each}" for each in (ON, allowance))
                self._on_sessions(self.leaves, version, *tails)

    def _originate(self, version, head):
        self._set(self.switches, head, ON)
        if self._chance(0.5):
            self._set(self.switches, head, f"redistribute connected {ON}")
            self._maybe_map(self._some(), f"{head} redistribute connected", version, "origin")
            return
        for switch in self.switches:
            length, subnet = (32, "10.1.{}.0/24") if version == 4 else (128, "2001:db8:1:{}::/64")
            if self.underlay in ("ebgp", "ibgp"):
                self._set(switch, head, f"network {self._loopback(switch, version)}/{length}")
            if switch in self.leaves:
                self._set(switch, head, f"network {subnet.format(self._number[switch])}")

    def _static_routes(self):
        dice = self._dice
        switch, port, far, cable, side = dice.choice([*self._ends()])
        version, n = dice.choice(self.versions), dice.randint(1, 3)
        own = f"172.16.{n}.0/24" if version == 4 else f"2001:db8:16:{n}::/64"
        prefix = dice.choice([own, own, own, "0.0.0.0/0" if version == 4 else "::/0"])
        host = ("10.1.{}.9" if version == 4 else "2001:db8:1:{}::9").format(self._number[switch])
        vias = ["blackhole", host, self._loopback(far, version), *[port] * (version == 4)]
        vias += [_link_address(cable, 1 - side, version)] * 2 * self.is_numbered
        head = f"vrf default router static {prefix}"
        if any(line.startswith(head) for line in self._lines[switch]):
            return
        self._set(switch, head, f"address-family ipv{version}-unicast")
        place = dice.choice([head, head, f"{head} distance {dice.choice([5, 150, 250])}"])
        via = dice.choice(vias)
        kind = {"blackhole": "blackhole", port: "interface"}.get(via, f"ipv{version}-address")
        self._set(switch, place, f"via {via} type {kind}")
        if kind == "ipv4-address" and self._chance(0.2):
            self._set(switch, f"{place} via {via}", f"interface {port}", "flag onlink")
        if self._chance(0.3):
            self._set(switch, place, f"tag {dice.choice(TAGS)}")
        self._prefixes.append(prefix)
        if self._chance(0.7):
            head = f"{BGP} address-family ipv{version}-unicast redistribute static"
            self._set(switch, head, ON)
            self._maybe_map([switch], head, version, "origin")

    def _tenants(self):
        dice, has_evpn = self._dice, self._chance(0.8)
        targets = dice.choice(["auto", "auto", "own", "shared"])
        if has_evpn:
            self._set(self.switches, "evpn", ON)
            self._set(self.switches, f"{BGP} {EVPN}", ON)
            for leaf in self.leaves:
                self._set(leaf, "nve vxlan", ON, f"source address {self._loopback(leaf)}")
                self._set(leaf, "bridge domain br_default", "vlan 10 vni 10010")
        for (number, vrf), leaf in product(enumerate(("red", "blue"), 1), self.leaves):
            bgp, port = f"vrf {vrf} router bgp", f"swp2{number}"
            self._set(leaf, f"interface {port}", f"vrf {vrf}")
            self._subnet(leaf, port, 1 + number)
            self._set(leaf, bgp, ON, "path-selection routerid-compare enabled")
            self._set(leaf, bgp, f"router-id {self._loopback(leaf)}")
            for _, family in self._families():
                self._set(leaf, f"{bgp} {family}", ON, f"redistribute connected {ON}")
                self._set(leaf, f"{bgp} {family}", *[f"route-export to-evpn {ON}"] * has_evpn)
            if has_evpn:
                self._set(leaf, f"vrf {vrf} evpn", ON, f"vni {4000 + number}")
            if has_evpn and targets != "auto":
                target = f"route-target 65000:{number if targets == 'own' else 9}"
                ways = f"route-export to-evpn {target}", f"route-import from-evpn {target}"
                self._set(leaf, bgp, *ways)
        if self._chance(0.4):
            leaf, other = dice.choice(self.leaves), dice.choice(["red", "blue"])
            via = f"via 10.{2 + (other == 'blue')}.{self._number[leaf]}.9"
            tails = f"{via} type ipv4-address", *[f"{via} vrf blue"] * (other == "blue")
            self._set(leaf, "vrf red router static 172.17.0.0/16", *tails)
            self._set(
                leaf, "vrf red router bgp address-family ipv4-unicast", f"redistribute static {ON}"
            )
        for _ in range(dice.randint(0, 2)):
            version, family = dice.choice(self._families())
            switches = dice.choice([self.leaves, [dice.choice(self.leaves)]])
            vrf, other = dice.sample(["red", "blue"], 2)
            head = f"vrf {vrf} router bgp {family}"
            if has_evpn and self._chance(0.5):
                head += " route-export to-evpn"
                self._set(
                    switches, head, *["default-route-origination enabled"] * self._chance(0.5)
                )
            else:
                head += " route-import from-vrf"
                self._set(switches, head, ON, f"list {dice.choice([other, other, 'default'])}")
            self._maybe_map(switches, head, version, "leak")

    def _tune_bgp(self):
        dice, switches, policy = self._dice, self._some(), self._policy
        version, family = dice.choice(self._families())
        way, is_partial = dice.choice(["in", "out"]), self._chance(0.4)

        def on_sessions(*tails):
            self._on_sessions(switches, version, *tails, is_partial=is_partial)

        match dice.choice(["map"] * 4 + ["prefer", "list", "path", "sum", "sum", "default", "few"]):
            case "map":
                name = self._with_policy(switches, policy.route_map, version, way)
                on_sessions(f"policy {way}bound route-map {name}")
            case "prefer":
                switches, is_partial = self.leaves[:1], True
                name = self._with_policy(switches, policy.route_map, version, "in", True)
                on_sessions(dice.choice([f"policy inbound route-map {name}", "weight 50"]))
            case "list":
                name = self._with_policy(switches, policy.prefix_list, version)
                on_sessions(f"policy {way}bound prefix-list {name}")
            case "path":
                name = self._with_policy(switches, policy.as_path_list)
                on_sessions(f"policy {way}bound aspath-list {name}")
            case "sum":
                sums = ["10.1.0.0/16", "10.1.0.0/23"] if version == 4 else ["2001:db8:1::/48"]
                self._prefixes.append(prefix := dice.choice(sums))
                is_only = dice.choice(["enabled", "disabled"])
                self._set(
                    switches, f"{BGP} {family}", f"aggregate-route {prefix} summary-only {is_only}"
                )
            case "default":
                on_sessions(f"default-route-origination {ON}")
            case "few":
                self._set(switches, f"{BGP} {family}", "multipaths ebgp 1", "multipaths ibgp 1")


def _link_address(cable, side, version):
    return f"10.255.{cable}.{side}" if version == 4 else f"2001:db8:ff:{cable}::{side + 1}"
