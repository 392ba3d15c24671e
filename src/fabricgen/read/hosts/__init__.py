"""Reads the files of existing hosts: each into notes, and each host's notes into a Host."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import cast

from fabricgen.findings.phrases import listed
from fabricgen.read.hosts import containers, keyfiles, netplan, outputs, plain, scripts
from fabricgen.read.hosts.assemble import add_hosts
from fabricgen.read.hosts.jobs import launches_of, set_jobs_apart
from fabricgen.read.hosts.notes import HostFileKind, Notes
from fabricgen.read.hosts.owners import sort_by_host
from fabricgen.read.source import SiteReading, Source

Read = Callable[[Source, SiteReading], Iterator[Notes]]

# A file is read in the first format that recognises it.
_FORMATS: tuple[tuple[Callable[[Source], bool], Read], ...] = (
    (outputs.is_output, outputs.read_output),
    (plain.is_variables, plain.read_variables),
    (containers.is_dockerfile, containers.read_dockerfile),
    (containers.is_manifest, containers.read_manifest),
    (netplan.is_netplan, netplan.read_netplan),
    (scripts.is_shell_script, scripts.read_script),
    (scripts.is_unit, scripts.read_unit),
    (keyfiles.is_networkd, keyfiles.read_networkd),
    (keyfiles.is_networkmanager, keyfiles.read_networkmanager),
    (plain.is_udev, plain.read_udev),
    (scripts.is_script, scripts.read_script),
    (plain.is_sysctl, plain.read_sysctl),
)


def _format_of(source: Source) -> Read | None:
    is_binary = "\0" in source.text
    return None if is_binary else next((read for fits, read in _FORMATS if fits(source)), None)


def recognises(source: Source) -> bool:
    return _format_of(source) is not None


def notes_in(source: Source) -> tuple[list[Notes], SiteReading]:
    """A file's notes, and what was reported on the way. It is parsed once."""
    if Notes not in source.parsed:
        read, aside = _format_of(source), SiteReading()
        source.parsed[Notes] = list(read(source, aside)) if read else [], aside
    return cast(tuple[list[Notes], SiteReading], source.parsed[Notes])


def read(sources: Sequence[Source], reading: SiteReading) -> None:
    every: list[Notes] = []
    for own, aside in map(notes_in, sources):
        reading.adopt(aside)
        every += (replace(notes, reading=reading, facts=[*notes.facts]) for notes in own)
    set_jobs_apart(every, {c.a_device for c in reading.site.cables if c.a_role == "host"})
    of_hosts = [n for n in every if n.facts or not n.launches or n.kind is HostFileKind.UNIT]
    owners, of_switches = [], []
    for owner in sort_by_host(of_hosts, reading):
        if owner.name in reading.site.switches:
            of_switches += [notes.source.path for notes in owner.files]
        elif all(f.key.startswith("unfollowed") for notes in owner.files for f in notes.facts):
            for notes in (notes for notes in owner.files if not notes.launches):
                reading.skip(notes.source.path, "it holds no setting of a host that lint checks")
        else:
            owners.append(owner)
    if of_switches:
        reading.skip(listed(of_switches), "of a switch, lint checks only the NVUE configuration")
    add_hosts(owners, list(launches_of(every)), reading)
