"""Lint accepts whatever render writes, and diff finds it equal to its intent."""

import pytest

from fabricgen.findings import Severity
from fabricgen.stages.examining import examine
from tests.support.matrix import mixed_intent
from tests.support.workspace import run

ADAPTIVE_RAILS_AND_A_ROCE_FRONTEND = """\
version: 1
name: r
hosts:
  g: {names: "g[1-2]", rails: {count: 1, nic: bluefield-3, speed: 400G}}
fabrics:
  sx: {type: spectrum-x, release: "5.16", platform: SN5600, hosts: g}
  fe:
    type: evpn-vxlan
    release: "5.16"
    roce: {mode: lossless}
    pools: {loopbacks: 10.100.0.0/24, asns: 65100-65199}
    spines: {names: sp1, platform: SN4600C}
    leaves:
      r:
        names: l[1-2]
        platform: SN4600C
        uplinks: {ports: swp57, speed: 100G}
        downlinks: [{hosts: g, ports: swp1, speed: 100G, interfaces: [e0], access: t/n}]
tenants:
  t: {id: 1, networks: {n: {vlan: 100, subnet: 10.1.0.0/24, static: 10.1.0.10-10.1.0.99}}}
"""


def check(workspace, intent):
    own = {finding.rule for finding in workspace.findings(intent)}
    out = workspace.render(intent)
    parts = {
        "the folder": [out],
        "commands": list(out.glob("switches/*.nv")),
        "YAML": list(out.glob("switches/*.yaml")),
        "hosts": list(out.glob("host*")),
    }
    for part, paths in parts.items():
        findings = (finding for result in examine(paths) for finding in result.findings)
        new = [f for f in findings if f.severity is not Severity.INFO and f.rule not in own]
        assert new == [], part
    assert run("diff", out, workspace.intent, "--exit-code").exit_code == 0


@pytest.mark.slow
def test_two_roce_fabrics_keep_their_own_nics_and_switches(workspace):
    check(workspace, ADAPTIVE_RAILS_AND_A_ROCE_FRONTEND)


@pytest.mark.parametrize(
    "more",
    [
        'switches: {banners: {before_login: "Don\'t enter\\n{{ really }}\\n{% or else"}}',
        "overrides: [{match: l1, nvue: {interface: {swp57: {description: uplink}}}}]",
    ],
)
@pytest.mark.slow
def test_the_users_own_text_changes_nothing(workspace, more):
    check(workspace, f"{ADAPTIVE_RAILS_AND_A_ROCE_FRONTEND}{more}\n")


# One of each release, with each kind of fabric among them.
@pytest.mark.parametrize("seed", [30, 31, 32, 13, 14, 55, 46, 37, 28, 29])
@pytest.mark.slow
def test_a_mix_of_features(workspace, seed):
    check(workspace, mixed_intent(seed))


@pytest.mark.slow
@pytest.mark.parametrize("seed", [104, 213], ids=["two planes", "rails under VXLAN"])
def test_mixes_that_a_part_of_the_files_once_misled(workspace, seed):
    check(workspace, mixed_intent(seed))


@pytest.mark.slow
def test_a_speed_that_is_forced_for_an_older_switchs_optics(workspace):
    intent = ADAPTIVE_RAILS_AND_A_ROCE_FRONTEND.replace("SN4600C}", "SN5600}")
    intent = intent.replace("SN4600C", "SN4700").replace("swp57, speed: 100G", "swp31, speed: 400G")

    check(workspace, intent.replace("roce: {mode: lossless}", "cables: {fabric: 100m}"))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(24))
def test_many_mixes(workspace, seed):
    check(workspace, mixed_intent(seed))
