"""Whether an ACL's rule matches packets: all of them, none, or (None) perhaps some."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from fabricgen.nvue.tree import Tree, subtree
from fabricgen.values.addresses import Prefix
from fabricgen.values.datagrams import VXLAN_PORT, Datagram, Stage

PROTOCOLS = {
    "icmp": 1, "igmp": 2, "tcp": 6, "udp": 17, "icmpv6": 58, "ospf": 89, "pim": 103, "vrrp": 112,
}  # fmt: skip
_PORTS = {
    "bfd": 3784, "bfd-echo": 3785, "bfd-multihop": 4784, "bgp": 179, "bootpc": 68, "bootps": 67,
    "clag": 5342, "dhcp-client": 68, "dhcp-server": 67, "domain": 53, "ftp": 21, "http": 80,
    "https": 443, "imap2": 143, "ldap": 389, "ldaps": 636, "msdp": 639, "ntp": 123, "pop3": 110,
    "smtp": 25, "snmp": 161, "snmp-trap": 162, "ssh": 22, "telnet": 23, "tftp": 69,
}  # fmt: skip
ICMPV6_TYPES = {
    "router-solicitation": 133,
    "router-advertisement": 134,
    "neighbor-solicitation": 135,
    "neighbor-advertisement": 136,
}
_DSCPS = {
    "be": 0,
    "ef": 46,
    **{f"cs{rank}": 8 * rank for rank in range(1, 8)},
    **{f"af{rank}{drop}": 8 * rank + 2 * drop for rank in range(1, 5) for drop in range(1, 4)},
}
_ICMP_TYPES = {
    "echo-reply": 0,
    "dest-unreachable": 3,
    "port-unreachable": 3,
    "echo-request": 8,
    "time-exceeded": 11,
}
# ICMP that starts an exchange is a ping, and its answer the reply. By IP version and stage.
_PING = {(4, "new"): 8, (4, "established"): 0, (6, "new"): 128, (6, "established"): 129}
_TCP_FLAGS = frozenset({"syn", "ack", "fin", "rst", "psh", "urg"})
# The segments that a connection needs at each stage.
_SEGMENTS = {
    "new": [{"syn"}],
    "established": [{"ack"}, {"syn", "ack"}, {"psh", "ack"}, {"fin", "ack"}],
}
_PORT_RANGE = re.compile(r"([0-9]{1,5})(?::([0-9]{1,5}))?")
_NOT_IP = ("arp", "bpdu", "cdp", "cisco-pvst", "lacp", "lldp")
_NOT_PLAIN = ("fragment", "extension-header", "routing-header")


def only(number: int | None) -> range | None:
    return None if number is None else range(number, number + 1)


def span(prefix: Prefix | None) -> range | None:
    return range(prefix.first, prefix.last + 1) if prefix and prefix.length else None


class Headers(NamedTuple):
    """Packets of one IP version, with the values that each field can have. None is any."""

    version: int
    source: range | None = None
    destination: range | None = None
    protocol: range | None = None
    port: range | None = None
    source_port: range | None = None
    dscp: range | None = None
    icmp_type: range | None = None
    stage: Stage | None = None  # How far their connection has come.

    @classmethod
    def of(cls, packet: Datagram) -> Iterator["Headers"]:
        versions = [end.version for end in (packet.source, packet.destination) if end]
        for version in [max(versions)] if versions else [4, 6]:
            name = "icmpv6" if (packet.protocol, version) == ("icmp", 6) else packet.protocol
            numbers = PROTOCOLS.get(name or ""), packet.port, packet.source_port, packet.dscp
            protocol, port, source_port, dscp = map(only, numbers)
            ends = span(packet.source), span(packet.destination)
            kind = (
                only(_PING.get((version, packet.stage or "")))
                if packet.protocol == "icmp"
                else None
            )
            yield cls(version, *ends, protocol, port, source_port, dscp, kind, packet.stage)

    @property
    def may_be_tunnel(self) -> bool:
        is_udp = self.protocol is None or PROTOCOLS["udp"] in self.protocol
        return is_udp and (self.port is None or VXLAN_PORT in self.port)


class Criteria(NamedTuple):
    """A rule's `match`."""

    fields: tuple[tuple[str, tuple[range, ...]], ...] = ()  # The values of fields of Headers.
    stages: frozenset[str] = frozenset()
    needs_tunnel: bool = False
    is_whole: bool = True  # False: it also asks for something that is not modelled.
    flags: tuple[frozenset[str], frozenset[str]] | None = None  # TCP's: the mask, and those set.

    def match(self, headers: Headers) -> bool | None:
        answers = [_within(getattr(headers, name), wanted) for name, wanted in self.fields]
        if self.stages:
            answers.append(headers.stage and headers.stage in self.stages)
        if self.flags:
            mask, wanted = self.flags
            found = {each & mask == wanted for each in _SEGMENTS.get(headers.stage or "", ())}
            answers.append(found.pop() if len(found) == 1 else None)
        if False in answers or (self.needs_tunnel and not headers.may_be_tunnel):
            return False
        return True if self.is_whole and None not in answers else None


