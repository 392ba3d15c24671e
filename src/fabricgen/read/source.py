"""A file that is being read, and the site that it is read into."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

from fabricgen.findings import Report, Skipped
from fabricgen.findings.masking import mask_line
from fabricgen.findings.positions import Position
from fabricgen.inputs.files import FileSource, decode
from fabricgen.site.listed import ListedCable
from fabricgen.site.model import Site
from fabricgen.values.releases import Release


@dataclass(frozen=True)
class Source:
    path: Path
    text: str  # Decoded, with no BOM, and with LF line ends.
    data: bytes  # As saved, for a program that is less forgiving.
    is_named: bool = False  # The user asked for this very file, and not for its folder.

    @classmethod
    def of(cls, path: Path, data: bytes) -> "Source":
        """One stray byte, in a description or a comment, does not keep a config from being read."""
        return cls(path, decode(data), data)

    @cached_property
    def parsed(self) -> dict[object, Any]:
        """What readers made of it, so that grouping and every site that has it share one parse."""
        return {}

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines), initial=0))

    def index_of_line(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset) - 1

    def at_offset(self, offset: int, width: int = 0) -> Position:
        index = self.index_of_line(offset)
        return self.at(index + 1, offset - self._line_starts[index] + 1, width)

    def at(self, line: int = 1, column: int = 1, width: int = 0) -> Position:
        text = self.lines[line - 1] if line <= len(self.lines) else ""
        return Position(str(self.path), line, column, width, mask_line(text))


def load(path: Path, files: FileSource) -> Source:
    return Source.of(path, files.read_bytes(path))


@dataclass(slots=True, eq=False, repr=False)
class SiteReading:
    release: Release | None = None  # For the switches whose files name none.
    sources: Sequence[Source] = ()  # Those that any reader has.
    site: Site = field(default_factory=lambda: Site(is_read=True))
    links: list[ListedCable] = field(default_factory=list)  # As listed, before they become cables.
    host_groups: dict[str, str] = field(default_factory=dict)  # By host, where a file lists them.
    configs: list[tuple[Source, str]] = field(default_factory=list)  # Each with its switch.
    # NVUE files with no setting, each with the switch that its text names.
    empty_configs: list[tuple[Source, str | None]] = field(default_factory=list)
    report: Report = field(default_factory=Report)
    _skipped: dict[Skipped, None] = field(default_factory=dict)

    @property
    def skipped(self) -> list[Skipped]:
        return list(self._skipped)

    def skip(self, what: object, reason: str) -> None:
        self._skipped[Skipped(str(what), reason)] = None

    def adopt(self, other: "SiteReading") -> None:
        """Take over what was reported while a file was read for no site in particular."""
        self.report.extend(other.report)
        self._skipped |= other._skipped


def no_cable(report: Report, problem: str, hint: str, position: Position) -> None:
    report.warning("cabling-syntax", f"{problem}. It was not checked.", hint, position)
