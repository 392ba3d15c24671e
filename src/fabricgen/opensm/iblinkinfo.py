"""Reads what `iblinkinfo` prints, with or without `-l`.

Its plain form names the far end of a link only by its LID, so that is what tells nodes apart.
"""

import re
from collections.abc import Iterator

from fabricgen.opensm.ibnetdiscover import Dump, DumpLink, DumpNode, DumpPort, LinkMode, NodeKind

_RATES = {2: "SDR", 5: "DDR", 10: "QDR", 14: "FDR", 25: "EDR", 53: "HDR", 106: "NDR", 212: "XDR"}
_LONGEST_LINE = 1000
_HEAD_LENGTH = 20_000

_GUID = "0x[0-9a-f]{16}"
_HEADING = re.compile(rf"(?:Switch:? (?P<guid>{_GUID})|CA:) ?(?P<name>.*):")
_ROW = re.compile(
    rf'(?:(?P<guid>{_GUID})\s+)?(?:"(?P<name>.*?)"\s+)?(?P<lid>[0-9]{{1,5}})\s+'
    r"(?P<port>[0-9]{1,3})\[[ 0-9]*\] ==\(\s*"
    r"(?:(?P<lanes>[0-9]{1,2})X\s+(?P<gigabits>[0-9]{1,3})?)?"
    rf"[^=]*==>\s*(?:(?:(?P<far_guid>{_GUID})\s+)?(?P<far_lid>[0-9]{{1,5}})\s+"
    r'(?P<far_port>[0-9]{1,3}))?\[[ 0-9]*\] "(?P<far_name>.*)".*'
)


def is_link_listing(text: str) -> bool:
    return ")==>" in (head := text[:_HEAD_LENGTH]) and any(_rows(head))


def _rows(text: str) -> Iterator[tuple[int, re.Match[str], re.Match[str] | None]]:
    """Each row of a port, with its line's number and the heading that it is under."""
    heading = None
    for number, whole in enumerate(text.split("\n"), 1):
        line = whole.strip()[:_LONGEST_LINE]
        heading = _HEADING.fullmatch(line) or heading
        if (row := _ROW.fullmatch(line)) and (row["name"] is not None or heading):
            yield number, row, None if row["name"] is not None else heading


def parse_link_listing(text: str) -> Dump:
    """Ports that have no LID yet are left out."""
    rows = [(number, row, heading) for number, row, heading in _rows(text) if int(row["lid"])]
    nodes: dict[str, DumpNode] = {}
    ports: dict[tuple[str, str], DumpPort] = {}
    switches = {row["lid"] for _, row, heading in rows if _is_of_switch(row, heading)}
    for number, row, heading in rows:
        kind: NodeKind = "switch" if row["lid"] in switches else "adapter"
        guid = int(row["guid"] or (heading and heading["guid"]) or "0", 16) or None
        own, port_guid = (guid, None) if kind == "switch" else (None, guid)
        name = " ".join((heading or row)["name"].split())
        node = nodes.setdefault(row["lid"], DumpNode(kind, own, name, number))
        ports[row["lid"], row["port"]] = DumpPort(node, int(row["port"]), port_guid, number)

    dump, links = Dump(), dict[frozenset[DumpPort], DumpLink]()
    for number, row, _ in (each for each in rows if int(each[1]["far_lid"] or 0)):
        lid, port, name = row["far_lid"], row["far_port"], " ".join(row["far_name"].split())
        if (lid, port) not in ports:  # Only some nodes were asked for.
            dump.is_excerpt = True
            kind = "switch" if int(port) > 2 or name.startswith("MF0;") else "adapter"
            node = nodes.setdefault(lid, DumpNode(kind, None, name, number))
            ports[lid, port] = DumpPort(node, int(port), None, number)
        near, far = ports[row["lid"], row["port"]], ports[lid, port]
        rate = _RATES.get(int(row["gigabits"] or 0), "")
        near.mode = far.mode = LinkMode.of(row["lanes"] or "", rate)
        speed = near.mode.speed if near.mode else None
        links.setdefault(frozenset((near, far)), DumpLink(near, far, speed, number))
    dump.nodes, dump.ports, dump.links = [*nodes.values()], [*ports.values()], [*links.values()]
    return dump


def _is_of_switch(row: re.Match[str], heading: re.Match[str] | None) -> bool:
    """`-l` does not say, and no adapter has more than two ports."""
    return bool(heading["guid"]) if heading else int(row["port"]) > 2
