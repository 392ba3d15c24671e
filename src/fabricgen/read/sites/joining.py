"""Joins the folders that hold one network, from the deepest up."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from pathlib import Path

from fabricgen.read.nvue.command_form import is_commands
from fabricgen.read.sites import paths
from fabricgen.read.sites.members import Cluster, Member, SwitchFile
from fabricgen.read.sites.switch_sets import agree, are_two_switches, is_misnamed
from fabricgen.values.groups import grouped
from fabricgen.values.names import short_name

_MOST_TRIED = 4  # Twins lie side by side, and a thousand versions are not each tried on each.


def joined(clusters: Sequence[Cluster], merges_copies: bool = False) -> list[Cluster]:
    """With `merges_copies`, folders whose switches are all alike are one, in whatever form."""
    if len(clusters) < 2:
        return list(clusters)
    top = paths.common_folder(each.home for each in clusters)
    waiting: dict[Path, list[Cluster]] = defaultdict(list)
    for each in clusters:
        waiting[each.home].append(each)
    collections: set[Path] = set()  # Folders with rivals in them, so not one network's.
    for depth in range(max(len(home.parts) for home in waiting), len(top.parts) - 1, -1):
        for folder in sorted(each for each in waiting if len(each.parts) == depth):
            found, here = [], waiting.pop(folder)
            for peers in grouped(here, lambda each: () if merges_copies else each.era):
                found += _with_twins(peers, folder, merges_copies)
            here, found = found, []
            _drop_lone_date(here)
            for peers in grouped(here, lambda each: each.era):
                found += _join(peers, folder, collections)
            found = _across_eras(found, folder)
            if folder == top:
                return found
            for each in found:
                each.is_apart |= paths.stands_alone(folder.name)
            collections |= {folder.parent} if folder in collections else set()
            waiting[folder.parent] += found
    return []


def _drop_lone_date(clusters: list[Cluster]) -> None:
    """A date parts nothing if there is no other, as with configs/ and dumps/2025-03-01/."""
    eras = {each.era for each in clusters if not each.version}
    if len(eras) == 2 and paths.is_dated(max(eras, key=len)[len(era := min(eras, key=len)) :]):
        for each in (each for each in clusters if not each.version):
            each.era = era


def _across_eras(clusters: list[Cluster], folder: Path) -> list[Cluster]:
    """01-spines/ and 02-rack/ are no steps if no switch is in both. Only cables prove that."""
    live = [
        each
        for each in clusters
        if each.switches and not (each.version or each.is_apart)
        if not any(paths.is_outdated(mark) or paths.stands_alone(mark) for mark in each.era)
    ]
    if len({each.era for each in live}) < 2 or any(_rivals(live)):
        return clusters
    tied = [Cluster.of(own, folder, is_guess=False) for own in _tied(live, by_cables_alone=True)]
    whole = Cluster.of(tied, folder, is_guess=True)
    whole.era = tuple(dict.fromkeys(mark for each in live for mark in each.era))
    return [*(each for each in clusters if each not in live), whole]


def _join(peers: list[Cluster], folder: Path, collections: set[Path]) -> list[Cluster]:
    if len(peers) == 1:
        return peers
    losers, has_namesakes = _rivals(peers)
    tied = _tied([each for each in peers if each not in losers])
    found = [Cluster.of(group, folder, is_guess=False) for group in tied]
    if losers or (has_namesakes and len(found) > 1):
        collections.add(folder)
    if folder in collections:
        found += (each for each in peers if each in losers)
        for each in found:
            each.is_apart = True
        return found
    free = [each for each in found if not each.is_apart]
    apart = [each for each in found if each.is_apart]
    return [Cluster.of(free, folder, is_guess=True), *apart] if free else apart


def _by_size(clusters: Iterable[Cluster]) -> list[Cluster]:
    return sorted(clusters, key=lambda each: -len(each.names))


def _with_twins(peers: list[Cluster], folder: Path, merges_copies: bool) -> list[Cluster]:
    """Joins a folder to another if it only repeats that one's switches, or adds parts to them."""
    if len(peers) == 1 or not peers[0].switches:
        return peers
    groups: dict[Cluster, list[Cluster]] = {}
    holders: dict[str, list[tuple[Cluster, dict[str, SwitchFile]]]] = defaultdict(list)
    for each in _by_size(sorted(peers, key=lambda each: not each.switches[0].is_whole)):
        for host, files in holders[each.switches[0].name][-_MOST_TRIED:]:
            pairs = [(files.get(own.name), own) for own in each.switches]
            may_be = all(a and (merges_copies or _may_add(a, b, each)) for a, b in pairs)
            if may_be and all(a and agree(a, b) for a, b in pairs):
                groups[host].append(each)
                break
        else:
            groups[each] = [each]
            files = {own.name: own for own in sorted(each.switches, key=lambda own: own.is_whole)}
            for name in files:
                holders[name].append((each, files))
    return [Cluster.of(group, folder, is_guess=False) for group in groups.values()]


