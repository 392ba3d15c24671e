# Written by fabricgen. Change the intent, not this file.
# spine01: SN4600C, Cumulus Linux 5.11
# Apply it with `nv config patch`. It holds no passwords, so never boot from it or use it
# with `nv config replace`: that would lock every account.
- set:
    interface:
      lo:
        ip:
          address:
            10.10.3.254/32: {}
        type: loopback
      swp1:
        description: 'leaf01 swp57'
        link:
          auto-negotiate: 'on'
          mtu: 9216
          speed: 100G
          state:
            up: {}
        type: swp
      swp2:
        description: 'leaf01 swp58'
        link:
          auto-negotiate: 'on'
          mtu: 9216
          speed: 100G
          state:
            up: {}
        type: swp
      swp3:
        description: 'leaf02 swp57'
        link:
          auto-negotiate: 'on'
          mtu: 9216
          speed: 100G
          state:
            up: {}
        type: swp
      swp4:
        description: 'leaf02 swp58'
        link:
          auto-negotiate: 'on'
          mtu: 9216
          speed: 100G
          state:
            up: {}
        type: swp
      swp5:
        description: 'leaf03 swp57'
        link:
          auto-negotiate: 'on'
          mtu: 9216
          speed: 100G
          state:
            up: {}
        type: swp
    router:
      bgp:
        autonomous-system: 65100
        enable: 'on'
        router-id: 10.10.3.254
    system:
      hostname: spine01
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
                  10.10.3.254/32: {}
              l2vpn-evpn:
                enable: 'on'
            enable: 'on'
            neighbor:
              swp1:
                peer-group: fabric
                type: unnumbered
              swp2:
                peer-group: fabric
                type: unnumbered
              swp3:
                peer-group: fabric
                type: unnumbered
              swp4:
                peer-group: fabric
                type: unnumbered
              swp5:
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
