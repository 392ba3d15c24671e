"""Links and BGP sessions to external routers, and static routes."""

import re

from fabricgen.build.switch.bgp import in_vrf, use_bfd
from fabricgen.build.switch.draft import ENABLED, SwitchDraft
from fabricgen.build.switch.policy import route_filter
from fabricgen.findings.positions import Origin
from fabricgen.intent.addressing import DEFAULT_ROUTES
from fabricgen.nvue.secrets import placeholder_for
from fabricgen.nvue.tree import Tree, members, merged, nested
from fabricgen.plan.model import PlannedPeer, PlannedRoute
from fabricgen.values.addresses import format_address

_BFD_PROFILE = "border"
_LONGEST_DESCRIPTION = 80


def add_peers(draft: SwitchDraft) -> None:
    for peer in draft.plan.peers:
        _add_link(draft, peer)
        if peer.spec.bgp:
            _add_session(draft, peer)
        if peer.spec.default_route:
            for version in peer.versions:
                _add_default_route(draft, peer, version)


def _add_default_route(draft: SwitchDraft, peer: PlannedPeer, version: int) -> None:
    neighbor, default = peer.spec.neighbor, DEFAULT_ROUTES[version]
    is_learnt = default in peer.learnt_defaults
    if not neighbor and not is_learnt:
        return
    path = ("address-family", f"ipv{version}-unicast", "route-export", "to-evpn")
    draft.add(in_vrf(peer.vrf.name, nested(path, {"default-route-origination": "enabled"})))
    # That only attracts the traffic. Without a route onward it would be dropped, or would loop.
    is_static = any((vrf, to) == (peer.vrf, default) for vrf, to, _ in draft.plan.routes)
    if neighbor and not is_static and not is_learnt:
        _add_route(draft, PlannedRoute(peer.vrf, default, neighbor))


def _description(peer: PlannedPeer) -> str:
    return peer.spec.description or f"{peer.vrf.tenant} {peer.spec.session}"


def _add_link(draft: SwitchDraft, peer: PlannedPeer) -> None:
    spec, name = peer.spec, peer.interface
    link: Tree = {"vrf": peer.vrf.name, "link": {"mtu": draft.mtu(name, peer.mtu)}}
    if spec.address:
        family = f"ipv{spec.address.version}"
        link[family] = {"address": members(spec.address)}
        draft.origins.claim(Origin(spec.at("address"), 1), "interface", name, family)
    if spec.vlan:
        link.update({"type": "sub", "base-interface": spec.port, "vlan": spec.vlan})
    for each in (spec.port, name):
        draft.interfaces.setdefault(each, {}).setdefault("description", _description(peer))
    draft.interfaces[name] = merged(draft.interfaces[name], link)
    if spec.mtu:
        draft.origins.claim(Origin(spec.at("mtu"), 1), "interface", name, "link", "mtu")
    elif not spec.vlan:
        draft.origins.claim(draft.plan.fabric.mtu.origin("host"), "interface", name, "link", "mtu")


def _family(draft: SwitchDraft, peer: PlannedPeer, version: int, owner: str) -> Tree:
    spec, policy = peer.spec, {}
    suffix = "6" if version == 6 and not spec.address else ""
    for way, allowed in (("inbound", spec.imports), ("outbound", peer.exports)):
        if allowed is not None:
            name = re.sub(r"[.:]", "_", f"{peer.vrf.name}-{owner}-{way}{suffix}")
            own = (each for each in allowed if each.prefix.version == version)
            draft.add(route_filter(name, version, own))
            policy[way] = {"prefix-list": name}
    family: Tree = {**ENABLED, "policy": policy}
    if spec.max_prefixes:
        family["prefix-limits"] = {"inbound": {"maximum": spec.max_prefixes}}
    return family


def _shared_with_group(draft: SwitchDraft, peer: PlannedPeer) -> list[str]:
    """The settings in which all the members of its peer group are alike."""

    def settings(each: PlannedPeer) -> dict[str, object]:
        spec = each.spec
        routes = each.versions, not spec.address, spec.imports, each.exports, spec.max_prefixes
        return {"remote-as": spec.remote_asn, "bfd": spec.bfd, "address-family": routes}

    if not (group := peer.spec.group):
        return []
    others = [settings(p) for p in draft.plan.peers if (p.vrf, p.spec.group) == (peer.vrf, group)]
    return [key for key, own in settings(peer).items() if all(own == o[key] for o in others)]


def _add_session(draft: SwitchDraft, peer: PlannedPeer) -> None:
    spec, address = peer.spec, peer.spec.session
    in_common = _shared_with_group(draft, peer)
    owner = spec.group if spec.group and "address-family" in in_common else address
    # IPv4 is active on every neighbor unless it is turned off.
    families = {"ipv4-unicast": {"state": "disabled"}}
    families.update((f"ipv{v}-unicast", _family(draft, peer, v, owner)) for v in peer.versions)
    neighbor = {
        "type": "numbered" if spec.address else "unnumbered",
        "remote-as": spec.remote_asn,
        "description": _description(peer)[:_LONGEST_DESCRIPTION],
        "address-family": families,
        **(use_bfd(draft, _BFD_PROFILE) if spec.bfd else {}),
    }
    if spec.group:
        shared = {key: neighbor.pop(key) for key in in_common if key in neighbor}
        draft.add(in_vrf(peer.vrf.name, {"peer-group": {spec.group: shared}}))
        neighbor["peer-group"] = spec.group
    draft.add(in_vrf(peer.vrf.name, {"neighbor": {address: neighbor}}))
    if spec.password:
        password = {"password": placeholder_for(spec.password.name)}
        draft.add_secret(in_vrf(peer.vrf.name, {"neighbor": {address: password}}))


def add_static_routes(draft: SwitchDraft) -> None:
    for route in draft.plan.routes:
        _add_route(draft, route)
        path = ("address-family", f"ipv{route.to.version}-unicast", "redistribute", "static")
        draft.add(in_vrf(route.vrf.name, nested(path, ENABLED)))


def _add_route(draft: SwitchDraft, route: PlannedRoute) -> None:
    vrf, to, via = route
    hop = {format_address(via): {"type": f"ipv{to.version}-address"}}
    path = ("vrf", vrf.name, "router", "static", str(to))
    draft.add(nested(path, {"address-family": f"ipv{to.version}-unicast", "via": hop}))
