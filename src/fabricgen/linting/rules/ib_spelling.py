"""partitions.conf as it is written: words that OpenSM rejects, drops or takes for others."""

import re
from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.findings.phrases import suggest
from fabricgen.linting.rule import Fault, Rule, rule
from fabricgen.linting.subnets import fault_at, fault_of, managers, merged_partitions
from fabricgen.network.model import Network
from fabricgen.opensm.model import (
    DEFAULT_PKEY,
    FULL_MEMBER_BIT,
    HIGHEST_OPENSM_RATE,
    MTUS,
    RATES,
    code_for,
    code_in_force,
)
from fabricgen.opensm.partition_parser import too_long
from fabricgen.opensm.partition_rules import (
    FLAGS,
    GROUP_FLAGS,
    KEYWORDS,
    MEMBERSHIPS,
    MemberEntry,
    MulticastGroup,
    NameValue,
    Statement,
    code_in,
    expand,
    service_level,
)
from fabricgen.opensm.raw_file import RawWord, leading_number, whole_number

RULES = (
    Rule(
        "ib-dump-garbled",
        Severity.WARNING,
        "A line of ibnetdiscover's output cannot be read.",
        "The dump may lack ports, so it is not used to tell which GUIDs exist.",
    ),
)

_OTHER_SPELLINGS = {"index0": "indx0", "idx0": "indx0", "qkey": "Q_Key"}
_TWELVE_LANE_RATES = (10, 14)  # Also speeds in Gb/s, which is far more often what is meant.


def _statements(network: Network) -> Iterator[Statement]:
    files = dict.fromkeys(manager.partitions for manager in managers(network))
    return (statement for file in files if file for statement in file.statements)


def _entries(network: Network) -> Iterator[MemberEntry]:
    return (entry for statement in _statements(network) for entry in statement.entries)


def _with_commas(word: RawWord) -> str:
    return ", ".join(re.sub(r"\s*=\s*", "=", word.text).split())


@rule("ib-partitions-rejected", Severity.ERROR)
def partitions_rejected(network: Network) -> Iterator[Fault]:
    """OpenSM rejects partitions.conf.

    It then drops every partition, makes every port a full member of the default one, and reports
    the subnet up. Where the file gets by on what earlier lines left in OpenSM's memory, or the
    manager is NVIDIA's, this is a warning.
    """
    for manager in managers(network):
        if file := manager.partitions:
            effect = "OpenSM drops every partition, and lets all hosts talk."
            if file.is_accepted:
                effect = "Only by luck does OpenSM not drop every partition."
            may_fail = file.is_unpredictable or not file.is_accepted
            for problem in file.problems:
                yield fault_of(problem, effect, is_doubtful=not may_fail)


@rule("ib-partition-swallowed", Severity.ERROR)
def partition_swallowed(network: Network) -> Iterator[Fault]:
    """A missing `;` makes a rule part of the one before it.

    If the rule's name is a number, or the start of a keyword, OpenSM takes it for a member, and
    the rule's own members join the earlier partition.
    """
    for entry in _entries(network):
        if entry.value and ":" in entry.value.text:
            message = f"The rule {entry.name} is read as members of the rule before it."
            yield fault_at(entry.name, message, "end that rule with `;`")


@rule("ib-member-lost", Severity.ERROR)
def member_lost(network: Network) -> Iterator[Fault]:
    """A member is written where OpenSM does not look for one.

    It passes over whatever follows a membership without a comma, or an `mgid=` on its line, and
    cuts a line in two after 4094 characters. The port is left out, with no message.
    """
    for entry in _entries(network):
        if (value := entry.value) and ":" not in value.text and len(value.text.split()) > 1:
            message = f"{value} lacks a comma, so one member is limited and the next is lost."
            yield fault_at(value, message, "add the comma", _with_commas(value))
    for group in (group for statement in _statements(network) for group in statement.groups):
        for pair in filter(_is_member, group.flags):
            message = f"{pair.name} follows `mgid=`, which takes the rest of its line."
            yield fault_at(pair.name, message, "move it to the next line")
    for manager in managers(network):
        for rest in manager.partitions.cuts if manager.partitions else ():
            yield fault_of(too_long(rest), "A member that spans the cut is lost.")


