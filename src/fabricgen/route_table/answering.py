"""Answers one call of `fabricgen routes`."""

from fabricgen.findings import Invalid, Skipped
from fabricgen.linting.route_phrases import doubt_phrase
from fabricgen.network.model import Network
from fabricgen.network.outages import Outage
from fabricgen.route_table.account import Accountant, shown
from fabricgen.route_table.listing import Listing, not_checked
from fabricgen.route_table.question import instance_named, vrfs_of
from fabricgen.values.route_prefixes import RoutePrefix


def list_routes(
    network: Network, switch: str, vrf: str, to: RoutePrefix | None, outage: Outage
) -> Listing:
    """The whole table, or with `to` the one route that it takes. Raises Invalid."""
    at = instance_named(network, switch, vrf)
    if switch in outage.switches:
        raise Invalid(f"--without takes {switch} itself down", "ask about another switch")
    routing = network.routing if outage == Outage() else network.routing.without(outage)
    if to:
        account = Accountant(network.site, routing, at).account(to)
        what = f"making sure of the route to {shown(to)}"
        skipped = [Skipped(what, doubt_phrase(doubt)) for doubt in account.doubts]
        return Listing(at, [account.route] if account.route else [], skipped, account)
    routes, gaps = routing.table(*at), routing.gaps(*at)
    others = tuple(name for name in vrfs_of(network, switch) if name not in (at.vrf, "mgmt"))
    return Listing(at, routes, not_checked(at, routes, gaps), other_vrfs=others)
