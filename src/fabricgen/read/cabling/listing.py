"""Reads the files that list cables."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from fabricgen.findings import Finding, Severity
from fabricgen.findings.phrases import counted
from fabricgen.read.cabling import air, containerlab, dot, lldp, table
from fabricgen.read.source import SiteReading, Source
from fabricgen.site.listed import ListedCable, ListedEnd

# Where two files list one cable, the first kind says more about it.
_PLANS = (table, air, dot, containerlab)
_NOTHING = re.compile(r"tb[acd]|todo|n/?[ac]|none|null|unused|spare|unconnected|x+|[\W_]*", re.I)
_ONE_PORT = re.compile(r"(?!bond|peerlink|po\d|port-channel|vlan|br\d|.*swp[\ds]+[-,]).*\d", re.I)


def recognises(source: Source) -> bool:
    return any(kind.recognises(source) for kind in (*_PLANS, lldp))


def read(sources: Sequence[Source], reading: SiteReading) -> None:
    planned: list[ListedCable] = []
    for kind in _PLANS:
        for source in filter(kind.recognises, sources):
            links = list(kind.links(source, reading.report))
            if not links:
                reading.skip(source.path, "no cable was read from it")
            if kind is containerlab:
                links = _by_their_configs(links, source, reading)
            planned += _between_ports(links, source, reading)
    reading.links += _undisputed(planned, reading)
    for source in filter(lldp.recognises, sources):
        reading.links += lldp.links(source, reading.report)


def _by_their_configs(
    links: Iterable[ListedCable], source: Source, reading: SiteReading
) -> list[ListedCable]:
    """A node is the switch whose config it boots with, whatever hostname that sets."""
    if containerlab.has_inline_configs(source):
        reading.skip(f"the configs inside {source.path}", "each is read only from its own file")
    switches: dict[Path, set[str]] = defaultdict(set)
    for config, switch in reading.configs:
        path = Path(os.path.abspath(config.path))  # noqa: PTH100
        for given in (path, path.parent):
            switches[given].add(switch)
    files = containerlab.files_by_node(source) if switches else {}
    found = {node: {name for path in files[node] for name in switches[path]} for node in files}
    names = {node: own.pop() for node, own in found.items() if len(own) == 1}
    counts = Counter(names.values())

    def renamed(end: ListedEnd) -> ListedEnd:
        name = names.get(end.device)
        return end._replace(device=name) if name and counts[name] == 1 else end

    return [link._replace(a=renamed(link.a), b=renamed(link.b)) for link in links]


def _between_ports(
    links: list[ListedCable], source: Source, reading: SiteReading
) -> list[ListedCable]:
    """A word such as `TBD` or `uplink` may stand at the end of many cables, as no port does."""
    uses = Counter(end[:2] for ends in {frozenset(link[:2]) for link in links} for end in ends)

    def is_port(end: ListedEnd) -> bool:
        is_named = not _NOTHING.fullmatch(end.device) or end.device in reading.site.switches
        return is_named and (uses[end[:2]] == 1 or bool(_ONE_PORT.match(end.port)))

    kept = [link for link in links if is_port(link.a) and is_port(link.b)]
    if left := len(links) - len(kept):
        reading.skip(f"{counted(left, 'cable')} of {source.path}", "an end names no one port")
    return kept


def _undisputed(links: list[ListedCable], reading: SiteReading) -> list[ListedCable]:
    """Where two lists disagree, nothing shows which is out of date, so neither is believed."""
    firsts: dict[tuple[str, str], ListedCable] = {}
    disputed = set()
    for link in links:
        ends = {link.a[:2], link.b[:2]}
        for end in sorted(ends):
            first, here = firsts.setdefault(end, link), link.position
            if not (here and first.position) or first.position.file == here.file:
                continue
            if {first.a[:2], first.b[:2]} != ends:
                disputed.add(end)
                message = f"{' '.join(end)} has another cable, on {first.position.seen_from(here)}."
                hint = "correct the port, or remove the outdated list"
                reading.report.add(
                    Finding("cabling-port-reused", Severity.WARNING, message, hint, here, end[:1])
                )
                break
    return [link for link in links if disputed.isdisjoint((link.a[:2], link.b[:2]))]
