from collections import Counter

import pytest

from fabricgen.opensm.ibnetdiscover import is_dump, parse_dump
from tests.support.programs import third_party
from tests.support.workspace import edited, example

RECORDS = """\
ibwarn: [311] _do_madrpc: recv failed
switchguid=0x1001(1001)
Switch	36 "S-0000000000001001"		# "leaf1" enhanced port 0 lid 1 lmc 0
[2][ext 6]	"H-0000000000000020"[1](21) 		# "h2 mlx5_0" lid 102 2xHDR

caguid=0x20
Ca	2 "H-0000000000000020"		# "h2 mlx5_0"
[1](21) 	"S-0000000000001001"[2]		# lid 102 lmc 0 "leaf1" lid 1 2xHDR
"""


@pytest.mark.parametrize(
    ("file", "switches", "adapters", "aggregation_nodes", "speeds"),
    [
        ("topograph/example.out", 40, 582, 40, {400_000: 1114}),
        ("topograph/example-bad.out", 0, 1, 0, {}),
        ("ports-format/test.out", 4, 3, 0, {100_000: 4}),
        ("ports-format/test2.out", 5, 2, 1, {200_000: 3}),
        ("ibsim/net.2sw2path4hca", 2, 4, 0, {None: 6}),
    ],
)
def test_other_peoples_dumps(file, switches, adapters, aggregation_nodes, speeds):
    text = third_party(f"corpus/ibnetdiscover/{file}").read_text()
    dump = parse_dump(text)

    assert is_dump(text)
    assert dump.problems == []
    assert Counter(node.kind for node in dump.nodes) == Counter(switch=switches, adapter=adapters)
    assert sum(node.is_aggregation_node for node in dump.nodes) == aggregation_nodes
    assert Counter(link.speed for link in dump.links) == speeds


def test_a_link_is_listed_once_with_its_ports_and_lines():
    ((leaf, host, speed, line),) = parse_dump(RECORDS).links

    assert (leaf.node.guid, leaf.number, leaf.guid, speed, line) == (0x1001, 2, None, 100_000, 4)
    assert (host.node.guid, host.guid, host.node.line, host.line) == (0x20, 0x21, 7, 8)


def test_a_description_cannot_pass_for_another_field():
    odd = """x" lid 1 4xSDR' - 'y"""
    ((_, host, speed, _),) = parse_dump(RECORDS.replace("h2 mlx5_0", odd)).links
    assert (host.node.description, speed) == (odd, 100_000)

    rows = parse_dump(f"CA 4 1 0x21 4x EDR - SW 1 2 0x1001 ( '{odd}' - 'leaf1' )")
    assert [node.description for node in rows.nodes] == [odd, "leaf1"]


@pytest.mark.parametrize(
    ("text", "line", "problem"),
    [
        (RECORDS.partition("caguid")[0], 4, "does not have"),
        (RECORDS[:-60], 8, "cut short"),
        (edited(RECORDS, "\n[1](21)", "\n[1](22)"), 4, "another GUID"),
        (RECORDS * 2, 11, "already on line 3"),
        ('[1] "S-1"[2]\n' + RECORDS, 1, "no node"),
    ],
)
def test_damage_is_a_problem_at_its_line(text, line, problem):
    first = parse_dump(text).problems[0]

    assert (first.line, problem in first.message) == (line, True)


@pytest.mark.parametrize("text", ["", "device,rail,guid\n", example("infiniband")])
def test_other_files_are_no_dumps(text):
    assert not is_dump(text)
