# `# <-` marks the line that the finding points at.
pfc-mode-mismatch:
  intent: spectrum-x
  fails: |
    overrides:
      - match: compute-spine-s00
        roce: {mode: lossy}  # <-
  passes: |
    overrides:
      - match: "*"
        roce: {mode: lossy}

pfc-trust-mismatch:
  intent: spectrum-x
  fails: |
    overrides:
      - match: compute-spine-s00
        nvue:
          qos: {mapping: {default-global: {trust: l2}}}  # <-
  passes: |
    overrides:
      - match: compute-spine-s00
        nvue:
          qos: {mapping: {default-global: {trust: l3}}}

pfc-priority-mismatch:
  intent: spectrum-x
  fails: |
    overrides:
      - match: gpu001
        roce: {priority: 4}  # <-
  passes: |
    overrides:
      - match: "*"
        roce: {priority: 4}

pfc-one-way:
  intent: spectrum-x
  fails: |
    overrides:
      - match: compute-spine-s00
        nvue:
          qos: {pfc: {default-global: {rx: disable}}}  # <-
  passes: |
    overrides:
      - match: compute-spine-s00
        nvue:
          qos: {pfc: {default-global: {rx: enable}}}

pfc-dscp-map-mismatch:
  intent: spectrum-x
  fails: |
    overrides:
      - match: gpu001
        roce: {dscp: 34}  # <-
  passes: |
    overrides:
      - match: gpu001
        roce: {dscp: 24}

pfc-traffic-unprotected:
  intent: spectrum-x
  replaces: |2
        rails: {count: 8, nic: bluefield-3, speed: 400G}
  fails: |2
        rails: {count: 8, nic: bluefield-3, speed: 400G}
        driver: inbox
    overrides:
      - match: gpu
        env: {NCCL_IB_TC: 26}  # <-
  passes: |2
        rails: {count: 8, nic: bluefield-3, speed: 400G}
        driver: inbox
    overrides:
      - match: gpu
        env: {NCCL_IB_TC: 96}

pfc-with-link-pause:
  intent: spectrum-x
  fails: |
    overrides:
      - match: compute-leaf-su00-r0
        nvue:
          interface: {swp33s0: {qos: {link-pause: {profile: pause}}}}
          qos: {link-pause: {pause: {rx: enable, tx: enable}}}  # <-
  passes: |
    overrides:
      - match: compute-leaf-su00-r0
        nvue:
          interface: {swp33s0: {qos: {link-pause: {profile: pause}}}}
          qos: {link-pause: {pause: {rx: disable, tx: disable}}}

pfc-cable-length:
  intent: spectrum-x
  fails: |
    overrides:
      - match: compute-spine-s00
        nvue:
          qos: {pfc: {default-global: {cable-length: 10}}}  # <-
  passes: |
    overrides:
      - match: compute-spine-s00
        nvue:
          qos: {pfc: {default-global: {cable-length: 150}}}

pfc-headroom-small:
  intent: spectrum-x
  fails: |
    overrides:
      - match: compute-spine-s00
        nvue:
          qos: {pfc: {default-global: {port-buffer: 100000, xoff-threshold: 75000}}}  # <-
  passes: |
    overrides:
      - match: compute-spine-s00
        nvue:
          qos: {pfc: {default-global: {port-buffer: 363000, xoff-threshold: 75000}}}

pfc-headroom-exceeds-buffer:
  intent: spectrum-x
  fails: |2
        cables: {fabric: 2km}  # <-
  passes: |2
        cables: {fabric: 500m}

pfc-watchdog-idle:
  intent: evpn-vxlan
  fails: |
    overrides:
      - match: spine01
        nvue:
          interface: {swp1: {qos: {pfc-watchdog: {state: enable}}}}  # <-
  passes: |
    overrides:
      - match: spine01
        nvue:
          interface: {swp1: {qos: {pfc-watchdog: {state: disable}}}}
