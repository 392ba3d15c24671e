# Written by fabricgen. Change the intent, not this file.
# fe-border1: SN4700, Cumulus Linux 5.16
# Apply it with `nv config patch`. It holds no passwords, so never boot from it or use it
# with `nv config replace`: that would lock every account.
- set:
    evpn:
      state: enabled
    interface:
      eth0:
        ipv4:
          address:
            192.168.200.105/24: {}
          dhcp-client:
            state: disabled
          gateway:
            192.168.200.1: {}
        type: eth
        vrf: mgmt
      lo:
        ipv4:
          address:
            10.10.0.3/32: {}
        type: loopback
      swp1:
        description: 'red 198.51.100.0'
        link:
          auto-negotiate: disabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc:
            profile: host-ports
          pfc-watchdog:
            state: enable
        type: swp
      swp1.10:
        base-interface: swp1
        description: 'red 198.51.100.0'
        ipv4:
          address:
            198.51.100.1/31: {}
        link:
          mtu: 9000
        type: sub
        vlan: 10
        vrf: red
      swp1.20:
        base-interface: swp1
        description: 'blue 198.51.100.2'
        ipv4:
          address:
            198.51.100.3/31: {}
        link:
          mtu: 9000
        type: sub
        vlan: 20
        vrf: blue
      swp25:
        link:
          breakout:
            2x: {}
        type: swp
      swp25s0:
        description: 'fe-spine1 swp3s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 200G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        type: swp
      swp25s1:
        description: 'fe-spine2 swp3s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 200G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        type: swp
      swp26:
        link:
          breakout:
            2x: {}
        type: swp
      swp26s0:
        link:
          state:
            down: {}
        type: swp
      swp26s1:
        link:
          state:
            down: {}
        type: swp
      swp27:
        link:
          breakout:
            2x: {}
        type: swp
      swp27s0:
        link:
          state:
            down: {}
        type: swp
      swp27s1:
        link:
          state:
            down: {}
        type: swp
      swp28:
        link:
          breakout:
            2x: {}
        type: swp
      swp28s0:
        link:
          state:
            down: {}
        type: swp
      swp28s1:
        link:
          state:
            down: {}
        type: swp
      swp29:
        link:
          breakout:
            2x: {}
        type: swp
      swp29s0:
        link:
          state:
            down: {}
        type: swp
      swp29s1:
        link:
          state:
            down: {}
        type: swp
      swp30:
        link:
          breakout:
            2x: {}
        type: swp
      swp30s0:
        link:
          state:
            down: {}
        type: swp
      swp30s1:
        link:
          state:
            down: {}
        type: swp
      swp31:
        link:
          breakout:
            2x: {}
        type: swp
      swp31s0:
        link:
          state:
            down: {}
        type: swp
      swp31s1:
        link:
          state:
            down: {}
        type: swp
      swp32:
        link:
          breakout:
            2x: {}
        type: swp
      swp32s0:
        link:
          state:
            down: {}
        type: swp
      swp32s1:
        link:
          state:
            down: {}
        type: swp
    nve:
      vxlan:
        decapsulation:
          dscp:
            action: preserve
        encapsulation:
          dscp:
            action: copy
        source:
          address: 10.10.0.3
        state: enabled
    qos:
      congestion-control:
        default-global:
          traffic-class:
            '3':
              ecn: enable
              max-threshold: 1500000
              min-threshold: 150000
              probability: 100
      pfc:
        default-global:
          cable-length: 100
          rx: enable
          switch-priority:
            '3': {}
          tx: enable
        host-ports:
          cable-length: 30
          rx: enable
          switch-priority:
            '3': {}
          tx: enable
      roce:
        mode: lossless
        state: enabled
      traffic-pool:
        default-lossy:
          memory-percent: 10
        roce-lossless:
          memory-percent: 90
    router:
      bgp:
        autonomous-system: 65103
        router-id: 10.10.0.3
        state: enabled
      policy:
        prefix-list:
          blue-198_51_100_2-outbound:
            rule:
              '18308':
                action: permit
                match:
                  10.2.10.0/24: {}
              '39854':
                action: permit
                match:
                  10.10.0.0/22:
                    max-prefix-len: 32
                    min-prefix-len: 32
            type: ipv4
          red-198_51_100_0-outbound:
            rule:
              '769':
                action: permit
                match:
                  10.1.10.0/24: {}
            type: ipv4
    system:
      aaa:
        user:
          netops:
            role: system-admin
      date-time:
        timezone: Etc/UTC
      dns:
        server:
          192.168.200.2:
            vrf: mgmt
      hostname: fe-border1
      ntp:
        server:
          192.168.200.2:
            iburst: enabled
          192.168.200.3:
            iburst: enabled
        state: enabled
        vrf: mgmt
      snmp-server:
        listening-address:
          192.168.200.105:
            vrf: mgmt
        state: enabled
      syslog:
        server:
          192.168.200.4:
            port: 514
            protocol: udp
            vrf: mgmt
      wjh:
        channel:
          forwarding:
            trigger:
              l2: {}
              l3: {}
              tunnel: {}
        state: enabled
    vrf:
      blue:
        evpn:
          state: enabled
          vni:
            '20000': {}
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
              l2vpn-evpn:
                state: enabled
            autonomous-system: 65103
            neighbor:
              198.51.100.2:
                address-family:
                  ipv4-unicast:
                    policy:
                      outbound:
                        prefix-list: blue-198_51_100_2-outbound
                    state: enabled
                description: 'blue 198.51.100.2'
                remote-as: 64999
                type: numbered
            route-export:
              to-evpn:
                route-target:
                  '2:20000': {}
            route-import:
              from-evpn:
                route-target:
                  '2:20000': {}
            router-id: 10.10.0.3
            state: enabled
      default:
        router:
          bgp:
            address-family:
              ipv4-unicast:
                multipaths:
                  ebgp: 64
                network:
                  10.10.0.3/32: {}
                state: enabled
              l2vpn-evpn:
                state: enabled
            neighbor:
              swp25s0:
                peer-group: fabric
                type: unnumbered
              swp25s1:
                peer-group: fabric
                type: unnumbered
            path-selection:
              multipath:
                aspath-ignore: enabled
            peer-group:
              fabric:
                address-family:
                  ipv4-unicast:
                    state: enabled
                  l2vpn-evpn:
                    state: enabled
                remote-as: external
            state: enabled
      red:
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
                route-export:
                  to-evpn:
                    state: enabled
                state: enabled
              l2vpn-evpn:
                state: enabled
            autonomous-system: 65103
            neighbor:
              198.51.100.0:
                address-family:
                  ipv4-unicast:
                    policy:
                      outbound:
                        prefix-list: red-198_51_100_0-outbound
                    state: enabled
                description: 'red 198.51.100.0'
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
            router-id: 10.10.0.3
            state: enabled
