"""`cabling` on Spectrum-X and EVPN fabrics."""

import re

import pytest

from tests.support.programs import succeed
from tests.support.workspace import edited, run, slow_but, spectrum_x

LEAF, SPINE = "compute-leaf-su00-r0", "compute-spine-s00"
EVPN = """\
version: 1
name: test
hosts:
  web: {names: "web[1-3]"}
fabrics:
  front:
    type: evpn-vxlan
    release: "5.16"
    pools: {loopbacks: 10.10.0.0/24, asns: 65100-65199}
    spines: {names: "spine[1-2]", platform: SN4700}
    leaves:
      racks:
        names: leaf[1-4]
        platform: SN4700
        multihoming: mlag
        peerlink: {ports: swp29-30, speed: 100G}
        uplinks: {ports: swp31-32, speed: 100G}
        downlinks:
          - {hosts: web, ports: swp1-6, speed: 100G, interfaces: [eth0, eth1], access: data}
          - {ports: swp10, speed: 100G, access: data}
CABLING
tenants:
  red:
    id: 1
    networks:
      data: {vlan: 110, subnet: 10.1.10.0/24, static: 10.1.10.11-10.1.10.99}
"""


def cabling(*pins):
    if len(pins) == 1 and ":" not in pins[0]:
        return f"    cabling: {pins[0]}\n"
    return "    cabling:\n" + "".join(f"      {pin}\n" for pin in pins) if pins else ""


def rails(*pins, hosts="gpu[1-4]", fabric="", **nics):
    return spectrum_x(fabric, hosts, **nics) + cabling(*pins)


def evpn(*pins, hosts="web[1-3]"):
    return EVPN.replace("CABLING\n", cabling(*pins)).replace("web[1-3]", hosts)


def ends(site):
    return {f"{c.a_device}:{c.a_port}": f"{c.b_device}:{c.b_port}" for c in site.cables}


def moved(before, after):
    return dict(ends(after).items() - ends(before).items())


def addresses(site):
    return {(h.name, i.name): i.address for h in site.hosts.values() for i in h.interfaces}


def ports(site, switch):
    return site.switches[switch].tree["interface"]


@pytest.mark.parametrize("is_locked", [False, True])
@pytest.mark.parametrize(
    ("intent", "nic", "port"),
    [
        (rails, "gpu3:eth_rail0", f"{LEAF}:swp30s0"),
        (evpn, "web2:eth1", "leaf2:swp20"),
        (evpn, "web2:eth0", "leaf1:swp20s3"),
    ],
)
def test_one_line_moves_one_cable(workspace, intent, nic, port, is_locked):
    before = (workspace.commit if is_locked else workspace.site)(intent())
    after = workspace.site(intent(f"{nic}: {port}"))
    assert moved(before, after) == {nic: port}
    assert addresses(after) == addresses(before)
    leaf, new = port.split(":")
    old = ports(before, leaf)[ends(before)[nic].partition(":")[2]]
    assert ports(after, leaf)[new] == old
    assert {n for n, each in after.switches.items() if each.tree != before.switches[n].tree} == {
        leaf
    }
    assert ends(workspace.site(intent(f"{port}: {nic}"))) == ends(after)


def test_a_bond_keeps_its_name_until_all_its_links_have_moved(workspace):
    site = workspace.site(evpn("web2:eth0: leaf1:swp20s3"))
    assert list(ports(site, "leaf1")["bond2"]["bond"]["member"]) == ["swp20s3"]
    assert list(ports(site, "leaf2")["bond2"]["bond"]["member"]) == ["swp2"]
    assert list(ports(site, "leaf1")["swp20"]["link"]["breakout"]) == ["4x"]
    site = workspace.site(evpn("web2:eth0: leaf4:swp5", "web2:eth1: leaf3:swp5"))
    assert ports(site, "leaf3")["bond5"]["bond"] == ports(site, "leaf4")["bond5"]["bond"]
    assert "bond2" not in ports(site, "leaf1")


