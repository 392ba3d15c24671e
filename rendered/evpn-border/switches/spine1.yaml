# Written by fabricgen. Change the intent, not this file.
# spine1: SN4600C, Cumulus Linux 5.16
# Apply it with `nv config patch`. It holds no passwords, so never boot from it or use it
# with `nv config replace`: that would lock every account.
- set:
    interface:
      eth0:
        ipv4:
          address:
            192.168.100.11/24: {}
          dhcp-client:
            state: disabled
          gateway:
            192.168.100.1: {}
        type: eth
        vrf: mgmt
      lo:
        ipv4:
          address:
            10.20.0.254/32: {}
        router:
          ospf:
            area: 0
            state: enabled
        type: loopback
      swp1:
        description: 'leaf1 swp57'
        ipv4:
          address:
            10.20.0.254/32: {}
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
      swp2:
        description: 'leaf1 swp58'
        ipv4:
          address:
            10.20.0.254/32: {}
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
      swp3:
        description: 'leaf2 swp57'
        ipv4:
          address:
            10.20.0.254/32: {}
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
      swp4:
        description: 'leaf2 swp58'
        ipv4:
          address:
            10.20.0.254/32: {}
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
      swp5:
        description: 'border1 swp57'
        ipv4:
          address:
            10.20.0.254/32: {}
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
      swp6:
        description: 'border2 swp57'
        ipv4:
          address:
            10.20.0.254/32: {}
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
        router-id: 10.20.0.254
        state: enabled
      ospf:
        state: enabled
    system:
      date-time:
        timezone: Europe/Berlin
      dns:
        server:
          192.168.100.2:
            vrf: mgmt
      hostname: spine1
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
          192.168.100.11:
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
              10.20.0.1:
                peer-group: fabric
                type: numbered
              10.20.0.2:
                peer-group: fabric
                type: numbered
              10.20.0.3:
                peer-group: fabric
                type: numbered
              10.20.0.4:
                peer-group: fabric
                type: numbered
            peer-group:
              fabric:
                address-family:
                  ipv4-unicast:
                    state: disabled
                  l2vpn-evpn:
                    route-reflector-client: enabled
                    state: enabled
                remote-as: internal
                update-source: lo
            route-reflection:
              state: enabled
            state: enabled
          ospf:
            router-id: 10.20.0.254
            state: enabled
