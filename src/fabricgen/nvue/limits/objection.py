"""A setting that a switch would not take as it stands, in words that any rule can pass on."""

import ipaddress
from typing import NamedTuple

from fabricgen.nvue.tree import Path


class Objection(NamedTuple):
    problem: str  # It goes on from "On SWITCH, ".
    hint: str
    sources: tuple[Path, ...]
    is_sure: bool = True  # False: some releases take it, or NVUE may keep it from the daemon.


def version_of(text: object) -> int | None:
    """4 or 6, for an address or a prefix."""
    try:
        return ipaddress.ip_interface(str(text)).version
    except ValueError:
        return None
