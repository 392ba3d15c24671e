"""Secrets where the model would have to know a value or a name."""

import json

import pytest

import fabricgen
from fabricgen.cli.formats import FORMATS
from fabricgen.lab.translate.switch import translate
from fabricgen.nvue.check import refusals
from fabricgen.nvue.commands import to_commands
from fabricgen.nvue.tree import get, merged
from fabricgen.nvue.yaml_form import to_yaml
from fabricgen.values.releases import Release
from tests.build.test_raw_trees import rails, raw
from tests.change.test_secrets import everything_shown, executed
from tests.support.border import border, with_overrides
from tests.support.secrets import filled
from tests.support.workspace import run

LEAF = "compute-leaf-su00-r1"
MTU = "interface: {swp1s0: {link: {mtu: {secret: MTU}}}}"
NEIGHBOR = (
    "vrf: {default: {router: {bgp: {neighbor: {{secret: PEER}: {remote-as: {secret: AS}}}}}}}"
)
SYSTEM = (
    "system: {aaa: {user: {{secret: WHO}: {role: nvue-monitor, password: {secret: WORD}}},"
    " tacacs: {server: {{secret: AAA}: {priority: 1, secret: {secret: WORD}}}},"
    " authentication: {order: [{secret: FIRST}, local]}}, ntp: {server: {secret: NTP}}}"
)
SNIPPET = "system: {config: {snippet: {frr.conf: {secret: FRR}}}}"
VALUES = {"MTU": "9191", "PEER": "203.0.113.77", "AS": "64777", "WHO": "hunter", "WORD": "hunter2"}
VALUES |= {"AAA": "203.0.113.78", "NTP": "203.0.113.79", "FIRST": "tacacs"}
TELLTALES = "9191", "203.0.113.7", "64777", "hunter", "HUNTER", "tacacs local"
SECRET = MTU, NEIGHBOR, SYSTEM


def deployed(workspace):
    """What the leaf holds once it has been given its secrets."""
    out = workspace.render(rails(*map(raw, SECRET)))
    secrets = filled((out / f"secrets/{LEAF}.yaml.j2").read_text(), **VALUES)
    return merged(workspace.tree(LEAF), secrets)


def test_the_filled_template_is_valid_and_numbers_are_numbers(workspace):
    tree = deployed(workspace)
    assert get(tree, "interface", "swp1s0", "link", "mtu") == 9191
    assert tree["vrf"]["default"]["router"]["bgp"]["neighbor"]["203.0.113.77"] == {
        "remote-as": 64777
    }
    assert tree["system"]["aaa"]["authentication"]["order"] == ["tacacs", "local"]
    assert {each.kind for each in refusals(tree, Release(16))} == {"secret"}


def test_a_secret_server_is_numbered_on_an_older_release(workspace):
    entry = "{{secret: AAA}: {priority: 1, secret: {secret: WORD}}}"
    server = f"system: {{aaa: {{tacacs: {{server: {entry}}}}}}}"
    out = workspace.render(rails(raw(server), f"{{match: {LEAF}, release: '5.11'}}"))
    tree = filled((out / f"secrets/{LEAF}.yaml.j2").read_text(), **VALUES)
    server = {"host": "203.0.113.78", "secret": "hunter2"}
    assert tree["system"]["aaa"]["tacacs"]["server"] == {"1": server}


@pytest.mark.parametrize(
    ("key", "written_for", "release"), [("state", "5.16", "5.11"), ("enable", "5.11", "5.16")]
)
def test_a_secret_that_would_need_translating_is_refused(workspace, key, written_for, release):
    tree = raw(f"router: {{pim: {{{key}: {{secret: A}}}}}}")
    text = rails(tree, f"{{match: {LEAF}, release: '{release}'}}", release=written_for)
    assert any("cannot be translated" in each.message for each in workspace.findings(text))


@pytest.mark.parametrize("tree", [NEIGHBOR, SNIPPET])
@pytest.mark.slow
def test_the_routes_are_not_known_in_the_intent_or_its_folder(workspace, tree):
    out = workspace.render(rails(raw(tree)))
    for path in (workspace.intent, out):
        result = run("routes", path, LEAF)
        assert "holds a secret" in " ".join(result.output.split())
        assert not fabricgen.lint(path).findings
        assert "hold secrets" in " ".join(run("lint", path).output.split())
    assert translate(workspace.compile(rails(raw(tree))).site.switches[LEAF]).unmodelled


@pytest.mark.parametrize(
    "tree",
    [
        "router: {bgp: {autonomous-system: {secret: A}, router-id: {secret: B}}}",
        "interface: {swp57: {link: {mtu: {secret: A}, speed: {secret: B}}}}",
        "interface: {lo: {ipv4: {address: {secret: A}}}}",
        "mlag: {mac-address: {secret: A}}",
        "interface: {vlan110: {vlan: {secret: A}}}",
    ],
)
def test_no_error_rests_on_a_secret(workspace, tree):
    workspace.render(border(rest=with_overrides(f"{{match: leaf1, nvue: {{{tree}}}}}")))


