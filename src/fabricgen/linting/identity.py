"""What makes a fault the same fault after its file has been edited."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from fabricgen.findings import Finding, Part, Severity

_LINE_NUMBER = re.compile(r"\b(lines?) \d+(?:(?:, | and |-)\d+\b)*")
_FILE_AND_LINE = re.compile(r"(?<![^\s`(])([^\s`(:]+):\d+(?::\d+)?\b")
# How many switches show the norm, and which, changes whenever the fabric grows.
_MAJORITY = re.compile(r"\b\d+ (?=(?:other )?(?:switches|leaves)\b)|, such as .*?(?=\.(?: |$))")


def digest(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:12]


def marks_of(finding: Finding, severity: Severity | None = None) -> Iterator[tuple[Part, str]]:
    """Each of a finding's faults, with a digest of what is wrong and on which devices.

    With `severity`, it is the digest that the fault has at that severity.
    """
    position, written = finding.position, ""
    if not finding.parts:
        # A reader gives many bad lines the same message, so their text tells them apart.
        start = position.column - 1
        written = position.text[start : start + position.width] or position.text.strip()
    whole = Part(finding.rule, finding.severity, finding.message, finding.hint, finding.devices)
    for part in finding.parts or (whole,):
        message = _MAJORITY.sub("", without_places(part.message, position.file))
        devices = sorted(part.devices)
        grade = severity or part.severity
        yield part, digest(part.rule, grade, message, devices, part.subject, written)


def without_places(message: str, file: str) -> str:
    """A message about this file, less what depends on line numbers or on the current folder."""
    folder = os.path.dirname(file)  # noqa: PTH120

    def name_alone(found: re.Match[str]) -> str:
        # A route target looks like a file and a line, too.
        is_file = any(map(os.path.isfile, (found[1], Path(folder, found[1]))))
        return Path(found[1]).name if is_file else found[0]

    if folder:
        message = re.sub(rf"(?<![^\s`(]){re.escape(folder + os.sep)}", "", message)
    return _LINE_NUMBER.sub(r"\1 N", _FILE_AND_LINE.sub(name_alone, message))
