# `# <-` marks the line that the finding points at.
qos-profile-undefined:
  source: >-
    Quality of Service, in the Cumulus Linux guide, defines a profile before it binds ports to it.
  intent: evpn-vxlan
  fails: |
    overrides:
      - match: spine01
        nvue:
          interface: {swp1: {qos: {pfc: {profile: long}}}}  # <-
  passes: |
    overrides:
      - match: spine01
        nvue:
          interface: {swp1: {qos: {pfc: {profile: default-global}}}}

qos-profile-on-member:
  source: >-
    Quality of Service, in the Cumulus Linux guide, says that NVUE rejects QoS settings on a bond's
    members.
  intent: evpn-vxlan
  fails: |
    overrides:
      - match: leaf01
        nvue:
          qos: {mapping: {dscp: {trust: l3}}}
          interface: {swp1: {qos: {mapping: {profile: dscp}}}}  # <-
  passes: |
    overrides:
      - match: leaf01
        nvue:
          qos: {mapping: {dscp: {trust: l3}}}
          interface: {bond1: {qos: {mapping: {profile: dscp}}}}

qos-tos-conflict:
  source: >-
    NVIDIA/doroce-linux sets the device's traffic class, and the manuals of NCCL and UCX describe
    the variables.
  intent: spectrum-x
  fails: |
    overrides:
      - match: gpu
        env: {NCCL_IB_TC: 26}  # <-
  passes: |
    overrides:
      - match: gpu
        env: {NCCL_IB_TC: 96}

qos-vxlan-dscp:
  source: The GPU leaves of NVIDIA/enterprise-ras copy the DSCP on encapsulation.
  intent: spectrum-x
  fails: |
    tenants:
      red: {id: 1, hosts: gpu}
    overrides:
      - match: compute-leaf-su00-r0
        nvue: {nve: {vxlan: {encapsulation: {dscp: {action: derive}}}}}  # <-
  passes: |
    tenants:
      red: {id: 1, hosts: gpu}

qos-class-starved:
  source: >-
    Quality of Service, in the Cumulus Linux guide, gives weight 0 to a class that a scheduler
    profile leaves out.
  intent: spectrum-x
  fails: |
    overrides:
      - match: compute-spine-s00
        nvue:
          qos: {egress-scheduler: {default-global: {traffic-class: {3: {bw-percent: 0}}}}}  # <-
  passes: |
    overrides:
      - match: compute-spine-s00
        nvue:
          qos: {egress-scheduler: {default-global: {traffic-class: {3: {bw-percent: 40}}}}}

qos-best-effort:
  source: >-
    RDMA over Converged Ethernet, in the Cumulus Linux guide, gives RoCE, CNPs and other traffic a
    class each.
  intent: spectrum-x
  fails: |2
        roce: {priority: 0}  # <-
  passes: |2
        roce: {priority: 4}

qos-dscp-map-differs:
  source: >-
    Quality of Service, in the Cumulus Linux guide, has each switch classify a packet by its own
    map.
  intent: spectrum-x
  fails: |
    overrides:
      - match: compute-spine-s00
        nvue:
          qos: {mapping: {default-global: {dscp: {10: {switch-priority: 2}}}}}  # <-
  passes: |
    overrides:
      - match: compute-spine-s00
        nvue:
          qos: {mapping: {default-global: {dscp: {10: {switch-priority: 1}}}}}

qos-shares-exceed:
  source: Quality of Service, in the Cumulus Linux guide, limits both sums to 100.
  intent: spectrum-x
  fails: |
    overrides:
      - match: compute-leaf-su00-r0
        nvue:
          qos: {traffic-pool: {default-lossy: {memory-percent: 20}}}  # <-
  passes: |
    overrides:
      - match: compute-leaf-su00-r0
        nvue:
          qos: {traffic-pool: {default-lossy: {memory-percent: 20}, roce-lossless: {memory-percent: 80}}}

qos-dscp-rewritten:
  source: Quality of Service, in the Cumulus Linux guide, describes remarking.
  intent: spectrum-x
  fails: |
    overrides:
      - match: compute-leaf-su00-r0
        nvue:
          qos: {remark: {default-global: {rewrite: l3, switch-priority: {3: {dscp: 8}}}}}  # <-
  passes: |
    overrides:
      - match: compute-leaf-su00-r0
        nvue:
          qos: {remark: {default-global: {rewrite: l3, switch-priority: {3: {dscp: 26}}}}}
