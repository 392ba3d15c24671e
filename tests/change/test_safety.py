"""A diff that understates a change, or a script that locks its user out, costs an outage."""

import json
import re

import pytest

from tests.change.test_diff import changes, configs, sides
from tests.support.workspace import ROOT, edited, example, run

PEER = "vrf default router bgp neighbor swp1"
SMALL = """
version: 1
name: site
fabrics:
  dc:
    type: evpn-vxlan
    release: "5.11"
    pools: {loopbacks: 10.10.0.0/24, asns: 65100-65199}
    spines: {names: spine1, platform: SN4600C}
    leaves:
      rack: {names: leaf1, platform: SN3420, uplinks: {ports: swp57, speed: 100G}}
"""


def files(folder, old, new):
    lines = (f"system hostname a;{side}".strip(";").split(";") for side in (old, new))
    return configs(folder, *("\n".join(f"nv set {line}" for line in each) for each in lines))


def scripts(folder, *arguments, switch="a"):
    assert run("diff", *arguments, "-o", folder / "out").exit_code == 0
    paths = (folder / f"out/{switch}.{kind}.nv" for kind in ("change", "rollback"))
    return [path.read_text().splitlines()[3:] if path.exists() else [] for path in paths]


@pytest.mark.parametrize(
    ("old", "added", "effect"),
    [
        (PEER, f"{PEER} address-family ipv4-unicast policy inbound route-map A", "brief loss"),
        ("interface swp1 acl c inbound", "acl c rule 5 action deny", "brief loss"),
        ("interface swp1 acl b inbound", "acl c rule 5 action deny", "hitless"),
        ("interface eth0 acl a inbound", "acl a rule 5 action deny", "loss of management access"),
        ("evpn", "acl acl-default-whitelist rule 5 action deny", "loss of management access"),
        ("evpn", "vrf a router static 0.0.0.0/0 via blackhole", "hitless"),
        ("vrf a table auto", "vrf a router static 0.0.0.0/0 via blackhole", "brief loss"),
        ("interface swp1 bridge domain b", "interface swp1 bridge domain b vlan 9", "brief loss"),
        ("evpn", "system maintenance unit all-protocols mode enabled", "brief loss"),
        ("evpn", "system security fips mode enabled", "loss of management access"),
    ],
)
def test_an_addition_is_hitless_only_if_nothing_uses_it_yet(tmp_path, old, added, effect):
    assert effect in changes(*files(tmp_path, old, f"{old};{added}")).values()


def test_a_secret_in_the_clear_is_a_change_and_a_stored_one_a_doubt(tmp_path):
    clear = files(tmp_path, f"{PEER} password hunter1", f"{PEER} password hunter2")
    assert list(changes(*clear)) == [f"a: {PEER} password (secret) → (another secret)"]

    stored = files(tmp_path, f"{PEER} password '$nvsec$1'", f"{PEER} password '$nvsec$2'")
    assert run("diff", *stored).stdout.splitlines() == [
        f"Skipped {PEER} password of a: it differs, perhaps only in how it is stored.",
        "No changes in what was compared.",
    ]


@pytest.mark.parametrize("text", ["rocommunity hunter2", "url https://me:hunter2@example.com/"])
def test_a_secret_in_a_snippet_is_not_shown(tmp_path, text):
    pair = files(tmp_path, "", f"system config snippet snmpd.conf '{text}'")

    assert "hunter2" not in run("diff", *pair).stdout + str(scripts(tmp_path, *pair))


def test_a_first_management_address_replaces_dhcp_and_its_rollback_restores_that(workspace):
    static = SMALL + "overrides: [{match: leaf1, management: 192.0.2.9/24}]"
    old, new = sides(workspace, SMALL, static)

    assert scripts(workspace.folder, old, new, switch="leaf1") == [
        [
            "nv unset interface eth0 ip address dhcp",
            "nv set interface eth0 ip address 192.0.2.9/24",
        ],
        [
            "nv unset interface eth0 ip address 192.0.2.9/24",
            "nv set interface eth0 ip address dhcp",
        ],
    ]
    assert scripts(workspace.folder, new, old, switch="leaf1") == [[], []]
    assert "one side sets none, so it stays as it is" in run("diff", new, old).stdout


