# What evpn-symmetric.yaml and evpn-mh.yaml have in common.
hosts:
  servers: {names: "server[01-06]"}

tenants:
  red:
    id: 1
    vrf: RED
    vni: 4001
    networks:
      a:
        vlan: 10
        vni: 10
        subnet: 10.1.10.0/24
        gateway_mac: "00:00:00:00:00:10"
        addresses: {leaf01: 10.1.10.2, leaf02: 10.1.10.3, leaf03: 10.1.10.4, leaf04: 10.1.10.5}
      b:
        vlan: 20
        vni: 20
        subnet: 10.1.20.0/24
        gateway_mac: "00:00:00:00:00:20"
        addresses: {leaf01: 10.1.20.2, leaf02: 10.1.20.3, leaf03: 10.1.20.4, leaf04: 10.1.20.5}
  blue:
    id: 2
    vrf: BLUE
    vni: 4002
    networks:
      c:
        vlan: 30
        vni: 30
        subnet: 10.1.30.0/24
        gateway_mac: "00:00:00:00:00:30"
        addresses: {leaf01: 10.1.30.2, leaf02: 10.1.30.3, leaf03: 10.1.30.4, leaf04: 10.1.30.5}

switches:
  timezone: Etc/UTC
  ntp: [0.cumulusnetworks.pool.ntp.org, 1.cumulusnetworks.pool.ntp.org, 2.cumulusnetworks.pool.ntp.org, 3.cumulusnetworks.pool.ntp.org]
  dns: [1.1.1.1, 8.8.8.8]
  syslog: [192.168.200.1]

overrides:
  - {match: spine01, loopback: 10.10.10.101}
  - {match: spine02, loopback: 10.10.10.102}
  - {match: spine03, loopback: 10.10.10.103}
  - {match: spine04, loopback: 10.10.10.104}
  - {match: border01, slot: 62, management: 192.168.200.16}
  - {match: border02, slot: 63, management: 192.168.200.17}
  - match: {fabric: dc}
    nvue:
      evpn: {enable: on}
      router: {bgp: {autonomous-system: null, router-id: null}}
      service: {syslog: {mgmt: {server: {192.168.200.1: {port: null, protocol: null}}}}}
      interface: {eth0: {ip: {gateway: null}}}
      vrf:
        mgmt: {router: {static: {0.0.0.0/0: {address-family: ipv4-unicast, via: {192.168.200.1: {type: ipv4-address}}}}}}
        default:
          router:
            bgp:
              autonomous-system: "{asn}"
              router-id: "{loopback}"
              path-selection: null
              address-family: {ipv4-unicast: {multipaths: null}}
              peer-group: {underlay: {address-family: {ipv4-unicast: null}}}
  - {match: {role: spine}, nvue: {interface: {swp1-6: &plain {description: null, link: {mtu: null}}}}}
  - match: {role: leaf}
    nvue:
      nve: {vxlan: {arp-nd-suppress: on}}
      interface: {swp51-54: *plain}
      vrf:
        RED: &unexported {router: {bgp: {address-family: {ipv4-unicast: {route-export: null}}}}}
        BLUE: *unexported
  - match: leaf*
    nvue:
      router: {vrr: null}
      interface:
        swp1-3: {description: null, link: null}
        vlan10,20,30: {description: null, link: null}
        bond1-3: {description: null, bond: {lacp-rate: null}, link: {state: null}, bridge: {domain: {br_default: {stp: {auto-edge: on}}}}}
  - match: border*
    nvue:
      vrf:
        RED: &static {router: {bgp: {address-family: {ipv4-unicast: {redistribute: {connected: null, static: {enable: on}}}}}}}
        BLUE: *static
