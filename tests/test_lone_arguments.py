"""The Python API takes one value where it takes a list."""

import pytest

from fabricgen.public import lint, load, render
from tests.support.workspace import run


def test_a_lone_string_is_not_read_as_its_letters(tmp_path):
    run("init", "infiniband", tmp_path, "--hosts", "1", "--rails", "1")
    intent = tmp_path / "intent/infiniband.yaml"

    assert lint(intent).findings
    assert not lint(intent, ignore="intent-guid-missing").findings
    assert render(intent, tmp_path / "out", check=True, renumber="compute").written


def test_a_lone_path_is_not_read_as_its_letters(tmp_path):
    (tmp_path / "leaf1.nv").write_text("nv set system hostname leaf1\n")

    with pytest.raises(OSError, match=r"absent\.dot"):
        load(tmp_path, cabling=str(tmp_path / "absent.dot"))
