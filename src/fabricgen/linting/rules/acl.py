"""ACLs that drop what the fabric has to carry."""

from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.linting.rule import Fault, rule
from fabricgen.network.blockages import Blockage, Cargo
from fabricgen.network.model import Network
from fabricgen.network.topology import Plug


def _drops(network: Network, cargo: Cargo) -> Iterator[Blockage]:
    return (b for b in network.blockages if b.cargo is cargo and b.ruling.passes is False)


def _fault(drop: Blockage, effect: str, wanted: str) -> Fault:
    source, switch = drop.ruling.source or (), drop.switch
    _, acl, _, number, *_ = source
    may_bind_more = any(not line.words or "acl" in line.words[1:] for line in switch.unread)
    return Fault(
        switch.origins.of(source),
        (switch.name,),
        f"Rule {number} of the ACL {acl} on {switch.name} {effect}.",
        f"permit {wanted} in an earlier rule, or narrow this one",
        is_doubtful=not drop.is_needed,
        guess="no line that was not read binds another ACL" * may_bind_more,
    )


def _named(end: Plug | None) -> str:
    return " ".join(filter(None, end or ()))


def _between(drop: Blockage) -> str:
    return "between " + " and ".join(sorted(map(_named, (drop.near, drop.far))))


def _at_port(drop: Blockage) -> str:
    return f"that {'enters' if drop.direction == 'inbound' else 'leaves'} {drop.near.port}"


@rule("acl-blocks-bgp", Severity.ERROR)
def blocks_bgp(network: Network) -> Iterator[Fault]:
    """An ACL stops a BGP session, whichever end opens it.

    The session never comes up. An unnumbered session runs over IPv6, and also needs its peer's
    router advertisements.
    """
    for drop in _drops(network, Cargo.BGP):
        effect = f"stops the BGP session {_between(drop)}"
        yield _fault(drop, effect, "TCP to and from port 179 (with ICMPv6, if unnumbered)")


@rule("acl-blocks-ospf", Severity.ERROR)
def blocks_ospf(network: Network) -> Iterator[Fault]:
    """An ACL drops the hellos between two OSPF neighbors.

    They never become adjacent, so the link carries no routes.
    """
    for drop in _drops(network, Cargo.OSPF):
        yield _fault(drop, f"drops the OSPF hellos {_between(drop)}", "`protocol ospf`")


@rule("acl-blocks-vxlan", Severity.ERROR)
def blocks_vxlan(network: Network) -> Iterator[Fault]:
    """An ACL drops VXLAN on a link between a VTEP and the other VTEPs.

    The routes stay up, so the tenants' traffic over that link is lost. It is a warning on the
    VTEP's own control plane or outbound ports, where the ASIC may not apply it to every packet.
    """
    for drop in _drops(network, Cargo.VXLAN):
        yield _fault(drop, f"drops the VXLAN {_at_port(drop)}", "UDP to port 4789")


@rule("acl-blocks-roce", Severity.ERROR)
def blocks_roce(network: Network) -> Iterator[Fault]:
    """An ACL drops all RoCE on a port that is set up for it.

    Ping may still work, but no RDMA connection does. A rule for only some addresses is not
    reported. It is a warning if the files do not show what the port leads to.
    """
    for drop in _drops(network, Cargo.ROCE):
        yield _fault(drop, f"drops all RoCE {_at_port(drop)}", "UDP to port 4791")


@rule("acl-blocks-bfd", Severity.ERROR)
def blocks_bfd(network: Network) -> Iterator[Fault]:
    """An ACL drops the BFD packets of a session that has BFD at both ends.

    BFD never comes up, so a dead peer is noticed only when the routing protocol times out.
    """
    for drop in _drops(network, Cargo.BFD):
        port = 3784 if drop.near.port and drop.far and drop.far.port else 4784
        yield _fault(drop, f"drops BFD {_between(drop)}", f"UDP to port {port}")


@rule("acl-bgp-one-way", Severity.WARNING)
def bgp_one_way(network: Network) -> Iterator[Fault]:
    """An ACL stops the BGP connection that one end opens, but not the other end's.

    The session depends on one end's attempts. It is lost if that end becomes passive, or if the
    other end gets the same ACL.
    """
    for drop in _drops(network, Cargo.BGP_CALL):
        effect = f"stops the BGP connection that {_named(drop.near)} opens to {_named(drop.far)}"
        yield _fault(drop, effect, "TCP to and from port 179")
