"""Follows each traffic class from NCCL through the NIC to the switches' queues.

It reads what the devices are really given, so an override shows as a variant beside the rule.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from fabricgen.findings.phrases import counted, listed
from fabricgen.host.effective import asked_tos, env_number, nccl_sl, nic_qos
from fabricgen.host.nics import NicRoce
from fabricgen.network.traffic import Sender
from fabricgen.network.treatment import Treatment
from fabricgen.opensm.model import SubnetConfig, VirtualLanes
from fabricgen.report.fabric import ReportFabric
from fabricgen.report.units import size
from fabricgen.values.qos import Ecn, PortQos, Setting

_CONTROLS = {"spectrum-x": "Spectrum-X congestion control", "dcqcn": "DCQCN"}

Words = tuple[str, ...]  # A headline, then its details.


class Variant(NamedTuple):
    words: Words
    devices: list[str]  # Those that do this.


Stage = list[Variant]  # The most common first.


class ClassJourney(NamedTuple):
    fabric: str
    name: str
    source: Stage
    nic: Stage
    ingress: Stage
    queue: Stage
    only_from: tuple[str, ...] = ()  # Its hosts, if most others send with another DSCP.


def traffic_classes(fabrics: list[ReportFabric]) -> Iterator[ClassJourney]:
    for fabric in fabrics:
        if subnet := fabric.site.subnets.get(fabric.name):
            if not fabric.is_unplanned or subnet.config.managers:
                yield from _infiniband(fabric, subnet.config)
        elif fabric.topology.cables or not fabric.is_unplanned:
            yield from _ethernet(fabric)


def _stage(variants: Iterable[tuple[Words, Iterable[str]]]) -> Stage:
    devices: dict[Words, dict[str, None]] = defaultdict(dict)
    for words, names in variants:
        devices[words].update(dict.fromkeys(names))
    stage = [Variant(words, list(names)) for words, names in devices.items()]
    return sorted(stage, key=lambda variant: -len(variant.devices))


def _everywhere(*words: str) -> Stage:
    return [Variant(words, [])]


def _ethernet(fabric: ReportFabric) -> Iterator[ClassJourney]:
    senders = [each for each in fabric.network.traffic.senders if each.nic.fabric == fabric.name]
    switches = _switches_by_qos(fabric)

    def row(name: str, dscp: int, source: Stage, nic: Stage) -> ClassJourney:
        def at_switches(describe: Callable[[Treatment], Words]) -> Stage:
            return _stage(
                (describe(Treatment.at(qos, dscp)), names) for qos, names in switches.items()
            )

        return ClassJourney(
            fabric.name, name, source, nic, at_switches(_classified), at_switches(_queued)
        )

    hosts: dict[int, set[str]] = defaultdict(set)
    for sender in senders:
        hosts[sender.dscp].update(sender.names)
    for rank, dscp in enumerate(sorted(hosts, key=lambda dscp: -len(hosts[dscp]))):
        own = [sender for sender in senders if sender.dscp == dscp]
        source = _stage((_asked(sender), sender.names) for sender in own)
        rdma = row("RDMA", dscp, source, _stage((_sent(s.roce, dscp), s.names) for s in own))
        yield rdma._replace(only_from=tuple(sorted(hosts[dscp]))) if rank else rdma
    for dscp in dict.fromkeys(sender.roce.cnp_dscp for sender in senders):
        own = [sender for sender in senders if sender.roce.cnp_dscp == dscp]
        nic = _stage(((f"DSCP {dscp}", f"priority {s.roce.cnp_priority}"), s.names) for s in own)
        yield row("CNP", dscp, _everywhere("The receiving NIC", "in answer to ECN marks"), nic)
    alone = "Unmarked traffic" if fabric.is_unplanned else "All traffic"
    name = "Other traffic" if senders else alone
    yield row(name, 0, _everywhere("Unmarked"), _everywhere("DSCP 0"))


def _switches_by_qos(fabric: ReportFabric) -> dict[PortQos, dict[str, None]]:
    found: dict[PortQos, dict[str, None]] = defaultdict(dict)
    for name in filter(fabric.site.switches.__contains__, fabric.roles):
        ports = fabric.site.switches[name].view.ports
        for port in fabric.topology.ports(name):
            found[ports[port].qos][name] = None
    return found


def _asked(sender: Sender) -> Words:
    setup = sender.hosts[0].setup
    asked = setup.variable("NCCL_IB_TC")
    if not sender.knows(Setting.TOS):
        return ("No file shows the ToS", "so this DSCP is assumed")
    if sender.is_unmarked:
        return ("NCCL_IB_TC is not set",)
    if not sender.nic.carries_nccl or asked is None:
        return ("RDMA programs", f"get ToS {sender.tos}")
    if asked_tos(setup) != sender.tos:
        return (f"NCCL_IB_TC={asked}", f"the driver replaces it with {sender.tos}")
    return (f"NCCL_IB_TC={asked}",)


def _sent(roce: NicRoce, dscp: int) -> Words:
    priority = nic_qos(roce).priority_of(dscp)
    pfc = "PFC" if priority in roce.pfc else "no PFC"
    control = _CONTROLS[roce.congestion_control] if priority in roce.reacting_priorities else None
    return (
        f"DSCP {dscp}",
        f"priority {priority}, {'PFC not shown' if Setting.PFC in roce.unknown else pfc}",
        control or "no congestion control",
    )


def _classified(at: Treatment) -> Words:
    return (
        f"Priority {at.priority}",
        "lossy" if at.loss(is_leaving=False) else "lossless, by PFC",
        *["DSCP is not trusted"] * (not at.qos.trusts_dscp),
    )


def _queued(at: Treatment) -> Words:
    return (
        f"Queue {at.queue.traffic_class}",
        "strict priority" if at.queue.strict else f"weight {at.queue.weight}%",
        _marking(at.queue.ecn),
        *[f"leaves as DSCP {at.dscp_after}"] * (at.dscp_after != at.dscp),
    )


def _marking(ecn: Ecn | None) -> str:
    if ecn is None:
        return "no ECN"
    low, high = (f"{each}%" if ecn.relative else size(each) for each in (ecn.minimum, ecn.maximum))
    return f"ECN from {low} to {high}, up to {ecn.probability}%"


def _infiniband(fabric: ReportFabric, config: SubnetConfig) -> Iterator[ClassJourney]:
    nccl: dict[int, list[tuple[Words, list[str]]]] = defaultdict(list)
    subnet = fabric.network.partitions[fabric.name]
    for alike in fabric.network.traffic.alike_hosts:
        hosts = [host.name for host in alike if host.name in fabric.gpus]
        if hosts and subnet.carries_nccl(alike[0], is_attached=True):
            asked = env_number(alike[0].setup, "NCCL_IB_SL")
            words = ("NCCL_IB_SL is not set",) if asked is None else (f"NCCL_IB_SL={asked}",)
            nccl[nccl_sl(alike[0].setup)].append((words, hosts))
    for sl in sorted({*config.class_names, *nccl, 0}, key=lambda sl: (not sl, sl)):
        partitions = [f"{p.name} ({p.pkey:#06x})" for p in config.partitions if p.sl == sl]
        services = sum(len(service.ids) for service in config.services if service.sl == sl)
        by_path = (
            *[f"in {listed(partitions)}"] * bool(partitions),
            *[f"to {counted(services, 'service id')}"] * bool(services),
            *["and all others" if partitions or services else "that no class claims"] * (not sl),
        )
        source = _stage(nccl[sl]) + _everywhere("Paths from the manager", *by_path) * bool(by_path)
        lane = config.lanes.sl_to_vl[sl]
        yield ClassJourney(
            fabric.name,
            config.class_names.get(sl, f"SL {sl}" if sl else "Default"),
            source or _everywhere("Programs that ask for it"),
            _everywhere(f"SL {sl}"),
            _everywhere(f"VL {lane}", "lossless, by credits"),
            _everywhere(*_arbitrated(config.lanes, lane)),
        )


def _arbitrated(lanes: VirtualLanes, lane: int) -> Words:
    if lane in dict(lanes.high):
        return ("Served first", "in the high-priority table")
    weight, total = dict(lanes.low).get(lane, 0), sum(weight for _, weight in lanes.low)
    return (f"{weight / (total or 1):.0%} of a busy link", f"weight {weight} of {total}")
