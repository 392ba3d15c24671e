"""The faults, other than of grammar, for which OpenSM discards a QoS policy."""

import re
from collections.abc import Iterator, Mapping

from fabricgen.findings import Fix
from fabricgen.findings.phrases import listed, quoted, suggest
from fabricgen.opensm.membership import OTHER_HOSTS, OTHER_SWITCHES, PartitionTable
from fabricgen.opensm.model import HIGHEST_OPENSM_RATE, MTUS, RATES, code_for
from fabricgen.opensm.partition_rules import HIGHEST_SL
from fabricgen.opensm.policy import Field, PolicyBlock, PolicyFile
from fabricgen.opensm.policy_lexer import PROTOCOLS, SELECTORS
from fabricgen.opensm.raw_file import Misreading, leading_number

# One field of each tuple must be there.
_REQUIRED: dict[str, list[tuple[str, ...]]] = {
    "port-group": [("name",)],
    "qos-level": [("name",), ("sl",)],
    "qos-match-rule": [("qos-level-name",)],
    "vlarb-scope": [("group", "across")],
    "sl2vl-scope": [("sl2vl-table",), ("group", "across", "across-from", "across-to")],
}
_ONLY_ONCE = (
    *("name", "use", "sl", "mtu-limit", "rate-limit", "packet-life"),
    *("qos-level-name", "sl2vl-table"),
)
_CODES: dict[str, tuple[Mapping[int, float], int, int]] = {
    "mtu-limit": (MTUS, 1, 5),
    "rate-limit": (RATES, 2, HIGHEST_OPENSM_RATE),
}
_HIGHEST = {
    **dict.fromkeys(("sdp, port-num", "rds, port-num", "iser, port-num"), 0xFFFF),
    **dict.fromkeys(("to", "from"), 127),
    "sl2vl-table": 15,
}


def missing_field(block: PolicyBlock) -> Misreading | None:
    if block.kind in ("port-groups", "qos-ulps") and not block.blocks and not block.fields:
        return Misreading(block.start, f"{block.start} is empty.", "remove the section")
    for keys in _REQUIRED.get(block.kind, ()):
        if not block.all(*keys):
            names = listed((f"`{key}`" for key in keys), "or")
            return Misreading(block.start, f"This {block.start} has no {names}.", "add one")
    return None


def field_problem(field: Field, block: PolicyBlock) -> Misreading | None:
    """What is wrong with a field that is about to be added to a block."""
    key, number = field.key, field.number
    if key in _ONLY_ONCE and block.all(key):
        return Misreading(field.start, f"This {block.start} has a second `{key}`.", "keep one")
    if number and key in (*PROTOCOLS, *SELECTORS) and number.low > HIGHEST_SL:
        return Misreading(number.word, f"{number.word} is no SL.", f"use 0 to {HIGHEST_SL}")
    if number and key in _CODES:
        meanings, low, high = _CODES[key]
        if not low <= number.low <= high:
            code = code_for(number.low, meanings)
            fix = Fix(number.word.text, str(code)) if code and code <= high else None
            hint = f"write {code}" if fix else f"use {low} to {high}"
            message = f"`{key}` takes a code, and {number.word} is none."
            guess = "OpenSM is no newer than 3.3.23" if number.low in meanings else ""
            return Misreading(number.word, message, hint, fix, guess)
    if key == "sl2vl-table" and len(field.spans) != HIGHEST_SL + 1:
        return Misreading(field.start, "This table does not have 16 lanes.", "give one for each SL")
    for span in field.spans if key in _HIGHEST else ():
        if span.high > _HIGHEST[key]:
            return Misreading(span.word, f"{span.word} is too high.", f"use 0 to {_HIGHEST[key]}")
    for name in field.names if key == "port-name" else ():
        port = re.search(r"/[pP]([^/]+)\Z", name.text)
        if not port or not leading_number(port[1])[0] & 0xFFFF_FFFF:
            hint = 'write a node description and a port, such as "gpu01 mlx5_0/P1"'
            return Misreading(name, f"{quoted(name.text)} is no port name.", hint)
    return None


def rejections(policy: PolicyFile, table: PartitionTable | None) -> list[Misreading]:
    """Every reason to discard the policy. Without a table, those that need none."""
    return policy.problems or [*_undefined(policy), *(_no_ipoib(policy, table) if table else ())]


def _undefined(policy: PolicyFile) -> Iterator[Misreading]:
    if not policy.default_sl:
        first = next(iter(policy.levels.values()), None)
        word = first.names("name")[0] if first else policy.raw.start
        hint = "add a level named DEFAULT, or `default : 0` to `qos-ulps`"
        yield Misreading(word, "The policy has no default level.", hint)
    for rule in policy.root.below("qos-match-rule"):
        for noun, known, names in (
            ("level", policy.levels, rule.names("qos-level-name")),
            ("port group", policy.groups, rule.names("source", "destination")),
        ):
            for name in (name for name in names if name.text.lower() not in known):
                choices = (block.names("name")[0].text for block in known.values())
                hint = suggest(name.text, choices, "define it")
                yield Misreading(name, f"There is no {noun} {quoted(name.text)}.", hint)


def _no_ipoib(policy: PolicyFile, table: PartitionTable) -> Iterator[Misreading]:
    hint = "remove the line, or write `any, pkey` in place of `ipoib`"
    for line in policy.protocol_lines:
        for pkey in line.ipoib_keys:
            full = table.partitions[pkey].full if pkey in table.partitions else []
            if len(full) < 2 and not {OTHER_HOSTS, OTHER_SWITCHES}.intersection(full):
                message = f"`ipoib` needs a partition {pkey:#06x} with two full members."
                yield Misreading(line.start, message, hint)
                break
