"""The lines of an NVUE file that were not read, and what is known of each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from fabricgen.findings import Report
from fabricgen.findings.masking import leads_to_secret
from fabricgen.findings.positions import Position
from fabricgen.nvue.ranges import takes_ranges
from fabricgen.nvue.schema import schema_of
from fabricgen.nvue.tree import Path
from fabricgen.site.model import ANY_KEY, UnreadLine
from fabricgen.values.releases import MINORS

_NAME = re.compile(r"[\w.:/-]+")
_RANGE = re.compile(r"\d-\d")


@dataclass(slots=True)
class UnreadLog:
    """Reports what a reader leaves out, and keeps the lines that may be configuration."""

    report: Report = field(default_factory=Report)
    lines: list[UnreadLine] = field(default_factory=list)

    def keep(self, words: Sequence[str], position: Position) -> None:
        self.lines.append(_line(words, position))

    def warn(
        self, problem: str, hint: str, position: Position, words: Sequence[str] | None = ()
    ) -> None:
        """`words` is None for a line that cannot be configuration."""
        message = f"{problem[0].upper()}{problem[1:]}. It was not checked."
        self.report.warning("nvue-syntax", message, hint, position)
        if words is not None:
            self.keep(words, position)

    def refuse(
        self, message: str, hint: str, position: Position, words: Sequence[str] = ()
    ) -> None:
        self.report.error("nvue-syntax", message, hint, position)
        self.keep(words, position)


def _line(words: Sequence[str], position: Position) -> UnreadLine:
    return UnreadLine(_certain_keys(words), position, _outline(words))


def _outline(words: Sequence[str]) -> Path:
    """The keys, also past a range or a variable that stands where a table takes a name."""
    plain, written = list(words), {}
    while (known := len(path := _certain_keys(plain))) < len(words) and known not in written:
        tables = (schema_of(minor).at(path) for minor in MINORS)
        if (path and leads_to_secret(path[-1])) or not any(t and t.entries for t in tables):
            break
        is_range = takes_ranges(path) and _NAME.fullmatch(words[known].replace(",", ""))
        plain[known], written[known] = "1", words[known] if is_range else ANY_KEY
    outline = [written.get(index, key) for index, key in enumerate(path)]
    return tuple(outline[:-1] if outline[-1:] == [ANY_KEY] else outline)


def _certain_keys(words: Sequence[str]) -> Path:
    """The first words, while each is one key of some release. So none is a value or a secret."""
    nodes = [schema_of(minor) for minor in MINORS] if words else []
    path: Path = ()
    for word in words:
        nodes = [child for node in nodes if not node.open and (child := node.child(word))]
        is_range = takes_ranges(path) and _RANGE.search(word)
        if not nodes or is_range or not _NAME.fullmatch(word):
            break
        path = (*path, word)
        if leads_to_secret(word) or word == "snmp-server":
            break
    return path
