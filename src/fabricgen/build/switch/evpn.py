"""The VTEP: tenant VRFs, the VLAN-aware bridge, and anycast gateways."""

from functools import cache, lru_cache

from fabricgen.build.switch.bgp import HOST_SUMMARIES, in_vrf
from fabricgen.build.switch.draft import BRIDGE, ENABLED, SwitchDraft
from fabricgen.build.switch.ports import host_mtu
from fabricgen.findings import Mistake
from fabricgen.intent.evpn import EvpnVxlan
from fabricgen.nvue.tree import SharedTree, Tree, members, nested
from fabricgen.plan.model import PlannedNetwork, Vrf
from fabricgen.values.addresses import Prefix, format_address

_MAX_RD_NUMBER = 65535  # After an IPv4 address (RFC 4364).
_EXPORT_CONNECTED = SharedTree(
    {**ENABLED, "redistribute": {"connected": ENABLED}, "route-export": {"to-evpn": ENABLED}}
)


def add_vtep(draft: SwitchDraft) -> None:
    plan = draft.plan
    if not plan.overlay or plan.role != "leaf":
        return
    source = {"address": format_address(draft.loopback)}
    draft.add({"evpn": ENABLED, "nve": {"vxlan": {**ENABLED, "source": source}}})
    for vrf in filter(None, plan.summaries):
        export = {"route-export": {"to-evpn": {**ENABLED, "route-map": HOST_SUMMARIES}}}
        _add_vrf(draft, vrf, {"ipv4-unicast": {**ENABLED, **export}})
    for vrf, vlan in plan.vrfs.items():
        families = ["ipv4-unicast", *["ipv6-unicast"] * vrf.has_ipv6]
        _add_vrf(draft, vrf, dict.fromkeys(families, _EXPORT_CONNECTED))
        if vlan:
            draft.add(nested(("vrf", vrf.name, "evpn", "vlan"), vlan))
    for vrf, loopback in plan.vrf_loopbacks.items():
        add_vrf_loopback(draft, vrf, loopback)
    if plan.networks or plan.mlag:
        _add_bridge(draft)


def add_vrf_loopback(draft: SwitchDraft, vrf: Vrf, address: int) -> None:
    draft.add(nested(("vrf", vrf.name, "loopback", "ip", "address"), members(Prefix(address, 32))))


def _add_vrf(draft: SwitchDraft, vrf: Vrf, families: Tree) -> None:
    bgp: Tree = {
        **ENABLED,
        "autonomous-system": draft.asn,
        "router-id": format_address(draft.loopback),
        "address-family": {**families, "l2vpn-evpn": ENABLED},
    }
    if vrf.is_target_chosen or not draft.plan.has_automatic_targets:
        bgp["route-import"] = _targets("from-evpn", vrf.route_target)
        bgp["route-export"] = _targets("to-evpn", vrf.route_target)
    fabric = draft.plan.fabric
    if isinstance(fabric, EvpnVxlan) and fabric.bgp.route_distinguishers == "vni":
        if vrf.vni > _MAX_RD_NUMBER:
            message = f"a route distinguisher cannot hold {vrf.vni}, the L3 VNI of `{vrf.tenant}`"
            hint = f"give the tenant a `vni` of up to {_MAX_RD_NUMBER}, or remove this"
            raise Mistake("intent-conflict", message, hint, fabric.bgp.at("route_distinguishers"))
        bgp["rd"] = f"{format_address(draft.loopback)}:{vrf.vni}"
    draft.add({"vrf": {vrf.name: {"evpn": {**ENABLED, "vni": members(vrf.vni)}}}})
    draft.add(in_vrf(vrf.name, bgp))
    draft.origins.claim(vrf.vni_origin, "vrf", vrf.name, "evpn", "vni")
    ways = frozenset({"route-import", "route-export"})
    draft.origins.claim(vrf.route_target_origin, "vrf", vrf.name, "router", "bgp", ways)


@lru_cache(maxsize=1024)
def _layer_2_vnis(networks: tuple[tuple[int, int, str], ...]) -> tuple[SharedTree, SharedTree]:
    """The VNI of each VLAN, and the route target of each VNI."""
    vlans = {str(vlan): {"vni": members(vni)} for vlan, vni, _ in networks}
    targets = {str(vni): {"route-target": {"both": members(target)}} for _, vni, target in networks}
    return SharedTree(vlans), SharedTree(targets)


@lru_cache(maxsize=8192)
def _anycast(gateway: Prefix, mac: str | None) -> SharedTree:
    vrr = {**ENABLED, "vrr-state": members("up"), "address": members(gateway)}
    return SharedTree({**vrr, "mac-address": mac} if mac else vrr)


@cache
def _with_mtu(mtu: int | None) -> SharedTree:
    return SharedTree({"mtu": mtu})


@lru_cache(maxsize=4096)
def _targets(way: str, route_target: str) -> SharedTree:
    return SharedTree({way: {"route-target": members(route_target)}})


def _add_bridge(draft: SwitchDraft) -> None:
    networks = draft.plan.networks
    vlans, targets = _layer_2_vnis(tuple((n.vlan, n.vni, n.route_target) for n in networks))
    draft.add(nested(("bridge", "domain", BRIDGE, "type"), "vlan-aware"))
    if not networks:  # A border pair, whose bridge holds the peer link alone.
        return
    draft.add(nested(("bridge", "domain", BRIDGE, "vlan"), vlans))
    draft.add({"nve": {"vxlan": {"arp-nd-suppress": "enabled"}}})
    # Automatic route targets keep only the low half of a 4-byte ASN, so they are not the default.
    if not draft.plan.has_automatic_targets:
        draft.add({"evpn": {"vni": targets}})
    for network in networks:
        draft.origins.claim(
            network.vni_origin, "bridge", "domain", BRIDGE, "vlan", str(network.vlan)
        )
        if network.vrf and draft.plan.is_gateway:
            _add_gateway(draft, network, network.vrf)
    if draft.plan.addresses:
        # Advertising each leaf's own address lets replies to it cross the fabric. A central
        # gateway has to advertise the shared one too, and the two settings exclude each other.
        fabric = draft.plan.fabric
        what = "default-gateway" if isinstance(fabric, EvpnVxlan) and fabric.gateways else "svi-ip"
        draft.add({"router": {"vrr": ENABLED}, "evpn": {"route-advertise": {what: "enabled"}}})


def _add_gateway(draft: SwitchDraft, network: PlannedNetwork, vrf: Vrf) -> None:
    name = f"vlan{network.vlan}"
    svi: Tree = {
        "type": "svi",
        "vlan": network.vlan,
        "vrf": vrf.name,
        "description": network.name,
        "link": _with_mtu(host_mtu(draft, name)),
    }
    for family in network.families:
        key, length = f"ipv{family.subnet.version}", family.subnet.length
        svi[key] = {
            "address": members(Prefix(draft.plan.addresses[family], length)),
            "vrr": _anycast(Prefix(family.gateway, length), network.gateway_mac),
        }
        if family.is_ipv6 and not family.static:
            svi[key]["neighbor-discovery"] = _slaac(family.subnet)
        draft.origins.claim(family.origin, "interface", name, key)
    draft.interfaces[name] = svi


def _slaac(subnet: Prefix) -> Tree:
    """Every leaf's advertisements reach every host, so none offers itself as their router."""
    return {
        **ENABLED,
        "prefix": {str(subnet): {"autoconfig": "enabled"}},
        "router-advertisement": {**ENABLED, "lifetime": 0},
    }
