# NVIDIA's reference design with EVPN multihoming and multicast replication.
version: 1
name: evpn-mh
include: [reference-site.yaml]

fabrics:
  dc:
    type: evpn-vxlan
    release: "5.9"
    bgp: {redistribute: connected, route_targets: auto, peer_groups: {underlay: underlay}}
    multicast:
      groups: 224.1.1.0/24
      rendezvous: {address: 10.10.100.100, leaves: "border[01-02]"}
      networks: {a: 224.1.1.10, b: 224.1.1.20, c: 224.1.1.30}
    pools:
      loopbacks: 10.10.10.0/24
      asns: 65100-65199
      management: {subnet: 192.168.200.0/24, first: 192.168.200.2, gateway: 192.168.200.1}
    spines: {names: "spine[01-04]", platform: SN4600C}
    leaves:
      racks:
        names: leaf[01-04]
        platform: SN4600C
        multihoming: evpn
        uplinks: {ports: swp51-54}
        bonds: {id: "{port}", mac: "44:38:39:BE:EF:{pair+9:x}{pair+9:x}"}
        downlinks:
          - {hosts: [server01, server04], ports: swp1, interfaces: [eth1, eth2], lacp_bypass: true, access: a}
          - {hosts: [server02, server05], ports: swp2, interfaces: [eth1, eth2], lacp_bypass: true, access: b}
          - {hosts: [server03, server06], ports: swp3, interfaces: [eth1, eth2], lacp_bypass: true, access: c}
      border:
        names: border[01-02]
        platform: SN4600C
        uplinks: {ports: swp51-54}
        tenants: [red, blue]

overrides:
  - match: {role: leaf}
    nvue:
      evpn: {multihoming: {startup-delay: 10}}
      interface: {lo: {ip: {igmp: null}}}
  - match: {group: racks}
    nvue:
      system: {global: {anycast-mac: "44:38:39:BE:EF:{pair+9:x}{pair+9:x}"}}
      interface:
        vlan10,20,30: {ip: {igmp: {enable: on}}, router: {pim: {enable: on}}}
  - match: [leaf02, leaf04]
    nvue: {interface: {bond1-3: {evpn: {multihoming: {segment: {df-preference: null}}}}}}
  - match: border*
    anycast_mac: "44:38:39:BE:EF:FF"
    nvue:
      bridge: {domain: {br_default: {type: vlan-aware}}}
      evpn: {route-advertise: {svi-ip: on}}
      interface: {swp1-4: {link: {state: {up: {}}}}}
