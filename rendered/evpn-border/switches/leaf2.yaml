# Written by fabricgen. Change the intent, not this file.
# leaf2: SN3420, Cumulus Linux 5.16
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
    evpn:
      route-advertise:
        svi-ip: enabled
      state: enabled
      vni:
        '10110':
          route-target:
            both:
              '1:10110': {}
        '10120':
          route-target:
            both:
              '1:10120': {}
    interface:
      bond1:
        bond:
          lacp-bypass: enabled
          lacp-rate: fast
          member:
            swp1: {}
          mlag:
            id: 10
            state: enabled
          mode: lacp
        bridge:
          domain:
            br_default:
              stp:
                admin-edge: enabled
                bpdu-guard: enabled
              untagged: 110
              vlan:
                '110': {}
                '120': {}
        description: web1
        link:
          mtu: 9000
          state:
            up: {}
        type: bond
      bond2:
        bond:
          lacp-bypass: enabled
          lacp-rate: fast
          member:
            swp2: {}
          mlag:
            id: 20
            state: enabled
          mode: lacp
        bridge:
          domain:
            br_default:
              stp:
                admin-edge: enabled
                bpdu-guard: enabled
              untagged: 110
              vlan:
                '110': {}
                '120': {}
        description: web2
        link:
          mtu: 9000
          state:
            up: {}
        type: bond
      eth0:
        ipv4:
          address:
            192.168.100.14/24: {}
          dhcp-client:
            state: disabled
          gateway:
            192.168.100.1: {}
        type: eth
        vrf: mgmt
      lo:
        ipv4:
          address:
            10.20.0.2/32: {}
        router:
          ospf:
            area: 0
            state: enabled
        type: loopback
      peerlink:
        bond:
          member:
            swp49: {}
            swp50: {}
        description: leaf1
        link:
          mtu: 9216
          state:
            up: {}
        type: peerlink
      peerlink.4094:
        base-interface: peerlink
        ipv4:
          address:
            10.20.0.2/32: {}
        router:
          ospf:
            area: 0
            bfd:
              profile: fabric
            network-type: point-to-point
            state: enabled
        type: sub
        vlan: 4094
      swp1:
        description: 'web1 ens1f1np1'
        link:
          auto-negotiate: enabled
          speed: 25G
          state:
            up: {}
        type: swp
      swp2:
        description: 'web2 ens1f1np1'
        link:
          auto-negotiate: enabled
          speed: 25G
          state:
            up: {}
        type: swp
      swp49:
        description: 'leaf1 swp49'
        link:
          auto-negotiate: enabled
          speed: 100G
          state:
            up: {}
        type: swp
      swp50:
        description: 'leaf1 swp50'
        link:
          auto-negotiate: enabled
          speed: 100G
          state:
            up: {}
        type: swp
      swp57:
        description: 'spine1 swp3'
        ipv4:
          address:
            10.20.0.2/32: {}
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 100G
          state:
            up: {}
        router:
          ospf:
            area: 0
            bfd:
              profile: fabric
            network-type: point-to-point
            state: enabled
        type: swp
      swp58:
        description: 'spine1 swp4'
        ipv4:
          address:
            10.20.0.2/32: {}
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 100G
          state:
            up: {}
        router:
          ospf:
            area: 0
            bfd:
              profile: fabric
            network-type: point-to-point
            state: enabled
        type: swp
      swp59:
        description: 'spine2 swp3'
        ipv4:
          address:
            10.20.0.2/32: {}
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 100G
          state:
            up: {}
        router:
          ospf:
            area: 0
            bfd:
              profile: fabric
            network-type: point-to-point
            state: enabled
        type: swp
      swp60:
        description: 'spine2 swp4'
        ipv4:
          address:
            10.20.0.2/32: {}
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 100G
          state:
            up: {}
        router:
          ospf:
            area: 0
            bfd:
              profile: fabric
            network-type: point-to-point
            state: enabled
        type: swp
      vlan110:
        description: shop/web
        ipv4:
          address:
            10.1.10.253/24: {}
          vrr:
            address:
              10.1.10.1/24: {}
            state: enabled
            vrr-state:
              up: {}
        ipv6:
          address:
            '2001:db8:10:0:ffff:ffff:ffff:ff7e/64': {}
          vrr:
            address:
              '2001:db8:10::1/64': {}
            state: enabled
            vrr-state:
              up: {}
        link:
          mtu: 9000
        type: svi
        vlan: 110
        vrf: shop
      vlan120:
        description: shop/storage
        ipv6:
          address:
            '2001:db8:20:0:ffff:ffff:ffff:ff7e/64': {}
          neighbor-discovery:
            prefix:
              '2001:db8:20::/64':
                autoconfig: enabled
            router-advertisement:
              lifetime: 0
              state: enabled
            state: enabled
          vrr:
            address:
              '2001:db8:20::1/64': {}
            state: enabled
            vrr-state:
              up: {}
        link:
          mtu: 9000
        type: svi
        vlan: 120
        vrf: shop
    mlag:
      backup:
        10.20.0.1: {}
      mac-address: '44:38:39:ff:00:01'
      peer-ip: linklocal
      priority: 2000
      state: enabled
    nve:
      vxlan:
        arp-nd-suppress: enabled
        mlag:
          shared-address: 10.20.0.128
        source:
          address: 10.20.0.2
        state: enabled
    router:
      bfd:
        profile:
          fabric:
            detect-multiplier: 3
            min-rx-interval: 300
            min-tx-interval: 300
        state: enabled
      bgp:
        autonomous-system: 4200000000
        router-id: 10.20.0.2
        state: enabled
      ospf:
        state: enabled
      vrr:
        state: enabled
    service:
      dhcp-relay:
        shop:
          downstream-interface:
            vlan110:
              server-group-name: to-aef45316
          gateway-interface:
            shop: {}
          server-group:
            to-aef45316:
              server:
                172.16.0.5: {}
              upstream-interface:
                vlan4000_l3: {}
    system:
      date-time:
        timezone: Europe/Berlin
      dns:
        server:
          192.168.100.2:
            vrf: mgmt
      global:
        anycast-mac: '44:38:39:ff:00:01'
      hostname: leaf2
      link:
        flap-protection:
          interval: 30
          threshold: 8
      lldp:
        tx-hold-multiplier: 3
        tx-interval: 10
      message:
        pre-login: 'Authorised use only'
      ntp:
        server:
          ntp.example.com:
            iburst: enabled
        state: enabled
        vrf: mgmt
      snmp-server:
        listening-address:
          192.168.100.14:
            vrf: mgmt
        state: enabled
        system-location: 'Hall 2'
      syslog:
        server:
          192.168.100.4:
            port: 5514
            protocol: udp
            vrf: mgmt
    vrf:
      default:
        router:
          bgp:
            address-family:
              l2vpn-evpn:
                state: enabled
            neighbor:
              10.20.0.253:
                peer-group: fabric
                type: numbered
              10.20.0.254:
                peer-group: fabric
                type: numbered
            peer-group:
              fabric:
                address-family:
                  ipv4-unicast:
                    state: disabled
                  l2vpn-evpn:
                    state: enabled
                remote-as: internal
                update-source: lo
            state: enabled
          ospf:
            router-id: 10.20.0.2
            state: enabled
      shop:
        evpn:
          state: enabled
          vlan: 4000
          vni:
            '10000': {}
        loopback:
          ip:
            address:
              10.20.0.2/32: {}
        router:
          bgp:
            address-family:
              ipv4-unicast:
                redistribute:
                  connected:
                    state: enabled
                route-export:
                  to-evpn:
                    state: enabled
                state: enabled
              ipv6-unicast:
                redistribute:
                  connected:
                    state: enabled
                route-export:
                  to-evpn:
                    state: enabled
                state: enabled
              l2vpn-evpn:
                state: enabled
            autonomous-system: 4200000000
            route-export:
              to-evpn:
                route-target:
                  '1:10000': {}
            route-import:
              from-evpn:
                route-target:
                  '1:10000': {}
            router-id: 10.20.0.2
            state: enabled
