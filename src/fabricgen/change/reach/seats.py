"""The places at which one site has a host's interface, or room for one, and their networks."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from typing import NamedTuple

from fabricgen.network.domains import LocalDomain
from fabricgen.network.model import Network
from fabricgen.network.reach.endpoints import Contact, Endpoint
from fabricgen.network.routing.places import HostPort
from fabricgen.site.design import TenantDesign

_LINK = 4  # The most addresses of a subnet that holds just one host.


class NetworkName(NamedTuple):
    """What users call a network: `red/data` in an intent, and `red/vlan110` in configs."""

    tenant: str  # Or the VRF. Empty if it is in none.
    name: str  # Empty for a VRF's routed links.
    is_vlan: bool = False

    def __str__(self) -> str:
        return "/".join(filter(None, self[:2]))


class Seat(NamedTuple):
    """One interface and IP version of a host, or one VLAN of a port that has no known cable."""

    holder: str
    label: NetworkName | None  # None: it is cut off from every network.
    contacts: list[Contact]  # Several, if its address is not known.
    is_cabled: bool = False  # Only the cabling shows that the host is there.


class Seating:
    """A host is taken to send by the interface in question, so its other networks do not count."""

    def __init__(
        self, network: Network, tenants: Mapping[str, TenantDesign], has_infiniband: bool
    ) -> None:
        self._network, self._site, self._ends = network, network.site, network.reach.ends
        self._tenants, self._has_infiniband = tenants, has_infiniband
        self._owners = {host: name for name, own in tenants.items() for host in own.hosts}
        self._of_vrf = {own.vrf_name: name for name, own in tenants.items() if own.vrf_name}
        self._names: dict[LocalDomain, NetworkName] = {}

    def seats(self, has_ethernet: bool) -> dict[Hashable, Seat]:
        """By a key that is the same in another version of the site."""
        found: dict[Hashable, Seat] = {}
        for host in self._ends.of_hosts(self._ends.host_names):
            for key, seat in self._of_host(host, has_ethernet):
                if (known := found.setdefault(key, seat)) is not seat:
                    known.contacts.extend(seat.contacts)
        taken = {seat.label for seat in found.values()}
        places = list(self._ends.open_places()) if has_ethernet else []
        taken.update(self._name_of(ports[0].local) for ports in places if ports[0].port)
        for ports in places:
            local, port = ports[0]
            label, fabric = self._name_of(local), self._site.switches[local.switch].fabric
            # A network that is on no port still has its routes. A bare VLAN has nothing.
            is_idle = not label.tenant and not (self._site.is_unplanned(fabric) and port)
            if not is_idle and (port or label not in taken):
                found.update(self._of_ports(ports))
        return found

    def _of_host(self, host: Endpoint, has_ethernet: bool) -> Iterator[tuple[Hashable, Seat]]:
        gateways = {i.name: i.gateways for i in host.host.interfaces} if host.host else {}
        numbers = Counter[Hashable]()
        for contact in host.contacts:
            if (member := contact.membership) and self._has_infiniband and not contact.address:
                label = NetworkName(self._owners.get(host.name, ""), member.subnet)
                yield (host.name, contact.interface), Seat(host.name, label, [contact])
            elif has_ethernet and contact.address and not member:
                key = host.name, contact.interface, contact.address.version
                numbers[key] += contact.is_static
                own = self._as_routed(contact, gateways.get(contact.interface, []))
                first = self._name_of(own.ports[0].local, own) if own.ports else None
                is_cabled = not host.host and "." not in contact.interface and key[2] == 4
                yield (*key, max(numbers[key], 1)), Seat(host.name, first, [own], is_cabled)

    def _as_routed(self, contact: Contact, expected: list[int]) -> Contact:
        address = contact.address
        assert address
        gateway = next(filter(address.holds, expected), contact.gateway)
        if not gateway and contact.ports:
            routers = (own.prefix.address for own in self._ends.gateways(contact.ports[0].local))
            gateway = next(filter(address.holds, routers), None)
        return Contact(contact.interface, address, contact.ports, gateway=gateway)

    def _of_ports(self, ports: tuple[HostPort, ...]) -> Iterator[tuple[Hashable, Seat]]:
        local, port = ports[0]
        view, seats = self._site.switches[local.switch].view, dict[int, Seat]()
        bridged = view.bridging.ports.get(view.logical(port)) if port else None
        tag = None if bridged and bridged.untagged == local.vlan else local.vlan or local.interface
        for contact in self._ends.stand_ins(ports):
            assert contact.address
            holder = f"{local.switch}:{port}" if port else local.switch
            seat = Seat(holder, self._name_of(local, contact), [])
            seats.setdefault(contact.address.version, seat).contacts.append(contact)
        return (((local.switch, port, tag, version), seat) for version, seat in seats.items())

    def _name_of(self, local: LocalDomain, contact: Contact | None = None) -> NetworkName:
        if local.vlan:
            if local not in self._names:
                self._names[local] = self._of_vlan(local)
            return self._names[local]
        switch, address = self._site.switches[local.switch], contact and contact.address
        vrf = switch.view.vrf(local.interface or "")
        vrf = self._of_vrf.get(vrf, vrf)
        if not self._site.is_unplanned(switch.fabric):
            return NetworkName("" if vrf == "default" else vrf, switch.fabric)
        return NetworkName(vrf, str(address.subnet) if address and address.size > _LINK else "")

    def _of_vlan(self, local: LocalDomain) -> NetworkName:
        vrfs = sorted(self._of_vrf.get(vrf, vrf) for vrf in self._ends.vrfs_at(local))
        for name in (*vrfs, *self._site.switches[local.switch].tenants):
            networks = self._tenants[name].networks if name in self._tenants else ()
            if own := next((each for each in networks if each.vlan == local.vlan), None):
                return NetworkName(name, own.name, True)
        return NetworkName(vrfs[0] if vrfs else "", f"vlan{local.vlan}", True)
