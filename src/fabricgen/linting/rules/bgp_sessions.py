"""Whether the two ends of each BGP session agree."""

from collections import Counter
from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.findings.positions import Origin, culprit
from fabricgen.linting.blame import if_whole
from fabricgen.linting.route_faults import survey
from fabricgen.linting.rule import Fault, rule, shared_by_rules, undo
from fabricgen.network.adjacencies import BreakReason, LinkEnd, Speaker
from fabricgen.network.attachments import POINT_TO_POINT
from fabricgen.network.families import Families
from fabricgen.network.model import Network
from fabricgen.network.outages import link_fault
from fabricgen.network.sessions import Unanswered
from fabricgen.network.underlay import is_routing_unknown
from fabricgen.nvue.views.routing import RoutingView
from fabricgen.nvue.views.session import EVPN, Peering
from fabricgen.site.model import Switch
from fabricgen.values.groups import grouped


def _blame(likely: Origin, *others: Origin) -> Origin:
    """What the evidence points at, unless an override has changed one of the others."""
    return culprit(likely, *(origin for origin in others if origin.rank > 1))


def _if_all_routing(network: Network, switch: Switch) -> str:
    """The guess behind a routing setting that a switch lacks, if its files hardly show any."""
    routing = switch.view.routing
    if is_routing_unknown(network.site, switch.name):
        return if_whole(switch) or f"{switch.name} has no routing that is set outside NVUE"
    return "" if routing.has_asn or routing.ospf_links else if_whole(switch)


@shared_by_rules
def _meant_by_unknown_peers(network: Network) -> dict[Speaker, Unanswered]:
    """For each unknown peer that looks like a typo, the session that it leaves unanswered."""
    sessions, meant = network.sessions, dict[Speaker, Unanswered]()
    by_switch = {
        own[0].switch: own
        for own in grouped(sessions.unknown_peers, lambda speaker: speaker.switch)
    }
    for waiting in (each for each in sessions.unanswered if each.speaker.peering.address):
        caller, router_id = waiting.speaker, waiting.speaker.switch.view.routing.router_id
        fitting = [
            s for s in by_switch.get(waiting.far, ()) if s not in meant and _is_called(s, caller)
        ]
        # An address that many switches name is more likely one whose config is not here.
        fitting.sort(
            key=lambda s: (s.peering.name != router_id, sessions.mentions[s.peering.address])
        )
        if fitting:
            meant[fitting[0]] = waiting
    return meant


def _is_called(speaker: Speaker, caller: Speaker) -> bool:
    own = speaker.source_addresses
    return not own or any(each.prefix.address == caller.peering.address for each in own)


@rule("bgp-neighbor-unowned", Severity.ERROR)
def neighbor_unowned(network: Network) -> Iterator[Fault]:
    """A neighbor's address is not that of the switch that it stands for.

    The session never comes up. An address that may be a router's outside the configs is listed
    as skipped instead.
    """
    sessions, meant = network.sessions, _meant_by_unknown_peers(network)
    for speaker in (speaker for speaker in sessions.unknown_peers if speaker.peering.terms.is_on):
        switch, peering = speaker
        cabled = (
            sessions.far_ends.get(LinkEnd(switch, own.interface))
            for own in speaker.source_addresses
        )
        if far := next(filter(None, cabled), None):
            yield _wrong_address(network, speaker, *far)
        elif speaker in meant:
            caller = meant[speaker].speaker
            interface = _calling_interface(caller)
            yield _wrong_address(network, speaker, caller.switch, interface)
        elif speaker.is_out_of_reach:
            message = f"{switch.name} has the neighbor {peering.name}, on none of its subnets."
            hint = "correct the address, or give the session `multihop-ttl`"
            origin = switch.origins.key(peering.source)
            guess = "that neighbor is meant to be on a link of this switch"
            yield Fault(origin, (switch.name,), message, hint, guess=guess)


def _calling_interface(caller: Speaker) -> str:
    """Where a session starts. If no subnet holds its neighbor, that is a port with none."""
    if own := caller.source_addresses:
        return own[0].interface
    view = caller.switch.view
    idle = (
        each.interface
        for each in (view.addresses if caller.is_out_of_reach else ())
        if 1 < each.prefix.size <= POINT_TO_POINT and each.interface not in view.routing_links
    )
    return next(idle, "lo")


def _wrong_address(network: Network, speaker: Speaker, far: Switch, interface: str) -> Fault:
    """Either the neighbor is mistyped, or the far end's address has moved away from it."""
    switch, peering = speaker
    theirs = next((own for own in far.view.addresses if own.interface == interface), None)
    ours = [
        own.prefix for own in speaker.source_addresses if own.prefix.holds(peering.address or 0)
    ]
    is_named_by_others = network.sessions.mentions[peering.address] > 1
    has_left_the_link = ours and not (theirs and ours[0].holds(theirs.prefix.address))
    origins = [
        switch.origins.key(peering.source),
        far.origins.of(theirs.source if theirs else far.view.interface_source(interface)),
    ]
    if is_named_by_others or has_left_the_link or far.view.routing.router_id == peering.name:
        origins.reverse()
    has = theirs.prefix if theirs else "no address"
    message = (
        f"{switch.name} has the neighbor {peering.name}, but {far.name} {interface} has {has}."
    )
    return Fault(_blame(*origins), (switch.name, far.name), message, "make the two agree")


