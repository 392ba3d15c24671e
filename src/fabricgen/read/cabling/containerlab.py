"""A containerlab topology, with its links in the brief form or the extended one."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fabricgen.findings import Invalid, Mistake, Report
from fabricgen.inputs.yaml_reader import YamlList, YamlMap, read_yaml
from fabricgen.read.source import Source, no_cable
from fabricgen.site.listed import ListedCable, ListedEnd

_TOPOLOGY = re.compile(r"^topology: *(?:#.*)?$", re.MULTILINE)
_NODES = re.compile(r"^ {1,8}nodes:", re.MULTILINE)
_ITS_OWN = re.compile(r"\b(?:endpoints?|kind|startup-config) *:")
# These stand for the machine that runs the lab, and need not be among its nodes.
_OUTSIDE = ("host", "mgmt-net", "macvlan")
# A bridge joins any number of links, and none of its ports is a switch's.
_NO_DEVICES = ("bridge", "ovs-bridge", "host")
_CONTAINERS = ("cvx", "cumulus_cvx", "linux")


def recognises(source: Source) -> bool:
    text = source.text
    return "topology:" in text and all(key.search(text) for key in (_TOPOLOGY, _NODES, _ITS_OWN))


def links(source: Source, report: Report) -> Iterator[ListedCable]:
    try:
        lab = _Lab(source)
    except Mistake as mistake:
        no_cable(report, "This is not valid YAML", mistake.finding.hint, mistake.finding.position)
        return
    if not isinstance(listed := lab.topology.get("links"), YamlList):
        return
    for link, position in zip(listed, listed.value_positions, strict=True):
        if isinstance(link, YamlMap) and "endpoint" in link:
            continue  # Its other end is outside the lab.
        ends = link.get("endpoints") if isinstance(link, YamlMap) else None
        try:
            if not isinstance(ends, YamlList) or len(ends) != 2:
                raise Invalid("This is no cable", "give it two `endpoints`")
            a, b = map(lab.end, ends)
        except Invalid as invalid:
            no_cable(report, invalid.message, invalid.hint, position)
        else:
            if a and b:
                yield ListedCable(a, b, ends.value_positions[0])


def files_by_node(source: Source) -> dict[str, list[Path]]:
    """The files and folders that each node is given, as absolute paths."""
    try:
        lab = _Lab(source)
    except Mistake:
        return {}
    files = {}
    for node in lab.nodes:
        binds = lab.setting(node, "binds")
        written = [str(bind).partition(":")[0] for bind in binds] if isinstance(binds, list) else []
        written.append(str(lab.setting(node, "startup-config") or ""))
        paths = (source.path.parent / w.replace("__clabNodeName__", node) for w in written if w)
        files[node] = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100
    return files


def has_inline_configs(source: Source) -> bool:
    return bool(re.search(r"startup-config: *[|>](?s:.*?)\b(?:nv set|- set:)", source.text))


class _Lab:
    def __init__(self, source: Source) -> None:
        """Raises Mistake."""
        document = read_yaml(source.text, str(source.path), Report())
        self.topology = _map(_map(document).get("topology"))
        self.nodes = _map(self.topology.get("nodes"))

    def setting(self, node: str, key: str) -> Any:
        """A node's own, else its group's, its kind's or the default."""
        own, defaults = _map(self.nodes.get(node)), _map(self.topology.get("defaults"))
        group = _map(_map(self.topology.get("groups")).get(str(own.get("group"))))
        name = own.get("kind") or group.get("kind") or defaults.get("kind")
        kind = _map(_map(self.topology.get("kinds")).get(str(name)))
        return next((each[key] for each in (own, group, kind, defaults) if each.get(key)), None)

    def end(self, written: object) -> ListedEnd | None:
        """None for one that is on no device. Raises Invalid."""
        if isinstance(written, dict):
            node, port = (str(written.get(key) or "") for key in ("node", "interface"))
        else:
            node, _, port = str(written).partition(":")
        if not node or not port or "$" in node + port:
            raise Invalid("This is no cable", 'write each end like "leaf1:swp1"')
        if node in _OUTSIDE and node not in self.nodes:
            return None
        if node not in self.nodes:
            raise Invalid("An end of this cable is on no node of the lab", "check its name")
        if self.setting(node, "kind") in _NO_DEVICES:
            return None
        return ListedEnd(node, self._port(node, port))

    def _port(self, node: str, port: str) -> str:
        """A container's interface has the name given. A virtual machine's `ethN` is its `swpN`."""
        kind, image = (str(self.setting(node, key)) for key in ("kind", "image"))
        is_machine = kind not in _CONTAINERS and "cumulus" in kind + image
        if not is_machine or not (number := re.fullmatch("eth([1-9][0-9]{0,3})", port)):
            return port
        is_split = self.setting(node, "breakouts") or "ports.conf" in str(
            self.setting(node, "binds")
        )
        count = self.setting(node, "port-count")
        if is_split and not (isinstance(count, int) and int(number[1]) <= count):
            raise Invalid(f"`{port}` may be a part of a split port", "write it like swp1s0")
        return f"swp{number[1]}"


def _map(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
