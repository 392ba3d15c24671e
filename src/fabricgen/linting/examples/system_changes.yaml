# `# <-` marks the line that the finding points at.
qos-with-breakout:
  source: >-
    Issue 3362113 in the release notes of Cumulus Linux 5.17 describes the failed apply.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface swp1 link breakout 2x
    nv set qos pfc long switch-priority 3
    nv set qos roce mode lossless
    nv set interface swp1s0-1 qos pfc profile long  # <-
    nv config apply
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface swp1 link breakout 2x
    nv config apply
    nv set qos pfc long switch-priority 3
    nv set qos roce mode lossless
    nv set interface swp1s0-1 qos pfc profile long
    nv config apply

system-no-user:
  source: >-
    NVUE CLI, in the Cumulus Linux guide, warns that a replace without the account deletes it.
  file: startup.yaml
  fails: |
    - set:
        system:
          hostname: leaf1  # <-
  passes: |
    - set:
        system:
          hostname: leaf1
          aaa: {user: {cumulus: {role: system-admin}}}
