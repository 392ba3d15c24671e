"""What hosts count on, against what their subnet gives them."""

from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.host.effective import env_number, nccl_sl
from fabricgen.linting.blame import variable_fault
from fabricgen.linting.rule import Fault, rule
from fabricgen.linting.subnets import fault_at, word_of
from fabricgen.network.model import Network
from fabricgen.network.partitions import Partitions
from fabricgen.opensm.deployment import ManagerFiles
from fabricgen.opensm.model import DEFAULT_PKEY, Member
from fabricgen.opensm.partition_parser import VIRTUAL_PORTS
from fabricgen.site.model import Host, Subnet


def _nccl_hosts(network: Network, subnet: Subnet) -> Iterator[list[Host]]:
    partitions, is_only = (
        network.partitions[subnet.name],
        bool(subnet.files and subnet.files.is_only),
    )
    alike = network.traffic.alike_hosts
    return (hosts for hosts in alike if partitions.carries_nccl(hosts[0], is_attached=is_only))


@rule("ib-nccl-pkey", Severity.ERROR)
def nccl_pkey(network: Network) -> Iterator[Fault]:
    """NCCL does not use its tenant's PKey.

    NCCL_IB_PKEY is an index into the port's table of keys, not a key, and is 0 by default. Without
    `indx0`, index 0 holds the default partition, where limited members cannot talk.
    """
    for subnet in network.site.subnets.values():
        setups = (hosts[0].setup for hosts in _nccl_hosts(network, subnet))
        if subnet.files or any(env_number(setup, "NCCL_IB_PKEY") for setup in setups):
            yield from _index_faults(network.partitions[subnet.name])


def _index_faults(partitions: Partitions) -> Iterator[Fault]:
    for host, partition, port in partitions.nccl_members:
        index, table = env_number(host.setup, "NCCL_IB_PKEY") or 0, partitions.key_table(port)
        is_first, is_closed = table.keys[0].pkey != DEFAULT_PKEY, not table.default.is_full
        only_first_works = is_first and not any(key.is_full for key in table.keys[1:])
        if index >= len(table.keys) or (index and only_first_works):
            message = f"NCCL_IB_PKEY is an index, and `{partition.name}` is not at {index}."
            hint = "remove this" if is_first else "give its rule `indx0`, and remove this"
            yield variable_fault([host], "NCCL_IB_PKEY", message, hint)
        elif not index and not is_first and is_closed:
            origin = partitions.subnet.origins.of(("pkey", partition.name))
            message = f"`{partition.name}` is not at index 0, where NCCL on its hosts looks."
            guess = "no job sets NCCL_IB_PKEY" if partitions.subnet.files else ""
            yield Fault(origin, (host.name,), message, "add the flag `indx0`", guess=guess)


@rule("ib-index-unset", Severity.INFO)
def index_unset(network: Network) -> Iterator[Fault]:
    """A tenant's hosts have the default partition at index 0, and are limited there.

    A program that is not told a key, such as NCCL, uses index 0 and cannot connect. OpenSM does not
    keep the other indexes in the order of the file.
    """
    for partitions in network.partitions.values():
        if not (partitions.master and (table := partitions.master.whole_table)):
            continue
        judged = {partition.pkey for _, partition, _ in partitions.nccl_members}
        for partition in (each for each in table.tenants if each.pkey not in judged):
            ports = [p for p in partition.full if p > 0 and table.ports[p] == "adapter"]
            firsts = (partitions.key_table(Member(guid, "", "")).keys[0] for guid in ports)
            is_served = any(key.pkey != DEFAULT_PKEY or key.is_full for key in firsts)
            if len(ports) > 1 and not is_served and not partition.has_unknown_flags:
                message = f"No host of {partition} holds its key at index 0."
                hint = "add the flag `indx0`, if they run NCCL"
                yield fault_at(partition.statements[0].start, message, hint)


