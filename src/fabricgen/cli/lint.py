"""`fabricgen lint`."""

from pathlib import Path

import click

from fabricgen.cli.failures import Unusable, paths_usable
from fabricgen.cli.formats import FORMATS, Results, format_option, say
from fabricgen.cli.parameters import RELEASE
from fabricgen.releases import Release
from fabricgen.wording import listed


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@format_option
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--ignore", multiple=True, metavar="RULE", help="Leave out a rule; takes globs.")
@click.option(
    "--cabling",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE",
    help="The configs' cabling, if it is not among PATHS.",
)
@click.option("--release", type=RELEASE, help="The release of the configs that name none.")
def lint(
    paths: tuple[Path, ...],
    output_format: str,
    strict: bool,
    ignore: tuple[str, ...],
    cabling: tuple[Path, ...],
    release: Release | None,
) -> None:
    """Check intents, existing configs, or folders of them.

    \b
    Examples:
      fabricgen lint --strict intent/
      fabricgen lint backups/ --cabling topology.dot
    """
    from fabricgen.api import examine
    from fabricgen.lint.policy import problem_with

    for problem in filter(None, map(problem_with, ignore)):
        raise click.BadParameter("; ".join(problem), param_hint="--ignore")
    results = Results(strict)
    with paths_usable():
        for compiled in examine(paths, release, cabling, ignore):
            results.add(compiled)
    if not results.findings and not any(results.checked.values()):
        raise Unusable(f"{listed(paths)}: there is no intent or config to check")
    say(FORMATS[output_format](results))
    raise SystemExit(int(results.fails()))
