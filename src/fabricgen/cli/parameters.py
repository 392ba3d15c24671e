"""The argument types and options that several commands share."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click

from fabricgen.findings import Invalid
from fabricgen.runtime.workers import max_jobs
from fabricgen.values.releases import Release

Command = TypeVar("Command", bound=Callable[..., None])

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
INPUT_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)
OUTPUT_FOLDER = click.Path(file_okay=False, path_type=Path)


class _ReleaseType(click.ParamType[Release]):
    name = "release"

    def __init__(self, parse: Callable[[str], Release]) -> None:
        self._parse = parse

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> Release:
        try:
            return self._parse(str(value))
        except Invalid as invalid:
            self.fail(f"{invalid.message}; {invalid.hint}", param, ctx)


RELEASE, CONFIGS_RELEASE = _ReleaseType(Release.parse), _ReleaseType(Release.of_configs)


def format_option(formats: Iterable[str], what: str) -> Callable[[Command], Command]:
    choice, text = click.Choice(list(formats), case_sensitive=False), f"How to print the {what}."
    return click.option("--format", "output_format", type=choice, default="text", help=text)


def cabling_option(place: str) -> Callable[[Command], Command]:
    text = f"The configs' cabling, if it is not {place}."
    return click.option("--cabling", multiple=True, type=INPUT_FILE, metavar="FILE", help=text)


def _known_rules(
    context: click.Context, _: click.Parameter, patterns: tuple[str, ...]
) -> tuple[str, ...]:
    from fabricgen.linting.policy import problem_with

    for pattern in patterns:
        if problem := problem_with(pattern):
            raise click.BadParameter("; ".join(problem), param_hint="--ignore")
    return patterns


def _allow_jobs(context: click.Context, _: click.Parameter, jobs: int | None) -> None:
    context.with_resource(max_jobs(jobs))


strict_option = click.option("--strict", is_flag=True, help="Fail on warnings too.")
ignore_option = click.option(
    "--ignore",
    multiple=True,
    metavar="RULE",
    callback=_known_rules,
    help="Leave out a rule; takes globs.",
)
release_option = click.option(
    "--release", type=CONFIGS_RELEASE, help="The release of the configs that name none."
)
jobs_option = click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1, 64),
    metavar="N",
    expose_value=False,
    callback=_allow_jobs,
    help="How many processes to use. Default: up to 4 for a large site. The result is the same.",
)
