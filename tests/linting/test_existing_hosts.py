"""Rendered host files, read back: clean as they stand, and each fault in them found."""

import random
import re
from dataclasses import replace

import pytest

from fabricgen.host.effective import nic_qos
from fabricgen.inputs.files import FileSource
from fabricgen.linting.linter import Linter
from fabricgen.linting.policy import Policy
from fabricgen.network.model import Network
from fabricgen.read import hosts
from fabricgen.read.source import SiteReading
from fabricgen.stages.compiling import compile_intent
from fabricgen.stages.discovery import discover
from fabricgen.stages.examining import read_configs
from tests.support.workspace import ROOT, Workspace, slow_but, spectrum_x

RENDERED = sorted(folder.name for folder in (ROOT / "rendered").iterdir())


def small(group="", rest="", fabric=""):
    fabric = f"hosts_per_unit: 4; max_hosts: 4; {fabric}"
    return spectrum_x(fabric, "gpu[1-3]", group, rest, count=2)


def sources_in(folder):
    (site,) = discover([folder], FileSource()).sites
    sources = site.sources
    # Each switch is there in two forms, and one is enough.
    return [
        each for each in sources if not re.search(r"(switches|breakouts)/.*yaml", str(each.path))
    ]


def network_of(host):
    return {
        i.name: (i.mtu, i.address, i.bond, i.parent, i.vlan, i.table, {r[:2] for r in i.routes})
        for i in host.interfaces
    }


def roce_of(host):
    nics = ((nic, nic.roce, nic_qos(nic.roce)) for nic in host.setup.nics if nic.roce)
    return {
        nic.netdev: (
            (nic.fabric, nic.carries_nccl, roce.tos, roce.cnp_dscp, roce.reacting_priorities),
            (roce.adaptive_routing, roce.packet_gap, qos.pfc, qos.dscp_map, qos.cable_length),
            roce.parameters,
        )
        for nic, roce, qos in nics
    }


@pytest.mark.parametrize("name", slow_but(RENDERED, "evpn-vxlan", "infiniband"))
def test_a_rendered_folder_is_clean_and_has_the_hosts_of_its_intent(name):
    built = compile_intent(ROOT / "intent" / f"{name}.yaml").site.hosts

    compiled = read_configs(sources_in(ROOT / "rendered" / name))

    assert compiled.findings == []
    read = compiled.site.hosts
    unmatched = {
        each.what.rpartition("/")[2] for each in compiled.skipped if "groups/" in each.what
    }
    assert read.keys() - unmatched == {n for n in built if built[n].group not in unmatched}
    for host in (read[name] for name in read.keys() - unmatched):
        assert network_of(host) == network_of(built[host.name])
        assert roce_of(host) == roce_of(built[host.name])
        assert dict(host.setup.env) == dict(built[host.name].setup.env)


@pytest.mark.parametrize(
    ("group", "setting", "rule"),
    [
        ("", "mtu: 4000", "mtu-rdma-mismatch"),
        ("", "roce: {mode: lossy}", "pfc-mode-mismatch"),
        ("driver: inbox", "roce: {priority: 4, dscp: 34}", "pfc-priority-mismatch"),
        ("", "roce: {congestion_control: none}", "ecn-nic-ignores-marks"),
        ("", "roce: {congestion_control: dcqcn}", "ecn-algorithm-mismatch"),
        ("", "env: {NCCL_IB_TC: 26}", "qos-tos-conflict"),
        ("driver: inbox", "env: {NCCL_IB_TC: null}", "pfc-traffic-unprotected"),
        ("", "env: {NCCL_IB_ADAPTIVE_ROUTING: null}", "ar-nccl-off"),
        ("", "env: {NCCL_IB_GID_INDEX: 1}", "host-roce-not-routable"),
        ("", "env: {NCCL_IB_HCA: '=roce_rail0,mlx5_9'}", "host-hca-missing"),
    ],
)
@pytest.mark.slow
def test_a_fault_from_an_override_is_found_by_the_same_rule(workspace, group, setting, rule):
    intent = small(group, f"overrides: [{{match: gpu2, {setting}}}]")
    assert {finding.rule for finding in workspace.findings(intent)} == {rule}

    out = workspace.render(f'{intent}\nlint: {{waivers: [{{rule: "*", reason: A test}}]}}')

    findings = [f for f in read_configs(sources_in(out)).findings if f.rule == rule]
    assert findings
    assert all("/hosts/gpu2/" in finding.position.file for finding in findings)


