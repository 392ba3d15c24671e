"""A host's addresses, routes and MTUs, as far as its own files and similar hosts show them."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import permutations

from fabricgen.findings import Severity
from fabricgen.host.effective import IPOIB_HEADER, env_number
from fabricgen.host.network import ETHERNET_MTU, Interface
from fabricgen.linting.blame import fault_at, variable_fault
from fabricgen.linting.rule import Fault, rule
from fabricgen.network.attachments import reach_of
from fabricgen.network.model import Network
from fabricgen.site.model import Host
from fabricgen.values.addresses import Prefix, format_address
from fabricgen.values.groups import grouped

_LARGEST_DATAGRAM = 4096 - IPOIB_HEADER
_STRICT = 1

Addressed = list[tuple[Interface, Prefix]]

_UPPER_PLANE = re.compile(r"eth_r\d+_p[1-9]")  # The usual name, used if no cable is known.


def _addressed(network: Network) -> Iterator[tuple[Host, Addressed]]:
    """Existing hosts. An intent cannot change a host's routes or sysctls."""
    for host in network.site.hosts.values() if network.site.is_read else ():
        yield host, [(each, each.address) for each in host.interfaces if each.address]


def _reaches(interface: Interface, other: Prefix) -> bool:
    """RoCE looks its route up by its own netdev and address, so no other rail's will do."""
    routes = (route.to for route in interface.routes if route.table in (None, interface.table))
    return any(prefix.holds(other.address) for prefix in (interface.address, *routes) if prefix)


def _sysctl(host: Host, interface: Interface, name: str) -> tuple[int, str] | None:
    """The value in force, which is the larger of two, and its key. None if not known."""
    values = dict(host.setup.sysctls)
    if (common := f"all.{name}") not in values:
        return None
    own = [key for key in (f"{interface.name}.{name}", f"default.{name}") if key in values]
    key = max([common, *own[:1]], key=values.__getitem__)
    return values[key], key


@rule("host-gateway-off-link", Severity.ERROR)
def gateway_off_link(network: Network) -> Iterator[Fault]:
    """A route's gateway is not another address in its interface's subnet.

    The route does not lead to the switch.
    """
    for host, addressed in _addressed(network):
        for interface, own in (pair for pair in addressed if pair[0].has_one_subnet):
            direct = [own, *(route.to for route in interface.routes if not route.via)]
            vias = [route.via for route in interface.routes if route.via]
            lost = [v for v in vias if v == own.address or not any(p.holds(v) for p in direct)]
            # If several routes agree with each other, it is the address that is wrong.
            is_address = len(vias) > 1 and lost == vias and len(set(vias)) == 1
            for via in lost:
                route = host.origins.of(("route", interface.name, str(via)))
                origin = host.origins.of(("address", interface.name)) if is_address else route
                message = f"{host.name} {interface.name} has {own}, and the gateway"
                message += f" {format_address(via)}, which is not a neighbor in that subnet."
                # NetworkManager adds a route to such a gateway, which works if it is on the link.
                may_work = host.network_config == "networkmanager" and via != own.address
                guess = "the gateway does not answer on that link" if may_work else ""
                hint = "correct the address or the gateway"
                yield Fault(origin, (host.name,), message, hint, guess=guess)


@rule("host-rail-route-missing", Severity.WARNING)
def rail_route_missing(network: Network) -> Iterator[Fault]:
    """One rail lacks the route to the other rails that the rest have.

    RoCE uses only its own netdev's routes, so connections from it to another rail fail. Files
    do not show that the two have to meet, or that nothing else adds the route.
    """
    for host, addressed in _addressed(network):
        for interface, own in (pair for pair in addressed if pair[0].is_declared):
            reach = reach_of(interface, host.interfaces) or own
            rails = [
                (i, a) for i, a in addressed if reach.holds(a.address) and a.length == own.length
            ]
            for other, theirs in rails if not interface.dhcp else ():
                if _reaches(other, own) and not _reaches(interface, theirs):
                    message = f"{host.name} {interface.name} has no route to {reach}, and"
                    message += f" {other.name} has."
                    hint = "add one through its own gateway, with a metric of its own"
                    yield fault_at(host, message, hint, ("address", interface.name))
                    break


