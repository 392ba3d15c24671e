"""Who is a member of what, once OpenSM has applied every rule of a partitions.conf in order."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, count
from typing import NamedTuple

from fabricgen.findings.phrases import quoted
from fabricgen.opensm.ibnetdiscover import NodeKind
from fabricgen.opensm.model import DEFAULT_PKEY
from fabricgen.opensm.partition_rules import MemberEntry, Membership, Statement
from fabricgen.opensm.raw_file import Number

# Stand-ins for the ports whose GUIDs the files do not give.
MANAGER, OTHER_HOSTS, OTHER_SWITCHES = -1, -2, -3
UNLISTED: dict[int, NodeKind] = {OTHER_HOSTS: "adapter", OTHER_SWITCHES: "switch"}

LONGEST_NAME = 31
_KINDS = {"ALL_CAS": "adapter", "ALL_SWITCHES": "switch", "ALL_ROUTERS": "router"}


class Grant(NamedTuple):
    """A port's place in a partition, and what gave it."""

    membership: Membership
    statement: Statement | None = None  # None if OpenSM itself adds the port.
    entry: MemberEntry | None = None

    @property
    def is_full(self) -> bool:
        return self.membership != "limited"


@dataclass(slots=True, eq=False, repr=False)
class MergedPartition:
    """The partition that all the rules with one PKey add up to."""

    pkey: int
    name: str
    statements: list[Statement] = field(default_factory=list)
    members: dict[int, Grant] = field(default_factory=dict)

    @property
    def sl(self) -> Number:
        """The SL of its paths. Each rule resets it, so the last one decides."""
        return self.statements[-1].sl if self.statements else Number(0, None)

    @property
    def broadcast(self) -> Statement | None:
        """The rule that makes its IPoIB group."""
        return next((each for each in self.statements if each.flag("ipoib")), None)

    @property
    def has_groups(self) -> bool:
        return any(each.flag("ipoib") or each.groups for each in self.statements)

    @property
    def has_unknown_flags(self) -> bool:
        return not all(pair.flag for each in self.statements for pair in each.flags)

    @property
    def full(self) -> list[int]:
        return [port for port, grant in self.members.items() if grant.is_full]

    def __str__(self) -> str:
        return quoted(self.name)


class PartitionTable:
    """`ports` are those on the fabric, and `manager` is the one that `SELF` stands for."""

    def __init__(
        self, statements: Iterable[Statement], ports: Mapping[int, NodeKind], manager: int
    ) -> None:
        self.ports, self.manager = ports, manager
        self.default = MergedPartition(DEFAULT_PKEY, "Default")
        self.default.members = {**dict.fromkeys(ports, Grant("limited")), manager: Grant("full")}
        self.partitions = {DEFAULT_PKEY: self.default}
        self.first_keys: dict[int, int] = {}  # The ports on which `indx0` holds, with the PKey.
        self._free_keys = (key for key in count(1) if key not in self.partitions)
        for statement in statements:
            self._apply(statement)

    @cached_property
    def tenants(self) -> list[MergedPartition]:
        """The partitions that are there to keep some hosts from others."""
        others = (each for each in self.partitions.values() if each is not self.default)
        return [each for each in others if each.members and not self.is_open(each)]

    @cached_property
    def parts_hosts(self) -> bool:
        """Whether, but for the default partition, some two hosts in partitions could not talk."""
        full: dict[int, set[int]] = defaultdict(set)
        for partition in (each for each in self.partitions.values() if each is not self.default):
            for port in partition.full:
                full[port].add(partition.pkey)
        hosts = (port for port in full if port > 0 and self.ports[port] == "adapter")
        kinds = {(frozenset(full[port]), frozenset(self.keys_by_port[port])) for port in hosts}
        return any(
            a_full.isdisjoint(b_all) and b_full.isdisjoint(a_all)
            for (a_full, a_all), (b_full, b_all) in combinations(kinds, 2)
        )

    def is_open(self, partition: MergedPartition) -> bool:
        """Whether a keyword makes every host a full member."""
        hosts = (port for port, kind in self.ports.items() if kind == "adapter")
        grants = (partition.members.get(port) for port in hosts if port != self.manager)
        entries = (entry for each in partition.statements for entry in each.entries)
        has_keyword = any(entry.target in ("ALL", "ALL_CAS") for entry in entries)
        return has_keyword and all(grant and grant.is_full for grant in grants)

    @cached_property
    def keys_by_port(self) -> dict[int, list[int]]:
        keys = defaultdict(list)
        for partition in self.partitions.values():
            for port in partition.members:
                keys[port].append(partition.pkey)
        return keys

    def named(self, name: str) -> MergedPartition | None:
        """OpenSM searches in the order of the keys as they are on the wire."""
        found = (each for each in self.partitions.values() if each.name == name)
        return min(found, key=lambda each: each.pkey.to_bytes(2, "little"), default=None)

    def ports_of(self, entry: MemberEntry) -> list[int]:
        if isinstance(entry.target, int):
            return [entry.target] if entry.target in self.ports else []
        if entry.target in ("ALL", "SELF"):
            return list(self.ports) if entry.target == "ALL" else [self.manager]
        return [port for port, kind in self.ports.items() if kind == _KINDS.get(entry.target)]

    def _apply(self, statement: Statement) -> None:
        partition = self._partition_of(statement)
        partition.statements.append(statement)
        is_first = statement.flag("indx0")
        for entry in statement.entries:
            grant = Grant(entry.membership, statement, entry)
            for port in self.ports_of(entry):
                partition.members[port] = grant
                if is_first:
                    self.first_keys[port] = partition.pkey
                elif self.first_keys.get(port) == partition.pkey:
                    del self.first_keys[port]

    def _partition_of(self, statement: Statement) -> MergedPartition:
        pkey = statement.written_key & DEFAULT_PKEY
        if not pkey and (namesake := self.named(statement.name)):
            return namesake
        pkey = pkey or next(self._free_keys)
        name = statement.name[:LONGEST_NAME] or f"{pkey:04x}"
        return self.partitions.setdefault(pkey, MergedPartition(pkey, name))
