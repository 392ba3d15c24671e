# NVIDIA's 2-8-5-200: a collapsed core, and three management switches below it.
version: 1
name: era
include: [era-site.yaml]

fabrics:
  core:
    type: evpn-vxlan
    release: "5.13"
    routing: ibgp
    roce: {pfc_watchdog: false}
    cables: {host: 100m}
    bgp:
      redistribute: connected
      route_targets: auto
      route_distinguishers: vni
      peer_groups: {underlay: underlay}
    pools: {loopbacks: 172.16.176.8/29, asns: 4260394788}
    leaves:
      core:
        names: core-[01-02]
        platform: SN5600
        multihoming: evpn
        interlinks: {ports: swp28-47s0-1, track: true, ospf: false, description: ISL to other core switch}
        bonds: {mac: "44:38:39:FF:00:AA"}
        downlinks:
          - {ports: swp1-5s0-3, bond: true, edge: false, lacp_bypass: true, access: cpu}
          - {ports: swp6-25s0-1, access: rails}
          - {ports: swp26-27s0-3, bond: true, edge: false, lacp_bypass: true, access: cpu, trunk: support}
          - {ports: swp49s0-5, bond: true, edge: false, access: management}
          - {ports: [swp49s6-7, swp51s0-7], bond: true, edge: false, lacp_bypass: true, access: cpu, trunk: storage}
        peers:
          - leaf: core-[01-02]
            port: [swp59s0-5, swp61s0-5, swp63s0-5]
            tenant: exit
            group: underlay-esl-external
            remote_asn: external
            description: Edge uplinks
  oob:
    type: custom
    release: "5.13"
    groups:
      oob: {names: "oob-switch-[01-03]"}
    cabling: ERA-285-topology.json  # The vendor's, which the test puts beside this file.

tenants:
  oob:
    id: 1
    vrf: OOB
    vni: 5001
    vlan: 3001
    loopbacks: 172.16.176.1-172.16.176.2
    networks:
      management:
        vlan: 200
        vni: 4200
        subnet: 172.16.177.0/24
        addresses: {core-01: 172.16.177.2, core-02: 172.16.177.3}
        dhcp_relay: [192.168.200.2, 192.168.210.2, 192.168.220.2]
  inband:
    id: 2
    vrf: INBAND
    vni: 5002
    vlan: 3002
    loopbacks: 172.16.176.3-172.16.176.4
    networks:
      cpu: {vlan: 300, vni: 4300, subnet: 172.16.178.0/24, addresses: {core-01: 172.16.178.2, core-02: 172.16.178.3}}
      support: {vlan: 400, vni: 4400, subnet: 172.16.179.0/24, addresses: {core-01: 172.16.179.2, core-02: 172.16.179.3}}
      storage: {vlan: 500, vni: 4500, subnet: 172.16.180.0/24, addresses: {core-01: 172.16.180.2, core-02: 172.16.180.3}}
  gpu:
    id: 3
    vrf: GPU
    vni: 5003
    vlan: 3003
    loopbacks: 192.168.110.5-192.168.110.6
    networks:
      rails: {vlan: 900, vni: 4900, subnet: 192.168.110.0/24, addresses: {core-01: 192.168.110.2, core-02: 192.168.110.3}}
  exit: {id: 4, vrf: EXIT, vni: 5004, vlan: 3004, loopbacks: 172.16.176.5-172.16.176.6}

lint:
  waivers:
    - {rule: port-unknown, match: core-*, reason: "The design uses halves of swp10-25, and does not split them."}
    - {rule: evpn-tenants-joined, reason: INBAND and OOB go out through EXIT.}
    - {rule: intent-unreachable, reason: The DHCP servers are behind EXIT or the management switches.}

