"""Who is in which InfiniBand partition, and on which lane a service level travels."""

from collections import defaultdict
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from fabricgen.findings.positions import Origin
from fabricgen.host.effective import selects
from fabricgen.host.rdma_ports import VirtualFunctions
from fabricgen.network.degraded_links import DegradedLink, degraded_links
from fabricgen.opensm.deployment import ManagerFiles
from fabricgen.opensm.lane_tables import DROP
from fabricgen.opensm.membership import OTHER_HOSTS
from fabricgen.opensm.model import DEFAULT_PKEY, Member, SubnetPartition
from fabricgen.opensm.raw_file import RawWord
from fabricgen.read.opensm.config import names_of_ports
from fabricgen.site.model import Host, Site, Subnet


class PKeyEntry(NamedTuple):
    """A port's membership of one partition."""

    pkey: int
    name: str
    is_full: bool
    sl: int
    origin: Origin

    def reaches(self, other: "PKeyEntry") -> bool:
        return self.pkey == other.pkey and (self.is_full or other.is_full)


class Caveat(Enum):
    """Why a port's keys do not simply follow from a list of members."""

    LIKELY_MASTER = auto()  # It has the highest priority, and the master's port reaches all.
    NO_FILE = auto()
    REJECTED_FILE = auto()
    UNKNOWN_GUID = auto()


class PKeyTable(NamedTuple):
    keys: list[PKeyEntry]  # Index 0 comes first. OpenSM keeps the others in no known order.
    caveat: Caveat | None = None

    @property
    def default(self) -> PKeyEntry:
        """Every port is in the default partition."""
        return next(key for key in self.keys if key.pkey == DEFAULT_PKEY)


class Lane(NamedTuple):
    number: int
    has_turn: bool  # Whether an arbitration table gives it any of the link.
    origin: Origin


