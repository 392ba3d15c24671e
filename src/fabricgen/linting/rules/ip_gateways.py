"""Anycast gateways, default gateways and DHCP relay."""

from collections.abc import Iterator
from typing import NamedTuple

from fabricgen.findings import Severity
from fabricgen.findings.phrases import quoted
from fabricgen.findings.positions import Origin
from fabricgen.linting.blame import fault_at, fault_of_omission
from fabricgen.linting.rule import Fault, outliers, rule
from fabricgen.network.domains import domain_of
from fabricgen.network.model import Network
from fabricgen.nvue.views.gateway import Vrr
from fabricgen.site.model import Switch
from fabricgen.values.groups import grouped


class _Offer(NamedTuple):
    """One switch's part in an anycast gateway."""

    switch: Switch
    vrr: Vrr
    address: str
    network: object  # Equal for the switches that offer it to the same hosts.

    def origin(self) -> Origin:
        return self.switch.origins.of(*self.vrr.mac_sources, self.vrr.source)


@rule("ip-vrr-not-on-vlan", Severity.ERROR)
def vrr_not_on_vlan(network: Network) -> Iterator[Fault]:
    """VRR is on a port, a bond or a subinterface.

    Cumulus Linux supports it on VLAN interfaces only.
    """
    for switch, view in network.switches():
        for vrr in view.gateways.vrr:
            name = vrr.interface
            if view.kind(name) != "svi" and not name.startswith("vlan"):
                message = f"{switch.name} {name} has VRR, and is not a VLAN interface."
                hint = "bridge it, and put the gateway on the VLAN's interface"
                yield fault_at(switch, message, hint, vrr.source)


@rule("ip-vrr-with-vrrp", Severity.ERROR)
def vrr_with_vrrp(network: Network) -> Iterator[Fault]:
    """A switch has both VRR and VRRP.

    Cumulus Linux does not run the two together.
    """
    for switch, view in network.switches():
        for name, source in view.gateways.vrrp().items() if view.gateways.vrr else ():
            other = view.gateways.vrr[0].interface
            message = f"{switch.name} has VRRP on {name}, and VRR on {other}."
            yield fault_at(switch, message, "use one of them throughout", source)


@rule("ip-vrr-mac-differs", Severity.ERROR)
def vrr_mac_differs(network: Network) -> Iterator[Fault]:
    """Switches offer one anycast gateway under different MACs.

    A host keeps the MAC that answered, and the other switches do not route its packets.
    """
    offers: list[_Offer] = []
    for switch, view in network.switches():
        vlans = {svi: vlan for vlan, svi in view.svis.items()}
        for vrr in (vrr for vrr in view.gateways.vrr if vrr.interface in vlans):
            place = switch.fabric, view.vrf(vrr.interface), vlans[vrr.interface]
            offers += (_Offer(switch, vrr, address, place) for address in vrr.addresses)
    for alike in grouped(offers, lambda offer: (offer.network, offer.address)):
        for odd, norm in outliers(alike, lambda offer: offer.vrr.mac, _Offer.origin):
            message = (
                f"{odd.switch.name} offers the gateway {odd.address} as {odd.vrr.mac}, but"
                f" {norm.switch.name} as {norm.vrr.mac}."
            )
            hint = "give it one MAC on every switch"
            guess = "" if _share_hosts(network, odd, norm) else "the two serve one broadcast domain"
            yield Fault(odd.origin(), (odd.switch.name,), message, hint, guess=guess)


def _share_hosts(network: Network, *offers: _Offer) -> bool:
    switches = {offer.switch for offer in offers}
    if not network.site.is_read or network.stand_in_for_each_other(*switches):
        return True
    domains = network.domains[offers[0].switch.name]
    vlans = (domain_of(offer.switch, offer.vrr.interface) for offer in offers)
    return len(set(map(domains.broadcast_domain, vlans))) == 1


@rule("ip-gateway-without-address", Severity.ERROR)
def gateway_without_address(network: Network) -> Iterator[Fault]:
    """An interface has a default gateway, and no address from which to reach it.

    The apply fails. It happens when an address is unset and its gateway is left behind. A
    change that unsets the address of eth0 and says nothing of its gateway gets an info.
    """
    hint = "unset the gateway together with the address"
    for switch, view in network.switches():
        for gateway in (each for each in view.gateways.defaults() if not each.is_reachable):
            message = (
                f"{switch.name} {gateway.interface} has the gateway {quoted(gateway.address)},"
                " and no address."
            )
            yield from fault_of_omission(
                switch, message, hint, gateway.source, gateway.address_source
            )
        if path := view.gateways.lone_address_removal(switch.unsets):
            message = f"{switch.name} eth0 loses its address, and keeps any gateway that it has."
            yield Fault(switch.origins.key(path), (switch.name,), message, hint, is_note=True)


@rule("system-relay-incomplete", Severity.ERROR)
def relay_incomplete(network: Network) -> Iterator[Fault]:
    """A DHCP relay lacks a server or an interface towards it, or for IPv6 one towards its clients.

    No request is answered.
    """
    for switch, view in network.switches():
        for group in view.services.relay_groups():
            if missing := group.missing:
                what = f"relay group {quoted(group.name)}" if group.name else "relay"
                message = f"On {switch.name}, the {what} of the VRF {group.vrf} has no `{missing}`."
                yield from fault_of_omission(switch, message, "add one", group.source)


@rule("system-relay-is-dns", Severity.WARNING)
def relay_is_dns(network: Network) -> Iterator[Fault]:
    """A DHCP relay's server is also a name server of the management VRF.

    A routing rule sends everything for a name server out of eth0, relayed requests too.
    """
    for switch, view in network.switches():
        name_servers = view.services.management_name_servers
        for group in (group for group in view.services.relay_groups() if group.vrf != "mgmt"):
            for server, sources in group.servers.items():
                if server in name_servers:
                    message = f"{switch.name} relays DHCP to {server}, its name server in `mgmt`."
                    hint = "give the server a second address for one of the two"
                    yield fault_at(switch, message, hint, *sources, name_servers[server])
