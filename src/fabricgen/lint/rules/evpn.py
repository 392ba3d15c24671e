"""VNIs and route targets, which keep tenants apart."""

from collections.abc import Iterator
from typing import NamedTuple

from fabricgen.findings import Severity
from fabricgen.lint.rule import Fault, grouped, latecomers, outliers, rule
from fabricgen.lint.traffic import Network
from fabricgen.positions import Origin
from fabricgen.site.model import Switch
from fabricgen.site.origins import Path


class _Use(NamedTuple):
    """A VNI or route target on one switch, and what it stands for there."""

    switch: Switch
    value: int | str
    meaning: str
    source: Path

    def origin(self) -> Origin:
        return self.switch.origins.of(self.source)


def _vni_uses(network: Network) -> Iterator[_Use]:
    for switch, view in network.switches():
        vnis = list(view.routing.vnis())
        subnets = (
            {a.interface: a.prefix.subnet for a in view.addresses if a.anycast} if vnis else {}
        )
        for vni in vnis:
            meaning = f"the VRF {vni.vrf}" if vni.vlan is None else f"VLAN {vni.vlan}"
            if (svi := view.svis.get(vni.vlan or 0)) in subnets and svi:
                meaning += f" ({subnets[svi]} in {view.vrf(svi)})"
            yield _Use(switch, vni.number, meaning, vni.source)


def _rivals(uses: list[_Use]) -> Iterator[tuple[_Use, _Use]]:
    """The uses whose meaning is not that of the rightful holder."""
    if len({use.meaning for use in uses}) > 1:
        yield from (
            pair for pair in latecomers(uses, _Use.origin) if pair[0].meaning != pair[1].meaning
        )


@rule("evpn-duplicate-vni", Severity.ERROR)
def duplicate_vni(network: Network) -> Iterator[Fault]:
    """One VNI stands for two networks or VRFs.

    Their traffic is mixed, or the apply fails.
    """
    for uses in grouped(_vni_uses(network), lambda use: (use.switch.fabric, use.value)):
        for use, first in _rivals(uses):
            message = f"VNI {use.value} is both {use.meaning} and {first.meaning}."
            yield Fault(use.origin(), (use.switch.name,), message, "give each its own VNI")


@rule("evpn-vni-mismatch", Severity.ERROR)
def vni_mismatch(network: Network) -> Iterator[Fault]:
    """One network or VRF has more than one VNI.

    VTEPs that disagree do not accept each other's traffic.
    """
    for uses in grouped(_vni_uses(network), lambda use: (use.switch.fabric, use.meaning)):
        # Layer 2 networks of two tenants may share a VLAN number, on different leaves.
        is_bare_vlan = uses[0].meaning.removeprefix("VLAN ").isdigit()
        for alike in grouped(uses, lambda use: use.switch) if is_bare_vlan else [uses]:
            for odd, norm in outliers(alike, lambda use: use.value, _Use.origin):
                message = (
                    f"{odd.switch.name} has VNI {odd.value} for {odd.meaning}, but"
                    f" {norm.switch.name} has {norm.value}."
                )
                yield Fault(odd.origin(), (odd.switch.name,), message, f"use {norm.value} alone")


@rule("evpn-shared-route-target", Severity.ERROR)
def shared_route_target(network: Network) -> Iterator[Fault]:
    """Two VRFs use one route target.

    One imports the other's routes, so their tenants are no longer apart. Waive the rule
    where that is the aim.
    """
    uses = (
        _Use(switch, target.value, target.vrf, target.source)
        for switch, view in network.switches()
        for target in view.routing.route_targets()
    )
    for alike in grouped(uses, lambda use: (use.switch.fabric, use.value)):
        for use, first in _rivals(alike):
            message = (
                f"The VRFs {use.meaning} and {first.meaning} both use route target {use.value}."
            )
            yield Fault(use.origin(), (use.switch.name,), message, "give each its own")
