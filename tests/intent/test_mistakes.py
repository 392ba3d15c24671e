"""Every mistake in an intent is a finding at its line, and none hides another."""

import copy
import json
import re

import pytest
import yaml

from tests.support.workspace import EXAMPLES, edited, example, marked_lines, spectrum_x

EVPN, INFINIBAND = example("evpn-vxlan"), example("infiniband")
JARGON = re.compile(
    r"pydantic|validation error|Input should|Field required|None|\bdict\b|tuple|<class"
)


def evpn(old, new):
    return edited(EVPN, old, new)


def infiniband(old, new):
    return edited(INFINIBAND, old, new)


# The intent, part of the message, and part of the hint.
MISTAKES = [
    (
        spectrum_x("adaptive_ruoting: true # <-"),
        "unknown key `adaptive_ruoting`",
        "`adaptive_routing`",
    ),
    (
        spectrum_x().replace("platform: SN5600", "platfrom: SN5600 # <-"),
        "`platfrom`",
        "`platform`?",
    ),
    (
        spectrum_x().replace("type: spectrum-x", "type: spectrumx # <-"),
        "type of fabric",
        "`spectrum-x`",
    ),
    (spectrum_x("sharp: true # <-"), "`sharp`", "InfiniBand fabrics only"),
    (spectrum_x() + "    release: 5.15 # <-", "on line 10 and on line 13", "keep one"),
    (spectrum_x("release: 5.1 # <-"), "`5.1` is not a supported", "5.9 to 5.18"),
    (spectrum_x("platform: SN5601 # <-"), "not a known Ethernet platform", "did you mean `SN5600`"),
    (spectrum_x("roce: {ecn: {min: 150Kb}} # <-"), "`150Kb` is not a size", "KB"),
    (spectrum_x("roce: {dscp: 106} # <-"), "at most 63", "not the ToS byte"),
    (spectrum_x("roce: {mode: losless} # <-"), "must be lossless, lossy", "`lossless`"),
    (spectrum_x("roce: lossless # <-"), "must be a mapping", "`key: value`"),
    (spectrum_x("mtu: {host: 9k} # <-"), "whole number", "1280 to 9216"),
    (spectrum_x("bfd: # <-"), "has no value", "give it one"),
    (spectrum_x(speed="400GB"), "`400GB` is not a speed", "400G"),
    (spectrum_x(speed="400"), "`400` is not a speed", "400G"),
    (spectrum_x(speed="800G"), "bluefield-3 cannot run at 800G", "connectx-8"),
    (spectrum_x(nic="connectx-6", speed="200G"), "no adaptive routing", "connectx-7"),
    (spectrum_x(netdev="eth{rail}"), "`eth{rail}` needs quotes", '"eth{rail}"'),
    (spectrum_x(netdev="[a, b]"), "2 names for 8 NICs", "pattern"),
    (spectrum_x(hosts="gpu[16-01] # <-"), "runs backwards", "[01-16]"),
    (spectrum_x(hosts="gpu[1-999999999] # <-"), "more than 100,000", "range"),
    (spectrum_x(hosts="../../etc # <-"), "not a usable device name", "letters"),
    (spectrum_x("pools: {hosts: 172.16.0.1/12} # <-"), "not the start", "172.16.0.0/12"),
    (spectrum_x("pools: {hosts: 172.16.0.0/24} # <-"), "must be a /23", "172.16.0.0/23"),
    (spectrum_x("pools: {loopbacks: 10.0.0.0/30} # <-"), "must be a /29", "10.0.0.0/29"),
    (spectrum_x("pools: {asns: 65000-65002} # <-"), "must hold 5", "65000-65004"),
    (spectrum_x("pools: {hosts: 10.0.0.0/8} # <-"), "overlaps the loopback pool", "move"),
    (spectrum_x("platform: SN4600C"), "SN4600C has no 400G ports", "is the SN4700"),
    (spectrum_x("platform: SN4700 # <-"), "SN4700 has no adaptive routing", "is the SN5400"),
    (spectrum_x("platform: SN5610; release: 5.12 # <-"), "does not run on the SN5610", "5.13.1"),
    (
        spectrum_x("release: 5.11; roce: {mode: lossless-single-ipool} # <-"),
        "5.11 does not",
        "is 5.12",
    ),
    (
        spectrum_x(rest="overrides: [{match: gpu17, mtu: 9000}] # <-"),
        "matches no device",
        "did you mean",
    ),
    (
        spectrum_x(rest="overrides: [{match: gpu, asn: 65000}] # <-"),
        "applies to Ethernet switches",
        "match",
    ),
    (
        spectrum_x(rest="overrides: [{match: '*-r0', ports: swp33, mtu: 9000}] # <-"),
        "swp33",
        "`swp33s0`",
    ),
    (
        spectrum_x(rest="overrides: [{match: '*-r0', nvue: {qso: null}}] # <-"),
        "`qso` to remove",
        "path",
    ),
    (spectrum_x(rest="overrides:\n  - match: *-r0 # <-"), "anchor", "quotes"),
    (
        spectrum_x(rest="lint: {waivers: [{rule: mtu-lnk-mismatch, reason: x}]} # <-"),
        "no rule",
        "mtu-link",
    ),
    (spectrum_x(rest="lint: {waivers: [{rule: port-down}]} # <-"), "`reason` is missing", "Why"),
    (spectrum_x(rest="lint: {severity: {intent-lock: info}} # <-"), "always an error", "mend"),
    (spectrum_x(rest="tenants: {mgmt: {id: 1, hosts: gpu}} # <-"), "reserved", "rename"),
    (
        spectrum_x(rest="tenants:\n a: {id: 1, hosts: gpu}\n b: {id: 2, hosts: gpu002} # <-"),
        "`a`",
        "one tenant",
    ),
    (spectrum_x() + "\tmax_hosts: 64 # <-", "not valid YAML", "tabs"),
    (evpn("access: db", "access: bd # <-"), "no network is named `bd`", "db"),
    (evpn("[ops/backup]", "[shop/backup] # <-"), "`shop/backup`", "`ops/backup`"),
    (evpn("ports: swp1-16", "ports: swp60-66 # <-"), "no port swp65", "swp1-64"),
    (evpn("ports: swp1-16", "ports: swp50-57 # <-"), "swp57 is already used on line", "once"),
    (evpn("ports: swp1-16", "ports: swp1-2 # <-"), "room for 2 hosts, not 4", "more ports"),
    (evpn("ports: swp1-16", "ports: swp1-4s0-3 # <-"), "only odd ports", "disables"),
    (evpn("ports: swp1-8\n", "ports: swp1s0-1 # <-\n"), "cannot be split", "use swp1"),
    (evpn("speed: 25G\n", "speed: 100G # <-\n"), "swp1 of the SN3420 cannot run at 100G", "swp49"),
    (
        evpn("swp57-60, speed: 100G}", "swp57,swp59, speed: 100G} # <-").replace(
            "swp57,swp59", "swp57-58,swp59"
        ),
        "`swp59`",
        "quotes",
    ),
    (
        evpn("per_spine: 2, speed: 100G}", "per_spine: 5, speed: 100G} # <-"),
        "need 10 uplink ports",
        "per_spine",
    ),
    (evpn("leaf[01-02]", "leaf[01-02],leaf09 # <-"), "this group has 3", "add a leaf"),
    (evpn("names: leaf03", "names: spine01 # <-"), "already the switch of line", "rename"),
    (evpn("names: leaf03", "names: leaf_3 # <-"), "not a switch name", "rename"),
    (evpn("65100-65199", "65100-65102 # <-"), "must hold 4", "65100-65103"),
    (evpn("10.10.0.0/22", "10.10.0.0/30 # <-"), "must be a /29", "/29"),
    (evpn("10.1.10.99}", "10.1.10.12} # <-"), "must hold 4", "10.1.10.14"),
    (evpn("10.1.10.99}", "10.1.10.253} # <-"), "each of 3 leaves", "10.1.10.251"),
    (evpn("vlan: 230", "vlan: 3800"), "3725 to 3999", "another VLAN"),
    (evpn("vlan: 230", "vlan: 120"), "both have VLAN 120, and meet on leaf03", "another VLAN"),
    (evpn("load balancer", "Bob's box"), "not a description", "apostrophe"),
    (infiniband("class: storage", "class: storge # <-"), "no class `storge`", "`storage`"),
    (infiniband("share: 25}", "share: 35} # <-"), "add up to 105", "100 or less"),
    (infiniband("{sl: 2, share: 25}", "{sl: 2} # <-"), "either a `share`", "exactly one"),
    (infiniband("0x0b1e}", "0x8b1e} # <-"), "membership bit", "0x0b1e"),
    (infiniband("mtu: 4096", "mtu: 5 # <-"), "must be 256, 512", "4096"),
    (infiniband("10.50.0.0/22", "10.50.0.0/27 # <-"), "must be a /26", "10.50.0.0/26"),
    (infiniband("guids: infiniband-guids.csv", "guids: gone.csv # <-"), "cannot be read", "folder"),
    (infiniband("QM9700", "Q3400"), "upstream OpenSM", "software: nvidia"),
    (infiniband("[dgx, storage, managers]", "[dgx, storage]"), "cannot manage it", "`hosts`"),
    ("", "not an intent", "version: 1"),
    ("- set: {}", "not an intent", "version: 1"),
]


