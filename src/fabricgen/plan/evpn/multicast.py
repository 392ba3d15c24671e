"""Multicast replication: each network's group, and the rendezvous point."""

from fabricgen.findings import Mistake
from fabricgen.findings.phrases import counted, quoted, suggest
from fabricgen.intent.evpn import EvpnVxlan
from fabricgen.intent.routing import Multicast, Rendezvous
from fabricgen.plan.evpn.networks import Networks
from fabricgen.plan.ledger import Choices, Demand, Fixed, Ledger, address_of
from fabricgen.plan.model import Flooding, PlannedSwitch
from fabricgen.values.addresses import format_address


def plan_multicast(
    fabric: EvpnVxlan, switches: list[PlannedSwitch], networks: Networks, ledger: Ledger
) -> None:
    if not (spec := fabric.multicast):
        return
    points = _rendezvous_points(fabric, spec.rendezvous, switches)
    vnis = sorted({network.vni for switch in switches for network in switch.networks})
    flooding = Flooding(spec, _assign_groups(spec, vnis, networks, ledger), points)
    for switch in switches:
        switch.flooding = flooding


def _rendezvous_points(
    fabric: EvpnVxlan, spec: Rendezvous, switches: list[PlannedSwitch]
) -> list[PlannedSwitch]:
    """NVIDIA advises against spines, which have no route to each other for MSDP."""
    if fabric.pools.loopbacks.holds(spec.address):
        message = f"{format_address(spec.address)} is in the pool of the switches' own loopbacks"
        hint = f"use an address outside {fabric.pools.loopbacks}"
        raise Mistake("intent-conflict", message, hint, spec.at("address"))
    leaves = {switch.name: switch for switch in switches if switch.role == "leaf"}
    for name in (name for name in spec.leaves if name not in leaves):
        message = f"{quoted(name)} is no leaf of this fabric"
        raise Mistake("intent-unknown-reference", message, suggest(name, leaves), spec.at("leaves"))
    return [leaves[name] for name in dict.fromkeys(spec.leaves)]


def _assign_groups(
    spec: Multicast, vnis: list[int], networks: Networks, ledger: Ledger
) -> dict[int, int]:
    """By VNI, which stays when a network is renamed."""
    pool, position, pins = spec.groups, spec.at("groups"), {}
    for reference, group in spec.networks.items():
        network = networks.find(reference, None, spec.key_at("networks", reference))
        pin = Fixed(format_address(group), spec.at("networks", reference))
        if network.vni not in vnis:
            message = f"no leaf of this fabric carries {network.name}"
            raise Mistake("intent-unknown-reference", message, "remove this", pin.position)
        if not pool.holds(group):
            message = f"{pin.label} is not within {pool}, which the rendezvous point serves"
            raise Mistake("intent-conflict", message, "use one of `groups`", pin.position)
        pins[f"vni{network.vni}"] = pin
    if pool.size == 1:
        return dict.fromkeys(vnis, pool.first)
    message = f"{pool} has no group for each of {counted(len(vnis), 'network')}"
    hint = "use a larger pool, or one address for all"
    demand = Demand(
        [f"vni{vni}" for vni in vnis],
        Choices.addresses(range(pool.first + 1, pool.last + 1)),
        "multicast group",
        "groups",
        position,
        lambda: Mistake("intent-pool-too-small", message, hint, position),
        fixed=pins,
    )
    labels = ledger.allocate("multicast-groups", [demand])
    return {vni: address_of(labels[f"vni{vni}"]) for vni in vnis}
