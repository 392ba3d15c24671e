"""What routers on one link or one network must agree on, short of BGP."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from itertools import chain
from typing import NamedTuple

from fabricgen.findings import Severity
from fabricgen.findings.positions import Origin, culprit
from fabricgen.linting.blame import fault_at
from fabricgen.linting.ospf6_faults import ospf6_faults
from fabricgen.linting.rule import Fault, latecomers, outliers, rule, shared_by_rules
from fabricgen.network.adjacencies import LinkEnd
from fabricgen.network.domains import DisjointSets
from fabricgen.network.model import Network
from fabricgen.nvue.views.switch import Address
from fabricgen.site.model import Switch
from fabricgen.site.origins import Path
from fabricgen.values.groups import grouped


@rule("ip-ospf-mismatch", Severity.ERROR)
def ospf_mismatch(network: Network) -> Iterator[Fault]:
    """The ends of an OSPF link differ in their area, timers, network type or subnet.

    No adjacency forms, or with two network types one that carries no route. OSPFv3 is checked
    too, and is a warning if only one end runs it.
    """
    yield from ospf6_faults(network)
    ends = [LinkEnd(s, name) for s, v in network.switches() for name in v.policy.ospf_interfaces]
    if not (ends or any(view.forwarding.has_ospf_networks for _, view in network.switches())):
        return
    neighbors = list(network.sessions.ospf_neighbors())
    ospf = {end: terms for end in chain(ends, *neighbors) if (terms := end.ospf_terms)}
    counts = Counter(term for terms in ospf.values() for term in terms.items())
    addresses = Counter(own.prefix for end in ospf for own in end.numbered)
    for near, far in neighbors:
        if near in ospf and far in ospf and (apart := near.subnets_apart(far)):
            ours, theirs = apart
            message = f"{near} has {ours.prefix}, but its peer {far} has {theirs.prefix}."
            origins = near.switch.origins.of(ours.source), far.switch.origins.of(theirs.source)
            # An address that another link has too was copied from there.
            copied = [o for o, own in zip(origins, apart, strict=True) if addresses[own.prefix] > 1]
            names = near.switch.name, far.switch.name
            yield Fault(culprit(*copied or origins), names, message, "put both in one subnet")
        for path in near.ospf_differences(far):
            odd, peer = sorted((near, far), key=lambda end: counts[path, ospf[end][path]])
            message = (
                f"{odd} has the OSPF {path[-1]} {ospf[odd][path]}, but its peer"
                f" {peer} has {ospf[peer][path]}."
            )
            origin, other = odd.ospf_origin(path), peer.ospf_origin(path)
            origin = culprit(origin, other) if other.rank > 1 else origin
            names = odd.switch.name, peer.switch.name
            yield Fault(origin, names, message, "give both ends the same")


class _RouterId(NamedTuple):
    switch: Switch
    vrf: str
    value: str
    source: Path

    def origin(self) -> Origin:
        return self.switch.origins.of(self.source)

    def is_own_address(self) -> bool:
        return any(own.text == self.value for own in self.switch.view.addresses)


@rule("ip-ospf-duplicate-router-id", Severity.ERROR)
def ospf_duplicate_router_id(network: Network) -> Iterator[Fault]:
    """Two switches of one OSPF area have one router id.

    Each replaces the other's link states, so routes to both come and go. It is a warning if no
    known adjacencies join the two.
    """
    ids = [
        _RouterId(switch, vrf, *own)
        for switch, view in network.switches()
        for vrf in view.ospf.processes
        if (own := view.ospf.router_id(vrf))
    ]
    for sharing in grouped(ids, lambda each: (each.switch.fabric, each.vrf, each.value)):
        for late, first in latecomers(sharing, _RouterId.origin, _RouterId.is_own_address):
            switch, other = late.switch, first.switch
            message = f"{switch.name} has the OSPF router id {late.value}, and so has {other.name}."
            hint = "use the switch's own loopback address"
            fault = Fault(late.origin(), (switch.name, other.name), message, hint)
            is_joined = not _areas(network)[switch].isdisjoint(_areas(network)[other])
            yield fault._replace(guess="" if is_joined else "the two are in one area")


@shared_by_rules
def _areas(network: Network) -> dict[Switch, set[Hashable]]:
    """The areas of each switch. Two with one number differ unless adjacencies join them."""
    joined, members = DisjointSets(), list[tuple[Switch, str]]()
    for near, far in network.sessions.ospf_neighbors():
        area = near.ospf_terms.get(("area",))
        if area and area == far.ospf_terms.get(("area",)):
            joined.join((near.switch, area), (far.switch, area))
            members += (near.switch, area), (far.switch, area)
    found: dict[Switch, set[Hashable]] = defaultdict(set)
    for member in members:
        found[member[0]].add(joined[member])
    return found


class _Gateway(NamedTuple):
    switch: Switch
    address: Address

    def origin(self) -> Origin:
        return self.switch.origins.of(self.address.source)


@rule("ip-vrr-address-differs", Severity.WARNING)
def vrr_address_differs(network: Network) -> Iterator[Fault]:
    """One switch offers a subnet another anycast gateway than the rest.

    A host's gateway is then not on all of its switches. A gateway for each site passes.
    """
    gateways = [
        _Gateway(switch, own)
        for switch, view in network.switches()
        if view.gateways.vrr
        for own in view.addresses
        if own.anycast and own.interface != "lo"
    ]

    def place(gateway: _Gateway) -> object:
        return gateway.switch.fabric, gateway.address.vrf, gateway.address.prefix.subnet

    for alike in grouped(gateways, place):
        offered = {(each.switch, each.address.prefix) for each in alike}
        counts = Counter(prefix for _, prefix in offered)
        for odd, norm in outliers(alike, lambda each: each.address.prefix, _Gateway.origin):
            is_alone = counts[odd.address.prefix] == 1
            if is_alone and (odd.switch, norm.address.prefix) not in offered:
                message = (
                    f"{odd.switch.name} offers the gateway {odd.address.prefix}, but"
                    f" {norm.switch.name} offers {norm.address.prefix}."
                )
                hint = "give the subnet one gateway on every switch"
                yield fault_at(odd.switch, message, hint, odd.address.source)
