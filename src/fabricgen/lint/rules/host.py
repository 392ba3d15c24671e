"""What a host counts on finding at the far end of its cables."""

from collections.abc import Iterator

from fabricgen.addresses import format_address
from fabricgen.findings import Severity
from fabricgen.host.effective import env_number
from fabricgen.lint.rule import Fault, rule, undo
from fabricgen.lint.traffic import FarEnd, Landing, Network
from fabricgen.positions import Origin, culprit

# The usual order of a port's GIDs: two link-local ones, then IPv4 for RoCE v1 and for v2.
_FIRST_ROUTABLE_GID = 3


def _origin(network: Network, end: FarEnd) -> Origin:
    sources = network.views[end.switch].attachment_sources(end.port, end.vlan)
    return network.site.switches[end.switch].origins.of(*sources)


def _ends(network: Network) -> Iterator[tuple[Landing, FarEnd]]:
    """Every far end but those that have dropped out of a bond, which is reported as that."""
    for landing in network.landings:
        is_bond = len(landing.far_ends) > 1 or landing.interface.kind == "bond"
        for end in landing.far_ends:
            if not is_bond or end.port in network.views[end.switch].bonds:
                yield landing, end


@rule("host-bond-mismatch", Severity.ERROR)
def bond_mismatch(network: Network) -> Iterator[Fault]:
    """A host's bond and its switch ports do not match.

    LACP leaves out a link whose far end is in no bond, or in another Ethernet segment.
    """
    for landing in (each for each in network.landings if each.interface.kind == "bond"):
        views = {end: network.views[end.switch] for end in landing.far_ends}
        bonds = {end: view.bonds.get(end.port) for end, view in views.items()}
        segments = {end: views[end].routing.segments.get(bonds[end] or "") for end in bonds}
        on_one_leaf = len({(end.switch, bond) for end, bond in bonds.items()}) == 1
        is_multihomed = all(segments.values()) and len(set(segments.values())) == 1
        if all(bonds.values()) and (on_one_leaf or is_multihomed):
            continue
        # A bond that was removed has left no name, so ask about all that could have changed.
        origins = {
            end: network.site.switches[end.switch].origins.of(*views[end].bond_sources(bond))
            for end, bond in bonds.items()
        }
        origin = culprit(*origins.values())
        odd = next(end for end in origins if origins[end] is origin)
        problem = "is not in one segment with the others" if bonds[odd] else "is in no bond"
        message = f"{landing} is an LACP bond, and its link to {odd.switch} {odd.port} {problem}."
        yield Fault(origin, (landing.host.name, odd.switch), message, undo(origin))


@rule("host-wrong-vrf", Severity.ERROR)
def wrong_vrf(network: Network) -> Iterator[Fault]:
    """A host's interface lands in a VRF that is not its tenant's.

    It reaches another tenant, or the underlay, and not its own.
    """
    for landing, end in _ends(network):
        if end.vrf and landing.interface.vrf not in (None, end.vrf):
            origin = _origin(network, end)
            message = f"{landing} belongs in the VRF {landing.interface.vrf}, and {end.switch}"
            message += f" puts it in {end.vrf}."
            yield Fault(origin, (landing.host.name, end.switch), message, undo(origin))


@rule("host-gateway-missing", Severity.ERROR)
def gateway_missing(network: Network) -> Iterator[Fault]:
    """The switch port that a host is cabled to does not lead to the host's gateway.

    Its address or its VLANs differ from what the host was given, so the host is cut off.
    """
    for landing, end in _ends(network):
        interface, view = landing.interface, network.views[end.switch]
        offered = {prefix.address for prefix in view.prefixes.get(end.routed_by or "", ())}
        for missing in (gateway for gateway in interface.gateways if gateway not in offered):
            origin, gateway = _origin(network, end), format_address(missing)
            message = f"{landing} has the gateway {gateway}, which {end.switch} {end.port} lacks."
            yield Fault(origin, (landing.host.name, end.switch), message, undo(origin))


@rule("host-roce-not-routable", Severity.ERROR)
def roce_not_routable(network: Network) -> Iterator[Fault]:
    """NCCL is told to use RoCE v1 or a link-local GID.

    Neither crosses a router, so jobs fail with completion error 12. Since 2.21, NCCL finds
    the right GID by itself.
    """
    wrong = {
        "NCCL_IB_ROCE_VERSION_NUM": (1,),
        "NCCL_IB_GID_INDEX": tuple(range(_FIRST_ROUTABLE_GID)),
    }
    for sender in (sender for sender in network.senders if sender.nic.carries_nccl):
        host = sender.hosts[0]
        for name, values in wrong.items():
            if (value := env_number(host.setup, name)) in values:
                message = f"{name}={value} on {host.name} picks a GID that cannot be routed."
                yield Fault(host.origins.of(("env", name)), sender.names, message, "remove it")
