"""Makes a switch of each set of NVUE files that name one host."""

import pathlib
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import cast

from fabricgen.catalog.switches import ETHERNET, EthernetPlatform
from fabricgen.findings import Finding, Report, Severity
from fabricgen.findings.phrases import listed
from fabricgen.findings.positions import Position
from fabricgen.nvue.check import refusals
from fabricgen.nvue.dialect import convert
from fabricgen.nvue.implied import with_implied
from fabricgen.nvue.tree import Path, get, leaves, nested
from fabricgen.read.nvue.excerpts import configs_in
from fabricgen.read.nvue.file import NvueFile, is_nvue, read_nvue
from fabricgen.read.nvue.origins import FileOrigins
from fabricgen.read.nvue.setting_counts import SwitchSettingCounts
from fabricgen.read.nvue.settings import WrittenSetting, tree_of
from fabricgen.read.sites.paths import has_role, is_copy, is_switch_name, is_topic, unmarked
from fabricgen.read.source import SiteReading, Source
from fabricgen.runtime.progress import tracked
from fabricgen.site.model import Switch, UnreadLine
from fabricgen.values.names import as_ranges
from fabricgen.values.releases import Release

_HOSTNAME = ("system", "hostname")
_FACTORY_NAME = "cumulus"
_MODEL = re.compile(r"SN\d{4}[A-Z]?")
_ADDRESS = re.compile(r"\d{1,3}(?:\.\d{1,3}){3}(?!\d)")  # Backup tools may name a file so.
_FOR_AIR = "\n# In NVIDIA Air only:"  # Render's script for a simulation is no part of the config.
# Names of files and folders that say nothing about which switch they are from.
GENERIC_NAME = re.compile(r"(startup|running|applied)(.config)?|config|nvue(\.d)?|etc|commands")
_GENERIC_FILE = re.compile(
    r"(?:(?:nv|nvue|switch|cumulus)[-_])?(?:setup|init|configure|config(?:uration)?(?:[-_]show)?"
    r"|bootstrap|apply|startup|commands|cmds)|nv",
    re.IGNORECASE,
)


def recognises(source: Source) -> bool:
    return is_nvue(source) and _FOR_AIR not in source.text[:400]


def parse(source: Source, release: Release | None) -> tuple[NvueFile, Report]:
    """A file is parsed once, however many sites have it."""
    if (key := (NvueFile, release)) not in source.parsed:
        report = Report()
        source.parsed[key] = read_nvue(source, release, report), report
    return cast(tuple[NvueFile, Report], source.parsed[key])


def read(sources: Sequence[Source], reading: SiteReading) -> None:
    by_name: dict[str, list[NvueFile]] = defaultdict(list)
    unread: dict[str, list[UnreadLine]] = defaultdict(list)
    for source in tracked([each for own in sources for each in configs_in(own)], "Reading"):
        file, report = parse(source, reading.release)
        reading.report.extend(report)
        unread[name := name_of(file)] += file.unread
        if file.settings:
            by_name[name].append(file)
            reading.configs.append((source, name))
        else:
            reading.skip(source.path, "no setting was read from it")
            if not report.errors:
                reading.empty_configs.append((source, _named_host(file)))
    counts = SwitchSettingCounts()
    for name, files in by_name.items():
        reading.site.switches[name] = _switch(name, files, counts, reading)
        reading.site.switches[name].unread += tuple(unread[name])
    _note_unknowns(by_name, reading)


def hostname_in(file: NvueFile) -> str | None:
    name = get(file.tree, *_HOSTNAME)
    return str(name) if isinstance(name, str | int) and name != _FACTORY_NAME else None


def _named_host(file: NvueFile) -> str | None:
    return file.host if file.host != _FACTORY_NAME else None


def name_of(file: NvueFile) -> str:
    return hostname_in(file) or _named_host(file) or name_from(file.source.path)


def name_from(path: pathlib.Path) -> str:
    """The switch that a file is for, by its name or its folder's."""
    path = path.absolute()
    if address := _ADDRESS.match(path.name):
        return address[0].replace(".", "-")
    own, *others = path.name.split(".")
    folders = [parent.name for parent in path.parents]
    if not has_role(own):  # As in dc1.leaf01.nv, leaf01/bgp.nv and leaf01/files/startup.yaml.
        others += folders[:2] if is_topic(own) else ()
        own = next(filter(is_switch_name, others), own)
    for name in chain([] if _GENERIC_FILE.fullmatch(own) else [own], folders):
        if (bare := unmarked(name)) and not GENERIC_NAME.fullmatch(name):
            # leaf01-old is a version of leaf01, and spine-v2 may be a switch's own name.
            is_marked = bare[-1].isdigit() and name.lower().startswith(bare)
            return name[: len(bare)] if is_marked and is_copy(name) else name
    return path.name


