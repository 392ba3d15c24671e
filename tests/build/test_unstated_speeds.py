"""Links whose speed is left to their ports."""

from tests.support.collapsed import MLAG, SPINES, core, in_fabric, in_group
from tests.support.hall import Hall
from tests.support.workspace import run

PEER = in_group("peers: [{leaf: core1, port: swp29, tenant: red, remote_asn: 64999}]")
STATED = "swp25-28}", "swp25-28, speed: 100G}"


def test_no_link_is_told_a_speed_and_none_is_listed(workspace):
    text = core(MLAG, *SPINES, PEER, in_group("interlinks: {ports: swp30}"))
    out = workspace.render(text)

    for switch in ("core1", "spine1"):
        assert not [c for c in workspace.commands(switch) if "speed" in c or "negotiate" in c]
    assert {cable["speed"] for cable in workspace.cables()} == {""}
    assert run("lint", "--strict", out).exit_code == 0
    assert run("report", workspace.intent, "-o", out / "page.html").exit_code == 0
    assert "some links have no stated speed" in (out / "page.html").read_text()


def test_dropping_a_speed_moves_no_cable(workspace):
    before = workspace.commit(core(*SPINES, STATED))
    after = workspace.commit(core(*SPINES))

    assert [cable[:7] for cable in after.cables] == [cable[:7] for cable in before.cables]


def test_lint_says_that_it_could_not_size_the_headroom(workspace):
    workspace.intent.write_text(core(in_fabric("roce: {}")))

    assert "Skipped whether the PFC headroom fits in `core`" in run("lint", workspace.intent).output


def test_verify_checks_the_cables_and_says_that_it_has_no_speed_to_check(workspace):
    out = workspace.render(core())
    hall = Hall(workspace.intent, out, workspace.folder / "collected")
    hall.rotate("core1 swp31", "core1 swp32")

    hall.collect().only_finding("cabling-swapped")
    assert "the intent gives them none" in run("verify", hall.intent, hall.folder).stdout


def test_optics_that_cannot_negotiate_need_a_speed(workspace):
    optical = in_fabric("cables: {medium: optical}  # <-")

    assert "400G optics of an SN4700" in workspace.only_finding(core(optical)).message
    assert workspace.findings(core(optical, ("SN4700", "SN4600C"))) == []


def test_spines_with_too_few_ports_are_refused(workspace):
    few = '"spine[1-2]", platform: SN4700}', '"spine[1-2]", platform: SN4700, ports: swp1}  # <-'

    assert workspace.only_finding(core(*SPINES, few)).message.endswith("each spine, which has 1")
