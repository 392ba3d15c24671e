"""An adapter that the lock does not know is believed only in a fabric's first dump."""

import re

import pytest

from tests.support.subnets import existing
from tests.support.workspace import edited, example

EXISTING = example("infiniband-existing")
WITH_ROWS = edited(EXISTING, "infiniband-existing.txt", "[infiniband-existing.txt, rows.csv]")
NEW = 0x02000002000003F1
PLANNED = """
    version: 1
    name: planned
    hosts:
      gpu:
        names: gpu[01-04]
        rails: {count: 2, nic: connectx-7, speed: 400G, rdma: "mlx5_{rail}"}
      others:
        names: [nas1, sm1, sm2]
        rails: {count: 1, nic: connectx-7, speed: 400G, rdma: [mlx5_0]}
    tenants: {red: {id: 1, hosts: "gpu[01-02]"}, blue: {id: 2, hosts: "gpu[03-04]"}}
    fabrics:
      compute:
        type: infiniband
        platform: QM9700
        hosts: [gpu, others]
        subnet_manager: {hosts: "sm[1-2]"}
"""
DISCOVERED = f"{PLANNED}        guids: infiniband-existing.txt\n"


@pytest.fixture
def dump(workspace):
    return existing(workspace)


def swap(dump, description):
    """Put a new adapter where gpu03's second one was."""
    text = dump.read_text().replace("20000020000032", "2000002000003f")
    dump.write_text(text.replace("gpu03 mlx5_1", description))


def members(site):
    partitions = site.subnets["compute"].config.partitions
    return {(p.name, member.guid) for p in partitions for member in (*p.full, *p.limited)}


def finding_of(workspace, text):
    (finding,) = (each for each in workspace.findings(text) if each.rule == "intent-guid-new")
    return finding


@pytest.mark.parametrize(
    ("text", "description"),
    [
        (EXISTING, "gpu01 mlx5_2"),
        (EXISTING, "gpu03 mlx5_1"),
        (EXISTING, "nas1 HCA-2"),
        (DISCOVERED, "gpu03 mlx5_1"),
    ],
    ids=["other-tenant", "replacement", "storage", "planned"],
)
def test_a_new_adapter_joins_nothing_however_often_it_is_rendered(
    workspace, dump, text, description
):
    before, lock = members(workspace.commit(text)), workspace.lock.read_text()
    swap(dump, description)

    for renumber in ([], ["compute"], []):
        assert members(workspace.commit(text, renumber=renumber)) == before
        assert workspace.lock.read_text() == lock
    assert f"{NEW:#018x}" in finding_of(workspace, text).message


def test_a_new_host_waits_until_it_is_admitted(workspace, dump):
    before = members(workspace.commit(EXISTING))
    swap(dump, "nas2 mlx5_0")
    text = EXISTING.replace("nas1", "nas[1-2]")
    assert members(workspace.commit(text)) == before
    assert members(workspace.commit(text, admit=["gpu[01-04]"])) == before

    workspace.render(
        text, *re.search("`(--admit .*?)`", finding_of(workspace, text).hint)[1].split()
    )
    assert members(workspace.commit(text)) == before | {("storage", NEW)}


def test_the_row_in_the_hint_admits_a_replacement(workspace, dump):
    workspace.commit(EXISTING)
    swap(dump, "gpu03 mlx5_1")
    row = re.search("`(gpu03,.*?)`", finding_of(workspace, EXISTING).hint)[1]
    (workspace.folder / "rows.csv").write_text(f"device,rail,guid\n{row}\n")

    admitted = members(workspace.commit(WITH_ROWS))
    assert ("blue", NEW) in admitted and ("blue", 0x0200000200000321) not in admitted
    assert workspace.findings(WITH_ROWS) == []


def test_admitting_a_host_that_is_not_there_is_an_error(workspace, dump):
    refused = workspace.try_render(EXISTING, "--admit", "gpu3")
    assert (refused.exit_code, "did you mean `gpu03`" in refused.output) == (1, True)


def test_the_first_dump_of_a_fabric_that_was_planned_on_paper_is_believed(workspace, dump):
    assert members(workspace.commit(PLANNED)) == set()
    assert len(members(workspace.commit(DISCOVERED))) == 8


@pytest.mark.parametrize("guids", ["rows.csv", "[infiniband-existing.txt, rows.csv]"])
def test_a_dump_that_takes_over_from_rows_is_held_to_them(workspace, dump, guids):
    ports = re.findall(r'\]\((\w+)\)\s+# "(\w+) mlx5_(\d)"', dump.read_text())
    rows = "".join(f"{host},{rail},0x0{guid}\n" for guid, host, rail in ports)
    (workspace.folder / "rows.csv").write_text(f"device,rail,guid\n{rows}")
    before = members(workspace.commit(f"{PLANNED}        guids: {guids}\n"))
    workspace.commit(PLANNED)
    swap(dump, "gpu03 mlx5_1")

    assert members(workspace.commit(DISCOVERED)) == before - {("blue", 0x0200000200000321)}
