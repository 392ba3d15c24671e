# `# <-` marks the line that the finding points at.
mtu-link-mismatch:
  source: >-
    Switch Port Attributes, in the Cumulus Linux guide, describes the drops that mismatched MTUs
    cause.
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
  source: >-
    `iboe_get_mtu` in Linux's `ib_addr.h` takes the path MTU from the netdev alone.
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
  source: >-
    Switch Port Attributes, in the Cumulus Linux guide, asks for 50 bytes more in the underlay.
  intent: evpn-vxlan
  replaces: |2
        mtu: {fabric: 9216, host: 9000}
  fails: |2
        mtu: {fabric: 9216, host: 9200}  # <-
  passes: |2
        mtu: {fabric: 9216, host: 9166}

mtu-bond-member:
  source: >-
    Switch Port Attributes, in the Cumulus Linux guide, has members inherit the MTU of their bond.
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
  source: >-
    `vlan_dev_change_mtu` in Linux's `vlan_dev.c` refuses an MTU above the parent's.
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
  source: >-
    Switch Port Attributes, in the Cumulus Linux guide, gives a bridge the lowest MTU of its ports.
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

mtu-rdma-mismatch:
  source: Issues 1524 and 2135 of NVIDIA/nccl show the hang and the access error.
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
  source: >-
    RFC 1191 relies on a router to report a packet that is too large, and one network has none.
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
  source: >-
    Multi-Chassis Link Aggregation, in the Cumulus Linux guide, asks for one MTU on both peers.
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
  source: >-
    `iboe_get_mtu` in Linux's `ib_addr.h` takes 96 bytes of headers off the netdev's MTU.
  intent: spectrum-x
  fails: |2
        mtu: {host: 4096}  # <-
  passes: |2
        mtu: {host: 4200}
