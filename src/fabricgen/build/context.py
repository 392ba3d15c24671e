"""What the builders of one site share."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from fabricgen.build.roce import RoceResolver
from fabricgen.build.scope import PortScope
from fabricgen.build.switch.fields import SwitchFields
from fabricgen.build.switch.raw import RawTrees
from fabricgen.findings import Report
from fabricgen.findings.positions import Origin, Position
from fabricgen.intent.switches import SwitchSettings
from fabricgen.plan.overrides import Overrides, Ranked


class DeviceOverrides(NamedTuple):
    """The overrides that match one device, in order."""

    all: tuple[Ranked, ...]
    narrowed: dict[Ranked, frozenset[str]]

    @property
    def device_wide(self) -> tuple[Ranked, ...]:
        return tuple(ranked for ranked in self.all if ranked not in self.narrowed)

    def on(self, *ports: str) -> tuple[Ranked, ...]:
        """The overrides that apply to any of these ports."""
        if not self.narrowed:
            return self.all
        return tuple(
            ranked
            for ranked in self.all
            if ranked not in self.narrowed or not self.narrowed[ranked].isdisjoint(ports)
        )

    def last_giving(self, key: str) -> Ranked | None:
        return next((r for r in reversed(self.all) if r.override.gives(key)), None)

    def number(self, key: str, planned: int, pool: Position) -> tuple[int, Origin]:
        """An ASN or an address with its origin: the pool, unless an override changes it."""
        ranked = self.last_giving(key)
        if ranked and (value := getattr(ranked.override, key)) not in (None, planned):
            return value, ranked.origin(key)
        return planned, Origin(pool)

    def giving(self, key: str) -> list[Ranked]:
        """The overrides that set a key, leaving out those before the last one that removes it."""
        found: list[Ranked] = []
        for ranked in (ranked for ranked in self.all if ranked.override.gives(key)):
            found = [] if ranked.override.removes(key) else [*found, ranked]
        return found

    def mtu(self, port: str, planned: int | None) -> tuple[int | None, Ranked | None]:
        """A port's MTU, and the override that changed it.

        A port with no MTU of its own, such as a bond's member, takes one only when it is named.
        """
        mtu, changed_by = planned, None
        for ranked in self.on(port):
            applies = planned is not None or ranked in self.narrowed
            if applies and ranked.override.mtu not in (None, mtu):
                mtu, changed_by = ranked.override.mtu, ranked
        return mtu, changed_by


@dataclass(slots=True, eq=False, repr=False)
class Building:
    report: Report
    overrides: Overrides
    scope: PortScope
    switch_settings: SwitchSettings
    fields: SwitchFields
    roce: RoceResolver = field(default_factory=RoceResolver)
    raw_trees: RawTrees = field(default_factory=RawTrees)

    def overrides_for(self, device: str, ports: Iterable[str]) -> DeviceOverrides:
        matched = self.overrides.for_device(device)
        return DeviceOverrides(matched, self.scope.selected(matched, ports))
