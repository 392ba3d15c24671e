"""Addresses and subnets that collide. Each VRF of each fabric is a space of its own."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from itertools import chain, combinations, pairwise, product
from operator import attrgetter, itemgetter
from typing import NamedTuple

from fabricgen.findings import Severity
from fabricgen.findings.positions import Origin
from fabricgen.linting.rule import Fault, latecomers, rule, shared_by_rules, undo
from fabricgen.network.attachments import POINT_TO_POINT, HostInterface
from fabricgen.network.domains import LocalDomain, domain_of
from fabricgen.network.model import Network
from fabricgen.network.routing.answers import Instance
from fabricgen.network.topology import Plug
from fabricgen.network.underlay import is_routing_unknown
from fabricgen.site.model import Host, Switch
from fabricgen.site.origins import Path
from fabricgen.values.addresses import Prefix, format_address
from fabricgen.values.groups import grouped
from fabricgen.values.route_prefixes import RoutePrefix

_OF_ONE_FABRIC = ("default", "unassigned", "")
_LINK_LOCAL = Prefix.parse("169.254.0.0/16")


class _Holder(NamedTuple):
    device: Switch | Host
    interface: str
    prefix: Prefix
    fabric: str
    vrf: Hashable
    broadcast_domain: Hashable  # None on a routed port.
    anycast: bool
    source: Path

    def origin(self) -> Origin:
        return self.device.origins.of(self.source)

    def __str__(self) -> str:
        return f"{self.device.name} {self.interface}"

    def domain(self, is_read: bool) -> str:
        """An intent's tenant is one routing domain, whichever fabrics it is on."""
        return self.fabric if is_read or self.vrf in _OF_ONE_FABRIC else ""


@shared_by_rules
def _on_switches(network: Network) -> list[_Holder]:
    holders = []
    for switch, view in network.switches():
        vlans = {
            svi: network.domains[switch.name].broadcast_domain(domain_of(switch, svi))
            for svis in view.bridging.vlan_interfaces.values()
            for svi in svis
        }
        for name, prefix, vrf, anycast, source in view.addresses:
            domain = vlans.get(name)
            # All fabrics share the out-of-band network.
            fabric = "" if vrf == "mgmt" else switch.fabric
            holders.append(_Holder(switch, name, prefix, fabric, vrf, domain, anycast, source))
    return holders


def _on_host(each: HostInterface, prefix: Prefix) -> _Holder:
    name = each.interface.name
    source = ("address6" if prefix.version == 6 else "address", name)
    return _Holder(each.host, name, prefix, *each.network, False, source)


@shared_by_rules
def _sharing_an_address(network: Network) -> list[list[_Holder]]:
    """Groups of interfaces with one address in VRFs of one name, on whichever fabric."""
    on_switches = _on_switches(network)
    on_hosts = [
        (each, own) for each in network.attachments.interfaces for own in each.interface.addresses
    ]
    counts = Counter(holder.prefix.address for holder in on_switches)
    counts.update(own.address for _, own in on_hosts)
    holders = chain(
        (holder for holder in on_switches if counts[holder.prefix.address] > 1),
        (_on_host(each, own) for each, own in on_hosts if counts[own.address] > 1),
    )
    groups = grouped(holders, attrgetter("vrf", "prefix.address"))
    return [group for group in groups if len(group) > 1]


def _is_shared(*pair: _Holder) -> bool:
    """A further loopback address may be an anycast one, such as that of a PIM rendezvous point."""
    return all(
        isinstance(holder.device, Switch)
        and holder.interface == "lo"
        and len(holder.device.view.prefixes["lo"]) > 1
        and not _is_identity(holder)
        for holder in pair
    ) and (
        pair[0].anycast == pair[1].anycast
        or len({h.device.view.mlag.shared_address for h in pair if isinstance(h.device, Switch)})
        == 1
    )


def _is_identity(holder: _Holder) -> bool:
    """Whether other switches know a switch by this address."""
    if not isinstance(holder.device, Switch) or holder.interface != "lo":
        return False
    routing, others = holder.device.view.routing, holder.device.view.prefixes["lo"]
    is_only = not any(p != holder.prefix and p.version == holder.prefix.version for p in others)
    named = routing.router_id, routing.vtep_address
    return is_only or format_address(holder.prefix.address) in named


def _is_local(holder: _Holder) -> bool:
    """Whether an existing switch's address is known to its own rack alone."""
    if not isinstance(holder.device, Switch) or holder.anycast:
        return False
    view = holder.device.view
    if _LINK_LOCAL.holds(holder.prefix.address):
        return True
    return (
        bool(holder.broadcast_domain)
        and view.routing.is_vtep
        and not view.routing.svi_advertisements
    )


def _without_reuse(rivals: list[_Holder], racks: dict[object, Hashable]) -> Iterable[list[_Holder]]:
    if not all(map(_is_local, rivals)):
        return [rivals]
    return grouped(rivals, lambda holder: racks.get(holder.device, holder.device))


def _is_advertised(network: Network, holder: _Holder) -> bool:
    at = Instance(holder.device.name, str(holder.vrf))
    return network.routing.advertises(at, RoutePrefix.of(holder.prefix))


