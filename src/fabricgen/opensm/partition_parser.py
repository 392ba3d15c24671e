"""Reads partitions.conf as OpenSM does.

OpenSM cuts each line up in place, in one buffer that it never clears, and after some `;` it goes
on from the wrong byte. What it then finds is left over from earlier lines. So this keeps such a
buffer too. A file that fails is read a second time, forgivingly, to find all of its problems.
"""

import re
from contextlib import suppress
from ipaddress import IPv6Address

from fabricgen.findings import Fix
from fabricgen.opensm.partition_rules import (
    KEYWORDS,
    MEMBERSHIPS,
    MemberEntry,
    Membership,
    MulticastGroup,
    NameValue,
    PartitionFile,
    Statement,
    expand,
)
from fabricgen.opensm.raw_file import (
    Misreading,
    RawFile,
    RawWord,
    encoding_problem,
    whole_number,
    without_encoding_marks,
)

LONGEST_LINE = 4094
VIRTUAL_PORTS = "ALL_VCAS"  # A keyword of NVIDIA's manager only.

_BLANKS = b" \t\n"
_HEADER = re.compile(rb"(?!mgid\b|[0-9a-fA-F]{2,4}:[0-9a-fA-F])[^:\0]*:")
_BARE_GUID = re.compile(r"[0-9a-fA-F]{16}|(?:[0-9a-fA-F]{4}:){3}[0-9a-fA-F]{4}")


def parse_partitions(raw: RawFile, has_virtual_ports: bool = False) -> PartitionFile:
    keywords = (*KEYWORDS, VIRTUAL_PORTS) if has_virtual_ports else KEYWORDS
    exact, cuts = _PartitionParser(raw, keywords, is_exact=True), raw.cuts(LONGEST_LINE)
    failure = exact.read(raw.data, LONGEST_LINE)
    if not failure:
        unsure = exact.is_unpredictable
        return PartitionFile(raw, exact.statements, exact.problems, True, unsure, cuts)
    forgiving, data = _PartitionParser(raw, keywords, is_exact=False), without_encoding_marks(raw)
    forgiving.read(data, len(data))
    causes = [*filter(None, [encoding_problem(failure.word)]), *map(too_long, cuts)]
    problems = [*causes, *forgiving.problems] or [failure]
    return PartitionFile(raw, forgiving.statements, problems, False, exact.is_unpredictable, [])


def too_long(rest: RawWord) -> Misreading:
    message = f"OpenSM cuts this line after {LONGEST_LINE} characters, and reads the rest apart."
    return Misreading(rest, message, "put one member on each line")


class _Rejected(Exception):
    def __init__(self, problem: Misreading) -> None:
        self.problem = problem


