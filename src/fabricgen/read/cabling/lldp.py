"""What `lldpctl -f json0` or `-f json` prints, saved in a folder that is named after the device."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from fabricgen.findings import Invalid, Report
from fabricgen.findings.positions import Position
from fabricgen.read.source import Source, no_cable
from fabricgen.site.listed import ListedCable, ListedEnd

_START = re.compile(r'\s*\{\s*"lldp"\s*:')
_NETDEV = re.compile(r"[A-Za-z][\w.-]{0,14}")
_UNNAMED = ("", "localhost", "cumulus")


class Neighbor(NamedTuple):
    heard_on: str
    system: str  # Without its domain. Empty if it sent no name, or the one that it came with.
    port: str  # Empty if it sent nothing that could be a netdev's name.
    macs: tuple[str, ...]  # Its port's, then its chassis's, as far as it sent them.
    has_port_mac: bool
    position: Position


def recognises(source: Source) -> bool:
    return _START.match(source.text) is not None


def links(source: Source, report: Report) -> Iterator[ListedCable]:
    """The cables to a switch's front ports, but for those that have several neighbors."""
    try:
        heard = neighbors(source)
    except Invalid as invalid:
        no_cable(report, invalid.message, invalid.hint, source.at())
        return
    device = source.path.absolute().parent.name
    by_port: dict[str, dict[ListedEnd, Position]] = {}
    for each in (each for each in heard if each.system and each.port):
        by_port.setdefault(each.heard_on, {})[ListedEnd(each.system, each.port)] = each.position
    for port, peers in by_port.items():
        if port.startswith("swp") and len(peers) == 1:
            yield ListedCable(ListedEnd(device, port), *peers.popitem())


def neighbors(source: Source) -> list[Neighbor]:
    """Raises Invalid."""
    offset = 0

    def find(*strings: str) -> Position:
        """Finds the positions of the file's strings in order, since `json` keeps none."""
        nonlocal offset
        for string in strings:
            offset = max(source.text.find(f'"{string}"', offset), offset)
        return source.at_offset(offset + 1, len(strings[-1]))

    try:
        tables = _each(json.loads(source.text)["lldp"])
        return [
            _neighbor(name, entry, find)
            for table in tables
            for name, entry in _named(table.get("interface"), "chassis")
        ]
    except (ValueError, RecursionError, AttributeError, LookupError, TypeError):
        problem = "This is not the whole of what lldpctl prints as JSON"
        raise Invalid(problem, "save `lldpctl -f json0` again") from None


def _each(value: Any) -> list[Any]:
    """Where `json0` always has a list, `json` has one only for several items."""
    return value if isinstance(value, list) else [] if value is None else [value]


def _text(value: Any) -> str:
    first = next(iter(_each(value)), "")
    return str(first.get("value", "") if isinstance(first, dict) else first)


def _named(value: Any, field: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """`json` makes an item's name, if it has one, the key that its fields stand below."""
    for item in _each(value):
        yield from [(_text(item.get("name")), item)] if field in item else item.items()


def _neighbor(heard_on: str, entry: dict[str, Any], find: Callable[..., Position]) -> Neighbor:
    ((name, chassis),), (port,) = _named(entry["chassis"], "id"), _each(entry["port"])
    (port_id,), (chassis_id,) = _each(port["id"]), _each(chassis["id"])
    # Unless told otherwise, lldpd sends a port's MAC, and its name as the description.
    has_mac = port_id["type"] == "mac"
    port_name = _text(port.get("descr") if has_mac else port_id)
    system = name.partition(".")[0]
    return Neighbor(
        heard_on,
        "" if system in _UNNAMED else system,
        port_name if _NETDEV.fullmatch(port_name) else "",
        tuple(_text(each) for each in (port_id, chassis_id) if each["type"] == "mac"),
        has_mac,
        find(heard_on, "port", port_name or _text(port_id)),
    )
