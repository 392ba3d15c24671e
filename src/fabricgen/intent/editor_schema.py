"""The JSON Schema for editors, which takes every spelling that the intent's reader takes."""

import re
from typing import Any, get_args, get_origin

from fabricgen.intent.base import Model
from fabricgen.intent.merging import bare, is_section
from fabricgen.intent.overrides import Override
from fabricgen.intent.root import json_schema

Schema = dict[str, Any]

_BOOLEAN_WORDS = ("true", "false", "yes", "no", "on", "off", "y", "n", "t", "f", "0", "1")
_NOTES = ("description", "default")
_NULL = {"type": "null"}
_REMOVABLE = "removable"  # The only keys that take null. It is not in the finished schema.


def editor_schema() -> Schema:
    schema = json_schema()
    schema["$defs"][Override.__name__] = _in_override(Override, schema["$defs"])
    return _loosened(schema)


def _in_override(model: type[Model], definitions: Schema) -> Schema:
    """`switches` and `roce` have the same models, so an override gets copies that allow null."""
    schema = definitions[model.__name__]
    properties = dict(schema["properties"])
    for key, field in model.model_fields.items():
        kind = bare(field.annotation)
        if is_section(kind):
            properties[key] = {**_in_override(kind, definitions), "description": field.description}
        elif get_origin(kind) is dict and is_section(entry := get_args(kind)[1]):
            entries = _either(_in_override(entry, definitions), _NULL)
            patterns = dict.fromkeys(properties[key]["patternProperties"], entries)
            properties[key] = {**properties[key], "patternProperties": patterns}
    removable = [key for key in properties if model.can_remove(key)]
    return {**schema, "properties": properties, _REMOVABLE: removable}


def _loosened(schema: Schema) -> Schema:
    removable = schema.get(_REMOVABLE)
    schema = {k: value for k, value in schema.items() if k not in ("discriminator", _REMOVABLE)}
    for key in ("$defs", "properties", "patternProperties"):
        if key in schema:
            schema[key] = {name: _loosened(each) for name, each in schema[key].items()}
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            schema[key] = _loosened(schema[key])
    for key in (key for key in ("anyOf", "oneOf") if key in schema):
        schema[key] = list(map(_loosened, schema[key]))
    for name, each in schema.get("properties", {}).items():
        # A section or a list whose lines are all commented out is null.
        is_collection = "$ref" in each or each.get("type") in ("array", "object")
        may_be_empty = is_collection and name not in schema.get("required", ())
        if may_be_empty if removable is None else name in removable:
            schema["properties"][name] = _either(each, _NULL)
    return _scalar(schema)


def _scalar(schema: Schema) -> Schema:
    words = schema.get("enum") or [schema.get("const")]
    if all(isinstance(word, str) for word in words):
        return _either(schema, _any_case(words))
    kind = schema.get("type")
    if kind == "boolean":
        return _either(schema, _any_case(_BOOLEAN_WORDS), {"enum": [0, 1]})
    if kind == "integer":
        return _either(schema, {"type": "string", "pattern": "^[0-9][0-9_]*$"})
    # An editor reads `2024` and `true` as what they look like. They are text here.
    if kind and "string" in kind:
        kinds = [kind] if isinstance(kind, str) else kind
        return {**schema, "type": list(dict.fromkeys([*kinds, "number", "boolean"]))}
    return schema


def _either(schema: Schema, *others: Schema) -> Schema:
    """Editors complete from the first choice, and show the description outside `anyOf`."""
    own = {key: value for key, value in schema.items() if key not in _NOTES}
    return {**{key: schema[key] for key in _NOTES if key in schema}, "anyOf": [own, *others]}


def _any_case(words: list[str] | tuple[str, ...]) -> Schema:
    """JSON Schema's patterns have no flag for case."""
    distinct = dict.fromkeys(word.lower() for word in words)
    spelt = (re.sub("[a-z]", lambda c: f"[{c[0]}{c[0].upper()}]", word) for word in distinct)
    return {"type": "string", "pattern": f"^({'|'.join(spelt)})$"}
