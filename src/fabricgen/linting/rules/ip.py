"""Addresses and subnets that collide. Each VRF of each fabric is a space of its own."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from itertools import chain, combinations, pairwise, product
from operator import attrgetter, itemgetter

from fabricgen.findings import Severity
from fabricgen.findings.positions import Origin
from fabricgen.linting.rule import Fault, latecomers, rule, shared_by_rules, undo
from fabricgen.network.attachments import POINT_TO_POINT, HostInterface
from fabricgen.network.holders import (
    Contact,
    Holder,
    address_contact,
    are_anycast,
    is_astray,
    is_borrowed,
    is_home,
    is_local,
    on_host,
    on_switches,
    same_link,
    subnet_contact,
)
from fabricgen.network.model import Network
from fabricgen.site.model import Host, Switch
from fabricgen.values.addresses import format_address
from fabricgen.values.groups import grouped

_GUESSES = {
    Contact.SURE: "",
    Contact.UNADVERTISED: "the two are meant to reach each other",
    Contact.ANYCAST: "it is no anycast address",
    Contact.NESTED: "the wider subnet has hosts in the narrower",
    Contact.UNCABLED: "no cable joins the two",
}
_on_switches = shared_by_rules(on_switches)


@shared_by_rules
def _sharing_an_address(network: Network) -> list[list[Holder]]:
    """Groups of interfaces with one address in VRFs of one name, on whichever fabric."""
    of_switches = _on_switches(network)
    on_hosts = [
        (each, own) for each in network.attachments.interfaces for own in each.interface.addresses
    ]
    counts = Counter(holder.prefix.address for holder in of_switches)
    counts.update(own.address for _, own in on_hosts)
    holders = chain(
        (holder for holder in of_switches if counts[holder.prefix.address] > 1),
        (on_host(each, own) for each, own in on_hosts if counts[own.address] > 1),
    )
    groups = grouped(holders, attrgetter("vrf", "prefix.address"))
    return [group for group in groups if len(group) > 1]


def _without_reuse(rivals: list[Holder], racks: dict[object, Hashable]) -> Iterable[list[Holder]]:
    if not all(map(is_local, rivals)):
        return [rivals]
    return grouped(rivals, lambda holder: racks.get(holder.device, holder.device))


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
            for late, first in _late_holders(network, rivals):
                is_own = late.device is first.device and late.anycast == first.anycast
                is_lent = is_own and late.prefix.size == 1
                if not (is_lent or (late.anycast and first.anycast) or are_anycast(late, first)):
                    slip = late.device.name, late.prefix.address
                    yield from (f._replace(slip=slip) for f in _duplicate(network, late, first))


def _late_holders(network: Network, rivals: list[Holder]) -> Iterator[tuple[Holder, Holder]]:
    """An existing switch's router id says whose an address is, or else the far end of a link."""
    own = [holder for holder in rivals if not is_borrowed(holder)]
    if not network.site.is_read:
        return latecomers(own, Holder.origin)
    if any(map(is_home, own)):
        return latecomers(own, Holder.origin, is_home)
    return latecomers(own, Holder.origin, lambda holder: not is_astray(network, holder))


def _duplicate(network: Network, late: Holder, first: Holder) -> Iterator[Fault]:
    message = f"{late} has the address {format_address(late.prefix.address)}, and so has {first}."
    origin, names = late.origin(), (late.device.name, first.device.name)
    hint = f"{undo(origin)}, or choose a free address"
    if late.fabric != first.fabric:
        hint = "give each fabric pools and peer links of its own"
    elif network.site.is_read and (source := _advertised_svi(network, late, first)):
        origin, hint = source, "remove `svi-ip`, or give each leaf an address of its own"
        message += " `svi-ip` advertises it to the other VTEPs."
    guess = _GUESSES.get(address_contact(network, late, first))
    if isinstance(late.device, Host) and not late.fabric:
        guess = "the two are on one network"
    if guess is not None:
        yield Fault(origin, names, message, hint, guess=guess)


def _advertised_svi(network: Network, *pair: Holder) -> Origin | None:
    """The `svi-ip` without which the VTEPs of two racks could share this address."""
    switches = [h.device for h in pair if isinstance(h.device, Switch) and h.broadcast_domain]
    if len(switches) < 2 or any(holder.anycast for holder in pair):
        return None
    if network.stand_in_for_each_other(*switches):
        return None
    found = (s.origins.of(source) for s in switches for source in s.view.routing.svi_advertisements)
    return next(found, None) if all(s.view.routing.is_vtep for s in switches) else None


def _overlap(*pair: Holder) -> Fault:
    late, first = next(latecomers(list(pair), Holder.origin))
    message = f"{late.prefix.subnet} on {late} overlaps {first.prefix.subnet} on {first}."
    hint, slip = "use subnets that do not overlap", (late.device.name, first.prefix.subnet)
    return Fault(late.origin(), (late.device.name,), message, hint, slip=slip)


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
            elif not same_link(network, widest, holder) and not _may_be_within(network, holder):
                guess = _GUESSES.get(subnet_contact(network, widest, holder))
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


def _may_be_within(network: Network, holder: Holder) -> bool:
    """NVIDIA's own designs take a VRF's loopback from one of its subnets."""
    if holder.prefix.size > 1 or network.site.is_read:
        return holder.prefix.size == 1
    # A relay's copy of the switch's own loopback was not placed round the subnet's hosts.
    switch = network.site.switches[holder.device.name]
    return holder.interface == holder.vrf and holder.prefix not in switch.view.prefixes.get(
        "lo", ()
    )


def _reached_through(each: HostInterface) -> list[Holder]:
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
    return [on_host(each, prefix) for prefix in (widest, ipv6) if prefix]


@rule("ip-reused", Severity.WARNING)
def reused(network: Network) -> Iterator[Fault]:
    """Two fabrics use the same address.

    They work while they are apart, but logs and monitoring cannot tell the devices apart, and
    the fabrics can never be joined.
    """
    for group in _sharing_an_address(network):
        for late, first in latecomers([h for h in group if not h.anycast], Holder.origin):
            if late.domain(network.site.is_read) != first.domain(network.site.is_read):
                address = format_address(late.prefix.address)
                message = (
                    f"{late} has the address {address}, and so has {first} in `{first.fabric}`."
                )
                hint = "give each fabric pools of its own"
                yield Fault(late.origin(), (late.device.name,), message, hint)
