"""opensm.conf as it is written, and settings in any of OpenSM's files that have no effect."""

import re
from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.findings.phrases import closest, suggest
from fabricgen.linting.rule import Fault, rule
from fabricgen.linting.subnets import fault_at, managers, option_files
from fabricgen.network.model import Network
from fabricgen.opensm.deployment import ManagerFiles
from fabricgen.opensm.lane_tables import ARBITRATION, DROP, MOST_ENTRIES
from fabricgen.opensm.model import LANE_COUNTS, code_for
from fabricgen.opensm.options import Option, Software, highest_value, option_kinds
from fabricgen.opensm.raw_file import RawWord, is_key_option, whole_number

_TABLE = re.compile(r"qos_(?:(?:ca|sw0|swe|rtr)_)?(sl2vl|vlarb_high|vlarb_low|high_limit|max_vls)")
_ENFORCEMENTS = ("both", "in", "out", "off")
_YES, _NO = ("true", "1", "yes", "on"), ("false", "0", "no", "off")


@rule("ib-option-unknown", Severity.WARNING)
def option_unknown(network: Network) -> Iterator[Fault]:
    """OpenSM does not know an option, as it is written.

    It keeps the default, and says so only on its standard output. A blank, not `=`, goes between
    an option and its value. NVIDIA's options are reported only in a file that upstream OpenSM
    wrote.
    """
    for manager, options in option_files(network):
        raw = options.raw
        if raw.bom and options.lines and not options.lines[0].key.offset:
            message = "The file starts with a byte order mark, which hides an option."
            yield fault_at(raw.start, message, "save it as ASCII")
        else:
            yield from (
                fault for line in options.lines for fault in _unknown(line, manager.software)
            )


def _unknown(line: Option, software: Software | None) -> Iterator[Fault]:
    kinds, key = option_kinds(), line.key
    name, equals, _ = key.text.partition("=")
    if name in kinds and (equals or line.value.text.startswith("=")):
        start = key.offset + len(name) if equals else line.value.offset
        sign = key.raw.word(start, start + 1)
        message = f"With `=`, OpenSM does not read `{name}`."
        yield fault_at(sign, message, "use a blank", " " if equals else "")
    elif kinds.get(name) == "nvidia" and software == "opensm":
        yield fault_at(key, f"Only NVIDIA's manager knows {key}.", "remove it, or run that manager")
    elif name not in kinds:
        plain = name.lower().replace("-", "_")
        meant = plain if plain in kinds else closest(name, kinds)
        # NVIDIA adds options with each release, and names them after those that it has.
        if software != "nvidia" or meant == plain or _is_one_typo(name, meant or ""):
            hint = f"did you mean `{meant}`?" if meant else "remove it"
            cure = plain if plain in kinds and not equals else None
            yield fault_at(key, f"OpenSM ignores {key}.", hint, cure)


def _is_one_typo(word: str, meant: str) -> bool:
    """Whether one letter is moved or, in a name that is not short, added, left out or changed."""
    if len(word) < len("sm_priority"):
        return sorted(word) == sorted(meant)
    cuts = [
        {w, *(w[:i] + w[i + 1 :] for i in range(len(w)) if not w[i].isdigit())}
        for w in (word, meant)
    ]
    return not cuts[0].isdisjoint(cuts[1])


@rule("ib-value-invalid", Severity.ERROR)
def value_invalid(network: Network) -> Iterator[Fault]:
    """OpenSM takes a value for another, or drops it.

    Only `TRUE` is true. `sm_priority 16` is 0, a weight of 256 is 0, and a short `qos_sl2vl` is
    filled with VL 0. `max_op_vls` is a code: 4 gives 8 lanes. A QoS level with an SL above 15
    gives no paths.
    """
    for manager, options in option_files(network):
        for line in options.lines:
            key, value = line
            if key.text in option_kinds() and not value.text.startswith("="):
                for fault in _value_faults(key.text, value, manager.software):
                    yield fault._replace(is_doubtful=fault.is_doubtful or options.is_replaced(line))
    for manager in managers(network):
        for level in manager.policy.levels.values() if manager.policy else ():
            if (sl := level.number("sl")) and sl.low > DROP:
                yield fault_at(sl.word, f"{sl.word} is no SL.", "use 0 to 15")


