"""Settings that are of no use without another, which the switch lacks."""

from collections import Counter
from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.linting.blame import fault_at, fault_of_omission, if_whole
from fabricgen.linting.rule import Fault, rule
from fabricgen.network.adjacencies import BreakReason, LinkEnd
from fabricgen.network.holders import loopback_sources, owns
from fabricgen.network.model import Network
from fabricgen.network.outages import link_fault
from fabricgen.nvue.limits import interfaces
from fabricgen.nvue.views.mlag import MlagView
from fabricgen.nvue.views.routing import RoutingView
from fabricgen.nvue.views.switch import SwitchView
from fabricgen.site.model import Switch
from fabricgen.site.origins import Path


def _whole_configs(network: Network) -> Iterator[tuple[Switch, SwitchView]]:
    """A file with no hostname may be a snippet, whose rest is on the switch already."""
    return ((switch, view) for switch, view in network.switches() if view.services.has_hostname)


def _lacks_peer_link(view: SwitchView) -> bool:
    return view.mlag.is_on and all(view.kind(bond) != "peerlink" for bond in view.bonds.values())


@rule("port-vlan-unlisted", Severity.WARNING)
def vlan_unlisted(network: Network) -> Iterator[Fault]:
    """A port's access VLAN is not one of its bridge's.

    No trunk, peer link or VNI carries that VLAN, so the host reaches nothing beyond the switch.
    """
    for switch, view in _whole_configs(network):
        for port, vlan, source in view.bridging.unlisted_access_vlans():
            message = f"{switch.name} {port} is in VLAN {vlan}, which its bridge does not have."
            hint = "correct the VLAN, or add it to the bridge"
            is_refused = any(refusal.path[0] == "bridge" for refusal in view.refusals)
            faults = () if is_refused else fault_of_omission(switch, message, hint, source)
            yield from (fault._replace(slip=(switch.name, vlan)) for fault in faults)


@rule("port-bond-one-end", Severity.ERROR)
def bond_at_one_end(network: Network) -> Iterator[Fault]:
    """A cable between switches is in a bond at one end only.

    LACP gets no answer, and the link carries nothing.
    """
    bonded = {switch.name for switch, view in network.switches() if view.bonds}
    for link in network.topology.links_of(bonded) if network.site.is_read else ():
        peer = network.site.switches[link.device]
        broken = link_fault(network.site.switches, link)
        if broken and broken.failure is BreakReason.LONE_BOND and broken.near.switch is not peer:
            (switch, port), bond = broken.near, peer.view.bonds[link.port]
            message = f"{broken.near} is in no bond, and its peer {broken.far} is in {bond}."
            hint = "add it to the bond that leads there, or correct the cabling"
            if own := switch.view.bonds.get(port):
                message = f"{switch.name} {own} is static, and its peer {broken.far} runs LACP."
                hint, port = "give both bonds the same `bond mode`", own
            elif sources := _routed_member(broken.near, LinkEnd(peer, link.port)):
                hint = f"take {link.port} out of {bond}, since both ends are set up to route"
                fault = fault_at(peer, message, hint, *sources)
                # Waivers and baselines know it by the end that has no bond.
                yield fault._replace(devices=(switch.name,), guess=if_whole(switch))
                continue
            # `mlag-no-peer-link` has the line for a leaf that lacks all of it.
            is_told = peer.view.kind(bond) == "peerlink" and _lacks_peer_link(switch.view)
            if switch.view.services.has_hostname and not is_told:
                yield from fault_of_omission(switch, message, hint, ("interface", port))


def _routed_member(plain: LinkEnd, member: LinkEnd) -> tuple[Path, ...]:
    """If the link is a routed one, the bond is at fault. Other rules blame the same setting."""
    view, name = member.switch.view, member.interface
    if not (plain.is_routing or plain.switch.view.prefixes.get(plain.interface)):
        return ()
    if name in view.sessions.unnumbered:
        return ((*view.interface_source(view.bonds[name]), "bond", "member", name),)
    routed = (each.sources for each in view.objections(interfaces.routed_members))
    return next((tuple(own) for own in routed if own[0][:2] == ("interface", name)), ())


@rule("bgp-no-asn", Severity.ERROR)
def no_asn(network: Network) -> Iterator[Fault]:
    """A switch has BGP neighbors, and no ASN.

    BGP cannot start.
    """
    for switch, view in _whole_configs(network):
        if not view.routing.has_asn and any(
            peering.terms.is_on and not peering.terms.own_asn and peering.vrf == "default"
            for peering in view.sessions.peerings
        ):
            message = f"{switch.name} has BGP neighbors, and no ASN."
            hint = "set `router bgp autonomous-system`"
            yield from fault_of_omission(switch, message, hint, *RoutingView.ASN_SOURCES[::-1])


