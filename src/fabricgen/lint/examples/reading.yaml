# `# <-` marks the line that the finding points at.
nvue-syntax:
  source: The Cumulus Linux user guide, NVUE CLI.
  file: leaf1.nv
  fails: |
    nv set interface swp1 link mtu 9216
    nv set interface swp1 description to spine1  # <-
  passes: |
    nv set interface swp1 link mtu 9216
    nv set interface swp1 description 'to spine1'

system-duplicate-hostname:
  source: The Cumulus Linux user guide, Prescriptive Topology Manager, which knows a switch by its name.
  beside:
    a.nv: |
      nv set system hostname leaf1
      nv set interface swp1 link mtu 9216
  file: b.nv
  fails: |
    nv set system hostname leaf1
    nv set interface swp1 link mtu 9000  # <-
  passes: |
    nv set interface swp1 link mtu 9216
    nv set system hostname leaf1

cabling-syntax:
  source: The Cumulus Linux user guide, Prescriptive Topology Manager.
  file: topology.dot
  fails: |
    graph G {
      "leaf1":"swp1" -- "spine1"  # <-
    }
  passes: |
    graph G {
      "leaf1":"swp1" -- "spine1":"swp1"
    }

cabling-port-reused:
  source: The Cumulus Linux user guide, Prescriptive Topology Manager.
  file: topology.dot
  fails: |
    graph G {
      "leaf1":"swp1" -- "spine1":"swp1"
      "leaf2":"swp1" -- "spine1":"swp1"  # <-
    }
  passes: |
    graph G {
      "leaf1":"swp1" -- "spine1":"swp1"
      "leaf2":"swp1" -- "spine1":"swp2"
    }
