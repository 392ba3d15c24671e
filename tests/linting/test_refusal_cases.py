"""Reported mistakes that one switch's config shows, each with one finding at the line to change."""

from pathlib import Path

import pytest

from fabricgen.stages.examining import examine
from tests.support.programs import third_party

CASES = {
    "mlag-no-shared-address": ["error mlag-no-shared-address leaf01.nv:17"],
    "mlag-no-shared-address-fixed": [],
    "peerlink-session": ["error bgp-asn-mismatch ma.nv:13"],
    "neighbor-no-such-port": ["warning nvue-undefined-interface ra.nv:13"],
    "mlag-backup-self": ["warning mlag-backup-self la:8"],
    "reflector-on-ebgp": ["error bgp-reflector-external spine01.nv:28"],
    "reflector-on-ebgp-fixed": [],
    "wide-route-target": [f"error evpn-target-invalid leaf0{n}.nv:22" for n in (1, 2)],
    "wide-route-target-fixed": [],
    "undefined-acl": ["error nvue-undefined-name s.yaml:10"],
    "two-bridges": ["error port-two-masters leaf1.nv:5"],
    "port-in-vrf-and-bridge": ["warning port-member-routed leaf01.nv:8"],
    "port-in-vrf-and-bridge-fixed": [],
}


@pytest.mark.parametrize("folder", CASES)
def test_a_case_gives_its_findings_and_no_others(folder):
    (compiled,) = examine([third_party(f"cases/lint/{folder}")])

    assert [
        f"{f.severity} {f.rule} {Path(f.position.file).name}:{f.position.line}"
        for f in compiled.findings
        if f.severity != "info"
    ] == CASES[folder]