@rule("bgp-port-not-routed", Severity.ERROR)
def port_not_routed(network: Network) -> Iterator[Fault]:
    """An unnumbered neighbor's port is in a bridge, a bond or another VRF, or has IPv6 off.

    The session never comes up.
    """
    for switch, view in _whole_configs(network):
        bridged = set(view.bridge_ports)
        in_vrfs = view.table.vrfs or any(each.vrf != "default" for each in view.sessions.unlike)
        suspects = view.sessions.unnumbered if bridged or view.bonds or in_vrfs else {}
        for name, peering in suspects.items():
            port = view.interface_source(name)
            source: Path
            if name in bridged:
                place, source = "a bridge", (*port, "bridge")
            elif bond := view.bonds.get(name):
                place, source = bond, (*view.interface_source(bond), "bond", "member", name)
            elif view.vrf(name) != peering.vrf and view.has_interface(name):
                place, source = f"the VRF {view.vrf(name)}", (*port, "vrf")
            else:
                continue
            if peering.terms.is_on:
                message = (
                    f"{switch.name} {name} is in {place}, and has a BGP neighbor in the VRF"
                    f" {peering.vrf}."
                )
                hint = "make it a routed port of that VRF, or remove the neighbor"
                yield from fault_of_omission(switch, message, hint, source)
        for name, source in view.sessions.without_ipv6.items():
            if view.sessions.unnumbered[name].terms.is_on:
                message = f"{switch.name} {name} has IPv6 off, and an unnumbered BGP neighbor."
                hint = "remove this: the session runs over the link-local address"
                yield from fault_of_omission(switch, message, hint, source)


@rule("mlag-no-peer-link", Severity.ERROR)
def no_peer_link(network: Network) -> Iterator[Fault]:
    """A leaf with MLAG has no peer link.

    The pair never forms.
    """
    for switch, view in _whole_configs(network):
        if _lacks_peer_link(view):
            message = f"{switch.name} has MLAG, and no bond is its peer link."
            hint = "set `interface peerlink bond member` to the ports that lead to the peer"
            sources = view.interface_source("peerlink"), MlagView.SOURCE
            yield from fault_of_omission(switch, message, hint, *sources)


@rule("evpn-vtep-unowned", Severity.ERROR)
def vtep_unowned(network: Network) -> Iterator[Fault]:
    """A VTEP's source address is not one that the switch has.

    Other VTEPs send their packets to that address, and none arrives.
    """
    for switch, view in _whole_configs(network):
        if (address := view.routing.vtep_address) in (None, "none"):
            continue
        is_refused = any(refusal.path[:2] == ("interface", "lo") for refusal in view.refusals)
        if not owns(switch, str(address)) and not is_refused:
            message = f"{switch.name} has the VTEP address {address}, which is on no interface."
            sources = [RoutingView.VTEP_SOURCE, *loopback_sources(switch)[:-1]]
            # The router id is usually the loopback's too, and tells which of the two has moved.
            if (router_id := view.routing.router_id) == address:
                sources = loopback_sources(switch)
            elif network.site.is_read and router_id and owns(switch, router_id):
                sources = sources[:1]
            yield fault_at(switch, message, "give `lo` and the VTEP one address", *sources)


@rule("evpn-vni-idle", Severity.WARNING)
def vni_idle(network: Network) -> Iterator[Fault]:
    """A network does not leave one VTEP: its VNI is missing there, or VXLAN or EVPN is off.

    Its hosts on that switch are cut off from the rest. A missing VNI is reported where a single
    VTEP lacks it, and at least two have it.
    """
    vteps = [(switch, view) for switch, view in _whole_configs(network) if view.routing.is_vtep]
    domains = network.evpn_domains
    mapped = {switch: {vni.vlan for vni in view.routing.vnis} for switch, view in vteps}
    having = Counter((domains[switch], vlan) for switch in mapped for vlan in mapped[switch])
    listing = Counter((domains[s], vlan) for s, view in vteps for vlan in view.bridging.vlans)
    for switch, view in vteps:
        for vlan, source in view.bridging.vlans.items():
            count = having[domains[switch], vlan]
            if vlan not in mapped[switch] and 2 <= count == listing[domains[switch], vlan] - 1:
                message = f"VLAN {vlan} has no VNI on {switch.name}, and has one on {count} VTEPs."
                yield from fault_of_omission(switch, message, "map it here too", source)
    for switch, view in network.switches():
        has_peers = bool(view.sessions.peerings)
        for feature, source in view.routing.switched_off() if has_peers else ():
            if any(view.routing.vnis):
                message = f"{switch.name} has VNIs, and {feature} is switched off."
                yield fault_at(switch, message, "switch it on, or remove the VNIs", source)
