import json
import os
import re
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
from ruamel.yaml import YAML

from tests.support.workspace import run

KINDS = ("spectrum-x", "evpn-vxlan", "infiniband")


def load(path):
    return YAML(typ="safe").load(path)


@pytest.mark.parametrize(
    "options",
    [
        *KINDS,
        *(f"{kind} --hosts 1" for kind in KINDS),
        "spectrum-x --hosts 3 --rails 4 --nic ConnectX-8 --release 5.10 --name 2024",
        "spectrum-x --hosts 1 --rails 2 --nic connectx-8 --speed 800G",
        "infiniband --hosts 1 --platform qm8700",
        "evpn-vxlan --hosts 130 --platform sn4700 --speed 400G",
        "infiniband --hosts 3 --platform Q3400 --nic connectx-8 --speed 800G",
    ],
)
@pytest.mark.slow
def test_a_new_repository_is_clean_and_its_schema_accepts_its_intent(tmp_path, options):
    kind, *rest = options.split()
    result = run("init", kind, tmp_path / "new one", *rest)
    assert result.exit_code == 0, result.output
    (intent,) = (tmp_path / "new one/intent").iterdir()
    schema = intent.parent / re.search(r"\$schema=(.*)", intent.read_text())[1]

    verdict = "1 note" if kind == "infiniband" else "no findings"  # It has no GUIDs yet.
    assert run("lint", "--strict", intent).stdout.endswith(f": {verdict}.\n")
    jsonschema.validate(load(intent), json.loads(schema.read_text()))
    assert (tmp_path / "new one/.git").is_dir()


@pytest.mark.parametrize("kind", KINDS)
def test_the_keys_in_its_comments_work(tmp_path, kind):
    run("init", kind, tmp_path, "--hosts", "2")
    intent = tmp_path / f"intent/{kind}.yaml"
    text = intent.read_text()
    opened = re.sub(
        r"(?m)^( *)# ((?!yaml|guids|  ?[A-Z])(?: +\S.*|[a-z_]+:(?: [^a-z].*)?))$",
        r"\1\2",
        text,
    )
    intent.write_text(opened)

    assert len(load(intent)["fabrics"].popitem()[1]) + len(load(intent)) > len(load(text))
    assert opened.count("#") < text.count("#") - 2
    found = run("lint", "--strict", "--ignore", "intent-guid-missing", intent)
    assert found.exit_code == 0, found.output
    assert "tenants" in load(intent)


def test_a_new_fabrics_hosts_are_clear_of_dockers_networks(here):
    run("init", "spectrum-x", ".", "--name=a", "--hosts=1", "--nic=connectx-8", "--speed=800G")
    run("render", "intent/a.yaml")
    (plan,) = here.glob("rendered/a/hosts/*/etc/netplan/*")

    assert "172." not in plan.read_text()


def test_no_file_is_overwritten(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    (tmp_path / "requirements.txt").symlink_to("elsewhere")

    assert f"kept  {tmp_path}/README.md" in run("init", "infiniband", tmp_path).stdout
    assert (tmp_path / "README.md").read_text() == "mine"
    assert not (tmp_path / "elsewhere").exists()
    assert run("init", "infiniband", tmp_path).exit_code == 2


def test_it_says_which_kept_files_do_not_check_the_new_intent(tmp_path):
    (tmp_path / ".gitlab-ci.yml").write_text("mine")

    said = run("init", "evpn-vxlan", tmp_path, "--hosts", "1").stdout

    assert "Add intent/evpn-vxlan.yaml to .gitlab-ci.yml: " in said


def test_git_leaves_the_report_out(tmp_path):
    run("init", "evpn-vxlan", tmp_path, "--hosts", "1")

    assert subprocess.run(["git", "check-ignore", "evpn-vxlan.html"], cwd=tmp_path).returncode == 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("spectrum-x --platform SN560", "did you mean `SN5600`"),
        ("spectrum-x --name ../x", "use letters"),
        ("evpn-vxlan --rails 2", "means nothing"),
        ("evpn-vxlan --hosts 5000", "port"),
    ],
)
def test_wishes_that_cannot_be_met_write_nothing(tmp_path, options, words):
    kind, *rest = options.split()
    result = run("init", kind, tmp_path / "new", *rest)

    assert (result.exit_code, words in result.stderr) == (2, True), result.output
    assert not (tmp_path / "new").exists()


@pytest.mark.slow
def test_both_pipelines_post_the_diff_and_fail_on_stale_output(tmp_path):
    """`gh` and `curl` are stand-ins that print the file they would send."""
    tools, repository = tmp_path / "bin", tmp_path / "repository"
    tools.mkdir()
    for name in ("gh", "curl"):
        (tools / name).write_text(
            '#!/bin/bash\nfor a; do [[ $a != *diff.md ]] || sed "s/^/posted: /" "${a#*@}"; done\n'
        )
        (tools / name).chmod(0o755)
    run("init", "evpn-vxlan", repository, "--hosts", "1")
    github = load(repository / ".github/workflows/fabricgen.yml")
    gitlab = load(repository / ".gitlab-ci.yml")
    *_, check, post = (step["run"] for step in github["jobs"]["fabric"]["steps"] if "run" in step)
    env = {
        **os.environ,
        **github["env"],
        **dict.fromkeys(("BASE", "CI_MERGE_REQUEST_DIFF_BASE_SHA"), "HEAD"),
        "PATH": f"{tools}:{Path(sys.executable).parent}:{os.environ['PATH']}",
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
        "FABRICGEN_TOKEN": "token",
    }

    def shell(script):
        return subprocess.run(
            ["bash", "-ec", script], cwd=repository, env=env, capture_output=True, text=True
        )

    intent = repository / github["env"]["INTENT"]
    run("render", intent, "-o", repository / "rendered/evpn-vxlan")
    assert (
        shell("git add -A; git -c user.name=a -c user.email=a@example.com commit -m a").returncode
        == 0
    )
    intent.write_text(intent.read_text() + "switches: {timezone: Etc/UTC}\n")

    assert "stale" in shell(check).stdout
    for script in (post, *gitlab["diff"]["script"]):
        assert re.search("posted: .*add system date-time timezone Etc/UTC", shell(script).stdout)
