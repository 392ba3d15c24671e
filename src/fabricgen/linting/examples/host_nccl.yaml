# `# <-` marks the line that the finding points at.
host-hca-missing:
  source: Issue 1277 of NVIDIA/nccl is a hang between hosts that number their NICs differently.
  file: gpu01/nccl.conf
  beside:
    gpu01/devices.txt: |
      mlx5_0 port 1 ==> eth0 (Up)
      mlx5_2 port 1 ==> eth1 (Up)
  fails: |
    NCCL_IB_HCA==mlx5_0,mlx5_3
  passes: |
    NCCL_IB_HCA==mlx5_0,mlx5_2

host-rename-late:
  source: rdma_rename, in linux-rdma/rdma-core, looks a device up by the name that it is given.
  file: 70-rails.rules
  beside:
    nccl.conf: |
      NCCL_IB_HCA==rail0
  fails: |
    ACTION=="add", KERNELS=="0000:18:00.0", SUBSYSTEM=="net", NAME="eth_rail0"
    ACTION=="add", KERNELS=="0000:18:00.0", SUBSYSTEM=="infiniband", PROGRAM="rdma_rename %k NAME_FIXED rail0"  # <-
  passes: |
    ACTION=="add", KERNELS=="0000:18:00.0", SUBSYSTEM=="net", NAME="eth_rail0"

host-hca-extra:
  source: NCCL's manual says that the names in NCCL_IB_HCA are prefixes.
  file: gpu01/nccl.conf
  beside:
    gpu01/devices.txt: |
      mlx5_1 port 1 ==> eth0 (Up)
      mlx5_10 port 1 ==> storage0 (Up)
  fails: |
    NCCL_IB_HCA=mlx5_1
  passes: |
    NCCL_IB_HCA==mlx5_1

host-hca-prefix:
  source: NCCL's manual says that the names in NCCL_IB_HCA are prefixes.
  file: nccl.conf
  fails: |
    NCCL_IB_HCA=mlx5_0,mlx5_1
  passes: |
    NCCL_IB_HCA==mlx5_0,mlx5_1

host-pkey-as-index:
  source: NCCL's net_ib source uses the value as pkey_index, as its issue 1323 found.
  file: nccl.conf
  fails: |
    NCCL_IB_PKEY=0x8001  # <-
  passes: |
    NCCL_IB_PKEY=1

host-sharp-on-ethernet:
  source: NCCL's manual describes the variable, and NVIDIA's SHARP manual asks for InfiniBand.
  file: nccl.conf
  fails: |
    NCCL_IB_TC=106
    NCCL_COLLNET_ENABLE=1  # <-
  passes: |
    NCCL_IB_TC=106

host-gid-pinned:
  source: NCCL's troubleshooting guide says so, and its issues 1427 and 2157 show the index move.
  file: nccl.conf
  fails: |
    NCCL_IB_GID_INDEX=3  # <-
  passes: |
    NCCL_IB_ROCE_VERSION_NUM=2

host-hca-unreachable:
  source: RoCE looks its route up by its own netdev, and NCCL's manual has it connect like NICs.
  file: nccl.conf
  beside:
    gpu01/devices.txt: &devices |
      mlx5_0 port 1 ==> eth0 (Up)
      mlx5_2 port 1 ==> eth1 (Up)
    gpu01/netplan.yaml: |
      network: {ethernets: {eth0: {addresses: [10.0.0.1/24]}, eth1: {addresses: [10.1.0.1/24]}}}
    gpu02/devices.txt: *devices
    gpu02/netplan.yaml: |
      network: {ethernets: {eth0: {addresses: [10.0.0.2/24]}, eth1: {addresses: [10.2.0.2/24]}}}
  fails: |
    NCCL_IB_HCA==mlx5_0,mlx5_2
  passes: |
    NCCL_IB_HCA==mlx5_0

host-hca-count:
  source: NCCL's manual says that it ignores a difference in the number of devices, by default.
  file: nccl.conf
  beside:
    gpu01/devices.txt: *devices
    gpu02/devices.txt: |
      mlx5_0 port 1 ==> eth0 (Up)
  fails: |
    NCCL_IB_HCA=mlx5
  passes: |
    NCCL_IB_HCA==mlx5_0
