"""Each kind of named object, and every setting that refers to one, in the canonical dialect.

A test walks the schema, and fails on a key that could hold a name and is not accounted for.
"""

from enum import Enum, auto
from typing import NamedTuple

from fabricgen.nvue.patterns import Patterns


class NameGroup(Enum):
    """Kinds whose absence has a like effect, and is reported by one rule."""

    ESSENTIAL = auto()
    INTERFACE = auto()
    QOS_PROFILE = auto()
    BFD_PROFILE = auto()
    OTHER = auto()


class ObjectKind(NamedTuple):
    noun: str
    table: str  # Where they are defined. A `*` is the key that the referring path has there.
    group: NameGroup
    uses: tuple[str, ...]
    built_in: str = ""  # A regular expression for the names that need no definition.


_BGP = "vrf * router bgp"
_UNICAST = "ipv4-unicast|ipv6-unicast"
_UNREACHABLE = "ipv4-unreachability|ipv6-unreachability"
_FAMILY = f"{_BGP} address-family {_UNICAST}"
_PEER = f"{_BGP} neighbor|peer-group *"
_PEER_FAMILY = f"{_PEER} address-family {_UNICAST}|{_UNREACHABLE}|l2vpn-evpn"
_OSPF = "vrf * router ospf|ospf6"
_PIM = "vrf * router pim address-family ipv4"
_MAP_RULE = "router policy route-map * rule *"
_VIAS = ("vrf * router static * via *", "vrf * router static * distance * via *")
_RELAY = "service dhcp-relay *"
_TELEMETRY = ("system telemetry", "system telemetry stats-group *")
_MIRROR = "system port-mirror session *"
_DHCP_SERVER = "vrf * dhcp-server-v4|dhcp-server-v6"
_REDISTRIBUTED = "redistribute bgp|connected|kernel|ospf|ospf6|static"


def _policy(key: str, *uses: str, noun: str = "") -> ObjectKind:
    noun = noun or key.replace("-", " ")
    return ObjectKind(noun, f"router policy {key}", NameGroup.ESSENTIAL, uses)


def _qos(key: str, built_in: str = "default-global") -> ObjectKind:
    uses = (f"interface * qos {key} profile",)
    return ObjectKind(f"{key} profile", f"qos {key}", NameGroup.QOS_PROFILE, uses, built_in)


def _other(noun: str, table: str, *uses: str, built_in: str = "") -> ObjectKind:
    return ObjectKind(noun, table, NameGroup.OTHER, uses, built_in)


