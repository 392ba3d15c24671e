"""Runs BGP for one prefix until nothing changes.

All switches take each round's turn at once, so like switches stay alike, and a policy that can
settle in two ways is seen never to settle.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import NamedTuple

from fabricgen.network.routing.answers import BEYOND, Budget, Doubt, Instance, StopReason, Unknown
from fabricgen.network.routing.best_path import (
    Candidate,
    Chooser,
    Learned,
    Party,
    Selection,
    best_paths,
)
from fabricgen.network.routing.classes import Asymmetric, Node, Quotient
from fabricgen.network.routing.exchange import (
    OWN_ASN,
    OWN_DEFAULT,
    comes_back,
    leaked,
    received,
    sent,
)
from fabricgen.network.routing.feeds import Feed, Feeds
from fabricgen.network.routing.plain_policy import Observed, PlainPolicy
from fabricgen.network.routing.route_maps import Attributes, Denial, Subject
from fabricgen.network.routing.stakes import Stake
from fabricgen.nvue.views.bgp import USUAL_RULES, bgp_source
from fabricgen.nvue.views.route_policy import RoutePolicyView
from fabricgen.nvue.views.session import EVPN
from fabricgen.values.route_prefixes import RoutePrefix

Key = tuple[Node, str]  # A node and one of its VRFs.
Offer = tuple[Key, Hashable, Candidate | Denial]  # The receiver, the way there, and what arrives.
# A path with the metric to its next hop, or why that cannot be used.
Resolver = Callable[[Party, Candidate], Candidate | Denial]

_NO_POLICY = PlainPolicy(RoutePolicyView({}), Observed, bool)
_SPARE_ROUNDS = 24


class BgpOutcome(NamedTuple):
    selections: dict[Key, Selection]
    # What each receiver is offered, by the sender and the way.
    inboxes: Mapping[Key, dict[tuple[Key, Hashable], Candidate | Denial]]


class Announced(NamedTuple):
    """What a run is about."""

    family: str
    prefix: RoutePrefix | None
    evpn_type: str | None = None
    vni: int | None = None


class BgpRun:
    def __init__(
        self,
        feeds: Feeds,
        quotient: Quotient,
        announced: Announced,
        stakes: Mapping[Instance, Stake],
        with_stand_ins: set[str],
        resolve: Resolver,
        budget: Budget,
    ) -> None:
        self._feeds, self._routers, self.quotient = feeds, feeds.routers, quotient
        self.announced, self._with_stand_ins = announced, with_stand_ins
        self._resolve, self._budget = resolve, budget
        self._stakes = {(quotient.node(at.switch), at.vrf): own for at, own in stakes.items()}
        self._version = announced.prefix.version if announced.prefix else 4
        self._is_unicast = announced.family != EVPN
        self._parties: dict[Key, Party] = {}
        self._tokens: dict[Node, int] = {}
        self._by_token: dict[int, Party] = {}
        self._chooser = Chooser(
            self._version, self.party, self._by_token, self._routers.watches_paths, self._is_unicast
        )
        self._selections: dict[Key, Selection] = {}
        self._inboxes: dict[Key, dict[tuple[Key, Hashable], Candidate | Denial]] = defaultdict(dict)
        self._offered: dict[Key, dict[tuple[Key, Hashable], Candidate | Denial]] = {}

    def party(self, node: Node, vrf: str) -> Party:
        if known := self._parties.get((node, vrf)):
            return known
        members = self.quotient.members(node)
        name, token = members[0], self._tokens.setdefault(node, -len(self._tokens) - 1)
        router = self._routers.get(name)
        policy = router.policy if router else _NO_POLICY
        party = self._parties[node, vrf] = Party(
            node,
            vrf,
            token,
            router.asn(vrf) if router and name not in self._with_stand_ins else token,
            router.rules.get(vrf, USUAL_RULES) if router else USUAL_RULES,
            Subject(name, policy, *self.announced[1:]),
            router.doubt(vrf) if router else None,
            is_many=len(members) > 1,
            is_named=len(self.quotient.peers(node)) == 1,
            router_id=router.router_id(vrf) if router else 0,
            has_listeners=bool(
                self._feeds.of.get(Instance(name, vrf)) or (router and vrf in router.leaks)
            ),
        )
        self._by_token.setdefault(token, party)
        return party

    def settle(
        self,
        tunnels: Callable[[Party, Selection | None, Stake | None], Iterable[Offer]] | None = None,
    ) -> BgpOutcome:
        """`tunnels` gives what EVPN carries. Raises Asymmetric."""
        last_changed, rounds, waiting = dict[Key, int](), 0, dict.fromkeys(self._stakes)
        undecided: set[Node] = set()
        while waiting and rounds <= _SPARE_ROUNDS + 2 * len(last_changed):
            changed = [key for key in waiting if self._select(key) or not rounds]
            waiting = {}
            for key in changed:
                last_changed[key] = rounds
                party, selection = self.party(*key), self._selections.get(key)
                undecided.update(selection.undecided if selection else ())
                offers = [*self._over_sessions(party, selection), *self._leaks(party, selection)]
                offers += tunnels(party, selection, self._stakes.get(key)) if tunnels else ()
                waiting.update(self._deliver(key, offers))
            rounds += 1
        self._refuse_asymmetry(undecided if waiting else set())
        for key in (key for key, last in last_changed.items() if waiting and last > rounds // 2):
            name = self.party(*key).subject.switch
            doubt = Doubt(Unknown.UNSETTLED, name, bgp_source(key[1]))
            unsure = Candidate(Attributes(doubt=doubt, is_hearsay=True), Learned.BY_SESSION)
            self._selections[key] = Selection(unsure, (), doubt)
        return BgpOutcome(self._selections, self._inboxes)

    def _paths(self, key: Key, with_uncertain: bool = False) -> list[Candidate]:
        stake, offers = self._stakes.get(key), self._inboxes[key].values()
        paths = [
            p for p in offers if isinstance(p, Candidate) and (with_uncertain or not p.is_uncertain)
        ]
        return [*stake.paths, *paths] if stake else paths

    def _select(self, key: Key) -> bool:
        """Whether the choice has changed."""
        party, paths, before = self.party(*key), self._paths(key), self._selections.get(key)
        self._budget.spend(len(paths) // 4)
        if not paths:
            return self._selections.pop(key, None) is not None
        if party.subject.switch == BEYOND:
            found = Selection(OWN_DEFAULT, ())
        else:
            found = self._chooser.choose(party, paths)
            if self._is_unicast and party.vrf in self._routers[party.subject.switch].leaks:
                # FRR leaks every path, and not only the best.
                # It does not import its partner's route to a host that is on its own port.
                has_host = (stake := self._stakes.get(key)) and stake.has_host
                barred = (Learned.BY_LEAK, Learned.BY_EVPN) if has_host else (Learned.BY_LEAK,)
                own = tuple(path for path in paths if path.learned not in barred)
                found = found._replace(leakable=own)
        self._selections[key] = found
        if not before or (before.best, before.leakable) != (found.best, found.leakable):
            return True
        return (
            bool(party.rules.of(self._version).leaks_from)
            and before.leaked_rival != found.leaked_rival
        )

    def _deliver(self, sender: Key, offers: list[Offer]) -> dict[Key, None]:
        """Returns the receivers for which anything has changed."""
        self._budget.spend(len(offers) + 1)
        before = self._offered.get(sender, {})
        after = self._offered[sender] = {(to, way): what for to, way, what in offers}
        touched: dict[Key, None] = {}
        for (to, way), what in after.items():
            if (old := before.pop((to, way), None)) != what:
                self._inboxes[to][sender, way] = what
                if isinstance(what, Candidate) or isinstance(old, Candidate):
                    touched[to] = None
        for to, way in before:
            del self._inboxes[to][sender, way]
            touched[to] = None
        return touched

    def _over_sessions(self, sender: Party, selection: Selection | None) -> Iterator[Offer]:
        family, prefix = self.announced[:2]
        stake = self._stakes.get((sender.node, sender.vrf))
        is_default = self._is_unicast and prefix is not None and not prefix.length
        is_suppressed = bool(stake and stake.is_suppressed)
        leaving: dict[Feed, tuple[Attributes | Denial, tuple[str, ...]]] = {}
        for number, feed in self.quotient.partition.edges(sender.node[0]):
            if feed.near.vrf != sender.vrf or family not in feed.families:
                continue
            best = selection.best if selection else None
            if is_default and feed.families[family][0].sends_default:
                best = OWN_DEFAULT
            if not best:
                continue
            for node in self.quotient.nodes(number):
                receiver = self.party(node, feed.far.vrf)
                # Half of all offers are routes that go back the way they came.
                if not self._routers.watches_paths and comes_back(feed, family, best, receiver):
                    yield (node, receiver.vrf), feed, OWN_ASN
                    continue
                if feed not in leaving:
                    leaving[feed] = sent(feed, family, best, sender, is_suppressed)
                route, rule = leaving[feed]
                if isinstance(route, Denial):
                    yield (node, receiver.vrf), feed, route
                else:
                    arrival = self._arrival(feed, route, rule, sender, receiver)
                    yield (node, receiver.vrf), feed, arrival

    def _arrival(
        self, feed: Feed, route: Attributes, rule: tuple[str, ...], sender: Party, receiver: Party
    ) -> Candidate | Denial:
        if receiver.subject.switch == BEYOND:
            return Denial(StopReason.OWN_ROUTE) if route.is_hearsay else OWN_DEFAULT
        found = received(feed, self.announced.family, route, rule, sender, receiver)
        if isinstance(found, Denial) or found.route.is_hearsay:
            return found
        most = feed.families[self.announced.family][1].most_prefixes
        if most and most < len(self._routers.holders):
            source = (
                *bgp_source(receiver.vrf),
                "neighbor",
                "*",
                "address-family",
                self.announced.family,
                "prefix-limits",
            )
            found = found._replace(
                route=found.route.doubted(
                    Doubt(Unknown.UNMODELLED, receiver.subject.switch, source)
                )
            )
        return self._resolve(receiver, found)

    def _leaks(self, sender: Party, selection: Selection | None) -> Iterator[Offer]:
        if not (selection and selection.leakable):
            return
        stake = self._stakes.get((sender.node, sender.vrf))
        for vrf in self._routers[sender.subject.switch].leaks[sender.vrf]:
            receiver = self.party(sender.node, vrf)
            if sender.vrf in receiver.rules.of(self._version).leaks_from:
                for number, path in enumerate(selection.leakable):
                    found = leaked(path, sender, receiver, bool(stake and stake.is_suppressed))
                    yield (sender.node, vrf), number, found

    def _refuse_asymmetry(self, nodes: set[Node]) -> None:
        for selection in self._selections.values():
            nodes.update(selection.undecided)
        is_uncertain = False
        for key, inbox in list(self._inboxes.items()):
            if any(isinstance(path, Candidate) and path.is_uncertain for path in inbox.values()):
                level = best_paths(self._paths(key, True), self.party(*key).rules, self._version)
                if any(path.is_uncertain for path in level):
                    nodes.add(key[0])
                    is_uncertain = True
        if nodes or is_uncertain:
            raise Asymmetric(name for node in nodes for name in self.quotient.peers(node))
