"""Routing settings that the schema allows, and the switch does not take."""

from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.linting.objections import objection_faults
from fabricgen.linting.rule import Fault, rule
from fabricgen.network.model import Network
from fabricgen.nvue.limits import communities, peers, policy, routes


@rule("ip-address-malformed", Severity.ERROR)
def address_malformed(network: Network) -> Iterator[Fault]:
    """A neighbor, a next hop, a network or a static route is not a valid address or prefix.

    FRR cannot read the line, so the setting is lost.
    """
    return objection_faults(network, routes.malformed_addresses)


@rule("bgp-reflector-external", Severity.ERROR)
def reflector_external(network: Network) -> Iterator[Fault]:
    """A route reflector's client is an external neighbor.

    NVUE refuses the whole configuration.
    """
    return objection_faults(network, peers.external_clients, is_habit=True)


@rule("bgp-option-refused", Severity.ERROR)
def option_refused(network: Network) -> Iterator[Fault]:
    """A neighbor has an option that FRR refuses for its kind of session, or beside another option.

    `private-as` and `replace-peer-as` are for eBGP only. `local-as` cannot be the switch's own
    ASN, and `multihop-ttl` does not go with `ttl-security`. It is a warning for the multihop
    options of an unnumbered neighbor, and for `allow-my-asn` with both `origin` and `occurrences`.
    """
    return objection_faults(network, peers.clashing_options, is_habit=True)


@rule("bgp-group-mixed", Severity.WARNING)
def group_mixed(network: Network) -> Iterator[Fault]:
    """A peer group has both internal and external neighbors.

    FRR does not let the odd one join, so it lacks the group's families and policies.
    """
    return objection_faults(network, peers.mixed_groups)


@rule("bgp-hold-too-short", Severity.WARNING)
def hold_too_short(network: Network) -> Iterator[Fault]:
    """BGP's hold time is no longer than its keepalive.

    FRR keeps the hold time, and lowers the keepalive to a third of it.
    """
    return objection_faults(network, peers.slow_keepalives, is_habit=True)


@rule("evpn-target-invalid", Severity.ERROR)
def target_invalid(network: Network) -> Iterator[Fault]:
    """A route target, a site of origin or a route distinguisher does not fit its six bytes.

    A four-byte ASN or an address leaves two bytes for the number, which is too few for most
    VNIs. FRR refuses such a target. It cuts a distinguisher short, which is a warning.
    """
    return objection_faults(network, communities.misfit_targets)


@rule("bgp-community-invalid", Severity.ERROR)
def community_invalid(network: Network) -> Iterator[Fault]:
    """A community or a large community has too large a number, or the wrong count of them.

    FRR refuses it. A four-byte ASN fits only a large community.
    """
    return objection_faults(network, communities.misfit_communities)


@rule("bgp-policy-refused", Severity.ERROR)
def policy_refused(network: Network) -> Iterator[Fault]:
    """A rule of a prefix list, a route map or an AS path list is one that FRR refuses.

    Its lengths are out of order, it jumps backwards, its number is out of range, its IPv6 next hop
    has the wrong scope, or its expression has letters. The policy then lacks that rule.
    """
    return objection_faults(network, policy.refused_policy)


@rule("bgp-policy-family", Severity.WARNING)
def policy_family(network: Network) -> Iterator[Fault]:
    """A prefix list has prefixes of the other address family, or is used for that family's routes.

    A list is for IPv4 unless it has `type ipv6`, and matches no route of the other family.
    """
    return objection_faults(network, policy.crossed_families)


@rule("acl-family-mismatch", Severity.ERROR)
def acl_family_mismatch(network: Network) -> Iterator[Fault]:
    """An IPv4 ACL matches an IPv6 address, or the other way round.

    The rule cannot be installed.
    """
    return objection_faults(network, policy.crossed_acls)


@rule("ip-route-refused", Severity.ERROR)
def route_refused(network: Network) -> Iterator[Fault]:
    """A network, an aggregate, a leak, a listen range or a static route is one that FRR refuses.

    It is under the wrong address family, aggregates a single address, leaks a VRF into itself,
    overlaps another range, or both discards and forwards at one distance.
    """
    return objection_faults(network, routes.refused_routes)


@rule("ip-ospf-area-refused", Severity.ERROR)
def area_refused(network: Network) -> Iterator[Fault]:
    """OSPF's backbone is a stub area, or a VRF has areas both by `network` and on interfaces.

    FRR refuses the stub, and whichever of the two ways comes second.
    """
    return objection_faults(network, routes.refused_areas)


@rule("ip-ospf-dead-too-short", Severity.WARNING)
def dead_too_short(network: Network) -> Iterator[Fault]:
    """OSPF's dead interval is no longer than its hello interval.

    The adjacency goes down between two hellos.
    """
    return objection_faults(network, routes.slow_hellos, is_habit=True)
