"""`fabricgen render`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from fabricgen.cli.failures import Unusable, paths_usable
from fabricgen.cli.formats import Results, as_text, say
from fabricgen.files import FileSource
from fabricgen.wording import counted, suggest

if TYPE_CHECKING:
    from fabricgen.render.writer import Changes

_MOST_LISTED = 20


@click.command()
@click.argument("intent", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder to write. Default: rendered/<name>.",
)
@click.option("--check", is_flag=True, help="Write nothing; fail if DIR or the lock is stale.")
@click.option(
    "--renumber",
    multiple=True,
    metavar="FABRIC",
    help="Accept a change that moves this fabric's cables or addresses.",
)
@click.option(
    "--templates",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="A folder of Jinja templates that replace built-in ones, or add files.",
)
def render(
    intent: Path,
    output: Path | None,
    check: bool,
    renumber: tuple[str, ...],
    templates: Path | None,
) -> None:
    """Lint INTENT, then write its switch, OpenSM and host files.

    An error writes nothing. The lock file beside INTENT is kept up to date: commit it.

    \b
    Example:
      fabricgen render intent/spectrum-x.yaml
    """
    from fabricgen.api import compile_intent
    from fabricgen.plan.lock import lock_path
    from fabricgen.project import refuse_links_out
    from fabricgen.render.custom.run import render_with
    from fabricgen.render.disk import turn_at
    from fabricgen.render.lock_file import LockFile
    from fabricgen.render.site_files import site_files
    from fabricgen.render.writer import Folder, OutputError

    with paths_usable():
        lock = LockFile(lock_path(intent))
        compiled = compile_intent(intent, renumber=renumber)
    for name in (name for name in renumber if compiled.fabrics and name not in compiled.fabrics):
        problem = f"no fabric is named `{name}`; {suggest(name, compiled.fabrics)}"
        raise click.BadParameter(problem, param_hint="--renumber")
    results = Results()
    results.add(compiled)
    custom = None
    if templates:
        with paths_usable():
            site = None if compiled.has_errors else compiled.site
            custom = render_with(templates, site, compiled.name, FileSource().around(templates))
        results.findings += custom.findings
        results.skipped += custom.skipped
    say(as_text(results))
    if results.fails() or not compiled.site:
        say("Nothing was written.")
        raise SystemExit(1)

    root = output or Path("rendered", compiled.name)
    outputs = custom.outputs if custom else site_files(compiled.site)
    try:
        with paths_usable():
            refuse_links_out(root)
            if check:
                stale_lock = None if lock.holds(compiled.lock) else lock.path
                raise SystemExit(_report_stale(root, Folder(root, outputs).check(), stale_lock))
            root.mkdir(parents=True, exist_ok=True)
            with turn_at(root, lock.path.parent):
                folder = Folder(root, outputs)
                folder.refuse_foreign_files()
                # The lock goes first: files that were deployed without it could be renumbered.
                lock_is_stale = lock.update(compiled.lock)
                changes = folder.write()
    except OutputError as error:
        raise Unusable(str(error)) from None
    say(
        f"Rendered {root}: {counted(len(changes.written), 'file')} written,"
        f" {changes.unchanged} unchanged, {len(changes.removed)} removed."
    )
    if lock_is_stale:
        say(f"Updated {lock.path}: commit it with the intent.")


def _report_stale(root: Path, changes: "Changes", stale_lock: Path | None) -> int:
    stale = [*filter(None, [stale_lock]), *(root / p for p in changes.written + changes.removed)]
    for path in stale[:_MOST_LISTED]:
        say(f"stale: {path}")
    if stale:
        say(f"{counted(len(stale), 'file')} out of date: run `fabricgen render`.")
    else:
        say(f"{root} is up to date.")
    return int(bool(stale))
