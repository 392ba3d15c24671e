"""Which commands of a script may not run on the switch, or not together."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from fabricgen.read.nvue.shell import CommandLine

_HERE_DOCUMENT = re.compile(r"(?<!<)<<-? ?['\"]?([A-Za-z_]\w*)")
_FUNCTION = re.compile(r"function ([\w-]+)|([\w-]+) ?\(\)")


class Branches(NamedTuple):
    """Commands are given by their indexes."""

    doubtful: set[int]  # `nv set` commands that have a rival, or that nothing calls.
    optional: set[int]  # Those of the only branch that has any.
    input: set[int]  # The lines of a here-document that is another program's.


def is_change(words: Sequence[str]) -> bool:
    start = int(words[0] == "sudo")
    return list(words[start : start + 2]) in (["nv", "set"], ["nv", "unset"])


def branches_in(commands: Sequence[CommandLine]) -> Branches:
    found = Branches(set(), set(), set())
    if all(each.words[0] == "nv" and "<<" not in each.words[-1] for each in commands):
        return found
    arms: dict[int, list[int]] = {}  # By the command that opens each.
    functions: dict[str, list[int]] = {}
    callers: dict[str, set[str | int | None]] = {}
    open_arms: list[int] = []
    lone_words: dict[str, list[int]] = {}
    for number, each in enumerate(commands):
        if len(each.words) == 1:
            lone_words.setdefault(each.words[0], []).append(number)
    function, condition, index = None, "", -1
    while (index := index + 1) < len(commands):
        words = commands[index].words
        line, first = " ".join(words), words[0]
        if is_change(words):
            if open_arms:
                arms.setdefault(open_arms[-1], []).append(index)
            elif function:
                functions[function].append(index)
            continue
        callers.setdefault(first, set()).add(open_arms[-1] if open_arms else function)
        if body := _here_document(lone_words, index, line):
            own = [n for n in body if is_change(commands[n].words)]
            arms |= {index: own} if own else {}
            found.input.update(body[-1:] if own else body)
            index = body[-1]
        elif first in ("if", "elif"):
            condition = first
        elif (first, words[-1]) == ("case", "in") or (first, condition) == ("then", "if"):
            open_arms.append(index)
        elif open_arms and (first in ("then", "else") or re.fullmatch(r"[^(]+\)", first)):
            open_arms[-1] = index
        elif open_arms and first in ("fi", "esac"):
            open_arms.pop()
        elif (named := _FUNCTION.match(line)) and words[-1] != "}":
            functions[function := named[1] or named[2]] = []
        elif first == "}":
            function = None
    for name, own in functions.items():
        calls = callers.get(name, set())
        if not calls:
            found.doubtful.update(own)
        elif own and all(isinstance(call, int) for call in calls):
            arms[own[0]] = own
    rivals = found.doubtful if len(arms) > 1 else found.optional
    rivals.update(*arms.values())
    return found


def _here_document(lone_words: dict[str, list[int]], index: int, line: str) -> range | None:
    if not (opener := _HERE_DOCUMENT.search(line)):
        return None
    ends = lone_words.get(opener[1], [])
    later = bisect_right(ends, index)
    return range(index + 1, ends[later] + 1) if later < len(ends) else None
