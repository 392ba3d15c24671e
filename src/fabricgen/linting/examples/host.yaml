# `# <-` marks the line that the finding points at.
host-bond-mismatch:
  source: EVPN Multihoming, in the Cumulus Linux guide, gives a bond's ports one segment.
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
  source: The Cumulus Linux guide's page on VRFs describes how a port is put in one.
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
  source: VLAN-aware Bridge Mode, in the Cumulus Linux guide, says which VLANs a port carries.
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
  source: Issue 426 of NVIDIA/nccl shows completion error 12 from such a GID.
  intent: spectrum-x
  fails: |
    overrides:
      - match: gpu
        env: {NCCL_IB_GID_INDEX: 0}  # <-
  passes: |
    overrides:
      - match: gpu
        env: {NCCL_IB_ROCE_VERSION_NUM: 2}
