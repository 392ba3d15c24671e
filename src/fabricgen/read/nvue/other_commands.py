"""What a line that is no plain `nv set` may configure, in NVUE's words for it."""

import re
from collections.abc import Sequence

from fabricgen.nvue.schema import schema_of
from fabricgen.values.releases import MINORS

Words = Sequence[str]

_ANYTHING = ""
_BGP = "vrf default router bgp"
_ROUTING = "vrf, router, evpn"
_OF_PORTS = (
    "interface * router, interface * evpn, interface * ip, interface * ipv4, interface * ipv6"
)
_SERVICES = "system, service"

_LEAD_IN = re.compile(r"(?:(?:sudo(?: -[EHi])?|do|then|else|time|if|elif|while|until|!|[{(]) )*+")
_NCLU = re.compile(r"net (?:add|del|commit|abort|pending|rollback)\b")
_VTYSH = re.compile(r"vtysh(?!(?: -c ['\"]?sh(?:(?! -).)*)+$)|.*\| *(?:sudo )?vtysh")
_FRR = re.compile(
    r"(?:no )?(?:router (?:bgp|ospf)|neighbor \S+ \S|ip(?:v6)? (?:route|prefix-list) [\d\w:./-]+ \S"
    r"|route-map \S+ (?:permit|deny)|address-family (?:ipv[46]|l2vpn)|redistribute \w|bgp [a-z-]+ )"
)
_WRITES = r"(?:.*(?:>|\btee (?:-a )?|\bsed -i.* )|(?:cp|mv|rm|ln|install) (?:.* )?) ?['\"]?/etc/"
# The first that fits says under which keys the line's settings would be.
_SCOPES = {
    r"net (?:add|del) (?:hostname|time|dns|syslog|snmp-server|dhcp)\b": _SERVICES,
    r"net (?:add|del) (?:roce|.* storage-optimized)\b": "qos, interface * qos",
    r"net (?:add|del) bgp bestpath ": f"{_BGP} path-selection",
    r"net (?:add|del) bgp neighbor ": f"{_BGP} neighbor, {_BGP} peer-group",
    r"net (?:add|del) bgp (?:ipv[46] unicast )?(?:network|redistribute|aggregate-address) ": (
        f"{_BGP} address-family"
    ),
    r"net (?:add|del) bgp (?:.* )?evpn\b": _ROUTING,
    r"net (?:add|del) (?:bgp|routing)\b": "vrf, router",
    r"net (?:add|del) (?:ospf6?|pim|msdp)\b": "vrf, router, interface * router",
    r"net (?:add|del) acl\b": "acl",
    r"net (?:add|del) loopback\b": "interface lo, nve",
    r"net (?:add|del) (?:interface|bond|vlan|bridge|clag|vxlan|vrf)\b": (
        "interface, bridge, mlag, nve, vrf"
    ),
    r"net (?:add|del) ": _ANYTHING,
    r"vtysh(?: -c ['\"]?sh(?:(?! -).)*)+$": None,
    r"vtysh (?!.*\bint\w* )(?:.* )?-c ": _ROUTING,
    f"{_VTYSH.pattern}|{_WRITES}frr/": f"{_ROUTING}, {_OF_PORTS}",
    r"ip (?:-\w+ )*(?:route|rule) (?:add|del|delete|replace|change|flush)\b": "vrf",
    _FRR.pattern: _ROUTING,
    r"(?:ip|bridge) .*\b(?:add|del|delete|set|replace|change|flush)\b": "interface, bridge",
    f"{_WRITES}(?:cumulus/datapath|mlx)/": "qos, interface * qos, router adaptive-routing, system",
    f"{_WRITES}cumulus/ports": "interface * link",
    f"{_WRITES}cumulus/acl/": "acl, interface * acl, system control-plane",
    f"{_WRITES}(?:network|nvue|cumulus|sysctl)": _ANYTHING,
    _WRITES: _SERVICES,
    r"(?:nv|cl) (?!show|action|config (?!patch|replace)|list-commands|help|-)": _ANYTHING,
    r"nv(?:un)?set |if(?:up|down|reload)\b|interface \S*\d$|iface \S|curl .*nvue_v1": _ANYTHING,
    # What runs other commands.
    r"(?:source|\.|bash|sh|eval|exec|xargs|python3?|ansible-playbook) |\.{0,2}/\S|\"?[$`][^\s`]"
    r"|.*\| *(?:sudo )?(?:ba)?sh\b": _ANYTHING,
}
_PATTERNS = [(re.compile(pattern), scopes) for pattern, scopes in _SCOPES.items()]
_LONGEST = 1000


def configured_by(words: Words) -> list[Words]:
    """The start of each path that it may set. Prose, output and the like have none."""
    starts = [n + 1 for n, word in enumerate(words[:-1]) if word in ("set", "unset")]
    line = _command(words)
    if not line.startswith(("net ", "ip ")) and (
        own := [words[start:] for start in starts[:_LONGEST] if _is_root(words[start])]
    ):
        return own
    scopes = next((scopes for pattern, scopes in _PATTERNS if pattern.match(line)), None)
    return [] if scopes is None else [scope.split() for scope in scopes.split(",")]


def complaint_about(words: Words) -> tuple[str, str]:
    """The problem and the hint."""
    line = _command(words)
    if _NCLU.match(line):
        return "This is an NCLU command, which is not to be mixed with NVUE's", "use `nv set`"
    if _VTYSH.match(line) or (_FRR.match(line) and not line.startswith("ip route add")):
        hint = "use `nv set` or an `frr.conf` snippet, since an apply rewrites that file"
        return "This is a vtysh command, which is not to be mixed with NVUE's", hint
    return "This is no `nv set` command", "write it in full, or remove it"


def _command(words: Words) -> str:
    return _LEAD_IN.sub("", " ".join(words)[:_LONGEST], count=1)


def _is_root(word: str) -> bool:
    return any(schema_of(minor).child(word) for minor in (MINORS[0], MINORS[-1]))
