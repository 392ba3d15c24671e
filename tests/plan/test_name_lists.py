"""Lists of names for the switches of rail fabrics."""

import pytest

from tests.support.workspace import spectrum_x


def named(names, hosts="gpu[1-4]"):
    return spectrum_x(f"hosts_per_unit: 4; max_hosts: 8; names: {names}", hosts)


def test_a_list_renames_and_moves_no_cable(workspace):
    before = workspace.commit(named("{}"))
    after = workspace.commit(named('{leaf: [a, "b[1-3]"], spine: "s{index+1:02}"}'))
    assert list(after.switches) == ["a", "b1", "b2", "b3", "s01"]
    names = dict(zip(before.switches, after.switches, strict=True))
    assert [tuple(names.get(each, each) for each in c) for c in before.cables] == after.cables


def test_a_new_unit_takes_the_next_names(workspace):
    before = workspace.commit(named('{leaf: "l[1-9]"}'))
    after = workspace.commit(named('{leaf: "l[1-9]"}', "gpu[1-5]"))
    assert set(before.cables) < set(after.cables)
    assert {c.b_device for c in after.cables if c.a_device == "gpu5"} == {"l5", "l6", "l7", "l8"}


@pytest.mark.parametrize(
    ("leaves", "words"),
    [
        ("[a, b, c]", "lists 3 names, for 4 leaves"),
        ("[a, b, c, a]", "a is already"),
        ("[a, b, c, d_1]", "not a switch name"),
        ("[]", "names nothing"),
        ("[b, a, c, d]", "puts b in the place of another switch, which would move 2 switches"),
    ],
)
def test_mistakes(workspace, leaves, words):
    workspace.commit(named("{leaf: [a, b, c, d]}"))
    assert words in workspace.only_finding(named(f"{{leaf: {leaves}}}  # <-")).message


def test_infiniband(workspace):
    text = named('{leaf: "l[1-8]", spine: [top, spare]}').replace("spectrum-x", "infiniband")
    text = text.replace('    release: "5.16"\n', "").replace("SN5600", "QM9700")
    text = text.replace("bluefield-3", "connectx-7")
    text += "    subnet_manager: {hosts: gpu1}\n"
    switches = {cable.b_device for cable in workspace.compile(text).site.cables}
    assert switches == {*(f"l{number}" for number in range(1, 9)), "top"}
