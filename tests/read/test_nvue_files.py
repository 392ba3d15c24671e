"""Switch configs as people have them."""

import codecs
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fabricgen.nvue.commands import to_commands
from fabricgen.nvue.yaml_form import to_yaml
from fabricgen.values.releases import Release
from tests.support.configs import lint_one, lint_texts, places
from tests.support.workspace import ROOT, marked_lines, run

COMMANDS = """\
nv set system hostname leaf1
nv set interface swp1-2 link mtu 9000
nv set system message pre-login 'Keep out
# of here'
"""
YAML = """\
- header: {model: MSN3700, version: Cumulus Linux 5.11.2}
- set:
    system: {hostname: leaf1, message: {pre-login: "Keep out\\n# of here"}}
    interface:
      swp1,2: {link: {mtu: '9000'}}
"""
PORT = {"type": "swp", "link": {"mtu": 9000}}
TREE = {
    "system": {"hostname": "leaf1", "message": {"pre-login": "Keep out\n# of here"}},
    "interface": {"swp1": PORT, "swp2": PORT},
}


def only_switch(compiled):
    (switch,) = compiled.site.switches.values()
    return switch


@pytest.mark.parametrize(
    "text",
    [
        COMMANDS,
        YAML,
        "cumulus@leaf1:mgmt:~$ nv config show\n" + YAML + "cumulus@leaf1:mgmt:~$\n",
        "#!/bin/bash\nset -e\n" + COMMANDS.replace("nv set", "sudo nv set") + "nv config apply -y",
        COMMANDS.replace("nv set", "cumulus@leaf1:mgmt:~$ nv set"),
        COMMANDS.replace("leaf1\n", "leaf1 && ").replace(" link ", " \\\n  link\t"),
        COMMANDS.replace("'Keep out", "'Keep'\" \"'out").replace("9000", "9000  # jumbo"),
        "nv set interface swp1-3 link mtu 1500\nnv unset interface swp3\n" + COMMANDS,
        json.dumps([{"set": TREE}], indent=2),
        "- set: {interface: {swp3: {}}}\n- unset: {interface: {swp3: }}\n" + YAML,
    ],
)
def test_each_form_gives_the_same_switch(text):
    compiled = lint_one(text, "notes.txt")

    assert (compiled.findings, only_switch(compiled).tree) == ([], TREE)


@pytest.mark.parametrize("text", [COMMANDS, YAML])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: b"# caf\xe9\n" + text.encode(),
    ],
)
def test_it_does_not_matter_how_a_file_was_saved(tmp_path, text, save):
    (tmp_path / "a backup").write_bytes(save(text.replace("9000", "90000")))
    (finding,) = json.loads(run("lint", "--format", "json", tmp_path).stdout)["findings"]

    assert (finding["rule"], finding["devices"]) == ("nvue-invalid-value", ["leaf1"])


@pytest.mark.parametrize(
    ("text", "given_release", "release", "is_exact"),
    [
        (YAML, Release(16), Release(11, 2), True),
        (YAML.replace("5.11.2", "5.4.0"), None, Release(9), False),
        (YAML.replace("5.11.2", "5.25.0"), None, Release(18), False),
        (YAML.replace("5.11.2", "4.4.0"), None, Release(9), False),
        (COMMANDS, Release(12), Release(12), True),
        (COMMANDS, None, Release(18), False),
        ("nv set interface lo ip address 10.0.0.1/32", None, Release(14), False),
        ("nv set service syslog mgmt server 10.0.0.1", None, Release(12), False),
    ],
)
def test_the_release_is_the_headers_then_the_users_then_the_syntaxs(
    text, given_release, release, is_exact
):
    compiled = lint_one(text, release=given_release)
    switch = only_switch(compiled)

    assert (switch.release, switch.is_release_exact) == (release, is_exact)
    assert any("exact release" in each.what for each in compiled.skipped) != is_exact


@pytest.mark.parametrize(("release", "severity"), [(Release(16), "error"), (None, "warning")])
def test_the_other_dialect_is_an_error_once_the_release_is_certain(release, severity):
    text = "nv set qos roce enable on\nnv set evpn state enabled\nnv set router bgp state enabled"
    (finding,) = lint_one(text, release=release).findings

    assert (finding.rule, finding.severity, finding.position.column) == (
        "nvue-unknown-key",
        severity,
        17,
    )
    assert "spells it `qos roce state enabled`" in finding.hint


