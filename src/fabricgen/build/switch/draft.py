"""A switch while its features are being added."""

from dataclasses import dataclass, field

from fabricgen.build.context import DeviceOverrides
from fabricgen.nvue.tree import Tree, merged
from fabricgen.plan.model import PlannedSwitch
from fabricgen.site.origins import Origins

BRIDGE = "br_default"


@dataclass(slots=True)
class Draft:
    plan: PlannedSwitch
    overrides: DeviceOverrides
    origins: Origins
    asn: int
    loopback: int
    tree: Tree = field(default_factory=dict)
    # Kept apart from the tree, and edited in place, since most features touch every port.
    interfaces: dict[str, Tree] = field(default_factory=dict)

    def add(self, tree: Tree) -> None:
        self.tree = merged(self.tree, tree)

    def mtu(self, interface: str, planned: int | None) -> int | None:
        if not self.overrides.all:
            return planned
        mtu, changed_by = self.overrides.mtu(interface, planned)
        if changed_by:
            self.origins.claim(changed_by.origin("mtu"), "interface", interface, "link", "mtu")
        return mtu