def _is_member(pair: NameValue) -> bool:
    return pair.name.text in KEYWORDS or bool(whole_number(pair.name.text))


@rule("ib-membership-misread", Severity.ERROR)
def membership_misread(network: Network) -> Iterator[Fault]:
    """A membership or a keyword means something else to OpenSM.

    A membership that it does not know, such as `FULL`, is limited, and an empty one is full. The
    start of a keyword is that keyword, so `A` is every port.
    """
    for statement in _statements(network):
        defaults = (pair.value for pair in statement.flags if pair.flag == "defmember")
        for word in filter(None, (*defaults, *(entry.value for entry in statement.entries))):
            if not word.text:
                yield fault_at(word, "An empty membership is full.", "write `full` or `limited`")
            elif not expand(word.text, MEMBERSHIPS) and not re.search(r"[ \t:]", word.text):
                cure = expand(word.text.lower(), MEMBERSHIPS)
                message = f"{word} is no membership, so OpenSM makes it limited."
                hint = suggest(word.text, MEMBERSHIPS)
                yield fault_at(word, message, hint, cure, is_doubtful=cure == "limited")
        for name, _, target, _ in statement.entries:
            if isinstance(target, str) and len(name.text) < min(len(target), len("ALL_C")):
                message = f"OpenSM reads {name} as `{target}`."
                yield fault_at(name, message, "spell it out, or remove it")


@rule("ib-flag-unknown", Severity.WARNING)
def flag_unknown(network: Network) -> Iterator[Fault]:
    """A partition's flag is not one that OpenSM knows, as it is written.

    It is ignored with no message. So is the value of `ipoib`, which `ipoib=0` turns on.
    """
    for statement in _statements(network):
        for pair in statement.flags:
            yield from _flag_faults(pair, FLAGS)
        for pair in (pair for group in statement.groups for pair in group.flags):
            yield from () if _is_member(pair) else _flag_faults(pair, GROUP_FLAGS)


def _flag_faults(pair: NameValue, known: tuple[str, ...]) -> Iterator[Fault]:
    name, value = pair
    if joined := next((word for word in pair if word and len(word.text.split()) > 1), None):
        parts = _with_commas(joined).split(", ")[1:]
        cure = _with_commas(joined) if all(p.partition("=")[0] in known for p in parts) else None
        yield fault_at(joined, f"{joined} lacks a comma, so a flag is ignored.", "add it", cure)
    elif name.text and pair.flag not in known:
        spellings = {**_OTHER_SPELLINGS, **{flag.lower(): flag for flag in known}}
        cure = spellings.get(name.text.lower())
        hint = suggest(cure or name.text, known)
        yield fault_at(name, f"OpenSM ignores {name}.", hint, cure if cure in known else None)
    elif pair.flag in ("ipoib", "indx0"):
        if value and value.text.lower() in ("0", "no", "off", "false"):
            yield fault_at(name, f"{name} is on, whatever its value.", "remove it to turn it off")
    elif name.text and not value:
        yield fault_at(name, f"OpenSM ignores {name} without a value.", "give it one, after `=`")


@rule("ib-pkey-unintended", Severity.WARNING)
def pkey_unintended(network: Network) -> Iterator[Fault]:
    """A rule's PKey is not the one that it seems to be.

    OpenSM reads it as C does, keeps 15 bits, and picks a key itself for 0. Only 0x7fff is the
    default partition, whatever a rule is called.
    """
    for statement in _statements(network):
        if not (key := statement.key):
            continue
        pkey, name = statement.written_key & DEFAULT_PKEY, statement.name.lower()
        is_hex = key.text.lower().startswith("0x")
        is_for_default = not name or re.search("def|man|mgmt|all", name)
        lists_ports = all(isinstance(entry.target, int) for entry in statement.entries)
        if not pkey:
            message = f"{key} is no PKey, so OpenSM picks one."
        elif statement.written_key > 0xFFFF or (not is_hex and 8 <= pkey < DEFAULT_PKEY):
            message = f"OpenSM reads {key} as the PKey {pkey:#06x}."
        elif name == "default" and pkey != DEFAULT_PKEY:
            message = f"{key} makes a new partition: the default one is 0x7fff."
        elif statement.written_key == 0xFFFF and lists_ports and not is_for_default:
            message = f"{key} is the default partition, which every port is in."
        else:
            continue
        hint = "write the key that is meant, in 4 hexadecimal digits after `0x`"
        yield fault_at(key, message, hint)


