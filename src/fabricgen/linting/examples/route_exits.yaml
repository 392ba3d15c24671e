# `# <-` marks the line that the finding points at.
route-loop:
  source: The Cumulus Linux user guide, Static Routing.
  beside:
    leaf1.nv: |
      nv set system hostname leaf1
      nv set interface swp1 ipv4 address 10.1.0.1/31
      nv set vrf default router static 10.9.0.0/16 via 10.1.0.0
  file: leaf2.nv
  fails: |
    nv set system hostname leaf2
    nv set interface swp1 ipv4 address 10.1.0.0/31
    nv set interface swp2 ipv4 address 192.0.2.0/31
    nv set vrf default router static 10.9.0.0/16 via 10.1.0.1  # <-
  passes: |
    nv set system hostname leaf2
    nv set interface swp1 ipv4 address 10.1.0.0/31
    nv set interface swp2 ipv4 address 192.0.2.0/31
    nv set vrf default router static 10.9.0.0/16 via 192.0.2.1

route-static-unresolved:
  source: The Cumulus Linux user guide, Static Routing.
  file: leaf1.nv
  fails: |
    nv set system hostname leaf1
    nv set interface swp1 ipv4 address 192.0.2.0/31
    nv set vrf default router static 0.0.0.0/0 via 192.0.2.9  # <-
  passes: |
    nv set system hostname leaf1
    nv set interface swp1 ipv4 address 192.0.2.0/31
    nv set vrf default router static 0.0.0.0/0 via 192.0.2.1

route-exit-unshared:
  source: The Cumulus Linux user guide, Route Filtering and Redistribution.
  beside:
    leaf2.nv: |
      nv set system hostname leaf2
      nv set interface swp1 ipv4 address 10.1.0.1/31
      nv set router bgp autonomous-system 65102
      nv set vrf default router bgp neighbor 10.1.0.0 remote-as external
      nv set interface swp9 ipv4 address 10.2.2.1/24
      nv set vrf default router bgp address-family ipv4-unicast network 10.2.2.0/24
  file: leaf1.nv
  fails: |
    nv set system hostname leaf1
    nv set interface swp1 ipv4 address 10.1.0.0/31
    nv set router bgp autonomous-system 65101
    nv set vrf default router bgp neighbor 10.1.0.1 remote-as external
    nv set interface swp2 ipv4 address 192.0.2.0/31
    nv set vrf default router static 0.0.0.0/0 via 192.0.2.1
  passes: |
    nv set system hostname leaf1
    nv set interface swp1 ipv4 address 10.1.0.0/31
    nv set router bgp autonomous-system 65101
    nv set vrf default router bgp neighbor 10.1.0.1 remote-as external
    nv set interface swp2 ipv4 address 192.0.2.0/31
    nv set vrf default router static 0.0.0.0/0 via 192.0.2.1
    nv set vrf default router bgp address-family ipv4-unicast redistribute static state enabled

route-network-unowned:
  source: FRR's manual, on `bgp network import-check`.
  file: leaf1.nv
  fails: |
    nv set system hostname leaf1
    nv set interface lo ipv4 address 10.0.0.13/32
    nv set router bgp autonomous-system 65101
    nv set vrf default router bgp address-family ipv4-unicast network 10.0.0.31/32  # <-
  passes: |
    nv set system hostname leaf1
    nv set interface lo ipv4 address 10.0.0.13/32
    nv set router bgp autonomous-system 65101
    nv set vrf default router bgp address-family ipv4-unicast network 10.0.0.13/32
