"""Interfaces and VRFs that the schema allows, and Linux cannot set up."""

from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.linting.blame import fault_of_omission
from fabricgen.linting.objections import found_on_switches, objection_faults
from fabricgen.linting.rule import Fault, rule
from fabricgen.network.model import Network
from fabricgen.nvue.limits import interfaces


@rule("port-two-masters", Severity.ERROR)
def two_masters(network: Network) -> Iterator[Fault]:
    """A port is in two bonds, in two bridges, or in a bond and a bridge.

    A Linux interface has one master, and ifupdown2 refuses a second.
    """
    return objection_faults(network, interfaces.second_masters)


@rule("port-member-routed", Severity.WARNING)
def member_routed(network: Network) -> Iterator[Fault]:
    """A port of a bridge or a bond has an address, a VRF or an OSPF area of its own.

    Such a port does not route. ifupdown2 ignores its address, and cannot put it in the VRF.
    """
    return objection_faults(network, interfaces.routed_members)


@rule("port-bond-empty", Severity.WARNING)
def bond_empty(network: Network) -> Iterator[Fault]:
    """A bond has no member.

    It stays down. A mistyped name makes such a bond, which then has the settings of another.
    """
    empty = found_on_switches(network, lambda view: view.objections(interfaces.empty_bonds))
    for switch, objections in empty:
        for problem, hint, sources, _ in objections if switch.view.services.has_hostname else ():
            yield from fault_of_omission(switch, f"On {switch.name}, {problem}.", hint, *sources)


@rule("port-name-too-long", Severity.ERROR)
def name_too_long(network: Network) -> Iterator[Fault]:
    """The name of an interface or a bridge has more than 15 characters.

    Linux takes no longer one. The tag of a subinterface counts too.
    """
    return objection_faults(network, interfaces.long_names)


@rule("ip-address-family", Severity.WARNING)
def address_family(network: Network) -> Iterator[Fault]:
    """An interface has an IPv6 address or gateway under `ipv4`, or the other way round.

    From 5.15, each family has keys of its own.
    """
    return objection_faults(network, interfaces.crossed_addresses)


@rule("ip-vrf-table-shared", Severity.ERROR)
def table_shared(network: Network) -> Iterator[Fault]:
    """Two VRFs of a switch have one routing table.

    ifupdown2 refuses the second.
    """
    return objection_faults(network, interfaces.shared_tables)
