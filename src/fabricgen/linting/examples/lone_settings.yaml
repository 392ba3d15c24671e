# `# <-` marks the line that the finding points at.
bgp-no-remote-as:
  source: >-
    FRR 8.4.4 and 10.3 ask for `remote-as` before any other setting of a neighbor.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set router bgp autonomous-system 65001
    nv set interface swp1 ipv4 address 192.0.2.1/24
    nv set vrf default router bgp neighbor 192.0.2.2 description uplink  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set router bgp autonomous-system 65001
    nv set interface swp1 ipv4 address 192.0.2.1/24
    nv set vrf default router bgp neighbor 192.0.2.2 remote-as external

bgp-neighbor-self:
  source: >-
    FRR 8.4.4 and 10.3 do not take the local system as a neighbor.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set router bgp autonomous-system 65001
    nv set interface swp1 ipv4 address 192.0.2.1/24
    nv set vrf default router bgp neighbor 192.0.2.1 remote-as external  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set router bgp autonomous-system 65001
    nv set interface swp1 ipv4 address 192.0.2.1/24
    nv set vrf default router bgp neighbor 192.0.2.2 remote-as external

bgp-source-unowned:
  source: >-
    Linux binds a socket only to an address of its own, and of its family.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set router bgp autonomous-system 65001
    nv set interface swp1 ipv4 address 192.0.2.1/24
    nv set vrf default router bgp neighbor 192.0.2.2 remote-as external
    nv set vrf default router bgp neighbor 192.0.2.2 update-source 192.0.2.9  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set router bgp autonomous-system 65001
    nv set interface swp1 ipv4 address 192.0.2.1/24
    nv set vrf default router bgp neighbor 192.0.2.2 remote-as external
    nv set vrf default router bgp neighbor 192.0.2.2 update-source 192.0.2.1

bgp-no-router-id:
  source: >-
    NVUE API, in the Cumulus Linux guide, shows an apply that fails for want of a router id.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set router bgp autonomous-system 65001
    nv set interface swp1
    nv set interface lo ipv6 address 2001:db8::1/128
    nv set vrf default router bgp neighbor swp1 remote-as external
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set router bgp autonomous-system 65001
    nv set interface swp1
    nv set interface lo ipv6 address 2001:db8::1/128
    nv set vrf default router bgp neighbor swp1 remote-as external
    nv set router bgp router-id 10.0.0.1

mlag-no-shared-address:
  source: >-
    Issue 2431 and pull request 2432 of ipspace/netlab show the VXLAN device held down.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set interface lo ipv4 address 10.0.0.1/32
    nv set interface peerlink bond member swp31-32
    nv set mlag peer-ip linklocal
    nv set mlag backup 10.0.0.2
    nv set bridge domain br_default vlan 10 vni 10010
    nv set nve vxlan source address 10.0.0.1  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set interface lo ipv4 address 10.0.0.1/32
    nv set interface peerlink bond member swp31-32
    nv set mlag peer-ip linklocal
    nv set mlag backup 10.0.0.2
    nv set bridge domain br_default vlan 10 vni 10010
    nv set nve vxlan source address 10.0.0.1
    nv set nve vxlan mlag shared-address 10.0.1.12

mlag-backup-self:
  source: >-
    MLAG, in the Cumulus Linux guide, uses the peer's loopback or management address.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set interface lo ipv4 address 10.0.0.1/32
    nv set interface peerlink bond member swp31-32
    nv set mlag peer-ip linklocal
    nv set mlag backup 10.0.0.1  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set interface lo ipv4 address 10.0.0.1/32
    nv set interface peerlink bond member swp31-32
    nv set mlag peer-ip linklocal
    nv set mlag backup 10.0.0.2
