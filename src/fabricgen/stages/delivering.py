"""Takes an intent all the way to disk, or says how the disk differs."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from fabricgen.files import FileSource
from fabricgen.plan.lock import lock_path
from fabricgen.project import refuse_links_out
from fabricgen.rendering.disk import turn_at
from fabricgen.rendering.lock_file import LockFile
from fabricgen.rendering.output import Output
from fabricgen.rendering.site_files import site_files
from fabricgen.rendering.writer import Changes, Folder
from fabricgen.stages.compiling import Compiled, compile_intent
from fabricgen.stages.last_render import last_render


@dataclass(frozen=True, slots=True)
class Prepared:
    """An intent whose files are known, unless it has errors."""

    compiled: Compiled
    lock: LockFile
    outputs: list[Output]

    def folder(self, given: Path | None) -> Path:
        return _folder(given, self.compiled.name)

    def check(self, root: Path) -> tuple[Changes, bool]:
        """What writing would change, and whether the lock would. Raises OSError or OutputError."""
        refuse_links_out(root)
        folder = Folder(root, self.outputs)
        return folder.check(), not self.lock.holds(self.compiled.lock)

    def write(self, root: Path) -> tuple[Changes, bool]:
        """What changed, and whether the lock did. Raises OSError or OutputError."""
        refuse_links_out(root)
        root.mkdir(parents=True, exist_ok=True)
        with turn_at(root, self.lock.folder):
            folder = Folder(root, self.outputs)
            folder.refuse_foreign_files()
            # The lock goes first: files that were deployed without it could be renumbered.
            lock_was_stale = self.lock.update(self.compiled.lock)
            return folder.write(), lock_was_stale


def _folder(given: Path | None, site: str) -> Path:
    return given or Path("rendered", site)


def prepare(
    intent: Path,
    renumber: Collection[str] = (),
    templates: Path | None = None,
    output: Path | None = None,
    admit: Collection[str] = (),
) -> Prepared:
    """Raises OSError, or Invalid for a fabric in `renumber` that the intent lacks."""
    lock = LockFile(lock_path(intent))
    compiled = compile_intent(
        intent, renumber, admit=admit, last_render=lambda name: last_render(_folder(output, name))
    )
    if compiled.fabrics:
        compiled.refuse_unknown_fabrics(renumber)
    site = None if compiled.has_errors else compiled.site
    if not templates:
        return Prepared(compiled, lock, site_files(site) if site else [])
    from fabricgen.rendering.custom.run import render_with

    custom = render_with(templates, site, compiled.name, FileSource().around(templates))
    compiled.findings += custom.findings
    compiled.skipped += custom.skipped
    return Prepared(compiled, lock, custom.outputs)
