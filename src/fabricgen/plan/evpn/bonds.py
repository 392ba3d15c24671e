"""The names, ids and MAC addresses that `bonds` gives to the bonds of a group of leaves."""

import re
from collections.abc import Mapping

from fabricgen.catalog.switches import parse_port_name
from fabricgen.findings import Mistake, reported_at
from fabricgen.findings.phrases import quoted
from fabricgen.intent.evpn import Bonds, LeafGroup
from fabricgen.plan.evpn.host_keys import carried_over, host_key
from fabricgen.plan.evpn.host_ports import AccessPorts
from fabricgen.plan.ledger import Choices, Demand, Ledger
from fabricgen.plan.model import PlannedBond, PlannedSwitch
from fabricgen.plan.patterns import fill

Fields = Mapping[str, str | int]

_MOST_BONDS = 4096
_LONGEST_NAME = 15
_HIGHEST_ID = {"mlag": 65535, "evpn": 16777215}
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
# NVUE takes an interface's type from names like these, or makes such an interface itself.
_RESERVED = re.compile(r"(swp|eth|vlan|vxlan|vni)[0-9].*|lo|mgmt|default|peerlink|br_default")
_MAC = re.compile(r"[0-9a-f][02468ace](:[0-9a-f]{2}){5}(?<!00:00:00:00:00:00)", re.IGNORECASE)


def label_bonds(group: LeafGroup, rack: list[PlannedSwitch], ledger: Ledger) -> None:
    """Apply the patterns on one leaf or pair. Until now, each bond is named after its port."""
    if not (patterns := group.bonds):
        return
    for key in ("id", "mac"):
        if group.multihoming == "none" and patterns.gives(key):
            message = f"`{key}` is for bonds across a pair, and this group has no `multihoming`"
            raise Mistake("intent-conflict", message, "remove it", patterns.key_at(key))
    pair = {"pair": rack[0].pairing.number} if rack[0].pairing else {}
    if group.multihoming == "mlag" and patterns.mac:
        if re.search(r"\{(index|port)", patterns.mac):
            message = "an MLAG pair has one MAC address for all its bonds"
            raise Mistake("intent-conflict", message, "use only {pair}", patterns.at("mac"))
        rack[0].mlag_mac = rack[1].mlag_mac = _mac(patterns, pair)
    bonds = {bond.name: bond for leaf in rack[::-1] for bond in leaf.bonds if bond.downlink}
    indexes = _indexes(group, patterns, rack[0].name, list(bonds.values()), ledger)
    labelled = {
        name: _labelled(group, patterns, bond, {"index": indexes.get(name, 0), **pair})
        for name, bond in bonds.items()
    }
    _check_names(patterns, rack, list(labelled.values()))
    for leaf in rack:
        for place, bond in enumerate(leaf.bonds):
            if new := labelled.get(bond.name):
                leaf.bonds[place] = bond._replace(name=new.name, segment=new.segment, mac=new.mac)
        for port in leaf.ports:
            if port.bond in labelled:
                port.bond = labelled[port.bond].name


def _indexes(
    group: LeafGroup, patterns: Bonds, leaf: str, bonds: list[PlannedBond], ledger: Ledger
) -> dict[str, int]:
    """Bonds count from 0 in the order of the downlinks, and the lock keeps each one's number."""
    if not any("{index" in each for each in (patterns.name, patterns.id, patterns.mac) if each):
        return {}
    by_key = {
        host_key(bond.host, downlink.interfaces) if bond.host else bond.members[0]: bond
        for downlink in group.downlinks
        for bond in bonds
        if bond.downlink is downlink
    }
    table = f"bond-indexes {leaf}"
    held = carried_over(ledger.held(table), by_key)
    # A bond keeps its number when its host is named for the first time, or no longer.
    ports = {key: AccessPorts.parse(at).ports[0] for key, at in ledger.held("host-ports").items()}
    left = {ports.get(key, key): n for key, n in ledger.held(table).items() if key not in by_key}
    kept = {held[key] for key in by_key if key in held}
    for key, bond in by_key.items():
        if (index := left.get(bond.members[0])) and index not in kept:
            held.setdefault(key, index)
    position = patterns.at()
    demand = Demand(
        list(by_key),
        Choices.numbers(range(_MOST_BONDS)),
        "bond",
        "bonds",
        position,
        lambda: Mistake("intent-capacity", f"over {_MOST_BONDS} bonds", "use fewer", position),
    )
    return {by_key[key].name: int(n) for key, n in ledger.allocate(table, [demand], held).items()}


