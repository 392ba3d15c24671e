"""The ACL rules that drop, or may drop, what a fabric has to carry."""

from collections.abc import Iterator
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

from fabricgen.network.adjacencies import LinkEnd, Speaker
from fabricgen.network.filters import (
    Stop,
    Talker,
    bfd_ruling,
    lone_session_ruling,
    opening_ruling,
    ospf6_ruling,
    session_ruling,
)
from fabricgen.network.topology import Link, Plug
from fabricgen.nvue.views.acl import DIRECTIONS, Direction, Ruling
from fabricgen.nvue.views.acl_matches import PROTOCOLS, Headers, only
from fabricgen.nvue.views.session import Peering
from fabricgen.site.model import Switch
from fabricgen.values.addresses import Prefix
from fabricgen.values.datagrams import BFD_PORT, MULTIHOP_BFD_PORT, ROCE_PORT, VXLAN_PORT, Datagram

if TYPE_CHECKING:
    from fabricgen.network.model import Network


class Cargo(Enum):
    BGP = "BGP"
    BGP_CALL = "the BGP connection that one end opens"  # The other end's does open.
    OSPF = "OSPF"
    BFD = "BFD"
    VXLAN = "VXLAN"
    ROCE = "RoCE"


class Blockage(NamedTuple):
    cargo: Cargo
    switch: Switch  # The one with the ACL.
    ruling: Ruling  # A drop, or not known.
    near: Plug  # For a call, the end that opens it. The port is "" for a multihop session.
    far: Plug | None = None
    direction: Direction | None = None  # At `near`, for VXLAN and RoCE.
    is_needed: bool = True  # False: the files leave open whether the packets meet the rule.


def blockages(network: "Network") -> Iterator[Blockage]:
    filtering = [switch for switch, view in network.switches() if view.acls.hindering]
    if not filtering:
        return
    for a, ours, b, theirs in network.sessions.answered:
        if (
            (a.view.acls.hindering or b.view.acls.hindering)
            and ours.terms.is_on
            and theirs.terms.is_on
        ):
            yield from _of_bgp(_talker(a, ours, theirs), ours, _talker(b, theirs, ours), theirs)
    yield from _of_lone_sessions(network, filtering) if network.site.is_read else ()
    vteps = _vteps(network)
    tunnelling = {switch.fabric for switch in vteps}
    for switch in filtering:
        yield from _of_ospf(network, switch)
        yield from _of_ospf6(network, switch)
        yield from _of_roce(network, switch, switch.fabric in tunnelling)
    for vtep in vteps:
        yield from _of_vxlan(network, vtep, vteps)


def _of_lone_sessions(network: "Network", filtering: list[Switch]) -> Iterator[Blockage]:
    """The sessions whose far end is not known, and that their own switch surely stops."""
    sessions = network.sessions
    known = set(sessions.answers)
    known.update(each.speaker for each in sessions.unanswered)
    for speaker in (Speaker(s, own) for s in filtering for own in s.view.sessions.peerings):
        switch, peering = speaker
        if speaker in known or not peering.terms.is_on:
            continue
        near = Talker(switch, peering.name, None)
        if peering.address:
            version = Prefix.of_one(peering.address).version
            own = [each for each in speaker.source_addresses if each.prefix.version == version]
            if len(own) != 1:
                continue
            is_on_link = own[0].prefix.holds(peering.address)
            near = Talker(switch, own[0].interface * is_on_link, own[0].prefix.address)
        if (stop := lone_session_ruling(near, peering.address)) and stop[1].passes is False:
            far = Plug(peering.name if peering.address else "its neighbor", "")
            yield Blockage(Cargo.BGP, *stop, Plug(switch.name, near.interface), far)


def _talker(switch: Switch, own: Peering, far: Peering) -> Talker:
    """An end's address is the one that the far end names."""
    if not own.address:
        return Talker(switch, own.name, far.address)
    addresses = (each for each in switch.view.addresses if each.vrf == own.vrf)
    on_link = (each.interface for each in addresses if each.prefix.holds(own.address))
    return Talker(switch, next(on_link, ""), far.address)


