"""However a file is broken, no finding quotes a secret in it."""

import random

import pytest
import yaml

from fabricgen.inputs import yaml_reader
from tests.support.workspace import run, spectrum_x

FORMATS = ("text", "json", "sarif", "github", "gitlab", "junit")
USER = "- set:\n    system:\n      hostname: a\n      aaa:\n        user:\n          bob:\n"
SNMP = "- set:\n    system:\n      hostname: a\n      snmp-server:\n"
SNIPPET = "- set:\n    system:\n      hostname: a\n      config:\n        snippet:\n"
PASSWORDS = [
    *("!SEK", "!SEK!x y", "*SEK", "@SEK", "`SEK", "%SEK", "a: SEK", "[SEK", "{SEK", "'SEK' SEK"),
    *('"a\\SEK"', "'a\n              SEK: [", '"a\n              SEK" SEK', "|SEK", "SEK\x01"),
    *("\n              @SEK", "\n\tSEK", "&SEK\n            password: #SEK"),
    "a # SEK\n            password: b # SEK",
]
BROKEN = [
    *(f"{USER}            password: {text}" for text in PASSWORDS),
    f"{USER}            password:SEK",
    f"{SNMP}        readonly-community:\n        SEK:\n          access: {{any: {{}}}}",
    f"{USER}            credentials: @SEK",
    "- set: {system: {hostname: a, token: *SEK}}",
    "- set: {system: {hostname: a, token: !SEK }}",
    "- set: {system: {aaa: {tacacs: {secret: SEK[1]}}}}",
    "- set: {system: {aaa: {tacacs: {secret: SEK[1]}}}}\n- set: @",
    f"{SNMP}        readonly-community:\n\t  SEK:\n            access: {{any: {{}}}}",
    f"{SNMP}\t\treadonly-community:\n          SEK:\n            access: {{any: {{}}}}",
    f"{SNMP}        readonly-community: @\n          SEK:\n            access: {{any: {{}}}}",
    f"{SNMP}        readonly-community:\n          SEK: {{}}\n          SEK: {{}}",
    f"{SNIPPET}          a:\n            content: |\n              one\n\tbindpw SEK",
    f"{SNIPPET}          a:\n            content: |\n              one\n             bindpw SEK",
    f"{SNIPPET}          a: bindpw SEK\n          a: bindpw SEK",
    "- set: {system: {colour: a, config: {snippet: {a: {content: bindpw SEK}}}}}",
    "- set: {system: {config: {snippet: bindpw SEK}}}",
    "- set: {system: {config: {snipet: {a: {content: bindpw SEK}}}}}",
    f"{USER}            &password: SEK",
    f"{USER}            pwd: SEK",
    f"{USER}          - ann:\n            password: SEK".replace("          bob:\n", ""),
    f"{SNMP}        &readonly-community:\n          SEK:\n            access: {{any: {{}}}}",
    f"{SNMP}        readonly-community:\n  SEK:\n    access: {{any: {{}}}}",
    f"{SNMP}        username:\n          u:\n            SEK: {{encrypt-aes: {{}}}}",
    f"{SNMP}        username:\n          auth-sha:\n            SEK: {{}}",
    *(
        f"{SNIPPET}          frr.conf: |\n{text}{' ' * indent}SEK: one"
        for text in ("", "            one\n")
        for indent in (2, 4, 6, 8, 10)
    ),
    f"{SNIPPET}          a:\n            content: |\n              one\n            SEK: two",
    f"{SNIPPET}          a:\n            content: |\n          SEK:\n            file: /etc/a",
    "nv set system aaa user bob pwd SEK",
    "nv set system snmp-server trap-destination 192.0.2.1 SEK version 2c",
    "nv set system config snippet a content 'SEK\nSEK:1\nnv set system hostname a",
    "nv set system config snippet a content 'one\nSEK'; nv set system hostnam a",
    'nv set system config snippet a content "$SEK"',
    "nv set system confg snippet a content 'bindpw SEK'",
]


def shown(path, formats=FORMATS):
    return "".join(run("lint", path, "--format", form).output for form in formats)


