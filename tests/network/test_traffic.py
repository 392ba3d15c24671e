"""What hosts send, and which ports it meets."""

from dataclasses import replace

import pytest

from fabricgen.network.model import Network
from fabricgen.network.traffic import likely_cnp_dscp, likely_dscp, tos_variables
from fabricgen.values.qos import Setting
from tests.support.configs import lint_texts
from tests.support.workspace import spectrum_x

SMALL = "platform: SN4700; adaptive_routing: false; hosts_per_unit: 2; rails_per_leaf: 1"
LOSSLESS = "qos roce mode lossless"
HOST_PORT = "interface swp3 bridge domain br_default access 10"
MOVED = LOSSLESS, "qos pfc default-global switch-priority 4"


def planned(workspace, override, driver="doca"):
    rest = f"overrides: [{{{override}}}]"
    text = spectrum_x(SMALL, "gpu[1-4]", f"driver: {driver}", rest=rest, count=1)
    return Network(workspace.compile(text).site).traffic


def existing(**switches):
    """Each switch has the uplink swp1, unless its lines give it others."""

    def config(name, lines):
        uplink = "vrf default router bgp neighbor swp1 remote-as external"
        own = () if any("neighbor" in line for line in lines) else (uplink,)
        start = f"system hostname {name}", "interface swp1-3 link state up", HOST_PORT
        return "".join(f"nv set {line}\n" for line in (*start, *own, *lines))

    texts = {f"{name}.nv": config(name, lines) for name, lines in switches.items()}
    return Network(lint_texts(texts).site).traffic


def qos_of(*lines):
    return existing(leaf1=lines).site.switches["leaf1"].view.ports["swp1"].qos


