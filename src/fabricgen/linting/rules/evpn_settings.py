"""Settings of a VTEP that work against EVPN."""

from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.findings.positions import Origin
from fabricgen.linting.blame import fault_at
from fabricgen.linting.rule import Fault, outliers, rule
from fabricgen.network.model import Network
from fabricgen.nvue.views.routing import RoutingView
from fabricgen.site.model import Switch
from fabricgen.values.groups import grouped

_LARGEST_SHORT_ASN = 65535


@rule("evpn-default-vrf-vni", Severity.ERROR)
def default_vrf_vni(network: Network) -> Iterator[Fault]:
    """The default VRF has a layer 3 VNI.

    That VRF is the underlay, and cannot be carried over itself.
    """
    for switch, view in network.switches():
        for vni in (vni for vni in view.routing.vnis if vni.vrf == "default"):
            message = f"{switch.name} gives the default VRF the VNI {vni.number}."
            yield fault_at(switch, message, "move the tenant to a VRF of its own", vni.source)


@rule("evpn-vrf-vlan-bridged", Severity.ERROR)
def vrf_vlan_bridged(network: Network) -> Iterator[Fault]:
    """The VLAN of a layer 3 VNI is listed in the bridge.

    NVUE builds that VLAN itself, for routed traffic alone.
    """
    for switch, view in network.switches():
        for vrf, vlan, source in view.overlay.vrf_vlans():
            if listing := view.bridging.vlans.get(vlan):
                message = f"On {switch.name}, VLAN {vlan} is both in the bridge and that of {vrf}."
                hint = "take it out of the bridge, or give the VRF another"
                yield fault_at(switch, message, hint, listing, source)


@rule("evpn-vtep-families-mixed", Severity.ERROR)
def vtep_families_mixed(network: Network) -> Iterator[Fault]:
    """Some VTEPs of a fabric have IPv4 addresses, and others IPv6.

    No tunnel forms between the two kinds.
    """
    versions = {
        switch: 6 if ":" in address else 4
        for switch, view in network.switches()
        if (address := view.routing.vtep_address)
    }

    def origin_of(switch: Switch) -> Origin:
        return switch.origins.of(RoutingView.VTEP_SOURCE)

    for fabric in grouped(versions, network.evpn_domains.get):
        for odd, norm in outliers(fabric, versions.get, origin_of):
            message = (
                f"{odd.name} is an IPv{versions[odd]} VTEP, and {norm.name} an"
                f" IPv{versions[norm]} one."
            )
            yield Fault(origin_of(odd), (odd.name,), message, "use one family for all of them")


@rule("evpn-mac-learning", Severity.WARNING)
def mac_learning(network: Network) -> Iterator[Fault]:
    """A VTEP with EVPN also learns MACs from VXLAN packets.

    What it learns that way competes with what BGP tells it.
    """
    for switch, view in network.switches():
        for source in view.overlay.learning_sources() if view.overlay.has_evpn else ():
            message = f"{switch.name} has EVPN, and MAC learning on VXLAN as well."
            yield fault_at(switch, message, "turn `mac-learning` off", source)


@rule("evpn-arp-suppression-off", Severity.WARNING)
def arp_suppression_off(network: Network) -> Iterator[Fault]:
    """A VTEP with EVPN has ARP and ND suppression turned off.

    Every request is flooded to every VTEP, and multihoming does not work without it.
    """
    for switch, view in network.switches():
        if view.overlay.has_evpn and not view.overlay.suppresses_arp:
            message = f"{switch.name} floods ARP and ND requests over VXLAN."
            hint = "remove this: suppression is on by default"
            yield fault_at(switch, message, hint, view.overlay.SUPPRESSION_SOURCE)


@rule("evpn-auto-route-target", Severity.INFO)
def auto_route_target(network: Network) -> Iterator[Fault]:
    """A switch with a four-byte ASN derives route targets from it.

    They keep only the low 16 bits of the ASN. NVIDIA's guide calls that unsupported, though
    its reference designs do it, and it works while every VTEP imports by VNI alone.
    """
    for switch, view in network.switches():
        routing = view.routing
        if (routing.asn or 0) > _LARGEST_SHORT_ASN and view.overlay.has_evpn:
            written = (t for t in routing.route_targets if not t.is_automatic)
            named = {t.vrf or t.vni for t in written if t.exported}
            vni = next((v for v in routing.vnis if (v.vrf or v.number) not in named), None)
            if vni:
                message = (
                    f"{switch.name} derives the route target of VNI {vni.number} from the"
                    f" four-byte ASN {routing.asn}."
                )
                hint = "write the route targets out, each with a two-byte number before the VNI"
                yield fault_at(switch, message, hint, vni.source)
