"""Sorts the settings that the translator did not read. What is not listed here fails the run."""

from collections.abc import Collection

from fabricgen.nvue.tree import Path

_MANAGEMENT = "management and monitoring"
_SYSTEM_SERVICES = (
    "aaa api cli date-time dns gnmi-server hostname lldp log message ntp security"
    " serial-console snmp-server ssh-server syslog telemetry wjh contact location"
)
# None of these decides where a packet goes in a fabric whose links are up and not congested.
_HARMLESS = {
    "QoS, PFC and ECN": ("qos", "interface * qos", "nve vxlan * dscp"),
    "adaptive routing": ("router adaptive-routing", "interface * router adaptive-routing"),
    "MLAG's daemon": (
        *(f"mlag {key}" for key in ("backup", "peer-ip", "init-delay", "mac-address")),
        *(f"system global {key}" for key in ("anycast-mac", "anycast-id")),
    ),
    "the MAC address of gateways": ("system global fabric-id", "system global fabric-mac"),
    "multicast": (
        *(f"{place}router pim" for place in ("", "vrf * ", "interface * ")),
        "interface * ipv4 igmp",
        "bridge domain * multicast",
        "bridge domain * vlan * vni * flooding",
    ),
    "the timers of BGP and OSPF": (
        *(f"{place}router {name} timers" for place in ("", "vrf * ") for name in ("bgp", "ospf")),
        *(f"router bgp {key}" for key in ("policy-update-timer", "convergence-wait")),
        *(f"router bgp {key}" for key in ("wait-for-install", "graceful-restart")),
        *(f"vrf * router bgp * * {key}" for key in ("timers", "graceful-restart")),
    ),
    "duplicate address detection": ("evpn dad",),
    "speeds, breakouts and flap protection": (
        *(f"interface * link {key}" for key in ("speed", "auto-negotiate", "breakout", "fec")),
        *(f"interface * link {key}" for key in ("lanes", "duplex", "fast-linkup")),
        "interface * link flap-protection",
        "system link flap-protection",
    ),
    "spanning tree's edge ports": tuple(
        f"interface * bridge domain * stp {key}"
        for key in ("admin-edge", "auto-edge", "bpdu-guard")
    ),
    "LACP bypass": ("interface * bond lacp-bypass",),
    "DHCP relay": ("service dhcp-relay",),
    "BFD's intervals": tuple(f"router bfd profile * min-{way}-interval" for way in ("rx", "tx")),
    "multihoming's start-up delay": ("evpn multihoming startup-delay",),
    "descriptions": (
        "interface * description",
        "vrf * router bgp * * description",
        "router policy * * rule * description",
    ),
    _MANAGEMENT: (
        *(f"system {service}" for service in _SYSTEM_SERVICES.split()),
        *(f"interface * {key}" for key in ("lldp", "telemetry")),
        "system config auto-save",
        "vrf * router ospf log",
        "interface eth0",
        "vrf mgmt",
    ),
}
_PATTERNS = [(each.split(), topic) for topic, patterns in _HARMLESS.items() for each in patterns]


def harmless_topic(path: Path, guards: Collection[str] = ()) -> str | None:
    """What a setting is about, if the lab's results hold without it.

    `guards` are the ACLs that only close the switch's own management ports.
    """
    acl = path[2:] if path[:2] == ("system", "control-plane") else path
    if acl[:1] == ("acl",) and acl[1:] and acl[1] in guards:
        return _MANAGEMENT
    for pattern, topic in _PATTERNS:
        is_long_enough = len(path) >= len(pattern)
        if is_long_enough and all(p in ("*", key) for p, key in zip(pattern, path, strict=False)):
            return topic
    return None
