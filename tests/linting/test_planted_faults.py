"""Single faults, planted by editing text, in NVIDIA's fabrics and in our own output.

FABRICGEN_PLANTINGS=N tries each kind of fault in N places, not one.
"""

import os
import random
import re
from functools import cache
from pathlib import Path

import pytest

from tests.support.configs import lint_texts, places, rendered_texts, texts_of
from tests.support.programs import third_party
from tests.support.workspace import example, spectrum_x

PLANTINGS = int(os.environ.get("FABRICGEN_PLANTINGS", "1"))
UPLINK = r"swp(?:3[3-9]|[4-6]\d)s\d"
RAILS = spectrum_x("hosts_per_unit: 4; rails_per_leaf: 2; max_hosts: 4", "gpu[1-4]")
DEFAULT_BGP = "vrf default router bgp"

# For each fabric: the files to edit, a pattern whose group is replaced, its replacement, the rule.
# `{}` in a replacement stands for the text that it replaces.
FAULTS = {
    "spectrum-x": [
        ("leaf", rf"{UPLINK} link mtu (9216)", "4200", "mtu-link-mismatch"),
        ("spine", r"link speed (400G)", "200G", "port-speed-mismatch"),
        ("", r"qos roce mode (lossless)", "lossy", "pfc-mode-mismatch"),
        (
            "",
            r"(nv set qos roce state)",
            "nv set qos pfc default-global switch-priority 4\n{}",
            "pfc-priority-mismatch",
        ),
        ("", r"min-threshold (150000)", "9000000", "ecn-thresholds-inverted"),
        ("leaf", rf"{UPLINK} router adaptive-routing state (enabled)", "disabled", "ar-partial"),
        ("", r"fabric remote-as (external)", "internal", "bgp-asn-mismatch"),
        ("spine", r"link state (up)", "down", "port-down"),
        ("", r"neighbor \S+ peer-group (fabric)", "fabrik", "nvue-undefined-name"),
        ("", r"qos roce (state enabled)", "enable on", "nvue-unknown-key"),
        ("", r"link mtu (9216)", "92160", "nvue-invalid-value"),
    ],
    "spectrum-x, uncabled": [
        ("", r"link mtu (9216)", "9000", "mtu-odd-switch"),
        ("", r"qos roce mode (lossless)", "lossy", "pfc-odd-switch"),
        (
            "",
            r"(nv set qos roce state)",
            "nv set qos pfc default-global switch-priority 4\n{}",
            "pfc-odd-switch",
        ),
        ("leaf", rf"{UPLINK} link speed (400G)", "200G", "cabling-uplinks-unequal"),
    ],
    "evpn-vxlan": [
        ("leaf", r"from-evpn route-target (1:10000)", "1:10001", "evpn-target-unexported"),
        ("leaf", r"to-evpn route-target (1:10000)", "1:10001", "evpn-target-unimported"),
        ("leaf0[34]", r"to-evpn route-target (2:20000)", "1:10000", "evpn-tenants-joined"),
        ("leaf", r"fabric address-family l2vpn-evpn enable (on)", "off", "bgp-family-mismatch"),
    ],
    "evpn-border": [
        (
            "leaf|border",
            rf"{DEFAULT_BGP} neighbor (10.20.0.\d+) type",
            "10.20.0.99",
            "bgp-neighbor-unowned",
        ),
        ("leaf", r"mlag backup (\S+)", "10.20.0.99", "mlag-wrong-backup"),
        ("spine", r"swp\d+ router ospf state (enabled)", "disabled", "bgp-no-session"),
    ],
    "cumulus-reference/evpn-symmetric": [
        ("leaf", r"vni:\s+'?(4001)'?", "4009", "evpn-vni-mismatch|mlag-pair-mismatch"),
        (
            "leaf",
            r"peer-group:\n(?:.*\n){1,8}? +l2vpn-evpn:\s+enable: (on)",
            "off",
            "bgp-family-mismatch",
        ),
        ("spine", r"remote-as: (external)", "65999", "bgp-asn-mismatch"),
        ("leaf", r"mtu: (9000)", "1500", "mtu-odd-switch|mlag-bond-mismatch"),
        ("leaf", r"vrf: (RED)", "READ", "nvue-undefined-name"),
        ("leaf", r"access: (10)", "20", "mlag-bond-mismatch"),
        ("leaf", r"mac-address: 00:00:00:00:00:(10)", "99", "ip-vrr-mac-differs"),
        ("spine", r"autonomous-system: (\d+)", "65177", "bgp-spine-asn-differs"),
    ],
    "cumulus-reference/evpn-mh": [
        ("leaf", r"local-id: (\d)", "77", "evpn-segment-mismatch"),
        ("leaf", r"multihoming:\s+enable: (on)", "off", "evpn-multihoming-partial"),
    ],
    "cumulus-reference/dci-l2": [
        ("^leaf", r"from-evpn:\s+route-target:\s+(65\d+):4001", "65999", "evpn-target-unexported"),
        ("spine", r"(autonomous-system):", "autonomus-system", "nvue-unknown-key"),
    ],
    "nvidia-era/2-4-5-800-plane1": [
        ("gl", r"qos roce mode (lossless)", "lossy", "pfc-odd-switch"),
        ("gl", r"vlan 900 vni (245900)", "245901", "evpn-vni-mismatch"),
        ("gl", r"roce-lossless memory-percent (90)", "95", "qos-shares-exceed"),
        (
            "gl",
            r"(10.1.1.5 peer-group overlay\n.*)",
            "10.1.1.55 peer-group overlay",
            "bgp-neighbor-unowned",
        ),
    ],
}


@cache
def fabric(name):
    if "/" in name:
        texts = texts_of(*sorted(third_party(f"corpus/nvue/{name}").iterdir()))
    else:
        wanted = (".nv",) if "uncabled" in name else (".nv", "cables.csv")
        files = rendered_texts(RAILS if "spectrum-x" in name else example(name))
        texts = {
            Path(path).name: text
            for path, text in files.items()
            if path.endswith(wanted) and not path.startswith("factory")
        }
    return texts, {(rule, file) for rule, file, _ in places(lint_texts(texts))}


@pytest.mark.parametrize(
    ("name", "files", "pattern", "replacement", "rules"),
    [(name, *fault) for name, faults in FAULTS.items() for fault in faults],
)
@pytest.mark.slow
def test_the_fault_is_found_at_its_line(name, files, pattern, replacement, rules):
    texts, known = fabric(name)
    spots = [
        (file, found)
        for file, text in texts.items()
        if re.search(files, file)
        for found in re.finditer(pattern, text)
    ]
    assert spots

    for file, found in random.Random(pattern).sample(spots, min(PLANTINGS, len(spots))):
        text, (start, end) = texts[file], found.span(1)
        planted = text[:start] + replacement.format(found[1]) + text[end:]
        line = text.count("\n", 0, start) + 1
        new = [p for p in places(lint_texts({**texts, file: planted})) if p[:2] not in known]

        assert [place[1:] for place in new] == [(file, line)], new
        assert re.fullmatch(rules, new[0][0])


def test_with_no_majority_the_finding_names_both_sides():
    texts, _ = fabric("evpn-border")
    planted = re.sub(r"shared-address \S+", "shared-address 10.20.0.99", texts["leaf2.nv"])
    (finding,) = lint_texts({**texts, "leaf2.nv": planted}).findings

    assert (finding.rule, finding.devices) == ("mlag-pair-mismatch", ("leaf1", "leaf2"))
    assert "shared-address" in finding.position.text
