"""Finds the hosts and subnet managers that share a folder, and sets their other versions aside."""

from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path

from fabricgen.read.hosts import notes_in
from fabricgen.read.hosts.jobs import is_loose
from fabricgen.read.hosts.notes import HostFileKind
from fabricgen.read.hosts.owners import folder_of, name_in, root_of
from fabricgen.read.opensm.paths import home_of
from fabricgen.read.sites import paths
from fabricgen.read.sites.members import Cluster, HostFile, Member
from fabricgen.read.source import Source
from fabricgen.values.groups import grouped
from fabricgen.values.names import short_name


def is_of_a_job(source: Source) -> bool:
    """Whether a file sets nothing but variables, and is in no place that makes it a host's."""
    every = notes_in(source)[0]
    is_unit = any(notes.kind is HostFileKind.UNIT or notes.host for notes in every)
    return not is_unit and all(is_loose(n) or (n.launches and not n.facts) for n in every)


def host_sets(
    hosts: Sequence[Source], managers: Sequence[Source]
) -> tuple[list[Cluster], list[Member]]:
    """The sets, and the files that name no host and are for those in the folders below them."""
    members: list[Member] = [*map(_host_file, hosts)]
    folders = {_folder(each.path) for each in members}
    above = {parent for folder in folders for parent in folder.parents}
    own = {each: _folder(each.path) for each in members if not _names_its_host(each)}
    shared = {each: None for each, at in own.items() if at in above and not each.prefixes}
    for source in managers:
        members.append(member := Member(source))
        member.home = _home(home_of(member.path), "etc" in member.path.parts[-3:])
    sets = []
    for beside in grouped((each for each in members if each not in shared), lambda m: m.home):
        aside = dict.fromkeys(_other_versions([m for m in beside if isinstance(m, HostFile)]))
        aside |= dict.fromkeys(_examples([m for m in beside if isinstance(m, HostFile)]))
        if present := [each for each in beside if each not in aside]:
            sets.append(Cluster([present], beside[0].home))
        sets += (Cluster([[each]], each.home, each.path.name, is_apart=True) for each in aside)
    return sets, list(shared)


def _folder(path: Path) -> Path:
    return root_of(path) or folder_of(path)


def _names_its_host(member: Member) -> bool:
    is_told = isinstance(member, HostFile) and any(notes.host for notes in member.notes)
    return is_told or bool(root_of(member.path) or name_in(member.path.name))


def _host_file(source: Source) -> HostFile:
    notes, path = notes_in(source)[0], paths.absolute(source.path)
    folder, is_root = _folder(path), bool(root_of(path))
    told = next((each.host for each in notes if each.host), "")
    name = told or ("" if is_root else name_in(paths.unmarked(path.name)))
    member = HostFile(source, short_name(name or folder.name), notes)
    is_own = is_root or member.name == short_name(folder.name)
    is_host = is_root or short_name(told) == short_name(folder.name)
    member.home = _home(folder, is_host) if is_own else paths.home_above(folder)
    return member


def _home(folder: Path, is_host: bool) -> Path:
    """The folder above, if this one is a single host's."""
    name = folder.name
    if paths.is_version(name) or paths.stands_alone(name) or paths.is_layer(name):
        return paths.home_above(folder)
    is_host |= bool(name_in(name)) or paths.is_layer(folder.parent.name)
    return paths.home_above(folder.parent) if is_host else folder


def _examples(files: list[HostFile]) -> list[HostFile]:
    """Network files in a folder such as examples/, if most are named for a topic and not a host."""
    found = [
        each
        for each in files
        if paths.stands_alone(each.path.parent.name) and not each.path.name[0].isdigit()
        if all(notes.kind is HostFileKind.CONFIG for notes in each.notes)
        if each.path.suffix in (".yaml", ".yml")
    ]
    topics = [each for each in found if not name_in(each.path.name)]
    return found if len(topics) > 2 and 2 * len(topics) > len(found) else []


def _other_versions(files: list[HostFile]) -> Iterator[HostFile]:
    def original(each: HostFile) -> Hashable:
        kinds = {notes.kind for notes in each.notes}
        return each.path.parent, paths.unmarked(each.path.name), frozenset(kinds)

    for alike in grouped(files, original):
        first = max(alike, key=lambda each: paths.age([each.path.name]))
        yield from (each for each in alike if each is not first and paths.is_copy(each.path.name))
