"""Configs in syntaxes that lint does not read."""

import re

from fabricgen.read.source import Source

_SNIFFED = 100_000
_FRR, _PORTS = "an FRR config", "a Cumulus Linux `ports.conf`"
_DATAPATH = "a file of Cumulus Linux's datapath settings"

# The first that fits names the file, so each comes before those whose lines it may also have.
_OF_SWITCHES = {
    "a list of NCLU commands": r"^(?:\S{3,80}[$#] )?[ \t]*(?:sudo )?net (?:add|del) [a-z]",
    "an Onyx config": r"^## (?:Running|Active saved) database |^## Generated at .*\n## Hostname:",
    "an Arista EOS config": r"^! (?:device: .*EOS|Command: show run|boot system .*\.swi)"
    r"|^(?:transceiver qsfp default-mode|service routing protocols model) ",
    "a Cisco NX-OS config": r"^!Command: show run|^feature (?:bgp|lacp|lldp|ospf|nv overlay)$",
    "a Dell OS10 config": r"^! Version 10\.|^interface breakout \d",
    "a Junos config": r"^set (?:interfaces (?:[gx]e|et|ae|lo0|irb)\b|system host-name |protocols )"
    r"|^(?:system|interfaces|protocols) \{$",
    "an SR Linux config": r"^set / (?:interface|network-instance|system) ",
    "a SONiC config": r'^[ \t]*"(?:DEVICE_METADATA|BGP_NEIGHBOR|PORT_QOS_MAP)"\s*:\s*\{',
    "an ifupdown2 `interfaces` file": r"^[ \t]*iface [\w.:-]+(?: inet6? \w+)?[ \t]*(?:#.*)?$",
    _FRR: r"^frr (?:version|defaults) |^service integrated-vtysh-config",
    "FRR's list of daemons": r"^(?:bgpd|zebra|ospfd)=(?:yes|no)\b",
    "another vendor's switch config": r"^interface (?i:(?:\w*ethernet|\w*gig?e|port-channel) ?\d)",
    "a router config in FRR's syntax": r"^router (?:bgp \d|ospf6?\b)|^interface (?:swp\d+|lo)$",
}
_OTHERS = {
    _PORTS: r"^\d+ *= *(?:\d+x(?:\d+G)?|\d+G|disabled)[ \t]*$",
    _DATAPATH: r"^(?:traffic|pfc|link_pause|default_ecn_red_conf"
    r"|egress_sched|ingress_service_pool|adaptive_routing)\.[\w.\[\]]+ *=",
    "a file of iptables rules": r"^\[(?:ip6?|eb)tables\]$|^\*filter$",
    "a DHCP server's config": r"^[ \t]*subnet [\d.]+ netmask [\d.]+ *\{",
    "an ifcfg file": r"^(?:BOOTPROTO|ONBOOT)=",
    "a Slurm config": r"^(?i:SlurmctldHost|ClusterName|PartitionName|NodeName|SwitchName)=",
    "an Ansible inventory": r"^\[[\w-]+:(?:children|vars)\]$|\bansible_host[=:]",
}
_PATTERNS = {
    kind: re.compile(pattern, re.MULTILINE) for kind, pattern in (_OF_SWITCHES | _OTHERS).items()
}
_BY_NAME = {
    "frr.conf": _FRR,
    "ports.conf": _PORTS,
    "switchd.conf": _DATAPATH,
    "traffic.conf": _DATAPATH,
    "qos_features.conf": _DATAPATH,
}


def config_kind(source: Source) -> str | None:
    text = source.text[:_SNIFFED]
    named = _BY_NAME.get(source.path.name) if "Listen " not in text else None  # Apache has one too.
    return named or next((kind for kind, own in _PATTERNS.items() if own.search(text)), None)


def is_switch_config(source: Source) -> bool:
    return config_kind(source) in _OF_SWITCHES
