"""The findings that a site has accepted for now, so that only new ones fail its CI."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from fabricgen.findings import Finding, Mistake, Part, Report, Severity
from fabricgen.findings.phrases import printable, quoted
from fabricgen.findings.positions import Position
from fabricgen.inputs.files import FileSource
from fabricgen.inputs.yaml_reader import YamlMap, locate, read_yaml
from fabricgen.linting.catalog import RULES
from fabricgen.linting.identity import digest, marks_of, without_places
from fabricgen.values.names import as_ranges, natural_order

FORMAT = 1
STALE = "policy-stale-baseline"

_HEADING = "# Findings that `fabricgen lint --baseline` holds back. Written by --write-baseline.\n"
_MARKS = re.compile(r"[0-9a-f]{12}(\s+[0-9a-f]{12})*")
# Above this, a finding's faults share one mark, which keeps the file short.
_MOST_MARKS = 64


class BaselineError(Exception):
    """A baseline file that cannot be used."""


@dataclass(frozen=True, slots=True)
class BaselineEntry:
    """One finding. Only its file and its marks are compared: the rest is for the reader."""

    file: str  # From the baseline's folder.
    rule: str
    devices: str
    message: str
    marks: tuple[str, ...]
    position: Position = field(default=Position(""), compare=False)


@dataclass(slots=True, eq=False, repr=False)
class Sifted:
    new: list[Finding] = field(default_factory=list)
    held_back: int = 0
    stale: list[Finding] = field(default_factory=list)
    kept: list[BaselineEntry] = field(default_factory=list)  # The entries, less whatever is stale.


# Whether a run would have found a fault of this rule in this file.
Scope = Callable[[str, Path], bool]


class Baseline(NamedTuple):
    path: Path
    entries: list[BaselineEntry]

    @classmethod
    def read(cls, path: Path, files: FileSource) -> "Baseline":
        """Raises OSError and BaselineError."""
        report, data = Report(), None
        with report.step():
            data = read_yaml(files.read_text(path), str(path), report)
            entries = _entries_of(data, path)
        if not report.findings:
            return cls(path, entries)
        version = data.get("format") if isinstance(data, YamlMap) else None
        if isinstance(version, int) and version > FORMAT:
            raise BaselineError(
                f"{path} has format {version}, and this fabricgen reads {FORMAT}: upgrade it"
            )
        problem = report.findings[0]
        raise BaselineError(
            f"{problem.position}: the baseline is damaged: {problem.message}. Restore it from Git,"
            " or delete it and write a new one with --write-baseline"
        )

    def sift(self, findings: Iterable[Finding], scope: Scope) -> Sifted:
        """Separate new findings from known ones. Each mark stands for one fault only."""
        sifted, unused = Sifted(), defaultdict[str, Counter[str]](Counter)
        for entry in self.entries:
            unused[entry.file].update(entry.marks)
        for finding in findings:
            known = unused[self._name(finding)] if RULES[finding.rule].waivable else Counter()
            if new := _new_parts(finding, known):
                sifted.new.append(_only_new(new, finding))
            else:
                sifted.held_back += 1
        for entry in self.entries:
            left = tuple(mark for mark in entry.marks if not _take(mark, unused[entry.file]))
            if left != entry.marks and self._is_in(scope, entry):
                sifted.stale.append(_stale(entry, is_whole=not left))
                sifted.kept += [replace(entry, marks=left)] if left else []
            else:
                sifted.kept.append(entry)
        return sifted

    def accepting(self, findings: Iterable[Finding], scope: Scope) -> "Baseline":
        """With these findings in place of the entries that the run has judged."""
        others = [entry for entry in self.entries if not self._is_in(scope, entry)]
        accepted = [self._entry(finding) for finding in findings if RULES[finding.rule].waivable]
        return Baseline(self.path, others + accepted)

    def text(self) -> str:
        def order(entry: BaselineEntry) -> tuple[object, ...]:
            return natural_order(entry.file), entry.rule, natural_order(entry.message), entry.marks

        findings = [
            {"file": entry.file, "rule": entry.rule}
            | ({"devices": entry.devices} if entry.devices else {})
            | {"message": entry.message, "marks": " ".join(entry.marks)}
            for entry in sorted(self.entries, key=order)
        ]
        document = {"format": FORMAT, "findings": findings}
        return _HEADING + yaml.safe_dump(document, sort_keys=False, width=90)

    def _entry(self, finding: Finding) -> BaselineEntry:
        marks = sorted(mark for _, mark in marks_of(finding))
        return BaselineEntry(
            self._name(finding),
            finding.rule,
            printable(",".join(as_ranges(finding.devices))),
            printable(without_places(finding.message, finding.position.file)),
            tuple(marks) if len(marks) <= _MOST_MARKS else (digest(marks),),
        )

    def _name(self, finding: Finding) -> str:
        file, folder = os.path.realpath(finding.position.file), os.path.realpath(self.path.parent)
        return printable(Path(os.path.relpath(file, folder)).as_posix())

    def _is_in(self, scope: Scope, entry: BaselineEntry) -> bool:
        return scope(entry.rule, self.path.parent / entry.file)


def _take(mark: str, marks: Counter[str]) -> bool:
    is_there = marks[mark] > 0
    marks[mark] -= is_there
    return is_there


def _new_parts(finding: Finding, known: Counter[str]) -> list[Part]:
    """A fault that was accepted as an error is not new once it is milder."""
    marked = list(marks_of(finding))
    as_errors = [mark for _, mark in marks_of(finding, Severity.ERROR)]
    if any(_take(digest(sorted(own)), known) for own in ([m for _, m in marked], as_errors)):
        return []
    return [
        part
        for (part, mark), as_error in zip(marked, as_errors, strict=True)
        if not (_take(mark, known) or _take(as_error, known))
    ]


def _only_new(new: list[Part], finding: Finding) -> Finding:
    """If the baseline has some of a finding's faults, the finding describes the others."""
    if len(new) >= len(finding.parts):
        return finding
    first = min(new, key=lambda part: part.severity.order)
    devices = sorted({name for part in new for name in part.devices}, key=natural_order)
    message = f"{first.message} The baseline has other faults of this line."
    own = Finding(first.rule, first.severity, message, first.hint, finding.position, tuple(devices))
    return replace(own, parts=tuple(new))


