# `# <-` marks the line that the finding points at.
port-description:
  source: >-
    Interface Configuration and Management, in the Cumulus Linux guide, lists what a description
    cannot hold.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface swp1 description "the lab's uplink"  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface swp1 description "uplink of the lab"

port-subinterface-vlan-one:
  source: >-
    Interface Configuration and Management, in the Cumulus Linux guide, rules out a routed
    subinterface for VLAN 1.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface swp1.1 ipv4 address 192.0.2.0/31  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface swp1.100 ipv4 address 192.0.2.0/31

port-subinterface-bridged:
  source: >-
    Issue 5130609 in the release notes of Cumulus Linux 5.17 calls this unsupported.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set bridge domain br_default vlan 100
    nv set interface swp1 bridge domain br_default
    nv set interface swp1.100 ipv4 address 192.0.2.0/31  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set bridge domain br_default vlan 100
    nv set interface swp1 bridge domain br_default
    nv set interface swp1.200 ipv4 address 192.0.2.0/31

system-reserved-vlan:
  source: >-
    VLAN-aware Bridge Mode, in the Cumulus Linux guide, gives the reserved ranges.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set bridge domain br_default vlan 3800  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set bridge domain br_default vlan 3700

mtu-bridge-lowered:
  source: >-
    Switch Port Attributes, in the Cumulus Linux guide, gives a bridge the lowest MTU of its ports.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set bridge domain br_default vlan 10
    nv set interface vlan10 ipv4 address 10.0.10.1/24
    nv set interface swp1-3 bridge domain br_default access 10
    nv set interface swp3 link mtu 1500  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set bridge domain br_default vlan 10
    nv set interface vlan10 ipv4 address 10.0.10.1/24
    nv set interface swp1-3 bridge domain br_default access 10
    nv set interface swp1-3 link mtu 9000

port-description-comma:
  source: >-
    Prescriptive Topology Manager, in the Cumulus Linux guide, rules out commas in port
    descriptions.
  file: leaf1.nv
  beside:
    topology.dot: |
      graph G {
        "leaf1":"swp1" -- "web1":"eth1"
      }
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface swp1 description "web1, first port"  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface swp1 description "web1 first port"