@pytest.mark.parametrize(("text", "message", "hint"), MISTAKES, ids=[case[1] for case in MISTAKES])
def test_one_mistake_is_one_error_with_a_cure(workspace, text, message, hint):
    finding = workspace.only_finding(text)

    assert (finding.severity, message in finding.message, hint in finding.hint) == (
        "error",
        True,
        True,
    ), finding
    assert workspace.try_render(text).exit_code == 1
    assert not workspace.out.exists()
    assert not workspace.lock.exists()


def test_independent_mistakes_all_come_in_one_run(workspace):
    text = EVPN
    for old, new in {
        "  db:\n    names: db[01-02]\n": "  db: {names: db[01-02]} # <-\n",
        "    mtu: {fabric: 9216, host: 9000}": "    mtu: {fabrc: 9216} # <-",
        "65100-65199": "65100-65101 # <-",
        "multihoming: evpn": "multihoming: evpn\n        multihoming: evpn # <-",
        "            speed: 100G": "            speed: 100GB # <-",
        "            access: web": "            access: wbe # <-",
        "swp57-60, speed: 100G}": "swp57-61, speed: 100G} # <-",
        "speed: 25G\n": "speed: 50G # <-\n",
        "    id: 2": "    id: two # <-",
    }.items():
        text = edited(text, old, new)
    text += "overrides: [{match: leaf99, mtu: 9000}] # <-\n"

    assert [finding.position.line for finding in workspace.findings(text)] == marked_lines(text)


