"""Writes each changed switch's script and its rollback, in place of an earlier diff's."""

from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from fabricgen.change.scripts import BY_HAND, script
from fabricgen.change.switches import Transition
from fabricgen.project import refuse_links_out
from fabricgen.rendering.disk import leftovers, replace_file
from fabricgen.rendering.writer import OutputError
from fabricgen.wording import printable

_MARK = "# Written by fabricgen diff."
_HOW = "# Run `nv config detach`, this with `bash -e`, `nv config diff` and `nv config apply`."


def write_scripts(folder: Path, transitions: Iterable[Transition]) -> tuple[int, list[str]]:
    """Returns how many switches got scripts, and the files that lack a secret.

    Raises OutputError or OSError.
    """
    refuse_links_out(folder)
    wanted = {}
    for switch, old, new, release, *_ in transitions:
        for kind, trees in (("change", (old, new)), ("rollback", (new, old))):
            heading = f"{_MARK}\n# The {kind} of {printable(switch.name)}, for {release}.\n{_HOW}\n"
            wanted[folder / f"{quote(switch.name, safe='')}.{kind}.nv"] = heading + script(
                *trees, release
            )
    present = [*folder.glob("*.change.nv"), *folder.glob("*.rollback.nv")]
    own = set(filter(_is_ours, present))
    if foreign := next((path for path in present if path in wanted and path not in own), None):
        raise OutputError(f"{foreign} was not written by diff: move it away")
    folder.mkdir(parents=True, exist_ok=True)
    # A script left from another diff could be run by mistake.
    for path in (*(own - wanted.keys()), *leftovers(folder)):
        path.unlink()
    for path, text in wanted.items():
        replace_file(path, text.encode(errors="backslashreplace"), staging=folder)
    return len(wanted) // 2, [path.name for path, text in wanted.items() if BY_HAND in text]


def _is_ours(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as stream:
        return stream.read(len(_MARK)) == _MARK.encode()
