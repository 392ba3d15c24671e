"""Where existing switches with one ASN drop routes that they need from each other."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from fabricgen.network.routing.answers import Instance, OverBudget, StopReason
from fabricgen.network.survey.model import Survey
from fabricgen.nvue.views.session import EVPN
from fabricgen.site.model import Switch
from fabricgen.values.route_prefixes import RoutePrefix

if TYPE_CHECKING:
    from fabricgen.network.model import Network


class SharedAsns:
    def __init__(self, network: "Network", survey: Survey) -> None:
        self._network, self._survey, self._routers = network, survey, network.routing.routers
        peers = [
            (router.switch.fabric, own)
            for router in self._routers.values()
            for rules in router.unlike_peers
            for _, own in rules.families
        ]
        self._hiding = {
            f for f, own in peers if own.replaces_peer_asn or own.private_asns != "none"
        }
        self._with_default = {fabric for fabric, own in peers if own.sends_default}

    def losses(self) -> Iterator[tuple[Switch, Switch]]:
        """By the routes: a switch that drops one, and the one on its way that has the same ASN."""
        routers = self._routers
        for found in (*self._survey.tunnels, *self._survey.subnets):
            if not found.stops or found.stops[0].reason is not StopReason.OWN_ASN:
                continue
            at, goal = routers[found.stops[0].at.switch], routers[found.goal.switch]
            way = (goal.name, *self._network.topology.ways(at.name, [goal.name]))
            alike = (
                other
                for name in way
                if (other := routers.get(name)) and other is not at
                if other.view.routing.asn == at.view.routing.asn
            )
            # The leaves of an MLAG pair take none of each other's routes, whatever their ASNs.
            is_paired = (other := next(alike, None)) and at.vtep and at.vtep == other.vtep
            # One that allows its ASN in some routes shares it on purpose, and lacks a setting.
            if other and not is_paired and not at.view.routing.accepts_own_asn:
                yield at.switch, other.switch

    def drops(self, a: Switch, b: Switch) -> bool:
        """Whether its own ASN leaves one with no way to the other's loopback."""
        if self._network.stand_in_for_each_other(a, b) and not self.share_a_vni(a, b):
            return False
        causes, own = self._network.routing.causes, b.view.prefixes.get("lo", [])[:1]
        try:
            stops = [s for p in own for s in causes.missing(Instance(a.name), RoutePrefix.of(p))]
        except OverBudget:
            return False
        return bool(stops) and stops[0].reason is StopReason.OWN_ASN and not self._reaches(a, b)

    def may_clash(self, a: Switch, b: Switch) -> bool:
        """Whether the routes leave it open, and no setting lets the two hear of each other."""
        if self._survey.is_conclusive or a.fabric in self._hiding:
            return False
        if all(each.view.routing.accepts_own_asn for each in (a, b)):
            return False
        if self.share_a_vni(a, b):
            return True
        if self._network.stand_in_for_each_other(a, b):
            return False
        has_way = self._reaches(a, b) and self._reaches(b, a)
        return not (has_way or a.fabric in self._with_default)

    def share_a_vni(self, a: Switch, b: Switch) -> bool:
        """Then each needs the other's EVPN routes, which no default route stands in for."""
        if not all(
            EVPN in {f for p in s.view.sessions.unlike for f in p.terms.families} for s in (a, b)
        ):
            return False
        ours, theirs = ({vni.number for vni in each.view.routing.vnis} for each in (a, b))
        domains, vteps = self._network.evpn_domains, {self._routers[s.name].vtep for s in (a, b)}
        return bool(ours & theirs) and len(vteps - {None}) == 2 and domains[a] == domains[b]

    def allow_it_in_evpn(self, *switches: Switch) -> bool:
        """Then only the underlay is in doubt, where a switch with no config may replace the ASN."""
        return all(
            any(
                name == EVPN and own.own_asn_allowed
                for rules in self._routers[switch.name].unlike_peers
                for name, own in rules.families
            )
            for switch in switches
        )

    def _reaches(self, a: Switch, b: Switch) -> bool:
        tables = self._network.routing.tables
        try:
            ways = [
                tables.resolve(Instance(a.name), p.address) for p in b.view.prefixes.get("lo", ())
            ]
        except OverBudget:
            return False
        return any(way.installed and not way.installed.doubt for way in ways)
