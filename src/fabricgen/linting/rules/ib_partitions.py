"""What the rules of a partitions.conf add up to: who reaches whom, and over which key."""

from collections import Counter
from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.findings.phrases import counted, quoted
from fabricgen.linting.rule import Fault, rule
from fabricgen.linting.subnets import fault_at, managers, merged_partitions, option_files
from fabricgen.network.model import Network
from fabricgen.opensm.membership import MergedPartition
from fabricgen.opensm.model import DEFAULT_PKEY
from fabricgen.opensm.partition_parser import VIRTUAL_PORTS
from fabricgen.opensm.partition_rules import MemberEntry, Statement
from fabricgen.opensm.raw_file import Number, RawWord
from fabricgen.opensm.topology import SubnetMap
from fabricgen.values.groups import grouped
from fabricgen.values.quantities import format_speed

_TABLE_SIZE = 128
_MEANT_TO_PART = "the partitions are meant to keep hosts apart"
_NO_MORE_RULES = "UFM adds no member"


def _by_name(partition: MergedPartition) -> list[list[Statement]]:
    """Rules under two names were not meant to be one partition, which is another mistake."""
    return grouped(partition.statements, lambda each: each.name or partition.name)


@rule("ib-default-partition-open", Severity.ERROR)
def default_partition_open(network: Network) -> Iterator[Fault]:
    """Tenants' hosts are full members of the default partition.

    Every port is in that partition, so a full member reaches them all, whatever other partitions
    there are. It is a warning unless the others would keep some two hosts apart, and for a port
    that is listed by its GUID.
    """
    for table in (manager.table for manager in managers(network) if manager.table.tenants):
        tenants = Counter(port for partition in table.tenants for port in partition.full)
        has_several = len(table.tenants) > 1
        others = (port for port in table.default.full if port != table.manager)
        hosts = (port for port in others if table.ports[port] == "adapter")
        entries = dict.fromkeys(table.default.members[port].entry for port in hosts)
        for name, _, target, _ in filter(None, entries):
            if target in ("ALL", "ALL_CAS"):
                message = f"All hosts reach each other here, so {table.tenants[0]} parts nobody."
                hint = "write `ALL=limited, ALL_SWITCHES=full, SELF=full`"
                yield fault_at(
                    name, message, hint, guess="" if table.parts_hosts else _MEANT_TO_PART
                )
            elif has_several and isinstance(target, int) and tenants[target] == 1:
                message = (
                    f"{name} is in one tenant, and reaches every other through this partition."
                )
                yield fault_at(name, message, "make it limited", is_doubtful=True)


@rule("ib-manager-demoted", Severity.ERROR)
def manager_demoted(network: Network) -> Iterator[Fault]:
    """The manager's own port is a limited member of the default partition.

    Two limited members cannot talk, so hosts cannot ask the manager for paths. The last mention
    of a port wins, and `ALL` includes the manager's.
    """
    for manager in managers(network):
        table = manager.table
        default, own = table.default, table.default.members[table.manager]
        entries = (default.members[port].entry for port in default.full)
        may_be_listed = not manager.guid and any(e and isinstance(e.target, int) for e in entries)
        others = (port for port, kind in table.ports.items() if kind == "adapter")
        is_needed = any(not default.members[p].is_full for p in others if p != table.manager)
        if own.entry and not own.is_full and is_needed and not may_be_listed:
            message = f"{own.entry.name} makes the manager limited, so no host reaches it."
            hint = "put `SELF=full` after it"
            guess = "the manager runs on a host" if default.full and not manager.guid else ""
            guess = _NO_MORE_RULES if manager.lacks_ufms_rules else guess
            yield fault_at(own.entry.name, message, hint, guess=guess)


@rule("ib-no-full-member", Severity.ERROR)
def no_full_member(network: Network) -> Iterator[Fault]:
    """A partition has only limited members.

    Two limited members cannot talk. Limited is the default, even with a PKey such as 0x8010.
    """
    for manager, partition in merged_partitions(network):
        entries = [entry for each in partition.statements for entry in each.entries]
        unseen = (VIRTUAL_PORTS, "ALL_ROUTERS")
        is_clear = all(entry.is_plain and entry.target not in unseen for entry in entries)
        if partition.pkey == DEFAULT_PKEY or partition.full or not partition.members:
            continue
        if is_clear and manager.partitions and manager.partitions.is_accepted:
            was_full = any(entry.membership != "limited" for entry in entries)
            word = entries[-1].name if was_full else partition.statements[0].start
            message = f"Every member of {partition} ends up limited, so none can talk."
            hint = "give the hosts, or those that serve them, `=full`"
            yield fault_at(
                word, message, hint, guess=_NO_MORE_RULES if manager.lacks_ufms_rules else ""
            )


