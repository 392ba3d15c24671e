# `# <-` marks the line that the finding points at.
qos-two-lossless-pools:
  source: >-
    Quality of Service, in the Cumulus Linux guide, allows one lossless pool at a time.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set qos roce mode lossless
    nv set qos traffic-pool default-lossless switch-priority 4  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set qos roce mode lossless
    nv set qos traffic-pool roce-lossless switch-priority 3

pfc-no-lossless-pool:
  source: >-
    Quality of Service, in the Cumulus Linux guide, allocates the pools before it turns PFC or link
    pause on.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface swp1
    nv set qos pfc default-global switch-priority 3  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface swp1
    nv set qos pfc default-global switch-priority 3
    nv set qos traffic-pool default-lossy memory-percent 50
    nv set qos traffic-pool default-lossless memory-percent 50

qos-trim-unsupported:
  source: >-
    Packet Trimming, in the Cumulus Linux guide, lists the ASICs.
  file: leaf1.nv
  fails: |
    # leaf1: SN4700, Cumulus Linux 5.16
    nv set system forwarding packet-trim state enabled  # <-
  passes: |
    # leaf1: SN4700, Cumulus Linux 5.16
    nv set system forwarding packet-trim state disabled

qos-trim-size:
  source: >-
    Packet Trimming, in the Cumulus Linux guide, gives the sizes.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system forwarding packet-trim state enabled
    nv set system forwarding packet-trim size 510  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system forwarding packet-trim state enabled
    nv set system forwarding packet-trim size 512

qos-trim-service-port:
  source: >-
    Packet Trimming, in the Cumulus Linux guide, lists what the service port cannot have.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system forwarding packet-trim state enabled
    nv set interface swp65 packet-trim egress-eligibility traffic-class 1  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system forwarding packet-trim state enabled
    nv set interface swp64 packet-trim egress-eligibility traffic-class 1

qos-trim-vxlan:
  source: >-
    Packet Trimming, in the Cumulus Linux guide, excludes VXLAN packets.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set nve vxlan state enabled
    nv set system forwarding packet-trim state enabled  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set nve vxlan state enabled
    nv set system forwarding packet-trim state disabled
