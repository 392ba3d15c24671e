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

nvue-no-config:
  source: ssh(1), whose messages a backup job saves in place of the config if it redirects stderr.
  beside:
    spine1.nv: |
      nv set system hostname spine1
  file: leaf1.nv
  fails: |
    ssh: connect to host leaf1 port 22: No route to host  # <-
  passes: |
    nv set system hostname leaf1
    nv set interface swp1 link mtu 9216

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
  beside:
    cables.csv: |
      a_device,a_port,b_device,b_port
      leaf1,swp1,spine1,swp1
  file: topology.dot
  fails: |
    graph G {
      "leaf2":"swp1" -- "spine1":"swp1"  # <-
    }
  passes: |
    graph G {
      "leaf1":"swp1" -- "spine1":"swp1"
      "leaf2":"swp1" -- "spine1":"swp2"
    }

nvue-no-equivalent:
  source: The NVUE schemas of 5.9 and 5.16.
  converts_to: "5.9"
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set system forwarding packet-trim state enabled  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1

nvue-converted:
  source: The output is written from the settings, of which comments are no part.
  converts_to: "5.16"
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    # To spine1.  # <-
    nv set interface swp1 link mtu 9216
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set interface swp1 description 'To spine1.'
