"""What real OpenSM makes of the rendered files."""

import os
import re
import subprocess

import pytest

from tests.support.ibsim import KEYS, simulate
from tests.support.programs import program, succeed
from tests.support.workspace import Workspace, edited, example

DEFAULT, FULL, RED, BLUE, STORAGE = 0x7FFF, 0x8000, 0x0001, 0x0B1E, 0x0009
EXAMPLE = example("infiniband")
# Few uplinks, so that OpenSM has few lane tables to write.
SMALL = edited(EXAMPLE, "    mtu: 4096\n", "    hosts_per_unit: 6\n    max_hosts: 6\n")


@pytest.fixture(scope="module")
def subnet(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("infiniband"))
    workspace.render(EXAMPLE)
    with simulate(workspace) as simulation:
        yield simulation


def test_the_files_load_without_complaint_and_ftree_routes(subnet):
    assert subnet.complaints == []
    assert "ftree tables configured on all switches" in subnet.log


def test_every_port_has_its_tenants_key_at_index_0(subnet):
    for host, tenant in {"dgx01": RED, "dgx02": RED, "dgx03": BLUE, "dgx04": BLUE}.items():
        for rail in range(8):
            first, *others = subnet.pkeys((host, rail))
            assert (first, sorted(others)) == (tenant | FULL, [STORAGE, DEFAULT])
    assert subnet.pkeys(("stor02", 1)) == [STORAGE | FULL, DEFAULT]
    assert subnet.pkeys(("sm1", 0)) == [DEFAULT | FULL]
    assert subnet.pkeys(("sm2", 0)) == [DEFAULT]


def test_tenants_reach_the_storage_and_not_each_other(subnet):
    assert subnet.path_sl(("dgx01", 0), ("dgx02", 5), RED) == 1
    assert subnet.path_sl(("dgx03", 7), ("dgx04", 0), BLUE) == 1
    assert subnet.path_sl(("dgx01", 3), ("stor01", 0), STORAGE) == 2
    assert subnet.path_sl(("dgx04", 0), ("stor02", 1), STORAGE) == 2
    assert subnet.path_sl(("dgx01", 0), ("sm1", 0)) == 0
    assert subnet.path_sl(("dgx01", 0), ("dgx03", 0)) is None
    assert subnet.path_sl(("dgx04", 2), ("dgx02", 6)) is None


def test_each_class_has_a_lane_with_its_share(subnet):
    assert subnet.sl_to_vl(("dgx01", 0)) == [0, 1, 2, *[0] * 13]
    for port in [(("dgx01", 0),), ("compute-leaf-su00-r0", 33)]:
        low, high = subnet.weights(*port)
        assert [round(100 * low[lane] / sum(low.values())) for lane in range(3)] == [5, 70, 25]
        assert high == {}


def test_the_ipoib_group_has_the_links_mtu_and_rate(subnet):
    group = subnet.ask("saquery", "MCMR", "--mgid", "ff12:401b:8009::ffff:ffff", port=("stor01", 0))
    values = dict(re.findall(r"(\w+)\.\.+(\w+)", group))

    assert [int(values[field], 16) & 0x3F for field in ("mtu", "rate", "SL")] == [5, 21, 2]


def test_the_simulation_shows_it_when_opensm_fails_open(workspace):
    def use_crlf(folder):
        file = folder / "partitions.conf"
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))

    workspace.render(SMALL)
    with simulate(workspace, damage=use_crlf) as subnet:
        assert subnet.complaints
        assert subnet.path_sl(("dgx01", 0), ("dgx03", 0)) is not None


def test_a_standby_keeps_tenants_apart_and_hosts_with_no_guid_join_nothing(workspace):
    guids = workspace.folder / "infiniband-guids.csv"
    guids.write_text(re.sub(r"dgx0[234],.*\n", "", guids.read_text()))
    workspace.render(edited(SMALL, "{sl: 2, share: 25}", "{sl: 12, priority: high}"))
    with simulate(workspace, manager="sm2") as subnet:
        assert subnet.complaints == []
        assert subnet.pkeys(("dgx02", 0)) == subnet.pkeys(("dgx03", 0)) == [DEFAULT]
        assert subnet.path_sl(("dgx02", 0), ("dgx03", 0)) is None
        assert subnet.path_sl(("dgx01", 0), ("stor01", 0), STORAGE) == 12
        assert subnet.sl_to_vl(("dgx01", 0))[12] == 2
        assert list(subnet.weights(("dgx01", 0))[1]) == [2]


