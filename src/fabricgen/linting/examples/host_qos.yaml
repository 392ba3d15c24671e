# `# <-` marks the line that the finding points at.
qos-dscp-as-tos:
  source: NCCL's manual has NCCL_IB_TC as the traffic class, and NVIDIA/doroce-linux uses 106.
  file: nccl.conf
  fails: |
    NCCL_IB_TC=26  # <-
  passes: |
    NCCL_IB_TC=106

qos-nccl-unmarked:
  source: NCCL's net_ib source fills in the traffic class itself, from NCCL_IB_TC.
  file: nccl.conf
  beside:
    roce.sh: |
      cma_roce_tos -d mlx5_0 -t 106
  fails: |
    NCCL_DEBUG=WARN  # <-
  passes: |
    NCCL_IB_TC=106

qos-ucx-default-class:
  source: The source of openucx/ucx falls back to traffic class 106 on RoCE.
  file: ucx.conf
  beside:
    roce.sh: |
      cma_roce_tos -d mlx5_0 -t 162
  fails: |
    UCX_IB_TRAFFIC_CLASS=auto  # <-
  passes: |
    UCX_IB_TRAFFIC_CLASS=162

pfc-nic-trusts-pcp:
  source: NVIDIA/doroce-linux changes the factory's trust state, which is pcp, to dscp.
  file: roce.sh
  fails: |
    mlnx_qos -i eth0 --trust pcp --pfc 0,0,0,1,0,0,0,0  # <-
    cma_roce_tos -d mlx5_0 -t 106
  passes: |
    mlnx_qos -i eth0 --trust dscp --pfc 0,0,0,1,0,0,0,0
    cma_roce_tos -d mlx5_0 -t 106

pfc-nic-buffer-small:
  source: port_buffer.c, in Linux's mlx5 driver, has the formula and the refusal.
  file: roce.sh
  fails: |
    mlnx_qos -i eth0 --trust dscp --pfc 0,0,0,1,0,0,0,0
    mlnx_qos -i eth0 --prio2buffer 0,0,0,1,0,0,0,0 --buffer_size 20,80  # <-
  passes: |
    mlnx_qos -i eth0 --trust dscp --pfc 0,0,0,1,0,0,0,0
    mlnx_qos -i eth0 --prio2buffer 0,0,0,1,0,0,0,0 --buffer_size 32768,229120

pfc-nic-cable-short:
  source: port_buffer.c, in Linux's mlx5 driver, sizes the headroom from the cable's length.
  file: gpu01.sh
  beside:
    leaf1.nv: |
      nv set system hostname leaf1
      nv set interface swp1 link state up
      nv set interface swp1 ip address 10.0.0.1/31
      nv set qos roce mode lossless
      nv set qos pfc default-global cable-length 30
  fails: |
    ip address add 10.0.0.0/31 dev eth0
    mlnx_qos -i eth0 --trust dscp --pfc 0,0,0,1,0,0,0,0
    mlnx_qos -i eth0 --cable_len 7  # <-
  passes: |
    ip address add 10.0.0.0/31 dev eth0
    mlnx_qos -i eth0 --trust dscp --pfc 0,0,0,1,0,0,0,0
    mlnx_qos -i eth0 --cable_len 30

qos-dcbx-overwrites:
  source: mlnx_qos, in Mellanox/mlnx-tools, warns that lldpad may overwrite its settings.
  file: roce.sh
  fails: |
    mlnx_qos -i eth0 --trust dscp --pfc 0,0,0,1,0,0,0,0
    systemctl start lldpad  # <-
  passes: |
    mlnx_qos -i eth0 --trust dscp --pfc 0,0,0,1,0,0,0,0
    systemctl stop lldpad

host-qos-not-persistent:
  source: NVIDIA/doroce-linux installs itself as a start hook for this reason.
  file: gpu01/etc/systemd/system/roce.service
  fails: |
    [Service]
    ExecStart=/usr/bin/mlnx_qos -i eth0 --trust dscp --pfc 0,0,0,1,0,0,0,0
  passes: |
    [Service]
    ExecStart=/usr/bin/mlnx_qos -i eth0 --trust dscp --pfc 0,0,0,1,0,0,0,0
    [Install]
    WantedBy=multi-user.target

qos-gin-unmarked:
  source: Issue 2383 of NVIDIA/nccl traces a hang to GPU-driven queue pairs in priority 0.
  file: gpu01/nccl.conf
  beside:
    gpu01/roce.sh: |
      mlnx_qos -i eth0 --trust dscp --pfc 0,0,0,1,0,0,0,0
      echo 106 > /sys/class/infiniband/mlx5_0/tc/1/traffic_class
  fails: |
    NCCL_DEBUG=WARN  # <-
  passes: |
    NCCL_DEBUG=WARN
    NCCL_IB_TC=106
