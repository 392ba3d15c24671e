# `# <-` marks the line that the finding points at.
port-two-masters:
  source: >-
    ifupdown2 3.0 reports a port that is enslaved to multiple interfaces, and fails it.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface bond1 bond member swp1
    nv set interface bond2 bond member swp1  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface bond1 bond member swp1
    nv set interface bond2 bond member swp2

port-member-routed:
  source: >-
    ifupdown2 3.0 ignores the address of an enslaved port, and takes a VRF for a second master.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set vrf red
    nv set bridge domain br_default vlan 10
    nv set interface swp1 bridge domain br_default access 10
    nv set interface swp1 vrf red  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set vrf red
    nv set bridge domain br_default vlan 10
    nv set interface swp1 bridge domain br_default access 10
    nv set interface vlan10 vrf red

port-bond-empty:
  source: >-
    A Linux bond has carrier only while one of its members has.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set interface bond1 bond member swp1
    nv set interface bond11 link mtu 9000  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set interface bond1 bond member swp1
    nv set interface bond1 link mtu 9000

port-name-too-long:
  source: >-
    ifupdown2 3.0 checks names against the IFNAMSIZ of Linux.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface bond1_storage_rack bond member swp1  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface bond1_storage bond member swp1

ip-address-family:
  source: >-
    The schema of 5.15 divides an interface's `ip` into `ipv4` and `ipv6`.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface swp1 ipv4 address 2001:db8::1/64  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface swp1 ipv6 address 2001:db8::1/64

ip-vrf-table-shared:
  source: >-
    ifupdown2 3.0 reports a table id that is already assigned.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set vrf blue table 1010
    nv set vrf red table 1010  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set vrf blue table 1010
    nv set vrf red table 1011
