"""MLAG pairs: their peer links, their shared addresses, and what both leaves must have."""

from fabricgen.findings import Mistake
from fabricgen.findings.phrases import counted
from fabricgen.findings.positions import Position
from fabricgen.intent.evpn import EvpnVxlan, LeafGroup
from fabricgen.plan.context import Planning
from fabricgen.plan.evpn.downlinks import add_networks
from fabricgen.plan.evpn.underlay import SHARED, on_other_fabrics, overridden_addresses
from fabricgen.plan.ledger import Choices, Demand, Ledger, address_of
from fabricgen.plan.links import connect
from fabricgen.plan.model import PEERLINK, Mlag, Plan, PlannedBond, PlannedSwitch
from fabricgen.plan.pools import subnet_too_small, usable
from fabricgen.site.model import Cable

Pair = tuple[PlannedSwitch, PlannedSwitch]

L3_VNI_VLANS = range(4000, 4065)
PEERLINK_VLAN = 4094


def check_multihoming(fabric: EvpnVxlan, group: LeafGroup) -> None:
    if group.multihoming != "mlag":
        if group.peerlink:
            hint = "set `multihoming: mlag`, or remove this"
            raise Mistake(
                "intent-conflict", "only MLAG has a peer link", hint, group.at("peerlink")
            )
        return
    position = group.at("multihoming")
    if other := next((n for n, g in fabric.leaves.items() if g.multihoming == "evpn"), None):
        message = f"`{other}` uses EVPN multihoming, and no VTEP beside it can run MLAG"
        raise Mistake("intent-conflict", message, "use one kind in the whole fabric", position)
    if not group.peerlink:
        hint = "add it, like `peerlink: {ports: swp31-32, speed: 100G}`"
        raise Mistake("intent-missing-key", "MLAG needs a `peerlink`", hint, position)


def check_mlag_vlan(leaf: PlannedSwitch, vlan: int, position: Position) -> None:
    if vlan in L3_VNI_VLANS or vlan == PEERLINK_VLAN:
        message = f"{leaf.name} runs MLAG, which keeps VLANs 4000 to 4064 and 4094 for itself"
        raise Mistake("intent-unsupported", message, "use another VLAN", position)


def connect_pair(plan: Plan, group: LeafGroup, pair: Pair) -> None:
    if not (link := group.peerlink):
        return
    a, b = pair
    for port in link.ports:
        cable = Cable(a.fabric_name, a.name, "leaf", port, b.name, "leaf", port, link.speed or 0)
        connect(plan, cable._replace(length=a.fabric.cables.fabric), bond=PEERLINK)
    for leaf, partner in (pair, pair[::-1]):
        leaf.bonds.append(PlannedBond(PEERLINK, link.ports, partner.name, None, None))


def mirror(pair: Pair) -> None:
    """Other VTEPs see the pair as one, so either leaf may be sent any of the pair's VNIs."""
    for leaf, partner in (pair, pair[::-1]):
        add_networks(leaf, partner.networks)
        leaf.vrfs.update(partner.vrfs)
    for network in pair[0].networks:
        check_mlag_vlan(pair[0], network.vlan, network.position)


def check_vrf_count(pair: Pair) -> None:
    if (count := len(pair[0].vrfs)) > len(L3_VNI_VLANS):
        message = f"{pair[0].name} has {count} VRFs, and MLAG has VLANs for {len(L3_VNI_VLANS)}"
        hint = "spread the tenants over more pairs, or use `multihoming: evpn`"
        raise Mistake("intent-capacity", message, hint, pair[0].position)


def assign_shared_addresses(
    fabric: EvpnVxlan, pairs: list[Pair], planning: Planning, ledger: Ledger
) -> None:
    """From the middle of the loopback pool, which leaves and spines reach last."""
    pool, position = fabric.pools.loopbacks, fabric.pools.at("loopbacks")
    loopbacks = ledger.next.tables["loopbacks"].values()
    by_key = {f"pair{pair[0].pairing.number}": pair for pair in pairs if pair[0].pairing}
    need = f"{counted(len(loopbacks), 'switch')} and {counted(len(pairs), 'MLAG pair')}"
    needed = len(loopbacks) + len(pairs) + 2
    demand = Demand(
        list(by_key),
        Choices.addresses(usable(pool)).from_the_middle(),
        "shared address",
        "loopbacks",
        position,
        lambda: subnet_too_small("loopbacks", pool, needed, need, position),
        excluded=overridden_addresses(planning.overrides, ledger),
        avoided=on_other_fabrics(planning, ledger),
    )
    for key, label in ledger.allocate(SHARED, [demand], reserved=loopbacks).items():
        a, b = by_key[key]
        a.mlag, b.mlag = Mlag(b, address_of(label)), Mlag(a, address_of(label))
