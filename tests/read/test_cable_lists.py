"""Containerlab topologies, and what makes a port's second cable an error."""

import pytest

from tests.support.configs import lint_texts
from tests.support.workspace import run

LAB = """\
name: lab
topology:
  defaults: {kind: nvidia_cumulusvx, image: "vx:${VERSION:=5.16}"}
  groups:
    servers: {kind: linux}
  nodes:
    a: {startup-config: configs/first.cfg}
    b:
      binds: [b/nvue.d:/etc/nvue.d]
    c: {kind: cvx}
    web: {group: servers}
    lan: {kind: bridge}
  links:
"""
CONFIGS = {
    "configs/first.cfg": "nv set system hostname leaf1\nnv set interface swp1-2 link mtu 1500\n",
    "b/nvue.d/startup.yaml": "- set: {system: {hostname: spine1}, interface: {swp1-2: {}}}\n",
}


def cables(compiled):
    ends = (((c.a_device, c.a_port), (c.b_device, c.b_port)) for c in compiled.site.cables)
    return [" ".join(sorted(map(":".join, pair))) for pair in ends]


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("endpoints: [a:swp1, b:swp2]", ["leaf1:swp1 spine1:swp2"]),
        ("endpoints: [a:eth1, c:swp2]", ["c:swp2 leaf1:swp1"]),
        ("endpoints: [a:eth2, web:eth1]", ["leaf1:swp2 web:eth1"]),
        ("endpoints: [a:swp1, c:eth2]", ["c:eth2 leaf1:swp1"]),
        (
            "{type: veth, endpoints: [{node: a, interface: swp1}, {node: c, interface: swp3}]}",
            ["c:swp3 leaf1:swp1"],
        ),
        ("endpoints: [a:swp1, host:a-swp1]", []),
        ("endpoints: [a:swp1, macvlan:eno1]", []),
        ("endpoints: [a:swp1, mgmt-net:a-swp1]", []),
        ("endpoints: [a:swp1, lan:swp1]", []),
        ("{type: host, endpoint: {node: a, interface: swp1}, host-interface: x}", []),
    ],
)
def test_each_form_of_link(link, expected):
    compiled = lint_texts({**CONFIGS, "lab.clab.yml": f"{LAB}    - {link}\n"})

    assert cables(compiled) == expected
    assert not [each for each in compiled.findings if each.rule == "cabling-syntax"]


@pytest.mark.parametrize("link", ["[a:swp1]", "[a, b]", "[a:swp1, nobody:swp1]"])
def test_a_broken_link_is_reported_at_its_line(link):
    (finding,) = lint_texts({"lab.clab.yml": f"{LAB}    - endpoints: {link}\n"}).findings

    assert (finding.rule, finding.position.line) == ("cabling-syntax", 14)


def test_commands_inside_a_topology_do_not_make_it_a_switch():
    inline = "        nv set interface swp1 link mtu 9000\n" * 20
    lab = LAB.replace("    c: {kind: cvx}\n", f"    c:\n      startup-config: |\n{inline}")
    compiled = lint_texts({"lab.clab.yml": f"{lab}    - endpoints: [a:swp1, c:swp1]\n"})

    assert (cables(compiled), compiled.site.switches) == (["a:swp1 c:swp1"], {})
    assert any("configs inside" in each.what for each in compiled.skipped)


@pytest.mark.parametrize("arguments", [["."], ["configs", "b", "--cabling", "lab.clab.yml"]])
def test_a_topology_finds_the_two_ends_of_a_link(tmp_path, monkeypatch, arguments):
    files = {**CONFIGS, "lab.clab.yml": f"{LAB}    - endpoints: [a:eth1, b:eth1]\n"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)

    assert "mtu-link-mismatch: leaf1 swp1 has MTU 1500" in run("lint", *arguments).stdout


def graph(*edges):
    return "graph G {\n" + "".join(f"{edge}\n" for edge in edges) + "}\n"


def test_neither_of_two_lists_is_believed_where_they_disagree():
    same = "a:swp2 -- b:swp2"
    lists = {"a.dot": graph(same, "a:swp1 -- b:swp1"), "b.dot": graph(same, "a:swp1 -- b:swp3")}
    compiled = lint_texts(lists)

    assert [(f.rule, f.severity) for f in compiled.findings] == [("cabling-port-reused", "warning")]
    assert cables(compiled) == ["a:swp2 b:swp2"]


@pytest.mark.parametrize(
    ("end", "is_error"),
    [
        ("b:swp1", True),
        ("web:eth1", True),
        ("TBD:swp0", False),
        ("internet:uplink", False),
        ("web:bond0", False),
        ('b:"swp1-2"', False),
    ],
)
def test_only_a_real_port_cannot_have_two_cables(end, is_error):
    compiled = lint_texts({"a.dot": graph(f"a:swp1 -- {end}", f"a:swp2 -- {end}")})

    assert compiled.has_errors == is_error


def test_a_simulations_stub_is_no_device():
    text = graph('"stub" [function="fake"]', "a:swp1 -- b:swp1", "a:swp2 -- stub:swp1")

    assert cables(lint_texts({"a.dot": text})) == ["a:swp1 b:swp1"]
