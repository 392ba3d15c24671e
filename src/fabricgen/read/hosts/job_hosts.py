"""Puts each job in the site, with the hosts that it may run on as they are while it runs."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from fabricgen.findings.phrases import listed
from fabricgen.findings.positions import Origin
from fabricgen.host.variables import NETWORK_VARIABLES
from fabricgen.read.hosts.devices import Hardware, HostFacts
from fabricgen.read.hosts.notes import Launch, Notes
from fabricgen.read.hosts.one_host import (
    NO_SETUP,
    setup_of,
    share_settings,
)
from fabricgen.read.hosts.owners import Owner
from fabricgen.read.hosts.places import Place, place_of
from fabricgen.read.hosts.setting_counts import HostSettingCounts
from fabricgen.read.source import SiteReading
from fabricgen.site.model import Cable, Host, Job
from fabricgen.site.origins import Origins
from fabricgen.values.groups import grouped


class JobHosts:
    """A job is for the host that its file is named after, or else for those nearest to it."""

    def __init__(self, owners: Sequence[Owner]) -> None:
        self._names = [owner.name for owner in owners]
        self._below: dict[Path, dict[str, None]] = defaultdict(dict)
        for owner in owners:
            for folder in {each for notes in owner.files for each in notes.source.path.parents}:
                self._below[folder][owner.name] = None

    def of(self, path: Path) -> list[str]:
        stem = re.sub(r"[_.]", "-", f"-{path.stem}-")
        named = [name for name in self._names if f"-{name}-" in stem and name[-1:].isdigit()]
        nearest = (list(self._below[folder]) for folder in path.parents if folder in self._below)
        return named or next(nearest, self._names)


def add_jobs(
    launches: Sequence[tuple[Notes, Launch]],
    owners: Sequence[Owner],
    hardware: dict[str, Hardware],
    cables: dict[str, list[Cable]],
    counts: HostSettingCounts,
    reading: SiteReading,
) -> None:
    site, near = reading.site, JobHosts(owners)
    # Hosts with equal settings are alike under any job, so one of them stands for all.
    kinds = grouped(owners, lambda each: (site.hosts[each.name].setup, bool(cables[each.name])))
    first_of = {owner.name: alike[0] for alike in kinds for owner in alike}
    left_to_jobs: dict[str, set[str]] = {}
    job_kinds: dict[object, int] = {}
    left_to_users: dict[str, set[str]] = defaultdict(set)
    for notes, launch in launches:
        places = {name: fact.position for name, fact in launch.variables.items()}
        counts.of_jobs.update(places.values())
        hosts, names = list[Host](), near.of(notes.source.path)
        for alike in grouped(names, lambda name: first_of[name].name):
            owner = first_of[alike[0]]
            own = _during(launch, hardware[owner.name])
            share_settings(own, cables[owner.name], site)
            host = replace(site.hosts[owner.name], origins=Origins(Origin(owner.files[-1].at(1))))
            setup = setup_of(host, own, owner, counts)
            hosts += (replace(site.hosts[n], setup=setup, origins=host.origins) for n in alike)
        for name in names if not launch.is_partial else ():
            left_to_jobs[name] = left_to_jobs.get(name, set(places)) & places.keys()
        for name in names if place_of(notes.source.path) is Place.USER_PROFILE else ():
            left_to_users[name].update(places)
        if not names:
            name, origins = notes.source.path.name, Origins(Origin(notes.at(1)))
            host = Host(name, "", "netplan", [], NO_SETUP, origins)
            host.setup = setup_of(
                host, _during(launch, Hardware(HostFacts(), [])), Owner(name), counts
            )
            hosts.append(host)
        values = tuple((name, fact.value) for name, fact in launch.variables.items())
        kind = job_kinds.setdefault((values, launch[1:], tuple(names)), len(job_kinds))
        job = Job(str(notes.source.path), places, hosts, not names, launch.on_one_host, kind)
        site.jobs.append(job)
    for name in left_to_jobs | left_to_users:
        host, variables = site.hosts[name], left_to_users[name].union(left_to_jobs.get(name, ()))
        host.setup = replace(host.setup, unknown_variables=host.setup.unknown_variables | variables)
    if unknown := {
        str(notes.source.path): None
        for notes, launch in launches
        for name, fact in launch.variables.items()
        if fact.value is None and name in NETWORK_VARIABLES and fact.position != notes.at(1)
    }:
        reading.skip(f"some variables of {listed(unknown)}", "they are known only as the job runs")


def _during(launch: Launch, hardware: Hardware) -> Hardware:
    """A host's settings, with a job's variables on top."""
    kept = HostFacts(hardware.settings)
    if launch.in_container or launch.is_partial:
        kept = HostFacts({k: fact for k, fact in kept.items() if not k.startswith("file ")})
    if launch.in_container:
        kept = HostFacts({k: fact for k, fact in kept.items() if not k.startswith("env ")})
        kept.pop("netdev lo", None)  # It may have interfaces of its own.
    for fact in launch.variables.values():
        old = kept.get(fact.key)
        if not (old and place_of(PurePath(old.position.file)) > Place.JOB):
            kept[fact.key] = fact
    return Hardware(kept, [replace(port) for port in hardware.ports])
