# `# <-` marks the line that the finding points at.
port-unknown:
  intent: spectrum-x
  fails: |
    overrides:
      - match: compute-leaf-su00-r0
        nvue:
          interface: {swp70: {description: spare}}  # <-
  passes: |
    overrides:
      - match: compute-leaf-su00-r0
        nvue:
          interface: {swp65: {description: spare}}

port-speed-unsupported:
  intent: evpn-vxlan
  fails: |
    overrides:
      - match: leaf03
        nvue:
          interface: {swp48: {link: {speed: 100G}}}  # <-
  passes: |
    overrides:
      - match: leaf03
        nvue:
          interface: {swp48: {link: {speed: 10G}}}

port-speed-mismatch:
  intent: evpn-vxlan
  fails: |
    overrides:
      - match: leaf03
        nvue:
          interface: {swp57: {link: {speed: 50G}}}  # <-
  passes: |
    overrides:
      - match: leaf03
        nvue:
          interface: {swp57: {link: {speed: auto}}}

port-down:
  intent: spectrum-x
  fails: |
    overrides:
      - match: compute-leaf-su00-r0
        nvue:
          interface: {swp33s0: {link: {state: {down: {}}}}}  # <-
  passes: |
    overrides:
      - match: compute-leaf-su00-r0
        nvue:
          interface: {swp65: {link: {state: {down: {}}}}}
