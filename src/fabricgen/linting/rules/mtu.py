"""MTUs within one device, and among hosts up to the RDMA path MTU."""

from collections.abc import Callable, Iterator

from fabricgen.findings import Severity
from fabricgen.findings.positions import Origin
from fabricgen.host.effective import FULL_PATH_MTU_NEEDS, rdma_path_mtu
from fabricgen.linting.mtus import (
    BRIDGE_TAKES_SMALLEST,
    USUAL_MTU,
    Mtu,
    squeeze,
)
from fabricgen.linting.rule import Fault, outliers, rule, undo
from fabricgen.linting.rules.mtu_links import is_mismatched, mismatched_ports
from fabricgen.network.attachments import HostInterface
from fabricgen.network.model import Network
from fabricgen.network.ports import carrier_of
from fabricgen.values.groups import grouped


@rule("mtu-bond-member", Severity.ERROR)
def bond_member(network: Network) -> Iterator[Fault]:
    """A bond's member has an MTU that differs from the bond's.

    Members take the bond's MTU, so the setting does not do what it says. In existing configs
    this is a warning, and only a note if the bond has a smaller MTU of its own.
    """

    def fault(member: Mtu, bond: str, size: int, is_given: bool = True) -> Fault:
        message = f"{member} is given MTU {member.size}, but takes {size} from {bond}."
        found = Fault(member.origin, (member.device,), message, f"set the MTU on {bond} instead")
        if not network.site.is_read:
            return found
        if is_given and size < member.size:
            return found._replace(is_note=True)
        return found._replace(guess=f"{bond} is meant to have {member.size}")

    for switch, view in network.switches():
        for member, size, source in view.member_mtus():
            if size != (inherited := view.ports[member].mtu):
                own = Mtu(size, switch.name, member, switch.origins.of(source))
                bond_name = view.logical(member)
                yield fault(own, bond_name, inherited, bool(view.configured_mtu(bond_name)))
    for host in network.site.hosts.values():
        for each in (each for each in host.interfaces if each.bond and each.mtu):
            bond = carrier_of(host, each.name)
            if each.mtu and bond.mtu and each.mtu != bond.mtu:
                own = Mtu(each.mtu, host.name, each.name, host.origins.of(("mtu", each.name)))
                yield fault(own, bond.name, bond.mtu)


@rule("mtu-vlan-parent", Severity.ERROR)
def vlan_parent(network: Network) -> Iterator[Fault]:
    """A VLAN interface has a larger MTU than the interface under it.

    The kernel refuses it, and the VLAN does not come up as configured.
    """
    for switch, view in network.switches():
        for name in (name for name in view.interfaces if "." in name and view.configured_mtu(name)):
            own, port = (Mtu.of_switch(switch, n) for n in (name, name.partition(".")[0]))
            if own.size > port.size:
                message = (
                    f"{own} has MTU {own.size}, but sits on {port.interface}, with {port.size}."
                )
                yield squeeze(own, port, message)
    for each in (each for each in network.attachments.interfaces if each.interface.kind == "vlan"):
        host, parent = each.host, carrier_of(each.host, each.interface.parent or "")
        if parent.mtu and each.mtu > parent.mtu:
            below = Mtu(parent.mtu, host.name, parent.name, host.origins.of(("mtu", parent.name)))
            message = f"{each} has MTU {each.mtu}, but sits on {parent.name}, with {parent.mtu}."
            yield squeeze(Mtu.of_host(each), below, message)


@rule("mtu-bridge-port", Severity.ERROR)
def bridge_port(network: Network) -> Iterator[Fault]:
    """One bridge port's MTU is below what the bridge has to carry.

    A bridge takes the MTU of its smallest port, which limits every VLAN interface on it.
    """
    for switch, view in network.switches():
        bridging = view.bridging
        svis = [pair for each in bridging.vlan_interfaces.values() for pair in each.items()]
        chosen = sorted(
            (p for p in svis if view.configured_mtu(p[0])), key=lambda p: -view.mtu(p[0])
        )
        widest_of = {bridge: svi for svi, bridge in reversed(chosen)}
        for port, own in bridging.ports.items() if widest_of else ():
            widest = widest_of.get(own.bridge, port)
            is_reported = (switch.name, view.members(port)[0]) in mismatched_ports(network)
            if view.mtu(port) < view.mtu(widest) and not is_reported:
                large, small = Mtu.of_switch(switch, widest), Mtu.of_switch(switch, port)
                message = (
                    f"{small} has MTU {small.size}, which lowers the whole bridge below the"
                    f" {large.size} of {widest}."
                )
                fault = squeeze(large, small, message)
                if network.site.is_read:
                    # Beside VLAN interfaces that fit, it is the large one that stands out.
                    is_raised = any(view.mtu(svi) == small.size for svi, _ in chosen)
                    origin = large.origin if is_raised else fault.origin
                    fault = fault._replace(origin=origin, guess=BRIDGE_TAKES_SMALLEST)
                yield fault


