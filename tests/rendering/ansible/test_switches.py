"""switches.yml, run by ansible-playbook on stand-ins."""

import copy
import hashlib
import os
import shutil
import signal

import pytest

from fabricgen.change.waves import waves
from fabricgen.network.model import Network
from tests.support import nv
from tests.support.custom import RING
from tests.support.testbed import Testbed, contents, wait_until
from tests.support.workspace import edited

pytestmark = pytest.mark.playbooks

INTENT = """
version: 1
name: test
hosts: {web: {names: web1}}
fabrics:
  front-end:
    type: evpn-vxlan
    release: "5.11"
    roce: {mode: lossless}
    pools: {loopbacks: 10.10.0.0/24, asns: 65100-65199}
    spines: {names: spine-1, platform: SN4700, ports: swp1-2}
    leaves:
      rack:
        names: leaf-[1-2]
        platform: SN4700
        uplinks: {ports: swp31, speed: 400G}
        downlinks:
          - {hosts: web, ports: swp1s0-1, speed: 200G, interfaces: [eth1], access: web}
tenants:
  shop: {id: 1, networks: {web: {vlan: 110, subnet: 10.1.10.0/24}}}
switches:
  ntp: [192.0.2.1]
"""
CHANGED = edited(INTENT, "192.0.2.1", "192.0.2.99")
SECRETS = """\
  snmp: {community: {secret: COMMUNITY}}
  users: {netops: {password_hash: {secret: HASH}}}
"""
LEAF = "switches.yml", "--limit", "leaf-1"


@pytest.fixture
def bed(workspace):
    return Testbed(workspace)


def live_switch(bed, name="leaf-1"):
    """One that was given its rendered files by hand."""
    switch = bed.switch(name, "5.11")
    switch.by_hand(bed.workspace.tree(name))
    return switch


@pytest.fixture
def leaf(bed):
    bed.workspace.render(INTENT)
    return live_switch(bed)


def expected(bed, name, release="5.11"):
    tree = nv.factory_settings(release)
    nv.merge(tree, bed.workspace.tree(name))
    return tree


def with_address(address, release="5.11"):
    override = f"{{match: leaf-1, management: {{address: {address}/24}}, release: '{release}'}}"
    return f"{INTENT}overrides: [{override}]"


def test_new_switches_are_set_up_wave_by_wave_and_a_second_run_changes_nothing(bed, workspace):
    intent = f"""{INTENT}  telemetry: {{netq: 192.0.2.5}}
  banners: {{before_login: "{{{{ no_variable }}}} {{# failed"}}
overrides: [{{match: leaf-2, release: "5.16"}}]"""
    workspace.render(intent)
    releases = {"spine-1": "5.11", "leaf-1": "5.11", "leaf-2": "5.16"}
    switches = {name: bed.switch(name, release) for name, release in releases.items()}

    first = bed.play("switches.yml")

    assert first.changed == set(switches) and "WARNING" not in first.output
    # A leaf takes two applies, since its breakouts go first.
    order = [
        name
        for (name,) in waves(Network(workspace.site(intent)))
        for _ in range(1 + ("leaf" in name))
    ]
    assert bed.take_applies() == [f"{name} fabricgen" for name in order]
    for name, switch in switches.items():
        assert switch.applied == expected(bed, name, releases[name])
    assert (bed.play("switches.yml").changed, bed.take_applies()) == (set(), [])
    assert switches["leaf-1"].take_calls() == [
        "netq config add agent server 192.0.2.5 vrf mgmt",
        "netq config restart agent",
    ]


