"""The side table that says which line each of a device's settings came from."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from itertools import product, takewhile
from typing import NamedTuple

from fabricgen.findings.positions import Origin, culprit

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


def _starts(claim: Claim) -> Iterable[Path]:
    steps = takewhile(lambda step: step is not None, claim.path[:2])
    return product(*(step if isinstance(step, frozenset) else (str(step),) for step in steps))


class _Index:
    """Rules ask about every port, and a search through all claims for each would be quadratic."""

    def __init__(self, claims: list[Claim]) -> None:
        self.claims = list(claims)
        self.by_kind: dict[Hashable, Origin] = {}
        self._by_start: dict[Path, list[int]] = defaultdict(list)
        self._found: dict[Path, list[Origin]] = {}
        for number, claim in enumerate(claims):
            for start in _starts(claim):
                self._by_start[start].append(number)

    def origins(self, path: Path) -> list[Origin]:
        if path not in self._found:
            numbers = sorted(n for size in range(3) for n in self._by_start.get(path[:size], ()))
            near = [self.claims[number] for number in numbers] if path[1:] else self.claims
            self._found[path] = [claim.origin for claim in near if claim.touches(path)]
        return self._found[path]


@dataclass(slots=True)
class Origins:
    device: Origin  # Where the device is defined, which stands in for any unclaimed setting.
    claims: list[Claim] = field(default_factory=list)
    # Where each key of a raw tree is written, for findings about a key and not its value.
    keys: dict[Path, Origin] = field(default_factory=dict)
    filled: tuple[object, ...] = ()  # The switch's own values that went into its raw trees.
    _lookup: _Index | None = field(default=None, compare=False, repr=False)

    def claim(self, origin: Origin, *path: Step) -> None:
        self.claims.append(Claim(path, origin))

    def of(self, *paths: Path) -> Origin:
        """The highest-ranking origin of the settings at these paths."""
        index = self._claimed()
        found = [origin for path in paths for origin in index.origins(path)]
        return culprit(*found) if found else self.device

    def of_alike(self, own: Path, kind: Hashable, paths: Callable[[], list[Path]]) -> Origin:
        """`of(*paths())`, cached by `kind` for all the ports that have no claim below `own`.

        One mistake can concern every port of a fabric, and most have no claim of their own.
        """
        index = self._claimed()
        if index.origins(own):
            return self.of(*paths())
        if (origin := index.by_kind.get(kind)) is None:
            origin = index.by_kind[kind] = self.of(*paths())
        return origin

    def _claimed(self) -> _Index:
        if not self._lookup or len(self._lookup.claims) != len(self.claims):
            self._lookup = _Index(self.claims)
        return self._lookup

    def key(self, path: Path) -> Origin:
        """The origin of the key at `path`, for a finding that is not about its value."""
        return self.keys.get(path) or self.of(path)
