"""Two intents with a custom fabric: one alone, and one below an EVPN fabric."""

RING = """\
version: 1
name: test
hosts:
  web: {names: "web[1-2]"}
fabrics:
  ring:
    type: custom
    release: "5.16"
    groups:
      sites: {names: "sw[1-3]", platform: SN2201}
    cabling:
      sw1:swp1: sw2:swp2
      sw2:swp1: sw3:swp2
      sw3:swp1: sw1:swp2
      web1:eth0: sw1:swp3
      sw2:swp3: web2:eth0
      sw3:swp3: printer:lan1
switches: {timezone: Etc/UTC}
lint: {waivers: [{rule: bgp-redistribute-unfiltered, reason: Every subnet is meant.}]}
overrides:
  - match: {group: sites}
    nvue:
      interface:
        lo: {ipv4: {address: {"10.0.0.{index+1}/32": {}}}}
        swp1-2: {link: {mtu: 9000}}
        swp3: {ipv4: {address: {"10.1.{index+1}.1/24": {}}}, link: {mtu: 1500}}
      router:
        bgp: {state: enabled, autonomous-system: "6500{index+1}", router-id: "10.0.0.{index+1}"}
      vrf:
        default:
          router:
            bgp:
              state: enabled
              address-family:
                ipv4-unicast: {state: enabled, redistribute: {connected: {state: enabled}}}
              neighbor:
                swp1: {remote-as: external, type: unnumbered}
                swp2: {remote-as: external, type: unnumbered}
"""

BELOW_EVPN = """\
version: 1
name: test
hosts:
  web: {names: web1}
  cameras: {names: cam1}
fabrics:
  oob:
    type: custom
    release: "5.16"
    groups:
      oob: {names: oob1, platform: SN2201}
    cabling:
      oob1:swp49: core1:swp10
      oob1:swp50: core2:swp10
      oob1:swp1: cam1:eth0
  core:
    type: evpn-vxlan
    release: "5.16"
    pools: {loopbacks: 10.10.0.0/24, asns: 65100-65199}
    leaves:
      core:
        names: core[1-2]
        platform: SN4700
        multihoming: evpn
        interlinks: {ports: swp31-32, speed: 100G}
        downlinks:
          - {hosts: web, ports: swp1, speed: 100G, interfaces: [eth0, eth1], access: data}
          - {ports: swp10, speed: 100G, bond: true, trunk: [data]}
tenants:
  red:
    id: 1
    networks:
      data: {vlan: 110, subnet: 10.1.10.0/24, static: 10.1.10.11-10.1.10.99}
overrides:
  - match: oob1
    nvue:
      bridge: {domain: {br_default: {vlan: {110: {}}}}}
      interface:
        bond1:
          bond: {member: {swp49: {}, swp50: {}}}
          bridge: {domain: {br_default: {}}}
          link: {mtu: 9000}
        swp1: {bridge: {domain: {br_default: {access: 110}}}, link: {mtu: 9000}}
"""
