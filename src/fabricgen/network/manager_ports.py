"""Which port of its host each subnet manager binds to, and which subnets meet on one host."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, product
from pathlib import Path
from typing import NamedTuple

from fabricgen.host.rdma_ports import RdmaPort
from fabricgen.opensm.deployment import ManagerFiles, SubnetFiles
from fabricgen.read.opensm.cables import port_names
from fabricgen.read.opensm.grouping import are_on_one_host
from fabricgen.read.opensm.paths import Kinship, home_of, kinship
from fabricgen.site.model import Host, Site
from fabricgen.values.names import short_name


class Binding(NamedTuple):
    manager: ManagerFiles
    host: Host
    port: RdmaPort | None  # None if the host has no port with the manager's `guid`.
    usable: list[RdmaPort]  # The host's InfiniBand ports that may lead to the subnet.
    is_host_sure: bool


class Meeting(NamedTuple):
    """Two subnets that a host is on, each by its master."""

    first: tuple[str, ManagerFiles]
    second: tuple[str, ManagerFiles]
    host: str  # Empty if only the names of the managers' files say so.


def bindings(site: Site) -> Iterator[Binding]:
    """Of each manager whose host's ports are listed."""
    hosts = [host for host in site.hosts.values() if host.rdma_ports]
    for files in _managed(site).values() if hosts else ():
        for manager in files.managers:
            if not manager.options or manager.options.is_open("guid"):
                continue
            host, is_sure = _host_of(manager, files, hosts)
            if host and (manager.guid is None or all(port.guid for port in host.rdma_ports)):
                yield Binding(manager, host, _bound(manager, host), _usable(manager, host), is_sure)


def _host_of(
    manager: ManagerFiles, files: SubnetFiles, hosts: list[Host]
) -> tuple[Host | None, bool]:
    file = manager.path
    for host in hosts:
        if manager.guid and any(port.guid == manager.guid for port in host.rdma_ports):
            return host, True
    if sum(home_of(each.path) == home_of(file) for each in files.managers) > 1:
        return None, False
    named = [host for host in hosts if short_name(host.name) == short_name(home_of(file).name)]
    beside = [h for h in hosts if home_of(Path(h.rdma_ports[0].position.file)) == home_of(file)]
    return (named or beside)[0] if len(named or beside) == 1 else None, bool(named)


def _bound(manager: ManagerFiles, host: Host) -> RdmaPort | None:
    """With no `guid`, OpenSM takes the first port that is not down, whatever its link layer."""
    ports = host.rdma_ports
    if manager.guid:
        return next((port for port in ports if port.guid == manager.guid), None)
    return next((port for port in ports if port.has_link is not False), ports[0])


def _usable(manager: ManagerFiles, host: Host) -> list[RdmaPort]:
    ports = [p for p in host.rdma_ports if p.is_infiniband is not False and p.has_link is not False]
    shown = manager.topology.port_guids if manager.topology else set()
    return [port for port in ports if port.guid in shown] or ports


def rivals_for_a_port(site: Site) -> Iterator[tuple[ManagerFiles, ManagerFiles]]:
    """Managers that should each have a port of their own, and have the same `guid` or none."""
    subnets = _managed(site).values()
    for files in subnets:
        yield from (
            (a, b) for a, b in combinations(files.managers, 2) if a.guid and a.guid == b.guid
        )
    for a, b in combinations((each for files in subnets for each in files.managers), 2):
        if a.guid == b.guid and _are_instances(a, b):
            # Red Hat starts the numbered files with no GUID. Others may be given one.
            is_open = any(each.options and each.options.is_open("guid") for each in (a, b))
            yield from [(a, b)] if a.guid or (_is_numbered(a) and not is_open) else ()


def _is_numbered(manager: ManagerFiles) -> bool:
    return manager.path.suffix[1:].isdecimal()


def _are_instances(a: ManagerFiles, b: ManagerFiles) -> bool:
    """Whether one host runs both, where their GUIDs do not show it."""
    if not (a.options and b.options and are_on_one_host(a, b)):
        return False
    if _is_numbered(a) or _is_numbered(b):  # They may be successive copies of one file.
        return _is_numbered(a) and _is_numbered(b) and a.prefix != b.prefix
    names = {a.path.name, b.path.name}
    has_original = "opensm.conf" in names and len(names) > 1
    return not has_original and kinship(a.path, b.path) is Kinship.PORTS


def meetings(site: Site) -> Iterator[Meeting]:
    subnets = _managed(site)
    ports = {name: _ports_by_host(files) for name, files in subnets.items() if len(subnets) > 1}
    for (a, ours), (b, theirs) in combinations(subnets.items(), 2):
        first, second = (a, ours.managers[0]), (b, theirs.managers[0])
        if (
            ours.topology
            and theirs.topology
            and ours.topology.port_guids & theirs.topology.port_guids
        ):
            continue
        shared = [host for host in ports[a] if host in ports[b]]
        # No port is on two subnets, so then these are two sites with the same names.
        if shared and all(ports[a][host].isdisjoint(ports[b][host]) for host in shared):
            yield Meeting(first, second, min(shared))
        elif any(_run_side_by_side(*pair) for pair in product(ours.managers, theirs.managers)):
            yield Meeting(first, second, "")


def _run_side_by_side(a: ManagerFiles, b: ManagerFiles) -> bool:
    if a.guid and b.guid:
        return a.guid != b.guid and are_on_one_host(a, b)
    # A command line gives them their ports, and may give them their prefixes too.
    are_stated = all(each.options and each.options.word("subnet_prefix") for each in (a, b))
    return are_stated and _are_instances(a, b)


def _ports_by_host(files: SubnetFiles) -> dict[str, set[tuple[str, int]]]:
    found = defaultdict(set)
    for port, (host, device) in port_names(files.topology).items() if files.topology else ():
        if host != "localhost":
            found[host].add((device, port.number))
    return dict(found)


def _managed(site: Site) -> dict[str, SubnetFiles]:
    subnets = ((name, each.files) for name, each in site.subnets.items() if each.files)
    return {name: f for name, f in subnets if f.managers and not f.managers[0].is_spare}