def _blockage(cargo: Cargo, stop: Stop, a: Talker, b: Talker) -> Blockage:
    return Blockage(
        cargo, *stop, Plug(a.switch.name, a.interface), Plug(b.switch.name, b.interface)
    )


def _of_bgp(a: Talker, ours: Peering, b: Talker, theirs: Peering) -> Iterator[Blockage]:
    if not (a.is_filtered or b.is_filtered):
        return
    if stop := session_ruling(*a, *b, "bgp"):
        yield _blockage(Cargo.BGP, stop, a, b)
        if stop[1].passes is False:
            return
    for client, server, own in ((a, b, ours), (b, a, theirs)):
        call = None if own.terms.is_passive else opening_ruling(client, server)
        if call and call[1].passes is False:
            yield _blockage(Cargo.BGP_CALL, call, client, server)
    ends = (a, ours), (b, theirs)
    if all(end.switch.view.policy.runs_bfd(*own.sources("bfd")) for end, own in ends):
        port = BFD_PORT if a.interface and b.interface else MULTIHOP_BFD_PORT
        if stop := bfd_ruling(a, b, port):
            yield _blockage(Cargo.BFD, stop, a, b)


def _speaks_ospf(end: LinkEnd) -> bool:
    view = end.switch.view
    is_passive = end.interface in view.routing.ospf_links - view.policy.ospf_interfaces.keys()
    return end.runs_ospf and not is_passive


def _has_ospf_bfd(end: Talker) -> bool:
    source = ("interface", end.interface, "router", "ospf", "bfd")
    return bool(end.address) and end.switch.view.policy.runs_bfd(source)


def _of_ospf(network: "Network", switch: Switch) -> Iterator[Blockage]:
    for name in switch.view.routed:
        near = LinkEnd(switch, name)
        if not (name != "lo" and _speaks_ospf(near) and Talker(*near, None).is_filtered):
            continue
        for far in filter(_speaks_ospf, network.segments.facing(switch.name, name)):
            a, b = Talker(*near, None).numbered(), Talker(*far, None).numbered()
            if stop := session_ruling(*a, *b, "ospf"):
                yield _blockage(Cargo.OSPF, stop, a, b)
            if _has_ospf_bfd(a) and _has_ospf_bfd(b) and (stop := bfd_ruling(a, b, BFD_PORT)):
                yield _blockage(Cargo.BFD, stop, a, b)


def _of_ospf6(network: "Network", switch: Switch) -> Iterator[Blockage]:
    for name in switch.view.policy.ospf6_interfaces:
        near = Talker(switch, name, None)
        ends = network.segments.facing(switch.name, name) if near.is_filtered else ()
        for far in (Talker(*end, None) for end in ends):
            is_speaker = far.interface in far.switch.view.policy.ospf6_interfaces
            if is_speaker and (stop := ospf6_ruling(near, far)):
                yield _blockage(Cargo.OSPF, stop, near, far)


def _of_roce(network: "Network", switch: Switch, has_tunnels: bool) -> Iterator[Blockage]:
    """RoCE from anywhere to anywhere, so that a rule for some hosts proves nothing."""
    view = switch.view
    for port in (
        name for name in view.acls.hindering if name.startswith("swp") and "." not in name
    ):
        if view.ports[port].qos.mode == "off" or not view.ports[port].up:
            continue
        logical = view.logical(port)
        gateway = view.svis.get(view.untagged_vlan(port) or 0, logical)
        version = min((own.version for own in view.prefixes.get(gateway, ())), default=4)
        headers = Headers(version, protocol=only(PROTOCOLS["udp"]), port=only(ROCE_PORT))
        for direction in DIRECTIONS:
            ruling = view.acls.ruling_on(port, direction, headers, is_own=False)
            if ruling.passes:
                continue
            if (carries := _carries_roce(network, switch, port, has_tunnels)) is not False:
                near = Plug(switch.name, logical)
                yield Blockage(Cargo.ROCE, switch, ruling, near, None, direction, bool(carries))


