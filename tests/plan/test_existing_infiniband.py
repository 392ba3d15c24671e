"""Fabrics that are taken from the output of ibnetdiscover."""

import re
from collections import Counter

import pytest

from fabricgen.opensm.ibnetdiscover import parse_dump
from fabricgen.plan.infiniband.tiers import find_tiers
from tests.support.programs import third_party
from tests.support.subnets import DGX_POD, existing
from tests.support.workspace import edited, example

EXISTING = example("infiniband-existing")
WITH_ROWS = edited(EXISTING, "infiniband-existing.txt", "[infiniband-existing.txt, rows.csv]")
GPU01, GPU03 = 0x0200000200000111, 0x0200000200000311  # Their mlx5_0.
NAS1 = 0x0200000200000511


@pytest.fixture
def dump(workspace):
    return existing(workspace)


def rewrite(dump, old, new):
    assert old in dump.read_text()
    dump.write_text(dump.read_text().replace(old, new))


def switch_off(dump, node):
    records = dump.read_text().split("\n\n")
    others = (record for record in records if not re.search(rf'\d "[SH]-0{node:x}"', record))
    dump.write_text(re.sub(rf".*-0{node:x}.*\n?", "", "\n\n".join(others)))


def rules(compiled):
    return sorted(finding.rule.removeprefix("intent-") for finding in compiled.findings)


def tenants(site):
    """Each full member's tenant, by GUID."""
    return {m.guid: p.name for p in site.subnets["compute"].config.partitions for m in p.full}


def nccl_devices(site, host):
    return dict(site.hosts[host].setup.env).get("NCCL_IB_HCA")


def test_an_untidy_dgx_pod_renders_with_warnings(workspace):
    text = DGX_POD.format(dump=third_party("corpus/ibnetdiscover/topograph/example.out"))
    compiled = workspace.compile(text)
    config = compiled.site.subnets["compute"].config
    strays = [f.message for f in compiled.findings if f.rule == "intent-guid-unmatched"]

    assert Counter(finding.severity for finding in compiled.findings) == {"warning": 7, "info": 1}
    assert [re.search(r"`(MT4129|ubuntu|localhost).* (\d+) ", m).groups() for m in strays] == [
        ("MT4129", "69"),
        ("ubuntu", "2"),
        ("localhost", "3"),
    ]
    assert Counter(tenants(compiled.site).values()) == {"red": 10 * 3 + 17 * 4, "blue": 14 * 4}
    assert [root.partition("IB")[2] for root in config.roots] == [
        f"SPINE-0{number}" for number in range(1, 10)
    ]
    assert nccl_devices(compiled.site, "a05-p1-dgx-01-c01") == "=mlx5_0,mlx5_1,mlx5_5"
    assert len({placement.unit for placement in compiled.site.placements.values()}) == 8
    workspace.lock.write_text(compiled.lock)
    assert workspace.compile(text).lock == compiled.lock


@pytest.mark.parametrize(
    ("file", "host", "guids"),
    [
        ("ports-format/test.out", "o0001", [0x7CFE9003003B4BDE]),
        ("ports-format/test2.out", "worker20", [0xB83FD20300DA1138]),
        ("ibsim/net.2sw2path4hca", "Hca1", []),
    ],
)
def test_the_other_forms_of_dump(workspace, file, host, guids):
    text = f"""
        version: 1
        name: test
        hosts: {{all: {{names: {host}}}}}
        fabrics:
          compute:
            type: infiniband
            hosts: all
            guids: {third_party(f"corpus/ibnetdiscover/{file}")}
            subnet_manager: {{hosts: all}}
        tenants: {{red: {{id: 1, hosts: all}}}}
    """
    workspace.render(text)
    compiled = workspace.compile(text)

    assert list(tenants(compiled.site)) == guids
    assert ("guid-missing" in rules(compiled)) == (not guids)


