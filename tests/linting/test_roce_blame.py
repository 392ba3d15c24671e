"""One fault in existing configs is one finding, on the wrong device, with the right cure."""

import re

import pytest

from tests.support.programs import third_party
from tests.support.roce_site import LOSSLESS, Files, roce_site

SITES = {
    "whole": roce_site(),
    "no hosts": roce_site(has_hosts=False),
    "no cables": roce_site(has_cables=False),
    "configs alone": roce_site(spines=3, has_cables=False, has_hosts=False),
    "two leaves": roce_site(leaves=2, spines=1, hosts=1),
    "two switches": roce_site(leaves=1, spines=1, has_hosts=False),
    "one switch": roce_site(leaves=1, spines=0, hosts=3),
    "one host": roce_site(leaves=1, spines=0, hosts=1),
}
QUICK = "two leaves", "two switches", "one switch"
TURN_ON = f"turn RoCE on: add `nv set {LOSSLESS}`"
QOS = "nv set qos {} default-global {}\n".format
END = f"{LOSSLESS}\n"

# The text, what it becomes, and what the hint has to ask for.
SWITCH_FAULTS = {
    "no RoCE": (f"nv set {END}", "", TURN_ON),
    "lossy": (LOSSLESS, "qos roce mode lossy", "RoCE lossless|like the others"),
    "priority": (END, END + QOS("pfc", "switch-priority 4"), "priority 3|with PFC here"),
    "trust": (END, END + QOS("mapping", "trust l2"), "both ends DSCP trust|trust l3"),
    "map": (END, END + QOS("mapping", "dscp 26 switch-priority 0"), "priority 3|the others|PFC"),
    "one way": (END, END + QOS("pfc", "rx disable"), "enable both"),
    "ECN": (END, END + QOS("congestion-control", "traffic-class 3 ecn disable"), "enable ECN"),
    "CNP": (END, END + QOS("egress-scheduler", "traffic-class 6 mode dwrr"), "strict"),
    "weight": (END, END + QOS("egress-scheduler", "traffic-class 3 bw-percent 0"), "bw-percent"),
    "MTU": ("swp1 link mtu 9216", "swp1 link mtu 1500", "9216|9000"),
}
HOST_FAULTS = {
    "lossy": ("0,0,0,1,0", "0,0,0,0,0", "RoCE lossless"),
    "priority": ("0,0,0,1,0", "0,0,0,0,1", "priority 3"),
    "trust": ("--trust dscp", "--trust pcp", "both ends DSCP trust"),
    "map": ("--trust dscp", "--trust dscp\nmlnx_qos -i ens1np0 --dscp2prio set,26,4", "priority 3"),
    "ToS": ("echo 106", "echo 26", "DSCP that is paused"),
    "small MTU": ("mtu: 9000", "mtu: 1500", "9000|4192"),
    "large MTU": ("mtu: 9000", "mtu: 9600", "9216"),
}
# Nothing in these sites says what is right.
UNKNOWABLE = {("two switches", "leaf1", "no RoCE"), ("two switches", "leaf1", "MTU")}


def assert_blames(site, device, old, new, cure):
    (finding,) = site.replacing(f"^{device}[./]", old, new).findings()

    assert finding.position.file.startswith(device)
    assert re.search(cure, finding.hint)


@pytest.mark.parametrize("site", SITES)
def test_the_sites_are_clean(site):
    assert SITES[site].findings() == []


@pytest.mark.parametrize(
    ("site", "device", "fault"),
    [
        pytest.param(site, device, fault, marks=() if site in QUICK else pytest.mark.slow)
        for site in SITES
        for device in ("leaf1", "spine1")
        for fault in SWITCH_FAULTS
        if f"{device}.nv" in SITES[site] and (site, device, fault) not in UNKNOWABLE
    ],
)
def test_a_wrong_switch(site, device, fault):
    assert_blames(SITES[site], device, *SWITCH_FAULTS[fault])


