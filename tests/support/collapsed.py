"""Variations on a fabric that is one pair of leaves."""

from functools import reduce

from tests.support.workspace import edited

_CORE = """\
version: 1
name: test
hosts:
  gpu: {names: "gpu[01-04]"}
  nas: {names: "nas[1-2]"}
fabrics:
  core:
    type: evpn-vxlan
    release: "5.16"
    pools: {loopbacks: 10.10.0.0/24, asns: 65100-65199}
    leaves:
      core:
        names: core[1-2]
        platform: SN4700
        multihoming: evpn
        interlinks: {ports: swp31-32}
        downlinks:
          - {hosts: gpu, ports: swp1-8, interfaces: [ens1, ens2], access: data}
          - {hosts: nas, ports: swp9-12, interfaces: [ens1, ens2], access: nfs}
tenants:
  red:
    id: 1
    networks:
      data:
        vlan: 110
        subnet: 10.1.10.0/24
        static: 10.1.10.11-10.1.10.99
      nfs: {vlan: 900, subnet: 10.9.0.0/24, static: 10.9.0.11-10.9.0.99}
"""
INTERLINKS = "        interlinks: {ports: swp31-32}\n"
MLAG = "evpn\n        interlinks:", "mlag\n        peerlink:"
SURVIVES = "expect: [{from: gpu, to: nas, reach: true, survives: switch}]\n"


def in_fabric(line):
    return "    leaves:\n", f"    {line}\n    leaves:\n"


def in_group(line):
    return "        downlinks:\n", f"        {line}\n        downlinks:\n"


def in_network(line):
    return "      nfs:", f"        {line}\n      nfs:"


SPINES = (
    in_fabric('spines: {names: "spine[1-2]", platform: SN4700}'),
    in_group("uplinks: {ports: swp25-28}"),
)


def core(*edits, rest=""):
    """Each edit is the old text and the new."""
    return reduce(lambda text, edit: edited(text, *edit), edits, _CORE) + rest
