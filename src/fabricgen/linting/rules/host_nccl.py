"""NCCL's variables: the devices that it picks, and what it is told of the fabric."""

import re
from collections import Counter
from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.findings.phrases import counted, listed
from fabricgen.host.effective import (
    env_number,
    listed_devices,
    runs_nccl_on_roce,
    selects,
)
from fabricgen.host.nics import NicSetup
from fabricgen.host.variables import misreading
from fabricgen.linting.blame import fault_at, variable_fault
from fabricgen.linting.rule import Fault, rule
from fabricgen.network.model import Network
from fabricgen.network.rdma_peers import live_devices, peer_groups, stranded_ports
from fabricgen.opensm.model import DEFAULT_PKEY
from fabricgen.site.model import Host

_DEVICES = "NCCL_IB_HCA"
_LIKELY_INDEXES = range(128)


def _setups(network: Network) -> Iterator[tuple[list[Host], str, NicSetup]]:
    return ((hosts, hosts[0].name, hosts[0].setup) for hosts in network.traffic.alike_hosts)


def _devices(setup: NicSetup) -> dict[str, str]:
    """The RDMA devices that a host is known to have, each with its fabric if that is known."""
    named = {nic.rdma: nic.fabric for nic in setup.nics if nic.rdma}
    return dict.fromkeys(setup.rdma_devices, "") | named


def _absent(setup: NicSetup) -> list[str]:
    """The names in NCCL_IB_HCA that fit none of those."""
    text, devices = setup.variable(_DEVICES) or "^", _devices(setup)
    names, mark = [] if text.startswith("^") else listed_devices(text), "=" * text.startswith("=")
    return [each for each in names if not any(selects(mark + each, d) for d in devices)]


@rule("host-hca-missing", Severity.ERROR)
def hca_missing(network: Network) -> Iterator[Fault]:
    """NCCL_IB_HCA names a device that the host does not have.

    Hosts number their NICs by probe order, so one list seldom fits all. With a rail left out,
    jobs hang or slow down.
    """
    for hosts, name, setup in _setups(network):
        text, devices = setup.variable(_DEVICES) or "^", _devices(setup)
        absent = _absent(setup)
        used = {fabric for device, fabric in devices.items() if fabric and selects(text, device)}
        idle = [d for d, fabric in devices.items() if fabric in used and not selects(text, d)]
        if absent and (setup.rdma_devices or idle) and not misreading(_DEVICES, text):
            message = f"{_DEVICES} names {listed(absent)}, which {name} is not known to have"
            message += f", and leaves out {listed(idle)}." if idle else "."
            fault = variable_fault(hosts, _DEVICES, message, "list this host's own devices")
            # NCCL passes over a name that fits nothing, so one list may serve several models.
            is_complete = all(selects(text, device) for device in devices)
            if not setup.rdma_devices:
                fault = fault._replace(guess=f"{name} has only the devices that its files name")
            elif is_complete:
                fault = fault._replace(guess=f"{name} is meant to have every device in the list")
            yield fault


@rule("host-hca-unreachable", Severity.WARNING)
def hca_unreachable(network: Network) -> Iterator[Fault]:
    """NCCL takes a port that shares no subnet or route with its counterpart on the other hosts.

    It connects like ports without asking whether they can meet, so jobs fail or hang.
    """
    for hosts in peer_groups(network.site):
        pairs = set[frozenset[str]]()
        for port, other in stranded_ports(hosts):
            # Of two ports that miss each other, neither is more at fault.
            if (pair := frozenset(map(str, (port, other)))) not in pairs:
                pairs.add(pair)
                own, far = (each.interface.address or "no address" for each in (port, other))
                message = (
                    f"NCCL takes {port}, which has {own} and shares no subnet or route with"
                    f" {other}, which has {far}."
                )
                hint = f"leave {port.device} out of {_DEVICES}, or give the ports a common network"
                yield variable_fault([port.host], _DEVICES, message, hint)


@rule("host-hca-count", Severity.WARNING)
def hca_count(network: Network) -> Iterator[Fault]:
    """NCCL finds fewer RDMA devices on one host than on the others.

    A job then runs at that host's speed, or hangs. NCCL stops with an error only if
    NCCL_IGNORE_NET_MISMATCH is 0.
    """
    name = "NCCL_IGNORE_NET_MISMATCH"
    for hosts in peer_groups(network.site):
        counts = {h: len(live_devices(h)) for h in hosts if h.rdma_ports}
        shares = Counter(counts.values())
        norm = max(counts, key=lambda host: (shares[counts[host]], counts[host]), default=hosts[0])
        for host in (host for host in counts if counts[host] < counts[norm]):
            if _absent(host.setup):  # host-hca-missing has the cause.
                continue
            message = f"NCCL finds {counted(counts[host], 'RDMA device')} on {host.name}, and"
            message += f" {counts[norm]} on {norm.name}."
            hint = f"bring the missing NIC up, or list in {_DEVICES} the devices that all have"
            is_off = env_number(host.setup, name)
            message += f" {name} turns off its check for that." if is_off else ""
            yield variable_fault([host], name if is_off else _DEVICES, message, hint)


