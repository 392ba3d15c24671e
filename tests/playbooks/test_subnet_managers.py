"""subnet-managers.yml, run by ansible-playbook on real OpenSM and a simulated fabric."""

import subprocess

import pytest

from tests.support.ibsim import KEYS, cabled
from tests.support.programs import program
from tests.support.testbed import Testbed, script
from tests.support.workspace import edited, example

pytestmark = pytest.mark.playbooks

PLAYBOOK = "subnet-managers.yml"
# Starts OpenSM as Debian's unit does, and so with its log buffered.
SYSTEMCTL = """#!/bin/sh
cd "{root}"
[ "$1" = is-active ] && {{ [ -s pid ]; exit; }}
echo "{root.name} $1" >>../restarts
[ -s pid ] && kill -9 "$(cat pid)" && rm pid && sleep 0.2
[ "$1" = stop ] && exit 0
{environment} {opensm} -F etc/opensm/opensm.conf -f var/log/opensm.0x1.log \\
    >/dev/null 2>&1 </dev/null &
echo $! >pid
"""


@pytest.fixture
def bed(workspace):
    workspace.render(example("infiniband"))
    bed = Testbed(workspace)
    bed.variables.update(fabricgen_opensm_settle=2, fabricgen_opensm_timeout=90)
    with cabled(workspace) as fabric:
        for name in ("sm1", "sm2"):
            root = bed.host(name).root
            for folder in ("etc/opensm", "var/log"):
                (root / folder).mkdir(parents=True)
            environment = " ".join(map("=".join, fabric.environment(root, f"{name}-0").items()))
            opensm = program("opensm", "opensm")
            text = SYSTEMCTL.format(root=root, environment=environment, opensm=opensm)
            script(root / "bin/systemctl", text)
        try:
            yield bed
        finally:
            for name in ("sm1", "sm2"):
                subprocess.run([bed.host(name).root / "bin/systemctl", "stop"], check=True)


def take_restarts(bed):
    log = bed.host(".")
    restarts = (log.read("restarts") or "").splitlines()
    log.put("restarts")
    return restarts


def test_the_standby_goes_first_and_a_fallback_to_all_full_is_undone_on_both(bed, workspace):
    master, standby = bed.host("sm1"), bed.host("sm2")
    partitions = workspace.out / "opensm/compute/partitions.conf"
    good = partitions.read_text()

    runs = [bed.play(PLAYBOOK, "--check", "-vvv", **KEYS)]
    assert "+sm_priority 14" in runs[0].output and master.read("etc/opensm/opensm.conf") is None

    runs.append(bed.play(PLAYBOOK, "-vvv", **KEYS))
    assert take_restarts(bed) == ["sm2 restart", "sm1 restart"]
    assert "\nsm_key 0x5678\n" in master.read("etc/opensm/opensm.conf")
    assert (bed.play(PLAYBOOK, **KEYS).changed, take_restarts(bed)) == (set(), [])

    partitions.write_text(good + "spare=0x99 : all ;\n")
    runs.append(bed.fail(PLAYBOOK, "-vvv", **KEYS))
    assert "OpenSM dropped every partition" in runs[-1].output
    assert take_restarts(bed)[2:] == ["sm1 stop", "sm1 start", "sm2 stop", "sm2 start"]
    assert [each.read("etc/opensm/partitions.conf") for each in (master, standby)] == [good, good]

    runs.append(bed.fail(PLAYBOOK, "-vvv", **{**KEYS, "IB_SM_KEY": "0x4321"}))
    assert "would become a second master" in runs[-1].output and take_restarts(bed) == []
    assert not any(key in run.output for run in runs for key in (*KEYS.values(), "0x4321"))


def test_a_missing_key_is_named(workspace):
    workspace.render(example("infiniband"))

    run = Testbed(workspace).fail(PLAYBOOK, IB_M_KEY="0x1234")

    assert "Set the Ansible variable IB_SM_KEY, IB_SA_KEY." in run.output


def test_ufm_is_left_to_its_installer(workspace):
    workspace.render(edited(example("infiniband"), "software: opensm", "software: ufm"))

    run = Testbed(workspace).play(PLAYBOOK)

    assert "Run ufm/compute/install.sh" in run.output and run.changed == set()
