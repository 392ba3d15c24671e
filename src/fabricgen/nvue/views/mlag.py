"""A switch's MLAG."""

from typing import NamedTuple

from fabricgen.nvue.features import View, is_on, on_interfaces
from fabricgen.nvue.tree import Path, get, subtree
from fabricgen.values.addresses import usual_spelling

_MAC = ("mlag", "mac-address")
_ANYCAST_MAC = ("system", "global", "anycast-mac")


class Identity(NamedTuple):
    """A MAC or an address that both switches of a pair have to share."""

    what: str
    value: str | None
    sources: tuple[Path, ...]


class MlagView(View):
    SOURCE = ("mlag",)
    STATE_SOURCE = ("mlag", "state")
    BACKUP_SOURCE = ("mlag", "backup")
    PEER_SOURCE = ("mlag", "peer-ip")
    SHARED_ADDRESS_SOURCE = ("nve", "vxlan", "mlag", "shared-address")

    @property
    def is_on(self) -> bool:
        return is_on(self._tree, "mlag")

    def _first_of(self, *sources: Path) -> str | None:
        return (value := self._first_set(*sources)) and value.lower()

    @property
    def shared_address(self) -> str | None:
        return self._first_of(self.SHARED_ADDRESS_SOURCE)

    @property
    def peer_address(self) -> str | None:
        return self._first_of(self.PEER_SOURCE)

    def _identity(self, what: str, *sources: Path) -> Identity:
        return Identity(what, self._first_of(*sources), sources)

    @property
    def macs(self) -> list[Identity]:
        anycast = self._identity("anycast MAC", _ANYCAST_MAC)
        return [anycast, self._identity("MLAG MAC", _MAC, _ANYCAST_MAC)]

    @property
    def identities(self) -> list[Identity]:
        return [*self.macs, self._identity("shared address", self.SHARED_ADDRESS_SOURCE)]

    @property
    def backups(self) -> list[str]:
        return list(map(usual_spelling, subtree(self._tree, *self.BACKUP_SOURCE)))

    def backup_source(self, address: str) -> Path:
        written = subtree(self._tree, *self.BACKUP_SOURCE)
        return (*self.BACKUP_SOURCE, next(key for key in written if usual_spelling(key) == address))

    def backup_vrf(self, address: str) -> str:
        return str(get(self._tree, *self.backup_source(address), "vrf", default="default"))

    @staticmethod
    def id_source(bond: str) -> Path:
        return ("interface", bond, "bond", "mlag", "id")

    @property
    def bond_ids(self) -> dict[str, object]:
        return {
            name: mlag.get("id")
            for name, mlag, _ in on_interfaces(self._tree, "bond", "mlag")
            if is_on(mlag)
        }
