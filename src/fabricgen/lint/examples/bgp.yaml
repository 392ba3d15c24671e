# `# <-` marks the line that the finding points at.
bgp-duplicate-asn:
  intent: evpn-vxlan
  fails: |
    overrides:
      - match: leaf03
        asn: 65101  # <-
  passes: |
    overrides:
      - match: leaf03
        asn: 65150

bgp-duplicate-router-id:
  intent: evpn-vxlan
  fails: |
    overrides:
      - match: leaf03
        nvue:
          router: {bgp: {router-id: 10.10.0.1}}  # <-
  passes: |
    overrides:
      - match: leaf03
        nvue:
          router: {bgp: {router-id: 10.10.1.1}}

bgp-spine-asn-differs:
  intent: evpn-vxlan
  fails: |
    overrides:
      - match: spine02
        asn: 65000  # <-
  passes: |
    overrides:
      - match: spine*
        asn: 65000

bgp-multipath-narrow:
  intent: spectrum-x
  fails: |
    overrides:
      - match: compute-leaf-su00-r0
        nvue:
          vrf: {default: {router: {bgp: {address-family: {ipv4-unicast: {multipaths: {ebgp: 32}}}}}}}  # <-
  passes: |
    overrides:
      - match: compute-leaf-su00-r0
        nvue:
          vrf: {default: {router: {bgp: {address-family: {ipv4-unicast: {multipaths: {ebgp: 128}}}}}}}

bgp-no-session:
  intent: spectrum-x
  fails: |
    overrides:
      - match: compute-leaf-su00-r0
        nvue:
          vrf: {default: {router: {bgp: {neighbor: {swp33s0: {shutdown: enabled}}}}}}  # <-
  passes: |
    overrides:
      - match: compute-leaf-su00-r0
        nvue:
          vrf: {default: {router: {bgp: {neighbor: {swp33s0: {description: first uplink}}}}}}

bgp-internal-asn-differs:
  intent: evpn-border
  fails: |
    overrides:
      - match: leaf1
        asn: 65001  # <-
  passes: |
    overrides:
      - match: leaf1
        asn: 4200000000
