"""Tells apart labs that share one folder and their addresses, by how their switches are named."""

import re
from collections import Counter
from collections.abc import Hashable

from fabricgen.read.sites.members import SwitchFile
from fabricgen.values.groups import grouped

Files = list[SwitchFile]

# What counts the switches of a series: the end of lab1-leaf01 and tor-a, or the 01 of leaf01-lab1.
_COUNTERS = (re.compile(r"(?:\d+[a-z]?|(?<=[-_])[a-z])(?=\D*$)(?![a-z])"), re.compile(r"\d+"))


def labs_among(files: Files) -> list[Files]:
    """One series is never parted, so a leaf03 with the loopback of leaf01 stays a fault."""
    holders = Counter(own for own, _ in {(_loopback(each), each.name) for each in files} if own)
    repeated = {own for own, count in holders.items() if count > 1}
    for counter in _COUNTERS if len(repeated) > 1 else ():
        if labs := _labs(_series(files, counter), repeated):
            return [sorted(lab, key=lambda each: each.path) for lab in labs]
    return [files]


def _series(files: Files, counter: re.Pattern[str]) -> list[Files]:
    return grouped(files, lambda each: counter.sub("*", each.name, count=1))


def _labs(every: list[Files], repeated: set[frozenset[int]]) -> list[Files]:
    def first_repeat(series: Files) -> tuple[bool, list[int]]:
        own = _loopbacks(series) & repeated
        return not own, min(map(sorted, own), default=[])

    labs: list[Files] = []
    is_shared = False  # Some switches could be of any lab, as the spines of a copied rack are.
    for series in sorted(every, key=first_repeat):
        own, marks = _loopbacks(series), _marks(series)
        free = [lab for lab in labs if own.isdisjoint(_loopbacks(lab))]
        if likeness := [len(marks & _marks(lab)) for lab in free]:
            is_shared |= own.isdisjoint(repeated) and likeness.count(max(likeness)) > 1
            free[likeness.index(max(likeness))].extend(series)
        else:
            labs.append([*series])
    holders = Counter(own for lab in labs for own in _loopbacks(lab))
    for lab in labs:
        repeats = sum(holders[own] > 1 for own in _loopbacks(lab))
        if repeats < 2 or 2 * repeats < len({each.name for each in lab}) + is_shared:
            return []
    return labs


def _loopback(file: SwitchFile) -> frozenset[int]:
    return frozenset(file.loopbacks)


def _loopbacks(files: Files) -> set[frozenset[int]]:
    return {_loopback(each) for each in files if each.loopbacks}


def _marks(files: Files) -> set[Hashable]:
    """What the switches of one lab tend to share: words, a style of name, and a kind of file."""
    marks: set[Hashable] = set()
    for each in files:
        marks.update(word for word in re.split(r"[-_]", each.name) if not word.isdigit())
        marks.add(("style", re.sub(r"\d", "0", re.sub(r"[a-z]+", "a", each.name))))
        marks.add(("suffix", each.path.suffix))
    return marks
