"""`fabricgen lint`."""

from pathlib import Path

import click

from fabricgen.cli.failures import paths_usable
from fabricgen.cli.formats import Results, as_json, as_text, say
from fabricgen.findings import Skipped
from fabricgen.wording import listed

_FORMATS = {"text": as_text, "json": as_json}


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--format",
    "output_format",
    type=click.Choice(list(_FORMATS), case_sensitive=False),
    default="text",
    help="How to print the findings.",
)
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--ignore", multiple=True, metavar="RULE", help="Leave out a rule; takes globs.")
def lint(
    paths: tuple[Path, ...], output_format: str, strict: bool, ignore: tuple[str, ...]
) -> None:
    """Check intent files, or folders of them, and write nothing.

    \b
    Example:
      fabricgen lint --strict intent/
    """
    from fabricgen.api import compile_intent
    from fabricgen.cli.discovery import find_intents
    from fabricgen.lint.policy import problem_with

    for problem in filter(None, map(problem_with, ignore)):
        raise click.BadParameter("; ".join(problem), param_hint="--ignore")
    results = Results()
    with paths_usable():
        intents, others = find_intents(paths)
        if others:
            results.skipped.append(Skipped(listed(others), "only intent files are read"))
        for intent in intents:
            results.add(compile_intent(intent, ignore=ignore))
    say(_FORMATS[output_format](results))
    raise SystemExit(int(results.fails(strict)))
