# Written by fabricgen. Change the intent, not this file.
# fe-spine2: SN4700, Cumulus Linux 5.11
# Apply it with `nv config patch`. It holds no passwords, so never boot from it or use it
# with `nv config replace`: that would lock every account.
- set:
    interface:
      eth0:
        ip:
          address:
            192.168.200.102/24: {}
          gateway:
            192.168.200.1: {}
          vrf: mgmt
        type: eth
      lo:
        ip:
          address:
            10.10.3.253/32: {}
        type: loopback
      swp1:
        link:
          breakout:
            2x: {}
        type: swp
      swp1s0:
        description: 'fe-leaf1 swp26s0'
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
      swp1s1:
        description: 'fe-leaf1 swp26s1'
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
      swp2:
        link:
          breakout:
            2x: {}
        type: swp
      swp2s0:
        description: 'fe-leaf2 swp26s0'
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
      swp2s1:
        description: 'fe-leaf2 swp26s1'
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
      swp3:
        link:
          breakout:
            2x: {}
        type: swp
      swp3s0:
        description: 'fe-border1 swp25s1'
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
      swp3s1:
        link:
          state:
            down: {}
        type: swp
      swp4:
        link:
          breakout:
            2x: {}
        type: swp
      swp4s0:
        link:
          state:
            down: {}
        type: swp
      swp4s1:
        link:
          state:
            down: {}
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
      swp9:
        link:
          breakout:
            2x: {}
        type: swp
      swp9s0:
        link:
          state:
            down: {}
        type: swp
      swp9s1:
        link:
          state:
            down: {}
        type: swp
      swp10:
        link:
          breakout:
            2x: {}
        type: swp
      swp10s0:
        link:
          state:
            down: {}
        type: swp
      swp10s1:
        link:
          state:
            down: {}
        type: swp
      swp11:
        link:
          breakout:
            2x: {}
        type: swp
      swp11s0:
        link:
          state:
            down: {}
        type: swp
      swp11s1:
        link:
          state:
            down: {}
        type: swp
      swp12:
        link:
          breakout:
            2x: {}
        type: swp
      swp12s0:
        link:
          state:
            down: {}
        type: swp
      swp12s1:
        link:
          state:
            down: {}
        type: swp
      swp13:
        link:
          breakout:
            2x: {}
        type: swp
      swp13s0:
        link:
          state:
            down: {}
        type: swp
      swp13s1:
        link:
          state:
            down: {}
        type: swp
      swp14:
        link:
          breakout:
            2x: {}
        type: swp
      swp14s0:
        link:
          state:
            down: {}
        type: swp
      swp14s1:
        link:
          state:
            down: {}
        type: swp
      swp15:
        link:
          breakout:
            2x: {}
        type: swp
      swp15s0:
        link:
          state:
            down: {}
        type: swp
      swp15s1:
        link:
          state:
            down: {}
        type: swp
      swp16:
        link:
          breakout:
            2x: {}
        type: swp
      swp16s0:
        link:
          state:
            down: {}
        type: swp
      swp16s1:
        link:
          state:
            down: {}
        type: swp
      swp17:
        link:
          breakout:
            2x: {}
        type: swp
      swp17s0:
        link:
          state:
            down: {}
        type: swp
      swp17s1:
        link:
          state:
            down: {}
        type: swp
      swp18:
        link:
          breakout:
            2x: {}
        type: swp
      swp18s0:
        link:
          state:
            down: {}
        type: swp
      swp18s1:
        link:
          state:
            down: {}
        type: swp
      swp19:
        link:
          breakout:
            2x: {}
        type: swp
      swp19s0:
        link:
          state:
            down: {}
        type: swp
      swp19s1:
        link:
          state:
            down: {}
        type: swp
      swp20:
        link:
          breakout:
            2x: {}
        type: swp
      swp20s0:
        link:
          state:
            down: {}
        type: swp
      swp20s1:
        link:
          state:
            down: {}
        type: swp
      swp21:
        link:
          breakout:
            2x: {}
        type: swp
      swp21s0:
        link:
          state:
            down: {}
        type: swp
      swp21s1:
        link:
          state:
            down: {}
        type: swp
      swp22:
        link:
          breakout:
            2x: {}
        type: swp
      swp22s0:
        link:
          state:
            down: {}
        type: swp
      swp22s1:
        link:
          state:
            down: {}
        type: swp
      swp23:
        link:
          breakout:
            2x: {}
        type: swp
      swp23s0:
        link:
          state:
            down: {}
        type: swp
      swp23s1:
        link:
          state:
            down: {}
        type: swp
      swp24:
        link:
          breakout:
            2x: {}
        type: swp
      swp24s0:
        link:
          state:
            down: {}
        type: swp
      swp24s1:
        link:
          state:
            down: {}
        type: swp
      swp25:
        link:
          breakout:
            2x: {}
        type: swp
      swp25s0:
        link:
          state:
            down: {}
        type: swp
      swp25s1:
        link:
          state:
            down: {}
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
        autonomous-system: 65100
        enable: 'on'
        router-id: 10.10.3.253
    service:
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
      hostname: fe-spine2
      snmp-server:
        listening-address:
          192.168.200.102:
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
      default:
        router:
          bgp:
            address-family:
              ipv4-unicast:
                enable: 'on'
                multipaths:
                  ebgp: 64
                network:
                  10.10.3.253/32: {}
              l2vpn-evpn:
                enable: 'on'
            enable: 'on'
            neighbor:
              swp1s0:
                peer-group: fabric
                type: unnumbered
              swp1s1:
                peer-group: fabric
                type: unnumbered
              swp2s0:
                peer-group: fabric
                type: unnumbered
              swp2s1:
                peer-group: fabric
                type: unnumbered
              swp3s0:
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
