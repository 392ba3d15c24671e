"""Where a packet is taken to go when the files do not show the routes, so that QoS is checked."""

from fabricgen.linting.route_phrases import doubt_phrase, vrf_phrase
from fabricgen.network.absences import LINKS, MTUS, QOS, secret_among
from fabricgen.network.attachments import Attachment
from fabricgen.network.routing.answers import Instance, Route, StopReason
from fabricgen.network.routing.forwarding import Forwarder
from fabricgen.network.routing.places import Ending, EndingKind, InTunnel, OnLink
from fabricgen.trace.cabled import CabledWays
from fabricgen.trace.courses import ByCables
from fabricgen.trace.endings import Endings
from fabricgen.trace.journeys import Journey
from fabricgen.trace.model import Trace
from fabricgen.trace.switches import Switches

# What a whole config says of these holds, whatever a fragment beside it leaves out.
_CHOSEN = (
    StopReason.NOT_ADVERTISED,
    StopReason.DENIED,
    StopReason.UNMATCHED,
    StopReason.NOT_IMPORTED,
)

Guess = ByCables | InTunnel | Attachment


class Guesses:
    """Each guess is told to the trace as a doubt."""

    def __init__(
        self,
        switches: Switches,
        cabled: CabledWays,
        journey: Journey,
        endings: Endings,
        trace: Trace,
    ) -> None:
        self._routers, self._cabled = switches.routing.routers, cabled
        self._journey, self._endings, self._trace = journey, endings, trace

    def admit_secrets(self, name: str) -> None:
        if place := secret_among(self._routers[name].switch, (*MTUS, *QOS, *LINKS)):
            self._trace.doubt(
                f"The secret at {place.file}:{place.line} is taken to leave the MTUs, links and QoS"
                f" of {name} as they are shown."
            )

    def admit_route(self, at: Instance, route: Route, forwarder: Forwarder) -> None:
        """Says what a route that the model gives still rests on."""
        router, receiver = self._routers[at.switch], self._journey.receiver
        if route.spare:
            self._trace.assume(
                "A switch has more equal paths than `multipaths` allows, and is taken to be able to"
                " pick any."
            )
        for source, importers in router.leaks.items():
            if at.vrf in importers and source not in (*router.vrfs, "mgmt"):
                self._trace.doubt(
                    f"{at.switch} has no VRF `{source}` for {at.vrf} to import, and is taken to run"
                    " the rest of its config."
                )
        if forwarder.host and route.prefix == forwarder.prefix:
            tables = forwarder.tables
            if not tables.match(at, tables.cover(at, forwarder.prefix)).installed:
                self._trace.doubt(
                    f"{receiver} is taken to have spoken lately, since {vrf_phrase(at)} has no"
                    " route to its subnet."
                )

    def instead_of(
        self, ending: Ending, forwarder: Forwarder, goals: tuple[str, ...]
    ) -> list[Guess]:
        """Empty if the ending is certain, or if nothing suggests a way on."""
        found = self._likely(ending, goals)
        if not found or (not ending.vtep and self._endings.at_receiver()):
            return []
        names = [ending.switch, *(name for each in found for name in self._passed(each, goals))]
        fragments = [name for name in dict.fromkeys(names) if self._cabled.is_fragment(name)]
        if ending.kind is EndingKind.NO_ROUTE and not (ending.vtep or self._journey.goal.prefix):
            receiver = self._journey.receiver
            self._trace.doubt(
                f"No file has the subnet of {receiver}; routes are taken to lead there."
            )
        elif ending.doubt:
            clause = doubt_phrase(ending.doubt)
            self._trace.doubt(f"The routes are taken to follow the cables, since {clause}.")
        elif not fragments or self._is_chosen(ending, forwarder):
            return []
        for name in fragments:
            self._trace.doubt(f"{name} has no BGP or OSPF, and is taken to know every route.")
        return found

    def _is_chosen(self, ending: Ending, forwarder: Forwarder) -> bool:
        stop, _ = self._endings.stop_behind(ending, forwarder)
        is_whole = stop and not self._cabled.is_fragment(stop.at.switch)
        return bool(stop and is_whole and stop.reason in _CHOSEN)

    def _passed(self, guess: Guess, goals: tuple[str, ...]) -> list[str]:
        if isinstance(guess, ByCables):
            return list(self._cabled.between(guess.start, goals, only_working=True))
        if isinstance(guess, InTunnel):
            far = guess.far.switch if isinstance(guess.far, Instance) else guess.far.local.switch
            return list(self._cabled.between(guess.switch, [far], only_working=True))
        return []

    def _likely(self, ending: Ending, goals: tuple[str, ...]) -> list[Guess]:
        place, here = ending.place, self._routers[ending.switch]
        if ending.kind is EndingKind.NO_TUNNEL and isinstance(place, OnLink) and ending.far:
            vtep, vni = self._routers[ending.far.switch].vtep, here.l2_vnis[place.local.vlan or 0]
            far = OnLink(ending.far, place.address, is_from_tunnel=True)
            return [InTunnel(here.name, vtep, vni.number, far)] if vtep and here.vtep else []
        if ending.kind is not EndingKind.NO_ROUTE or not isinstance(place, Instance):
            return []
        receiver = self._journey.receiver
        if not ending.vtep and place in receiver.routers:
            own = (e for e in self._endings.exits if (e.switch, e.vrf) == place)
            return [end for end in own if not end.prefixes]
        if place.vrf == "default":
            ways = self._cabled.between(here.name, goals, only_working=True)
            return [ByCables(here.name, here.name)] if ways.get(here.name) else []
        tunnels: dict[int, Guess] = {}
        for at in receiver.routers if here.vtep and place.vrf in here.l3_vnis else ():
            router, number = self._routers[at.switch], here.l3_vnis[place.vrf].number
            theirs = router.l3_vnis.get(at.vrf)
            if router.vtep and router.vtep != here.vtep and theirs and theirs.number == number:
                tunnels[router.vtep] = InTunnel(here.name, router.vtep, number, at)
        return list(tunnels.values())
