# `# <-` marks the line that the finding points at.
host-odd-one-out:
  source: Issues 1524 and 2135 of NVIDIA/nccl are hangs between hosts that are set up differently.
  file: gpu03.sh
  beside:
    gpu01.sh: |
      mlnx_qos -i eth0 --trust dscp --pfc 0,0,0,1,0,0,0,0
    gpu02.sh: |
      mlnx_qos -i eth0 --trust dscp --pfc 0,0,0,1,0,0,0,0
  fails: |
    mlnx_qos -i eth0 --trust dscp --pfc 0,0,0,0,1,0,0,0  # <-
  passes: |
    mlnx_qos -i eth0 --trust dscp --pfc 0,0,0,1,0,0,0,0
