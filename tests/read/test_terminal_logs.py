"""A terminal's log of `nv config show` is a config."""

import json
from pathlib import Path

import pytest

from fabricgen.read.reader import reader_of
from fabricgen.read.source import Source
from fabricgen.stages.examining import read_configs
from tests.support.workspace import run

PUTTY = "=~=~=~=~=~=~=~=~=~=~=~= PuTTY log 2025.03.04 05:06:07 =~=~=~=~=~=~=~=~=~=~=~=\n"
LOGIN = "Welcome to NVIDIA Cumulus (R) Linux (R)\n\nUse of this system is monitored.\n"
TABLE = "Interface  MTU   State\n---------  ----  -----\nswp1       9216  up\n"


def prompt(host, command=""):
    return f"cumulus@{host}:mgmt:~$ {command}\n"


def yaml(host, mtu):
    name = f"    system:\n      hostname: {host}\n" if host else ""
    port = f"    interface:\n      swp1:\n        link:\n          mtu: {mtu}\n"
    return f"- header:\n    model: VX\n- set:\n{port}{name}"


def commands(host, mtu):
    name = f"nv set system hostname {host}\n" if host else ""
    return f"nv set interface swp1 link mtu {mtu}\n{name}"


def as_json(host, mtu):
    tree = {"interface": {"swp1": {"link": {"mtu": mtu}}}, "system": {"hostname": host}}
    return json.dumps([{"header": {"model": "VX"}}, {"set": tree}], indent=2) + "\n"


def show(host, mtu, form=yaml):
    option = {yaml: "", commands: " -o commands", as_json: " -o json"}[form]
    return prompt(host, f"nv config show{option}") + form(host, mtu)


def lint(text):
    return read_configs([Source.of(Path("session.log"), text.encode())])


def mtus(text):
    compiled = lint(text)
    assert compiled.findings == []
    switches = compiled.site.switches.items()
    return {name: each.tree["interface"]["swp1"]["link"]["mtu"] for name, each in switches}


def in_colour(text):
    text = text.replace(
        "cumulus@a:mgmt", "\x1b[?2004h\x1b]0;a\x07\x1b[01;32mcumulus@a\x1b[00m:mgmt"
    )
    return text.replace("\n", "\r\n").replace("show\r\n", "shw\b\x1b[Kow\r\n\x1b[?2004l\r")


def paged(pause):
    return lambda text: text.replace("\n", "\n" + pause, 14).replace(pause, "", 13)


RECORDINGS = {
    "plain": str,
    "putty": lambda text: PUTTY + LOGIN + text.replace("\n", "\r\n"),
    "script": lambda text: f"Script started on 2025-03-04\n{in_colour(text)}Script done\n",
    "more": paged("\x1b[7m--More--\x1b[27m\r\x1b[K"),
    "less": paged(":\x1b[K\r\x1b[K"),
    "printable": paged("--More--(40%)"),
    "times": lambda text: "".join(f"[2025-03-04 05:06:07.890] {x}" for x in text.splitlines(True)),
}


@pytest.mark.parametrize("recording", RECORDINGS)
@pytest.mark.parametrize("form", [yaml, commands, as_json])
def test_a_fault_is_found_at_its_line_of_the_log(form, recording):
    other = prompt("a", "nv show interface") + TABLE
    text = RECORDINGS[recording](other * 2 + show("a", 90000, form) + other + prompt("a", "exit"))
    line = next(n for n, each in enumerate(text.split("\n"), 1) if "90000" in each)
    (finding,) = lint(text).findings

    assert (finding.rule, finding.position.line) == ("nvue-invalid-value", line)
    assert finding.devices == ("a",)


