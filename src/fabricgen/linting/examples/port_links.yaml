# `# <-` marks the line that the finding points at.
port-fec-mismatch:
  source: >-
    Switch Port Attributes, in the Cumulus Linux guide, asks for one FEC setting at both ends, and
    describes DR1 modules.
  file: leaf1.nv
  beside:
    leaf2.nv: |
      # leaf2: SN3420, Cumulus Linux 5.16
      nv set interface swp1-2 link fec rs
    topology.dot: |
      graph G {
        "leaf1":"swp1" -- "leaf2":"swp1"
      }
  fails: |
    # leaf1: SN3420, Cumulus Linux 5.16
    nv set interface swp1 link fec baser  # <-
  passes: |
    # leaf1: SN3420, Cumulus Linux 5.16
    nv set interface swp1 link fec rs

port-lanes-mismatch:
  source: >-
    Switch Port Attributes, in the Cumulus Linux guide, asks for the same lanes per port at both
    ends.
  file: leaf1.nv
  beside:
    leaf2.nv: |
      # leaf2: SN4700, Cumulus Linux 5.16
      nv set interface swp1-2 link lanes 4
    topology.dot: |
      graph G {
        "leaf1":"swp1" -- "leaf2":"swp1"
      }
  fails: |
    # leaf1: SN4700, Cumulus Linux 5.16
    nv set interface swp1 link lanes 2  # <-
  passes: |
    # leaf1: SN4700, Cumulus Linux 5.16
    nv set interface swp1 link lanes 4

port-breakout-lanes:
  source: >-
    Issue 3819945 in the release notes of Cumulus Linux 5.17 says that such links do not come up.
  file: leaf1.nv
  beside:
    leaf2.nv: |
      # leaf2: SN3700, Cumulus Linux 5.16
      nv set interface swp1 link speed 25G
    topology.dot: |
      graph G {
        "leaf1":"swp1s0" -- "leaf2":"swp1"
      }
  fails: |
    # leaf1: SN4700, Cumulus Linux 5.16
    nv set interface swp1 link breakout 4x  # <-
    nv set interface swp1s0 link speed 25G
  passes: |
    # leaf1: SN4700, Cumulus Linux 5.16
    nv set interface swp1 link breakout 4x lanes-per-port 1
    nv set interface swp1s0 link speed 25G

port-fec-auto:
  source: >-
    Switch Port Attributes, in the Cumulus Linux guide, warns against writing `fec auto`.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface swp1 link fec auto  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface swp1 link fec rs

port-negotiation-off:
  source: >-
    Issues 3877516 and 4648833 in the release notes of Cumulus Linux 5.17 describe the two failures.
  file: leaf1.nv
  beside:
    leaf2.nv: |
      # leaf2: SN5600, Cumulus Linux 5.16
      nv set interface swp1 link speed 800G
    topology.dot: |
      graph G {
        "leaf1":"swp1" -- "leaf2":"swp1"
      }
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface swp1 link speed 800G
    nv set interface swp1 link auto-negotiate disabled  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface swp1 link speed 800G
    nv set interface swp1 link auto-negotiate enabled

port-fec-missing:
  source: >-
    Switch Port Attributes, in the Cumulus Linux guide, asks for a FEC mode wherever 25G or 100G is
    forced.
  file: leaf1.nv
  fails: |
    # leaf1: SN3420, Cumulus Linux 5.16
    nv set interface swp1 link speed 25G
    nv set interface swp1 link auto-negotiate disabled  # <-
  passes: |
    # leaf1: SN3420, Cumulus Linux 5.16
    nv set interface swp1 link speed 25G
    nv set interface swp1 link auto-negotiate disabled
    nv set interface swp1 link fec rs

port-bond-speeds-differ:
  source: >-
    Issue 4508830 in the release notes of Cumulus Linux 5.17 says that such a bond is accepted.
  file: leaf1.nv
  fails: |
    # leaf1: SN3420, Cumulus Linux 5.16
    nv set interface bond1 bond member swp1-3
    nv set interface swp1-2 link speed 25G
    nv set interface swp3 link speed 10G  # <-
  passes: |
    # leaf1: SN3420, Cumulus Linux 5.16
    nv set interface bond1 bond member swp1-3
    nv set interface swp1-2 link speed 25G
    nv set interface swp3 link speed 25G
