"""The lines that a read host's settings stand on."""

from collections import defaultdict

from fabricgen.positions import Origin, culprit
from fabricgen.site.origins import Claim, Origins, Path, Step


class HostOrigins(Origins):
    """Each setting of each NIC has a line of its own, which is too many to search through."""

    def __init__(self, device: Origin) -> None:
        super().__init__(device)
        self._by_start: dict[tuple[Step, ...], list[Claim]] = defaultdict(list)

    def claim(self, origin: Origin, *path: Step) -> None:
        super().claim(origin, *path)
        self._by_start[path[:2]].append(self.claims[-1])

    def of(self, *paths: Path) -> Origin:
        found = [
            claim.origin
            for path in paths
            for claim in (self._by_start.get(path[:2], ()) if len(path) > 1 else self.claims)
            if claim.touches(path)
        ]
        return culprit(*found) if found else self.device
