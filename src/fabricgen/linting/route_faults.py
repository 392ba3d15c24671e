"""Turns a missing route into a fault, and says which other rules may have reported its cause."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator

from fabricgen.findings import Skipped
from fabricgen.findings.phrases import listed
from fabricgen.findings.positions import Origin
from fabricgen.linting.blame import if_whole
from fabricgen.linting.route_phrases import doubt_phrase, ending_phrase, sentence, stop_blame
from fabricgen.linting.rule import Fault, Suspicion, shared_by_rules
from fabricgen.network.model import Network
from fabricgen.network.routing.answers import Stop, StopReason
from fabricgen.network.survey.model import Survey
from fabricgen.network.survey.probes import Shortfall
from fabricgen.values.groups import grouped

_TOPICS = {
    "tunnels": "between VTEPs",
    "subnets": "to host subnets",
    "statics": "to static next hops",
    "all": "of the fabric",
}
# Each is a rule's id, or the start of several.
_OF_ANY = (
    *("nvue-undefined-name", "port-unknown"),
    *("ip-duplicate", "ip-subnet-overlap", "ip-gateway-without-address", "ip-vrf-"),
    *("evpn-vtep-", "evpn-duplicate-vtep", "evpn-default-vrf-vni", "bgp-no-asn"),
    *("mlag-pair-mismatch", "mlag-duplicate-identity", "system-duplicate-hostname"),
    *("ip-address-", "ip-route-refused", "bgp-policy-", "mlag-no-shared-address"),
    "host-gateway-missing",
)
_OF_LINKS = (
    *("bgp-no-session", "bgp-asn-mismatch", "bgp-neighbor-unowned", "bgp-update-source"),
    *("bgp-password-one-end", "bgp-port-not-routed", "bgp-internal-asn-differs", "ip-ospf-"),
    *("acl-blocks-bgp", "acl-blocks-ospf", "port-down", "port-speed-", "port-fec-mismatch"),
    *("port-bond-one-end", "port-lanes-", "mtu-neighbor-", "mtu-link-", "vlan-"),
    *("nvue-undefined-interface", "port-two-masters", "port-member-routed", "port-bond-empty"),
    *("bgp-no-remote-as", "bgp-neighbor-self", "bgp-source-unowned", "bgp-no-router-id"),
)
_OF_ASNS = ("bgp-duplicate-asn", "bgp-spine-asn-differs", "bgp-duplicate-router-id")
_OF_VNIS = ("evpn-target-", "evpn-vni-", "evpn-duplicate-vni", "evpn-tenants-joined")
_BY_REASON = {
    StopReason.FAMILY_INACTIVE: ("bgp-family-mismatch", "bgp-no-session"),
    StopReason.NOT_IMPORTED: _OF_VNIS,
    StopReason.NO_VNI: _OF_VNIS,
    StopReason.EVPN_OFF: _OF_VNIS,
    StopReason.BGP_OFF: ("bgp-no-session",),
    StopReason.LOOPBACK_DOWN: (),
}
_BY_REASON |= dict.fromkeys((StopReason.OWN_ASN, StopReason.OWN_ROUTE), _OF_ASNS)
_ALL = (*_OF_LINKS, *_OF_ASNS, *_OF_VNIS, "bgp-family-mismatch", "acl-blocks-vxlan")
# Someone has written these, or left them out, and may have meant it.
CHOICES = (
    StopReason.NOT_ADVERTISED,
    StopReason.DENIED,
    StopReason.UNMATCHED,
    StopReason.NOT_EXPORTED,
    StopReason.COMMUNITY,
    StopReason.SUPPRESSED,
)


@shared_by_rules
def survey(network: Network) -> Survey:
    return Survey(network, network.routing)


def uses_every_path(network: Network, switch: str) -> bool:
    """Whether the routes of existing configs show that, whatever the switch's role suggests."""
    if not (network.site.is_read and (found := survey(network)).is_conclusive):
        return False
    return all(each.at.switch != switch for each in found.bottlenecks)


def unknown_routes(network: Network) -> Iterator[Skipped]:
    """One line for each kind of doubt."""
    doubts = [(doubt, topic) for topic, own in survey(network).doubts.items() for doubt in own]
    for alike in grouped(doubts, lambda pair: pair[0].reason):
        topics = listed(dict.fromkeys(_TOPICS[topic] for _, topic in alike))
        yield Skipped(f"some of the routes {topics}", doubt_phrase(alike[0][0]))


