"""Links that trained below their like are found in each form of dump, and designs are not."""

import pytest

from tests.support.opensm_files import lint

GIGABITS = {"SDR": 2.5, "FDR": 14.0625, "EDR": 25.78125, "HDR": 53.125, "NDR": 106.25}
OLD_ADAPTER = 0x1013


def fabric(changes=None, more=(), ports=40):
    """Two leaves with four hosts each, and two spines. A link is (lower, port, upper, port)."""
    links = {
        (f"gpu{leaf}{n} mlx5_0", 1, f"leaf{leaf}", 2 * n - 1): "4xHDR"
        for leaf in (1, 2)
        for n in (1, 2, 3, 4)
    }
    links |= {
        (f"leaf{a}", 19 + 2 * b, f"spine{b}", 2 * a - 1): "4xHDR" for a in (1, 2) for b in (1, 2)
    }
    for words, mode in (changes or {}).items():
        links |= {
            link: mode
            for link in links
            if set(words.split()) <= set(f"{link[0]} {link[2]}".split())
        }
    links |= dict(more)
    names = dict.fromkeys(name for link in links for name in link[::2])
    nodes = {name: (lid, " " not in name) for lid, name in enumerate(names, 1)}
    ends = [(*link, mode) for link, mode in links.items()]
    return nodes, [*ends, *((b, q, a, p, mode) for a, p, b, q, mode in ends)], ports


def records(nodes, ends, ports, old=()):
    lines = []
    for name, (lid, is_switch) in nodes.items():
        model = 0xD2F0 if is_switch else OLD_ADAPTER if name.split()[0] in old else 0x101B
        head = f"Switch {ports}" if is_switch else "Ca 1"
        lines += [f"devid={model:#x}", f'{head} "S-{lid:x}00" # "{name}"']
        lines += [
            f'[{p}]{"" if is_switch else f"({lid:x}01)"} "S-{nodes[b][0]:x}00"[{q}] # "{b}" {mode}'
            for a, p, b, q, mode in ends
            if a == name
        ]
    return "\n".join(lines)


def rows(nodes, ends, ports):
    def end(name, port):
        return f"{'SW' if nodes[name][1] else 'CA'} {nodes[name][0]} {port} 0x{nodes[name][0]:x}01"

    lines = [
        f"{end(a, p)} {m[:2]} {m[2:]} - {end(b, q)} ( '{a}' - '{b}' )" for a, p, b, q, m in ends
    ]
    return "\n".join(lines + [f"{end(a, ports)} 4x SDR '{a}'" for a in nodes if nodes[a][1]])


def linkinfo(nodes, ends, ports, by_line=False):
    lines = []
    for name, (lid, is_switch) in nodes.items():
        guid = f"{lid << 8 | 1:#018x}"
        lines += [] if by_line else [f"Switch: {guid} {name}:" if is_switch else f"CA: {name}:"]
        start = f'{guid} "   {name}"' if by_line else "" if is_switch else guid
        lines += [
            f"{start}  {lid}  {p}[  ] ==( {m[0]}X  {GIGABITS[m[2:]]} Gbps Active/  LinkUp)==>"
            f'  {nodes[b][0]}  {q}[  ] "{b}" ( )'
            for a, p, b, q, m in ends
            if a == name
        ]
        down = f'{start}  {lid}  {ports}[  ] ==(    Down/ Polling)==>     [  ] "" ( )'
        lines += [down] if is_switch else []
    return "\n".join(lines)


def linkinfo_lines(*given):
    return linkinfo(*given, by_line=True)


def blamed(text):
    compiled = lint({"fabric.txt": text})
    assert compiled.site.cables
    assert {finding.rule for finding in compiled.findings} <= {"ib-link-degraded"}
    return sorted(" ".join(finding.devices) for finding in compiled.findings)


def host(name, port, mode):
    return (name, 1, "leaf1", port), mode


FORMS = pytest.mark.parametrize("form", [records, rows, linkinfo, linkinfo_lines])
DEGRADED = [
    *((fabric({"gpu12": mode}), ["gpu12 leaf1"]) for mode in ("1xHDR", "2xHDR", "4xEDR", "4xSDR")),
    *((fabric({"leaf2 spine1": mode}), ["leaf2 spine1"]) for mode in ("2xHDR", "4xEDR")),
    (fabric({"gpu11": "1xSDR", "gpu12": "1xSDR"}), ["gpu11 leaf1", "gpu12 leaf1"]),
    (fabric({"gpu12": "2xHDR"}, ports=81), ["gpu12 leaf1"]),
    (fabric(more=[host("login mlx5_0", 12, "1xHDR")]), ["leaf1 login"]),
    (fabric(more=[(("leaf1", 30, "spine1", 30), "4xEDR")]), ["leaf1 spine1"]),
]
DESIGNS = {
    "even": fabric(),
    "slower hosts": fabric({"mlx5_0": "4xEDR"}),
    "slower uplinks": fabric({"spine1": "4xEDR", "spine2": "4xEDR"}),
    "an older spine": fabric({"spine2": "4xEDR"}),
    "an older leaf": fabric({"leaf2": "4xFDR"}),
    "a lone server": fabric(more=[host("nfs1 mlx5_0", 12, "4xEDR")]),
    "a second card": fabric(more=[host(f"gpu1{n} mlx5_4", 10 + 2 * n, "4xEDR") for n in (1, 2)]),
    "a splitter": fabric(more=[host(f"gpu1{n} mlx5_0", 6 + n, "2xHDR") for n in (5, 6)]),
    "half a splitter": fabric(more=[host("gpu15 mlx5_0", 12, "2xHDR")], ports=81),
    "SHARP": fabric(more=[host("Mellanox Technologies Aggregation Node", 39, "1xSDR")]),
}


@FORMS
@pytest.mark.parametrize(("given", "expected"), DEGRADED)
def test_a_degraded_link_is_one_finding_on_its_two_devices(form, given, expected):
    assert blamed(form(*given)) == expected


@FORMS
@pytest.mark.parametrize("design", DESIGNS)
def test_what_is_slower_by_design_is_clean(form, design):
    assert blamed(form(*DESIGNS[design])) == []


def test_an_older_model_among_like_hosts_is_clean():
    assert blamed(records(*fabric({"gpu12": "4xEDR"}), old=["gpu12"])) == []


def test_the_links_of_one_switch_are_enough():
    text = linkinfo(*fabric({"gpu12": "4xEDR"}))

    excerpt = "Switch" + text.split("\nSwitch")[1].partition("\nCA")[0]

    assert blamed(excerpt) == ["gpu12 leaf1"]


def test_a_subnet_that_is_saved_in_two_forms_is_judged_once():
    given = fabric({"gpu12": "1xHDR"})

    compiled = lint({"ports.txt": rows(*given), "links.txt": linkinfo(*given)})

    assert (len(compiled.site.subnets), len(compiled.findings)) == (1, 1)


def test_a_link_too_degraded_for_ipoib_is_one_finding_that_names_the_link():
    files = {"fabric.txt": rows(*fabric({"gpu12": "1xSDR"}))}

    (finding,) = lint({**files, "partitions.conf": "Default=0x7fff, ipoib : ALL=full ;"}).findings

    assert finding.rule == "ib-ipoib-too-fast"
    assert "cable of `gpu12 mlx5_0`" in finding.hint