def _carries_roce(network: "Network", switch: Switch, port: str, has_tunnels: bool) -> bool | None:
    """Of a port with RoCE's QoS, which all of a switch's ports get at once. None: not known."""
    site, view = network.site, switch.view
    far = network.topology.far_ends.get(Plug(switch.name, port))
    if far and (host := site.hosts.get(far.device)):
        with_roce = {nic.netdev for nic in host.setup.nics if nic.roce}
        return far.port in with_roce or (site.is_read and not with_roce)
    logical = view.logical(port)
    routes = not view.routing_links.isdisjoint((logical, *view.subinterfaces(logical)))
    if routes and has_tunnels:
        return False
    if far and (peer := site.switches.get(far.device)):
        return peer.view.ports[far.port].qos.mode != "off"
    return True if far and not routes else None


def _vteps(network: "Network") -> dict[Switch, Prefix]:
    found = (
        (switch, view.mlag.shared_address or view.routing.vtep_address)
        for switch, view in network.switches()
        if view.routing.is_vtep
    )
    return {switch: Prefix.parse(text) for switch, text in found if text}


def _of_vxlan(network: "Network", vtep: Switch, vteps: dict[Switch, Prefix]) -> Iterator[Blockage]:
    """On a VTEP's links towards the nearest VTEPs that share a VNI with it."""
    switches, own = network.site.switches, vteps[vtep]
    links = [
        (link, far)
        for link in network.topology.links(vtep.name)
        if (far := switches.get(link.far_device))
        and (vtep.view.acls.hindering or far.view.acls.hindering)
        if (name := vtep.view.logical(link.port)) in vtep.view.routing_links
        if vtep.view.vrf(name) == "default"
    ]
    suspects = [(link, far) for link, far in links if any(_in_tunnel(vtep, link, far, own, None))]
    if not suspects:
        return
    vnis = {vni.number for vni in vtep.view.routing.vnis}
    others = {
        other.name: address
        for other, address in vteps.items()
        if other.fabric == vtep.fabric and address != own
        if any(vni.number in vnis for vni in other.view.routing.vnis)
    }
    found = {
        link: common
        for link, far in suspects
        if (common := _common(_in_tunnel(vtep, link, far, own, each) for each in others.values()))
    }
    onward = network.topology.ways(vtep.name, others).get(vtep.name, []) if found else []
    for link in onward:
        yield from found.get(link, ())


def _common(groups: Iterator[Iterator[Blockage]]) -> list[Blockage]:
    """Those that are in every group. A rule that stops only some VTEPs may be meant to."""
    common = list(next(groups, ()))
    while common and (group := next(groups, None)):
        present = set(group)
        common = [each for each in common if each in present]
    return common


def _in_tunnel(
    vtep: Switch, link: Link, far: Switch, own: Prefix, other: Prefix | None
) -> Iterator[Blockage]:
    """What each end of a VTEP's link does with the packets that it sends and receives.

    The ASIC ends most tunnels, and the guide does not say if it filters after it starts one.
    """
    sent, received = (Datagram(a, b, "udp", VXLAN_PORT) for a, b in ((own, other), (other, own)))
    checks: list[tuple[Switch, str, Direction, Datagram, bool]] = [
        (vtep, link.port, "inbound", received, True),
        (vtep, link.port, "outbound", sent, False),
        (far, link.far_port, "inbound", sent, True),
        (far, link.far_port, "outbound", received, True),
    ]
    for switch, port, direction, packet, is_needed in checks:
        acls = switch.view.acls
        ruling = acls.ruling(port, direction, packet)
        if ruling.passes and switch is vtep:
            ruling, is_needed = acls.ruling(port, direction, packet, is_own=True), False
        if not ruling.passes:
            near = Plug(switch.name, switch.view.logical(port))
            yield Blockage(Cargo.VXLAN, switch, ruling, near, None, direction, is_needed)
