# `# <-` marks the line that the finding points at.
mlag-pair-mismatch:
  source: >-
    Multi-Chassis Link Aggregation, in the Cumulus Linux guide, lists what the peers must have in
    common.
  intent: evpn-border
  fails: |
    overrides:
      - match: leaf1
        shared_address: 10.20.0.99  # <-
  passes: |
    overrides:
      - match: leaf[1-2]
        shared_address: 10.20.0.99

mlag-duplicate-identity:
  source: >-
    Multi-Chassis Link Aggregation, in the Cumulus Linux guide, asks for another MAC for each pair.
  intent: evpn-border
  fails: |
    overrides:
      - match: border[1-2]
        shared_address: 10.20.0.128  # <-
  passes: |
    overrides:
      - match: border[1-2]
        shared_address: 10.20.0.99

mlag-wrong-backup:
  source: >-
    Multi-Chassis Link Aggregation, in the Cumulus Linux guide, requires a backup address that
    reaches the peer.
  intent: evpn-border
  fails: |
    overrides:
      - match: leaf1
        nvue:
          mlag: {backup: {10.20.0.2: null, 192.168.100.15: {vrf: mgmt}}}  # <-
  passes: |
    overrides:
      - match: leaf1
        nvue:
          mlag: {backup: {10.20.0.2: null, 192.168.100.14: {vrf: mgmt}}}

mlag-release-mismatch:
  source: >-
    Multi-Chassis Link Aggregation, in the Cumulus Linux guide, requires one release on both peers.
  intent: evpn-border
  fails: |
    overrides:
      - match: leaf1
        release: "5.18"  # <-
  passes: |
    overrides:
      - match: leaf[1-2]
        release: "5.18"
