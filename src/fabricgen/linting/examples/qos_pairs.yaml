# `# <-` marks the line that the finding points at.
pfc-pair-differs:
  source: >-
    Multi-Chassis Link Aggregation, in the Cumulus Linux guide, asks for the same QoS on both peers.
  file: leaf1.nv
  beside:
    leaf2.nv: |
      # leaf2: SN5600, Cumulus Linux 5.16
      nv set interface lo ipv4 address 10.0.0.2/32
      nv set mlag backup 10.0.0.1
      nv set qos roce mode lossless
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface lo ipv4 address 10.0.0.1/32
    nv set mlag backup 10.0.0.2
    nv set qos roce mode lossy  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface lo ipv4 address 10.0.0.1/32
    nv set mlag backup 10.0.0.2
    nv set qos roce mode lossless
