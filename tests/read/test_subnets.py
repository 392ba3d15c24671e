"""Which files are read, how they are grouped, and what other people's files give."""

import random
import re

import pytest

from fabricgen.findings import Severity
from fabricgen.linting.catalog import RULES, example_of
from fabricgen.stages.examining import examine
from tests.support.opensm_files import cured, files_in, lint, places
from tests.support.programs import third_party
from tests.support.workspace import ROOT, run

TRUE_FAULTS = {
    ("ib-default-partition-open", "lab-guide/partitions.conf", 1): (
        "RESEARCH and PRODUCTION reach each other as full members of the default partition"
    ),
    ("ib-no-full-member", "opensm-docs/partitions.conf", 7): (
        "`ALL=limited` comes after `SELF=full`, and demotes the only full member"
    ),
    ("ib-default-partition-open", "opensm-docs/partitions.conf", 24): (
        "the last rule makes every port a full member, which undoes the partitions above it"
    ),
    ("ib-policy-dangling", "opensm-docs/qos-policy-full.conf", 22): (
        "the lexer drops the blank in `vs1 HCA-1`, so the group finds no node"
    ),
    ("ib-qos-off", "vlarb-only/opensm.conf", 2): (
        "the arbitration tables do nothing unless OpenSM is started with --qos"
    ),
}
RED = "red=0x0010, indx0 : 0x21=full, 0x31=full ;\n"
BLUE = "blue=0x0020, indx0 : 0x41=full, 0x51=full ;\n"
DUMP = example_of(RULES["ib-guid-unknown"]).beside["fabric.txt"]


def managers_of(files):
    subnets = lint(files).site.subnets.values()
    return sorted([manager.name for manager in subnet.files.managers] for subnet in subnets)


def test_every_error_and_warning_in_the_corpus_is_a_true_fault():
    folder = third_party("corpus/opensm")

    results = examine([folder, third_party("corpus/ibnetdiscover")])

    found = {
        (f.rule, f.position.file.removeprefix(f"{folder}/"), f.position.line)
        for result in results
        for f in result.findings
        if f.severity is not Severity.INFO
    }
    assert found == set(TRUE_FAULTS)


@pytest.mark.parametrize("kind", ["opensm", "ibnetdiscover"])
def test_each_file_of_the_corpus_is_a_subnet_under_any_name(kind):
    for name, text in files_in(third_party(f"corpus/{kind}")).items():
        compiled = lint({"backup.txt": text})

        assert len(compiled.site.subnets) == (not name.endswith("LICENSE")), name
        assert not [f for f in compiled.findings if f.rule.endswith(("-rejected", "-garbled"))]


@pytest.mark.parametrize("name", ["infiniband", "infiniband-existing"])
def test_rendered_files_give_the_subnet_of_their_intent(name):
    (read, *_), (built,) = (
        examine([ROOT / "rendered" / name]),
        examine([ROOT / f"intent/{name}.yaml"]),
    )

    assert [finding for finding in read.findings if finding.rule.startswith("ib-")] == []
    ours, theirs = (each.site.subnets["compute"].config for each in (read, built))
    assert (ours.keys, ours.lanes, ours.switches) == (theirs.keys, theirs.lanes, theirs.switches)
    assert (ours.managers, set(ours.roots)) == (theirs.managers, set(theirs.roots))
    assert set(ours.partitions) == set(theirs.partitions)


def test_the_largest_rendered_subnet_is_clean():
    assert lint(files_in(ROOT / "rendered/hall", "opensm/**/*")).findings == []


