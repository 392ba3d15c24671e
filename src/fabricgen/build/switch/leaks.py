"""Route leaks between tenants' VRFs, each limited to some subnets of one VRF."""

from ipaddress import ip_network

from fabricgen.build.switch.bgp import in_vrf
from fabricgen.build.switch.draft import ENABLED, SwitchDraft
from fabricgen.build.switch.policy import route_filter
from fabricgen.findings.positions import Origin
from fabricgen.intent.addressing import PrefixRange
from fabricgen.nvue.tree import Tree, members, nested
from fabricgen.nvue.views.vrf import USES_MAP
from fabricgen.plan.model import Vrf
from fabricgen.values.addresses import Prefix

_LAST_RULE = "65535"


def add_leaks(draft: SwitchDraft) -> None:
    for vrf, sources in draft.plan.leaks.items():
        for version in (4, 6):
            own = {
                other: [each for each in subnets if each.version == version]
                for other, subnets in sources.items()
            }
            if own := {other: subnets for other, subnets in own.items() if subnets}:
                _add_family(draft, vrf, version, own)


def _add_family(
    draft: SwitchDraft, vrf: Vrf, version: int, sources: dict[Vrf, list[Prefix]]
) -> None:
    family = ("address-family", f"ipv{version}-unicast")
    imports: Tree = {}
    exports: Tree = {}
    for other, subnets in sources.items():
        # By the tenants' ids, which no two pairs of names can spell alike.
        name = f"{USES_MAP}{vrf.tenant_id}-{other.tenant_id}-ipv{version}"
        draft.add(route_filter(name, version, (r for each in subnets for r in _routes(each))))
        match = {"type": f"ipv{version}", "ip-prefix-list": name}
        rule = str(other.tenant_id)
        imports[rule] = {"action": members("permit"), "match": {**match, "source-vrf": other.name}}
        exports[rule] = {"action": members("deny"), "match": match}
        origin = Origin(draft.plan.leaks[vrf][other][subnets[0]], 1)
        path = ("vrf", vrf.name, "router", "bgp", *family, "route-import", "from-vrf", "list")
        draft.origins.claim(origin, *path, other.name)
        draft.origins.claim(origin, "router", "policy", "prefix-list", name)
    # Every leaf leaks for itself. One that passed these routes on would draw the others' traffic.
    exports[_LAST_RULE] = {"action": members("permit")}
    inward, outward = (f"{USES_MAP}{vrf.name}-ipv{version}-{way}" for way in ("in", "out"))
    maps = {inward: {"rule": imports}, outward: {"rule": exports}}
    draft.add(nested(("router", "policy", "route-map"), maps))
    leak = {**ENABLED, "list": members(*(other.name for other in sources)), "route-map": inward}
    ways = {"route-import": {"from-vrf": leak}, "route-export": {"to-evpn": {"route-map": outward}}}
    draft.add(in_vrf(vrf.name, nested(family, ways)))


def _routes(subnet: Prefix) -> tuple[PrefixRange, PrefixRange]:
    """The subnet, and EVPN's host routes in it, which lead straight to each host's leaves."""
    route = ip_network(str(subnet))
    return PrefixRange.exactly(route), PrefixRange(route, route.max_prefixlen, route.max_prefixlen)