def _value_faults(key: str, word: RawWord, software: Software | None) -> Iterator[Fault]:
    text, number, highest = word.text, whole_number(word.text), highest_value(key)
    if option_kinds()[key] == "boolean" and text != "TRUE" and text.lower() not in _NO:
        cure = "TRUE" if text.lower() in _YES else None
        yield fault_at(word, f"OpenSM reads {word} as FALSE.", "write `TRUE` or `FALSE`", cure)
    elif key == "max_op_vls" and number not in LANE_COUNTS:
        code = code_for(number or 0, LANE_COUNTS)
        hint = "1 is VL0, 2 is VL0-1, 3 is VL0-3, 4 is VL0-7 and 5 is VL0-14"
        message = f"`{key}` takes a code, and {word} is none."
        yield fault_at(word, message, hint, str(code) if code else None)
    elif highest and (number is None or number > highest):
        # NVIDIA's manager can bind to several ports.
        if not (key == "guid" and "," in text and software != "opensm"):
            hint = f"use a number from 0 to {highest if highest < 2**16 else hex(highest)}"
            is_masked = is_key_option(key) and not re.fullmatch("(0x)?[0-9a-fA-F]+", text)
            guess = "it does not stand in for the real key" if is_masked else ""
            yield fault_at(word, f"OpenSM drops this value of `{key}`.", hint, guess=guess)
    elif key == "part_enforce" and text not in _ENFORCEMENTS:
        hint = suggest(text, _ENFORCEMENTS)
        yield fault_at(word, f"OpenSM reads {word} as `both`.", hint, is_doubtful=True)
    elif (table := _TABLE.fullmatch(key)) and text != "(null)":
        yield from _table_faults(table[1], word)


def _table_faults(table: str, word: RawWord) -> Iterator[Fault]:
    if table == "high_limit" and word.text != "-1" and not _is_up_to(255, word.text):
        yield fault_at(word, f"{word} is no limit.", "use 0 to 255")
    elif table == "sl2vl":
        lanes = word.text.rstrip(",").split(",")
        are_lanes = all(_is_up_to(DROP, lane) for lane in lanes)
        if len(lanes) != 16 or not are_lanes:
            message = "This is not 16 lanes from 0 to 15; an SL that is left out gets VL 0."
            yield fault_at(word, message, "give one for each SL", is_doubtful=are_lanes)
    elif table in ARBITRATION:
        for entry in word.parts(rb"[^,]+"):
            lane, _, weight = entry.text.partition(":")
            if not (_is_up_to(DROP - 1, lane) and _is_up_to(255, weight)):
                message = f"{entry} is not a lane up to 14 and a weight up to 255."
                yield fault_at(
                    entry,
                    f"{message} OpenSM reads another.",
                    "write it like `1:255`",
                    is_doubtful=weight == "0",
                )


def _is_up_to(highest: int, text: str) -> bool:
    number = whole_number(text)
    return number is not None and number <= highest


@rule("ib-file-missing", Severity.WARNING)
def file_missing(network: Network) -> Iterator[Fault]:
    """An option names a file that is not there, though one of its kind is.

    Without its partitions file, OpenSM lets all hosts talk and logs nothing. Without its policy
    or its roots, it carries on with none.
    """
    for manager in managers(network):
        for word, raw in manager.misnamed:
            message = f"The file beside this one is `{raw.name}`, and not {word}."
            yield fault_at(word, message, "correct the path, or rename the file")