overrides:
  - {match: core-01, slot: 2}
  - {match: core-02, slot: 3}
  - {match: core-*, ports: swp6-25s0-1, roce: {pfc_watchdog: true}}
  - match: "*"
    timezone: Etc/Zulu
    management: dhcp
    write_defaults: false
    users: {cumulus: {password_hash: {secret: CUMULUS_HASH}}}
    nvue:
      system: {reboot: {mode: cold}}

  # The cores' ports and services.
  - match: {fabric: core}
    anycast_mac: "44:38:39:ff:00:ff"
    telemetry: {histograms: true}
    ldap:
      servers: [192.168.200.252, 192.168.210.252]
      base_dn: dc=example,dc=com
      bind_dn: cn=admin,ou=Users,dc=example,dc=com
      secret: {secret: LDAP_SECRET}
      after_local: true
    nvue:
      interface:
        swp1-5s0-3,swp6-25s0-1,swp26-27s0-3,swp28-47s0-1,swp49s0-7,swp51s0-7,swp59s0-5,swp61s0-5,swp63s0-5:
          link: null
        swp1-5,26-27: {link: {breakout: {4x: {lanes-per-port: 2}}}}
        swp6-9,28-47: {link: {breakout: {2x: {lanes-per-port: 4}}}}
        swp49,51,59,61,63: {link: {breakout: {8x: {lanes-per-port: 1}}}}
        swp50,52,60,62,64: {link: {breakout: {disabled: {}}}}
        swp10-25: {link: {breakout: null}}
        swp1,6-9,26-47,49,51,59,61,63: {link: {state: {up: {}}}}
        swp2-5,10-25,48,50,52-58,60,62: {link: {state: {down: {}}}}
        swp59s6-7,swp61s6-7,swp63s6-7: null
        bond1-5s0-3,bond26-27s0-3,bond49s0-7,bond51s0-7:
          link: null
          evpn: {multihoming: {segment: {df-preference: null}}}
        bond26-27s0-3,bond49s6-7,bond51s0-7: {bridge: {domain: {br_default: {vlan: {300: null}}}}}
        vlan200,300,400,500,900: {description: null, link: null}
      qos: {congestion-control: null, pfc: null}
      evpn: {route-advertise: null}
      nve: {vxlan: {flooding: {enable: on, head-end-replication: {evpn: {}}}}}
      service:
        dhcp-relay:
          EXIT:
            interface: {"swp59s0-5,swp61s0-5,swp63s0-5,vlan3004_l3": {}}
            server: {192.168.210.41: {}, 192.168.220.42: {}}
      system: {aaa: {ldap: {vrf: null}}}

  # The cores' sessions, and the leaks by which INBAND and OOB use EXIT and not each other.
  - match: {fabric: core}
    nvue:
      vrf:
        default:
          router:
            bgp:
              neighbor: {swp28-47s0-1: {ttl-security: {hops: 1}, update-source: "{loopback}"}}
              peer-group:
                underlay: {bfd: {enable: on}}
                underlay-esl-external:
                  remote-as: external
                  bfd: {enable: on}
                  address-family: {ipv4-unicast: {enable: on, policy: {outbound: {route-map: OUTBOUND_ERA_PREFIXES}}}}
        EXIT:
          router:
            bgp:
              address-family: {ipv4-unicast: {route-import: {from-vrf: {enable: on, list: {INBAND: {}, OOB: {}}, route-map: EXIT_FILTER}}}}
              neighbor: {"swp59s0-5,swp61s0-5,swp63s0-5": {description: null, update-source: "{loopback}"}}
              peer-group:
                underlay-esl-external:
                  address-family: {ipv4-unicast: {policy: {outbound: {prefix-list: null, route-map: OUTBOUND_ERA_PREFIXES}}}}
        INBAND:
          router:
            bgp:
              address-family: {ipv4-unicast: {route-import: {from-vrf: {enable: on, list: {EXIT: {}}, route-map: INBAND_FILTER}}}}
        OOB:
          router:
            bgp:
              address-family: {ipv4-unicast: {route-import: {from-vrf: {enable: on, list: {EXIT: {}}, route-map: OOB_FILTER}}}}
      router:
        policy:
          community-list: {11: {rule: {100: {action: permit, community: {"11:11": {}}}}}}
          prefix-list:
            EXIT-underlay-esl-external-outbound: null
            ALL_PREFIXES: {rule: {10: {action: permit, match: {0.0.0.0/0: &any {max-prefix-len: 32}}}}}
            VTEP_PREFIXES: {rule: {5: {action: permit, match: {172.16.176.8/29: *any}}}}
            ERA_PREFIXES:
              rule:
                10: {action: permit, match: {172.16.176.0/21: {max-prefix-len: 24}}}
                20: {action: permit, match: {172.16.176.0/24: *any}}
            EXIT_LOCAL_IF: {rule: {10: {action: permit, match: {"172.16.176.{index+5}/32": *any}}}}
            LOCAL_OOB_LOOPBACK: {rule: {10: &own-oob {action: permit, match: {"172.16.176.{index+1}/32": *any}}}}
            OOB_LOCAL_IF: {rule: {10: *own-oob, 20: {action: permit, match: {"172.16.177.{index+2}/32": *any}}}}
            OOB_PREFIXES: {rule: {10: {action: permit, match: {172.16.177.0/24: *any}}, 20: *own-oob}}
            INBAND_LOCAL_IF:
              rule:
                10: &own-inband {action: permit, match: {"172.16.176.{index+3}/32": *any}}
                20: {action: permit, match: {"172.16.178.{index+2}/32": *any}}
                30: {action: permit, match: {"172.16.179.{index+2}/32": *any}}
                40: {action: permit, match: {"172.16.180.{index+2}/32": *any}}
            INBAND_PREFIXES:
              rule:
                10: {action: permit, match: {172.16.178.0/24: *any}}
                20: {action: permit, match: {172.16.179.0/24: *any}}
                30: {action: permit, match: {172.16.180.0/24: *any}}
                40: *own-inband
          route-map:
            OUTBOUND_ERA_PREFIXES: {rule: {10: {action: {permit: {}}, match: {type: ipv4, ip-prefix-list: ERA_PREFIXES}}}}
            BLOCK_VTEPS:
              rule:
                10: {action: &deny {deny: {}}, match: {type: ipv4, ip-prefix-list: VTEP_PREFIXES}}
                20: &rest {action: {permit: {}}, match: {type: ipv4, ip-prefix-list: ALL_PREFIXES}}
            EXIT_FILTER:
              rule:
                10: {action: *deny, match: {type: ipv4, ip-prefix-list: EXIT_LOCAL_IF}}
                20: {action: {permit: {}}, set: {community: {"11:11": {}}}}
            INBAND_FILTER:
              rule:
                5: &leaked {action: *deny, match: {community-list: "11"}}
                10: {action: *deny, match: {type: ipv4, ip-prefix-list: OOB_PREFIXES}}
                15: {action: *deny, match: {type: ipv4, ip-prefix-list: INBAND_LOCAL_IF}}
                20: *rest
            OOB_FILTER:
              rule:
                5: *leaked
                10: {action: *deny, match: {type: ipv4, ip-prefix-list: INBAND_PREFIXES}}
                15: {action: *deny, match: {type: ipv4, ip-prefix-list: OOB_LOCAL_IF}}
                20: *rest

  - match: {fabric: oob}
    nvue:
      bridge: {domain: {br_default: {vlan: {200: {}}}}}
      interface:
        spine_bond: {type: bond, bond: {member: {swp49-52: {}}}}
        swp49-52: {link: &up {state: {up: {}}}}
        spine_bond,swp1-5,10-15,28-40,53-57,60-61: &access {link: *up, bridge: {domain: {br_default: {access: 200}}}}
        vlan200: {ip: {address: {"192.168.2{index}0.2/24": {}}}}
      vrf: {default: {router: {static: {0.0.0.0/0: {address-family: ipv4-unicast, via: {"192.168.2{index}0.1": {type: ipv4-address}}}}}}}
  - {match: oob-switch-01, nvue: {interface: {"swp6,16-17": *access}}}
  - {match: oob-switch-03, nvue: {interface: {swp27: *access}}}
