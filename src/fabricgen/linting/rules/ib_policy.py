"""The QoS policy, which decides the SL that the manager puts in its answers to path queries."""

from collections import defaultdict
from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.findings.phrases import quoted, suggest
from fabricgen.linting.rule import Fault, rule
from fabricgen.linting.subnets import fault_at, fault_of, managers
from fabricgen.network.model import Network
from fabricgen.opensm.deployment import ManagerFiles
from fabricgen.opensm.membership import LONGEST_NAME, PartitionTable
from fabricgen.opensm.partition_rules import HIGHEST_SL
from fabricgen.opensm.policy import Match, PolicyBlock, PolicyFile, Span
from fabricgen.opensm.raw_file import RawWord


def _policies(network: Network) -> Iterator[tuple[ManagerFiles, PolicyFile]]:
    """The policies that have no syntax errors."""
    return ((m, m.policy) for m in managers(network) if m.policy and not m.policy.problems)


@rule("ib-policy-rejected", Severity.ERROR)
def policy_rejected(network: Network) -> Iterator[Fault]:
    """OpenSM discards the QoS policy.

    One syntax error is enough, as is a missing default, an undefined name, or an `ipoib` line
    whose partition has fewer than two full members. The subnet comes up without any of it.
    """
    for manager in managers(network):
        for problem in manager.policy_rejections:
            yield fault_of(problem, "OpenSM discards the whole policy.")


@rule("ib-policy-shadowed", Severity.WARNING)
def policy_shadowed(network: Network) -> Iterator[Fault]:
    """Part of a QoS policy is hidden by an earlier part.

    The first match rule that fits a query wins, and all of them come before `qos-ulps`. Of two
    levels or port groups with one name, in any case, the first wins.
    """
    for _, policy in _policies(network):
        for kind, known in (("qos-level", policy.levels), ("port-group", policy.groups)):
            for block in policy.root.below(kind):
                (name,) = block.names("name")
                if (first := known[name.text.lower()]) is not block:
                    message = f"This name is taken, on {first.start.seen_from(name)}."
                    yield fault_at(name, message, "rename one, or remove it")
        for match, earlier in _shadowed(policy.matches):
            if match.sl and earlier.sl and match.outcome != earlier.outcome:
                where = earlier.start.seen_from(match.start)
                message = f"All that this matches is taken by {where}."
                yield fault_at(match.start, message, "put the narrower one first, as a match rule")
        sl, word = policy.default_sl or (0, None)
        for line in policy.protocol_lines:
            if line.key == "default" and line.number and word and sl != line.number.low:
                message = f"The default on {word.seen_from(line.start)} wins over this one."
                yield fault_at(line.start, message, "keep one")


def _shadowed(matches: list[Match]) -> Iterator[tuple[Match, Match]]:
    # A policy may have a rule for each of thousands of tenants, which cannot hide each other.
    earlier: dict[int | None, list[Match]] = defaultdict(list)
    for match in matches:
        rivals = (*earlier[None], *(earlier[match.only_pkey] if match.only_pkey else ()))
        if first := next((rival for rival in rivals if rival.covers(match)), None):
            yield match, first
        else:
            earlier[match.only_pkey].append(match)


@rule("ib-policy-dangling", Severity.WARNING)
def policy_dangling(network: Network) -> Iterator[Fault]:
    """A QoS policy names a partition or a port that is not there.

    A rule that needs it never matches, and a level that is kept to it gives no paths. Blanks in a
    name are dropped unless it is in quotes, and a partition's name must have the right case.
    """
    for manager, policy in _policies(network):
        for group in policy.groups.values():
            yield from _missing_ports(group, manager)
        if table := manager.whole_table:
            yield from _missing_partitions(policy, table)


def _as_written(name: RawWord) -> RawWord:
    rest = name.raw.data[name.offset :].partition(b"\n")[0].partition(b"#")[0].partition(b",")[0]
    return name.raw.word(name.offset, name.offset + len(rest.rstrip()))