@rule("host-rename-late", Severity.WARNING)
def rename_late(network: Network) -> Iterator[Fault]:
    """A udev rule names RDMA devices from a file that comes after rdma-core's rule 60.

    Where that rule is on, as it is by default, it renames them first. The later one finds no
    device, and NCCL's list then names nothing.
    """
    for host in (host for host in network.site.hosts.values() if host.setup.renames_late):
        message = "rdma-core's rule 60 renames the device before this rule can."
        yield fault_at(host, message, "give the file a number below 60", ("rename",))


@rule("host-hca-extra", Severity.WARNING)
def hca_extra(network: Network) -> Iterator[Fault]:
    """NCCL picks more devices than it is meant to.

    With NCCL_IB_HCA unset it takes every device, those for storage too. Without a leading `=`
    its names are prefixes, so mlx5_1 also picks mlx5_10.
    """
    for hosts, name, setup in _setups(network):
        text, devices = setup.variable(_DEVICES) or "^", _devices(setup)
        fabrics = sorted(set(filter(None, devices.values())))
        names = [] if text.startswith(("^", "=")) else listed_devices(text)
        whole = [each for each in names if each in devices or re.fullmatch(r"mlx5_\d+", each)]
        extra = [d for d in devices if d.startswith(tuple(whole)) and d not in names]
        if setup.leaves_unset(_DEVICES) and len(fabrics) > 1:
            message = f"{name} has no {_DEVICES}, so NCCL uses its NICs on {listed(fabrics)} alike."
            yield variable_fault(hosts, _DEVICES, message, "list the devices of one fabric")
        elif extra:
            message = f"{_DEVICES} on {name} also picks {listed(extra)}."
            yield variable_fault(hosts, _DEVICES, message, "put `=` in front of the list")


@rule("host-hca-prefix", Severity.INFO)
def hca_prefix(network: Network) -> Iterator[Fault]:
    """NCCL_IB_HCA has mlx5_1 and no leading `=`, on a host whose devices are not all known.

    If it has more than ten, mlx5_10 and those after it are picked too.
    """
    for hosts, name, setup in _setups(network):
        text = setup.variable(_DEVICES) or ""
        if "mlx5_1" in listed_devices(text) and "=" not in text[:2] and not setup.rdma_devices:
            message = f"In {_DEVICES} on {name}, mlx5_1 also stands for mlx5_10 to mlx5_19."
            yield variable_fault(hosts, _DEVICES, message, "put `=` in front of the first name")


@rule("host-pkey-as-index", Severity.ERROR)
def pkey_as_index(network: Network) -> Iterator[Fault]:
    """NCCL_IB_PKEY is given a PKey, and takes an index into the port's table.

    Queue pairs cannot connect. UCX_IB_PKEY is the one that takes the key itself.
    """
    variable = "NCCL_IB_PKEY"
    for hosts, name, setup in _setups(network):
        value, text = env_number(setup, variable), setup.variable(variable) or ""
        if value and (value not in _LIKELY_INDEXES or len(text) == len("0x0001")):
            message = f"{variable}={text} on {name} is a key, and not its place in the table."
            hint = "use the number of the file in /sys/class/infiniband/*/ports/1/pkeys that has it"
            fault = variable_fault(hosts, variable, message, hint)
            is_sure = value >= DEFAULT_PKEY
            yield fault._replace(guess="" if is_sure else "the number is not meant as an index")


@rule("host-sharp-on-ethernet", Severity.WARNING)
def sharp_on_ethernet(network: Network) -> Iterator[Fault]:
    """NCCL is told to use CollNet, and runs on RoCE.

    SHARP, which is what CollNet is turned on for, takes InfiniBand switches.
    """
    variable = "NCCL_COLLNET_ENABLE"
    for hosts, name, setup in _setups(network):
        if env_number(setup, variable) and runs_nccl_on_roce(setup):
            message = f"{name} has {variable}, and Ethernet has no SHARP."
            is_shown = any(nic.roce for nic in setup.nics)
            fault = variable_fault(hosts, variable, message, "remove it")
            yield fault._replace(guess="" if is_shown else "NCCL_IB_TC is set for RoCE")


@rule("host-gid-pinned", Severity.INFO)
def gid_pinned(network: Network) -> Iterator[Fault]:
    """NCCL_IB_GID_INDEX is set.

    The index differs in containers, and can move when a link flaps. Since 2.21, NCCL finds the
    right one by itself.
    """
    variable = "NCCL_IB_GID_INDEX"
    for hosts, name, setup in _setups(network):
        if (index := env_number(setup, variable) or 0) > 0:
            message = f"{name} pins the GID index to {index}."
            yield variable_fault(hosts, variable, message, "remove it, unless NCCL is before 2.21")
