"""Puts the hosts in the site, and ties their ports to the cables that it has."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from fabricgen.findings.phrases import listed
from fabricgen.findings.positions import Origin
from fabricgen.host.network import NetworkConfig
from fabricgen.host.nics import NicSetup
from fabricgen.host.variables import NETWORK_VARIABLES
from fabricgen.read.cabling.inferred import inferred_links
from fabricgen.read.hosts import boot
from fabricgen.read.hosts.devices import Hardware, HostFacts, NicPort, hardware_of
from fabricgen.read.hosts.interfaces import make_interfaces
from fabricgen.read.hosts.jobs import JobHosts
from fabricgen.read.hosts.nics import make_nics
from fabricgen.read.hosts.notes import DeviceName, Launch, Notes
from fabricgen.read.hosts.owners import Owner
from fabricgen.read.hosts.places import Place, place_of
from fabricgen.read.hosts.rdma_ports import rdma_ports, virtual_functions
from fabricgen.read.hosts.setting_counts import HostSettingCounts
from fabricgen.read.source import SiteReading
from fabricgen.site.model import Cable, Host, Job, Site
from fabricgen.site.origins import Origins
from fabricgen.values.groups import grouped
from fabricgen.values.names import as_ranges
from fabricgen.values.qos import Setting

MOST_PORTS = 1024

# When a rule blames the absence of one of these variables, it points at the file's first line.
_BLAMED_IF_UNSET = (
    "NCCL_IB_TC",
    "NCCL_IB_SL",
    "NCCL_IB_HCA",
    "NCCL_IB_ADAPTIVE_ROUTING",
    "NCCL_CROSS_NIC",
    "UCX_IB_TRAFFIC_CLASS",
)
_UNSHOWN = {Setting.PFC: "PFC", Setting.TRUST: "trust mode", Setting.TOS: "ToS"}
_NO_SETUP = NicSetup("doca", (), (), routes_by_source=False)


def add_hosts(
    owners: Sequence[Owner], launches: Sequence[tuple[Notes, Launch]], reading: SiteReading
) -> None:
    site = reading.site
    cables: dict[str, list[Cable]] = defaultdict(list)
    for cable in site.cables:
        cables[cable.a_device].append(cable)
    hardware = {o.name: hardware_of(o.files, map(_host_end, cables[o.name])) for o in owners}
    owners = [owner for owner in owners if _is_within_limit(owner, hardware[owner.name], reading)]
    for owner in owners:
        _share_settings(hardware[owner.name], cables[owner.name], site)
    counts = HostSettingCounts([hardware[owner.name] for owner in owners], site.switches.values())

    for owner in owners:
        own, origins = hardware[owner.name], Origins(Origin(owner.files[-1].at(1)))
        programs = (port.settings.value("declared") for port in own.ports)
        interfaces = make_interfaces(own, origins, counts)
        program: NetworkConfig = next(filter(None, programs), "netplan")
        site.hosts[owner.name] = Host(
            owner.name, owner.group, program, interfaces, _NO_SETUP, origins
        )
    for leaf, end, *_ in inferred_links(site):
        if end.role == "host" and all(c.a_port != end.port for c in cables[end.device]):
            fabric = site.switches[leaf.device].fabric
            cable = Cable(fabric, end.device, "host", end.port, leaf.device, "leaf", leaf.port, 0)
            cables[end.device].append(cable)
    for owner in owners:
        host, own = site.hosts[owner.name], hardware[owner.name]
        _share_settings(own, cables[owner.name], site)
        _place_interfaces(host, own)
        host.rdma_ports, host.virtual_functions = rdma_ports(own), tuple(virtual_functions(own))
        host.setup = _setup(host, own, owner, counts)
    _note_unknowns(owners, cables, reading)
    if launches:
        _add_jobs(launches, owners, hardware, cables, counts, reading)


def _add_jobs(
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
    for notes, launch in launches:
        places = {name: fact.position for name, fact in launch.variables.items()}
        counts.of_jobs.update(places.values())
        hosts, names = list[Host](), near.of(notes.source.path)
        for alike in grouped(names, lambda name: first_of[name].name):
            owner = first_of[alike[0]]
            own = _during(launch, hardware[owner.name])
            _share_settings(own, cables[owner.name], site)
            host = replace(site.hosts[owner.name], origins=Origins(Origin(owner.files[-1].at(1))))
            setup = _setup(host, own, owner, counts)
            hosts += (replace(site.hosts[n], setup=setup, origins=host.origins) for n in alike)
        for name in names if not launch.is_partial else ():
            left_to_jobs[name] = left_to_jobs.get(name, set(places)) & places.keys()
        if not names:
            name, origins = notes.source.path.name, Origins(Origin(notes.at(1)))
            host = Host(name, "", "netplan", [], _NO_SETUP, origins)
            host.setup = _setup(
                host, _during(launch, Hardware(HostFacts(), [])), Owner(name), counts
            )
            hosts.append(host)
        site.jobs.append(Job(str(notes.source.path), places, hosts, is_alone=not names))
    for name, variables in left_to_jobs.items():
        host = site.hosts[name]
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
    for fact in launch.variables.values():
        old = kept.get(fact.key)
        if not (old and place_of(PurePath(old.position.file)) > Place.JOB):
            kept[fact.key] = fact
    return Hardware(kept, [replace(port) for port in hardware.ports])


def _is_within_limit(owner: Owner, hardware: Hardware, reading: SiteReading) -> bool:
    """Rules compare each of a host's NICs and addresses with every other, which is quadratic."""
    if sum(port.has_qos or "address 4" in port.settings for port in hardware.ports) <= MOST_PORTS:
        return True
    message = f"{owner.name} has over {MOST_PORTS:,} NICs or addresses, so it was not checked."
    hint = "check that these files are one host's"
    reading.report.error("host-line-not-followed", message, hint, owner.files[-1].at(1))
    reading.skip(owner.name, "it is past the size limit")
    return False


