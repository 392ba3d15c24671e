# `# <-` marks the line that the finding points at.
ar-unsupported:
  intent: spectrum-x
  fails: |2
        uplink_speed: 800G  # <-
  passes: |2
        uplink_speed: 200G

ar-not-routed:
  intent: evpn-vxlan
  fails: |
    overrides:
      - match: leaf01
        nvue:
          interface: {vlan110: {router: {adaptive-routing: {enable: on}}}}  # <-
  passes: |
    overrides:
      - match: leaf01
        nvue:
          interface: {vlan110: {router: {adaptive-routing: {enable: off}}}}

ar-partial:
  intent: spectrum-x
  fails: |
    overrides:
      - match: compute-leaf-su00-r0
        nvue: {interface: {swp33s0: {router: {adaptive-routing: {state: disabled}}}}}  # <-
  passes: |2
        adaptive_routing: false

ar-nccl-off:
  intent: spectrum-x
  fails: |
    overrides:
      - match: gpu
        env: {NCCL_IB_ADAPTIVE_ROUTING: 0}  # <-
  passes: |
    overrides:
      - match: gpu
        env: {NCCL_IB_QPS_PER_CONNECTION: 4}
