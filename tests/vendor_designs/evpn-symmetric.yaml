# NVIDIA's reference design with MLAG and symmetric routing.
version: 1
name: evpn-symmetric
include: [reference-site.yaml]

fabrics:
  dc:
    type: evpn-vxlan
    release: "5.9"
    bgp: {redistribute: connected, route_targets: auto, peer_groups: {underlay: underlay}}
    pools:
      loopbacks: 10.10.10.0/24
      asns: 65100-65199
      management: {subnet: 192.168.200.0/24, first: 192.168.200.2, gateway: 192.168.200.1}
    spines: {names: "spine[01-04]", platform: SN4600C}
    leaves:
      rack1:
        names: leaf[01-02]
        <<: &pair
          platform: SN4600C
          multihoming: mlag
          peerlink: {ports: swp49-50}
          uplinks: {ports: swp51-54}
        bonds: {id: "{port}", mac: "44:38:39:BE:EF:AA"}
        downlinks:
          - {hosts: server01, ports: swp1, interfaces: [eth1, eth2], lacp_bypass: true, access: a}
          - {hosts: server02, ports: swp2, interfaces: [eth1, eth2], lacp_bypass: true, access: b}
          - {hosts: server03, ports: swp3, interfaces: [eth1, eth2], lacp_bypass: true, access: c}
      rack2:
        <<: *pair
        names: leaf[03-04]
        bonds: {id: "{port}", mac: "44:38:39:BE:EF:BB"}
        downlinks:
          - {hosts: server04, ports: swp1, interfaces: [eth1, eth2], lacp_bypass: true, access: a}
          - {hosts: server05, ports: swp2, interfaces: [eth1, eth2], lacp_bypass: true, access: b}
          - {hosts: server06, ports: swp3, interfaces: [eth1, eth2], lacp_bypass: true, access: c}
      border:
        <<: *pair
        names: border[01-02]
        bonds: {mac: "44:38:39:BE:EF:FF"}
        tenants: [red, blue]

overrides:
  - {match: "leaf[01-02]", shared_address: 10.0.1.12, anycast_mac: "44:38:39:BE:EF:12"}
  - {match: "leaf[03-04]", shared_address: 10.0.1.34, anycast_mac: "44:38:39:BE:EF:34"}
  - {match: border*, shared_address: 10.0.1.255}
  - {match: [leaf02, leaf04, border02], nvue: {mlag: {priority: 32768}}}
  - match: {role: leaf}
    nvue:
      mlag: {init-delay: 10}
      evpn: {route-advertise: null}
      interface:
        swp49-50: {description: null, link: null}
        peerlink: {description: null, link: null, bridge: {domain: {br_default: {}}}}
