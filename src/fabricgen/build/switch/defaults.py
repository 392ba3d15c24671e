"""`write_defaults: false`: leaves out the settings that only repeat what a switch does anyway."""

import re

from fabricgen.nvue.tree import Path, Tree, get, without
from fabricgen.nvue.views.routing import DEFAULT_MULTIPATHS

_BGP = "vrf default router bgp"
# By the entry that holds them, which stays even if it is left empty. Its keys are patterns.
_DEFAULTS: dict[str, dict[str, object]] = {
    r"interface swp\w+|peerlink": {"link mtu": 9216},
    "interface .*": {
        "bond mode": "lacp",
        "bond lacp-rate": "fast",
        "evpn multihoming segment df-preference": 32767,
    },
    "nve vxlan": {"arp-nd-suppress": "enabled"},
    _BGP: {
        "address-family ipv4-unicast multipaths ebgp": DEFAULT_MULTIPATHS,
        "address-family ipv4-unicast multipaths ibgp": DEFAULT_MULTIPATHS,
    },
    f"{_BGP} peer-group .*": {"address-family ipv4-unicast state": "enabled"},
    "system aaa ldap server .*": {"priority": 1},
    "system syslog server .*": {"port": 514, "protocol": "udp"},
}


def without_defaults(tree: Tree) -> Tree:
    for holder, defaults in _DEFAULTS.items():
        tree = _pruned(tree, tuple(holder.split()), defaults)
    return tree


def _pruned(tree: Tree, holder: Path, defaults: dict[str, object]) -> Tree:
    if holder:
        return {
            key: _pruned(below, holder[1:], defaults) if re.fullmatch(holder[0], key) else below
            for key, below in tree.items()
        }
    for setting, default in defaults.items():
        if get(tree, *setting.split()) == default:
            tree = without(tree, tuple(setting.split()))
    return tree
