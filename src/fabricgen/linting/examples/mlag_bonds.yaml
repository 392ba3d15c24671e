# `# <-` marks the line that the finding points at.
mlag-bond-mismatch:
  source: >-
    Multi-Chassis Link Aggregation, in the Cumulus Linux guide, asks for the same id, VLANs and MTU
    on both peers.
  file: leaf1.nv
  beside:
    leaf2.nv: |
      # leaf2: SN5600, Cumulus Linux 5.16
      nv set interface lo ipv4 address 10.0.0.2/32
      nv set mlag backup 10.0.0.1
      nv set interface bond1 bond member swp1
      nv set interface bond1 bond mlag id 1
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface lo ipv4 address 10.0.0.1/32
    nv set mlag backup 10.0.0.2
    nv set interface bond1 bond member swp1
    nv set interface bond1 bond mlag id 11  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface lo ipv4 address 10.0.0.1/32
    nv set mlag backup 10.0.0.2
    nv set interface bond1 bond member swp1
    nv set interface bond1 bond mlag id 1

mlag-model-mismatch:
  source: >-
    Multi-Chassis Link Aggregation, in the Cumulus Linux guide, requires identical peers.
  file: leaf1.nv
  beside:
    leaf2.nv: |
      # leaf2: SN3700, Cumulus Linux 5.16
      nv set interface lo ipv4 address 10.0.0.2/32
      nv set mlag backup 10.0.0.1
  fails: |
    # leaf1: SN2700, Cumulus Linux 5.16
    nv set interface lo ipv4 address 10.0.0.1/32
    nv set mlag backup 10.0.0.2
  passes: |
    # leaf1: SN3700, Cumulus Linux 5.16
    nv set interface lo ipv4 address 10.0.0.1/32
    nv set mlag backup 10.0.0.2
