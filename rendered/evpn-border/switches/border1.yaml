# Written by fabricgen. Change the intent, not this file.
# border1: SN4600C, Cumulus Linux 5.16
# Apply it with `nv config patch`. It holds no passwords, so never boot from it or use it
# with `nv config replace`: that would lock every account.
- set:
    bridge:
      domain:
        br_default:
          type: vlan-aware
          vlan:
            '190':
              vni:
                '10190': {}
    evpn:
      route-advertise:
        svi-ip: enabled
      state: enabled
      vni:
        '10190':
          route-target:
            both:
              '1:10190': {}
    interface:
      bond9:
        bond:
          lacp-rate: fast
          member:
            swp9: {}
          mlag:
            id: 90
            state: enabled
          mode: lacp
        bridge:
          domain:
            br_default:
              stp:
                admin-edge: enabled
                bpdu-guard: enabled
              untagged: none
              vlan:
                '190': {}
        description: firewall
        link:
          mtu: 9000
          state:
            up: {}
        type: bond
      eth0:
        ipv4:
          address:
            192.168.100.15/24: {}
          dhcp-client:
            state: disabled
          gateway:
            192.168.100.1: {}
        type: eth
        vrf: mgmt
      lo:
        ipv4:
          address:
            10.20.0.3/32: {}
        router:
          ospf:
            area: 0
            state: enabled
        type: loopback
      peerlink:
        bond:
          member:
            swp55: {}
            swp56: {}
        description: border2
        link:
          mtu: 9216
          state:
            up: {}
        type: peerlink
      peerlink.4094:
        base-interface: peerlink
        ipv4:
          address:
            10.20.0.3/32: {}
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
        description: wan1
        ipv4:
          address:
            198.51.100.1/31: {}
        link:
          auto-negotiate: enabled
          mtu: 9000
          speed: 100G
          state:
            up: {}
        type: swp
        vrf: shop
      swp9:
        description: firewall
        link:
          auto-negotiate: enabled
          speed: 100G
          state:
            up: {}
        type: swp
      swp55:
        description: 'border2 swp55'
        link:
          auto-negotiate: enabled
          speed: 100G
          state:
            up: {}
        type: swp
      swp56:
        description: 'border2 swp56'
        link:
          auto-negotiate: enabled
          speed: 100G
          state:
            up: {}
        type: swp
      swp57:
        description: 'spine1 swp5'
        ipv4:
          address:
            10.20.0.3/32: {}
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
        description: 'spine2 swp5'
        ipv4:
          address:
            10.20.0.3/32: {}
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
      vlan190:
        description: shop/dmz
        ipv4:
          address:
            10.1.90.254/24: {}
          vrr:
            address:
              10.1.90.1/24: {}
            state: enabled
            vrr-state:
              up: {}
        link:
          mtu: 9000
        type: svi
        vlan: 190
        vrf: shop
    mlag:
      backup:
        10.20.0.4: {}
      mac-address: '44:38:39:ff:00:02'
      peer-ip: linklocal
      priority: 1000
      state: enabled
    nve:
      vxlan:
        arp-nd-suppress: enabled
        mlag:
          shared-address: 10.20.0.129
        source:
          address: 10.20.0.3
        state: enabled
    router:
      bfd:
        profile:
          border:
            detect-multiplier: 3
            min-rx-interval: 300
            min-tx-interval: 300
          fabric:
            detect-multiplier: 3
            min-rx-interval: 300
            min-tx-interval: 300
        state: enabled
      bgp:
        autonomous-system: 4200000000
        router-id: 10.20.0.3
        state: enabled
      ospf:
        state: enabled
      policy:
        prefix-list:
          shop-198_51_100_0-inbound:
            rule:
              '46108':
                action: permit
                match:
                  0.0.0.0/0: {}
              '59977':
                action: permit
                match:
                  172.16.0.0/12:
                    max-prefix-len: 24
            type: ipv4
          shop-198_51_100_0-outbound:
            rule:
              '769':
                action: permit
                match:
                  10.1.10.0/24: {}
              '25580':
                action: permit
                match:
                  10.1.90.0/24: {}
              '40835':
                action: permit
                match:
                  10.99.0.0/16: {}
              '60223':
                action: permit
                match:
                  10.20.0.0/24:
                    max-prefix-len: 32
                    min-prefix-len: 32
            type: ipv4
      vrr:
        state: enabled
    system:
      date-time:
        timezone: Europe/Berlin
      dns:
        server:
          192.168.100.2:
            vrf: mgmt
      global:
        anycast-mac: '44:38:39:ff:00:02'
      hostname: border1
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
          192.168.100.15:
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
            router-id: 10.20.0.3
            state: enabled
      shop:
        evpn:
          state: enabled
          vni:
            '10000': {}
        router:
          bgp:
            address-family:
              ipv4-unicast:
                redistribute:
                  connected:
                    state: enabled
                  static:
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
            neighbor:
              198.51.100.0:
                address-family:
                  ipv4-unicast:
                    policy:
                      inbound:
                        prefix-list: shop-198_51_100_0-inbound
                      outbound:
                        prefix-list: shop-198_51_100_0-outbound
                    state: enabled
                bfd:
                  profile: border
                description: wan1
                remote-as: 64999
                type: numbered
            route-export:
              to-evpn:
                route-target:
                  '1:10000': {}
            route-import:
              from-evpn:
                route-target:
                  '1:10000': {}
            router-id: 10.20.0.3
            state: enabled
          static:
            10.99.0.0/16:
              address-family: ipv4-unicast
              via:
                10.1.90.5:
                  type: ipv4-address
