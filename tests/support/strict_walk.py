"""Holds a tree against the `nvueschema` models, which by themselves ignore unknown keys and
coerce types."""

import importlib
from typing import get_args, get_origin

from pydantic import BaseModel


def _model_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)


def _is_table(annotation):
    return get_origin(annotation) is dict or any(map(_is_table, get_args(annotation)))


def _walk(tree, parsed, path):
    fields = {field.alias or name: name for name, field in type(parsed).model_fields.items()}
    for key, value in tree.items():
        here = f"{path} {key}"
        assert key in fields, f"unknown key:{here}"
        annotation, held = (
            type(parsed).model_fields[fields[key]].annotation,
            getattr(parsed, fields[key]),
        )
        if not isinstance(value, dict):
            assert isinstance(value, int) == isinstance(held, int), f"wrong type:{here}"
            assert not isinstance(value, bool), f"a boolean:{here}"
        elif not _is_table(annotation):
            _walk(value, held, here)
        elif _model_in(annotation):
            for name, entry in value.items():
                _walk(entry, held[name], f"{here} {name}")


def assert_valid(tree, minor):
    model = importlib.import_module(f"nvueschema.models.v5_{minor}").NvueConfig
    _walk(tree, model.model_validate(tree), "")
