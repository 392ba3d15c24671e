# `# <-` marks the line that the finding points at.
ecn-disabled:
  intent: spectrum-x
  fails: |
    overrides:
      - match: compute-spine-s00
        nvue:
          qos: {congestion-control: {default-global: {traffic-class: {3: {ecn: disable}}}}}  # <-
  passes: |
    overrides:
      - match: compute-spine-s00
        nvue:
          qos: {congestion-control: {default-global: {traffic-class: {0: {ecn: disable}}}}}

ecn-thresholds-inverted:
  intent: spectrum-x
  fails: |2
        roce: {ecn: {min: 2MB}}  # <-
  passes: |2
        roce: {ecn: {min: 2MB, max: 4MB}}

ecn-nic-ignores-marks:
  intent: spectrum-x
  fails: |
    overrides:
      - match: gpu001
        roce: {congestion_control: none}  # <-
  passes: |
    overrides:
      - match: gpu
        roce: {congestion_control: dcqcn}

ecn-cnp-paused:
  intent: spectrum-x
  fails: |2
        roce: {cnp: {priority: 3}}  # <-
  passes: |2
        roce: {cnp: {priority: 7}}

ecn-cnp-not-strict:
  intent: spectrum-x
  fails: |
    overrides:
      - match: gpu
        roce: {cnp: {dscp: 4, priority: 0}}  # <-
  passes: |
    overrides:
      - match: gpu
        roce: {cnp: {dscp: 50}}

ecn-threshold-too-high:
  intent: spectrum-x
  fails: |2
        roce: {ecn: {max: 1500MB}}  # <-
  passes: |2
        roce: {ecn: {max: 3000KB}}

ecn-threshold-too-low:
  intent: spectrum-x
  fails: |2
        roce: {ecn: {min: 150}}  # <-
  passes: |2
        roce: {ecn: {min: 150KB}}

ecn-probability-zero:
  intent: spectrum-x
  fails: |2
        roce: {ecn: {probability: 0}}  # <-
  passes: |2
        roce: {ecn: {probability: 20}}

ecn-thresholds-differ:
  intent: spectrum-x
  fails: |
    overrides:
      - match: compute-leaf-su00-r0
        roce: {ecn: {min: 300KB}}  # <-
  passes: |
    overrides:
      - match: compute-leaf-*
        roce: {ecn: {min: 300KB}}

ecn-algorithm-mismatch:
  intent: spectrum-x
  fails: |
    overrides:
      - match: gpu001
        roce: {congestion_control: dcqcn}  # <-
  passes: |
    overrides:
      - match: gpu
        roce: {congestion_control: dcqcn}
