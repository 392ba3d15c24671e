# `# <-` marks the line that the finding points at.
ip-duplicate:
  intent: evpn-vxlan
  fails: |
    overrides:
      - match: leaf03
        loopback: 10.10.0.1  # <-
  passes: |
    overrides:
      - match: leaf03
        loopback: 10.10.1.1

ip-subnet-overlap:
  intent: evpn-vxlan
  replaces: |2
          db: {vlan: 120, subnet: 10.1.20.0/24, static: 10.1.20.11-10.1.20.99}
  fails: |2
          db: {vlan: 120, subnet: 10.1.0.0/16, static: 10.1.20.11-10.1.20.99}  # <-
  passes: |2
          db: {vlan: 120, subnet: 10.1.20.0/24, static: 10.1.20.11-10.1.20.99}

ip-reused:
  intent: spectrum-x
  replaces: |2
        hosts: gpu
  fails: |2
        hosts: gpu[001-015]
      second:  # <-
        type: spectrum-x
        release: "5.16"
        platform: SN5600
        hosts: gpu016
  passes: |2
        hosts: gpu[001-015]
      second:
        type: spectrum-x
        release: "5.16"
        platform: SN5600
        hosts: gpu016
        pools: {loopbacks: 10.254.0.0/24, hosts: 10.16.0.0/12}
