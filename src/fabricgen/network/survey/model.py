"""What the routes of any fabric have to give, and where they do not."""

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, TypeVar

from fabricgen.network.routing.answers import Budget, Doubt, Instance, OverBudget, Unknown
from fabricgen.network.routing.model import Routing
from fabricgen.network.routing.spreads import Spread
from fabricgen.network.survey.black_holes import BlackHoles
from fabricgen.network.survey.exits import Exits
from fabricgen.network.survey.host_subnets import HostSubnets
from fabricgen.network.survey.subnet_reach import SubnetReach
from fabricgen.network.survey.tunnels import Tunnels
from fabricgen.network.survey.widths import Widths
from fabricgen.network.underlay import is_routing_unknown
from fabricgen.values.route_prefixes import RoutePrefix

if TYPE_CHECKING:
    from fabricgen.network.model import Network

Item = TypeVar("Item")

_MOST_PROBES = 200_000


class Survey:
    def __init__(self, network: "Network", routing: Routing) -> None:
        self._network, self._routing, self._is_cut_short = network, routing, False
        self._scopes: dict[Instance, Hashable] = {}
        tables, budget = routing.tables, Budget(_MOST_PROBES)
        domains = {
            switch.name: (domain, self._island(switch.name))
            for switch, domain in network.evpn_domains.items()
            if switch.view.routing.vnis and not is_routing_unknown(network.site, switch.name)
        }
        tunnels = Tunnels(routing, domains, budget)
        subnets = HostSubnets(tables, network.topology)
        reach = SubnetReach(routing, subnets, self._scope, budget)
        exits, widths = Exits(routing, reach.gateways, budget), Widths(routing, budget)
        self.dead_ends = self._some(exits.dead_ends())
        self.tunnels = self._some(tunnels.shortfalls())
        self.subnets = self._some(reach.shortfalls())
        self.loops = self._some(exits.loops())
        holes = BlackHoles(routing, subnets, network.attachments, reach.gateways, budget)
        self.black_holes = self._some(holes.of(exits))
        self.kept_routes = self._some(exits.kept_routes())
        self.unshared_peers = self._some(exits.unshared_peers())
        goals = [(Instance(r.name), RoutePrefix.of_one(r.vtep or 0)) for r in tunnels.unlike]
        goals += (subnet[:2] for subnet in reach.unlike)
        spreads, self._has_goals = self._spreads(goals), bool(goals)
        self.bottlenecks = self._some(b for each in spreads for b in widths.bottlenecks(each))
        # Why there may be more in these lists.
        self.doubts = {
            "tunnels": tunnels.doubts,
            "subnets": reach.doubts,
            "statics": exits.doubts,
            "all": [Doubt(Unknown.TOO_LARGE)] * (self._is_cut_short or routing.budget.left < 0),
        }

    @property
    def is_conclusive(self) -> bool:
        """Whether there were routes to try, and every answer is known."""
        return self._has_goals and not any(self.doubts.values())

    def _some(self, items: Iterable[Item]) -> list[Item]:
        """All of them, or as many as the budget allows."""
        found: list[Item] = []
        try:
            found.extend(items)
        except OverBudget:
            self._is_cut_short = True
        return found

    def _spreads(self, goals: list[tuple[Instance, RoutePrefix]]) -> list[Spread]:
        """Those that take packets to these prefixes: each prefix itself, and its aggregates."""
        found: dict[Hashable, Spread] = {}
        for at, prefix in goals:
            for spread in self._routing.tables.cover(at, prefix).spreads:
                if at in spread.stakes and spread.announced.prefix != prefix.cut(0):
                    found.setdefault(spread.outcome, spread)
        return list(found.values())

    def _scope(self, at: Instance) -> Hashable:
        """Equal for the VRFs of different switches that are meant to be one."""
        if at not in self._scopes:
            network, switch = self._network, self._network.site.switches[at.switch]
            is_tunnelled = at.vrf != "default" and switch.view.routing.is_vtep
            domain = network.evpn_domains[switch] if is_tunnelled else switch.fabric
            self._scopes[at] = at.vrf, domain, self._island(at.switch)
        return self._scopes[at]

    def _island(self, switch: str) -> Hashable:
        """The planes of a fabric have no cable between them."""
        uplinks = self._network.topology.uplinks(switch)
        return uplinks[0].plane if uplinks else None
