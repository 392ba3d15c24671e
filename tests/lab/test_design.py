"""What the lab decides before it boots anything, and how it judges what it then sees."""

import json
from unittest.mock import Mock
from xml.etree import ElementTree

import pytest

from fabricgen.cli.formats.outcomes import ENDINGS
from fabricgen.lab import machine
from fabricgen.lab.ethernet.design import design
from fabricgen.lab.ethernet.fabric import LabFabric
from fabricgen.lab.ethernet.hosts import Hosts
from fabricgen.lab.ethernet.outside import permits
from fabricgen.lab.infiniband import ibsim
from fabricgen.lab.rig import __main__ as rig
from fabricgen.lab.rig import checks
from fabricgen.lab.rig.job import CheckResult
from fabricgen.lab.rig.network import SetupRefused
from fabricgen.lab.rig.tables import best_route, parse_routes
from fabricgen.lab.slicing import SizeLimit, slice_of
from fabricgen.stages.booting import shipped_files
from fabricgen.stages.computed_tables import computation
from fabricgen.values.addresses import Prefix, format_address
from tests.support.collapsed import core, in_group
from tests.support.workspace import ROOT, edited, example, run, spectrum_x

SMALLEST = SizeLimit(1, 1)


def designed(workspace, text, room=SMALLEST):
    compiled = workspace.compile(text, lints=False)
    whole = LabFabric.whole(compiled.site, compiled.network.topology, compiled.fabrics[0])
    return design(
        whole, slice_of(whole, room), shipped_files(compiled.network), computation(compiled.network)
    )


@pytest.mark.slow
def test_the_smallest_slice_keeps_every_kind_of_path_and_a_spare_for_each(workspace):
    tenants = 'tenants: {red: {id: 1, hosts: "gpu[001-070]"}, blue: {id: 2, hosts: gpu071}}'
    text = spectrum_x("tiers: 3; units_per_pod: 2; max_hosts: 256", "gpu[001-072]", rest=tenants)
    fabric, job, (note, _), _ = designed(workspace, text)

    assert [len(fabric.with_role(role)) for role in ("leaf", "spine", "core")] == [6, 8, 4]
    assert list(job.traffic) == ["on the same rail", "across rails", "across units", "across pods"]
    assert [each.check for each in job.failures] == ["spine-loss", "core-loss", "uplink-loss"]
    assert {pair.target.nodes for pair in job.forbidden} >= {("gpu071",), ("gpu001",)}
    assert "leaves out 6 leaves" in note.message and "1 tenant (unassigned)" in note.message


def test_a_slice_loses_parallel_cables_before_it_loses_switches(workspace):
    fabric = designed(workspace, spectrum_x(hosts="gpu[001-002]"), SizeLimit(6, 100)).fabric

    assert str(fabric) == "6 switches, 2 hosts and 80 cables"


def test_a_slice_keeps_a_multihomed_pair_and_a_second_network(workspace):
    job = designed(workspace, example("evpn-vxlan")).job

    assert list(job.traffic) == ["within a network", "between networks"]
    assert "leaf-loss" in {each.check for each in job.failures}


def test_planes_are_not_expected_to_meet(workspace):
    text = spectrum_x("planes: 2", "gpu[001-002]", nic="connectx-8", speed="800G")
    pairs = [pair for pairs in designed(workspace, text).job.traffic.values() for pair in pairs]

    planes = {(source.interface[-2:], target.interface[-2:]) for source, target in pairs}
    assert planes == {("p0", "p0"), ("p1", "p1")}


def test_paths_follow_the_cables_that_are_left(workspace):
    job = designed(workspace, example("evpn-vxlan"), SizeLimit(9, 99)).job

    def ports(expected, node, owner):
        return sorted(next(e.ports for e in expected if (e.node, e.owner) == (node, owner)))

    spine_loss, uplink_loss, *leaf_losses = job.failures
    assert ports(job.next_hops, "leaf02", "leaf01") == ["swp57", "swp58", "swp59", "swp60"]
    assert ports(spine_loss.next_hops, "leaf02", "leaf01") == ["swp59", "swp60"]
    assert ports(uplink_loss.next_hops, "leaf02", "leaf01") == ["swp57", "swp58"]
    assert [each.what for each in leaf_losses] == ["leaf01"]


def test_a_loss_that_has_no_spare_is_skipped(workspace):
    text = edited(example("evpn-vxlan"), "spine[01-02]", "spine01")
    skipped = [each for each in designed(workspace, text).after if each.status == "skipped"]

    assert [each.message for each in skipped] == ["spine01 is the only spine above leaf01"]


