"""Findings as SARIF 2.1.0, with what GitHub code scanning requires of it."""

import json
import os
import re
import textwrap
from dataclasses import asdict
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from fabricgen.cli.formats.repository import fingerprinted, repository_path
from fabricgen.cli.formats.results import Results
from fabricgen.findings import Finding, Severity
from fabricgen.findings.phrases import printable
from fabricgen.findings.positions import Position

Json = dict[str, Any]

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "note"}
_LONGEST_DESCRIPTION = 1024  # GitHub's limit.


def as_sarif(results: Results) -> str:
    rules = sorted({finding.rule for finding in results.findings})
    skipped = [
        {"level": "warning", "message": _message(f"Skipped {entry.what}: {entry.reason}.")}
        for entry in results.left_out()
    ]
    sites = [asdict(site) for site in results.sites]
    driver = {"name": "fabricgen", "version": version("fabricgen"), "rules": [*map(_rule, rules)]}
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": skipped}],
        "columnKind": "unicodeCodePoints",
        "results": [
            _result(finding, rules.index(finding.rule), fingerprint)
            for finding, fingerprint in fingerprinted(results.findings)
        ],
        "properties": {"checked": results.checked} | ({"sites": sites} if sites else {}),
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _rule(rule_id: str) -> Json:
    from fabricgen.linting.catalog import RULES, example_of

    rule = RULES[rule_id]
    example = example_of(rule)
    paragraphs = [f"{rule.summary} {rule.reason}"]
    paragraphs += [f"Source: {example.source}"] if example.source else []
    for title, text in (
        (f"{example.place}, this fails:", example.fails),
        ("This passes:", example.passes),
    ):
        paragraphs += title, textwrap.indent(textwrap.dedent(text).rstrip(), "    ")
    help_text = "\n\n".join(paragraphs)
    return {
        "id": rule.id,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": textwrap.shorten(rule.reason, _LONGEST_DESCRIPTION)},
        "help": {"text": help_text, "markdown": help_text},
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
        "properties": {"tags": [rule.id.partition("-")[0]]},
    }


def _result(finding: Finding, rule_index: int, fingerprint: str) -> Json:
    position = finding.position
    artifact = {"uri": _uri(position.file)}
    place = {"artifactLocation": artifact, "region": _region(position, position.width)}
    result: Json = {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": _LEVELS[finding.severity],
        "message": _message(f"{finding.message.rstrip('.')}. Hint: {finding.hint}"),
        "locations": [{"physicalLocation": place}],
        # The only fingerprint that GitHub reads.
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
        "properties": {"devices": finding.devices},
    }
    if fix := finding.fix:
        replacement = {
            "deletedRegion": _region(position, len(fix.old)),
            "insertedContent": {"text": fix.new},
        }
        change = {"artifactLocation": artifact, "replacements": [replacement]}
        result["fixes"] = [
            {"description": _message(f"Write {fix.new}"), "artifactChanges": [change]}
        ]
    return result


def _uri(file: str) -> str:
    path = repository_path(file)
    return path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))


def _region(position: Position, width: int) -> Json:
    return {
        "startLine": position.line,
        "startColumn": position.column,
        "endLine": position.line,
        "endColumn": position.column + max(width, 1),
    }


def _message(text: str) -> Json:
    """In a message, `{0}` is a placeholder (3.11.5) and `[text](target)` a link (3.11.6)."""
    text = printable(text).replace("{", "{{").replace("}", "}}")
    return {"text": re.sub(r"[][\\]", r"\\\g<0>", text) if "](" in text else text}
