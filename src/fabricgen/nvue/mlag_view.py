"""Typed questions about a switch's MLAG."""

from typing import NamedTuple

from fabricgen.nvue.tree import Path, Tree, get, subtree

_MAC = ("mlag", "mac-address")
_ANYCAST_MAC = ("system", "global", "anycast-mac")


class Identity(NamedTuple):
    """Something by which others know a pair as one switch."""

    what: str
    value: str | None
    sources: tuple[Path, ...]


class MlagView:
    """Reads a canonical tree."""

    SOURCE = ("mlag",)
    BACKUP_SOURCE = ("mlag", "backup")
    SHARED_ADDRESS_SOURCE = ("nve", "vxlan", "mlag", "shared-address")

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    @property
    def is_on(self) -> bool:
        mlag = subtree(self._tree, "mlag")
        return bool(mlag) and mlag.get("state") != "disabled"

    def _first_of(self, *sources: Path) -> str | None:
        values = (get(self._tree, *source, default="none") for source in sources)
        return next((str(value).lower() for value in values if value not in ("auto", "none")), None)

    @property
    def shared_address(self) -> str | None:
        return self._first_of(self.SHARED_ADDRESS_SOURCE)

    @property
    def identities(self) -> list[Identity]:
        sources: dict[str, tuple[Path, ...]] = {
            "anycast MAC": (_ANYCAST_MAC,),
            "MLAG MAC": (_MAC, _ANYCAST_MAC),
            "shared address": (self.SHARED_ADDRESS_SOURCE,),
        }
        return [Identity(what, self._first_of(*paths), paths) for what, paths in sources.items()]

    @property
    def backups(self) -> list[str]:
        return list(subtree(self._tree, *self.BACKUP_SOURCE))

    @property
    def bond_ids(self) -> dict[str, object]:
        return {
            name: mlag.get("id")
            for name, interface in subtree(self._tree, "interface").items()
            if "bond" in interface
            and (mlag := subtree(interface, "bond", "mlag"))
            and mlag.get("state") != "disabled"
        }
