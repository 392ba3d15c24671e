"""A fabric that compiles in a few milliseconds, linted from its own folder."""

import json
from pathlib import Path

from tests.support.workspace import run, spectrum_x

LEAF = "compute-leaf-su00-r0"


def site(rest="", fabric=""):
    return spectrum_x(fabric or "max_hosts: 4", hosts="gpu[1-2]", rest=rest, count=4)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def lint_json(*arguments):
    return json.loads(run("lint", "--format", "json", *arguments).stdout)


def rules_of(*arguments):
    return [finding["rule"] for finding in lint_json(*arguments)["findings"]]
