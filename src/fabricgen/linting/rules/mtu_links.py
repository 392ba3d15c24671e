"""The MTUs at the two ends of a cable."""

from collections import Counter
from collections.abc import Iterator

from fabricgen.findings import Fix, Severity
from fabricgen.findings.positions import Position
from fabricgen.linting.link_faults import is_in_use, link_fault
from fabricgen.linting.mtus import (
    LARGEST_MTU,
    USUAL_MTU,
    if_default,
)
from fabricgen.linting.rule import Fault, rule, shared_by_rules
from fabricgen.network.adjacencies import LinkEnd
from fabricgen.network.attachments import HostInterface
from fabricgen.network.crossings import Crossing
from fabricgen.network.model import Network
from fabricgen.network.ports import End
from fabricgen.site.model import Switch
from fabricgen.values.qos import Setting


def _is_harmless(a: End, b: End) -> bool:
    """Whether the larger port carries nothing but subinterfaces that fit the smaller.

    A BlueField may also be below its switch port, as any NIC may.
    """
    small, large = sorted((a, b), key=lambda end: end.settings.mtu)
    if small.is_of_dpu:
        return True
    if not (view := large.view):
        return False
    name = view.logical(large.port)
    mtus = [view.mtu(sub) for sub in view.subinterfaces(name)]
    is_bare = name not in view.bridge_ports and not view.is_routed(name)
    return is_bare and bool(mtus) and max(mtus) <= small.settings.mtu


@shared_by_rules
def _mismatches(network: Network) -> list[tuple[End, End]]:
    """The ends of each cable that differ, the wrong one first."""
    is_read = network.site.is_read

    at_edge = Counter[tuple[str, bool, int]]()
    for port, names in network.ports.by_settings.items():
        if "host" in (port.role, port.peer_role) and port.is_peer_known:
            at_edge[port.fabric, port.role == "host", port.mtu] += len(names)

    def oddness(end: End, peer: End) -> tuple[object, ...]:
        mtu, rank = end.settings.mtu, end.origin(Setting.MTU).rank
        # In a tie, the end that is given an MTU is blamed before one that keeps the default.
        is_given = not end.view or bool(end.view.configured_mtu(end.view.logical(end.port)))
        if not is_read:
            return rank, is_given
        if not (end.view and peer.view):
            # A host is compared with the other hosts, and its port with the other hosts' ports.
            alike = at_edge[end.settings.fabric, not end.view, mtu]
            return mtu > LARGEST_MTU, -alike, abs(mtu - USUAL_MTU)
        is_smaller = mtu < peer.settings.mtu
        is_narrow = is_smaller and network.packet_sizes.crossing(end) is Crossing.SHOWN
        return is_narrow, rank, is_given, is_smaller

    links = network.ports.links_where(
        lambda a, b: a.mtu > b.mtu if a.role == "host" else a.mtu != b.mtu
    )
    return [
        (a, b) if oddness(a, b) >= oddness(b, a) else (b, a)
        for a, b in links
        if is_in_use(network, a, b) and not (is_read and _is_harmless(a, b))
    ]


@shared_by_rules
def mismatched_ports(network: Network) -> set[tuple[str, str]]:
    """Of existing devices. In an intent, the effects of one line become one finding anyway."""
    ends = (end for pair in _mismatches(network) for end in pair) if network.site.is_read else ()
    return {(end.device.name, end.port) for end in ends}


@shared_by_rules
def oversized_hosts(network: Network) -> set[tuple[str, int]]:
    pairs = _mismatches(network) if network.site.is_read else ()
    return {(odd.device.name, odd.settings.mtu) for odd, _ in pairs if not odd.view}


def is_mismatched(network: Network, each: HostInterface) -> bool:
    """Whether it is an existing host's, and already blamed for being above its switch port."""
    return (each.host.name, each.mtu) in oversized_hosts(network)


def _mismatch_guess(network: Network, a: End, b: End) -> str:
    for end in (a, b):
        if end.view and end.is_of_dpu and not end.view.configured_mtu(end.port):
            return f"{end} has a switch's default MTU"
    ports = [
        LinkEnd(e.device, e.view.logical(e.port))
        for e in (a, b)
        if isinstance(e.device, Switch) and e.view
    ]
    size = min(a.settings.mtu, b.settings.mtu)
    is_stuck = len(ports) < 2 or all(port.runs_ospf for port in ports)
    if not is_stuck and network.packet_sizes.never_exceed(b.settings.fabric, size):
        return f"something sends packets over {size}, which no host does"
    return next(filter(None, (if_default(*port) for port in ports)), "")


def _lone_end_fix(network: Network, odd: End, peer: End, position: Position) -> Fix | None:
    """Certain only if all other ends between switches agree, and the line sets this one alone."""
    if not (network.site.is_read and odd.view and odd.settings.between_switches):
        return None
    ends = Counter[int]()
    for settings, ports in network.ports.by_settings.items():
        ends[settings.mtu] += len(ports) * settings.between_switches
    usual = ends[peer.settings.mtu]
    if usual < 3 or ends.total() != usual + 1:
        return None
    others = (odd._replace(port=name) for name in odd.view.interfaces if name != odd.port)
    if any(other.origin(Setting.MTU).position == position for other in others):
        return None
    return Fix.of_word(position, str(odd.settings.mtu), str(peer.settings.mtu))


@rule("mtu-link-mismatch", Severity.ERROR)
def link_mismatch(network: Network) -> Iterator[Fault]:
    """The ends of a cable have different MTUs.

    Large packets are dropped in one direction, while pings and BGP carry on. A host may be
    below its switch port, as is usual, but not above it.
    """
    for odd, peer in _mismatches(network):
        effect, origin = "Larger packets are dropped in one direction.", odd.origin(Setting.MTU)
        yield link_fault(odd, peer, origin, lambda e: f"MTU {e.settings.mtu}", effect)._replace(
            fix=_lone_end_fix(network, odd, peer, origin.position),
            guess=_mismatch_guess(network, odd, peer) if network.site.is_read else "",
        )
