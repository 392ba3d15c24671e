"""Plans an InfiniBand subnet: its cabling, its managers and its tenants."""

from fabricgen.findings import Finding, Mistake, Severity
from fabricgen.intent.infiniband import Infiniband
from fabricgen.names import as_ranges
from fabricgen.plan.context import Planning
from fabricgen.plan.infiniband.identities import match_guids, read_guid_files, root_switches
from fabricgen.plan.infiniband.partitions import assign_ipoib, check_classes, plan_partition
from fabricgen.plan.ledger import Ledger
from fabricgen.plan.model import PlannedPartition, PlannedSubnet
from fabricgen.plan.nics import NicNames
from fabricgen.plan.rails.fabric import RailPlan, plan_rails
from fabricgen.plan.rails.layout import Layout, record_layout
from fabricgen.wording import listed

_MAX_MANAGERS = 15  # Each needs a priority of its own, above a stray manager's 0.


def plan_infiniband(name: str, fabric: Infiniband, planning: Planning, ledger: Ledger) -> None:
    report = planning.report
    with report.all_steps():
        with report.step():
            check_classes(fabric, report)
        with report.step():
            _check_software(fabric)
        with report.step():
            rows = read_guid_files(fabric, planning)
        with report.step():
            managers = _manager_hosts(fabric, planning)
        with report.step():
            partitions = _partitions(fabric, planning)
        rails = plan_rails(name, fabric, planning, ledger)
    record_layout(fabric, Layout(rails.shape, None), rails.seats, ledger)
    for partition in partitions:
        for host in partition.hosts:
            rails.hosts[host].sl = partition.sl
        if partition.ipoib:
            with report.step():
                assign_ipoib(partition, partition.ipoib, rails.hosts, planning, ledger)
    planning.plan.cables += (rails.host_cable(link, link.nic.rdma) for link in rails.host_links())
    planning.plan.cables += map(rails.cable, rails.links())
    planning.plan.subnets.append(
        PlannedSubnet(
            name=name,
            fabric=fabric,
            hosts=rails.hosts,
            switches=list(rails.switches.values()),
            roots=root_switches(rails),
            uplink_speed=rails.shape.uplink_speed,
            guids=match_guids(fabric, rails, rows, planning),
            managers=_manager_ports(managers, rails),
            partitions=partitions,
            is_open=not partitions and _may_be_open(name, fabric, planning),
        )
    )


def _check_software(fabric: Infiniband) -> None:
    features = {"adaptive_routing": fabric.adaptive_routing, "sharp": fabric.sharp}
    for key in filter(features.get, features):
        if fabric.subnet_manager.software == "opensm":
            message = f"upstream OpenSM cannot set up `{key}`: only NVIDIA's build has it"
            hint = "set `subnet_manager.software: nvidia`, or remove this"
            raise Mistake("intent-unsupported", message, hint, fabric.at(key))
    for platform in (fabric.platform, fabric.spine_platform or fabric.platform):
        if fabric.subnet_manager.software == "opensm" and not platform.upstream_opensm:
            raise Mistake(
                "intent-unsupported",
                f"upstream OpenSM does not know the link speed of the {platform.name}",
                "set `software: nvidia`",
                fabric.subnet_manager.at("software"),
            )


def _manager_hosts(fabric: Infiniband, planning: Planning) -> list[str]:
    managers = planning.inventory.resolve(fabric.subnet_manager, "hosts")
    position = fabric.subnet_manager.at("hosts")
    if absent := set(managers).difference(planning.inventory.resolve(fabric, "hosts")):
        message = f"{listed(as_ranges(absent))} is not on this fabric, so it cannot manage it"
        raise Mistake("intent-conflict", message, "add it to the fabric's `hosts`", position)
    if len(managers) > _MAX_MANAGERS:
        message = f"a subnet has priorities for {_MAX_MANAGERS} managers, not {len(managers)}"
        raise Mistake("intent-capacity", message, "two are enough", position)
    return managers


def _partitions(fabric: Infiniband, planning: Planning) -> list[PlannedPartition]:
    members = set(planning.inventory.resolve(fabric, "hosts"))
    partitions = planning.report.each(
        planning.tenancy.tenants, lambda name: plan_partition(name, fabric, members, planning)
    )
    return sorted(filter(None, partitions), key=lambda partition: partition.pkey)


def _may_be_open(name: str, fabric: Infiniband, planning: Planning) -> bool:
    """Of a subnet with no partition. Taking the last host out of a tenant must not open it."""
    tenants = planning.tenancy.tenants
    for tenant_name, tenant in tenants.items():
        if not tenant.hosts and (tenant.gives("infiniband") or not tenant.networks):
            message = f"`{tenant_name}` has no hosts, so no host of `{name}` can reach another"
            hint = "give it `hosts`; with no tenants at all, every host can reach every other"
            planning.report.warning("intent-unused", message, hint, tenant.at())
            return False
    if tenants:
        message = f"no tenant has hosts on `{name}`, so all of its hosts can reach each other"
        hint = "to keep them apart, list them in tenants' `hosts`"
        planning.report.add(
            Finding("intent-open-subnet", Severity.INFO, message, hint, fabric.at())
        )
    return True


def _manager_ports(managers: list[str], rails: RailPlan) -> list[tuple[str, NicNames]]:
    """Bind each manager to a leaf that no other uses, where its NICs allow it."""
    ports, used = [], set()
    for host in managers:
        leaves = [rails.shape.host_port(0, *seat)[0] for seat in rails.seats[host]]
        rail = next((rail for rail, leaf in enumerate(leaves) if leaf not in used), 0)
        used.add(leaves[rail])
        ports.append((host, rails.hosts[host].nics.ports[rail]))
    return ports
