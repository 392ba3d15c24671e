import json

import pytest

from tests.support.configs import lint_texts, places
from tests.support.workspace import run

SWITCHES = {
    "leaf1": "nv set interface swp1 link mtu 9000\nnv set interface swp9 bridge domain br_default",
    "spine1": "nv set interface swp2 link mtu 9216",
}
ENDS = [{"node": "spine1", "interface": "swp2"}, {"node": "leaf1", "interface": "swp1"}]
MISMATCH = [("mtu-link-mismatch", "leaf1", 1)]


@pytest.mark.parametrize(
    "cabling",
    [
        'graph G {\n"spine1":"swp2" -- "leaf1":"swp1" [LLDP="match_type=ifname"];\n}',
        '/* a -- b */ graph sim_5.3.0 { LLDP=""\n"fake" [a="]"]\n# c\nLeaf1:swp1--spine1:swp2 }',
        'graph G { "leaf1.example.com":"swp1" -- "spine1":"swp2"; leaf1:eth0 -- oob:swp1 }',
        json.dumps({"content": {"nodes": {}, "links": [ENDS, [ENDS[0], "outbound"]]}}, indent="\t"),
        "a_device,a_port,b_device,b_port\nleaf1,swp1,spine1,swp2\n",
        'Hall 2\nA_Device;a_port;b_device;b_port;speed\n;;;;\n"spine1"; swp2;leaf1;swp1;100g\n',
    ],
)
def test_each_form_gives_the_same_cable(cabling):
    compiled = lint_texts({**SWITCHES, "cables": cabling})

    assert [cable[1:7] for cable in compiled.site.cables] == [
        ("leaf1", "leaf", "swp1", "spine1", "spine", "swp2")
    ]
    assert places(compiled) == MISMATCH


def test_a_31_shows_a_cable():
    texts = {
        "leaf1": SWITCHES["leaf1"] + "\nnv set interface swp1 ipv4 address 10.0.0.0/31",
        "spine1": "nv set interface swp2 ipv4 address 10.0.0.1/31",
    }

    assert places(lint_texts(texts)) == MISMATCH


def test_with_no_cabling_the_summary_says_so():
    compiled = lint_texts(SWITCHES)

    assert compiled.findings == []
    assert any("--cabling" in each.reason for each in compiled.skipped)


@pytest.mark.parametrize(
    "cabling",
    [
        "graph G { leaf1:swp1 -- spine1:swp2\nleaf1:swp3 -> spine1:swp4 }",
        "a_device,a_port,b_device,b_port\nleaf1,swp3\nleaf1,swp1,spine1,swp2",
        "a_device,a_port,b_device,b_port,speed\na,swp1,b,swp1,fast\nleaf1,swp1,spine1,swp2,",
        f'{{"nodes": {{}}, "links": [{json.dumps(ENDS)},\n[{{"node": "a"}}, {{}}]]}}',
    ],
)
def test_a_broken_line_hides_no_other(cabling):
    compiled = lint_texts({**SWITCHES, "cables": cabling})

    assert places(compiled) == [("cabling-syntax", "cables", 2), *MISMATCH]


def test_cabling_can_come_from_elsewhere_and_has_to_be_cabling(tmp_path):
    (tmp_path / "backups").mkdir()
    for name, text in SWITCHES.items():
        (tmp_path / "backups" / name).write_text(text)
    (tmp_path / "plan").write_text("graph G { leaf1:swp1 -- spine1:swp2 }")
    (tmp_path / "notes").write_text("leaf1 is in rack 4")

    assert run("lint", tmp_path / "backups").exit_code == 0
    assert run("lint", tmp_path / "backups", "--cabling", tmp_path / "plan").exit_code == 1
    assert run("lint", tmp_path / "backups", "--cabling", tmp_path / "notes").exit_code == 2