def test_a_bond_in_use_keeps_its_name_as_its_links_move_one_by_one(workspace):
    def bonds(*pins, **options):
        site = workspace.commit(evpn(*pins), **options)
        return {name for name in ports(site, "leaf1") if name.startswith("bond")}

    first, second = "web2:eth0: leaf1:swp20", "web2:eth1: leaf2:swp21"
    before = bonds()
    assert bonds(first) == bonds(first, second) == bonds(first, second) == before
    second = "web2:eth1: leaf2:swp22"
    after = bonds("web2:eth0: leaf1:swp23", second)
    assert after ^ before == {"bond2", "bond23"}
    assert bonds(first, second) == bonds(first, second) == after
    assert bonds(first, renumber=["front"]) == after
    assert bonds(renumber=["front"]) == before
    assert "bond-ports" not in workspace.lock.read_text()


@pytest.mark.parametrize(
    ("text", "key"),
    [
        (evpn("leaf1:swp29: leaf3:swp29"), "`names`"),
        (evpn("web1:eth0: leaf1:swp1", "web1:eth1: leaf3:swp1"), "`names`"),
        (evpn(*(f"leaf1:swp2{n}: leaf2:swp2{n}" for n in range(3))), "more ports"),
        (evpn("leaf1:swp31: spine1:swp1", "leaf1:swp20: spine1:swp20"), "`per_spine`"),
        (evpn("spine1:swp30: spine2:swp30"), "`type: custom`"),
        (rails(*(f"{LEAF}:swp{n}s0: {SPINE}:swp{n}s0" for n in range(20, 53))), "`max_hosts`"),
    ],
    ids=lambda value: value if "\n" not in value else "",
)
def test_a_link_that_the_design_lacks_names_the_key_that_adds_it(workspace, text, key):
    (finding,) = workspace.findings(text)
    assert key in finding.hint


@pytest.mark.parametrize(
    ("intent", "pin", "more"),
    [
        (rails, f"gpu4:eth_rail0: {LEAF}:swp5s0", "gpu[1-6]"),
        (evpn, "web3:eth0: leaf1:swp4", "web[1-7]"),
    ],
)
def test_a_new_host_gets_neither_the_dead_port_nor_the_pinned_one(workspace, intent, pin, more):
    dead = ends(workspace.commit(intent()))[pin.partition(": ")[0]]
    before = workspace.commit(intent(pin))
    after = workspace.commit(intent(pin, hosts=more))
    assert ends(before).items() < ends(after).items()
    assert dead not in ends(after).values()
    assert ends(workspace.commit(intent(pin, hosts=more))) == ends(after)
    workspace.lock.unlink()
    assert ends(workspace.site(intent(pin, hosts=more))) == ends(after)


@pytest.mark.parametrize(
    ("intent", "pin", "fabric"),
    [
        (rails, f"gpu1:eth_rail0: {LEAF}:swp2s0", "compute"),
        (evpn, "web1:eth0: leaf3:swp4", "front"),
        (evpn, "leaf1:swp31: spine2:swp1", "front"),
    ],
)
def test_others_make_way_unless_the_lock_holds_them(workspace, intent, pin, fabric):
    plain, fresh = workspace.site(intent()), workspace.site(intent(pin))
    assert len(moved(plain, fresh)) == 2
    workspace.commit(intent())
    finding = workspace.only_finding(intent(pin + "  # <-"))
    assert "the lock holds that cable" in finding.message
    assert ends(workspace.commit(intent(pin), renumber=[fabric])) == ends(fresh)
    assert ends(workspace.commit(intent(pin))) == ends(fresh)
    finding = workspace.only_finding(intent())
    assert finding.rule == "intent-renumbering"
    assert "no longer pins" in finding.message
    assert "2 cables" in finding.message
    assert ends(workspace.commit(intent(), renumber=[fabric])) == ends(plain)
    assert "pinned" not in workspace.lock.read_text()


