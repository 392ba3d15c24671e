"""The breakouts of one switch, as pins change them."""

from collections.abc import Iterable

from fabricgen.catalog.switches import LogicalPort, parse_port_name
from fabricgen.findings import Invalid
from fabricgen.findings.phrases import quoted
from fabricgen.plan.model import PlannedSwitch


class Cages:
    def __init__(self, switch: PlannedSwitch, in_use: Iterable[str]) -> None:
        self._switch, self._platform = switch, switch.platform
        self._planned = {port.name: port for port in switch.reserved}
        self.ports = dict(self._planned)
        self._busy = {self.ports[n].cage: self.ports[n] for n in in_use if n in self.ports}

    def take(self, name: str, speed: int, home: str) -> None:
        """Put a cable on a port, and split its cage if need be. Raises Invalid."""
        if not (parsed := parse_port_name(name)):
            message = f"{quoted(name)} is not a data port of {self._switch.name}"
            raise Invalid(message, "write it like swp30, or swp30s1 for part of a cage")
        cage, part = parsed
        port = self.ports.get(name)
        if not port or not (cage in self._busy or self._can_run(cage, port.split, speed)):
            port = LogicalPort.of(cage, part or 0, self._split(cage, part, speed, home))
            self._platform.check_split(cage, port.split)
            if port.name != name:
                raise Invalid(f"{quoted(name)} is not a port's name", f"write {port.name}")
        if speed:
            self._platform.check_speed(port, speed)
        if port != self.ports.get(name):
            self._resplit(port)
        self._busy[cage] = port

    def _can_run(self, cage: int, split: int, speed: int) -> bool:
        return not speed or speed in self._platform.cages[cage].speeds(split)

    def _split(self, cage: int, part: int | None, speed: int, home: str) -> int:
        """As the cable's own cage is split, or else into the fewest parts that have this one."""
        if part is None:
            return 1
        fewest = max(2, 1 << part.bit_length())
        usual = self._planned[home].split if home in self._planned else 0
        offered = self._platform.cages[cage].top_speeds if cage in self._platform.cages else {}
        splits = (n for n in (usual, *sorted(offered)) if n >= fewest and n in offered)
        return next((n for n in splits if self._can_run(cage, n, speed)), fewest)

    def _resplit(self, port: LogicalPort) -> None:
        platform, cage, switch = self._platform, port.cage, self._switch.name
        if other := self._busy.get(cage):
            how = f"split into {other.split}" if other.split > 1 else "used whole"
            message = f"swp{cage} of {switch} is {how}, and {other.name} is in use"
            raise Invalid(message, "choose a port of that form, or an unused cage")
        is_blocking = port.split == platform.blocking_split
        before = next((p for p in self.ports.values() if p.cage == cage - 1), None)
        is_blocked = cage % 2 == 0 and before and before.split == platform.blocking_split
        if is_blocked or (is_blocking and cage + 1 in self._busy):
            odd = cage - 1 if is_blocked else cage
            raise Invalid(
                f"the {platform.name} disables swp{odd + 1} when swp{odd} is split into"
                f" {platform.blocking_split}",
                "choose another cage",
            )
        gone = (cage, cage + is_blocking)
        self.ports = {name: each for name, each in self.ports.items() if each.cage not in gone}
        parts = (LogicalPort.of(cage, part, port.split) for part in range(port.split))
        self.ports.update((each.name, each) for each in parts)
