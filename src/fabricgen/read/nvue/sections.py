"""Cuts text that holds the configs of several switches, one after another."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from fabricgen.read.nvue.command_form import CHANGE

_HOSTNAME = re.compile(
    r"""(?:^[ \t]*(?:sudo )?nv set system hostname|^ {4}system:\n(?: {5}.*\n)*? {6}hostname:"""
    r"""|"system": \{\n(?: {7}.*\n)*? {8}"hostname":) +["']?([\w.-]+)""",
    re.MULTILINE,
)
_MOST = 1000  # Each is as long as all that is above it, so that its lines keep their numbers.
_LOOPBACK = re.compile(r"nv set interface lo ip(?:v4)? address ([\d.]+)")
_IDENTITY = re.compile(r"nv set router bgp (autonomous-system|router-id) (\S+)")


def hostnames_in(text: str) -> list[str]:
    return [name for name in _HOSTNAME.findall(text) if name != "cumulus"]


def may_have_sections(text: str) -> bool:
    return text.count("- header:") > 1 or text.count("hostname") > 1


def sections(lines: Sequence[str]) -> list[range]:
    """One for each config. There is only one if nothing shows where each of them starts."""
    headers = [n for n, line in enumerate(lines) if line.startswith("- header:")]
    if len(headers) > _MOST:
        return [range(len(lines))]
    if len(headers) > 1:
        return _cut(headers, lines)
    names = hostnames_in("\n".join(lines))
    for starts in _likely_starts(lines, names) if 1 < len(set(names)) <= _MOST else ():
        cut = _cut(starts, lines)
        if len(cut) == len(names) and all(_is_one_config(lines[c.start : c.stop]) for c in cut):
            return cut
    return [range(len(lines))]


def is_of_several(text: str) -> bool:
    """Whether its commands cannot be one switch's. Setting a value twice is not enough for that."""
    if text.count("interface lo ") < 2 or len(set(_LOOPBACK.findall(text))) < 2:
        return False
    names, identities = set(hostnames_in(text)), set(_IDENTITY.findall(text))
    return len(names) > 1 or (not names and len(identities) > len(dict(identities)))


def _likely_starts(lines: Sequence[str], names: list[str]) -> Iterator[list[int]]:
    commands = [n for n, line in enumerate(lines) if CHANGE.match(line)]
    if not commands:
        yield [n for n, line in enumerate(lines) if line.startswith("- set:")]
        return
    naming = [n for n in commands if hostnames_in(lines[n])]
    titles = [
        next((n for n in range(a + 1, b) if name in lines[n] and not CHANGE.match(lines[n])), None)
        for name, (a, b) in zip(names[1:], pairwise(naming), strict=False)
    ]
    yield [0, *filter(None, titles)]
    if naming[:1] == commands[:1]:
        yield naming
    yield [0, *(a + 1 for a, b in pairwise(commands) if any(map(str.strip, lines[a + 1 : b])))]
    yield [0, *(a + 1 for a, b in pairwise(commands) if b > a + 1)]
    yield [n for n in commands if lines[n] == lines[commands[0]]]


def _cut(starts: list[int], lines: Sequence[str]) -> list[range]:
    return [range(a, b) for a, b in pairwise((0, *starts[1:], len(lines)))]


def _is_one_config(lines: Sequence[str]) -> bool:
    """A hostname alone renames the switch."""
    return len(hostnames_in("\n".join(lines))) == 1 and sum(map(bool, lines)) > 1
