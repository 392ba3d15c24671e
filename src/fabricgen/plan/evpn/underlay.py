"""An EVPN fabric's loopbacks, ASNs and leaf-to-spine cables."""

from collections.abc import Callable
from functools import partial
from itertools import product

from fabricgen.catalog.switches import LogicalPort
from fabricgen.findings import Mistake
from fabricgen.findings.phrases import counted
from fabricgen.intent.evpn import EvpnVxlan, LeafGroup, Spines, Uplinks
from fabricgen.plan.context import Planning
from fabricgen.plan.ledger import Choices, Demand, Ledger, Renumbering, address_of, numbered
from fabricgen.plan.lock import Table
from fabricgen.plan.model import PlannedSwitch
from fabricgen.plan.overrides import Overrides
from fabricgen.plan.pools import asns_too_few, subnet_too_small, usable
from fabricgen.plan.rails.sizing import check_speed
from fabricgen.values.addresses import format_address
from fabricgen.values.quantities import format_speed

# The key of the ASN that all spines share. No switch can have this name.
SPINES = "all_spines"
SHARED = "shared-addresses"


def check_routing(fabric: EvpnVxlan) -> None:
    if fabric.weighted_ecmp and fabric.routing == "ibgp":
        message = "weighted ECMP needs an eBGP underlay, and `routing: ibgp` has OSPF"
        hint = "use `routing: ebgp`, or remove this"
        raise Mistake("intent-conflict", message, hint, fabric.at("weighted_ecmp"))
    bgp = fabric.bgp
    if bgp.gives("route_map") and bgp.redistribute != "loopback":
        message, hint = "only `redistribute: loopback` has a route map", "set that, or remove this"
        raise Mistake("intent-conflict", message, hint, bgp.at("route_map"))
    if bgp.peer_groups.overlay and not fabric.has_ospf and bgp.overlay != "loopbacks":
        message = "the overlay runs on the links' sessions, and has no peer group of its own"
        hint = "set `overlay: loopbacks`, or remove this"
        raise Mistake("intent-conflict", message, hint, bgp.peer_groups.at("overlay"))
    if fabric.has_ospf and bgp.overlay == "links":
        message = "with `routing: ibgp`, the links run OSPF and have no BGP sessions"
        raise Mistake("intent-conflict", message, "remove this", bgp.at("overlay"))
    if fabric.has_ospf and bgp.redistribute != "none":
        message = "with `routing: ibgp`, OSPF advertises the loopbacks"
        raise Mistake("intent-conflict", message, "remove this", bgp.at("redistribute"))


def join_loopbacks(fabric: EvpnVxlan, switches: dict[str, PlannedSwitch]) -> None:
    """Each leaf peers with each spine. With no spines, the two leaves peer with each other."""
    if not fabric.has_ospf and fabric.bgp.overlay != "loopbacks":
        return
    leaves = [leaf for group in fabric.leaves.values() for leaf in group.names]
    for a, b in product(leaves, fabric.spine_names) if fabric.spines else [leaves]:
        for near, far in ((switches[a], switches[b]), (switches[b], switches[a])):
            (near.ibgp_neighbors if fabric.has_ospf else near.overlay_neighbors).append(far)


def overridden_addresses(overrides: Overrides, ledger: Ledger) -> set[str]:
    """Those that overrides give to switches that are already in the lock."""
    keys, live = ("loopback", "shared_address"), ledger.held("loopbacks")
    return {format_address(each) for key in keys for each in overrides.numbers(key, live)}


def on_other_fabrics(planning: Planning, ledger: Ledger) -> Callable[[str], bool]:
    """Two underlays do not meet, so they may share a loopback, but only as a last resort."""
    return (planning.loopbacks - ledger.locked.loopbacks).__contains__


def assign_loopbacks(
    fabric: EvpnVxlan, leaves: list[str], planning: Planning, ledger: Ledger
) -> dict[str, int]:
    """Leaves count up from the bottom of the pool, and spines down from its top."""
    pool, position = fabric.pools.loopbacks, fabric.pools.at("loopbacks")
    spines, overrides = fabric.spine_names, planning.overrides
    count = len(leaves) + len(spines)
    demand = partial(
        Demand,
        what="loopback",
        key="loopbacks",
        position=position,
        shortage=lambda: subnet_too_small(
            "loopbacks", pool, count + 2, counted(count, "switch"), position
        ),
        pins=overrides.giving("slot", [*leaves, *spines]),
        excluded={*overridden_addresses(overrides, ledger), *ledger.held(SHARED).values()},
        avoided=on_other_fabrics(planning, ledger),
    )
    upward, downward = Choices.addresses(usable(pool)), Choices.addresses(usable(pool)[::-1])
    labels = ledger.allocate("loopbacks", [demand(leaves, upward), demand(spines, downward)])
    return {switch: address_of(label) for switch, label in labels.items()}