def _within(values: range | None, wanted: tuple[range, ...]) -> bool | None:
    if values is None:
        return None if wanted else False
    if any(each.start <= values.start and values.stop <= each.stop for each in wanted):
        return True
    overlaps = any(each.start < values.stop and values.start < each.stop for each in wanted)
    return None if overlaps else False


def _flags(names: Tree) -> frozenset[str]:
    return _TCP_FLAGS if "all" in names else _TCP_FLAGS.intersection(names)


def dscp_of(value: Any) -> int | None:
    return value if isinstance(value, int) else _DSCPS.get(value)


def criteria_of(match: Tree, version: int) -> Criteria:
    """What a rule asks of the packets of one IP version."""
    reader = _CriteriaReader(version)
    reader.read_ip(subtree(match, "ip"))
    reader.read_mac(subtree(match, "mac"))
    return Criteria(
        tuple(reader.fields),
        frozenset(reader.stages),
        needs_tunnel="inner-ip" in match,
        is_whole=reader.is_whole and match.keys() <= {"ip", "mac"},
        flags=reader.flags,
    )


class _CriteriaReader:
    def __init__(self, version: int) -> None:
        self._version = version
        self.fields: list[tuple[str, tuple[range, ...]]] = []
        self.stages: set[str] = set()
        self.is_whole = True
        self.flags: tuple[frozenset[str], frozenset[str]] | None = None

    def _ask(self, field: str, number: int | None) -> None:
        if values := only(number):
            self.fields.append((field, (values,)))
        else:
            self.is_whole = False

    def _never(self) -> None:
        self.fields.append(("protocol", ()))

    def read_ip(self, ip: Tree) -> None:
        for key, value in ip.items():
            if value == "ANY" or (key, value) == ("protocol", 0):
                continue
            if key in ("source-ip", "dest-ip"):
                self._read_address("source" if key == "source-ip" else "destination", str(value))
            elif key == "protocol":
                self._ask("protocol", value if isinstance(value, int) else PROTOCOLS.get(value))
            elif key == "dscp":
                self._ask("dscp", dscp_of(value))
            elif key in ("tcp", "udp"):
                self._read_transport(key, subtree(ip, key))
            elif key == "icmpv6-type":
                self._ask("protocol", PROTOCOLS["icmpv6"])
                number = value if isinstance(value, int) else ICMPV6_TYPES.get(value)
                self._ask("icmp_type", number)
            elif key == "icmp-type":
                self._ask("protocol", PROTOCOLS["icmp"])
                self._ask("icmp_type", value if isinstance(value, int) else _ICMP_TYPES.get(value))
                self.is_whole &= value != "port-unreachable"  # It asks for a code too.
            elif key == "connection-state":
                self.stages.update(subtree(ip, key))
            elif key in _NOT_PLAIN:
                self._never()
            else:
                self.is_whole = False

    def _read_address(self, field: str, text: str) -> None:
        if (":" in text) != (self._version == 6):
            self._never()
            return
        try:
            address, length = Prefix.parse(text)
        except (OSError, ValueError):  # Such as a mask in place of a length.
            self.is_whole = False
            return
        # Prefix would take `::/0` and `::1` for IPv4.
        size = 1 << ((128 if self._version == 6 else 32) - length)
        if length:
            self.fields.append((field, (range(address & -size, (address & -size) + size),)))

    def _read_transport(self, protocol: str, settings: Tree) -> None:
        if settings:
            self._ask("protocol", PROTOCOLS[protocol])
        for key in settings:
            if key in ("dest-port", "source-port"):
                names = subtree(settings, key)
                self._read_ports("port" if key == "dest-port" else "source_port", names)
            elif key == "state":
                self.stages.add("established")
            elif key in ("flags", "mask") and all(subtree(settings, k) for k in ("flags", "mask")):
                mask, wanted = (_flags(subtree(settings, each)) for each in ("mask", "flags"))
                self.flags = mask, wanted
            else:
                self.is_whole = False

    def _read_ports(self, field: str, names: Tree) -> None:
        if not names or "ANY" in names:
            return
        found = [_PORT_RANGE.fullmatch(str(_PORTS.get(name, name))) for name in names]
        ranges = [range(int(each[1]), int(each[2] or each[1]) + 1) for each in found if each]
        if len(ranges) == len(found):
            self.fields.append((field, tuple(ranges)))
        else:
            self.is_whole = False

    def read_mac(self, mac: Tree) -> None:
        for value in mac.values():
            if value in (*_NOT_IP, "ipv4" if self._version == 6 else "ipv6"):
                self._never()
            elif value not in ("ANY", f"ipv{self._version}"):
                self.is_whole = False
