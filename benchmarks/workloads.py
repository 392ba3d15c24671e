"""The intents that are timed."""

VRFS, VLANS_PER_VRF, HOST_PORTS, FIRST_VLAN = 4, 5, 16, 100


def evpn(spines: int, leaves: int) -> str:
    """As the peers': each leaf has 4 VRFs of 5 VLANs, 16 access ports and a link to each spine."""
    ports = "".join(
        f"          - {{ports: swp{port + 1}, speed: 100G, access: v{FIRST_VLAN + port}}}\n"
        for port in range(HOST_PORTS)
    )
    tenants = ""
    for vrf in range(VRFS):
        tenants += f"  tenant{vrf + 1}:\n    id: {vrf + 1}\n    networks:\n"
        for vlan in range(FIRST_VLAN + vrf * VLANS_PER_VRF, FIRST_VLAN + (vrf + 1) * VLANS_PER_VRF):
            tenants += f"      v{vlan}: {{vlan: {vlan}, subnet: 10.{vlan}.0.0/22}}\n"
    return f"""\
version: 1
name: bench
fabrics:
  bench:
    type: evpn-vxlan
    release: "5.16"
    pools: {{loopbacks: 10.0.0.0/22, asns: 65000-65512}}
    spines: {{names: "spine[1-{spines}]", platform: SN5600, ports: swp1-64s0-3}}
    leaves:
      all:
        names: leaf[1-{leaves}]
        platform: SN5600
        networks: all
        uplinks: {{ports: swp{HOST_PORTS + 1}-64, speed: 200G}}
        downlinks:
{ports}tenants:
{tenants}"""


def spectrum_x(gpus: int, ecn_minimum: str = "150KB") -> str:
    return f"""\
version: 1
name: bench
hosts:
  gpu:
    names: gpu[00001-{gpus // 8:05}]
    rails: {{count: 8, nic: bluefield-3, speed: 400G}}
fabrics:
  compute:
    type: spectrum-x
    release: "5.16"
    platform: SN5600
    hosts: gpu
    roce: {{ecn: {{min: {ecn_minimum}}}}}
"""
