"""Tells the leaks that `uses` asks for from any other."""

from collections import defaultdict
from functools import cached_property

from fabricgen.nvue.views.vrf import USES_MAP, Leak
from fabricgen.site.model import Site, Switch
from fabricgen.values.route_prefixes import RoutePrefix


class Leaks:
    def __init__(self, site: Site) -> None:
        self._site = site

    def is_asked_for(self, switch: Switch, leak: Leak) -> bool:
        """Whether its route map lets through some of the subnets that are meant, and no more.

        Rendered files do not say which those are, so there it is any network of the other VRF.
        """
        if self._site.is_read and not leak.route_map.startswith(USES_MAP):
            return False
        meant = self._meant.get(("" if self._site.is_read else leak.into, leak.out_of), ())
        admitted = _admitted(switch, leak)
        return bool(admitted) and all(
            any(prefix.cut(length) in meant for length in range(prefix.length, 0, -1))
            for prefix in admitted
        )

    def only_asked_for(self, one: str, other: str) -> bool:
        """Whether two VRFs have leaks between them, all of which are asked for."""
        found = [
            self.is_asked_for(switch, leak)
            for switch in self._site.switches.values()
            for leak in switch.view.vrfs.leaks()
            if {leak.into, leak.out_of} == {one, other}
        ]
        return bool(found) and all(found)

    @cached_property
    def _meant(self) -> dict[tuple[str, str], set[RoutePrefix]]:
        """By the VRF that imports them, and the one that has them."""
        site = self._site
        found: dict[tuple[str, str], set[RoutePrefix]] = defaultdict(set)
        for switch in site.switches.values() if site.is_read else ():
            svis = set(switch.view.svis.values())
            for own in (each for each in switch.view.addresses if each.interface in svis):
                found["", own.vrf].add(RoutePrefix.of(own.prefix))
        for tenant, design in site.tenants.items():
            for network in design.networks:
                for partner in network.partners:
                    vrfs = site.vrf_of(partner.partition("/")[0]), site.vrf_of(tenant)
                    found[vrfs].update(map(RoutePrefix.of, network.gateways))
        return found


def _admitted(switch: Switch, leak: Leak) -> list[RoutePrefix]:
    """The prefixes within which all its routes lie. Empty if there is no such bound."""
    policy, found = switch.view.route_policy, list[RoutePrefix]()
    route_map = policy.route_maps.get(leak.route_map)
    for rule in (route_map and route_map.rules) or ():
        matches = dict(rule.matches)
        if rule.permits and matches.get("source-vrf", leak.out_of) == leak.out_of:
            if "ip-prefix-list" not in matches:
                return []
            table = policy.prefix_lists[matches["ip-prefix-list"]]
            found += (prefix for prefix, own in table.items() if any(r.permits for r in own))
    return found
