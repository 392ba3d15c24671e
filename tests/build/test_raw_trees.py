"""Raw trees with secrets in them, and trees that are given once for many switches."""

import pytest

from fabricgen.build.switch.raw_secrets import Slot, check_setting
from fabricgen.findings.masking import has_secret_keys, holds_secrets
from fabricgen.nvue.check import refusals
from fabricgen.nvue.schema import schema_of
from fabricgen.nvue.tree import get, leaves, nested
from fabricgen.values.releases import MINORS, Release
from tests.change.test_secrets import AWKWARD, everything_shown, executed
from tests.support.border import EBGP, EVPN_MULTIHOMING, below, border, with_overrides
from tests.support.secrets import filled, names_in
from tests.support.workspace import run, slow_but, spectrum_x

BANNER = "system", "message", "post-login"
GROUP = "vrf: {default: {router: {bgp: {peer-group: {fabric: %s}}}}}"


def banner(match, text, more=""):
    return f"{{match: {match}, {more}nvue: {{system: {{message: {{post-login: '{text}'}}}}}}}}"


def banners(site):
    found = {name: get(switch.tree, *BANNER) for name, switch in site.switches.items()}
    return {name: text for name, text in found.items() if text}


def rails(*overrides, release="5.16"):
    text = spectrum_x("rails_per_leaf: 1", "gpu[1-2]", count=2, rest=with_overrides(*overrides))
    assert '"5.16"' in text
    return text.replace('"5.16"', f'"{release}"')


def raw(tree):
    return f"{{match: {{role: leaf}}, nvue: {{{tree}}}}}"


@pytest.mark.parametrize(
    ("match", "names"),
    [
        ("{role: spine}", "spine1 spine2"),
        ("{group: border}", "border1 border2"),
        ("{fabric: dc, role: leaf, group: [servers]}", "leaf1 leaf2"),
        ("{role: [leaf, spine]}", "spine1 spine2 leaf1 leaf2 border1 border2"),
    ],
)
def test_a_kind_matches_its_switches(workspace, match, names):
    site = workspace.site(border(rest=with_overrides(banner(match, "{name}"))))
    assert banners(site) == {name: name for name in names.split()}


def test_a_kind_reaches_the_planner_and_its_values_reach_the_tree(workspace):
    overrides = "{match: {role: spine}, asn: 65001}", banner("{role: spine}", "AS{asn}")
    site = workspace.site(border(*EBGP, rest=with_overrides(*overrides)))
    assert banners(site) == {"spine1": "AS65001", "spine2": "AS65001"}


@pytest.mark.parametrize("edits", [(), (*EBGP, *EVPN_MULTIHOMING)])
def test_the_fields_of_a_paired_leaf(workspace, edits):
    text = "{group} {index+1:02} {side} {loopback} {management} {peer} {peer_loopback}"
    pins = "{match: border1, loopback: 10.20.0.91}", "{match: border2, loopback: 10.20.0.92}"
    own = "{match: border2, management: 192.168.100.77}"
    site = workspace.site(
        border(*edits, rest=with_overrides(banner("{role: leaf}", text), *pins, own))
    )
    assert banners(site)["border2"] == "border 02 1 10.20.0.92 192.168.100.77 border1 10.20.0.91"


def test_keys_are_filled_and_numbers_stay_numbers(workspace):
    tree = (
        "router: {policy: {prefix-list: {OWN: {rule: {'1{rail}': {action: permit, match:"
        " {'{loopback}/32': {}}}}}}}},"
        " vrf: {default: {router: {bgp: {autonomous-system: '{asn}'}}}}"
    )
    leaf = workspace.compile(rails(raw(tree))).site.switches["compute-leaf-su00-r1"]
    (loopback,) = below(leaf, "interface lo ipv4 address")
    assert f"11 match {loopback}" in below(leaf, "router policy prefix-list OWN rule")
    asn = get(leaf.tree, "vrf", "default", "router", "bgp", "autonomous-system")
    assert type(asn) is int
    assert asn == leaf.tree["router"]["bgp"]["autonomous-system"]