@rule("ib-code-invalid", Severity.ERROR)
def code_invalid(network: Network) -> Iterator[Fault]:
    """A partition's `mtu`, `rate` or `sl` is not a code that OpenSM has.

    `mtu=5` is 4096 bytes and `rate=16` is 100 Gb/s. Given the quantity itself, OpenSM makes no
    IPoIB group, or one with other values.
    """
    for manager in managers(network):
        for statement in manager.statements:
            has_groups = statement.flag("ipoib") or statement.groups
            for pair in (*statement.flags, *(p for group in statement.groups for p in group.flags)):
                if not (word := pair.value) or not pair.name.text or len(word.text.split()) > 1:
                    continue
                if pair.flag == "sl" and service_level(word) is None:
                    yield fault_at(word, f"{word} is no SL, so OpenSM uses 0.", "use 0 to 15")
                elif pair.flag in ("mtu", "rate") and has_groups:
                    yield from _code_faults(word, pair.flag, manager.software)


def _code_faults(word: RawWord, flag: str, software: str | None) -> Iterator[Fault]:
    meanings, unit = (MTUS, "bytes") if flag == "mtu" else (RATES, "Gb/s")
    number, rest = leading_number(word.text)
    is_too_new = number > HIGHEST_OPENSM_RATE and software == "opensm"
    is_code = number in meanings and not rest
    is_ambiguous = flag == "rate" and number in (*_TWELVE_LANE_RATES, max(RATES))
    if is_code and not is_ambiguous and not is_too_new:
        return
    meant = code_for(number * 1024 if rest.lower() in ("k", "kb") else number, meanings)
    if (code := code_in_force(number)) is None:
        effect = "the group follows the slowest port"
    elif code in meanings and not is_too_new:
        effect = f"the group gets {meanings[code]:g} {unit}"
    else:
        effect = "OpenSM 3.3.23 makes no group" if is_code else "OpenSM makes no group"
    hint = f"write {meant} for {meanings[meant]:g} {unit}" if meant else "use a code that it has"
    cure = str(meant) if meant and not is_code and meant <= HIGHEST_OPENSM_RATE else None
    yield fault_at(word, f"`{flag}` takes a code: with {word}, {effect}.", hint, cure, is_code)


@rule("ib-group-skipped", Severity.WARNING)
def group_skipped(network: Network) -> Iterator[Fault]:
    """OpenSM does not make a multicast group that a rule asks for.

    The address must be a multicast one. A group for IP must have its rule's MTU and rate, and
    within its address either the rule's PKey or 0.
    """
    for _, partition in merged_partitions(network):
        for statement in partition.statements:
            for group in statement.groups:
                yield from _group_faults(group, statement, partition.pkey | FULL_MEMBER_BIT)


def _group_faults(group: MulticastGroup, statement: Statement, pkey: int) -> Iterator[Fault]:
    if not group.address:
        message = f"{group.word} is no multicast address."
        yield fault_at(group.word, message, "write one like `ff12::1`")
    elif group.ip_pkey not in (None, 0, pkey) and not group.is_broadcast:
        message = f"This group has the PKey {group.ip_pkey:#06x}, and its rule has {pkey:#06x}."
        yield fault_at(group.word, message, "put 0 in the third field of the address")
    elif group.ip_pkey is not None:
        for name in ("mtu", "rate"):
            usual = statement.code(name)
            own = code_in(group.flags, name, usual)
            if own.word and own.value != usual.value:
                message = f"This group has `{name}={own.value}`, and its rule has {usual.value}."
                yield fault_at(own.word, message, f"remove its `{name}`")