@pytest.mark.parametrize("claim", ["gpu01 mlx5_0", "gpu01 mlx5_7", "GPU01.lab HCA-1", "new mlx5_0"])
def test_a_guid_that_changes_hands_is_refused(workspace, dump, claim):
    workspace.render(EXISTING)
    lock = workspace.lock.read_text()
    rewrite(dump, "gpu03 mlx5_0", claim)
    finding = workspace.only_finding(EXISTING)

    assert (finding.rule, finding.position.file) == ("intent-guid-moved", str(dump))
    assert f"{GPU03:#018x} to gpu03" in finding.message
    assert workspace.try_render(EXISTING).exit_code == 1
    assert workspace.lock.read_text() == lock


def test_a_row_or_renumbering_accepts_a_move(workspace, dump):
    workspace.commit(EXISTING)
    rewrite(dump, "gpu03 mlx5_0", "gpu01 mlx5_2")
    (workspace.folder / "rows.csv").write_text(f"device,rail,guid\ngpu01,2,{GPU03:#018x}\n")

    assert tenants(workspace.compile(WITH_ROWS).site)[GPU03] == "red"
    assert tenants(workspace.commit(EXISTING, renumber=["compute"]))[GPU03] == "red"
    assert tenants(workspace.commit(EXISTING))[GPU03] == "red"


@pytest.mark.parametrize(
    "interlude", ["localhost mlx5_0", "Mellanox Technologies Aggregation Node", "away", "retired"]
)
def test_the_lock_remembers_a_guid_that_lies_low(workspace, dump, interlude):
    workspace.commit(EXISTING)
    original, text = dump.read_text(), EXISTING
    if interlude == "away":
        dump.write_text(re.sub(r".*200000200000310.*\n|\[1\]\(200000200000311.*\n", "", original))
    elif interlude == "retired":
        text = EXISTING.replace("[01-04]", "[01-02,04]").replace("gpu[03-04]", "gpu04")
    else:
        rewrite(dump, "gpu03 mlx5_0", interlude)
    assert tenants(workspace.commit(text)).get(GPU03) == (None if text != EXISTING else "blue")

    dump.write_text(original.replace("gpu03 mlx5_0", "gpu01 mlx5_2"))
    assert rules(workspace.compile(text)) == ["guid-moved"]


def test_of_two_adapters_that_claim_one_rail_neither_joins(workspace, dump):
    rewrite(dump, "gpu03 mlx5_0", "gpu01 mlx5_0")
    compiled = workspace.compile(EXISTING)

    assert rules(compiled) == ["guid-missing", "guid-unmatched"]
    assert {GPU01, GPU03}.isdisjoint(tenants(compiled.site))
    assert nccl_devices(compiled.site, "gpu01") == "=mlx5_1"


def test_a_replaced_adapter_takes_the_old_ones_place_once_admitted(workspace, dump):
    workspace.commit(EXISTING)
    rewrite(dump, "20000020000031", "20000020000039")
    assert rules(workspace.compile(EXISTING)) == ["guid-missing", "guid-new"]

    members = tenants(workspace.commit(EXISTING, admit=["gpu03"]))
    assert (members.get(GPU03), members[0x0200000200000391]) == (None, "blue")
    assert workspace.findings(EXISTING) == []


def test_a_nameless_adapter_cannot_take_an_unseen_hosts_name(workspace, dump):
    rewrite(dump, "nas1 mlx5_0", "localhost mlx5_0")
    workspace.commit(EXISTING)
    rewrite(dump, "localhost", "nas1")

    compiled = workspace.compile(EXISTING)
    assert NAS1 not in tenants(compiled.site) and "guid-new" in rules(compiled)


