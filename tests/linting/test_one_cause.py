"""One wrong line of an existing fabric gives one finding, on the switch that has it."""

import re

import pytest

from tests.linting.test_planted_faults import fabric
from tests.support.configs import lint_texts, places


def value_of(texts, file, setting):
    return re.search(rf"{setting} (\S+)", texts[file])[1]


@pytest.mark.parametrize(
    ("file", "setting", "donor", "its_setting"),
    [
        ("border1.nv", "nve vxlan source address", "leaf1.nv", None),
        ("border2.nv", "nve vxlan source address", "border1.nv", None),
        ("leaf2.nv", "interface lo ipv4 address", "border1.nv", None),
        ("spine1.nv", "interface swp4 ipv4 address", "spine2.nv", "interface lo ipv4 address"),
        ("leaf1.nv", "mlag shared-address", "border1.nv", None),
        ("leaf2.nv", "mlag shared-address", "border1.nv", None),
        ("leaf1.nv", "mlag mac-address", "border1.nv", None),
        ("leaf2.nv", "mlag mac-address", "border1.nv", None),
    ],
)
def test_a_value_that_was_copied_from_another_switch(file, setting, donor, its_setting):
    texts, known = fabric("evpn-border")
    old, new = value_of(texts, file, setting), value_of(texts, donor, its_setting or setting)
    planted = texts[file].replace(f"{setting} {old}", f"{setting} {new}")
    line = planted.count("\n", 0, planted.index(f"{setting} {new}")) + 1

    found = [p[1:] for p in places(lint_texts({**texts, file: planted})) if p[:2] not in known]

    assert found == [(file, line)]


@pytest.mark.parametrize("file", ["leaf1.nv", "leaf2.nv"])
@pytest.mark.parametrize("setting", ["mlag shared-address", "vlan 120 vni"])
def test_a_line_that_one_leaf_of_a_pair_lacks(file, setting):
    texts, known = fabric("evpn-border")
    planted = re.sub(rf".*{setting} .*", "", texts[file])

    found = [p[1] for p in places(lint_texts({**texts, file: planted})) if p[:2] not in known]

    assert found == [file]


def test_two_vteps_that_disagree_about_a_target():
    texts, known = fabric("evpn-border")
    planted = texts["leaf2.nv"].replace("route-target both 1:10110", "route-target both 1:10117")

    findings = lint_texts({**texts, "leaf2.nv": planted}).findings
    new = [f for f in findings if (f.rule, f.position.file) not in known]

    assert [(f.rule, f.devices) for f in new] == [("evpn-target-unimported", ("leaf1", "leaf2"))]
