"""`fabricgen lint`."""

import re
from pathlib import Path

import click

from fabricgen.cli.failures import Unusable, paths_usable
from fabricgen.cli.formats import Results, as_json, as_text, say
from fabricgen.files import FileSource
from fabricgen.findings import Mistake, Skipped
from fabricgen.wording import listed

_FORMATS = {"text": as_text, "json": as_json}
_INTENT_KEY = re.compile(r"^[\"']?(version|name|hosts|fabrics|tenants)[\"']?\s*:", re.MULTILINE)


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
    from fabricgen.lint.policy import problem_with

    for problem in filter(None, map(problem_with, ignore)):
        raise click.BadParameter("; ".join(problem), param_hint="--ignore")
    results = Results()
    with paths_usable():
        intents = (file for path in paths for file in _intents_at(path, results))
        for intent in dict.fromkeys(intents):
            results.add(compile_intent(intent, ignore=ignore))
    say(_FORMATS[output_format](results))
    raise SystemExit(int(results.fails(strict)))


def _intents_at(path: Path, results: Results) -> list[Path]:
    if not path.is_dir():
        return [path]
    visible = (
        p for p in path.rglob("*") if not any(x.startswith(".") for x in p.relative_to(path).parts)
    )
    # Locks and GUID files are read through the intents that they belong to.
    files = sorted(
        file for file in visible if file.is_file() and file.suffix not in (".lock", ".csv")
    )
    intents = {file: None for file in files if _is_intent(file)}
    if not intents:
        raise Unusable(f"{path}: there is no intent file in this folder")
    if others := [file for file in files if file not in intents]:
        results.skipped.append(Skipped(listed(others), "only intent files are read"))
    return list(intents)


def _is_intent(file: Path) -> bool:
    if file.suffix not in (".yaml", ".yml"):
        return False
    try:
        keys = set(_INTENT_KEY.findall(FileSource().read_text(file)))
    except Mistake:
        return True  # Compiling it says what is wrong with it.
    return "fabrics" in keys or len(keys) > 2
