"""A small fabric with two tenants and a way out, and the routing options as edits of it."""

from functools import reduce

from tests.support.workspace import edited

_FABRIC = """\
version: 1
name: test
hosts:
  web: {names: "web[1-2]"}
  db: {names: "db[1-2]"}
fabrics:
  dc:
    type: evpn-vxlan
    release: "5.16"
    pools: {loopbacks: 10.10.0.0/24, asns: 65100-65199}
    spines: {names: "spine[1-2]", platform: SN4600C}
    leaves:
      a:
        names: leaf[1-2]
        platform: SN4600C
        multihoming: mlag
        peerlink: {ports: swp49-50}
        uplinks: {ports: swp57-58}
        downlinks: [{hosts: web, ports: swp1-2, interfaces: [e0, e1], access: web, trunk: [lab]}]
      b:
        names: leaf3
        platform: SN4600C
        uplinks: {ports: swp57-58}
        downlinks:
          - {hosts: db1, ports: swp1, interfaces: [e0], access: db}
          - {hosts: db2, ports: swp2, interfaces: [e0], access: web}
        peers:
          - {leaf: leaf3, port: swp9, tenant: red, remote_asn: 64999}
tenants:
  red:
    id: 1
    networks:
      web: {vlan: 10, subnet: 10.1.10.0/24, static: 10.1.10.11-10.1.10.99}
      db: {vlan: 20, subnet: 10.1.20.0/24, static: 10.1.20.11-10.1.20.99}
  blue:
    id: 2
    networks:
      lab: {vlan: 30, subnet: 10.2.30.0/24, static: 10.2.30.11-10.2.30.99}
"""
EXPECT = """\
expect:
  - {from: red/web, to: red/db, reach: true}
  - {from: web, to: db2, reach: true}
  - {from: red/db, to: blue/lab, reach: false}
"""


def in_fabric(line):
    return "    leaves:\n", f"    {line}\n    leaves:\n"


def in_red(line):
    return "    id: 1\n", f"    id: 1\n    {line}\n"


def on_release(minor):
    return '"5.16"', f'"5.{minor}"'


IBGP = in_fabric("routing: ibgp")
MULTIHOMING = "mlag\n        peerlink: {ports: swp49-50}", "evpn"
RELAY = "{vlan: 10,", "{vlan: 10, dhcp_relay: [10.1.20.11],"
MULTICAST = in_fabric(
    'multicast: {groups: 239.1.1.0/24, rendezvous: {address: 10.9.9.9, leaves: "leaf[2-3]"}}'
)
LOOPBACKS = in_red("loopbacks: 10.1.255.1-10.1.255.9")
OPTIONS = {
    "overlay": (in_fabric("bgp: {overlay: loopbacks}"),),
    "route-map": (in_fabric("bgp: {redistribute: loopback}"),),
    "auto": (in_fabric("bgp: {route_targets: auto}"),),
    "vrf-loopbacks": (LOOPBACKS, RELAY),
    "gateway-pair": (in_fabric("gateways: a"), RELAY),
    "gateway-leaf": (in_fabric("gateways: b"), RELAY),
    "multicast": (MULTICAST,),
}


def everything(is_ibgp=False):
    """All but central gateways, which exclude EVPN multihoming."""
    underlay = "" if is_ibgp else "redistribute: loopback, "
    names = "peer_groups: {underlay: UNDER, overlay: OVER}"
    return (
        *[IBGP] * is_ibgp,
        in_fabric(f"bgp: {{{underlay}overlay: loopbacks, route_targets: auto, {names}}}"),
        in_fabric("bfd: true"),
        in_fabric("roce: {buffer: 60}"),
        in_red("vrf: RED"),
        in_red("vlan: 4010"),
        ("{vlan: 20,", '{vlan: 20, gateway_mac: "00:00:5e:00:01:20",'),
        ("port: swp9,", "port: swp9-10, group: WAN,"),
        MULTICAST,
        LOOPBACKS,
        RELAY,
    )


def fabric(*edits, rest=""):
    """Each edit is the old text and the new."""
    return reduce(lambda text, edit: edited(text, *edit), edits, _FABRIC) + rest
