# One GPU plane of NVIDIA's 2-4-5-800: the four of its six switches whose configs are published.
version: 1
name: plane1
include: [era-site.yaml]

fabrics:
  gpu:
    type: evpn-vxlan
    release: "5.16"
    weighted_ecmp: true
    roce: {pfc_watchdog: false}
    cables: {host: 100m}
    bgp:
      overlay: loopbacks
      redistribute: loopback
      route_map: LOOPBACK_BGP
      route_targets: auto
      peer_groups: {underlay: underlay}
    pools: {loopbacks: 10.1.1.0/29, asns: 4200101100-4200101199}
    spines: {names: gs-plane1-01, platform: SN5610, ports: swp1-36s0-1}
    leaves:
      gpu:
        names: gl-plane1-[01-02,04]
        platform: SN5610
        uplinks: {ports: swp47-64s0-1, per_spine: 18}
        downlinks: [{ports: swp1-9s0-1, access: rails}]

tenants:
  gpu:
    id: 1
    vrf: GPU
    vni: 245003
    vlan: 3003
    loopbacks: {gl-plane1-01: 10.1.1.11, gl-plane1-02: 10.1.1.12, gl-plane1-04: 10.1.1.14}
    networks:
      rails:
        vlan: 900
        vni: 245900
        subnet: 192.168.0.0/20
        addresses: {gl-plane1-01: 192.168.0.2, gl-plane1-02: 192.168.0.3, gl-plane1-04: 192.168.0.5}

overrides:
  - {match: gl-plane1-04, slot: 3}
  - {match: gs-plane1-01, slot: 1}
  - {match: gl-*, ports: swp1-9s0-1, roce: {pfc_watchdog: true}}
  - match: {fabric: gpu}
    nvue:
      interface: {eth0: {vrf: mgmt}}
      qos: {congestion-control: null, pfc: null}
      system: {aaa: {user: {cumulus: {state: enabled}}}, ntp: {state: null}}
      router: {bfd: {state: enabled}}
      vrf: {default: {router: {bgp: {router-id: "{loopback}", address-family: {ipv4-unicast: {multipaths: null}}}}}}
  - match: {role: leaf}
    peer_groups: {underlay: internal_isl}
    nvue:
      interface:
        swp1-9s0-1,swp47-64s0-1: {link: null}
        swp47-55s0-1: {description: null}
        swp10-46: {type: swp}
        vlan900: {description: null, link: null}
      router: {bfd: {profile: {overlay: {min-rx-interval: 1000, min-tx-interval: 1000}}}}
      system: {ntp: {vrf: null}}
      vrf:
        GPU: {table: auto}
        default:
          router:
            bgp:
              autonomous-system: "{asn}"
              peer-group: {overlay: {bfd: {profile: overlay}}}
              # To gs-plane1-02.
              neighbor: {10.1.1.6: {peer-group: overlay}, swp56-64s0-1: {peer-group: internal_isl}}
  - match: {role: spine}
    nvue:
      evpn: {state: enabled}
      acl: {acl-default-whitelist: {type: ipv4, rule: {200: {match: {ip: {tcp: {dest-port: {8251: {}}}}}}}}}
      interface: {swp1-36s0-1: null}
      router:
        bfd:
          profile:
            pf1: {detect-multiplier: 3, min-rx-interval: 1000, min-tx-interval: 1000}
            pf2: {detect-multiplier: 3, min-rx-interval: 300, min-tx-interval: 300}
      system:
        ntp:
          server:
            0.cumulusnetworks.pool.ntp.org: &server {association-type: server}
            1.cumulusnetworks.pool.ntp.org: *server
            2.cumulusnetworks.pool.ntp.org: *server
            3.cumulusnetworks.pool.ntp.org: *server
      vrf:
        default:
          router:
            bgp:
              peer-group: {overlay: {bfd: {profile: pf1}}}
              # To gl-plane1-03.
              neighbor: {10.1.1.3: {peer-group: overlay}, swp28-36s0-1: {peer-group: underlay}}
