"""Reads InfiniBand subnets from their managers' files, and from dumps of their cabling."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from os.path import commonpath
from pathlib import Path

from fabricgen.opensm.deployment import ManagerFiles, SubnetFiles
from fabricgen.opensm.guid_list import parse_guid_list
from fabricgen.opensm.ibnetdiscover import parse_dump
from fabricgen.opensm.model import DEFAULT_PKEY, SubnetConfig
from fabricgen.opensm.options import MANAGEMENT_KEYS
from fabricgen.opensm.topology import Topology
from fabricgen.positions import Origin, Position
from fabricgen.read.opensm.cables import cables_of, topology_of
from fabricgen.read.opensm.config import describe, names_of_ports
from fabricgen.read.opensm.folders import Folders, home_of, page_of
from fabricgen.read.opensm.grouping import attach_dumps, file_of, subnets_of
from fabricgen.read.opensm.ipoib import attach_interfaces
from fabricgen.read.opensm.kinds import Kind, kind_of
from fabricgen.read.source import Reading, Source
from fabricgen.site.model import Subnet
from fabricgen.site.origins import Origins
from fabricgen.wording import listed

Sorted = dict[Kind, list[Source]]

_INSTALLED_KEY = re.compile(r"^add_key (\w+) (\w+)$", re.MULTILINE)
_KEYS_ARE_ELSEWHERE = re.compile(rb"^#.*install\.sh (adds them|puts these)", re.MULTILINE)


def recognises(source: Source) -> bool:
    return kind_of(source) is not None


def read(sources: Sequence[Source], reading: Reading) -> None:
    by_kind: Sorted = defaultdict(list)
    for source in sources:
        by_kind[kind_of(source) or Kind.DUMP].append(source)
    dumps = [_read_dump(source, reading) for source in by_kind[Kind.DUMP]]
    folders = Folders(by_kind)
    managers = list(folders.managers())
    for page in folders.other_lists:
        reading.skip(page.file, "of the lists of GUIDs, only that of the roots is checked")
    attach_dumps(managers, dumps)
    for group, is_guessed in subnets_of(managers):
        _add_subnet(group, is_guessed, by_kind, reading)
    for dump in (dump for dump in dumps if all(each.topology is not dump for each in managers)):
        name, origins = _unused(Path(dump.source).stem, reading), _origins(dump.source)
        config = describe([], dump, {}, origins)
        reading.site.subnets[name] = Subnet(name, config, origins, SubnetFiles(()))
        reading.site.cables += cables_of(dump, name)
        reading.skip(f"the ib- rules on {dump.source}", "no manager's files go with it")
    attach_interfaces(reading.site)


def _read_dump(source: Source, reading: Reading) -> Topology:
    dump = parse_dump(source.text)
    for line, message in dump.problems:
        hint = "run ibnetdiscover again; until then, GUIDs are not checked against it"
        reading.report.warning("ib-dump-garbled", f"{message.capitalize()}.", hint, source.at(line))
    adapters = [port for port in dump.ports if port.node.kind == "adapter"]
    has_guids = bool(adapters) and all(port.guid for port in adapters)
    return Topology(str(source.path), dump, has_guids and not dump.problems)


def _add_subnet(
    managers: list[ManagerFiles], is_guessed: bool, by_kind: Sorted, reading: Reading
) -> None:
    master, site = managers[0], reading.site
    shared = [Path(file.page.file) for file in (master.partitions, master.policy) if file]
    folder = Path(commonpath([home_of(file) for file in (*shared, *map(file_of, managers))]))
    name = _unused((folder.name if master.options else master.name) or "subnet", reading)

    def beside(kind: Kind) -> list[Source]:
        return [source for source in by_kind[kind] if home_of(source.path) == folder]

    cables = [cable for cable in site.cables if cable.fabric == name]
    topology = next((each.topology for each in managers if each.topology), None)
    if topology and not cables and all(topology is not t for t in _topologies(reading)):
        site.cables += cables_of(topology, name)
    elif cables and not topology:
        maps = (parse_guid_list(page_of(source)) for source in beside(Kind.NAMES))
        switches = {entry.name: entry.guid for each in maps for entry in each.entries}
        ports = {port: guid for guid, port in names_of_ports(managers).items()}
        topology = topology_of(cables, switches, ports)
    for manager in managers:
        manager.topology = topology

    installers, options = beside(Kind.INSTALLER), master.options
    keys = dict(pair for source in installers for pair in _INSTALLED_KEY.findall(source.text))
    hides_keys = options and not installers and _KEYS_ARE_ELSEWHERE.search(options.page.data)
    hosts = (re.search(r"name one of (.*)\"", source.text) for source in installers)
    every_manager = {host for found in hosts if found for host in found[1].split(", ")}
    files = SubnetFiles(
        tuple(managers),
        is_guessed,
        has_every_manager=every_manager == {manager.name for manager in managers},
        shows_keys=bool(options and not hides_keys),
    )
    origins = _origins(str(file_of(master)))
    config = describe(managers, topology, keys, origins)
    site.subnets[name] = Subnet(name, _as_far_as_known(config, files, reading), origins, files)
    for what, reason in _gaps(files, reading):
        reading.skip(f"{what} of `{name}`", reason)


def _as_far_as_known(config: SubnetConfig, files: SubnetFiles, reading: Reading) -> SubnetConfig:
    """Rules take a full member for a host of the site, and an unlisted key for unset."""
    partitions = tuple(
        replace(
            each,
            full=tuple(
                member
                for member in each.full
                if each.pkey != DEFAULT_PKEY and member.host in reading.site.hosts
            ),
        )
        for each in config.partitions
    )
    has_tenants = len(files.managers[0].table.tenants) > 1
    keys = (
        config.keys
        if files.shows_keys and has_tenants
        else {key: key.upper() for key in MANAGEMENT_KEYS}
    )
    return replace(config, partitions=partitions, keys=keys)


def _topologies(reading: Reading) -> Iterator[Topology | None]:
    every = (subnet.files for subnet in reading.site.subnets.values())
    return (manager.topology for files in every if files for manager in files.managers)


def _origins(file: str) -> Origins:
    return Origins(Origin(Position(file)))


def _unused(name: str, reading: Reading) -> str:
    taken = reading.site.subnets
    choices = (name, *(f"{name}-{number}" for number in range(2, len(taken) + 2)))
    return next(choice for choice in choices if choice not in taken)


def _gaps(files: SubnetFiles, reading: Reading) -> Iterator[tuple[str, str]]:
    master = files.managers[0]
    options = master.options
    has_qos = options and options.is_on("qos") and not options.is_unset("qos_policy_file")
    lacking = {
        "the options": (not options, "its opensm.conf"),
        "the partitions": (not master.partitions, "its partitions.conf"),
        "the QoS policy": (has_qos and not master.policy, "its qos-policy.conf"),
        "the roots": (
            options and options.word("root_guid_file") and not master.roots,
            "its root file",
        ),
        "the GUIDs": (not master.inventory, "a whole ibnetdiscover dump"),
        "the topology": (not master.topology, ""),
        "the management keys": (options and not files.shows_keys, "its install.sh"),
        "the failover": (
            len(files.managers) < 2 and not files.has_every_manager,
            "a standby's files",
        ),
        "the hosts' settings": (not reading.site.hosts, "its hosts' files"),
    }
    gaps = {what: needed for what, (is_lacking, needed) in lacking.items() if is_lacking}
    if gaps:
        needs = listed(filter(None, gaps.values()), limit=len(gaps))
        yield f"the rules on {listed(gaps, limit=len(gaps))}", f"they need {needs}"
    if master.partitions and master.partitions.is_accepted and not master.whole_table:
        yield "the default partition", "UFM writes it, in a partitions.conf that is not here"
    if master.software == "nvidia":
        yield (
            "NVIDIA's own options",
            "most values are not checked, and the manager is taken to be NVIDIA's",
        )
