"""The two ways to bond a host across a pair of leaves."""

from fabricgen.build.switch.bgp import advertise
from fabricgen.build.switch.draft import ENABLED, MANAGEMENT_VRF, PEERLINK_SUBINTERFACE, SwitchDraft
from fabricgen.nvue.tree import SharedTree, Tree, members, nested
from fabricgen.nvue.views.mlag import MlagView
from fabricgen.plan.evpn.mlag import PEERLINK_VLAN
from fabricgen.plan.model import PEERLINK, PlannedSwitch
from fabricgen.values.addresses import Prefix, format_address

_ANYCAST_MAC = ("system", "global", "anycast-mac")
_UPLINK = SharedTree({"multihoming": {"uplink": "enabled"}})
# The first leaf of a pair forwards broadcasts to its hosts, or is the MLAG primary.
_DF_PREFERENCES = (50000, 32767)
_MLAG_PRIORITIES = (1000, 2000)


def add_evpn_multihoming(draft: SwitchDraft) -> None:
    plan = draft.plan
    if not plan.multihoming:
        return
    draft.add({"evpn": {"multihoming": ENABLED}})
    for port in plan.ports:
        if port.peer_role == "spine" or (port.peer_role == "leaf" and plan.tracks_interlinks):
            draft.interfaces[port.name]["evpn"] = _UPLINK
    for bond in plan.bonds:
        if bond.segment and plan.pairing:
            segment = {
                **ENABLED,
                "local-id": bond.segment,
                "mac-address": bond.mac or plan.pair_mac,
                "df-preference": _DF_PREFERENCES[plan.pairing.side],
            }
            draft.interfaces[bond.name]["evpn"] = {"multihoming": {"segment": segment}}


def add_anycast_mac(draft: SwitchDraft) -> None:
    """An override's, which replaces that of an MLAG pair."""
    if ranked := draft.overrides.last_giving("anycast_mac"):
        draft.add(nested(_ANYCAST_MAC, ranked.override.anycast_mac))
        draft.origins.claim(ranked.origin("anycast_mac"), *_ANYCAST_MAC)


def _backup(draft: SwitchDraft, partner: PlannedSwitch) -> Tree:
    """The partner's loopback, unless only the peer link leads there and its eth0 is known."""
    address = partner.management
    if ranked := draft.site_overrides.giving("management", [partner.name]).get(partner.name):
        address = ranked.override.management.address if ranked.override.management else None
    if address and draft.routed_links == [PEERLINK_SUBINTERFACE]:
        return {format_address(address): {"vrf": MANAGEMENT_VRF}}
    return members(format_address(draft.site_overrides.loopback_of(partner)))


def add_mlag(draft: SwitchDraft) -> None:
    plan = draft.plan
    if not plan.mlag or not plan.pairing:
        return
    pool = plan.fabric.pools.at("loopbacks")
    shared, origin = draft.overrides.number("shared_address", plan.mlag.shared_address, pool)
    draft.origins.claim(origin, *MlagView.SHARED_ADDRESS_SOURCE)
    mlag = {
        **ENABLED,
        "peer-ip": "linklocal",
        "backup": _backup(draft, plan.mlag.partner),
        "mac-address": plan.pair_mac,
        "priority": _MLAG_PRIORITIES[plan.pairing.side],
    }
    draft.add({"mlag": mlag, **nested(_ANYCAST_MAC, plan.pair_mac)})
    draft.add(nested(MlagView.SHARED_ADDRESS_SOURCE, format_address(shared)))
    advertise(draft, Prefix(shared, 32))
    subinterface = draft.interfaces.setdefault(PEERLINK_SUBINTERFACE, {})
    subinterface.update({"type": "sub", "base-interface": PEERLINK, "vlan": PEERLINK_VLAN})
    for bond in (bond for bond in plan.bonds if bond.segment):
        draft.interfaces[bond.name]["bond"]["mlag"] = {**ENABLED, "id": bond.segment}
