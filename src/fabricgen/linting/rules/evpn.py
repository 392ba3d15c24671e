"""VNIs, VTEP addresses and Ethernet segments, which keep tenants and hosts apart."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple, cast

from fabricgen.findings import Severity
from fabricgen.findings.positions import Origin
from fabricgen.linting.rule import Fault, latecomers, outliers, rule, shared_by_rules
from fabricgen.network.absences import ADDRESSES, TAGS, VRFS, secret_among
from fabricgen.network.domains import DisjointSets, LocalDomain
from fabricgen.network.evpn_domains import evpn_neighbors
from fabricgen.network.holders import owns
from fabricgen.network.model import Network
from fabricgen.nvue.views.routing import RouteTarget
from fabricgen.nvue.views.session import EVPN
from fabricgen.nvue.views.switch import SwitchView
from fabricgen.site.model import Switch
from fabricgen.site.origins import Path
from fabricgen.values.addresses import Prefix
from fabricgen.values.groups import grouped


class _Domain(NamedTuple):
    """What a VNI carries: a VLAN, with its VRF and subnet if it is routed, or a whole VRF."""

    vlan: int | None
    vrf: str | None
    subnet: Prefix | None = None
    # All that tells two layer 2 networks with one VLAN number apart.
    route_targets: tuple[str, ...] = ()

    def __str__(self) -> str:
        if self.vlan is None:
            return f"the VRF {self.vrf}"
        if self.vrf:
            return f"VLAN {self.vlan} ({self.subnet} in {self.vrf})"
        targets = ", ".join(dict.fromkeys(self.route_targets))
        return f"VLAN {self.vlan} (route target {targets or 'auto'})"


class _Use(NamedTuple):
    """A number on one switch, and what it stands for there."""

    switch: Switch
    value: Hashable
    meaning: Hashable
    source: Path

    def origin(self) -> Origin:
        return self.switch.origins.of(self.source)

    def fault(self, message: str, hint: str) -> Fault:
        return Fault(self.origin(), (self.switch.name,), message, hint)


def _exported(view: SwitchView, vni: int) -> tuple[str, ...]:
    explicit = (t for t in view.routing.route_targets if not t.is_automatic)
    return tuple(sorted(t.value for t in explicit if t.vni == vni and t.exported))


def _domain(network: Network, switch: Switch, vlan: int, vni: int) -> _Domain:
    view = switch.view
    if vlan not in view.svis:
        targets, local = _exported(view, vni), LocalDomain(switch.name, vlan)
        gateway = not network.site.is_read and network.domains[switch.name].central_gateway(local)
        view = gateway[0].view if gateway else view
        if vlan not in view.svis or _exported(view, vni) != targets:
            return _Domain(vlan, None, route_targets=targets)
    svi = view.svis[vlan]
    subnet = next((prefix.subnet for prefix in view.prefixes.get(svi, ())), None)
    return _Domain(vlan, view.vrf(svi), subnet)


@shared_by_rules
def _vni_uses(network: Network) -> list[_Use]:
    return [
        _Use(
            switch,
            number,
            _Domain(None, vrf) if vlan is None else _domain(network, switch, vlan, number),
            source,
        )
        for switch, view in network.switches()
        for number, vlan, vrf, source in view.routing.vnis
    ]


def _rivals(
    uses: Iterable[_Use], key: Callable[[_Use], Hashable] = lambda use: use.value
) -> Iterator[tuple[_Use, _Use]]:
    """Each use of a number for something other than what its rightful holder uses it for."""
    for alike in grouped(uses, lambda use: (use.switch.fabric, key(use))):
        if len({use.meaning for use in alike}) > 1:
            pairs = latecomers(alike, _Use.origin)
            yield from ((late, first) for late, first in pairs if late.meaning != first.meaning)


def _subnets(use: _Use) -> list[Prefix]:
    view, domain = use.switch.view, cast(_Domain, use.meaning)
    return view.prefixes.get(view.svis.get(domain.vlan or 0, ""), [])


class _Names:
    """A VLAN's number and a VRF's name are their switch's own affair, in existing configs."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._vnis: dict[Hashable, set[Hashable]] = defaultdict(set)
        self._vteps: dict[Hashable, set[Hashable]] = defaultdict(set)
        for use in _vni_uses(network):
            self._vnis[self._name(use)].add(use.value)
            vtep = network.routing.routers[use.switch.name].vtep or use.switch
            self._vteps[network.evpn_domains[use.switch], use.value].add(vtep)

    def _name(self, use: _Use) -> Hashable:
        domain = cast(_Domain, use.meaning)
        return self._network.evpn_domains[use.switch], domain.vlan or domain.vrf

    @cached_property
    def _joined(self) -> DisjointSets:
        return evpn_neighbors(self._network.sessions, self._network.mlag_pairs)

    @cached_property
    def _has_unseen_vteps(self) -> bool:
        sessions = self._network.sessions
        return any(view.sessions.listens for _, view in self._network.switches()) or any(
            EVPN in each.peering.terms.families for each in sessions.outside + sessions.open_ended
        )

    def _differs_from_its_peer(self, odd: _Use) -> bool:
        pair = next((pair for pair in self._network.mlag_pairs if odd.switch in pair), ())
        alike = (use for use in _vni_uses(self._network) if use.switch in pair)
        return any(use.meaning == odd.meaning and use.value != odd.value for use in alike)

    def _are_joined(self, a: Switch, b: Switch) -> bool:
        return self._joined[a] == self._joined[b]

    def guess_if_two(self, a: _Use, b: _Use) -> str | None:
        """What it takes for two uses of one VNI to be two networks. None if nothing suggests it."""
        x, y = cast(_Domain, a.meaning), cast(_Domain, b.meaning)
        if a.switch is b.switch or bool(x.vlan) != bool(y.vlan):
            return ""
        subnets = [(p, q) for p in _subnets(a) for q in _subnets(b) if p.version == q.version]
        if subnets:
            return None if any(p.overlaps(q) for p, q in subnets) else ""
        if (x.vlan and x.vlan == y.vlan) or all(
            len(self._vnis[self._name(u)]) == 1 for u in (a, b)
        ):
            return None
        return "a VLAN's number means the same on every switch" if x.vlan else ""

    def guess_if_one(self, odd: _Use, norm: _Use) -> str | None:
        """What it takes for two VNIs to be one broken network. None if their routes meet."""
        if _imports(odd, norm) and _imports(norm, odd):
            return None
        ours, theirs = ({vni.number for vni in u.switch.view.routing.vnis} for u in (odd, norm))
        if ours.isdisjoint(theirs) and not self._are_joined(odd.switch, norm.switch):
            return "EVPN sessions join the two"
        domain = cast(_Domain, odd.meaning)
        is_alone = len(self._vteps[self._network.evpn_domains[odd.switch], odd.value]) == 1
        # A VTEP with no config here may have the same VNI.
        is_alone = is_alone and not self._has_unseen_vteps
        if (
            is_alone
            or domain.subnet
            or odd.switch is norm.switch
            or self._differs_from_its_peer(odd)
        ):
            return ""
        return f"{domain.vrf or f'VLAN {domain.vlan}'} is meant to be one network on both"


