"""Matches each BGP neighbor and OSPF interface with the one that answers it on another switch."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from fabricgen.network.adjacencies import (
    BreakReason,
    LinkEnd,
    Speaker,
    facing_interfaces,
    session_failures,
)
from fabricgen.network.attachments import POINT_TO_POINT
from fabricgen.network.lans import Lan, lans_of, mistagged, routing_vlan_interfaces
from fabricgen.network.redundancy import Pair
from fabricgen.network.topology import Topology
from fabricgen.network.wiring import Wiring
from fabricgen.nvue.views.session import Peering, Terms
from fabricgen.nvue.views.switch import Address
from fabricgen.site.model import Site, Switch
from fabricgen.values.names import natural_order

Session = tuple[Speaker, Speaker]
Neighbors = tuple[LinkEnd, LinkEnd]
_Facing = tuple[Switch, str, Switch, str]


class Unanswered(NamedTuple):
    """A neighbor, and the switch at its far end, which lacks the neighbor `expected`."""

    speaker: Speaker
    far: Switch
    expected: Peering


class Sessions:
    def __init__(self, site: Site, topology: Topology, wiring: Wiring, pairs: list[Pair]) -> None:
        self._site, self._topology, self._wiring = site, topology, wiring
        # Every pair of neighbors that name each other, whether or not the session comes up.
        # Two numbered neighbors are there twice, once from each end.
        self.answered: list[tuple[Switch, Peering, Switch, Peering]] = []
        self.unanswered: list[Unanswered] = []
        self.missourced: list[Session] = []  # Neither end connects from the address it is known by.
        self.unknown_peers: list[Speaker] = []  # Neighbors whose address no switch has.
        self.crowded: list[Speaker] = []  # Unnumbered neighbors that several switches may answer.
        self.other_links: list[Neighbors] = []  # Those with no unnumbered BGP.
        self.mistagged: list[Neighbors] = []  # They are meant for each other, and differ in tags.
        self.lans: list[Lan] = []  # Those on which BGP or OSPF runs.
        self._tagged: list[Neighbors] = []  # The subinterfaces that face each other on a cable.
        self._match_unnumbered()
        self._match_numbered()
        # A pair's peer links face each other even where no list of cables says so. No route is
        # computed over these sessions, since nothing else is known of such a link.
        self._assumed = [each for pair in pairs for each in self._over_peer_link(*pair)]

    def _over_peer_link(
        self, a: Switch, b: Switch
    ) -> Iterator[tuple[Switch, Peering, Switch, Peering]]:
        ports = [
            [port for port, bond in leaf.view.bonds.items() if leaf.view.kind(bond) == "peerlink"]
            for leaf in (a, b)
        ]
        plugs = ((leaf.name, port) for leaf, own in zip((a, b), ports, strict=True) for port in own)
        if not all(ports) or any(self._topology.cable_at(*plug) for plug in plugs):
            return
        for x, y in facing_interfaces(a, ports[0][0], b, ports[1][0]):
            near, far = LinkEnd(a, x), LinkEnd(b, y)
            if near.unnumbered and far.unnumbered:
                yield (*near.unnumbered, *far.unnumbered)
            for end, other in ((near, far), (far, near)):
                is_deaf = not (other.is_routing or other.switch.view.sessions.listens)
                if (speaker := end.unnumbered) and is_deaf:
                    expected = speaker.peering._replace(name=other.interface)
                    self.unanswered.append(Unanswered(speaker, other.switch, expected))

    def failing(self, failure: BreakReason) -> list[Session]:
        """The sessions that have this failure, each with the end at fault first."""
        if failure not in self._failures:
            return []
        ways = (way for pair in self.matched for way in (pair, pair[::-1]))
        return [
            (a, b) for a, b in ways if failure in session_failures(a.peering.terms, b.peering.terms)
        ]

    @cached_property
    def _failures(self) -> set[BreakReason]:
        """Most sessions share their terms, so a sound fabric is soon seen to have none."""
        judged = chain(self.answered, self._assumed)
        terms = {(id(a.terms), id(b.terms)): (a.terms, b.terms) for _, a, _, b in judged}
        unlike = {(a, b) for pair in terms.values() for a, b in (pair, pair[::-1])}
        return {failure for a, b in unlike for failure in session_failures(a, b)}

    @cached_property
    def matched(self) -> list[Session]:
        """One stands for all those between two switches that have the same terms."""
        found: dict[tuple[Switch, Terms, Switch, Terms], Session] = {}
        for a, ours, b, theirs in chain(self.answered, self._assumed):
            key = a, ours.terms, b, theirs.terms
            is_known = key in found or (b, theirs.terms, a, ours.terms) in found
            if not (is_known or ours.terms.lacks_group or theirs.terms.lacks_group):
                found[key] = Speaker(a, ours), Speaker(b, theirs)
        return list(found.values())

    @cached_property
    def outside(self) -> list[Speaker]:
        """The neighbors that are surely devices with no config, by their address or their cable."""
        switches, found = self._site.switches, list(self.unknown_peers)
        for near, far in self._topology.far_ends.items():
            if (switch := switches.get(near.device)) and far.device not in switches:
                found += filter(None, [LinkEnd(switch, switch.view.logical(near.port)).unnumbered])
        return found

    @cached_property
    def open_ended(self) -> list[Speaker]:
        """The unnumbered neighbors that may be devices with no config, as no cable is listed."""
        known = {end for each in (*self.answered, *self._assumed) for end in (each[:2], each[2:])}
        known.update(each.speaker for each in self.unanswered)
        return [
            Speaker(switch, peering)
            for switch in self._site.switches.values()
            for name, peering in switch.view.sessions.unnumbered.items()
            if (switch, peering) not in known
            and not self._topology.cable_at(switch.name, name.partition(".")[0])
        ]

    @cached_property
    def in_touch(self) -> set[Switch]:
        """The switches that have a session with another, whether or not it comes up."""
        return {switch for a, _, b, _ in self.answered for switch in (a, b)}

    @cached_property
    def answers(self) -> dict[tuple[Switch, Peering], Peering]:
        """For each neighbor that is answered, the one that answers it."""
        found = {}
        for a, ours, b, theirs in self.answered:
            found[a, ours], found[b, theirs] = theirs, ours
        return found

    @cached_property
    def far_ends(self) -> dict[LinkEnd, LinkEnd]:
        """What each end of `other_links` faces."""
        return {near: far for link in self.other_links for near, far in (link, link[::-1])}

    def ospf_neighbors(self) -> Iterator[Neighbors]:
        """The ends of `other_links`, and the OSPF routers that share a subnet on a wider LAN."""
        yield from self.other_links
        for lan in (lan for lan in self.lans if not lan.is_link):
            yield from lan.ospf_neighbors()

    @cached_property
    def over_vlans(self) -> list[Neighbors]:
        """The BGP and OSPF neighbors that meet on a subinterface or through a bridge."""
        found = list(self._tagged)
        for lan in self.lans:
            found += [(lan.routers[0], lan.routers[1])] if lan.is_link else lan.ospf_neighbors()
            found += () if lan.is_link else lan.bgp_neighbors()
        return [
            pair
            for pair in dict.fromkeys(found)
            if any(end.is_routing for end in pair)
            and all(end.switch.view.is_routed(end.interface) for end in pair)
        ]

    def lone_ospf_links(self) -> Iterator[LinkEnd]:
        """The point-to-point OSPF interfaces that no known switch faces."""
        met = {end for pair in (*self.ospf_neighbors(), *self.mistagged) for end in pair}
        for switch in self._site.switches.values():
            for name in sorted(switch.view.routing.ospf_links, key=natural_order):
                subnets = switch.view.prefixes.get(name, ())
                is_link = any(1 < own.size <= POINT_TO_POINT for own in subnets)
                if is_link and (switch, name) not in met:
                    yield LinkEnd(switch, name)

    def _links(self) -> Iterator[_Facing]:
        """The pairs of interfaces that face each other and nothing else."""
        switches = self._site.switches
        layered = {
            switch: switch.view.table.layer_2.union(switch.view.table.subinterfaces)
            for switch in switches.values()
        }
        # Routed interfaces whose cable leads into a bridge, each with the port there.
        entering: dict[LinkEnd, LinkEnd] = {}
        for cable in self._topology.switch_cables:
            a, b = switches.get(cable.a_device), switches.get(cable.b_device)
            if not (a and b):
                continue
            if cable.a_port in layered[a] or cable.b_port in layered[b]:
                yield from self._on_cable(a, cable.a_port, b, cable.b_port, entering)
            else:
                yield a, cable.a_port, b, cable.b_port
        ends = (*entering, *routing_vlan_interfaces(self._site))
        lans = lans_of(self._site, self._wiring, ends)
        self.lans = list({id(lan): lan for lan in lans.values()}.values())
        for lan in self.lans:
            speakers = [end for end in lan.routers if end.unnumbered]
            if lan.is_link or len(speakers) == 2:
                near, far = lan.routers if lan.is_link else speakers
                yield (*near, *far)
            elif len(speakers) > 2:
                self.crowded += filter(None, (end.unnumbered for end in speakers))
        for near, far in entering.items():
            # If the far switch routes that VLAN, it is the trunk that is at fault.
            is_routed = near.switch.view.tag(near.interface) in far.switch.view.svis
            if lans[near].is_closed and lans[near].routers == [near] and not is_routed:
                yield (*near, *far)

    def _on_cable(
        self, a: Switch, port: str, b: Switch, far_port: str, entering: dict[LinkEnd, LinkEnd]
    ) -> Iterator[_Facing]:
        pairs = [(LinkEnd(a, x), LinkEnd(b, y)) for x, y in facing_interfaces(a, port, b, far_port)]
        crossed = list(mistagged(pairs)) if len(pairs) > 1 else []
        self.mistagged += crossed
        for near, far in pairs:
            if any(near in pair or far in pair for pair in crossed):
                continue
            for end, other in ((near, far), (far, near)):
                if other.is_bridged and not (end.is_bridged or other.is_routing) and end.is_routing:
                    entering[end] = other
                    break
            else:
                self._tagged += [(near, far)] * ("." in near.interface)
                yield (*near, *far)

    def _match_unnumbered(self) -> None:
        unnumbered = {s: s.view.sessions.unnumbered for s in self._site.switches.values()}
        for a, near, b, far in self._links():
            ours, theirs = unnumbered[a].get(near), unnumbered[b].get(far)
            if ours and theirs:
                self.answered.append((a, ours, b, theirs))
            elif ours and far not in b.view.routing_links:
                self._await(Speaker(a, ours), LinkEnd(b, far))
            elif theirs and near not in a.view.routing_links:
                self._await(Speaker(b, theirs), LinkEnd(a, near))
            else:
                self.other_links.append((LinkEnd(a, near), LinkEnd(b, far)))

    def _await(self, speaker: Speaker, far: LinkEnd) -> None:
        """The far end does not name an unnumbered neighbor, but may listen for it."""
        if answer := far.listener_for(speaker):
            self.answered.append((*speaker, *answer))
        else:
            expected = speaker.peering._replace(name=far.interface)
            self.unanswered.append(Unanswered(speaker, far.switch, expected))

    def _match_numbered(self) -> None:
        switches = self._site.switches.values()
        speakers = [Speaker(s, peering) for s in switches for peering in s.view.sessions.numbered]
        self.mentions = Counter(speaker.peering.address for speaker in speakers)
        owners: dict[int | None, list[tuple[Switch, Address]]] = defaultdict(list)
        for switch in switches if speakers else ():
            for own in switch.view.addresses:
                if own.prefix.address in self.mentions:
                    owners[own.prefix.address].append((switch, own))
        waiting: dict[Speaker, tuple[Switch, Address]] = {}
        for speaker in speakers:
            (switch, peering), holders = speaker, owners[speaker.peering.address]
            targets = [
                (far, own)
                for far, own in holders
                if far is not switch and far.fabric == switch.fabric
                # Tenants may reuse addresses, but a link can join VRFs of different names.
                if own.vrf == peering.vrf or len(holders) == 1
            ]
            if not targets:
                self.unknown_peers.append(speaker)
            elif answer := next(filter(None, (speaker.answer_at(*each) for each in targets)), None):
                self.answered.append((*speaker, *answer))
            else:
                waiting[speaker] = targets[0]
        self._match_by_routes(waiting)

    def _match_by_routes(self, waiting: dict[Speaker, tuple[Switch, Address]]) -> None:
        """Neighbors that name each other's switch, though no setting picks those addresses."""
        calls = {
            (speaker.switch, speaker.peering.vrf, far, target.vrf, target.prefix.version): speaker
            for speaker, (far, target) in waiting.items()
            if target.is_loopback
            or not speaker.source_addresses
            or speaker.peering.terms.update_source
        }
        indirect, seen = set(calls.values()), set[Speaker]()
        for speaker, (far, target) in waiting.items():
            switch, peering = speaker
            answer = calls.get((far, target.vrf, switch, peering.vrf, target.prefix.version))
            if not (answer and speaker in indirect):
                source = next(iter(speaker.source_addresses), None)
                name = source.text if source else switch.name
                expected = peering._replace(vrf=target.vrf, name=name)
                self.unanswered.append(Unanswered(speaker, far, expected))
            elif speaker.may_connect_from(waiting[answer][1]) or answer.may_connect_from(target):
                self.answered.append((*speaker, *answer))
            elif answer not in seen:
                seen.add(speaker)
                self.missourced.append((speaker, answer))