@rule("host-rails-not-connected", Severity.WARNING)
def rails_not_connected(network: Network) -> Iterator[Fault]:
    """No rail has a route to another, and NCCL is free to connect them.

    Jobs hang. NCCL_CROSS_NIC=0 keeps most of NCCL's traffic on its rail, though not all.
    """
    name = "NCCL_CROSS_NIC"
    for host, addressed in _addressed(network):
        used = {nic.netdev for nic in host.setup.nics if nic.roce and nic.carries_nccl}
        # The planes of one NIC never meet, and are no rails.
        cables = network.topology.hosts.get(host.name, ())
        used -= {cable.a_port for cable in cables if cable.plane}
        used -= {netdev for netdev in used if _UPPER_PLANE.fullmatch(netdev)}
        rails = [(each, own) for each, own in addressed if each.name in used]
        is_known = len(rails) > 1 and all(each.is_declared and not each.dhcp for each, _ in rails)
        may_cross = host.setup.leaves_unset(name) or env_number(host.setup, name)
        pairs = permutations(rails, 2)
        if is_known and may_cross and not any(_reaches(a, b) for (a, _), (_, b) in pairs):
            message = f"The rails of {host.name} have no routes to each other, and {name} is not 0."
            yield variable_fault([host], name, message, f"add the routes, or set {name}=0")


@rule("host-shared-subnet", Severity.WARNING)
def shared_subnet(network: Network) -> Iterator[Fault]:
    """Several of a host's NICs are in one subnet, without source rules or without ARP sysctls.

    Any of them then answers for all, and replies leave by the first, so connections time out.
    """
    for host, addressed in _addressed(network):
        for sharing in (g for g in grouped(addressed, lambda pair: pair[1].subnet) if len(g) > 1):
            interfaces, subnet = [each for each, _ in sharing], sharing[0][1].subnet
            unruled = [each for each in interfaces if each.is_declared and not each.table]
            # The main table's route to the subnet serves the first.
            for each in (each for each in unruled if each is not interfaces[0]):
                message = f"{host.name} {each.name} shares {subnet} with {interfaces[0].name}"
                hint = "give each a routing table, and a rule from its address to it"
                origin = host.origins.of(("address", each.name))
                yield Fault(origin, (host.name,), f"{message}, and has no source rule.", hint)
            for name, usual in (("arp_ignore", 1), ("arp_announce", 2)):
                for value, key in filter(None, (_sysctl(host, each, name) for each in interfaces)):
                    if not value:
                        message = f"{host.name} has several NICs in {subnet}, and {name} is 0."
                        yield fault_at(host, message, f"use {usual}", ("sysctl", key))


@rule("host-strict-rp-filter", Severity.WARNING)
def strict_rp_filter(network: Network) -> Iterator[Fault]:
    """Reverse path filtering is strict on rails that have no source rules.

    IP packets from another rail are dropped. The larger of `all` and the interface's own value
    applies, so a 0 on the interface does not undo a 1 on `all`.
    """
    for host, _ in _addressed(network):
        for rails in grouped(host.interfaces, partial(reach_of, siblings=host.interfaces)):
            exposed = [each for each in rails[1:] if each.address]
            exposed = [each for each in exposed if each.is_declared and not each.table]
            for value, key in filter(None, (_sysctl(host, each, "rp_filter") for each in exposed)):
                if value == _STRICT:
                    message = f"{host.name} filters strictly, and has several NICs to one network."
                    yield fault_at(host, message, "use 2", ("sysctl", key))


@rule("mtu-host-unset", Severity.WARNING)
def host_unset(network: Network) -> Iterator[Fault]:
    """A network file gives an interface no MTU, where most of its like have jumbo frames.

    It stays at 1500, unless something else sets it.
    """
    attached = network.attachments.interfaces if network.site.is_read else ()
    ethernet = (each for each in attached if each.interface.kind in ("ethernet", "bond"))
    for group in grouped(ethernet, lambda each: each.network):
        jumbo = [each for each in group if each.mtu > ETHERNET_MTU]
        for each in group if 2 * len(jumbo) >= len(group) else ():
            if not each.mtu and each.interface.is_declared and each.interface.address:
                message = f"{each} is given no MTU, and {jumbo[0]} has {jumbo[0].mtu}."
                hint = f"give it MTU {jumbo[0].mtu}"
                yield Fault(each.origin("mtu"), (each.host.name,), message, hint)


@rule("mtu-ipoib-datagram", Severity.ERROR)
def ipoib_datagram(network: Network) -> Iterator[Fault]:
    """An IPoIB interface in datagram mode has an MTU that no partition carries.

    The most is 4092: InfiniBand's largest MTU, less 4 bytes.
    """
    for host, _ in _addressed(network):
        for each in (each for each in host.interfaces if each.kind == "infiniband"):
            if each.is_datagram and (each.mtu or 0) > _LARGEST_DATAGRAM:
                message = f"{host.name} {each.name} has MTU {each.mtu} in datagram mode."
                hint = f"use {_LARGEST_DATAGRAM}, or 2044 on a partition of MTU 2048"
                yield fault_at(host, message, hint, ("mtu", each.name))
