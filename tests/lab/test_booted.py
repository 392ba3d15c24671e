"""The lab itself, as a user runs it. These take minutes, and are `make lab`'s."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from hashlib import sha256
from pathlib import Path
from xml.etree import ElementTree

import pytest

from fabricgen.lab.options import Options
from fabricgen.lab.runner import Part, run_fabrics
from fabricgen.lab.shipped import Shipped
from fabricgen.network.model import Network
from fabricgen.stages.booting import shipped_files
from tests.support.programs import program, succeed
from tests.support.subnets import existing
from tests.support.workspace import ROOT, edited, example, spectrum_x

pytestmark = pytest.mark.lab

COMMAND = [sys.executable, "-m", "fabricgen", "lab"]
SMALLEST = ("--max-switches", "1")
SHORT_WAIT = ("--patience", "40")
AT_REST = {"settings", "boot", "sessions", "ecmp", "reach", "routes"}
LOSSES = {"spine-loss", "uplink-loss"}
ISOLATION = {"isolation-routes", "isolation-packets"}
SUBNET = {"subnet", "routing-engine", "pkeys", "service-levels", "isolation", "lanes"}
TENANTS = (
    'tenants:\n  red: {id: 1, hosts: "gpu[001-002]"}\n  blue: {id: 2, hosts: "gpu[003-004]"}\n'
)


class Run:
    def __init__(self, workspace, text, *options):
        workspace.intent.write_text(text)
        command = [*COMMAND, workspace.intent, "--format", "json", *options]
        done = subprocess.run(command, capture_output=True, text=True)
        print(done.stderr)
        document = json.loads(done.stdout)
        self.checks = document["checks"]
        self.notes = {note["topic"]: note["message"] for note in document["notes"]}
        assert done.returncode == int(bool(self.named("failed")))

    def named(self, status):
        return {each["check"] for each in self.checks if each["status"] == status}

    def passes(self, checks):
        return {(each["check"], each["status"]) for each in self.checks} == {
            (check, "passed") for check in checks
        }

    def said(self, check):
        """What it claims, and its problems."""
        found = (each for each in self.checks if each["check"] == check)
        return "\n".join(line for each in found for line in (each["message"], *each["problems"]))


def broken(text, overrides, *rules):
    """The intent with overrides that lint refuses, and with those findings waived."""
    waivers = [{"rule": rule, "reason": "for the lab to find"} for rule in rules]
    return f"{text}\noverrides: {json.dumps(overrides)}\nlint: {json.dumps({'waivers': waivers})}\n"


def bgp(settings, vrf="default"):
    return {"vrf": {vrf: {"router": {"bgp": settings}}}}


def link(port, **settings):
    return {"interface": {port: {"link": settings}}}


NO_EVPN = {"address-family": {"l2vpn-evpn": {"enable": "off"}}}
# All is well until something is lost: leaf01 has EVPN on one uplink, and web01 has one leg.
NO_SPARES = broken(
    example("evpn-vxlan"),
    [
        {"match": "spine02", "nvue": bgp({"peer-group": {"fabric": NO_EVPN}})},
        {"match": "leaf01", "nvue": bgp({"neighbor": {"swp57": NO_EVPN}})},
        {"match": "leaf02", "nvue": link("swp1", state={"up": None, "down": {}})},
    ],
    "bgp-family-mismatch",
    "port-down",
)
PEER = """\
        peers:
          - {leaf: leaf03, port: swp47, speed: 25G, tenant: shop, address: 198.51.100.1/31,
             neighbor: 198.51.100.0, remote_asn: 64999, import: [172.16.0.0/12]}

