"""Standby managers. One that takes over applies its own files to the whole subnet."""

from collections.abc import Hashable, Iterator

from fabricgen.findings import Severity
from fabricgen.linting.rule import Fault, rule
from fabricgen.linting.subnets import fault_at, word_of
from fabricgen.network.model import Network
from fabricgen.opensm.deployment import ManagerFiles
from fabricgen.opensm.membership import PartitionTable
from fabricgen.opensm.model import DEFAULT_PREFIX
from fabricgen.opensm.options import MANAGEMENT_KEYS, MAY_GIVE_KEY, OptionFile, Software
from fabricgen.opensm.policy import PolicyFile
from fabricgen.opensm.raw_file import RawFile, RawWord

# What a file says about each thing, and where.
Facts = dict[Hashable, tuple[object, RawWord | None]]

_KEYS = {key: public[0] for key, public in MANAGEMENT_KEYS.items()}
_NUMBERS = {"subnet_prefix": DEFAULT_PREFIX, "lmc": 0, "max_op_vls": 5}
_SAME_FILES = "give every manager the same files, but for `guid` and `sm_priority`"
_FLAGS = ("qos", "allow_both_pkeys")
_TEXTS = ("qos_sl2vl", "qos_vlarb_high", "qos_vlarb_low")


def _standbys(network: Network) -> Iterator[tuple[ManagerFiles, ManagerFiles]]:
    for files in filter(None, (subnet.files for subnet in network.site.subnets.values())):
        yield from ((files.managers[0], standby) for standby in files.managers[1:])


@rule("ib-managers-differ", Severity.ERROR)
def managers_differ(network: Network) -> Iterator[Fault]:
    """A standby manager has other partitions, another QoS policy or other keys than the master.

    At a failover its partitions and policy replace the master's; with no partitions file, it opens
    the whole fabric. With another `sm_key`, both become master. It is a warning unless it is about
    partitions or keys, and a dump or their roots show that the two share a subnet.
    """
    for master, standby in _standbys(network):
        for what, word, is_serious in _differences(master, standby):
            message = f"{standby.name} differs from the master, {master.name}, in {what}."
            is_open = any(m.options and m.options.is_open(MAY_GIVE_KEY) for m in (master, standby))
            guess = "OpenSM's command line does not give them one key" * is_open
            guess = guess if what == "`sm_key`" else ""
            yield fault_at(word, message, _SAME_FILES, is_doubtful=not is_serious, guess=guess)


def _differences(a: ManagerFiles, b: ManagerFiles) -> Iterator[tuple[str, RawWord, bool]]:
    """What differs, where, and whether it is serious. A rejected file has another rule."""
    if a.options and b.options:
        # A value that OpenSM cannot take has a finding of its own.
        unread = {line.key.text for line in (*a.options.lines, *b.options.lines) if line.is_skipped}
        for key, default in (pair for pair in _KEYS.items() if pair[0] not in unread):
            if a.options.number(key, default).value != b.options.number(key, default).value:
                yield f"`{key}`", _word_for(key, a.options, b.options), True
        for name, own, other in (
            ("partitions file", a.partitions, b.partitions),
            ("QoS policy", a.policy, b.policy),
        ):
            if bool(own) != bool(other):
                lacking = b.options if own else a.options
                yield f"that only one has a {name} here", lacking.raw.start, False
    if b.partitions and b.partitions is not a.partitions and a.whole_table and b.whole_table:
        words = _changed(_partitions(a.table), _partitions(b.table), b.partitions.raw)
        if _effect(a.table, b.table) != _effect(b.table, a.table):
            yield from (("its partitions", word, True) for word in words[:1])
    if a.policy and b.policy and not a.policy_rejections and not b.policy_rejections:
        words = _changed(_policy(a.policy), _policy(b.policy), b.policy.raw)
        yield from (("its QoS policy", word, False) for word in words[:1])


def _changed(ours: Facts, theirs: Facts, raw: RawFile) -> list[RawWord]:
    """The standby's words for what differs, then the master's for what the standby lacks."""
    return [
        word or raw.start
        for facts, other in ((theirs, ours), (ours, theirs))
        for key, (value, word) in facts.items()
        if key not in other or other[key][0] != value
    ]


def _partitions(table: PartitionTable) -> Facts:
    """Members are keyed by what each entry names, so that `SELF` is the same on every manager."""
    facts: Facts = {}
    for pkey, partition in table.partitions.items():
        group = partition.broadcast
        codes = group and (group.code("mtu").value, group.code("rate").value)
        start = partition.statements[-1].start if partition.statements else None
        facts[pkey] = (partition.sl.value, codes), start
        for statement in partition.statements:
            is_first = bool(statement.flag("indx0"))
            for entry in statement.entries:
                facts[pkey, entry.target] = (entry.membership, is_first), entry.name
    return facts


