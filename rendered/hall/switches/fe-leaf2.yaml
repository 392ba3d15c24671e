# Written by fabricgen. Change the intent, not this file.
# fe-leaf2: SN4700, Cumulus Linux 5.11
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
            '210':
              vni:
                '20210': {}
    evpn:
      enable: 'on'
      route-advertise:
        svi-ip: 'on'
      vni:
        '10110':
          route-target:
            both:
              '1:10110': {}
        '20210':
          route-target:
            both:
              '2:20210': {}
    interface:
      bond1s0:
        bond:
          lacp-rate: fast
          member:
            swp1s0: {}
          mlag:
            enable: 'on'
            id: 10
          mode: lacp
        bridge:
          domain:
            br_default:
              access: 110
              stp:
                admin-edge: 'on'
                bpdu-guard: 'on'
        description: hgx01
        link:
          mtu: 9000
          state:
            up: {}
        qos:
          pfc:
            profile: host-ports
        type: bond
      bond1s1:
        bond:
          lacp-rate: fast
          member:
            swp1s1: {}
          mlag:
            enable: 'on'
            id: 11
          mode: lacp
        bridge:
          domain:
            br_default:
              access: 110
              stp:
                admin-edge: 'on'
                bpdu-guard: 'on'
        description: hgx02
        link:
          mtu: 9000
          state:
            up: {}
        qos:
          pfc:
            profile: host-ports
        type: bond
      bond2s0:
        bond:
          lacp-rate: fast
          member:
            swp2s0: {}
          mlag:
            enable: 'on'
            id: 20
          mode: lacp
        bridge:
          domain:
            br_default:
              access: 210
              stp:
                admin-edge: 'on'
                bpdu-guard: 'on'
        description: hgx03
        link:
          mtu: 9000
          state:
            up: {}
        qos:
          pfc:
            profile: host-ports
        type: bond
      bond2s1:
        bond:
          lacp-rate: fast
          member:
            swp2s1: {}
          mlag:
            enable: 'on'
            id: 21
          mode: lacp
        bridge:
          domain:
            br_default:
              access: 210
              stp:
                admin-edge: 'on'
                bpdu-guard: 'on'
        description: hgx04
        link:
          mtu: 9000
          state:
            up: {}
        qos:
          pfc:
            profile: host-ports
        type: bond
      bond3s0:
        bond:
          lacp-rate: fast
          member:
            swp3s0: {}
          mlag:
            enable: 'on'
            id: 30
          mode: lacp
        bridge:
          domain:
            br_default:
              access: 110
              stp:
                admin-edge: 'on'
                bpdu-guard: 'on'
        description: dgx01
        link:
          mtu: 9000
          state:
            up: {}
        qos:
          pfc:
            profile: host-ports
        type: bond
      bond3s1:
        bond:
          lacp-rate: fast
          member:
            swp3s1: {}
          mlag:
            enable: 'on'
            id: 31
          mode: lacp
        bridge:
          domain:
            br_default:
              access: 110
              stp:
                admin-edge: 'on'
                bpdu-guard: 'on'
        description: dgx02
        link:
          mtu: 9000
          state:
            up: {}
        qos:
          pfc:
            profile: host-ports
        type: bond
      bond4s0:
        bond:
          lacp-rate: fast
          member:
            swp4s0: {}
          mlag:
            enable: 'on'
            id: 40
          mode: lacp
        bridge:
          domain:
            br_default:
              access: 210
              stp:
                admin-edge: 'on'
                bpdu-guard: 'on'
        description: dgx03
        link:
          mtu: 9000
          state:
            up: {}
        qos:
          pfc:
            profile: host-ports
        type: bond
      bond4s1:
        bond:
          lacp-rate: fast
          member:
            swp4s1: {}
          mlag:
            enable: 'on'
            id: 41
          mode: lacp
        bridge:
          domain:
            br_default:
              access: 210
              stp:
                admin-edge: 'on'
                bpdu-guard: 'on'
        description: dgx04
        link:
          mtu: 9000
          state:
            up: {}
        qos:
          pfc:
            profile: host-ports
        type: bond
      eth0:
        ip:
          address:
            192.168.200.104/24: {}
          gateway:
            192.168.200.1: {}
          vrf: mgmt
        type: eth
      lo:
        ip:
          address:
            10.10.0.2/32: {}
        type: loopback
      peerlink:
        bond:
          member:
            swp23: {}
            swp24: {}
        description: fe-leaf1
        link:
          mtu: 9216
          state:
            up: {}
        type: peerlink
      peerlink.4094:
        base-interface: peerlink
        type: sub
        vlan: 4094
      swp1:
        link:
          breakout:
            2x: {}
        type: swp
      swp1s0:
        description: 'hgx01 ens6f1np1'
        link:
          auto-negotiate: 'on'
          speed: 200G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        type: swp
      swp1s1:
        description: 'hgx02 ens6f1np1'
        link:
          auto-negotiate: 'on'
          speed: 200G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        type: swp
      swp2:
        link:
          breakout:
            2x: {}
        type: swp
      swp2s0:
        description: 'hgx03 ens6f1np1'
        link:
          auto-negotiate: 'on'
          speed: 200G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        type: swp
      swp2s1:
        description: 'hgx04 ens6f1np1'
        link:
          auto-negotiate: 'on'
          speed: 200G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        type: swp
      swp3:
        link:
          breakout:
            2x: {}
        type: swp
      swp3s0:
        description: 'dgx01 ens6f1np1'
        link:
          auto-negotiate: 'on'
          speed: 200G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        type: swp
      swp3s1:
        description: 'dgx02 ens6f1np1'
        link:
          auto-negotiate: 'on'
          speed: 200G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        type: swp
      swp4:
        link:
          breakout:
            2x: {}
        type: swp
      swp4s0:
        description: 'dgx03 ens6f1np1'
        link:
          auto-negotiate: 'on'
          speed: 200G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        type: swp
      swp4s1:
        description: 'dgx04 ens6f1np1'
        link:
          auto-negotiate: 'on'
          speed: 200G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        type: swp
      swp5:
        link:
          breakout:
            2x: {}
        type: swp
      swp5s0:
        link:
          state:
            down: {}
        type: swp
      swp5s1:
        link:
          state:
            down: {}
        type: swp
      swp6:
        link:
          breakout:
            2x: {}
        type: swp
      swp6s0:
        link:
          state:
            down: {}
        type: swp
      swp6s1:
        link:
          state:
            down: {}
        type: swp
      swp7:
        link:
          breakout:
            2x: {}
        type: swp
      swp7s0:
        link:
          state:
            down: {}
        type: swp
      swp7s1:
        link:
          state:
            down: {}
        type: swp
      swp8:
        link:
          breakout:
            2x: {}
        type: swp
      swp8s0:
        link:
          state:
            down: {}
        type: swp
      swp8s1:
        link:
          state:
            down: {}
        type: swp
      swp23:
        description: 'fe-leaf1 swp23'
        link:
          auto-negotiate: 'on'
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        type: swp
      swp24:
        description: 'fe-leaf1 swp24'
        link:
          auto-negotiate: 'on'
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        type: swp
      swp25:
        link:
          breakout:
            2x: {}
        type: swp
      swp25s0:
        description: 'fe-spine1 swp2s0'
        link:
          auto-negotiate: 'on'
          mtu: 9216
          speed: 200G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        type: swp
      swp25s1:
        description: 'fe-spine1 swp2s1'
        link:
          auto-negotiate: 'on'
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
        description: 'fe-spine2 swp2s0'
        link:
          auto-negotiate: 'on'
          mtu: 9216
          speed: 200G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        type: swp
      swp26s1:
        description: 'fe-spine2 swp2s1'
        link:
          auto-negotiate: 'on'
          mtu: 9216
          speed: 200G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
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
      vlan110:
        description: red/data
        ip:
          address:
            10.1.10.253/24: {}
          vrf: red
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
      vlan210:
        description: blue/data
        ip:
          address:
            10.2.10.253/24: {}
          vrf: blue
          vrr:
            address:
              10.2.10.1/24: {}
            enable: 'on'
            state:
              up: {}
        link:
          mtu: 9000
        type: svi
        vlan: 210
    mlag:
      backup:
        10.10.0.1: {}
      enable: 'on'
      mac-address: '44:38:39:ff:00:01'
      peer-ip: linklocal
      priority: 2000
    nve:
      vxlan:
        arp-nd-suppress: 'on'
        decapsulation:
          dscp:
            action: preserve
        enable: 'on'
        encapsulation:
          dscp:
            action: copy
        mlag:
          shared-address: 10.10.2.0
        source:
          address: 10.10.0.2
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
        enable: 'on'
        mode: lossless
      traffic-pool:
        default-lossy:
          memory-percent: 10
        roce-lossless:
          memory-percent: 90
    router:
      bgp:
        autonomous-system: 65102
        enable: 'on'
        router-id: 10.10.0.2
      vrr:
        enable: 'on'
    service:
      dhcp-relay:
        blue:
          gateway-interface:
            blue: {}
          interface:
            vlan210: {}
            vlan4001_l3: {}
          server:
            203.0.113.5: {}
      dns:
        mgmt:
          server:
            192.168.200.2: {}
      ntp:
        mgmt:
          server:
            192.168.200.2:
              iburst: 'on'
            192.168.200.3:
              iburst: 'on'
      syslog:
        mgmt:
          server:
            192.168.200.4:
              port: 514
              protocol: udp
    system:
      aaa:
        user:
          netops:
            role: system-admin
      global:
        anycast-mac: '44:38:39:ff:00:01'
      hostname: fe-leaf2
      snmp-server:
        listening-address:
          192.168.200.104:
            vrf: mgmt
        state: enabled
      timezone: Etc/UTC
      wjh:
        channel:
          forwarding:
            trigger:
              l2: {}
              l3: {}
              tunnel: {}
        enable: 'on'
    vrf:
      blue:
        evpn:
          enable: 'on'
          vlan: 4001
          vni:
            '20000': {}
        loopback:
          ip:
            address:
              10.10.0.2/32: {}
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
                  '2:20000': {}
            route-import:
              from-evpn:
                route-target:
                  '2:20000': {}
            router-id: 10.10.0.2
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
                  10.10.2.0/32: {}
              l2vpn-evpn:
                enable: 'on'
            enable: 'on'
            neighbor:
              peerlink.4094:
                peer-group: fabric
                type: unnumbered
              swp25s0:
                peer-group: fabric
                type: unnumbered
              swp25s1:
                peer-group: fabric
                type: unnumbered
              swp26s0:
                peer-group: fabric
                type: unnumbered
              swp26s1:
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
      red:
        evpn:
          enable: 'on'
          vlan: 4000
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