tenants:"""
LEAK = {"route-import": {"from-vrf": {"enable": "on", "list": {"ops": {}}}}}
MUTE = {"route-export": {"to-evpn": {"enable": "off"}}}
ACL = {"acl": {"drop-all": {"type": "ipv4", "rule": {"10": {"action": {"deny": {}}}}}}}
LEAKY = broken(
    edited(example("evpn-vxlan"), "\ntenants:", PEER),
    [
        {"match": "leaf03", "nvue": bgp({"address-family": {"ipv4-unicast": LEAK | MUTE}}, "shop")},
        {"match": "spine01", "nvue": ACL},
    ],
    "evpn-tenants-joined",
)
NARROW = {"address-family": {"ipv4-unicast": {"multipaths": {"ebgp": 1}}}}
MISROUTED = broken(
    spectrum_x(hosts="gpu[001-002]", fabric="max_hosts: 32"),
    [
        {"match": "compute-spine-s01", "nvue": bgp({"neighbor": {"swp1s0": {"remote-as": 65000}}})},
        {"match": "compute-leaf-su00-r0", "nvue": bgp(NARROW)},
    ],
    "bgp-asn-mismatch",
    "bgp-multipath-narrow",
)
CHOKED = broken(
    spectrum_x(hosts="gpu[001-002]", fabric="max_hosts: 32"),
    [{"match": "compute-spine-s01", "ports": "swp1s0", "mtu": 4200}],
    "mtu-link-mismatch",
)
ONE_PKEY = broken(
    edited(example("infiniband"), "pkey: 0x0b1e", "pkey: 0x0001"), [], "ib-duplicate-pkey"
)

# The slowest come first, so that two workers end together.


def test_evpn_with_route_reflectors_mlag_and_border_peers(workspace):
    run = Run(workspace, example("evpn-border"))

    assert run.passes({*AT_REST, *LOSSES, "border", "leaf-loss", "isolation-routes"})
    assert "28 OSPF, 29 BFD and 18 BGP neighbors" in run.said("sessions")
    assert "the routers outside: 12 pairs" in run.said("reach")
    assert "handed to leaf2" in run.said("leaf-loss")
    assert "standing by: leaf2 and border2" in run.notes["mlag"]


def test_a_fabric_whose_spares_do_not_work_fails_each_loss(workspace):
    run = Run(workspace, NO_SPARES, *SHORT_WAIT)

    assert run.named("failed") == {*LOSSES, "leaf-loss"}
    assert "0 of 36 flows" in run.said("spine-loss")
    assert "web01 bond0" in run.said("leaf-loss")


def test_a_leak_a_mute_border_and_an_acl_each_fail_their_check(workspace):
    run = Run(workspace, LEAKY, *SHORT_WAIT)

    assert run.named("failed") == {*ISOLATION, "settings", "border", "reach"}
    assert "not modelled: acl drop-all" in run.said("settings")
    assert "leaf01 lacks 172.16.0.0/12 in shop" in run.said("border")
    assert "leaf03 has a route to 10.2.30.0/24, of ops, in shop" in run.said("isolation-routes")
    assert re.search(r"\(10\.1\.20\.\d+\) reaches .* \(10\.2\.30\.", run.said("isolation-packets"))
    assert run.named("skipped") == {*LOSSES, "leaf-loss"}


def test_evpn_with_ebgp_and_multihoming(workspace):
    run = Run(workspace, example("evpn-vxlan"))

    assert run.passes({*AT_REST, *LOSSES, *ISOLATION, "leaf-loss"})
    assert "within a network: 8 pairs" in run.said("reach")
    assert "between networks: 6 pairs" in run.said("reach")
    assert "the loss of leaf01" in run.said("leaf-loss")


def test_spectrum_x_with_tenants(workspace):
    run = Run(
        workspace, spectrum_x(hosts="gpu[001-004]", fabric="max_hosts: 32", rest=TENANTS), *SMALLEST
    )

    assert run.passes({*AT_REST, *LOSSES, *ISOLATION})
    assert "across rails" in run.said("reach")


def test_spectrum_x_in_three_tiers(workspace):
    shape = "tiers: 3; units_per_pod: 2; max_hosts: 256"
    run = Run(workspace, spectrum_x(shape, hosts="gpu[001-065]"), *SMALLEST)

    assert run.passes({*AT_REST, *LOSSES, "core-loss"})
    for relation in ("on the same rail", "across rails", "across units", "across pods"):
        assert relation in run.said("reach")
    assert "leaves out" in run.notes["slice"]


def test_spectrum_x_in_two_tiers(workspace):
    text = spectrum_x("bfd: true; weighted_ecmp: true; max_hosts: 64", hosts="gpu[001-034]")
    run = Run(workspace, text, "--max-switches", "9")

    assert run.passes({*AT_REST, *LOSSES})
    assert "across units" in run.said("reach")
    assert "network namespaces" in run.notes["lab"]
    assert "PFC, ECN marking, adaptive routing" in run.notes["not-shown"]


def test_a_wrong_asn_fails_the_sessions_and_one_path_fails_ecmp(workspace):
    run = Run(workspace, MISROUTED, *SMALLEST, *SHORT_WAIT)

    assert {"sessions", "ecmp"} <= run.named("failed")
    assert "compute-spine-s01: BGP with swp1s0 is" in run.said("sessions")
    assert "compute-leaf-su00-r0 has 1 path to 172.18.0.2" in run.said("ecmp")


def test_one_small_mtu_among_the_uplinks_loses_some_flows(workspace):
    run = Run(workspace, CHOKED, *SMALLEST, *SHORT_WAIT)

    assert run.named("failed") == {"reach"}
    assert re.search(r": [1-9]\d* of 36 flows of 9000 bytes", run.said("reach"))


def test_infiniband(workspace):
    run = Run(workspace, example("infiniband"))

    assert run.passes(SUBNET)
    assert run.said("routing-engine") == "ftree routes it"


def test_a_slice_of_infiniband_under_nvidias_manager(workspace):
    text = edited(example("infiniband"), "software: opensm", "software: nvidia")
    run = Run(workspace, edited(text, "mtu: 4096", "adaptive_routing: true"), *SMALLEST)

    assert run.passes(SUBNET)
    assert "NVIDIA's subnet manager" in run.notes["stand-ins"]


def test_infiniband_as_found_under_ufm_in_junit(workspace):
    existing(workspace)
    text = edited(example("infiniband-existing"), "      keys:", "      software: ufm\n      keys:")
    workspace.intent.write_text(text)
    done = succeed(*COMMAND, workspace.intent, "--format", "junit")

    cases = ElementTree.fromstring(done.stdout).findall("*/testcase")
    assert {case.get("name").partition(":")[0] for case in cases} == SUBNET
    assert "ok   compute pkeys: 11 ports" in done.stderr


def test_tenants_with_one_pkey_are_not_isolated(workspace):
    run = Run(workspace, ONE_PKEY, *SMALLEST)

    assert run.named("failed") == {"isolation"}
    assert re.search("dgx01 rail 0 reaches dgx0[34]", run.said("isolation"))


@pytest.mark.parametrize(
    ("template", "old", "new", "failed"),
    [
        ("partitions.conf", "\n", "\n;\n", {"subnet", "pkeys", "isolation", "service-levels"}),
        ("partitions.conf", "indx0, ", "", {"pkeys"}),
        ("qos-policy.conf", "sl: 1", "sl: 3", {"service-levels"}),
        ("opensm.conf", "ftree,updn", "lash2,updn", {"subnet"}),
        ("opensm.conf", "ftree,updn", "lash2", {"subnet", "routing-engine"}),
        ("opensm.conf", "qos_sl2vl 0,1,2", "qos_sl2vl 0,2,1", {"lanes"}),
    ],
)
def test_damaged_opensm_files_fail_their_check(workspace, template, old, new, failed):
    """No override reaches these files, so they are damaged on their way to the lab."""
    site = workspace.site(example("infiniband"))
    texts = shipped_files(Network(site)).below("opensm/")
    for path in (path for path in texts if path.endswith(template)):
        whole, texts[path] = texts[path], texts[path].replace(old, new)
        # The installer would refuse them, unless render itself had made the mistake.
        before, after = (sha256(text.encode()).hexdigest() for text in (whole, texts[path]))
        texts["opensm/compute/install.sh"] = texts["opensm/compute/install.sh"].replace(
            before, after
        )
    shipped = Shipped({path: partial(str, text) for path, text in texts.items()}, None)
    outcomes = run_fabrics(
        {"compute": Part(site, Network(site).topology, None)}, shipped, Options(max_switches=1)
    )

    assert {outcome.check for _, outcome in outcomes if outcome.problems} == failed


def descendants(pid):
    files = Path(f"/proc/{pid}/task").glob("*/children")
    with suppress(FileNotFoundError, ProcessLookupError):
        children = [int(child) for file in files for child in file.read_text().split()]
        return [*children, *(each for child in children for each in descendants(child))]
    return []


def is_alive(pid):
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] not in "ZX"
    return False


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=lambda stop: stop.name)
@pytest.mark.parametrize("name", ["spectrum-x", "evpn-vxlan", "infiniband"])
def test_nothing_outlives_an_interrupted_lab(name, stop, tmp_path):
    def network():
        return succeed(program("ip", "iproute2"), "-o", "link").stdout, [
            *Path("/run").glob("netns/*")
        ]

    before, expected = network(), 2 if name == "infiniband" else 10
    command = [*COMMAND, ROOT / f"intent/{name}.yaml", *SMALLEST * (name == "spectrum-x")]
    # A job in the background would hand down that SIGINT is ignored.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, env={**os.environ, "TMPDIR": str(tmp_path)}, preexec_fn=heed
    ) as lab:
        try:
            wait_until(lambda: len(descendants(lab.pid)) >= expected)
            started = descendants(lab.pid)
            assert network() == before
        finally:
            lab.send_signal(stop)

    if stop == signal.SIGKILL:
        wait_until(lambda: not any(map(is_alive, started)))
    else:
        assert (lab.returncode, [*filter(is_alive, started)], [*tmp_path.iterdir()]) == (1, [], [])
    assert network() == before


def test_the_manual_shows_a_real_run():
    page = (ROOT / "docs/lab.md").read_text()
    arguments = re.search(r"(?m)^fabricgen lab (.*)", page)[1].split()
    printed = succeed(*COMMAND, *arguments, cwd=ROOT).stdout

    assert "```text\n" + re.sub(r"(?m)^note .*\n", "", printed) + "```" in page