class Partitions:
    """Those of one subnet, as its master manager sets them up."""

    def __init__(self, site: Site, subnet: Subnet) -> None:
        self._site, self.subnet = site, subnet
        self.managers = subnet.files.managers if subnet.files else ()
        # An intent's subnet has no files, and neither has one that only a dump shows.
        self.master = self.managers[0] if self.managers else None
        self.topology = subnet.files.topology if subnet.files else None

    @cached_property
    def degraded(self) -> list[DegradedLink]:
        return degraded_links(self.topology) if self.topology else []

    @cached_property
    def tenants(self) -> list[SubnetPartition]:
        """The partitions that keep somebody out."""
        partitions = self.subnet.config.partitions
        if not self.master:
            return list(partitions)
        keys = {partition.pkey for partition in self.master.table.tenants}
        return [partition for partition in partitions if partition.pkey in keys]

    def port(self, host: str, device: str) -> Member:
        return Member(self._guids.get((host, device), OTHER_HOSTS), host, device)

    def key_table(self, port: Member) -> PKeyTable:
        """Existing files know a port by its GUID, and an intent by its host and device."""
        if not self.subnet.files:
            return self._planned_table(port.host, port.device)
        if self.master and (file := self.master.partitions) and file.is_accepted:
            return self._read_table(self.master, port.guid)
        caveat = Caveat.REJECTED_FILE if self.master and self.master.partitions else Caveat.NO_FILE
        return PKeyTable([PKeyEntry(DEFAULT_PKEY, "Default", True, 0, self._origin(None))], caveat)

    def lane(self, sl: int, is_switch: bool) -> Lane:
        """The lane on which a host's or a switch's port sends a service level."""
        lanes, by_map, by_weight = self.subnet.config.lanes, None, None
        if self.master and (tables := self.master.lane_tables):
            own = tables[is_switch]
            lanes, by_map = own.lanes, own.word("sl2vl")
            by_weight = own.word("vlarb_low") or own.word("vlarb_high")
        number = lanes.sl_to_vl[sl]
        has_turn = any(lane == number and weight for lane, weight in (*lanes.high, *lanes.low))
        word = by_map if has_turn or number == DROP else by_weight or by_map
        return Lane(number, has_turn, self._origin(word))

    @cached_property
    def nccl_members(self) -> list[tuple[Host, SubnetPartition, Member]]:
        """Each tenant's host that runs NCCL here, with one of its ports in the partition."""
        return [
            (host, partition, port)
            for partition in self.tenants
            for name, port in {m.host: m for m in partition.full if self._may_carry_nccl(m)}.items()
            if (host := self._site.hosts.get(name)) and self.carries_nccl(host, is_attached=True)
        ]

    @cached_property
    def virtual_functions(self) -> list[tuple[Host, VirtualFunctions]]:
        """Those of the hosts that a file shows on the subnet, or of all if there is no other."""
        hosts = {host for host, _ in self._guids}
        elsewhere = self.subnet.files and not self.subnet.files.is_only
        return [
            (host, each)
            for host in self._site.hosts.values()
            for each in host.virtual_functions
            if not elsewhere
            or (host.name, each.device) in self._guids
            or (host.name in hosts and not each.device)
            or any(
                nic.fabric == self.subnet.name and nic.rdma == each.device
                for nic in host.setup.nics
            )
        ]

    def carries_nccl(self, host: Host, is_attached: bool) -> bool:
        """`is_attached` says that the host is on the subnet, though its files may not show it."""
        nics = [nic for nic in host.setup.nics if nic.carries_nccl]
        is_cabled = any(nic.fabric == self.subnet.name for nic in nics)
        if not self.subnet.files:
            return is_cabled
        has_settings = any(name.startswith("NCCL_") for name, _ in host.setup.env)
        is_elsewhere = any(nic.fabric or nic.roce for nic in nics)
        return has_settings and (is_cabled or (is_attached and not is_elsewhere))

    def _may_carry_nccl(self, port: Member) -> bool:
        """A storage port of a host may be in a partition that NCCL does not use."""
        host = self._site.hosts.get(port.host) if self.subnet.files else None
        devices = host.setup.variable("NCCL_IB_HCA") if host else None
        return not devices or not port.device.startswith("mlx") or selects(devices, port.device)

    @cached_property
    def _guids(self) -> dict[tuple[str, str], int]:
        return {name: guid for guid, name in names_of_ports(self.managers).items()}

    @cached_property
    def _planned_keys(self) -> dict[tuple[str, str], list[PKeyEntry]]:
        found = defaultdict(list)
        for each in self.subnet.config.usable_partitions:
            origin = self.subnet.origins.of(("pkey", each.name))
            for members, is_full in ((each.full, True), (each.limited, False)):
                key = PKeyEntry(each.pkey, each.name, is_full, each.sl, origin)
                for member in members:
                    found[member.host, member.device].append(key)
        return found

    def _planned_table(self, host: str, device: str) -> PKeyTable:
        config, own = self.subnet.config, self._planned_keys.get((host, device), [])
        is_master = any((each.host, each.device) == (host, device) for each in config.masters)
        is_open, origin = config.shared_ipoib is not None, self.subnet.origins.of(("managers",))
        default = PKeyEntry(DEFAULT_PKEY, "Default", is_master or is_open, 0, origin)
        keys = [*(k for k in own if k.is_full), default, *(k for k in own if not k.is_full)]
        return PKeyTable(keys, Caveat.LIKELY_MASTER if is_master and not is_open else None)

    def _read_table(self, master: ManagerFiles, guid: int) -> PKeyTable:
        table = master.table
        guid = guid if guid in table.ports else OTHER_HOSTS
        first = table.first_keys.get(guid, DEFAULT_PKEY)
        keys = []
        for pkey in sorted(table.keys_by_port.get(guid, ()), key=lambda pkey: pkey != first):
            partition = table.partitions[pkey]
            grant, sl = partition.members[guid], master.path_sl(partition).value & 0xF
            origin = self._origin(grant.entry.name if grant.entry else None)
            name = (grant.statement and grant.statement.name) or partition.name
            keys.append(PKeyEntry(pkey, name, grant.is_full, sl, origin))
        keys = keys or [PKeyEntry(DEFAULT_PKEY, "Default", False, 0, self._origin(None))]
        return PKeyTable(keys, Caveat.UNKNOWN_GUID if guid == OTHER_HOSTS else None)

    def _origin(self, word: RawWord | None) -> Origin:
        return Origin(word.position, 1) if word else self.subnet.origins.device
