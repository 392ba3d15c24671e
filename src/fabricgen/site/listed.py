"""A cable as a list gives it, before its ends are known as devices."""

from typing import NamedTuple

from fabricgen.findings.positions import Position
from fabricgen.site.model import Role


class ListedEnd(NamedTuple):
    device: str
    port: str
    role: Role | None = None


class ListedCable(NamedTuple):
    a: ListedEnd
    b: ListedEnd
    position: Position | None  # None: inferred.
    fabric: str = ""
    speed: int = 0
    rail: int | None = None
    plane: int | None = None