def suspicion(stops: list[Stop], *ends: str, rules: tuple[str, ...] = ()) -> Suspicion:
    """The faults that can bring these stops about, on their switches or on `ends`."""
    switches = {*ends, *(at.switch for s in stops for at in (s.at, s.sender, s.receiver) if at)}
    found = {*_OF_ANY, *rules}
    for stop in stops:
        if stop.reason not in CHOICES:
            found.update(_BY_REASON.get(stop.reason, _ALL))
        elif stop.reason is StopReason.NOT_ADVERTISED:
            found.update(("ip-ospf-", "bgp-no-session"))  # The protocol is off.
    return Suspicion(tuple(found), frozenset(switches))


def _bridges_between(network: Network, stops: list[Stop]) -> list[str]:
    """The switches that may have to bridge a session whose link does not work."""
    reasons = StopReason.LINK_DOWN, StopReason.NOT_BRIDGED
    ends = (at for stop in stops if stop.reason in reasons for at in (stop.sender, stop.receiver))
    seen, switches = {at.switch for at in ends if at}, network.site.switches
    found = sorted(seen)
    for name in found:
        for link in network.topology.links(name):
            far = switches.get(link.far_device)
            if far and far.name not in seen and link.far_port in far.view.table.layer_2:
                seen.add(far.name)
                found.append(far.name)
    return found


def if_complete(network: Network, *switches: str) -> str:
    """The guess behind the routes of these switches, if a file may be only a part of a config."""
    site = network.site
    return if_whole(*(site.switches[name] for name in switches)) if site.is_read else ""


def unless_meant(network: Network, fault: Fault, guess: str) -> Fault:
    """A loss that someone may have wanted is a warning. On existing configs it says so."""
    return fault._replace(is_doubtful=True, guess=fault.guess or guess * network.site.is_read)


def one_for_each_cause(
    shortfalls: Iterable[Shortfall], fault_of: Callable[[Shortfall], Fault]
) -> Iterator[Fault]:
    """A cause shows between many pairs of switches, and the surest stands for them."""
    found: dict[Hashable, Fault] = {}
    for each in shortfalls:
        fault, stop = fault_of(each), each.stops[0] if each.stops else None
        # A switch that lacks one setting on several neighbors gets one finding.
        is_habit = stop and stop.reason not in CHOICES
        key = fault.devices, (stop.at, stop.reason) if stop and is_habit else fault.origin.position
        if key not in found or found[key].is_proven < fault.is_proven:
            found[key] = fault
    return iter(found.values())


def _marking(network: Network, found: Shortfall) -> tuple[str, Origin] | None:
    """The `set` of the goal or the sender that adds the community or ASN which stops a route."""
    stop, routers = found.stops[0], network.routing.routers
    if stop.reason is StopReason.COMMUNITY:
        key, words = "community", {"no-export", "no-advertise", "local-as"}
    elif stop.reason is StopReason.OWN_ASN:
        key, words = "as-path-prepend", {str(routers[stop.at.switch].asn(stop.at.vrf))}
    else:
        return None
    for router in (routers[found.goal.switch], routers[stop.sender.switch]):
        for route_map in router.view.route_policy.route_maps.values():
            for own in route_map.rules or ():
                if words.intersection(re.findall(r"[\w-]+", str(dict(own.sets).get(key)))):
                    source = (*route_map.source, "rule", str(own.number), "set", key)
                    return router.name, router.switch.origins.key(source)
    return None


def shortfall_fault(
    network: Network, found: Shortfall, effect: str, what: str, fallback: Origin
) -> Fault:
    """`effect` is a sentence, `what` names the route, and `fallback` is for no known cause."""
    site, ending, ends = network.site, found.ending, (found.source.switch, found.goal.switch)
    at, origin, hint = found.goal.switch, fallback, "join the two by BGP or OSPF"
    cause = "No session leads from one to the other."
    if found.stops:
        at = found.stops[0].at.switch
        origin, cause, hint = stop_blame(site, found.stops[0], what)
        if marked := _marking(network, found):
            (at, origin), hint = marked, "take this out, or keep it to other routes"
    elif ending and (ending.source or ending.switch != found.source.switch):
        cause = sentence(ending_phrase(ending, found.address)) + "."
        hint = "follow the route with `fabricgen routes --to`"
        if ending.source:
            at, origin = ending.switch, site.switches[ending.switch].origins.of(ending.source)
            hint = "narrow this, or remove it"
    is_known = bool(found.stops or (ending and ending.source))
    return Fault(
        origin,
        (at,),
        f"{effect} {cause}",
        hint,
        is_doubtful=not is_known,
        guess=if_complete(network, at, *ends),
        suspicion=suspicion(found.stops, at, *ends, *_bridges_between(network, found.stops))
        if is_known
        else Suspicion((*_OF_ANY, *_ALL), None),
    )
