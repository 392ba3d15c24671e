# `# <-` marks the line that the finding points at.
evpn-target-unexported:
  source: RFC 7432, section 7.10, and the Cumulus Linux user guide, Inter-subnet Routing.
  beside: &other_leaf
    leaf2.nv: |
      nv set nve vxlan source address 10.0.0.2
      nv set vrf red evpn vni 4001
      nv set vrf red router bgp route-import from-evpn route-target 1:4001
      nv set vrf red router bgp route-export to-evpn route-target 1:4001
  file: leaf1.nv
  fails: |
    nv set nve vxlan source address 10.0.0.1
    nv set vrf red evpn vni 4001
    nv set vrf red router bgp route-import from-evpn route-target 1:4010  # <-
    nv set vrf red router bgp route-export to-evpn route-target 1:4001
  passes: &this_leaf |
    nv set nve vxlan source address 10.0.0.1
    nv set vrf red evpn vni 4001
    nv set vrf red router bgp route-import from-evpn route-target 1:4001
    nv set vrf red router bgp route-export to-evpn route-target 1:4001

evpn-target-unimported:
  source: RFC 7432, section 7.10, and the Cumulus Linux user guide, Inter-subnet Routing.
  beside: *other_leaf
  file: leaf1.nv
  fails: |
    nv set nve vxlan source address 10.0.0.1
    nv set vrf red evpn vni 4001
    nv set vrf red router bgp route-import from-evpn route-target 1:4001
    nv set vrf red router bgp route-export to-evpn route-target 1:4010  # <-
  passes: *this_leaf
