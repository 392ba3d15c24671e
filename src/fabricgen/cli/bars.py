"""Progress bars, on a terminal, for the loops that turn out to be slow."""

import sys
from collections.abc import Collection, Iterator
from itertools import islice
from time import monotonic
from typing import Any

import click

_PATIENCE = 0.5  # Seconds.
_CLEAR_LINE = "\033[A\033[2K"


def with_bar(items: Collection[Any], label: str) -> Iterator[Any]:
    rest, deadline = iter(items), monotonic() + _PATIENCE
    done = 0
    while monotonic() < deadline and done < len(items):
        yield from islice(rest, 1)
        done += 1
    if done < len(items):
        steps = max(len(items) // 200, 1)
        bar = click.progressbar(
            length=len(items), label=label, file=sys.stderr, update_min_steps=steps
        )
        with bar:
            bar.update(done)
            for item in rest:
                yield item
                bar.update(1)
        click.echo(_CLEAR_LINE, nl=False, err=True)
