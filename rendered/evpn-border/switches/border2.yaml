# Written by fabricgen. Change the intent, not this file.
# border2: SN4600C, Cumulus Linux 5.16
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
            192.168.100.16/24: {}
          dhcp-client:
            state: disabled
          gateway:
            192.168.100.1: {}
        type: eth
        vrf: mgmt
      lo:
        ipv4:
          address:
            10.20.0.4/32: {}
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
        description: border1
        link:
          mtu: 9216
          state:
            up: {}
        type: peerlink
      peerlink.4094:
        base-interface: peerlink
        ipv4:
          address:
            10.20.0.4/32: {}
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
        description: wan2
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 100G
          state:
            up: {}
        type: swp
      swp1.10:
        base-interface: swp1
        description: wan2
        ipv6:
          address:
            '2001:db8:ffff::1/127': {}
        link:
          mtu: 9000
        type: sub
        vlan: 10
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
        description: 'border1 swp55'
        link:
          auto-negotiate: enabled
          speed: 100G
          state:
            up: {}
        type: swp
      swp56:
        description: 'border1 swp56'
        link:
          auto-negotiate: enabled
          speed: 100G
          state:
            up: {}
        type: swp
      swp57:
        description: 'spine1 swp6'
        ipv4:
          address:
            10.20.0.4/32: {}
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
        description: 'spine2 swp6'
        ipv4:
          address:
            10.20.0.4/32: {}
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
            10.1.90.253/24: {}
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
        10.20.0.3: {}
      mac-address: '44:38:39:ff:00:02'
      peer-ip: linklocal
      priority: 2000
      state: enabled
    nve:
      vxlan:
        arp-nd-suppress: enabled
        mlag:
          shared-address: 10.20.0.129
        source:
          address: 10.20.0.4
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
        router-id: 10.20.0.4
        state: enabled
      ospf:
        state: enabled
      policy:
        prefix-list:
          shop-2001_db8_ffff__-outbound:
            rule:
              '24260':
                action: permit
                match:
                  '2001:db8:20::/64': {}
              '44664':
                action: permit
                match:
                  '2001:db8:10::/64': {}
            type: ipv6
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
      hostname: border2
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
          192.168.100.16:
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
            router-id: 10.20.0.4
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
                    default-route-origination: enabled
                    state: enabled
                state: enabled
              l2vpn-evpn:
                state: enabled
            autonomous-system: 4200000000
            neighbor:
              '2001:db8:ffff::':
                address-family:
                  ipv4-unicast:
                    state: disabled
                  ipv6-unicast:
                    policy:
                      outbound:
                        prefix-list: shop-2001_db8_ffff__-outbound
                    state: enabled
                description: wan2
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
            router-id: 10.20.0.4
            state: enabled
          static:
            10.99.0.0/16:
              address-family: ipv4-unicast
              via:
                10.1.90.5:
                  type: ipv4-address
            '::/0':
              address-family: ipv6-unicast
              via:
                '2001:db8:ffff::':
                  type: ipv6-address
