"""Typed questions about gateways: those that a switch offers, and those that it uses."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from fabricgen.nvue.features import is_on
from fabricgen.nvue.tree import Path, Tree, get, subtree

_FAMILIES = ("ipv4", "ipv6")
_MANAGEMENT_PORT = ("interface", "eth0")
_FABRIC_MAC = ("system", "global", "fabric-mac")
_FABRIC_ID = ("system", "global", "fabric-id")


class Vrr(NamedTuple):
    """The anycast gateways of one interface and address family."""

    interface: str
    addresses: tuple[str, ...]
    mac: str
    source: Path
    mac_sources: tuple[Path, ...]


class Gateway(NamedTuple):
    """An interface's default gateway."""

    interface: str
    address: str
    is_reachable: bool
    source: Path
    address_source: Path


@lru_cache(maxsize=1024)
def _mac(*values: int | str | None) -> str:
    """The first that is set decides. An id is the last byte of the address."""
    value = next((value for value in values if value not in (None, "auto", "none")), 1)
    return f"00:00:5e:00:01:{value:02x}" if isinstance(value, int) else str(value).lower()


class GatewayView:
    """Reads a canonical tree."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def _families_with(self, key: str) -> Iterator[tuple[Path, Tree]]:
        interfaces = subtree(self._tree, "interface")
        return (
            (("interface", name, family), interface[family])
            for family in _FAMILIES
            for name, interface in interfaces.items()
            if family in interface and key in interface[family]
        )

    @cached_property
    def vrr(self) -> list[Vrr]:
        found, of_fabric = [], [get(self._tree, *path) for path in (_FABRIC_MAC, _FABRIC_ID)]
        for path, family in self._families_with("vrr"):
            if is_on(family, "vrr"):
                own, source = family["vrr"], (*path, "vrr")
                mac = _mac(own.get("mac-address"), own.get("mac-id"), *of_fabric)
                sources = (*source, "mac-address"), (*source, "mac-id"), _FABRIC_MAC, _FABRIC_ID
                found.append(Vrr(path[1], tuple(subtree(own, "address")), mac, source, sources))
        return found

    def vrrp(self) -> dict[str, Path]:
        """The interfaces that run VRRP."""
        families = self._families_with("vrrp")
        return {path[1]: (*path, "vrrp") for path, family in families if is_on(family, "vrrp")}

    def defaults(self) -> Iterator[Gateway]:
        for path, family in self._families_with("gateway"):
            has_address = bool(family.get("address")) or is_on(family, "dhcp-client")
            for address in family["gateway"]:
                # Every interface has a link-local address.
                is_reached = has_address or address.lower().startswith("fe80:")
                source = (*path, "gateway", address)
                yield Gateway(path[1], address, is_reached, source, (*path, "address"))

    def lone_address_removal(self, unsets: Sequence[Path]) -> Path | None:
        """The removal of eth0's static address, in a change that does not show its gateway."""
        own = [path for path in unsets if path[:2] == _MANAGEMENT_PORT]
        families = (subtree(self._tree, *_MANAGEMENT_PORT, family) for family in _FAMILIES)
        is_settled = any("address" in family or "gateway" in family for family in families)
        if is_settled or any(path[3:4] in ((), ("gateway",)) for path in own):
            return None
        return next((p for p in own if p[3:4] == ("address",) and p[4:] != ("dhcp",)), None)
