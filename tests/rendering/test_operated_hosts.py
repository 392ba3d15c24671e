"""Hosts whose rails the Kubernetes operators configure, as the other commands see them."""

import shutil

import pytest

import fabricgen
from fabricgen.lab.ethernet.design import design
from fabricgen.lab.ethernet.fabric import LabFabric
from fabricgen.lab.slicing import SizeLimit, slice_of
from fabricgen.network.model import Network
from fabricgen.stages.booting import shipped_files
from fabricgen.stages.computed_tables import computation
from tests.support.hall import Hall
from tests.support.operated import PCI, group, operated, several, with_storage
from tests.support.workspace import run

PODS = operated(hosts="gpu[1-2]", pci=PCI)
MIXED = several([with_storage("[st0]")], compute="hosts: gpu, kubernetes: {}", storage="hosts: gpu")


def text_of(root):
    return "".join(file.read_text() for file in root.rglob("*") if file.is_file())


def test_a_host_with_nothing_but_those_rails_gets_no_file(workspace):
    assert list(workspace.render(PODS).glob("host*/*")) == []


def test_its_other_fabrics_keep_their_files_and_the_folder_lints(workspace):
    out = workspace.render(MIXED)
    root = workspace.host_root("gpu", "gpu1")

    assert "st0" in text_of(root / "etc/netplan") and "st0" in text_of(root / "etc/udev")
    assert [word for word in ("eth_rail", "1a:00", "NCCL_") if word in text_of(root)] == []
    assert "no findings" in run("lint", out).output


def test_the_rest_of_its_group_keeps_all_its_files(workspace):
    fabrics = {"a": "hosts: gpu1, kubernetes: {}", "b": "hosts: gpu2"}
    workspace.render(several([group("gpu", "gpu[1-2]")], **fabrics))

    assert "eth_rail0" not in text_of(workspace.host_root("gpu", "gpu1"))
    assert "NCCL_IB_TC=106" in text_of(workspace.host_root("gpu", "gpu2"))


def test_lint_and_trace_follow_the_dscp_that_pods_send(workspace):
    remap = "{qos: {mapping: {default-global: {dscp: {'24': {switch-priority: 0}}}}}}"
    rest = f"overrides: [{{match: '*leaf*', nvue: {remap}}}]"
    workspace.site(PODS)
    assert "The path is sound" in run("trace", workspace.intent, "gpu1", "gpu2").output

    findings = workspace.findings(operated(hosts="gpu[1-2]", pci=PCI, rest=rest))

    assert any(each.severity == "error" and "24" in each.message for each in findings), findings
    assert "The path is broken" in run("trace", workspace.intent, "gpu1", "gpu2").output


def test_lint_holds_the_pods_mtu_against_the_switch(workspace):
    text = operated(pci=PCI, rest="overrides: [{match: '*leaf*', ports: swp1s0, mtu: 4200}]")
    assert [each.rule[:4] for each in workspace.findings(text)] == ["mtu-"]


def test_verify_checks_the_cables_and_says_what_it_leaves(workspace):
    hall = Hall(workspace.intent, workspace.render(MIXED), workspace.folder / "collected")

    result = run("verify", workspace.intent, hall.collect().folder)
    assert result.exit_code == 0 and "NICs that Kubernetes has" in result.output, result.output

    hall.rotate("gpu1 eth_rail0", "gpu1 eth_rail1")
    assert run("verify", workspace.intent, hall.collect().folder).exit_code == 1


@pytest.mark.slow
def test_diff_sees_a_change_that_only_the_objects_have(workspace):
    old = shutil.copytree(workspace.render(PODS), workspace.folder / "old")
    assert "Kubernetes objects" not in run("diff", old, workspace.intent).output

    workspace.render(operated("version: RA2.1", hosts="gpu[1-2]", pci=PCI))

    for new in (workspace.out, workspace.intent):
        assert "compute: Kubernetes objects" in run("diff", old, new).output


@pytest.mark.parametrize("new", ["out", "site.yaml"])
@pytest.mark.slow
def test_diff_says_that_a_host_loses_its_files_and_not_that_it_leaves(workspace, new):
    groups = [group("gpu", "gpu[1-2]")]
    by_files = several(groups, a="hosts: gpu1", b="hosts: gpu2")
    old = shutil.copytree(workspace.render(by_files), workspace.folder / "old")
    workspace.render(several(groups, a="hosts: gpu1, kubernetes: {}", b="hosts: gpu2"))

    def host_changes(*sides):
        changes = fabricgen.diff(*sides).changes
        return [(c.devices, c.setting, c.old, c.new) for c in changes if "gpu1" in c.devices]

    new, states = workspace.folder / new, ("host files", "the Kubernetes operators")
    assert host_changes(old, new) == [(("gpu1",), "set up by", *states)]
    assert host_changes(new, old) == [(("gpu1",), "set up by", *reversed(states))]


def test_the_lab_gives_a_host_its_pods_addresses(workspace):
    site = workspace.site(PODS)
    whole = LabFabric.whole(site, Network(site).topology, "compute")
    part, network = slice_of(whole, SizeLimit(1, 1)), Network(site)
    _, job, *_ = design(whole, part, shipped_files(network), computation(network))

    (node,) = (node for node in job.nodes if node.name == "gpu1")
    assert all(str(each.address) in " ".join(node.ip) for each in site.hosts["gpu1"].interfaces)