def _mtu_origin(each: HostInterface) -> Origin:
    return each.origin("mtu")


def _odd_hosts(
    network: Network, group: list[HostInterface], value: Callable[[HostInterface], int]
) -> Iterator[tuple[HostInterface, HostInterface]]:
    """Where as many existing hosts have each value, the MTU nearest to 9000 is the norm."""

    def origin(each: HostInterface) -> Origin:
        own = _mtu_origin(each)
        return own._replace(rank=own.rank + network.site.is_read * abs(each.mtu - USUAL_MTU) / 1e9)

    return outliers([each for each in group if not is_mismatched(network, each)], value, origin)


def _share_a_link(a: HostInterface, b: HostInterface) -> bool:
    """Whether no router lies between them."""
    ours, theirs = a.interface.address, b.interface.address
    if a.attachments and a.broadcast_domain is None:
        return False
    if ours and theirs:
        return ours.subnet == theirs.subnet
    return a.broadcast_domain is not None and a.broadcast_domain == b.broadcast_domain


@rule("mtu-rdma-mismatch", Severity.ERROR)
def rdma_mismatch(network: Network) -> Iterator[Fault]:
    """Hosts that talk RDMA end up with different path MTUs.

    The path MTU is the largest of 256 to 4096 that fits in the netdev's MTU less 96 bytes.
    Jobs between hosts that differ hang, or fail with access errors.
    """
    senders = (each for each in network.attachments.interfaces if each.roce and each.mtu)
    for group in grouped(senders, lambda each: (each.interface.fabric, each.routing_domain)):
        for odd, norm in _odd_hosts(network, group, lambda each: rdma_path_mtu(each.mtu)):
            # A host's storage NIC need not talk to the rails of another.
            peers = (e for e in group if rdma_path_mtu(e.mtu) != rdma_path_mtu(odd.mtu))
            is_sure = not network.site.is_read or any(
                e.interface.name == odd.interface.name or _share_a_link(e, odd) for e in peers
            )
            yield Fault(
                _mtu_origin(odd),
                (odd.host.name,),
                f"{odd} has MTU {odd.mtu} and so an RDMA path MTU of {rdma_path_mtu(odd.mtu)}, but"
                f" {norm} has {rdma_path_mtu(norm.mtu)}.",
                f"{undo(_mtu_origin(odd))}, or give every host MTU {norm.mtu}",
                guess="" if is_sure else "the two talk RDMA to each other",
            )


@rule("mtu-host-mismatch", Severity.ERROR)
def host_mismatch(network: Network) -> Iterator[Fault]:
    """Hosts on one network have different MTUs.

    The smaller one drops the other's large packets, and no router in between says why.
    """
    known = (each for each in network.attachments.interfaces if each.mtu)
    for group in grouped(known, lambda each: each.network):
        for odd, norm in _odd_hosts(network, group, lambda each: each.mtu):
            message = f"{odd} has MTU {odd.mtu}, but {norm} on the same network has {norm.mtu}."
            hint = f"{undo(_mtu_origin(odd))}, or give every host the same MTU"
            is_sure = not network.site.is_read or _share_a_link(odd, norm)
            guess = "" if is_sure else "path MTU discovery fails between them"
            yield Fault(_mtu_origin(odd), (odd.host.name,), message, hint, guess=guess)


@rule("mtu-bond-peers", Severity.WARNING)
def bond_peers(network: Network) -> Iterator[Fault]:
    """The two leaves of one host's bond have different MTUs.

    What gets through then depends on which link a flow is hashed to.
    """
    for each in (each for each in network.attachments.interfaces if each.interface.kind == "bond"):
        bonded = (end for end in each.attachments if end.port in end.leaf.view.bonds)
        ends = [Mtu.of_switch(end.leaf, end.port) for end in bonded]
        for odd, norm in outliers(ends, lambda end: end.size, lambda end: end.origin):
            message = f"{odd} has MTU {odd.size}, but {norm} in its bond has {norm.size}."
            hint = "give the bond the same MTU on both leaves"
            yield Fault(odd.origin, (odd.device,), message, hint)


@rule("mtu-rdma-small", Severity.WARNING)
def rdma_small(network: Network) -> Iterator[Fault]:
    """A RoCE host's MTU is too small for the full path MTU of 4096.

    That takes 4192 bytes, so even an MTU of 4096 halves the packet size.
    """
    for each in network.attachments.interfaces:
        if each.roce and 0 < each.mtu < FULL_PATH_MTU_NEEDS:
            message = (
                f"{each} has MTU {each.mtu}, which gives an RDMA path MTU of only"
                f" {rdma_path_mtu(each.mtu)}."
            )
            hint = f"use at least {FULL_PATH_MTU_NEEDS}"
            yield Fault(_mtu_origin(each), (each.host.name,), message, hint)
