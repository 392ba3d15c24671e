"""How large the packets are that enter an existing fabric, and which of its links they cross."""

from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from fabricgen.network.crossings import Crossing, hop_of, is_tunnelled
from fabricgen.network.ports import End
from fabricgen.network.topology import Plug
from fabricgen.site.model import Switch

if TYPE_CHECKING:
    from fabricgen.network.model import Network

VXLAN_OVERHEAD = 50


class _Entry(NamedTuple):
    """The largest packet that can come in by some ports of a switch, with VXLAN's header."""

    switch: str
    size: int
    is_known: bool  # From a host's files. Otherwise it is only what the port lets in.


class PacketSizes:
    def __init__(self, network: "Network") -> None:
        self._network, self._site = network, network.site
        self._edges: dict[tuple[str, int], tuple[frozenset[str], frozenset[str]]] = {}

    @cached_property
    def _entries(self) -> dict[str, set[_Entry]]:
        """By fabric."""
        found: dict[str, set[_Entry]] = defaultdict(set)
        taken = set()
        for each in (each for each in self._network.attachments.interfaces if each.mtu):
            for end in each.attachments:
                size = each.mtu + VXLAN_OVERHEAD * is_tunnelled(end)
                found[end.leaf.fabric].add(_Entry(end.switch, size, True))
                taken.add(Plug(end.switch, end.port))
        for port in self._network.ports.where(lambda p: p.up and p.role != "host"):
            name, view, settings = port.device.name, port.view, port.settings
            if not view or Plug(name, port.port) in taken:
                continue
            logical = view.logical(port.port)
            is_used = logical in view.bridge_ports or view.is_routed(logical)
            is_inner = settings.between_switches and settings.is_peer_known
            if (is_used or view.subinterfaces(logical)) and not is_inner:
                has_header = view.routing.is_vtep and not settings.between_switches
                size = settings.mtu + VXLAN_OVERHEAD * has_header
                found[settings.fabric].add(_Entry(name, size, False))
        return found

    def never_exceed(self, fabric: str, size: int) -> bool:
        """Whether every way in is known, and lets in no larger packet."""
        entries = self._entries[fabric]
        return bool(entries) and all(entry.size <= size for entry in entries)

    def enter(self, switch: Switch, size: int) -> bool:
        """Whether a host on this switch is known to send larger packets."""
        return switch.name in self._edges_above(switch.fabric, size)[0]

    def crossing(self, end: End) -> Crossing:
        """Whether the hosts' packets that are too large for a port between switches go there."""
        if not self._site.is_read:
            return Crossing.SHOWN
        crossings, cable = (
            self._network.crossings,
            self._network.topology.cable_at(end.device.name, end.port),
        )
        if not (cable and end.settings.is_peer_known):
            return Crossing.LIKELY if end.settings.up else Crossing.NONE
        if not crossings.is_live(cable):
            return Crossing.NONE
        known, possible = self._edges_above(end.settings.fabric, end.settings.mtu)
        if hop_of(cable) in crossings.between(known):
            return Crossing.SHOWN
        is_alone = len({entry.switch for entry in self._entries[cable.fabric]}) < 2
        is_near = is_alone or crossings.is_near(hop_of(cable), possible)
        return Crossing.LIKELY if is_near else Crossing.NONE

    def _edges_above(self, fabric: str, size: int) -> tuple[frozenset[str], frozenset[str]]:
        """The switches where larger packets are known to enter, and those where they can."""
        if (fabric, size) not in self._edges:
            entries = [entry for entry in self._entries[fabric] if entry.size > size]
            known = frozenset(entry.switch for entry in entries if entry.is_known)
            self._edges[fabric, size] = known, frozenset(entry.switch for entry in entries)
        return self._edges[fabric, size]
