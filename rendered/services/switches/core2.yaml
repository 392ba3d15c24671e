# Written by fabricgen. Change the intent, not this file.
# core2: SN4700, Cumulus Linux 5.16
# Apply it with `nv config patch`. It holds no passwords, so never boot from it or use it
# with `nv config replace`: that would lock every account.
- set:
    acl:
      from-vlan110-ipv4:
        rule:
          '1582':
            action:
              permit: {}
            match:
              ip:
                dest-ip: 10.9.0.0/24
                fragment: {}
                source-ip: 10.1.10.0/24
          '7842':
            action:
              permit: {}
            match:
              ip:
                dest-ip: 10.9.0.0/24
                icmp-type: time-exceeded
                protocol: icmp
                source-ip: 10.1.10.0/24
          '18284':
            action:
              permit: {}
            match:
              ip:
                dest-ip: 10.9.0.0/24
                icmp-type: dest-unreachable
                protocol: icmp
                source-ip: 10.1.10.0/24
          '19578':
            action:
              permit: {}
            match:
              ip:
                dest-ip: 10.9.0.0/24
                protocol: tcp
                source-ip: 10.1.10.0/24
                tcp:
                  flags:
                    ack: {}
                  mask:
                    ack: {}
          '24203':
            action:
              permit: {}
            match:
              ip:
                dest-ip: 10.9.0.0/24
                protocol: udp
                source-ip: 10.1.10.0/24
                udp:
                  dest-port:
                    '53': {}
          '27469':
            action:
              permit: {}
            match:
              ip:
                dest-ip: 10.9.0.0/24
                protocol: tcp
                source-ip: 10.1.10.0/24
                tcp:
                  dest-port:
                    '2049': {}
          '37817':
            action:
              permit: {}
            match:
              ip:
                dest-ip: 10.9.0.0/24
                protocol: tcp
                source-ip: 10.1.10.0/24
                tcp:
                  flags:
                    rst: {}
                  mask:
                    rst: {}
          '60269':
            action:
              deny: {}
            match:
              ip:
                dest-ip: 10.9.0.0/24
        type: ipv4
      from-vlan210-ipv4:
        rule:
          '13081':
            action:
              permit: {}
            match:
              ip:
                dest-ip: 10.9.0.0/24
                fragment: {}
                source-ip: 10.2.10.0/24
          '14891':
            action:
              permit: {}
            match:
              ip:
                dest-ip: 10.9.0.0/24
                protocol: tcp
                source-ip: 10.2.10.0/24
                tcp:
                  flags:
                    ack: {}
                  mask:
                    ack: {}
          '15931':
            action:
              permit: {}
            match:
              ip:
                dest-ip: 10.9.0.0/24
                protocol: tcp
                source-ip: 10.2.10.0/24
                tcp:
                  dest-port:
                    '2049': {}
          '21505':
            action:
              permit: {}
            match:
              ip:
                dest-ip: 10.9.0.0/24
                protocol: tcp
                source-ip: 10.2.10.0/24
                tcp:
                  flags:
                    rst: {}
                  mask:
                    rst: {}
          '33685':
            action:
              permit: {}
            match:
              ip:
                dest-ip: 10.9.0.0/24
                protocol: udp
                source-ip: 10.2.10.0/24
                udp:
                  dest-port:
                    '53': {}
          '36093':
            action:
              permit: {}
            match:
              ip:
                dest-ip: 10.9.0.0/24
                icmp-type: dest-unreachable
                protocol: icmp
                source-ip: 10.2.10.0/24
          '47457':
            action:
              permit: {}
            match:
              ip:
                dest-ip: 10.9.0.0/24
                icmp-type: time-exceeded
                protocol: icmp
                source-ip: 10.2.10.0/24
          '60269':
            action:
              deny: {}
            match:
              ip:
                dest-ip: 10.9.0.0/24
        type: ipv4
      from-vlan900-ipv4:
        rule:
          '30657':
            action:
              permit: {}
            match:
              ip:
                dest-ip: 10.1.10.0/24
                source-ip: 10.9.0.0/24
          '45153':
            action:
              permit: {}
            match:
              ip:
                dest-ip: 10.2.10.0/24
                source-ip: 10.9.0.0/24
          '57832':
            action:
              deny: {}
            match:
              ip:
                dest-ip: 10.2.10.0/24
          '65365':
            action:
              deny: {}
            match:
              ip:
                dest-ip: 10.1.10.0/24
        type: ipv4
      ssh-from:
        rule:
          '2000':
            action:
              permit: {}
            match:
              ip:
                protocol: tcp
                source-ip: 127.0.0.0/8
                tcp:
                  dest-port:
                    '22': {}
          '2001':
            action:
              permit: {}
            match:
              ip:
                protocol: tcp
                source-ip: 192.168.200.0/24
                tcp:
                  dest-port:
                    '22': {}
          '3999':
            action:
              deny: {}
            match:
              ip:
                protocol: tcp
                tcp:
                  dest-port:
                    '22': {}
          '4000':
            action:
              permit: {}
            match:
              ip:
                protocol: tcp
                source-ip: 127.0.0.0/8
                tcp:
                  dest-port:
                    '8765': {}
          '4001':
            action:
              permit: {}
            match:
              ip:
                protocol: tcp
                source-ip: 192.168.200.0/24
                tcp:
                  dest-port:
                    '8765': {}
          '5999':
            action:
              deny: {}
            match:
              ip:
                protocol: tcp
                tcp:
                  dest-port:
                    '8765': {}
          '6000':
            action:
              permit: {}
            match:
              ip:
                protocol: tcp
                source-ip: 127.0.0.0/8
                tcp:
                  dest-port:
                    '9339': {}
          '6001':
            action:
              permit: {}
            match:
              ip:
                protocol: tcp
                source-ip: 192.168.200.0/24
                tcp:
                  dest-port:
                    '9339': {}
          '7999':
            action:
              deny: {}
            match:
              ip:
                protocol: tcp
                tcp:
                  dest-port:
                    '9339': {}
          '8000':
            action:
              permit: {}
            match:
              ip:
                protocol: udp
                source-ip: 127.0.0.0/8
                udp:
                  dest-port:
                    '161': {}
          '8001':
            action:
              permit: {}
            match:
              ip:
                protocol: udp
                source-ip: 192.168.200.0/24
                udp:
                  dest-port:
                    '161': {}
          '9999':
            action:
              deny: {}
            match:
              ip:
                protocol: udp
                udp:
                  dest-port:
                    '161': {}
        type: ipv4
      ssh-from-v6:
        rule:
          '2000':
            action:
              permit: {}
            match:
              ip:
                protocol: tcp
                source-ip: '::1/128'
                tcp:
                  dest-port:
                    '22': {}
          '3999':
            action:
              deny: {}
            match:
              ip:
                protocol: tcp
                tcp:
                  dest-port:
                    '22': {}
          '4000':
            action:
              permit: {}
            match:
              ip:
                protocol: tcp
                source-ip: '::1/128'
                tcp:
                  dest-port:
                    '8765': {}
          '5999':
            action:
              deny: {}
            match:
              ip:
                protocol: tcp
                tcp:
                  dest-port:
                    '8765': {}
          '6000':
            action:
              permit: {}
            match:
              ip:
                protocol: tcp
                source-ip: '::1/128'
                tcp:
                  dest-port:
                    '9339': {}
          '7999':
            action:
              deny: {}
            match:
              ip:
                protocol: tcp
                tcp:
                  dest-port:
                    '9339': {}
          '8000':
            action:
              permit: {}
            match:
              ip:
                protocol: udp
                source-ip: '::1/128'
                udp:
                  dest-port:
                    '161': {}
          '9999':
            action:
              deny: {}
            match:
              ip:
                protocol: udp
                udp:
                  dest-port:
                    '161': {}
        type: ipv6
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
            '900':
              vni:
                '90900': {}
    evpn:
      multihoming:
        state: enabled
      route-advertise:
        svi-ip: enabled
      state: enabled
      vni:
        '10110':
          route-target:
            both:
              '1:10110': {}
        '20210':
          route-target:
            both:
              '2:20210': {}
        '90900':
          route-target:
            both:
              '9:90900': {}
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
                admin-edge: enabled
                bpdu-guard: enabled
        description: gpu01
        evpn:
          multihoming:
            segment:
              df-preference: 32767
              local-id: 1
              mac-address: '44:38:39:ff:00:01'
              state: enabled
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
                admin-edge: enabled
                bpdu-guard: enabled
        description: gpu02
        evpn:
          multihoming:
            segment:
              df-preference: 32767
              local-id: 2
              mac-address: '44:38:39:ff:00:01'
              state: enabled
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
              access: 210
              stp:
                admin-edge: enabled
                bpdu-guard: enabled
        description: gpu03
        evpn:
          multihoming:
            segment:
              df-preference: 32767
              local-id: 3
              mac-address: '44:38:39:ff:00:01'
              state: enabled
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
              access: 210
              stp:
                admin-edge: enabled
                bpdu-guard: enabled
        description: gpu04
        evpn:
          multihoming:
            segment:
              df-preference: 32767
              local-id: 4
              mac-address: '44:38:39:ff:00:01'
              state: enabled
        link:
          mtu: 9000
          state:
            up: {}
        type: bond
      bond5:
        bond:
          lacp-rate: fast
          member:
            swp9: {}
          mode: lacp
        bridge:
          domain:
            br_default:
              access: 900
              stp:
                admin-edge: enabled
                bpdu-guard: enabled
        description: nas1
        evpn:
          multihoming:
            segment:
              df-preference: 32767
              local-id: 5
              mac-address: '44:38:39:ff:00:01'
              state: enabled
        link:
          mtu: 9000
          state:
            up: {}
        type: bond
      bond6:
        bond:
          lacp-rate: fast
          member:
            swp10: {}
          mode: lacp
        bridge:
          domain:
            br_default:
              access: 900
              stp:
                admin-edge: enabled
                bpdu-guard: enabled
        description: nas2
        evpn:
          multihoming:
            segment:
              df-preference: 32767
              local-id: 6
              mac-address: '44:38:39:ff:00:01'
              state: enabled
        link:
          mtu: 9000
          state:
            up: {}
        type: bond
      lo:
        ipv4:
          address:
            10.10.0.2/32: {}
        type: loopback
      swp1:
        description: 'gpu01 ens6f1np1'
        link:
          auto-negotiate: enabled
          speed: 200G
          state:
            up: {}
        type: swp
      swp2:
        description: 'gpu02 ens6f1np1'
        link:
          auto-negotiate: enabled
          speed: 200G
          state:
            up: {}
        type: swp
      swp3:
        description: 'gpu03 ens6f1np1'
        link:
          auto-negotiate: enabled
          speed: 200G
          state:
            up: {}
        type: swp
      swp4:
        description: 'gpu04 ens6f1np1'
        link:
          auto-negotiate: enabled
          speed: 200G
          state:
            up: {}
        type: swp
      swp9:
        description: 'nas1 ens1f1np1'
        link:
          auto-negotiate: enabled
          speed: 200G
          state:
            up: {}
        type: swp
      swp10:
        description: 'nas2 ens1f1np1'
        link:
          auto-negotiate: enabled
          speed: 200G
          state:
            up: {}
        type: swp
      swp31:
        description: 'core1 swp31'
        link:
          auto-negotiate: disabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        type: swp
      swp32:
        description: 'core1 swp32'
        link:
          auto-negotiate: disabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        type: swp
      vlan110:
        acl:
          from-vlan110-ipv4:
            inbound: {}
        description: red/data
        ipv4:
          address:
            10.1.10.253/24: {}
          vrr:
            address:
              10.1.10.1/24: {}
            state: enabled
            vrr-state:
              up: {}
        link:
          mtu: 9000
        type: svi
        vlan: 110
        vrf: red
      vlan210:
        acl:
          from-vlan210-ipv4:
            inbound: {}
        description: blue/data
        ipv4:
          address:
            10.2.10.253/24: {}
          vrr:
            address:
              10.2.10.1/24: {}
            state: enabled
            vrr-state:
              up: {}
        link:
          mtu: 9000
        type: svi
        vlan: 210
        vrf: blue
      vlan900:
        acl:
          from-vlan900-ipv4:
            inbound: {}
        description: storage/nfs
        ipv4:
          address:
            10.9.0.253/24: {}
          vrr:
            address:
              10.9.0.1/24: {}
            state: enabled
            vrr-state:
              up: {}
        link:
          mtu: 9000
        type: svi
        vlan: 900
        vrf: storage
    nve:
      vxlan:
        arp-nd-suppress: enabled
        source:
          address: 10.10.0.2
        state: enabled
    router:
      bgp:
        autonomous-system: 65102
        router-id: 10.10.0.2
        state: enabled
      policy:
        prefix-list:
          uses-1-9-ipv4:
            rule:
              '3481':
                action: permit
                match:
                  10.9.0.0/24: {}
              '65443':
                action: permit
                match:
                  10.9.0.0/24:
                    max-prefix-len: 32
                    min-prefix-len: 32
            type: ipv4
          uses-2-9-ipv4:
            rule:
              '3481':
                action: permit
                match:
                  10.9.0.0/24: {}
              '65443':
                action: permit
                match:
                  10.9.0.0/24:
                    max-prefix-len: 32
                    min-prefix-len: 32
            type: ipv4
          uses-9-1-ipv4:
            rule:
              '769':
                action: permit
                match:
                  10.1.10.0/24: {}
              '61879':
                action: permit
                match:
                  10.1.10.0/24:
                    max-prefix-len: 32
                    min-prefix-len: 32
            type: ipv4
          uses-9-2-ipv4:
            rule:
              '18308':
                action: permit
                match:
                  10.2.10.0/24: {}
              '63686':
                action: permit
                match:
                  10.2.10.0/24:
                    max-prefix-len: 32
                    min-prefix-len: 32
            type: ipv4
        route-map:
          uses-blue-ipv4-in:
            rule:
              '9':
                action:
                  permit: {}
                match:
                  ip-prefix-list: uses-2-9-ipv4
                  source-vrf: storage
                  type: ipv4
          uses-blue-ipv4-out:
            rule:
              '9':
                action:
                  deny: {}
                match:
                  ip-prefix-list: uses-2-9-ipv4
                  type: ipv4
              '65535':
                action:
                  permit: {}
          uses-red-ipv4-in:
            rule:
              '9':
                action:
                  permit: {}
                match:
                  ip-prefix-list: uses-1-9-ipv4
                  source-vrf: storage
                  type: ipv4
          uses-red-ipv4-out:
            rule:
              '9':
                action:
                  deny: {}
                match:
                  ip-prefix-list: uses-1-9-ipv4
                  type: ipv4
              '65535':
                action:
                  permit: {}
          uses-storage-ipv4-in:
            rule:
              '1':
                action:
                  permit: {}
                match:
                  ip-prefix-list: uses-9-1-ipv4
                  source-vrf: red
                  type: ipv4
              '2':
                action:
                  permit: {}
                match:
                  ip-prefix-list: uses-9-2-ipv4
                  source-vrf: blue
                  type: ipv4
          uses-storage-ipv4-out:
            rule:
              '1':
                action:
                  deny: {}
                match:
                  ip-prefix-list: uses-9-1-ipv4
                  type: ipv4
              '2':
                action:
                  deny: {}
                match:
                  ip-prefix-list: uses-9-2-ipv4
                  type: ipv4
              '65535':
                action:
                  permit: {}
      vrr:
        state: enabled
    system:
      aaa:
        authentication:
          order:
          - tacacs
          - local
        tacacs:
          server:
            192.168.200.7:
              priority: 1
            192.168.200.8:
              priority: 2
          vrf: mgmt
      control-plane:
        acl:
          ssh-from:
            inbound: {}
          ssh-from-v6:
            inbound: {}
      hostname: core2
      snmp-server:
        listening-address:
          all:
            vrf: mgmt
        state: enabled
        trap-link-down:
          check-frequency: 60
        trap-link-up:
          check-frequency: 60
        trap-snmp-auth-failures: {}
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
                    route-map: uses-blue-ipv4-out
                    state: enabled
                route-import:
                  from-vrf:
                    list:
                      storage: {}
                    route-map: uses-blue-ipv4-in
                    state: enabled
                state: enabled
              l2vpn-evpn:
                state: enabled
            autonomous-system: 65102
            route-export:
              to-evpn:
                route-target:
                  '2:20000': {}
            route-import:
              from-evpn:
                route-target:
                  '2:20000': {}
            router-id: 10.10.0.2
            state: enabled
      default:
        router:
          bgp:
            address-family:
              ipv4-unicast:
                multipaths:
                  ebgp: 64
                network:
                  10.10.0.2/32: {}
                state: enabled
              l2vpn-evpn:
                state: enabled
            neighbor:
              swp31:
                peer-group: fabric
                type: unnumbered
              swp32:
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
                    route-map: uses-red-ipv4-out
                    state: enabled
                route-import:
                  from-vrf:
                    list:
                      storage: {}
                    route-map: uses-red-ipv4-in
                    state: enabled
                state: enabled
              l2vpn-evpn:
                state: enabled
            autonomous-system: 65102
            route-export:
              to-evpn:
                route-target:
                  '1:10000': {}
            route-import:
              from-evpn:
                route-target:
                  '1:10000': {}
            router-id: 10.10.0.2
            state: enabled
      storage:
        evpn:
          state: enabled
          vni:
            '90000': {}
        router:
          bgp:
            address-family:
              ipv4-unicast:
                redistribute:
                  connected:
                    state: enabled
                route-export:
                  to-evpn:
                    route-map: uses-storage-ipv4-out
                    state: enabled
                route-import:
                  from-vrf:
                    list:
                      blue: {}
                      red: {}
                    route-map: uses-storage-ipv4-in
                    state: enabled
                state: enabled
              l2vpn-evpn:
                state: enabled
            autonomous-system: 65102
            route-export:
              to-evpn:
                route-target:
                  '9:90000': {}
            route-import:
              from-evpn:
                route-target:
                  '9:90000': {}
            router-id: 10.10.0.2
            state: enabled
