# `# <-` marks the line that the finding points at.
evpn-default-vrf-vni:
  source: >-
    Inter-subnet Routing, in the Cumulus Linux guide, maps layer 3 VNIs to tenant VRFs only.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set vrf default evpn vni 5001  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set vrf red evpn vni 5001

evpn-vrf-vlan-bridged:
  source: >-
    Inter-subnet Routing, in the Cumulus Linux guide, keeps the VLAN of a layer 3 VNI out of the
    bridge.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set vrf red evpn vni 5001
    nv set vrf red evpn vlan 3001
    nv set bridge domain br_default vlan 3001  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set vrf red evpn vni 5001
    nv set vrf red evpn vlan 3001
    nv set bridge domain br_default vlan 10

evpn-vtep-families-mixed:
  source: >-
    The EVPN chapter of the Cumulus Linux guide does not support a mix of IPv4 and IPv6 VTEPs.
  file: leaf1.nv
  beside:
    leaf2.nv: |
      # leaf2: SN5600, Cumulus Linux 5.16
      nv set nve vxlan source address 10.0.0.2
    leaf3.nv: |
      # leaf3: SN5600, Cumulus Linux 5.16
      nv set nve vxlan source address 10.0.0.3
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set nve vxlan source address 2001:db8::1  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set nve vxlan source address 10.0.0.1

evpn-mac-learning:
  source: >-
    The EVPN chapter of the Cumulus Linux guide turns MAC learning off on VXLAN.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set evpn state enabled
    nv set nve vxlan mac-learning enabled  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set evpn state enabled
    nv set nve vxlan mac-learning disabled

evpn-arp-suppression-off:
  source: >-
    EVPN Enhancements, in the Cumulus Linux guide, recommends suppression on every VTEP, and EVPN
    Multihoming requires it.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set evpn state enabled
    nv set nve vxlan arp-nd-suppress disabled  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set evpn state enabled
    nv set nve vxlan arp-nd-suppress enabled

evpn-auto-route-target:
  source: >-
    EVPN Enhancements, in the Cumulus Linux guide, asks for manual route targets with a four-byte
    ASN.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set evpn state enabled
    nv set router bgp autonomous-system 4200000001
    nv set bridge domain br_default vlan 10 vni 1010  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set evpn state enabled
    nv set router bgp autonomous-system 4200000001
    nv set bridge domain br_default vlan 10 vni 1010
    nv set evpn vni 1010 route-target both 65000:1010
