"""Multipath, weights and BFD on BGP sessions, and the OSPF underlay of an iBGP fabric."""

from collections import Counter
from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.findings.phrases import listed, quoted
from fabricgen.linting.blame import fault_at, fault_of_omission
from fabricgen.linting.route_faults import uses_every_path
from fabricgen.linting.rule import Fault, rule
from fabricgen.linting.undefined_names import undefined_name_faults
from fabricgen.network.model import Network
from fabricgen.nvue.named_objects import NameGroup
from fabricgen.nvue.views.switch import Address, SwitchView
from fabricgen.site.model import RELEASE


@rule("bgp-multipath-strict", Severity.WARNING)
def multipath_strict(network: Network) -> Iterator[Fault]:
    """A switch has uplinks to different ASNs, and no `aspath-ignore`.

    BGP shares traffic only over paths through one neighboring AS, so the other uplinks idle.
    """
    views = network.views
    strict = {name for name, view in views.items() if not view.policy.ignores_aspath}
    for name in filter(strict.__contains__, network.topology.uplinks_by_device if strict else ()):
        view, uppers = views[name], views.keys() & network.topology.above(name)
        asns = {upper: asn for upper in sorted(uppers) if (asn := views[upper].routing.asn)}
        counts = Counter(asn for asn in asns.values() if asn != view.routing.asn)
        if len(counts) < 2 or not view.sessions.peerings or uses_every_path(network, name):
            continue
        message = f"{name} has uplinks to the ASNs {listed(sorted(counts))}, and uses only one."
        hint = f"turn `path-selection multipath aspath-ignore` on for {name}, or use one ASN above"
        # One spine that departs from the rest is one mistake, however many leaves it has.
        lone = [upper for upper, asn in asns.items() if counts[asn] == 1]
        blamed = lone[0] if len(lone) == 1 else name
        sources = [view.policy.ASPATH_IGNORE_SOURCE] * (blamed == name)
        switch = network.site.switches[blamed]
        yield fault_at(switch, message, hint, *sources, *view.routing.ASN_SOURCES)


@rule("bgp-weight-inbound", Severity.WARNING)
def weight_inbound(network: Network) -> Iterator[Fault]:
    """An inbound route map sets the link bandwidth.

    Weighted ECMP takes weights only from what a peer advertises, so this one has no effect.
    """
    for switch, view in network.switches():
        for use in (use for use in view.policy.weightings if use.is_inbound):
            message = f"{switch.name} applies the weights of {quoted(use.route_map)} inbound."
            hint = "apply it outbound, on the switch that originates the routes"
            yield fault_at(switch, message, hint, use.source)


@rule("bgp-weight-internal", Severity.WARNING)
def weight_internal(network: Network) -> Iterator[Fault]:
    """A route map sets the link bandwidth on an iBGP session.

    Cumulus Linux supports weighted ECMP with eBGP only.
    """
    for switch, view in network.switches():
        for use in (use for use in view.policy.weightings if use.is_internal):
            message = f"{switch.name} sets weights for {use.peer}, which is in its own AS."
            yield fault_at(switch, message, "remove the weights, or use eBGP", use.source)


@rule("bgp-bfd-profile-undefined", Severity.WARNING)
def bfd_profile_undefined(network: Network) -> Iterator[Fault]:
    """A BGP peer, a static route or an OSPF or PIM link names a BFD profile that does not exist.

    It does not get the timers that were meant.
    """
    return undefined_name_faults(network, NameGroup.BFD_PROFILE)


@rule("bgp-bfd-off", Severity.WARNING)
def bfd_off(network: Network) -> Iterator[Fault]:
    """A BGP peer or an OSPF link asks for BFD, and the switch does not run it.

    A dead neighbor is then noticed only when the protocol's own timer runs out.
    """
    for switch, view in network.switches():
        if not view.policy.has_bfd and (uses := view.policy.bfd_uses):
            message = f"{switch.name} uses the BFD profile {quoted(uses[0].profile)}, with BFD off."
            hint = "set `router bfd state enabled`"
            yield from fault_of_omission(
                switch, message, hint, view.policy.BFD_SOURCE, uses[0].source
            )


@rule("bgp-own-asn-filter", Severity.WARNING)
def own_asn_filter(network: Network) -> Iterator[Fault]:
    """On 5.17, `allow-my-asn` has a route map under the EVPN family.

    The apply is known to fail on that release.
    """
    for switch, view in network.switches():
        for source in view.policy.own_asn_filters() if switch.release.minor == 17 else ():
            message = f"{switch.name} runs 5.17, and has `allow-my-asn route-map` for EVPN."
            hint = "remove the route map, and filter in the inbound policy"
            yield fault_at(switch, message, hint, source, RELEASE)


def _unnumbered(view: SwitchView) -> Iterator[Address]:
    """The addresses that ports borrow from the loopback."""
    lent = {prefix for prefix in view.prefixes.get("lo", ()) if prefix.length == 32}
    return (each for each in view.addresses if each.prefix in lent and each.interface != "lo")


@rule("ip-ospf-not-point-to-point", Severity.ERROR)
def ospf_not_point_to_point(network: Network) -> Iterator[Fault]:
    """An unnumbered OSPF link is not point-to-point.

    On a broadcast link, which is the default, neighbors have to share a subnet.
    """
    for switch, view in network.switches():
        links = view.policy.ospf_interfaces
        for address in _unnumbered(view) if links else ():
            link = links.get(address.interface)
            if link and link.has_area and not link.is_point_to_point:
                message = f"{switch.name} {address.interface} is unnumbered but not point-to-point."
                hint = "set `router ospf network-type point-to-point` on it"
                yield from fault_of_omission(switch, message, hint, link.type_source, link.source)


@rule("ip-ospf-network-unnumbered", Severity.ERROR)
def ospf_network_unnumbered(network: Network) -> Iterator[Fault]:
    """An OSPF area's `network` takes in an unnumbered port.

    Unnumbered OSPF works only with the area set on the interface.
    """
    for switch, view in network.switches():
        for own in _unnumbered(view):
            for source in view.forwarding.ospf_networks_over(own.vrf, own.prefix.address):
                message = (
                    f"{switch.name} {own.interface} is unnumbered, and gets its OSPF area"
                    f" from `network {source[-1]}`."
                )
                hint = "remove this, and set `router ospf area` on each interface"
                yield fault_at(switch, message, hint, source)