# A file's name, a pattern whose group is replaced, with what, and the rule that has to find it.
FAULTS = {
    "network_config: netplan": [
        ("tuning", r"packet_gap eth_\S+ (25)", "33", "host-packet-gap"),
        ("firmware", r"LINK_TYPE_P1=(2)", "1", "host-link-type"),
        ("firmware", r"ROCE_ADAPTIVE_ROUTING_EN=(1)", "0", "ar-nic-partial"),
        ("firmware", r"LEGACY_DCQCN=(0)", "1", "ecn-programmable-idle"),
        ("firmware", r"PRIO_MASK_P1=(255)", "0", "ecn-nic-ignores-marks"),
        ("nccl.conf", r"ADAPTIVE_ROUTING=(1)", "0", "ar-nccl-off"),
        ("nccl.conf", r"(roce_rail1)", "roce_rail7", "host-hca-missing"),
        ("environment.d", r"TRAFFIC_CLASS='(106)", "162", "qos-tos-conflict"),
        ("netplan", r"mtu: (\d+)", "1500", "mtu-rdma-mismatch"),
        ("netplan", r"mtu: (\d+)", "8000", "mtu-host-mismatch"),
        ("netplan", r"mtu: (\d+)", "9600", "mtu-link-mismatch"),
        ("netplan", r"via: (172)", "173", "host-gateway-off-link"),
        ("netplan", r"addresses: \[(172)", "173", "host-gateway-off-link"),
        ("nics", r"--trust=(dscp)", "pcp", "pfc-trust-mismatch"),
        ("nics", r"--pfc=0,0,0,(1,0)", "0,1", "pfc-priority-mismatch"),
        ("nics", r"--pfc=0,0,0,(1)", "0", "pfc-mode-mismatch"),
        ("nics", r"--pfc=(0,)", "", "host-invalid-setting"),
        ("nics", r"set,26,(3)", "4", "pfc-dscp-map-mismatch"),
        ("nics", r"-A \S+ rx (off)", "on", "pfc-with-link-pause"),
        ("nics", r"traffic_class\" (106)", "26", "pfc-traffic-unprotected"),
        ("nics", r"-t (106)", "162", "qos-tos-conflict"),
        ("nics", r"-m (2)", "1", "host-roce-not-routable"),
        ("nics", r"cnp_dscp\" (48)", "4", "ecn-cnp-not-strict"),
        ("nics", r"cnp_dscp\" (48)", "26", "ecn-cnp-paused"),
        ("tuning", r"rp/enable/\$priority\" (1)", "0", "ecn-nic-ignores-marks"),
        ("nics", r"--set .*forced_en=0x(1)", "0", "ar-partial"),
        ("nccl.conf", r"TC=(106)", "26", "qos-tos-conflict"),
    ],
    "network_config: networkd; driver: inbox": [
        (".network", r"MTUBytes=(\d+)", "4000", "mtu-rdma-mismatch"),
        (".network", r"Gateway=(172)", "173", "host-gateway-off-link"),
        ("nics", r"all:off (3):on", "4", "pfc-priority-mismatch"),
        ("nics", r"replace .* 26:(3)", "4", "pfc-dscp-map-mismatch"),
        ("nics", r"mode\" \"(RoCE v2)", "IB/RoCE v1", "host-roce-not-routable"),
        ("nics", r"np_cnp_dscp\" (48)", "4", "ecn-cnp-not-strict"),
        ("nccl.conf", r"TC=(106)", "26", "pfc-traffic-unprotected"),
    ],
    "evpn-vxlan": [
        ("netplan", r"id: (\d+)", "999", "host-gateway-missing"),
        ("netplan", r"via: \d+\.\d+\.\d+\.(1)\b", "9", "host-gateway-missing"),
    ],
    "network_config: networkmanager": [
        (".nmconnection", r"mtu=(\d+)", "8000", "mtu-host-mismatch"),
        (".nmconnection", r"route\d=[\d./]+,(172)", "173", "host-gateway-off-link"),
    ],
}


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    def folder(group):
        if (ROOT / "rendered" / group).is_dir():
            return ROOT / "rendered" / group
        return Workspace(tmp_path_factory.mktemp("site")).render(small(group))

    sources = {group: sources_in(folder(group)) for group in FAULTS}
    return {
        group: (read_configs(every).site, list(filter(hosts.recognises, every)))
        for group, every in sources.items()
    }