def test_rows_name_what_the_dump_does_not(workspace, dump):
    rewrite(dump, "gpu03 mlx5_0", "MT4129 ConnectX7 Mellanox Technologies")
    for spine in ("spine1", "spine2"):
        rewrite(dump, spine, "Quantum Mellanox Technologies")
    rows = f"device,rail,guid\ngpu03,0,{GPU03:#018x}\ntop,,0x0200000300000201\n"
    (workspace.folder / "rows.csv").write_text(rows)
    site = workspace.site(WITH_ROWS)

    assert tenants(site)[GPU03] == "blue"
    assert nccl_devices(site, "gpu03") == "=mlx5_0,mlx5_1"
    assert site.subnets["compute"].config.roots == ("compute-switch-0200000300000202", "top")


@pytest.mark.parametrize(
    ("row", "advice"),
    [
        (f"gpu03,0,{GPU03 - 1:#018x}", f"write {GPU03:#018x}"),  # The node GUID.
        (f"gpu3,0,{GPU03:#018x}", "did you mean `gpu03`"),
        (f"gpu01,0,{GPU03:#018x}", "`gpu01 mlx5_0` is none of its host's rails"),
    ],
)
def test_a_row_that_takes_a_port_out_of_its_tenant(workspace, dump, row, advice):
    (workspace.folder / "rows.csv").write_text(f"device,rail,guid\n{row}\n")
    assert any(advice in f"{each.message} {each.hint}" for each in workspace.findings(WITH_ROWS))


def test_case_does_not_count_in_a_domain_either(workspace, dump):
    rewrite(dump, "nas1 ", "NAS1.Lab ")
    assert tenants(workspace.site(EXISTING.replace("nas1", "nas1.lab")))[NAS1] == "storage"


def test_the_lock_follows_a_host_that_gains_a_domain(workspace, dump):
    workspace.commit(EXISTING)
    assert tenants(workspace.site(EXISTING.replace("nas1", "nas1.lab")))[NAS1] == "storage"


def test_a_host_with_an_adapter_too_many_is_not_clean(workspace, dump):
    rewrite(dump, "sm1 mlx5_0", "gpu01 mlx5_5")
    findings = workspace.findings(EXISTING.replace("sm[1-2]", "sm2"))

    assert [finding.rule for finding in findings] == ["intent-guid-naming", "ib-single-manager"]
    assert findings[0].message.startswith("more adapters name gpu01")


def test_a_rail_that_no_host_has_is_missed(workspace, dump):
    rails = "names: gpu[01-04]\n    rails: {rdma: [mlx5_0, mlx5_1, mlx5_2]}"
    finding = workspace.only_finding(edited(EXISTING, "names: gpu[01-04]", rails))

    assert finding.message == "hosts of `gpu` have 3 rails, but not gpu[01-04]"


def test_a_spine_that_is_off_for_one_dump_stays_a_root(workspace, dump):
    workspace.commit(EXISTING)
    lock = workspace.lock.read_text()
    switch_off(dump, 0x0200000300000202)

    assert "lacks spine2" in workspace.only_finding(EXISTING).message
    roots = (workspace.render(EXISTING) / "opensm/compute/root-guids.conf").read_text()
    assert "0x0200000300000202  # spine2" in roots
    assert workspace.lock.read_text() == lock


def test_a_replaced_spine_takes_the_old_ones_place(workspace, dump):
    workspace.commit(EXISTING)
    rewrite(dump, "200000300000202", "200000300000209")
    config = workspace.site(EXISTING).subnets["compute"].config

    assert [config.switches[root] & 0xF for root in config.roots] == [1, 9]


def test_a_slow_host_that_is_off_can_still_join_ipoib(workspace, dump):
    text = edited(EXISTING, "{clients: gpu}", "{ipoib: 10.9.0.0/24}")
    text = edited(text, "names: nas1", "names: nas1\n    rails: {netdev: ib0}")
    workspace.commit(text)
    switch_off(dump, NAS1 - 1)

    assert workspace.commit(text).subnets["compute"].config.partitions[-1].ipoib.rate_code == 3