def test_links_between_switches(workspace):
    before = workspace.commit(evpn())
    after = workspace.commit(evpn("spine1:swp20s1: leaf1:swp25", "leaf4:swp29: leaf3:swp21"))
    assert moved(before, after) == {"leaf1:swp25": "spine1:swp20s1", "leaf3:swp21": "leaf4:swp29"}
    assert set(ports(after, "leaf3")["peerlink"]["bond"]["member"]) == {"swp21", "swp30"}
    assert ports(after, "leaf4")["swp29"]["description"] == "leaf3 swp21"
    assert "swp20s1" in after.switches["spine1"].tree["vrf"]["default"]["router"]["bgp"]["neighbor"]


def test_interlinks(workspace):
    text = re.sub(r" +(spines|peerlink):.*\n", "", evpn("leaf1:swp31: leaf2:swp20"))
    text = text.replace("uplinks", "interlinks").replace("mlag", "evpn").replace("1-4", "1-2")
    assert ends(workspace.site(text)).items() >= {("leaf1:swp31", "leaf2:swp20")}


@pytest.mark.parametrize("shape", slow_but(["", "planes: 2", "tiers: 3"], ""))
def test_two_parallel_links_change_places(workspace, shape):
    before = workspace.commit(rails(fabric=shape))
    for role in {cable.a_role for cable in before.cables} - {"host"}:
        a, b = [cable for cable in before.cables if cable.a_role == role][:2]
        crossed = {
            f"{x.a_device}:{x.a_port}": f"{y.b_device}:{y.b_port}" for x, y in [(a, b), (b, a)]
        }
        after = workspace.site(rails(*map(": ".join, crossed.items()), fabric=shape))
        assert moved(before, after) == crossed


def test_a_nic_on_its_rail_in_another_unit_is_still_reached(workspace):
    pin = "gpu1:eth_rail0: compute-leaf-su01-r0:swp20s0"
    expect = "expect: [{from: gpu, to: gpu, reach: true}]\n"
    compiled = workspace.compile(rails(pin, fabric="hosts_per_unit: 2") + expect)
    assert compiled.findings == []
    result = run("routes", workspace.intent, LEAF, "--to", "172.16.0.0/31")
    assert re.search(r"B +172.16.0.0/31 via", result.output), result.output


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (rails("gpu1:eth_rail0: compute-leaf-su00-r1:swp30s0 # <-"), "breaks the rails"),
        (rails(f"gpu1:eth_rail0: {SPINE}:swp60s0 # <-"), "belongs on a leaf"),
        (rails(f"gpu1:eth_rail0: {LEAF}:swp99s0 # <-"), "has no port swp99"),
        (rails(f"gpu1:eth_rail0: {LEAF}:swp30s3 # <-"), "cannot run at 400G"),
        (rails(f"gpu1:eth_rail0: {LEAF}:swp2 # <-"), "is split into 2"),
        (rails(f"gpu1:eth_rail0: {LEAF}:eth0 # <-"), "not a data port"),
        (rails(f"gpu9:eth_rail0: {LEAF}:swp30s0 # <-"), "`gpu9` is no host"),
        (rails(f"gpu1:eth9: {LEAF}:swp30s0 # <-"), "no interface `eth9`"),
        (rails("gpu1:eth_rail0: leaf9:swp30s0 # <-"), "`leaf9` is no switch"),
        (rails("gpu1:eth_rail0: swp30s0 # <-"), "not a `device:port`"),
        (rails("gpu1:eth_rail0: [a] # <-"), "not a `device:port`"),
        (rails("nowhere.csv # <-"), "cannot be read"),
        (rails("site.yaml # <-"), "no cable can be read"),
        (
            rails("gpu1:eth_r0_p0: compute-leaf-p1-su00-r0:swp30s0 # <-", fabric="planes: 2"),
            "is in plane 1",
        ),
        (evpn("web1:eth0: leaf1:swp5", "web2:eth0: leaf1:swp5 # <-"), "already has another"),
        (evpn("web1:eth0: leaf1:swp5", "leaf1:swp6: web1:eth0 # <-"), "already has another"),
        (rails(f"gpu1:eth_rail0: {LEAF}:swp2s0 # <-", hosts="gpu[1-32]"), "no spare port"),
        (evpn("web1:eth0: leaf1:swp10 # <-"), "is in use"),
        (evpn("web1:eth0: leaf1:swp19s0", "web2:eth0: leaf1:swp19 # <-"), "split into 2"),
        (evpn("web1:eth0: leaf1:swp19s7 # <-"), "cannot run"),
        (evpn("web1:eth0: leaf1:swp5", "web1:eth1: leaf3:swp5 # <-"), "shared evenly"),
        (evpn("web1:eth0: spine1:swp20 # <-"), "is not on spine1"),
        (evpn("leaf1:swp20: leaf3:swp20 # <-"), "has no cable between"),
        (evpn("leaf1:swp31: spine1:swp1", "leaf1:swp20: spine1:swp20 # <-"), "only 1 cable"),
    ],
    ids=lambda value: value if "\n" not in value else "",
)
def test_a_bad_pin_is_a_finding_at_its_line(workspace, text, words):
    assert words in workspace.only_finding(text).message


