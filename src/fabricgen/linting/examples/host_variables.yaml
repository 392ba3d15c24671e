# `# <-` marks the line that the finding points at.
host-variable-not-passed:
  source: The manuals of bash, of Open MPI's mpirun and of Slurm's srun.
  file: train.sh
  fails: |
    NCCL_IB_TC=106  # <-
    srun ./train
  passes: |
    export NCCL_IB_TC=106
    srun ./train

host-variable-misspelt:
  source: The names in the library of NCCL 2.32, and in the output of `ucx_info -c`.
  file: train.sh
  fails: |
    export NCCL_SOCKET_IFNAMES=eth0  # <-
    srun ./train
  passes: |
    export NCCL_SOCKET_IFNAME=eth0
    srun ./train

host-variable-misread:
  source: NCCL's source, in param.cc and parseStringList, and trials with ucx_info 1.13 and 1.22.
  file: train.sh
  fails: |
    export NCCL_SOCKET_IFNAME=^lo,^docker  # <-
    srun ./train
  passes: |
    export NCCL_SOCKET_IFNAME=^lo,docker
    srun ./train

host-socket-loopback:
  source: NCCL's manual says that the variable bypasses its own choice of interfaces.
  file: train.sh
  fails: |
    export NCCL_SOCKET_IFNAME=^docker0  # <-
    srun ./train
  passes: |
    export NCCL_SOCKET_IFNAME=^docker0,lo
    srun ./train

host-rdma-disabled:
  source: NCCL's manual describes NCCL_IB_DISABLE and NCCL_NET.
  file: gpu01/nccl.conf
  beside:
    gpu01/roce.sh: |
      mlnx_qos -i eth0 --trust dscp --pfc 0,0,0,1,0,0,0,0
  fails: |
    NCCL_IB_DISABLE=1  # <-
  passes: |
    NCCL_IB_DISABLE=0

host-socket-missing:
  source: Issue 1837 of NVIDIA/nccl shows how a job fails on such a name.
  file: gpu01/etc/environment
  beside:
    gpu01/links.json: |
      [{"ifindex": 1, "ifname": "lo", "mtu": 65536, "link_type": "loopback"},
       {"ifindex": 2, "ifname": "eno1", "mtu": 1500, "link_type": "ether"}]
  fails: |
    NCCL_SOCKET_IFNAME=eth0  # <-
  passes: |
    NCCL_SOCKET_IFNAME=eno1
