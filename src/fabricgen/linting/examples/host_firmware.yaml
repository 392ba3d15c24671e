# `# <-` marks the line that the finding points at.
host-link-type:
  source: The parameter database of Mellanox/mstflint has IB as 1 and ETH as 2.
  file: gpu01.sh
  fails: |
    mlxconfig -d mlx5_0 -y set LINK_TYPE_P1=1  # <-
    cma_roce_tos -d mlx5_0 -t 106
  passes: |
    mlxconfig -d mlx5_0 -y set LINK_TYPE_P1=2
    cma_roce_tos -d mlx5_0 -t 106

host-firmware-pending:
  source: mlxconfig, in Mellanox/mstflint, prints the current and the next value with -e.
  file: gpu01.txt
  fails: |
    Device:         0000:18:00.0
    Configurations:         Default   Current   Next Boot
    *   LINK_TYPE_P1        IB(1)     IB(1)     ETH(2)
  passes: |
    Device:         0000:18:00.0
    Configurations:         Default   Current   Next Boot
    *   LINK_TYPE_P1        IB(1)     ETH(2)    ETH(2)

ar-nic-partial:
  source: The Spectrum-X profiles of Mellanox/nic-configuration-operator set both.
  file: gpu01.sh
  fails: |
    mlnx_qos -i enp24s0np0 --trust dscp --pfc 0,0,0,1,0,0,0,0
    mlxconfig -d 18:00.0 -y set ROCE_ADAPTIVE_ROUTING_EN=0  # <-
    mlxreg -d 18:00.0 --reg_name ROCE_ACCL --set adaptive_routing_forced_en=0x1 --yes
  passes: |
    mlnx_qos -i enp24s0np0 --trust dscp --pfc 0,0,0,1,0,0,0,0
    mlxconfig -d 18:00.0 -y set ROCE_ADAPTIVE_ROUTING_EN=1
    mlxreg -d 18:00.0 --reg_name ROCE_ACCL --set adaptive_routing_forced_en=0x1 --yes

ecn-programmable-idle:
  source: The parameter database of Mellanox/mstflint makes one key depend on the other.
  file: gpu01.sh
  fails: |
    mlxconfig -d mlx5_0 -y set USER_PROGRAMMABLE_CC=1 ROCE_CC_LEGACY_DCQCN=1  # <-
  passes: |
    mlxconfig -d mlx5_0 -y set USER_PROGRAMMABLE_CC=1 ROCE_CC_LEGACY_DCQCN=0

host-packet-gap:
  source: The Spectrum-X profiles of Mellanox/nic-configuration-operator have both values.
  file: gpu01.sh
  beside:
    leaf1.nv: |
      nv set system hostname leaf1
      nv set interface swp1 link state up
      nv set interface swp1 ip address 10.0.0.1/31
      nv set qos roce mode lossless
  fails: |
    ip address add 10.0.0.0/31 dev enp24s0np0
    mlnx_qos -i enp24s0np0 --trust dscp --pfc 0,0,0,1,0,0,0,0
    mlxreg -d 18:00.0 --reg_name PIPG --set ipg=0x21 --yes  # <-
  passes: |
    ip address add 10.0.0.0/31 dev enp24s0np0
    mlnx_qos -i enp24s0np0 --trust dscp --pfc 0,0,0,1,0,0,0,0
    mlxreg -d 18:00.0 --reg_name PIPG --set ipg=0x19 --yes

host-planes:
  source: >-
    Mellanox/nic-configuration-operator sets NUM_OF_PF to the number of planes, and refuses hwplb
    on a BlueField-3.
  file: gpu01.sh
  beside:
    cables.csv: |
      fabric,a_device,a_role,a_port,b_device,b_role,b_port,speed,rail,plane
      rails,gpu01,host,enp24s0f0np0,leaf1,leaf,swp1,400G,0,0
      rails,gpu01,host,enp24s0f1np1,leaf2,leaf,swp1,400G,0,1
  fails: |
    mlxconfig -d 18:00.0 -y set NUM_OF_PF=4  # <-
  passes: |
    mlxconfig -d 18:00.0 -y set NUM_OF_PF=2