def test_a_device_name_that_is_only_a_guess_does_not_reach_nccl(workspace, dump):
    rewrite(dump, "mlx5_0", "HCA-1")
    rewrite(dump, "mlx5_1", "HCA-3")
    assert nccl_devices(workspace.site(EXISTING), "gpu01") is None

    text = edited(EXISTING, "names: gpu[01-04]", "names: gpu[01-04]\n    rails: {rdma: [mlx5_2]}")
    assert nccl_devices(workspace.site(edited(text, "[mlx5_2]", "[mlx5_2, mlx5_0]")), "gpu01") == (
        "=mlx5_2,mlx5_0"
    )


def test_ipoib_needs_interface_names_and_runs_at_the_slowest_links_rate(workspace, dump):
    text = edited(EXISTING, "{clients: gpu}", "{ipoib: 10.9.0.0/24}")
    assert "netdev" in workspace.only_finding(text).hint

    dump.write_text(re.sub(r"(nas1.*)4xHDR", r"\g<1>4xFDR", dump.read_text()))
    out = workspace.render(edited(text, "names: nas1", "names: nas1\n    rails: {netdev: ib0}"))
    assert "ipoib, mtu=5, rate=12," in (out / "opensm/compute/partitions.conf").read_text()
    assert "10.9.0.1/24" in (out / "hosts/nas1/etc/netplan/60-fabricgen.yaml").read_text()


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ('Ca\t1 "H-0200000200000610"', "Ca\t1", "does not have"),
        ("200000200000311", "200000200000111", "already on line"),
        ("4xHDR", "4xXDR", "does not know XDR"),
    ],
)
def test_a_dump_that_cannot_be_used(workspace, dump, old, new, problem):
    rewrite(dump, old, new)
    assert problem in workspace.only_finding(EXISTING).message


def test_a_dump_with_no_links_is_refused(workspace, dump):
    dump.write_text(third_party("corpus/ibnetdiscover/topograph/example-bad.out").read_text())
    assert "no links" in workspace.only_finding(EXISTING).message


def test_what_only_a_planned_fabric_has_is_not_dropped_unsaid(workspace, dump):
    text = edited(EXISTING, "    classes:", "    max_hosts: 64  # <-\n    classes:")
    assert "taken as it was found" in workspace.only_finding(text).message
    assert (
        "no slots"
        in workspace.only_finding(EXISTING + "overrides: [{match: sm1, slot: 3}]").message
    )


def test_a_lock_that_gives_one_guid_to_two_hosts_is_refused(workspace, dump):
    workspace.commit(EXISTING)
    rewrite(workspace.lock, f"{GPU03:x}", f"{GPU01:x}")
    assert workspace.only_finding(EXISTING).rule == "intent-lock"


@pytest.mark.parametrize(
    ("cables", "hosts", "roots"),
    [
        ("a-x a-y b-x b-y", "aabb", "xy"),
        ("a-x a-y b-x b-y c-x c-y", "aabb", "xy"),  # A leaf with no hosts yet.
        ("a-x a-y b-x b-y", "aaabxy", "xy"),  # Managers on the spines.
        ("a-x b-x b-y c-y c-z a-z d-x d-y d-z", "abc", "xyz"),  # No spine has every leaf.
        ("a-x b-y x-t y-t x-u y-u", "ab", "tu"),
        ("", "aa", "a"),
    ],
)
def test_roots_follow_from_the_cabling(cables, hosts, roots):
    def end(name, port):
        return f"SW 1 {port} {ord(name):#x}"

    rows = [
        f"{end(a, n)} 4x NDR - {end(b, n)} ( '{a}' - '{b}' )"
        for n, (a, _, b) in enumerate(cables.split(), 1)
    ]
    rows += (
        f"CA 1 1 {1000 + n:#x} 4x NDR - {end(switch, n)} ( 'host' - '{switch}' )"
        for n, switch in enumerate(hosts, 20)
    )
    found = find_tiers(parse_dump("\n".join(rows))).roots

    assert "".join(sorted(node.description for node in found)) == roots