def findings_with(site, host_files):
    """As `lint` gives them, without reading the switches again."""
    reading = SiteReading(site=replace(site, hosts={}))
    hosts.read(host_files, reading)
    return [*Linter(Policy([])).lint(Network(reading.site)), *reading.report.findings]


@pytest.mark.parametrize(
    ("group", "file", "pattern", "new", "rule"),
    [(group, *fault) for group, faults in FAULTS.items() for fault in faults],
)
@pytest.mark.slow
def test_a_planted_fault_is_found_at_its_line(rendered, group, file, pattern, new, rule):
    site, sources = rendered[group]
    files = [each for each in sources if re.search(rf"/host.*/(etc|usr)/.*{file}", str(each.path))]
    places = [(each, found) for each in files for found in re.finditer(pattern, each.text)]
    source, place = random.Random(pattern + new).choice(places)
    text = source.text[: place.start(1)] + new + source.text[place.end(1) :]

    edited = [replace(each, text=text) if each is source else each for each in sources]

    line = text.count("\n", 0, place.start(1)) + 1
    assert [(f.rule, f.position.file, f.position.line) for f in findings_with(site, edited)] == [
        (rule, str(source.path), line)
    ]


@pytest.mark.parametrize(
    ("file", "lines", "rule"),
    [
        ("gpu2/etc/netplan", r" +mtu: .*\n", "mtu-host-unset"),
        ("gpu2/etc/netplan", r".*metric: 100.*\n.*table: 100.*\n", "host-rail-route-missing"),
        (".service", r"ExecStartPre=.*", "host-qos-not-persistent"),
        ("eth_rail1.service", r"WantedBy=.*", "host-qos-not-persistent"),
        (".service", r"ExecStart=.*", "ecn-programmable-idle"),
    ],
)
def test_a_line_that_is_left_out_is_missed(rendered, file, lines, rule):
    site, sources = rendered["network_config: netplan"]

    edited = [
        replace(each, text=re.sub(lines, "", each.text)) if file in str(each.path) else each
        for each in sources
    ]

    assert {finding.rule for finding in findings_with(site, edited)} == {rule}


@pytest.mark.slow
def test_the_scripts_of_32_planes_are_followed_to_their_end(workspace):
    fabric = "planes: 4; hosts_per_unit: 4; max_hosts: 4; nic_profile: RA2.1"
    intent = spectrum_x(fabric, "gpu1", nic="connectx-8", speed="800G")
    read = read_configs(sources_in(workspace.render(intent)))

    assert read.findings == []
    assert roce_of(read.site.hosts["gpu1"]) == roce_of(workspace.compile(intent).site.hosts["gpu1"])


def test_the_planes_of_a_nic_are_not_taken_for_rails(workspace):
    fabric = "planes: 2; hosts_per_unit: 4; max_hosts: 4"
    intent = spectrum_x(fabric, "gpu[1-2]", count=1, nic="connectx-8", speed="800G")

    assert read_configs(sources_in(workspace.render(intent))).findings == []
