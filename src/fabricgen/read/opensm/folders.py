"""Gives each opensm.conf the files that it reads, from its own folder or the one above."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path, PurePosixPath

from fabricgen.findings.phrases import is_slip_for
from fabricgen.opensm.deployment import Companion, ManagerFiles
from fabricgen.opensm.guid_list import parse_guid_list
from fabricgen.opensm.options import OptionFile, Software, parse_options
from fabricgen.opensm.partition_parser import parse_partitions
from fabricgen.opensm.policy_parser import parse_policy
from fabricgen.opensm.raw_file import RawFile
from fabricgen.read.opensm.kinds import SubnetFileKind
from fabricgen.read.opensm.launches import Launch, given_by, launches_of
from fabricgen.read.opensm.paths import home_of, is_documentation, is_old_copy, is_sample, is_ufms
from fabricgen.read.source import Source

_PATH_OPTIONS = {
    SubnetFileKind.PARTITIONS: "partition_config_file",
    SubnetFileKind.POLICY: "qos_policy_file",
    SubnetFileKind.ROOTS: "root_guid_file",
}
# These look like root files.
_OTHER_LISTS = ("cn_guid_file", "io_guid_file", "guid_routing_order_file", "ids_guid_file")
_FIELDS: dict[SubnetFileKind, Companion] = {
    SubnetFileKind.PARTITIONS: "partitions",
    SubnetFileKind.POLICY: "policy",
    SubnetFileKind.ROOTS: "roots",
}


def raw_file_of(source: Source) -> RawFile:
    return RawFile(str(source.path), source.data)


class Folders:
    def __init__(
        self, sources: Mapping[SubnetFileKind, Sequence[Source]], launches: Sequence[Launch]
    ) -> None:
        self._launches = launches
        self._options: dict[Path, OptionFile] = {}
        self._options_in: dict[Path, list[OptionFile]] = defaultdict(list)  # By folder.
        self._raw_files: dict[tuple[Path, SubnetFileKind], list[RawFile]] = defaultdict(list)
        self._spares: list[tuple[Source, SubnetFileKind]] = []
        self._taken: set[RawFile] = set()
        self._partitions, self._policy = cache(parse_partitions), cache(parse_policy)
        self.other_lists: list[RawFile] = []
        self.samples: list[Source] = []
        for kind in (SubnetFileKind.OPTIONS, *_PATH_OPTIONS):
            paths = (*(each.path for each in sources[kind]), *self._options)
            homes = {home_of(path) for path in paths if not _has_spare_name(path)}
            for source in sources[kind]:
                self._add(source, kind, is_beside_another=home_of(source.path) in homes)

    def _add(self, source: Source, kind: SubnetFileKind, is_beside_another: bool) -> None:
        path = source.path
        if is_beside_another and _has_spare_name(path) and not self._is_asked_for(path, kind):
            if is_sample(path) and not source.is_named:
                self.samples.append(source)
            else:
                self._spares.append((source, kind))
        elif kind is SubnetFileKind.OPTIONS:
            given = given_by(launches_of(path, self._launches))
            self._options[path] = parse_options(str(path), source.data, given)
            self._options_in[path.parent].append(self._options[path])
        else:
            self._raw_files[path.absolute().parent, kind].append(raw_file_of(source))

    def _is_asked_for(self, path: Path, kind: SubnetFileKind) -> bool:
        if is_documentation(path):
            return False
        if kind is SubnetFileKind.OPTIONS:
            return any(launch.config == path.name for launch in self._launches)
        return any(_wanted(options, kind) == path.name for options in self._options.values())

    def managers(self) -> Iterator[ManagerFiles]:
        """One for each opensm.conf, and then one for each set of files that none of those reads."""
        folders = Counter(path.absolute().parent for path in self._options)
        for path, options in self._options.items():
            name = path.name if folders[path.absolute().parent] > 1 else home_of(path).name
            manager = ManagerFiles(name, options, software=_software(path, options))
            for kind in _PATH_OPTIONS:
                self._find(kind, manager, options, folders)
            yield manager
        for folder in dict.fromkeys(folder for folder, _ in self._raw_files):
            yield from self._leftovers(folder)
        for source, kind in self._spares:
            spare = ManagerFiles(source.path.name, is_spare=True)
            if kind is SubnetFileKind.OPTIONS:
                spare.options = parse_options(str(source.path), source.data)
            spare.software = _software(source.path, spare.options)
            yield spare if spare.options else self._assign(spare, kind, raw_file_of(source))

    def _find(
        self,
        kind: SubnetFileKind,
        manager: ManagerFiles,
        options: OptionFile,
        taken: Container[Path],
    ) -> None:
        """`taken` are the folders that hold a file of options."""
        path, word = Path(options.raw.file).absolute(), options.word(_PATH_OPTIONS[kind])
        home = home_of(path)
        named = [home / PurePosixPath(word.text.lstrip("/")).parent] if word else []
        near = [path.parent, *named, home / "etc/rdma", home / "etc/opensm"]
        above = [each for each in (path.parent.parent, home, home.parent) if each not in taken]
        wanted = _wanted(options, kind)
        found = (self._candidates(folder, kind, options) for folder in (*near, *above))
        if raw := _pick(next(filter(None, found), []), wanted, options.raw.name):
            self._assign(manager, kind, raw)
            if raw.name != wanted or Path(raw.file).absolute().parent not in near:
                manager.guessed.add(_FIELDS[kind])
            if word and _is_misnamed(raw.name, wanted, kind):
                manager.misnamed.append((word, raw))

    def _candidates(self, folder: Path, kind: SubnetFileKind, options: OptionFile) -> list[RawFile]:
        raw_files = self._raw_files.get((folder, kind), [])
        if not raw_files:
            return []
        others = {PurePosixPath(options.text(option)).name for option in _OTHER_LISTS}
        self.other_lists += (raw for raw in raw_files if raw.name in others)
        self._taken.update(self.other_lists)
        # What the manager beside this one asks for by name is not this one's under another name.
        own = Path(options.raw.file).parent
        beside = {_wanted(each, kind) for each in self._options_in[own]}
        others |= beside - {_wanted(options, kind)}
        return [raw for raw in raw_files if raw.name not in others]

    def _leftovers(self, folder: Path) -> Iterator[ManagerFiles]:
        left = {
            kind: [raw for raw in self._raw_files.get((folder, kind), []) if raw not in self._taken]
            for kind in _PATH_OPTIONS
        }
        home = home_of(folder / "file")
        has_manager = any(left.values()) and any(home_of(path) == home for path in self._options)
        main = ManagerFiles(home.name, is_spare=has_manager)
        for kind, raw_files in left.items():
            chosen = _pick(raw_files, kind, "")
            for raw in raw_files:
                manager = main if raw is chosen else ManagerFiles(raw.name, is_spare=bool(chosen))
                manager.software = manager.software or _software(Path(raw.file), None)
                self._assign(manager, kind, raw)
                if manager is not main:
                    yield manager
                elif raw.name != kind:
                    main.guessed.add(_FIELDS[kind])
        if main.partitions or main.policy or main.roots:
            yield main

    def _assign(self, manager: ManagerFiles, kind: SubnetFileKind, raw: RawFile) -> ManagerFiles:
        self._taken.add(raw)
        if kind is SubnetFileKind.PARTITIONS:
            manager.partitions = self._partitions(raw, manager.software != "opensm")
        elif kind is SubnetFileKind.POLICY:
            manager.policy = self._policy(raw)
        else:
            manager.roots = parse_guid_list(raw)
        return manager


def _has_spare_name(path: Path) -> bool:
    return is_sample(path) or is_old_copy(path)


def _software(path: Path, options: OptionFile | None) -> Software | None:
    return (options.software if options else None) or ("nvidia" if is_ufms(path) else None)


def _wanted(options: OptionFile, kind: SubnetFileKind) -> str:
    return PurePosixPath(options.text(_PATH_OPTIONS[kind])).name or kind


def _pick(raw_files: list[RawFile], wanted: str, companion: str) -> RawFile | None:
    """The one with the right name, else the one whose name is most like its companion's."""

    def likeness(raw: RawFile) -> tuple[bool, int]:
        return raw.name == wanted, len(_words(raw.name) & _words(companion))

    best = max(map(likeness, raw_files), default=None)
    found = [raw for raw in raw_files if likeness(raw) == best]
    return found[0] if len(found) == 1 else None


def _words(name: str) -> set[str]:
    return set(re.findall("[a-z0-9]+", name.lower()))


def _is_misnamed(name: str, wanted: str, usual: str) -> bool:
    """A backup may have renamed a file, but hardly to the usual name, or by one letter."""
    is_renamed = wanted in name or name in wanted
    return not is_renamed and (name == usual or is_slip_for(name, wanted))