@rule("ib-ipoib-absent", Severity.ERROR)
def ipoib_absent(network: Network) -> Iterator[Fault]:
    """IPoIB is used on a partition that has no broadcast group.

    The interface never comes up. Once there is a partitions file, even the default partition has a
    group only with the flag `ipoib`. It is a warning if only the QoS policy expects IPoIB.
    """
    hint = "add the flag `ipoib` to its rule"
    for subnet in network.site.subnets.values():
        master = network.partitions[subnet.name].master
        if not (master and (table := master.whole_table)):
            continue
        # A flag that is misspelt has a finding of its own.
        lacking = {
            pkey: partition
            for pkey, partition in table.partitions.items()
            if not partition.has_groups and not partition.has_unknown_flags
        }
        for line in master.policy.protocol_lines if master.policy else ():
            for partition in filter(None, map(lacking.get, line.ipoib_keys)):
                message = f"This is for IPoIB on {partition}, which has no broadcast group."
                yield fault_at(line.start, message, hint, is_doubtful=True)
        for host in network.site.hosts.values():
            keys = (each.pkey or 0 for each in host.interfaces if each.fabric == subnet.name)
            for partition in filter(None, map(lacking.get, keys)):
                message = f"Hosts use IPoIB on {partition}, which has no broadcast group."
                word = (partition.statements or master.statements)[0].start
                yield fault_at(word, message, hint)._replace(devices=(host.name,))


@rule("ib-sl-not-adaptive", Severity.WARNING)
def sl_not_adaptive(network: Network) -> Iterator[Fault]:
    """Adaptive routing is on, but not for the service level that carries the jobs.

    `ar_sl_mask` has a bit for each SL. Traffic on the others keeps to one path.
    """
    for subnet in (each for each in network.site.subnets.values() if each.config.adaptive_routing):
        for manager in network.partitions[subnet.name].managers:
            if not manager.options:
                continue
            mask, word = manager.options.number("ar_sl_mask", 0xFFFF)
            setups = (hosts[0].setup for hosts in _nccl_hosts(network, subnet))
            sent = {nccl_sl(setup) for setup in setups}
            static = [sl for sl in sorted(sent or manager.service_levels) if not mask >> sl & 1]
            # Without the hosts' files, any SL in use may be that of the jobs.
            is_sure = sent or (manager.partitions and static == manager.service_levels)
            if word and static and is_sure:
                message = f"This leaves out SL {static[-1]}, so its traffic keeps to one path."
                yield fault_at(word, message, f"write {mask | 1 << static[-1]:#06x}")


@rule("ib-feature-off", Severity.WARNING)
def feature_off(network: Network) -> Iterator[Fault]:
    """Hosts count on SHARP or on virtual functions, and the manager does not turn them on.

    Without `sharp_enabled 2`, reductions are not offloaded. The ports of SR-IOV functions stay
    down unless the manager is NVIDIA's, with `virt_enabled 2`.
    """
    for partitions in network.partitions.values():
        subnet, master = partitions.subnet, partitions.master
        if not subnet.config.sharp and (not subnet.files or (master and master.options)):
            yield from _sharp_faults(network, subnet)
        for manager in partitions.managers:
            yield from _function_faults(partitions, manager)


def _function_faults(partitions: Partitions, manager: ManagerFiles) -> Iterator[Fault]:
    if not manager.options or (value := manager.options.number("virt_enabled").value) == 2:
        return
    word, users = word_of(manager, "virt_enabled"), partitions.virtual_functions
    targets = (entry.target for each in manager.statements for entry in each.entries)
    if value == 1 and (users or VIRTUAL_PORTS in targets):
        message = "This keeps the ports of virtual functions down, and the subnet has some."
        yield fault_at(word, message, "write 2")
    elif users:
        host, functions = max(users, key=lambda each: each[1].is_infiniband)
        place = functions.position.seen_from(word.position)
        message = (
            f"{host.name} has virtual functions, from {place}, "
            "and their ports stay down without `virt_enabled 2`."
        )
        hint, guess = "run NVIDIA's manager with `virt_enabled 2`; upstream's OpenSM lacks it", ""
        if manager.software == "nvidia":
            hint, guess = (
                "set `virt_enabled 2`",
                "" if word.text else "the manager's default is not 2",
            )
        guess = guess if functions.is_infiniband else "their NIC runs InfiniBand"
        hosts = tuple(dict.fromkeys(host.name for host, _ in users))
        yield fault_at(word, message, hint, guess=guess)._replace(devices=hosts)


def _sharp_faults(network: Network, subnet: Subnet) -> Iterator[Fault]:
    message = f"NCCL asks for SHARP, which the manager of `{subnet.name}` does not turn on."
    hint = f"set `{'sharp_enabled 2' if subnet.files else 'sharp: true'}`, and run sharp_am"
    for hosts in _nccl_hosts(network, subnet):
        for host in hosts if env_number(hosts[0].setup, "NCCL_COLLNET_ENABLE") else ():
            yield variable_fault([host], "NCCL_COLLNET_ENABLE", message, hint)
