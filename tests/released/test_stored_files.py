"""Files that earlier releases wrote. They are never written again.

Each folder has an intent whose lock has holes, a baseline, a part of the output folder, and what
`numbers` listed on that release.
"""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.numbers import numbers
from tests.support.workspace import edited, run

RENDER = ("render", "site.yaml", "-o", "out")


@pytest.fixture(params=["first"])
def stored(request, here):
    shutil.copytree(Path(__file__).parent / request.param, here, dirs_exist_ok=True)
    return here


def change(path, old, new):
    path.write_text(edited(path.read_text(), old, new))


def test_the_folder_is_adopted_with_the_same_cables_and_addresses(stored):
    cables = (stored / "out/cabling/cables.csv").read_text()

    assert (result := run(*RENDER)).exit_code == 0, result.output
    assert (stored / "out/cabling/cables.csv").read_text() == cables
    assert numbers("site.yaml") == (stored / "numbers.txt").read_text().splitlines()
    assert json.loads((stored / "out/manifest.json").read_text())["intent"] == "site.yaml"
    assert run(*RENDER, "--check").exit_code == 0


def test_the_baseline_holds_back_what_it_did(stored):
    assert run("lint", "site.yaml", "--strict").exit_code == 1
    assert run("lint", "site.yaml", "--strict", "--baseline", "baseline.yaml").exit_code == 0


def test_the_folder_is_adopted_along_with_a_rename_and_edits(stored):
    change(stored / "site.yaml", "overrides:\n", "overrides:\n  - {match: hgx01, slot: 9}\n")
    change(stored / "site.yaml", "names: hgx[01-04]", "names: hgx[01-05]")
    change(stored / "site.yaml", "hgx[03-04],", "hgx[03-05],")
    (stored / "site.yaml").rename("hall.yaml")
    (stored / "site.lock").rename("hall.lock")

    assert (result := run("render", "hall.yaml", "-o", "out")).exit_code == 0, result.output


@pytest.mark.parametrize(
    ("left_out", "harm"),
    [("", "move the cable of hgx01"), ("cabling/cables.csv", "change the address of hgx01")],
)
def test_its_files_show_that_the_lock_is_missing(stored, left_out, harm):
    (stored / "site.lock").unlink()
    if left_out:
        (stored / "out" / left_out).unlink()
    result = run(*RENDER)

    assert (result.exit_code, harm in result.stderr) == (2, True), result.output
    assert not (stored / "site.lock").exists()


def test_its_files_show_that_the_lock_is_another(stored):
    lock = (stored / "site.lock").rename("kept")
    assert run("render", "site.yaml", "-o", "elsewhere").exit_code == 0

    assert "site.lock is not the lock that out was written with" in run(*RENDER).stderr
    lock.rename("site.lock")
    assert run(*RENDER).exit_code == 0


def test_its_files_show_that_a_subnet_was_closed(stored):
    (stored / "site.lock").unlink()
    text = (stored / "site.yaml").read_text().replace("    infiniband: {class: training}\n", "")
    (stored / "site.yaml").write_text(text.replace(",dgx[01-02]", "").replace(",dgx[03-04]", ""))
    change(stored / "site.yaml", "[hgx, dgx]", "hgx")

    assert "open the default partition" in run(*RENDER, "--renumber", "ib").stderr
