# `# <-` marks the line that the finding points at.
nvue-literal-secret:
  source: NVUE CLI, in the Cumulus Linux guide, lists the secrets that a switch stores encrypted.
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
  source: >-
    The paths are those of NVIDIA's OpenAPI specification of each release, by way of `nvueschema`.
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
  source: >-
    The values are those of NVIDIA's OpenAPI specification of each release, by way of `nvueschema`.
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
  source: >-
    Route Filtering and Redistribution, in the Cumulus Linux guide, defines each list and map that
    it then refers to by name.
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

nvue-undefined-interface:
  source: >-
    Interface Configuration and Management, in the Cumulus Linux guide, brings up the ports that
    the config names.
  intent: spectrum-x
  fails: |
    overrides:
      - match: compute-leaf-su00-r0
        nvue:
          system: {port-mirror: {session: {"1": {span: {source-port: {sw33s0: {}}}}}}}  # <-
  passes: |
    overrides:
      - match: compute-leaf-su00-r0
        nvue:
          system: {port-mirror: {session: {"1": {span: {source-port: {swp33s0: {}}}}}}}

nvue-undefined-object:
  source: >-
    Role-Based Access Control, in the Cumulus Linux guide, creates a role before a user is given it.
  intent: spectrum-x
  fails: |
    overrides:
      - match: compute-leaf-su00-r0
        nvue:
          system: {aaa: {user: {ops: {role: nvue-monitr}}}}  # <-
  passes: |
    overrides:
      - match: compute-leaf-su00-r0
        nvue:
          system: {aaa: {user: {ops: {role: nvue-monitor}}}}
