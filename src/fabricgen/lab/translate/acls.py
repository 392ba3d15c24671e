"""Inbound ACLs of routed interfaces, as `tc` filters. Like an ASIC's, they keep no state."""

from collections import Counter
from itertools import count, product

from fabricgen.lab.translate.draft import NodeDraft
from fabricgen.lab.translate.settings import TrackedTree

_ETHERTYPES = {"ipv4": "ip", "ipv6": "ipv6"}
_PROTOCOLS = ("tcp", "udp", "icmp", "icmpv6")
_ICMP_TYPES = {"echo-reply": 0, "dest-unreachable": 3, "echo-request": 8, "time-exceeded": 11}
_FLAGS = {"fin": 1, "syn": 2, "rst": 4, "psh": 8, "ack": 16, "urg": 32, "all": 63, "none": 0}
_PORTS = r"[0-9]+(:[0-9]+)?"


def add_acls(draft: NodeDraft) -> None:
    """Any other ACL stays unread, as do two of one type, whose order the guide does not give."""
    for name, interface in draft.interfaces.items():
        bindings = interface.at("acl")
        bound = [acl for acl in bindings.tree if bindings.is_bare(acl, "inbound")]
        types = {acl: draft.root.at("acl", acl).tree.get("type") for acl in bound}
        uses = Counter(types.values())
        known = [acl for acl, kind in types.items() if kind in _ETHERTYPES and uses[kind] == 1]
        if not known or "bridge" in interface.tree:
            continue
        draft.node.tc.append(f"qdisc add dev {name} clsact")
        order = count(1)
        for acl in known:
            bindings.at(acl, "inbound")
            ethertype = _ETHERTYPES[draft.root.value("acl", acl, "type")]
            rules = dict(draft.root.entries("acl", acl, "rule", matching="[0-9]+"))
            draft.node.tc += (
                f"filter add dev {name} ingress pref {next(order)} protocol {ethertype} {line}"
                for number in sorted(rules, key=int)
                for line in _filters(rules[number])
            )


def _filters(rule: TrackedTree) -> list[str]:
    actions = [action for action, _ in rule.entries("action", matching="permit|deny")]
    ip = rule.at("match", "ip")
    ends = {"src_ip": ip.value("source-ip"), "dst_ip": ip.value("dest-ip")}
    words = [f"{key} {value}" for key, value in ends.items() if value not in (None, "ANY")]
    if ip.is_bare("fragment"):
        ip.at("fragment")
        words.append("ip_flags frag/nofirstfrag")
    choices: list[list[str]] = []
    if protocol := ip.value("protocol", among=_PROTOCOLS):
        words.append(f"ip_proto {protocol}")
        if protocol in ("tcp", "udp"):
            choices = _transport(ip.at(protocol))
        elif (kind := ip.value(f"{protocol}-type", among=(*_ICMP_TYPES, *range(256)))) is not None:
            words.append(f"type {_ICMP_TYPES.get(kind, kind)}")
    verdict = "drop" if "deny" in actions else "pass"
    return [" ".join(["flower", *words, *each, "action", verdict]) for each in product(*choices)]


def _transport(settings: TrackedTree) -> list[list[str]]:
    """For each field that is matched, the values that it may have."""
    found = []
    for key, word in (("source-port", "src_port"), ("dest-port", "dst_port")):
        if ports := [port for port, _ in settings.entries(key, matching=_PORTS)]:
            found.append([f"{word} {port.replace(':', '-')}" for port in ports])
    if settings.tree.keys() >= {"flags", "mask"}:
        flags, mask = (_bits(settings, key) for key in ("flags", "mask"))
        found.append([f"tcp_flags {flags:#x}/{mask:#x}"])
    return found


def _bits(settings: TrackedTree, key: str) -> int:
    bits = 0
    for name, _ in settings.entries(key, matching="|".join(_FLAGS)):
        bits |= _FLAGS[name]
    return bits
