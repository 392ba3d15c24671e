"""Plants one fault at a time in OpenSM's files, and expects just its finding, at its line."""

import os
import random
import re
from functools import cache
from typing import NamedTuple

import pytest

from tests.support.opensm_files import cured, files_in, lint, places
from tests.support.programs import third_party
from tests.support.workspace import ROOT

SITES = int(os.environ.get("FABRICGEN_SEEDS", "1"))  # For each fault in each set of files.
RULES, POLICY, OPTIONS, ROOTS = "partitions.conf", "qos-policy", "opensm.conf", "root-guids"
GUID = r"0x[0-9a-f]{16}"


class Plant(NamedTuple):
    rule: str
    file: str
    old: str
    new: str
    only: str = ""  # The sets of files that hold what the rule needs, if not all do.
    lines_on: int = 0  # From the edit to the finding.
    is_fixed: bool = False


PLANTS = [
    Plant("partitions-rejected", RULES, r"(?<=full) ;$", "\n;", lines_on=1),
    Plant("partitions-rejected", RULES, r"(?<=full) ;$", " ;\r"),
    Plant("partitions-rejected", RULES, r" ;(?=.*\n+\w+=0x)", "", is_fixed=True),
    Plant("partitions-rejected", RULES, r"0x(?=\w{8}[0-9]*[a-f]\w*=\w+,)", "", is_fixed=True),
    Plant("partitions-rejected", RULES, r"\bALL=", "all=", is_fixed=True),
    Plant("partitions-rejected", RULES, r"^(\w+=0x\w+), (?=indx0|ipoib)", r"\1,\n"),
    Plant("partitions-rejected", RULES, r" ;$", " ; #" + "x" * 4100),
    Plant("member-lost", RULES, rf"(?<=\d=full), (?={GUID})", " ", is_fixed=True),
    Plant("member-lost", RULES, rf"^ +(?={GUID}=limited,)", "mgid=ff12::1, sl=0, ", "infiniband"),
    Plant("membership-misread", RULES, r"(?<=\w{18}=)full", "FULL", is_fixed=True),
    Plant("membership-misread", RULES, r"(?<=\w{18}=)limited", ""),
    Plant("flag-unknown", RULES, r", indx0", ", index0", is_fixed=True),
    Plant("flag-unknown", RULES, r", ipoib, mtu", ", ipoib mtu", is_fixed=True),
    Plant("flag-unknown", RULES, r"\bipoib\b", "ipoib=0"),
    Plant("pkey-unintended", RULES, r"(?<=^blue=)0x0b1e|(?<=^SHARED=)0x0100", "0x10b1e"),
    Plant("duplicate-pkey", RULES, r"(?<=^PRODUCTION=)0x8002", "0x0001"),
    Plant("code-invalid", RULES, r"mtu=5", "mtu=4096", is_fixed=True),
    Plant("code-invalid", RULES, r"rate=21", "rate=400", is_fixed=True),
    Plant("code-invalid", RULES, r"ipoib ?:", "ipoib, rate=100 :", "esos lab-guide"),
    Plant("group-skipped", RULES, r"mgid=ff12:601b::16", r"\g<0>,mtu=5"),
    Plant("default-partition-open", RULES, r"ALL=limited(?=, ALL_SW)", "ALL=full"),
    Plant("manager-demoted", RULES, r", SELF=full ;", " ;", "infiniband"),
    Plant("no-full-member", RULES, r"^(SHARED.*)=full", r"\1"),
    Plant("membership-conflict", RULES, rf"^( +{GUID})=full,", r"\1=full, \1=limited,"),
    Plant("partition-split", RULES, r"^(storage=0x0009, ipoib, mtu=)5", r"\g<1>4"),
    Plant("guid-unknown", RULES, r"0x02(?=\w{14}=)", "0x03", "infiniband-existing"),
    Plant("guid-unknown", RULES, r"1(?==limited)", "0", "infiniband-existing", is_fixed=True),
    Plant("ipoib-too-fast", RULES, r"(?<=indx0, ipoib, mtu=5, rate=)21", "22", "infiniband"),
    Plant("index-conflict", RULES, r"^( +0x0200000000000311=full,)", r"\1 0x0200000000000111,"),
    Plant("policy-overrules", RULES, r"^(red=.*sl=)1", r"\g<1>2"),
    Plant("setting-ignored", RULES, r"^(red=0x0001, indx0)", r"\1, mtu=5"),
    Plant("policy-rejected", POLICY, r"^( +)sl:", r"\1SL:", is_fixed=True),
    Plant("policy-rejected", POLICY, r"^( +)end-qos-level$", r"\1end-qos-levle"),
    Plant("policy-rejected", POLICY, r"qos-level-name: \w+", r"\g<0>x"),
    Plant("policy-rejected", POLICY, r"^( +)sl: \d", r"\g<0> mtu-limit: 4096", "minimal"),
    Plant("policy-rejected", POLICY, r"qos-levels$", "qos-levels\r"),
    Plant("policy-rejected", POLICY, r"(?<=: )[0-9](?= #)", "16"),
    Plant("value-invalid", POLICY, r"(?<=sl: )[0-9]$", "16"),
    Plant("setting-ignored", POLICY, r"^( +)sl: \d", r"\g<0> path-bits: 1"),
    Plant("policy-shadowed", POLICY, r"^( +)iser, port-num 900 +: 0", r"\1sdp, port-num 900 : 5"),
    Plant("policy-dangling", POLICY, r"(?<=pkey: )0x0001", "0x0001, 0x0777", "infiniband"),
    Plant("option-unknown", OPTIONS, r"^(sm_priority|lmc|subnet_timeout) ", r"\1=", is_fixed=True),
    Plant("option-unknown", OPTIONS, r"^part_enforce", "part_enfroce"),
    Plant("option-unknown", OPTIONS, r"^console off", "sharp_enabled 2", "qnib"),
    Plant("value-invalid", OPTIONS, r"^(qos|sweep_on_trap) TRUE", r"\1 true", is_fixed=True),
    Plant("value-invalid", OPTIONS, r"^sm_priority \d+", "sm_priority 16"),
    Plant("value-invalid", OPTIONS, r"^max_op_vls \d", "max_op_vls 8"),
    Plant("value-invalid", OPTIONS, r"^(qos_sl2vl .*),0$", r"\1"),
    Plant("value-invalid", OPTIONS, r"^(qos_vlarb_low .*):255", r"\1:300"),
    Plant("qos-off", OPTIONS, r"^qos TRUE", "qos FALSE", "infiniband"),
    Plant("file-missing", OPTIONS, r"/partitions.conf", "/tenants.conf", "infiniband"),
    Plant("enforcement-off", OPTIONS, r"^part_enforce both", "part_enforce off", "infiniband"),
    Plant("setting-ignored", OPTIONS, r"^qos_max_vls 0", "qos_max_vls 1", "fasrc"),
    Plant("lane-wraps", OPTIONS, r"^max_op_vls 3", "max_op_vls 2"),
    Plant("sl-dropped", OPTIONS, r"^qos_sl2vl 0,1", "qos_sl2vl 0,15"),
    Plant("lane-starved", OPTIONS, r"^qos_vlarb_low 0:\d+,", "qos_vlarb_low "),
    Plant("lane-maps-differ", OPTIONS, r"^(qos_ca_sl2vl) \(null\)", r"\1 " + "0," * 16, "fasrc"),
    Plant("engine-unknown", OPTIONS, r"^routing_engine \(null\)", "routing_engine ar_updn"),
    Plant("engine-unknown", OPTIONS, r"^routing_engine ar_updn$", "routing_engine ar_updown"),
    Plant("ftree-unfit", OPTIONS, r"^routing_engine \(null\)", "routing_engine ftree"),
    Plant("sl-not-adaptive", OPTIONS, r"^ar_sl_mask 0xFFFF", "ar_sl_mask 0xFF00", "hall"),
    Plant("priority-tie", OPTIONS, r"^sm_priority 14", "sm_priority 15"),
    Plant("managers-differ", OPTIONS, r"^sm_priority 14", r"sm_key 0x1234\n\g<0>"),
    Plant("standby-options", OPTIONS, r"^sm_priority 14", r"lmc 1\n\g<0>"),
    Plant("roots-wrong", ROOTS, rf"^{GUID}.*\n(?={GUID}.*\n\Z)", "", "infiniband"),
    Plant("roots-wrong", ROOTS, r"^0x02000001000002", "0x02000001000001", "infiniband"),
    Plant("roots-wrong", ROOTS, r"^0x02", "0x03", "infiniband infiniband-existing"),
    Plant("roots-wrong", ROOTS, r"^0x", "0y"),
]
RENDERED = ("infiniband", "infiniband-existing")
# An edit to one of two places that should agree also makes them disagree.
SIDE_EFFECTS = {"ib-standby-options", "ib-partition-split", "ib-membership-conflict"}
CORPUS = {
    **{name: f"{name}/*.conf" for name in ("esos", "lab-guide", "qnib", "fasrc")},
    "manual": "opensm-docs/partitions.conf",
    **{name: f"opensm-docs/qos-policy-{name}.conf" for name in ("minimal", "full", "ulps-full")},
}


