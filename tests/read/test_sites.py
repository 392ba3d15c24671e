"""A repository's files are grouped into sites, and each is judged alone."""

import json
import random
from pathlib import Path

import pytest

import fabricgen
from fabricgen.read import switches
from fabricgen.stages.examining import examine
from tests.support.configs import switch_text as switch
from tests.support.workspace import run

NAMES = ("leaf01", "leaf02", "spine01")


def fabric(layout, prefix="", first=1, mtu=9216):
    names = (prefix + name for name in NAMES)
    return {layout.format(n): switch(n, number, mtu=mtu) for number, n in enumerate(names, first)}


def dot(*cables):
    ends = (cable.replace(":", '":"').replace(" ", '" -- "') for cable in cables)
    return "graph G {\n" + "".join(f'"{each}"\n' for each in ends) + "}\n"


def netplan(address, gateway=None):
    route = f", routes: [{{to: 10.0.0.0/8, via: {gateway}}}]" * bool(gateway)
    return f"network:\n  version: 2\n  ethernets:\n    eth1: {{addresses: [{address}]{route}}}\n"


CABLES = dot("leaf01:swp1 spine01:swp1", "leaf02:swp1 spine01:swp2")


@pytest.fixture
def lint(write):
    def lint(files, **options):
        write(files)
        return fabricgen.lint(".", release="5.12", **options)

    return lint


def sizes(linted, what="switches"):
    return {site.name: site.checked[what] for site in linted.sites}


def faults(linted):
    return [(f.rule, f.severity, f.file) for f in linted.findings if f.severity != "info"]


@pytest.mark.parametrize(
    ("one", "other", "names"),
    [
        ("old/{}.nv", "new/{}.nv", ["new", "old"]),
        ("{}.nv", "before/{}.nv", [".", "before"]),
        ("east/{}.nv", "west/{}.nv", ["east", "west"]),
        ("2025-03-01/{}.nv", "2025-03-02/{}.nv", ["2025-03-01", "2025-03-02"]),
        ("{}.nv", "{}.nv.bak", [".", "*.nv.bak"]),
        ("{}.nv", "{}-old.nv", [".", "*-old.nv"]),
        ("{}_20250302.txt", "{}_20250301.txt", [".", "*_20250301.txt"]),
        ("{}/2025-03-02.nv", "{}/2025-03-01.nv", [".", "2025-03-01.nv"]),
        ("a/{}/etc/nvue.d/startup.nv", "b/{}/etc/nvue.d/startup.nv", ["a", "b"]),
        ("a-{}.nv", "b-{}.nv", [".", "b-*.nv"]),
    ],
)
def test_versions_and_labs_are_judged_alone(lint, one, other, names):
    linted = lint({**fabric(one), **fabric(other, mtu=9000), "topology.dot": CABLES})

    assert faults(linted) == []
    assert sizes(linted) == sizes(linted, "switches") == dict.fromkeys(names, 3)
    assert sizes(linted, "cables") == dict.fromkeys(names, 2)


def test_labs_with_other_names_and_the_same_addresses_are_two_sites(lint):
    linted = lint({**fabric("east/{}.nv"), **fabric("west/{}.nv", "w-")})

    assert (sizes(linted), faults(linted)) == ({"east": 3, "west": 3}, [])


def test_an_old_copy_is_still_checked(lint):
    linted = lint({**fabric("{}.nv"), "leaf01.nv.orig": switch("leaf01", 1, mtu=99999)})

    assert sizes(linted) == {".": 3, "leaf01.nv.orig": 1}
    assert faults(linted) == [("nvue-invalid-value", "error", "leaf01.nv.orig")]


def test_an_old_copy_with_no_hostname_is_no_second_switch(lint):
    text = "nv set interface lo ip address 10.0.0.1/32\n"
    linted = lint({"leaf01.nv": text, "leaf01-old.nv": text})

    assert (len(linted.sites), faults(linted)) == (2, [])


@pytest.mark.parametrize(
    ("one", "other", "names"),
    [
        ("leaf01-after-step3", "leaf01-after-step4", ["leaf01"]),
        ("leaf01/step1/startup.nv", "leaf01/step2/startup.nv", ["leaf01"]),
        ("step1.txt", "step2.txt", None),
        ("with-bgp.txt", "with-ospf.txt", None),
    ],
)
def test_files_that_name_no_switch_and_share_a_loopback_are_versions(lint, one, other, names):
    text = "nv set interface lo ip address 10.0.0.1/32\nnv set interface swp1 link mtu {}\n"
    linted = lint({one: text.format(1500), other: text.format(9000)})

    assert (list(sizes(linted).values()), faults(linted)) == ([1, 1], [])
    assert not names or list(fabricgen.load(".").switches) == names


