"""Whether the switches that offer one gateway in existing configs agree on it."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from fabricgen.findings import Severity
from fabricgen.findings.positions import Origin
from fabricgen.linting.blame import fault_at, if_whole
from fabricgen.linting.rule import Fault, outliers, rule
from fabricgen.network.domains import domain_of
from fabricgen.network.model import Network
from fabricgen.nvue.views.gateway import VirtualRouter
from fabricgen.nvue.views.switch import Address
from fabricgen.site.model import Switch
from fabricgen.values.groups import grouped


class _Gateway(NamedTuple):
    switch: Switch
    address: Address
    vni: int


def _gateways(network: Network) -> Iterator[_Gateway]:
    for switch, view in network.switches() if network.site.is_read else ():
        vnis = {view.svis.get(vni.vlan): vni.number for vni in view.routing.vnis if vni.vlan}
        own = (address for address in view.addresses if address.interface in vnis)
        yield from (_Gateway(switch, address, vnis[address.interface]) for address in own)


def _tenants(switch: Switch) -> dict[str, int]:
    return {vni.vrf: vni.number for vni in switch.view.routing.vnis if vni.vrf and not vni.vlan}


def _are_two_vrfs(odd: _Gateway, norm: _Gateway) -> bool:
    """A VRF's name is its switch's own affair, so another name alone shows nothing."""
    ours, theirs = _tenants(odd.switch), _tenants(norm.switch)
    own, other = odd.address.vrf, norm.address.vrf
    if own in ours and other in theirs:
        return ours[own] != theirs[other]
    has_both = other in odd.switch.view.vrfs.names or own in norm.switch.view.vrfs.names
    return has_both or "default" in (own, other)


@rule("ip-gateway-vrf-differs", Severity.WARNING)
def gateway_vrf_differs(network: Network) -> Iterator[Fault]:
    """VTEPs have one gateway address on one VNI, and route it in different VRFs.

    What a host can reach then depends on the leaf that it is behind. Switches may have their own
    names for one VRF.
    """
    for alike in grouped(
        _gateways(network),
        lambda each: (network.evpn_domains[each.switch], each.vni, each.address.prefix),
    ):
        counts = Counter(each.address.vrf for each in alike)
        # With no majority, a VRF was more likely forgotten than added.
        norm = max(alike, key=lambda e: (counts[e.address.vrf], e.address.vrf != "default"))
        for odd in (each for each in alike if each.address.vrf != norm.address.vrf):
            if odd.switch is not norm.switch and _are_two_vrfs(odd, norm):
                switch, name = odd.switch, odd.address.interface
                message = (
                    f"{switch.name} {name} routes VNI {odd.vni} in the VRF {odd.address.vrf}, but"
                    f" {norm.switch.name} in {norm.address.vrf}."
                )
                source = (*switch.view.interface_source(name), "vrf")
                fault = fault_at(switch, message, "put it in one VRF on every switch", source)
                yield fault._replace(guess=if_whole(switch), slip=(switch.name, name))


@rule("ip-vrr-outside-subnet", Severity.WARNING)
def vrr_outside_subnet(network: Network) -> Iterator[Fault]:
    """No VRR address of an interface is in a subnet of the interface's own addresses.

    One of the two is probably mistyped. If it is the VRR address, the hosts have no gateway here.
    """
    switches = list(network.switches()) if network.site.is_read else []
    holders = Counter(a.prefix for _, view in switches for a in view.addresses if a.anycast)
    for switch, view in switches:
        for own in grouped(view.addresses, lambda each: (each.interface, each.prefix.version)):
            virtual = [each for each in own if each.anycast and not each.is_loopback]
            real = [each for each in own if not each.anycast and each.prefix.size > 1]
            is_inside = any(r.prefix.holds(v.prefix.address) for r in real for v in virtual)
            if virtual and real and not is_inside:
                gateway, address = virtual[0], real[0]
                message = (
                    f"{switch.name} {gateway.interface} has the VRR address {gateway.prefix},"
                    f" outside its subnet {address.prefix.subnet}."
                )
                # A gateway that other switches offer too is hardly the mistyped one.
                blamed = address if holders[gateway.prefix] > 1 else gateway
                fault = fault_at(switch, message, "put the two in one subnet", blamed.source)
                yield fault._replace(guess=if_whole(switch))


class _Router(NamedTuple):
    switch: Switch
    own: VirtualRouter

    def origin(self) -> Origin:
        return self.switch.origins.of(self.own.source)

    def place(self) -> object:
        view, name = self.switch.view, self.own.interface
        vlan = next((vlan for vlan, svi in view.svis.items() if svi == name), view.tag(name))
        return self.switch.fabric, view.vrf(name), vlan, self.own.address


@rule("ip-vrrp-id-differs", Severity.ERROR)
def vrrp_id_differs(network: Network) -> Iterator[Fault]:
    """Switches offer one VRRP address under different virtual router ids.

    They ignore each other's advertisements, so each becomes master and answers with its own MAC.
    It is a warning unless the files show that they share a broadcast domain.
    """
    switches = network.switches() if network.site.is_read else ()
    routers = (_Router(s, own) for s, view in switches for own in view.gateways.virtual_routers())
    for alike in grouped(routers, _Router.place):
        for odd, norm in outliers(alike, lambda each: each.own.number, _Router.origin):
            message = (
                f"{odd.switch.name} offers {odd.own.address} as virtual router {odd.own.number},"
                f" but {norm.switch.name} as {norm.own.number}."
            )
            domains = network.domains[odd.switch.name]
            a, b = (
                domains.broadcast_domain(domain_of(each.switch, each.own.interface))
                for each in (odd, norm)
            )
            guess = "" if a == b else "the two serve one broadcast domain"
            hint = "give it one `virtual-router` id on every switch"
            yield Fault(odd.origin(), (odd.switch.name,), message, hint, guess=guess)
