import json

import pytest

from fabricgen.linting.catalog import RULES
from tests.support.workspace import ROOT, example, run

SPECTRUM_X = ROOT / "intent/spectrum-x.yaml"
WARNING = example("spectrum-x") + "    mtu: {host: 1500}\n"


def test_the_examples_are_clean_with_nothing_skipped():
    result = run("lint", "--strict", "--format", "json", ROOT / "intent/hall.yaml")

    assert run("lint", "--strict", ROOT / "intent").stdout.count("\n") == 1
    assert result.exit_code == 0
    assert json.loads(result.stdout) == {
        "findings": [],
        "checked": {"switches": 25, "hosts": 10, "cables": 606, "subnets": 1},
        "skipped": [],
    }


def test_a_finding_as_json(workspace):
    workspace.intent.write_text(WARNING)
    (finding,) = json.loads(run("lint", "--format", "json", workspace.intent).stdout)["findings"]

    assert list(finding) == [
        "rule",
        "severity",
        "message",
        "hint",
        "file",
        "line",
        "column",
        "devices",
    ]
    assert (finding["file"], finding["line"], finding["column"]) == (str(workspace.intent), 17, 17)
    assert finding["devices"] == [f"gpu{number:03}" for number in range(1, 17)]


@pytest.mark.parametrize(
    ("options", "status"), [((), 0), (("--strict",), 1), (("--strict", "--ignore", "mtu-*"), 0)]
)
def test_a_warning_fails_only_when_strict(workspace, options, status):
    workspace.intent.write_text(WARNING)

    assert run("lint", workspace.intent, *options).exit_code == status


def test_a_folders_other_files_are_listed_as_skipped(workspace):
    workspace.intent.write_text(example("spectrum-x"))
    (workspace.folder / "notes.txt").write_text("leaf01 is in rack 4\n")

    assert "notes.txt: not an intent" in run("lint", workspace.folder).stdout


@pytest.mark.parametrize(
    "arguments",
    [
        ("lint",),
        ("lint", "no-such-file.yaml"),
        ("lint", ROOT / "templates"),
        ("lint", SPECTRUM_X, "--ignore", "mtu-nonsense"),
        ("lint", SPECTRUM_X, "--ignore", "intent-syntax"),
        ("render", SPECTRUM_X, "--check", "--renumber", "comptue"),
        ("render", SPECTRUM_X, "-o", SPECTRUM_X / "below"),
        ("rules", "mtu-nonsense"),
    ],
)
def test_a_wrong_call_exits_2(arguments):
    result = run(*arguments)

    assert (result.exit_code, "Error" in result.stderr) == (2, True)


def test_the_default_folder_is_named_after_the_intent(workspace, monkeypatch):
    workspace.intent.write_text(example("evpn-vxlan"))
    monkeypatch.chdir(workspace.folder)

    assert run("render", "site.yaml").exit_code == 0
    assert (workspace.folder / "rendered/evpn-vxlan/switches/leaf01.nv").exists()


def test_rules_lists_them_all_and_explains_one():
    assert sorted(line.split()[0] for line in run("rules").stdout.splitlines()) == sorted(RULES)
    assert "mtu: 4200" in run("rules", "mtu-link-mismatch").stdout
