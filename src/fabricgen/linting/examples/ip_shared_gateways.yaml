# `# <-` marks the line that the finding points at.
ip-gateway-vrf-differs:
  source: >-
    A switch routes a host's packets by the table of the VRF that the VLAN's interface is in.
  file: leaf1.nv
  beside:
    leaf2.nv: |
      # leaf2: SN5600, Cumulus Linux 5.16
      nv set system hostname leaf2
      nv set bridge domain br_default vlan 10 vni 1010
      nv set vrf red evpn vni 5001
      nv set interface vlan10 ipv4 vrr address 10.0.10.1/24
      nv set interface vlan10 vrf red
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set bridge domain br_default vlan 10 vni 1010
    nv set vrf red evpn vni 5001
    nv set interface vlan10 ipv4 vrr address 10.0.10.1/24  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set bridge domain br_default vlan 10 vni 1010
    nv set vrf red evpn vni 5001
    nv set interface vlan10 ipv4 vrr address 10.0.10.1/24
    nv set interface vlan10 vrf red

ip-vrr-outside-subnet:
  source: >-
    A host reaches its gateway by ARP, so the gateway has to be in the host's subnet.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set bridge domain br_default vlan 10 vni 1010
    nv set interface vlan10 ipv4 address 10.0.10.2/24
    nv set interface vlan10 ipv4 vrr address 10.0.11.1/24  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set bridge domain br_default vlan 10 vni 1010
    nv set interface vlan10 ipv4 address 10.0.10.2/24
    nv set interface vlan10 ipv4 vrr address 10.0.10.1/24

ip-vrrp-id-differs:
  source: >-
    Virtual Router Redundancy Protocol, in the Cumulus Linux guide, elects a master within one
    virtual router, whose id is the last byte of its MAC.
  file: leaf1.nv
  beside:
    leaf2.nv: |
      # leaf2: SN5600, Cumulus Linux 5.16
      nv set system hostname leaf2
      nv set bridge domain br_default vlan 10 vni 1010
      nv set interface vlan10 ipv4 address 10.0.10.3/24
      nv set interface vlan10 ipv4 vrrp virtual-router 1 address 10.0.10.1
    leaf3.nv: |
      # leaf3: SN5600, Cumulus Linux 5.16
      nv set system hostname leaf3
      nv set bridge domain br_default vlan 10 vni 1010
      nv set interface vlan10 ipv4 address 10.0.10.4/24
      nv set interface vlan10 ipv4 vrrp virtual-router 1 address 10.0.10.1
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set bridge domain br_default vlan 10 vni 1010
    nv set interface vlan10 ipv4 address 10.0.10.2/24
    nv set interface vlan10 ipv4 vrrp virtual-router 2 address 10.0.10.1  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set bridge domain br_default vlan 10 vni 1010
    nv set interface vlan10 ipv4 address 10.0.10.2/24
    nv set interface vlan10 ipv4 vrrp virtual-router 1 address 10.0.10.1
