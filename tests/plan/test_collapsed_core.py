"""A fabric with no spines, and links within a pair."""

import pytest

from tests.support.border import below, settings
from tests.support.collapsed import INTERLINKS, MLAG, SPINES, SURVIVES, core, in_fabric, in_group
from tests.support.workspace import run, slow_but

IBGP, ROCE = in_fabric("routing: ibgp"), in_fabric("roce: {}")
NO_OSPF = "swp31-32}", "swp31-32, ospf: false}  # <-"
KINDS = {
    "evpn": (),
    "evpn-ibgp": (IBGP, ROCE),
    "evpn-roce": (ROCE, in_fabric("bfd: true"), in_fabric("weighted_ecmp: true")),
    "evpn-ibgp-alone": (IBGP, NO_OSPF, in_fabric("bfd: true")),
    "mlag-ibgp-alone": (MLAG, IBGP, in_group("interlinks: {ports: swp30, ospf: false}")),
    "mlag": (MLAG, ROCE),
    "mlag-ibgp": (MLAG, IBGP),
    "mlag-interlinks": (MLAG, in_group("interlinks: {ports: swp30}")),
    "spines": SPINES,
    "spines-ibgp": (*SPINES, IBGP),
}


def tracked(switch):
    return {line.split()[1] for line in settings(switch) if "multihoming uplink" in line}


@pytest.mark.parametrize("kind", slow_but(list(KINDS), "evpn-ibgp", "mlag"))
def test_it_survives_either_switch_and_its_files_lint_clean(workspace, kind):
    text = core(*KINDS[kind], rest=SURVIVES)
    workspace.site(text)
    out = workspace.render(text)

    for files in (out, out / "switches"):
        assert (linted := run("lint", "--strict", files)).exit_code == 0, linted.output
    assert workspace.try_render(text, "--check").exit_code == 0


def test_interlinks_join_the_same_ports_and_carry_the_sessions(workspace):
    site = workspace.site(core())

    assert [cable[1:7] for cable in site.cables if cable.a_role == "leaf"] == [
        ("core1", "leaf", port, "core2", "leaf", port) for port in ("swp31", "swp32")
    ]
    assert "type unnumbered" in below(
        site.switches["core2"], "vrf default router bgp neighbor swp32"
    )
    assert tracked(site.switches["core1"]) == set()


def test_ibgp_can_run_on_the_interlinks_without_ospf(workspace):
    switch = workspace.site(core(IBGP, NO_OSPF, rest=SURVIVES)).switches["core1"]

    bgp = below(switch, "vrf default router bgp")
    assert {"neighbor swp31 type unnumbered", "peer-group fabric remote-as internal"} < bgp
    assert not [line for line in settings(switch) if "ospf" in line]


def test_tracking_the_interlinks_loses_the_hosts_with_the_partner(workspace):
    text = core(("swp31-32}", "swp31-32, track: true}"), rest=SURVIVES)

    assert workspace.only_finding(text).rule.startswith("expect-")


def test_a_leaf_with_spines_still_has_to_track_them(workspace):
    out = workspace.render(core(*SPINES))
    for file in out.glob("switches/core1.*"):
        file.unlink()
    lines = (f"nv set {c}\n" for c in workspace.commands("core2") if "multihoming uplink" not in c)
    (out / "switches/core2.nv").write_text("".join(lines))

    assert "evpn-no-uplinks" in run("lint", out / "switches/core2.nv").output


@pytest.mark.parametrize("edits", [(), (MLAG,), (IBGP,)])
def test_spines_come_later_and_move_nothing(workspace, edits):
    before = workspace.commit(core(*edits))
    after = workspace.commit(core(*edits, *SPINES))

    assert set(before.cables) < set(after.cables)
    for leaf in ("core1", "core2"):
        lost = settings(before.switches[leaf]) - settings(after.switches[leaf])
        assert all("neighbor 10.10.0." in line for line in lost)
    expected = set() if MLAG in edits else {"swp25", "swp26", "swp31", "swp32"}
    assert tracked(after.switches["core1"]) == expected


def test_two_asns_are_enough_until_there_are_spines(workspace):
    before = workspace.commit(core(("65199", "65101")))
    after = workspace.commit(core(*SPINES))

    asns = [{n: s.view.routing.asn for n, s in site.switches.items()} for site in (before, after)]
    assert asns[0] == {"core1": 65100, "core2": 65101}
    assert asns[1] == {**asns[0], "spine1": 65102, "spine2": 65102}


@pytest.mark.parametrize("multihoming", ["evpn", "none"])
def test_a_new_switch_takes_the_place_of_the_one_it_replaces(workspace, multihoming):
    kind = "multihoming: evpn", f"multihoming: {multihoming}"
    before = workspace.commit(core(kind))
    after = workspace.commit(core(kind, ("core[1-2]", "[spare, core2]")))

    old, new = before.switches["core1"].view.routing, after.switches["spare"].view.routing
    assert (new.asn, new.router_id) == (old.asn, old.router_id)


def test_a_lone_mlag_pair_checks_on_its_partner_out_of_band(workspace):
    pool = "65199}", "65199, management: {subnet: 192.168.200.0/24, first: 192.168.200.11}}"

    assert below(workspace.site(core(MLAG, pool)).switches["core1"], "mlag backup") == {
        "192.168.200.12 vrf mgmt"
    }


@pytest.mark.parametrize(
    ("edits", "words"),
    [
        ([("core[1-2]", "core[1-3]  # <-")], "this has 3 leaves"),
        ([("core[1-2]", "core[1-4]  # <-")], "this has 4 leaves"),
        ([("core[1-2]", "core1  # <-")], "this has 1 leaf"),
        ([("core[1-2]", "core[1-2]  # <-"), (INTERLINKS, "")], "nothing joins"),
        ([in_group("uplinks: {ports: swp25}  # <-")], "no `spines`"),
        ([NO_OSPF], "only `routing: ibgp`"),
        ([NO_OSPF, IBGP, *SPINES], "needs OSPF"),
        ([SPINES[0]], "`uplinks` is missing"),
        ([("swp31-32}", "swp12-13}  # <-")], "swp12 is already used"),
        ([("swp31-32}", "swp31-32, speed: 800G}  # <-")], "cannot run at 800G"),
        ([("evpn\n", "mlag  # <-\n")], "MLAG needs a `peerlink`"),
    ],
)
def test_what_cannot_work_is_refused(workspace, edits, words):
    assert words in workspace.only_finding(core(*edits)).message
