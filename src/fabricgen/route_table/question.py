"""Checks what the user asks about."""

from ipaddress import ip_interface

from fabricgen.findings import Invalid
from fabricgen.findings.phrases import did_you_mean, listed, quoted, suggest
from fabricgen.network.model import Network
from fabricgen.network.routing.answers import Instance
from fabricgen.values.names import as_ranges
from fabricgen.values.route_prefixes import RoutePrefix


def instance_named(network: Network, switch: str, vrf: str) -> Instance:
    """Raises Invalid if the site has no such Ethernet switch, or the switch no such VRF."""
    if switch not in network.site.switches:
        raise _no_switch(network, switch)
    known = vrfs_of(network, switch)
    vrf = vrf if vrf in known else network.site.vrf_of(vrf)
    if vrf not in known:
        raise Invalid(f"{switch} has no VRF {quoted(vrf)}", suggest(vrf, known))
    return Instance(switch, vrf)


def vrfs_of(network: Network, switch: str) -> list[str]:
    return list(dict.fromkeys((*network.routing.routers[switch].vrfs, "mgmt")))


def _no_switch(network: Network, name: str) -> Invalid:
    site, topology = network.site, network.topology
    choices = f"use {listed(as_ranges(site.switches), 'or', limit=8)}"
    if not site.switches:
        choices = "give an intent with an Ethernet fabric, or a folder with NVUE configs"
    cables = topology.cables_of(name)
    if name in topology.roles and any(cable.fabric in site.subnets for cable in cables):
        hint = "follow a packet through it with `fabricgen trace`"
        return Invalid(f"{name} is an InfiniBand switch, which has no IP routes", hint)
    if name in site.hosts:
        near = dict.fromkeys(c.b_device for c in cables if c.b_device in site.switches)
        hint = f"use one of its switches, such as {next(iter(near))}" if near else choices
        return Invalid(f"{name} is a host, and not a switch", hint)
    if cables:
        hint = f"if it is a switch, add its config; or {choices}"
        return Invalid(f"{name} is in the cabling, but has no switch config", hint)
    hint = did_you_mean(name, site.switches, choices)
    return Invalid(f"there is no switch {quoted(name)}", hint)


def prefix_named(text: str) -> RoutePrefix:
    """An address stands for the prefix that holds it alone. Raises Invalid."""
    try:
        found = ip_interface(text.strip())
    except ValueError:
        hint = "write it like 10.1.2.0/24, 10.1.2.3 or 2001:db8::/64"
        raise Invalid(f"--to: {quoted(text)} is not a prefix or an address", hint) from None
    if found.ip != found.network.network_address:
        hint = f"write {found.network} for the prefix, or {found.ip} for the address"
        raise Invalid(f"--to: {quoted(text)} has bits set past its length", hint)
    return RoutePrefix(found.version, int(found.ip), found.network.prefixlen)