@pytest.mark.parametrize(
    ("match", "more", "shown"),
    [
        ("leaf1", "", "{name} {{name}} a{2} {}"),
        ("{group: servers}", "fill: false, ", "{name} {{name}} a{2} {}"),
        ("leaf1", "fill: true, ", "leaf1 {name} a{2} {}"),
    ],
)
def test_braces_are_text_unless_the_tree_is_filled(workspace, match, more, shown):
    text = border(rest=with_overrides(banner(match, "{name} {{name}} a{2} {}", more)))
    assert banners(workspace.site(text))["leaf1"] == shown


def test_each_switch_is_linted_with_its_own_values(workspace):
    maps = "router: {policy: {route-map: {M0: {rule: {10: {action: {permit: {}}}}}}}}"
    use = GROUP % "{address-family: {ipv4-unicast: {policy: {inbound: {route-map: 'M{rail}'}}}}}"
    found = workspace.findings(rails(raw(f"{maps}, {use}")))
    assert any("M1" in finding.message for finding in found), found


@pytest.mark.parametrize(
    ("override", "words"),
    [
        (banner("{role: leaf}", "{lopback}"), "did you mean `{loopback}`"),
        (banner("{role: spine}", "{peer}"), "compute-spine-s00 has no `{peer}`"),
        (banner("{role: leaf}", "{name+1}"), "needs a number"),
        (banner("{role: laef}", "x"), "no Ethernet switch has the role `laef`"),
        (banner("{fabric: compute, role: core}", "x"), "no switch of that fabric has the role"),
        (banner("{group: a}", "x"), "remove `group`"),
        (banner("{rol: leaf}", "x"), "`role`"),
        (banner("{}", "x"), "names nothing"),
        (raw("system: {hostname: {name}}"), "put quotes round it"),
        (raw("system: {aaa: {{secret: A}: {}}}"), "NVUE's own words"),
        (raw("system: {aaa: {user: {{secret: A}: {rol: nvue-monitor}}}}"), "rol"),
        (raw(GROUP % "{pasword: {secret: A}}"), "password"),
        (raw(GROUP % "{password: {secret: 'hunter2!'}}"), "only named"),
        (raw("system: {aaa: {tacacs: {server: {10.0.0.1: {secret: hunter2}}}}}"), "is a secret"),
        (raw("system: {snmp-server: {readonly-community: {{secret: A}: {acces: {}}}}}"), "acces"),
        (
            raw(
                "system: {snmp-server: {username: {u: {auth-sha: {hunter2: {encrypt-aes:"
                " {secret: A}}}}}}}"
            ),
            "written out",
        ),
        (raw("system: {aaa: {user: {'{%x': {password: {secret: A}}}}}"), "cannot also have"),
    ],
)
def test_a_mistake_is_reported_at_its_line(workspace, override, words):
    text = rails(override + "  # <-")
    result = run("lint", workspace.compile(text) and workspace.intent)
    assert "hunter2" not in result.output
    for finding in workspace.findings(text):
        assert finding.position.line == len(text.splitlines())
    assert words in " ".join(result.output.split())


def with_secrets(release, overridden=""):
    root = "service" if release in ("5.9", "5.10") else "system"
    snmp = (
        "{readonly-community: {{secret: COMMUNITY}: {access: {any: {}}}},"
        " username: {u: {auth-sha: {'{secret: AUTH}': {encrypt-aes: {secret: PRIVACY}}}}},"
        " system-contact: {secret: CONTACT}}"
    )
    snippet = "system: {config: {snippet: {frr.conf: {secret: FRR}}}}"
    trees = f"{root}: {{snmp-server: {snmp}}}", GROUP % "{password: {secret: 'BGP_{rail}'}}"
    return rails(*map(raw, (*trees, snippet)), *filter(None, [overridden]), release=release)


NAMES = {"COMMUNITY", "AUTH", "PRIVACY", "CONTACT", "BGP_1", "FRR"}


@pytest.mark.parametrize("release", slow_but([f"5.{minor}" for minor in range(9, 19)], "5.16"))
def test_secrets_go_only_to_the_template(workspace, release):
    out = workspace.render(with_secrets(release))
    template = (out / "secrets/compute-leaf-su00-r1.yaml.j2").read_text()
    assert names_in(template) == NAMES
    tree = filled(template, **{name: f"{AWKWARD}{name}" for name in NAMES})
    words = {word for path, value in leaves(tree) for word in (*path, str(value))}
    assert {f"{AWKWARD}{name}" for name in NAMES} <= words
    assert not [path for path in (out / "switches").iterdir() if "secret" in path.read_text()]


