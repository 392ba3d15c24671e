"""Gateways: those that a switch offers, and those that it uses."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

from fabricgen.nvue.features import View, is_on, on_interfaces
from fabricgen.nvue.interface_template import of_interfaces
from fabricgen.nvue.tree import FAMILIES, Path, Tree, get, subtree
from fabricgen.values.addresses import usual_spelling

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


class VirtualRouter(NamedTuple):
    """One address that VRRP offers on an interface."""

    interface: str
    number: str
    address: str
    source: Path


class Gateway(NamedTuple):
    """An interface's default gateway."""

    interface: str
    address: str
    is_reachable: bool
    source: Path
    address_source: Path


def _mac(*values: int | str | None) -> str:
    """The VRR MAC from the first value that is set. A number is the last byte of the MAC."""
    value = next((value for value in values if value not in (None, "auto", "none")), 1)
    return f"00:00:5e:00:01:{value:02x}" if isinstance(value, int) else str(value).lower()


def _vrr(interfaces: Tree, *of_fabric: int | str | None) -> list[Vrr]:
    found = []
    for family, (name, interface) in product(FAMILIES, interfaces.items()):
        if family in interface and is_on(interface, family, "vrr"):
            own, source = interface[family]["vrr"], ("interface", name, family, "vrr")
            mac = _mac(own.get("mac-address"), own.get("mac-id"), *of_fabric)
            sources = (*source, "mac-address"), (*source, "mac-id"), _FABRIC_MAC, _FABRIC_ID
            addresses = tuple(map(usual_spelling, subtree(own, "address")))
            found.append(Vrr(name, addresses, mac, source, sources))
    return found


class GatewayView(View):
    @cached_property
    def vrr(self) -> list[Vrr]:
        of_fabric = (get(self._tree, *path) for path in (_FABRIC_MAC, _FABRIC_ID))
        return of_interfaces(self._tree, _vrr, *of_fabric)

    def vrrp(self) -> dict[str, Path]:
        """The interfaces that run VRRP."""
        found = (each for key in FAMILIES for each in on_interfaces(self._tree, key, "vrrp"))
        return {name: path for name, vrrp, path in found if is_on(vrrp)}

    def virtual_routers(self) -> Iterator[VirtualRouter]:
        found = (each for key in FAMILIES for each in on_interfaces(self._tree, key, "vrrp"))
        for name, vrrp, path in found:
            for number in subtree(vrrp, "virtual-router") if is_on(vrrp) else ():
                at = ("virtual-router", number, "address")
                for address in subtree(vrrp, *at):
                    source = (*path, *at, address)
                    yield VirtualRouter(name, number, usual_spelling(address), source)

    def defaults(self) -> Iterator[Gateway]:
        found = (each for key in FAMILIES for each in on_interfaces(self._tree, key, "gateway"))
        for name, gateways, path in found:
            family = subtree(self._tree, *path[:-1])
            has_address = bool(family.get("address")) or is_on(family, "dhcp-client")
            for address in gateways:
                # Every interface has a link-local address.
                is_reached = has_address or address.lower().startswith("fe80:")
                yield Gateway(name, address, is_reached, (*path, address), (*path[:-1], "address"))

    def lone_address_removal(self, unsets: Sequence[Path]) -> Path | None:
        """The removal of eth0's static address, in a change that does not show its gateway."""
        own = [path for path in unsets if path[:2] == _MANAGEMENT_PORT]
        families = (subtree(self._tree, *_MANAGEMENT_PORT, family) for family in FAMILIES)
        is_settled = any("address" in family or "gateway" in family for family in families)
        if is_settled or any(path[3:4] in ((), ("gateway",)) for path in own):
            return None
        return next((p for p in own if p[3:4] == ("address",) and p[4:] != ("dhcp",)), None)
