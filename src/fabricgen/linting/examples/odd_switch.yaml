# `# <-` marks the line that the finding points at.
mtu-odd-switch:
  source: The Cumulus Linux user guide, Switch Port Attributes, on MTU.
  beside:
    leaf2.nv: &jumbo |
      nv set interface swp33 link mtu 9216
      nv set vrf default router bgp neighbor swp33 remote-as external
    leaf3.nv: *jumbo
  file: leaf1.nv
  fails: |
    nv set interface swp33 link mtu 9000  # <-
    nv set vrf default router bgp neighbor swp33 remote-as external
  passes: *jumbo

pfc-odd-switch:
  source: The Cumulus Linux user guide, RDMA over Converged Ethernet.
  beside:
    leaf2.nv: &lossless |
      nv set interface swp1 link state up
      nv set qos roce mode lossless
    leaf3.nv: *lossless
  file: leaf1.nv
  fails: |
    nv set interface swp1 link state up
    nv set qos roce mode lossy  # <-
  passes: *lossless

system-odd-switch:
  source: Comparison of a fabric's own switches; no vendor requires them to agree.
  beside:
    leaf2.nv: &utc |
      nv set system date-time timezone Etc/UTC
    leaf3.nv: *utc
    leaf4.nv: *utc
  file: leaf1.nv
  fails: |
    nv set system date-time timezone Europe/Berlin  # <-
  passes: *utc