def assign_asns(
    fabric: EvpnVxlan, leaves: list[str], overrides: Overrides, ledger: Ledger
) -> dict[str, int]:
    """The spines share the first, so that no path goes down to a leaf and up again.

    With iBGP, so do the leaves. A pair with no spines keeps it for them, if the pool has room.
    """
    pool, position = fabric.pools.asns, fabric.pools.at("asns")
    need = counted(len(leaves), "leaf") + " and the spines" * bool(fabric.spines)
    held, is_internal = ledger.held("asns"), fabric.routing == "ibgp"
    if held and is_internal != (len(held) == 1):
        cause = f"`routing` changes to {fabric.routing}"
        ledger.moves.append(Renumbering(len(leaves), "ASN", cause, fabric.at("routing")))
    shared = [SPINES] if fabric.spines or is_internal or len(pool) > len(leaves) else []
    demand = Demand(
        shared if is_internal else [*shared, *leaves],
        Choices.numbers(pool),
        "ASN",
        "asns",
        position,
        lambda: asns_too_few(pool, len(leaves) + len(shared), need, position),
        pins=overrides.giving("slot", leaves),
        excluded=set(map(str, overrides.numbers("asn", ledger.held("loopbacks")))),
        pinned_index=lambda slot: slot + len(shared),
    )
    asns = {switch: int(label) for switch, label in ledger.allocate("asns", [demand]).items()}
    return {name: asns.get(name) or asns[SPINES] for name in (*fabric.spine_names, *leaves)}


def assign_uplinks(
    spines: list[str], uplinks: Uplinks, ports: tuple[LogicalPort, ...], leaf: str, ledger: Ledger
) -> Table:
    """A leaf's port for each link to each spine."""
    links = [link for spine in spines for link in numbered(spine, uplinks.per_spine)]

    def shortage() -> Mistake:
        return Mistake(
            "intent-capacity",
            f"{counted(len(spines), 'spine')} with {counted(uplinks.per_spine, 'link')} each need"
            f" {len(links)} uplink ports, and this lists {len(ports)}",
            "list more ports, or lower `per_spine`",
            uplinks.at("ports"),
        )

    choices = Choices.of([port.name for port in ports])
    demand = Demand(links, choices, "cable", "uplinks.ports", uplinks.at("ports"), shortage)
    held = ledger.held(f"uplinks {leaf}")
    if leaf in ledger.replacing:  # It may be another model, with its uplinks elsewhere.
        held = {link: port for link, port in held.items() if choices.find(port) is not None}
    return ledger.allocate(f"uplinks {leaf}", [demand], held)


def assign_spine_ports(
    spines: Spines, groups: list[LeafGroup], ports: tuple[LogicalPort, ...], ledger: Ledger
) -> Table:
    """The port for each link of each leaf, which is the same on every spine."""
    platform = spines.platform
    position = spines.at("ports" if spines.ports else "platform")
    linked = [(list(group.names), group.uplinks) for group in groups if group.uplinks]
    needed = sum(len(leaves) * uplinks.per_spine for leaves, uplinks in linked)

    def demand(leaves: list[str], uplinks: Uplinks) -> Demand:
        if speed := uplinks.speed:
            check_speed(platform, speed, uplinks.at("speed"))
        able = [p.name for p in ports if speed in (None, *platform.cages[p.cage].speeds(p.split))]

        def shortage() -> Mistake:
            message = (
                f"the leaves need {counted(needed, 'port')} on each spine, which has {len(ports)}"
            )
            hint = "list more in `spines.ports`"
            if speed:
                most = platform.ports_at(speed)
                message += f", and {len(able)} of those can run at {format_speed(speed)}"
                hint += (
                    f"; a {platform.name} has up to {len(most)} at that speed, such as"
                    f" {most[0].name}"
                )
            return Mistake("intent-capacity", message, hint, position)

        links = [link for leaf in leaves for link in numbered(leaf, uplinks.per_spine)]
        choices = Choices.of(able)
        return Demand(
            links,
            choices,
            "spine port",
            "spines.ports",
            position,
            shortage,
            binds_replacements=False,
        )

    return ledger.allocate("spine-ports", [demand(*each) for each in linked])
