"""NVUE range keys, such as `swp1-4s0-1,7` and `10,20-22`."""

import re
from collections.abc import Iterator
from functools import lru_cache

from fabricgen.findings import Invalid
from fabricgen.wording import quoted

MAX_KEYS = 8192
MAX_COPIES = 32 * MAX_KEYS  # Of the settings that ranges inside ranges stand for.

_NUMBERS = r"([0-9]{1,8})(?:-([0-9]{1,8}))?"
_TERM = re.compile(rf"([A-Za-z_]{{0,255}}){_NUMBERS}(?:s{_NUMBERS})?")


def expand_range(text: str) -> list[str]:
    """The keys that a range stands for. A term that is no range, such as `lo`, is kept whole."""
    keys: list[str] = []
    for prefix, numbers, parts in _terms(text):
        suffixes = [f"s{part}" for part in parts] or [""]
        keys += [f"{prefix}{n}{suffix}" for n in numbers for suffix in suffixes] or [prefix]
    return keys


@lru_cache(maxsize=4096)
def count_range(text: str) -> int:
    return sum((len(numbers) or 1) * (len(parts) or 1) for _, numbers, parts in _terms(text))


def _terms(text: str) -> Iterator[tuple[str, range, range]]:
    """Each term's prefix, numbers and parts. One that is kept whole is all prefix."""
    prefix, total, none = "", 0, range(0)
    for term in (part.strip() for part in text.split(",")):
        found = _TERM.fullmatch(term)
        prefix = (found and found[1]) or prefix
        if not found or (found[1] and "-" not in term):
            total += 1
            yield term, none, none
            continue
        numbers = _span(found[2], found[3], term)
        parts = _span(found[4], found[5], term) if found[4] else none
        if (total := total + len(numbers) * (len(parts) or 1)) > MAX_KEYS:
            raise Invalid(f"{quoted(text)} stands for over {MAX_KEYS} keys", "check its ends")
        yield prefix, numbers, parts


def _span(first: str, last: str | None, term: str) -> range:
    if int(last or first) < int(first):
        raise Invalid(f"the range in {quoted(term)} runs backwards", f"write {last}-{first}")
    return range(int(first), int(last or first) + 1)


def takes_ranges(path: tuple[str, ...]) -> bool:
    """Whether the keys of the table at `path` may be ranges. Other names can hold hyphens."""
    numbered = ("member", "vlan", "switch-priority", "traffic-class", "dscp", "pcp")
    return path == ("interface",) or (bool(path) and path[-1] in numbered)
