"""Turns the routing model's answers into steps: through an interface, a cable or a tunnel."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from fabricgen.linting.route_phrases import doubt_phrase
from fabricgen.network.attachments import Attachment
from fabricgen.network.domains import LocalDomain
from fabricgen.network.routing.answers import Doubt, Instance, Route, Unknown
from fabricgen.network.routing.forwarding import Forwarder
from fabricgen.network.routing.places import (
    Ending,
    EndingKind,
    InTunnel,
    OnLink,
    Onward,
    Target,
    Whereabouts,
)
from fabricgen.network.topology import Link
from fabricgen.trace.cabled import CabledWays
from fabricgen.trace.courses import ByCables, Course, Gate, Idle, NextStep, OverTrunks
from fabricgen.trace.endings import Endings
from fabricgen.trace.guesses import Guesses
from fabricgen.trace.journeys import Journey, local_of
from fabricgen.trace.model import PathProblem, Trace
from fabricgen.trace.switches import Switches
from fabricgen.values.names import natural_order

_order = lru_cache(maxsize=1024)(natural_order)


class _Stretch(NamedTuple):
    """What a packet is routed towards: the receiver, or the far end of its tunnel."""

    forwarder: Forwarder
    goals: tuple[str, ...]


class Steps:
    """ACLs are left to the walk, which knows each port and the DSCP that the packet has there."""

    def __init__(
        self, switches: Switches, cabled: CabledWays, journey: Journey, trace: Trace
    ) -> None:
        self._switches, self._cabled, self._journey, self._trace = switches, cabled, journey, trace
        self._routing, self._segments = switches.routing, switches.routing.segments
        self.endings = Endings(switches, cabled, journey)
        self._guesses = Guesses(switches, cabled, journey, self.endings, trace)
        self._stretches: dict[int | None, _Stretch] = {}
        self._steps: dict[Course, list[NextStep]] = {}
        self._doubts: dict[Unknown, Doubt] = {}

    def _stretch(self, tunnel: InTunnel | None) -> _Stretch:
        vtep = tunnel.vtep if tunnel else None
        if vtep not in self._stretches:
            journey, routers = self._journey, self._routing.routers
            if vtep:
                target = Target(vtep)
                goals = [
                    n for n, r in routers.items() if r.vtep and vtep in (r.vtep, r.prefix_vtep)
                ]
            else:
                target = journey.target(self.endings.exits)
                goals = [at.switch for at in journey.receiver.routers if at.vrf == "default"]
            self._stretches[vtep] = _Stretch(self._routing.forwarder(target), tuple(goals))
        return self._stretches[vtep]

    def enter(self, entry: Attachment) -> Course | PathProblem:
        if entry.vrf and not entry.prefixes:
            self._trace.doubt(f"{entry} has no address, and is taken to be the host's gateway.")
        elif next_hop := self._journey.next_hop(entry):
            return Course(OnLink(local_of(entry), next_hop))
        if entry.vrf:
            return Course(Instance(entry.switch, entry.vrf))
        return self.endings.without_gateway(entry)

    def after(self, course: Course) -> list[NextStep]:
        if course not in self._steps:
            self._steps[course] = list(self._after(course))
        return self._steps[course]

    def _after(self, course: Course) -> Iterator[NextStep]:
        place = course.place
        if isinstance(place, OverTrunks):
            yield from self._bridge(course, place)
        elif isinstance(place, ByCables):
            yield from self._along_cables(course, place)
        elif isinstance(place, InTunnel):
            yield NextStep(Course(Instance(place.switch), place, doubt=course.doubt))
        elif isinstance(place, Ending):
            yield from self._end(course, place)
        elif isinstance(place, Attachment):
            yield NextStep(place)
        elif isinstance(place, Instance) and not (course.tunnel or self._journey.goal.prefix):
            yield from self._end(course, Ending(EndingKind.NO_ROUTE, place, place.switch))
        else:
            yield from self._look_up(course, place)

    def _look_up(self, course: Course, place: Instance | OnLink) -> Iterator[NextStep]:
        moves, route, hearsay = self._stretch(course.tunnel).forwarder.look_up(place)
        course = self._doubted(course, hearsay)
        if route and isinstance(place, Instance):
            self.endings.note_route(place, route)
            self._guesses.admit_route(place, route, self._stretch(course.tunnel).forwarder)
            if route.protocol != "connected" and place.vrf == "default":
                course = course._replace(start=course.start or place.switch)
                yield from self._idle(course, place, route, moves)
        # The two halves of an MLAG pair are one VTEP, and the underlay picks between them.
        unlike = {m.to[:3] if isinstance(m.to, InTunnel) else m: m for m in moves}
        for move in sorted(unlike.values(), key=lambda m: _order(m.interface or "")):
            is_lost = isinstance(move.to, Ending) and move.to.kind is not EndingKind.ARRIVES
            if move.doubt and not is_lost:
                self._admit(move.doubt)
            yield self._step(self._doubted(course, move.doubt), place, move)

    def _doubted(self, course: Course, doubt: Doubt | None) -> Course:
        """One doubt stands for all of its kind, so that paths meet again."""
        if not doubt or course.doubt:
            return course
        return course._replace(doubt=self._doubts.setdefault(doubt.reason, doubt))

    def _admit(self, doubt: Doubt) -> None:
        clause = doubt_phrase(self._doubts.setdefault(doubt.reason, doubt))
        self._trace.doubt(f"The packet is taken to go this way, although {clause}.")

    def _step(self, course: Course, place: Instance | OnLink, move: Onward) -> NextStep:
        to, near, far = move.to, move.interface, move.far_interface
        self._guesses.admit_secrets((place.local if isinstance(place, OnLink) else place).switch)
        if isinstance(place, OnLink):
            then: Whereabouts | Ending | Attachment = to
            if isinstance(to, Ending) and to.kind is EndingKind.ARRIVES and far:
                then = next(e for e in self.endings.exits if (e.switch, e.port) == (to.switch, far))
            entered = far if isinstance(to, Instance) else None
            start, goal = move.bridged or (place.local, place.local)
            return NextStep(course._replace(place=OverTrunks(start, goal, entered, then)))
        leaving = Gate(near, "outbound") if near else None
        if not (isinstance(to, Instance) and near and far):
            return NextStep(
                course._replace(place=to), None if isinstance(to, Instance) else leaving
            )
        link = self._segments.wiring.link_at(place.switch, near)
        if link and (link.far_device, link.far_port) == (to.switch, far):
            return NextStep(course._replace(place=to), link=link)
        start = self._segments.local_domain(place.switch, near)
        goal = self._segments.local_domain(to.switch, far)
        own = self._switches[to.switch].prefixes.get(far)
        if own and goal not in self._segments.bridged(start) and start.vlan:
            return NextStep(course._replace(place=OnLink(start, own[0].address)), leaving)
        return NextStep(course._replace(place=OverTrunks(start, goal, far, to)), leaving)

    def _bridge(self, course: Course, place: OverTrunks) -> Iterator[NextStep]:
        here, goal, entered, then = place
        if here == goal:
            yield NextStep(
                course._replace(place=then), Gate(entered, "inbound") if entered else None
            )
            return
        trunks = self._segments.towards(goal).get(here, [])
        for trunk in trunks:
            onward = course._replace(place=place._replace(here=trunk.far))
            yield NextStep(
                onward, link=trunk.link, interfaces=(trunk.interface, trunk.far_interface)
            )
        if not trunks:
            near, far = self._interface_of(here), self._interface_of(goal)
            self._trace.doubt(
                f"No cable shows how {here.switch} {near} reaches {goal.switch} {far}, so they are"
                " taken to face each other."
            )
            link = Link(here.switch, near, goal.switch, far, None)
            yield NextStep(course._replace(place=place._replace(here=goal)), link=link)

    def _interface_of(self, local: LocalDomain) -> str:
        return local.interface or self._switches[local.switch].svis.get(local.vlan or 0, "")

    def _idle(
        self, course: Course, at: Instance, route: Route, moves: list[Onward]
    ) -> Iterator[NextStep]:
        """The links of the shortest cabled ways that the route does not use."""
        start, goals = course.start or at.switch, self._stretch(course.tunnel).goals
        used = {move.interface for move in moves if move.interface}
        links = self._cabled.between(start, goals).get(at.switch, ())
        if not used or not (idle := [link for link in links if link.port not in used]):
            return
        locals_ = (self._segments.local_domain(at.switch, name) for name in used)
        used = {each.port for local in locals_ for each in self._segments.wiring.outlets(local)}
        for link in (link for link in idle if link.port not in used):
            problem = self._cabled.problem(link) or self.endings.passed_over(at, route, link)
            yield NextStep(Idle(link.far_device, start, goals, problem), link=link)

    def _end(self, course: Course, ending: Ending) -> Iterator[NextStep]:
        tunnel, stretch = course.tunnel, self._stretch(course.tunnel)
        if tunnel and ending.kind is EndingKind.ARRIVES and isinstance(ending.place, Instance):
            out = self._stretch(None).forwarder.out_of(tunnel, ending.switch)
            yield NextStep(Course(out, doubt=course.doubt), Gate("", "inbound"))
            return
        ending = ending._replace(doubt=ending.doubt or course.doubt, vtep=tunnel and tunnel.vtep)
        if guessed := self._guesses.instead_of(ending, stretch.forwarder, stretch.goals):
            yield from (NextStep(course._replace(place=place)) for place in guessed)
        else:
            yield NextStep(self.endings.problem(ending, stretch.forwarder, stretch.goals))

    def _along_cables(self, course: Course, place: ByCables) -> Iterator[NextStep]:
        name, start = place
        links = self._cabled.between(start, self._stretch(course.tunnel).goals, True)[name]
        for link in links:
            yield NextStep(course._replace(place=ByCables(link.far_device, start)), link=link)
        if not links:
            at = Instance(name)
            arrival = Ending(EndingKind.ARRIVES, at, name)
            yield NextStep(course._replace(place=arrival if course.tunnel else at))
