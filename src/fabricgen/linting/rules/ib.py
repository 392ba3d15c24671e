"""InfiniBand partitions and their managers. OpenSM reports none of these itself."""

from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.findings.phrases import listed
from fabricgen.findings.positions import Origin
from fabricgen.host.effective import nccl_sl
from fabricgen.linting.rule import Fault, latecomers, rule, undo
from fabricgen.network.model import Network
from fabricgen.opensm.model import ManagerPort, SubnetPartition
from fabricgen.opensm.options import MANAGEMENT_KEYS
from fabricgen.site.origins import Origins
from fabricgen.values.groups import grouped


def _runs_on(manager: ManagerPort, partition: SubnetPartition) -> bool:
    return any(port.host == manager.host or port.guid == manager.guid for port in partition.full)


@rule("ib-duplicate-pkey", Severity.ERROR)
def duplicate_pkey(network: Network) -> Iterator[Fault]:
    """Two partitions have one PKey.

    OpenSM merges them, so their tenants reach each other.
    """
    for subnet in network.site.subnets.values():

        def origin_of(partition: SubnetPartition, origins: Origins = subnet.origins) -> Origin:
            return origins.of(("pkey", partition.name))

        for sharing in grouped(subnet.config.partitions, lambda partition: partition.pkey):
            for late, first in latecomers(sharing, origin_of):
                message = f"`{late.name}` has the PKey {late.pkey:#06x}, and so has `{first.name}`."
                hosts = tuple(dict.fromkeys(member.host for member in late.full))
                # One partition may be written as two rules, such as one for its limited members.
                are_two = late.full and first.full and set(late.full) != set(first.full)
                guess = "they are meant to be two" if subnet.files and not are_two else ""
                yield Fault(origin_of(late), hosts, message, "give each its own", guess=guess)


@rule("ib-manager-in-tenant", Severity.WARNING)
def manager_in_tenant(network: Network) -> Iterator[Fault]:
    """A subnet manager runs on a tenant's host.

    The master's port is a full member of the default partition, so it reaches every host of
    every other tenant, and the host holds the management keys.
    """
    for subnet in network.site.subnets.values():
        tenants = network.partitions[subnet.name].tenants
        for manager in subnet.config.managers if len(tenants) > 1 else ():
            own = [partition for partition in tenants if _runs_on(manager, partition)]
            # A host in several partitions is shared infrastructure, and belongs to no tenant.
            if len(own) == 1:
                message = f"{manager.host} manages the subnet, and belongs to `{own[0].name}`."
                hint = "run the managers on hosts that are in no tenant"
                yield Fault(subnet.origins.of(("managers",)), (manager.host,), message, hint)


@rule("ib-managers-share-leaf", Severity.WARNING)
def managers_share_leaf(network: Network) -> Iterator[Fault]:
    """Every subnet manager is behind one leaf.

    Losing that leaf leaves the subnet with no manager.
    """
    for subnet in network.site.subnets.values():
        ports = {(manager.host, manager.device) for manager in subnet.config.managers}
        cables = network.topology.fabric(subnet.name).host_cables
        own = [cable.b_device for cable in cables if (cable.a_device, cable.a_port) in ports]
        leaves = set(own)
        are_together = len(own) == len(ports) > 1 and len(leaves) == 1
        if are_together and any(cable.b_device not in leaves for cable in cables):
            hosts = tuple(manager.host for manager in subnet.config.managers)
            message = f"The managers {listed(hosts)} are all behind {leaves.pop()}."
            hint = "list them next to each other in the fabric's `hosts`, or give one a `slot`"
            hint = "cable one of them to another leaf" if subnet.files else hint
            yield Fault(subnet.origins.of(("managers",)), hosts, message, hint)


@rule("ib-keys-default", Severity.WARNING)
def keys_default(network: Network) -> Iterator[Fault]:
    """A subnet with several tenants leaves a management key at OpenSM's public default.

    Root on any host can then rewrite the partition tables, or take over as manager.
    """
    for subnet in network.site.subnets.values():
        config, files = subnet.config, subnet.files
        unset = [key for key in MANAGEMENT_KEYS if key not in config.keys]
        is_known = not files or files.shows_keys
        if unset and is_known and len(network.partitions[subnet.name].tenants) > 1:
            hosts = tuple(manager.host for manager in config.managers)
            message = f"`{subnet.name}` has several tenants, and no {listed(unset, 'or')}."
            hint = f"add `{unset[0]}: {{secret: IB_{unset[0].upper()}}}` under `keys`"
            if files:
                hint = f"set `{unset[0]}` to one secret 64-bit number on every manager"
            yield Fault(subnet.origins.of(("keys",)), hosts, message, hint)


@rule("ib-sl-mismatch", Severity.WARNING)
def sl_mismatch(network: Network) -> Iterator[Fault]:
    """NCCL uses another service level than its tenant's class.

    NCCL asks the manager for no path, so only NCCL_IB_SL decides its lane.
    """
    for partitions in network.partitions.values():
        for host, partition, port in partitions.nccl_members:
            sl = nccl_sl(host.setup)
            # In existing files, a host can be a full member of more partitions than NCCL's.
            if sl != partition.sl and partitions.key_table(port).keys[0].pkey == partition.pkey:
                origin = host.origins.of(("env", "NCCL_IB_SL"))
                message = f"{host.name} sends on SL {sl}, and its tenant has SL {partition.sl}."
                hint = f"{undo(origin)}, or give the tenant another class"
                yield Fault(origin, (host.name,), message, hint)