@pytest.mark.parametrize("minor", slow_but(list(MINORS), 16))
def test_whatever_must_not_be_written_out_can_be_named(minor):
    def values(node, path):
        for key, child in (node.fields or {"1": node.entries}).items():
            if child.holds_keys:
                yield from values(child, (*path, key)) if not has_secret_keys(key) else ()
            elif holds_secrets(key) or key == "value" or "secret" in str(child.forms):
                yield (*path, key), child

    release, named = Release(minor), 0
    for path, node in values(schema_of(minor), ()):
        refused = [each.kind for each in refusals(nested(path, "x"), release)]
        if refused == ["secret"] or "secret" in str(node.forms):
            check_setting(path, Slot("secret/A"), release)
            named += 1
    assert named >= 8


def test_secrets_follow_a_switch_to_its_own_release(workspace):
    text = with_secrets("5.10", "{match: compute-leaf-su00-r1, release: '5.16'}")
    switches = workspace.compile(text).site.switches
    assert "snmp-server" in switches["compute-leaf-su00-r0"].secrets["service"]
    assert "snmp-server" in switches["compute-leaf-su00-r1"].secrets["system"]


def test_a_value_that_the_schema_marks_as_secret_can_be_one(workspace):
    site = workspace.site(rails(raw("system: {aaa: {ldap: {secret: {secret: LDAP}}}}")))
    assert "secret" in site.switches["compute-leaf-su00-r1"].secrets["system"]["aaa"]["ldap"]


def test_null_takes_a_secret_away(workspace):
    gone = "system: {config: null, snmp-server: {readonly-community: {{secret: COMMUNITY}: null}}}"
    site = workspace.site(with_secrets("5.16", raw(gone)))
    secrets = site.switches["compute-leaf-su00-r1"].secrets["system"]
    assert secrets.keys() == {"snmp-server"}
    assert secrets["snmp-server"].keys() == {"username", "system-contact"}


def test_scripts_set_and_revoke_them(workspace, tmp_path):
    old, new = tmp_path / "old.yaml", tmp_path / "new.yaml"
    old.write_text(rails(banner("{role: leaf}", "x")))
    new.write_text(with_secrets("5.16", banner("{role: leaf}", "x")))
    values = {name: f"{AWKWARD}{name}" for name in NAMES}
    for folder, pair in (("there", (old, new)), ("back", (new, old))):
        run("diff", *pair, "-o", tmp_path / folder)
    script = "compute-leaf-su00-r1.change.nv"
    status, calls = executed(tmp_path / "there" / script, **values)
    assert status == 0
    assert set(values.values()) <= {word for call in calls for word in call}
    status, calls = executed(tmp_path / "back" / script, **values)
    unset = [" ".join(call) for call in calls if call[0] == "unset"]
    for word in ("password", "snmp-server", "config"):
        assert any(word in line for line in unset), unset


@pytest.mark.slow
def test_a_backup_s_text_is_hidden_where_the_intent_has_a_secret(workspace, tmp_path):
    out = workspace.render(rails(banner("{role: leaf}", "hunter2")))
    workspace.intent.write_text(rails(raw("system: {message: {post-login: {secret: A}}}")))
    (tmp_path / "shown").mkdir()
    assert "hunter2" not in everything_shown(tmp_path / "shown", out / "switches", workspace.intent)


def test_a_group_of_custom_switches_gets_one_tree(workspace):
    groups = "{tor: {names: 'oob[1-2]', platform: SN2201}, top: {names: agg1, platform: SN2201}}"
    fabric = f"{{type: custom, release: '5.16', groups: {groups}}}"
    rest = with_overrides(banner("{group: tor}", "{name} is {index+1}"))
    site = workspace.compile(f"version: 1\nname: c\nfabrics: {{oob: {fabric}}}\n{rest}").site
    assert banners(site) == {"oob1": "oob1 is 1", "oob2": "oob2 is 2"}
