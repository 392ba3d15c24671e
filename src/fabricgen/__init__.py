"""A compiler and linter for the networks of GPU clusters."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fabricgen.api import diff, lint, load, render
    from fabricgen.results import Error

__all__ = ["Error", "diff", "lint", "load", "render"]


def __getattr__(name: str) -> object:
    """Import the API on first use, so that the command line starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'fabricgen' has no attribute {name!r}")
    return getattr(import_module("fabricgen.api"), name)
