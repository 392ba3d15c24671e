"""However files and folders are named, one fabric stays whole and two switches stay two."""

from pathlib import Path

import pytest

import fabricgen
from tests.support.configs import switch_text as switch

NAMES = ("leaf01", "leaf02", "spine01")
CABLES = 'graph G {\n"leaf01":"swp1" -- "spine01":"swp1"\n"leaf02":"swp1" -- "spine01":"swp2"\n}\n'


def nameless(number, mtu=9216):
    return switch("x", number, mtu=mtu).partition("\n")[2]


@pytest.fixture
def lint(write):
    def lint(files):
        write(files)
        linted = fabricgen.lint(".", release="5.12")
        faults = {(f.rule, str(f.severity)) for f in linted.findings if f.severity != "info"}
        return faults, sorted(site.checked["switches"] for site in linted.sites)

    return lint


@pytest.mark.parametrize(
    "folders",
    [
        ("01-rack", "02-rack", "00-core"),
        ("module1", "module2", "spines"),
        ("rack1", "rack2-new", "spines"),
        ("rack1/2025-03-01", "rack2/2025-03-02", "spines/2025-03-01"),
        ("leaf01-2025-03-01", "leaf02-2025-03-02", "spine01-2025-03-01"),
        ("01-leaf01", "02-leaf02", "03-spine01"),
    ],
)
def test_folders_named_like_versions_are_one_site_if_cabled_together(lint, folders):
    texts = map(switch, NAMES, (1, 1, 3))
    files = {f"{at}/{name}.nv": text for at, name, text in zip(folders, NAMES, texts, strict=True)}

    assert lint({**files, "topology.dot": CABLES}) == ({("ip-duplicate", "error")}, [3])


def test_cables_do_not_join_a_retired_switch(lint):
    files = {"old/leaf01.nv": switch("leaf01", 1), "spine01.nv": switch("spine01", 1)}

    assert lint({**files, "topology.dot": CABLES}) == (set(), [1, 1])


@pytest.mark.parametrize(
    "layout",
    [
        "192.0.2.{number}.txt",
        "dc1.{name}.nv",
        "startup.txt.{name}",
        "{name}/configs/startup.nv",
        "roles/{name}/files/startup.nv",
    ],
)
def test_files_with_no_hostname_are_told_apart_by_their_paths(lint, layout):
    files = {layout.format(number=n, name=name): nameless(n) for n, name in enumerate(NAMES, 1)}

    assert lint(files) == (set(), [3])


def test_a_hostname_that_is_guessed_from_two_paths_gives_no_error(lint):
    files = {"leaf01.east.example.nv": nameless(1), "leaf01.west.example.nv": nameless(2, 9000)}

    assert lint(files)[0] == {("system-duplicate-hostname", "warning")}


@pytest.mark.parametrize("layout", ["{}_config.txt", "{}-startup.txt", "nv-config-show-{}.txt"])
def test_a_cable_list_finds_a_switch_whose_file_has_a_common_word(lint, layout):
    texts = map(nameless, (1, 2, 3), (1500, 9216, 9216))
    files = dict(zip(map(layout.format, NAMES), texts, strict=True))

    faults, _ = lint({**files, "topology.dot": CABLES})

    assert "mtu-link-mismatch" in dict(faults)


def test_the_files_in_a_switchs_folder_are_parts_of_it(lint):
    files = {f"{name}/01-base.nv": switch(name, 0) for name in NAMES}
    files |= {f"{name}/02-routing.nv": nameless(1) for name in NAMES[:2]}

    assert lint(files) == ({("ip-duplicate", "error")}, [3])


@pytest.mark.parametrize("other", ["leaf01-bgp.txt", "audits/raw/leaf01_numbered.txt"])
def test_a_file_with_a_switchs_name_and_loopback_is_a_version_of_it(lint, other):
    files = {f"{name}.nv": switch(name, number) for number, name in enumerate(NAMES, 1)}

    assert lint({**files, other: nameless(1)}) == (set(), [1, 3])


