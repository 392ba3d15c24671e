"""Words for the routing model's answers, which lint, routes, trace and diff share."""

from typing import NamedTuple

from fabricgen.findings.positions import Origin
from fabricgen.network.routing.answers import MOST_STEPS, Doubt, Instance, Stop, StopReason, Unknown
from fabricgen.network.routing.places import Ending, EndingKind, InTunnel, OnLink
from fabricgen.nvue.tree import SNIPPETS, Path
from fabricgen.site.model import Site
from fabricgen.values.addresses import format_address

_POLICY_KINDS = {"route-map": "route map", "prefix-list": "prefix list"}


class Blame(NamedTuple):
    origin: Origin
    message: str  # One or more whole sentences.
    hint: str


def vrf_phrase(at: Instance) -> str:
    return at.switch if at.vrf == "default" else f"the VRF {at.vrf} on {at.switch}"


def doubt_phrase(doubt: Doubt) -> str:
    """A clause that can follow "because"."""
    reason, switch, source, position = doubt
    match reason:
        case Unknown.UNREAD_LINE:
            return (
                f"{position.file}:{position.line} was not read"
                if position
                else f"a line of {switch} was not read"
            )
        case Unknown.SECRET:
            place = f"{position.file}:{position.line}" if position else f"a line of {switch}"
            return f"{place} holds a secret"
        case Unknown.UNMODELLED if source[: len(SNIPPETS)] == SNIPPETS:
            return f"{switch} has a snippet for {source[-1]}"
        case Unknown.UNMODELLED | Unknown.DIVERTED:
            return f"the effect of `{' '.join(source)}` on {switch} is not known"
        case Unknown.UNSEEN_PEER if source[4:5] == ("neighbor",):
            return f"no config or cable shows what is behind the neighbor {source[5]} of {switch}"
        case Unknown.UNSEEN_PEER if source[:1] == ("interface",):
            return f"no config or cable shows all that is behind {source[1]} of {switch}"
        case Unknown.UNSEEN_PEER:
            return f"{switch} may have neighbors that no config or cable shows"
        case Unknown.UNSETTLED:
            return f"the routing policy around {switch} does not settle in one way"
        case Unknown.TOO_LARGE:
            return f"the routes take over {MOST_STEPS:,} steps to work out"
        case Unknown.SILENT_HOSTS:
            return f"{switch} has the aggregate {source[-1]} only once a host within it has spoken"
        case Unknown.SPARE_PATHS:
            return f"{switch} has more equal paths than `multipaths` allows, and picks some itself"
    return f"{rule_phrase(source)} on {switch} may or may not match the packet"


def rule_phrase(source: Path) -> str:
    """Of a route map, a prefix list or an ACL."""
    kind, *rest = source[2:] if source[:2] == ("router", "policy") else ("ACL", *source[1:])
    name = f"the {_POLICY_KINDS.get(kind, kind)} {rest[0]}" if any(rest) else "an ACL"
    return f"rule {rest[2]} of {name}" if len(rest) > 2 else name


def stop_blame(site: Site, stop: Stop, what: object) -> Blame:
    """`what` names the route, as in "10.0.0.1/32" or "the EVPN routes of leaf1"."""
    origins = site.switches[stop.at.switch].origins
    is_policy = stop.reason in (StopReason.DENIED, StopReason.UNMATCHED)
    origin = origins.of(*(stop.sources[:1] if is_policy else stop.sources))
    if is_policy:  # An override that binds a policy outranks the policy's own lines.
        origin = max(origin, origins.of(*stop.sources), key=lambda each: int(each.rank))
    message, hint = _policy_words(stop, what) if is_policy else _stop_words(stop, what)
    return Blame(origin, sentence(message), hint)


def sentence(text: str) -> str:
    """With a capital, unless it starts with a name or an address."""
    return (
        text[0].upper() + text[1:]
        if text.startswith(("the ", "rule ", "nothing ", "they "))
        else text
    )


def _policy_words(stop: Stop, what: object) -> tuple[str, str]:
    policies = [source for source in stop.sources if source[:2] == ("router", "policy")]
    if not stop.receiver:
        way = "from being advertised"
    elif stop.at == stop.receiver:
        way = f"from coming in from {vrf_phrase(stop.sender)}"
    else:
        is_export = any("to-evpn" in source for source in stop.sources)
        way = "out of EVPN" if is_export else f"from going to {vrf_phrase(stop.receiver)}"
    if not policies:
        return f"the AS path list of {stop.at.switch} keeps {what} {way}.", "change the list"
    first, last = policies[0], policies[-1]
    if first[-1] == "action":
        message = f"{rule_phrase(first)} on {stop.at.switch} keeps {what} {way}."
        return message, "narrow this rule, or put one before it that permits the route"
    policy = f"{rule_phrase(last[:4])} on {stop.at.switch}"
    message = f"{policy} keeps {what} {way}, since no rule permits it."
    if first[2] == "prefix-list":
        return message, f"add the route to the prefix list {first[3]}"
    return message, "add a rule that permits it; what no rule matches is denied"


