"""The VTEP: tenant VRFs, the VLAN-aware bridge, anycast gateways and multihoming."""

from fabricgen.addresses import Prefix, format_address
from fabricgen.build.switch.bgp import ENABLED, HOST_SUMMARIES, in_vrf
from fabricgen.build.switch.draft import BRIDGE, Draft
from fabricgen.build.switch.ports import host_mtu
from fabricgen.nvue.tree import Shared, Tree, members, nested
from fabricgen.plan.model import Network, Vrf

_UPLINK = Shared({"multihoming": {"uplink": "enabled"}})
# The first leaf of a pair forwards broadcasts to its hosts.
_DF_PREFERENCES = (50000, 32767)


def add_vtep(draft: Draft) -> None:
    plan = draft.plan
    if not plan.overlay or plan.role != "leaf":
        return
    source = {"address": format_address(draft.loopback)}
    draft.add({"evpn": ENABLED, "nve": {"vxlan": {**ENABLED, "source": source}}})
    for vrf in filter(None, plan.summaries):
        _add_vrf(
            draft, vrf, {"route-export": {"to-evpn": {**ENABLED, "route-map": HOST_SUMMARIES}}}
        )
    for vrf in filter(None, dict.fromkeys(network.vrf for network in plan.networks)):
        connected = {"redistribute": {"connected": ENABLED}}
        _add_vrf(draft, vrf, {**connected, "route-export": {"to-evpn": ENABLED}})
    if plan.networks:
        _add_bridge(draft)
    if plan.multihoming:
        _add_multihoming(draft)


def _add_vrf(draft: Draft, vrf: Vrf, ipv4: Tree) -> None:
    # Automatic route targets keep only the low half of a 4-byte ASN, so these are explicit.
    targets = {"route-target": members(vrf.route_target)}
    bgp = {
        **ENABLED,
        "autonomous-system": draft.asn,
        "router-id": format_address(draft.loopback),
        "address-family": {"ipv4-unicast": {**ENABLED, **ipv4}, "l2vpn-evpn": ENABLED},
        "route-import": {"from-evpn": targets},
        "route-export": {"to-evpn": targets},
    }
    draft.add({"vrf": {vrf.name: {"evpn": {**ENABLED, "vni": members(vrf.vni)}}}})
    draft.add(in_vrf(vrf.name, bgp))
    draft.origins.claim(vrf.vni_origin, "vrf", vrf.name, "evpn", "vni")
    ways = frozenset({"route-import", "route-export"})
    draft.origins.claim(vrf.route_target_origin, "vrf", vrf.name, "router", "bgp", ways)


def _add_bridge(draft: Draft) -> None:
    networks = draft.plan.networks
    vlans = {str(network.vlan): {"vni": members(network.vni)} for network in networks}
    targets = {str(n.vni): {"route-target": {"both": members(n.route_target)}} for n in networks}
    draft.add(nested(("bridge", "domain", BRIDGE), {"type": "vlan-aware", "vlan": vlans}))
    draft.add({"evpn": {"vni": targets}, "nve": {"vxlan": {"arp-nd-suppress": "enabled"}}})
    for network, address in networks.items():
        draft.origins.claim(
            network.vni_origin, "bridge", "domain", BRIDGE, "vlan", str(network.vlan)
        )
        if address is not None:
            _add_gateway(draft, network, address)
    if any(networks.values()):
        # Advertising each leaf's own address lets replies to it cross the fabric.
        draft.add({"router": {"vrr": ENABLED}, "evpn": {"route-advertise": {"svi-ip": "enabled"}}})


def _add_gateway(draft: Draft, network: Network, address: int) -> None:
    if not (network.subnet and network.vrf and network.gateway):
        return
    name, length = f"vlan{network.vlan}", network.subnet.length
    anycast = members(Prefix(network.gateway, length))
    draft.interfaces[name] = {
        "type": "svi",
        "vlan": network.vlan,
        "vrf": network.vrf.name,
        "description": network.name,
        "link": {"mtu": host_mtu(draft, name)},
        "ipv4": {
            "address": members(Prefix(address, length)),
            "vrr": {**ENABLED, "vrr-state": members("up"), "address": anycast},
        },
    }
    draft.origins.claim(network.subnet_origin, "interface", name, "ipv4")


def _add_multihoming(draft: Draft) -> None:
    plan = draft.plan
    draft.add({"evpn": {"multihoming": ENABLED}})
    for port in plan.ports:
        if port.peer_role != "host":
            draft.interfaces[port.name]["evpn"] = _UPLINK
    for bond in plan.bonds:
        if bond.segment and plan.pairing:
            segment = {
                **ENABLED,
                "local-id": bond.segment,
                # From the range that NVIDIA sets aside for this.
                "mac-address": f"44:38:39:ff:{plan.pairing.number.to_bytes(2).hex(':')}",
                "df-preference": _DF_PREFERENCES[plan.pairing.side],
            }
            draft.interfaces[bond.name]["evpn"] = {"multihoming": {"segment": segment}}
