"""Findings, and the report that collects every independent one in a single run."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple, TypeVar

from fabricgen.findings.lookalikes import with_lookalike_hint
from fabricgen.findings.positions import Position

Item = TypeVar("Item")
Result = TypeVar("Result")


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    INFO = "info"

    @property
    def order(self) -> int:
        """Sorts the most severe first."""
        return list(Severity).index(self)


class Fix(NamedTuple):
    """A fix that is certain: `new` in place of `old`, which is at the finding's position."""

    old: str
    new: str

    @classmethod
    def of_word(cls, position: Position, old: str, new: str | None) -> "Fix | None":
        """The fix, if the word is written out at the position. It keeps the word's quotes."""
        rest = position.text[position.column - 1 :]
        quote = rest[:1] if rest.startswith(("'", '"')) else ""
        if new and rest.startswith(written := f"{quote}{old}{quote}"):
            return cls(written, f"{quote}{new}{quote}")
        return None


class Part(NamedTuple):
    """One of the faults that a finding stands for."""

    rule: str
    severity: Severity
    message: str
    hint: str
    devices: tuple[str, ...]
    subject: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Finding:
    rule: str
    severity: Severity
    message: str
    hint: str
    position: Position
    devices: tuple[str, ...] = ()
    fix: Fix | None = None
    # Every fault that the line causes. Empty for a finding that was made while reading.
    parts: tuple[Part, ...] = field(default=(), compare=False, repr=False)
    is_doubtful: bool = field(default=False, repr=False)  # A reader's warning, of an error's rule.


@dataclass(frozen=True, slots=True)
class Skipped:
    """Something that could not be checked, so that a clean result never hides it."""

    what: str
    reason: str


class SkippedFile(Skipped):
    """A whole file or folder. Those with one reason are listed together."""

    __slots__ = ()


class Invalid(ValueError):
    """A value that cannot be used. Whoever knows its position turns it into a finding."""

    def __init__(self, message: str, hint: str, meant: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.meant = meant  # The word that the value is certain to be a slip for.


class Mistake(Exception):
    """An error that ends the current step of a report."""

    def __init__(self, rule: str, message: str, hint: str, position: Position) -> None:
        super().__init__(message)
        self.finding = Finding(rule, Severity.ERROR, message, hint, position)


class AlreadyReported(Exception):
    """The current step needs a value whose mistake is in the report already."""


class Report:
    """Collects findings. Work is cut into steps, so that one mistake does not hide the next."""

    def __init__(self) -> None:
        self._findings: dict[Finding, None] = {}
        self.abandoned_steps = 0

    @property
    def findings(self) -> list[Finding]:
        return list(self._findings)

    @property
    def errors(self) -> int:
        return sum(finding.severity is Severity.ERROR for finding in self._findings)

    def add(self, finding: Finding) -> None:
        hint = with_lookalike_hint(finding.hint, finding.position.text)
        self._findings[replace(finding, hint=hint)] = None

    def extend(self, other: "Report") -> None:
        self._findings |= other._findings

    def error(
        self, rule: str, message: str, hint: str, position: Position, fix: Fix | None = None
    ) -> None:
        self.add(Finding(rule, Severity.ERROR, message, hint, position, fix=fix))

    def warning(
        self, rule: str, message: str, hint: str, position: Position, devices: Iterable[str] = ()
    ) -> None:
        self.add(Finding(rule, Severity.WARNING, message, hint, position, tuple(devices)))

    def info(self, rule: str, message: str, hint: str, position: Position) -> None:
        self.add(Finding(rule, Severity.INFO, message, hint, position))

    @contextmanager
    def step(self) -> Iterator[None]:
        """Run a block that a mistake may cut short, and carry on after it."""
        try:
            yield
        except Mistake as mistake:
            self.add(mistake.finding)
            self.abandoned_steps += 1
        except AlreadyReported:
            self.abandoned_steps += 1

    @contextmanager
    def all_steps(self) -> Iterator[None]:
        """Let every step inside run, then go on only if each of them finished."""
        before = self.abandoned_steps
        yield
        if self.abandoned_steps > before:
            raise AlreadyReported

    def each(self, items: Iterable[Item], work: Callable[[Item], Result]) -> list[Result]:
        """Do the work for every item as a step of its own, and go on only if all finish."""
        done = []
        with self.all_steps():
            for item in items:
                with self.step():
                    done.append(work(item))
        return done


@contextmanager
def reported_at(rule: str, position: Position) -> Iterator[None]:
    """Give a rule and a position to any Invalid value met inside."""
    try:
        yield
    except Invalid as invalid:
        raise Mistake(rule, invalid.message, invalid.hint, position) from None
