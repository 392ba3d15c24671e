"""Reads what `ibnetdiscover` prints: its records, its `-p` form, and ibsim's variant of the first.

A host chooses its own node description, quotes and all, so no other field is found by way of one.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

NodeKind = Literal["switch", "adapter", "router"]

_KINDS: dict[str, NodeKind] = {
    **dict.fromkeys(("Switch", "SW"), "switch"),
    **dict.fromkeys(("Ca", "Hca", "CA"), "adapter"),
    **dict.fromkeys(("Rt", "RT"), "router"),
}
_LANE_SPEEDS = {  # In Mb/s.
    "SDR": 2500,
    "DDR": 5000,
    "QDR": 10_000,
    "FDR10": 10_000,
    "FDR": 14_000,
    "EDR": 25_000,
    "HDR": 50_000,
    "NDR": 100_000,
    "XDR": 200_000,
}
_LONGEST_LINE = 1000
_HEAD_LENGTH = 20_000  # Characters. Warnings and a shell's prompt may come before the first node.

_HEX = "[0-9a-fA-F]{1,16}"
_NODE_GUID = re.compile(rf"(?:switch|ca|rt)guid=0x({_HEX})\b.*")
_MODEL = re.compile(rf"devid=0x({_HEX})")
_NODE = re.compile(r'(Switch|Ca|Hca|Rt)\s+([0-9]{1,3})\s+"([^"]+)"\s*(?:#[^"]*(?:"(.*)"[^"]*)?)?')
_PORT = rf"\[([0-9]{{1,3}})\](?:\[ext [0-9]+\])?\s*(?:\(({_HEX})\))?\s*"
_LINK = re.compile(rf'{_PORT}"([^"]+)"\s*{_PORT}(#.*)?')
_LINK_SPEED = re.compile(r"\b([0-9]{1,2})x([A-Z]DR(?:10)?)\b")
_ROW_END = rf"(SW|CA|RT)\s+[0-9]+\s+([0-9]{{1,3}})\s+0x({_HEX})"
_ROW = re.compile(
    rf"{_ROW_END}\s+(\S+)\s+(\S+)\s+(?:-\s+{_ROW_END}\s+\(\s*'(.*' - '.*)'\s*\)|'(.*)')"
)
# The start of a line that says something about the cabling, whether or not the rest is whole.
_RECORD = re.compile(r"(Switch|Ca|Hca|Rt|SW|CA|RT)\s+[0-9]|\[[0-9]+\](?!\+)|(switch|ca|rt)guid=")


class LinkMode(NamedTuple):
    """The width and speed at which a link has come up."""

    lanes: int
    rate: str

    @staticmethod
    def of(lanes: str, rate: str) -> "LinkMode | None":
        is_known = lanes in ("1", "2", "4", "8", "12") and rate in _LANE_SPEEDS
        return LinkMode(int(lanes), rate) if is_known else None

    @property
    def lane_speed(self) -> int:
        return _LANE_SPEEDS[self.rate]

    @property
    def speed(self) -> int:
        return self.lanes * self.lane_speed

    def __str__(self) -> str:
        return f"{self.lanes}x {self.rate}"


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class DumpNode:
    kind: NodeKind
    guid: int | None  # The `-p` form has none for adapters, and a simulator's file may have none.
    description: str
    line: int
    port_count: int = 0  # 0 if the dump does not say.
    model: int | None = None  # Its PCI device id.

    @property
    def is_aggregation_node(self) -> bool:
        """Whether it is described as a switch's SHARP engine, which shows as an adapter."""
        return self.kind == "adapter" and self.description.endswith("Aggregation Node")


@dataclass(slots=True, eq=False, repr=False)
class DumpPort:
    node: DumpNode
    number: int
    guid: int | None  # What partitions name. A switch's external ports have none.
    line: int
    mode: LinkMode | None = None  # Of its link.


class DumpLink(NamedTuple):
    a: DumpPort
    b: DumpPort
    speed: int | None  # In Mb/s. None if the dump does not say.
    line: int


class DumpProblem(NamedTuple):
    line: int
    message: str


@dataclass(slots=True)
class Dump:
    """Each node, port and link once, in the order of the file."""

    nodes: list[DumpNode] = field(default_factory=list)
    ports: list[DumpPort] = field(default_factory=list)
    links: list[DumpLink] = field(default_factory=list)
    problems: list[DumpProblem] = field(default_factory=list)  # With any, the rest may be partial.
    is_excerpt: bool = False

    @property
    def is_whole(self) -> bool:
        return not self.problems and not self.is_excerpt

    def both_ways(self) -> Iterator[tuple[DumpPort, DumpPort, DumpLink]]:
        """Each link twice, with its near port and its far port."""
        for link in self.links:
            yield link.a, link.b, link
            yield link.b, link.a, link


def is_dump(text: str) -> bool:
    lines = (line.strip()[:_LONGEST_LINE] for line in text[:_HEAD_LENGTH].split("\n"))
    return any(_NODE.fullmatch(line) or _ROW.fullmatch(line) for line in lines)