@rule("ib-membership-conflict", Severity.WARNING)
def membership_conflict(network: Network) -> Iterator[Fault]:
    """A port is given a membership, and then another in the same partition.

    The last one wins, even if it comes from a keyword such as `ALL`.
    """
    for manager, partition in merged_partitions(network):
        for statements in _by_name(partition):
            entries = (entry for each in statements for entry in each.entries)
            for entry in (entry for entry in entries if entry.names_one_port and entry.is_plain):
                grant = partition.members[manager.table.ports_of(entry)[0]]
                if grant.is_full == (entry.membership != "limited") or not (last := grant.entry):
                    continue
                raises_master = last.target == "SELF" and grant.is_full
                if grant.statement in statements and last.is_plain and not raises_master:
                    message = (
                        f"{entry.name} is {entry.membership} in {partition} on "
                        f"{entry.name.seen_from(last.name)}, and this makes it {last.membership}."
                    )
                    yield fault_at(last.name, message, "keep one, and put keywords before ports")


@rule("ib-partition-split", Severity.WARNING)
def partition_split(network: Network) -> Iterator[Fault]:
    """The rules of one partition disagree on its SL, MTU or rate.

    Paths take the last rule's SL, which is 0 if it has none, and the IPoIB group keeps the values
    of the first rule that asks for it.
    """
    for _, partition in merged_partitions(network):
        for first, *later in _by_name(partition):
            for each in later:
                for name, earlier, old, new in _restated(each, first, partition.broadcast):
                    if old != new.value:
                        word = new.word or each.start
                        where = earlier.start.seen_from(word)
                        message = (
                            f"{partition} has `{name}={new.value}` here, and {old} on {where}."
                        )
                        yield fault_at(word, message, "give each of its rules the same flags")


def _restated(
    later: Statement, first: Statement, group: Statement | None
) -> Iterator[tuple[str, Statement, int, Number]]:
    """Each flag that an earlier rule has settled: that rule, its value, and the later one's."""
    if first.sl.word or first is group:
        yield "sl", first, first.sl.value, later.sl
    if group and group.start.offset < later.start.offset and not later.groups:
        for name in (name for name in ("mtu", "rate") if later.code(name).word):
            yield name, group, group.code(name).value, later.code(name)


@rule("ib-pkey-unset", Severity.INFO)
def pkey_unset(network: Network) -> Iterator[Fault]:
    """A partition has no PKey.

    OpenSM gives it the lowest that is free so far. That changes when rules are added or moved,
    and a later rule may claim the same one.
    """
    for _, partition in merged_partitions(network):
        if partition.pkey != DEFAULT_PKEY and not (first := partition.statements[0]).key:
            key = f"{partition.pkey:#06x}"
            message = f"{partition} gets the PKey {key} only by its place in the file."
            yield fault_at(first.start, message, f"add `={key}` to its name")


@rule("ib-guid-unknown", Severity.WARNING)
def guid_unknown(network: Network) -> Iterator[Fault]:
    """A GUID is that of no port on the fabric.

    OpenSM leaves such a member out with no message, and does not start if it is its own `guid`.
    A node's GUID is not always its port's, and digits without `0x` are not hexadecimal.
    """
    for manager in managers(network):
        entries = (entry for each in manager.statements for entry in each.entries)
        listed = [(e.name, e.target) for e in entries if isinstance(e.target, int)]
        if manager.options and manager.guid and (word := manager.options.word("guid")):
            listed.append((word, manager.guid))
        for word, guid in listed:
            yield from _guid_faults(word, guid, manager.inventory)


def _guid_faults(word: RawWord, guid: int, inventory: SubnetMap | None) -> Iterator[Fault]:
    if inventory and guid in inventory.port_guids:
        return
    if not word.text.lower().startswith("0x"):
        cure = f"0x{word.text}" if len(word.text) == 16 else None
        yield fault_at(word, f"OpenSM reads {word} as {guid:#x}.", "start it with `0x`", cure)
    elif len(word.text[2:].lstrip("0")) > 16:
        yield fault_at(word, f"{word} is too long for a GUID.", "a GUID has 16 digits")
    elif inventory and (node := inventory.nodes.get(guid)):
        ports = [f"{p.guid:#018x}" for p in inventory.dump.ports if p.node is node and p.guid]
        message = f"{word} is the GUID of a node, and not of its port."
        hint = f"use {' or '.join(ports) or 'the GUID of its port'}"
        yield fault_at(word, message, hint, ports[0] if len(ports) == 1 else None)
    elif inventory:
        hint = "correct it, unless the port was down when the dump was made"
        yield fault_at(word, f"No port in {inventory.source} has the GUID {word}.", hint)


