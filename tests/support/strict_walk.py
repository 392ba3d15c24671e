"""Holds a tree against the `nvueschema` models, which by themselves ignore unknown keys and
coerce types."""

import gc
import importlib
from functools import cache
from typing import get_args, get_origin
from unittest.mock import patch

from pydantic import BaseModel, ConfigDict


class _BuiltOnFirstUse(BaseModel):
    model_config = ConfigDict(defer_build=True)


@cache
def _root_model(minor):
    """A release has some 800 classes, and only the root needs a validator of its own."""
    with patch("pydantic.BaseModel", _BuiltOnFirstUse):
        model = importlib.import_module(f"nvueschema.models.v5_{minor}").NvueConfig
    model.model_rebuild()
    gc.freeze()  # Or every later collection would walk them all.
    return model


def _model_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, get_args(annotation))), None)


def _is_table(annotation):
    return get_origin(annotation) is dict or any(map(_is_table, get_args(annotation)))


@cache
def _fields(model):
    """By key: the attribute, whether it is a table, and whether it holds models."""
    return {
        field.alias or name: (name, _is_table(field.annotation), bool(_model_in(field.annotation)))
        for name, field in model.model_fields.items()
    }


def _walk(tree, parsed, path):
    fields = _fields(type(parsed))
    for key, value in tree.items():
        here = f"{path} {key}"
        assert key in fields, f"unknown key:{here}"
        attribute, is_table, holds_models = fields[key]
        held = getattr(parsed, attribute)
        if not isinstance(value, dict):
            assert isinstance(value, int) == isinstance(held, int), f"wrong type:{here}"
            assert not isinstance(value, bool), f"a boolean:{here}"
        elif not is_table:
            _walk(value, held, here)
        elif holds_models:
            for name, entry in value.items():
                _walk(entry, held[name], f"{here} {name}")


def assert_valid(tree, minor):
    _walk(tree, _root_model(minor).model_validate(tree), "")
