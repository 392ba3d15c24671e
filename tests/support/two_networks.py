"""A host with a fast network and a slow one, in different tenants."""

from functools import reduce

from tests.support.workspace import edited

_TEXT = """
version: 1
name: two
hosts:
  gpu: {names: "gpu[1-2]", model: dgx-h100, network_config: netplan}
fabrics:
  compute: {type: spectrum-x, release: "5.16", platform: SN5600, hosts: gpu, hosts_per_unit: 2}
  fe:
    type: evpn-vxlan
    release: "5.16"
    pools: {loopbacks: 10.0.1.0/24, asns: 65100-65199}
    spines: {names: fs1, platform: SN4700}
    leaves:
      l:
        names: fl[1-2]
        platform: SN4700
        multihoming: evpn
        uplinks: {ports: swp31-32, speed: 400G}
        downlinks:
          - {hosts: gpu, ports: swp1-4, speed: 200G, interfaces: [ens6, ens7], access: red/data}
  oob:
    type: evpn-vxlan
    release: "5.16"
    pools: {loopbacks: 10.0.2.0/24, asns: 65200-65299}
    spines: {names: os1, platform: SN4700}
    leaves:
      l:
        names: ol1
        platform: SN4700
        uplinks: {ports: swp31-32, speed: 400G}
        downlinks:
          - {hosts: gpu, ports: swp1-4, speed: 1G, interfaces: [eno3], access: ops/oob}
          - {ports: swp9, speed: 1G, access: ops/bmc}
tenants:
  red:
    id: 1
    hosts: gpu
    networks:
      data: {vlan: 110, subnet: 10.1.0.0/24, static: 10.1.0.11-10.1.0.99}
  ops:
    id: 2
    networks:
      oob: {vlan: 200, subnet: 10.8.0.0/24, static: 10.8.0.11-10.8.0.99}
      bmc: {vlan: 201, subnet: 10.9.0.0/24}
"""
DUAL_STACK = tuple(
    (f"subnet: 10.{n}.0.0/24", f'subnet6: "2001:db8:{n}::/64", subnet: 10.{n}.0.0/24')
    for n in (1, 8, 9)
)
SLOW_BY_DHCP = (", static: 10.8.0.11-10.8.0.99", "")


def two_networks(*edits):
    return reduce(lambda text, edit: edited(text, *edit), edits, _TEXT)
