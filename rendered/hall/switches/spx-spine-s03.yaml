# Written by fabricgen. Change the intent, not this file.
# spx-spine-s03: SN5600, Cumulus Linux 5.16
# Apply it with `nv config patch`. It holds no passwords, so never boot from it or use it
# with `nv config replace`: that would lock every account.
- set:
    interface:
      eth0:
        ipv4:
          address:
            192.168.200.18/24: {}
          dhcp-client:
            state: disabled
          gateway:
            192.168.200.1: {}
        type: eth
        vrf: mgmt
      lo:
        ipv4:
          address:
            10.253.191.251/32: {}
        type: loopback
      swp1:
        link:
          breakout:
            2x: {}
        type: swp
      swp1s0:
        description: 'spx-leaf-su00-r0 swp57s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp1s1:
        description: 'spx-leaf-su00-r0 swp57s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp2:
        link:
          breakout:
            2x: {}
        type: swp
      swp2s0:
        description: 'spx-leaf-su00-r0 swp58s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp2s1:
        description: 'spx-leaf-su00-r0 swp58s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp3:
        link:
          breakout:
            2x: {}
        type: swp
      swp3s0:
        description: 'spx-leaf-su00-r0 swp59s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp3s1:
        description: 'spx-leaf-su00-r0 swp59s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp4:
        link:
          breakout:
            2x: {}
        type: swp
      swp4s0:
        description: 'spx-leaf-su00-r0 swp60s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp4s1:
        description: 'spx-leaf-su00-r0 swp60s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp5:
        link:
          breakout:
            2x: {}
        type: swp
      swp5s0:
        description: 'spx-leaf-su00-r0 swp61s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp5s1:
        description: 'spx-leaf-su00-r0 swp61s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp6:
        link:
          breakout:
            2x: {}
        type: swp
      swp6s0:
        description: 'spx-leaf-su00-r0 swp62s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp6s1:
        description: 'spx-leaf-su00-r0 swp62s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp7:
        link:
          breakout:
            2x: {}
        type: swp
      swp7s0:
        description: 'spx-leaf-su00-r0 swp63s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp7s1:
        description: 'spx-leaf-su00-r0 swp63s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp8:
        link:
          breakout:
            2x: {}
        type: swp
      swp8s0:
        description: 'spx-leaf-su00-r0 swp64s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp8s1:
        description: 'spx-leaf-su00-r0 swp64s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp9:
        link:
          breakout:
            2x: {}
        type: swp
      swp9s0:
        description: 'spx-leaf-su00-r1 swp57s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp9s1:
        description: 'spx-leaf-su00-r1 swp57s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp10:
        link:
          breakout:
            2x: {}
        type: swp
      swp10s0:
        description: 'spx-leaf-su00-r1 swp58s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp10s1:
        description: 'spx-leaf-su00-r1 swp58s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp11:
        link:
          breakout:
            2x: {}
        type: swp
      swp11s0:
        description: 'spx-leaf-su00-r1 swp59s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp11s1:
        description: 'spx-leaf-su00-r1 swp59s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp12:
        link:
          breakout:
            2x: {}
        type: swp
      swp12s0:
        description: 'spx-leaf-su00-r1 swp60s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp12s1:
        description: 'spx-leaf-su00-r1 swp60s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp13:
        link:
          breakout:
            2x: {}
        type: swp
      swp13s0:
        description: 'spx-leaf-su00-r1 swp61s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp13s1:
        description: 'spx-leaf-su00-r1 swp61s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp14:
        link:
          breakout:
            2x: {}
        type: swp
      swp14s0:
        description: 'spx-leaf-su00-r1 swp62s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp14s1:
        description: 'spx-leaf-su00-r1 swp62s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp15:
        link:
          breakout:
            2x: {}
        type: swp
      swp15s0:
        description: 'spx-leaf-su00-r1 swp63s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp15s1:
        description: 'spx-leaf-su00-r1 swp63s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp16:
        link:
          breakout:
            2x: {}
        type: swp
      swp16s0:
        description: 'spx-leaf-su00-r1 swp64s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp16s1:
        description: 'spx-leaf-su00-r1 swp64s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp17:
        link:
          breakout:
            2x: {}
        type: swp
      swp17s0:
        description: 'spx-leaf-su00-r2 swp57s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp17s1:
        description: 'spx-leaf-su00-r2 swp57s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp18:
        link:
          breakout:
            2x: {}
        type: swp
      swp18s0:
        description: 'spx-leaf-su00-r2 swp58s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp18s1:
        description: 'spx-leaf-su00-r2 swp58s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp19:
        link:
          breakout:
            2x: {}
        type: swp
      swp19s0:
        description: 'spx-leaf-su00-r2 swp59s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp19s1:
        description: 'spx-leaf-su00-r2 swp59s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp20:
        link:
          breakout:
            2x: {}
        type: swp
      swp20s0:
        description: 'spx-leaf-su00-r2 swp60s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp20s1:
        description: 'spx-leaf-su00-r2 swp60s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp21:
        link:
          breakout:
            2x: {}
        type: swp
      swp21s0:
        description: 'spx-leaf-su00-r2 swp61s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp21s1:
        description: 'spx-leaf-su00-r2 swp61s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp22:
        link:
          breakout:
            2x: {}
        type: swp
      swp22s0:
        description: 'spx-leaf-su00-r2 swp62s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp22s1:
        description: 'spx-leaf-su00-r2 swp62s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp23:
        link:
          breakout:
            2x: {}
        type: swp
      swp23s0:
        description: 'spx-leaf-su00-r2 swp63s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp23s1:
        description: 'spx-leaf-su00-r2 swp63s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp24:
        link:
          breakout:
            2x: {}
        type: swp
      swp24s0:
        description: 'spx-leaf-su00-r2 swp64s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp24s1:
        description: 'spx-leaf-su00-r2 swp64s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp25:
        link:
          breakout:
            2x: {}
        type: swp
      swp25s0:
        description: 'spx-leaf-su00-r3 swp57s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp25s1:
        description: 'spx-leaf-su00-r3 swp57s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp26:
        link:
          breakout:
            2x: {}
        type: swp
      swp26s0:
        description: 'spx-leaf-su00-r3 swp58s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp26s1:
        description: 'spx-leaf-su00-r3 swp58s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp27:
        link:
          breakout:
            2x: {}
        type: swp
      swp27s0:
        description: 'spx-leaf-su00-r3 swp59s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp27s1:
        description: 'spx-leaf-su00-r3 swp59s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp28:
        link:
          breakout:
            2x: {}
        type: swp
      swp28s0:
        description: 'spx-leaf-su00-r3 swp60s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp28s1:
        description: 'spx-leaf-su00-r3 swp60s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp29:
        link:
          breakout:
            2x: {}
        type: swp
      swp29s0:
        description: 'spx-leaf-su00-r3 swp61s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp29s1:
        description: 'spx-leaf-su00-r3 swp61s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp30:
        link:
          breakout:
            2x: {}
        type: swp
      swp30s0:
        description: 'spx-leaf-su00-r3 swp62s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp30s1:
        description: 'spx-leaf-su00-r3 swp62s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp31:
        link:
          breakout:
            2x: {}
        type: swp
      swp31s0:
        description: 'spx-leaf-su00-r3 swp63s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp31s1:
        description: 'spx-leaf-su00-r3 swp63s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp32:
        link:
          breakout:
            2x: {}
        type: swp
      swp32s0:
        description: 'spx-leaf-su00-r3 swp64s0'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp32s1:
        description: 'spx-leaf-su00-r3 swp64s1'
        link:
          auto-negotiate: enabled
          mtu: 9216
          speed: 400G
          state:
            up: {}
        qos:
          pfc-watchdog:
            state: enable
        router:
          adaptive-routing:
            state: enabled
        type: swp
      swp33:
        link:
          breakout:
            2x: {}
        type: swp
      swp33s0:
        link:
          state:
            down: {}
        type: swp
      swp33s1:
        link:
          state:
            down: {}
        type: swp
      swp34:
        link:
          breakout:
            2x: {}
        type: swp
      swp34s0:
        link:
          state:
            down: {}
        type: swp
      swp34s1:
        link:
          state:
            down: {}
        type: swp
      swp35:
        link:
          breakout:
            2x: {}
        type: swp
      swp35s0:
        link:
          state:
            down: {}
        type: swp
      swp35s1:
        link:
          state:
            down: {}
        type: swp
      swp36:
        link:
          breakout:
            2x: {}
        type: swp
      swp36s0:
        link:
          state:
            down: {}
        type: swp
      swp36s1:
        link:
          state:
            down: {}
        type: swp
      swp37:
        link:
          breakout:
            2x: {}
        type: swp
      swp37s0:
        link:
          state:
            down: {}
        type: swp
      swp37s1:
        link:
          state:
            down: {}
        type: swp
      swp38:
        link:
          breakout:
            2x: {}
        type: swp
      swp38s0:
        link:
          state:
            down: {}
        type: swp
      swp38s1:
        link:
          state:
            down: {}
        type: swp
      swp39:
        link:
          breakout:
            2x: {}
        type: swp
      swp39s0:
        link:
          state:
            down: {}
        type: swp
      swp39s1:
        link:
          state:
            down: {}
        type: swp
      swp40:
        link:
          breakout:
            2x: {}
        type: swp
      swp40s0:
        link:
          state:
            down: {}
        type: swp
      swp40s1:
        link:
          state:
            down: {}
        type: swp
      swp41:
        link:
          breakout:
            2x: {}
        type: swp
      swp41s0:
        link:
          state:
            down: {}
        type: swp
      swp41s1:
        link:
          state:
            down: {}
        type: swp
      swp42:
        link:
          breakout:
            2x: {}
        type: swp
      swp42s0:
        link:
          state:
            down: {}
        type: swp
      swp42s1:
        link:
          state:
            down: {}
        type: swp
      swp43:
        link:
          breakout:
            2x: {}
        type: swp
      swp43s0:
        link:
          state:
            down: {}
        type: swp
      swp43s1:
        link:
          state:
            down: {}
        type: swp
      swp44:
        link:
          breakout:
            2x: {}
        type: swp
      swp44s0:
        link:
          state:
            down: {}
        type: swp
      swp44s1:
        link:
          state:
            down: {}
        type: swp
      swp45:
        link:
          breakout:
            2x: {}
        type: swp
      swp45s0:
        link:
          state:
            down: {}
        type: swp
      swp45s1:
        link:
          state:
            down: {}
        type: swp
      swp46:
        link:
          breakout:
            2x: {}
        type: swp
      swp46s0:
        link:
          state:
            down: {}
        type: swp
      swp46s1:
        link:
          state:
            down: {}
        type: swp
      swp47:
        link:
          breakout:
            2x: {}
        type: swp
      swp47s0:
        link:
          state:
            down: {}
        type: swp
      swp47s1:
        link:
          state:
            down: {}
        type: swp
      swp48:
        link:
          breakout:
            2x: {}
        type: swp
      swp48s0:
        link:
          state:
            down: {}
        type: swp
      swp48s1:
        link:
          state:
            down: {}
        type: swp
      swp49:
        link:
          breakout:
            2x: {}
        type: swp
      swp49s0:
        link:
          state:
            down: {}
        type: swp
      swp49s1:
        link:
          state:
            down: {}
        type: swp
      swp50:
        link:
          breakout:
            2x: {}
        type: swp
      swp50s0:
        link:
          state:
            down: {}
        type: swp
      swp50s1:
        link:
          state:
            down: {}
        type: swp
      swp51:
        link:
          breakout:
            2x: {}
        type: swp
      swp51s0:
        link:
          state:
            down: {}
        type: swp
      swp51s1:
        link:
          state:
            down: {}
        type: swp
      swp52:
        link:
          breakout:
            2x: {}
        type: swp
      swp52s0:
        link:
          state:
            down: {}
        type: swp
      swp52s1:
        link:
          state:
            down: {}
        type: swp
      swp53:
        link:
          breakout:
            2x: {}
        type: swp
      swp53s0:
        link:
          state:
            down: {}
        type: swp
      swp53s1:
        link:
          state:
            down: {}
        type: swp
      swp54:
        link:
          breakout:
            2x: {}
        type: swp
      swp54s0:
        link:
          state:
            down: {}
        type: swp
      swp54s1:
        link:
          state:
            down: {}
        type: swp
      swp55:
        link:
          breakout:
            2x: {}
        type: swp
      swp55s0:
        link:
          state:
            down: {}
        type: swp
      swp55s1:
        link:
          state:
            down: {}
        type: swp
      swp56:
        link:
          breakout:
            2x: {}
        type: swp
      swp56s0:
        link:
          state:
            down: {}
        type: swp
      swp56s1:
        link:
          state:
            down: {}
        type: swp
      swp57:
        link:
          breakout:
            2x: {}
        type: swp
      swp57s0:
        link:
          state:
            down: {}
        type: swp
      swp57s1:
        link:
          state:
            down: {}
        type: swp
      swp58:
        link:
          breakout:
            2x: {}
        type: swp
      swp58s0:
        link:
          state:
            down: {}
        type: swp
      swp58s1:
        link:
          state:
            down: {}
        type: swp
      swp59:
        link:
          breakout:
            2x: {}
        type: swp
      swp59s0:
        link:
          state:
            down: {}
        type: swp
      swp59s1:
        link:
          state:
            down: {}
        type: swp
      swp60:
        link:
          breakout:
            2x: {}
        type: swp
      swp60s0:
        link:
          state:
            down: {}
        type: swp
      swp60s1:
        link:
          state:
            down: {}
        type: swp
      swp61:
        link:
          breakout:
            2x: {}
        type: swp
      swp61s0:
        link:
          state:
            down: {}
        type: swp
      swp61s1:
        link:
          state:
            down: {}
        type: swp
      swp62:
        link:
          breakout:
            2x: {}
        type: swp
      swp62s0:
        link:
          state:
            down: {}
        type: swp
      swp62s1:
        link:
          state:
            down: {}
        type: swp
      swp63:
        link:
          breakout:
            2x: {}
        type: swp
      swp63s0:
        link:
          state:
            down: {}
        type: swp
      swp63s1:
        link:
          state:
            down: {}
        type: swp
      swp64:
        link:
          breakout:
            2x: {}
        type: swp
      swp64s0:
        link:
          state:
            down: {}
        type: swp
      swp64s1:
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
        mode: lossless
        state: enabled
      traffic-pool:
        default-lossy:
          memory-percent: 10
        roce-lossless:
          memory-percent: 90
    router:
      adaptive-routing:
        state: enabled
      bgp:
        autonomous-system: 4200000000
        router-id: 10.253.191.251
        state: enabled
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
      gnmi-server:
        listening-address:
          192.168.200.18: {}
        port: 9339
        state: enabled
      hostname: spx-spine-s03
      message:
        pre-login: 'Authorised use only'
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
          192.168.200.18:
            vrf: mgmt
        state: enabled
      syslog:
        server:
          192.168.200.4:
            port: 514
            protocol: udp
            vrf: mgmt
      telemetry:
        export:
          otlp:
            grpc:
              destination:
                192.168.200.6:
                  port: 4317
              insecure: enabled
            state: enabled
          vrf: mgmt
        interface-stats:
          export:
            state: enabled
        state: enabled
      wjh:
        channel:
          forwarding:
            trigger:
              l2: {}
              l3: {}
              tunnel: {}
        state: enabled
    vrf:
      default:
        router:
          bgp:
            address-family:
              ipv4-unicast:
                multipaths:
                  ebgp: 64
                network:
                  10.253.191.251/32: {}
                state: enabled
              l2vpn-evpn:
                state: enabled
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
              swp3s1:
                peer-group: fabric
                type: unnumbered
              swp4s0:
                peer-group: fabric
                type: unnumbered
              swp4s1:
                peer-group: fabric
                type: unnumbered
              swp5s0:
                peer-group: fabric
                type: unnumbered
              swp5s1:
                peer-group: fabric
                type: unnumbered
              swp6s0:
                peer-group: fabric
                type: unnumbered
              swp6s1:
                peer-group: fabric
                type: unnumbered
              swp7s0:
                peer-group: fabric
                type: unnumbered
              swp7s1:
                peer-group: fabric
                type: unnumbered
              swp8s0:
                peer-group: fabric
                type: unnumbered
              swp8s1:
                peer-group: fabric
                type: unnumbered
              swp9s0:
                peer-group: fabric
                type: unnumbered
              swp9s1:
                peer-group: fabric
                type: unnumbered
              swp10s0:
                peer-group: fabric
                type: unnumbered
              swp10s1:
                peer-group: fabric
                type: unnumbered
              swp11s0:
                peer-group: fabric
                type: unnumbered
              swp11s1:
                peer-group: fabric
                type: unnumbered
              swp12s0:
                peer-group: fabric
                type: unnumbered
              swp12s1:
                peer-group: fabric
                type: unnumbered
              swp13s0:
                peer-group: fabric
                type: unnumbered
              swp13s1:
                peer-group: fabric
                type: unnumbered
              swp14s0:
                peer-group: fabric
                type: unnumbered
              swp14s1:
                peer-group: fabric
                type: unnumbered
              swp15s0:
                peer-group: fabric
                type: unnumbered
              swp15s1:
                peer-group: fabric
                type: unnumbered
              swp16s0:
                peer-group: fabric
                type: unnumbered
              swp16s1:
                peer-group: fabric
                type: unnumbered
              swp17s0:
                peer-group: fabric
                type: unnumbered
              swp17s1:
                peer-group: fabric
                type: unnumbered
              swp18s0:
                peer-group: fabric
                type: unnumbered
              swp18s1:
                peer-group: fabric
                type: unnumbered
              swp19s0:
                peer-group: fabric
                type: unnumbered
              swp19s1:
                peer-group: fabric
                type: unnumbered
              swp20s0:
                peer-group: fabric
                type: unnumbered
              swp20s1:
                peer-group: fabric
                type: unnumbered
              swp21s0:
                peer-group: fabric
                type: unnumbered
              swp21s1:
                peer-group: fabric
                type: unnumbered
              swp22s0:
                peer-group: fabric
                type: unnumbered
              swp22s1:
                peer-group: fabric
                type: unnumbered
              swp23s0:
                peer-group: fabric
                type: unnumbered
              swp23s1:
                peer-group: fabric
                type: unnumbered
              swp24s0:
                peer-group: fabric
                type: unnumbered
              swp24s1:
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
              swp27s0:
                peer-group: fabric
                type: unnumbered
              swp27s1:
                peer-group: fabric
                type: unnumbered
              swp28s0:
                peer-group: fabric
                type: unnumbered
              swp28s1:
                peer-group: fabric
                type: unnumbered
              swp29s0:
                peer-group: fabric
                type: unnumbered
              swp29s1:
                peer-group: fabric
                type: unnumbered
              swp30s0:
                peer-group: fabric
                type: unnumbered
              swp30s1:
                peer-group: fabric
                type: unnumbered
              swp31s0:
                peer-group: fabric
                type: unnumbered
              swp31s1:
                peer-group: fabric
                type: unnumbered
              swp32s0:
                peer-group: fabric
                type: unnumbered
              swp32s1:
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
