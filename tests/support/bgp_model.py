"""A small model of eBGP over a Site's trees and cables, written apart from the planner."""

from collections import defaultdict

from fabricgen.nvue.tree import subtree

TIERS = {"leaf": 0, "spine": 1, "core": 2}


def _bgp(switch):
    return subtree(switch.tree, "vrf", "default", "router", "bgp")


class BgpModel:
    def __init__(self, site, down=()):
        self.switches = site.switches
        self.peers = defaultdict(set)
        for cable in site.cables:
            if cable.a_role != "host" and cable not in down:
                a, b = site.switches[cable.a_device], site.switches[cable.b_device]
                configured = (
                    cable.a_port in _bgp(a)["neighbor"] and cable.b_port in _bgp(b)["neighbor"]
                )
                if configured and self.asn(a.name) != self.asn(b.name):
                    self.peers[a.name].add(b.name)
                    self.peers[b.name].add(a.name)

    def asn(self, name):
        return self.switches[name].tree["router"]["bgp"]["autonomous-system"]

    def best_paths(self, origin):
        """Each switch's chosen path to a route of `origin`, and all its equally good next hops."""
        paths, next_hops, frontier = {origin: (origin,)}, {origin: set()}, [origin]
        while frontier:
            offers = defaultdict(list)
            for speaker in frontier:
                seen = {self.asn(hop) for hop in paths[speaker]}
                for peer in sorted(self.peers[speaker]):
                    if peer not in paths and self.asn(peer) not in seen:
                        offers[peer].append(speaker)
            for peer, speakers in offers.items():
                paths[peer], next_hops[peer] = (peer, *paths[speakers[0]]), set(speakers)
            frontier = list(offers)
        return paths, next_hops

    def has_valley(self, path):
        tiers = [TIERS[self.switches[name].role] for name in path]
        return any(a > b < c for a, b, c in zip(tiers, tiers[1:], tiers[2:], strict=False))
