"""What it takes for a random fabric to work, whoever then decides whether it does."""

from ipaddress import ip_interface

from fabricgen.lab.rig.job import ExpectedRoute
from tests.support.configs import lint_texts

_HOST_PORTS = ("swp20", "swp21", "swp22")
_EDGES = {"lo", *_HOST_PORTS}


def wanted_routes(fabric, site):
    """Every switch leads to each leaf and its hosts, and each leaf to every switch.

    A tenant's subnets are wanted on the same port's VRF of each leaf, if there is EVPN.
    """
    leaves, routes = fabric.leaves, []
    has_evpn = any("evpn" in switch.tree for switch in site.switches.values())
    vrfs = {
        (name, own.interface): own.vrf
        for name, switch in site.switches.items()
        for own in switch.view.addresses
    }
    for name, switch in site.switches.items():
        for own in switch.view.addresses:
            prefix = str(ip_interface(str(own.prefix)).network)
            if own.interface == "lo" and prefix.startswith(("10.0.0.", "2001:db8::")):
                places = dict.fromkeys(fabric.switches if name in leaves else leaves, "default")
            elif own.interface in _HOST_PORTS and own.vrf == "default":
                places = dict.fromkeys(fabric.switches, "default")
            elif own.interface in _HOST_PORTS and has_evpn:
                places = {leaf: vrfs[leaf, own.interface] for leaf in leaves}
            else:
                continue
            routes += (
                ExpectedRoute(at, vrf, prefix, True) for at, vrf in places.items() if at != name
            )
    return routes


def has_routes(fabric, network):
    """By the routing model."""
    tables = {}
    for switch, vrf, prefix, _ in wanted_routes(fabric, network.site):
        if (switch, vrf) not in tables:
            table = network.routing.table(switch, vrf)
            tables[switch, vrf] = {
                str(ip_interface(str(route.prefix)))
                for route in table
                if route.next_hops and not route.doubt
            }
        if prefix not in tables[switch, vrf]:
            return False
    return True


def has_sessions(network):
    """By the routing model: every neighbor is up, and each OSPF link has a neighbor."""
    up = [
        (at.switch, each)
        for at, adjacencies in network.routing.tables.feeds.of.items()
        for each in adjacencies
        if not each.feed.doubt
    ]
    peers = {(switch, each.peering.vrf, each.peering.name) for switch, each in up if each.peering}
    links = {(switch, each.interface) for switch, each in up if each.feed.area is not None}
    return all(
        all((name, each.vrf, each.name) in peers for each in switch.view.sessions.peerings)
        and all((name, port) in links for port in switch.view.routing.ospf_links - _EDGES)
        for name, switch in network.site.switches.items()
    )


def errors(fabric, without=()):
    """Lint's, if the folder lacks these files."""
    files = {name: text for name, text in fabric.files.items() if name not in without}
    return [
        f"{each.position.file}:{each.position.line} {each.rule}: {each.message}"
        for each in lint_texts(files).findings
        if each.severity == "error"
    ]


def false_errors(fabric):
    """For one that works: as it is, with no cable list, and with a config missing."""
    gaps = (), ("topology.dot",), (f"{fabric.switches[-1]}.nv",)
    return [f"{error} (without {gap})" for gap in gaps for error in errors(fabric, gap)]
