# `# <-` marks the line that the finding points at.
evpn-segment-two-ids:
  source: >-
    EVPN Multihoming, in the Cumulus Linux guide, takes either an identifier or a local id.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface swp49 evpn multihoming uplink enabled
    nv set interface bond1 bond member swp1
    nv set evpn multihoming segment mac-address 44:38:39:ff:00:01
    nv set interface bond1 evpn multihoming segment local-id 1
    nv set interface bond1 evpn multihoming segment identifier 00:44:38:39:ff:00:01:00:00:01  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface swp49 evpn multihoming uplink enabled
    nv set interface bond1 bond member swp1
    nv set evpn multihoming segment mac-address 44:38:39:ff:00:01
    nv set interface bond1 evpn multihoming segment local-id 1

evpn-segment-mismatch:
  source: >-
    EVPN Multihoming, in the Cumulus Linux guide, asks for one segment MAC on all links to a server.
  file: leaf1.nv
  beside:
    leaf2.nv: |
      # leaf2: SN5600, Cumulus Linux 5.16
      nv set interface swp49 evpn multihoming uplink enabled
      nv set interface bond1 bond member swp1
      nv set interface bond1 evpn multihoming segment local-id 1
      nv set interface bond1 evpn multihoming segment mac-address 44:38:39:ff:00:01
    topology.dot: |
      graph G {
        "leaf1":"swp1" -- "web1":"eth1"
        "leaf2":"swp1" -- "web1":"eth2"
      }
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface swp49 evpn multihoming uplink enabled
    nv set interface bond1 bond member swp1
    nv set interface bond1 evpn multihoming segment local-id 1
    nv set interface bond1 evpn multihoming segment mac-address 44:38:39:ff:00:02  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface swp49 evpn multihoming uplink enabled
    nv set interface bond1 bond member swp1
    nv set interface bond1 evpn multihoming segment local-id 1
    nv set interface bond1 evpn multihoming segment mac-address 44:38:39:ff:00:01

evpn-segment-reused:
  source: >-
    EVPN Multihoming, in the Cumulus Linux guide, asks for an ESI that is unique in the pod.
  file: leaf2.nv
  beside:
    leaf1.nv: |
      # leaf1: SN5600, Cumulus Linux 5.16
      nv set interface swp49 evpn multihoming uplink enabled
      nv set interface bond1 bond member swp1
      nv set evpn multihoming segment mac-address 44:38:39:ff:00:01
      nv set interface bond1 evpn multihoming segment local-id 1
    topology.dot: |
      graph G {
        "leaf1":"swp1" -- "web1":"eth1"
        "leaf2":"swp1" -- "web2":"eth1"
      }
  fails: |
    # leaf2: SN5600, Cumulus Linux 5.16
    nv set interface swp49 evpn multihoming uplink enabled
    nv set interface bond1 bond member swp1
    nv set evpn multihoming segment mac-address 44:38:39:ff:00:01
    nv set interface bond1 evpn multihoming segment local-id 1  # <-
  passes: |
    # leaf2: SN5600, Cumulus Linux 5.16
    nv set interface swp49 evpn multihoming uplink enabled
    nv set interface bond1 bond member swp1
    nv set evpn multihoming segment mac-address 44:38:39:ff:00:01
    nv set interface bond1 evpn multihoming segment local-id 2

evpn-no-uplinks:
  source: >-
    EVPN Multihoming, in the Cumulus Linux guide, makes uplink tracking one of its three steps.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set evpn multihoming state enabled  # <-
    nv set interface bond1 bond member swp1
    nv set interface bond1 evpn multihoming segment local-id 1
    nv set interface bond1 evpn multihoming segment mac-address 44:38:39:ff:00:01
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set evpn multihoming state enabled
    nv set interface swp49 evpn multihoming uplink enabled
    nv set interface bond1 bond member swp1
    nv set interface bond1 evpn multihoming segment local-id 1
    nv set interface bond1 evpn multihoming segment mac-address 44:38:39:ff:00:01

evpn-multihoming-partial:
  source: >-
    EVPN Multihoming, in the Cumulus Linux guide, recommends it on all VTEPs, to avoid duplicate
    packets.
  file: leaf1.nv
  beside:
    leaf2.nv: |
      # leaf2: SN5600, Cumulus Linux 5.16
      nv set bridge domain br_default vlan 10 vni 1010
      nv set interface swp49 evpn multihoming uplink enabled
      nv set interface bond1 bond member swp1
      nv set evpn multihoming segment mac-address 44:38:39:ff:00:01
      nv set interface bond1 evpn multihoming segment local-id 1
      nv set interface bond1 bridge domain br_default access 10
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set bridge domain br_default vlan 10 vni 1010
    nv set evpn multihoming state disabled  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set bridge domain br_default vlan 10 vni 1010
    nv set evpn multihoming state enabled