VRF = ObjectKind(
    "VRF",
    "vrf",
    NameGroup.ESSENTIAL,
    (
        "interface * vrf",
        *(f"{via} vrf" for via in _VIAS),
        f"{_FAMILY} route-import from-vrf list *",
        f"{_MAP_RULE} match source-vrf",
        "router nexthop group * via * vrf",
        "router pbr map * rule * action vrf",
        "mlag backup * vrf",
        "service dhcp-relay|dhcp-relay6|dns|ntp|syslog *",
        "system aaa ldap|radius|tacacs vrf",
        "system aaa|dot1x radius server * vrf",
        "system dns|syslog server * vrf",
        "system docker|ntp vrf",
        "system packages use-vrf",
        "system snmp-server listening-address * vrf",
        "system snmp-server trap-destination * vrf *",
        "system ssh-server vrf *",
        "system telemetry export vrf",
        "system telemetry export ipfix vrf",
        *(f"{telemetry} router vrf *" for telemetry in _TELEMETRY),
    ),
    "default|mgmt|auto|unchanged",
)
INTERFACE = ObjectKind(
    "interface",
    "interface",
    NameGroup.INTERFACE,
    (
        "interface * base-interface",
        "interface * bond member *",
        "interface * tunnel interface",
        f"{_BGP} neighbor *",
        f"{_PEER} update-source",
        f"{_PEER} capabilities source-address",
        *_VIAS,
        *(f"{via} interface *" for via in _VIAS),
        f"{_MAP_RULE} match interface|peer",
        "router nexthop group * via *",
        "router nexthop group * via * interface",
        "router segment-routing static srv6-sid * interface",
        "acl * rule * action span",
        "bridge domain * dhcp-snoop|dhcp-snoop6 vlan * trust *",
        "bridge domain * arp-inspection vlan * interface *",
        "bridge domain * arp-inspection vlan * static-binding * port",
        f"{_RELAY} interface|downstream-interface|gateway-interface *",
        f"{_RELAY} server-group * upstream-interface *",
        "service dhcp-relay6 * interface downstream|upstream *",
        f"{_DHCP_SERVER} interface *",
        f"{_DHCP_SERVER} static-host * ifname *",
        f"{_MIRROR} span|erspan source-port *",
        f"{_MIRROR} span destination *",
        "system link-tracking group * watch-interface *",
        "system ntp listen *",
        "system sflow agent interface",
        "system sflow collector * interface",
        "system telemetry snapshot port-group * interface",
        "system wjh channel * buffer-threshold congestion|latency tc * interface *",
    ),
    # Words that stand where an interface can, and the devices that NVUE makes by itself.
    r"auto|all|local|cpu|blackhole|reject|lo|eth[01]|mgmt|default|br_default|br_l3vni"
    r"|vxlan\d+|vlan\d+_l3|.+-v\d+|peerlink\.4094",
)
KINDS = (
    VRF,
    INTERFACE,
    ObjectKind(
        "peer group",
        f"{_BGP} peer-group",
        NameGroup.ESSENTIAL,
        (f"{_BGP} neighbor * peer-group", f"{_BGP} dynamic-neighbor listen-range * peer-group"),
    ),
    ObjectKind(
        "ACL",
        "acl",
        NameGroup.ESSENTIAL,
        ("interface * acl *", "system control-plane acl *"),
        r"acl-default-(dos|whitelist|loopback|outbound)(-ipv6)?|ACL_\w+_DEFAULT(_IPV6)?",
    ),
    _policy(
        "route-map",
        f"{_FAMILY} aggregate-route|network * route-map",
        f"{_FAMILY} {_REDISTRIBUTED} route-map",
        f"{_FAMILY} rib-filter",
        f"{_FAMILY} route-export to-evpn route-map",
        f"{_FAMILY} route-import from-vrf route-map",
        f"{_PEER_FAMILY} aspath allow-my-asn route-map",
        f"{_PEER_FAMILY} conditional-advertise advertise-map|exist-map|non-exist-map",
        f"{_PEER_FAMILY} default-route-origination policy",
        f"{_PEER_FAMILY} policy inbound|outbound route-map|unsuppress-map",
        f"{_OSPF} default-originate route-map",
        f"{_OSPF} {_REDISTRIBUTED} route-map",
        "vrf * router nexthop-tracking * route-map *",
        "vrf * router rib * fib-filter route-map",
        "vrf * router rib * fib-filter protocol * route-map",
    ),
    _policy(
        "prefix-list",
        f"{_MAP_RULE} match ip-prefix-list|ip-nexthop-list",
        f"{_PEER_FAMILY} policy inbound|outbound prefix-list",
        f"{_OSPF} area * filter-list in|out",
        f"{_PIM} register-accept-list|ssm-prefix-list",
        f"{_PIM} rp * prefix-list",
        f"{_PIM} spt-switchover prefix-list",
        "interface * router pim address-family ipv4-unicast multicast-boundary-oil",
        "interface * router pim address-family ipv4-unicast allow-rp rp-list",
    ),
    _policy(
        "as-path-list",
        f"{_MAP_RULE} match as-path-list",
        f"{_PEER_FAMILY} policy inbound|outbound aspath-list",
        noun="AS path list",
    ),
    *(
        _policy(
            f"{key}-list", f"{_MAP_RULE} match {key}-list", f"{_MAP_RULE} set {key}-delete-list"
        )
        for key in ("community", "large-community", "ext-community")
    ),
    *map(_qos, ("congestion-control", "egress-scheduler", "egress-shaper")),
    *map(_qos, ("link-pause", "mapping", "pfc")),
    _qos("remark", "default-global|lossy-multi-tc-(host|network)-group"),
    ObjectKind(
        "BFD profile",
        "router bfd profile",
        NameGroup.BFD_PROFILE,
        tuple(
            f"{user} bfd profile" for user in (_PEER, "interface * router ospf|ospf6|pim", *_VIAS)
        ),
    ),
    _other("bridge", "bridge domain", "interface * bridge domain *", built_in="br_default"),
    _other("PBR map", "router pbr map", "interface * router pbr map *"),
    _other(
        "next hop group", "router nexthop group", "router pbr map * rule * action nexthop-group *"
    ),
    _other(
        "SRv6 locator",
        "router segment-routing srv6 locator",
        "router segment-routing static srv6-sid * locator-name",
    ),
    _other(
        "role",
        "system aaa role",
        "system aaa user * role",
        "system aaa tacacs authorization * role",
        built_in="system-admin|nvue-admin|nvue-monitor|admin|monitor",  # The last two are NVOS's.
    ),
    _other(
        "command class",
        "system aaa class",
        "system aaa role * class *",
        built_in="nvapply|nvshow|sudo",
    ),
    _other("NTP key", "system ntp key", "system ntp server * key"),
    _other("802.1X profile", "system dot1x ipv6-profile", "interface * dot1x ipv6-profile"),
    _other("LLDP profile", "system lldp tlv profile", "interface * lldp tlv profile"),
    _other("link tracking group", "system link-tracking group", "interface * link-tracking group"),
    _other(
        "PTP profile",
        "service ptp * profile",
        "service ptp * current-profile",
        built_in="default-(1588|itu-8275-[12])",
    ),
    _other(
        "unicast master table",
        "service ptp 1 unicast-master",
        "interface * ptp unicast-master-table-id",
    ),
    _other(
        "SNMP view", "system snmp-server viewname", "system snmp-server username * auth-none view"
    ),
    _other(
        "syslog selector", "system syslog selector", "system syslog server * selector * selector-id"
    ),
    _other(
        "statistics group",
        "system telemetry stats-group",
        "system telemetry export otlp grpc destination * stats-group",
    ),
    _other(
        "metric list",
        "system telemetry metric-list",
        *(f"{telemetry} include-list|exclude-list" for telemetry in _TELEMETRY),
    ),
    _other(
        "port group",
        "system telemetry snapshot port-group",
        "system telemetry snapshot port-group * threshold * action collect port-group",
    ),
    *(
        _other(
            "unit profile",
            f"{telemetry} software-stats systemd unit-profile",
            f"{telemetry} software-stats systemd active-profile",
            built_in="default",
        )
        for telemetry in _TELEMETRY
    ),
)
USES = Patterns((use, kind) for kind in KINDS for use in kind.uses)
