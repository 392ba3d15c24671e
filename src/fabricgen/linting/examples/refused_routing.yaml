# `# <-` marks the line that the finding points at.
ip-address-malformed:
  source: >-
    FRR 8.4.4 and 10.3 take only a valid address or prefix in these commands.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set vrf default router bgp address-family ipv4-unicast network 10.0.1.0/33  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set vrf default router bgp address-family ipv4-unicast network 10.0.1.0/24

bgp-reflector-external:
  source: >-
    NVUE's answer to such an apply is in issue 2937 of ipspace/netlab. FRR 8.4.4 and 10.3 refuse it
    too.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set router bgp autonomous-system 65001
    nv set interface swp1 ipv4 address 192.0.2.1/24
    nv set vrf default router bgp neighbor 192.0.2.2 remote-as external
    nv set vrf default router bgp neighbor 192.0.2.2 address-family ipv4-unicast route-reflector-client enabled  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set router bgp autonomous-system 65001
    nv set interface swp1 ipv4 address 192.0.2.1/24
    nv set vrf default router bgp neighbor 192.0.2.2 remote-as external

bgp-option-refused:
  source: >-
    FRR 8.4.4 and 10.3 refuse each of these. Release note 4895582 of Cumulus Linux 5.16 has the case
    of `allow-my-asn`.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set router bgp autonomous-system 65001
    nv set interface swp1 ipv4 address 192.0.2.1/24
    nv set vrf default router bgp neighbor 192.0.2.2 remote-as external
    nv set vrf default router bgp neighbor 192.0.2.2 local-as asn 65001  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set router bgp autonomous-system 65001
    nv set interface swp1 ipv4 address 192.0.2.1/24
    nv set vrf default router bgp neighbor 192.0.2.2 remote-as external
    nv set vrf default router bgp neighbor 192.0.2.2 local-as asn 65009

bgp-group-mixed:
  source: >-
    FRR 8.4.4 and 10.3 want the members of a group to be all internal or all external.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set router bgp autonomous-system 65001
    nv set interface swp1 ipv4 address 192.0.2.1/24
    nv set vrf default router bgp peer-group up remote-as external
    nv set vrf default router bgp neighbor 192.0.2.2 peer-group up
    nv set vrf default router bgp neighbor 192.0.2.2 remote-as internal  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set system hostname leaf1
    nv set router bgp autonomous-system 65001
    nv set interface swp1 ipv4 address 192.0.2.1/24
    nv set vrf default router bgp peer-group up remote-as external
    nv set vrf default router bgp neighbor 192.0.2.2 peer-group up

bgp-hold-too-short:
  source: >-
    FRR 8.4.4 and 10.3 show a keepalive of 3 after `timers 30 9`.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set vrf default router bgp timers hold 9
    nv set vrf default router bgp timers keepalive 30  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set vrf default router bgp timers hold 9
    nv set vrf default router bgp timers keepalive 3

evpn-target-invalid:
  source: >-
    RFC 4360 and RFC 5668 give the sizes. FRR 8.4.4 and 10.3 call such a target malformed.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set vrf red router bgp route-export to-evpn route-target 4200000001:100020  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set vrf red router bgp route-export to-evpn route-target 65000:100020

bgp-community-invalid:
  source: >-
    FRR 8.4.4 and 10.3 call such a community malformed.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set router policy route-map out rule 10 action permit
    nv set router policy route-map out rule 10 set community 4200000001:100  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set router policy route-map out rule 10 action permit
    nv set router policy route-map out rule 10 set large-community 4200000001:1:100

bgp-policy-refused:
  source: >-
    FRR 8.4.4 and 10.3 refuse each of these.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set router policy prefix-list nets rule 10 action permit
    nv set router policy prefix-list nets rule 10 match 10.0.0.0/24 max-prefix-len 16  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set router policy prefix-list nets rule 10 action permit
    nv set router policy prefix-list nets rule 10 match 10.0.0.0/16 max-prefix-len 24

bgp-policy-family:
  source: >-
    Route Filtering and Redistribution, in the Cumulus Linux guide, asks for `type ipv6`.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set router policy prefix-list nets rule 10 action permit
    nv set router policy prefix-list nets rule 10 match 2001:db8::/32  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set router policy prefix-list nets rule 10 action permit
    nv set router policy prefix-list nets rule 10 match 2001:db8::/32
    nv set router policy prefix-list nets type ipv6

acl-family-mismatch:
  source: >-
    iptables and ip6tables 1.8.9, which the rules become, each refuse the other family.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set acl edge type ipv4
    nv set acl edge rule 10 action deny
    nv set acl edge rule 10 match ip source-ip 2001:db8::/32  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set acl edge type ipv4
    nv set acl edge rule 10 action deny
    nv set acl edge rule 10 match ip source-ip 192.0.2.0/24

ip-route-refused:
  source: >-
    FRR 8.4.4 and 10.3 refuse each of these.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set vrf default router bgp address-family ipv4-unicast network 2001:db8::/64  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set vrf default router bgp address-family ipv6-unicast network 2001:db8::/64

ip-ospf-area-refused:
  source: >-
    FRR 8.4.4 and 10.3 refuse both.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set vrf default router ospf area 0 type stub  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set vrf default router ospf area 1 type stub

ip-ospf-dead-too-short:
  source: >-
    RFC 2328 declares a neighbor down when no hello has come for the dead interval.
  file: leaf1.nv
  fails: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface swp1 router ospf area 0
    nv set interface swp1 router ospf timers dead-interval 4  # <-
  passes: |
    # leaf1: SN5600, Cumulus Linux 5.16
    nv set interface swp1 router ospf area 0
    nv set interface swp1 router ospf timers dead-interval 4
    nv set interface swp1 router ospf timers hello-interval 1
