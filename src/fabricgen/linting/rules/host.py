"""What a host expects to find at the far end of its cables."""

from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.host.effective import env_number, has_usual_gids, runs_nccl_on_roce
from fabricgen.linting.rule import Fault, rule, shared_by_rules, undo
from fabricgen.network.attachments import Attachment, HostInterface, Obstacle
from fabricgen.network.crossings import is_inferred
from fabricgen.network.model import Network
from fabricgen.network.rdma_peers import crosses_a_router
from fabricgen.values.addresses import format_address
from fabricgen.values.groups import grouped

# The usual order of a port's GIDs: two link-local ones, then IPv4 for RoCE v1 and for v2.
_FIRST_ROUTABLE_GID = 3


@shared_by_rules
def _ends(network: Network) -> list[tuple[HostInterface, Attachment]]:
    """Every attachment but those that have dropped out of a bond, which is reported as that."""
    return [
        (each, end)
        for each in network.attachments.interfaces
        for end in each.attachments
        if not end.lacp_links or end.lacp_partner
    ]


@rule("host-bond-mismatch", Severity.ERROR)
def bond_mismatch(network: Network) -> Iterator[Fault]:
    """A host's bond and its switch ports do not match.

    LACP leaves out a link whose far end is in no bond, or in another Ethernet segment.
    """
    for each in (each for each in network.attachments.interfaces if each.interface.kind == "bond"):
        ends = each.attachments
        if not any(end.obstacle in (Obstacle.NO_BOND, Obstacle.OTHER_PARTNER) for end in ends):
            continue
        # A removed bond leaves no name behind, so the highest-ranking link is blamed.
        odd = max(ends, key=lambda end: end.bond_origin().rank)
        origin = odd.bond_origin()
        problem = "is not in one segment with the others" if odd.lacp_partner else "is in no bond"
        message = f"{each} is an LACP bond, and its link to {odd} {problem}."
        hint = undo(origin, "put the host's ports in one bond, MLAG id or Ethernet segment")
        yield Fault(origin, (each.host.name, odd.switch), message, hint)


@rule("host-wrong-vrf", Severity.ERROR)
def wrong_vrf(network: Network) -> Iterator[Fault]:
    """A host's interface lands in a VRF that is not its tenant's.

    It reaches another tenant, or the underlay, and not its own.
    """
    for each, end in _ends(network):
        if (vrf := end.configured_vrf) and each.interface.vrf not in (None, vrf):
            origin = end.origin()
            message = f"{each} belongs in the VRF {each.interface.vrf}, and {end.switch}"
            message += f" puts it in {vrf}."
            yield Fault(origin, (each.host.name, end.switch), message, undo(origin))


def _lost_tag(each: HostInterface, end: Attachment) -> Fault:
    """Files need not give a VLAN a gateway, but the switch port has to carry it."""
    origin = end.origin() if end.tag in end.leaf.view.svis else each.origin("vlan")
    message = f"{each} is on VLAN {end.tag}, which {end} does not carry."
    return Fault(origin, (each.host.name, end.switch), message, "give both ends the same VLANs")


@rule("host-gateway-missing", Severity.ERROR)
def gateway_missing(network: Network) -> Iterator[Fault]:
    """The switch port that a host is cabled to does not lead to the host's gateway.

    Its address or its VLANs differ from what the host was given, so the host is cut off.
    """
    for each, end in _ends(network):
        interface = each.interface
        prefixes = end.prefixes or end.central_prefixes
        offered = {prefix.address for prefix in prefixes} if end.takes_tag else set()
        if network.site.is_read and not end.takes_tag:
            is_direct = not is_inferred(network.site, end.cable)
            yield _lost_tag(each, end)._replace(guess="" if is_direct else f"it is cabled to {end}")
            continue
        # On an existing network, a VLAN's router need not be its leaf.
        is_bridged = network.site.is_read and bool(end.vlan)
        if is_bridged and end.vlan not in end.leaf.view.svis:
            continue
        for missing in (gateway for gateway in interface.gateways if gateway not in offered):
            origin, gateway = end.origin(), format_address(missing)
            message = f"{each} has the gateway {gateway}, which {end} lacks."
            owned = interface.addresses
            has_another = is_bridged and any(own.holds(a) for own in owned for a in offered)
            if network.site.is_read and end.interface and (has_another or not origin.rank):
                origin = each.host.origins.of(("route", interface.name, str(missing)))
            guess = "no other router on that VLAN has it" if is_bridged else ""
            hint = undo(origin, "correct the host's gateway, or the port's address or VLAN")
            yield Fault(origin, (each.host.name, end.switch), message, hint, guess=guess)


@rule("host-roce-not-routable", Severity.ERROR)
def roce_not_routable(network: Network) -> Iterator[Fault]:
    """NCCL or RDMA-CM is told to use RoCE v1 or a link-local GID.

    Neither crosses a router, so jobs fail with completion error 12. Since 2.21, NCCL finds
    the right GID by itself.
    """
    wrong = {
        "NCCL_IB_ROCE_VERSION_NUM": (1,),
        "NCCL_IB_GID_INDEX": tuple(range(_FIRST_ROUTABLE_GID)),
    }
    for hosts in network.traffic.alike_hosts:
        host, names, faults = hosts[0], tuple(each.name for each in hosts), list[Fault]()
        for name, values in wrong.items() if runs_nccl_on_roce(host.setup) else ():
            if (value := env_number(host.setup, name)) in values and has_usual_gids(host.setup):
                message = f"{name}={value} on {host.name} picks a GID that cannot be routed."
                faults.append(Fault(host.origins.of(("env", name)), names, message, "remove it"))
        for nic in (nic for nic in host.setup.nics if nic.roce and nic.roce.is_roce_v1):
            message = f"{host.name} {nic.netdev} connects with RoCE v1, which cannot be routed."
            origin = host.origins.of(("roce v1", nic.netdev))
            faults.append(Fault(origin, names, message, "use RoCE v2"))
        if faults and (is_routed := _is_routed(network, host.name)) is not False:
            guess = "" if is_routed else "its RoCE crosses a router"
            yield from (fault._replace(guess=guess) for fault in faults)


def _is_routed(network: Network, host: str) -> bool | None:
    if not network.site.is_read:
        return True if network.attachments.far_ports(host) else None
    return crosses_a_router(_roce_interfaces(network).get(host, []))


@shared_by_rules
def _roce_interfaces(network: Network) -> dict[str, list[HostInterface]]:
    with_roce = (each for each in network.attachments.interfaces if each.roce)
    return {own[0].host.name: own for own in grouped(with_roce, lambda each: each.host.name)}