def _guess_if_met(network: Network, a: _Holder, b: _Holder) -> str | None:
    """What it takes for addresses of two existing switches to get in each other's way.

    None where they are private to their switches.
    """
    if not (network.site.is_read and isinstance(a.device, Switch) and isinstance(b.device, Switch)):
        return ""
    if a.device is b.device or (a.vrf == "mgmt" and a.prefix.address == b.prefix.address):
        return ""
    is_one_vlan = a.broadcast_domain is not None and a.broadcast_domain == b.broadcast_domain
    is_one_rack = any(a.device in own and b.device in own for own in network.redundant_sets)
    is_cabled = network.topology.far_ends.get(Plug(a.device.name, a.interface))
    if is_one_vlan or is_one_rack or is_cabled == (b.device.name, b.interface):
        return ""
    if _is_identity(a) or _is_identity(b):
        return ""
    if a.interface == b.interface == a.vrf:
        return "it is no anycast address"
    advertised = [_is_advertised(network, holder) for holder in (a, b)]
    if all(advertised):
        return "" if a.prefix.subnet == b.prefix.subnet else "the wider has hosts in the narrower"
    is_private = not any(advertised) and not any(_may_reach_out(network, h) for h in (a, b))
    return None if is_private else "the two are meant to reach each other"


def _may_reach_out(network: Network, holder: _Holder) -> bool:
    """Whether another switch may see a subnet that is not advertised."""
    switch, name = network.site.switches[holder.device.name], holder.interface
    if is_routing_unknown(network.site, switch.name) or name in switch.view.routing_links:
        return True
    local = domain_of(switch, name)
    # A switch that routes to the others may still have a trunk to one of them.
    ports = switch.view.bridging.ports.values() if local.vlan else ()
    return holder.vrf == "mgmt" or any(
        len(own.vlans) > 1 and local.vlan in own.vlans for own in ports
    )


@rule("ip-duplicate", Severity.ERROR)
def duplicate(network: Network) -> Iterator[Fault]:
    """Two devices have one address in one VRF.

    Traffic for either goes to whichever answered last. Anycast gateways are meant to share one.
    In an intent, a tenant's VRF is one on all fabrics. In existing configs, racks may reuse the
    link-local addresses of a peer link, and those of a VTEP's VLAN interfaces unless
    `svi-ip` advertises them. They may also reuse a subnet that neither advertises.
    """
    is_read = network.site.is_read
    racks: dict[object, Hashable] = {
        leaf: rack for rack in (network.redundant_sets if is_read else ()) for leaf in rack
    }
    for group in _sharing_an_address(network):
        by_fabric = grouped(group, lambda holder: holder.domain(is_read))
        if is_read:
            by_fabric = [rack for each in by_fabric for rack in _without_reuse(each, racks)]
        for rivals in by_fabric:
            if all(holder.anycast for holder in rivals):
                continue
            for late, first in latecomers(rivals, _Holder.origin):
                # A switch may lend its loopback to its own unnumbered ports.
                is_own = late.device is first.device and late.anycast == first.anycast
                is_lent = is_own and late.prefix.size == 1
                if not (is_lent or (late.anycast and first.anycast) or _is_shared(late, first)):
                    yield from _duplicate(network, late, first)


def _duplicate(network: Network, late: _Holder, first: _Holder) -> Iterator[Fault]:
    message = f"{late} has the address {format_address(late.prefix.address)}, and so has {first}."
    origin, names = late.origin(), (late.device.name, first.device.name)
    hint = f"{undo(origin)}, or choose a free address"
    if late.fabric != first.fabric:
        hint = "give each fabric pools and peer links of its own"
    elif network.site.is_read and (source := _advertised_svi(network, late, first)):
        origin, hint = source, "remove `svi-ip`, or give each leaf an address of its own"
        message += " `svi-ip` advertises it to the other VTEPs."
    guess = _guess_if_met(network, late, first)
    if isinstance(late.device, Host) and not late.fabric:
        guess = "the two are on one network"
    if guess is not None:
        yield Fault(origin, names, message, hint, guess=guess)


def _advertised_svi(network: Network, *pair: _Holder) -> Origin | None:
    """The `svi-ip` without which the VTEPs of two racks could share this address."""
    switches = [h.device for h in pair if isinstance(h.device, Switch) and h.broadcast_domain]
    if len(switches) < 2 or any(holder.anycast for holder in pair):
        return None
    if any({*switches} <= {*own} for own in network.redundant_sets):
        return None
    found = (s.origins.of(source) for s in switches for source in s.view.routing.svi_advertisements)
    return next(found, None) if all(s.view.routing.is_vtep for s in switches) else None


def _overlap(*pair: _Holder) -> Fault:
    late, first = next(latecomers(list(pair), _Holder.origin))
    message = f"{late.prefix.subnet} on {late} overlaps {first.prefix.subnet} on {first}."
    return Fault(late.origin(), (late.device.name,), message, "use subnets that do not overlap")