@pytest.mark.parametrize(
    "line",
    [
        "nv set interface swp3 description it's mine",
        "nv set interface swp3 link mtu",
        "nv set interface swp3 link mtu 9000 speed 100G",
        "nv set interface $PORT link mtu 9000",
        "nv set interface swp9-3 link state up",
        "nv set interface swp1-99999999 link state up",
        "nv se int swp3",
        "nv config patch other.yaml",
        "nv set interface swp3 link state up | tee log",
    ],
)
def test_a_command_that_is_not_understood_hides_no_other(line):
    compiled = lint_one(f"{line}\n{COMMANDS.replace('9000', '90000')}")

    assert places(compiled) == [
        ("nvue-syntax", "leaf1.nv", 1),
        ("nvue-invalid-value", "leaf1.nv", 3),
    ]


@pytest.mark.parametrize(
    "lines",
    [
        "\tswp3: {}  # <-",
        "     swp3:  # <-\n       type: swp",
        "      swp3: a: b  # <-",
        "      swp1,2: {}  # <-",
        "      swp9-3: {}  # <-",
        "- sett: {}  # <-",
    ],
)
def test_a_broken_yaml_line_hides_no_other(lines):
    text = f"{YAML.replace('9000', '90000')}{lines}\n"
    found = [(rule, line) for rule, _, line in places(lint_one(text))]

    assert found == [("nvue-invalid-value", 5), ("nvue-syntax", *marked_lines(text))]


@pytest.mark.parametrize(
    "text",
    [
        "nv set vrf default router bgp neighbor swp1 pasword hunter2",
        "nv set vrf default router bgp neighbour swp1 password hunter2",
        "nv set vrf default router bgp neighbor swp1 password 'hunter2",
        "nv set vrf default router bgp neighbor swp1 password hunter2 hunter2",
        "nv set system snmp-servr readonly-community hunter2 access any",
        "nv set system aaa usr a hashed-password hunter2; nv set system hostnam a",
        "nv set system hostname a\nnv set system ntp kye 1 value hunter2",
        "nv set system hostname a\nsshpass -p hunter2 ssh leaf1",
        "nv set system config snipet frr.conf 'neighbor a password hunter2'",
        "- set: {vrf: {default: {router: {bgp: {neighbour: {swp1: {password: hunter2}}}}}}}",
        "- set:\n    system: {snmp-servr: {readonly-community: {hunter2: {}}}}",
        "- set:\n    system:\n\tpassword: hunter2",
    ],
)
def test_no_message_shows_a_secret(tmp_path, text):
    (tmp_path / "leaf1").write_text(text + "\n")
    output = run("lint", tmp_path).stdout

    assert "leaf1:" in output
    assert "hunter2" not in output


def test_a_file_of_which_nothing_can_be_read_is_an_error():
    assert lint_one("- set:\n" + "\ta: [\n" * 30).has_errors


def test_a_secret_in_a_backup_is_no_finding():
    assert lint_one("nv set system aaa user a hashed-password '$6$salt$hash'").findings == []


@pytest.mark.parametrize(
    ("path", "text", "name"),
    [
        ("leaf7/etc/nvue.d/startup.yaml", "- set: {system: {hostname: cumulus}}", "leaf7"),
        ("leaf7.cfg.bak", "nv set evpn state enabled", "leaf7"),
        ("paste", "cumulus@leaf7:~$ nv set evpn state enabled", "leaf7"),
    ],
)
def test_a_switch_with_no_hostname_is_named_by_its_prompt_or_path(path, text, name):
    assert only_switch(lint_one(text, path)).name == name


def test_two_forms_that_agree_are_one_switch_and_a_part_adds_to_it():
    texts = {"a": COMMANDS, "b": YAML, "leaf1.nv": "nv set interface swp3 link mtu 1"}

    assert places(lint_texts(texts)) == [("nvue-invalid-value", "leaf1.nv", 1)]


def test_a_setting_that_one_of_two_files_lacks_is_a_finding():
    compiled = lint_texts({"a": YAML, "b": COMMANDS + "nv set interface swp3 link mtu 1500"})

    assert places(compiled) == [("system-duplicate-hostname", "b", 5)]
    assert any(" was taken for leaf1" in each.reason for each in compiled.skipped)


def test_a_manual_that_quotes_a_command_is_no_config(tmp_path):
    (tmp_path / "notes.md").write_text("Some prose.\n" * 9 + "nv set qos roce\n")

    assert run("lint", tmp_path).exit_code == 2


SAMPLE = (ROOT / "rendered/evpn-border/switches/border1.nv").read_text()
WORDS = [*sorted(set(SAMPLE.split())), "auto", "none", "all", "0", "-1", "1.5", "''", "::", "é"]


