"""What grouping knows of one file, and of the files that it has put together so far."""

import re
from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from fabricgen.nvue.tree import Tree, subtree
from fabricgen.read.hosts.notes import Notes, prefix_in
from fabricgen.read.nvue.file import NvueFile
from fabricgen.read.sites.paths import Era, absolute, era_of
from fabricgen.read.source import Source
from fabricgen.read.switches import hostname_in
from fabricgen.values.addresses import Prefix

_WORD = re.compile(r"[a-z0-9][a-z0-9-]*")


class Member:
    """A file of a device. The base class is for those that show no address, such as OpenSM's."""

    def __init__(self, source: Source, name: str = "") -> None:
        self.source, self.path = source, absolute(source.path)
        self.name = name  # In lower case, and with no domain.
        self.home = self.path.parent  # The folder that it shares with its network's other devices.

    @cached_property
    def claims(self) -> set[Hashable]:
        """Two files with a claim in common are two versions, or two devices of one name."""
        return set()

    @cached_property
    def prefixes(self) -> set[Prefix]:
        return set()

    @cached_property
    def identity(self) -> set[int]:
        """The addresses that no other device of its network should have."""
        return {prefix.address for prefix in self.prefixes}


class SwitchFile(Member):
    def __init__(self, file: NvueFile, name: str) -> None:
        super().__init__(file.source, name)
        self.file = file
        self.is_whole = bool(hostname_in(file))
        self.is_anonymous = False  # Neither its text nor its path gives a name like a switch's.
        self.cabled_to: set[str] = set()

    @cached_property
    def claims(self) -> set[Hashable]:
        return {self.name, *self.loopbacks} if self.is_anonymous else {self.name}

    @cached_property
    def _addresses(self) -> dict[str, list[Prefix]]:
        interfaces = subtree(self.file.tree, "interface")
        return {name: list(_prefixes_of(subtree(interfaces, name))) for name in interfaces}

    @cached_property
    def loopbacks(self) -> set[int]:
        own = _prefixes_of(subtree(self.file.tree, "interface", "lo"))
        return {each.address for each in own if each.address != 1 and each.address >> 24 != 127}

    @cached_property
    def prefixes(self) -> set[Prefix]:
        return {each for name, own in self._addresses.items() if name != "eth0" for each in own}

    @cached_property
    def identity(self) -> set[int]:
        ports = (own for name, own in self._addresses.items() if name.startswith(("swp", "eth0")))
        return self.loopbacks or {each.address for own in ports for each in own}

    @cached_property
    def _neighbors(self) -> list[str]:
        vrfs = subtree(self.file.tree, "vrf")
        return [name for vrf in vrfs for name in subtree(vrfs, vrf, "router", "bgp", "neighbor")]

    @cached_property
    def peers(self) -> set[int]:
        """The addresses of its BGP neighbors, and of the far ends of its numbered links."""
        named = (prefix_in(name) for name in self._neighbors if name[:1].isdigit() or ":" in name)
        links = (each for each in self.prefixes if each.size in (2, 4))
        far = {end for link in links for end in link.for_interfaces if end != link.address}
        return far | {each.address for each in named if each}

    @cached_property
    def ports(self) -> set[str]:
        interfaces = subtree(self.file.tree, "interface")
        members = (
            port for name in interfaces for port in subtree(interfaces, name, "bond", "member")
        )
        return {name.partition(".")[0] for name in (*interfaces, *members, *self._neighbors)}

    @cached_property
    def described(self) -> set[str]:
        """The words of its ports' descriptions, among which may be the far ends' names."""
        entries = subtree(self.file.tree, "interface").values()
        texts = (str(each.get("description", "")) for each in entries if isinstance(each, dict))
        return set(_WORD.findall(" ".join(texts).lower()))


def _prefixes_of(interface: Tree) -> Iterator[Prefix]:
    """Before the schema has checked them, and in any release's dialect."""
    for family in ("ip", "ipv4", "ipv6"):
        if family in interface:
            texts = subtree(interface, family, "address")
            yield from filter(None, (prefix_in(t) for t in texts if not t.startswith("fe80")))


class HostFile(Member):
    def __init__(self, source: Source, name: str, notes: list[Notes]) -> None:
        super().__init__(source, name)
        self.notes = notes

    @cached_property
    def claims(self) -> set[Hashable]:
        found: set[Hashable] = set()
        for notes in self.notes:
            host = notes.host or self.name
            found.add((host, self.path.name))
            found.update((host, notes.kind, fact.device, fact.key) for fact in notes.facts)
        return found

    @cached_property
    def prefixes(self) -> set[Prefix]:
        facts = (fact for notes in self.notes for fact in notes.facts)
        return {fact.value for fact in facts if fact.key.startswith("address ") and fact.value}


@dataclass(eq=False)
class Cluster:
    """The files of one network. Each of its parts is one for sure, and the whole is a guess."""

    parts: list[list[Member]]
    home: Path
    version: str = ""  # What tells its files from the present ones in the same folder.
    is_apart: bool = False  # Nothing is to be joined to it by a guess.
    homes: set[Path] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.homes = self.homes or {self.home}
        self.era: Era = (*era_of(self.home), *filter(None, [self.version]))

    @classmethod
    def of(cls, clusters: Iterable["Cluster"], home: Path, is_guess: bool) -> "Cluster":
        first, *_ = joined = list(clusters)
        if len(joined) == 1:
            return first
        parts = [part for each in joined for part in each.parts]
        if not is_guess:
            parts = [[member for part in parts for member in part]]
        homes = {home for each in joined for home in each.homes}
        cluster = cls(parts, home, first.version, any(each.is_apart for each in joined), homes)
        cluster.era = first.era
        return cluster

    def split(self) -> list["Cluster"]:
        """Its parts, as they were before a guess joined them."""
        return [Cluster([part], part[0].home, self.version, self.is_apart) for part in self.parts]

    @cached_property
    def above(self) -> set[Path]:
        """Its homes, and the folders that they are in."""
        return {folder for home in self.homes for folder in (home, *home.parents)}

    def may_own(self, names: Collection[str], every: Collection[str]) -> bool:
        """False if the names are those of other sites' folders, as in topologies/west.dot."""
        telling = {name for name in names if name in every}
        return not telling or any(folder.name in telling for folder in self.above)

    @cached_property
    def members(self) -> list[Member]:
        return [member for part in self.parts for member in part]

    @cached_property
    def switches(self) -> list[SwitchFile]:
        return [member for member in self.members if isinstance(member, SwitchFile)]

    @cached_property
    def names(self) -> set[str]:
        return {member.name for member in self.members}

    @cached_property
    def addresses(self) -> set[int]:
        return {prefix.address for member in self.members for prefix in member.prefixes}

    @cached_property
    def cabled_to(self) -> set[str]:
        """The devices outside it that a cable list joins to its switches."""
        return {name for each in self.switches for name in each.cabled_to} - self.names
