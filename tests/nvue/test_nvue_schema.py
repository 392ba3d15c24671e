"""Every tree, for every release, against NVIDIA's schema; and both of its forms."""

import re
import subprocess

import pytest
import yaml
from pydantic import ValidationError
from ruamel.yaml import YAML

from fabricgen.findings import Severity
from fabricgen.nvue.commands import to_commands
from fabricgen.nvue.tree import merged
from fabricgen.nvue.yaml_form import to_yaml
from fabricgen.rendering.switches import switch_files
from fabricgen.values.releases import MINORS, Release
from tests.support.border import EBGP, EVPN_MULTIHOMING, SSH_KEY, border, with_overrides
from tests.support.configs import from_commands
from tests.support.secrets import filled, names_in
from tests.support.sharing import sharing
from tests.support.strict_walk import assert_valid
from tests.support.workspace import edited, example, slow_but, spectrum_x

SMALL = "hosts_per_unit: 2; rails_per_leaf: 4"
EVERY_EVPN_FEATURE = edited(
    edited(
        example("evpn-vxlan"),
        "    pools:",
        "    bfd: true\n    roce: {priority: 4, cnp: {dscp: 56, priority: 7}}\n    pools:",
    ),
    "          - {ports: swp48,",
    "          - {ports: swp49s0-2, speed: 25G, trunk: [web, db], bond: true}\n"
    "          - {ports: swp48,",
)
INTENTS = {
    "spectrum-x": spectrum_x(SMALL, "gpu[1-3]"),
    "ibgp with mlag": border(),
    "ibgp with multihoming": border(*EVPN_MULTIHOMING),
    "evpn with every feature": EVERY_EVPN_FEATURE,
    "shared networks": sharing(("udp/53,", "udp/53, icmp,")),
    "lossy": spectrum_x(f"{SMALL}; roce: {{mode: lossy, priority: 5}}", "gpu[1-2]"),
    "three tiers with tenants": spectrum_x(
        f"{SMALL}; tiers: 3; units_per_pod: 1; max_hosts: 6; bfd: true; weighted_ecmp: true",
        "gpu[1-3]",
        rest="tenants: {red: {id: 1, hosts: gpu1}, blue: {id: 2, hosts: gpu3}}",
    ),
    "profiles on single ports": spectrum_x(
        SMALL,
        "gpu1",
        rest="""
        overrides:
          - {match: compute-leaf-*, ports: swp1s0, roce: {dscp: 34, ecn: {min: 300KB}}}
          - {match: compute-leaf-*, ports: swp1s1, roce: {mode: lossy}}
        lint: {waivers: [{rule: "*", reason: only the syntax matters here}]}
        """,
    ),
}


def with_release(text, minor):
    return text.replace('"5.16"', f'"5.{minor}"').replace('"5.11"', f'"5.{minor}"')


def every_setting(minor):
    """eBGP with all that a border and `switches` can have in this release."""
    peers = """\
          - {leaf: border1, port: swp2, speed: 100G, tenant: shop, address: 203.0.113.1/30,
             neighbor: 203.0.113.2, bgp: false, mtu: 1500, default_route: true}
          - {leaf: border1, port: swp3, speed: 100G, tenant: shop, address: 2001:db8:f::1/64,
             neighbor: 2001:db8:f::2, remote_asn: 4100000000, bfd: true, export: [],
             import: ["2001:db8::/32 ge 48 le 64"], password: {secret: V6}}
        static_routes:
          - {tenant: shop, to: "::/0", via: 2001:db8:f::2}
"""
    rest = f"""\
  users:
    netops: {{role: nvue-admin, full_name: Net Ops, password_hash: {{secret: HASH}}}}
    cumulus: {{ssh_keys: [ssh-ed25519 {SSH_KEY} laptop]}}
  telemetry: {{what_just_happened: true}}
"""
    otlp = "otlp: '192.0.2.8:4318'"
    overrides = {
        "{match: spine1, management: dhcp}": 9,
        "{match: spine2, telemetry: {what_just_happened: false, gnmi: false}}": 9,
        "{match: spine2, syslog: ['[2001:db8::4]:514', log.example.com], dns: ['2001:db8::2']}": 9,
        f"{{match: spine2, telemetry: {{{otlp}}}}}": 10,
        f"{{match: border1, telemetry: {{{otlp}, otlp_certificate: ca}}}}": 12,
        "{match: leaf1, telemetry: {gnmi: true}}": 13,
        "{match: border1, telemetry: {gnmi: true}}": 15,
    }
    second_relay = ", dhcp_relay: [10.1.10.9, 10.1.10.8]" * (minor >= 14)
    return border(
        *EBGP,
        ("    pools:", "    roce: {}\n    weighted_ecmp: true\n    pools:"),
        ("SN4600C\n    leaves", "SN5600\n      ports: swp1-8s0-3\n    leaves"),
        ("        static_routes:\n", peers),
        ("[storage]", "[storage, dmz, plain]"),
        ("10.1.90.0/24}", f"10.1.90.0/24{second_relay}}}\n      plain: {{vlan: 300}}"),
        ("Hall 2", "Hall 2\n    contact: noc\n    community: {secret: C}\n    allow: [10.0.0.0/8]"),
        ("use only}", "use only, after_login: Welcome}"),
        rest=rest + with_overrides(*(text for text, since in overrides.items() if minor >= since)),
    )


