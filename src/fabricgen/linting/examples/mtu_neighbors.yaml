# `# <-` marks the line that the finding points at.
mtu-neighbor-mismatch:
  source: >-
    FRR's `ospf_db_desc` drops a packet from a neighbor with a larger MTU. Switch Port Attributes,
    in the Cumulus Linux guide, has VLAN interfaces inherit the MTU of the interface under them.
  beside:
    topology.dot: |
      graph G { leaf1:swp1 -- leaf2:swp1 }
    leaf1.nv: |
      nv set system hostname leaf1
      nv set interface swp1.100 ipv4 address 10.0.0.0/31
      nv set interface swp1.100 router ospf area 0
  file: leaf2.nv
  fails: |
    nv set interface swp1.100 ipv4 address 10.0.0.1/31
    nv set interface swp1.100 router ospf area 0
    nv set interface swp1.100 link mtu 1500  # <-
  passes: |
    nv set interface swp1.100 ipv4 address 10.0.0.1/31
    nv set interface swp1.100 router ospf area 0