def test_a_change_removes_what_the_intent_lost_and_mends_drift_but_spares_the_rest(bed, leaf):
    assert bed.play(*LEAF).changed == set()
    theirs = {
        "system": {"aaa": {"user": {"alice": {"role": "nvue-admin"}}}},
        "service": {"ntp": {"mgmt": {"server": {"192.0.2.50": {}}}}},
    }
    drift = {"lo": {"ip": {"address": {"10.9.9.9/32": {}}}}, "swp31": {"link": {"mtu": 1500}}}
    leaf.by_hand({**theirs, "interface": drift})
    before = leaf.applied
    leaf.set(pending={**before, "acl": {"half-done": {}}})
    shutil.rmtree(leaf.root / "run")
    files = contents(bed.devices)
    intent = edited(
        edited(CHANGED, "vlan: 110", "vlan: 111"), "swp1s0-1, speed: 200G", "swp1, speed: 400G"
    )
    bed.workspace.lock.unlink()
    shutil.rmtree(bed.workspace.out)
    bed.workspace.render(intent)

    checked = bed.play(*LEAF, "--check")

    assert (contents(bed.devices), checked.changed) == (files, {"leaf-1"})
    unset, _, added = checked.output.partition("- unset:")[2].partition("- set:")
    assert all(word in unset for word in ("192.0.2.1:", "vlan110:", "10.9.9.9/32:", "swp1s0:"))
    assert "192.0.2.99:" in added and "half-done" in checked.output

    assert "[rev_id: 1]" in bed.play(*LEAF).output
    assert "acl" in nv.Switch(leaf.root).state["detached"][0]

    wanted = expected(bed, "leaf-1")
    nv.merge(wanted, theirs)
    assert leaf.applied == wanted


def test_a_new_asn_is_applied_while_the_l3_vnis_are_out(bed, leaf):
    bed.workspace.render(INTENT + "overrides: [{match: leaf-1, asn: 65150}]")

    bed.play(*LEAF)

    assert (len(bed.take_applies()), leaf.applied) == (3, expected(bed, "leaf-1"))


@pytest.mark.parametrize(
    "intent",
    [
        CHANGED + "overrides: [{match: leaf-1, asn: 65150}]",
        edited(CHANGED, "swp1s0-1, speed: 200G", "swp2s0-1, speed: 200G"),
    ],
    ids=["ASN", "breakout"],
)
def test_a_change_of_several_applies_is_rolled_back_in_several(bed, leaf, intent):
    bed.play(*LEAF)
    before = leaf.applied
    bed.workspace.lock.unlink()
    shutil.rmtree(bed.workspace.out)
    bed.workspace.render(intent)
    leaf.set(breaks_bgp="192.0.2.99")

    assert "The switch was rolled back." in bed.fail(*LEAF).output
    assert leaf.applied == before


@pytest.mark.parametrize(
    ("fault", "words"), [("refuses", "Invalid config"), ("breaks_bgp", "default swp31 is down")]
)
def test_a_failure_rolls_that_switch_back_and_ends_the_run(bed, leaf, fault, words):
    spine, last = live_switch(bed, "spine-1"), live_switch(bed, "leaf-2")
    before = leaf.applied, last.applied
    leaf.set(**{fault: "192.0.2.99"})
    bed.workspace.render(CHANGED)

    run = bed.fail("switches.yml")

    assert words in run.output and "The switch was rolled back" in run.output
    assert "192.0.2.99" in spine.applied["service"]["ntp"]["mgmt"]["server"]
    assert (leaf.applied, last.applied) == before
    assert (leaf.record("switch"), leaf.record("change")) == ({}, {})


def test_nothing_is_applied_unless_every_switch_can_be_staged(bed, leaf):
    live_switch(bed, "spine-1").by_hand({"system": {"hostname": "core-7"}})
    bed.switch("leaf-2", "5.14")
    bed.workspace.render(CHANGED)

    run = bed.fail("switches.yml")

    assert "calls itself core-7" in run.output and "runs Cumulus Linux 5.14" in run.output
    assert bed.take_applies() == []


def interrupt(bed, leaf, **variables):
    """Kill Ansible in the middle of an apply. Returns the switch's process, which goes on."""
    leaf.set(hangs="192.0.2.99")
    leaf.put("hold")
    bed.workspace.render(CHANGED)
    playbook = bed.start(*LEAF, **variables)
    try:
        wait_until(lambda: leaf.read("hanging") or playbook.poll() is not None)
    finally:
        os.killpg(playbook.pid, signal.SIGKILL)
        playbook.wait()
    return int(leaf.read("hanging"))


