"""Tenants that use each other's networks, on different leaves and in both IP versions."""

from functools import reduce

from tests.support.workspace import edited

# red and blue use storage/nfs, and storage uses backup/vault. Each has a way out or a network more.
_SHARING = """\
version: 1
name: test
hosts:
  red: {names: "red[1-2]"}
  blue: {names: blue1, network_config: networkd}
  nas: {names: nas1, network_config: networkmanager}
  admin: {names: admin1}
  vault: {names: vault1}
fabrics:
  net:
    type: evpn-vxlan
    release: "5.16"
    pools: {loopbacks: 10.10.0.0/24, asns: 65100-65199}
    spines: {names: spine1, platform: SN4700}
    leaves:
      users:
        names: u1
        platform: SN4700
        uplinks: {ports: swp29}
        downlinks:
          - {hosts: red, ports: swp1-2, interfaces: [e0], access: red/data}
          - {hosts: blue, ports: swp3, interfaces: [e0], access: blue/data}
          - {hosts: vault, ports: swp4, interfaces: [e0], access: vault}
        peers:
          - {leaf: u1, port: swp20, tenant: red, remote_asn: 64999}
      stores:
        names: s[1-2]
        platform: SN4700
        multihoming: evpn
        uplinks: {ports: swp29}
        downlinks:
          - {hosts: nas, ports: swp1, interfaces: [e0, e1], access: admin, trunk: [nfs]}
          - {hosts: admin, ports: swp2, interfaces: [e0, e1], access: admin}
        peers:
          - {leaf: s1, port: swp20, tenant: storage, remote_asn: 64998}
tenants:
  red:
    id: 1
    uses: [storage/nfs]
    networks:
      data:
        vlan: 110
        subnet: 10.1.10.0/24
        static: 10.1.10.11-10.1.10.99
        subnet6: "2001:db8:1::/64"
        static6: "2001:db8:1::11-2001:db8:1::99"
        dns: [10.9.0.11, "2001:db8:9::11"]
  blue:
    id: 2
    uses: [storage/nfs]
    networks:
      data: {vlan: 210, subnet: 10.2.10.0/24, static: 10.2.10.11-10.2.10.99, allow: [tcp/22]}
  storage:
    id: 9
    uses: [backup/vault]
    networks:
      nfs:
        vlan: 900
        subnet: 10.9.0.0/24
        static: 10.9.0.11-10.9.0.99
        subnet6: "2001:db8:9::/64"
        static6: "2001:db8:9::11-2001:db8:9::99"
        allow: [tcp/2049, udp/53, tcp/8000-8100]
      admin: {vlan: 901, subnet: 10.9.1.0/24, static: 10.9.1.11-10.9.1.99}
  backup:
    id: 10
    networks:
      vault: {vlan: 910, subnet: 10.8.0.0/24, static: 10.8.0.11-10.8.0.99}
"""
PROMISES = """\
expect:
  - {from: [red, blue], to: storage/nfs, port: [tcp/2049, udp/53, tcp/8100], reach: true}
  - {from: [red, blue], to: storage/nfs, port: [tcp/22, udp/2049, tcp/8101, icmp], reach: false}
  - {from: "2001:db8:1::/64", to: "2001:db8:9::11", port: tcp/2049, reach: true}
  - {from: "2001:db8:1::/64", to: "2001:db8:9::11", port: [tcp/22, icmp], reach: false}
  - {from: admin1, to: storage/nfs, port: tcp/2049, reach: true}
  - {from: admin1, to: storage/nfs, port: tcp/22, reach: false}
  - {from: storage/nfs, to: [red, blue, backup], port: tcp/22, reach: true}
  - {from: storage/nfs, to: blue, port: tcp/23, reach: false}
  - {from: [red, blue], to: [storage/admin, backup], reach: false}
  - {from: [admin1, backup], to: [red, blue], reach: false}
  - {from: 203.0.113.0/24, to: storage/nfs, port: tcp/22, reach: false}
  - {from: 203.0.113.0/24, to: [blue, backup], reach: false}
  - {from: red, to: blue, reach: false}
  - {from: blue, to: red, reach: false}
"""
_IBGP = "    pools:", "    routing: ibgp\n    pools:"
_MLAG = "multihoming: evpn", "multihoming: mlag\n        peerlink: {ports: swp31-32}"
VARIANTS = {
    "multihoming": (),
    "mlag-ibgp": (_IBGP, _MLAG),
    "named-automatic": (
        ("    id: 9\n", "    id: 9\n    vrf: SHARED\n    loopbacks: 10.9.255.1-10.9.255.9\n"),
        ("    pools:", "    bgp: {route_targets: auto}\n    pools:"),
    ),
}


def sharing(*edits, rest=""):
    """Each edit is the old text and the new."""
    return reduce(lambda text, edit: edited(text, *edit), edits, _SHARING) + rest