TYPED = "nv set interface swp1 link mtu 1600"
DIFF = "- set:\n    interface:\n      swp1:\n        link:\n          mtu: 1700\n"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (show("a", 1500) + show("b", 9000, commands), {"a": 1500, "b": 9000}),
        (show("a", 1500) + prompt("a", TYPED) + show("a", 9000), {"a": 9000}),
        (show("a", 1500) + prompt("a", TYPED) + prompt("a", "nv config apply"), {"a": 1600}),
        (prompt("a", TYPED) + show("a", 1500) + prompt("a", "nv config apply"), {"a": 1600}),
        (show("a", 1500) + prompt("a", TYPED) + prompt("a", "nv config detach"), {"a": 1500}),
        (show("a", 1500) + prompt("a", TYPED + "x") + "Error: not a number\n", {"a": 1500}),
        (show("a", 1500) + prompt("a", "nv config diff") + DIFF, {"a": 1500}),
        (show("a", 1500) + prompt("a", "nv config show -r startup") + yaml("a", 9), {"a": 1500}),
        (show("a", 1500) + prompt("a", "cat x.j2") + "{% if x %}\n", {"a": 1500}),
        (prompt("a", "nv config show") + yaml(None, 1500), {"a": 1500}),
        ("[me@jump ~]$ ssh cumulus@b nv config show\n" + yaml(None, 1500), {"b": 1500}),
        (prompt("a", "sudo cat /etc/nvue.d/startup.yaml") + yaml("a", 1500), {"a": 1500}),
        (prompt("jump", "./backup") + yaml("a", 1500) + yaml("b", 9000), {"a": 1500, "b": 9000}),
        (prompt("a", TYPED) + prompt("b", TYPED.replace("16", "17")), {"a": 1600, "b": 1700}),
        (prompt("cumulus", "nv set system hostname a") + prompt("a", TYPED), {"a": 1600}),
        (LOGIN + yaml("a", 1500) + "Connection to a closed.\n", {"a": 1500}),
        (f"```\n{commands('a', 1500)}```\n", {"a": 1500}),
        (LOGIN + commands("a", 1500), {"a": 1500}),
        (yaml("a", 1500) + yaml("a", 9000), {"a": 9000}),
        (f"== a ==\n{yaml('a', 1500)}== b ==\n{yaml('b', 9000)}", {"a": 1500, "b": 9000}),
        (f"# a\n{commands('a', 1500)}# b\n{commands('b', 9000)}", {"a": 1500, "b": 9000}),
        (f"{commands('a', 1500)}\n{commands('b', 9000)}", {"a": 1500, "b": 9000}),
        (commands("a", 1500) + "nv set system hostname b\n", {"b": 1500}),
    ],
)
def test_each_switch_has_what_it_last_showed_and_was_told(text, expected):
    assert mtus(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        prompt("a", "nv config diff") + DIFF + prompt("a"),
        prompt("a", "nv config diff -o commands") + commands("a", 1500),
        prompt("a", "nv config show -o commands | grep mtu") + commands(None, 1500),
        prompt("a", "nv show interface") + TABLE,
        prompt("a", "history") + commands("a", 1500),
    ],
)
def test_other_output_is_no_config(text):
    assert reader_of(Source.of(Path("a.log"), text.encode())) is None


def test_a_config_that_the_pager_cut_short_says_so():
    cut = show("a", 1500) + ":\x1b[K\r\x1b[K" + prompt("a")
    compiled = lint(cut)

    assert [(each.rule, each.position.line) for each in compiled.findings] == [("nvue-syntax", 10)]
    assert [line.words for line in compiled.site.switches["a"].unread] == [()]
    assert mtus(show("a", 9000) + cut) == {"a": 9000}
    assert mtus(cut.replace(":\x1b", "(END)\x1b")) == {"a": 1500}


def test_the_switches_of_one_log_are_checked_against_each_other(tmp_path):
    (tmp_path / "all.log").write_text(PUTTY + show("a", 1500) + show("b", 9000) + prompt("b"))
    (tmp_path / "topology.dot").write_text("graph G {\n a:swp1 -- b:swp1\n}\n")
    output = run("lint", tmp_path).stdout

    assert "mtu-link-mismatch" in output
    assert "Checked 2 switches, 1 cable: 1 error." in output