@settings(max_examples=40)
@given(st.randoms(use_true_random=True), st.booleans())
@pytest.mark.slow
def test_no_mangled_config_crashes_lint(random, as_yaml):
    lines = [line.split() for line in SAMPLE.splitlines()]
    for words in random.sample(lines, 25):
        at = random.randrange(2, len(words))
        words[at : random.choice([at + 1, len(words)])] = random.sample(WORDS, random.randrange(2))
    text = "\n".join(map(" ".join, lines))
    if as_yaml:
        text = to_yaml(only_switch(lint_one(text)).tree)
        text = re.sub(
            r"\{\}$", lambda _: random.choice([*["{}"] * 9, "[]", "[a]", "1", ""]), text, flags=re.M
        )
    others = {f"{name}.nv": SAMPLE.replace("border1", name) for name in "ab"}

    assert lint_texts({"mangled": text, **others}).findings


def test_a_read_tree_gives_its_commands_back():
    assert to_commands(only_switch(lint_one(SAMPLE)).tree) == SAMPLE[SAMPLE.index("nv set") :]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("""'It'"'"'s "$HOME"'""", """It's "$HOME\""""),
        (r'"a \$b \`c\` \d"', r"a $b `c` \d"),
        ('''"It's $HOME, isn't it"''', None),
    ],
)
def test_quotes_keep_a_dollar_just_where_bash_does(written, meant):
    text = f"nv set system hostname leaf1\nnv set system message pre-login {written}\n"
    system = only_switch(lint_texts({"leaf1.nv": text})).tree["system"]

    assert system.get("message", {}).get("pre-login") == meant


@pytest.mark.parametrize(
    "opening",
    ["# Converted for Cumulus Linux 5.11", '# header: {"version": "Cumulus Linux 5.11"}'],
)
def test_a_converted_file_names_its_release(opening):
    switch = only_switch(lint_texts({"leaf1.nv": f"{opening}\n{COMMANDS}"}))

    assert (switch.release, switch.is_release_stated) == (Release(11), True)


@pytest.mark.parametrize("release", ["4.4", "5.0", "5.3", "5.8.0", "5.12", "5.19"])
def test_the_release_option_reads_as_a_heading_does(tmp_path, release):
    (file := tmp_path / "leaf1.nv").write_text(f"# leaf1: VX\n{COMMANDS}nv set evpn enable on\n")
    by_option = run("lint", file, "--release", release)
    file.write_text(file.read_text().replace("VX", f"VX, Cumulus Linux {release}"))

    assert by_option.exit_code == 0
    assert by_option.stdout == run("lint", file).stdout


@pytest.mark.parametrize(("release", "said"), [("4.3", "has no `nv` commands"), ("new", "5.18")])
def test_a_release_with_no_nvue_is_refused(tmp_path, release, said):
    result = run("lint", tmp_path, "--release", release)

    assert result.exit_code == 2
    assert said in result.stderr


OF_4_4 = """\
nv set platform hostname value leaf1
nv set interface swp1 link breakout 4x25G
nv set interface swp2-3 type swp
nv set router bgp autonomous-system 65001
nv set router bgp router-id 10.0.0.1
nv set vrf default router bgp peer swp2-3 remote-as external
nv set vrf default router bgp address-family ipv4-unicast static-network 10.0.0.1/32
nv set interface lo ip address 10.0.0.1/32
"""


def test_the_oldest_syntax_is_read_in_the_words_of_the_oldest_schema():
    compiled = lint_one(OF_4_4, "backup")
    switch = only_switch(compiled)
    bgp = switch.tree["vrf"]["default"]["router"]["bgp"]

    assert (compiled.findings, switch.name) == ([], "leaf1")
    assert list(bgp["neighbor"]) == ["swp2", "swp3"]
    assert bgp["address-family"]["ipv4-unicast"]["network"] == {"10.0.0.1/32": {}}
    assert switch.tree["interface"]["swp1"]["link"]["breakout"] == {"4x": {}}


@pytest.mark.parametrize(
    ("setting", "release", "severities"),
    [
        ("breakout 4x25G", Release(3), []),
        ("breakout 4x25G", None, ["warning"]),
        ("breakout 4x25G", Release(12), ["error"]),
        ("fec some-older-word", Release(3), ["warning"]),
        ("mtu 90000", Release(3), ["error"]),
    ],
)
def test_a_value_that_an_old_release_may_take_is_no_error(setting, release, severities):
    compiled = lint_one(f"nv set interface swp1 link {setting}", release=release)

    assert [each.severity for each in compiled.findings] == severities


def test_an_address_with_an_x_for_a_number_was_blanked_out():
    assert lint_one("nv set interface lo ip address 10.0.x.x/32").findings == []
