"""Findings as GitHub Actions workflow commands, which become annotations."""

from fabricgen.cli.formats.repository import repository_path
from fabricgen.cli.formats.results import Results
from fabricgen.findings import Finding, Severity
from fabricgen.findings.phrases import printable

_COMMANDS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "notice"}
# What the runner unescapes, in ActionCommand.cs of actions/runner.
_IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_PROPERTY = {**_IN_MESSAGE, ":": "%3A", ",": "%2C"}


def as_annotations(results: Results) -> str:
    lines = []
    # GitHub shows only the first few annotations of a step, so this is one notice, and comes first.
    if skipped := [f"Skipped {entry.what}: {entry.reason}." for entry in results.left_out()]:
        lines.append(_command("notice", skipped, title="Not checked by fabricgen"))
    lines += map(_annotation, results.findings)
    return "\n".join([*lines, *map(_as_log, results.grouping()), results.summary()])


def _as_log(line: str) -> str:
    """The runner also obeys `##[command]`, wherever it is in a line."""
    return line.replace("##[", "## [")


def _annotation(finding: Finding) -> str:
    position = finding.position
    file = repository_path(position.file).as_posix()
    return _command(
        _COMMANDS[finding.severity],
        # The log shows the message without the properties.
        [f"{file}:{position.line}: {finding.message}", f"hint: {finding.hint}"],
        file=file,
        line=position.line,
        col=position.column,
        endColumn=position.column + max(position.width, 1) - 1,
        title=finding.rule,
    )


def _command(name: str, lines: list[str], **properties: object) -> str:
    pairs = (f"{key}={_escaped(str(value), _IN_PROPERTY)}" for key, value in properties.items())
    message = _escaped("\n".join(map(printable, lines)), _IN_MESSAGE)
    return f"::{name} {','.join(pairs)}::{message}"


def _escaped(text: str, escapes: dict[str, str]) -> str:
    return "".join(escapes.get(char) or printable(char) for char in text)
