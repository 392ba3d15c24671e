"""A file that is to be written."""

from collections.abc import Callable
from typing import NamedTuple

BANNER = "Written by fabricgen. Change the intent, not this file."

PLAIN, PRIVATE, EXECUTABLE = 0o644, 0o600, 0o755


class OutputError(Exception):
    """The output folder is in a state that render must not write over."""


class Output(NamedTuple):
    path: str  # Below the output folder, with `/` between its parts.
    # Called when the file's turn comes, so that only one file's text is held at a time.
    text: Callable[[], str]
    mode: int = PLAIN
