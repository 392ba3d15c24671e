"""Where on the network each interface of a host attaches."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from fabricgen.findings.positions import Origin
from fabricgen.host.network import Interface
from fabricgen.network.domains import DomainsBySwitch, LocalDomain, interfaces_by_tag, vlan_domain
from fabricgen.network.topology import Topology, carries_data
from fabricgen.network.underlay import is_routing_unknown
from fabricgen.site.model import Cable, Host, Site, Switch
from fabricgen.values.addresses import Prefix

POINT_TO_POINT = 4  # The most addresses that such a subnet has.


class Obstacle(Enum):
    """Why a host's cable carries nothing."""

    NO_BOND = auto()  # The host speaks LACP, and the port does not.
    OTHER_PARTNER = auto()  # LACP has chosen another switch or Ethernet segment.
    PORT_DOWN = auto()
    TAG_NOT_CARRIED = auto()
    NO_NETWORK = auto()  # The port neither routes nor bridges untagged frames.


class Attachment(NamedTuple):
    """The switch port at the end of a host's cable, and what frames with one tag meet there."""

    cable: Cable
    leaf: Switch
    tag: int | None
    takes_tag: bool
    vlan: int | None  # None: the port does not bridge them.
    interface: str | None  # The VLAN's interface; or else the port, its bond or a subinterface.
    configured_vrf: str | None  # That of the interface that they reach, though it have no address.
    is_routing_unknown: bool
    local: LocalDomain | None  # The VLAN in its bridge.
    lacp_links: tuple["Attachment", ...] = ()  # All those of the host's bond, if it runs LACP.
    central_prefixes: Sequence[Prefix] = ()  # The gateway's, if another switch routes the VLAN.

    @property
    def switch(self) -> str:
        return self.leaf.name

    @property
    def port(self) -> str:
        return self.cable.b_port

    @property
    def prefixes(self) -> list[Prefix]:
        return self.leaf.view.prefixes.get(self.interface or "", [])

    @property
    def vrf(self) -> str | None:
        """The VRF that routes the frames. That takes an address, unless the files leave it open."""
        routes = self.prefixes or (self.is_routing_unknown and not self.vlan)
        return self.leaf.view.vrf(self.interface) if self.interface and routes else None

    @property
    def lacp_partner(self) -> Hashable:
        return _lacp_partner(self.leaf, self.port)

    @property
    def chosen_by_lacp(self) -> "Attachment | None":
        """A link to the partner that the bond keeps: the one closest to the design."""
        bonded = (link for link in self.lacp_links if link.lacp_partner)
        return min(bonded, key=lambda link: link.bond_origin().rank, default=None)

    @property
    def obstacle(self) -> Obstacle | None:
        if self.lacp_links and not self.lacp_partner:
            return Obstacle.NO_BOND
        if (chosen := self.chosen_by_lacp) and chosen.lacp_partner != self.lacp_partner:
            return Obstacle.OTHER_PARTNER
        if not self.leaf.view.ports[self.port].up:
            return Obstacle.PORT_DOWN
        if self.tag and not (self.takes_tag if self.vlan else self.vrf):
            return Obstacle.TAG_NOT_CARRIED
        return None if self.vlan or self.vrf else Obstacle.NO_NETWORK

    def origin(self) -> Origin:
        """Of the settings that decide its VLAN, VRF and gateway."""
        is_routed = self.takes_tag and not self.vlan
        interface = (is_routed and self.interface) or self.port
        vlan = None if is_routed else self.vlan or self.tag
        return self.leaf.origins.of(*self.leaf.view.attachment_sources(interface, vlan))

    def bond_origin(self) -> Origin:
        view = self.leaf.view
        return self.leaf.origins.of(*view.bond_sources(view.bonds.get(self.port)))

    def __str__(self) -> str:
        return f"{self.switch} {self.port}"


def _lacp_partner(switch: Switch, port: str) -> Hashable:
    """Equal for the ports that answer LACP as one system. None for a port that is in no bond."""
    bond = switch.view.bonds.get(port)
    return bond and (switch.view.routing.bond_identities.get(bond) or (switch.name, bond))


class HostInterface(NamedTuple):
    """A host interface that carries IP, and the part of the network that it is in."""

    host: Host
    interface: Interface
    routing_domain: Hashable  # Its VRF's name, or else its VNI or network. Fabrics may share one.
    broadcast_domain: Hashable  # None on a routed port.
    attachments: list[Attachment]  # One for each cable. Empty on InfiniBand, or if none is known.
    roce: bool

    @property
    def network(self) -> tuple[str, Hashable, Hashable]:
        """Equal for the interfaces on one VLAN, and for the routed ones in one VRF."""
        return self.interface.fabric, self.routing_domain, self.broadcast_domain

    @property
    def mtu(self) -> int:
        """0 if it is not known."""
        return self.interface.mtu or 0

    def origin(self, setting: str) -> Origin:
        return self.host.origins.of((setting, self.interface.name))

    def __str__(self) -> str:
        return f"{self.host.name} {self.interface.name}"


