# `# <-` marks the line that the finding points at.
mtu-link-mismatch:
  intent: spectrum-x
  fails: |
    overrides:
      - match: compute-leaf-su00-r0
        ports: swp33s0
        mtu: 4200  # <-
  passes: |
    overrides:
      - match: compute-*
        mtu: 9100

mtu-path-too-small:
  intent: evpn-vxlan
  fails: |
    overrides:
      - match: leaf03
        ports: vlan120
        mtu: 1500  # <-
  passes: |
    overrides:
      - match: leaf03
        ports: vlan120
        mtu: 9000

mtu-vxlan-overhead:
  intent: evpn-vxlan
  replaces: |2
        mtu: {fabric: 9216, host: 9000}
  fails: |2
        mtu: {fabric: 9216, host: 9200}  # <-
  passes: |2
        mtu: {fabric: 9216, host: 9166}

mtu-bond-member:
  intent: evpn-vxlan
  fails: |
    overrides:
      - match: leaf[01-02]
        ports: swp1
        mtu: 9100  # <-
  passes: |
    overrides:
      - match: leaf[01-02]
        ports: bond1
        mtu: 9100

mtu-vlan-parent:
  intent: evpn-vxlan
  fails: |
    overrides:
      - match: db
        ports: ens1f0np0
        mtu: 1500  # <-
  passes: |
    overrides:
      - match: db
        mtu: 1500

mtu-bridge-port:
  intent: evpn-vxlan
  fails: |
    overrides:
      - match: leaf03
        ports: swp48
        mtu: 1500  # <-
  passes: |
    overrides:
      - match: leaf03
        ports: swp48
        mtu: 9100

mtu-ipoib-partition:
  intent: infiniband
  fails: |
    overrides:
      - match: [dgx, storage]
        mtu: 9000  # <-
  passes: |
    overrides:
      - match: [dgx, storage]
        mtu: 2044

mtu-rdma-mismatch:
  intent: spectrum-x
  fails: |
    overrides:
      - match: gpu001
        mtu: 4096  # <-
  passes: |
    overrides:
      - match: gpu
        mtu: 4200

mtu-host-mismatch:
  intent: evpn-vxlan
  fails: |
    overrides:
      - match: web01
        mtu: 1500  # <-
  passes: |
    overrides:
      - match: web
        mtu: 1500

mtu-bond-peers:
  intent: evpn-vxlan
  fails: |
    overrides:
      - match: leaf01
        ports: bond1
        mtu: 9100  # <-
  passes: |
    overrides:
      - match: leaf[01-02]
        ports: bond1
        mtu: 9100

mtu-rdma-small:
  intent: spectrum-x
  fails: |2
        mtu: {host: 4096}  # <-
  passes: |2
        mtu: {host: 4200}
