# `# <-` marks the line that the finding points at.
ip-vrr-not-on-vlan:
  source: >-
    Virtual Router Redundancy, in the Cumulus Linux guide, supports it on SVIs only.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface swp1 ipv4 vrr address 10.0.10.1/24  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface vlan10 ipv4 vrr address 10.0.10.1/24

ip-vrr-with-vrrp:
  source: >-
    Virtual Router Redundancy, in the Cumulus Linux guide, does not allow VRR and VRRP on one
    switch.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface vlan10 ipv4 vrr address 10.0.10.1/24
    nv set interface vlan20 ipv4 vrrp virtual-router 1 address 10.0.20.1  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface vlan10 ipv4 vrr address 10.0.10.1/24
    nv set interface vlan20 ipv4 vrr address 10.0.20.1/24

ip-vrr-mac-differs:
  source: >-
    Virtual Router Redundancy, in the Cumulus Linux guide, has all switches answer with one MAC.
  file: leaf1.nv
  beside:
    leaf2.nv: |
      # leaf2: SN5600, Cumulus Linux 5.16
      nv set bridge domain br_default vlan 10 vni 1010
      nv set interface vlan10 ipv4 vrr address 10.0.10.1/24
    leaf3.nv: |
      # leaf3: SN5600, Cumulus Linux 5.16
      nv set bridge domain br_default vlan 10 vni 1010
      nv set interface vlan10 ipv4 vrr address 10.0.10.1/24
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set bridge domain br_default vlan 10 vni 1010
    nv set interface vlan10 ipv4 vrr address 10.0.10.1/24
    nv set system global fabric-id 2  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set bridge domain br_default vlan 10 vni 1010
    nv set interface vlan10 ipv4 vrr address 10.0.10.1/24
    nv set system global fabric-id 1

ip-gateway-without-address:
  source: >-
    Issue 4423248 in the release notes of Cumulus Linux 5.17 describes the failed apply.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set interface eth0 ipv4 address 192.0.2.11/24
    nv set interface eth0 ipv4 gateway 192.0.2.1  # <-
    nv unset interface eth0 ipv4 address 192.0.2.11/24
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set interface eth0 ipv4 address 192.0.2.11/24
    nv set interface eth0 ipv4 gateway 192.0.2.1
    nv unset interface eth0 ipv4 address 192.0.2.11/24
    nv unset interface eth0 ipv4 gateway 192.0.2.1

system-relay-incomplete:
  source: >-
    DHCP Relays, in the Cumulus Linux guide, gives each group a server and an upstream interface.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set service dhcp-relay default server-group pool server 10.0.99.4  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set service dhcp-relay default server-group pool server 10.0.99.4
    nv set service dhcp-relay default server-group pool upstream-interface swp49

system-relay-is-dns:
  source: >-
    Management VRF, in the Cumulus Linux guide, describes how the rule for a name server catches
    relayed requests.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system dns server 10.0.99.4 vrf mgmt
    nv set service dhcp-relay default server-group pool upstream-interface swp49
    nv set service dhcp-relay default server-group pool server 10.0.99.4  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system dns server 10.0.99.4 vrf mgmt
    nv set service dhcp-relay default server-group pool upstream-interface swp49
    nv set service dhcp-relay default server-group pool server 10.0.99.5
