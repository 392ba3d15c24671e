# `# <-` marks the line that the finding points at.
cabling-port-unconfigured:
  source: The Cumulus Linux user guide, Interface Configuration and Management.
  beside:
    topology.dot: |
      graph G { "leaf1":"swp2" -- "server1":"eth1" }
  file: leaf1.nv
  fails: |
    nv set interface swp1 link state up  # <-
  passes: |
    nv set interface swp1-2 link state up

cabling-uplinks-unequal:
  source: NVIDIA's DGX SuperPOD reference architecture, whose leaves all have the same uplinks.
  beside:
    leaf2.nv: |
      nv set qos roce mode lossless
      nv set interface swp1 ipv4 address 10.0.2.1/31
      nv set interface swp33-34 link speed 400G
      nv set vrf default router bgp neighbor swp33 remote-as external
      nv set vrf default router bgp neighbor swp34 remote-as external
  file: leaf1.nv
  fails: |
    nv set qos roce mode lossless
    nv set interface swp1 ipv4 address 10.0.1.1/31
    nv set interface swp33 link speed 400G
    nv set interface swp34 link speed 200G  # <-
    nv set vrf default router bgp neighbor swp33 remote-as external
    nv set vrf default router bgp neighbor swp34 remote-as external
  passes: |
    nv set qos roce mode lossless
    nv set interface swp1 ipv4 address 10.0.1.1/31
    nv set interface swp33-34 link speed 400G
    nv set vrf default router bgp neighbor swp33 remote-as external
    nv set vrf default router bgp neighbor swp34 remote-as external

cabling-wrong-rail:
  source: NVIDIA's DGX SuperPOD reference architecture, on rail-aligned cabling.
  beside:
    leaf0.nv: &leaf |
      nv set qos roce mode lossless
      nv set interface swp1-5 link state up
    leaf1.nv: *leaf
  file: topology.dot
  fails: |
    graph G {
      gpu1:rail0 -- leaf0:swp1; gpu1:rail1 -- leaf1:swp1
      gpu2:rail0 -- leaf0:swp2; gpu2:rail1 -- leaf1:swp2
      gpu3:rail0 -- leaf0:swp3; gpu3:rail1 -- leaf1:swp3
      gpu4:rail0 -- leaf0:swp4; gpu4:rail1 -- leaf0:swp5  # <-
    }
  passes: |
    graph G {
      gpu1:rail0 -- leaf0:swp1; gpu1:rail1 -- leaf1:swp1
      gpu2:rail0 -- leaf0:swp2; gpu2:rail1 -- leaf1:swp2
      gpu3:rail0 -- leaf0:swp3; gpu3:rail1 -- leaf1:swp3
      gpu4:rail0 -- leaf0:swp4; gpu4:rail1 -- leaf1:swp4
    }