def _imports(near: _Use, far: _Use) -> bool:
    """Two sites can keep their own VNIs, if each imports the other's targets."""

    def targets(use: _Use) -> Iterator[RouteTarget]:
        domain = cast(_Domain, use.meaning)
        owner = (None, use.value) if domain.vlan else (domain.vrf, None)
        return (t for t in use.switch.view.routing.route_targets if (t.vrf, t.vni) == owner)

    offered = {value for t in targets(far) if t.exported for value in t.matching_imports}
    own = [t for t in targets(near) if t.imported and not t.is_automatic]
    return any(t.pattern in offered or t.number == f"*:{far.value}" for t in own)


@rule("evpn-duplicate-vni", Severity.ERROR)
def duplicate_vni(network: Network) -> Iterator[Fault]:
    """One VNI stands for two networks or VRFs.

    Their traffic is mixed, or the apply fails. Existing switches may each have their own VLAN
    number or VRF name for a VNI, unless that number or name has another VNI elsewhere.
    """
    rivals = list(_rivals(_vni_uses(network), lambda u: (network.evpn_domains[u.switch], u.value)))
    names = _Names(network) if rivals and network.site.is_read else None
    for use, first in rivals:
        if any(secret_among(each.switch, (*TAGS, *ADDRESSES, *VRFS)) for each in (use, first)):
            continue  # What the VNI stands for is not known there.
        if (guess := names.guess_if_two(use, first) if names else "") is not None:
            message = f"VNI {use.value} is both {use.meaning} and {first.meaning}."
            fault = use.fault(message, "give each its own VNI")
            yield fault._replace(guess=guess, slip=(use.switch.name, use.value))


@rule("evpn-vni-mismatch", Severity.ERROR)
def vni_mismatch(network: Network) -> Iterator[Fault]:
    """One network or VRF has more than one VNI.

    VTEPs that disagree do not accept each other's traffic. Switches that no EVPN sessions
    join are not compared.
    """
    alike = grouped(_vni_uses(network), lambda use: (network.evpn_domains[use.switch], use.meaning))
    odd_ones = [p for uses in alike for p in outliers(uses, lambda use: use.value, _Use.origin)]
    names = _Names(network) if odd_ones and network.site.is_read else None
    for odd, norm in odd_ones:
        if (guess := names.guess_if_one(odd, norm) if names else "") is not None:
            message = (
                f"{odd.switch.name} has VNI {odd.value} for {odd.meaning}, but"
                f" {norm.switch.name} has {norm.value}."
            )
            yield odd.fault(message, f"use {norm.value} alone")._replace(guess=guess)


@rule("evpn-duplicate-vtep", Severity.ERROR)
def duplicate_vtep(network: Network) -> Iterator[Fault]:
    """Two VTEPs have one source address.

    Traffic for the hosts of either is sent to both.
    """
    uses = (
        _Use(switch, view.routing.vtep_address, switch.name, view.routing.VTEP_SOURCE)
        for switch, view in network.switches()
        if view.routing.vtep_address
    )
    for pair in _rivals(uses):
        # The one that lacks the address has copied it.
        use, first = sorted(pair, key=lambda each: owns(each.switch, str(each.value)))
        message = f"{use.meaning} has the VTEP address {use.value}, and so has {first.meaning}."
        yield use.fault(message, "use its own loopback")


@rule("evpn-duplicate-segment", Severity.ERROR)
def duplicate_segment(network: Network) -> Iterator[Fault]:
    """Two bonds of one switch are in one Ethernet segment, or have one MLAG id.

    Remote VTEPs take their hosts for one, and only one of them gets broadcasts.
    """
    uses = (
        _Use(switch, segment, bond, view.interface_source(bond))
        for switch, view in network.switches()
        for bond, segment in view.routing.bond_identities.items()
        if segment[1] is not None
    )
    for use, first in _rivals(uses, key=lambda use: (use.switch, use.value)):
        message = f"On {use.switch.name}, {use.meaning} is in the segment of {first.meaning}."
        yield use.fault(message, "give each bond its own `local-id` or MLAG `id`")