@pytest.mark.parametrize(
    ("driver", "tos", "is_the_override"), [("doca", 106, False), ("inbox", 26, True)]
)
def test_only_the_inbox_driver_lets_nccl_choose_the_tos(workspace, driver, tos, is_the_override):
    traffic = planned(workspace, "match: gpu1, env: {NCCL_IB_TC: 26}", driver)

    (sender,) = (each for each in traffic.senders if each.names == ("gpu1",))

    assert (sender.tos, sender.dscp) == (tos, tos // 4)
    assert ("NCCL_IB_TC" in sender.tos_origin.position.text) == is_the_override


def test_hosts_that_send_alike_make_one_flow(workspace):
    traffic = planned(workspace, "match: gpu2, roce: {dscp: 24}")

    assert {flow.dscp: list(flow.hosts) for flow in traffic.data_flows} == {
        26: ["gpu1", "gpu3", "gpu4"],
        24: ["gpu2"],
    }
    assert {flow.dscp for flow in traffic.cnp_flows} == {48}


def test_a_flow_meets_the_ports_that_treat_it_as_asked(workspace):
    traffic = planned(workspace, "match: compute-spine-s00, roce: {mode: lossy}")

    hops = traffic.hops_where(traffic.data_flows, lambda at: not at.has_pfc)

    assert {(hop.device.name, at.priority) for _, hop, at in hops} == {("compute-spine-s00", 3)}


def test_the_usual_dscps_are_assumed_where_half_of_the_switches_suit_them():
    traffic = existing(leaf1=[LOSSLESS], leaf2=MOVED)

    flows = traffic.data_flows + traffic.cnp_flows
    assert [(flow.dscp, flow.sender) for flow in flows] == [(26, None), (48, None)]
    assert flows[0].lossless


def test_no_dscp_is_assumed_where_most_switches_pause_another():
    assert existing(leaf1=[LOSSLESS], leaf2=MOVED, leaf3=MOVED).data_flows == []


def test_an_assumed_flow_meets_only_switches_that_run_roce():
    traffic = existing(leaf1=[LOSSLESS], leaf2=[])

    hops = traffic.hops_where(traffic.data_flows, lambda at: True)

    assert {hop.device.name for _, hop, _ in hops} == {"leaf1"}


def test_a_host_with_no_files_sends_what_its_port_pauses():
    ports = qos_of(LOSSLESS), qos_of(*MOVED), qos_of("qos roce mode lossy")

    assert [likely_dscp([qos]) for qos in ports] == [26, 32, 26]


def test_a_host_with_no_files_sends_cnps_that_its_port_serves_first():
    mapping = "qos mapping default-global dscp"
    moved = qos_of(LOSSLESS, f"{mapping} 48 switch-priority 0", f"{mapping} 46 switch-priority 6")

    assert [likely_cnp_dscp([qos]) for qos in (qos_of(LOSSLESS), moved)] == [48, 46]


@pytest.mark.parametrize(("driver", "tos"), [("doca", 106), ("inbox", 0)])
def test_a_traffic_class_of_minus_one_is_unset(workspace, driver, tos):
    traffic = planned(workspace, "match: gpu1, env: {NCCL_IB_TC: -1, NCCL_IB_FIFO_TC: -1}", driver)

    (sender,) = (each for each in traffic.senders if each.names == ("gpu1",))

    assert sender.tos == tos
    assert list(tos_variables(sender.hosts[0])) == ["UCX_IB_TRAFFIC_CLASS"]


@pytest.mark.parametrize(
    ("script", "rules"),
    [
        ("echo 106 > /sys/class/infiniband/mlx5_0/tc/1/traffic_class", []),
        ("cma_roce_tos -d mlx5_0 -t 106", ["qos-nccl-unmarked"]),
        ("mlnx_qos -i eth0 --trust dscp --pfc 0,0,0,1,0,0,0,0", []),
    ],
)
def test_existing_files_lint_alike_with_minus_one_and_with_no_traffic_class(script, rules):
    def found(line):
        texts = {"gpu1/roce.sh": f"{script}\n", "gpu1/nccl.conf": f"NCCL_DEBUG=WARN\n{line}"}
        return [finding.rule for finding in lint_texts(texts).findings]

    assert found("NCCL_IB_TC=-1\n") == found("") == rules


def test_of_several_dscps_that_a_nic_remaps_each_has_its_own_line():
    qos = "mlnx_qos -i eth0"
    script = f"{qos} --trust dscp\n{qos} --dscp2prio set,40,3\n{qos} --dscp2prio set,41,3\n"

    (nic,) = Network(lint_texts({"gpu1/roce.sh": script}).site).traffic.lone_nics.values()

    assert [nic.origin(Setting.DSCP_MAP, dscp).position.line for dscp in (40, 41)] == [2, 3]


def test_a_host_with_no_files_suits_one_of_its_ports_if_it_cannot_suit_all():
    mapping = "qos mapping default-global dscp"
    moved = qos_of(*MOVED, f"{mapping} 48 switch-priority 0", f"{mapping} 46 switch-priority 6")

    assert likely_dscp([moved, qos_of("qos roce mode lossy")]) == 32
    assert likely_cnp_dscp([moved, qos_of(LOSSLESS)]) == 48


def test_an_assumed_flow_is_lossless_if_any_switch_is_and_is_never_blamed():
    (flow,) = existing(leaf1=[LOSSLESS], leaf2=["qos roce mode lossy"]).data_flows

    assert (flow.lossless, flow.origin.rank < 0) == (True, True)


def test_an_assumed_flow_passes_by_a_switch_that_ignores_its_dscp():
    traffic = existing(leaf1=[LOSSLESS], leaf2=[LOSSLESS, "qos mapping default-global trust l2"])

    hops = traffic.hops_where(traffic.data_flows, lambda at: True)

    assert {hop.device.name for _, hop, _ in hops} == {"leaf1"}


@pytest.mark.parametrize(
    ("options", "is_lossless", "met"),
    [
        ("--trust dscp --pfc 0,0,0,1,0,0,0,0", True, ["gpu1 eth0"]),
        ("--trust dscp --pfc 0,0,0,0,0,0,0,0", False, ["gpu1 eth0"]),
        ("--trust pcp", True, []),
    ],
)
def test_an_existing_hosts_flow_meets_its_own_nic_if_that_goes_by_dscp(options, is_lossless, met):
    script = f"mlnx_qos -i eth0 {options}\ncma_roce_tos -d mlx5_0 -t 106\n"
    traffic = Network(lint_texts({"gpu1/roce.sh": script}).site).traffic

    (flow,) = traffic.data_flows

    assert flow.lossless is is_lossless
    assert [str(hop) for _, hop, _ in traffic.hops_where([flow], lambda at: True)] == met


def test_nvidias_driver_sends_the_default_tos_if_nccl_asks_for_none():
    texts = {"gpu1/roce.sh": "cma_roce_tos -d mlx5_0 -t 106\n"}

    (sender,) = Network(lint_texts(texts).site).traffic.senders

    assert sender.tos == 106


def test_only_a_lossless_hosts_mode_is_blamed_for_its_flow(workspace):
    def blamed(fabric, host):
        rest = f"overrides: [{{match: gpu1, roce: {{mode: {host}}}}}]"
        text = spectrum_x(f"{SMALL}; roce: {{mode: {fabric}}}", "gpu[1-4]", rest=rest, count=1)
        flows = Network(workspace.compile(text).site).traffic.data_flows
        return [
            "match: gpu1" in flow.origin.position.text for flow in flows if "gpu1" in flow.hosts
        ]

    assert (blamed("lossy", "lossless"), blamed("lossless", "lossy")) == ([True], [False])


def test_an_assumed_flow_passes_by_a_switch_that_goes_by_dscp_with_no_roce():
    traffic = existing(leaf1=[LOSSLESS], leaf2=["qos mapping default-global trust l3"])

    hops = traffic.hops_where(traffic.data_flows, lambda at: True)

    assert {hop.device.name for _, hop, _ in hops} == {"leaf1"}


def test_the_inbox_driver_keeps_the_nics_tos_while_nccls_variables_are_not_known(workspace):
    sender, *_ = planned(workspace, "match: gpu1, env: {NCCL_IB_TC: 26}", "inbox").senders
    host = sender.hosts[0]
    host.setup = replace(host.setup, env=(), variable_files=())

    assert sender.tos == 106
