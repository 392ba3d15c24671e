# `# <-` marks the line that the finding points at.
evpn-duplicate-vni:
  source: Inter-subnet Routing, in the Cumulus Linux guide, gives each VRF a VNI that no VLAN has.
  intent: evpn-vxlan
  fails: |2
        vni: 10110  # <-
  passes: |2
        vni: 50002

evpn-vni-mismatch:
  source: >-
    Inter-subnet Routing, in the Cumulus Linux guide, asks for the same VNI for a VRF on every VTEP.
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
  source: >-
    RFC 4364, section 4.3.1, has a VRF take in every route that carries one of its import targets.
  intent: evpn-vxlan
  fails: |2
        route_target: 1:10000  # <-
  passes: |2
        route_target: 65000:2

evpn-duplicate-vtep:
  source: RFC 8365, section 5.1.3, makes the VTEP's address the next hop of its routes.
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
  source: RFC 7432, section 5, asks for an identifier of its own for each Ethernet segment.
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
