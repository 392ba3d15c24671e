"""The files of one site."""

from dataclasses import dataclass, field

from fabricgen.read.sites.paths import common_folder
from fabricgen.read.source import Source
from fabricgen.site.model import Host, Site, Switch


@dataclass(slots=True, eq=False, repr=False)
class SiteFiles:
    name: str  # A folder, a file, or a pattern of files, as the user would write it.
    sources: list[Source]
    # By file, its folder, if it is only a guess that these folders hold one network.
    parts: dict[str, str] = field(default_factory=dict)
    is_fabric: bool = False  # It has switches, and not only hosts, managers or cables.
    is_spare: bool = False  # An old version, or files that fit no site beside them.

    def parts_of(self, site: Site) -> dict[str, str]:
        """`parts` by device, once the files are read."""
        devices: list[Switch | Host] = [*site.switches.values(), *site.hosts.values()]
        files = {each.name: each.origins.device.position.file for each in devices}
        found = {name: self.parts[file] for name, file in files.items() if file in self.parts}
        return found if len(set(found.values())) > 1 else {}

    @classmethod
    def of(cls, sources: list[Source], is_spare: bool = False) -> "SiteFiles":
        folder = common_folder(each.path.parent for each in sources)
        return cls(
            str(sources[0].path if len(sources) == 1 else folder), sources, is_spare=is_spare
        )


@dataclass(frozen=True, slots=True)
class CheckedSite:
    """Existing files that were checked together."""

    name: str  # Their folder, or a file or a pattern for one version of several.
    files: tuple[str, ...]
    checked: dict[str, int]  # How many switches, hosts, cables and subnets.
    guessed_from: tuple[str, ...]  # Its folders, if it is only a guess that they are one network.
