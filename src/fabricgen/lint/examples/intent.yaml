# `# <-` marks the line that the finding points at.
intent-syntax:
  intent: spectrum-x
  fails: |2
        mtu: {host: 9000  # <-
  passes: |2
        mtu: {host: 9000}

intent-unquoted-range:
  intent: spectrum-x
  fails: |
    overrides:
      - {match: gpu[001-016], mtu: 4200}  # <-
  passes: |
    overrides:
      - {match: "gpu[001-016]", mtu: 4200}

intent-duplicate-key:
  intent: spectrum-x
  fails: |2
        platform: SN5610  # <-
  passes: |2
        spine_platform: SN5610

intent-unknown-key:
  intent: spectrum-x
  fails: |2
        max_host: 64  # <-
  passes: |2
        max_hosts: 64

intent-missing-key:
  intent: spectrum-x
  fails: |
    tenants:
      red: {hosts: gpu001}  # <-
  passes: |
    tenants:
      red: {id: 1, hosts: gpu001}

intent-invalid-value:
  intent: spectrum-x
  fails: |2
        cables: {host: 100ft}  # <-
  passes: |2
        cables: {host: 30m}

intent-unknown-reference:
  intent: spectrum-x
  replaces: |2
        hosts: gpu
  fails: |2
        hosts: gpus  # <-
  passes: |2
        hosts: gpu

intent-duplicate-name:
  intent: spectrum-x
  replaces: |2
        names: gpu[001-016]
  fails: |2
        names: gpu[001-016],gpu016  # <-
  passes: |2
        names: gpu[001-016],gpu017

intent-conflict:
  intent: evpn-vxlan
  replaces: |2
        id: 2
  fails: |2
        id: 1  # <-
  passes: |2
        id: 2

intent-pool-too-small:
  intent: spectrum-x
  fails: |2
        pools: {hosts: 172.16.0.0/24}  # <-
  passes: |2
        pools: {hosts: 172.16.0.0/23}

intent-capacity:
  intent: spectrum-x
  fails: |2
        hosts_per_unit: 48  # <-
  passes: |2
        hosts_per_unit: 16

intent-unsupported:
  intent: evpn-vxlan
  replaces: |2
            uplinks: {ports: swp57-60, speed: 100G}
  fails: |2
            uplinks: {ports: swp57-64, speed: 100G}  # <-
  passes: |2
            uplinks: {ports: swp57-60, speed: 100G}

intent-guid:
  intent: infiniband
  file: infiniband-guids.csv
  replaces: |
    sm2,0,0x0200000000000811
  fails: |
    sm2,0,2E+17
  passes: |
    sm2,0,0x0200000000000811

intent-lock:
  intent: spectrum-x
  file: spectrum-x.lock
  replaces: |2
          gpu[001-016]: "[0-15]"
  fails: |2
          gpu[001-015]: "[0-14]"
          gpu016: 14
  passes: |2
          gpu[001-016]: "[0-15]"

intent-renumbering:
  intent: spectrum-x
  fails: |2
        max_hosts: 64  # <-
  passes: |2
        max_hosts: 32

intent-guid-missing:
  intent: infiniband
  replaces: |2
        guids: infiniband-guids.csv
  fails: |2
        guids: []  # <-
  passes: |2
        guids: infiniband-guids.csv

intent-unused:
  intent: spectrum-x
  fails: |2
        units_per_pod: 8  # <-
  passes: |2
        max_hosts: 64

intent-unused-waiver:
  intent: spectrum-x
  fails: |
    lint:
      waivers:
        - {rule: port-down, reason: a cable is on order}  # <-
  passes: |
    overrides:
      - match: compute-leaf-su00-r0
        nvue: {interface: {swp33s0: {link: {state: {down: {}}}}}}
    lint:
      waivers:
        - {rule: port-down, reason: a cable is on order}

intent-open-subnet:
  intent: infiniband
  replaces: |
    tenants:
      red:
        id: 1
        hosts: dgx[01-02]
        infiniband: {class: training}
      blue:
        id: 2
        hosts: dgx[03-04]
        infiniband: {class: training, pkey: 0x0b1e}
      storage:
        id: 9
        hosts: stor[01-02]
        infiniband:
          class: storage
          clients: dgx[01-04]  # limited members: they reach the storage, not each other
          ipoib: 10.50.0.0/22
  fails: |
    tenants:
      web: {id: 1, networks: {front: {vlan: 10}}}
  passes: |
    tenants:
      web: {id: 1, hosts: dgx, networks: {front: {vlan: 10}}}
