"""One wrong line of an existing fabric gives one finding, on the switch that has it."""

import re

import pytest

from tests.linting.test_planted_faults import fabric
from tests.linting.test_switch_mistakes import lint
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


@pytest.mark.parametrize(
    ("setting", "rule"),
    [
        ("interface swp{} ipv4 address 10.1.0.1/24", "ip-duplicate"),
        ("interface swp{0} ipv4 address 10.1.0.{0}/24", "ip-subnet-overlap"),
        ("interface swp{} bridge domain br_default access 99", "port-vlan-unlisted"),
        ("bridge domain br_default vlan 2{} vni 5", "evpn-duplicate-vni"),
        ("bridge domain br_default vlan 380{}", "system-reserved-vlan"),
    ],
)
def test_a_slip_on_a_range_that_the_backup_has_written_out(setting, rule):
    lines = ["system hostname a", "bridge domain br_default vlan 10", *map(setting.format, "1234")]

    (finding,) = lint(a="; ".join(lines))[0].findings

    assert finding.rule == rule
    assert finding.message.endswith("more like it.")


def test_two_wrong_vlans_are_two_findings():
    ports = (f"interface swp{n} bridge domain br_default access 9{n}" for n in (1, 2))
    compiled, _ = lint(a="; ".join(["system hostname a; bridge domain br_default vlan 10", *ports]))

    assert [finding.rule for finding in compiled.findings] == ["port-vlan-unlisted"] * 2