def _stale(entry: BaselineEntry, is_whole: bool) -> Finding:
    change = "is gone, or has changed" if is_whole else "has fewer faults than it had"
    message = f"the {quoted(entry.rule)} finding in {entry.file} {change}"
    hint = "run lint with --prune-baseline, so that the fault cannot come back unseen"
    return Finding(STALE, Severity.WARNING, message, hint, entry.position)


def _entries_of(data: Any, path: Path) -> list[BaselineEntry]:
    if not isinstance(data, YamlMap) or data.get("format") != FORMAT:
        raise _damage(f"it does not have `format: {FORMAT}`", Position(str(path)))
    if data.keys() != {"format", "findings"} or not isinstance(data["findings"], list | None):
        raise _damage("it should have a list of `findings`, and no more", data.position)
    items = enumerate(data["findings"] or ())
    return [_entry_of(item, locate(data, "findings", index)) for index, item in items]


def _entry_of(item: Any, position: Position) -> BaselineEntry:
    if not isinstance(item, YamlMap) or not item.keys() >= {"file", "rule", "marks"}:
        raise _damage("an entry needs `file`, `rule` and `marks`", position)
    for key, value in item.items():
        if key not in ("file", "rule", "devices", "message", "marks"):
            raise _damage(f"an entry has no key {quoted(key)}", item.key_positions[key])
        if not isinstance(value, str | int) or not str(value).isprintable():
            raise _damage(f"`{key}` should be one line of text", locate(item, key))
    text = {key: str(value) for key, value in item.items()}
    if not _MARKS.fullmatch(text["marks"]):
        raise _damage("each mark should be 12 hexadecimal digits", locate(item, "marks"))
    devices, message = text.get("devices", ""), text.get("message", "")
    marks = tuple(text["marks"].split())
    return BaselineEntry(text["file"], text["rule"], devices, message, marks, locate(item, "rule"))


def _damage(problem: str, position: Position) -> Mistake:
    return Mistake("intent-syntax", problem, "", position)