def test_no_script_takes_the_first_users_role_or_password(tmp_path):
    user = "system aaa user cumulus"
    pair = files(tmp_path, "", f"{user} role system-admin;{user} hashed-password '$6$a'")

    assert scripts(tmp_path, *pair) == 2 * [
        [f"# A secret, to set before the apply: {user} hashed-password"]
    ]
    assert "to set in a.change.nv and a.rollback.nv" in run("diff", *pair, "-o", tmp_path).stderr


def test_a_backup_keeps_its_ways_in_and_a_rollback_asks_for_its_secrets(workspace):
    raw = "{interface: {eth0: {description: oob}}, system: {ssh-server: {login-timeout: 60}}}"
    backup = workspace.render(f"{SMALL}overrides: [{{match: leaf1, nvue: {raw}}}]")
    backup /= "switches/leaf1.nv"
    added = (
        "interface eth0 ip address dhcp",
        "system ssh-server state enabled",
        "system control-plane acl guard inbound",
        "acl guard rule 1 action permit",
        f"{PEER} password hunter2",
    )
    backup.write_text(backup.read_text() + "".join(f"nv set {line}\n" for line in added))
    change, rollback = scripts(workspace.folder, backup, workspace.intent, switch="leaf1")

    assert change == [f"nv unset {PEER}"]
    assert rollback[-1] == f"# A secret, to set before the apply: {PEER} password"


def test_a_vrfs_own_asn_changes_without_its_l3_vni(tmp_path):
    kept = "vrf red evpn vni 1;vrf blue evpn vni 2;vrf red router bgp autonomous-system"
    change, _ = scripts(tmp_path, *files(tmp_path, f"{kept} 1", f"{kept} 2"))

    assert [line for line in change if line.startswith("nv")] == [
        "nv unset vrf red evpn vni 1",
        "nv config apply",
        "nv set vrf red router bgp autonomous-system 2",
        "nv config apply",
        "nv set vrf red evpn vni 1",
    ]


def test_a_pair_that_is_dissolved_still_goes_in_two_waves(tmp_path):
    for side in ("old", "new"):
        (tmp_path / side).mkdir()
        for number in range(1, 7):
            mlag = "nv set mlag mac-address 44:38:39:ff:00:01\n" * (number in (2, 6))
            rest = mlag if side == "old" else "nv set system message pre-login hello\n"
            text = f"nv set system hostname leaf{number}\n{rest}"
            (tmp_path / side / f"leaf{number}.nv").write_text(text)
    found = json.loads(run("diff", "--format", "json", tmp_path / "old", tmp_path / "new").stdout)

    assert sum(map(len, found["waves"])) == 6
    assert not any({"leaf2", "leaf6"} <= set(wave) for wave in found["waves"])


def test_a_new_master_is_not_hitless(workspace):
    old = example("infiniband")
    found = changes(*sides(workspace, old, edited(old, "hosts: sm[1-2]  #", "hosts: sm2,sm1  #")))

    assert set(found.values()) == {"brief loss"}


def test_a_hosts_new_interface_is_one_hitless_line(workspace):
    old = example("evpn-border")
    new = edited(old, "trunk: [storage]", "trunk: [storage, dmz]")
    found = changes(*sides(workspace, old, new))

    assert [(s, e) for s, e in found.items() if "hosts" in s] == [
        ("2 hosts: add interface vlan on bond0.190", "hitless")
    ]


def test_long_values_show_where_they_differ(tmp_path):
    old, new = (f"interface swp1 description {'x' * 80}{end}" for end in "ab")
    (summary,) = changes(*files(tmp_path, old, new))

    assert re.search(r"\.\.\.x+a → \.\.\.x+b on swp1", summary)


def test_the_sample_in_the_manual_is_real(workspace):
    page = (ROOT / "docs/diff.md").read_text()
    sample = page.partition("intent/evpn-vxlan.yaml\n")[2].partition("```")[0]
    old = example("evpn-vxlan")
    new = edited(old, "swp48, speed: 25G", "swp48, speed: 10G") + "switches: {timezone: Etc/UTC}"

    assert run("diff", *sides(workspace, old, new)).stdout == sample