def test_a_switch_rolls_back_by_itself_when_the_run_is_interrupted(bed, leaf):
    before = copy.deepcopy(leaf.applied)
    try:
        interrupt(bed, leaf, fabricgen_confirm_timeout=1)
        assert leaf.applied != before
        assert "another run is changing this device" in bed.fail(*LEAF).output
    finally:
        (leaf.root / "hold").unlink()
    wait_until(lambda: leaf.record("status")["state"] == "failed")

    assert "no new login confirmed" in leaf.record("status")["reason"]
    assert leaf.applied == before


def test_a_change_cut_short_on_the_switch_is_still_checked_and_still_removable(bed, leaf):
    try:
        os.kill(interrupt(bed, leaf), signal.SIGKILL)
    finally:
        (leaf.root / "hold").unlink()
    bed.workspace.render(INTENT)

    assert "cut short" in bed.play(*LEAF).output
    assert (leaf.applied, leaf.record("change")) == (expected(bed, "leaf-1"), {})


def test_a_switch_is_followed_to_its_new_address(bed, workspace):
    workspace.render(with_address("198.51.100.11"))
    leaf = bed.switch("leaf-1", "5.11", lease="198.51.100.200")

    bed.play(*LEAF, fabricgen_old_address="198.51.100.200")

    assert leaf.applied["interface"]["eth0"]["ip"]["address"] == {"198.51.100.11/24": {}}
    assert leaf.record("status")["state"] == "done"
    assert bed.play(*LEAF, fabricgen_old_address="198.51.100.200").changed == set()
    workspace.render(with_address("198.51.100.12"))
    refused = bed.fail(*LEAF, "-e", "ansible_host=198.51.100.11")
    assert "give that as fabricgen_old_address" in refused.output


def test_secrets_are_set_and_rotated_and_never_shown_or_kept(bed, leaf):
    leaf.by_hand({"system": {"snmp-server": {"readonly-community": {"theirs": {}}}}})
    bed.workspace.render(INTENT + SECRETS)

    def communities():
        return sorted(
            map(nv.decrypted, leaf.applied["system"]["snmp-server"]["readonly-community"])
        )

    assert "HASH" in bed.fail(*LEAF, COMMUNITY="hunter-1").output
    runs = [bed.play(*LEAF, "-vvv", "--diff", COMMUNITY="hunter-1", HASH="$6$hunter-2")]
    assert communities() == ["hunter-1", "theirs"]
    runs.append(bed.play(*LEAF, "-vvv", "--diff", COMMUNITY="hunter-1", HASH="$6$hunter-2"))
    runs.append(bed.play(*LEAF, "-vvv", "--diff", COMMUNITY="hunter-3", HASH="$6$hunter-4"))
    leaf.set(rejects="hunter-5")
    runs.append(bed.fail(*LEAF, "-vvv", "--diff", COMMUNITY="hunter-5", HASH="$6$hunter-6"))

    assert [bool(run.changed) for run in runs[:3]] == [True, False, True]
    assert "is not valid" in runs[3].output
    assert communities() == ["hunter-3", "theirs"]
    assert leaf.applied["system"]["aaa"]["user"]["netops"]["hashed-password"] == "$6$hunter-4"
    kept = [file.read_text() for file in leaf.root.glob("[rv]*/**/*") if file.is_file()]
    for text in (*kept, *(run.output for run in runs)):
        assert "hunter" not in text and "nvsec" not in text

    bed.workspace.render(INTENT)
    bed.play(*LEAF)
    assert communities() == ["theirs"]
    assert list(leaf.applied["system"]["aaa"]["user"]) == ["cumulus"]


def test_a_switch_with_sessions_down_under_a_folded_key_is_rolled_back(bed):
    intent = edited(INTENT, "ports: swp31, speed", "ports: swp29-32, per_spine: 4, speed")
    intent = edited(intent, "ports: swp1-2}", "ports: swp1-8}")
    bed.workspace.render(intent)
    live_switch(bed).set(breaks_bgp="192.0.2.99")
    bed.workspace.render(edited(intent, "192.0.2.1", "192.0.2.99"))

    assert "swp29 is down, default swp30 is down, default swp31 is down" in bed.fail(*LEAF).output