def parse_dump(text: str) -> Dump:
    """Never fails. Lines that are no part of a dump, such as the tool's warnings, are ignored."""
    reader = _Reader()
    for number, line in enumerate(text.split("\n"), 1):
        reader.read(line.strip(), number)
    return reader.finish()


class _End(NamedTuple):
    """One end of a link, whose node may come later in the file."""

    node: str
    port: int
    guid: int | None


class _Reader:
    def __init__(self) -> None:
        self._problems: list[DumpProblem] = []
        self._nodes: dict[str, DumpNode] = {}
        self._ports: dict[tuple[str, int], DumpPort] = {}
        self._listed_links: list[tuple[_End, _End, LinkMode | None, int]] = []
        self._record: str | None = None
        self._next_guid: int | None = None
        self._next_model: int | None = None

    def read(self, line: str, number: int) -> None:
        if not _RECORD.match(line):
            if found := _MODEL.fullmatch(line):
                self._next_model = _guid(found[1])
            return
        if len(line) > _LONGEST_LINE:
            self._note(number, "this line is too long to be ibnetdiscover's")
        elif found := _LINK.fullmatch(line):
            self._read_link(found, number)
        elif found := _NODE_GUID.fullmatch(line):
            self._next_guid = _guid(found[1])
        elif found := _NODE.fullmatch(line):
            self._read_node(found, number)
        elif found := _ROW.fullmatch(line):
            self._read_row(found, number)
        else:
            self._note(number, "this line is cut short or garbled")

    def _note(self, number: int, message: str) -> None:
        self._problems.append(DumpProblem(number, message))

    def _read_node(self, found: re.Match[str], number: int) -> None:
        kind, port_count, name, description = found.groups()
        guid_in_name = re.fullmatch(rf"[SHR]-({_HEX})", name)
        guid = self._next_guid or _guid(guid_in_name[1] if guid_in_name else None)
        description = _tidy(name if description is None else description)
        node = DumpNode(_KINDS[kind], guid, description, number, int(port_count), self._next_model)
        if (first := self._nodes.setdefault(name, node)) is not node:
            self._note(number, f"this node is already on line {first.line}")
        self._record, self._next_guid, self._next_model = name, None, None

    def _read_link(self, found: re.Match[str], number: int) -> None:
        port, guid, peer, peer_port, peer_guid, comment = found.groups()
        if self._record is None:
            self._note(number, "this port belongs to no node")
            return
        mode = _LINK_SPEED.search((comment or "").rpartition('"')[2])
        near = _End(self._record, int(port), _guid(guid))
        far = _End(peer, int(peer_port), _guid(peer_guid))
        self._port(near, number)
        self._listed_links.append((near, far, mode and LinkMode.of(*mode.groups()), number))

    def _read_row(self, found: re.Match[str], number: int) -> None:
        kind, port, guid, width, rate, peer_kind, peer_port, peer_guid, both, lone = found.groups()
        if both is None:
            self._row_end(kind, port, guid, lone, number)
            return
        # Split at the switch's side, so that a host's description cannot spill into it.
        own, _, other = both.partition("' - '") if kind == "SW" else both.rpartition("' - '")
        near = self._row_end(kind, port, guid, own, number)
        far = self._row_end(peer_kind, peer_port, peer_guid, other, number)
        self._listed_links.append((near, far, LinkMode.of(width.removesuffix("x"), rate), number))

    def _row_end(self, kind: str, port: str, guid: str, description: str, number: int) -> _End:
        name, is_switch = f"{kind} {int(guid, 16)}", kind == "SW"
        node_guid, port_guid = (_guid(guid), None) if is_switch else (None, _guid(guid))
        self._nodes.setdefault(name, DumpNode(_KINDS[kind], node_guid, _tidy(description), number))
        end = _End(name, int(port), port_guid)
        self._port(end, number)
        return end

    def _port(self, end: _End, number: int) -> DumpPort:
        if (key := (end.node, end.port)) not in self._ports:
            self._ports[key] = DumpPort(self._nodes[end.node], end.port, end.guid, number)
        port = self._ports[key]
        if end.guid and port.guid not in (None, end.guid):
            self._note(number, f"line {port.line} gives this port another GUID")
        port.guid = port.guid or end.guid
        return port

    def finish(self) -> Dump:
        links: dict[frozenset[DumpPort], DumpLink] = {}
        for near, far, mode, number in self._listed_links:
            if far.node in self._nodes:
                a, b = self._port(near, number), self._port(far, number)
                if (key := frozenset((a, b))) not in links:
                    links[key] = DumpLink(a, b, mode.speed if mode else None, number)
                    a.mode = b.mode = mode
            else:
                self._note(number, "this link leads to a node that the file does not have")
        nodes, ports = list(self._nodes.values()), list(self._ports.values())
        return Dump(nodes, ports, list(links.values()), sorted(self._problems))


def _guid(digits: str | None) -> int | None:
    return int(digits or "0", 16) or None


def _tidy(description: str) -> str:
    return " ".join(description.split())