class Attachments:
    def __init__(self, site: Site, topology: Topology, domains: DomainsBySwitch) -> None:
        self._site, self._topology, self._domains = site, topology, domains

    def cables(self, host: str) -> list[Cable]:
        """Those that lead from a host to a switch's front ports."""
        own = self._topology.hosts.get(host, ())
        return [cable for cable in own if cable.b_role != "host" and carries_data(cable)]

    def far_ports(self, host: str) -> dict[str, Cable]:
        """The cable of each netdev that leads to a switch with a config."""
        return {c.a_port: c for c in self.cables(host) if c.b_device in self._site.switches}

    def bundles(self, host: str) -> dict[Hashable, list[Cable]]:
        """A host's cables, by the name of the port or the bond that they serve.

        Where the host's files do not say, cables are together if their switches bond them.
        """
        files, switches = self._site.hosts.get(host), self._site.switches
        carriers = {i.name: i.bond or i.name for i in files.interfaces} if files else {}
        found: dict[Hashable, list[Cable]] = defaultdict(list)
        for cable in self.cables(host):
            if carrier := carriers.get(cable.a_port):
                found[carrier].append(cable)
            else:
                leaf = switches.get(cable.b_device)
                partner = leaf and _lacp_partner(leaf, cable.b_port)
                found[(cable.fabric, partner) if partner else cable].append(cable)
        return found

    def of(self, cables: Sequence[Cable], tag: int | None, is_lacp: bool) -> list[Attachment]:
        """One for each cable of a bundle that leads to a switch with a config."""
        switches = self._site.switches
        found = [self._attach(c, leaf, tag) for c in cables if (leaf := switches.get(c.b_device))]
        return [each._replace(lacp_links=tuple(found)) for each in found] if is_lacp else found

    def _attach(self, cable: Cable, leaf: Switch, tag: int | None) -> Attachment:
        view, port, vlan = leaf.view, cable.b_port, None
        logical = view.logical(port)
        entry = interfaces_by_tag(view, port).get(tag) if tag else logical
        takes_tag = entry is not None or tag in view.vlans(port)
        interface: str | None = entry or f"{logical}.{tag}"
        local = None
        if own := view.bridging.ports.get(entry or logical):
            vlan = view.untagged_vlan(entry) if entry else tag
            interface = view.bridging.vlan_interface(own.bridge, vlan)
            local = vlan_domain(leaf, own.bridge, vlan) if vlan else None
        vrf = view.vrf(interface) if interface and takes_tag else None
        is_unknown = is_routing_unknown(self._site, leaf.name)
        found = Attachment(cable, leaf, tag, takes_tag, vlan, interface, vrf, is_unknown, local)
        return self._with_central_gateway(found) if takes_tag and not interface else found

    def _with_central_gateway(self, end: Attachment) -> Attachment:
        if self._site.is_unplanned(self._site.switches[end.switch].fabric) or not end.local:
            return end
        if not (gateway := self._domains[end.switch].central_gateway(end.local)):
            return end
        view, svi = gateway[0].view, gateway[1]
        prefixes = tuple(view.prefixes.get(svi, ()))
        return end._replace(configured_vrf=view.vrf(svi), central_prefixes=prefixes)

    @cached_property
    def interfaces(self) -> list[HostInterface]:
        return [each for host in self._site.hosts.values() for each in self._interfaces_of(host)]

    def _interfaces_of(self, host: Host) -> Iterator[HostInterface]:
        roce, bundles = {nic.netdev for nic in host.setup.nics if nic.roce}, self.bundles(host.name)
        lacp = {each.name for each in host.interfaces if each.kind == "bond" and each.is_lacp}
        for interface in host.interfaces:
            cables = bundles.get(carrier := interface.parent or interface.name)
            if interface.pkey and not (self._site.is_read and interface.address):
                partition = f"partition {interface.pkey:#06x}"
                yield HostInterface(host, interface, partition, partition, [], False)
            elif cables and (ends := self.of(cables, interface.vlan, carrier in lacp)):
                end, domain, vni = ends[0], None, None
                if vlan := end.vlan or (None if end.takes_tag else end.tag):
                    local = end.local or LocalDomain(end.switch, vlan)
                    domains = self._domains[end.switch]
                    domain, vni = domains.broadcast_domain(local), domains.vni(local)
                vrf = end.configured_vrf or ("layer 2", vni or domain)
                yield HostInterface(host, interface, vrf, domain, ends, end.cable.a_port in roce)
            elif self._site.is_read and not interface.bond:
                yield from _without_cable(host, interface, roce)


def _without_cable(host: Host, interface: Interface, roce: set[str]) -> Iterator[HostInterface]:
    """With no cable to go by, an interface's network is its addresses, or else its name."""
    carrier = interface.parent or interface.name
    is_roce = any(i.name in roce for i in host.interfaces if carrier in (i.name, i.bond))
    if reach := reach_of(interface, host.interfaces):
        yield HostInterface(host, interface, str(reach), reach, [], is_roce)
    elif interface.kind == "vlan" or (is_roce and not interface.parent):
        yield HostInterface(host, interface, interface.name, None, [], is_roce)


def reach_of(interface: Interface, siblings: list[Interface]) -> Prefix | None:
    """An interface's subnet; or for a rail, the widest prefix that rails like it have routes to."""
    if not (own := interface.address):
        return None
    routed = Counter(
        prefix
        for each in siblings
        if each.address and each.address.length == own.length
        for prefix in {route.to for route in each.routes}
        if prefix.length and prefix.holds(own.address) and prefix.holds(each.address.address)
    )
    shared = (prefix for prefix, count in routed.items() if count > 1 or own.size <= POINT_TO_POINT)
    return min((own.subnet, *shared), key=lambda prefix: prefix.length)