@rule("ib-qos-off", Severity.WARNING)
def qos_off(network: Network) -> Iterator[Fault]:
    """There are QoS settings, but no `qos TRUE`.

    OpenSM then ignores the lane tables, the policy and every partition's `sl=`, unless it is
    started with `--qos`.
    """
    for manager, options in option_files(network):
        keys = (line.key.text for line in options.lines if _TABLE.fullmatch(line.key.text))
        tables = [w for key in keys if (w := options.word(key)) and w.text not in ("0", "-1")]
        levels = [each.sl.word for each in manager.statements if each.sl.value and each.sl.word]
        policy = [manager.policy.raw.start] if manager.policy and manager.policy.matches else []
        is_mistyped = any(key.text.lower().partition("=")[0] == "qos" for key, _ in options.lines)
        switch = options.word("qos")
        if options.is_on("qos") or (is_mistyped and (not switch or switch.text.startswith("="))):
            continue
        if ignored := next(iter([*tables, *levels, *policy]), None):
            word = switch or ignored
            what = "this" if word is ignored else f"the QoS settings from {ignored.seen_from(word)}"
            yield fault_at(word, f"Without `qos TRUE`, OpenSM ignores {what}.", "set `qos TRUE`")


@rule("ib-setting-ignored", Severity.WARNING)
def setting_ignored(network: Network) -> Iterator[Fault]:
    """OpenSM accepts a setting, and does nothing with it.

    That goes for `qos_max_vls`, arbitration entries after the 64th, the `qos-setup` section,
    `path-bits`, `both` without `allow_both_pkeys`, and a partition's `mtu` and `rate` when it has
    no multicast group.
    """
    for manager in managers(network):
        yield from _ignored_options(manager)
        yield from _ignored_in_partitions(manager)
        yield from _ignored_in_policy(manager)


def _ignored_options(manager: ManagerFiles) -> Iterator[Fault]:
    for tables in manager.lane_tables:
        options = tables.options
        for key in ("qos_max_vls", f"qos_{tables.kind}_max_vls"):
            count, word = options.number(key)
            is_used = "torus-2QoS" in options.text("routing_engine")
            if word and 0 < count < tables.count and not is_used:
                message = f"`{key}` does not limit the lanes."
                yield fault_at(word, message, "set `max_op_vls`, which is a code")
        for word in filter(None, map(tables.word, ARBITRATION)):
            if word.text.count(":") > MOST_ENTRIES:
                message = f"OpenSM drops the entries after the {MOST_ENTRIES}th."
                yield fault_at(word, message, "use fewer")


def _ignored_in_partitions(manager: ManagerFiles) -> Iterator[Fault]:
    lacks_both = manager.options and not manager.options.is_on("allow_both_pkeys")
    for partition in manager.table.partitions.values():
        lacks_groups = not partition.has_groups and not partition.has_unknown_flags
        for each in partition.statements:
            code = each.flag("mtu") or each.flag("rate")
            if code and code.value and lacks_groups:
                message = f"{code.name} is only for multicast groups, and {partition} has none."
                yield fault_at(code.name, message, "add the flag `ipoib`, or remove this")
            both = (e.value or e.name for e in each.entries if e.membership == "both")
            if lacks_both and (word := next(both, None)):
                message = "`both` is the same as `full` here."
                yield fault_at(word, message, "set `allow_both_pkeys TRUE`")


def _ignored_in_policy(manager: ManagerFiles) -> Iterator[Fault]:
    if policy := manager.policy:
        for setup in (setup for setup in policy.root.below("qos-setup") if setup.blocks):
            hint = "set `qos_sl2vl` and `qos_vlarb_low` in opensm.conf"
            yield fault_at(setup.start, "OpenSM reads this section, and ignores it.", hint)
        for bits in (bits for level in policy.levels.values() for bits in level.all("path-bits")):
            yield fault_at(bits.start, "OpenSM reads `path-bits`, and ignores it.", "remove it")
