# `# <-` marks the line that the finding points at.
pfc-watchdog-on-bond:
  source: >-
    Quality of Service, in the Cumulus Linux guide, allows the watchdog on physical ports only.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set qos roce mode lossless
    nv set interface bond1 bond member swp1
    nv set interface bond1 qos pfc-watchdog state enable  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set qos roce mode lossless
    nv set interface bond1 bond member swp1
    nv set interface swp1 qos pfc-watchdog state enable

pfc-trust-untagged:
  source: >-
    Quality of Service, in the Cumulus Linux guide, gives an untagged packet the default priority
    unless its DSCP is trusted.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set qos roce mode lossless
    nv set interface swp1 ipv4 address 10.0.0.0/31
    nv set qos mapping default-global trust l2  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set qos roce mode lossless
    nv set interface swp1 ipv4 address 10.0.0.0/31
    nv set qos mapping default-global trust l3

pfc-priority-unmapped:
  source: >-
    RDMA over Converged Ethernet, in the Cumulus Linux guide, moves the lossless priority together
    with its queue and its DSCP.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface swp1
    nv set qos roce mode lossless
    nv set qos pfc default-global switch-priority 4  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface swp1
    nv set qos roce mode lossless
    nv set qos pfc default-global switch-priority 4
    nv set qos egress-queue-mapping default-global switch-priority 4 traffic-class 3
    nv set qos egress-queue-mapping default-global switch-priority 3 traffic-class 0
    nv set qos mapping default-global dscp 26 switch-priority 4

pfc-usual-dscp-lossy:
  source: >-
    RDMA over Converged Ethernet, in the Cumulus Linux guide, moves DSCP 26 together with the
    lossless priority.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface swp1
    nv set qos roce mode lossless
    nv set qos pfc default-global switch-priority 4  # <-
    nv set qos egress-queue-mapping default-global switch-priority 4 traffic-class 3
    nv set qos egress-queue-mapping default-global switch-priority 3 traffic-class 0
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface swp1
    nv set qos roce mode lossless
    nv set qos pfc default-global switch-priority 4
    nv set qos egress-queue-mapping default-global switch-priority 4 traffic-class 3
    nv set qos egress-queue-mapping default-global switch-priority 3 traffic-class 0
    nv set qos mapping default-global dscp 26 switch-priority 4

qos-strict-starves:
  source: >-
    Quality of Service, in the Cumulus Linux guide, warns that a strict class can starve the others.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface swp1
    nv set qos roce mode lossless
    nv set qos egress-scheduler default-global traffic-class 3 mode strict  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface swp1
    nv set qos roce mode lossless
    nv set qos egress-scheduler default-global traffic-class 3 mode dwrr
