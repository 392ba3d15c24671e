"""One NVUE file, in either form."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from fabricgen.findings import Report
from fabricgen.findings.positions import Position
from fabricgen.nvue.check import refusals
from fabricgen.nvue.tree import Path, Tree, leaves, nested
from fabricgen.read.nvue.command_form import command_settings, is_commands, sample_settings
from fabricgen.read.nvue.excerpts import Excerpt, configs_in
from fabricgen.read.nvue.old_syntax import (
    OLDEST,
    has_old_name,
    release_shown_by,
    renamed,
    without_speeds,
)
from fabricgen.read.nvue.preamble import preamble_of, release_in
from fabricgen.read.nvue.settings import WrittenSetting, tree_of
from fabricgen.read.nvue.shell import PROMPT, commands_in
from fabricgen.read.nvue.unread import UnreadLog
from fabricgen.read.nvue.yaml_form import is_yaml, typed, yaml_settings
from fabricgen.read.source import Source
from fabricgen.site.model import UnreadLine
from fabricgen.values.releases import MINORS, Release

# The comment that rendered files start with, which any file may have.
_HEADING = re.compile(r"# ([\w.-]+): ([\w -]+), (Cumulus Linux [45][.\d]+)")
_NUMBER = re.compile(r"\d+")
_APPLY = re.compile(rf"(?:{PROMPT.pattern})?\s*(?:sudo\s+)?nv\s+config\s+apply\b")


@dataclass
class NvueFile:
    source: Source
    settings: list[WrittenSetting]
    release: Release  # The release whose schema it was read by.
    stated: Release | None  # The release that the file or the user names, which may have no schema.
    header: Tree
    model: str | None
    host: str | None  # The switch that its heading or a pasted prompt names.
    unread: list[UnreadLine]
    has_old_names: bool = False  # It names no release, and its keys show one before the oldest.

    @cached_property
    def tree(self) -> Tree:
        return tree_of(self.settings)

    @property
    def unsets(self) -> list[Path]:
        return [each.path for each in self.settings if each.value is None]

    @property
    def applies(self) -> tuple[Position, ...]:
        lines = enumerate(self.source.lines if "apply" in self.source.text else (), 1)
        return tuple(self.source.at(number) for number, line in lines if _APPLY.match(line))

    @property
    def release_position(self) -> Position:
        opening = takewhile(lambda line: "snippet" not in line, self.source.lines[:50])
        stating = (n for n, line in enumerate(opening, 1) if "Cumulus Linux" in line)
        return self.source.at(next(stating, 1))


def is_nvue(source: Source) -> bool:
    return bool(configs_in(source))


def read_nvue(source: Source, release: Release | None, report: Report) -> NvueFile:
    """The release is the file's own, else `release`, else the newest that the syntax fits best.

    Of a file with several configs, this reads the first. `configs_in` gives each of them.
    """
    source = next(iter(configs_in(source)), source)
    excerpt = source if isinstance(source, Excerpt) else Excerpt(source.path, "", b"")
    header: Tree = {}
    log = UnreadLog(report)
    untyped: list[WrittenSetting] = []
    commands = list(commands_in(excerpt.typed)) if excerpt.typed else []
    if is_yaml(source) and not is_commands(source):
        header, untyped = yaml_settings(source, log)
    else:
        commands = [*commands_in(source), *commands]
    if excerpt.is_cut_short:
        end = Position(str(source.path), source.text.rstrip().count("\n") + 1)
        log.warn("The rest of this config was not shown", "show it with no pager", end)

    def sample(release: Release) -> list[WrittenSetting]:
        return [*typed(untyped, release), *sample_settings(kinds, release)]

    # Lines that differ only in their numbers say the same about the release.
    kinds = list({_NUMBER.sub("", " ".join(each.words)): each for each in commands}.values())
    preamble, heading = preamble_of(source), _heading_of(source)
    header = header or preamble.header
    named = release_in(header.get("version")) or preamble.release
    release = named or release_in(heading[3] if heading else "") or release
    release = release or release_shown_by(source.text)
    known, has_old_names = (_nearest(release), False) if release else _best_fit(sample)
    model = header.get("model") or (heading and heading[2])
    host = heading[1] if heading else excerpt.host
    settings = [*typed(untyped, known), *command_settings(commands, known, log)]
    is_old = release is not None and release.is_before(OLDEST)
    settings = list(renamed(settings, is_old)) if is_old or has_old_names else settings
    if (is_old or not release) and "breakout" in source.text:
        settings = list(without_speeds(settings, None if is_old else log))
    model = model and str(model)
    return NvueFile(source, settings, known, release, header, model, host, log.lines, has_old_names)


def _heading_of(source: Source) -> re.Match[str] | None:
    lines = (" ".join(line.split()) for line in source.text[:1000].split("\n"))
    return next(filter(None, map(_HEADING.fullmatch, lines)), None)


def _nearest(release: Release) -> Release:
    if release.is_before(OLDEST):
        return OLDEST
    return release if release.minor in MINORS else Release(MINORS[-1])


def _misfits(settings: list[WrittenSetting], release: Release) -> int:
    every = refusals(tree_of(settings), release)
    refused = (r for r in every if r.kind == "unknown" or (r.kind != "secret" and not r.is_masked))
    return sum(len(list(leaves(nested(r.path, r.value)))) for r in refused)


def _best_fit(read: Callable[[Release], list[WrittenSetting]]) -> tuple[Release, bool]:
    """The release, and whether one from before it fits better still."""
    misfits: dict[Release, int] = {}
    for release in map(Release, reversed(MINORS)):
        misfits[release] = _misfits(settings := read(release), release)
        if not misfits[release]:
            return release, False
    best = min(misfits, key=misfits.__getitem__)
    others = [each for each in settings if not has_old_name(each)]
    is_older = len(others) < len(settings) and _misfits(others, OLDEST) < misfits[best]
    return (OLDEST, True) if is_older else (best, False)