def test_an_expectation_is_skipped_where_a_port_s_vlan_is_secret(workspace):
    text = border(rest="expect: [{from: web1, to: web2, reach: true}]\n")
    leaf = workspace.site(text).switches["leaf1"]
    bond = next(name for name in leaf.tree["interface"] if name.startswith("bond"))
    vlan = f"{{{bond}: {{bridge: {{domain: {{br_default: {{access: {{secret: V}}}}}}}}}}}}"
    workspace.intent.write_text(
        text + with_overrides(f"{{match: 'leaf[1-2]', nvue: {{interface: {vlan}}}}}")
    )
    result = run("lint", workspace.intent)
    assert result.exit_code == 0 and "Skipped whether web1" in result.output, result.output


@pytest.mark.parametrize(("demand", "status"), [({"const": 9216}, 0), (False, 1)])
def test_a_policy_can_forbid_a_secret_setting_but_not_judge_it(workspace, tmp_path, demand, status):
    for key in ("mtu", "link", "swp1s0", "interface"):
        demand = {"properties": {key: demand}}
    (policy := tmp_path / "mtu.json").write_text(json.dumps(demand))
    workspace.intent.write_text(rails(raw(MTU)))
    assert run("lint", workspace.intent, "--policy", policy).exit_code == status


def test_a_trace_does_not_vouch_for_a_secret_mtu(workspace):
    workspace.intent.write_text(rails(raw(MTU)))
    output = " ".join(run("trace", workspace.intent, "gpu1", "gpu2").output.split())
    assert "is taken to leave the MTUs" in output


def test_an_error_that_does_not_rest_on_it_stays(workspace):
    wrong = "interface: {swp1s0: {link: {mtu: 1500}}}"
    workspace.intent.write_text(rails(raw(NEIGHBOR), raw(wrong)))
    assert run("lint", workspace.intent).exit_code == 1


def test_scripts_set_and_revoke_only_those_entries(workspace, tmp_path):
    old, new = tmp_path / "old.yaml", tmp_path / "new.yaml"
    old.write_text(rails(raw("system: {ntp: {server: {192.0.2.1: {}}}}")))
    new.write_text(old.read_text() + "".join(f"  - {raw(tree)}\n" for tree in SECRET))
    run("diff", old, new, "-o", tmp_path / "out")

    def lines(script):
        status, calls = executed(tmp_path / "out" / f"{LEAF}.{script}.nv", **VALUES)
        assert status == 0
        return {" ".join(call) for call in calls}

    assert lines("change") >= {
        "set interface swp1s0 link mtu 9191",
        "set vrf default router bgp neighbor 203.0.113.77 remote-as 64777",
        "set system aaa user hunter password hunter2",
        "set system aaa authentication order tacacs local",
        "set system ntp server 203.0.113.79",
    }
    assert lines("rollback") >= {
        "unset vrf default router bgp neighbor 203.0.113.77",
        "unset system ntp server 203.0.113.79",
    }


@pytest.mark.parametrize("has_drifted", [False, True])
@pytest.mark.slow
def test_a_backup_s_names_are_not_shown(workspace, tmp_path, has_drifted):
    tree = deployed(workspace)
    if has_drifted:
        tree["system"]["aaa"]["user"]["hunter"]["role"] = "system-admin"
    backup, shown = tmp_path / f"{LEAF}.yaml", tmp_path / "shown"
    backup.write_text(to_yaml(tree))
    shown.mkdir()
    text = everything_shown(shown, backup, workspace.intent)
    assert not [word for word in TELLTALES if word in text]
    output = run("diff", backup, workspace.intent).output
    assert ("secret/WHO" in output) == has_drifted
    assert "secret/PEER" not in output


def test_the_rendered_folder_equals_the_intent(workspace):
    out = workspace.render(rails(*map(raw, SECRET)))
    assert "No changes" in run("diff", out, workspace.intent).output


def test_ssh_from_closes_a_secret_port(workspace):
    moved = with_overrides("{match: leaf1, nvue: {system: {ssh-server: {port: {secret: P}}}}}")
    leaf = workspace.site(border(rest=f"  ssh_from: [192.168.0.0/16]\n{moved}")).switches["leaf1"]
    *_, last = leaf.secrets["acl"]["ssh-from"]["rule"].values()
    match = {"protocol": "tcp", "tcp": {"dest-port": {"secret/P": {}}}}
    assert last == {"action": {"deny": {}}, "match": {"ip": match}}
    for rule in leaf.tree["acl"]["ssh-from"]["rule"].values():
        own = rule["match"]["ip"]
        assert len(own[own["protocol"]]["dest-port"]) == 1


@pytest.mark.parametrize("form", [to_commands, to_yaml])
@pytest.mark.slow
def test_verify_shows_no_secret_of_a_switch_that_has_drifted(workspace, tmp_path, form):
    tree = deployed(workspace)
    tree["system"]["aaa"]["user"]["hunter"]["role"] = "system-admin"
    tree["vrf"]["default"]["router"]["bgp"]["neighbor"]["203.0.113.77"]["description"] = "x"
    tree["system"]["ntp"]["server"]["203.0.113.79"]["iburst"] = "enabled"
    (folder := tmp_path / "collected" / LEAF).mkdir(parents=True)
    (folder / "nv-config-show.txt").write_text(form(tree))
    for name in FORMATS:
        result = run("verify", workspace.intent, folder.parent, "--format", name)
        assert "lacks" in result.output, result.output
        assert not [word for word in TELLTALES if word in result.output], result.output
