# `# <-` marks the line that the finding points at.
ecn-disabled:
  source: >-
    RDMA over Converged Ethernet, in the Cumulus Linux guide, has ECN on RoCE's class in both the
    lossless and the lossy mode.
  intent: spectrum-x
  fails: |
    overrides:
      - match: compute-spine-s00
        nvue:
          qos: {congestion-control: {default-global: {traffic-class: {3: {ecn: disable}}}}}  # <-
  passes: |
    overrides:
      - match: compute-spine-s00
        nvue:
          qos: {congestion-control: {default-global: {traffic-class: {0: {ecn: disable}}}}}

ecn-thresholds-inverted:
  source: >-
    Quality of Service, in the Cumulus Linux guide, describes marking between the two thresholds.
  intent: spectrum-x
  fails: |2
        roce: {ecn: {min: 2MB}}  # <-
  passes: |2
        roce: {ecn: {min: 2MB, max: 4MB}}

ecn-nic-ignores-marks:
  source: >-
    `en_ecn.c` in NVIDIA's mlx5 driver turns `roce_rp` and `roce_np` on for each priority.
  intent: spectrum-x
  fails: |
    overrides:
      - match: gpu001
        roce: {congestion_control: none}  # <-
  passes: |
    overrides:
      - match: gpu
        roce: {congestion_control: dcqcn}

ecn-cnp-paused:
  source: >-
    RDMA over Converged Ethernet, in the Cumulus Linux guide, keeps CNPs in priority 6, which has no
    PFC.
  intent: spectrum-x
  fails: |2
        roce: {cnp: {priority: 3}}  # <-
  passes: |2
        roce: {cnp: {priority: 7}}

ecn-cnp-not-strict:
  source: RDMA over Converged Ethernet, in the Cumulus Linux guide, gives CNPs a strict class.
  intent: spectrum-x
  fails: |
    overrides:
      - match: gpu
        roce: {cnp: {dscp: 4, priority: 0}}  # <-
  passes: |
    overrides:
      - match: gpu
        roce: {cnp: {dscp: 50}}

ecn-threshold-too-high:
  source: >-
    Quality of Service, in the Cumulus Linux guide, gives the thresholds in bytes, with a default
    maximum of 1500000.
  intent: spectrum-x
  fails: |2
        roce: {ecn: {max: 1500MB}}  # <-
  passes: |2
        roce: {ecn: {max: 3000KB}}

ecn-threshold-too-low:
  source: >-
    Quality of Service, in the Cumulus Linux guide, gives the thresholds in bytes, with a default
    minimum of 150000.
  intent: spectrum-x
  fails: |2
        roce: {ecn: {min: 150}}  # <-
  passes: |2
        roce: {ecn: {min: 150KB}}

ecn-probability-zero:
  source: Quality of Service, in the Cumulus Linux guide, describes `probability`.
  intent: spectrum-x
  fails: |2
        roce: {ecn: {probability: 0}}  # <-
  passes: |2
        roce: {ecn: {probability: 20}}

ecn-thresholds-differ:
  source: >-
    Quality of Service, in the Cumulus Linux guide, ties the chance of a mark to the port's own
    thresholds.
  intent: spectrum-x
  fails: |
    overrides:
      - match: compute-leaf-su00-r0
        roce: {ecn: {min: 300KB}}  # <-
  passes: |
    overrides:
      - match: compute-leaf-*
        roce: {ecn: {min: 300KB}}

ecn-algorithm-mismatch:
  source: The Spectrum-X profiles of Mellanox/nic-configuration-operator replace DCQCN on every NIC.
  intent: spectrum-x
  fails: |
    overrides:
      - match: gpu001
        roce: {congestion_control: dcqcn}  # <-
  passes: |
    overrides:
      - match: gpu
        roce: {congestion_control: dcqcn}

ecn-relative-unsupported:
  source: >-
    Quality of Service, in the Cumulus Linux guide, has dynamic ECN on Spectrum-4 and later.
  file: leaf1.nv
  fails: |
    # leaf1: SN4700, Cumulus Linux 5.17
    nv set interface swp1
    nv set qos congestion-control default-global traffic-class 3 mode relative  # <-
  passes: |
    # leaf1: SN4700, Cumulus Linux 5.17
    nv set interface swp1
    nv set qos congestion-control default-global traffic-class 3 mode absolute