@pytest.mark.parametrize("software", ["nvidia", "ufm"])
@pytest.mark.parametrize("has_m_key", [True, False])
def test_rendered_files_have_the_findings_of_their_intent(workspace, software, has_m_key):
    text = (ROOT / "intent/infiniband.yaml").read_text()
    text = text.replace("software: opensm", f"software: {software}")
    text = text if has_m_key else re.sub(r" +m_key:.*\n", "", text)

    rendered = lint(files_in(workspace.render(text), "[ou][pf]*/**/*"))

    expected = [] if has_m_key else ["ib-keys-default"]
    assert [f.rule for f in workspace.findings(text)] == expected
    assert [f.rule for f in rendered.findings] == expected


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a/opensm.conf": "lmc 0\n", "b/opensm.conf": "lmc 0\n"}, [["a"], ["b"]]),
        ({"sm1/opensm.conf": "lmc 0\n", "sm2/opensm.conf": "sm_priority 9\n"}, [["sm2", "sm1"]]),
        (
            {"fabric1/opensm.conf": "lmc 0\n", "fabric2/opensm.conf": "lmc 0\n"},
            [["fabric1"], ["fabric2"]],
        ),
        ({"a/etc/opensm/partitions.conf": RED, "b/etc/opensm/partitions.conf": RED}, [["a", "b"]]),
        ({"sm1/partitions.conf": RED, "sm2/partitions.conf": BLUE}, [["sm1"], ["sm2"]]),
        (
            {"partitions.conf": RED, "a/opensm.conf": "lmc 0\n", "b/opensm.conf": "lmc 0\n"},
            [["a", "b"]],
        ),
        (
            {"partitions.conf": RED, "partitions.conf.old": RED + BLUE},
            [["partitions.conf.old"], ["site"]],
        ),
    ],
)
def test_managers_share_a_subnet_only_where_something_shows_it(files, expected):
    assert managers_of(files) == expected


def test_files_in_one_folder_go_to_the_manager_that_they_are_named_after():
    files = {
        "east-opensm.conf": "sm_priority 15\n",
        "east-partitions.conf": RED,
        "west-opensm.conf": "sm_priority 14\n",
        "west-partitions.conf": RED.replace("0x31=full", "0x31=limited"),
    }

    assert places(lint(files)) == [("ib-managers-differ", "west-partitions.conf", 1)]


def test_a_standby_without_partitions_is_reported():
    files = {"sm1/opensm.conf": "sm_priority 1\n", "sm1/partitions.conf": RED}

    assert places(lint({**files, "sm2/opensm.conf": "lmc 0\n"})) == [
        ("ib-managers-differ", "sm2/opensm.conf", 1)
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("partitions.conf", "PartitionName=gpu Nodes=gpu[01-04] Default=YES\n"),
        ("partitions.conf", "boot=/dev/sda1\nswap=\n"),
        ("opensm.conf", "start on filesystem\nrespawn\nexec /usr/sbin/opensm\n"),
        ("guid2mkey", "0x0002c9030001e3f1 0x00000000deadbeef\n"),
        ("app.conf", "log_file /var/log/app\ndaemon yes\n"),
        ("style.css", "a:hover { color: red; }\n"),
        ("notes.md", RED),
        ("play.yml", "- hosts: ALL,!spare\n"),
        ("app.env", "PORTS=8080:80\n"),
        ("vendor", "0x15b3\n"),
    ],
)
def test_other_programs_files_are_left_alone(name, text):
    assert lint({name: text}).site.subnets == {}


def test_what_needs_an_absent_file_is_listed_as_skipped():
    (lone,) = lint({"partitions.conf": RED}).skipped
    (with_dump,) = lint({"partitions.conf": RED, "fabric.txt": DUMP}).skipped

    assert "opensm.conf" in lone.reason
    assert "ibnetdiscover" in lone.reason
    assert "ibnetdiscover" not in with_dump.reason


def test_the_rest_of_a_rejected_file_is_still_checked():
    text = "a=0x10 : all ;\nb=0x20, index0 : 0x21=full\nc=0x30 : 0x31=FULL ;\n;\n"

    assert [(rule, line) for rule, _, line in places(lint({"partitions.conf": text}))] == [
        ("ib-partitions-rejected", 1),
        ("ib-flag-unknown", 2),
        ("ib-partitions-rejected", 2),
        ("ib-membership-misread", 3),
        ("ib-partitions-rejected", 4),
    ]


