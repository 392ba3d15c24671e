"""All of a site's routers, and what tells their prefixes and their policies apart."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from fabricgen.network.routing.answers import Instance
from fabricgen.network.routing.plain_policy import Observed
from fabricgen.network.routing.prefix_lists import PrefixLists
from fabricgen.network.routing.router import Router
from fabricgen.nvue.views.bgp import PeerRules
from fabricgen.nvue.views.route_policy import RouteMap
from fabricgen.nvue.views.routing import Vni
from fabricgen.nvue.views.session import EVPN
from fabricgen.nvue.views.switch import Address
from fabricgen.site.model import Site
from fabricgen.values.route_prefixes import PrefixTable, RoutePrefix


class Evi(NamedTuple):
    """A VNI with its route targets."""

    number: int
    imports: frozenset[str]
    exports: frozenset[str]


class Routers(dict[str, Router]):
    def __init__(self, site: Site) -> None:
        super().__init__(
            {name: Router(switch, lambda: self._observed) for name, switch in site.switches.items()}
        )
        self.is_read = site.is_read
        self._matched: dict[str, bool] = {}
        self._evis: dict[str, dict[str | int, Evi]] = {}

    def is_unplanned(self, switch: str) -> bool:
        return self.is_read or self[switch].switch.is_custom

    @cached_property
    def have_acls(self) -> bool:
        return any(router.view.acls.bound for router in self.values())

    @cached_property
    def have_diversions(self) -> bool:
        return any(router.view.acls.diversions for router in self.values())

    @cached_property
    def have_doubts(self) -> bool:
        return any(router.has_doubts for router in self.values())

    @cached_property
    def holders(self) -> PrefixTable[tuple[Instance, ...]]:
        """Every prefix that can be in any table, with the VRFs that it can start from."""
        found = PrefixTable[tuple[Instance, ...]]()
        shared: dict[RoutePrefix, dict[Instance, None]] = defaultdict(dict)
        for name, router in self.items():
            alone = {vrf: (Instance(name, vrf),) for vrf in (*router.vrfs, "mgmt")}
            for prefix, vrf in router.own_prefixes():
                if (known := found.setdefault(prefix, alone[vrf])) is not alone[vrf]:
                    shared[prefix].update(dict.fromkeys((*known, *alone[vrf])))
        found.update((prefix, tuple(instances)) for prefix, instances in shared.items())
        return found

    @cached_property
    def aggregates(self) -> PrefixTable[list[Instance]]:
        found = PrefixTable[list[Instance]]()
        for name, router in self.items():
            for vrf, process in router.bgp.items():
                for prefix in process.aggregates:
                    found.setdefault(prefix, []).append(Instance(name, vrf))
        return found

    def subnets(self, prefix: RoutePrefix) -> Iterator[tuple[str, Address]]:
        """The interfaces, each with its switch, whose subnets hold a prefix. The longest first."""
        for each in self.holders.covering(prefix):
            for name, vrf in self.holders[each]:
                yield from ((name, a) for a in self[name].connected.get(each, ()) if a.vrf == vrf)

    @cached_property
    def landmarks(self) -> PrefixTable[None]:
        """The prefixes that any prefix list or OSPF area names."""
        lists = (t for r in self.values() for t in r.view.route_policy.prefix_lists.values())
        areas = (p for r in self.values() for own in r.ospf.values() for p, _ in own.networks)
        return PrefixTable(dict.fromkeys((*(p for table in lists for p in table), *areas)))

    @cached_property
    def _maps(self) -> set[RouteMap]:
        return {each for r in self.values() for each in r.view.route_policy.route_maps.values()}

    @cached_property
    def _observed(self) -> Observed:
        return Observed.by(self._maps)

    @cached_property
    def _peers(self) -> set[PeerRules]:
        return {peer for router in self.values() for peer in router.unlike_peers}

    def any_map_has(self, *keys: str) -> bool:
        for key in (key for key in keys if key not in self._matched):
            self._matched[key] = any(each.values(key) for each in self._maps)
        return any(self._matched[key] for key in keys)

    @cached_property
    def watches_paths(self) -> bool:
        """Whether any setting depends on which ASNs are in a path, besides the switch's own."""
        families = [family for peer in self._peers for _, family in peer.families]
        lists = (key for f in families for way in (f.inbound, f.outbound) for key, _ in way.lists)
        aggregates = (
            a for r in self.values() for p in r.bgp.values() for a in p.aggregates.values()
        )
        return (
            self.any_map_has("as-path-list", "as-path-exclude")
            or "aspath-list" in lists
            or any(f.replaces_peer_asn or f.private_asns != "none" for f in families)
            or any(aggregate.has_as_set for aggregate in aggregates)
        )

    @cached_property
    def watches_targets(self) -> bool:
        return self.any_map_has("ext-community-list")

    @cached_property
    def has_evpn_policy(self) -> bool:
        families = (own for peer in self._peers for name, own in peer.families if name == EVPN)
        return any(own.inbound.route_map or own.outbound.route_map for own in families)

    @cached_property
    def with_own_asn(self) -> set[str]:
        """The switches whose ASN nothing else names, so that its number does not matter."""
        if self.watches_paths:
            return set()
        asns = {name: {router.asn(vrf) for vrf in router.bgp} for name, router in self.items()}
        uses = Counter(asn for own in asns.values() for asn in own)
        uses.update(peer.local_as.asn for peer in self._peers if peer.local_as)
        for value in (dict(v) for each in self._maps for v in each.values("as-path-prepend")):
            uses.update(int(word) for word in str(value.get("as", "")).split() if word.isdecimal())
        return {name for name, own in asns.items() if len(own) == 1 and uses[min(own)] == 1}

    @cached_property
    def _named_targets(self) -> set[str]:
        targets = (t for router in self.values() for t in router.view.routing.route_targets)
        return {target.pattern for target in targets if target.imported}

    def evi(self, switch: str, vni: Vni) -> Evi:
        """A target's ASN is left out where no switch asks for it, so that like VTEPs are equal."""
        if switch not in self._evis:
            found: dict[str | int, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
            for target in self[switch].view.routing.route_targets:
                is_named = self.watches_targets or target.value in self._named_targets
                text = target.pattern if target.imported or is_named else target.number
                found[target.vrf or target.vni or 0][target.exported].add(text)
            self._evis[switch] = {
                key: Evi(own.number, *map(frozenset, found[key]))
                for own in self[switch].view.routing.vnis
                if (key := own.vrf or own.number)
            }
        return self._evis[switch][vni.vrf or vni.number]

    @cached_property
    def prefix_lists(self) -> PrefixLists:
        return PrefixLists(self.values())