def _labelled(group: LeafGroup, patterns: Bonds, bond: PlannedBond, fields: Fields) -> PlannedBond:
    cage, part = parse_port_name(bond.name.replace("bond", "swp")) or (0, None)
    numbers = {**fields, "port": cage if part is None else cage * 10 + part}
    if patterns.name:
        words = numbers if part is None else {**fields, "port": f"{cage}s{part}"}
        bond = bond._replace(name=_name(patterns, words))
    if patterns.id and bond.segment:
        bond = bond._replace(segment=_id(patterns, numbers, _HIGHEST_ID[group.multihoming]))
    if patterns.mac and bond.segment and group.multihoming == "evpn":
        bond = bond._replace(mac=_mac(patterns, numbers))
    return bond


def _filled(patterns: Bonds, key: str, fields: Fields) -> str:
    with reported_at("intent-invalid-value", patterns.at(key)):
        return fill(getattr(patterns, key), fields)


def _name(patterns: Bonds, fields: Fields) -> str:
    name = _filled(patterns, "name", fields)
    if len(name) > _LONGEST_NAME:
        problem, hint = f"has {len(name)} characters", f"keep to {_LONGEST_NAME}, as Linux does"
    elif not _NAME.fullmatch(name):
        problem, hint = "is not usable", "use letters, digits and `_`, starting with a letter"
    elif _RESERVED.fullmatch(name):
        problem, hint = "is that of another kind of interface", "start it with `bond`"
    else:
        return name
    message = f"the bond name {quoted(name)} {problem}"
    raise Mistake("intent-invalid-value", message, hint, patterns.at("name"))


def _id(patterns: Bonds, fields: Fields, highest: int) -> int:
    text = _filled(patterns, "id", fields)
    if not re.fullmatch(r"[0-9]{1,10}", text) or not 1 <= int(text) <= highest:
        message = f"a bond's id is a number from 1 to {highest}, and this gives {quoted(text)}"
        hint = 'write it like "{index+1}" or "{port}"'
        raise Mistake("intent-invalid-value", message, hint, patterns.at("id"))
    return int(text)


def _mac(patterns: Bonds, fields: Fields) -> str:
    if not _MAC.fullmatch(mac := _filled(patterns, "mac", fields)):
        message = f"{quoted(mac)} is not a unicast MAC address"
        hint = 'write it like "44:38:39:ff:00:{pair:02x}"'
        raise Mistake("intent-invalid-value", message, hint, patterns.at("mac"))
    return mac


def _check_names(patterns: Bonds, rack: list[PlannedSwitch], bonds: list[PlannedBond]) -> None:
    owners = {vrf.name: "a VRF" for leaf in rack for vrf in leaf.vrfs}
    for bond in bonds:
        if owner := owners.get(bond.name):
            message = f"{owner} and the bond of {bond.members[0]} are both named {bond.name}"
            hint = "put {index} or {port} in the pattern, or start it with another word"
            raise Mistake("intent-conflict", message, hint, patterns.at("name"))
        owners[bond.name] = f"the bond of {bond.members[0]}"


def check_identities(racks: list[tuple[LeafGroup, PlannedSwitch]]) -> None:
    """A MAC and an id together name one bond in the whole fabric. `racks` has a leaf of each."""
    owners: dict[tuple[str, int | None], tuple[LeafGroup, PlannedSwitch, str]] = {}
    for group, leaf in racks:
        named: dict[str, tuple[str, int | None]] = {}
        if group.multihoming == "mlag":
            named[f"the pair of {leaf.name}"] = leaf.pair_mac.lower(), None
        for bond in (bond for bond in leaf.bonds if bond.segment):
            mac = bond.mac or leaf.pair_mac
            named[f"{bond.name} of {leaf.name}"] = mac.lower(), bond.segment
        for who, (mac, number) in named.items():
            its_group, its_leaf, other = owners.setdefault((mac, number), (group, leaf, who))
            key = "id" if its_leaf is leaf else "mac"
            blamed = [g.bonds for g in (group, its_group) if g.bonds and g.bonds.gives(key)]
            if other != who and blamed:
                what = f"the MAC address {mac}" + (f" and the id {number}" if number else "")
                field = "{index} or {port}" if key == "id" else "{pair}"
                message, hint = f"{other} and {who} both get {what}", f"put {field} in the pattern"
                raise Mistake("intent-conflict", message, hint, blamed[0].at(key))
