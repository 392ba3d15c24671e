"""VRFs, and the routes that are leaked or redistributed into them."""

from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.findings.phrases import quoted
from fabricgen.findings.positions import Origin
from fabricgen.linting.blame import fault_at
from fabricgen.linting.rule import Fault, rule
from fabricgen.network.model import Network

_LONGEST_NAME = 15
_TABLES = range(1001, 1256)


@rule("ip-vrf-name", Severity.ERROR)
def vrf_name(network: Network) -> Iterator[Fault]:
    """A VRF's name has more than 15 characters.

    A VRF is a Linux interface, whose name can be no longer.
    """
    for switch, view in network.switches():
        for name, source in view.vrfs.names.items():
            if len(name) > _LONGEST_NAME:
                message = f"The VRF name {quoted(name)} has {len(name)} characters."
                yield fault_at(switch, message, f"use at most {_LONGEST_NAME}", source)


@rule("ip-vrf-mgmt-tenant", Severity.ERROR)
def vrf_mgmt_tenant(network: Network) -> Iterator[Fault]:
    """A tenant's VRF is called `mgmt`.

    That is the switch's own management VRF, so the tenant is joined to the out-of-band network.
    """
    for switch, view in network.switches():
        for vni in (vni for vni in view.routing.vnis if vni.vrf == "mgmt"):
            message = f"{switch.name} gives its management VRF the VNI {vni.number}."
            yield fault_at(switch, message, "give the tenant's VRF another name", vni.source)


@rule("ip-vrf-table", Severity.ERROR)
def vrf_table(network: Network) -> Iterator[Fault]:
    """A VRF's routing table is not one from 1001 to 1255.

    Cumulus Linux keeps those for VRFs, and takes no other.
    """
    for switch, view in network.switches():
        for name, table, source in view.vrfs.tables():
            if table not in _TABLES and name != "default":
                message = f"On {switch.name}, the VRF {name} has table {table}."
                hint = f"use `auto`, or {_TABLES[0]} to {_TABLES[-1]}"
                yield fault_at(switch, message, hint, source)


@rule("bgp-leak-asn-differs", Severity.ERROR)
def leak_asn_differs(network: Network) -> Iterator[Fault]:
    """Routes are leaked between VRFs that have different ASNs.

    Cumulus Linux leaks only between BGP instances of one AS.
    """
    for switch, view in network.switches():
        for leak in view.vrfs.leaks():
            names = leak.into, leak.out_of
            ours, theirs = map(view.vrfs.asn, names)
            if ours and theirs and ours != theirs:
                message = (
                    f"On {switch.name}, the VRF {leak.into} has ASN {ours}, and imports from"
                    f" {leak.out_of}, which has {theirs}."
                )
                odd = leak.out_of if ours == view.routing.asn else leak.into
                sources = *view.vrfs.asn_sources(odd), leak.source
                yield fault_at(switch, message, "give every VRF the switch's ASN", *sources)


@rule("bgp-leak-vtep-addresses", Severity.ERROR)
def leak_vtep_addresses(network: Network) -> Iterator[Fault]:
    """A VRF of a VTEP imports the whole of the default VRF.

    That includes the routes to the other VTEPs, which NVIDIA's guide says to keep out of every
    tenant. An existing fabric may work all the same, and gets a warning.
    """
    for switch, view in network.switches():
        family = "ipv6-unicast" if ":" in (view.routing.vtep_address or "") else "ipv4-unicast"
        for leak in view.vrfs.leaks() if view.routing.is_vtep else ():
            if (leak.out_of, leak.family) == ("default", family) and not leak.route_map:
                message = f"On {switch.name}, the VRF {leak.into} imports the VTEPs' addresses."
                hint = "filter them out with a `route-map`, or move shared services to a VRF"
                yield fault_at(switch, message, hint, leak.source, is_doubtful=network.site.is_read)


@rule("bgp-redistribute-unfiltered", Severity.INFO)
def redistribute_unfiltered(network: Network) -> Iterator[Fault]:
    """The default VRF redistributes its connected routes with no route map.

    Any subnet that an interface is ever given there is then advertised to the whole fabric.
    """
    first: Origin | None = None
    for switch, view in network.switches():
        for source in view.vrfs.unfiltered_redistributions():
            message = f"{switch.name} advertises every connected route of its default VRF."
            hint = "add a `route-map` that permits what is meant, such as `match interface lo`"
            fault = fault_at(switch, message, hint, source)
            first = first or fault.origin
            # It is a fabric's habit, and a note in each file would bury the other findings.
            yield fault._replace(origin=first) if network.site.is_read else fault
