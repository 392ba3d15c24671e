# Written by fabricgen. Change the intent, not this file.
# leaf02: SN4600C, Cumulus Linux 5.11
# Apply it with `nv config patch`. It holds no passwords, so never boot from it or use it
# with `nv config replace`: that would lock every account.
- set:
    bridge:
      domain:
        br_default:
          type: vlan-aware
          vlan:
            '110':
              vni:
                '10110': {}
    evpn:
      enable: 'on'
      multihoming:
        enable: 'on'
      route-advertise:
        svi-ip: 'on'
      vni:
        '10110':
          route-target:
            both:
              '1:10110': {}
    interface:
      bond1:
        bond:
          lacp-rate: fast
          member:
            swp1: {}
          mode: lacp
        bridge:
          domain:
            br_default:
              access: 110
              stp:
                admin-edge: 'on'
                bpdu-guard: 'on'
        description: web01
        evpn:
          multihoming:
            segment:
              df-preference: 32767
              enable: 'on'
              local-id: 10
              mac-address: '44:38:39:ff:00:01'
        link:
          mtu: 9000
          state:
            up: {}
        type: bond
      bond2:
        bond:
          lacp-rate: fast
          member:
            swp2: {}
          mode: lacp
        bridge:
          domain:
            br_default:
              access: 110
              stp:
                admin-edge: 'on'
                bpdu-guard: 'on'
        description: web02
        evpn:
          multihoming:
            segment:
              df-preference: 32767
              enable: 'on'
              local-id: 20
              mac-address: '44:38:39:ff:00:01'
        link:
          mtu: 9000
          state:
            up: {}
        type: bond
      bond3:
        bond:
          lacp-rate: fast
          member:
            swp3: {}
          mode: lacp
        bridge:
          domain:
            br_default:
              access: 110
              stp:
                admin-edge: 'on'
                bpdu-guard: 'on'
        description: web03
        evpn:
          multihoming:
            segment:
              df-preference: 32767
              enable: 'on'
              local-id: 30
              mac-address: '44:38:39:ff:00:01'
        link:
          mtu: 9000
          state:
            up: {}
        type: bond
      bond4:
        bond:
          lacp-rate: fast
          member:
            swp4: {}
          mode: lacp
        bridge:
          domain:
            br_default:
              access: 110
              stp:
                admin-edge: 'on'
                bpdu-guard: 'on'
        description: web04
        evpn:
          multihoming:
            segment:
              df-preference: 32767
              enable: 'on'
              local-id: 40
              mac-address: '44:38:39:ff:00:01'
        link:
          mtu: 9000
          state:
            up: {}
        type: bond
      lo:
        ip:
          address:
            10.10.0.2/32: {}
        type: loopback
      swp1:
        description: 'web01 ens1f1np1'
        link:
          auto-negotiate: 'on'
          speed: 100G
          state:
            up: {}
        type: swp
      swp2:
        description: 'web02 ens1f1np1'
        link:
          auto-negotiate: 'on'
          speed: 100G
          state:
            up: {}
        type: swp
      swp3:
        description: 'web03 ens1f1np1'
        link:
          auto-negotiate: 'on'
          speed: 100G
          state:
            up: {}
        type: swp
      swp4:
        description: 'web04 ens1f1np1'
        link:
          auto-negotiate: 'on'
          speed: 100G
          state:
            up: {}
        type: swp
      swp57:
        description: 'spine01 swp3'
        evpn:
          multihoming:
            uplink: 'on'
        link:
          auto-negotiate: 'on'
          mtu: 9216
          speed: 100G
          state:
            up: {}
        type: swp
      swp58:
        description: 'spine01 swp4'
        evpn:
          multihoming:
            uplink: 'on'
        link:
          auto-negotiate: 'on'
          mtu: 9216
          speed: 100G
          state:
            up: {}
        type: swp
      swp59:
        description: 'spine02 swp3'
        evpn:
          multihoming:
            uplink: 'on'
        link:
          auto-negotiate: 'on'
          mtu: 9216
          speed: 100G
          state:
            up: {}
        type: swp
      swp60:
        description: 'spine02 swp4'
        evpn:
          multihoming:
            uplink: 'on'
        link:
          auto-negotiate: 'on'
          mtu: 9216
          speed: 100G
          state:
            up: {}
        type: swp
      vlan110:
        description: shop/web
        ip:
          address:
            10.1.10.253/24: {}
          vrf: shop
          vrr:
            address:
              10.1.10.1/24: {}
            enable: 'on'
            state:
              up: {}
        link:
          mtu: 9000
        type: svi
        vlan: 110
    nve:
      vxlan:
        arp-nd-suppress: 'on'
        enable: 'on'
        source:
          address: 10.10.0.2
    router:
      bgp:
        autonomous-system: 65102
        enable: 'on'
        router-id: 10.10.0.2
      vrr:
        enable: 'on'
    system:
      hostname: leaf02
    vrf:
      default:
        router:
          bgp:
            address-family:
              ipv4-unicast:
                enable: 'on'
                multipaths:
                  ebgp: 64
                network:
                  10.10.0.2/32: {}
              l2vpn-evpn:
                enable: 'on'
            enable: 'on'
            neighbor:
              swp57:
                peer-group: fabric
                type: unnumbered
              swp58:
                peer-group: fabric
                type: unnumbered
              swp59:
                peer-group: fabric
                type: unnumbered
              swp60:
                peer-group: fabric
                type: unnumbered
            path-selection:
              multipath:
                aspath-ignore: 'on'
            peer-group:
              fabric:
                address-family:
                  ipv4-unicast:
                    enable: 'on'
                  l2vpn-evpn:
                    enable: 'on'
                remote-as: external
      shop:
        evpn:
          enable: 'on'
          vni:
            '10000': {}
        router:
          bgp:
            address-family:
              ipv4-unicast:
                enable: 'on'
                redistribute:
                  connected:
                    enable: 'on'
                route-export:
                  to-evpn:
                    enable: 'on'
              l2vpn-evpn:
                enable: 'on'
            autonomous-system: 65102
            enable: 'on'
            route-export:
              to-evpn:
                route-target:
                  '1:10000': {}
            route-import:
              from-evpn:
                route-target:
                  '1:10000': {}
            router-id: 10.10.0.2