def test_a_script_with_a_common_name_is_for_the_switch_of_its_folder(lint):
    text = "nv set interface lo ip address 10.0.0.1/32\n"
    linted = lint({"leaf1/setup.sh": text, "leaf2/setup.sh": text})

    assert faults(linted) == [("ip-duplicate", "error", "leaf2/setup.sh")]


def test_files_in_parallel_trees_go_to_the_site_of_their_name(lint):
    files = {}
    for lab in ("east", "west"):
        files |= fabric(f"configs/{lab}/{{}}.nv")
        files[f"topologies/{lab}.dot"] = CABLES.replace("}", '"leaf01":"swp2" -- "gpu1":"eth1"\n}')
        files[f"netplans/{lab}/gpu1.yaml"] = netplan("10.7.1.5/24")
    linted = lint(files)

    assert [site.files for site in linted.sites] == [
        (*fabric(f"configs/{n}/{{}}.nv"), f"netplans/{n}/gpu1.yaml", f"topologies/{n}.dot")
        for n in ("east", "west")
    ]


def test_one_dated_folder_goes_with_the_rest(lint):
    dated = {"2025-03-01/gpu1.yaml": netplan("10.7.1.5/24"), "2025-03-01/topology.dot": CABLES}
    (site,) = lint({**fabric("configs/{}.nv"), **dated}).sites

    assert site.checked == {"switches": 3, "hosts": 1, "cables": 2, "subnets": 0}


def test_a_host_that_fits_takes_no_stranger_along(lint):
    leaf = switch("leaf01", 1, "interface swp1 ip address 10.1.0.1/24")
    hosts = {"x/gpu1.yaml": netplan("10.1.0.5/24"), "y/gpu2.yaml": netplan("10.2.0.5/24")}
    linted = lint({"a/leaf01.nv": leaf, "b/leaf01.nv": switch("leaf01", 1), **hosts})

    assert sizes(linted, "hosts") == {"a": 1, "b": 0, "y": 1}


def test_examples_in_one_folder_are_each_alone(lint):
    linted = lint({f"examples/{n}.yaml": netplan("10.7.1.5/24") for n in ("vlan", "bond", "vrf")})

    assert (list(sizes(linted, "hosts").values()), faults(linted)) == ([1, 1, 1], [])


def test_steps_in_one_folder_are_not_mixed(lint):
    later = {"leaf01-step2.nv": switch("leaf01", 1, mtu=9000), "topology.dot": CABLES}
    linted = lint(fabric("{}-step1.nv") | later)

    assert (sizes(linted), faults(linted)) == ({".": 1, "*-step1.nv": 3}, [])


def test_partial_steps_are_not_put_together(lint):
    linted = lint(
        {
            "01-start/leaf01.nv": switch("leaf01", 1, mtu=1500),
            "02-spine/spine01.nv": switch("spine01", 1),
            "step3/leaf01.nv": "nv set interface swp1 link mtu 9000\n",
            "topology.dot": CABLES,
        }
    )

    assert (sizes(linted), faults(linted)) == ({"01-start": 1, "02-spine": 1, "step3": 1}, [])


def test_twins_in_two_forms_and_parts_are_one_switch(lint):
    twin = "- set:\n    system: {hostname: leaf01}\n    interface: {swp1-2: {link: {mtu: 9216}}}\n"
    part = "nv set interface swp3 link mtu 9000\n"
    files = {"cli/leaf01.nv": switch("leaf01", 0), "yaml/leaf01.yaml": twin, "qos/leaf01.nv": part}

    assert sizes(lint(files)) == {".": 1}