def _switch(
    name: str, files: list[NvueFile], counts: SwitchSettingCounts, reading: SiteReading
) -> Switch:
    """A file that sets the hostname is a whole config. Any other may be just a part of one."""
    first, *others = sorted(
        files, key=lambda file: (not hostname_in(file), not file.stated, -len(file.settings))
    )
    settings = list(first.settings)
    refused = []
    for other in others:
        if not _agree(name, first, other, reading):
            refused.append(UnreadLine((), Position(str(other.source.path))))
        elif not hostname_in(other):
            settings = [*_in_dialect_of(other, first), *settings]
    tree = with_implied(first.tree if len(settings) == len(first.settings) else tree_of(settings))
    named_at = next((s.position for s in settings if s.path == _HOSTNAME), settings[0].locate(0))
    origins = FileOrigins(named_at, first.release_position, settings, tree, first.release, counts)
    platform = next(filter(None, (_platform(file.model) for file in files)), None)
    switch = Switch(name, "", "leaf", platform, first.release, tree, origins)
    switch.is_release_stated, switch.unsets = bool(first.stated), tuple(first.unsets)
    switch.is_platform_exact = not any(_is_variant(file.model) for file in files)
    switch.applies, switch.unread = first.applies, tuple(refused)
    switch.has_own_schema = first.stated in (None, first.release)
    return switch


def _in_dialect_of(file: NvueFile, like: NvueFile) -> list[WrittenSetting]:
    if file.release.minor == like.release.minor:
        return file.settings
    return [
        WrittenSetting(path, value, lambda _, at=setting.position: at)  # type: ignore[misc]
        for setting in file.settings
        for path, value in leaves(
            convert(nested(setting.path, setting.value), file.release, like.release)
        )
    ]


def _comparable(file: NvueFile, like: NvueFile) -> dict[Path, str]:
    """Its settings but for secrets, which a switch stores in another form than it is given."""
    tree = with_implied(convert(file.tree, file.release, like.release))
    secrets = {r.path for r in refusals(tree, like.release) if r.kind == "secret"}
    return {
        path: str(value)
        for path, value in leaves(tree)
        if not secrets or not any(path[:length] in secrets for length in range(len(path) + 1))
    }


def differences(first: NvueFile, other: NvueFile) -> list[Path]:
    """Where two files for one switch disagree. One with no hostname may leave settings out."""
    if (
        key := (differences, first.source.path, first.release, other.release)
    ) not in other.source.parsed:
        other.source.parsed[key] = _differences(first, other)
    return cast(list[Path], other.source.parsed[key])


def _differences(first: NvueFile, other: NvueFile) -> list[Path]:
    ours, theirs = _comparable(first, first), _comparable(other, first)
    compared = {**theirs, **ours} if hostname_in(other) else [p for p in theirs if p in ours]
    differing = [path for path in compared if ours.get(path) != theirs.get(path)]
    return [path for path in differing if not _is_emptied(path, ours, theirs)]


def _agree(name: str, first: NvueFile, other: NvueFile, reading: SiteReading) -> bool:
    if not (differing := differences(first, other)):
        return True
    sought = set(differing)
    written = ((each, file) for file in (other, first) for each in _in_dialect_of(file, first))
    places = ((each.position, file) for each, file in written if each.path in sought)
    position, holder = next(places, (other.settings[0].locate(0), other))
    rival = first if holder is other else other
    more = ", among others" * (len({path[:2] for path in differing}) > 1)
    message = f"{rival.source.path} is also for {name}, and differs in this setting{more}."
    hint = "remove the outdated file, or correct its hostname"
    finding = Finding("system-duplicate-hostname", Severity.ERROR, message, hint, position, (name,))
    stems = {unmarked(file.source.path.name) for file in (first, other)}
    if len(stems) > 1 and not any(hostname_in(file) or file.host for file in (first, other)):
        message += " This assumes that the two, which set no hostname, are for one switch."
        finding = replace(finding, severity=Severity.WARNING, message=message, is_doubtful=True)
    reading.report.add(finding)
    reading.skip(other.source.path, f"{first.source.path} was taken for {name}")
    return False


def _is_emptied(path: Path, *sides: dict[Path, str]) -> bool:
    """A bare key on one side says nothing that keys below it on the other do not."""
    is_bare = any(side.get(path) == "{}" for side in sides)
    return is_bare and any(p != path and p[: len(path)] == path for side in sides for p in side)


def _platform(model: str | None) -> EthernetPlatform | None:
    """Headers have the order code, such as `MSN2010`."""
    found = _MODEL.search((model or "").upper())
    return found and (ETHERNET.get(found[0]) or ETHERNET.get(found[0][:6]))


def _is_variant(model: str | None) -> bool:
    """Whether the catalog lacks it, so that at best a sibling stands for it."""
    return bool((found := _MODEL.search((model or "").upper())) and found[0] not in ETHERNET)


def _note_unknowns(by_name: dict[str, list[NvueFile]], reading: SiteReading) -> None:
    notes: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name, switch in reading.site.switches.items():
        stated = next((file.stated for file in by_name[name] if file.stated), None)
        if not stated:
            fit = "is older than" if any(file.has_old_names for file in by_name[name]) else "fits"
            reason = f"no release is named, and the syntax {fit} {switch.release}; see --release"
            notes["what the exact release accepts on", reason].append(name)
        elif not switch.is_release_exact:
            reason = f"{stated} was read as {switch.release}, the nearest with a schema"
            notes["what the exact release accepts on", reason].append(name)
        if not switch.platform:
            notes["the ports and ASIC of", "no header names a known model"].append(name)
    for (what, reason), names in notes.items():
        reading.skip(f"{what} {listed(as_ranges(names))}", reason)
