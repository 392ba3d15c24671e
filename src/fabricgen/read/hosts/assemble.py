"""Puts the hosts in the site, and ties their ports to the cables that it has."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from fabricgen.findings.phrases import listed
from fabricgen.host.guesses import HostGuess
from fabricgen.read.cabling.inferred import inferred_links
from fabricgen.read.hosts import boot
from fabricgen.read.hosts.devices import Hardware, hardware_of
from fabricgen.read.hosts.job_hosts import add_jobs
from fabricgen.read.hosts.notes import Launch, Notes
from fabricgen.read.hosts.one_host import (
    complete,
    host_end,
    rival_of,
    share_settings,
    with_interfaces,
)
from fabricgen.read.hosts.owners import Owner
from fabricgen.read.hosts.setting_counts import HostSettingCounts
from fabricgen.read.source import SiteReading
from fabricgen.site.model import Cable
from fabricgen.values.names import as_ranges
from fabricgen.values.qos import Setting

MOST_PORTS = 1024

_UNSHOWN = {Setting.PFC: "PFC", Setting.TRUST: "trust mode", Setting.TOS: "ToS"}


def add_hosts(
    owners: Sequence[Owner], launches: Sequence[tuple[Notes, Launch]], reading: SiteReading
) -> None:
    site = reading.site
    cables: dict[str, list[Cable]] = defaultdict(list)
    for cable in site.cables:
        cables[cable.a_device].append(cable)
    hardware = {o.name: hardware_of(o.files, map(host_end, cables[o.name])) for o in owners}
    owners = [owner for owner in owners if _is_within_limit(owner, hardware[owner.name], reading)]
    for owner in owners:
        share_settings(hardware[owner.name], cables[owner.name], site)
    counts = HostSettingCounts([hardware[owner.name] for owner in owners], site.switches.values())

    for owner in owners:
        site.hosts[owner.name] = with_interfaces(owner, hardware[owner.name], counts)
    users = Counter(notes for owner in owners for notes in owner.files)
    listed_cables = {owner.name: list(cables[owner.name]) for owner in owners}
    for leaf, end, *_ in inferred_links(site):
        if end.role == "host" and all(c.a_port != end.port for c in cables[end.device]):
            fabric = site.switches[leaf.device].fabric
            cable = Cable(fabric, end.device, "host", end.port, leaf.device, "leaf", leaf.port, 0)
            cables[end.device].append(cable)
    for owner in owners:
        host, own = site.hosts[owner.name], hardware[owner.name]
        complete(host, own, owner, cables[owner.name], counts, site)
        rival = partial(rival_of, listed_cables[owner.name], cables[owner.name], counts, site)
        for kind, clause in own.guesses.items():
            host.guesses[kind] = clause, [partial(rival, owner, kind)]
        shared = [notes for notes in owner.files if users[notes] > 1 and not owner.group]
        if shared and (its := [notes for notes in owner.files if users[notes] == 1]):
            clause = f"{host.name} uses {listed(dict.fromkeys(n.source.path.name for n in shared))}"
            parts = (replace(owner, files=files) for files in (shared, its))
            host.guesses[HostGuess.SHARED] = clause, [partial(rival, each, None) for each in parts]
    _note_unknowns(owners, cables, reading)
    if launches:
        add_jobs(launches, owners, hardware, cables, counts, reading)


def _is_within_limit(owner: Owner, hardware: Hardware, reading: SiteReading) -> bool:
    """Rules compare each of a host's NICs and addresses with every other, which is quadratic."""
    if sum(port.has_qos or "address 4" in port.settings for port in hardware.ports) <= MOST_PORTS:
        return True
    message = f"{owner.name} has over {MOST_PORTS:,} NICs or addresses, so it was not checked."
    hint = "check that these files are one host's"
    reading.report.error("host-line-not-followed", message, hint, owner.files[-1].at(1))
    reading.skip(owner.name, "it is past the size limit")
    return False


def _note_unknowns(
    owners: Sequence[Owner], cables: dict[str, list[Cable]], reading: SiteReading
) -> None:
    def skip(what: str, reason: str, names: list[str]) -> None:
        if names:
            reading.skip(what.format(listed(as_ranges(names))), reason)

    hosts, switches = reading.site.hosts, reading.site.switches
    loose = []
    for name in (owner.name for owner in owners):
        cabled = {c.a_port for c in cables[name] if c.b_device in switches or c.b_port.isdigit()}
        if not cabled or any(n.roce and n.netdev not in cabled for n in hosts[name].setup.nics):
            loose.append(name)
    skip("the switch ports of {}", "no cable leads from their NICs to a config here", loose)
    unstarted = [owner.name for owner in owners if boot.start_is_unknown(owner.files)]
    skip("whether the scripts of {} run at boot", "no systemd unit is among their files", unstarted)
    for setting, what in _UNSHOWN.items():
        lacking = [
            name
            for name, host in hosts.items()
            if any(nic.roce and setting in nic.roce.unknown for nic in host.setup.nics)
        ]
        skip(f"the {what} of NICs of {{}}", "their files do not show it", lacking)
