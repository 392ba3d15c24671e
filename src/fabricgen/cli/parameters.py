"""Kinds of argument that several commands take."""

from typing import Any

import click

from fabricgen.findings import Invalid
from fabricgen.releases import Release


class _ReleaseType(click.ParamType[Release]):
    name = "release"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> Release:
        try:
            return Release.parse(str(value))
        except Invalid as invalid:
            self.fail(f"{invalid.message}; {invalid.hint}", param, ctx)


RELEASE = _ReleaseType()
