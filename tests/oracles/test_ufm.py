"""UFM's files. UFM itself cannot be run here, so its folder is a mock with real OpenSM in it."""

import json
import os
import subprocess

import pytest

from tests.support.ibsim import KEYS, replayed
from tests.support.programs import program, succeed
from tests.support.subnets import existing
from tests.support.workspace import edited, example

UFM = edited(example("infiniband-existing"), "      keys:", "      software: ufm\n      keys:")
SYNC = """#!/bin/sh
cd "$(dirname "$0")/../files/conf"
echo 'management=0x7fff : ALL=limited, SELF=full ;' | cat - partitions.conf.user_ext >opensm/partitions.conf
"""  # noqa: E501
RED, ALSO_RED, BLUE, NAS = (0x0200000200000011 + 0x100 * host for host in (1, 2, 3, 5))


@pytest.fixture
def folder(workspace):
    existing(workspace)
    return workspace.render(UFM) / "ufm/compute"


@pytest.fixture
def conf(tmp_path):
    conf, sync = tmp_path / "ufm/files/conf", tmp_path / "ufm/scripts/sync_partitions_conf.sh"
    (conf / "opensm").mkdir(parents=True)
    (conf / "gv.cfg").write_text("[SubnetManager]\ndefault_membership = limited\n")
    options = f"qos FALSE\nsm_priority 15\npartition_config_file {conf}/opensm/partitions.conf\n"
    (conf / "opensm/opensm.conf").write_text(options)
    sync.parent.mkdir()
    sync.write_text(SYNC)
    sync.chmod(0o755)
    return conf


def install(folder, conf, *flags):
    env = {**os.environ, **KEYS, "UFM_DIR": str(conf.parents[1])}
    return subprocess.run([folder / "install.sh", *flags], env=env, capture_output=True, text=True)


def test_the_installed_files_keep_tenants_apart(workspace, folder, conf):
    assert not list(workspace.out.rglob("partitions.conf"))
    succeed(program("shellcheck", "shellcheck"), folder / "install.sh")
    assert [install(folder, conf, *f).returncode for f in (["--check"], [], ["--check"])] == [
        1,
        0,
        0,
    ]
    options = (conf / "opensm/opensm.conf").read_text()
    assert options.startswith("qos TRUE\nsm_priority 15\n")
    assert "\nm_key 0x1234\n" in options

    with (
        replayed(workspace, existing(workspace).read_text()) as fabric,
        fabric.opensm(conf / "opensm", "H-0200000200000610") as subnet,
    ):
        subnet.wait_for("SUBNET UP")
        assert (subnet.complaints, subnet.engine) == ([], "ftree")
        assert subnet.pkeys(RED)[0] == 0x8001
        assert subnet.path_sl(RED, ALSO_RED, 1) == 1
        assert subnet.path_sl(BLUE, NAS, 9, service_id=0x1064E51) == 2  # NFS
        assert subnet.path_sl(RED, BLUE) is None


def test_nothing_is_installed_while_ufms_default_partition_is_open(folder, conf):
    (conf / "gv.cfg").write_text("# default_membership = limited\ndefault_membership = full\n")
    refused = install(folder, conf)

    assert (refused.returncode, "default_membership = limited" in refused.stderr) == (1, True)
    assert not (conf / "partitions.conf.user_ext").exists()


def test_the_rest_calls_make_the_same_partitions(folder, conf):
    calls = [line.split() for line in (folder / "rest/requests.txt").read_text().splitlines()]
    bodies = [
        (m, path, json.loads((folder / "rest" / file).read_text())) for m, path, file in calls
    ]
    storage = {"pkey": "0x9", "ip_over_ib": False}
    hosts = {"index0": True, "membership": "full", "guids": ["0200000200000511"]}
    guids = [f"0200000200000{host}{rail}1" for host in "1234" for rail in "12"]
    clients = {"index0": False, "membership": "limited", "guids": guids}

    assert bodies[-4:-1] == [
        ("POST", "/resources/pkeys/add", {**storage, "index0": True}),
        ("PUT", "/resources/pkeys/", storage | hosts),
        ("POST", "/resources/pkeys/", storage | clients),
    ]
    assert bodies[2][2] == {"pkey": "0x1", "service_level": 1, "mtu_limit": 2, "rate_limit": 2.5}
    assert install(folder, conf, "--rest").returncode == 0
    assert not (conf / "partitions.conf.user_ext").exists()


def test_rest_calls_cannot_be_mixed_with_an_earlier_installs_partitions(folder, conf):
    assert install(folder, conf).returncode == 0
    refused = install(folder, conf, "--rest")

    assert (refused.returncode, "old tenants" in refused.stderr) == (1, True)


def test_a_root_file_that_has_been_emptied_is_unset(workspace, conf):
    text = edited(example("infiniband"), "software: opensm", "software: ufm")
    guids, options = workspace.folder / "infiniband-guids.csv", conf / "opensm/opensm.conf"
    install(workspace.render(text) / "ufm/compute", conf)
    assert "root_guid_file" in options.read_text()

    guids.write_text(edited(guids.read_text(), "compute-spine-s03,,0x0200000100000203\n", ""))
    install(workspace.render(text) / "ufm/compute", conf)
    assert "root_guid_file" not in options.read_text()
