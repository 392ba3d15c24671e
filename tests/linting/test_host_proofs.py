"""A host's files give an error only for what they prove, and a warning names its guess."""

import pytest

from tests.support.configs import lint_texts

PFC3, PFC4 = "0,0,0,1,0,0,0,0", "0,0,0,0,1,0,0,0"
QOS = f"mlnx_qos -i eth0 --trust dscp --pfc {PFC3}\n"
TOS = "cma_roce_tos -d mlx5_0 -t 162\n"
DEVICES = {"devices.txt": "mlx5_0 port 1 ==> eth0 (Up)\n"}
LEAF = "nv set system hostname leaf1\nnv set interface swp1 ip address 10.0.0.1/31\n"


def netplan(settings, more=""):
    return f"network: {{{more}ethernets: {{eth0: {{mtu: 9000, {settings}}}}}}}"


def findings(files):
    texts = {(n if n.endswith(".nv") else f"gpu01/{n}"): text for n, text in files.items()}
    return lint_texts(texts).findings


CABLED = {
    "leaf1.nv": f"{LEAF}nv set qos roce mode lossless\n",
    "net.yaml": netplan("addresses: [10.0.0.0/31]"),
}


@pytest.mark.parametrize(
    ("files", "guess", "proof"),
    [
        ({"a.sh": QOS + TOS}, "the RDMA side of eth0 is mlx5_0", DEVICES),
        (
            {"a.sh": QOS, "nccl.conf": "NCCL_IB_HCA==mlx5_0\nNCCL_IB_TC=162"},
            "NCCL_IB_HCA picks eth0",
            DEVICES,
        ),
        (
            {**DEVICES, "a.sh": f"{QOS}{TOS}ssh $h mlnx_qos -i eth0 --dscp2prio set,40,3"},
            "a.sh:3, which was not followed",
            {"a.sh": QOS + TOS},
        ),
        (
            {**CABLED, "a.sh": QOS, "b.sh": QOS.replace(PFC3, PFC4)},
            "b.sh holds, and not a.sh",
            {"a.sh": QOS.replace(PFC3, PFC4)},
        ),
        (
            {**CABLED, "a.sh": QOS.replace(PFC3, PFC4).replace("eth0", "$1")},
            "the settings that name no NIC are for eth0",
            {"a.sh": QOS.replace(PFC3, PFC4)},
        ),
        (
            {
                **CABLED,
                "a.sh": "dcb app add dev eth0 dscp-prio 26:3\ndcb pfc set dev eth0 prio-pfc 3:on\n"
                "echo 106 > /sys/kernel/config/rdma_cm/mlx5_0/ports/1/default_roce_tos",
                "nccl.conf": "NCCL_DEBUG=WARN",
                **DEVICES,
            },
            "no job sets NCCL_IB_TC",
            {"nccl.conf": "NCCL_IB_TC=0"},
        ),
        (
            {"a.sh": QOS, "nccl.conf": "NCCL_IB_TC=106\nNCCL_IB_GID_INDEX=1"},
            "crosses a router",
            CABLED,
        ),
        (
            {**DEVICES, "nccl.conf": "NCCL_IB_HCA==mlx5_0,mlx5_3"},
            "meant to have every device",
            {"nccl.conf": "NCCL_IB_HCA==mlx5_3"},
        ),
        (
            {"a.sh": QOS, "job.sh": "NCCL_IB_TC=162 srun a"},
            "this job runs on gpu01",
            {"job.sh": "NCCL_DEBUG=WARN srun a", "nccl.conf": "NCCL_IB_TC=162"},
        ),
    ],
)
def test_a_guess_gives_a_warning_and_its_proof_an_error(files, guess, proof):
    guessed, proven = findings(files), findings(files | proof)

    assert "error" not in {each.severity for each in guessed}
    (warning,) = (each for each in guessed if guess in each.message)
    assert [each.rule for each in proven if each.severity == "error"] == [warning.rule]


@pytest.mark.parametrize(
    ("name", "severity"), [("etc/nccl.conf", "error"), ("nccl.conf", "warning")]
)
def test_a_file_of_exports_may_be_for_a_shell_unless_nccl_reads_it(name, severity):
    assert [each.severity for each in findings({name: "export NCCL_IB_TC=106"})] == [severity]


@pytest.mark.parametrize(
    "files",
    [
        # Back to back, or on one VLAN, RoCE meets no router.
        {
            "a.sh": QOS,
            "net.yaml": netplan("addresses: [10.0.0.1/24]"),
            "nccl.conf": "NCCL_IB_TC=106\nNCCL_IB_GID_INDEX=0",
        },
        {"a.sh": QOS.replace(PFC3, "0,0,0,1,0,1,0,0") + TOS, "nccl.conf": "NCCL_IB_TC=106"},
        {
            "10-a.yaml": netplan("addresses: [10.0.0.2/24], gateway4: 10.0.0.1"),
            "20-b.yaml": netplan("addresses: [10.9.0.2/24]"),
        },
        {
            "net.yaml": netplan(
                "addresses: [10.0.0.2/32], gateway4: 10.9.0.1", "renderer: NetworkManager, "
            )
        },
        {"net.yaml": netplan("addresses: ['::1/128'], routes: [{to: 0/0, via: 10.0.0.1}]")},
        {"a.sh": f'{QOS}ip link set lo mtu 65536\nTOS=""\ncma_roce_tos -d mlx5_0 -t "$TOS"'},
        {
            "net.yaml": "network: {ethernets: {ib0: {infiniband-mode: datagram}}}",
            "a.sh": "echo connected > /sys/class/net/ib0/mode\nip link set ib0 mtu 65520",
        },
    ],
)
def test_a_design_that_works_is_no_fault(files):
    assert {each.rule for each in findings(files)} <= {
        "host-files-disagree",
        "host-line-not-followed",
    }


def test_a_file_above_several_hosts_proves_only_what_it_says_by_itself():
    hosts = {f"gpu0{n}/devices.txt": DEVICES["devices.txt"] for n in (1, 2)}

    (by_itself,) = lint_texts({**hosts, "a.sh": QOS, "nccl.conf": "NCCL_IB_TC=162"}).findings
    (with_a_host,) = lint_texts({**hosts, "nccl.conf": "NCCL_IB_HCA==mlx5_3"}).findings

    assert (by_itself.severity, with_a_host.severity) == ("error", "warning")
    assert "assumes that gpu01 uses nccl.conf" in with_a_host.message


def test_a_placeholder_is_no_wrong_address():
    found = findings({"net.yaml": netplan("addresses: [10.0.0.x/24]")})

    assert "error" not in {each.severity for each in found}
