"""Sessions and pairs that one switch's own config shows cannot work, whatever is at the far end."""

from collections.abc import Iterator
from ipaddress import ip_interface

from fabricgen.findings import Severity
from fabricgen.linting.blame import fault_at, fault_of_omission
from fabricgen.linting.rule import Fault, rule
from fabricgen.network.adjacencies import BreakReason
from fabricgen.network.model import Network
from fabricgen.nvue.limits.objection import version_of
from fabricgen.nvue.views.mlag import MlagView
from fabricgen.nvue.views.routing import RoutingView
from fabricgen.nvue.views.session import Terms
from fabricgen.nvue.views.switch import Address, SwitchView
from fabricgen.site.origins import Path


def _own(view: SwitchView, text: str | None) -> Iterator[Address]:
    """The switch's addresses that are this one, which may also be a word or be masked."""
    address = int(ip_interface(text)) if text and version_of(text) else None
    return (each for each in (view.addresses if address else ()) if each.prefix.address == address)


def _lacks_remote_as(terms: Terms) -> bool:
    return terms.is_on and terms.remote_as in (None, "auto") and not terms.lacks_group


@rule("bgp-no-remote-as", Severity.ERROR)
def no_remote_as(network: Network) -> Iterator[Fault]:
    """A neighbor has no `remote-as`, and neither has its peer group.

    The session never starts. Where the far end is known, this is `bgp-asn-mismatch`.
    """
    for switch, view in network.switches():
        is_whole = view.services.has_hostname and not view.has_network_snippets
        unlike = (*view.sessions.unlike, *view.sessions.listeners()) if is_whole else ()
        if not (lacking := [each for each in unlike if _lacks_remote_as(each.terms)]):
            continue
        refused = (near for near, _ in network.sessions.failing(BreakReason.WRONG_ASN))
        # An address that is mistyped on one line makes a neighbor too, and is reported as that.
        strays = (each for each in network.sessions.unknown_peers if each.is_out_of_reach)
        known = {each.peering.terms for each in (*refused, *strays) if each.switch is switch}
        known = set(filter(_lacks_remote_as, known))
        for each in {own.terms.group: own for own in lacking[::-1]}.values():
            if all(terms.group != each.terms.group for terms in known):
                group = each.terms.group
                owner = f"peer group {group}" if group else f"neighbor {each.name}"
                message = f"On {switch.name}, the {owner} has no `remote-as`."
                hint = "set it to `external`, `internal` or the neighbor's ASN"
                yield from fault_of_omission(switch, message, hint, each.sources("remote-as")[0])


@rule("bgp-neighbor-self", Severity.ERROR)
def neighbor_self(network: Network) -> Iterator[Fault]:
    """A neighbor's address is the switch's own, in the same VRF.

    FRR refuses the neighbor.
    """
    for switch, peering in network.sessions.unknown_peers:
        own = next((a for a in _own(switch.view, peering.name) if a.vrf == peering.vrf), None)
        if own and peering.terms.is_on:
            message = f"{switch.name} has the neighbor {peering.name}, its own on {own.interface}."
            fault = fault_at(switch, message, "name the far end's address", own.source)
            is_moved = fault.origin.rank > 1
            yield fault if is_moved else fault._replace(origin=switch.origins.key(peering.source))


@rule("bgp-source-unowned", Severity.WARNING)
def source_unowned(network: Network) -> Iterator[Fault]:
    """A neighbor's `update-source` is an address that the switch lacks, or of the other family.

    The switch cannot open the connection.
    """
    for switch, view in network.switches():
        is_sourced = any(version_of(each.terms.update_source) for each in view.sessions.unlike)
        for peering in view.sessions.numbered if is_sourced and view.services.has_hostname else ():
            source = peering.terms.update_source
            if not (peering.terms.is_on and version_of(source)):
                continue
            if version_of(source) != version_of(peering.name):
                problem = f"which is no IPv{version_of(peering.name)} address"
            elif any(_own(view, source)) or not view.knows_all_addresses(peering.vrf):
                continue
            else:
                problem = "which is on none of its interfaces"
            message = f"{switch.name} calls {peering.name} from {source}, {problem}."
            hint = "use one of the switch's addresses, or `lo`"
            sources = peering.sources("update-source")
            yield fault_at(switch, message, hint, *sources)


@rule("bgp-no-router-id", Severity.ERROR)
def no_router_id(network: Network) -> Iterator[Fault]:
    """A switch with BGP has only IPv6 addresses, and no router id.

    The id is an IPv4 address, and there is none to take it from, so no session starts.
    """
    for switch, view in network.switches():
        if view.routing.router_id or not view.services.has_hostname or view.has_network_snippets:
            continue
        versions = {own.prefix.version for own in view.addresses if own.vrf == "default"}
        is_speaker = any(own.terms.is_on and own.vrf == "default" for own in view.sessions.unlike)
        if is_speaker and versions == {6} and view.knows_all_addresses("default"):
            message = f"{switch.name} has no router id, and no IPv4 address to take one from."
            hint = "set `router bgp router-id`, which need not be an address of the switch"
            yield from fault_of_omission(
                switch, message, hint, *RoutingView.ROUTER_ID_SOURCES[::-1]
            )


@rule("mlag-no-shared-address", Severity.ERROR)
def no_shared_address(network: Network) -> Iterator[Fault]:
    """An MLAG pair has VNIs, and neither leaf has a shared address.

    MLAG keeps the VXLAN device down until the pair has one.
    """
    leaves = [(switch, view) for switch, view in network.switches() if view.mlag.is_on]
    pairs = {leaf: pair for pair in (network.mlag_pairs if leaves else ()) for leaf in pair}
    for switch, view in leaves:
        pair = pairs.get(switch, (switch,))
        has_one = any(s.view.mlag.shared_address or s.view.has_network_snippets for s in pair)
        if switch is pair[0] and not has_one and view.routing.is_vtep and view.routing.vnis:
            names = tuple(leaf.name for leaf in pair)
            verb = "have" if pair[1:] else "has"
            message = f"{' and '.join(names)} {verb} MLAG and VXLAN, and no shared address."
            hint = "set one `nve vxlan mlag shared-address` on both leaves, and advertise it"
            for fault in fault_of_omission(switch, message, hint, MlagView.SHARED_ADDRESS_SOURCE):
                yield fault._replace(devices=names)


@rule("mlag-backup-self", Severity.WARNING)
def backup_self(network: Network) -> Iterator[Fault]:
    """A leaf's MLAG backup or peer address is its own.

    It has to be the peer's, or the leaf cannot tell a dead peer from a dead peer link.
    """
    for switch, view in network.switches():
        named: dict[str | None, Path] = {view.mlag.peer_address: MlagView.PEER_SOURCE}
        named.update((each, view.mlag.backup_source(each)) for each in view.mlag.backups)
        for text, source in named.items() if view.mlag.is_on else ():
            own = next(_own(view, text), None)
            # If another switch has the address too, that is what is wrong.
            others = (other for _, other in network.switches() if other is not view)
            if own and (own.anycast or not any(any(_own(other, text)) for other in others)):
                message = f"The MLAG {source[1]} of {switch.name}, {text}, is its own address."
                yield fault_at(switch, message, "use an address of its peer", source)
