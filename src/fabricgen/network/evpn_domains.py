"""Which switches can hear each other's EVPN routes, and so have to agree on their VNIs."""

from collections.abc import Hashable

from fabricgen.network.domains import DisjointSets
from fabricgen.network.redundancy import Pair
from fabricgen.network.sessions import Sessions
from fabricgen.nvue.views.session import EVPN
from fabricgen.site.model import Site, Switch


def evpn_neighbors(sessions: Sessions, pairs: list[Pair]) -> DisjointSets:
    """The switches that the files prove to be joined."""
    sets = DisjointSets()
    for a, ours, b, theirs in sessions.answered:
        if EVPN in ours.terms.families or EVPN in theirs.terms.families:
            sets.join(a, b)
    for a, b in pairs:
        sets.join(a, b)
    return sets


def evpn_domains(site: Site, sessions: Sessions, pairs: list[Pair]) -> dict[Switch, Hashable]:
    """A value that is equal for such switches. They are apart only where the files prove it."""
    sets = evpn_neighbors(sessions, pairs)
    for switch in site.switches.values():
        view = switch.view
        own = [peering for peering in view.sessions.peerings if EVPN in peering.terms.families]
        is_open = (not own and (view.routing.is_vtep or view.routing.vnis)) or view.sessions.listens
        if is_open or any((switch, peering) not in sessions.answers for peering in own):
            sets.join(switch, switch.fabric)
    return {switch: sets[switch] for switch in site.switches.values()}
