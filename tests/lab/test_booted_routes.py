"""The computed routes against real FRR's. These take minutes, and are `make lab`'s."""

import os
import re
from dataclasses import replace

import pytest

from fabricgen.lab.rig.job import LabHop, LabRoute
from fabricgen.lab.translate.switch import translate
from fabricgen.network.model import Network
from fabricgen.network.routing.model import Routing
from fabricgen.stages.booting import run_lab
from tests.support import every_setting
from tests.support.booted_fabrics import OPTIONS, prepared, together
from tests.support.configs import lint_texts
from tests.support.programs import NO_TEST_DATA, TEST_DATA
from tests.support.random_fabrics import RandomFabric, random_network
from tests.support.usual_designs import UsualDesign
from tests.support.working import false_errors, has_routes, wanted_routes

pytestmark = pytest.mark.lab

DESIGNS = TEST_DATA / "corpus/nvue/cumulus-reference"
# Seeds of UsualDesign that differ in shape, protocol and kind of link.
_USUAL, _USUAL_WITH_VRFS = (1, 4, 9, 12), (16,)


def batches():
    """Fabrics with VRFs may need the guest, where each switch costs several times as much."""
    if not (seeds := os.environ.get("FABRICGEN_SEEDS")):
        return [(range(100, 103), _USUAL_WITH_VRFS, True), (range(1, 11), _USUAL, False)]
    first, last = map(int, seeds.split("-"))
    parts = [range(n, min(n + 2, last + 1)) for n in range(first, last + 1, 2)]
    return [(part, part, has_vrfs) for part in parts for has_vrfs in (True, False)]


def assert_routes_agree(results):
    print(*results, sep="\n")
    assert [problem for each in results for problem in each.problems] == []
    routes = [each for each in results if each.check == "routes"]
    assert [each.status for each in routes] == ["passed"] * 3
    for each in routes:
        equal = int(re.search(r": (\d+) routes", each.message)[1])
        doubted = re.search(r"(\d+) that fabricgen cannot", each.message)
        assert equal > 3 * int(doubted[1] if doubted else 0)


@pytest.mark.parametrize(("seeds", "usual_seeds", "has_vrfs"), batches(), ids=str)
def test_frr_agrees_on_random_fabrics_and_those_that_work_have_no_error(
    seeds, usual_seeds, has_vrfs, tmp_path
):
    usual = [UsualDesign(seed, has_vrfs) for seed in usual_seeds]
    labs, candidates, sessions, routes = [], [], [], []
    for fabric in (*(RandomFabric(seed, has_vrfs) for seed in seeds), *usual):
        network = fabric.network()
        labs.append(prepared(network))
        plain = Network(network.site)
        plain.routing = Routing(plain, has_classes=False)
        assert prepared(plain).design.job.scenes == labs[-1].design.job.scenes
        # The others' tables are shown to lack a route, so there is no need to wait for them.
        if has_routes(fabric, network):
            candidates.append(fabric)
            sessions += (s for c in network.site.switches.values() for s in translate(c).sessions)
            routes += wanted_routes(fabric, network.site)
    lab = together(labs)
    lab.design.job.sessions, lab.design.job.expected_routes = sessions, routes

    results = list(lab.run(tmp_path))
    verdicts = [each for each in results if each.check in ("sessions", "border")]
    lacking = {re.match(r"[\w-]+", each)[0] for result in verdicts for each in result.problems}
    working = [fabric for fabric in candidates if lacking.isdisjoint(fabric.switches)]

    print(*verdicts, f"{len(working)} fabrics work", sep="\n")
    assert_routes_agree([each for each in results if each not in verdicts])
    assert len(verdicts) == 2
    assert set(usual) <= set(working)
    assert [error for fabric in working for error in false_errors(fabric)] == []


@pytest.mark.skipif(not DESIGNS.exists(), reason=NO_TEST_DATA)
@pytest.mark.parametrize(
    "name",
    ["dci-l3-leaking", "dci-l2", "evpn-symmetric", "evpn-mh", "evpn-centralized", "evpn-l2only"],
)
def test_a_vendor_design_has_the_computed_routes(name):
    results = [result for _, result in run_lab(DESIGNS / name, replace(OPTIONS, max_switches=12))]

    assert_routes_agree(results)
    assert "slice" not in {each.check for each in results}


def test_each_kind_of_planted_difference_fails(tmp_path):
    lab = prepared(random_network(1, has_vrfs=False), replace(OPTIONS, patience=15))
    del lab.design.job.scenes[1:]
    first, second, third, *_ = lab.design.job.scenes[0].tables
    del first.routes["10.0.0.1/32"]
    second.routes["192.0.2.0/24"] = LabRoute("static", frozenset())
    third.routes["10.0.0.3/32"] = LabRoute("connected", frozenset({LabHop("swp1", "")}))
    (result,) = (each for each in lab.run(tmp_path) if each.check == "routes")

    assert result.problems == (
        "f1-leaf1 has connected (lo) to 10.0.0.1/32 in default; fabricgen computes no route",
        "f1-leaf2 has no route to 192.0.2.0/24 in default; fabricgen computes static (discard)",
        "f1-leaf3 has connected (lo) to 10.0.0.3/32 in default;"
        " fabricgen computes connected (swp1)",
    )


def test_frr_takes_every_line_that_the_lab_can_write(tmp_path):
    lab = prepared(Network(lint_texts(every_setting.FILES, lints=False).site))
    lab.design.job.scenes.clear()

    assert {each.check for each in lab.run(tmp_path) if each.status == "passed"} == {
        "settings",
        "boot",
    }
