"""Picks options, numbers and device names out of a tool's arguments."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from fabricgen.findings import Invalid
from fabricgen.read.hosts.notes import DeviceName, NameKind, number_in, pci_or_rdma
from fabricgen.read.hosts.shell.values import Value
from fabricgen.read.hosts.shell.walk import WRITE, Call


class ToolSetting(NamedTuple):
    device: DeviceName
    key: str
    value: object  # None: not known.
    word: Value


class BadArgument(Invalid):
    """The tool fails on this word, or the driver ignores it."""

    def __init__(self, word: Value, message: str, hint: str) -> None:
        super().__init__(message, hint)
        self.word = word


def options(call: Call, *names: str) -> Iterator[Value]:
    """The values of an option, written as `-x V`, `-xV`, `--name V` or `--name=V`."""
    words = call.arguments
    for word, following in zip(words, (*words[1:], None), strict=False):
        for name in names:
            joined = f"{name}=" if name.startswith("--") else name
            if word.text == name and following:
                yield following
            elif word.text != name and name.startswith("-") and word.text.startswith(joined):
                yield word.with_text(word.text.removeprefix(joined))


def option(call: Call, *names: str) -> Value | None:
    return next(reversed(list(options(call, *names))), None)


def check_dashes(call: Call) -> None:
    """Refuses an option whose hyphens a web page or a word processor has turned into a dash."""
    for word in call.arguments if call.program != WRITE else ():
        if word.text.startswith(("\N{EN DASH}", "\N{EM DASH}")):
            message = "This option starts with a dash, not a hyphen."
            raise BadArgument(word, message, "type it again")


def pairs_after(call: Call, keyword: str) -> list[Value]:
    """The `key:value` words that follow a keyword of `dcb`."""
    found: list[Value] = []
    for before, word in pairwise(call.arguments):
        follows = before.text == keyword or (found and before is found[-1])
        if follows and (":" in word.text or not word.is_known):
            found.append(word)
    return found


def device_of(call: Call, word: Value | None, kind: NameKind) -> DeviceName:
    if word and word.is_known and word.text:
        return pci_or_rdma(word.text) if kind == "pci" else DeviceName(kind, word.text)
    clues = re.findall(r"[\w.:-]+", " ".join(word.clues)) if word else ()
    return DeviceName(kind, "", tuple(dict.fromkeys(clues)), call.loop)


def number(word: Value, what: str, allowed: range, hint: str = "") -> int | None:
    if not (word.is_known and word.text):  # An empty variable is for the user to fill in.
        return None
    if (value := number_in(word.text)) is None or value not in allowed:
        message = f"{what} is a number from {allowed.start} to {allowed[-1]}, and this is not."
        raise BadArgument(word, message, hint or "correct it")
    return value


def number_list(word: Value, what: str, allowed: range, counts: range) -> tuple[int, ...] | None:
    if not (word.is_known and word.text):
        return None
    values = [number_in(item) for item in word.text.split(",")]
    if len(values) not in counts or any(each is None or each not in allowed for each in values):
        amount = f"{'up to ' * (len(counts) > 1)}{counts[-1]}"
        message = f"{what} takes {amount} numbers from {allowed.start} to {allowed[-1]}."
        raise BadArgument(word, message, "separate them with commas, priority or buffer 0 first")
    return tuple(each or 0 for each in values)