@pytest.mark.parametrize("name", ["partitions.conf", "qos-policy.conf"])
@pytest.mark.parametrize(
    ("encoding", "newline", "cause"),
    [("utf-8", "\r\n", "CRLF"), ("utf-8-sig", "\n", "byte order"), ("utf-16", "\n", "byte order")],
)
def test_how_a_file_was_saved_is_one_finding(name, encoding, newline, cause):
    text = (ROOT / "rendered/infiniband/opensm/compute" / name).read_text()

    (finding,) = lint({name: text.replace("\n", newline).encode(encoding)}).findings

    assert cause in finding.message


@pytest.mark.parametrize(
    "line",
    [
        "m_key=0xdeadbeef",
        "m_key 0xdeadbeefz",
        "sm_key 0xdeadbeefdeadbeefdeadbeef",
        "sa_kye 0xdeadbeef",
        "M-KEY: deadbeef",
        "m_key0xdeadbeef",
        "m_key\n0xdeadbeef",
        "sm_priority 16 # the m_key was 0xdeadbeef",
        "qos TRUE sm_key 0xdeadbeef",
        "routing_engine updn sm_key 0xdeadbeef",
        "sm_key 0xdeadbeef",
    ],
)
@pytest.mark.parametrize("form", ["text", "json", "sarif"])
def test_no_management_key_is_shown(tmp_path, line, form):
    for host, text in (("sm1", "sm_priority 15\n"), ("sm2", f"{line}\n")):
        (tmp_path / host).mkdir()
        (tmp_path / host / "opensm.conf").write_text(text)

    output = run("lint", tmp_path, "--format", form).output

    assert re.search("ib-(option|value|managers|engine)", output)
    assert "deadbeef" not in output


def test_the_fix_of_each_failing_example_cures_it():
    examples = [example_of(rule) for rule in RULES.values() if rule.id.startswith("ib-")]
    fixed = 0
    for example in (each for each in examples if not each.intent):
        (finding,) = lint({**example.beside, example.file: example.fails}).findings
        if finding.fix:
            fixed += 1
            text = cured(example.fails, finding)
            assert lint({**example.beside, example.file: text}).findings == []
    assert fixed > 5


@pytest.mark.parametrize("seed", range(2))
def test_damaged_files_give_findings_at_real_places(seed):
    chance = random.Random(seed)
    sound = files_in(ROOT / "rendered/infiniband-existing", "opensm/**/*")
    sound |= files_in(ROOT / "intent", "infiniband-existing.txt")
    scraps = [b"", b"\0", b"\xff", b"\r", b"\n", b"9" * 5000, *(bytes([c]) for c in b';:,="#- 0')]
    for _ in range(25):
        files = {name: text.encode() for name, text in sound.items()}
        for name in chance.choices(list(files), k=5):
            at, data = chance.randrange(len(files[name])), files[name]
            files[name] = data[:at] + chance.choice(scraps) + data[at + chance.choice((0, 1, 9)) :]

        for finding in lint(files).findings:
            position = finding.position
            assert position.column <= len(position.text) + 1, finding
            if finding.fix:
                assert position.text[position.column - 1 :].startswith(finding.fix.old), finding


@pytest.mark.parametrize(
    ("rules", "interface", "is_too_large"),
    [
        ("Default=0x7fff, ipoib : ALL=full ;", "ib0: {mtu: 4092, dhcp4: true}", True),
        ("Default=0x7fff, ipoib, mtu=5 : ALL=full ;", "ib0: {mtu: 4092, dhcp4: true}", False),
        ("Default=0x7fff, ipoib : ALL=full ;", "ib0: {mtu: 65520, dhcp4: true}", False),
        ("a=0x10, ipoib : ALL=full ;", "ib0.8010: {mtu: 4092, dhcp4: true}", True),
        ("a=0x10, indx0, ipoib : 0x21=full ; # gpu1 mlx5_0", "ib0: {mtu: 2048, dhcp4: true}", True),
    ],
)
def test_an_ipoib_interface_is_held_to_its_partitions_mtu(rules, interface, is_too_large):
    files = {"partitions.conf": rules, "gpu1.yaml": f"network:\n  ethernets:\n    {interface}\n"}

    assert places(lint(files)) == [("mtu-ipoib-partition", "gpu1.yaml", 3)] * is_too_large
