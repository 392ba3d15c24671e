"""Saved or pasted output of mlnx_qos, mlxconfig, ibdev2netdev, ibstat and `ip -j link`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from fabricgen.findings.positions import Position
from fabricgen.read.hosts.links import LINKS, read_links
from fabricgen.read.hosts.notes import HOST, DeviceName, HostFileKind, Notes, number_in, pci_or_rdma
from fabricgen.read.hosts.port_listings import DEVICE_HEADING, PortListing
from fabricgen.read.source import SiteReading, Source

NETDEV = re.compile(
    r"(?<![a-zA-Z0-9])(?:eth_rail\d+|eth_r\d+_p\d+|(?:en|ib)[opsP]\d[0-9a-zA-Z]*"
    r"|(?:eth|ib|bond|rail|rdma)\d+)(?![a-zA-Z0-9])"
)

# What pdsh and clush put in front of each line.
_PREFIX = r"(?:(?P<host>[A-Za-z][\w.-]*\d[\w.-]*): )?"
_FIRMWARE_VALUE = r"(?:\S*\(\d+\)|0x[0-9a-fA-F]+|\d+)"
_DEVICE_ROW = (
    r"(?:(?P<pci>[0-9a-f:]+\.\d) )?(?P<rdma>\S+) .{0,200}?port (?P<port>\d{1,3}) "
    r".{0,12}?==> (?P<netdev>\S+) \("
)
_TYPICAL_LINE = re.compile(
    rf"^{_PREFIX}[ \t]*(?:Priority trust state: \w+|PFC configuration:|Configurations: .*Next Boot"
    rf"|{DEVICE_HEADING}"
    rf"|{_DEVICE_ROW}\w+\)|[* \t]*LINK_TYPE_P\d(?:[ \t]+{_FIRMWARE_VALUE})+)[ \t]*$",
    re.MULTILINE,
)
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_PREFIXED = re.compile(_PREFIX)
_PROMPT = re.compile(r"(?:\(\S+\) )?\[?[\w.-]+@([A-Za-z0-9][\w.-]*)[: ][^$#]{0,200}[$#]")
_QOS_COMMAND = re.compile(r"mlnx_qos\b.*\s(?:-i\s*|--interface[= ])([\w.-]+)")
_CONFIG_COMMAND = re.compile(r"m(?:lx|st)config\b.*\s(?:-d|--dev)[= ]\s*([\w/:.-]+)")
_FIRMWARE_ROW = re.compile(
    rf"[*\s]*(?:RO\s+)?([A-Z][A-Z0-9_]+(?:\[\d+\])?)((?:\s+{_FIRMWARE_VALUE}){{1,3}})"
)
_PROSE = (".md", ".rst", ".py", ".go", ".j2", ".html", ".yaml", ".yml", ".sh")


def is_output(source: Source) -> bool:
    if source.path.suffix in _PROSE or source.text.startswith("#!"):
        return False
    # The cheap test comes first, since this is asked of every file in the folder.
    words = ("trust state", "PFC conf", "Next Boot", "==>", "LINK_TYPE", '"ifindex"')
    of_ports = ("Port GUID", "default gid", "hca_id")
    if not any(word in source.text.replace("\xa0", " ") for word in (*words, *of_ports)):
        return False
    text = _as_printed(source).text
    has_links = '"ifindex"' in text and '"link_type"' in text and LINKS.search(text)
    return bool(has_links or _TYPICAL_LINE.search(text))


def _as_printed(source: Source) -> Source:
    """The text without the colour codes and no-break spaces that terminals and web pages add."""
    return replace(source, text=_COLOUR.sub("", source.text).replace("\xa0", " "))


def read_output(source: Source, reading: SiteReading) -> Iterator[Notes]:
    """One file may hold several commands, and several hosts."""
    source, sessions = _as_printed(source), dict[str, _Session]()
    host, offset, resume = "", 0, 0
    for number, line in enumerate(source.lines, 1):
        start, offset = offset, offset + len(line) + 1
        prefix = _PREFIXED.match(line)
        if prefix and prefix["host"] and not NETDEV.fullmatch(prefix["host"]):
            host, start, line = prefix["host"], start + prefix.end(), line[prefix.end() :]
        elif prompt := _PROMPT.match(line):
            host = prompt[1]
        if host not in sessions:
            sessions[host] = _Session(Notes(source, HostFileKind.OUTPUT, reading, host))
        if start >= resume and line.lstrip().startswith("[") and LINKS.match(source.text, start):
            resume = read_links(sessions[host].notes, start)
        elif start >= resume:
            sessions[host].read(line[:1000].strip(), number)
    found = [each.notes for each in sessions.values() if each.notes.facts]
    if not found:
        reading.skip(source.path, "it holds no setting that lint checks")
    yield from found


class _Session:
    def __init__(self, notes: Notes) -> None:
        self.notes = notes
        self._unnamed, self._ports = count(1), PortListing(notes)
        in_name = NETDEV.search(notes.source.path.name)
        self._announced = in_name[0] if in_name else ""  # The next block is about this netdev.
        self._netdev = DeviceName("netdev")
        self._is_in_block = False
        self._card = DeviceName("pci")
        self._model: tuple[str, Position] | None = None

    def read(self, line: str, number: int) -> None:
        column = self.notes.source.lines[number - 1].find(line) + 1
        if command := _QOS_COMMAND.search(line):
            self._announced, self._is_in_block = command[1], False
        elif command := _CONFIG_COMMAND.search(line):
            self._card = pci_or_rdma(command[1])
        elif row := re.match(_DEVICE_ROW, line):
            self._device_row(row, self.notes.at(number, column, len(line)))
        elif re.fullmatch(DEVICE_HEADING, line):
            self._ports.read(line, self.notes.at(number, column, len(line)))
        elif len(line) < 80 and (heading := NETDEV.search(line)):
            self._announced = heading[0]
        elif line:
            position = self.notes.at(number, column, len(line))
            self._qos_line(line, position)
            self._firmware_line(line, position)
            self._ports.read(line, position)

    def _device_row(self, row: re.Match[str], position: Position) -> None:
        rdma = DeviceName("rdma", row["rdma"])
        self._ports.read_netdev(row, position)
        self.notes.add(HOST, f"device {rdma.name}", True, position)
        self.notes.aliases.append((rdma, DeviceName("netdev", row["netdev"])))
        if row["pci"]:
            self.notes.aliases.append((rdma, pci_or_rdma(row["pci"])))

    def _qos_line(self, line: str, position: Position) -> None:
        def add(key: str, value: object) -> None:
            if not self._is_in_block:
                loop = 0 if self._announced else next(self._unnamed)
                self._netdev = DeviceName("netdev", self._announced, loop=loop)
            self._announced, self._is_in_block = "", key != "pfc"
            self.notes.add(self._netdev, key, value, position)

        if "lldpad service is running" in line:
            self.notes.add(HOST, "lldpad", True, position)
        elif found := re.fullmatch(r"DCBX mode: (OS|Firmware) controlled", line):
            add("dcbx", "os" if found[1] == "OS" else "fw")
        elif found := re.fullmatch(r"Priority trust state: (dscp|pcp)", line):
            add("trust", found[1])
        elif found := re.fullmatch(r"prio:([0-7]) dscp:([0-9,]+)", line):
            for dscp in filter(None, found[2].split(",")):
                add(f"dscp {int(dscp)}", int(found[1]))
        elif found := re.fullmatch(r"Cable len: ([0-9]+)", line):
            add("cable", int(found[1]))
        elif found := re.fullmatch(r"enabled:?((?:\s+[01]){8})", line):
            add("pfc", frozenset(p for p, bit in enumerate(found[1].split()) if bit == "1"))
        elif line.startswith("enabled"):
            self.notes.skip_line("it is not a row of eight 0s and 1s", "save it again", position)

    def _firmware_line(self, line: str, position: Position) -> None:
        if re.match(r"Device #\d", line):
            self._card = DeviceName("pci", loop=next(self._unnamed))
        elif found := re.fullmatch(r"Device type:\s+(\S+)", line):
            self._model = found[1], position
        elif found := re.fullmatch(r"(?:PCI d|D)evice:\s+(\S+)", line):
            self._card = pci_or_rdma(found[1])
        elif found := _FIRMWARE_ROW.fullmatch(line):
            values = [number_in(v.rstrip(")").rpartition("(")[2]) for v in found[2].split()]
            self.notes.add(self._card, f"firmware {found[1]}", values[-1], position)
            # With three columns the middle one is Current. With two, the first is Default.
            if len(values) == 3 and values[1] != values[2]:
                self.notes.add(self._card, f"running {found[1]}", values[1], position)
            if self._model:
                self.notes.add(self._card, "model", *self._model)
                self._model = None
