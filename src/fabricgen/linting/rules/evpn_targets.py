"""Route targets, which decide whose routes each VRF and VNI takes in."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from fabricgen.findings import Severity
from fabricgen.findings.positions import Origin, culprit
from fabricgen.linting.rule import Fault, rule, shared_by_rules, undo
from fabricgen.network.model import Network
from fabricgen.nvue.views.routing import RouteTarget
from fabricgen.nvue.views.session import EVPN
from fabricgen.site.model import Switch
from fabricgen.values.groups import grouped


class _TargetUse(NamedTuple):
    switch: Switch
    target: RouteTarget

    def origin(self) -> Origin:
        return self.switch.origins.of(self.target.source)


class _Fabric:
    """The route targets of the switches that EVPN joins."""

    def __init__(self, switches: list[Switch]) -> None:
        uses = [_TargetUse(s, target) for s in switches for target in s.view.routing.route_targets]
        self.is_alone = sum(switch.view.routing.is_vtep for switch in switches) < 2
        self.imports = [use for use in uses if use.target.imported]
        self.exports = [use for use in uses if use.target.exported]
        # By the value that would import them, then by owner.
        self.offered: dict[str, dict[str, list[_TargetUse]]] = defaultdict(
            lambda: defaultdict(list)
        )
        self.holders: dict[str, set[Switch]] = defaultdict(set)
        for use in self.exports:
            self.holders[use.target.owner].add(use.switch)
            for value in use.target.matching_imports:
                self.offered[value][use.target.owner].append(use)
        # Whoever exports another's target is reported for that.
        shared = (use for use in self.exports if len(self.offered[use.target.value]) > 1)
        self.joined = {(use.switch, use.target.owner) for use in shared}

    def is_astray(self, use: _TargetUse) -> bool:
        """Whether it keeps its VRF or VNI from the same one on another switch."""
        owner, others = use.target.owner, self.holders[use.target.owner] - {use.switch}
        own = [each.target for each in (*self.imports, *self.exports) if each.switch is use.switch]
        own = [t for t in own if (t.owner, t.exported) == (owner, use.target.exported)]
        if use.target.imported:
            met = (e for t in own for e in self.offered.get(t.pattern, {}).get(owner, ()))
        else:
            values = {value for t in own for value in t.matching_imports}
            met = (
                e for e in self.imports if e.target.owner == owner and e.target.pattern in values
            )
        return bool(others) and others.isdisjoint(each.switch for each in met)


@shared_by_rules
def _fabrics(network: Network) -> list[_Fabric]:
    switches, domains = network.site.switches.values(), network.evpn_domains
    return [_Fabric(each) for each in grouped(switches, domains.__getitem__)]


@rule("evpn-tenants-joined", Severity.ERROR)
def tenants_joined(network: Network) -> Iterator[Fault]:
    """A VRF or a VNI takes in another's routes, by a route target or a direct leak.

    Their tenants are no longer apart. Where that is the aim, write `uses`, or waive the rule. A
    leak of `uses` is reported only if it admits other subnets too. In existing configs, any other
    direct leak, or an extra import that several switches have, is taken as meant: an info. A join
    is an error there only if it has taken the place of the tenant's own target.
    """
    for fabric in _fabrics(network):
        for alike in grouped(fabric.imports, lambda use: (use.target.owner, use.target.pattern)):
            owner, offers = alike[0].target.owner, fabric.offered.get(alike[0].target.pattern, {})
            for other in (other for other in offers if other != owner):
                # A target that both export is one tenant's, copied to the other.
                is_extra = owner not in offers and (len(alike) > 1 or fabric.is_alone)
                is_meant = (
                    network.site.is_read and is_extra and not offers[other][0].target.is_layer_2
                )
                if not (network.site.is_read and _is_renamed(alike[0], offers[other][0])):
                    for use, fault in _joins(alike, offers[other], is_meant):
                        is_sure = not network.site.is_read or is_meant or fabric.is_astray(use)
                        yield fault._replace(guess="" if is_sure else "they are meant to be apart")
    for switch, view in network.switches():
        for leak in view.vrfs.leaks():
            if network.leaks.is_asked_for(switch, leak):
                continue
            origin = switch.origins.of(leak.source)
            message = f"On {switch.name}, the VRF {leak.into} imports the routes of {leak.out_of}."
            hint = undo(origin, "remove the import, unless the two are meant to meet")
            yield Fault(origin, (switch.name,), message, hint, is_note=network.site.is_read)


def _is_renamed(a: _TargetUse, b: _TargetUse) -> bool:
    """Whether two switches have their own names for the VRF of one VNI."""
    vnis = [
        {
            vni.number
            for vni in use.switch.view.routing.vnis
            if vni.vrf and vni.vrf == use.target.vrf
        }
        for use in (a, b)
    ]
    return bool(vnis[0] & vnis[1])


def _joins(
    imports: list[_TargetUse], exports: list[_TargetUse], is_meant: bool
) -> Iterator[tuple[_TargetUse, Fault]]:
    """The side that departs from the design is at fault; of two alike, the one written later."""

    def weight(uses: list[_TargetUse]) -> tuple[object, ...]:
        origin = culprit(*(use.origin() for use in uses))
        return (
            not uses[0].target.is_automatic,
            max(origin.rank, 1),
            -len(uses),
            origin.rank,
            origin.position,
        )

    late, first = (imports, exports) if is_meant else sorted((imports, exports), key=weight)[::-1]
    for use in late:
        target = use.target
        message = f"Route target {target.value} joins {target.owner} with {first[0].target.owner}."
        hint = "give each its own"
        yield use, Fault(use.origin(), (use.switch.name,), message, hint, is_note=is_meant)


@rule("evpn-target-unexported", Severity.ERROR)
def target_unexported(network: Network) -> Iterator[Fault]:
    """A route target is imported that nobody exports.

    Its routes never arrive. If the VRF or VNI has another import that works, this one may be
    for a site outside the configs, and is a warning.
    """
    for fabric in (fabric for fabric in _fabrics(network) if not fabric.is_alone):
        for own in grouped(fabric.imports, lambda use: (use.switch, use.target.owner)):
            if (own[0].switch, own[0].target.owner) in fabric.joined:
                continue
            idle = [use for use in own if use.target.pattern not in fabric.offered]
            for use in (use for use in idle if not use.target.is_automatic):
                name, target = use.switch.name, use.target
                message = f"On {name}, {target.owner} imports {target.value}, which nobody exports."
                hint = "import what the other VTEPs export"
                is_open = len(idle) < len(own) or _may_be_outside(network, fabric, use)
                guess = "no VTEP outside these configs exports it" * is_open
                yield Fault(use.origin(), (name,), message, hint, guess=guess)


def _may_be_outside(network: Network, fabric: _Fabric, use: _TargetUse) -> bool:
    """Whether every VTEP with its VRF or VNI wants the target, or EVPN leads to a stranger."""
    if not network.site.is_read:
        return False
    takers = {each.switch for each in fabric.imports if each.target.value == use.target.value}
    domains = network.evpn_domains
    strangers = (s for s, peering in network.sessions.outside if EVPN in peering.terms.families)
    is_joined = any(domains[switch] == domains[use.switch] for switch in strangers)
    return is_joined or fabric.holders[use.target.owner] <= takers


def _is_unrouted(switch: Switch, target: RouteTarget) -> bool:
    vlans = (vni.vlan for vni in switch.view.routing.vnis if vni.number == target.vni)
    return target.is_layer_2 and not any(vlan in switch.view.svis for vlan in vlans)


@rule("evpn-target-unimported", Severity.ERROR)
def target_unimported(network: Network) -> Iterator[Fault]:
    """No other VTEP with this VRF or VNI imports what a switch exports for it.

    Its hosts cannot be reached from the other leaves.
    """
    for fabric in _fabrics(network):
        takers: dict[tuple[str, str], set[Switch]] = defaultdict(set)
        astray: set[str] = set()
        for switch, target in fabric.imports:
            takers[target.owner, target.pattern].add(switch)
            if (
                target.owner not in fabric.offered.get(target.pattern, ())
                and not target.is_automatic
            ):
                astray.add(target.owner)  # That import is reported, and is the likelier fault.
        unheard: dict[str, list[Fault]] = defaultdict(list)
        for own in grouped(fabric.exports, lambda use: (use.switch, use.target.owner)):
            switch, target = own[0]
            values = (value for use in own for value in use.target.matching_imports)
            heard_by = (each for value in values for each in takers.get((target.owner, value), ()))
            is_shared = len(fabric.holders[target.owner]) > 1 and target.owner not in astray
            if is_shared and not target.is_automatic and all(each is switch for each in heard_by):
                if not network.site.is_read and _is_unrouted(switch, target):
                    continue  # In an intent these are two networks: `evpn-duplicate-vni`.
                message = f"On {switch.name}, {target.owner} exports {target.value}, which no"
                message += " other VTEP imports."
                hint = "export what they import"
                unheard[target.owner].append(Fault(own[0].origin(), (switch.name,), message, hint))
        for owner, faults in unheard.items():
            # Two VTEPs that miss each other have one mistake between them.
            if network.site.is_read and len(faults) == len(fabric.holders[owner]) == 2:
                odd, other = sorted(faults, key=lambda fault: fault.origin.rank, reverse=True)
                faults = [odd._replace(devices=(*odd.devices, *other.devices))]
            yield from faults
