# Written by fabricgen. Change the intent, not this file.
# leaf03: SN3420, Cumulus Linux 5.11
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
            '120':
              vni:
                '10120': {}
            '230':
              vni:
                '20230': {}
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
        '10120':
          route-target:
            both:
              '1:10120': {}
        '20230':
          route-target:
            both:
              '2:20230': {}
    interface:
      lo:
        ip:
          address:
            10.10.0.3/32: {}
        type: loopback
      swp1:
        bridge:
          domain:
            br_default:
              stp:
                admin-edge: 'on'
                bpdu-guard: 'on'
              untagged: 120
              vlan:
                '120': {}
                '230': {}
        description: 'db01 ens1f0np0'
        link:
          auto-negotiate: 'on'
          mtu: 9000
          speed: 25G
          state:
            up: {}
        type: swp
      swp2:
        bridge:
          domain:
            br_default:
              stp:
                admin-edge: 'on'
                bpdu-guard: 'on'
              untagged: 120
              vlan:
                '120': {}
                '230': {}
        description: 'db02 ens1f0np0'
        link:
          auto-negotiate: 'on'
          mtu: 9000
          speed: 25G
          state:
            up: {}
        type: swp
      swp48:
        bridge:
          domain:
            br_default:
              access: 110
        description: 'load balancer'
        link:
          auto-negotiate: 'on'
          mtu: 9000
          speed: 25G
          state:
            up: {}
        type: swp
      swp57:
        description: 'spine01 swp5'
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
        description: 'spine02 swp5'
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
            10.1.10.252/24: {}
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
      vlan120:
        description: shop/db
        ip:
          address:
            10.1.20.254/24: {}
          vrf: shop
          vrr:
            address:
              10.1.20.1/24: {}
            enable: 'on'
            state:
              up: {}
        link:
          mtu: 9000
        type: svi
        vlan: 120
      vlan230:
        description: ops/backup
        ip:
          address:
            10.2.30.254/24: {}
          vrf: ops
          vrr:
            address:
              10.2.30.1/24: {}
            enable: 'on'
            state:
              up: {}
        link:
          mtu: 9000
        type: svi
        vlan: 230
    nve:
      vxlan:
        arp-nd-suppress: 'on'
        enable: 'on'
        source:
          address: 10.10.0.3
    router:
      bgp:
        autonomous-system: 65103
        enable: 'on'
        router-id: 10.10.0.3
      vrr:
        enable: 'on'
    system:
      hostname: leaf03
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
                  10.10.0.3/32: {}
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
      ops:
        evpn:
          enable: 'on'
          vni:
            '20000': {}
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
            autonomous-system: 65103
            enable: 'on'
            route-export:
              to-evpn:
                route-target:
                  '2:20000': {}
            route-import:
              from-evpn:
                route-target:
                  '2:20000': {}
            router-id: 10.10.0.3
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
            autonomous-system: 65103
            enable: 'on'
            route-export:
              to-evpn:
                route-target:
                  '1:10000': {}
            route-import:
              from-evpn:
                route-target:
                  '1:10000': {}
            router-id: 10.10.0.3
