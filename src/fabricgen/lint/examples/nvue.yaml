# `# <-` marks the line that the finding points at.
nvue-literal-secret:
  intent: spectrum-x
  fails: |
    overrides:
      - match: compute-leaf-su00-r0
        nvue:
          system: {aaa: {user: {ops: {password: hunter2}}}}  # <-
  passes: |
    overrides:
      - match: compute-leaf-su00-r0
        nvue:
          system: {aaa: {user: {ops: {role: nvue-monitor}}}}

nvue-unknown-key:
  intent: spectrum-x
  fails: |
    overrides:
      - match: compute-leaf-su00-r0
        nvue:
          system: {wjh: {enable: on}}  # <-
  passes: |
    overrides:
      - match: compute-leaf-su00-r0
        nvue:
          system: {wjh: {state: enabled}}

nvue-invalid-value:
  intent: spectrum-x
  fails: |
    overrides:
      - match: compute-leaf-su00-r0
        nvue:
          qos: {pfc-watchdog: {polling-interval: 10}}  # <-
  passes: |
    overrides:
      - match: compute-leaf-su00-r0
        nvue:
          qos: {pfc-watchdog: {polling-interval: 200}}

nvue-undefined-name:
  intent: spectrum-x
  fails: |
    overrides:
      - match: compute-leaf-su00-r0
        nvue:
          vrf: {default: {router: {bgp: {neighbor: {swp33s0: {peer-group: spines}}}}}}  # <-
  passes: |
    overrides:
      - match: compute-leaf-su00-r0
        nvue:
          vrf: {default: {router: {bgp: {neighbor: {swp33s0: {peer-group: fabric}}}}}}