@pytest.mark.parametrize(
    "layout",
    ["{}.nv", "{}/startup.nv", "{}/etc/nvue.d/startup.nv", "{}/{}.nv", "{}/2025-03-01/config"],
)
@pytest.mark.parametrize(
    ("name", "number", "rule"),
    [("leaf02", 1, "ip-duplicate"), ("leaf01", 2, "system-duplicate-hostname")],
)
def test_a_fault_between_two_switches_of_one_layout_is_an_error(lint, layout, name, number, rule):
    layout = layout.replace("{}", "{0}")
    linted = lint({**fabric(layout), layout.format("leaf02"): switch(name, number)})

    assert [fault[:2] for fault in faults(linted)] == [(rule, "error")]
    assert [site.guessed_from for site in linted.sites] == [()]


@pytest.mark.parametrize(
    ("leaves", "spines", "leaf", "spine", "cables"),
    [
        ("leaves", "spines", "system message pre-login a", "system message pre-login a", None),
        ("dc1", "dc2", "system message pre-login a", "system message pre-login a", CABLES),
        ("dc1", "new-york", "interface swp1 description spine01", "interface swp3", None),
        ("a", "b", *(f"interface swp1 ip address 10.1.0.{n}/31" for n in (0, 1)), None),
        ("a", "b", "vrf default router bgp neighbor 10.0.0.1", "interface swp3", None),
    ],
)
def test_folders_that_are_tied_are_one_site(lint, leaves, spines, leaf, spine, cables):
    files = {
        f"{leaves}/leaf01.nv": switch("leaf01", 5, leaf),
        f"{leaves}/leaf02.nv": switch("leaf02", 2),
        f"{spines}/spine01.nv": switch("spine01", 1, spine),
        f"{spines}/spine02.nv": switch("spine02", 2),
    }
    linted = lint(files | ({"cabling/topology.dot": cables} if cables else {}))

    assert [(site.name, site.guessed_from) for site in linted.sites] == [(".", ())]
    assert "ip-duplicate" in [rule for rule, *_ in faults(linted)]


def test_folders_with_nothing_in_common_are_joined_by_a_guess(write):
    write({**fabric("east/{}.nv"), **fabric("west/{}.nv", "w-", 3)})
    (result,) = examine([Path()])

    assert set(result.site.parts.items()) == {
        *((name, "east") for name in NAMES),
        *((f"w-{name}", "west") for name in NAMES),
    }
    found = [(f.rule, f.severity) for f in result.findings if f.rule.startswith("ip-")]
    assert found == [("ip-duplicate", "warning")]
    assert "It is a guess that east and west are one network." in run("lint", ".").output


def test_each_lab_keeps_its_own_cable_list(lint):
    crossed = dot("leaf01:swp1 spine01:swp2", "leaf02:swp1 spine01:swp1")
    files = {**fabric("{}.nv"), **fabric("b/{}.nv", mtu=9000)}
    linted = lint({**files, "topology.dot": CABLES, "b/topology.dot": crossed})

    assert faults(linted) == []
    assert [[f for f in site.files if ".dot" in f] for site in linted.sites] == [
        ["topology.dot"],
        ["b/topology.dot"],
    ]


def test_a_finding_in_a_shared_file_is_reported_once(lint):
    broken = CABLES.replace("}", '"leaf01":"swp2" -- \n}')
    linted = lint({**fabric("a/{}.nv"), **fabric("b/{}.nv"), "topology.dot": broken})

    assert faults(linted) == [("cabling-syntax", "warning", "topology.dot")]


def test_given_cabling_goes_only_to_the_sites_that_it_is_about(lint, write):
    write({".cables/topology.dot": CABLES, "b/spine01.txt": ""})
    files = {**fabric("a/{}.nv"), **fabric("b/{}.nv", "w-")}
    linted = lint(files, cabling=[".cables/topology.dot"])

    assert (sizes(linted, "cables"), faults(linted)) == ({"a": 2, "b": 0}, [])


def test_a_failed_backup_is_of_its_own_day(lint):
    files = {**fabric("2025-03-01/{}.nv"), **fabric("2025-03-02/{}.nv"), "topology.dot": CABLES}
    linted = lint({**files, "2025-03-01/leaf02.nv": ""})

    assert faults(linted) == [("nvue-no-config", "error", "2025-03-01/leaf02.nv")]


