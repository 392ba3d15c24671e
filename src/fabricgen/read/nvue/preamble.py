"""What stands above a file's settings: its opening comment, and its header."""

import json
import re
from itertools import takewhile
from typing import NamedTuple

from fabricgen.nvue.tree import Tree
from fabricgen.read.source import Source
from fabricgen.releases import Release

# Commands have no place for a header but a comment.
HEADER_COMMENT = "# header: "
RELEASE_COMMENT = "# Converted for "
VERSION = re.compile(r"(?<![\d.])5\.(\d{1,2})(?:\.(\d{1,2}))?")


class Preamble(NamedTuple):
    comments: list[str]
    header: Tree
    release: Release | None


def preamble_of(source: Source) -> Preamble:
    opening = takewhile(lambda line: not line.strip() or line.startswith("#"), source.lines)
    comments, header, version = [], {}, None
    for line in filter(str.strip, opening):
        if found := _header_in(line):
            header, version = found, VERSION.search(str(found.get("version")))
        elif line.startswith(RELEASE_COMMENT):
            version = VERSION.search(line)
        else:
            comments.append(line)
    release = version and Release(int(version[1]), int(version[2]) if version[2] else None)
    return Preamble(comments, header, release)


def _header_in(line: str) -> Tree | None:
    try:
        header = (
            json.loads(line[len(HEADER_COMMENT) :]) if line.startswith(HEADER_COMMENT) else None
        )
    except (ValueError, RecursionError):
        return None
    return header if isinstance(header, dict) else None