def _missing_ports(group: PolicyBlock, manager: ManagerFiles) -> Iterator[Fault]:
    inventory = manager.inventory
    for name in group.names("port-name", "partition"):
        written = _as_written(name)
        if '"' not in written.text and len(written.text.split()) > 1:
            message = f"OpenSM reads {written} as {quoted(name.text)}."
            yield fault_at(written, message, "put it in quotes", f'"{written.text}"')
    if not inventory:
        return
    nodes = {node.description for node in inventory.dump.nodes}
    for name in group.names("port-name"):
        node, written = " ".join(name.text.rpartition("/")[0].split()), _as_written(name)
        if node not in nodes and written.text.strip('"') == name.text:
            message = f"No node is described as {quoted(node)}."
            yield fault_at(written, message, "correct it")
    for low, high, word in group.spans("port-guid"):
        guids = inventory.port_guids
        if low not in guids and not any(low <= guid <= high for guid in guids):
            yield fault_at(word, f"No port in {inventory.source} has this GUID.", "correct it")


def _missing_partitions(policy: PolicyFile, table: PartitionTable) -> Iterator[Fault]:
    def is_absent(span: Span) -> bool:
        return not any(key in table.partitions for key in span.pkeys)

    names = [partition.name for partition in table.partitions.values()]
    for name in (name for group in policy.groups.values() for name in group.names("partition")):
        if name.text not in names:
            cure = next((n for n in names if n.lower() == name.text[:LONGEST_NAME].lower()), None)
            is_plain = _as_written(name).text == name.text
            message = f"No partition is called {quoted(name.text)}."
            yield fault_at(name, message, suggest(name.text, names), cure if is_plain else None)
    rules = policy.root.below("qos-match-rule")
    blocks = (*policy.groups.values(), *policy.levels.values(), *rules)
    lines = (line for line in policy.protocol_lines if line.key == "any, pkey")
    spans = [span for block in blocks for span in block.spans("pkey")]
    spans += (span for line in lines for span in line.spans)
    for span in filter(is_absent, spans):
        message = f"No partition has the PKey {span.word}."
        yield fault_at(span.word, message, "correct it, or remove it")
    for match in policy.matches:
        allowed = match.level.spans("pkey") if match.level else []
        if allowed and (key := match.only_pkey) and not any(key in s.pkeys for s in allowed):
            message = f"This level is kept to other keys than {key:#06x}, which uses it."
            yield fault_at(allowed[0].word, message, "remove its `pkey`")


@rule("ib-policy-overrules", Severity.WARNING)
def policy_overrules(network: Network) -> Iterator[Fault]:
    """The QoS policy gives a partition another SL than its `sl=`, which is 0 if not given.

    The policy wins for unicast paths, even through its default level, while the IPoIB group keeps
    the partition's SL.
    """
    for manager in managers(network):
        if not (policy := manager.policy_in_force):
            continue
        # A rule that needs more than the key, such as a port group, may be the one meant.
        narrower = [m for m in policy.matches if m.criteria.keys() & {"source", "destination"}]
        for partition in manager.table.partitions.values():
            own, given = partition.sl, manager.path_sl(partition)
            is_overruled = own.value != given.value and given.value <= HIGHEST_SL
            offered = (m.sl.value for m in narrower if m.sl and m.admits(partition.pkey))
            if not given.word or not is_overruled or own.value in offered:
                continue
            if own.word:
                message = (
                    f"{partition} has SL {own.value}, and {given.word.seen_from(own.word)} gives "
                    f"its paths SL {given.value}."
                )
                hint = f"match `pkey: {partition.pkey:#06x}` to a level with the same SL"
                yield fault_at(own.word, message, hint)
            elif (
                (group := partition.broadcast)
                and not group.sl.word
                and not partition.has_unknown_flags
            ):
                message = (
                    f"{partition} has no `sl=`, so its IPoIB group is on SL 0, and "
                    f"{given.word.seen_from(group.start)} gives its paths SL {given.value}."
                )
                yield fault_at(group.start, message, f"add `sl={given.value}` to this rule")