def test_a_snippet_shows_in_no_output_and_no_record(bed, leaf):
    snippet = "{system: {config: {snippet: {radius: {file: /etc/r, content: 10.0.0.9 SEK%s 3}}}}}"
    intent = f"{INTENT}overrides: [{{match: leaf-1, nvue: {snippet}}}]"
    leaf.by_hand({"system": {"config": {"snippet": {"frr.conf": "SEKtheirs"}}}})
    bed.workspace.render(intent % "old")
    runs = [bed.play(*LEAF, "-vvv")]
    bed.workspace.render(intent % "new")
    leaf.set(rejects="10.0.0.9 SEKnew 3")
    runs.append(bed.fail(*LEAF, "-vvv"))

    assert hashlib.sha256(b"10.0.0.9 SEKold 3").hexdigest() in runs[0].output
    assert leaf.applied["system"]["config"]["snippet"]["radius"]["content"] == "10.0.0.9 SEKold 3"
    assert "is not valid" in runs[1].output
    for text in (*map(str, contents(leaf.root / "var").values()), *map(str, runs)):
        assert "SEK" not in text


def test_a_switch_that_was_configured_through_its_files_needs_a_variable(bed, workspace):
    workspace.render(INTENT)
    leaf = bed.switch("leaf-1", "5.11")
    leaf.put("etc/frr/frr.conf", "log syslog\nrouter bgp 65001\n")

    assert "/etc/frr/frr.conf:2" in bed.fail(*LEAF).output and bed.take_applies() == []
    bed.play(*LEAF, fabricgen_overwrite_files=True)
    assert leaf.applied == expected(bed, "leaf-1")


ACCESS = """\
  ssh_from: [192.0.2.0/24]
  tacacs: {servers: [192.0.2.7, 192.0.2.8], secret: {secret: KEY}}
  snmp: {community: {secret: COMMUNITY}, traps: [192.0.2.9]}
"""
KEYS = {"KEY": "hunter-1", "COMMUNITY": "hunter-2"}
OWN_MULTIPLEXING = "-o ControlMaster=auto -o ControlPersist=9 -o ControlPath=/nowhere/%C"


@pytest.mark.skipif(not shutil.which("ssh"), reason="it takes OpenSSH to read the options")
@pytest.mark.parametrize(
    ("cause", "variables"),
    [("ssh-from", {}), ("tacacs", {"ansible_ssh_extra_args": OWN_MULTIPLEXING})],
)
def test_a_change_that_locks_ansible_out_is_rolled_back(bed, leaf, cause, variables):
    before, other = copy.deepcopy(leaf.applied), live_switch(bed, "leaf-2")
    bed.workspace.render(INTENT + ACCESS)
    (bed.devices / "locks-out").write_text(cause)

    run = bed.fail("switches.yml", "--limit", "leaf-*", **KEYS, **variables)

    assert "No new login works" in run.output and "The switch was rolled back" in run.output
    assert cause in str(leaf.history[0])
    assert (leaf.applied, other.history) == (before, [])


@pytest.mark.skipif(not shutil.which("ssh"), reason="it takes OpenSSH to read the options")
def test_a_switch_that_cuts_off_every_connection_rolls_back_by_itself(bed, leaf):
    before = copy.deepcopy(leaf.applied)
    bed.workspace.render(INTENT + ACCESS)
    for name in ("locks-out", "cuts-off"):
        (bed.devices / name).write_text("ssh-from")

    run = bed.fail(*LEAF, fabricgen_confirm_timeout=15, **KEYS)
    wait_until(lambda: leaf.record("status")["state"] == "failed")

    assert "rolls back by itself within 15 seconds" in run.output
    assert leaf.applied == before


