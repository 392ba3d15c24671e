"""Findings for a person to read."""

from collections.abc import Iterator

import click

from fabricgen.cli.formats.long_lists import shortened
from fabricgen.cli.formats.results import Results
from fabricgen.findings import Finding, Severity
from fabricgen.findings.phrases import printable

_COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.INFO: "blue"}
_WIDEST_EXCERPT = 160


def as_text(results: Results) -> str:
    lines = [line for finding in results.findings for line in (*_describe(finding), "")]
    return "\n".join([*lines, *skipped_lines(results), *results.grouping(), results.summary()])


def skipped_lines(results: Results) -> Iterator[str]:
    for entry in shortened(results.skipped, len(results.sites) > 1):
        yield printable(f"Skipped {entry.what}: {entry.reason}.")


def _describe(finding: Finding) -> Iterator[str]:
    position, colour = finding.position, _COLOURS[finding.severity]
    label = click.style(f"{finding.severity} {finding.rule}", fg=colour, bold=True)
    yield f"{printable(str(position))}: {label}: {printable(finding.message)}"
    if position.text.strip():
        start = max(position.column - 1 - _WIDEST_EXCERPT // 2, 0)
        start *= len(position.text) > _WIDEST_EXCERPT
        excerpt = position.text[start : start + _WIDEST_EXCERPT].rstrip()
        gutter, indent = str(position.line), position.column - 1 - start
        yield f"  {gutter} | {''.join(char if char.isprintable() else ' ' for char in excerpt)}"
        carets = "^" * max(min(position.width, len(excerpt) - indent), 1)
        yield f"  {' ' * len(gutter)} | {' ' * indent}{click.style(carets, fg=colour)}"
    yield f"  hint: {printable(finding.hint)}"
