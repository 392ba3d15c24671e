"""Makes one Host from its hardware and its cables."""

from dataclasses import replace

from fabricgen.findings.positions import Origin
from fabricgen.host.guesses import HostGuess
from fabricgen.host.network import NetworkConfig
from fabricgen.host.nics import NicSetup
from fabricgen.read.hosts import boot
from fabricgen.read.hosts.devices import Hardware, NicPort, for_unnamed, hardware_of
from fabricgen.read.hosts.interfaces import make_interfaces
from fabricgen.read.hosts.nics import make_nics
from fabricgen.read.hosts.notes import DeviceName
from fabricgen.read.hosts.owners import Owner
from fabricgen.read.hosts.rdma_ports import rdma_ports, virtual_functions
from fabricgen.read.hosts.setting_counts import HostSettingCounts
from fabricgen.read.source import SiteReading
from fabricgen.site.model import Cable, Host, Site
from fabricgen.site.origins import Origins

# When a rule blames the absence of one of these variables, it points at the file's first line.
_BLAMED_IF_UNSET = (
    "NCCL_IB_TC",
    "NCCL_IB_SL",
    "NCCL_IB_HCA",
    "NCCL_IB_ADAPTIVE_ROUTING",
    "NCCL_CROSS_NIC",
    "UCX_IB_TRAFFIC_CLASS",
)
NO_SETUP = NicSetup("doca", (), (), routes_by_source=False)


def with_interfaces(owner: Owner, hardware: Hardware, counts: HostSettingCounts) -> Host:
    origins = Origins(Origin(owner.files[-1].at(1)))
    programs = (port.settings.value("declared") for port in hardware.ports)
    program: NetworkConfig = next(filter(None, programs), "netplan")
    interfaces = make_interfaces(hardware, origins, counts)
    return Host(owner.name, owner.group, program, interfaces, NO_SETUP, origins)


def complete(
    host: Host,
    hardware: Hardware,
    owner: Owner,
    cables: list[Cable],
    counts: HostSettingCounts,
    site: Site,
) -> None:
    share_settings(hardware, cables, site)
    _place_interfaces(host, hardware)
    host.rdma_ports = rdma_ports(hardware)
    host.virtual_functions = tuple(virtual_functions(hardware))
    host.setup = setup_of(host, hardware, owner, counts)


def rival_of(
    first: list[Cable],
    cables: list[Cable],
    counts: HostSettingCounts,
    site: Site,
    owner: Owner,
    without: HostGuess | None,
) -> Host:
    """The host, read again without one guess. `first` are the cables that a file lists."""
    quiet = SiteReading()
    files = [replace(notes, reading=quiet) for notes in owner.files]
    hardware = hardware_of(files, map(host_end, cables), without)
    share_settings(hardware, first, site)
    host = with_interfaces(owner, hardware, counts)
    complete(host, hardware, owner, cables, counts, site)
    return host


def host_end(cable: Cable) -> DeviceName:
    """An InfiniBand switch's ports have numbers, and a cable to one names the RDMA device."""
    return DeviceName("rdma" if cable.b_port.isdigit() else "netdev", cable.a_port)


def share_settings(hardware: Hardware, cables: list[Cable], site: Site) -> None:
    """Settings that name no NIC are for those that are cabled to a RoCE fabric."""
    ports = {DeviceName(*name): port for port in hardware.ports for name in port.names.items()}
    with_roce: dict[NicPort, Cable] = {}
    for cable in cables:
        port, switch = ports[host_end(cable)], site.switches.get(cable.b_device)
        port.fabric, port.is_infiniband = cable.fabric, cable.b_port.isdigit()
        port.is_rdma |= port.is_infiniband
        if switch and (qos := switch.view.ports[cable.b_port].qos) and qos.mode != "off":
            with_roce[port] = cable
    if any(port.has_qos and "netdev" in port.names for port in hardware.ports):
        return
    rails = [port for port, cable in with_roce.items() if cable.rail is not None]
    targets = rails or (with_roce if len({c.fabric for c in with_roce.values()}) == 1 else ())
    unnamed = [port for port in hardware.ports if port.has_qos and not port.names]
    if not (targets and (unnamed or hardware.settings.value("env NCCL_IB_TC"))):
        return
    if not hardware.guess(HostGuess.UNNAMED, for_unnamed(targets)):
        return
    for port in targets:
        port.is_rdma = True
        for every in unnamed:
            port.inherit(every)
    hardware.ports = [port for port in hardware.ports if port not in unnamed]


def _place_interfaces(host: Host, hardware: Hardware) -> None:
    fabrics = {port.name: port.fabric for port in hardware.ports}
    fabrics |= {i.bond: fabrics[i.name] for i in host.interfaces if i.bond and fabrics[i.name]}
    for interface in host.interfaces:
        interface.fabric = fabrics.get(interface.parent or interface.name, "")


def setup_of(host: Host, hardware: Hardware, owner: Owner, counts: HostSettingCounts) -> NicSetup:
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
    files = frozenset(settings.family("file"))
    if is_inbox and "nccl" in files and "env NCCL_IB_TC" not in settings:
        clause = f"{host.name} has the inbox driver, and no job sets NCCL_IB_TC"
        files -= set() if hardware.guess(HostGuess.UNSET, clause) else {"nccl"}
    return NicSetup(
        "inbox" if is_inbox else "doca",
        make_nics(hardware, host.interfaces, origins, counts),
        tuple((name, fact.value) for name, fact in env.items()),
        routes_by_source=any(interface.table for interface in host.interfaces),
        is_read=True,
        variable_files=files,
        unknown_variables=frozenset(k[4:] for k in settings if k.startswith("env ")).difference(
            env
        ),
        rdma_devices=tuple(settings.family("device")),
        # A listing without the loopback is of some interfaces only.
        netdevs=tuple(settings.family("netdev")) if "netdev lo" in settings else (),
        sysctls=tuple((name, fact.value) for name, fact in sysctls.items()),
        is_lost_at_boot=bool(lost),
        renames_late=bool(late),
        lacks_spcx_daemon=boot.lacks_spcx_daemon(owner.files),
    )