def _stop_words(stop: Stop, what: object) -> tuple[str, str]:
    at, sender = vrf_phrase(stop.at), vrf_phrase(stop.sender)
    receiver = vrf_phrase(stop.receiver) if stop.receiver else ""
    ends = f"{stop.sender.switch} and {stop.receiver.switch if stop.receiver else ''}"
    family = "EVPN" if stop.is_evpn else "its address family"
    setting = next((source[-1] for source in stop.sources[-1:] if source), "")
    next_hop = format_address(stop.address) if stop.address else "its next hop"
    is_ospf = any("ospf" in source for source in stop.sources)
    session = "OSPF adjacency" if is_ospf else "session"
    return {
        StopReason.NOT_ADVERTISED: (
            f"{at} does not advertise {what}.",
            "put its interface in an OSPF area, or redistribute it"
            if is_ospf
            else "add a `network` for it, or redistribute it",
        ),
        StopReason.NOT_EXPORTED: (
            f"{at} does not export {what} to EVPN.",
            "enable `route-export to-evpn` in its address family",
        ),
        StopReason.NOT_IMPORTED: (
            f"{at} imports no route target that {sender} puts on {what}.",
            "give both the same route target",
        ),
        StopReason.NO_VNI: (f"{at} has no layer 3 VNI for {what}.", "give the VRF its VNI"),
        StopReason.EVPN_OFF: (f"{stop.at.switch} has EVPN or VXLAN off.", "enable both"),
        StopReason.BGP_OFF: (f"{stop.at.switch} does not run BGP, which EVPN needs.", "enable it"),
        StopReason.LOOPBACK_DOWN: (
            f"the loopback of {at}, which has {what}, is shut down.",
            "bring it up",
        ),
        StopReason.NOT_BRIDGED: (
            f"the session between {ends} would carry {what}, but no cable or VLAN joins its ends.",
            "check the cables, and the VLANs of each trunk between them",
        ),
        StopReason.SESSION_DOWN: (
            f"the {session} between {ends}, which would carry {what}, does not come up.",
            f"check `{setting}` at both ends",
        ),
        StopReason.SESSION_FILTERED: (
            f"An ACL stops the session between {ends}, which would carry {what}.",
            "permit the session before this rule",
        ),
        StopReason.SESSION_UNREACHABLE: (
            f"the session between {ends} would carry {what}, but its ends do not reach each other.",
            "advertise both ends' addresses, and check `multihop-ttl`",
        ),
        StopReason.LINK_DOWN: (
            f"the link between {ends}, which would carry {what}, is down.",
            "bring it up",
        ),
        StopReason.FAMILY_INACTIVE: (
            f"{at} does not have {family} active, so {what} cannot pass from {sender} to"
            f" {receiver}.",
            "enable the address family at both ends",
        ),
        StopReason.NEXT_HOP_UNRESOLVED: (
            f"{at} cannot use {what}, since it has no route to {next_hop}.",
            "advertise that address, or set `nexthop-setting self` on the sender",
        ),
        StopReason.COMMUNITY: (
            f"{at} does not pass {what} on to {receiver}, since a community forbids it.",
            "take out the `set community` that adds it",
        ),
        StopReason.SUPPRESSED: (
            f"{at} advertises only an aggregate in place of {what}.",
            "narrow the aggregate, or take out `summary-only`",
        ),
        StopReason.NOT_REFLECTED: (
            f"{at} learns {what} by iBGP, and does not reflect it to {receiver}.",
            "make one of the two neighbors a `route-reflector-client`",
        ),
        StopReason.OWN_ASN: (
            f"{at} drops {what}, since its own ASN is in the path.",
            f"enable `aspath allow-my-asn` for {family}, or give the switch an ASN of its own",
        ),
        StopReason.OWN_ROUTE: (
            f"{at} takes {what} for its own, by the router id, cluster id or VTEP address.",
            "give each switch its own",
        ),
        StopReason.NOT_PASSED_ON: (
            f"{sender} has {what} from another VRF or VTEP, and does not pass it on to {receiver}.",
            "import it from the VRF that it starts in",
        ),
    }[stop.reason]


def ending_phrase(ending: Ending, address: int) -> str:
    """A clause that says how the packets for an address end."""
    place, switch = ending.place, ending.switch
    goal = format_address(ending.vtep or address)
    goal = f"the VTEP {goal}" if ending.vtep else goal
    where = vrf_phrase(place) if isinstance(place, Instance) else switch
    link = str(place.local) if isinstance(place, OnLink) else switch
    neighbor = format_address(place.address) if isinstance(place, OnLink) else goal
    match ending.kind:
        case EndingKind.ARRIVES:
            return f"they arrive at {switch}"
        case EndingKind.LEAVES:
            return f"they leave by {link} for a router that has no config here"
        case EndingKind.NO_ROUTE:
            return f"{where} has no route to {goal}"
        case EndingKind.DISCARDED:
            kind = "aggregate" if "aggregate-route" in ending.source else "blackhole route"
            return f"the {kind} of {where} discards the packets for {goal}"
        case EndingKind.LOOPS:
            return f"the packets for {goal} go round in a loop through {where}"
        case EndingKind.FILTERED:
            return f"{rule_phrase(ending.source)} on {switch} drops the packets for {goal}"
        case EndingKind.NO_NEIGHBOR:
            return f"nothing that {link} leads to has {neighbor}"
    if isinstance(place, InTunnel):
        return f"{switch} has no VNI {place.vni}"
    return f"{link} gets no EVPN route from {ending.far}"