class _PartitionParser:
    def __init__(self, raw: RawFile, keywords: tuple[str, ...], is_exact: bool) -> None:
        self._raw, self._keywords, self._is_exact = raw, keywords, is_exact
        self._buffer = bytearray()  # It is as long as the longest line so far.
        self._offset = self._end = 0  # The line's start in the file, and its end in the buffer.
        self._open: Statement | None = None
        self._default: Membership = "limited"
        self._last: NameValue | None = None  # The member that a `;` could follow.
        self.statements: list[Statement] = []
        self.problems: list[Misreading] = []
        self.is_unpredictable = False

    def read(self, data: bytes, longest: int) -> Misreading | None:
        """Returns the problem at which OpenSM gives up."""
        try:
            for self._offset, line in RawFile("", data).chunks(longest):
                self._buffer[: len(line) + 1] = line + b"\0"
                self._cut(0, b"#")
                self._end = self._string_end(0)
                self._read_line()
        except _Rejected as rejected:
            return rejected.problem
        if self.statements:
            return None
        hint = "write `Default=0x7fff, ipoib : ALL=full ;` if all hosts are meant to talk"
        guess = "it is meant to have some"
        return Misreading(self._raw.start, "The file has no rule.", hint, guess=guess)

    def _read_line(self) -> None:
        at = 0
        while self._byte(at := self._skip_blanks(at)):
            semicolon = self._cut(at, b";")
            if at == semicolon:
                self._note_lone_semicolon(at)
                at = self._read_rule(at + 1, True) if self._is_exact else at + 1
            else:
                at = self._read_rule(at, semicolon is not None)
            if semicolon is None:
                return
            self._open, at = None, at if self._is_exact else semicolon + 1

    def _read_rule(self, at: int, is_last: bool) -> int:
        """Reads a rule, or one line's part of it. Returns where OpenSM goes on from."""
        if self._open and not self._is_exact and self._starts_a_rule(at):
            self._note_missing_semicolon(at)
            self._open = None
        if not self._open:
            if (colon := self._cut(at, b":")) is None:
                return self._refuse_header(at)
            self._begin(self._pairs(at)[0])
            at = colon + 1
        while True:
            has_more = self._cut(at, b",") is not None
            pair, at = self._pair(at)
            if pair.name.text == "mgid":
                return self._read_group(pair, at, has_more, is_last)
            self._add_member(pair)
            if not has_more:
                return at

    def _begin(self, header: list[NameValue]) -> None:
        (start, key), *flags = header
        name = start.text
        if not key and re.match("[0-9]", name):
            name, key = "", start
        number = whole_number(key.text) if key else 0
        self._open, self._last = Statement(start, name, key, number or 0, flags), None
        self._default = self._open.default_membership
        if key and number is None:
            hint = "write it like `0x0010`, with a comma before each flag"
            self._fail(Misreading(key, f"The PKey {key} is not a number.", hint))
        else:
            self.statements.append(self._open)

    def _add_member(self, pair: NameValue) -> None:
        name, value = pair
        if not name.text or not self._open:
            return
        self._last = pair
        if target := expand(name.text, self._keywords) or whole_number(name.text):
            membership = (expand(value.text, MEMBERSHIPS) or "limited") if value else self._default
            self._open.entries.append(MemberEntry(name, value, target, membership))
        elif self._is_exact or self._open in self.statements[-1:]:
            self._fail(_bad_member(name))

    def _read_group(self, pair: NameValue, at: int, has_flags: bool, is_last: bool) -> int:
        self._last = None
        if not pair.value:
            self.is_unpredictable = True  # OpenSM crashes here.
            self._fail(Misreading(pair.name, "`mgid` has no address.", "write `mgid=ff12::1`"))
            return at
        address = _multicast_address(pair.value.text)
        if is_last and has_flags != bool(address):
            message = "OpenSM loses its place at a `;` that follows this group."
            hint = "end the rule with a member: put `NONE ;` on the next line"
            self.problems.append(Misreading(pair.value, message, hint))
        flags: list[NameValue] = []
        # It looks for flags even if there is no comma, and so beyond the end of the group.
        if address and (has_flags or self._is_exact):
            was_unpredictable = self.is_unpredictable
            flags, at = self._pairs(at)
            self.is_unpredictable = self.is_unpredictable if is_last else was_unpredictable
        if self._open:
            group = MulticastGroup(pair.value, address, flags if has_flags else [])
            self._open.groups.append(group)
        return at

    def _fail(self, problem: Misreading) -> None:
        if self._is_exact:
            raise _Rejected(problem)
        self.problems.append(problem)

    def _refuse_header(self, at: int) -> int:
        """The members that follow belong to a rule that is not kept."""
        word = self._word(at, self._string_end(at))
        hint = "keep the name, the flags and the `:` on one line, and end a rule with one `;`"
        self._fail(Misreading(word, f"A rule starts at {word}, and the line has no `:`.", hint))
        self._open, self._last = Statement(word, "", None, 0, []), None
        return at

    def _starts_a_rule(self, at: int) -> bool:
        return self._open in self.statements[-1:] and bool(_HEADER.match(self._buffer, at))

    def _note_missing_semicolon(self, at: int) -> None:
        header = self._word(at, self._string_end(at))
        word = self._last.last_word if self._last else header
        has_comma = self._raw.data[word.end : header.offset].lstrip(_BLANKS).startswith(b",")
        fix = Fix(word.text, f"{word.text} ;") if self._last and not has_comma else None
        message = f"No `;` ends the rule before the one on {header.seen_from(word)}."
        hint = "put `;` straight after its last member"
        self.problems.append(Misreading(word, message, hint, fix))

    def _note_lone_semicolon(self, at: int) -> None:
        if at > self._end:
            return
        word = self._raw.word(self._offset + at, self._offset + at + 1)
        if self._open:
            hint = "move it up, straight after the last member"
            problem = Misreading(word, "This `;` has no member before it on its line.", hint)
        else:
            problem = Misreading(word, "This `;` ends no rule.", "remove it", Fix(";", ""))
        self.problems.append(problem)

    def _pairs(self, at: int) -> tuple[list[NameValue], int]:
        pairs, has_more = [], True
        while has_more:
            has_more = self._cut(at, b",") is not None
            pair, at = self._pair(at)
            pairs.append(pair)
        return pairs, at

    def _pair(self, at: int) -> tuple[NameValue, int]:
        """The `name=value` that fills the string at `at`, and the place after that string."""
        end, equals = self._string_end(at), self._cut(at, b"=")
        if equals is None:
            return NameValue(self._take(at, end), None), end + 1
        return NameValue(self._take(at, equals), self._take(equals + 1, end)), end + 1

    def _take(self, start: int, end: int) -> RawWord:
        """The word there, with the blanks after it wiped out."""
        word, text = self._word(start, end), self._buffer[start:end]
        if kept := len(text.rstrip(_BLANKS)):
            self._buffer[start + kept : end] = bytes(len(text) - kept)
        return word

    def _word(self, start: int, end: int) -> RawWord:
        start = min(self._skip_blanks(start), end)
        text = self._buffer[start:end].rstrip(_BLANKS).decode(errors="replace")
        return RawWord(text, self._offset + min(start, max(self._end - 1, 0)), self._raw)

    def _byte(self, at: int) -> int:
        self.is_unpredictable |= at >= len(self._buffer)
        return self._buffer[at] if at < len(self._buffer) else 0

    def _skip_blanks(self, at: int) -> int:
        while self._byte(at) in _BLANKS:
            at += 1
        return at

    def _string_end(self, at: int) -> int:
        return self._buffer.index(0, at) if self._byte(at) else at

    def _cut(self, at: int, mark: bytes) -> int | None:
        """End the string at its first `mark`, and say where that was."""
        if (found := self._buffer.find(mark, at, self._string_end(at))) < 0:
            return None
        self._buffer[found] = 0
        return found


def _multicast_address(text: str) -> IPv6Address | None:
    with suppress(ValueError):
        if "%" not in text and (address := IPv6Address(text)).is_multicast:
            return address
    return None


def _bad_member(name: RawWord) -> Misreading:
    message, text = f"{name} is neither a port GUID nor a keyword.", name.text
    if text.upper() in KEYWORDS:
        cure = text.upper()
    elif _BARE_GUID.fullmatch(text) and text.strip("0:"):
        cure = f"0x{text.replace(':', '')}"
    elif len(text.split()) > 1 and all(map(whole_number, text.split())):
        cure = ", ".join(text.split())
    elif text == VIRTUAL_PORTS:
        return Misreading(name, f"Only NVIDIA's manager knows {name}.", "remove it")
    else:
        hint = "write a GUID with `0x`, or ALL, ALL_CAS, ALL_SWITCHES or SELF"
        return Misreading(name, message, hint)
    return Misreading(name, message, f"write `{cure}`", Fix(text, cure))
