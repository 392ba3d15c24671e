"""The JSON Schema for editors, which takes every spelling that the intent's reader takes."""

import re
from typing import Any

from fabricgen.intent.root import json_schema

Schema = dict[str, Any]

_BOOLEAN_WORDS = ("true", "false", "yes", "no", "on", "off", "y", "n", "t", "f", "0", "1")
_NOTES = ("description", "default")


def editor_schema() -> Schema:
    return _loosened(json_schema())


def _loosened(schema: Schema) -> Schema:
    schema = {key: value for key, value in schema.items() if key != "discriminator"}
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
        if is_collection and name not in schema.get("required", ()):
            schema["properties"][name] = _either(each, {"type": "null"})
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
    """Editors complete from the first, and show the notes beside it."""
    own = {key: value for key, value in schema.items() if key not in _NOTES}
    return {**{key: schema[key] for key in _NOTES if key in schema}, "anyOf": [own, *others]}


def _any_case(words: list[str] | tuple[str, ...]) -> Schema:
    """JSON Schema's patterns have no flag for case."""
    distinct = dict.fromkeys(word.lower() for word in words)
    spelt = (re.sub("[a-z]", lambda c: f"[{c[0]}{c[0].upper()}]", word) for word in distinct)
    return {"type": "string", "pattern": f"^({'|'.join(spelt)})$"}
