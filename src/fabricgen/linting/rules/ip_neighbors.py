"""What routers on one link or one network must agree on, short of BGP."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from fabricgen.findings import Severity
from fabricgen.findings.positions import Origin, culprit
from fabricgen.linting.blame import fault_at
from fabricgen.linting.ospf6_faults import ospf6_faults
from fabricgen.linting.rule import Fault, outliers, rule
from fabricgen.network.adjacencies import LinkEnd
from fabricgen.network.model import Network
from fabricgen.nvue.views.switch import Address
from fabricgen.site.model import Switch
from fabricgen.values.groups import grouped


@rule("ip-ospf-mismatch", Severity.ERROR)
def ospf_mismatch(network: Network) -> Iterator[Fault]:
    """The ends of an OSPF link differ in their area, timers, network type or subnet.

    No adjacency forms, or with two network types one that carries no route. OSPFv3 is checked
    too, and is a warning if only one end runs it.
    """
    yield from ospf6_faults(network)
    ospf = {
        LinkEnd(switch, name): link
        for switch, view in network.switches()
        for name, link in view.policy.ospf_interfaces.items()
    }
    counts = Counter(term for link in ospf.values() for term in link.terms.items())
    for near, far in network.sessions.ospf_neighbors() if ospf else ():
        if near in ospf and far in ospf and (apart := near.subnets_apart(far)):
            ours, theirs = apart
            message = f"{near} has {ours.prefix}, but its peer {far} has {theirs.prefix}."
            origins = near.switch.origins.of(ours.source), far.switch.origins.of(theirs.source)
            names = near.switch.name, far.switch.name
            yield Fault(culprit(*origins), names, message, "put both in one subnet")
        for path in near.ospf_differences(far):
            odd, peer = sorted((near, far), key=lambda end: counts[path, ospf[end].terms[path]])
            message = (
                f"{odd} has the OSPF {path[-1]} {ospf[odd].terms[path]}, but its peer"
                f" {peer} has {ospf[peer].terms[path]}."
            )
            origin, other = odd.ospf_origin(path), peer.ospf_origin(path)
            origin = culprit(origin, other) if other.rank > 1 else origin
            names = odd.switch.name, peer.switch.name
            yield Fault(origin, names, message, "give both ends the same")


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
