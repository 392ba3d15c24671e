"""Other people's switch configs: every file is read, and every error or warning is a true fault."""

from fnmatch import fnmatch

import pytest

from fabricgen.stages.examining import examine
from tests.support.programs import third_party

UNUSED_CABLE = "cabling-port-unconfigured"
STALE_PORTS = (
    "port-unknown",
    "core-0?.*",
    "swp10-25 are not split, yet their halves are configured",
)
# For each site: the rule, the files, and why it is a fault.
TRUE_FAULTS = {
    "cumulus-reference/dci-l2": [
        ("ip-duplicate", "leaf04.*", "its vlan20 has 192.168.2.101, as leaf03's has"),
    ],
    "cumulus-reference/dci-l3-leaking": [],
    "cumulus-reference/evpn-centralized": [],
    "cumulus-reference/evpn-l2only": [],
    "cumulus-reference/evpn-mh": [
        (UNUSED_CABLE, "[lb]*", "the topology is the MLAG design's, with its peer links"),
    ],
    "cumulus-reference/evpn-symmetric": [
        (
            UNUSED_CABLE,
            "border0?.*",
            "the topology has servers on ports that the borders leave out",
        ),
    ],
    "nvidia-era/2-4-3-200": [],
    "nvidia-era/2-4-5-800-plane1": [],
    "nvidia-era/2-8-5-200": [STALE_PORTS],
    "nvidia-era/2-8-5-200-v1": [
        STALE_PORTS,
        (
            "evpn-duplicate-segment",
            "core-0?.*",
            "bond5s0-3 have the ids of bond1s0-3; later mended",
        ),
    ],
    "nvidia-era/2-8-9-400": [],
    "bluefield-hbn/nvue_build_fnn_dual_stack.yaml": [],
    "bluefield-hbn/nvue_startup.yaml": [],
    "bluefield-hbn/nvue_startup_fnn_with_leaks.yaml": [],
    "lab-guide-snippets": [],
    "lldpq": [],
    "oxidized-sn2010": [],
    "ptm-sample": [],
}


def test_the_list_covers_every_file():
    root = third_party("corpus/nvue")
    files = [str(path.relative_to(root)) for path in root.rglob("*.*") if path.is_file()]

    assert [f for f in files if not any(f.startswith((f"{s}/", s)) for s in TRUE_FAULTS)] == []


@pytest.mark.parametrize("site", TRUE_FAULTS)
@pytest.mark.slow
def test_every_file_is_read_and_only_true_faults_are_found(site):
    results = examine([third_party(f"corpus/nvue/{site}")])
    findings = [finding for result in results for finding in result.findings]
    unread = [each.what for result in results if not result.site for each in result.skipped]
    expected, seen = TRUE_FAULTS[site], set()

    assert [file for file in unread if not file.endswith("/LICENSE")] == []
    assert not any(finding.rule.endswith("-syntax") for finding in findings)
    for finding in (finding for finding in findings if finding.severity != "info"):
        name = finding.position.file.rpartition("/")[2]
        reasons = {each for each in expected if each[0] == finding.rule and fnmatch(name, each[1])}
        assert reasons, finding
        seen |= reasons
    assert seen == set(expected)
