# `# <-` marks the line that the finding points at.
ar-unsupported:
  source: >-
    Equal Cost Multipath Load Sharing, in the Cumulus Linux guide, lists the ASICs and speeds that
    have adaptive routing.
  intent: spectrum-x
  fails: |2
        uplink_speed: 800G  # <-
  passes: |2
        uplink_speed: 200G

ar-not-routed:
  source: >-
    Equal Cost Multipath Load Sharing, in the Cumulus Linux guide, lists the interfaces that cannot
    have adaptive routing.
  intent: evpn-vxlan
  fails: |
    overrides:
      - match: leaf01
        nvue:
          interface: {vlan110: {router: {adaptive-routing: {enable: on}}}}  # <-
  passes: |
    overrides:
      - match: leaf01
        nvue:
          interface: {vlan110: {router: {adaptive-routing: {enable: off}}}}

ar-partial:
  source: >-
    Equal Cost Multipath Load Sharing, in the Cumulus Linux guide, asks for adaptive routing on
    every port of an ECMP route.
  intent: spectrum-x
  fails: |
    overrides:
      - match: compute-leaf-su00-r0
        nvue: {interface: {swp33s0: {router: {adaptive-routing: {state: disabled}}}}}  # <-
  passes: |2
        adaptive_routing: false

ar-nccl-off:
  source: NCCL's manual gives the default of NCCL_IB_ADAPTIVE_ROUTING.
  intent: spectrum-x
  fails: |
    overrides:
      - match: gpu
        env: {NCCL_IB_ADAPTIVE_ROUTING: 0}  # <-
  passes: |
    overrides:
      - match: gpu
        env: {NCCL_IB_QPS_PER_CONNECTION: 4}

ar-outside-default-vrf:
  source: >-
    Equal Cost Multipath Load Sharing, in the Cumulus Linux guide, supports adaptive routing for
    next hops in the default VRF.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set vrf red table auto
    nv set interface swp1 vrf red
    nv set interface swp1 router adaptive-routing state enabled  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set vrf red table auto
    nv set interface swp1 vrf red
    nv set interface swp2 router adaptive-routing state enabled