@pytest.mark.parametrize(
    "name", ["cabling/cables.csv", "cabling/topology.dot", "air/topology.json"]
)
@pytest.mark.parametrize("intent", [rails, evpn])
def test_a_fabrics_own_list_changes_nothing(workspace, intent, name):
    before, lock = workspace.site(intent()), workspace.compile(intent()).lock
    workspace.render(intent())
    after = workspace.compile(intent(f"out/{name}"))
    assert (after.findings, after.lock, after.site.cables) == ([], lock, before.cables)


SITE_LIST = """\
a_device,a_port,b_device,b_port
LEAF1.example.com,swp20,web2,eth0
leaf1,eth0,oob1,swp1
web2,bmc,oob1,swp2
gpu1,eth_rail0,rail1,swp1s0
printer,lan1,leaf1,swp10
leaf2,swp10,leaf3,swp10
"""


def test_the_list_of_a_whole_site(workspace):
    before, path = workspace.site(evpn()), workspace.folder / "site.csv"
    path.write_text(SITE_LIST)
    assert moved(before, workspace.site(evpn("site.csv"))) == {"web2:eth0": "leaf1:swp20"}
    for row, severity in [
        ("camera,lan1,leaf1,swp21", "warning"),
        ("camera,lan1,leaf1,swp31", "error"),
        ("web1,eth7,leaf1,swp21", "error"),
        ("web1,eth0,leaf9,swp1", "error"),
        ("web1,eth0,leaf1,swp20", "error"),
    ]:
        path.write_text(SITE_LIST + row)
        finding = workspace.only_finding(evpn("site.csv"))
        assert (finding.position.line, finding.severity.value) == (8, severity)
        assert finding.position.file == str(path)


def test_a_pin_follows_a_renamed_leaf(workspace):
    text = rails(f"gpu1:eth_rail0: {LEAF}:swp2s0")
    before = workspace.commit(text)
    text = edited(text, "    cabling:", "    names: {leaf: [a, b, c, d]}\n    cabling:")
    after = workspace.site(edited(text, LEAF, "a"))
    assert [cable.b_port for cable in after.cables] == [cable.b_port for cable in before.cables]


def test_an_intents_file_is_no_site_of_its_own_and_follows_a_revision(workspace, monkeypatch):
    monkeypatch.chdir(workspace.folder)
    (workspace.folder / "infiniband-guids.csv").unlink()
    path = workspace.folder / "site.csv"
    path.write_text(SITE_LIST)
    workspace.commit(evpn("site.csv"))
    assert run("lint", ".").stdout == "Checked 6 switches, 3 hosts, 18 cables: no findings.\n"
    assert run("routes", ".", "leaf1").exit_code == 0
    git = "git", "-c", "user.name=a", "-c", "user.email=a@example.com"
    for words in ("init -b main", "add .", "commit -m first"):
        succeed(*git, *words.split())
    path.write_text(SITE_LIST.replace("swp20", "swp22"))
    changes = run("diff", "main:site.yaml", "site.yaml").stdout
    assert "cable web2 eth0: far end leaf1 swp20 → leaf1 swp22" in changes