@pytest.mark.parametrize("fault", HOST_FAULTS)
@pytest.mark.parametrize("site", [site for site in SITES if "gpu11/roce.sh" in SITES[site]])
def test_a_wrong_host(site, fault):
    assert_blames(SITES[site], "gpu11", *HOST_FAULTS[fault])


@pytest.mark.parametrize("has_cables", [True, False])
@pytest.mark.parametrize(
    "lacking", ["leaf1 leaf2", "spine1 spine2", "leaf1 leaf2 leaf3 spine1 spine2"]
)
def test_each_switch_that_lacks_roce_is_told_to_turn_it_on(lacking, has_cables):
    site = roce_site(has_cables=has_cables).without_roce(lacking.replace(" ", "|"))

    findings = site.findings()

    assert sorted(each.position.file for each in findings) == [f"{n}.nv" for n in lacking.split()]
    assert {each.hint for each in findings} == {TURN_ON}
    assert not has_cables or {each.severity for each in findings} == {"error"}


def test_lossy_hosts_are_cured_by_lossy_roce_on_their_switch():
    lossy = SITES["one switch"].replacing("roce.sh", "0,0,0,1,0", "0,0,0,0,0")
    site = lossy.replacing("roce.sh", "trust dscp", "trust pcp").without_roce("leaf1")

    (finding,) = site.findings()

    assert (finding.severity, finding.position.file) == ("warning", "leaf1.nv")
    assert site.adding("leaf1", re.search("`nv set (.*)`", finding.hint)[1]).findings() == []


def test_a_line_that_turns_roce_off_is_the_one_to_remove():
    (finding,) = SITES["whole"].adding("leaf1", "qos roce state disabled").findings()

    assert "disabled" in finding.position.text
    assert finding.hint.startswith("turn RoCE on: remove what turns it off")


def test_a_leaf_that_has_the_subnet_of_uncabled_hosts_lacks_roce():
    site = SITES["one switch"].replacing("netplan", "/31", "/24").without_roce("leaf1")
    site = site.replacing("leaf1", "swp1 ipv4 address 10.1.1.3/31", "swp1 ipv4 address 10.1.1.3/24")
    site = site.replacing("leaf1", "ipv4 address 10.1.1.5/31", "link state up")
    site = site.replacing("leaf1", "ipv4 address 10.1.1.7/31", "link state up")

    assert [f.hint for f in site.findings() if f.rule.startswith("pfc-")] == [TURN_ON]


@pytest.mark.parametrize(
    ("line", "severities"),
    [
        ("nv set qos roce mode $MODE", []),
        ("net add bgp bestpath as-path multipath-relax", ["error"]),
        ("nv set qos pfc-watchdog robustness $COUNT", ["error"]),
    ],
)
def test_only_an_unread_line_about_roce_excuses_its_absence(line, severities):
    site = SITES["two leaves"].replacing("leaf1", f"nv set {LOSSLESS}", line)

    assert [each[0] for each in site.verdicts() if each[1] == "pfc-mode-mismatch"] == severities


def test_roce_in_nclus_words_leaves_the_switch_without_it():
    site = SITES["two leaves"].replacing("leaf1", f"nv set {LOSSLESS}", "net add roce lossless")

    assert TURN_ON in [each.hint for each in site.findings()]


@pytest.mark.parametrize("case", ["switch-lacks-roce", "nobody-runs-roce"])
def test_the_hints_of_a_reported_case_cure_it(case):
    folder = third_party(f"cases/lint/{case}")
    paths = (path for path in folder.rglob("*") if path.is_file())
    site = Files({str(path.relative_to(folder)): path.read_text() for path in paths})

    def of_qos(files):
        return [f for f in files.findings() if f.rule.startswith(("pfc-", "ecn-", "qos-"))]

    found = of_qos(site)
    assert sorted(f.position.file for f in found) == sorted(n for n in site if n.endswith(".nv"))
    for each in found:
        site = site.adding(each.position.file, re.search("`nv set (.*)`", each.hint)[1])
    assert of_qos(site) == []
