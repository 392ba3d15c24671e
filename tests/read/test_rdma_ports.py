"""A host's RDMA ports and virtual functions, from each kind of file that shows them."""

import pytest

from tests.support.opensm_files import lint

IBSTAT = """\
CA 'mlx5_2'
\tNode GUID: 0x00000000000000a0
\tPort 1:
\t\tState: Initializing
\t\tPhysical state: LinkUp
\t\tPort GUID: 0x00000000000000a2
\t\tLink layer: InfiniBand
CA 'mlx5_10'
\tPort 1:
\t\tState: Down
\t\tPort GUID: 0x00000000000000aa
\t\tLink layer: Ethernet
"""
IBSTATUS = """\
Infiniband device 'mlx5_2' port 1 status:
\tdefault gid:\t fe80:0000:0000:0000:0000:0000:0000:00a2
\tstate:\t\t 2: INIT
\tphys state:\t 5: LinkUp
\tlink_layer:\t InfiniBand

Infiniband device 'mlx5_10' port 1 status:
\tdefault gid:\t fe80:0000:0000:0000:0000:0000:0000:00aa
\tstate:\t\t 1: DOWN
\tlink_layer:\t Ethernet
"""
DEVINFO = """\
hca_id:\tcxgb4_0
\ttransport:\t\t\tiWARP (1)
\t\tport:\t1
\t\t\tstate:\t\t\tPORT_ACTIVE (4)
hca_id:\tibp24s0
\ttransport:\t\t\tInfiniBand (0)
\t\tport:\t1
\t\t\tstate:\t\t\tPORT_INIT (2)
\t\t\tlink_layer:\t\tInfiniBand
"""
BOTH = [("mlx5_10", 0xAA, False, False), ("mlx5_2", 0xA2, True, True)]


def host_of(files):
    compiled = lint({f"sm1/{name}": text for name, text in files.items()})
    assert "host-files-disagree" not in [finding.rule for finding in compiled.findings]
    return compiled.site.hosts["sm1"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"ports.txt": IBSTAT}, BOTH),
        ({"ports.txt": IBSTATUS}, BOTH),
        ({"a.txt": IBSTAT, "b.txt": IBSTATUS, "c.txt": "mlx5_2 port 1 ==> ib0 (Down)\n"}, BOTH),
        ({"ports.txt": DEVINFO}, [("ibp24s0", None, True, True)]),
        ({"ports.txt": "mlx5_0 port 1 ==> eno1 (Up)\n"}, [("mlx5_0", None, False, True)]),
    ],
)
def test_ports_are_listed_in_the_order_of_their_names_bytes(files, expected):
    ports = host_of(files).rdma_ports

    assert [(p.device, p.guid, p.is_infiniband, p.has_link) for p in ports] == expected


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        ("mlxconfig -d mlx5_0 set LINK_TYPE_P1=IB SRIOV_EN=1 NUM_OF_VFS=8", [True]),
        ("echo 4 > /sys/class/net/ib0/device/sriov_numvfs", [True]),
        ("echo $1 | tee /sys/class/infiniband/mlx5_0/device/mlx5_num_vfs", [False]),
        ("echo 4 > /sys/bus/pci/devices/0000:18:00.0/sriov_numvfs", [False]),
        ("echo 4 > /sys/class/net/eth2/device/sriov_numvfs", []),
        ("echo 0 > /sys/class/net/ib0/device/sriov_numvfs", []),
        ("echo 4 > /sys/class/infiniband/mlx4_0/device/sriov_numvfs", []),
        ("mlxconfig -d mlx5_0 set LINK_TYPE_P1=1 SRIOV_EN=0 NUM_OF_VFS=8", []),
        ("mlxconfig -d mlx5_0 set LINK_TYPE_P1=2 SRIOV_EN=1 NUM_OF_VFS=8", []),
    ],
)
def test_virtual_functions_count_unless_their_nic_runs_ethernet(commands, expected):
    functions = host_of({"setup.sh": f"#!/bin/sh\n{commands}\n"}).virtual_functions

    assert [each.is_infiniband for each in functions] == expected


def test_a_udev_rule_can_make_virtual_functions():
    rule = 'ACTION=="add", SUBSYSTEM=="net", KERNEL=="ib0", ATTR{device/sriov_numvfs}="4"\n'

    assert [each.is_infiniband for each in host_of({"70.rules": rule}).virtual_functions] == [True]


def test_netplan_can_make_virtual_functions():
    text = "network:\n  ethernets:\n    ib0: {virtual-function-count: 4}\n"

    assert len(host_of({"etc/netplan/ib.yaml": text}).virtual_functions) == 1
