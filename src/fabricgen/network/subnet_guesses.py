"""What a subnet's existing files leave open.

Each guess comes with a rival: the same files, read without it. Whatever holds of the subnet and not
of a rival rests on that guess, however it was worked out.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import NamedTuple

from fabricgen.findings.phrases import listed
from fabricgen.network.model import Network
from fabricgen.opensm.deployment import Companion, ManagerFiles, SubnetFiles
from fabricgen.opensm.partition_parser import parse_partitions
from fabricgen.read.opensm.config import describe
from fabricgen.site.model import Host, Site, Subnet
from fabricgen.site.origins import Origins

_FILES: tuple[Companion, ...] = ("partitions", "policy", "roots")


class SubnetGuess(NamedTuple):
    clause: str
    rival: Callable[[], Network]


def alone(site: Site, subnet: Subnet) -> Network:
    """The site with no other subnet."""
    return Network(replace(site, subnets={subnet.name: subnet}))


def subnet_guesses(site: Site, subnet: Subnet) -> Iterator[SubnetGuess]:
    if not (files := subnet.files) or not (managers := files.managers):
        return
    rival = partial(_rival, site, subnet)
    if files.is_guessed and len(managers) > 1:
        clause = f"{listed(manager.name for manager in managers)} manage one subnet"
        yield SubnetGuess(clause, partial(rival, files, [[manager] for manager in managers]))
    for kind in _FILES:
        if readers := [manager for manager in managers if kind in manager.guessed]:
            name = getattr(readers[0], kind).raw.name
            kept = [_without(each, kind) if each in readers else each for each in managers]
            apart = ([_with_only(manager, kind)] for manager in readers)
            yield SubnetGuess(
                f"{readers[0].name} reads {name}", partial(rival, files, [kept, *apart])
            )
    if files.topology and any("topology" in manager.guessed for manager in managers):
        kept = [_without(manager, "topology") for manager in managers]
        every = {(host.name, i.name) for host in site.hosts.values() for i in host.interfaces}
        clause = f"{PurePath(files.topology.source).name} shows the subnet of {managers[0].name}"
        yield SubnetGuess(clause, partial(rival, files, [kept], every))
    if any(manager.software == "opensm" for manager in managers):
        clause = "the manager is upstream's OpenSM, and not NVIDIA's"
        yield SubnetGuess(clause, lambda: rival(files, [list(map(_of_any_maker, managers))]))
    if site.hosts and (files.is_only or files.guessed_interfaces):
        unshown = replace(files, is_only=False)
        clause = f"the hosts are on the subnet `{subnet.name}`"
        yield SubnetGuess(clause, partial(rival, unshown, [managers], files.guessed_interfaces))


def _without(manager: ManagerFiles, kind: Companion) -> ManagerFiles:
    copy = replace(manager)
    setattr(copy, kind, None)
    return copy


def _with_only(manager: ManagerFiles, kind: Companion) -> ManagerFiles:
    lone = ManagerFiles(manager.name, topology=manager.topology, software=manager.software)
    setattr(lone, kind, getattr(manager, kind))
    return lone


def _of_any_maker(manager: ManagerFiles) -> ManagerFiles:
    file = manager.partitions
    if file and not file.is_accepted:
        file = parse_partitions(file.raw, has_virtual_ports=True)
    return replace(manager, software=None, partitions=file)


def _rival(
    site: Site,
    subnet: Subnet,
    files: SubnetFiles,
    groups: Sequence[Sequence[ManagerFiles]],
    detached: Collection[tuple[str, str]] = (),
) -> Network:
    """The first group of managers keeps the subnet's name and its hosts, less `detached`."""
    subnets = {}
    for number, group in enumerate(groups):
        name, origins = subnet.name + "'" * number, Origins(subnet.origins.device)
        config = describe(list(group), group[0].topology, subnet.config.keys, origins)
        own = replace(files, managers=tuple(group), is_only=files.is_only and not number)
        subnets[name] = Subnet(name, config, origins, own)

    def off_the_subnet(host: Host) -> Host:
        interfaces = [
            replace(each, fabric="")
            if each.fabric == subnet.name and (host.name, each.name) in detached
            else each
            for each in host.interfaces
        ]
        return replace(host, interfaces=interfaces)

    hosts = {name: off_the_subnet(host) for name, host in site.hosts.items()}
    return Network(replace(site, subnets=subnets, hosts=hosts))
