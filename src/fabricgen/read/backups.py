"""Finds the files that should be a switch's backup, and hold no config."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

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


def report_failures(others: Sequence[Source], reading: Reading) -> None:
    """`others` are the files that no reader knows."""
    plugs = [plug for link in reading.links for plug in (link.a, link.b)]
    site = reading.site
    cabled = {_short(p.device) for p in plugs if p.role != "host" and parse_port_name(p.port)}
    names = {_short(n): n for n in (*(p.device for p in plugs), *site.hosts, *site.switches)}
    configured = set(map(_short, site.switches))
    styles = {style for path in reading.configs for style in _styles(path)}
    files: dict[str, list[tuple[Source, str | None, bool]]] = defaultdict(list)
    for source, name in reading.hollow_configs:
        files[_short(name) if name else _owner(source.path, names)].append(
            (source, "holds no setting", True)
        )
    for source in filter(may_be_backup, others):
        name, path = _owner(source.path, names), source.path
        beside, in_folder = _styles(path)
        if in_folder in styles and name not in names:
            name = _short(name_from(path.with_name("config")))
        is_named = name in _spans(path.name.lower())
        is_alike = path.suffix == ".nv" or in_folder in styles or (is_named and beside in styles)
        files[name].append((source, failure_of(source), is_alike or _is_startup(path)))
    for name, own in files.items():
        is_lacking = name in cabled - configured
        is_switch = name in cabled | configured or name not in names
        if is_lacking and not any(_OTHER_CONFIG.search(each.text) for each, _, _ in own):
            likely = (f for f in own if f[1] or f[2] or f[0].path.suffix.lower() in _SUFFIXES)
            for source, failure, _ in sorted(likely, key=lambda f: (not f[2], not f[1]))[:1]:
                _report(source, failure or "holds no config", names[name], Severity.ERROR, reading)
        elif is_switch:
            for source, failure, is_alike in own:
                if failure and is_alike:
                    _report(source, failure, names.get(name, name), Severity.WARNING, reading)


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