@cache
def sound(name):
    """A set of files, with the rules that it breaks before anything is planted."""
    if name in CORPUS:
        files = files_in(third_party("corpus/opensm"), CORPUS[name])
    else:
        files = files_in(ROOT / "rendered" / name, "opensm/**/*")
        if name == "infiniband":
            files |= files_in(ROOT / "rendered" / name, "cabling/cables.csv")
        elif name == "infiniband-existing":
            files |= files_in(ROOT / "intent", "infiniband-existing.txt")
    return files, {finding.rule for finding in lint(files).findings}


def sites(plant, seed):
    for name in plant.only.split() or (*RENDERED, *CORPUS):
        found = [
            (name, file, match)
            for file, text in sound(name)[0].items()
            if plant.file in file
            for match in re.finditer(plant.old, text, re.MULTILINE)
            if "#" not in text[: match.start()].rpartition("\n")[2]
        ]
        yield from random.Random(seed).sample(found, min(len(found), SITES))


@pytest.mark.parametrize(
    ("seed", "plant"), list(enumerate(PLANTS)), ids=[f"{p.rule}: {p.new[:24]}" for p in PLANTS]
)
@pytest.mark.slow
def test_a_planted_fault_is_found_at_its_line(seed, plant):
    chosen = list(sites(plant, seed))
    assert chosen
    for name, file, match in chosen:
        (files, before), text = sound(name), match.string
        edited = text[: match.start()] + match.expand(plant.new) + text[match.end() :]
        line = text.count("\n", 0, match.start()) + 1 + plant.lines_on

        compiled = lint({**files, file: edited})

        expected = (f"ib-{plant.rule}", file, line)
        assert expected in places(compiled), (name, compiled.findings)
        new = {finding.rule for finding in compiled.findings} - before
        assert new <= {expected[0], *SIDE_EFFECTS}, (name, compiled.findings)
        if plant.is_fixed:
            finding = compiled.findings[places(compiled).index(expected)]
            assert cured(edited, finding).split() == text.split()


NCCL = "host-groups/storage/etc/nccl.conf"


@pytest.mark.parametrize(
    ("file", "old", "new", "rule"),
    [
        (RULES, "red=0x0001, indx0,", "red=0x0001,", "ib-nccl-pkey"),
        (RULES, r"ipoib, mtu=5, rate=21, ", "", "ib-ipoib-absent"),
        (NCCL, "NCCL_IB_SL=2", "NCCL_IB_PKEY=1\nNCCL_IB_SL=2", "ib-nccl-pkey"),
        (NCCL, "NCCL_IB_SL=2", "NCCL_IB_SL=1", "ib-sl-mismatch"),
        (NCCL, "NCCL_IB_SL=2", "NCCL_COLLNET_ENABLE=1\nNCCL_IB_SL=2", "ib-feature-off"),
    ],
)
def test_a_fault_between_hosts_and_their_subnet_is_found_at_its_line(file, old, new, rule):
    files = files_in(ROOT / "rendered/infiniband")
    name = next(name for name in files if name.endswith(file))
    line = files[name].partition(old)[0].count("\n") + 1

    compiled = lint({**files, name: files[name].replace(old, new)})

    assert places(compiled) == [(rule, name, line)]
