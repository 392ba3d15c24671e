"""Finds the files that should be a switch's backup, and hold no config."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from fabricgen.catalog.switches import parse_port_name
from fabricgen.findings import Finding, Severity
from fabricgen.positions import Position
from fabricgen.read.source import Reading, Source
from fabricgen.read.switches import GENERIC_NAME, name_from

NO_CONFIG = "nvue-no-config"

_LONGEST = 1_000_000
_NO_BACKUPS = (".md", ".rst", ".j2", ".py", ".csv", ".dot", ".svg", ".png", ".pdf", ".lock", ".err")
_SUFFIXES = ("", ".nv", ".yaml", ".yml", ".json", ".txt", ".cfg", ".conf", ".config", ".sh", ".bak")
_FILLED = re.compile(r"^[^\S\n]*[^\s#!\0].*", re.MULTILINE)
_NOTHING = re.compile(r"(?:---|\.\.\.|null|[\[\]{}\"'~\s])*+")
_PAGE = re.compile(r"\s*<(?:!doctype html|html|head|body|h1|title)\b", re.IGNORECASE)
_ERROR = re.compile(
    r"^(?:ssh|scp|sudo|curl|wget|-?bash|kex_\w+|ssh_\w+|error|fatal|traceback)\b[: ]"
    r"|permission denied|command not found|no such file|timed out|no route to host"
    r"|connection (?:refused|reset|closed)|host key verification|authentication failed"
    r"|UNREACHABLE!|FAILED!|\"(?:failed|unreachable)\": true|\"status\": [45]\d\d\b"
    r"|NVOS CLI is unavailable|NVUE (?:server )?is (?:not|unavailable)",
    re.IGNORECASE | re.MULTILINE,
)
# NCLU, ifupdown2, FRR and other vendors: a backup that worked, of a kind that is not read.
_OTHER_CONFIG = re.compile(r"^[ \t]*(?:net add|iface|interface|router (?:bgp|ospf)) \S", re.M)


def may_be_backup(source: Source) -> bool:
    path, is_binary = source.path, "\0" in source.text.rstrip("\0")
    is_other = path.name.startswith(".") or path.suffix.lower() in _NO_BACKUPS
    return not (is_other or is_binary) and len(source.text) <= _LONGEST


def failure_of(source: Source) -> str | None:
    """What the file holds in place of a config, if that shows a failure. It is never quoted."""
    if _NOTHING.fullmatch("".join(_FILLED.findall(source.text))):
        return "is empty" if not source.text.strip() else "holds no setting"
    if _PAGE.match(source.text):
        return "holds a web page"
    is_error = _ERROR.search(source.text) and not _OTHER_CONFIG.search(source.text)
    return "holds an error message" if is_error else None


class _Suspect(NamedTuple):
    source: Source
    failure: str | None
    is_alike: bool  # Named as the backups are.
    is_the_one: bool  # Its name leaves no doubt that it stands for the config.


def report_failures(others: Sequence[Source], reading: Reading) -> None:
    """`others` are the files that no reader knows."""
    plugs = [plug for link in reading.links for plug in (link.a, link.b)]
    site = reading.site
    cabled = {_short(p.device) for p in plugs if p.role != "host" and parse_port_name(p.port)}
    names = {_short(n): n for n in (*(p.device for p in plugs), *site.hosts, *site.switches)}
    configured = set(map(_short, site.switches))
    for name, own in _suspects(others, reading, names).items():
        has_config = name in configured or any(_OTHER_CONFIG.search(s.source.text) for s in own)
        if name in cabled and not has_config:
            likely = (each for each in own if each.failure or each.is_the_one)
            if worst := min(likely, key=lambda s: (not s.is_alike, not s.failure), default=None):
                failure = worst.failure or "holds no config"
                _report(worst.source, failure, names[name], Severity.ERROR, reading)
        elif name in cabled or name in configured or name not in names:
            for each in own:
                if each.failure and each.is_alike:
                    shown = names.get(name, name)
                    _report(each.source, each.failure, shown, Severity.WARNING, reading)


def _suspects(
    others: Sequence[Source], reading: Reading, names: Collection[str]
) -> dict[str, list[_Suspect]]:
    """By the device that each is named after."""
    styles = {style for path in reading.configs for style in _styles(path)}
    found: dict[str, list[_Suspect]] = defaultdict(list)
    for source, host in reading.hollow_configs:
        name = _short(host) if host else _owner(source.path, names)
        found[name].append(_Suspect(source, "holds no setting", True, True))
    for source in filter(may_be_backup, others):
        name, path = _owner(source.path, names), source.path
        beside, in_folder = (style in styles for style in _styles(path))
        if in_folder and name not in names:
            name = _short(name_from(path.with_name("config")))
        is_config = path.suffix == ".nv" or in_folder or _is_startup(path)
        is_alike = is_config or (beside and name in _spans(path.name.lower()))
        is_namesake = _short(path.name) == name and (beside or path.suffix.lower() in _SUFFIXES)
        found[name].append(_Suspect(source, failure_of(source), is_alike, is_config or is_namesake))
    return found


def _report(source: Source, failure: str, name: str, severity: Severity, reading: Reading) -> None:
    if severity is Severity.ERROR:
        message = f"The backup of {name} {failure}, so that switch was not checked."
    else:
        message = f"This file is named like a switch's backup, and {failure}."
    hint = "take the backup again, or remove the file"
    position = Position(str(source.path), 1)
    reading.report.add(Finding(NO_CONFIG, severity, message, hint, position, (name,)))


def _short(name: str) -> str:
    return name.lower().partition(".")[0]


def _is_startup(path: Path) -> bool:
    return bool(GENERIC_NAME.fullmatch(path.stem)) and path.stem.startswith(("startup", "running"))


def _spans(text: str) -> Iterator[str]:
    """Each run of whole words in a name."""
    words = list(re.finditer(r"[a-z0-9]+", text))
    return (text[a.start() : b.end()] for n, a in enumerate(words) for b in words[n:])


def _owner(path: Path, names: Collection[str]) -> str:
    """The known device that a file or a folder above it is named after, or else just that name."""
    named = [span for span in _spans(path.name.lower()) if span in names]
    folders = (_short(folder.name) for folder in path.absolute().parents)
    above = next((name for name in folders if name in names), None)
    return max(named, key=len, default=above or _short(name_from(path)))


def _styles(path: Path) -> tuple[tuple[Path, str], tuple[Path, str]]:
    """Files that one job wrote share one: they are side by side, or in like folders."""
    folder, suffix = path.absolute().parent, path.suffix.lower()
    is_kind = suffix in _SUFFIXES or suffix == ".log"  # And no date, or the end of a domain.
    return (folder, suffix * is_kind), (folder.parent, f"*/{path.name}")
