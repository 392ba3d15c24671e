"""PIM in the underlay, by which the VTEPs flood in place of sending a copy to each other one."""

from fabricgen.build.switch.bgp import advertise
from fabricgen.build.switch.draft import BRIDGE, ENABLED, SwitchDraft
from fabricgen.findings.positions import Origin
from fabricgen.nvue.tree import Tree, members, merged, nested
from fabricgen.plan.model import Flooding
from fabricgen.values.addresses import Prefix, format_address

_PIM = {"router": {"pim": ENABLED}}
_MESH = "rpmesh"
_KEEPALIVE = 3600  # As in NVIDIA's guide, so that the tree of a quiet VTEP stays.


def add_multicast(draft: SwitchDraft) -> None:
    plan, interfaces = draft.plan, draft.interfaces
    if not (flooding := plan.flooding):
        return
    point = format_address(flooding.spec.rendezvous.address)
    served = nested(("ipv4", "rp", point, "group-range"), members(flooding.spec.groups))
    pim = {**ENABLED, "ecmp": ENABLED, "address-family": served}
    draft.add({"router": {"pim": {**ENABLED, "timers": {"keepalive": _KEEPALIVE}}}})
    draft.add(nested(("vrf", "default", "router", "pim"), pim))
    source = ("router", "pim", "address-family", "ipv4-unicast", "use-source")
    own = [_PIM, nested(source, format_address(draft.loopback))]
    if plan.role == "leaf":
        own.append({"ipv4": {"igmp": ENABLED}})
    interfaces["lo"] = merged(interfaces["lo"], *own)
    for name in draft.routed_links:
        interfaces[name] = merged(interfaces[name], _PIM)
    for network in plan.networks:
        group = {**ENABLED, "multicast-group": format_address(flooding.groups[network.vni])}
        vni = ("bridge", "domain", BRIDGE, "vlan", str(network.vlan), "vni", str(network.vni))
        draft.add(nested((*vni, "flooding"), group))
    if plan in flooding.points:
        _add_rendezvous_point(draft, flooding)


def _add_rendezvous_point(draft: SwitchDraft, flooding: Flooding) -> None:
    spec = flooding.spec.rendezvous
    address = Prefix(spec.address, 32)
    draft.interfaces["lo"] = merged(draft.interfaces["lo"], {"ipv4": {"address": members(address)}})
    path = ("interface", "lo", "ipv4", "address", str(address))
    draft.origins.claim(Origin(spec.at("address"), 1), *path)
    advertise(draft, address)
    if others := [each for each in flooding.points if each is not draft.plan]:
        loopbacks = map(format_address, map(draft.site_overrides.loopback_of, others))
        mesh: Tree = {
            "source-address": format_address(draft.loopback),
            "member-address": members(*loopbacks),
        }
        draft.add(nested(("vrf", "default", "router", "pim", "msdp-mesh-group", _MESH), mesh))
