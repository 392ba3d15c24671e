"""Finds in a terminal session what each switch showed as its config, and was told after that."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import pairwise
from pathlib import PurePosixPath

from fabricgen.read.nvue.command_form import CHANGE
from fabricgen.read.nvue.other_commands import configured_by
from fabricgen.read.nvue.screen import BROKEN_OFF
from fabricgen.read.nvue.sections import hostnames_in, sections
from fabricgen.read.nvue.shell import PROMPT
from fabricgen.read.nvue.yaml_form import ITEM

_SHOW = re.compile(r"\bnv con\w* sh\w*(?P<options>[^|;&]*)(?P<filters>\|[^;&]*)?")
_OTHER_REVISION = re.compile(r"--pending|(?:-r|--rev)[ =](?!applied)")
_KEEPS_ALL = re.compile(r"(?:\| *(?:sudo )?(?:more|less|cat|tee|jq \.|grep -\w*v)(?: [^|]*)?)*")
_SHOWS_A_PART = re.compile(
    r"\b(?:diff|history|[ef]?grep|head|tail|find|awk|sed|man|git|nv sh\w*)\b"
)
_REMOTE = re.compile(r"\bssh (?:-[ilpoFJ] ?\S+ |-\w+ )*(?:[\w.-]+@)?([A-Za-z][\w.-]*) ")
_PRINTED_FILE = re.compile(r"(?:sudo )?(?:cat|more|less) (\S+)$")
_COMMITS = re.compile(r"\bnv con\w* (?:(?P<apply>ap)|de)")
_LEAVES = re.compile(r"(?:exit|logout|ssh|telnet)\b")
_REFUSED = re.compile(r"\s*(?:error|invalid|ambiguous|incomplete|usage)\b", re.IGNORECASE)


class _Worth(IntEnum):
    NONE = 0
    CUT_SHORT = 1
    STORED = 2  # A file, or a revision that is not the one in effect.
    APPLIED = 3


@dataclass
class Told:
    """Of one switch. Lines are given by their indexes."""

    host: str | None
    shown: range = range(0)
    typed: list[int] = field(default_factory=list)
    worth: _Worth = _Worth.NONE
    is_named: bool = False  # By a hostname setting, and not only by its prompt.
    pending: list[int] = field(default_factory=list)  # Typed, and not yet applied.

    @property
    def is_cut_short(self) -> bool:
        return self.worth is _Worth.CUT_SHORT


def prompts_in(lines: Sequence[str]) -> list[int]:
    """A line that is further in is a snippet's, and a bare `$` may start a line of a banner."""
    marked = (n for n, line in enumerate(lines) if "$" in line or ("@" in line and "#" in line))
    found = {
        n: prompt for n in marked if lines[n][:4].strip() and (prompt := PROMPT.match(lines[n]))
    }
    is_session = any(prompt["host"] or "nv " in lines[n] for n, prompt in found.items())
    return list(found) if is_session else []


def told_in(lines: Sequence[str], prompts: list[int]) -> list[Told]:
    session = _Session(lines)
    for at, end in pairwise((-1, *prompts, len(lines))):
        prompt = PROMPT.match(lines[max(at, prompts[0])])
        command = lines[at][prompt.end() :].strip(f" \t{BROKEN_OFF}") if prompt and at >= 0 else ""
        session.run(prompt["host"] if prompt else None, " ".join(command.split()), at, end)
    return list(session.switches.values())


class _Session:
    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines
        self.switches: dict[str | None, Told] = {}
        # A prompt keeps the old name of a switch until the next login.
        self._renamed: dict[str | None, str] = {}

    def run(self, prompted: str | None, command: str, at: int, end: int) -> None:
        """The command is on the line `at`, and what it printed goes up to `end`."""
        output = self._lines[at + 1 : end]
        first = next((line for line in output if line.strip()), "")
        if CHANGE.match(command):
            if not _REFUSED.match(first):
                self._type(prompted, range(at, end), "\n".join((command, *output)))
        elif at >= 0 and CHANGE.match(first) and (not command or _COMMITS.search(command)):
            self._type(prompted, range(at, end), "\n".join(output))
        elif shows := list(self._shows(command, at, end)):
            for lines, worth in shows:
                self._show(prompted, command, lines, worth, len(shows) > 1)
        elif _COMMITS.search(command) or _configures(command, output):
            self._type(prompted, range(at, at + 1), "")
        if commit := _COMMITS.search(command):
            told = self._at(prompted)
            typed, pending = set(told.typed), set(told.pending)
            told.typed = sorted(typed | pending if commit["apply"] else typed - pending)
            told.pending = []
        if _LEAVES.match(command):
            self._renamed.clear()

    def _at(self, prompted: str | None, hostname: str | None = None) -> Told:
        name = self._renamed.get(prompted, prompted)
        told = self.switches.setdefault(name, Told(name))
        if hostname and hostname != name:
            self._renamed[prompted] = hostname
            own = Told(hostname) if told.is_named else self.switches.pop(name)
            told = self.switches.setdefault(hostname, own)
            told.host = hostname
        told.is_named |= bool(hostname)
        return told

    def _type(self, prompted: str | None, lines: range, text: str) -> None:
        told = self._at(prompted, next(iter(hostnames_in(text)), None))
        told.typed += lines
        told.pending += lines

    def _shows(self, command: str, at: int, end: int) -> Iterator[tuple[range, _Worth]]:
        output, show = self._lines[at + 1 : end], _SHOW.search(command)
        is_filtered = show and not _KEEPS_ALL.fullmatch(show["filters"] or "")
        if is_filtered or (not show and _SHOWS_A_PART.search(command)):
            return
        is_applied = show and not _OTHER_REVISION.search(show["options"])
        worth = _Worth.APPLIED if is_applied else _Worth.STORED
        next_prompt = "".join(self._lines[end : end + 1])
        is_cut = BROKEN_OFF in next_prompt or "".join(output[-1:]).endswith("^C")
        for section in sections(output):
            own = output[section.start : section.stop]
            if any(map(CHANGE.match, own)) or ITEM.search("\n".join(own)):
                lines = range(at + 1 + section.start, at + 1 + section.stop)
                yield lines, _Worth.CUT_SHORT if is_cut and lines.stop == end else worth

    def _show(
        self, prompted: str | None, command: str, lines: range, worth: _Worth, is_of_many: bool
    ) -> None:
        text = "\n".join(self._lines[lines.start : lines.stop])
        hostname = next(reversed(hostnames_in(text)), None)
        is_own = re.match(r"(?:sudo )?nv |$", command) or "/etc/nvue.d/" in command
        if is_own and not is_of_many and not _REMOTE.search(command):
            told = self._at(prompted, hostname)
        else:
            name = hostname or _named_by(command)
            told = self.switches.setdefault(name, Told(name, is_named=True))
        if worth >= told.worth:
            told.shown, told.worth, told.typed = lines, worth, []


def _configures(command: str, output: Sequence[str]) -> bool:
    if re.fullmatch(r"(?:sudo )?vtysh", command):
        return any(re.search(r"\(config\S*\)#", line) for line in output)
    is_refused = any(map(_REFUSED.match, output[:1])) or "not found" in "".join(output[:1])
    return bool(configured_by(command.split())) and not is_refused


def _named_by(command: str) -> str | None:
    if remote := _REMOTE.search(command):
        return remote[1]
    printed = _PRINTED_FILE.match(command)
    name = PurePosixPath(printed[1]).name.partition(".")[0] if printed else None
    return name if name != "startup" else None
