"""Asks the routing model whether any route leads from one host's networks to another's."""

from collections.abc import Iterator
from typing import NamedTuple

from fabricgen.network.domains import LocalDomain
from fabricgen.network.gateways import free_address
from fabricgen.network.model import Network
from fabricgen.network.routing.answers import Doubt, Instance, Unknown
from fabricgen.network.routing.places import HostPort, Onward, Target
from fabricgen.nvue.views.acl import AclView
from fabricgen.trace.journeys import gateways_in
from fabricgen.trace.stations import Pair, Station
from fabricgen.values.addresses import Prefix
from fabricgen.values.datagrams import Datagram


class Presence(NamedTuple):
    station: Station
    local: LocalDomain


class Crossing(NamedTuple):
    pair: Pair
    vrf: str  # The sender's.
    doubt: Doubt | None  # Then it is not known whether a packet arrives.


def _odd_interface(network: Network, switch: str, interface: str) -> str:
    """Itself if it may divert or drop packets, or else "": the rest of a VRF's are alike."""
    return interface if interface in network.site.switches[switch].view.acls.bound else ""


def _drops_all(acls: AclView, interface: str, subnet: Prefix) -> bool:
    return acls.ruling(interface, "inbound", Datagram(None, subnet)).passes is False


def crossings(
    network: Network, senders: list[Presence], receivers: list[Presence]
) -> Iterator[Crossing]:
    """A way through an outside router is left out, since it is not taken to join two VRFs."""
    starts = {
        (Instance(name, own.vrf), _odd_interface(network, name, own.interface)): station
        for station, local in reversed(senders)
        for name, own in gateways_in(network, local)
    }
    for receiver, local in receivers if starts else ():
        for subnet in dict.fromkeys(own.prefix.subnet for _, own in gateways_in(network, local)):
            known = receiver.interface.addresses if receiver.interface else []
            address = next((each.address for each in known if subnet.holds(each.address)), None)
            address = address or free_address(network.routing.routers, subnet.for_interfaces)
            if not address:
                continue
            fates = network.routing.fates(Target(address, (HostPort(local),)))
            for (start, interface), sender in starts.items():
                router = network.routing.routers[start.switch]
                if interface and _drops_all(router.view.acls, interface, subnet):
                    continue
                diversion = router.diversion(interface, subnet.version)
                fate = fates.after(Onward(start, doubt=diversion))
                doubts = (end.doubt for end in fate.endings if end.doubt)
                doubt = next((d for d in doubts if d.reason is not Unknown.UNSEEN_PEER), None)
                if fate.arrival or doubt:
                    yield Crossing((sender, receiver), start.vrf, None if fate.arrival else doubt)