def test_with_no_tenants_all_hosts_talk_over_three_tiers(workspace):
    shape = "    tiers: 3\n    hosts_per_unit: 2\n    units_per_pod: 2\n    rails_per_leaf: 4\n"
    text = edited(EXAMPLE.partition("    classes:")[0], "    mtu: 4096\n", shape)
    with (workspace.folder / "infiniband-guids.csv").open("a") as guids:
        for number, switch in enumerate(
            workspace.compile(text).site.subnets["compute"].config.switches
        ):
            guids.write(f"{switch},,0x03000000000000{number:02x}\n" if "core" in switch else "")
    workspace.render(text)
    with simulate(workspace) as subnet:
        assert subnet.complaints == []
        assert re.search("(ftree|updn) tables configured on all switches", subnet.log)
        assert subnet.path_sl(("dgx01", 0), ("dgx04", 7)) == 0


def test_the_keys_reach_opensm_only_through_the_installer(workspace, tmp_path):
    folder = workspace.render(EXAMPLE) / "opensm/compute"
    env = {**os.environ, "OPENSM_DIR": str(tmp_path)}
    assert "_key" not in (folder / "sm1/opensm.conf").read_text()

    refused = subprocess.run(
        [folder / "install.sh", "sm1"], env=env, capture_output=True, text=True
    )
    assert (refused.returncode, "set IB_M_KEY" in refused.stderr) == (1, True)
    assert not (tmp_path / "partitions.conf").exists()

    succeed(folder / "install.sh", "sm1", env={**env, **KEYS})
    assert (tmp_path / "opensm.conf").stat().st_mode & 0o077 == 0
    succeed(program("opensm", "opensm"), "-F", "opensm.conf", "-c", "in-force.conf", cwd=tmp_path)
    in_force = dict(re.findall(r"^(\w+) (\S+)", (tmp_path / "in-force.conf").read_text(), re.M))
    assert [int(in_force[key], 16) for key in ("m_key", "sm_key", "sa_key")] == [
        0x1234,
        0x5678,
        0x9ABC,
    ]
    assert (in_force["sm_priority"], in_force["qos"]) == ("15", "TRUE")


def test_the_installer_does_not_take_a_live_subnets_prefix_away(workspace, tmp_path):
    (tmp_path / "opensm.conf").write_text("subnet_prefix 0xfe80000000000005\n")
    env = {**os.environ, **KEYS, "OPENSM_DIR": str(tmp_path)}
    installer = workspace.render(EXAMPLE) / "opensm/compute/install.sh"

    refused = subprocess.run([installer, "sm1"], env=env, capture_output=True, text=True)
    assert (refused.returncode, "changes every GID" in refused.stderr) == (1, True)

    workspace.render(edited(EXAMPLE, "mtu: 4096", "subnet_prefix: 0xfe80000000000005"))
    succeed(installer, "sm1", env=env)


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("  compute:", "  storage:", "is for the subnet compute"),
        ("mtu: 4096", "subnet_prefix: 0xfe80000000000005", "changes every GID"),
    ],
)
@pytest.mark.slow
def test_the_installer_does_not_overwrite_another_subnet(workspace, tmp_path, old, new, problem):
    def install(text):
        (installer,) = workspace.render(text).glob("opensm/*/install.sh")
        env = {**os.environ, **KEYS, "OPENSM_DIR": "."}
        options = {"cwd": tmp_path, "env": env, "capture_output": True, "text": True}
        return subprocess.run([installer, "sm1"], **options)

    assert [install(EXAMPLE).returncode for _ in range(2)] == [0, 0]
    refused = install(edited(EXAMPLE, old, new))

    assert (refused.returncode, problem in refused.stderr) == (1, True)
    assert f"config_file {tmp_path}/partitions.conf\n" in (tmp_path / "opensm.conf").read_text()
