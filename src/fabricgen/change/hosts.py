"""What there is to compare about a host."""

from collections.abc import Iterator
from dataclasses import fields

from fabricgen.change.facts import ComparedValue, Facts, Key, fact_changes
from fabricgen.change.model import PRESENT, Effect, SettingChange
from fabricgen.host.network import DEFAULT_ROUTE, Interface
from fabricgen.host.nics import Nic, NicRoce, NicSetup
from fabricgen.site.model import Host
from fabricgen.values.addresses import format_address

_LOSS, _FLAP = Effect.BRIEF_LOSS, Effect.PORT_FLAP
# The driver takes the link down to change these.
_BOUNCES_THE_LINK = ("lossless", "priority", "paused", "packet_gap", "link_pause")
_UNSHOWN = ("unknown", "slots", "parameters")
_ROCE_NAMES = {"dscp": "DSCP", "cnp_dscp": "CNP DSCP", "cnp_priority": "CNP priority"}


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, frozenset | tuple) and not hasattr(value, "_fields"):
        items = (
            "=".join(map(str, item)) if isinstance(item, tuple) else str(item) for item in value
        )
        return ",".join(sorted(items)) or "none"
    return str(value)


def _facts(
    port: str | None, *rows: tuple[str, object, Effect]
) -> Iterator[tuple[Key, ComparedValue]]:
    for name, value, effect in rows:
        if value is not None:
            yield Key(name, name, port), ComparedValue(_text(value), effect)


def network_changes(old: Host, new: Host) -> Iterator[SettingChange]:
    """When an interface is added or removed, only its address and a lossy route are also listed."""
    changes = list(fact_changes("host", new.name, _network_facts(old), _network_facts(new)))
    whole = {c.port: c.effect for c in changes if c.topic == "interface" and None in (c.old, c.new)}
    for change in changes:
        if change.port not in whole or change.topic == "interface":
            yield change
        elif change.topic.endswith("address"):
            yield change._replace(effect=whole[change.port])
        elif change.topic == "route" and change.old is None and change.effect is _LOSS:
            yield change


def _network_facts(host: Host) -> Facts:
    facts = dict(_facts(None, ("network program", host.network_config, _FLAP)))
    for interface in host.interfaces:
        facts.update(_interface_facts(interface))
    return facts


def _interface_facts(interface: Interface) -> Iterator[tuple[Key, ComparedValue]]:
    name, ipv6 = interface.name, interface.ipv6
    name_servers = ", ".join(map(format_address, interface.name_servers))
    yield Key("interface", "interface", name), ComparedValue(interface.kind, _FLAP, Effect.HITLESS)
    yield from _facts(
        name,
        ("MTU", interface.mtu, _FLAP),
        ("address", interface.address, _LOSS),
        ("DHCP", interface.dhcp or None, _LOSS),
        ("routes from DHCP", interface.takes_dhcp_routes or None, _LOSS),
        ("metric", interface.metric, _LOSS),
        ("routing table", interface.table, _LOSS),
        ("bond", interface.bond, _FLAP),
        ("LACP", interface.is_lacp if interface.kind == "bond" else None, _FLAP),
        ("parent", interface.parent, _FLAP),
        ("VLAN", interface.vlan, _FLAP),
        ("PKey", interface.pkey and f"{interface.pkey:#06x}", _FLAP),
        ("IPv6 address", ipv6 and (ipv6.address or "SLAAC"), _LOSS),
        ("IPv6 gateway", ipv6 and format_address(ipv6.gateway), _LOSS),
        ("IPv6 metric", ipv6 and ipv6.metric, _LOSS),
        ("name servers", name_servers or None, Effect.HITLESS),
    )
    for route in interface.routes:
        table = f" in table {route.table}" if route.table else ""
        # A new default route can draw traffic from the one that is there.
        if_added = _LOSS if route.to == DEFAULT_ROUTE and not route.table else Effect.HITLESS
        fact = ComparedValue(_next_hop(route.via, route.metric), _LOSS, if_added)
        yield Key("route", f"route to {route.to}{table}", name), fact
    for policy in interface.policy_routes:
        fact = ComparedValue(_next_hop(policy.gateway, policy.table), _LOSS, Effect.HITLESS)
        yield Key("route", f"route from {policy.source}", name), fact
        yield from ((Key("route", f"route to {to}", name), fact) for to in policy.beyond)


def _next_hop(gateway: int | None, metric: int | None) -> str:
    via = "on the link" if gateway is None else f"via {format_address(gateway)}"
    return f"{via}, metric {metric}" if metric else via


def setup_facts(setup: NicSetup) -> Facts:
    rows = ("driver", setup.driver, _FLAP), ("ARP sysctls", setup.routes_by_source, _LOSS)
    facts = dict(_facts(None, *rows))
    # Variables take effect with the next job.
    facts.update(
        (Key(name, name), ComparedValue(value, Effect.HITLESS)) for name, value in setup.env
    )
    facts.update(
        (Key("sysctl", name), ComparedValue(str(value), _LOSS)) for name, value in setup.sysctls
    )
    for child in setup.ipoib_children:
        facts[Key("IPoIB child", "IPoIB child", child.name)] = ComparedValue(
            PRESENT, _LOSS, Effect.HITLESS
        )
    for nic in setup.nics:
        facts.update(_nic_facts(nic))
    return facts


def _nic_facts(nic: Nic) -> Iterator[tuple[Key, ComparedValue]]:
    yield from _facts(
        nic.netdev,
        ("RDMA device", nic.rdma, _FLAP),
        ("PCI address", nic.pci, _FLAP),
        ("pinned names", nic.pins_netdev or nic.pins_rdma or None, _FLAP),
    )
    for key in (*nic.split, *nic.firmware):
        setting = Key("firmware", f"firmware {key.name}", nic.netdev)
        yield setting, ComparedValue(str(key.value), Effect.FIRMWARE_RESET)
    for name in (f.name for f in fields(NicRoce) if nic.roce and f.name not in _UNSHOWN):
        effect = _FLAP if name in _BOUNCES_THE_LINK else _LOSS
        label = f"RoCE {_ROCE_NAMES.get(name, name.replace('_', ' '))}"
        yield from _facts(nic.netdev, (label, getattr(nic.roce, name), effect))
    # An intent's parameters follow from its profile.
    for slot, index, value in nic.roce.parameters if nic.roce and not nic.roce.profile else ():
        yield from _facts(nic.netdev, (f"RoCE parameter {index} of slot {slot}", value, _LOSS))
