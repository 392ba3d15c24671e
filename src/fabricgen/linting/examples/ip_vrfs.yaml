# `# <-` marks the line that the finding points at.
ip-vrf-name:
  source: >-
    Virtual Routing and Forwarding, in the Cumulus Linux guide, gives the limit.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set vrf research-and-development table auto  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set vrf research table auto

ip-vrf-mgmt-tenant:
  source: >-
    Virtual Routing and Forwarding, in the Cumulus Linux guide, reserves the name.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set vrf mgmt evpn vni 5001  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set vrf operations evpn vni 5001

ip-vrf-table:
  source: >-
    Virtual Routing and Forwarding, in the Cumulus Linux guide, gives the range.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set vrf red table 100  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set vrf red table 1100

bgp-leak-asn-differs:
  source: >-
    Virtual Routing and Forwarding, in the Cumulus Linux guide, allows one AS only where routes are
    leaked.
  intent: evpn-vxlan
  fails: |
    lint:
      waivers: [{rule: evpn-tenants-joined, match: leaf03, reason: shared services}]
    overrides:
      - match: leaf03
        nvue:
          vrf:
            shop:
              router:
                bgp:
                  autonomous-system: 65000  # <-
                  address-family:
                    ipv4-unicast:
                      route-import: {from-vrf: {list: {ops: {}}}}
  passes: |
    lint:
      waivers: [{rule: evpn-tenants-joined, match: leaf03, reason: shared services}]
    overrides:
      - match: leaf03
        nvue:
          vrf:
            shop:
              router:
                bgp:
                  address-family:
                    ipv4-unicast:
                      route-import: {from-vrf: {list: {ops: {}}}}

bgp-leak-vtep-addresses:
  source: >-
    Virtual Routing and Forwarding, in the Cumulus Linux guide, asks for the VTEPs' addresses to be
    filtered out of a leak.
  intent: evpn-vxlan
  fails: |
    lint:
      waivers: [{rule: evpn-tenants-joined, match: leaf03, reason: shared services}]
    overrides:
      - match: leaf03
        nvue:
          vrf:
            shop:
              router:
                bgp:
                  address-family:
                    ipv4-unicast:
                      route-import: {from-vrf: {list: {default: {}}}}  # <-
  passes: |
    lint:
      waivers: [{rule: evpn-tenants-joined, match: leaf03, reason: shared services}]
    overrides:
      - match: leaf03
        nvue:
          vrf:
            shop:
              router:
                bgp:
                  address-family:
                    ipv4-unicast:
                      route-import: {from-vrf: {list: {ops: {}}}}

bgp-redistribute-unfiltered:
  source: >-
    Management VRF, in the Cumulus Linux guide, recommends a route map.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set vrf default router bgp address-family ipv4-unicast redistribute connected state enabled  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set vrf default router bgp address-family ipv4-unicast redistribute connected route-map LOOPBACK
    nv set router policy route-map LOOPBACK rule 10 action permit
    nv set router policy route-map LOOPBACK rule 10 match interface lo
