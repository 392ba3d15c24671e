# `# <-` marks the line that the finding points at.
host-bond-mismatch:
  intent: evpn-vxlan
  fails: |
    overrides:
      - match: leaf01
        nvue:
          interface: {bond2: {evpn: {multihoming: {segment: {local-id: 2}}}}}  # <-
  passes: |
    overrides:
      - match: leaf[01-02]
        nvue:
          interface: {bond2: {evpn: {multihoming: {segment: {local-id: 2}}}}}

host-wrong-vrf:
  intent: spectrum-x
  fails: |
    tenants:
      red: {id: 1, hosts: gpu001}
      blue: {id: 2, hosts: gpu002}
    overrides:
      - match: compute-leaf-su00-r0
        nvue: {interface: {swp1s0: {vrf: blue}}}  # <-
  passes: |
    tenants:
      red: {id: 1, hosts: gpu001}
      blue: {id: 2, hosts: gpu002}

host-gateway-missing:
  intent: evpn-vxlan
  fails: |
    overrides:
      - match: leaf03
        nvue:
          interface: {swp1: {bridge: {domain: {br_default: {vlan: {230: null}}}}}}  # <-
  passes: |
    overrides:
      - match: leaf03
        nvue:
          interface: {swp1: {bridge: {domain: {br_default: {vlan: {110: {}}}}}}}

host-roce-not-routable:
  intent: spectrum-x
  fails: |
    overrides:
      - match: gpu
        env: {NCCL_IB_GID_INDEX: 0}  # <-
  passes: |
    overrides:
      - match: gpu
        env: {NCCL_IB_GID_INDEX: 3}