def thinned(tree):
    """The tree less the ports, neighbors and table rows that differ from another only in digits."""
    shapes = {
        re.sub(r"[0-9]+", "", repr(item)) if isinstance(item[1], dict) else item[0]: item
        for item in tree.items()
    }
    return {k: thinned(v) if isinstance(v, dict) else v for k, v in shapes.values()}


def assert_both_forms_say_the_same(tree, minor):
    # YAML 1.1, which would turn a bare `on` or MAC into something else.
    assert yaml.load(to_yaml(tree), yaml.CSafeLoader) == [{"set": tree}]
    assert from_commands(to_commands(tree), Release(minor)) == tree


@pytest.mark.parametrize("minor", slow_but(MINORS, 14, 16))  # One of each dialect.
def test_every_tree_is_valid_and_its_commands_say_the_same(workspace, minor):
    everything = {}
    for text in (*INTENTS.values(), every_setting(minor)):
        compiled = workspace.compile(with_release(text, minor))
        assert not compiled.has_errors, compiled.findings
        for switch in compiled.site.switches.values():
            assert_valid(switch.tree, minor)
            everything = merged(everything, switch.tree)
    assert_both_forms_say_the_same(thinned(everything), minor)

    outputs = {output.path: output for output in switch_files(compiled.site)}
    assert_valid(yaml.safe_load(outputs["breakouts/spine1.yaml"].text())[0]["set"], minor)
    template = outputs["secrets/border1.yaml.j2"].text()
    assert names_in(template) == {
        "C",
        "HASH",
        "SNMP_AUTH",
        "SNMP_PRIVACY",
        "V6",
        "WAN_BGP_PASSWORD",
    }
    assert_valid(
        filled(template, **dict.fromkeys(names_in(template), "$6$salt$long-enough")), minor
    )


@pytest.mark.slow
def test_one_fabric_mixes_releases_and_each_switch_is_as_in_a_fabric_of_its_own(workspace):
    minors = {"spine1": 9, "spine2": 18, "leaf1": 13, "leaf2": 13, "border1": 14, "border2": 14}
    pins = (f'{{match: {name}, release: "5.{minor}"}}' for name, minor in minors.items())
    workspace.render(border(rest=with_overrides(*pins)))

    for name, minor in minors.items():
        tree = workspace.tree(name)
        assert_valid(tree, minor)
        commands = (workspace.out / f"switches/{name}.nv").read_text()
        assert from_commands(commands, Release(minor)) == tree
        assert workspace.site(with_release(border(), minor)).switches[name].tree == tree


@pytest.mark.parametrize(
    ("first", "edits", "rest"),
    [
        (11, [("interval: 30}", "interval: 61}  # <-")], ""),
        (12, [], "  telemetry: {otlp: 192.0.2.8}  # <-"),
        (13, [], "  telemetry: {gnmi: true}  # <-"),
        (14, [("[storage]", "[dmz]"), ("90.0/24}", "90.0/24, dhcp_relay: [10.0.0.9]}  # <-")], ""),
        (15, [], "  telemetry: {otlp: 192.0.2.8, gnmi: true}  # <-"),
    ],
)
def test_a_feature_that_a_release_lacks_names_the_first_that_has_it(workspace, first, edits, rest):
    text = border(*edits, rest=rest)

    for minor in (MINORS[0], first - 1):
        finding = workspace.only_finding(with_release(text, minor))
        assert finding.severity is Severity.ERROR
        assert re.search(rf"the first release .* is 5\.{first}\b", finding.hint)
    workspace.site(with_release(text, first))


@pytest.mark.parametrize(
    "tree",
    [
        {"qos": {"roce": {"enable": "on"}}},
        {"interface": {"swp1": {"link": {"mtu": "9000"}}}},
        {"interface": {"swp1": {"link": {"mtu": 10000}}}},
        {"interface": {"swp1": {"ip": {"address": {"10.0.0.1/31": {}}}}}},
    ],
)
def test_the_strict_walk_can_fail(tree):
    with pytest.raises((AssertionError, ValidationError)):
        assert_valid(tree, 16)


def test_awkward_text_survives_bash_and_both_versions_of_yaml(workspace):
    banner = 'It\'s "$HOME" `id` \\n\n# no comment: on\n\tcafé'
    quoted = yaml.safe_dump(banner, default_style='"', width=1000).strip()
    raw = f"overrides: [{{match: spine01, nvue: {{system: {{message: {{pre-login: {quoted}}}}}}}}}]"
    out = workspace.render(example("evpn-vxlan") + raw)

    text = (out / "switches/spine01.yaml").read_text()
    assert yaml.safe_load(text) == YAML(typ="safe").load(text)
    assert workspace.tree("spine01")["system"]["message"]["pre-login"] == banner
    script = 'nv() { [[ $4 != pre-login ]] || printf %s "$5"; }; source "$1"'
    shell = subprocess.run(
        ["bash", "-c", script, "-", out / "switches/spine01.nv"], capture_output=True
    )
    assert shell.stdout.decode() == banner
