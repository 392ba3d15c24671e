"""A subnet's traffic classes, its tenants' partitions and their IPoIB addresses."""

from fabricgen.addresses import Prefix
from fabricgen.findings import Mistake, Report
from fabricgen.intent.infiniband import Infiniband
from fabricgen.names import as_ranges
from fabricgen.opensm.lanes import MAX_LANES
from fabricgen.plan.context import Planning
from fabricgen.plan.ledger import Choices, Demand, Ledger, address_of
from fabricgen.plan.model import IpoibAddress, PlannedPartition, RailAttachment
from fabricgen.plan.pools import subnet_too_small, usable
from fabricgen.positions import Origin
from fabricgen.wording import counted, listed, quoted, suggest

_LONGEST_PARENT = 10  # An interface name holds 15 characters, and `.8001` takes five.


def check_classes(fabric: Infiniband, report: Report) -> None:
    owners: dict[int, str] = {}
    total = 0
    for name, entry in fabric.classes.items():
        with report.step():
            if (entry.share is None) == (entry.priority is None):
                message = f"the class `{name}` needs either a `share` or `priority: high`"
                raise Mistake("intent-conflict", message, "give exactly one of them", entry.at())
            if (other := owners.setdefault(entry.sl, name)) != name:
                message = f"the class `{other}` already has SL {entry.sl}"
                raise Mistake("intent-conflict", message, "give each its own", entry.at("sl"))
            if total <= 100 < (total := total + (entry.share or 0)):
                message = f"with `{name}`, the shares add up to {total}"
                hint = "keep them to 100 or less; what is left goes to SL 0"
                raise Mistake("intent-capacity", message, hint, entry.at("share"))
    if len({0, *owners}) > MAX_LANES:
        message = f"a link has {MAX_LANES} virtual lanes, and SL 0 always takes one"
        hint = f"use at most {MAX_LANES - 1} other classes"
        raise Mistake("intent-capacity", message, hint, fabric.at("classes"))


def plan_partition(
    name: str, fabric: Infiniband, members: set[str], planning: Planning
) -> PlannedPartition | None:
    """None if the tenant has no host on this subnet."""
    tenant, report = planning.tenancy.tenants[name], planning.report
    wishes = tenant.infiniband
    hosts = [host for host in planning.tenancy.hosts_of(name) if host in members]
    if not hosts:
        return None
    with report.all_steps():
        with report.step():
            clients = planning.inventory.resolve(wishes, "clients")
        with report.step():
            if wishes.traffic_class not in (None, *fabric.classes):
                message = f"the fabric has no class {quoted(wishes.traffic_class)}"
                hint = suggest(wishes.traffic_class or "", fabric.classes, "add it to `classes`")
                raise Mistake("intent-unknown-reference", message, hint, wishes.at("class"))
    if absent := [host for host in clients if host not in members]:
        message = f"{listed(as_ranges(absent))} is not on this tenant's InfiniBand fabric"
        report.warning("intent-unused", message, "remove it here", wishes.at("clients"), absent)
    limited = members.difference(hosts)
    return PlannedPartition(
        name=name,
        pkey=wishes.pkey or tenant.id,
        pkey_origin=Origin(wishes.at("pkey"), 1) if wishes.pkey else Origin(tenant.at("id")),
        sl=fabric.classes[wishes.traffic_class].sl if wishes.traffic_class else 0,
        hosts=hosts,
        clients=[host for host in clients if host in limited],
        ipoib=wishes.ipoib,
    )


def assign_ipoib(
    partition: PlannedPartition,
    subnet: Prefix,
    hosts: dict[str, RailAttachment],
    planning: Planning,
    ledger: Ledger,
) -> None:
    """Give every member a run of addresses, one for each of its rails."""
    position = planning.tenancy.tenants[partition.name].infiniband.at("ipoib")
    members = partition.hosts + partition.clients
    needed = sum(hosts[host].nics.count for host in members)
    demand = Demand(
        members,
        Choices.addresses(usable(subnet)),
        "IPoIB address",
        "ipoib",
        position,
        lambda: subnet_too_small(
            "ipoib", subnet, max(needed + 2, subnet.size + 1), counted(needed, "port"), position
        ),
        width=lambda host: hosts[host].nics.count,
    )
    table = f"ipoib {partition.name}@{partition.pkey}"
    held = ledger.held_by("ipoib", partition.name, partition.pkey, planning.tenancy.tenants)
    full_members = set(partition.hosts)
    for host, first in ledger.allocate(table, [demand], held).items():
        # A full member has this key at index 0, which is the parent interface's own partition.
        on_parent = host in full_members
        for nic in hosts[host].nics.ports:
            if not on_parent and len(nic.netdev) > _LONGEST_PARENT:
                raise Mistake(
                    "intent-invalid-value",
                    f"{nic.netdev} is too long a name to have an IPoIB child interface",
                    f"use `netdev` names of at most {_LONGEST_PARENT} characters",
                    hosts[host].nics.position,
                )
            prefix = Prefix(address_of(first) + nic.rail, subnet.length)
            address = IpoibAddress(partition.pkey, prefix, on_parent, Origin(position, 1))
            hosts[host].ipoib.setdefault(nic, []).append(address)