@pytest.mark.parametrize(("mark", "is_version"), [("N", True), ("b", False)])
def test_a_letter_after_the_name_marks_a_variant_but_not_half_a_pair(lint, mark, is_version):
    faults, _ = lint({"leaf1": switch("leaf1", 0), f"leaf1{mark}": switch("leaf1", 0, mtu=9000)})

    assert faults == (set() if is_version else {("system-duplicate-hostname", "error")})


def test_a_hostname_copied_into_another_racks_file_is_an_error(lint):
    files = {"rack1/leaf01.nv": switch("leaf01", 1), "rack1/leaf02.nv": switch("leaf02", 2)}
    files |= {"rack2/leaf03.nv": switch("leaf01", 3), "rack2/leaf04.nv": switch("leaf04", 4)}

    assert lint(files)[0] == {("system-duplicate-hostname", "error")}


def test_the_steps_of_a_course_in_one_folder_are_each_whole(lint):
    steps = {"01": (1, 1), "02": (1, 1), "03": (1,)}
    files = {
        f"practice-{step}-leaf-{n}-startup.nv": switch(f"leaf{n}", last, mtu=9000 + int(step))
        for step, own in steps.items()
        for n, last in enumerate(own, 1)
    }

    assert lint(files) == ({("ip-duplicate", "error")}, [1, 2, 2])


def test_a_step_keeps_its_switch_although_another_has_a_later_file(lint):
    files = {f"{name}-step1.nv": switch(name, 1) for name in NAMES[:2]}

    faults, sizes = lint({**files, "leaf01.nv": switch("leaf01", 1, mtu=9000)})

    assert (faults, sizes) == ({("ip-duplicate", "error")}, [1, 2])


def test_a_script_beside_a_switchs_backup_is_no_part_of_it(lint):
    files = {f"{name}/startup.nv": switch(name, number) for number, name in enumerate(NAMES, 1)}
    files["leaf02/clash.nv"] = "nv set interface swp9 ip address 10.0.0.1/32\n"

    assert lint(files) == (set(), [1, 3])


@pytest.mark.parametrize("other", ["tor-a.nv.bak", "leaf01-old.nv", "leaf.nv.example"])
def test_an_old_file_or_an_example_may_have_a_loopback_that_is_in_use(lint, other):
    assert lint({"leaf01.nv": switch("leaf01", 1), other: switch("tor-a", 1)}) == (set(), [1, 1])


@pytest.mark.parametrize("other", ["templates/leaf.nv", "leaf-template.nv"])
def test_a_template_may_have_capitals_for_its_blanks(lint, other):
    assert lint({"leaf01.nv": switch("leaf01", 1), other: switch("LEAF_NAME", 1)}) == (set(), [1])


def test_a_link_does_not_take_a_switch_out_of_its_own_site(lint, write):
    write({"a/spine01.nv": switch("spine01", 1), "b/leaf01.nv": switch("leaf01", 2)})
    Path("b/spine01.nv").symlink_to("../a/spine01.nv")

    assert lint({"a/leaf01.nv": switch("leaf01", 1)}) == ({("ip-duplicate", "error")}, [2, 2])


def test_numbered_logs_are_no_steps(lint):
    texts = [switch("leaf01", 1, mtu=9000), switch("leaf01", 1), switch("leaf02", 1)]

    faults, sizes = lint({f"session{number}.log": text for number, text in enumerate(texts)})

    assert (faults, sizes) == ({("ip-duplicate", "error")}, [1, 2])


def test_a_config_that_was_pasted_with_an_indent_is_read(lint):
    text = "  - set:\n      system:\n        hostname: leaf01\n"

    assert lint({"leaf01.yaml": text}) == (set(), [1])


def test_a_topology_with_no_cable_is_listed_as_skipped(lint):
    with pytest.raises(fabricgen.Error, match=r"a\.clab\.yml: no cable was read"):
        lint({"a.clab.yml": "name: a\ntopology:\n  nodes:\n    one: {kind: linux}\n"})
