# `# <-` marks the line that the finding points at.
bgp-multipath-strict:
  source: >-
    Optional BGP Configuration, in the Cumulus Linux guide, needs `aspath-ignore` for paths through
    different ASNs.
  file: leaf1.nv
  beside:
    spine1.nv: |
      # spine1: SN5600, Cumulus Linux 5.16
      nv set interface swp1
      nv set router bgp autonomous-system 65101
      nv set vrf default router bgp neighbor swp1 remote-as external
    spine2.nv: |
      # spine2: SN5600, Cumulus Linux 5.16
      nv set interface swp1
      nv set router bgp autonomous-system 65102
      nv set vrf default router bgp neighbor swp1 remote-as external
      nv set interface swp2
    topology.dot: |
      graph G {
        "leaf1":"swp49" -- "spine1":"swp1"
        "leaf1":"swp50" -- "spine2":"swp1"
      }
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set bridge domain br_default vlan 10
    nv set interface swp1 bridge domain br_default
    nv set interface swp49-50
    nv set router bgp autonomous-system 65001
    nv set vrf default router bgp neighbor swp49 remote-as external
    nv set vrf default router bgp neighbor swp50 remote-as external
    nv set vrf default router bgp path-selection multipath aspath-ignore disabled  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set bridge domain br_default vlan 10
    nv set interface swp1 bridge domain br_default
    nv set interface swp49-50
    nv set router bgp autonomous-system 65001
    nv set vrf default router bgp neighbor swp49 remote-as external
    nv set vrf default router bgp neighbor swp50 remote-as external
    nv set vrf default router bgp path-selection multipath aspath-ignore enabled

bgp-weight-inbound:
  source: >-
    BGP Weighted Equal Cost Multipath, in the Cumulus Linux guide, applies weights outbound only.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set router policy route-map WEIGHT rule 10 action permit
    nv set router policy route-map WEIGHT rule 10 set ext-community-bw multipaths
    nv set vrf default router bgp peer-group up address-family ipv4-unicast policy inbound route-map WEIGHT  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set router policy route-map WEIGHT rule 10 action permit
    nv set router policy route-map WEIGHT rule 10 set ext-community-bw multipaths
    nv set vrf default router bgp peer-group up address-family ipv4-unicast policy outbound route-map WEIGHT

bgp-weight-internal:
  source: >-
    BGP Weighted Equal Cost Multipath, in the Cumulus Linux guide, supports it in eBGP fabrics only.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set router policy route-map WEIGHT rule 10 action permit
    nv set router policy route-map WEIGHT rule 10 set ext-community-bw multipaths
    nv set vrf default router bgp peer-group up remote-as internal
    nv set vrf default router bgp peer-group up address-family ipv4-unicast policy outbound route-map WEIGHT  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set router policy route-map WEIGHT rule 10 action permit
    nv set router policy route-map WEIGHT rule 10 set ext-community-bw multipaths
    nv set vrf default router bgp peer-group up remote-as external
    nv set vrf default router bgp peer-group up address-family ipv4-unicast policy outbound route-map WEIGHT

bgp-bfd-profile-undefined:
  source: >-
    Bidirectional Forwarding Detection, in the Cumulus Linux guide, defines a profile before it
    attaches it.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set router bfd state enabled
    nv set router bfd profile fast detect-multiplier 3
    nv set vrf default router bgp peer-group up bfd profile quick  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set router bfd state enabled
    nv set router bfd profile fast detect-multiplier 3
    nv set vrf default router bgp peer-group up bfd profile fast

bgp-bfd-off:
  source: >-
    Bidirectional Forwarding Detection, in the Cumulus Linux guide, turns BFD on for the whole
    switch first.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set router bfd profile fast detect-multiplier 3
    nv set vrf default router bgp peer-group up bfd profile fast
    nv set router bfd state disabled  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set router bfd profile fast detect-multiplier 3
    nv set vrf default router bgp peer-group up bfd profile fast
    nv set router bfd state enabled

bgp-own-asn-filter:
  source: >-
    Issue 5015786 in the release notes of Cumulus Linux 5.17 describes the failed apply.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.17
    nv set router policy route-map OWN rule 10 action permit
    nv set vrf default router bgp peer-group up address-family l2vpn-evpn aspath allow-my-asn state enabled
    nv set vrf default router bgp peer-group up address-family l2vpn-evpn aspath allow-my-asn route-map OWN  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.17
    nv set router policy route-map OWN rule 10 action permit
    nv set vrf default router bgp peer-group up address-family l2vpn-evpn aspath allow-my-asn state enabled

ip-ospf-not-point-to-point:
  source: >-
    Open Shortest Path First v2, in the Cumulus Linux guide, makes every unnumbered interface
    point-to-point.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set interface lo,swp1 ipv4 address 10.0.0.1/32
    nv set interface swp1 router ospf area 0  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set interface lo,swp1 ipv4 address 10.0.0.1/32
    nv set interface swp1 router ospf area 0
    nv set interface swp1 router ospf network-type point-to-point

ip-ospf-network-unnumbered:
  source: >-
    Open Shortest Path First v2, in the Cumulus Linux guide, does not support `network` with
    unnumbered interfaces.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface lo,swp1 ipv4 address 10.0.0.1/32
    nv set interface swp1 router ospf network-type point-to-point
    nv set vrf default router ospf area 0 network 10.0.0.1/32  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface lo,swp1 ipv4 address 10.0.0.1/32
    nv set interface swp1 router ospf network-type point-to-point
    nv set interface lo,swp1 router ospf area 0
