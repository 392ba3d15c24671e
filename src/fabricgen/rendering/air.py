"""The Ethernet fabrics as a topology for NVIDIA Air, which runs Cumulus Linux in a simulation."""

import json
from collections import Counter
from collections.abc import Iterator
from functools import partial

from fabricgen.rendering.output import Output
from fabricgen.site.model import Cable, Site

MOST_NODES = 1000  # Each is a virtual machine.

_ROWS = ("core", "spine", "leaf", "host")
_GRID = 275  # The spacing of Air's own canvas.


def air_files(site: Site) -> Iterator[Output]:
    if site.switches and len(site.switches) + len(site.hosts) <= MOST_NODES:
        yield Output("air/topology.json", partial(_topology, site))


def _topology(site: Site) -> str:
    cables = [cable for cable in site.cables if cable.b_device in site.switches]
    roles: dict[str, str] = {name: switch.role for name, switch in site.switches.items()}
    roles |= {cable.a_device: "host" for cable in cables if cable.a_role == "host"}
    columns: Counter[str] = Counter()
    nodes = []
    for name, role in roles.items():
        place = {"x": _GRID * columns[role], "y": _GRID * _ROWS.index(role)}
        columns[role] += 1
        nodes.append(f"{json.dumps(name)}: {json.dumps(_node(site, name, place))}")
    # One node or link a line, so that a change reads well in a review.
    return (
        f'{{"format": "JSON", "title": {json.dumps(site.name)}, "ztp": null, "content": {{\n'
        f'  "oob": true,\n  "nodes": {{{_lines(nodes)}}},\n'
        f'  "links": [{_lines(list(map(_link, cables)))}]\n}}}}\n'
    )


def _lines(items: list[str]) -> str:
    return ",".join(f"\n    {item}" for item in items) + "\n  "


def _node(site: Site, name: str, place: dict[str, int]) -> dict[str, object]:
    if switch := site.switches.get(name):
        image = f"cumulus-vx-5.{switch.release.minor}.{switch.release.patch or 0}"
        return {"os": image, "cpu": 2, "memory": 2048, "storage": 10, "positioning": place}
    return {
        "os": "generic/ubuntu2204",
        "cpu": 1,
        "memory": 1024,
        "storage": 10,
        "positioning": place,
    }


def _link(cable: Cable) -> str:
    """Names and ports hold nothing that JSON escapes."""
    return (
        f'[{{"node": "{cable.b_device}", "interface": "{cable.b_port}"}},'
        f' {{"node": "{cable.a_device}", "interface": "{cable.a_port}"}}]'
    )
