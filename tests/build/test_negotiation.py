"""Which links negotiate, and that both of their ends say so."""

import pytest

from tests.support.workspace import run, spectrum_x

EVPN = """
version: 1
name: test
hosts: {web: {names: web1}}
fabrics:
  front:
    type: evpn-vxlan
    release: "5.16"
    cables: CABLES
    pools: {loopbacks: 10.0.1.0/24, asns: 65100-65199}
    spines: {names: "spine[1-2]", platform: SN5400}
    leaves:
      rack:
        names: leaf[1-2]
        platform: SN4700
        multihoming: mlag
        peerlink: {ports: swp29-30, speed: 400G}
        uplinks: {ports: swp31-32, speed: 400G}
        downlinks:
          - {hosts: web, ports: swp1, speed: 400G, interfaces: [ens1, ens2], access: web}
          - {ports: swp2, speed: 200G, access: web}
        peers:
          - {leaf: leaf1, port: swp9, speed: 400G, tenant: red, address: 192.0.2.0/31,
             neighbor: 192.0.2.1, remote_asn: 64999}
tenants: {red: {id: 1, networks: {web: {vlan: 10, subnet: 10.1.0.0/24}}}}
overrides: [{match: [leaf1, leaf2, spine2], release: "5.13"}]
"""
HOST, ROUTER, PEERLINK, UPLINKS = {"swp1"}, {"swp9"}, {"swp29", "swp30"}, {"swp31", "swp32"}


def forced_ports(workspace, text):
    """By switch. Each port has to say which it does, since the default differs by release."""
    out, forced = workspace.render(text), {}
    for switch in (file.stem for file in out.glob("switches/*.yaml")):
        links = {
            name: port.get("link", {}) for name, port in workspace.tree(switch)["interface"].items()
        }
        modes = {name: link["auto-negotiate"] for name, link in links.items() if "speed" in link}
        forced[switch] = {name for name, mode in modes.items() if mode in ("off", "disabled")}
    for cable in (cable for cable in workspace.cables() if cable["a_role"] != "host"):
        a, b = (cable[f"{end}_port"] in forced[cable[f"{end}_device"]] for end in "ab")
        assert a == b, cable
    for files in (out, out / "switches"):
        assert (linted := run("lint", "--strict", files)).exit_code == 0, linted.output
    return forced


@pytest.mark.parametrize(
    ("cables", "forced"),
    [
        ("{}", HOST | ROUTER | UPLINKS),
        ("{fabric: 3m}", HOST),
        ("{host: 3m, fabric: 3.1m}", ROUTER | UPLINKS),
        ("{medium: copper}", set()),
        ("{medium: Optical, host: 1m, fabric: 1m}", HOST | ROUTER | UPLINKS | PEERLINK),
    ],
)
def test_on_an_evpn_fabric_only_400g_optics_are_forced(workspace, cables, forced):
    assert forced_ports(workspace, EVPN.replace("CABLES", cables))["leaf1"] == forced


@pytest.mark.parametrize(
    ("keys", "to_hosts", "to_spines"),
    [
        ("platform: SN4700; spine_platform: SN5600", True, True),
        ("platform: SN4700; cables: {fabric: 2m}", True, False),
        ('platform: SN4700; cables: {medium: copper}; release: "5.11"', False, False),
        ("platform: SN5400; spine_platform: SN4700", False, True),
        ("platform: SN5600; cables: {medium: optical}", False, False),
    ],
)
@pytest.mark.slow
def test_on_a_rail_fabric_too(workspace, keys, to_hosts, to_spines):
    text = spectrum_x(f"{keys}; adaptive_routing: false; hosts_per_unit: 2", "gpu[1-2]", count=2)
    forced = forced_ports(workspace, text)

    assert {
        (cable["a_role"], cable["b_port"] in forced[cable["b_device"]])
        for cable in workspace.cables()
    } == {("host", to_hosts), ("leaf", to_spines)}