@pytest.mark.parametrize(("target", "errors"), [("10.2.0.0/24", 0), ("nosuch", 1)])
def test_an_expectation_has_to_match_in_one_site(lint, write, target, errors):
    subnets = [f"interface swp{n} ip address 10.{n}.0.1/24" for n in (1, 2)]
    write({".expect.yaml": f"expect:\n  - {{from: 10.1.0.0/24, to: {target}, reach: true}}\n"})
    files = {"a/leaf01.nv": switch("leaf01", 1), "b/leaf01.nv": switch("leaf01", 1, *subnets)}
    linted = lint(files, expect=[".expect.yaml"])

    assert faults(linted) == [("expect-no-match", "error", ".expect.yaml")] * errors
    assert ".expect.yaml:2 (in a)" in " ".join(each.what for each in linted.skipped)


def test_hosts_go_to_each_site_that_they_fit(lint):
    def leaf(subnet):
        return switch("leaf01", 1, f"interface swp1 ip address 10.{subnet}.0.1/24")

    files = {"a/leaf01.nv": leaf(1), "b/leaf01.nv": leaf(1), "c/leaf01.nv": leaf(2)}
    hosts = {f"hosts/gpu0{n}.yaml": netplan(f"10.{n}.0.5/24") for n in (1, 2)}
    linted = lint(files | hosts)

    assert [[f for f in site.files if "gpu" in f] for site in linted.sites] == [
        ["hosts/gpu01.yaml"],
        ["hosts/gpu01.yaml"],
        ["hosts/gpu02.yaml"],
    ]


@pytest.mark.parametrize(
    ("one", "other", "sites"),
    [
        ("monday/host1", "tuesday/host1", 2),
        ("a/gpu01/etc/netplan/50-a.yaml", "b/gpu01/etc/netplan/60-b.yaml", 2),
        ("gpu01/etc/netplan/50-a.yaml", "gpu01/etc/netplan/50-a.yaml.bak", 2),
        ("host1.yaml", "host1-step2.yaml", 2),
        ("hosts/dns-server.yaml", "hosts/k8s-master-1.yaml", 1),
        ("alpha.yaml", "beta.yaml", 1),
        ("h1.yaml", "h2.yaml", 1),
        ("rack1.node1.yaml", "rack1.node2.yaml", 1),
        ("node1/etc/netplan/a.yaml", "storage-node1.yaml", 1),
        ("gpu1.east/etc/netplan/a.yaml", "gpu1.west/etc/netplan/a.yaml", 1),
    ],
)
def test_two_hosts_or_versions_are_never_merged(lint, one, other, sites):
    files = {name: netplan(f"10.7.{n}.5/24", f"10.7.{n}.1") for n, name in enumerate((one, other))}
    linted = lint(files)

    assert (len(linted.sites), sum(sizes(linted, "hosts").values())) == (sites, 2)
    assert faults(linted) == []


def test_one_hosts_files_in_folders_by_kind_stay_together(lint):
    script = "#!/bin/sh\nmlnx_qos -i eth1 --trust dscp --pfc 0,0,0,1,0,0,0,0\n"
    files = {"addresses/gpu01.yaml": netplan("10.7.1.5/24"), "tuning/gpu01.sh": script}
    linted = lint({**files, "nccl.conf": "NCCL_IB_TC=160\n"})

    assert sizes(linted, "hosts") == {".": 1}
    assert [rule for rule, *_ in faults(linted)] == ["pfc-traffic-unprotected"]


def test_the_steps_of_a_subnet_manager_are_no_failover_pair(lint):
    engines = {"step1": "ftree", "step2": "updn"}
    linted = lint({f"{k}/opensm.conf": f"routing_engine {v}\n" for k, v in engines.items()})

    assert sizes(linted, "subnets") == {"step1": 1, "step2": 1}


def test_the_order_of_paths_changes_nothing_and_each_file_is_parsed_once(write, monkeypatch):
    files = {**fabric("a/{}.nv"), **fabric("a/{}.bak", mtu=1500), **fabric("b/{}/config")}
    write(files := {**files, "topology.dot": CABLES, "b/leaf02/config": switch("leaf02", 1)})
    whole, parsed, read = fabricgen.lint("."), [], switches.read_nvue
    monkeypatch.setattr(switches, "read_nvue", lambda *own: parsed.append(own) or read(*own))

    for seed in range(3):
        assert fabricgen.lint(*random.Random(seed).sample([*files], len(files))) == whole
    assert len(parsed) == 3 * 9


