"""The interfaces that hold addresses, and whether two that collide ever meet."""

from collections.abc import Hashable
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from fabricgen.findings.positions import Origin
from fabricgen.network.adjacencies import LinkEnd
from fabricgen.network.attachments import HostInterface
from fabricgen.network.domains import LocalDomain, domain_of
from fabricgen.network.routing.answers import Instance
from fabricgen.network.topology import Plug
from fabricgen.network.underlay import is_routing_unknown
from fabricgen.site.model import Host, Switch
from fabricgen.site.origins import Path
from fabricgen.values.addresses import Prefix, format_address
from fabricgen.values.route_prefixes import RoutePrefix

if TYPE_CHECKING:
    from fabricgen.network.model import Network

_OF_ONE_FABRIC = ("default", "unassigned", "")
_LINK_LOCAL = Prefix.parse("169.254.0.0/16")


class Contact(Enum):
    """Whether two addresses that collide get in each other's way."""

    SURE = auto()
    NONE = auto()  # Each is private to its switch.
    UNADVERTISED = auto()  # Only if something that is not shown carries them.
    ANYCAST = auto()  # Unless they are meant to be one address.
    NESTED = auto()  # Only if the wider subnet has hosts in the narrower.
    UNCABLED = auto()  # Unless a cable that no file shows makes one link of the two.


class Holder(NamedTuple):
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


def on_switches(network: "Network") -> list[Holder]:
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
            holders.append(Holder(switch, name, prefix, fabric, vrf, domain, anycast, source))
    return holders


def on_host(each: HostInterface, prefix: Prefix) -> Holder:
    name = each.interface.name
    source = ("address6" if prefix.version == 6 else "address", name)
    return Holder(each.host, name, prefix, *each.network, False, source)


def are_anycast(a: Holder, b: Holder) -> bool:
    """A further loopback address may be an anycast one, such as that of a PIM rendezvous point.

    So is that of two VLAN interfaces which are given one MAC.
    """
    if a.broadcast_domain is not None and b.broadcast_domain is not None:
        return bool(_gateway_mac(a)) and _gateway_mac(a) == _gateway_mac(b)
    views = [h.device.view for h in (a, b) if isinstance(h.device, Switch) and h.interface == "lo"]
    if len(views) < 2 or _is_identity(a) or _is_identity(b):
        return False
    # A pair may also write its shared address on `lo`.
    return a.anycast == b.anycast or views[0].mlag.shared_address == views[1].mlag.shared_address


def _gateway_mac(holder: Holder) -> str | None:
    """`svi-ip` tells the other VTEPs that an address is this switch's alone."""
    if not isinstance(holder.device, Switch) or holder.device.view.routing.svi_advertisements:
        return None
    return holder.device.view.link_mac(holder.interface)


def _is_identity(holder: Holder) -> bool:
    """Whether other switches know a switch by this address."""
    if not isinstance(holder.device, Switch) or holder.interface != "lo":
        return False
    routing, others = holder.device.view.routing, holder.device.view.prefixes["lo"]
    is_only = not any(p != holder.prefix and p.version == holder.prefix.version for p in others)
    named = routing.router_id, routing.vtep_address
    return is_only or format_address(holder.prefix.address) in named


def is_home(holder: Holder) -> bool:
    """Whether it is the loopback whose address is its switch's router id."""
    is_loopback = isinstance(holder.device, Switch) and holder.interface == "lo"
    router_id = isinstance(holder.device, Switch) and holder.device.view.routing.router_id
    return is_loopback and router_id == format_address(holder.prefix.address)


def is_borrowed(holder: Holder) -> bool:
    """Whether it is an unnumbered port, with the address of its switch's loopback."""
    if not isinstance(holder.device, Switch) or holder.interface == "lo":
        return False
    return holder.prefix.size == 1 and holder.prefix in holder.device.view.prefixes.get("lo", ())


def owns(switch: Switch, address: str) -> bool:
    return Prefix.parse(address).address in {own.prefix.address for own in switch.view.addresses}


