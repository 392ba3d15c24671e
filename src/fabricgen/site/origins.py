"""The side table that says which line each of a device's settings came from."""

from dataclasses import dataclass, field
from typing import NamedTuple

from fabricgen.positions import Origin, culprit

Path = tuple[str, ...]
# One step of a claimed path: a key, any of several keys, or None for any key.
Step = str | frozenset[str] | None


class Claim(NamedTuple):
    """Everything at and below `path` was decided at `origin`."""

    path: tuple[Step, ...]
    origin: Origin

    def touches(self, path: Path) -> bool:
        return all(
            step is None or step == key or (isinstance(step, frozenset) and key in step)
            for step, key in zip(self.path, path, strict=False)
        )


@dataclass(slots=True)
class Origins:
    device: Origin  # Where the device is defined, which stands in for any unclaimed setting.
    claims: list[Claim] = field(default_factory=list)
    # Where each key of a raw tree is written, for findings about a key and not its value.
    keys: dict[Path, Origin] = field(default_factory=dict)

    def claim(self, origin: Origin, *path: Step) -> None:
        self.claims.append(Claim(path, origin))

    def of(self, *paths: Path) -> Origin:
        """The highest-ranking origin of the settings at these paths."""
        found = [claim.origin for path in paths for claim in self.claims if claim.touches(path)]
        return culprit(*found) if found else self.device

    def key(self, path: Path) -> Origin:
        """The origin of the key at `path`, for a finding that is not about its value."""
        return self.keys.get(path) or self.of(path)
