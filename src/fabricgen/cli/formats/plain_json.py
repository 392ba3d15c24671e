"""Findings as fabricgen's own JSON."""

import json
from dataclasses import asdict

from fabricgen.cli.formats.results import Results
from fabricgen.results import as_data


def as_json(results: Results) -> str:
    document: dict[str, object] = {
        "findings": [asdict(as_data(finding)) for finding in results.findings],
        "checked": results.checked,
        "skipped": [asdict(entry) for entry in results.skipped],
    }
    if results.sites:
        document["sites"] = [asdict(site) for site in results.sites]
    if results.held_back is not None:
        document["held_back"] = results.held_back
    return json.dumps(document, indent=2)