def test_the_summary_and_the_machine_formats_give_the_sites(write):
    write({**fabric("a/{}.nv"), **fabric("b/{}.nv")})
    ending = ["Site a: 3 switches.", "Site b: 3 switches."]
    ending.append("Checked 6 switches in 2 sites: no findings.")

    for form in ("text", "github"):
        assert run("lint", ".", "--format", form).stdout.splitlines()[-3:] == ending
    assert "\n".join(ending) in run("lint", ".", "--format", "junit").stdout
    sites = json.loads(run("lint", ".", "--format", "json").stdout)["sites"]
    sarif = json.loads(run("lint", ".", "--format", "sarif").stdout)
    assert [site["files"] for site in sites] == [[*fabric(f"{at}/{{}}.nv")] for at in "ab"]
    assert sarif["runs"][0]["properties"]["sites"] == sites
    assert "Site" not in run("lint", "a").stdout


def test_a_command_for_one_site_lists_those_that_a_folder_holds(write):
    write({**fabric("a/{}.nv"), **fabric("b/{}.nv", mtu=9000)})
    result = run("routes", ".", "leaf01")

    assert result.exit_code == 2
    assert ". holds 2 sites: a and b; name one of them" in result.output


@pytest.mark.parametrize(
    ("one", "other", "mtu", "beside"),
    [
        ("a/{}.nv", "b/{}.nv", 9216, []),
        ("{}.nv", "{}.nv.bak", 9000, ["*.nv.bak"]),
        ("{}.nv", "trial/{}.nv", 9000, ["trial"]),
        ("now/{}.nv", "old/{}.nv", 9000, ["old"]),
    ],
)
def test_a_command_for_one_site_passes_over_copies(write, one, other, mtu, beside):
    write({**fabric(one), **fabric(other, mtu=mtu)})
    network = fabricgen.load(".")

    assert network.switches["leaf01"].config["interface"]["swp1"]["link"]["mtu"] == 9216
    assert [each.what for each in network.skipped if "another site" in each.reason] == beside
    assert run("routes", ".", "leaf01").stdout.count("another site or version") == len(beside)


@pytest.mark.parametrize(("one", "other"), [("01-rack", "02-rack"), ("module1", "module2")])
def test_folders_named_like_steps_with_other_switches_are_guessed_to_be_one(lint, one, other):
    linted = lint(fabric(one + "/{}.nv", "a-") | fabric(other + "/{}.nv", "b-", first=3))

    assert [site.guessed_from for site in linted.sites] == [(one, other)]
    assert [fault[:2] for fault in faults(linted)] == [("ip-duplicate", "warning")]
    assert f"{one} and {other} are one site" in linted.findings[0].message


def flat(*labs):
    return {f"{n}.nv": switch(n, at) for lab in labs for at, n in enumerate(lab.split(), 1)}


@pytest.mark.parametrize(
    "labs",
    [
        ("lab1-leaf01 lab1-leaf02 lab1-spine01", "lab2-leaf01 lab2-leaf02 lab2-spine01"),
        ("leaf01-east leaf02-east", "leaf01-west leaf02-west spine01-west"),
        ("leaf01-dc1 leaf02-dc1 spine01-dc1", "leaf01-dc2 leaf02-dc2 spine01-dc2"),
        ("leaf01 leaf02 spine01", "tor-a tor-b agg-a"),
    ],
)
def test_labs_in_one_folder_that_repeat_their_loopbacks_are_two_sites(lint, labs):
    linted = lint(flat(*labs))

    assert faults(linted) == []
    assert {site.files for site in linted.sites} == {tuple(sorted(flat(lab))) for lab in labs}


@pytest.mark.parametrize(
    ("files", "rule"),
    [
        (flat("leaf01 leaf02", "leaf03 leaf04"), "ip-duplicate"),
        (flat("leaf01 leaf02 spine01 spine02", "border01 border02"), "ip-duplicate"),
        (flat("a-leaf01 a-leaf02", "b-leaf01"), "ip-duplicate"),
        (
            flat("a-sw1 a-sw2", "b-sw1 b-sw2") | {"t.dot": dot("a-sw1:swp1 b-sw2:swp1")},
            "ip-duplicate",
        ),
        (
            flat("a-sw1 a-sw2", "b-sw1 b-sw2") | {"a-sw3.nv": switch("a-sw1", 7)},
            "system-duplicate-hostname",
        ),
    ],
)
def test_copied_switches_in_one_folder_stay_an_error(lint, files, rule):
    assert (rule, "error") in [fault[:2] for fault in faults(lint(files))]