@pytest.mark.parametrize(
    ("text", "tried", "idle"),
    [
        (spectrum_x(hosts="gpu001"), [], ["spine-loss", "uplink-loss"]),
        (
            edited(example("evpn-vxlan"), "access: db", "access: ops/backup").replace(
                "trunk: [ops/backup]", ""
            ),
            ["leaf-loss"],
            ["spine-loss", "uplink-loss"],
        ),
        (
            spectrum_x("tiers: 3; units_per_pod: 2; max_hosts: 256", "gpu[001-033]", count=2),
            ["spine-loss", "uplink-loss"],
            ["core-loss"],
        ),
    ],
    ids=["one host", "each tenant on its own leaves", "one pod"],
)
def test_a_loss_that_no_traffic_would_feel_is_skipped(workspace, text, tried, idle):
    _, job, _, after = designed(workspace, text)

    assert [each.check for each in job.failures] == tried
    assert [each.check for each in after if "would cross" in each.message] == idle


def test_silence_between_tenants_passes_only_with_a_control(workspace, monkeypatch):
    silent = Mock(losses=lambda *_: {}, leaks=lambda _: [])
    monkeypatch.setattr(checks, "Prober", lambda: silent)
    monkeypatch.setattr(checks, "KernelTables", lambda _: Mock(leaks=lambda _: []))

    def outcomes(text):
        job = designed(workspace, text, SizeLimit(9, 99)).job
        job.sessions = job.next_hops = job.failures = job.scenes = []
        return {each.check: each.status for each in checks.EthernetChecks(job).run()}

    assert outcomes(example("evpn-vxlan"))["isolation-packets"] == "passed"
    lonely = outcomes(example("evpn-vxlan").replace("db[01-02]", "db01"))
    assert (lonely["isolation-packets"], lonely["sessions"]) == ("skipped", "skipped")


def test_a_daemon_that_dies_later_does_not_fail_the_boot(monkeypatch):
    monkeypatch.setattr(rig, "boot", lambda job: None)
    monkeypatch.setattr(
        rig, "EthernetChecks", Mock(side_effect=SetupRefused("bgpd does not answer"))
    )

    assert [each[:2] for each in rig.outcomes(None)] == [("boot", "passed"), ("lab", "failed")]


def test_opensm_is_not_started_unless_it_would_see_the_simulator(monkeypatch, tmp_path):
    """These programs stand in for a machine that has an adapter, and ignores the library."""
    for name, script in {"ibstat": "echo mlx5_0", "setpriv": ": >started"}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setattr(machine, "search_path", lambda: str(tmp_path))
    monkeypatch.setattr(ibsim, "client_library", lambda: tmp_path / "broken.so")

    with (
        pytest.raises(ibsim.SimulationError, match=r"not started, since .*broken\.so"),
        ibsim.Simulator("unused", {}).opensm(tmp_path, "n1"),
    ):
        pass
    assert not (tmp_path / "started").exists()


def test_a_slice_keeps_the_border_and_the_stand_ins_follow_its_filters(workspace):
    job = designed(workspace, example("evpn-border")).job

    routes = {
        (each.prefix, each.is_wanted) for each in job.expected_routes if each.node == "border1"
    }
    assert {("172.16.0.0/12", True), ("10.99.0.0/16", True), ("198.19.255.0/24", False)} < routes
    targets = {pair.target for pair in job.traffic["and the routers outside"]}
    far = {format_address(each.address) for each in targets if "border" in each.nodes[0]}
    assert far == {"198.19.0.1", "172.31.255.254", "2001:2::1"}


def test_an_unnumbered_peer_gets_a_stand_in(workspace):
    peer = "peers: [{leaf: core1, port: swp29, tenant: red, remote_asn: 64999}]"
    job = designed(workspace, core(in_group(peer))).job

    (router,) = (node for node in job.nodes if node.name == "core1-swp29")
    assert "neighbor eth0 interface remote-as 65101" in map(str.strip, router.frr)
    assert {each.node for each in job.expected_routes} == {"core1", "core2"}


@pytest.mark.parametrize(
    ("bounds", "permitted"),
    [({}, [8]), ({"max-prefix-len": 16}, [8, 16]), ({"min-prefix-len": 16}, [16, 32])],
)
def test_prefix_lists_are_read_as_frr_reads_them(bounds, permitted):
    listing = {"rule": {"5": {"action": "permit", "match": {"10.0.0.0/8": bounds}}}}

    assert [n for n in (7, 8, 16, 32) if permits(listing, f"10.0.0.0/{n}")] == permitted


