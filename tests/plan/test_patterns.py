import pytest

from fabricgen.findings import Invalid
from fabricgen.plan.patterns import fill

_VALUES = {"index": 9, "port": "3s1"}


@pytest.mark.parametrize(
    ("pattern", "name"),
    [
        ("gs{index:02}", "gs09"),
        ("gs{index+1}", "gs10"),
        ("gs{index+1:03}", "gs010"),
        ("gs{index-9:02d}", "gs00"),
        ("44:38:39:be:ef:{index+161:02x}", "44:38:39:be:ef:aa"),
        ("bond{port}", "bond3s1"),
    ],
)
def test_a_number_takes_an_offset_a_width_and_a_base(pattern, name):
    assert fill(pattern, _VALUES) == name


@pytest.mark.parametrize(
    ("pattern", "problem"),
    [
        ("{port+1}", "needs a number"),
        ("{index-10}", "comes to -1"),
        ("{index+}", "is not a pattern"),
        ("{index:}", "is not a pattern"),
        ("{indx+1}", "has no field"),
    ],
)
def test_what_cannot_be_filled_in_is_refused(pattern, problem):
    with pytest.raises(Invalid, match=problem):
        fill(pattern, _VALUES)
