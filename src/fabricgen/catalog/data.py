"""Reads the catalog's data files."""

from importlib.resources import files
from typing import Any

import yaml


def read_data(name: str) -> Any:
    text = files("fabricgen.catalog").joinpath(name).read_text(encoding="utf-8")
    return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
