"""intent/services.yaml, as it is written."""

import re

import pytest

from fabricgen.values.releases import MINORS
from tests.build.test_sharing import holds
from tests.support.workspace import edited, example, run


@pytest.mark.slow
@pytest.mark.parametrize("minor", MINORS)
def test_it_works_on_every_release(workspace, minor):
    text = example("services").replace('"5.16"', f'"5.{minor}"')
    holds(workspace, text)
    out = workspace.render(text)

    assert (linted := run("lint", "--strict", out)).exit_code == 0, linted.output
    assert run("diff", out, workspace.intent, "--exit-code").exit_code == 0


def broken_promises(workspace, text):
    lines = text.splitlines()
    errors = [each for each in workspace.findings(text) if each.rule.startswith("expect")]
    return [re.search(r"port: ([\w/]+)", lines[each.position.line - 1])[1] for each in errors]


def test_without_uses_the_storage_is_out_of_reach(workspace):
    text = example("services").replace("    uses: [storage/nfs]\n", "")

    assert broken_promises(workspace, text) == ["tcp/2049"]


def test_without_allow_its_other_ports_are_open(workspace):
    text = edited(example("services"), ", allow: [tcp/2049, udp/53]", "")

    assert broken_promises(workspace, text) == ["tcp/22"]
