"""What is lost where an address family is active at one end of a session only."""

from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING

from fabricgen.network.adjacencies import Speaker
from fabricgen.network.routing.answers import StopReason
from fabricgen.network.survey.model import Survey
from fabricgen.nvue.views.bgp import UNICAST
from fabricgen.nvue.views.session import EVPN
from fabricgen.site.model import Switch

if TYPE_CHECKING:
    from fabricgen.network.model import Network


class Families:
    def __init__(self, network: "Network", survey: Survey) -> None:
        self._network, self._survey, self._answers = network, survey, network.sessions.answers

    def originated(self, switch: Switch) -> set[str]:
        """The families in which a switch has routes of its own to give."""
        router, found = self._network.routing.routers[switch.name], set[str]()
        own = {(prefix.version, vrf) for prefix, vrf in router.own_prefixes()}
        for vrf, process in router.bgp.items():
            found.update(UNICAST[each.version] for each in (*process.networks, *process.aggregates))
            found.update(UNICAST[v] for v, _ in process.redistributed if (v, vrf) in own)
        defaults = (
            f for rules in router.unlike_peers for f, own in rules.families if own.sends_default
        )
        return found.union(defaults, [EVPN] * bool(router.vtep and switch.view.routing.vnis))

    @cached_property
    def _in_use(self) -> set[str]:
        """A neighbor with no config may send routes of any family that its session has."""
        network = self._network
        found = {f for switch in network.site.switches.values() for f in self.originated(switch)}
        for switch, view in network.switches():
            outside = (p for p in view.sessions.peerings if (switch, p) not in self._answers)
            found.update(family for peering in outside for family in peering.terms.families)
        return found

    @cached_property
    def _carried(self) -> dict[frozenset[Switch], set[str]]:
        found: dict[frozenset[Switch], set[str]] = defaultdict(set)
        for a, ours, b, theirs in self._network.sessions.answered:
            found[frozenset((a, b))] |= ours.terms.families & theirs.terms.families
        return found

    def unsent(self, lacks: Speaker, has: Speaker) -> list[str]:
        """The families whose routes would pass over a session, if both ends had them."""
        carried = self._carried[frozenset((lacks.switch, has.switch))]
        # Where each IP version has a session of its own, IPv4 is still on by default on both.
        is_numbered = bool(has.peering.address)
        missing = (f for f in lacks.missing_families(has) if not (is_numbered and f in carried))
        return [f for f in missing if f in self._in_use or not self._in_use]

    def cuts_off(self, lacks: Speaker, has: Speaker, family: str) -> bool:
        """Whether some route then gets through by no other session."""
        ends = lacks.switch, has.switch
        names = {switch.name for switch in ends}
        for found in (*self._survey.tunnels, *self._survey.subnets):
            for stop in (s for s in found.stops if s.reason is StopReason.FAMILY_INACTIVE):
                if stop.receiver and {stop.sender.switch, stop.receiver.switch} == names:
                    return True
        return any(family in self.originated(end) and self._is_mute(end, family) for end in ends)

    def _is_mute(self, switch: Switch, family: str) -> bool:
        """Whether none of its sessions can carry a family, and it has no other protocol for it."""
        view = switch.view
        if family == "ipv4-unicast" and view.routing.ospf_links:
            return False
        return not any(
            family in own.terms.families & self._answers.get((switch, own), own).terms.families
            for own in view.sessions.peerings
        )
