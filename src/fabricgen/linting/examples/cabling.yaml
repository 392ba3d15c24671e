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
  file: cables.csv
  fails: |
    fabric,a_device,a_role,a_port,b_device,b_role,b_port,speed,rail,plane
    compute,gpu1,host,rail0,leaf0,leaf,swp1,400G,0,
    compute,gpu1,host,rail1,leaf1,leaf,swp1,400G,1,
    compute,gpu2,host,rail0,leaf0,leaf,swp2,400G,0,
    compute,gpu2,host,rail1,leaf1,leaf,swp2,400G,1,
    compute,gpu3,host,rail0,leaf0,leaf,swp3,400G,0,
    compute,gpu3,host,rail1,leaf1,leaf,swp3,400G,1,
    compute,gpu4,host,rail0,leaf0,leaf,swp4,400G,0,
    compute,gpu4,host,rail1,leaf0,leaf,swp5,400G,1,,  # <-
  passes: |
    fabric,a_device,a_role,a_port,b_device,b_role,b_port,speed,rail,plane
    compute,gpu1,host,rail0,leaf0,leaf,swp1,400G,0,
    compute,gpu1,host,rail1,leaf1,leaf,swp1,400G,1,
    compute,gpu2,host,rail0,leaf0,leaf,swp2,400G,0,
    compute,gpu2,host,rail1,leaf1,leaf,swp2,400G,1,
    compute,gpu3,host,rail0,leaf0,leaf,swp3,400G,0,
    compute,gpu3,host,rail1,leaf1,leaf,swp3,400G,1,
    compute,gpu4,host,rail0,leaf0,leaf,swp4,400G,0,
    compute,gpu4,host,rail1,leaf1,leaf,swp4,400G,1,

cabling-hostname-differs:
  source: The Cumulus Linux user guide, Prescriptive Topology Manager, which goes by LLDP's names.
  beside:
    topology.dot: |
      graph G { "leaf1":"swp1" -- "server1":"eth1" }
  file: leaf1.nv
  fails: |
    nv set system hostname laef1  # <-
    nv set interface swp1 link state up
  passes: |
    nv set system hostname leaf1
    nv set interface swp1 link state up