def is_astray(network: "Network", holder: Holder) -> bool:
    """Whether the far end of its link is in another subnet."""
    if not isinstance(holder.device, Switch):
        return False
    far = network.sessions.far_ends.get(near := LinkEnd(holder.device, holder.interface))
    return bool(far and near.subnets_apart(far))


def loopback_sources(switch: Switch) -> list[Path]:
    """Its loopback's addresses, and the loopback itself in case it has none."""
    own = (each.source for each in switch.view.addresses if each.interface == "lo")
    return [*(source for source in own if source[0] == "interface"), ("interface", "lo")]


def is_local(holder: Holder) -> bool:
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


def _is_advertised(network: "Network", holder: Holder) -> bool:
    at = Instance(holder.device.name, str(holder.vrf))
    return network.routing.advertises(at, RoutePrefix.of(holder.prefix))


def address_contact(network: "Network", a: Holder, b: Holder) -> Contact:
    if not (network.site.is_read and isinstance(a.device, Switch) and isinstance(b.device, Switch)):
        return Contact.SURE
    if a.device is b.device or (a.vrf == "mgmt" and a.prefix.address == b.prefix.address):
        return Contact.SURE
    is_one_vlan = a.broadcast_domain is not None and a.broadcast_domain == b.broadcast_domain
    is_one_rack = network.stand_in_for_each_other(a.device, b.device)
    is_cabled = network.topology.far_ends.get(Plug(a.device.name, a.interface))
    if is_one_vlan or is_one_rack or is_cabled == (b.device.name, b.interface):
        return Contact.SURE
    if _is_identity(a) or _is_identity(b):
        return Contact.SURE
    if a.interface == b.interface == a.vrf:
        return Contact.ANYCAST
    advertised = [_is_advertised(network, holder) for holder in (a, b)]
    if all(advertised) and not any(_stands_alone(network, each) for each in (a.device, b.device)):
        return Contact.SURE if a.prefix.subnet == b.prefix.subnet else Contact.NESTED
    is_private = not any(advertised) and not any(_may_reach_out(network, h) for h in (a, b))
    return Contact.NONE if is_private else Contact.UNADVERTISED


def _stands_alone(network: "Network", switch: Switch) -> bool:
    """Whether each of its neighbors is known by an address that no switch here has."""
    view = switch.view
    if view.ospf.processes or view.sessions.unnumbered or view.sessions.listens:
        return False
    return switch not in network.sessions.in_touch


def _may_reach_out(network: "Network", holder: Holder) -> bool:
    """Whether another switch may see a subnet that is not advertised."""
    switch, name = network.site.switches[holder.device.name], holder.interface
    if is_routing_unknown(network.site, switch.name) or LinkEnd(switch, name).is_routing:
        return True
    local = domain_of(switch, name)
    # A switch that routes to the others may still have a trunk to one of them.
    ports = switch.view.bridging.ports.values() if local.vlan else ()
    return holder.vrf == "mgmt" or any(
        len(own.vlans) > 1 and local.vlan in own.vlans for own in ports
    )


def subnet_contact(network: "Network", a: Holder, b: Holder) -> Contact:
    contact = address_contact(network, a, b)
    if contact is not Contact.SURE or not network.site.is_read or a.device is b.device:
        return contact
    if a.prefix.subnet == b.prefix.subnet and all(_is_open(network, each) for each in (a, b)):
        return Contact.UNCABLED
    return Contact.SURE


def _is_open(network: "Network", holder: Holder) -> bool:
    switch = network.site.switches[holder.device.name]
    local, domains = domain_of(switch, holder.interface), network.domains[switch.name]
    return not domains.vni(local) and domains.has_uncabled_port(local) if local.vlan else True


def _enters_bridge(network: "Network", holder: Holder) -> bool:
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


def same_link(network: "Network", a: Holder, b: Holder) -> bool:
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
    return a.prefix.subnet == b.prefix.subnet and (a.device is not b.device or a.prefix.size == 1)
