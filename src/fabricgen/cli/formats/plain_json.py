"""Findings as fabricgen's own JSON."""

import json
from dataclasses import asdict

from fabricgen.cli.formats.results import Results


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
    document: dict[str, object] = {
        "findings": findings,
        "checked": results.checked,
        "skipped": skipped,
    }
    if results.held_back is not None:
        document["held_back"] = results.held_back
    return json.dumps(document, indent=2)