@rule("bgp-no-session", Severity.ERROR)
def no_session(network: Network) -> Iterator[Fault]:
    """A session or OSPF is configured at one end only, or at neither end of a routed link.

    The link carries nothing, and neither does one whose neighbor is shut down. Waive the rule
    while a switch is being drained.
    """
    sessions, explained = network.sessions, set(_meant_by_unknown_peers(network).values())
    for (switch, peering), far, expected in (u for u in sessions.unanswered if u not in explained):
        is_up = peering.address or far.view.ports[expected.name.partition(".")[0]].up
        if peering.terms.is_on and is_up and not _lacks_bond(network, switch, peering.name):
            origin = culprit(far.origins.of(expected.source), switch.origins.key(peering.source))
            message = f"{far.name} has no neighbor {expected.name} to answer {switch.name}."
            cure = "widen its `listen-range`, or " * far.view.sessions.listens
            hint = undo(origin, f"{cure}configure both ends, or neither")
            yield Fault(origin, (far.name,), message, hint, guess=_if_all_routing(network, far))
    speakers = [speaker for speaker, _ in sessions.failing(BreakReason.NO_BGP)]
    # With every session off, a switch is cut off wherever its cables lead.
    for switch, view in network.switches() if network.site.is_read else ():
        if not any(peering.terms.is_on for peering in view.sessions.peerings):
            speakers += (Speaker(switch, peering) for peering in view.sessions.peerings)
    for speaker in speakers:
        origin, name = _switch_origin(*speaker), speaker.switch.name
        message = f"The BGP session of {speaker} is switched off."
        hint = undo(origin, "switch it on, or remove it at both ends")
        yield Fault(origin, (name,), message, hint, is_doubtful=network.site.is_read)
    ways = (way for link in sessions.other_links for way in (link, link[::-1]))
    yield from filter(None, (_idle_link(network, *way) for way in ways))


@rule("bgp-update-source", Severity.ERROR)
def update_source(network: Network) -> Iterator[Fault]:
    """Two neighbors name each other, and neither connects from the address that the other names.

    Without `update-source`, a switch connects from the address of the link that its route takes.
    The far end has no neighbor of that address, and refuses the connection.
    """
    pairs = [p for p in network.sessions.missourced if all(e.peering.terms.is_on for e in p)]
    counts = Counter(end.switch for pair in pairs for end in pair)
    # A switch that lacks the setting on several neighbors gets one finding.
    firsts: dict[Switch, Origin] = {}
    for pair in pairs:
        near, far = sorted(
            pair, key=lambda e: (not e.peering.terms.update_source, -counts[e.switch])
        )
        wanted = far.peering.name
        if given := near.peering.terms.update_source:
            origin, has = near.origin("update-source"), f"`update-source {given}`"
        else:
            origin = firsts.setdefault(near.switch, near.switch.origins.key(near.peering.source))
            has = "no `update-source`"
        message = f"{near} has {has}, and {far.switch.name} expects it to connect from {wanted}."
        is_lo = any(
            a.address == far.peering.address for a in near.switch.view.prefixes.get("lo", ())
        )
        hint = f"set `update-source {'lo' if is_lo else wanted}`, and likewise on its peer"
        yield Fault(origin, (near.switch.name, far.switch.name), message, hint)


def _switch_origin(switch: Switch, peering: Peering) -> Origin:
    everywhere = (*peering.source[:4], "state"), ("router", "bgp", "state")
    return switch.origins.of(*peering.sources("shutdown"), *peering.sources("state"), *everywhere)


def _lacks_bond(network: Network, switch: Switch, interface: str) -> bool:
    """Whether its cable is in a bond at one end only, which is reported as that."""
    switches, name = network.site.switches, interface.partition(".")[0]
    links = network.topology.links(switch.name) if network.site.is_read else ()
    faults = (
        link_fault(switches, each) for each in links if switch.view.logical(each.port) == name
    )
    return any(
        each and each.failure is BreakReason.LONE_BOND and not if_whole(each.near.switch)
        for each in faults
    )


