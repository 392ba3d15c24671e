"""`uses`: which networks of different tenants reach each other, and the leaks that it takes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from fabricgen.findings import Mistake, Report
from fabricgen.findings.phrases import quoted
from fabricgen.findings.positions import Position
from fabricgen.intent.evpn import EvpnVxlan
from fabricgen.plan.evpn.networks import Networks
from fabricgen.plan.model import Partners, PlannedNetwork, PlannedSwitch
from fabricgen.plan.tenancy import Tenancy
from fabricgen.values.addresses import Prefix


class _Use(NamedTuple):
    tenant: str
    used: PlannedNetwork
    users: list[PlannedNetwork]  # The tenant's networks that have an IP version in common with it.
    position: Position


class _Claim(NamedTuple):
    """A prefix in one tenant's routing table."""

    prefix: Prefix
    owner: str
    position: Position | None  # Of the `uses` that brings it there. None if it is the tenant's own.
    may_cover: bool = False  # A static route, which a longer prefix within it does no harm.


class Sharing:
    def __init__(self, tenancy: Tenancy, networks: Networks, report: Report) -> None:
        self._tenancy, self._networks, self._report = tenancy, networks, report
        self._uses: list[_Use] = []
        self._served: set[Position] = set()
        with report.step():
            for name, tenant in tenancy.tenants.items():
                with report.step():
                    for index, reference in enumerate(tenant.uses):
                        with report.step():
                            self._add(name, reference, tenant.at("uses", index))
        self._taken_in = self._claims()
        for name, claims in self._taken_in.items():
            with report.step():
                own = (
                    _Claim(family.subnet, network.name, None)
                    for network in networks.of_tenant(name)
                    for family in network.families
                )
                _check_overlaps(name, [*own, *self._loopbacks(name), *claims])

    def _add(self, tenant: str, reference: str, position: Position) -> None:
        if "/" not in reference and reference in self._tenancy.tenants:
            own = [*self._tenancy.tenants[reference].networks, "NETWORK"]
            message = f"{quoted(reference)} is a tenant, and `uses` takes its networks one by one"
            hint = f"write it like {reference}/{own[0]}"
            raise Mistake("intent-unknown-reference", message, hint, position)
        found = self._networks.candidates(reference, position)
        if len(found) > 1:
            message = f"several tenants have a network `{reference}`"
            hint = f"write it in full, like {found[-1]}"
            raise Mistake("intent-unknown-reference", message, hint, position)
        used = self._networks.find(found[0], None, position)
        if used.tenant == tenant:
            message = f"{used.name} is the tenant's own network, which it reaches anyway"
            raise Mistake("intent-conflict", message, "remove it", position)
        if not used.families:
            message = f"{used.name} is layer 2 only, so no route leads to it"
            raise Mistake("intent-conflict", message, "give it a `subnet`", position)
        users = [each for each in self._networks.of_tenant(tenant) if each.subnets_for(used)]
        if not users:
            message = f"no network of `{tenant}` has a subnet of the IP version of {used.name}"
            hint = "give one a `subnet` or a `subnet6`; a tenant's rails cannot use a network"
            raise Mistake("intent-conflict", message, hint, position)
        self._uses.append(_Use(tenant, used, users, position))

    def _loopbacks(self, tenant: str) -> Iterator[_Claim]:
        for block in self._tenancy.tenants[tenant].loopback_blocks:
            yield _Claim(Prefix.parse(str(block)), f"the `loopbacks` of `{tenant}`", None)

    def _pairs(self) -> Iterator[tuple[PlannedNetwork, PlannedNetwork, _Use]]:
        for use in self._uses:
            for user in use.users:
                yield from ((user, use.used, use), (use.used, user, use))

    def _claims(self) -> dict[str, list[_Claim]]:
        found: dict[str, dict[tuple[Prefix, str], _Claim]] = defaultdict(dict)
        for near, far, use in self._pairs():
            for subnet in far.subnets_for(near):
                claim = _Claim(subnet, far.name, use.position)
                found[near.tenant].setdefault((subnet, far.name), claim)
        return {tenant: list(claims.values()) for tenant, claims in found.items()}

    def add_leaks(self, fabric: EvpnVxlan, leaves: list[PlannedSwitch]) -> Partners:
        """A packet changes VRF on the leaf that it enters by, and so takes the shortest path."""
        partners: Partners = {}
        present = {network for leaf in leaves for network in leaf.networks} if self._uses else ()
        for near, far, use in self._pairs():
            if near in present and far in present:
                if fabric.gateways:
                    message = "with EVPN, Cumulus Linux leaks routes only in symmetric routing"
                    hint = "remove the fabric's `gateways`, or join the tenants by a router"
                    raise Mistake("intent-unsupported", message, hint, use.position)
                partners.setdefault(near, {}).setdefault(far, use.position)
                self._served.add(use.position)
        for leaf in leaves if partners else ():
            for near in leaf.networks:
                for far, position in partners.get(near, {}).items():
                    assert near.vrf and far.vrf
                    leaf.vrfs.setdefault(far.vrf)
                    subnets = leaf.leaks.setdefault(near.vrf, {}).setdefault(far.vrf, {})
                    subnets.update(dict.fromkeys(far.subnets_for(near), position))
        for tenant in dict.fromkeys(network.tenant for network in partners):
            with self._report.step():
                for own in _border_claims(tenant, fabric):
                    for claim in self._taken_in[tenant]:
                        _check_overlaps(tenant, [own, claim])
        return partners

    def check_served(self) -> None:
        """Once every fabric is planned."""
        for use in (use for use in self._uses if use.position not in self._served):
            self._report.error(
                "intent-unsupported",
                f"no EVPN fabric has both {use.used.name} and a network of `{use.tenant}`, and"
                " routes are leaked only within one",
                "put both on the downlinks of one fabric, or join the fabrics by a router",
                use.position,
            )


def _border_claims(tenant: str, fabric: EvpnVxlan) -> Iterator[_Claim]:
    for group in fabric.leaves.values():
        for peer in group.peers:
            if peer.tenant == tenant and peer.address:
                yield _Claim(peer.address.subnet, f"the link to a peer of `{tenant}`", None)
        for route in group.static_routes:
            if route.tenant == tenant and route.to.prefixlen:
                prefix = Prefix.parse(str(route.to))
                yield _Claim(prefix, f"a static route of `{tenant}`", None, may_cover=True)


def _check_overlaps(tenant: str, claims: list[_Claim]) -> None:
    """Two prefixes overlap only if one holds the other, so the wider sorts first."""
    around: list[_Claim] = []
    for claim in sorted(claims, key=lambda each: each.prefix):
        around = [each for each in around if each.prefix.holds(claim.prefix.address)]
        for wide in around:
            positions = [each.position for each in (wide, claim) if each.position]
            if positions and not (wide.may_cover and wide.prefix != claim.prefix):
                raise Mistake(
                    "intent-conflict",
                    f"{claim.prefix} ({claim.owner}) overlaps {wide.prefix} ({wide.owner}), and"
                    f" `uses` would put both into the routes of `{tenant}`",
                    "give one of them other addresses",
                    max(positions),
                )
        around.append(claim)
