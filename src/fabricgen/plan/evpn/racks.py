"""Racks: the leaf or multihomed pair of leaves that a host plugs into."""

from fabricgen.findings import Mistake
from fabricgen.intent.evpn import LeafGroup
from fabricgen.plan.ledger import Ledger, Renumbering
from fabricgen.plan.model import Pairing

Rack = tuple[str, ...]

_TABLE = "pairs"
_SIDES = "ab"


def pair_leaves(group: LeafGroup, ledger: Ledger) -> dict[str, Pairing]:
    """Keep the locked pairs, give a leaf that lost its partner a new one, and pair the rest."""
    leaves = list(group.names)
    if len(leaves) % 2:
        reason = "`interlinks`" if group.multihoming == "none" else "multihoming"
        raise Mistake(
            "intent-conflict",
            f"{reason} pairs up leaves, and this group has {len(leaves)}",
            f"add a leaf, or move one to a group without {reason}",
            group.at("names"),
        )
    held, table = ledger.held(_TABLE), ledger.next.tables.setdefault(_TABLE, {})
    taken = {_parse(label).number for label in table.values()}
    owners: dict[Pairing, str] = {}
    for leaf in leaves:
        if leaf not in held or (place := _parse(held[leaf])).number in taken:
            continue
        if owners.setdefault(place, leaf) != leaf:
            raise Mistake(
                "intent-lock",
                f"{leaf} and {owners[place]} both hold {held[leaf]},"
                " as they would after a bad merge",
                "take the pair that is not deployed yet out of the lock, and render",
                ledger.locked.positions[_TABLE, leaf],
            )
    unpaired = [leaf for leaf in leaves if leaf not in owners.values()]
    unpartnered = [place for place in owners if _partner(place) not in owners]
    while unpartnered:
        place = unpartnered.pop(0)
        if not unpaired:
            unpaired.append(owners.pop(unpartnered.pop(0)))
        # The nearest in the list, on the side that lacks a leaf if there is a choice.
        wanted = leaves.index(owners[place]) + (-1 if place.side else 1)
        owners[_partner(place)] = min(unpaired, key=lambda leaf: abs(leaves.index(leaf) - wanted))
        unpaired.remove(owners[_partner(place)])
    first = 1 + max((_parse(label).number for label in {**held, **table}.values()), default=0)
    owners.update((Pairing(first + i // 2, i % 2), leaf) for i, leaf in enumerate(unpaired))
    table.update((leaf, f"{place.number}{_SIDES[place.side]}") for place, leaf in owners.items())
    if moved := [leaf for leaf in leaves if held.get(leaf) not in (None, table.get(leaf))]:
        # Its bonds would get another MAC, and its hosts another second leaf.
        cause = f"`names` puts {moved[0]} in another pair"
        ledger.moves.append(Renumbering(len(moved), "leaf", cause, group.at("names")))
    return {leaf: place for place, leaf in owners.items()}


def _parse(label: str) -> Pairing:
    return Pairing(int(label[:-1]), _SIDES.index(label[-1]))


def _partner(place: Pairing) -> Pairing:
    return Pairing(place.number, 1 - place.side)


def racks_of(group: LeafGroup, pairings: dict[str, Pairing]) -> list[Rack]:
    if not pairings:
        return [(leaf,) for leaf in group.names]
    leaves = {place: leaf for leaf, place in pairings.items()}
    numbers = dict.fromkeys(pairings[leaf].number for leaf in group.names)
    return [(leaves[Pairing(number, 0)], leaves[Pairing(number, 1)]) for number in numbers]
