# `# <-` marks the line that the finding points at.
port-vlan-unlisted:
  source: VLAN-aware Bridge Mode, in the Cumulus Linux guide, by which a trunk carries the VLANs of its bridge.
  file: leaf1.nv
  fails: |
    nv set system hostname leaf1
    nv set bridge domain br_default vlan 10,20
    nv set interface swp1 bridge domain br_default access 12  # <-
  passes: |
    nv set system hostname leaf1
    nv set bridge domain br_default vlan 10,20
    nv set interface swp1 bridge domain br_default access 10

bgp-no-asn:
  source: Basic BGP Configuration, in the Cumulus Linux guide, whose first step is the ASN.
  file: leaf1.nv
  fails: |
    nv set system hostname leaf1
    nv set vrf default router bgp neighbor swp1 remote-as external
    nv set router bgp router-id 10.0.0.1  # <-
  passes: |
    nv set system hostname leaf1
    nv set vrf default router bgp neighbor swp1 remote-as external
    nv set router bgp autonomous-system leaf

mlag-no-peer-link:
  source: Multi-Chassis Link Aggregation, in the Cumulus Linux guide, requires a link between the peers.
  file: leaf1.nv
  fails: |
    nv set system hostname leaf1
    nv set mlag backup 10.0.0.2
    nv set interface bond1 bond member swp49-50
  passes: |
    nv set system hostname leaf1
    nv set mlag backup 10.0.0.2
    nv set interface peerlink bond member swp49-50

evpn-vtep-unowned:
  source: RFC 7348, section 4.1, by which a VTEP is reached at its source address.
  file: leaf1.nv
  fails: |
    nv set system hostname leaf1
    nv set interface lo ipv4 address 10.0.0.1/32
    nv set nve vxlan source address 10.0.0.11  # <-
  passes: |
    nv set system hostname leaf1
    nv set interface lo ipv4 address 10.0.0.1/32
    nv set nve vxlan source address 10.0.0.1

evpn-vni-idle:
  source: RFC 7348, section 4, by which only hosts on one VNI reach each other.
  file: leaf1.nv
  fails: |
    nv set system hostname leaf1
    nv set vrf default router bgp neighbor swp1 remote-as external
    nv set vrf default router bgp neighbor swp1 address-family l2vpn-evpn
    nv set router bgp autonomous-system 65101
    nv set bridge domain br_default vlan 10 vni 10010
    nv set evpn state disabled  # <-
  passes: |
    nv set system hostname leaf1
    nv set vrf default router bgp neighbor swp1 remote-as external
    nv set vrf default router bgp neighbor swp1 address-family l2vpn-evpn
    nv set router bgp autonomous-system 65101
    nv set bridge domain br_default vlan 10 vni 10010
    nv set evpn state enabled

bgp-port-not-routed:
  source: BGP Unnumbered, in the Cumulus Linux guide, peers over a routed port's link-local address.
  file: leaf1.nv
  fails: |
    nv set system hostname leaf1
    nv set router bgp autonomous-system 65101
    nv set vrf default router bgp neighbor swp51 remote-as external
    nv set interface swp1-51 bridge domain br_default  # <-
  passes: |
    nv set system hostname leaf1
    nv set router bgp autonomous-system 65101
    nv set vrf default router bgp neighbor swp51 remote-as external
    nv set interface swp1-48 bridge domain br_default

port-bond-one-end:
  source: Bonding, in the Cumulus Linux guide, by which a bond runs LACP with its far end.
  beside:
    spine1.nv: |
      nv set interface bond1 bond member swp1-2
    topology.dot: |
      graph G {
        "leaf1":"swp51" -- "spine1":"swp1"
        "leaf1":"swp52" -- "spine1":"swp2"
      }
  file: leaf1.nv
  fails: |
    nv set system hostname leaf1
    nv set interface bond1 bond member swp51
    nv set interface swp52 link state up  # <-
  passes: |
    nv set system hostname leaf1
    nv set interface bond1 bond member swp51-52