@rule("ib-ipoib-too-fast", Severity.ERROR)
def ipoib_too_fast(network: Network) -> Iterator[Fault]:
    """An IPoIB group has a higher rate than a member's link.

    The manager does not let that port join, so its IPoIB interface stays down.
    """
    degraded = {each.link for subnet in network.partitions.values() for each in subnet.degraded}
    for manager, partition in merged_partitions(network):
        if not (slow := manager.too_slow_for(partition)) or not (group := partition.broadcast):
            continue
        slowest, word = slow[0], group.code("rate").word or group.start
        message = (
            f"The group of {partition} runs at {format_speed(group.speed)}, which "
            f"{counted(len(slow), 'port')} cannot join: {slowest.a.guid:#018x} has "
            f"{format_speed(slowest.speed or 0)}."
        )
        hint = "lower `rate` to what the slowest member can join"
        if slowest in degraded and manager.topology:
            place = manager.topology.position_of(slowest).seen_from(word.position)
            hint = (
                f"reseat or replace the cable of {quoted(slowest.a.node.description)}, whose link "
                f"is degraded to {slowest.a.mode} on {place}"
            )
        yield fault_at(word, message, hint)


@rule("ib-index-conflict", Severity.WARNING)
def index_conflict(network: Network) -> Iterator[Fault]:
    """A later rule takes away the key that `indx0` gave a port.

    The last rule with the flag wins, and listing the port again without it cancels it. NCCL uses
    the key at index 0.
    """
    for manager in managers(network):
        partitions = manager.table.partitions.values()
        owners = {each: partition for partition in partitions for each in partition.statements}
        held: dict[int | str, tuple[MemberEntry, MergedPartition]] = {}
        for statement in manager.statements:
            partition, is_first = owners[statement], bool(statement.flag("indx0"))
            for entry in (entry for entry in statement.entries if entry.names_one_port):
                earlier, holder = held.get(entry.target, (None, None))
                if earlier and is_first != (holder is partition):
                    message = (
                        f"This takes {holder} from index 0 of {entry.name}, where "
                        f"{earlier.name.seen_from(entry.name)} put it."
                    )
                    yield fault_at(entry.name, message, "list the port in one rule with `indx0`")
                if is_first:
                    held[entry.target] = entry, partition


@rule("ib-pkey-table-full", Severity.WARNING)
def pkey_table_full(network: Network) -> Iterator[Fault]:
    """A port is in more partitions than its table holds.

    ConnectX adapters hold 128 keys, of which the default partition takes one. OpenSM drops the
    rest.
    """
    for subnet in network.site.subnets.values():
        master, held = network.partitions[subnet.name].master, Counter[int]()
        others = {each.pkey: each for each in subnet.config.partitions if each.pkey != DEFAULT_PKEY}
        for pkey, each in others.items() if len(others) >= _TABLE_SIZE else ():
            listed = [member.guid for member in each.members]
            ports = list(master.table.partitions[pkey].members) if master else listed
            held.update(ports)
            if any(held[port] >= _TABLE_SIZE for port in ports):
                message = f"With `{each.name}`, a port needs more than {_TABLE_SIZE} keys."
                hint = "take the port out of some partitions"
                yield Fault(subnet.origins.of(("pkey", each.name)), (), message, hint)
                break


@rule("ib-enforcement-off", Severity.ERROR)
def enforcement_off(network: Network) -> Iterator[Fault]:
    """The switches do not enforce the partitions of a subnet that has tenants.

    Then only each host's own adapter keeps it from using another tenant's key.
    """
    for manager, options in option_files(network):
        for key, value, cure in (
            ("part_enforce", "off", "both"),
            ("no_partition_enforcement", "TRUE", "FALSE"),
        ):
            if (word := options.word(key)) and word.text == value and manager.table.tenants:
                message = "The switches let every key through, so tenants are not kept apart."
                guess = "" if manager.table.parts_hosts else _MEANT_TO_PART
                yield fault_at(word, message, f"write `{cure}`", guess=guess)
