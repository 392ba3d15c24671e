"""Sorts recognised files into sites: the switches first, and then what goes with them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os.path import commonprefix
from pathlib import Path

from fabricgen.read import hosts, subnets, switches
from fabricgen.read.cabling import listing
from fabricgen.read.nvue.excerpts import configs_in
from fabricgen.read.reader import Reader
from fabricgen.read.sites import paths
from fabricgen.read.sites.cable_lists import CableList, CableLists
from fabricgen.read.sites.files import SiteFiles
from fabricgen.read.sites.host_sets import host_sets, is_of_a_job
from fabricgen.read.sites.joining import joined
from fabricgen.read.sites.members import Cluster, HostFile, Member, SwitchFile
from fabricgen.read.sites.switch_sets import switch_files, switch_sets
from fabricgen.read.source import Source
from fabricgen.runtime.progress import tracked
from fabricgen.values.addresses import Prefix
from fabricgen.values.groups import grouped
from fabricgen.values.names import natural_order, short_name
from fabricgen.values.releases import Release


@dataclass(eq=False)
class _Draft:
    core: Cluster  # Its switches, or its hosts if it has none.
    parts: list[list[Member]]
    lists: list[CableList] = field(default_factory=list)
    extras: list[Source] = field(default_factory=list)

    @classmethod
    def of(cls, cluster: Cluster) -> "_Draft":
        return cls(cluster, [[*part] for part in cluster.parts])

    @property
    def members(self) -> list[Member]:
        return [member for part in self.parts for member in part]

    @cached_property
    def _known(self) -> tuple[set[str], dict[int, set[Prefix]]]:
        names = {name for each in self.lists for name in each.ports}
        subnets: dict[int, set[Prefix]] = defaultdict(set)
        for switch in self.core.switches:
            names |= switch.described
            for prefix in switch.prefixes:
                subnets[prefix.length].add(prefix.subnet)
        return names, subnets

    def knows(self, host: Member) -> bool:
        """Whether its cables, descriptions or subnets show that the host is on it."""
        names, subnets = self._known
        return not names.isdisjoint((host.name, short_name(host.path.name))) or any(
            own.subnet in subnets.get(own.length, ()) for own in host.prefixes
        )


def group_files(
    files: Sequence[tuple[Source, Reader]],
    cabling: Sequence[Source] = (),
    suspects: Sequence[Source] = (),
    release: Release | None = None,
    merges_copies: bool = False,
) -> list[SiteFiles]:
    """Every file is in at least one site, but for `suspects`, which may be failed backups."""
    kinds: dict[Reader, list[Source]] = defaultdict(list)
    for source, reader in sorted(files, key=lambda pair: paths.absolute(pair[0].path)):
        kinds[reader].append(source)
    excerpts = [each for source in kinds.pop(switches, []) for each in configs_in(source)]
    parsed = [switches.parse(each, release)[0] for each in tracked(excerpts, "Reading")]
    configs = switch_files([file for file in parsed if file.settings])
    lists = [*map(CableList, kinds.pop(listing, [])), *(CableList(s, True) for s in cabling)]
    drafts = _switch_sites(list(switch_sets(configs)), lists, merges_copies)
    of_hosts = kinds.pop(hosts, [])
    kinds[hosts] = [source for source in of_hosts if is_of_a_job(source)]
    of_hosts = [source for source in of_hosts if not is_of_a_job(source)]
    _add_hosts(drafts, *host_sets(of_hosts, kinds.pop(subnets, [])))
    _add_lists_to_hosts(drafts, lists)

    rest = [file.source for file in parsed if not file.settings]
    rest += (source for own in kinds.values() for source in own)
    homeless = list(_place(rest, drafts, is_suspect=False))
    list(_place(suspects, drafts, is_suspect=True))
    used = {each for draft in drafts for each in draft.lists}
    spare = [each for each in lists if each not in used]
    sites = list(_named(drafts))
    if not drafts and len({each.home for each in spare if not each.is_given}) < 2:
        homeless, spare = [*homeless, *(each.source for each in spare)], []
    for beside in grouped(spare, lambda each: each.home if each.is_observed else each):
        sites.append(SiteFiles.of([each.source for each in beside], is_spare=True))
    if homeless and (files or not drafts):
        # Jobs alone are no network, so they never rival an intent beside them.
        is_spare = bool(sites) or set(homeless).issubset(kinds[hosts])
        sites.append(SiteFiles.of([*homeless, *([] if drafts else suspects)], is_spare))
        if any(site.name == sites[-1].name for site in sites[:-1]):
            sites[-1].name += " (other files)"
    return sorted(sites, key=lambda site: natural_order(site.name))


def _switch_sites(sets: list[Cluster], lists: list[CableList], merges_copies: bool) -> list[_Draft]:
    above = {folder for each in sets for member in each.members for folder in member.path.parents}
    cables = CableLists(lists, above)
    for each in sets if len(sets) > 1 else ():
        cables.note_neighbors(each)
    drafts = list(map(_Draft.of, joined(sets, merges_copies)))
    folders = _folder_names(drafts)
    count = sum(not each.core.version for each in drafts)
    for draft in drafts:
        draft.lists = cables.of(draft.core, count == 1 and not draft.core.version, folders)
    return drafts


def _folder_names(drafts: list[_Draft]) -> Counter[str]:
    return Counter(home.name for each in drafts for home in each.core.homes)


def _by_folder(drafts: Iterable[_Draft], kind: type[Member] = Member) -> dict[Path, list[_Draft]]:
    """For each folder, the sites with a file below it."""
    found = defaultdict(list)
    for draft in drafts:
        members = (each for each in draft.members if isinstance(each, kind))
        for folder in {folder for each in members for folder in each.path.parents}:
            found[folder].append(draft)
    return dict(found)


def _nearest(path: Path, below: dict[Path, list[_Draft]]) -> Path | None:
    return next((folder for folder in path.parents if folder in below), None)


def _add_hosts(drafts: list[_Draft], sets: list[Cluster], shared: list[Member]) -> None:
    """Hosts go to the nearest switches that they fit, and are otherwise sites of their own."""
    below = _by_folder(each for each in drafts if not each.core.version)

    def anchor(cluster: Cluster) -> Path | None:
        return _nearest(cluster.home / "file", below) if below else None

    for near in grouped(sets, anchor):
        candidates, found = below.get(anchor(near[0]) or Path(), []), joined(near)
        placed = _share_out([each for each in found if not each.version], candidates)
        for each in found:
            left = ([member for member in part if member not in placed] for part in each.parts)
            if parts := list(filter(None, left)):
                home = paths.common_folder(part[0].home for part in parts)
                drafts.append(_Draft.of(replace(each, parts=parts, home=home)))
    below = _by_folder(drafts, HostFile) if shared else {}
    for member in shared:
        for draft in below.get(_nearest(member.path, below) or Path(), []):
            draft.extras.append(member.source)


def _share_out(sets: list[Cluster], sites: list[_Draft]) -> set[Member]:
    """Returns the files that have found a site."""
    is_lone, folders = len({each.era for each in sets}) == 1 == len(sites), _folder_names(sites)
    present = [site for site in sites if not any(map(paths.is_outdated, site.core.era))]
    if len(present) > 1:  # Where the switches are of several networks, so may the hosts be.
        sets = [part for each in sets for part in each.split()]
    fits = {
        (each, site): {member.name for member in each.members if site.knows(member)}
        for each in sets
        for site in sites
        if set(each.era) <= set(site.core.era) or (is_lone and paths.is_dated(each.era))
        if each.home in site.core.above or site.core.may_own([each.home.name], folders)
    }
    known: dict[Cluster, set[str]] = defaultdict(set)
    for (each, _), names in fits.items():
        known[each] |= names
    placed: set[Member] = set()
    for site in sites:
        offers = {}
        for each in (each for each in sets if (each, site) in fits):
            is_beside = not each.homes.isdisjoint(site.core.homes)
            is_near = len(sites) == 1 or _is_near(each.home, site.core)
            # In a parallel tree, as netplans/east is to configs/east.
            is_near |= folders[each.home.name] == 1 and each.home.name == site.core.home.name
            is_likely = len(present) == 1 and present[0] is site and not each.is_apart
            if is_beside or is_likely or (is_near and fits[each, site]):
                offers[each] = is_beside, len(each.era), len(fits[each, site])
        claimed: set[object] = set()
        ranks = Counter(offers.values())
        for each in sorted(offers, key=offers.__getitem__, reverse=True):
            elsewhere = known[each] - fits[each, site]
            members = {member for member in each.members if member.name not in elsewhere}
            claims = {c for member in members for c in member.claims} if len(offers) > 1 else set()
            if claimed.isdisjoint(claims):
                claimed |= claims
                placed |= members
                has_equal = ranks[offers[each]] > 1 and each.is_apart
                _attach(each, members, set() if has_equal else fits[each, site], site)
    return placed


def _is_near(folder: Path, site: Cluster) -> bool:
    """Whether a folder is above a site, or beside it."""
    return folder in site.above or folder.parent in site.above


def _attach(cluster: Cluster, members: set[Member], known: set[str], site: _Draft) -> None:
    for part in cluster.parts:
        own = [member for member in part if member in members]
        if any(each.home in site.core.homes or each.name in known for each in own):
            homes = {each.home for each in own}
            next((p for p in site.parts if p[0].home in homes), site.parts[0]).extend(own)
        elif own:
            site.parts.append(own)


def _add_lists_to_hosts(drafts: list[_Draft], lists: list[CableList]) -> None:
    """A site with no switch gets a list that lies with it, or that names its hosts."""
    used = {each for draft in drafts for each in draft.lists}
    spare = [each for each in lists if each not in used]
    for draft in (each for each in drafts if not each.core.switches):
        for each in spare:
            is_near = each.is_given or _is_near(each.home, draft.core)
            is_about = is_near and not draft.core.names.isdisjoint(each.ports)
            if is_about or each.home in draft.core.homes or len(drafts) == 1:
                draft.lists.append(each)


def _place(sources: Sequence[Source], drafts: list[_Draft], is_suspect: bool) -> Iterator[Source]:
    """Gives files that hold no device to the sites nearest to them, and yields the others."""
    present = [each for each in drafts if not each.core.version]
    below = _by_folder(present) if sources else {}
    for source in sources:
        path = paths.absolute(source.path)
        near = below.get(nearest := _nearest(path, below) or Path(), [])
        between = path.parts[len(nearest.parts) : -1]
        if not is_suspect and any(paths.is_version(n) or paths.stands_alone(n) for n in between):
            near = []
        elif len(near) > 1:
            # A backup that failed in a switch's own folder is all that the folder holds.
            homes = (paths.home_above(folder) for folder in path.parents[: 4 if is_suspect else 9])
            found = ([each for each in near if home in each.core.homes] for home in homes)
            near = next(filter(None, found), [])
            near = [each for each in near if each.core.era == paths.era_of(path.parent)]
        for draft in near:
            draft.extras.append(source)
        if not near:
            yield source


def _named(drafts: list[_Draft]) -> Iterator[SiteFiles]:
    folders = {each: _folder_of(each.core.members, each.core.home) for each in drafts}
    counts = Counter(folders[each] for each in drafts if not each.core.version)
    for draft in drafts:
        core, name = draft.core, str(folders[draft])
        if core.version or counts[folders[draft]] > 1:
            first = core.members[0].source.path
            is_one = len(core.names) == 1 or not core.version
            name = str(first if is_one else folders[draft] / core.version)
            if not core.version and len(core.names) > 1:
                name = _pattern(draft, drafts) or name
        labels = list(map(_label, draft.parts))
        parts = {
            str(each.source.path): label
            for label, part in zip(labels, draft.parts, strict=True)
            for each in part
        }
        sources = [*(each.source for each in draft.members), *draft.extras]
        sources.sort(key=lambda source: paths.absolute(source.path))
        yield SiteFiles(
            name,
            [*sources, *(each.source for each in draft.lists)],
            parts if len(set(labels)) > 1 else {},
            bool(core.switches),
            is_spare=bool(core.version) or any(map(paths.is_outdated, core.era[-1:])),
        )


def _pattern(draft: _Draft, drafts: list[_Draft]) -> str:
    """Such as labs/lab1-*, if it fits the files of this site alone."""
    start = commonprefix([str(each.source.path) for each in draft.core.members])  # noqa: RUF071
    others = (each for other in drafts if other is not draft for each in other.core.members)
    return "" if any(str(each.source.path).startswith(start) for each in others) else f"{start}*"


def _label(part: list[Member]) -> str:
    first = part[0]
    is_lone = len(part) == 1 and isinstance(first, SwitchFile) and first.is_anonymous
    return str(first.source.path if is_lone else _folder_of(part, first.home))


def _folder_of(members: Sequence[Member], home: Path) -> Path:
    """As the user wrote it, and without the layers or the one device's folder below its home."""
    folder = paths.common_folder(each.source.path.parent for each in members)
    while home in paths.absolute(folder).parents and folder.name not in ("", ".."):
        folder = folder.parent
    return folder
