"""Every tree, for every release, against NVIDIA's schema; and both of its forms."""

import subprocess

import pytest
import yaml
from pydantic import ValidationError
from ruamel.yaml import YAML

from fabricgen.nvue.commands import from_commands
from fabricgen.releases import MINORS, Release
from tests.support.strict_walk import assert_valid
from tests.support.workspace import edited, example, spectrum_x

SMALL = "hosts_per_unit: 2; rails_per_leaf: 4"
EVERY_EVPN_FEATURE = edited(
    edited(
        example("evpn-vxlan"),
        "    pools:",
        "    bfd: true\n    roce: {priority: 4, cnp: {dscp: 56, priority: 7}}\n    pools:",
    ),
    "          - {ports: swp48,",
    "          - {ports: swp49s0-2, speed: 25G, trunk: [web, db], bond: true}\n"
    "          - {ports: swp48,",
)
INTENTS = {
    "spectrum-x": example("spectrum-x"),
    "evpn-vxlan": example("evpn-vxlan"),
    "evpn with every feature": EVERY_EVPN_FEATURE,
    "lossy": spectrum_x(f"{SMALL}; roce: {{mode: lossy, priority: 5}}", "gpu[1-2]"),
    "three tiers with tenants": spectrum_x(
        f"{SMALL}; tiers: 3; units_per_pod: 1; max_hosts: 6; bfd: true; weighted_ecmp: true",
        "gpu[1-3]",
        rest="tenants: {red: {id: 1, hosts: gpu1}, blue: {id: 2, hosts: gpu3}}",
    ),
    "profiles on single ports": spectrum_x(
        SMALL,
        "gpu1",
        rest="""
        overrides:
          - {match: compute-leaf-*, ports: swp1s0, roce: {dscp: 34, ecn: {min: 300KB}}}
          - {match: compute-leaf-*, ports: swp1s1, roce: {mode: lossy}}
        lint: {waivers: [{rule: "*", reason: only the syntax matters here}]}
        """,
    ),
}


def with_release(text, minor):
    return text.replace('"5.16"', f'"5.{minor}"').replace('"5.11"', f'"5.{minor}"')


@pytest.mark.parametrize("minor", MINORS)
def test_every_tree_is_valid_and_its_commands_say_the_same(workspace, minor):
    for text in INTENTS.values():
        workspace.lock.unlink(missing_ok=True)
        out = workspace.render(with_release(text, minor))
        for file in (out / "switches").glob("*.yaml"):
            # YAML 1.1, which would turn a bare `on` or MAC into something else.
            (item,) = yaml.load(file.read_text(), yaml.CSafeLoader)
            assert_valid(item["set"], minor)
            commands = file.with_suffix(".nv").read_text()
            assert from_commands(commands, Release(minor)) == item["set"]
        for file in out.glob("breakouts/*.yaml"):
            assert_valid(yaml.load(file.read_text(), yaml.CSafeLoader)[0]["set"], minor)


@pytest.mark.parametrize(
    "tree",
    [
        {"qos": {"roce": {"enable": "on"}}},
        {"interface": {"swp1": {"link": {"mtu": "9000"}}}},
        {"interface": {"swp1": {"link": {"mtu": 10000}}}},
        {"interface": {"swp1": {"ip": {"address": {"10.0.0.1/31": {}}}}}},
    ],
)
def test_the_strict_walk_can_fail(tree):
    with pytest.raises((AssertionError, ValidationError)):
        assert_valid(tree, 16)


def test_awkward_text_survives_bash_and_both_versions_of_yaml(workspace):
    banner = 'It\'s "$HOME" `id` \\n\n# no comment: on\n\tcafé'
    quoted = yaml.safe_dump(banner, default_style='"', width=1000).strip()
    raw = f"overrides: [{{match: spine01, nvue: {{system: {{message: {{pre-login: {quoted}}}}}}}}}]"
    out = workspace.render(example("evpn-vxlan") + raw)

    text = (out / "switches/spine01.yaml").read_text()
    assert yaml.safe_load(text) == YAML(typ="safe").load(text)
    assert workspace.tree("spine01")["system"]["message"]["pre-login"] == banner
    script = 'nv() { [[ $4 != pre-login ]] || printf %s "$5"; }; source "$1"'
    shell = subprocess.run(
        ["bash", "-c", script, "-", out / "switches/spine01.nv"], capture_output=True
    )
    assert shell.stdout.decode() == banner
