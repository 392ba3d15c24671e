"""`fabricgen lint`."""

from pathlib import Path

import click

from fabricgen.cli.failures import as_unusable
from fabricgen.cli.formats import FORMATS, say
from fabricgen.cli.parameters import (
    INPUT_FILE,
    OUTPUT_FILE,
    cabling_option,
    format_option,
    ignore_option,
    jobs_option,
    release_option,
    strict_option,
)
from fabricgen.inputs.files import FileSource
from fabricgen.values.releases import Release

_SHOW_FIXES = ("text", "sarif")


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@format_option(FORMATS, "findings")
@strict_option
@ignore_option
@cabling_option("among PATHS")
@release_option
@click.option(
    "--policy",
    "policies",
    multiple=True,
    type=INPUT_FILE,
    metavar="FILE",
    help="A JSON Schema that every switch must meet.",
)
@click.option(
    "--expect",
    multiple=True,
    type=INPUT_FILE,
    metavar="FILE",
    help="A file with an `expect` list: who must reach whom, and who must not.",
)
@click.option(
    "--baseline",
    type=OUTPUT_FILE,
    metavar="FILE",
    help="Hold back the findings that this file lists.",
)
@click.option("--write-baseline", is_flag=True, help="Put every finding in the baseline.")
@click.option("--prune-baseline", is_flag=True, help="Drop its stale entries, and add none.")
@click.option("--fix", is_flag=True, help="Mend the findings that have one certain fix.")
@jobs_option
def lint(
    paths: tuple[Path, ...],
    output_format: str,
    strict: bool,
    ignore: tuple[str, ...],
    cabling: tuple[Path, ...],
    release: Release | None,
    policies: tuple[Path, ...],
    expect: tuple[Path, ...],
    baseline: Path | None,
    write_baseline: bool,
    prune_baseline: bool,
    fix: bool,
) -> None:
    """Check intents, existing configs, or folders of them.

    \b
    Examples:
      fabricgen lint --strict intent/
      fabricgen lint backups/ --cabling topology.dot
      fabricgen lint backups/ --baseline baseline.yaml --write-baseline
    """
    from fabricgen.cli.lint_run import LintRun, read_baseline
    from fabricgen.stages.compiling import Compiled
    from fabricgen.stages.examining import examine

    if write_baseline and prune_baseline:
        raise click.UsageError("give --write-baseline or --prune-baseline, not both")
    if (write_baseline or prune_baseline) and not baseline:
        raise click.UsageError("name the baseline with --baseline FILE")

    def examine_in(files: FileSource) -> list[Compiled]:
        aside = [baseline] if baseline else []
        return examine(paths, release, cabling, ignore, files, policies, aside, expect)

    with as_unusable():
        known = read_baseline(baseline, may_be_new=write_baseline) if baseline else None
        run = LintRun(examine_in, ignore, known)
        run.refuse_if_empty(paths)
        if fix:
            run.fix()
        if known and (write_baseline or prune_baseline):
            run.update_baseline(known, accept=write_baseline)
        results = run.results(strict, try_fixes=not fix and output_format in _SHOW_FIXES)
    say(FORMATS[output_format](results))
    raise SystemExit(int(results.fails()))
