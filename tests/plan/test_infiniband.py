import pytest

from tests.support.workspace import edited, example

INFINIBAND = example("infiniband")


@pytest.fixture
def guids(workspace):
    return workspace.folder / "infiniband-guids.csv"


@pytest.mark.parametrize(
    "save",
    [
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: ("Übersicht\n" + text).encode("cp1252"),
        lambda text: text.replace("0111\n", '0111,"swapped\nin May"\nDevice,Rail,GUID\n').encode(),
        lambda text: text.replace("0x0200000000000111", '="0200000000000111"').encode(),
        lambda text: text.replace("dgx01", "DGX01.lab").encode(),
        lambda text: text.replace(",3,", ",3.0,").encode(),
        lambda text: ("GUIDs of hall 1;;\n\n" + text.replace(",", ";") + ";;\n").encode(),
        lambda text: text.replace("0x0200000000000111", "0200:0000:0000:0111").encode(),
        lambda text: text.replace("0x020000000000011b", '" 020000000000011B"').encode(),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_subnet(workspace, guids, save):
    expected = workspace.site(INFINIBAND).subnets["compute"].config
    guids.write_bytes(save(guids.read_text()))

    assert workspace.site(INFINIBAND).subnets["compute"].config == expected


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("dgx01,1,2E+17", "spreadsheet"),
        ("dgx01,1,200000000000113", "spreadsheet"),
        ("dgx01,1,0x02zz", "not a GUID"),
        ("dgx01,1,0x020000000000113", "not a GUID"),
        ("dgx01,1", "ends before its GUID"),
        ('dgx01,1,0x0200000000000113,"a note', "does not end"),
        ("dgx01,1,0x0200000000000111", "has the GUID of dgx01 rail 0"),
        ("dgx01,0,0x0200000000000113", "already on line 2"),
        ("dgx01,8,0x0200000000000113", "has 8 rails"),
    ],
)
def test_a_bad_row_is_an_error_at_that_row(workspace, guids, row, problem):
    guids.write_text(edited(guids.read_text(), "dgx01,1,0x0200000000000113", row))
    (error,) = (
        finding for finding in workspace.findings(INFINIBAND) if finding.severity == "error"
    )

    assert (error.position.file, error.position.line) == (str(guids), 3)
    assert problem in error.message


def test_a_later_file_wins(workspace):
    (workspace.folder / "swapped.csv").write_text("device,rail,guid\ndgx01,0,0x0200000000009991\n")
    site = workspace.site(
        edited(INFINIBAND, "infiniband-guids.csv", "[infiniband-guids.csv, swapped.csv]")
    )

    assert site.subnets["compute"].config.partitions[0].full[0].guid == 0x0200000000009991


def test_a_partial_list_of_roots_is_never_given_to_opensm(workspace, guids):
    guids.write_text(edited(guids.read_text(), "compute-spine-s03,,0x0200000100000203\n", ""))
    assert "guess the root" in workspace.only_finding(INFINIBAND).message

    folder = workspace.render(INFINIBAND) / "opensm/compute"
    assert "root_guid_file" not in (folder / "sm1/opensm.conf").read_text()
    assert "0x" not in (folder / "root-guids.conf").read_text()


@pytest.mark.parametrize(
    ("tenants", "rule", "default_partition"),
    [
        ("", None, "ALL=full"),
        ("tenants: {web: {id: 1, networks: {a: {vlan: 9}}}}", "intent-open-subnet", "ALL=full"),
        ("tenants: {red: {id: 1}}", "intent-unused", "ALL=limited"),
        ("tenants: {red: {id: 1, infiniband: {clients: dgx}}}", "intent-unused", "ALL=limited"),
    ],
)
def test_emptying_the_last_tenant_does_not_open_the_subnet(
    workspace, tenants, rule, default_partition
):
    text = INFINIBAND.partition("tenants:")[0] + tenants

    assert [finding.rule for finding in workspace.findings(text)] == [rule] * bool(rule)
    assert (
        default_partition in (workspace.render(text) / "opensm/compute/partitions.conf").read_text()
    )


@pytest.mark.parametrize("tenants", ["", "tenants: {web: {id: 1, networks: {a: {vlan: 9}}}}"])
def test_a_subnet_opens_only_by_an_edit_of_the_lock(workspace, tenants):
    workspace.commit(INFINIBAND)
    text = INFINIBAND.partition("tenants:")[0] + tenants
    assert not workspace.commit(text).subnets["compute"].config.shared_ipoib
    assert workspace.only_finding(text).position.file == str(workspace.lock)

    closed = "    default-partition:\n      hosts: limited\n"
    workspace.lock.write_text(edited(workspace.lock.read_text(), closed, ""))
    assert workspace.commit(text).subnets["compute"].config.shared_ipoib
