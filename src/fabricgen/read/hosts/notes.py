"""What one file says about a host, before it is known which host, or which names are one NIC."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import IntEnum, auto
from ipaddress import ip_interface
from typing import Any, Literal, NamedTuple

from fabricgen.findings import Fix
from fabricgen.findings.positions import Position
from fabricgen.host.effective import listed_devices
from fabricgen.read.hosts.masking import masked, masked_command, own_value
from fabricgen.read.source import SiteReading, Source
from fabricgen.values.addresses import Prefix

NameKind = Literal["netdev", "rdma", "pci", "host"]

SYSCTL_KEY = r"net[./]ipv4[./]conf[./](\S+)[./](arp_ignore|arp_announce|rp_filter)"

_PCI = re.compile(r"(?:([0-9a-f]{4}):)?([0-9a-f]{2}:[0-9a-f]{2}\.[0-7])", re.IGNORECASE)
_NUMBER = re.compile(r"-?[0-9]{1,18}|0[xX][0-9a-fA-F]{1,16}")


class HostFileKind(IntEnum):
    """The kind of a file. Where two files give one setting, the later kind wins."""

    CONFIG = auto()
    UNIT = auto()
    SCRIPT = auto()
    OUTPUT = auto()


class DeviceName(NamedTuple):
    kind: NameKind
    name: str = ""  # Empty: only the running host knows it.
    clues: tuple[str, ...] = ()  # The words that an unknown name was worked out from.
    loop: int = 0  # The loop that an unknown name is an item of.


HOST = DeviceName("host")


class HostFact(NamedTuple):
    device: DeviceName
    key: str  # A word, or a family and a name, as in `firmware LINK_TYPE_P1`.
    value: Any  # None: it is set to something that is not known.
    position: Position
    branches: tuple[int, ...] = ()  # The conditions of a script that it depends on.


Variables = dict[str, HostFact]  # By name.


def variable(name: str, value: str | None, position: Position) -> HostFact:
    return HostFact(HOST, f"env {name}", value and own_value(value), position)


class Launch(NamedTuple):
    """The variables that a file gives to one program."""

    variables: Variables
    in_container: bool = False  # It sees neither the host's variables nor its nccl.conf.
    is_partial: bool = False  # The program may be given others.
    on_one_host: bool = False


@dataclass(eq=False)
class Notes:
    source: Source
    kind: HostFileKind
    reading: SiteReading
    host: str = ""  # The name in a pasted shell prompt, if there is one.
    facts: list[HostFact] = field(default_factory=list)
    aliases: list[tuple[DeviceName, DeviceName]] = field(default_factory=list)  # Of one NIC each.
    starts: str = ""  # The lines that can start another script or unit.
    runs_at_boot: bool = False
    launches: list[Launch] = field(default_factory=list)
    installs_variables: bool = False  # It writes them to a file such as /etc/nccl.conf.
    has_commands: bool = False  # Or variables, which may be any program's.

    def add(self, device: DeviceName, key: str, value: object, position: Position) -> None:
        self.facts.append(HostFact(device, key, value, position))

    def at(self, line: int, column: int = 1, width: int = 0) -> Position:
        return self._masked(self.source.at(line, column, width))

    def at_offset(self, offset: int, width: int = 0) -> Position:
        return self._masked(self.source.at_offset(offset, width))

    def _masked(self, at: Position) -> Position:
        if not (self.has_commands and at.text):
            return masked(at)
        return replace(at, text=masked_command(self.source.lines[at.line - 1], at.column, at.width))

    def refuse(self, message: str, hint: str, position: Position, fix: Fix | None = None) -> None:
        self.reading.report.error("host-invalid-setting", message, hint, position, fix)

    def skip_line(self, reason: str, hint: str, position: Position) -> None:
        message = f"This line was not checked: {reason}."
        self.reading.report.info("host-line-not-followed", message, hint, position)
        self.reading.skip(f"{position.file}:{position.line}", reason)


def nccl_devices(facts: Iterable[HostFact]) -> list[str]:
    """The RDMA devices that any of these facts lists in NCCL_IB_HCA."""
    lists = (fact.value for fact in facts if fact.key == "env NCCL_IB_HCA" and fact.value)
    return [name for text in lists for name in listed_devices(text)]


def pci_or_rdma(name: str) -> DeviceName:
    """A device as the firmware tools name it: by PCI address, RDMA name or file in /dev/mst."""
    if found := _PCI.fullmatch(name):
        return DeviceName("pci", f"{found[1] or '0000'}:{found[2]}".lower())
    return DeviceName("pci" if "pci" in name else "rdma", name)


def number_in(text: object) -> int | None:
    found = _NUMBER.fullmatch(str(text).strip())
    return int(found[0], 16 if "x" in found[0].lower() else 10) if found else None


def prefix_in(text: object) -> Prefix | None:
    try:
        interface = ip_interface(str(text))
    except ValueError:
        return None
    is_usable = interface.version == 4 or int(interface.ip) >> 32
    return Prefix(int(interface.ip), interface.network.prefixlen) if is_usable else None