@pytest.mark.parametrize("text", BROKEN)
def test_no_format_or_command_quotes_a_secret(tmp_path, text):
    (path := tmp_path / "leaf1").write_text(text + "\n")
    (plain := tmp_path / "plain").write_text("nv set system hostname a\n")
    output = shown(path) + run("diff", plain, path).output
    output += run("convert", path, "--to", "commands").stderr

    assert "leaf1:" in output
    assert "SEK" not in output


@pytest.mark.parametrize("text", ["!SEK!x y", '"a\\Ü"', "|Ü", "&Ü", "@"])
def test_the_parser_without_libyaml_repeats_nothing(tmp_path, monkeypatch, text):
    monkeypatch.setattr(yaml_reader, "_LOADER", yaml.SafeLoader)
    (path := tmp_path / "leaf1").write_text(f"{USER}            password: {text}\n")
    output = shown(path, ["text"])

    assert "not valid YAML" in output
    assert not any(part in output for part in ("SEK", "Ü", "@"))


@pytest.mark.parametrize(
    "rest",
    [
        "switches:\n  snmp:\n    community: *SEK",
        "switches:\n  snmp:\n\tcommunity:\n      SEK",
        "switches:\n  users:\n    ops: @SEK",
        "switches: {snmp: {community: SEK[1]}}",
        "overrides: [{match: a, nvue: {system: {config: {snippet: {a: bindpw SEK}}}}}]",
    ],
)
def test_nor_in_an_intent(workspace, rest):
    rendered = workspace.try_render(spectrum_x(rest=rest))

    assert rendered.exit_code == 1
    assert "SEK" not in rendered.output + shown(workspace.intent)


def test_a_secret_that_an_alias_brings_is_masked_at_its_anchor(tmp_path):
    (tmp_path / "a").write_text("- set: {system: {colour: &a SEK, aaa: {tacacs: {secret: *a}}}}")

    assert "colour: ******," in shown(tmp_path, ["text"])


@pytest.mark.parametrize("line", ["SEK: @64", "SEK: !a", "SEK: *a", "&SEK: 1", "SEK: {[a]: 1}"])
def test_the_line_of_a_yaml_error_is_not_quoted_whatever_its_words(workspace, line):
    output = workspace.try_render(spectrum_x(rest=line)).output

    assert "intent-syntax" in output
    assert "SEK" not in output


def test_what_follows_a_snippet_or_snmp_is_still_read(tmp_path):
    (path := tmp_path / "leaf1").write_text(
        f"{SNIPPET}          a: |\n            one\n          frr.conf: two\n"
        "          b:\n            content: |\n              three\n            file: /etc/b\n"
        "      snmp-server:\n        state: enabled\n      ssh-servr: {}\n"
    )
    output = shown(path, ["text"])

    assert "nvue-syntax" not in output
    assert "did you mean `ssh-server`?" in output


def test_a_stray_character_shows_no_secret(tmp_path):
    text = (
        f"{USER}            password: SEK1 SEK2\n      snmp-server:\n        readonly-community:\n"
        "          SEK3:\n            access: {any: {}}\n      config:\n        snippet:\n"
        "          a:\n            content: |\n              SEK4: SEK5\n              SEK6\n"
    )
    rng, path = random.Random(0), tmp_path / "leaf1"
    edges = [n for n, char in enumerate(text) if char in ":\n" or text[n - 1] in "\n:"]
    for _ in range(60):
        at = rng.choice(edges)
        path.write_text(text[:at] + rng.choice("\t'\"[]{}*&!@|") + text[at:])

        assert "SEK" not in shown(path, ["text"]), path.read_text()


def test_a_word_alone_on_a_line_is_not_quoted(tmp_path):
    path = tmp_path / "leaf1.nv"
    path.write_text("nv set system hostname leaf1\nHunter2SEK\nnv set interface swp1\n")

    output = run("lint", str(path)).output

    assert "leaf1.nv:2:1: warning nvue-syntax" in output
    assert "SEK" not in output