def _host_end(cable: Cable) -> DeviceName:
    """An InfiniBand switch's ports have numbers, and a cable to one names the RDMA device."""
    return DeviceName("rdma" if cable.b_port.isdigit() else "netdev", cable.a_port)


def _share_settings(hardware: Hardware, cables: list[Cable], site: Site) -> None:
    """Settings that name no NIC are for those that are cabled to a RoCE fabric."""
    ports = {DeviceName(*name): port for port in hardware.ports for name in port.names.items()}
    with_roce: dict[NicPort, Cable] = {}
    for cable in cables:
        port, switch = ports[_host_end(cable)], site.switches.get(cable.b_device)
        port.fabric, port.is_infiniband = cable.fabric, cable.b_port.isdigit()
        port.is_rdma |= port.is_infiniband
        if switch and (qos := switch.view.ports[cable.b_port].qos) and qos.mode != "off":
            with_roce[port] = cable
    if any(port.has_qos and "netdev" in port.names for port in hardware.ports):
        return
    rails = [port for port, cable in with_roce.items() if cable.rail is not None]
    targets = rails or (with_roce if len({c.fabric for c in with_roce.values()}) == 1 else ())
    unnamed = [port for port in hardware.ports if port.has_qos and not port.names]
    for port in targets if unnamed or hardware.settings.value("env NCCL_IB_TC") else ():
        port.is_rdma = True
        for every in unnamed:
            port.inherit(every)
    if targets:
        hardware.ports = [port for port in hardware.ports if port not in unnamed]


def _place_interfaces(host: Host, hardware: Hardware) -> None:
    fabrics = {port.name: port.fabric for port in hardware.ports}
    fabrics |= {i.bond: fabrics[i.name] for i in host.interfaces if i.bond and fabrics[i.name]}
    for interface in host.interfaces:
        interface.fabric = fabrics.get(interface.parent or interface.name, "")


def _setup(host: Host, hardware: Hardware, owner: Owner, counts: HostSettingCounts) -> NicSetup:
    settings, origins = hardware.settings, host.origins
    env, sysctls = settings.family("env"), settings.family("sysctl")
    for family, facts in (("env", env), ("sysctl", sysctls)):
        for name, fact in facts.items():
            origins.claim(counts.origin(fact), family, name)
    for program, file in settings.family("file").items():
        for name in (n for n in _BLAMED_IF_UNSET if n.startswith(program.upper()) and n not in env):
            origins.claim(counts.missing(file), "env", name)
    ports = hardware.ports
    # A host with NVIDIA's driver would use mlnx_qos, so `dcb` suggests the inbox driver.
    is_inbox = "dcb" in settings and not any("traffic class" in port.settings for port in ports)
    if lost := boot.lost_at_boot(owner.files):
        origins.claim(Origin(lost.position), "boot")
    if late := None if "keeps kernel names" in settings else settings.get("late rename"):
        origins.claim(Origin(late.position), "rename")
    return NicSetup(
        "inbox" if is_inbox else "doca",
        make_nics(hardware, host.interfaces, origins, counts),
        tuple((name, fact.value) for name, fact in env.items()),
        routes_by_source=any(interface.table for interface in host.interfaces),
        is_read=True,
        variable_files=frozenset(settings.family("file")),
        unknown_variables=frozenset(k[4:] for k in settings if k.startswith("env ")).difference(
            env
        ),
        rdma_devices=tuple(settings.family("device")),
        sysctls=tuple((name, fact.value) for name, fact in sysctls.items()),
        is_lost_at_boot=bool(lost),
        renames_late=bool(late),
        lacks_spcx_daemon=boot.lacks_spcx_daemon(owner.files),
    )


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
