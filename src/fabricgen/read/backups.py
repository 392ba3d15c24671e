"""Finds the files that should be a switch's backup, and hold no config."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from fabricgen.catalog.switches import parse_port_name
from fabricgen.findings import Finding, Severity
from fabricgen.findings.positions import Position
from fabricgen.read.lookalikes import lookalike
from fabricgen.read.nvue.command_form import is_commands
from fabricgen.read.nvue.shell import PROMPT
from fabricgen.read.nvue.yaml_form import is_yaml
from fabricgen.read.other_configs import is_switch_config
from fabricgen.read.source import SiteReading, Source
from fabricgen.read.switches import GENERIC_NAME, name_from
from fabricgen.site.model import UnreadLine
from fabricgen.values.names import short_name

NO_CONFIG = "nvue-no-config"

_LONGEST = 1_000_000
_LONGEST_ERROR, _LONGEST_MESSAGE = 100, 3  # In lines.
# The words that a backup may have in its name, beside its switch's.
_OF_A_BACKUP = re.compile(
    r"back(?:up)?s?|bak|c(?:on)?fi?g(?:uration)?s?|conf|startup|running|applied|nv(?:ue)?|show"
    r"|commands|cmds|switch|latest|cumulus|[tz]"
)
_NO_BACKUPS = (".md", ".rst", ".j2", ".py", ".csv", ".dot", ".svg", ".png", ".pdf", ".lock", ".err")
_OF_TEXT = ("", ".nv", ".txt", ".cfg", ".conf", ".config", ".bak")
_SUFFIXES = (*_OF_TEXT, ".yaml", ".yml", ".json", ".sh", ".log")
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
_OTHER_CONFIG = re.compile(
    r"^[ \t]*(?:(?:net add|iface|router (?:bgp|ospf)) \S|interface \S*\d)", re.M
)
# What OpenSSH prints when it loses a connection.
_BROKEN_OFF = re.compile(
    r"client_loop: |packet_write_wait: |Read from remote host |Timeout, server \S+ not responding"
    r"|Connection (?:to \S+ )?(?:closed|reset) by "
)


def may_be_backup(source: Source) -> bool:
    path, is_binary = source.path, "\0" in source.text.rstrip("\0")
    is_other = path.name.startswith(".") or path.suffix.lower() in _NO_BACKUPS
    is_other |= "host_vars" in path.parts[-3:]
    return not (is_other or is_binary) and len(source.text) <= _LONGEST


def failure_of(source: Source) -> str | None:
    """What the file holds in place of a config, if that shows a failure. It is never quoted."""
    if _NOTHING.fullmatch("".join(_FILLED.findall(source.text))):
        return "is empty" if not source.text.strip() else "holds no setting"
    if _PAGE.match(source.text):
        return "holds a web page"
    is_short = source.text.count("\n") <= _LONGEST_ERROR  # A long log may mention any error.
    is_error = is_short and _ERROR.search(source.text) and not _OTHER_CONFIG.search(source.text)
    return "holds an error message" if is_error else None


def _is_broken_off(source: Source) -> bool:
    """A prompt shows that the config had ended, and the session was only left open."""
    ending = source.text[-400:].rstrip().split("\n")[-2:]
    return bool(_BROKEN_OFF.search(ending[-1])) and not any(map(PROMPT.match, ending))


class _Suspect(NamedTuple):
    source: Source
    failure: str | None
    is_alike: bool  # Named as the backups are.
    is_the_config: bool  # Its name leaves no doubt that it is the switch's backup.


def report_failures(others: Sequence[Source], reading: SiteReading) -> None:
    """`others` are the files that no reader knows."""
    plugs = [plug for link in reading.links for plug in (link.a, link.b)]
    site = reading.site
    cabled = {short_name(p.device) for p in plugs if p.role != "host" and parse_port_name(p.port)}
    names = {short_name(n): n for n in (*(p.device for p in plugs), *site.hosts, *site.switches)}
    configured = set(map(short_name, site.switches))
    for name, own in _suspects(others, reading, names).items():
        has_config = name in configured or any(map(_is_unread_config, own))
        if name in cabled and not has_config:
            likely = (each for each in own if each.failure or each.is_the_config)
            if worst := min(likely, key=lambda s: (not s.is_alike, not s.failure), default=None):
                failure = worst.failure or "holds no config"
                _report(worst.source, failure, names[name], True, reading)
        elif name in cabled or name in configured or name not in names:
            for each in own:
                if each.failure and each.is_alike:
                    _report(each.source, each.failure, names.get(name, name), False, reading)
    for source, name in reading.configs:
        if _is_broken_off(source):
            end = Position(str(source.path), source.text.rstrip().count("\n") + 1)
            site.switches[name].unread += (UnreadLine((), end),)
            _report(source, "ends in a lost connection", name, short_name(name) in cabled, reading)


def _is_unread_config(suspect: _Suspect) -> bool:
    """In another syntax, or NVUE's with a template's tags."""
    source = suspect.source
    if not suspect.failure and is_switch_config(source):
        return True
    is_nvue = not suspect.failure and (is_commands(source) or is_yaml(source))
    return is_nvue or bool(_OTHER_CONFIG.search(source.text))


def _suspects(
    others: Sequence[Source], reading: SiteReading, names: Collection[str]
) -> dict[str, list[_Suspect]]:
    """By the device that each is named after."""
    styles = {style for source, _ in reading.configs for style in _styles(source.path)}
    found: dict[str, list[_Suspect]] = defaultdict(list)
    usual = {word for source, name in reading.configs for word in _other_words(source.path, name)}

    def is_named_so(path: Path, name: str) -> bool:
        return all(
            word in usual or _OF_A_BACKUP.fullmatch(word) for word in _other_words(path, name)
        )

    for source, host in reading.empty_configs:
        name = short_name(host) if host else _owner(source.path, names)
        # Any other may be a patch, and what is wrong with its lines has been reported.
        if host or source.is_named or is_named_so(source.path, name):
            found[name].append(_Suspect(source, "holds no setting that can be read", True, True))
    for source in filter(may_be_backup, others):
        name, path, failure = _owner(source.path, names), source.path, failure_of(source)
        beside, in_folder = (style in styles for style in _styles(path))
        if in_folder and name not in names:
            name = short_name(name_from(path.with_name("config")))
        is_config = path.suffix == ".nv" or in_folder or _is_startup(path)
        is_alike = is_config or (beside and name in _spans(path.name.lower()))
        is_namesake = short_name(path.name) == name and (beside or path.suffix.lower() in _OF_TEXT)
        is_namesake &= beside or source.text.strip().count("\n") < _LONGEST_MESSAGE
        if not (is_config or is_named_so(path, name)) or (not failure and lookalike(source)):
            found[name].append(_Suspect(source, None, False, False))
        else:
            found[name].append(_Suspect(source, failure, is_alike, is_config or is_namesake))
    return found


def _other_words(path: Path, name: str) -> list[str]:
    """Those of a file's name that are not its switch's."""
    stem = path.name.lower().partition(".")[0]
    return re.findall("[a-z]+", stem.replace(short_name(name), " "))


def _report(source: Source, failure: str, name: str, is_cabled: bool, reading: SiteReading) -> None:
    if is_cabled:
        outcome = "only partly" if name in reading.site.switches else "not"
        message = f"The backup of {name} {failure}, so that switch was {outcome} checked."
    else:
        message = f"This file is named like a switch's backup, and {failure}."
    severity = Severity.ERROR if is_cabled or source.is_named else Severity.WARNING
    hint = "take the backup again, or remove the file"
    position = Position(str(source.path), 1)
    reading.report.add(Finding(NO_CONFIG, severity, message, hint, position, (name,)))


def _is_startup(path: Path) -> bool:
    return bool(GENERIC_NAME.fullmatch(path.stem)) and path.stem.startswith(("startup", "running"))


def _spans(text: str) -> Iterator[str]:
    """Each run of whole words in a name."""
    words = list(re.finditer(r"[a-z0-9]+", text))
    return (text[a.start() : b.end()] for n, a in enumerate(words) for b in words[n:])


def _owner(path: Path, names: Collection[str]) -> str:
    """The known device that a file or a folder above it is named after, or else just that name."""
    named = [span for span in _spans(path.name.lower()) if span in names]
    folders = (short_name(folder.name) for folder in path.absolute().parents)
    above = next((name for name in folders if name in names), None)
    return max(named, key=len, default=above or short_name(name_from(path)))


def _styles(path: Path) -> tuple[tuple[Path, str], tuple[Path, str]]:
    """Two keys. The files of one backup job share one, being side by side or in like folders."""
    folder, suffix = path.absolute().parent, path.suffix.lower()
    is_kind = suffix in _SUFFIXES  # As opposed to a date, or the end of a domain name.
    return (folder, suffix * is_kind), (folder.parent, f"*/{path.name}")
