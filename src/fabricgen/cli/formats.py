"""Findings, as text and as JSON."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING

import click

from fabricgen.findings import Finding, Severity, Skipped
from fabricgen.wording import counted

if TYPE_CHECKING:
    from fabricgen.api import Compiled

_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.INFO: "blue"}
_NOUNS = {"switches": "switch", "hosts": "host", "cables": "cable", "subnets": "subnet"}
_WIDEST_EXCERPT = 160


@dataclass(slots=True)
class Results:
    findings: list[Finding] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    checked: dict[str, int] = field(default_factory=lambda: dict.fromkeys(_NOUNS, 0))

    def add(self, compiled: "Compiled") -> None:
        self.findings += compiled.findings
        self.skipped += compiled.skipped
        if site := compiled.site:
            infiniband = sum(len(subnet.config.switches) for subnet in site.subnets.values())
            self.checked["switches"] += len(site.switches) + infiniband
            self.checked["hosts"] += len(site.hosts)
            self.checked["cables"] += len(site.cables)
            self.checked["subnets"] += len(site.subnets)

    def fails(self, strict: bool) -> bool:
        failing = {Severity.ERROR, Severity.WARNING} if strict else {Severity.ERROR}
        return any(finding.severity in failing for finding in self.findings)


def say(text: str) -> None:
    """Print to stdout. click drops the colours off a terminal."""
    text = text.encode(errors="backslashreplace").decode()  # A file's name may not be UTF-8.
    click.echo(text, color=False if os.environ.get("NO_COLOR") else None)


def as_json(results: Results) -> str:
    findings = [
        {
            "rule": finding.rule,
            "severity": finding.severity,
            "message": finding.message,
            "hint": finding.hint,
            "file": finding.position.file,
            "line": finding.position.line,
            "column": finding.position.column,
            "devices": finding.devices,
        }
        for finding in results.findings
    ]
    skipped = [asdict(entry) for entry in results.skipped]
    return json.dumps(
        {"findings": findings, "checked": results.checked, "skipped": skipped}, indent=2
    )


def as_text(results: Results) -> str:
    lines = [line for finding in results.findings for line in (*_describe(finding), "")]
    lines += (f"Skipped {entry.what}: {entry.reason}." for entry in results.skipped)
    counts = Counter(finding.severity for finding in results.findings)
    verdict = ", ".join(
        counted(counts[s], "note" if s == "info" else s) for s in Severity if counts[s]
    )
    checked = ", ".join(counted(n, _NOUNS[key]) for key, n in results.checked.items() if n)
    summary = f"Checked {checked}: {verdict or 'no findings'}." if checked else f"Found {verdict}."
    return "\n".join([*lines, summary])


def _describe(finding: Finding) -> Iterator[str]:
    position, colour = finding.position, _COLOURS[finding.severity]
    label = click.style(f"{finding.severity} {finding.rule}", fg=colour, bold=True)
    yield f"{position}: {label}: {finding.message}"
    if position.text.strip():
        start = max(position.column - 1 - _WIDEST_EXCERPT // 2, 0)
        start *= len(position.text) > _WIDEST_EXCERPT
        excerpt = position.text[start : start + _WIDEST_EXCERPT].rstrip()
        gutter, indent = str(position.line), position.column - 1 - start
        yield f"  {gutter} | {''.join(char if char.isprintable() else ' ' for char in excerpt)}"
        carets = "^" * max(min(position.width, len(excerpt) - indent), 1)
        yield f"  {' ' * len(gutter)} | {' ' * indent}{click.style(carets, fg=colour)}"
    yield f"  hint: {finding.hint}"
