import json

import pytest

from fabricgen.site.model import Cable, Site
from fabricgen.values.quantities import GIGABIT
from tests.support.changes import shown
from tests.support.collapsed import core
from tests.support.workspace import run

CABLE = Cable("dc", "leaf1", "leaf", "swp1", "leaf2", "leaf", "swp2", 100 * GIGABIT)
TURNED = CABLE._replace(a_device="leaf2", a_port="swp2", b_device="leaf1", b_port="swp1")
UNRATED = CABLE._replace(speed=0)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ([], [CABLE], ["re-cabling: add far end leaf2 swp2"]),
        ([CABLE], [], ["re-cabling: remove far end leaf2 swp2"]),
        ([CABLE], [CABLE._replace(b_port="swp3")], ["re-cabling: far end leaf2 swp2 → leaf2 swp3"]),
        ([CABLE], [CABLE._replace(speed=400 * GIGABIT)], ["port flap: speed 100G → 400G"]),
        ([CABLE], [TURNED], []),
        ([CABLE], [UNRATED], []),
        ([UNRATED], [CABLE], []),
    ],
)
def test_a_cable_is_its_two_ends_and_its_speed_if_that_is_known(old, new, expected):
    assert shown(Site(cables=old), Site(cables=new)) == expected


NO_HOSTS = "hosts: nas, ports: swp9-12, interfaces: [ens1, ens2]", "ports: swp9-10, bond: true"


@pytest.mark.parametrize(
    ("edit", "removed", "skipped"),
    [
        (
            ("hosts: nas, ports: swp9-12, interfaces: [ens1, ens2]", "ports: swp9-10, bond: true"),
            0,
            4,
        ),
        (("nas[1-2]", "nas1"), 2, 0),
    ],
)
def test_only_a_cable_that_the_intent_does_away_with_is_removed(workspace, edit, removed, skipped):
    out = workspace.render(core())
    (intent := out.parent / "edited.yaml").write_text(core(edit))
    for old in (out, out / "cabling"):
        report = json.loads(run("diff", "--all", "--format", "json", old, intent).stdout)

        assert json.dumps(report["changes"]).count("remove far end") == removed
        assert (f"{skipped} cables (such as" in json.dumps(report["skipped"])) == bool(skipped)
