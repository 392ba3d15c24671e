"""Whatever lint does not read is listed, and named for what it is."""

import json

import pytest

from fabricgen.cli.formats import FORMATS
from tests.support.configs import switch_text as switch
from tests.support.workspace import run

CONFIG = {"leaf01.nv": switch("leaf01", 1)}
INTERFACES = "auto swp1\niface swp1\n    mtu 9216\n"
FOREIGN = {
    "compose.yaml": "name: lab\ninclude: [db.yaml]\n",
    "stack.yml": 'version: "3"\nname: lab\ninclude: [db.yaml]\nservices: {}\n',
    "Chart.yaml": "apiVersion: v2\nname: a\nversion: 1\nhosts: [b]\ndescription: c\n",
    "ci.yml": "name: build\ninclude: [a.yml]\nstages: [test]\n",
    "site.yml": "- name: all\n  hosts: leaves\n  tasks: []\n",
    "vars.yml": "name: dc1\nversion: 4.2\ntenants: [{name: a, mac_vrf_vni_base: 10000}]\n",
    "dcnm.yml": "fabrics:\n  - {FABRIC_NAME: a, BGP_AS: 65000}\n",
    "notes.txt": "Racks are in row 4.\n",
    "Makefile": "all:\n\ttrue\n",
}
FABRIC = "fabrics:\n  a: {type: spectrum-x, hosts: gpu}\n"


def skipped(*paths):
    found = json.loads(run("lint", *paths, "--format", "json").stdout)
    assert found["findings"] == []
    return {each["what"]: each["reason"] for each in found["skipped"]}


def test_hidden_folders_and_installed_code_are_listed_and_not_entered(write):
    broken = switch("leaf01", 1, mtu=1)
    folders = (".old", "a/.cache", ".git", "env", "node_modules")
    write({**CONFIG, **{f"{name}/x.nv": broken for name in folders}, "env/pyvenv.cfg": ""})

    listed = {what for what in skipped(".") if what.endswith("/")}
    assert listed == {".old/", "a/.cache/", "env/", "node_modules/"}
    assert run("lint", ".", ".old", "--release", "5.12").exit_code == 1
    assert "Skipped .old" not in run("lint", ".", ".old").stdout


def test_a_long_list_is_folded_for_people_and_whole_in_json(write):
    notes = {f"{folder}/{n}.txt": "Some words.\n" for folder in ("a", "b/c") for n in range(10)}
    write(CONFIG | notes)

    assert "Skipped 10 files in a/ and 10 files in b/c/: " in run("lint", ".").stdout
    assert notes.keys() <= skipped(".").keys()


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("path", [".", "interfaces"])
def test_a_run_that_read_nothing_fails_and_says_what_was_there(write, path, form):
    write({"interfaces": INTERFACES})
    result = run("lint", path, "--format", form)

    assert (result.exit_code, result.stdout) == (2, "")
    assert "Skipped interfaces: an ifupdown2 `interfaces` file, which lint" in result.stderr


def test_another_programs_file_is_no_intent_even_if_it_is_named(write):
    write(CONFIG | FOREIGN)

    assert FOREIGN.keys() <= skipped(".").keys()
    named = FOREIGN.keys() - {"dcnm.yml", "vars.yml"}  # These two have only an intent's keys.
    assert named <= skipped(*CONFIG, *named).keys()


@pytest.mark.parametrize(
    "text",
    [
        FABRIC,
        f"version: 2\nname: a\nowner: b\nroom: c\n{FABRIC}",
        "version: 1\nname: a\nfabrics:\n  a: {type: spectrumx\n",
        "version: 1\nname: a\nfabrics:\ncomwritee:\nrelease: 5\nplatform: b\n",
        "version: 1\nname: a\nhosts: {}\nfabric: {}\n",
        "name: a\ninclude: [absent.yaml]\n",
    ],
)
def test_a_broken_intent_in_a_folder_gets_its_errors(write, text):
    write({**CONFIG, "a.yaml": text})
    result = run("lint", ".")

    assert result.exit_code == 1
    assert "a.yaml:" in result.stdout
    assert "error intent-" in result.stdout


def test_another_programs_manifest_does_not_make_a_folder_one_site(write):
    versions = {f"{mtu}/leaf01.nv": switch("leaf01", 1, mtu=mtu) for mtu in (1500, 9000)}
    write({**versions, "manifest.json": '{"name": "app"}'})

    assert "manifest.json" in skipped(".")
