"""Routed links within a pair of leaves, and the fabric that is one such pair and no spines."""

from fabricgen.findings import Mistake
from fabricgen.findings.phrases import counted
from fabricgen.intent.evpn import EvpnVxlan, LeafGroup
from fabricgen.plan.evpn.mlag import Pair
from fabricgen.plan.links import connect
from fabricgen.plan.model import Plan
from fabricgen.site.model import Cable


def check_shape(fabric: EvpnVxlan, group: LeafGroup) -> None:
    """Every leaf needs a way to every other: through the spines, or straight to its partner."""
    if (links := group.interlinks) and links.gives("ospf"):
        if fabric.routing != "ibgp":
            message, hint = "only `routing: ibgp` has OSPF", "remove this"
            raise Mistake("intent-conflict", message, hint, links.key_at("ospf"))
        if fabric.spines and not links.ospf:
            message = "iBGP passes no route on, so a fabric with spines needs OSPF below it"
            raise Mistake("intent-conflict", message, "remove this", links.at("ospf"))
    if fabric.spines:
        if not group.uplinks:
            hint = "add them, like `uplinks: {ports: swp31-32, speed: 100G}`"
            message = "`uplinks` is missing, and every leaf connects to the `spines`"
            raise Mistake("intent-missing-key", message, hint, group.at())
        return
    if group.uplinks:
        message = "`uplinks` lead to spines, and this fabric has no `spines`"
        hint = "add `spines`, or join one pair of leaves with `interlinks` in place of this"
        raise Mistake("intent-missing-key", message, hint, group.key_at("uplinks"))
    leaves = sum(len(list(each.names)) for each in fabric.leaves.values())
    if leaves != 2 or len(fabric.leaves) > 1:
        has = counted(leaves, "leaf") if leaves != 2 else "two groups"
        message = f"a fabric with no `spines` is one pair of leaves, and this has {has}"
        hint = "add `spines` and `uplinks`, or keep one group of two leaves"
        *_, last = fabric.leaves.values()
        raise Mistake("intent-conflict", message, hint, last.at("names"))
    if not group.interlinks and group.multihoming != "mlag":
        message = "nothing joins these two leaves, since the fabric has no `spines`"
        hint = "add links between them, like `interlinks: {ports: swp31-32}`"
        raise Mistake("intent-missing-key", message, hint, group.at("names"))


def connect_interlinks(plan: Plan, group: LeafGroup, pair: Pair) -> None:
    if not (links := group.interlinks):
        return
    a, b = pair
    for port in links.ports:
        cable = Cable(a.fabric_name, a.name, "leaf", port, b.name, "leaf", port, links.speed or 0)
        connect(plan, cable._replace(length=a.fabric.cables.fabric))
        for leaf in pair if links.description else ():
            leaf.ports[-1].description = links.description
    # A leaf whose tracked links all end on its partner drops its hosts when the partner fails.
    is_tracked = bool(group.uplinks) if links.track is None else links.track
    for leaf in pair:
        leaf.multipaths = max(leaf.multipaths, len(links.ports))
        leaf.tracks_interlinks = is_tracked
        leaf.has_internal_links = not links.ospf
