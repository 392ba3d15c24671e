"""The loopback, the unnumbered eBGP underlay, and a rail leaf's host summaries."""

from fabricgen.addresses import Prefix, format_address
from fabricgen.build.switch.draft import Draft
from fabricgen.intent.spectrum_x import SpectrumX
from fabricgen.nvue.tree import Shared, Tree, members, merged, nested

ENABLED = {"state": "enabled"}
HOST_SUMMARIES = "HOST_SUMMARIES"

_PEERS = "fabric"
_HOST_PORTS = "HOST_PORTS"
_WEIGHTED = "WEIGHTED_ECMP"
_DEFAULT_MULTIPATHS = 64
_NEIGHBOR = Shared({"type": "unnumbered", "peer-group": _PEERS})
_BFD_TIMERS = {"detect-multiplier": 3, "min-rx-interval": 300, "min-tx-interval": 300}


def in_vrf(name: str, bgp: Tree) -> Tree:
    return {"vrf": {name: {"router": {"bgp": bgp}}}}


def add_underlay(draft: Draft) -> None:
    plan, loopback = draft.plan, Prefix(draft.loopback, 32)
    draft.interfaces["lo"] = {"type": "loopback", "ipv4": {"address": members(loopback)}}
    evpn = {"l2vpn-evpn": ENABLED} if plan.overlay else {}
    ipv4 = {
        **ENABLED,
        "network": members(loopback),
        "multipaths": {"ebgp": max(plan.multipaths, _DEFAULT_MULTIPATHS)},
    }
    peers = {"remote-as": "external", "address-family": {"ipv4-unicast": ENABLED, **evpn}}
    bgp = {
        **ENABLED,
        "path-selection": {"multipath": {"aspath-ignore": "enabled"}},
        "address-family": {"ipv4-unicast": ipv4, **evpn},
        "peer-group": {_PEERS: peers},
        "neighbor": {port.name: _NEIGHBOR for port in plan.ports if port.peer_role != "host"},
    }
    if not bgp["neighbor"]:  # A spine that waits for its pod's first host.
        del bgp["neighbor"]
    identity = {"autonomous-system": draft.asn, "router-id": format_address(draft.loopback)}
    draft.add({"router": {"bgp": {**ENABLED, **identity}}, **in_vrf("default", bgp)})


def add_bfd(draft: Draft) -> None:
    if draft.plan.fabric.bfd:
        draft.add({"router": {"bfd": {**ENABLED, "profile": {_PEERS: _BFD_TIMERS}}}})
        draft.add(in_vrf("default", {"peer-group": {_PEERS: {"bfd": {"profile": _PEERS}}}}))


def add_weighted_ecmp(draft: Draft) -> None:
    """Leaves give each link a weight. The switches above add the weights up by themselves."""
    fabric = draft.plan.fabric
    if isinstance(fabric, SpectrumX) and fabric.weighted_ecmp and draft.plan.role == "leaf":
        draft.add(_route_map(_WEIGHTED, {"set": {"ext-community-bw": "multipaths"}}))
        path = ("peer-group", _PEERS, "address-family", "ipv4-unicast", "policy", "outbound")
        draft.add(in_vrf("default", nested(path, {"route-map": _WEIGHTED})))


def add_host_summaries(draft: Draft) -> None:
    """Advertise one block per rail and VRF, in place of each host's /31.

    Only the leaf summarises: a spine that did would drop traffic once it lost a leaf.
    """
    summaries = draft.plan.summaries
    if not summaries:
        return
    blocks = sorted({block for blocks in summaries.values() for block in blocks})
    draft.add(_matching(_HOST_PORTS, {str(block): _down_to_31(block) for block in blocks}))
    if draft.plan.overlay:
        draft.add(_matching(HOST_SUMMARIES, members(*blocks)))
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


def _route_map(name: str, rule: Tree) -> Tree:
    path = ("router", "policy", "route-map", name, "rule", "10")
    tree: Tree = nested(path, {"action": members("permit"), **rule})
    return tree


def _matching(name: str, prefixes: Tree) -> Tree:
    """A prefix list and a route map of one name, which permit these prefixes alone."""
    rules = {
        str(10 * number): {"action": "permit", "match": {prefix: bounds}}
        for number, (prefix, bounds) in enumerate(prefixes.items(), 1)
    }
    prefix_list = nested(("router", "policy", "prefix-list", name), {"type": "ipv4", "rule": rules})
    return merged(
        prefix_list, _route_map(name, {"match": {"type": "ipv4", "ip-prefix-list": name}})
    )
