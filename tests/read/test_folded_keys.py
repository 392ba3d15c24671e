"""A switch folds like keys into ranges, and every reader unfolds them."""

import json

import pytest
import yaml

from fabricgen.findings import Severity
from fabricgen.nvue.ranges import count_range, expand_ports, expand_range
from fabricgen.nvue.tree import get, nested
from tests.support.workspace import run

HEADING = "# edge: SN4600C, Cumulus Linux 5.16\n"


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("swp61s0-1,swp63s0-1", "swp61s0 swp61s1 swp63s0 swp63s1"),
        ("swp3.100,200", "swp3.100 swp3.200"),
        ("peerlink.4093-4094", "peerlink.4093 peerlink.4094"),
        ("swp3,swp3.10,20-21,swp4,6", "swp3 swp3.10 swp3.20 swp3.21 swp4 swp6"),
        ("swp1s0.10-11,20,bond1.5,7", "swp1s0.10 swp1s0.11 swp1s0.20 bond1.5 bond1.7"),
        ("swp1-2.100", "swp1.100 swp2.100"),
        ("peerlink.4094,swp51-52", "peerlink.4094 swp51 swp52"),
        ("swp1s0,2-3,49", "swp1s0 swp1s2 swp1s3 swp49"),
        ("swp1-2s0,7", "swp1s0 swp2s0 swp7"),
        ("pf0vf0-1,3,p0_if", "pf0vf0 pf0vf1 pf0vf3 p0_if"),
        ("bond08-10,12", "bond08 bond09 bond10 bond12"),
        ("bond-1,3", "bond-1 bond-3"),
        ("10.0.0.1,fe80::1,swp1-2", "10.0.0.1 fe80::1 swp1 swp2"),
    ],
)
def test_a_range_stands_for_its_keys(text, keys):
    assert expand_range(text) == keys.split()
    assert count_range(text) == len(keys.split())


@pytest.mark.parametrize(
    "key", ["10.0.0.1", "10.0.0.1-2", "2001:db8::1", "bond-1-2", "to-leaf1-2", "r1-2a", "vlan7_l3"]
)
def test_what_is_no_range_is_one_key(key):
    assert expand_range(key) == [key]


@pytest.mark.parametrize(
    ("text", "ports"),
    [
        ("swp1s0-1,3", "swp1s0 swp1s1 swp3"),
        ("swp1,swp5.10,20", "swp1 swp5.10 swp20"),
        ("bond08-09", "bond8 bond9"),
    ],
)
def test_in_an_intents_ports_a_bare_number_is_a_cage(text, ports):
    assert expand_ports(text) == ports.split()


def converted(tmp_path, text):
    (tmp_path / "edge").write_text(HEADING + text)
    result = run("convert", tmp_path / "edge", "--to", "yaml")
    return {verb: tree for item in yaml.safe_load(result.stdout) for verb, tree in item.items()}


FORMS = {
    "commands": lambda verb, path: f"nv {verb} {' '.join(path)}\n",
    "yaml": lambda verb, path: yaml.safe_dump([{verb: nested(path, {})}]),
    "json": lambda verb, path: json.dumps([{verb: nested(path, {})}]),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("verb", ["set", "unset"])
@pytest.mark.parametrize(
    ("table", "text", "keys"),
    [
        ("interface", "swp3.10,20", "swp3.10 swp3.20"),
        ("vrf red router bgp neighbor", "swp1-2,swp3.10,20", "swp1 swp2 swp3.10 swp3.20"),
        ("interface bond1 bond member", "swp49,51", "swp49 swp51"),
        ("service dhcp-relay default downstream-interface", "vlan10,20", "vlan10 vlan20"),
        ("service dhcp-relay default server-group a upstream-interface", "swp1-2", "swp1 swp2"),
        ("service dhcp-relay6 default interface upstream", "swp1-2", "swp1 swp2"),
        ("system port-mirror session 1 span source-port", "swp1-2", "swp1 swp2"),
        ("evpn vni", "10,20", "10 20"),
        ("acl a rule 1 match ip tcp source-port", "20-22", "20-22"),
        ("vrf red router bgp peer-group", "pod1-2", "pod1-2"),
        ("vrf", "tenant1-2", "tenant1-2"),
    ],
)
def test_each_table_is_unfolded_in_each_form(tmp_path, form, verb, table, text, keys):
    tree = converted(tmp_path, FORMS[form](verb, (*table.split(), text)))[verb]

    assert list(map(str, get(tree, *table.split()))) == keys.split()


def test_folded_neighbors_are_no_change(tmp_path):
    line = "nv set vrf default router bgp neighbor {} remote-as external\n"
    (tmp_path / "a.nv").write_text(HEADING + line.format("swp1-2"))
    (tmp_path / "b.nv").write_text(HEADING + line.format("swp1") + line.format("swp2"))

    assert run("diff", tmp_path / "a.nv", tmp_path / "b.nv", "--exit-code").exit_code == 0


INTENT = """\
version: 1
name: r
hosts:
  g: {names: "g[1-2]", rails: {count: 1, nic: bluefield-3, speed: 400G}}
fabrics:
  sx: {type: spectrum-x, release: "5.16", platform: SN5600, hosts: g}
overrides:
  - match: "*leaf*"
    nvue:
      interface:
"""


def test_an_override_is_unfolded(workspace):
    out = workspace.render(
        INTENT
        + """\
        swp60.10,20: {type: sub, base-interface: swp60}
      vrf: {default: {router: {bgp: {neighbor: {"swp60.10,20": {remote-as: external}}}}}}
"""
    )

    text = next(out.rglob("*leaf*.nv")).read_text()
    assert "interface swp60.20 base-interface swp60" in text
    assert "neighbor swp60.20 remote-as external" in text


@pytest.mark.parametrize(
    ("key", "one", "other"),
    [
        ("swp1s0,2", "swp2", "swp1s2"),
        ("swp1s0-1,3-4", "swp3", "swp1s3"),
        ("swp60,swp60.10,20", "swp20", "swp60.20"),
        ("bond08-10", "bond8", "bond08"),
    ],
)
def test_an_override_with_two_readings_is_refused(workspace, key, one, other):
    (finding,) = workspace.findings(INTENT + f"        {key}: {{description: x}}\n")

    assert (finding.rule, finding.position.line) == ("intent-invalid-value", 11)
    assert f"`{one}` or `{other}`" in finding.message


@pytest.mark.parametrize("form", ["yaml", "commands"])
@pytest.mark.parametrize(
    "text",
    [
        "nv set system hostname a\0b\n",
        "nv set interface 'swp1\0' description x\n",
        '- set: {interface: {swp1: {description: "a\\0b"}}}\n',
        '- unset: {interface: {"swp1\\0": null}}\n',
    ],
)
def test_a_nul_is_an_error_and_is_not_converted(tmp_path, text, form):
    (tmp_path / "edge").write_text(HEADING + text)

    result = run("convert", tmp_path / "edge", "--to", form)

    assert (result.exit_code, result.stdout) == (1, HEADING)
    assert "edge:2:" in result.stderr
    assert run("lint", tmp_path / "edge").exit_code == 1


def test_a_nul_in_an_override_is_refused(workspace):
    (finding,) = workspace.findings(INTENT + '        swp1s0: {description: "a\\0b"}\n')

    assert (finding.severity, finding.position.line) == (Severity.ERROR, 11)


def test_a_control_character_in_a_comment_does_not_break_the_yaml(tmp_path):
    assert converted(tmp_path, "# a\0b\nnv set system hostname edge\n")["set"]
