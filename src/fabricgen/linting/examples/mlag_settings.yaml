# `# <-` marks the line that the finding points at.
mlag-with-multihoming:
  source: >-
    EVPN Multihoming, in the Cumulus Linux guide, asks for all of MLAG to be removed.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set mlag backup 10.0.0.2
    nv set evpn multihoming state enabled  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set mlag backup 10.0.0.2
    nv set evpn multihoming state disabled

mlag-no-backup:
  source: >-
    Multi-Chassis Link Aggregation, in the Cumulus Linux guide, requires a backup address.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set interface peerlink bond member swp49-50
    nv set mlag peer-ip linklocal  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set interface peerlink bond member swp49-50
    nv set mlag peer-ip linklocal
    nv set mlag backup 10.0.0.2

mlag-peer-address:
  source: >-
    Multi-Chassis Link Aggregation, in the Cumulus Linux guide, rules this address out.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set mlag backup 10.0.0.2
    nv set mlag peer-ip 169.254.0.1  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set mlag backup 10.0.0.2
    nv set mlag peer-ip linklocal

mlag-multicast-mac:
  source: >-
    Multi-Chassis Link Aggregation, in the Cumulus Linux guide, rules out a multicast MAC.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set mlag backup 10.0.0.2
    nv set mlag mac-address 45:38:39:ff:00:01  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set mlag backup 10.0.0.2
    nv set mlag mac-address 44:38:39:ff:00:01

mlag-routed-bond:
  source: >-
    Multi-Chassis Link Aggregation, in the Cumulus Linux guide, rules out layer 3 settings on an
    MLAG bond.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set mlag backup 10.0.0.2
    nv set interface bond1 bond member swp1
    nv set interface bond1 bond mlag id 1
    nv set interface bond1 ipv4 address 10.0.10.2/24  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set mlag backup 10.0.0.2
    nv set interface bond1 bond member swp1
    nv set interface bond1 bond mlag id 1
    nv set interface vlan10 ipv4 address 10.0.10.2/24

mlag-several-bridges:
  source: >-
    Multi-Chassis Link Aggregation, in the Cumulus Linux guide, rules out more than one VLAN-aware
    bridge.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set mlag backup 10.0.0.2
    nv set bridge domain br_default vlan 10
    nv set bridge domain br_lab vlan 20  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set mlag backup 10.0.0.2
    nv set bridge domain br_default vlan 10
    nv set bridge domain br_default vlan 20

mlag-vtep-family:
  source: >-
    The EVPN chapter of the Cumulus Linux guide excludes MLAG from IPv6 VTEPs, and NVUE's schema
    takes only IPv4 for `shared-address`.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set mlag backup 10.0.0.2
    nv set nve vxlan source address 2001:db8::1  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set mlag backup 10.0.0.2
    nv set nve vxlan source address 10.0.0.1