def _may_add(first: SwitchFile, other: SwitchFile, cluster: Cluster) -> bool:
    """Whether a file could be the twin in the other form, or a part."""
    if not other.is_whole:
        return first.is_whole and not other.loopbacks and not cluster.is_apart
    return first.is_whole and is_commands(first.source) != is_commands(other.source)


def _rivals(peers: list[Cluster]) -> tuple[set[Cluster], bool]:
    """Those that cannot be one network with a peer as large, and whether any name is in two."""
    losers, has_namesakes = set[Cluster](), False
    claimed: dict[Hashable, tuple[Cluster, Member]] = {}
    addressed: dict[int, tuple[Cluster, Member]] = {}
    for each in _by_size(peers):
        clashes: dict[Cluster, dict[str, tuple[Member, Member]]] = defaultdict(dict)
        repeats: dict[Cluster, set[str]] = defaultdict(set)
        for own in each.members:
            for holder, other in (claimed.setdefault(c, (each, own)) for c in own.claims):
                clashes[holder][own.name] = own, other
            for holder, other in (addressed.setdefault(a, (each, own)) for a in own.identity):
                repeats[holder] |= {own.name} - {other.name}
        for other_cluster in {*clashes, *repeats} - {each}:
            pairs = list(clashes[other_cluster].values())
            if len(pairs) == 1 and _is_slip(*pairs[0]):
                pairs = []
            has_namesakes |= bool(pairs)
            if _are_rivals(each, other_cluster, pairs, len(repeats[other_cluster])):
                is_as_large = len(other_cluster.names) == len(each.names)
                losers |= {each, other_cluster} if is_as_large else {each}
    return losers, has_namesakes


def _is_slip(a: Member, b: Member) -> bool:
    """Whether one of two switches was given the other's hostname by mistake."""
    if not (isinstance(a, SwitchFile) and isinstance(b, SwitchFile)):
        return False
    return are_two_switches(a, b) and is_misnamed(a) != is_misnamed(b)


def _are_rivals(
    smaller: Cluster, other: Cluster, namesakes: list[tuple[Member, Member]], repeats: int
) -> bool:
    """One name or one address that is given twice may be a mistake, which lint has to see."""
    is_cabled = _reaches(smaller.cabled_to, other) or _reaches(other.cabled_to, smaller)
    match namesakes:
        case []:
            return not is_cabled and repeats >= 2 and 2 * repeats >= len(smaller.names)
        case [(SwitchFile() as a, SwitchFile() as b)] if len(smaller.names) > 1:
            return not are_two_switches(a, b) or repeats > 0
    return True


def _reaches(names: set[str], cluster: Cluster) -> bool:
    return bool(names) and not names.isdisjoint(map(short_name, cluster.names))


def _tied(clusters: list[Cluster], by_cables_alone: bool = False) -> Iterator[list[Cluster]]:
    """Those that cables or sessions join. Only an end that a folder lacks itself can tie it."""
    offers = {each: {*map(short_name, each.names), *each.addresses} for each in clusters}
    counts = Counter(end for own in offers.values() for end in own)
    holders = {end: each for each, own in offers.items() for end in own if counts[end] == 1}
    near: dict[Cluster, set[Cluster]] = defaultdict(set)
    for each in clusters:
        others = () if by_cables_alone else each.switches
        wanted = (*each.cabled_to, *(end for s in others for end in (*s.described, *s.peers)))
        for other in filter(None, map(holders.get, wanted)):
            near[each].add(other)
            near[other].add(each)
    left = set(clusters)
    for start in clusters:
        group = [start] if start in left else []
        left.discard(start)
        for each in group:
            group += (reached := near[each] & left)
            left -= reached
        if group:
            yield sorted(group, key=lambda each: each.members[0].path)
