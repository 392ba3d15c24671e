import re

import pytest

import fabricgen
from tests.support.workspace import ROOT, example, run

BROKEN = example("evpn-vxlan") + "overrides: [{match: spine01, mtu: 4000}]\n"


def test_the_manuals_program_runs_and_the_api_prints_nothing(workspace, monkeypatch, capfd):
    program, output = re.findall(r"(?s)```\w+\n(.*?)```", (ROOT / "docs/api.md").read_text())
    workspace.intent.write_text(example("evpn-vxlan"))
    fabricgen.render(workspace.intent, workspace.folder / "rendered/evpn-vxlan")
    workspace.intent.write_text(example("evpn-vxlan") + "switches: {timezone: Etc/UTC}\n")
    monkeypatch.chdir(workspace.folder)
    exec(program, {})

    assert capfd.readouterr() == (output, "")


def test_a_mistake_is_data_to_lint_and_an_error_to_render(workspace):
    workspace.intent.write_text(BROKEN)
    linted = fabricgen.lint(workspace.intent)
    with pytest.raises(fabricgen.Error, match=r"site\.yaml:57: ") as raised:
        fabricgen.render(workspace.intent, workspace.out)

    assert linted.has_errors
    assert raised.value.findings == linted.findings
    assert not fabricgen.lint(str(workspace.intent), ignore=["mtu-*"]).has_errors
    assert not workspace.out.exists()


def test_check_writes_nothing(workspace):
    workspace.intent.write_text(example("evpn-vxlan"))
    result = fabricgen.render(workspace.intent, workspace.out, check=True)

    assert ("switches/leaf01.nv" in result.written, result.lock_changed) == (True, True)
    assert not (workspace.out.exists() or workspace.lock.exists())


def test_what_load_returns_is_the_callers_own():
    first, second = (fabricgen.load(ROOT / "intent/evpn-vxlan.yaml") for _ in range(2))
    first.switches["leaf01"].config["interface"]["swp57"]["link"]["mtu"] = 1

    assert first.switches["leaf02"].config["interface"]["swp57"]["link"]["mtu"] == 9216
    assert second == fabricgen.load(ROOT / "intent/evpn-vxlan.yaml") != first


@pytest.mark.parametrize(
    ("call", "failure"),
    [
        (lambda: fabricgen.lint(ROOT / "absent.yaml"), OSError),
        (lambda: fabricgen.lint(), fabricgen.Error),
        (lambda: fabricgen.lint(ROOT / "intent", release="4.3"), fabricgen.Error),
        (lambda: fabricgen.load(ROOT / "intent"), fabricgen.Error),
        (lambda: fabricgen.diff(ROOT / "LICENSE", ROOT / "NOTICE"), fabricgen.Error),
    ],
)
def test_a_wrong_call_raises_one_of_two_errors(call, failure):
    with pytest.raises(failure):
        call()


def test_a_lone_string_is_not_read_as_its_letters(tmp_path):
    run("init", "infiniband", tmp_path, "--hosts", "1", "--rails", "1")
    intent = tmp_path / "intent/infiniband.yaml"

    assert fabricgen.lint(intent).findings
    assert not fabricgen.lint(intent, ignore="intent-guid-missing").findings
    assert fabricgen.render(intent, tmp_path / "out", check=True, renumber="compute").written


def test_a_lone_path_is_not_read_as_its_letters(tmp_path):
    (tmp_path / "leaf1.nv").write_text("nv set system hostname leaf1\n")

    with pytest.raises(OSError, match=r"absent\.dot"):
        fabricgen.load(tmp_path, cabling=str(tmp_path / "absent.dot"))
