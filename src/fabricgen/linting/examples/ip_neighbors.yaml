# `# <-` marks the line that the finding points at.
ip-ospf-mismatch:
  source: RFC 2328, sections 8.2 and 10.5, on the packets and hellos that a router drops.
  beside:
    spine1.nv: |
      nv set interface swp1 ipv4 address 10.0.0.0/31
      nv set interface swp1-2 router ospf area 0
  file: leaf1.nv
  fails: |
    nv set interface swp1 ipv4 address 10.0.0.1/31
    nv set interface swp1 router ospf area 1  # <-
  passes: |
    nv set interface swp1 ipv4 address 10.0.0.1/31
    nv set interface swp1 router ospf area 0.0.0.0

ip-vrr-address-differs:
  source: Virtual Router Redundancy, in the Cumulus Linux guide, gives every switch one virtual address.
  beside:
    leaf1.nv: |
      nv set interface vlan10 ipv4 vrr address 10.1.10.1/24
  file: leaf2.nv
  fails: |
    nv set interface vlan10 ipv4 vrr address 10.1.10.11/24  # <-
  passes: |
    nv set interface vlan10 ipv4 vrr address 10.1.10.1/24

ip-ospf-duplicate-router-id:
  source: RFC 2328, section 1.2, by which a router id is unique in its autonomous system.
  beside:
    spine1.nv: |
      nv set interface lo ipv4 address 10.9.0.1/32
      nv set interface swp1 ipv4 address 10.0.0.0/31
      nv set interface lo,swp1 router ospf area 0
      nv set vrf default router ospf router-id 10.9.0.1
  file: leaf1.nv
  fails: |
    nv set interface swp1 ipv4 address 10.0.0.1/31
    nv set interface swp1 router ospf area 0
    nv set vrf default router ospf router-id 10.9.0.1  # <-
  passes: |
    nv set interface swp1 ipv4 address 10.0.0.1/31
    nv set interface swp1 router ospf area 0
    nv set vrf default router ospf router-id 10.9.0.11
