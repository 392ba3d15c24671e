"""A host's network settings as a namespace."""

import re
from collections.abc import Sequence

from fabricgen.host.network import HostRoute, Interface
from fabricgen.lab.rig.job import LabNode
from fabricgen.lab.translate.draft import mac_of
from fabricgen.values.addresses import format_address

_SYSCTL = re.compile(r"^net\.([\w.]+) *= *(\d+)$", re.MULTILINE)
# A namespace inherits these from the machine, so set them to the kernel's own defaults.
_DEFAULTS = {
    f"ipv4/conf/{each}/{key}": 0
    for each in ("all", "default")
    for key in ("rp_filter", "arp_ignore", "arp_announce", "forwarding")
}
# Linux has none of the ASIC's filters that keep a multihomed host from hearing itself.
_NO_DAD = {f"ipv6/conf/{each}/accept_dad": 0 for each in ("all", "default")}
_BOND = "type bond miimon 100"
_LACP = "mode 802.3ad lacp_rate fast xmit_hash_policy layer3+4"


def translate_host(name: str, interfaces: Sequence[Interface], sysctl_file: str) -> LabNode:
    sysctls = {key.replace(".", "/"): int(value) for key, value in _SYSCTL.findall(sysctl_file)}
    node = LabNode(name, {**_DEFAULTS, **_NO_DAD, **sysctls}, ["link set dev lo up"])
    by_kind = sorted(interfaces, key=lambda each: ("bond", "ethernet", "vlan").index(each.kind))
    for interface in by_kind:
        node.ip += _device(name, interface)
    for interface in by_kind:
        node.ip += _addressing(interface)
    return node


def slaac_address(host: str, interface: str, subnet: int) -> int:
    """What the host makes of an advertised prefix."""
    mac = bytes.fromhex(mac_of(host, interface).replace(":", ""))
    return subnet | int.from_bytes(bytes([mac[0] ^ 2]) + mac[1:3] + b"\xff\xfe" + mac[3:])


def _device(host: str, interface: Interface) -> list[str]:
    name, mtu = interface.name, f" mtu {interface.mtu}" if interface.mtu else ""
    if interface.kind == "vlan":
        return [f"link add name {name} link {interface.parent}{mtu} type vlan id {interface.vlan}"]
    if interface.bond:
        return [f"link set dev {name} master {interface.bond}"]
    own = f"{name} address {mac_of(host, name)}{mtu}"
    if interface.kind == "bond":
        return [f"link add name {own} {_BOND} {_LACP if interface.is_lacp else 'mode balance-rr'}"]
    return [f"link set dev {own}"]


def _addressing(interface: Interface) -> list[str]:
    name, ipv6 = interface.name, interface.ipv6
    lines = [f"link set dev {name} up"]
    metric = f" metric {interface.metric}" if interface.metric else ""
    lines += (f"address add {address} dev {name}{metric}" for address in interface.addresses)
    lines += (_route(name, route) for route in interface.routes)
    if ipv6 and ipv6.metric:
        gateway = format_address(ipv6.gateway)
        lines.append(f"route add ::/0 via {gateway} dev {name} metric {ipv6.metric} onlink")
    for policy in (each for each in interface.policy_routes if each.source.version == 6):
        way = f"via {format_address(policy.gateway)} dev {name} metric {policy.table} onlink"
        lines += (f"route add {to} {way}" for to in policy.beyond)
    if interface.table and interface.address:
        source = format_address(interface.address.address)
        lines.append(
            f"rule add from {source} table {interface.table} pref {interface.rule_priority}"
        )
    return lines


def _route(device: str, route: HostRoute) -> str:
    via = format_address(route.via) if route.via else None
    options = {"via": via, "dev": device, "metric": route.metric, "table": route.table}
    return f"route append {route.to} " + " ".join(f"{k} {v}" for k, v in options.items() if v)
