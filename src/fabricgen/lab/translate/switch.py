"""A switch's NVUE tree as a namespace that runs FRR."""

from collections.abc import Collection
from typing import NamedTuple
from zlib import crc32

from fabricgen.lab.rig.job import LabNode, Session
from fabricgen.lab.translate import acls, bfd, bgp, links, ospf, overlay, policy, static
from fabricgen.lab.translate.draft import NodeDraft
from fabricgen.lab.translate.settings import TrackedTree
from fabricgen.lab.translate.unmodelled import harmless_topic
from fabricgen.nvue.dialect import lift
from fabricgen.nvue.implied import with_implied
from fabricgen.nvue.tree import Tree, get, merged, subtree, without
from fabricgen.site.model import Switch

# Without the second line, FRR 8.4 leaves a returning spine out of the kernel's ECMP.
FRR_PREAMBLE = ("frr defaults datacenter", "no zebra nexthop kernel enable")

_EVERYWHERE = {
    "ipv4/conf/{}/rp_filter": 0,
    "ipv4/conf/{}/send_redirects": 0,
    "ipv4/conf/{}/arp_ignore": 1,  # Or a VLAN interface would answer for the anycast gateway.
    "ipv4/conf/{}/arp_accept": 1,
    "ipv4/conf/{}/ignore_routes_with_linkdown": 1,
    "ipv6/conf/{}/ignore_routes_with_linkdown": 1,
    "ipv6/conf/{}/accept_dad": 0,
    "ipv6/conf/{}/keep_addr_on_down": 1,
    "ipv6/conf/{}/forwarding": 1,
}
_SYSCTLS = {
    **{key.format(each): n for key, n in _EVERYWHERE.items() for each in ("all", "default")},
    "ipv4/ip_forward": 1,
    "ipv4/fib_multipath_hash_policy": 1,
    "ipv6/fib_multipath_hash_policy": 1,
    "ipv4/igmp_max_memberships": 1000,  # OSPF joins a group on each link.
    # Linux would put a VXLAN packet that was too large back together. An ASIC does not.
    "ipv4/ipfrag_low_thresh": 0,
    "ipv4/ipfrag_high_thresh": 0,
}


class Translation(NamedTuple):
    node: LabNode
    tree: Tree  # What was translated, in the canonical dialect.
    ports: list[str]
    sessions: list[Session]
    take_over: list[str]
    stand_by: list[str]
    join: list[str]  # What makes a standby leaf active beside its partner.
    reminders: list[str]  # What its bgpd has to be told after that.
    harmless: list[str]  # The topics of settings that were left out, and change no result.
    unmodelled: list[str]  # The other settings that were left out.


def node_name(device: str) -> str:
    """FRR takes no dot in the name of an instance."""
    return device.replace(".", "_")


def translate(
    switch: Switch, absent: Collection[str] = (), is_standby: bool = False
) -> Translation:
    """`absent` are the ports and the BGP neighbors that a slice leaves out."""
    tree = switch.tree
    for refusal in switch.view.refusals:
        tree = without(tree, refusal.path)
    whole = with_implied(
        _with_parents(with_implied(_with_peered_ports(lift(tree, switch.release))))
    )
    tree = _trimmed(whole, absent)
    draft = _draft(switch.name, tree, is_standby)
    # Unmodelled settings are reported on the ports that a slice leaves out too.
    unread = list((_draft(switch.name, whole, is_standby) if absent else draft).root.unread())
    topics = [harmless_topic(path, switch.view.acls.guards) for path, _ in unread]
    refused = (each.path for each in switch.view.refusals if not harmless_topic(each.path))
    hidden = (line.outline or line.words for line in switch.unread if line.is_secret)
    unmodelled = [
        *(f"{' '.join(path)}, which holds a secret" for path in hidden if not harmless_topic(path)),
        *(f"{' '.join(path)}, which NVUE refuses" for path in refused),
        *(" ".join(path) for (path, _), topic in zip(unread, topics, strict=True) if not topic),
    ]
    harmless = list(dict.fromkeys(filter(None, topics)))
    return Translation(
        draft.node,
        tree,
        draft.ports,
        draft.sessions,
        draft.take_over,
        draft.stand_by,
        [*draft.loop_guards, *draft.take_over],
        draft.reminders if is_standby else [],
        harmless,
        unmodelled,
    )


def _draft(name: str, tree: Tree, is_standby: bool) -> NodeDraft:
    root = TrackedTree(tree)
    # With one seed for all, each tier would repeat the choice of the one below.
    sysctls = {**_SYSCTLS, "ipv4/fib_multipath_hash_seed": crc32(name.encode())}
    node = LabNode(node_name(name), sysctls, frr=[*FRR_PREAMBLE], is_router=True)
    interfaces = {key: each for key, each in root.entries("interface") if key != "eth0"}
    for cage in [key for key, each in interfaces.items() if _is_split(each)]:
        interfaces.pop(cage).value("type")
    draft = NodeDraft(root, node, interfaces, is_standby)
    links.add_vrfs(draft)
    links.add_ports(draft)
    overlay.add_bridge(draft)
    links.add_vlan_interfaces(draft)
    links.add_addresses(draft)
    links.add_router_advertisements(draft)
    overlay.add_evpn_multihoming(draft)
    overlay.hold_mlag_bonds(draft)
    acls.add_acls(draft)
    policy.add_policy(draft)
    bfd.add_bfd(draft)
    static.add_static_routes(draft)
    ospf.add_ospf(draft)
    bgp.add_bgp(draft)
    return draft


def _with_peered_ports(tree: Tree) -> Tree:
    """NVUE brings up a port that a BGP neighbor names."""
    tables = (subtree(vrf, "router", "bgp", "neighbor") for vrf in subtree(tree, "vrf").values())
    ports: Tree = {name: {} for table in tables for name in table if name.startswith("swp")}
    return merged({"interface": ports}, tree) if ports else tree


def _with_parents(tree: Tree) -> Tree:
    """A subinterface needs its port, which may have no line of its own."""
    parents = (str(each.get("base-interface")) for each in subtree(tree, "interface").values())
    ports: Tree = {name: {} for name in parents if name.startswith("swp")}
    return merged({"interface": ports}, tree) if ports else tree


def _is_split(interface: TrackedTree) -> bool:
    return any(mode not in ("1x", "disabled") for mode in interface.at("link", "breakout").tree)


def _trimmed(tree: Tree, absent: Collection[str]) -> Tree:
    interfaces, gone = subtree(tree, "interface"), set(absent)
    for name, interface in interfaces.items():
        members = subtree(interface, "bond", "member")
        if members and gone.issuperset(members):
            gone.add(name)
    gone.update(name for name in interfaces if get(interfaces, name, "base-interface") in gone)
    for name in gone:
        tree = without(tree, ("interface", name))
        tree = without(tree, ("vrf", "default", "router", "bgp", "neighbor", name))
    return tree