@rule("ip-subnet-overlap", Severity.ERROR)
def subnet_overlap(network: Network) -> Iterator[Fault]:
    """Two networks overlap, within a VRF or on a host that is in both.

    Part of one is then routed to the other.
    """
    for space in grouped(_on_switches(network), attrgetter("fabric", "vrf")):
        subnets = [(holder.prefix.first, holder.prefix.length) for holder in space]
        widest, end = space[0], -1
        for (first, _), holder in sorted(zip(subnets, space, strict=True), key=itemgetter(0)):
            if first > end:
                widest, end = holder, holder.prefix.last
            # NVIDIA's own designs take a VRF's loopback from one of its subnets.
            elif not _same_link(network, widest, holder) and not (
                network.site.is_read and holder.prefix.size == 1
            ):
                guess = _guess_if_two_links(network, widest, holder)
                yield from [] if guess is None else [_overlap(widest, holder)._replace(guess=guess)]
    for attached in grouped(network.attachments.interfaces, lambda each: each.host):
        networks = list(grouped(attached, attrgetter("interface.fabric", "broadcast_domain")))
        reached = [_reached_through(same[0]) for same in networks] if len(networks) > 1 else []
        # A trunk can carry hundreds of networks, which are too many to try pair by pair.
        spans = sorted((own.prefix.first, own.prefix.last) for each in reached for own in each)
        if any(first <= last for (_, last), (first, _) in pairwise(spans)):
            for pair in combinations(reached, 2):
                yield from (
                    _overlap(a, b) for a, b in product(*pair) if a.prefix.overlaps(b.prefix)
                )


def _guess_if_two_links(network: Network, a: _Holder, b: _Holder) -> str | None:
    """A cable that no file shows may make one link of two interfaces."""
    guess = _guess_if_met(network, a, b)
    if guess != "" or not network.site.is_read or a.device is b.device:
        return guess
    if a.prefix.subnet == b.prefix.subnet and all(_is_open(network, each) for each in (a, b)):
        return "no cable joins the two"
    return ""


def _is_open(network: Network, holder: _Holder) -> bool:
    switch = network.site.switches[holder.device.name]
    local, domains = domain_of(switch, holder.interface), network.domains[switch.name]
    return not domains.vni(local) and domains.has_uncabled_port(local) if local.vlan else True


def _enters_bridge(network: Network, holder: _Holder) -> bool:
    """Whether a routed port or subinterface leads into a bridge, for all that is known."""
    wiring, views = network.segments.wiring, network.views
    outlets = wiring.outlets(LocalDomain(holder.device.name, interface=holder.interface))
    ports = [each.port for each in outlets]
    cabled = network.topology.ports(holder.device.name)
    if network.site.is_read and ports and not any(port in cabled for port in ports):
        return True
    links = filter(None, (wiring.link_at(holder.device.name, port) for port in ports))
    return any(
        not (far := views.get(link.far_device)) or far.logical(link.far_port) in far.bridging.ports
        for link in links
    )


def _same_link(network: Network, a: _Holder, b: _Holder) -> bool:
    if a.device is b.device and a.interface == b.interface:
        return True  # A secondary address.
    routed = [holder for holder in (a, b) if holder.broadcast_domain is None]
    if len(routed) == 1 and a.device is not b.device and a.prefix.subnet == b.prefix.subnet:
        return _enters_bridge(network, routed[0])
    if a.broadcast_domain is not None or b.broadcast_domain is not None:
        # One VLAN and subnet under two VNIs is reported as that.
        return a.broadcast_domain == b.broadcast_domain or (
            a.interface == b.interface and a.prefix.subnet == b.prefix.subnet
        )
    # Routed ports with the very same subnet are taken for the two ends of a cable.
    return a.prefix.subnet == b.prefix.subnet and (
        a.device is not b.device or a.prefix.length == 32
    )


def _reached_through(each: HostInterface) -> list[_Holder]:
    interface = each.interface
    # Only a rail's routes count. Another network's may well span them, and lose to the longer.
    own = interface.address
    is_rail = each.attachments and (each.roce or (own and own.size <= POINT_TO_POINT))
    routes = (
        r.to for r in interface.routes if r.to.length and (is_rail or r.to == each.broadcast_domain)
    )
    prefixes = [own, *routes]
    widest = min(filter(None, prefixes), key=lambda prefix: prefix.length, default=None)
    ipv6 = interface.ipv6.address if interface.ipv6 else None
    return [_on_host(each, prefix) for prefix in (widest, ipv6) if prefix]


@rule("ip-reused", Severity.WARNING)
def reused(network: Network) -> Iterator[Fault]:
    """Two fabrics use the same address.

    They work while they are apart, but logs and monitoring cannot tell the devices apart, and
    the fabrics can never be joined.
    """
    for group in _sharing_an_address(network):
        for late, first in latecomers([h for h in group if not h.anycast], _Holder.origin):
            if late.domain(network.site.is_read) != first.domain(network.site.is_read):
                address = format_address(late.prefix.address)
                message = (
                    f"{late} has the address {address}, and so has {first} in `{first.fabric}`."
                )
                hint = "give each fabric pools of its own"
                yield Fault(late.origin(), (late.device.name,), message, hint)
