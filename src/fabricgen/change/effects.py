"""What a change to a switch disrupts, by the Cumulus Linux guide. Where that is silent, the
worse guess is taken."""

import re
from functools import lru_cache

from fabricgen.change.model import Effect
from fabricgen.nvue.delta import Difference
from fabricgen.nvue.dialect import lift
from fabricgen.nvue.tree import leaves, nested
from fabricgen.nvue.view import DEFAULT_MTU
from fabricgen.releases import Release

_AR_RELOADS_SINCE, _FRR_RELOADS_SINCE = 13, 18
_ADAPTIVE_ROUTING = re.compile(r"router adaptive-routing state")
_ROUTING_DAEMON = re.compile(r"router (bgp|ospf|pim|bfd) state")
_ON_FIRST_SPECTRUM = re.compile(r"evpn multihoming state|system acl mode")
_PEER = r"vrf \S+ router bgp (neighbor|peer-group) \S+"
_PORT = r"interface \S+"

# The first pattern that a canonical path starts with decides.
_EFFECTS = tuple(
    (re.compile(f"(?:{pattern})(?: |$)"), effect)
    for effect, patterns in (
        (Effect.HITLESS, (rf"({_PORT}|{_PEER}) description", r"system aaa user \S+ full-name")),
        (
            Effect.MANAGEMENT_LOSS,
            ("interface eth0", "vrf mgmt", "system (aaa|ssh-server|api|control-plane acl)"),
        ),
        (
            Effect.SWITCHD_RESTART,
            (
                "system global reserved vlan internal",
                "router bgp wait-for-install",
                "system (link flap-protection|counter polling-interval|forwarding profile)",
            ),
        ),
        (
            Effect.FRR_RESTART,
            ("(vrf default )?router bgp autonomous-system", "vrf default router bgp state"),
        ),
        (
            Effect.PORT_FLAP,
            (
                rf"{_PORT} link (state|speed|mtu|fec|auto-negotiate|lanes|breakout|duplex)",
                rf"{_PORT} (bond|type|base-interface|vlan|evpn multihoming segment)",
                "mlag (state|mac-address|peer-ip)",
                "evpn multihoming (state|segment)",
            ),
        ),
        (
            Effect.HITLESS,
            (
                rf"{_PEER} address-family \S+ (policy|soft-reconfiguration)",
                r"vrf \S+ router bgp address-family \S+ multipaths",
                rf"({_PORT} )?qos (congestion-control|egress-scheduler|pfc-watchdog|remark)",
                "nve vxlan (en|de)capsulation dscp",
                rf"{_PORT} (lldp|telemetry|link flap-protection|evpn multihoming uplink)",
                "mlag (backup|init-delay|debug)",
                "(system|service) (?!global|forwarding|config snippet|dhcp)[^ ]+",
            ),
        ),
        (
            Effect.BGP_RESET,
            (
                _PEER,
                r"(vrf \S+ )?router bgp (autonomous-system|router-id|timers|graceful-restart)",
                r"vrf \S+ router bgp (state|address-family \S+ state|route-reflection)",
                "interface lo",
            ),
        ),
    )
    for pattern in patterns
)
# New entries that disturb nothing that is there.
_QUIET_ENTRY = re.compile(
    "|".join(
        (
            r"interface (?!eth0)\S+",
            r"(vrf|acl|evpn vni|router bfd profile|router policy \S+) \S+",
            rf"{_PEER}|.* (network|static|route-target( \S+)?) \S+",
            rf"({_PORT} )?bridge domain \S+ vlan \S+",
            r"qos (?!traffic-pool)\S+ (?!default-global)\S+",
            r"system aaa user \S+( ssh authorized-key \S+)?",
            r"service dhcp-relay .*",
        )
    )
)
_DEFAULTS: dict[str, object] = {
    "link mtu": DEFAULT_MTU,
    "link state up": {},
    "qos roce mode": "lossless",
}


def effect_of(difference: Difference, release: Release, asic: str | None) -> Effect:
    """The worst effect of any setting in it."""
    path, old, new, entries = difference
    is_entry = len(path) - 1 in entries and isinstance(new if old is None else old, dict)
    snippet = nested(path, old if new is None else new)
    settings = [" ".join(each) for each, _ in leaves(lift(snippet, release))]
    if (
        None in (old, new)
        and not is_entry
        and _is_default(settings[0], new if old is None else old)
    ):
        return Effect.HITLESS
    if old is None and is_entry:
        own = next(leaves(lift(nested(path, {}), release)))[0]
        if _QUIET_ENTRY.fullmatch(" ".join(own)):
            # A new interface takes its members, or its cage's lanes, from whatever they did.
            taking = (s for s in settings if " bond member " in s or " link breakout " in s)
            return Effect.PORT_FLAP if any(taking) else Effect.HITLESS
    effects = (_effect(each, release.minor, asic, old is None) for each in settings)
    return max(effects, key=lambda effect: effect.rank)


def _is_default(setting: str, value: object) -> bool:
    return any(setting.endswith(tail) and value == usual for tail, usual in _DEFAULTS.items())


@lru_cache(maxsize=65536)
def _effect(setting: str, minor: int, asic: str | None, is_added: bool) -> Effect:
    if _ADAPTIVE_ROUTING.search(setting):
        return Effect.SWITCHD_RESTART if minor < _AR_RELOADS_SINCE else Effect.BRIEF_LOSS
    if _ROUTING_DAEMON.match(setting):
        is_restart = minor < _FRR_RELOADS_SINCE
        return (
            Effect.FRR_RESTART if is_restart else Effect.HITLESS if is_added else Effect.BGP_RESET
        )
    if asic in ("Spectrum", None) and _ON_FIRST_SPECTRUM.match(setting):
        return Effect.SWITCHD_RESTART
    return next(
        (effect for pattern, effect in _EFFECTS if pattern.match(setting)), Effect.BRIEF_LOSS
    )