def test_secret_names_and_numbers_are_set_replaced_and_never_shown(bed, leaf):
    before = copy.deepcopy(leaf.applied)
    raw = (
        "system: {aaa: {user: {{secret: WHO}: {role: nvue-monitor, hashed-password: {secret: H}}}},"
        " ssh-server: {login-timeout: {secret: N}}},"
        " service: {ntp: {mgmt: {server: {secret: NTP}}}}"
    )
    bed.workspace.render(f"{INTENT}overrides: [{{match: leaf-1, nvue: {{{raw}}}}}]")
    values = {"H": "$6$x", "N": "77", "NTP": "hunter.example"}

    runs = [bed.play(*LEAF, "-vvv", "--diff", WHO=f"hunter{n}", **values) for n in (1, 1, 2)]

    assert [bool(run.changed) for run in runs] == [True, False, True]
    assert sorted(leaf.applied["system"]["aaa"]["user"]) == ["cumulus", "hunter2"]
    assert leaf.applied["system"]["ssh-server"]["login-timeout"] == 77
    assert "hunter.example" in leaf.applied["service"]["ntp"]["mgmt"]["server"]
    bed.workspace.render(INTENT)
    runs.append(bed.play(*LEAF, "-vvv", "--diff"))
    assert leaf.applied == before
    assert not [run.output for run in runs if "hunter" in run.output]


@pytest.mark.parametrize("release", ["5.11", "5.16"])
def test_access_and_raw_secrets_are_set_rotated_and_removed(bed, workspace, release):
    plain = edited(INTENT, "5.11", release)
    key = "{secret: KEY}"
    raw = f"{{snmp-server: {{system-contact: {key}}}, aaa: {{user: {{u: {{password: {key}}}}}}}}}"
    workspace.render(plain)
    leaf = bed.switch("leaf-1", release)
    factory = {"acl": {"acl-default-whitelist": {"inbound": {}}}}
    leaf.by_hand(workspace.tree("leaf-1"))
    leaf.by_hand({"system": {"control-plane": factory}})
    before = copy.deepcopy(leaf.applied)
    workspace.render(
        f"{plain}{ACCESS}overrides: [{{match: {{role: leaf}}, nvue: {{system: {raw}}}}}]"
    )

    runs = [bed.play(*LEAF, "-vvv", "--diff", **KEYS)]
    assert leaf.take_calls() == ["systemctl restart nvued.service"]
    runs.append(bed.play(*LEAF, "-vvv", "--diff", **KEYS))
    runs.append(bed.play(*LEAF, "-vvv", "--diff", KEY="hunter-3", COMMUNITY="hunter-4"))

    assert [bool(run.changed) for run in runs] == [True, False, True]
    system = leaf.applied["system"]
    servers = system["aaa"]["tacacs"]["server"].values()
    assert [nv.decrypted(server["secret"]) for server in servers] == ["hunter-3"] * 2
    receiver = system["snmp-server"]["trap-destination"]["192.0.2.9"]["vrf"]["mgmt"]
    assert list(map(nv.decrypted, receiver["community-password"])) == ["hunter-4"]
    assert system["snmp-server"]["system-contact"] == "hunter-3"
    workspace.render(plain)
    runs.append(bed.play(*LEAF, "-vvv", "--diff"))
    assert leaf.applied == before
    kept = [file.read_text() for file in leaf.root.glob("[rv]*/**/*") if file.is_file()]
    assert not [text for text in (*kept, *(run.output for run in runs)) if "hunter" in text]


def test_custom_switches_are_set_up_one_by_one_and_lose_what_the_intent_lost(bed, workspace):
    workspace.render(RING)
    switches = {name: bed.switch(name, "5.16") for name in ("sw1", "sw2", "sw3")}
    assert bed.play("switches.yml").changed == set(switches)
    assert all(each.applied == expected(bed, name, "5.16") for name, each in switches.items())

    workspace.render(edited(RING, ", link: {mtu: 1500}", ""))
    assert bed.play("switches.yml", "--limit", "sw1").changed == {"sw1"}
    assert switches["sw1"].applied == expected(bed, "sw1", "5.16")
    assert bed.play("switches.yml", "--limit", "sw1").changed == set()
