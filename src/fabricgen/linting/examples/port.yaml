# `# <-` marks the line that the finding points at.
port-unknown:
  source: >-
    Issue 4309876 in the release notes of Cumulus Linux 5.17 says that NVUE accepts such ports, and
    Switch Port Attributes, in the guide, lists each model's breakouts.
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
  source: >-
    Switch Port Attributes, in the Cumulus Linux guide, lists the speeds of each model's breakouts.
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
  source: >-
    Switch Port Attributes, in the Cumulus Linux guide, describes `link speed` and auto-negotiation.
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
  source: >-
    Interface Configuration and Management, in the Cumulus Linux guide, describes `link state`.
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