def _effect(table: PartitionTable, other: PartitionTable) -> tuple[object, ...]:
    """What the rules come to, however they are written. Each may raise its own manager's port."""
    own = {table.manager, other.manager}
    members = {
        (pkey, port, grant.is_full, table.first_keys.get(port) == pkey)
        for pkey, partition in table.partitions.items()
        for port, grant in partition.members.items()
        if port not in own
    }
    flags = {key: value for key, (value, _) in _partitions(table).items() if isinstance(key, int)}
    return members, flags


def _policy(policy: PolicyFile) -> Facts:
    facts: Facts = {}
    for match in policy.matches:
        if match.sl:
            facts.setdefault(frozenset(match.criteria.items()), match.sl)
    for name, group in policy.groups.items():
        names = {word.text for word in group.names("port-name", "partition", "node-type")}
        spans = {(span.low, span.high) for field in group.fields for span in field.spans}
        facts[name] = (names, spans), group.start
    facts[None] = policy.default_sl or (0, None)
    return facts


@rule("ib-standby-options", Severity.WARNING)
def standby_options(network: Network) -> Iterator[Fault]:
    """A standby manager has other routing, addressing or lane options than the master.

    A failover then changes the routes, the addresses or the classes' shares under running jobs.
    """
    for master, standby in _standbys(network):
        if master.options and standby.options:
            software = master.software or standby.software
            ours, theirs = _options(master.options, software), _options(standby.options, software)
            known = (
                k for k in ours if not (master.options.is_open(k) or standby.options.is_open(k))
            )
            for key in (key for key in known if ours[key] != theirs[key]):
                message = f"{standby.name} differs from the master, {master.name}, in `{key}`."
                word = _word_for(key, master.options, standby.options)
                yield fault_at(word, message, _SAME_FILES)


def _options(options: OptionFile, software: Software | None) -> dict[str, object]:
    engines = [word.text for word in options.engines]
    return {
        **{key: options.number(key, default).value for key, default in _NUMBERS.items()},
        **{key: options.is_on(key) for key in _FLAGS},
        **{key: options.text(key) for key in _TEXTS},
        "routing_engine": engines or ["ar_updn" if software == "nvidia" else "minhop"],
    }


def _word_for(key: str, master: OptionFile, standby: OptionFile) -> RawWord:
    return standby.word(key) or master.word(key) or standby.raw.start


@rule("ib-two-masters", Severity.WARNING)
def two_masters(network: Network) -> Iterator[Fault]:
    """A manager ignores the others on its subnet.

    With `ignore_other_sm TRUE` it always makes itself master, even while another manager is.
    """
    for pair in _standbys(network):
        for own, other in (pair, pair[::-1]):
            if own.options and own.options.is_on("ignore_other_sm"):
                message = f"{own.name} becomes master without asking whether {other.name} is."
                yield fault_at(word_of(own, "ignore_other_sm"), message, "write `FALSE`")


@rule("ib-priority-tie", Severity.INFO)
def priority_tie(network: Network) -> Iterator[Fault]:
    """The two best managers have the same priority.

    The one with the lower GUID is then master, which a new adapter can change.
    """
    for master, standby in _standbys(network):
        is_another = not master.guid or master.guid != standby.guid
        is_tie = is_another and master.priority == standby.priority
        if is_tie and master.options and standby.options:
            if master.options.is_open("sm_priority") or standby.options.is_open("sm_priority"):
                continue
            word = standby.options.word("sm_priority") or standby.options.raw.start
            message = f"{standby.name} and {master.name} both have priority {master.priority}."
            yield fault_at(word, message, "give the master a higher `sm_priority`")


@rule("ib-single-manager", Severity.INFO)
def single_manager(network: Network) -> Iterator[Fault]:
    """A subnet with several tenants has no standby manager.

    While its one manager is down, no port comes up, no path is given out and no failed link is
    routed round. Backups may leave a standby out, so of existing files, only a rendered folder is
    judged.
    """
    for subnet in network.site.subnets.values():
        config = subnet.config
        is_known = subnet.files.has_every_manager if subnet.files else config.software != "ufm"
        tenants = network.partitions[subnet.name].tenants
        if is_known and len(config.managers) == 1 and len(tenants) > 1:
            host = config.managers[0].host
            message = f"{host} is the only manager of `{subnet.name}`."
            yield Fault(subnet.origins.of(("managers",)), (host,), message, "add a standby")
