"""A VTEP: how it learns, and the segments that it shares with others."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from fabricgen.nvue.features import View, is_on, on_interfaces
from fabricgen.nvue.tree import Path, get, subtree

_LEARNING = ("nve", "vxlan", "mac-learning")
_SHARED_MAC = ("evpn", "multihoming", "segment", "mac-address")


class Segment(NamedTuple):
    """A bond's Ethernet segment."""

    bond: str
    mac: str | None
    local_id: int | None
    identifier: str | None

    @property
    def number(self) -> str:
        return str(self.identifier or self.local_id)

    @property
    def identity(self) -> str:
        """What the leaves of one host have to agree on."""
        return f"{self.mac or 'no MAC'} with id {self.number}"

    def source(self, *keys: str) -> Path:
        return ("interface", self.bond, "evpn", "multihoming", "segment", *keys)

    @property
    def mac_sources(self) -> tuple[Path, ...]:
        return self.source("mac-address"), _SHARED_MAC

    @property
    def id_sources(self) -> tuple[Path, ...]:
        return self.source("identifier"), self.source("local-id")


class OverlayView(View):
    SOURCE = ("evpn", "state")
    MULTIHOMING_SOURCE = ("evpn", "multihoming")
    SUPPRESSION_SOURCE = ("nve", "vxlan", "arp-nd-suppress")

    @property
    def has_evpn(self) -> bool:
        return is_on(self._tree, "evpn")

    @property
    def sends_prefixes_from_own_address(self) -> bool:
        """Whether a leaf of an MLAG pair gives its router id as the VTEP of its type 5 routes."""
        anycast = (get(self._tree, "system", "global", f"anycast-{key}") for key in ("mac", "id"))
        is_shared = get(self._tree, "evpn", "route-advertise", "nexthop-setting") == "shared-ip-mac"
        return not is_shared and any(value not in (None, "none") for value in anycast)

    @property
    def is_central_gateway(self) -> bool:
        """Whether it offers its gateways to the VTEPs that only bridge."""
        return bool(get(self._tree, "evpn", "route-advertise", "default-gateway") == "enabled")

    def sends_host_routes(self, vrf: str) -> bool:
        """Whether the VRF's layer 3 VNI goes into type 2 routes."""
        return bool(get(self._tree, "vrf", vrf, "evpn", "prefix-routes-only") != "enabled")

    @property
    def suppresses_arp(self) -> bool:
        return bool(get(self._tree, *self.SUPPRESSION_SOURCE) != "disabled")

    def learning_sources(self) -> Iterator[Path]:
        """Wherever the learning of MACs from VXLAN packets is turned on."""
        if get(self._tree, *_LEARNING) == "enabled":
            yield _LEARNING
        for name, domain in subtree(self._tree, "bridge", "domain").items():
            for vlan, entry in subtree(domain, "vlan").items():
                for vni, settings in subtree(entry, "vni").items():
                    if settings.get("mac-learning") == "enabled":
                        yield ("bridge", "domain", name, "vlan", vlan, "vni", vni, "mac-learning")

    def vrf_vlans(self) -> Iterator[tuple[str, int, Path]]:
        """Each VRF whose layer 3 VNI is given a VLAN, with that VLAN."""
        for vrf, entry in subtree(self._tree, "vrf").items():
            if isinstance(vlan := get(entry, "evpn", "vlan"), int):
                yield vrf, vlan, ("vrf", vrf, "evpn", "vlan")

    @property
    def is_multihoming(self) -> bool:
        state = get(self._tree, *self.MULTIHOMING_SOURCE, "state")
        return bool(state == "enabled" or (state is None and self.segments))

    @cached_property
    def segments(self) -> dict[str, Segment]:
        """The Ethernet segment of each bond that has one."""
        found = {}
        for bond, entry, _ in on_interfaces(self._tree, "evpn", "multihoming", "segment"):
            if is_on(entry):
                own = entry.get("mac-address", "auto")
                mac = get(self._tree, *_SHARED_MAC) if own == "auto" else own
                identifier = str(entry.get("identifier", "")).lower() or None
                found[bond] = Segment(bond, mac and mac.lower(), entry.get("local-id"), identifier)
        return found

    @property
    def uplinks(self) -> list[str]:
        marks = on_interfaces(self._tree, "evpn", "multihoming", "uplink")
        return [name for name, mark, _ in marks if mark == "enabled"]
