# `# <-` marks the line that the finding points at.
ip-duplicate:
  source: RFC 5227 describes what follows when two interfaces have one address.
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
  source: >-
    RFC 1812, section 5.2.4.3, sends a packet by the longest prefix, and issue 1581 of NVIDIA/nccl
    shows it on a GPU host.
  intent: evpn-vxlan
  replaces: |2
          db: {vlan: 120, subnet: 10.1.20.0/24, static: 10.1.20.11-10.1.20.99}
  fails: |2
          db: {vlan: 120, subnet: 10.1.0.0/16, static: 10.1.20.11-10.1.20.99}  # <-
  passes: |2
          db: {vlan: 120, subnet: 10.1.20.0/24, static: 10.1.20.11-10.1.20.99}

ip-reused:
  source: RFC 1918, section 4, describes the cost of joining networks that use the same addresses.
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
