"""What stands above a file's settings: its opening comment, and its header."""

import json
import re
from itertools import takewhile
from typing import NamedTuple

from fabricgen.nvue.tree import Tree
from fabricgen.read.source import Source
from fabricgen.values.releases import Release

# Commands have no place for a header but a comment.
HEADER_COMMENT = "# header: "
RELEASE_COMMENT = "# Converted for "

_VERSION = re.compile(r"(?<![\d.])(5|4(?=\.4))\.(\d{1,2})(?:\.(\d{1,2}))?")


class Preamble(NamedTuple):
    comments: list[str]
    header: Tree
    release: Release | None


def preamble_of(source: Source) -> Preamble:
    opening = takewhile(lambda line: not line.strip() or line.startswith("#"), source.lines)
    comments, header, release = [], {}, None
    for line in filter(str.strip, opening):
        if found := _header_in(line):
            header, release = found, release_in(found.get("version"))
        elif line.startswith(RELEASE_COMMENT):
            release = release_in(line)
        else:
            comments.append(line)
    return Preamble(comments, header, release)


def release_in(text: object) -> Release | None:
    """Any release that a text names, with a schema or not."""
    found = _VERSION.search(str(text))
    return found and Release(int(found[2]), int(found[3]) if found[3] else None, int(found[1]))


def _header_in(line: str) -> Tree | None:
    if not line.startswith(HEADER_COMMENT):
        return None
    try:
        header = json.loads(line.removeprefix(HEADER_COMMENT))
    except (ValueError, RecursionError):
        return None
    return header if isinstance(header, dict) else None
