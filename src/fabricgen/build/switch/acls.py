"""The ACLs of `allow` and `uses`. An interface gets one for each IP version, on the way in."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from zlib import crc32

from fabricgen.build.switch.draft import SwitchDraft
from fabricgen.findings import Mistake
from fabricgen.findings.positions import Origin
from fabricgen.nvue.tree import SharedTree, Tree, members, merged
from fabricgen.plan.model import Guard, Permit
from fabricgen.values.addresses import Prefix

_NUMBERS = {"permit": range(1, 50000), "deny": range(50000, 65535)}
_MOST_RULES = 12500  # Of IPv4, by the guide, for a whole switch from Spectrum-2 on.
# Destination unreachable, which IPv4's path MTU discovery needs; too big; and time exceeded.
_ICMP_ERRORS: dict[int, tuple[str | int, ...]] = {
    4: ("dest-unreachable", "time-exceeded"),
    6: (1, 2, 3),
}
_ECHO_REPLY: dict[int, tuple[str | int, ...]] = {4: ("echo-reply",), 6: (129,)}


def add_acls(draft: SwitchDraft) -> None:
    for interface, guards in draft.plan.guards.items():
        for version in sorted({guard.to.version for guard in guards}):
            name = f"from-{interface.replace('.', '_')}-ipv{version}"
            own = tuple(guard for guard in guards if guard.to.version == version)
            acl, denials = _acl(own, version)
            draft.add({"acl": {name: acl}})
            binding = {"acl": {name: members("inbound")}}
            draft.interfaces[interface] = merged(draft.interfaces[interface], binding)
            draft.origins.claim(Origin(own[0].position), "acl", name)  # A rule's outranks it.
            for number, guard in zip(denials, own, strict=True):
                draft.origins.claim(Origin(guard.position, 1), "acl", name, "rule", number)


@lru_cache(maxsize=1024)
def _acl(guards: tuple[Guard, ...], version: int) -> tuple[SharedTree, list[str]]:
    """With the number of each guard's last rule. No two guards' subnets overlap."""
    permits = [match for g in guards for p in g.permits for match in _matches(p, g.to)]
    if len(permits) + len(guards) > _MOST_RULES:
        message = f"one ACL would need over {_MOST_RULES:,} rules, which no switch holds"
        hint = "write ranges of ports, such as tcp/8000-8100"
        raise Mistake("intent-capacity", message, hint, guards[0].position)
    denials = _numbered("deny", ({"dest-ip": str(guard.to)} for guard in guards))
    rules = sorted((_numbered("permit", permits) | denials).items(), key=lambda r: int(r[0]))
    return SharedTree({"type": f"ipv{version}", "rule": dict(rules)}), list(denials)


def _numbered(action: str, matches: Iterable[Tree]) -> Tree:
    """A patch merges two rules of one number, so a rule's number comes from what it matches."""
    numbers = _NUMBERS[action]
    rules: Tree = {}
    for match in matches:
        start = crc32(repr(match).encode())
        candidates = (str(numbers[(start + step) % len(numbers)]) for step in range(len(numbers)))
        number = next(each for each in candidates if each not in rules)
        rules[number] = {"match": {"ip": match}, "action": members(action)}
    return rules


def _matches(permit: Permit, subnet: Prefix) -> Iterator[Tree]:
    ends = {"source-ip": permit.source, "dest-ip": permit.to or subnet}
    for kind in _kinds(permit, subnet.version):
        yield {**{key: str(end) for key, end in ends.items() if end}, **kind}


def _kinds(permit: Permit, version: int) -> list[Tree]:
    icmp = "icmp" if version == 4 else "icmpv6"
    match permit.protocol:
        case None:
            return [{}]
        case "fragment":  # Only the first fragment shows its ports.
            return [{"fragment": {}}]
        case "icmp" if not permit.is_answer:
            return [{"protocol": icmp}]
        case "icmp" | "echo-reply":
            types = (_ICMP_ERRORS if permit.is_answer else _ECHO_REPLY)[version]
            return [{"protocol": icmp, f"{icmp}-type": each} for each in types]
        case "tcp" if permit.is_answer:  # Only the segment that opens a connection has neither.
            flags = (members(flag) for flag in ("ack", "rst"))
            return [{"protocol": "tcp", "tcp": {"flags": each, "mask": each}} for each in flags]
    sides = {"source-port": permit.source_ports, "dest-port": permit.ports}
    ports = {key: members(_spelt(each)) for key, each in sides.items() if each}
    return [{"protocol": permit.protocol, permit.protocol: ports}]


def _spelt(ports: range) -> str:
    return str(ports[0]) if len(ports) == 1 else f"{ports[0]}:{ports[-1]}"
