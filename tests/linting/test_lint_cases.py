"""Mistakes that people have reported, and sound files that were taken for mistakes."""

from pathlib import Path

import pytest

from fabricgen.stages.examining import examine
from tests.support.programs import third_party

# Every other folder is clean.
FAULTY = {
    "anycast-svi-advertised": ["error ip-duplicate leaf02.nv:23"],
    "default-sl": ["warning ib-policy-overrules partitions.conf:1"],
    "hca-count-differs": ["warning host-hca-count gpu02/etc/nccl.conf:2"],
    "hca-unreachable": ["warning host-hca-unreachable node01/etc/nccl.conf:1"],
    "ib-degraded-link": ["warning ib-link-degraded fabric.txt:12"],
    "ib-virtual-functions": ["warning ib-feature-off opensm.conf:1"],
    "ipoib-mtu-code": ["warning mtu-ipoib-partition gpu01/etc/netplan/60-ib.yaml:6"],
    "job-script-nccl": ["warning qos-dscp-as-tos train.sh:2"],
    "mlag-backup-self": ["warning mlag-backup-self la:8"],
    "mlag-no-shared-address": ["error mlag-no-shared-address leaf01.nv:17"],
    "nccl-picks-loopback": ["warning host-socket-loopback gpu01/etc/nccl.conf:2"],
    "nccl-tc-unset": [
        "warning qos-gin-unmarked gpu01/etc/nccl.conf:1",
        "warning qos-gin-unmarked gpu02/etc/nccl.conf:1",
    ],
    "nccl-variants-merged": ["warning qos-dscp-as-tos profiles/small:1"],
    "neighbor-no-such-port": ["warning nvue-undefined-interface ra.nv:13"],
    "nobody-runs-roce": ["warning pfc-mode-mismatch leaf01.nv:2"],
    "one-prefix-two-subnets": ["warning ib-prefix-shared storage/opensm.conf:3"],
    "opensm-no-guid": ["warning ib-manager-port sm01/etc/opensm/opensm.conf:1"],
    "peerlink-session": ["error bgp-asn-mismatch ma.nv:13"],
    "port-in-vrf-and-bridge": ["warning port-member-routed leaf01.nv:8"],
    "reflector-on-ebgp": ["error bgp-reflector-external spine01.nv:28"],
    "standby-unpaired": ["warning ib-standby-options opensm-standby.conf:2"],
    "switch-lacks-roce": [
        "error pfc-mode-mismatch leaf01.nv:2",
        "error bgp-asn-mismatch leaf01.nv:5",
        "warning nvue-syntax leaf01.nv:18",
        "error pfc-mode-mismatch leaf02.nv:2",
        "error bgp-asn-mismatch leaf02.nv:5",
        "warning nvue-syntax leaf02.nv:18",
        "error pfc-mode-mismatch spine01.nv:2",
        "warning nvue-syntax spine01.nv:19",
    ],
    "two-bridges": ["error port-two-masters leaf1.nv:5"],
    "ucx-only-tos": [
        "warning qos-nccl-unmarked gpu01/etc/ucx/ucx.conf:1",
        "warning qos-nccl-unmarked gpu02/etc/ucx/ucx.conf:1",
    ],
    "undefined-acl": ["error nvue-undefined-name s.yaml:10"],
    "unread-line-cascade": ["warning nvue-syntax la:8"],
    "wide-route-target": [
        "error evpn-target-invalid leaf01.nv:22",
        "error evpn-target-invalid leaf02.nv:22",
    ],
}


def findings_in(folder):
    return [
        f"{f.severity} {f.rule} {Path(f.position.file).relative_to(folder)}:{f.position.line}"
        for compiled in examine([folder])
        for f in compiled.findings
        if f.severity != "info"
    ]


@pytest.mark.parametrize("name", FAULTY)
def test_a_case_gives_its_findings_and_no_others(name):
    assert findings_in(third_party(f"cases/lint/{name}")) == FAULTY[name]


def test_the_other_cases_are_clean():
    others = [each for each in third_party("cases/lint").iterdir() if each.name not in FAULTY]

    assert len(others) > len(FAULTY)
    assert {each.name: found for each in others if (found := findings_in(each))} == {}
