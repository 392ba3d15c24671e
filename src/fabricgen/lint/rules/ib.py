"""InfiniBand partitions and their managers. OpenSM reports none of these itself."""

from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.host.effective import env_number
from fabricgen.lint.rule import Fault, grouped, latecomers, rule, undo
from fabricgen.lint.traffic import Network
from fabricgen.opensm.model import Partition
from fabricgen.positions import Origin
from fabricgen.site.origins import Origins
from fabricgen.wording import listed

_MANAGEMENT_KEYS = ("m_key", "sm_key", "sa_key")


def _hosts(partition: Partition) -> tuple[str, ...]:
    return tuple(dict.fromkeys(member.host for member in partition.full))


@rule("ib-duplicate-pkey", Severity.ERROR)
def duplicate_pkey(network: Network) -> Iterator[Fault]:
    """Two partitions have one PKey.

    OpenSM merges them, so their tenants reach each other.
    """
    for subnet in network.site.subnets.values():

        def origin_of(partition: Partition, origins: Origins = subnet.origins) -> Origin:
            return origins.of(("pkey", partition.name))

        for sharing in grouped(subnet.config.partitions, lambda partition: partition.pkey):
            for late, first in latecomers(sharing, origin_of):
                message = f"`{late.name}` has the PKey {late.pkey:#06x}, and so has `{first.name}`."
                yield Fault(origin_of(late), _hosts(late), message, "give each its own")


@rule("ib-manager-in-tenant", Severity.WARNING)
def manager_in_tenant(network: Network) -> Iterator[Fault]:
    """A subnet manager runs on a tenant's host.

    The master's port is a full member of the default partition, so it reaches every host of
    every other tenant, and the host holds the management keys.
    """
    for subnet in network.site.subnets.values():
        partitions = subnet.config.partitions
        for partition in partitions if len(partitions) > 1 else ():
            for manager in (m for m in subnet.config.managers if m.host in _hosts(partition)):
                message = f"{manager.host} manages the subnet, and belongs to `{partition.name}`."
                hint = "run the managers on hosts that are in no tenant"
                yield Fault(subnet.origins.of(("managers",)), (manager.host,), message, hint)


@rule("ib-managers-share-leaf", Severity.WARNING)
def managers_share_leaf(network: Network) -> Iterator[Fault]:
    """Every subnet manager is behind one leaf.

    Losing that leaf leaves the subnet with no manager.
    """
    for subnet in network.site.subnets.values():
        ports = {(manager.host, manager.device) for manager in subnet.config.managers}
        cables = [c for c in network.site.cables if c.fabric == subnet.name and c.a_role == "host"]
        own = [cable.b_device for cable in cables if (cable.a_device, cable.a_port) in ports]
        leaves = set(own)
        are_together = len(own) == len(ports) > 1 and len(leaves) == 1
        if are_together and any(cable.b_device not in leaves for cable in cables):
            hosts = tuple(manager.host for manager in subnet.config.managers)
            message = f"The managers {listed(hosts)} are all behind {leaves.pop()}."
            hint = "list them next to each other in the fabric's `hosts`, or give one a `slot`"
            yield Fault(subnet.origins.of(("managers",)), hosts, message, hint)


@rule("ib-keys-default", Severity.WARNING)
def keys_default(network: Network) -> Iterator[Fault]:
    """A subnet with several tenants leaves a management key at OpenSM's public default.

    Root on any host can then rewrite the partition tables, or take over as manager.
    """
    for subnet in network.site.subnets.values():
        config = subnet.config
        unset = [key for key in _MANAGEMENT_KEYS if key not in config.keys]
        if unset and len(config.partitions) > 1:
            hosts = tuple(manager.host for manager in config.managers)
            message = f"`{subnet.name}` has several tenants, and no {listed(unset, 'or')}."
            hint = f"add `{unset[0]}: {{secret: IB_{unset[0].upper()}}}` under `keys`"
            yield Fault(subnet.origins.of(("keys",)), hosts, message, hint)


@rule("ib-sl-mismatch", Severity.WARNING)
def sl_mismatch(network: Network) -> Iterator[Fault]:
    """NCCL uses another service level than its tenant's class.

    NCCL asks the manager for no path, so only NCCL_IB_SL decides its lane.
    """
    for subnet in network.site.subnets.values():
        for partition in subnet.config.partitions:
            for host in map(network.site.hosts.__getitem__, _hosts(partition)):
                uses_it = any(n.carries_nccl and n.fabric == subnet.name for n in host.setup.nics)
                if uses_it and (sl := env_number(host.setup, "NCCL_IB_SL") or 0) != partition.sl:
                    origin = host.origins.of(("env", "NCCL_IB_SL"))
                    message = f"{host.name} sends on SL {sl}, and its tenant has SL {partition.sl}."
                    hint = f"{undo(origin)}, or give the tenant another class"
                    yield Fault(origin, (host.name,), message, hint)
