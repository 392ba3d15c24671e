# `# <-` marks the line that the finding points at.
bgp-duplicate-asn:
  source: RFC 4271, section 9.1.2, excludes a route whose path holds the local AS.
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
  source: >-
    EVPN Enhancements, in the Cumulus Linux guide, derives route distinguishers from the router id.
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
  source: RFC 7938, section 5.2.1, gives one ASN to the switches above a set of leaves.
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
  source: Optional BGP Configuration, in the Cumulus Linux guide, gives the default of 64 paths.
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
  source: >-
    Basic BGP Configuration, in the Cumulus Linux guide, sets up a neighbor at both ends of each
    link.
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
  source: RFC 4271, section 6.2, ends a session whose peer has an AS that is not expected.
  intent: evpn-border
  fails: |
    overrides:
      - match: leaf1
        asn: 65001  # <-
  passes: |
    overrides:
      - match: leaf1
        asn: 4200000000
