"""Decides which managers run one subnet, and which dump shows it."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from pathlib import Path

from fabricgen.opensm.deployment import ManagerFiles
from fabricgen.opensm.topology import SubnetMap
from fabricgen.read.opensm.paths import Kinship, home_of, kinship, names_a_port


def attach_dumps(managers: Sequence[ManagerFiles], dumps: Sequence[SubnetMap]) -> None:
    """By the GUIDs that they share; failing that, the only dump around, or the only one given."""
    for manager in (each for each in managers if not each.is_spare):
        guids, home = _guids(manager), home_of(manager.path)
        homes = {dump: home_of(Path(dump.source)) for dump in dumps}
        # A partitions file may serve several subnets, so the manager's own port counts first.
        fits = {
            (manager.guid in dump.port_guids, len(guids & dump.port_guids), dump.is_inventory): dump
            for dump in reversed(dumps)
            if guids & dump.port_guids
        }
        beside = [dump for dump in dumps if homes[dump] == home]
        around = beside or [dump for dump in dumps if homes[dump] == home.parent]
        if fits:
            manager.topology = fits[max(fits)]
        elif len(choices := around or dumps) == 1:
            shown = (other for other in managers if _guids(other) & choices[0].port_guids)
            rivals = [other for other in shown if not beside or _are_apart(manager, other)]
            if not rivals:
                manager.topology = choices[0]
                manager.guessed.add("topology")


def subnets_of(managers: Sequence[ManagerFiles]) -> Iterator[list[ManagerFiles]]:
    """Each subnet's managers, the master first."""
    groups = {manager: [manager] for manager in managers}
    in_use = [manager for manager in managers if not manager.is_spare]
    for test in (are_shown_together, _look_like_a_pair, _share_files):
        for a, b in combinations(in_use, 2):
            if groups[a] is groups[b] or not test(a, b):
                continue
            if test is are_shown_together or not any(
                _are_apart(*pair) for pair in product(groups[a], groups[b])
            ):
                joined = groups[a] + groups[b]
                groups.update(dict.fromkeys(joined, joined))
    for group in {id(group): group for group in groups.values()}.values():
        yield sorted(group, key=lambda each: (-each.priority, each.guid or 0, each.path))


def are_shown_together(a: ManagerFiles, b: ManagerFiles) -> bool:
    """They are bound to two ports, which one dump has both of or which route the same switches."""
    if not a.guid or not b.guid or a.guid == b.guid:
        return False
    if a.topology and {a.guid, b.guid} <= a.topology.port_guids:
        return True
    # One host's files may serve all of its subnets.
    is_shared = a.roots and b.roots and a.roots.raw is b.roots.raw
    return not is_shared and bool(_roots(a) & _roots(b)) and not _are_apart(a, b)


def are_on_one_host(a: ManagerFiles, b: ManagerFiles) -> bool:
    """Their files lie together, and are named after ports or are in that host's own folder."""
    first, second = a.path, b.path
    is_installed = first.parts[:-1] == second.parts[:-1] and first.parts[-3:-2] == ("etc",)
    if not (is_installed or names_a_port(first) or names_a_port(second)):
        return False
    homes = home_of(first), home_of(second)
    are_together = homes[0] == homes[1] or (
        homes[0].parent == homes[1].parent and first.name == second.name
    )
    kinds = (Kinship.PORTS, Kinship.APART, Kinship.UNKNOWN) if is_installed else (Kinship.PORTS,)
    return are_together and kinship(first, second) in kinds


def _roots(manager: ManagerFiles) -> set[int]:
    return {entry.guid for entry in manager.roots.entries} if manager.roots else set()


def _guids(manager: ManagerFiles) -> set[int]:
    return {*manager.listed_ports, *_roots(manager), *filter(None, [manager.guid])}


def _are_apart(a: ManagerFiles, b: ManagerFiles) -> bool:
    first, second = a.path, b.path
    if home_of(first) == home_of(second) and not (a.options and b.options):
        return True
    if a.topology and b.topology and a.topology.is_apart_from(b.topology):
        return True
    if (kind := kinship(first, second)) is Kinship.UNKNOWN:
        # Two versions of one manager, or two subnets.
        return bool(a.guid and a.guid == b.guid) or a.prefix != b.prefix
    return kind is not Kinship.STANDBY


def _look_like_a_pair(a: ManagerFiles, b: ManagerFiles) -> bool:
    """They are named as `sm1` and `sm2` are, or ranked in one folder, and nothing parts them."""
    first, second = a.path, b.path
    lists = (a.listed_ports, b.listed_ports), (_roots(a), _roots(b))
    if any(ours and theirs and ours.isdisjoint(theirs) for ours, theirs in lists):
        return False
    is_ranked = a.priority != b.priority and first.parent == second.parent
    if (
        not (is_ranked and a.priority * b.priority)
        and kinship(first, second) is not Kinship.STANDBY
    ):
        return False
    # Managers of two subnets need no ranking, and should have two prefixes.
    return a.prefix == b.prefix or a.priority != b.priority


def _share_files(a: ManagerFiles, b: ManagerFiles) -> bool:
    """Or a dump, or the GUIDs in them."""
    is_ranked = a.priority != b.priority
    if home_of(a.path) == home_of(b.path) and not is_ranked:
        return False
    if a.partitions and b.partitions and a.partitions.raw is b.partitions.raw:
        return True
    is_shown = a.topology and a.topology is b.topology and _guids(a) and _guids(b)
    return bool(is_shown or _guids(a) & _guids(b))