def _idle_link(network: Network, near: LinkEnd, far: LinkEnd) -> Fault | None:
    (switch, name), view = near, near.switch.view
    # An area's `network` may take in a link that is meant for BGP.
    is_meant = far.interface in far.switch.view.routing.ospf_links or name not in view.routing_links
    if is_meant and far.runs_ospf and not near.runs_ospf and not _lacks_bond(network, *near):
        origin = switch.origins.of(*RoutingView.ospf_sources(name))
        message = f"{near} runs no OSPF, and its peer {far} does."
        hint = undo(origin, "put it in its peer's area")
        has_bgp = network.site.is_read and name in view.routing_links
        guess = "the link is not meant for BGP alone" * has_bgp or _if_all_routing(network, switch)
        return Fault(origin, (switch.name,), message, hint, guess=guess)
    # An existing fabric may keep a link spare, or route over it in ways that are not modelled.
    if network.site.is_read or name in view.routing_links or name in view.bridge_ports:
        return None
    origin = switch.origins.of(*RoutingView.peering_sources(name), *RoutingView.ospf_sources(name))
    return Fault(origin, (switch.name,), f"{near} runs no routing.", undo(origin))


@rule("bgp-asn-mismatch", Severity.ERROR)
def asn_mismatch(network: Network) -> Iterator[Fault]:
    """A neighbor's `remote-as` does not fit the ASN of the switch at the far end.

    The session is refused as it opens.
    """
    refused = network.sessions.failing(BreakReason.WRONG_ASN)
    refusals = Counter(far.switch for _, far in refused)
    peers = Counter(end.switch for pair in refused and network.sessions.matched for end in pair)
    for near, far in refused:
        terms, asn = near.peering.terms, far.peering.terms.own_asn
        origins = [near.origin("remote-as")]
        # A switch that all of its peers refuse has the wrong ASN itself.
        shunned = [end for end in (far, near) if 1 < refusals[end.switch] == peers[end.switch]]
        if terms.remote_as == "external" and not far.peering.terms.accepts(asn):
            shunned = [far, near]
        if shunned:
            shunned.sort(key=lambda end: end.switch.name)
            origins.insert(0, culprit(*map(Speaker.asn_origin, shunned)))
        origin = _blame(*origins, far.asn_origin(), near.asn_origin())
        asked = f"`remote-as {terms.remote_as}`" if terms.remote_as else "no `remote-as`"
        message = f"{near} in AS {terms.own_asn} has {asked}, and {far.switch.name} is in AS {asn}."
        hint = undo(origin, "correct the `remote-as` or the ASN")
        guess = "" if terms.remote_as else _if_all_routing(network, near.switch)
        yield Fault(origin, (near.switch.name, far.switch.name), message, hint, guess=guess)


@rule("bgp-family-mismatch", Severity.ERROR)
def family_mismatch(network: Network) -> Iterator[Fault]:
    """An address family is active at one end of a session only, or a VTEP has no EVPN session.

    The session comes up, and carries none of that family's routes. In existing configs, a family
    with no routes passes, and one whose routes have another way is a warning.
    """
    unequal = network.sessions.failing(BreakReason.FEWER_FAMILIES)
    losses = Families(network, survey(network)) if unequal and network.site.is_read else None
    for lacks, has in (pair for pair in unequal if all(e.peering.terms.remote_as for e in pair)):
        for family in losses.unsent(lacks, has) if losses else lacks.missing_families(has):
            origin = _blame(lacks.family_origin(family), has.family_origin(family))
            message = f"{has} has {family} active, but its peer {lacks} does not."
            devices = lacks.switch.name, has.switch.name
            is_spare = bool(losses and not losses.cuts_off(lacks, has, family))
            hint, slip = "activate it at both ends", (lacks.switch.name, lacks.peering.vrf, family)
            yield Fault(origin, devices, message, hint, is_doubtful=is_spare, slip=slip)
    for switch, view in network.switches():
        if not (view.routing.is_vtep and view.overlay.has_evpn):
            continue
        # A session that is shut down is reported as that.
        own = [each for each in view.sessions.peerings if each.vrf == "default"]
        if own and not any(EVPN in each.terms.families for each in own):
            origin = switch.origins.of(*own[0].family_sources(EVPN))
            message = f"{switch.name} is a VTEP, and none of its sessions has {EVPN} active."
            hint = "activate it on the fabric's peer group"
            guess, slip = _if_all_routing(network, switch), (switch.name, "default", EVPN)
            yield Fault(origin, (switch.name,), message, hint, guess=guess, slip=slip)


@rule("bgp-password-one-end", Severity.WARNING)
def password_at_one_end(network: Network) -> Iterator[Fault]:
    """A session has a password at one end only.

    TCP drops the other end's segments, so the session never opens. Two passwords are not
    compared, since switches store them encrypted and backups mask them.
    """
    pairs = network.sessions.failing(BreakReason.LONE_PASSWORD)
    counts = Counter(end.switch for pair in pairs for end in pair)
    for has, lacks in pairs:
        origin = culprit(has.origin("password"), lacks.origin("password"))
        # The switch that differs from more of its peers is the odd one.
        odd = max(has, lacks, key=lambda end: counts[end.switch])
        if network.site.is_read and counts[has.switch] != counts[lacks.switch]:
            origin = odd.origin("password")
        message = f"{has} has a password, and its peer {lacks} has none."
        devices = has.switch.name, lacks.switch.name
        yield Fault(
            origin, devices, message, "set it at both ends, or neither", slip=odd.switch.name
        )