def test_a_finding_points_at_the_column_too(workspace):
    position = workspace.only_finding(spectrum_x("cables: {fabric: 100m, host: 30ft}")).position

    assert position.text[position.column - 1 :][: position.width] == "30ft"


def test_release_5_10_is_not_5_1(workspace):
    (release,) = {
        str(s.release) for s in workspace.site(spectrum_x("release: 5.10")).switches.values()
    }

    assert release == "5.10"


@pytest.mark.parametrize(
    "keys",
    [
        "      keys:\n        m_key: 0xdeadbeef\n        sm_key: 0xdeadbeef",
        "      keys: {m_key: 0xdeadbeef, sm_kye: 0xdeadbeef}",
        "      keys: {m_key: {secret: 0xdeadbeef}}",
        "      keys: {m_key: 0xdeadbeef, m_key: 0xdeadbeef}",
        "      keys: {m_key: 0xdeadbeef",
        "      keys: 0xdeadbeef",
        "      keys: {m_key: {0xdeadbeef}}",
        "      keys: {0xdeadbeef}",
    ],
)
def test_a_literal_secret_is_refused_and_never_shown(workspace, keys):
    result = workspace.try_render(re.sub(r"      keys:\n(.*_key.*\n)+", keys + "\n", INFINIBAND))

    assert result.exit_code == 1
    assert "deadbeef" not in result.output


def paths_of(node, path=()):
    children = (
        node.items()
        if isinstance(node, dict)
        else enumerate(node)
        if isinstance(node, list)
        else ()
    )
    for key, child in children:
        yield (*path, key)
        yield from paths_of(child, (*path, key))


@pytest.mark.parametrize("name", EXAMPLES)
@pytest.mark.slow
def test_no_value_anywhere_gives_a_traceback_or_jargon(workspace, name):
    intent = yaml.safe_load(example(name))
    wrong_values = [None, "x", -1, [], {"x": [1]}, [[]], "", 10**30]
    for number, path in enumerate(paths_of(intent)):
        for value in (wrong_values * 2)[number % 8 :][:4]:
            broken = parent = copy.deepcopy(intent)
            for key in path[:-1]:
                parent = parent[key]
            parent[path[-1]] = value
            compiled = workspace.compile(json.dumps(broken, indent=1))

            assert compiled.site or compiled.has_errors, path
            for finding in compiled.findings:
                assert finding.hint
                assert not JARGON.search(finding.message + finding.hint), finding


@pytest.mark.parametrize(
    "line",
    [
        "nvue: {system: {aaa: {user: {ops: {pasword: deadbeef}}}}}",
        "nvue: {system: {snmp-server: {readonly-comunity: {deadbeef: {}}}}}",
        "nvue: {system: {config: {snippet: {frr.conf: neighbor a password deadbeef}}}}",
        "env: {API_PASSWORD: deadbeef}",
    ],
)
def test_a_secret_in_an_override_is_refused_and_never_shown(workspace, line):
    result = workspace.try_render(spectrum_x(rest=f"overrides: [{{match: '*', {line}}}]"))

    assert (result.exit_code, "deadbeef" in result.output) == (1, False)


def test_a_slip_in_a_key_hides_no_later_finding(workspace):
    overrides = """\
        overrides:
          - {match: compute-spine-s00, nvue: {sytem: {}}} # <-
          - {match: compute-spine-s01, mtu: 4200} # <-
    """
    text = spectrum_x("bfdd: true # <-; uplink_speed: 800G # <-", rest=overrides)

    assert [finding.position.line for finding in workspace.findings(text)] == marked_lines(text)


def test_one_bad_override_hides_no_other(workspace):
    overrides = """\
        overrides:
          - {match: compute-spine-s00, ports: swp99, mtu: 9000} # <-
          - {match: compute-spine-s01, env: {A: b}} # <-
    """
    text = spectrum_x(rest=overrides)

    assert [finding.position.line for finding in workspace.findings(text)] == marked_lines(text)