def test_only_live_next_hops_of_the_longest_match_count():
    hops = [{"dev": "swp1", "flags": []}, {"dev": "swp2", "flags": ["dead", "linkdown"]}]
    entries = [
        {"dst": "default", "dev": "swp9", "pref": "medium"},
        {"dst": "10.0.0.0/8", "nexthops": hops},
        {"dst": "10.1.0.0/16", "type": "6"},
    ]
    routes = parse_routes(json.dumps(entries))["254"]
    addresses = ("10.0.0.1", "10.1.0.1", "11.0.0.1", "2001:db8::1")
    found = [best_route(routes, Prefix.parse(each).address) for each in addresses]

    assert [each and set(each.ports) for each in found] == [{"swp1"}, set(), None, {"swp9"}]
    assert (routes[0].leads_to("::/0"), routes[0].leads_to("0.0.0.0/0")) == (True, False)


def test_a_check_waits_for_as_long_as_its_problems_get_fewer(monkeypatch):
    monkeypatch.setattr(checks, "_PAUSE", 0)
    slow = iter([["a"] * (n // 3) for n in range(30, 1, -1)])

    assert checks.settle(lambda: next(slow), patience=0) == []
    assert checks.settle(lambda: ["stuck"], patience=0) == ["stuck"]


def test_results_as_json_and_junit():
    results = [
        ("dc", CheckResult("lab", "note", "in the guest")),
        ("dc", CheckResult.of("ecmp", "it is wide", [])),
        ("dc", CheckResult.of("reach", "they reach", ["a <to> b\x1b", "c to d"])),
        ("dc", CheckResult("spine-loss", "skipped", "one spine")),
    ]
    document = json.loads(ENDINGS["json"](results))
    suite = ElementTree.fromstring(ENDINGS["junit"](results))[0]

    assert [each["status"] for each in document["checks"]] == ["passed", "failed", "skipped"]
    assert document["notes"] == [{"fabric": "dc", "topic": "lab", "message": "in the guest"}]
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    assert suite.find("*/failure").text == "a <to> b\\x1b\nc to d"


@pytest.mark.parametrize(
    ("name", "package"), [("infiniband", "ibsim-utils"), ("evpn-vxlan", "iproute2")]
)
def test_a_missing_program_is_named_with_its_package(name, package, monkeypatch, tmp_path):
    monkeypatch.setattr(machine, "search_path", lambda: str(tmp_path))
    result = run("lab", ROOT / f"intent/{name}.yaml")

    assert (result.exit_code, result.stdout) == (2, "")
    assert "apt install" in result.stderr and package in result.stderr


def test_a_kernel_without_vrfs_asks_for_the_guest(monkeypatch, tmp_path):
    monkeypatch.setattr(machine, "require", lambda packages: None)
    monkeypatch.setattr(machine, "refusal", lambda lines: "no" if "vrf" in lines[-1] else None)
    result = run("lab", ROOT / "intent/evpn-vxlan.yaml", "--guest", tmp_path)

    assert result.exit_code == 2
    assert "this kernel lacks VRFs: run `fabricgen lab --set-up-guest`" in result.stderr


def test_wrong_calls_and_broken_intents(workspace):
    workspace.intent.write_text(edited(example("evpn-vxlan"), "vlan: 110", "vlan: x"))
    refused = run("lab", workspace.intent)
    unknown = run("lab", ROOT / "intent/evpn-vxlan.yaml", "--fabric", "frontent")
    occupied = run("lab", "--set-up-guest", "--guest", workspace.folder)

    assert (refused.exit_code, "FAIL site.yaml lint" in refused.stdout) == (1, True)
    assert (unknown.exit_code, "did you mean `frontend`" in unknown.stderr) == (2, True)
    assert (occupied.exit_code, "holds something else" in occupied.stderr) == (2, True)
    assert run("lab").exit_code == 2


def test_the_network_layer_attaches_hosts_where_the_lab_expects_them(workspace):
    compiled = workspace.compile(example("evpn-vxlan"), lints=False)
    whole = LabFabric.whole(compiled.site, compiled.network.topology, compiled.fabrics[0])
    stations = Hosts(whole, shipped_files(compiled.network)).stations
    found = {str(each): each.attachments for each in compiled.network.attachments.interfaces}

    assert stations
    for station in stations:
        ends = found[f"{station.cable.a_device} {station.endpoint.interface}"]
        assert {(end.switch, end.vrf) for end in ends} == {
            (leaf, station.tenant) for leaf in station.leaves
        }
