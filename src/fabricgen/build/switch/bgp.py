"""The loopback, the unnumbered eBGP underlay, and a rail leaf's host summaries."""

from functools import lru_cache

from fabricgen.build.switch.draft import ENABLED, SwitchDraft
from fabricgen.build.switch.policy import matching, route_map
from fabricgen.nvue.tree import SharedTree, Tree, members, nested
from fabricgen.nvue.views.routing import DEFAULT_MULTIPATHS
from fabricgen.values.addresses import Prefix, format_address

HOST_SUMMARIES = "HOST_SUMMARIES"
PEERS = "fabric"

_HOST_PORTS = "HOST_PORTS"
_WEIGHTED = "WEIGHTED_ECMP"
_NEIGHBOR = SharedTree({"type": "unnumbered", "peer-group": PEERS})
_BFD_TIMERS = {"detect-multiplier": 3, "min-rx-interval": 300, "min-tx-interval": 300}


def in_vrf(name: str, bgp: Tree) -> Tree:
    return {"vrf": {name: {"router": {"bgp": bgp}}}}


def add_identity(draft: SwitchDraft) -> None:
    loopback = members(Prefix(draft.loopback, 32))
    draft.interfaces["lo"] = {"type": "loopback", "ipv4": {"address": loopback}}
    identity = {"autonomous-system": draft.asn, "router-id": format_address(draft.loopback)}
    draft.add({"router": {"bgp": {**ENABLED, **identity}}})


def add_underlay(draft: SwitchDraft) -> None:
    plan, loopback = draft.plan, Prefix(draft.loopback, 32)
    add_identity(draft)
    evpn = {"l2vpn-evpn": ENABLED} if plan.overlay else {}
    kind, remote_as = ("ibgp", "internal") if plan.has_internal_links else ("ebgp", "external")
    ipv4 = {
        **ENABLED,
        "network": members(loopback),
        "multipaths": {kind: max(plan.multipaths, DEFAULT_MULTIPATHS)},
    }
    peers = {"remote-as": remote_as, "address-family": {"ipv4-unicast": ENABLED, **evpn}}
    if plan.fabric.bfd:
        peers.update(use_bfd(draft, PEERS))
    bgp = {
        **ENABLED,
        "path-selection": {"multipath": {"aspath-ignore": "enabled"}},
        "address-family": {"ipv4-unicast": ipv4, **evpn},
        "peer-group": {PEERS: peers},
        "neighbor": _neighbors(tuple(draft.routed_links)),
    }
    if not bgp["neighbor"]:  # A spine that waits for its pod's first host.
        del bgp["neighbor"]
    draft.add(in_vrf("default", bgp))


@lru_cache(maxsize=1024)
def _neighbors(links: tuple[str, ...]) -> SharedTree:
    return SharedTree(dict.fromkeys(links, _NEIGHBOR))


def use_bfd(draft: SwitchDraft, profile: str) -> Tree:
    """Define the profile, and return what a session or a link needs in order to use it."""
    draft.add({"router": {"bfd": {**ENABLED, "profile": {profile: _BFD_TIMERS}}}})
    return {"bfd": {"profile": profile}}


def add_weighted_ecmp(draft: SwitchDraft) -> None:
    """Leaves give each link a weight. The switches above add the weights up by themselves."""
    if draft.plan.fabric.weighted_ecmp and draft.plan.role == "leaf":
        draft.add(route_map(_WEIGHTED, {"set": {"ext-community-bw": "multipaths"}}))
        path = ("peer-group", PEERS, "address-family", "ipv4-unicast", "policy", "outbound")
        draft.add(in_vrf("default", nested(path, {"route-map": _WEIGHTED})))


def add_host_summaries(draft: SwitchDraft) -> None:
    """Advertise one block per rail and VRF, in place of each host's /31.

    Only the leaf summarises: a spine that did would drop traffic once it lost a leaf.
    """
    summaries = draft.plan.summaries
    if not summaries:
        return
    blocks = sorted({block for blocks in summaries.values() for block in blocks})
    draft.add(matching(_HOST_PORTS, {str(block): _down_to_31(block) for block in blocks}))
    if draft.plan.overlay:
        draft.add(matching(HOST_SUMMARIES, members(*blocks)))
    for vrf, own_blocks in summaries.items():
        ipv4: Tree = {"redistribute": {"connected": {**ENABLED, "route-map": _HOST_PORTS}}}
        # With one host to a unit, the /31 is its own summary.
        if wider := [block for block in own_blocks if block.length < 31]:
            ipv4["aggregate-route"] = {str(block): {"summary-only": "enabled"} for block in wider}
        draft.add(
            in_vrf(vrf.name if vrf else "default", {"address-family": {"ipv4-unicast": ipv4}})
        )


def _down_to_31(block: Prefix) -> Tree:
    return {"max-prefix-len": 31} if block.length < 31 else {}
