# `# <-` marks the line that the finding points at.
evpn-duplicate-vni:
  intent: evpn-vxlan
  fails: |2
        vni: 10110  # <-
  passes: |2
        vni: 50002

evpn-vni-mismatch:
  intent: evpn-vxlan
  fails: |
    overrides:
      - match: leaf03
        nvue:
          vrf: {shop: {evpn: {vni: {4001: {}}}}}  # <-
  passes: |
    overrides:
      - match: leaf*
        nvue:
          vrf: {shop: {evpn: {vni: {10000: null, 4001: {}}}}}

evpn-tenants-joined:
  intent: evpn-vxlan
  fails: |2
        route_target: 1:10000  # <-
  passes: |2
        route_target: 65000:2

evpn-duplicate-vtep:
  intent: evpn-vxlan
  fails: |
    overrides:
      - match: leaf03
        nvue:
          nve: {vxlan: {source: {address: 10.10.0.1}}}  # <-
  passes: |
    overrides:
      - match: leaf03
        nvue:
          nve: {vxlan: {source: {address: 10.10.0.3}}}

evpn-duplicate-segment:
  intent: evpn-vxlan
  fails: |
    overrides:
      - match: leaf[01-02]
        nvue:
          interface: {bond2: {evpn: {multihoming: {segment: {local-id: 10}}}}}  # <-
  passes: |
    overrides:
      - match: leaf[01-02]
        nvue:
          interface: {bond2: {evpn: {multihoming: {segment: {local-id: 2}}}}}
