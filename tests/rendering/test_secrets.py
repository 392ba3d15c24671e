"""A secret is named in the intent, and reaches a switch only through a template."""

import json
import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
import yaml
from jinja2 import UndefinedError

from fabricgen.nvue.tree import leaves
from fabricgen.read.nvue.command_form import is_commands
from fabricgen.read.source import Source
from tests.support.border import border, with_overrides
from tests.support.secrets import filled, names_in
from tests.support.strict_walk import assert_valid
from tests.support.workspace import ROOT, Workspace, run

USERS = "  users: {netops: {password_hash: {secret: NETOPS_HASH}}}\n"
COMMUNITY = "    location:", "    community: {secret: SNMP_COMMUNITY}\n    location:"
INTENT = border(COMMUNITY, rest=USERS)
NAMES = {"NETOPS_HASH", "SNMP_AUTH", "SNMP_COMMUNITY", "SNMP_PRIVACY", "WAN_BGP_PASSWORD"}
AWKWARD = [
    "$6$a/b.c$d",
    'it\'s "quoted" \\n \\',
    "a: b # c, {d} [e] & *f <g>",
    " on ",
    "null",
    "0123",
    "two\nlines\t",
    "{{ 1 + 1 }} {% x %}",
    "pässwörd\u2028€",
]


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("secrets")).render(INTENT)


@pytest.fixture
def template(out):
    return (out / "secrets/border1.yaml.j2").read_text()


def secrets_in(tree):
    snmp = tree["system"]["snmp-server"]
    (community,) = snmp["readonly-community"]
    ((auth, below),) = snmp["username"]["monitor"]["auth-sha"].items()
    (privacy,) = below["encrypt-aes"]
    return {
        "NETOPS_HASH": tree["system"]["aaa"]["user"]["netops"]["hashed-password"],
        "SNMP_AUTH": auth,
        "SNMP_COMMUNITY": community,
        "SNMP_PRIVACY": privacy,
        "WAN_BGP_PASSWORD": next(leaves(tree["vrf"]))[1],
    }


def test_no_other_file_has_a_secret_its_name_or_its_setting(workspace, monkeypatch):
    for name in NAMES:
        monkeypatch.setenv(name, "hunter2")
    out = workspace.render(INTENT)
    traces = "|".join([*NAMES, "secret", "password", "community", "auth-sha", "encrypt-aes"])

    for file in (workspace.lock, *filter(os.path.isfile, out.rglob("*"))):
        assert "hunter2" not in file.read_text()
        if file.is_relative_to(out / "ansible"):
            assert not re.search("|".join(NAMES), file.read_text()), file
        elif file.parent.name != "secrets" and file.name != "manifest.json":
            assert not re.search(traces, re.sub("#.*", "", file.read_text())), file


def test_a_switch_needs_only_its_own_secrets(out, template):
    assert names_in(template) == NAMES
    assert names_in((out / "secrets/spine1.yaml.j2").read_text()) == NAMES - {"WAN_BGP_PASSWORD"}


def test_an_unfilled_template_is_no_patch_in_either_form(template):
    without_checks = template[template.index("- set:") :]

    for text in (template, without_checks):
        with pytest.raises(yaml.YAMLError):
            yaml.safe_load(text)
        assert not is_commands(Source.of(Path("leaf.nv"), text.encode()))


@pytest.mark.parametrize("name", sorted(NAMES))
@pytest.mark.parametrize("value", ["missing", "", None, "\U0001f511"])
def test_filling_fails_without_a_usable_secret(template, name, value):
    secrets = {**dict.fromkeys(NAMES, "long-enough"), name: value}

    with pytest.raises(UndefinedError, match="a_secret_"):
        filled(template, **{key: each for key, each in secrets.items() if each != "missing"})


@pytest.mark.parametrize("text", AWKWARD)
def test_awkward_characters_survive_and_each_secret_goes_to_its_place(template, text):
    secrets = {name: text * number for number, name in enumerate(sorted(NAMES), 1)}

    assert secrets_in(filled(template, **secrets)) == secrets


@pytest.mark.slow
def test_the_manuals_task_fills_it_in_ansible(out, tmp_path):
    if not find_spec("ansible"):
        pytest.skip("needs ansible-core")
    manual = (ROOT / "docs/switches.md").read_text()
    (task,) = yaml.safe_load(re.search(r"```text\n(- name: Fill.*?)```", manual, re.DOTALL)[1])
    task["ansible.builtin.template"].update(
        src=f"{out}/secrets/border1.yaml.j2", dest=f"{tmp_path}/{{{{ inventory_hostname }}}}.yaml"
    )
    secrets = dict(zip(sorted(NAMES), [*AWKWARD[:4], AWKWARD[-1]], strict=True))
    hosts = {
        "whole": secrets,
        "empty": {**secrets, "SNMP_AUTH": ""},
        "missing": {name: value for name, value in secrets.items() if name != "SNMP_AUTH"},
    }
    local = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
    (tmp_path / "hosts.json").write_text(json.dumps({"all": {"hosts": hosts, "vars": local}}))
    play = {"hosts": "all", "gather_facts": False, "tasks": [task]}
    (tmp_path / "play.json").write_text(json.dumps([play]))
    env = {"PATH": os.defpath, "HOME": str(tmp_path), "LC_ALL": "C.UTF-8"}
    done = subprocess.run(
        [sys.executable, "-m", "ansible.cli.playbook", "-i", "hosts.json", "play.json"],
        cwd=tmp_path,
        env={**env, "ANSIBLE_REMOTE_TMP": str(tmp_path), "ANSIBLE_PIPELINING": "1"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )

    assert [file.name for file in tmp_path.glob("*.yaml")] == ["whole.yaml"], done
    assert set(re.findall(r"(\w+) +: ok=0 .* failed=1", done.stdout)) == {"empty", "missing"}
    tree = yaml.safe_load((tmp_path / "whole.yaml").read_text())[0]["set"]
    assert secrets_in(tree) == secrets
    assert_valid(tree, 16)


@pytest.mark.parametrize(
    ("name", "literal"),
    [
        *((name, "hunter2") for name in sorted(NAMES)),
        ("WAN_BGP_PASSWORD", "{secret: hunter2!}"),
        ("WAN_BGP_PASSWORD", "{hunter2!: x}"),
        ("WAN_BGP_PASSWORD", "[hunter2]"),
        ("WAN_BGP_PASSWORD", "'hunter2"),
        ("SNMP_COMMUNITY", "|\n      hunter2"),
    ],
)
def test_a_literal_is_refused_and_masked(workspace, name, literal):
    text = INTENT.replace(f"{{secret: {name}}}", literal)

    for result in (workspace.try_render(text), run("lint", workspace.intent, "--format", "json")):
        assert (result.exit_code, "hunter2" in result.output) == (1, False)
    assert not workspace.out.exists()


def test_a_private_key_pasted_by_mistake_is_masked(workspace):
    users = "  users: {netops: {ssh_keys: ['-----BEGIN OPENSSH PRIVATE KEY----- hunter2']}}"
    result = workspace.try_render(border(rest=users))

    assert (result.exit_code, "hunter2" in result.output) == (1, False)


def test_what_an_override_removes_does_not_come_back_with_its_secret(workspace):
    neighbors = "{match: border1, nvue: {vrf: {shop: {router: {bgp: {neighbor: null}}}}}}"
    snmp = "{match: spine1, nvue: {system: {snmp-server: null}}}"
    switches = workspace.site(border(rest=with_overrides(neighbors, snmp))).switches

    assert list(switches["border1"].secrets) == ["system"]
    assert switches["spine1"].secrets == {}
