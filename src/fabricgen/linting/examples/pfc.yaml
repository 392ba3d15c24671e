# `# <-` marks the line that the finding points at.
pfc-mode-mismatch:
  source: >-
    RDMA over Converged Ethernet, in the Cumulus Linux guide, gives PFC to the lossless modes alone.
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
  source: >-
    Quality of Service, in the Cumulus Linux guide, tabulates what each kind of trust does with an
    untagged packet.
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
  source: IEEE 802.1Qbb defines a pause for each priority, which a port obeys only where it has PFC.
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
  source: Quality of Service, in the Cumulus Linux guide, describes `tx` and `rx` in a PFC profile.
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
  source: >-
    Quality of Service, in the Cumulus Linux guide, maps DSCPs to the priorities that PFC pauses.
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
  source: NCCL's manual describes NCCL_IB_TC, and issues 306 and 378 of NVIDIA/nccl show the loss.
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
  source: Quality of Service, in the Cumulus Linux guide, rules out the two on one port.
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
  source: Quality of Service, in the Cumulus Linux guide, sizes PFC's buffer from `cable-length`.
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
  source: The terms are those of `buffer_headroom_mellanox.lua` in sonic-net/sonic-swss.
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
  source: The formula is that of `buffer_headroom_mellanox.lua` in sonic-net/sonic-swss.
  intent: spectrum-x
  fails: |2
        cables: {fabric: 2km}  # <-
  passes: |2
        cables: {fabric: 500m}

pfc-watchdog-idle:
  source: Quality of Service, in the Cumulus Linux guide, lists what the PFC watchdog needs.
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
