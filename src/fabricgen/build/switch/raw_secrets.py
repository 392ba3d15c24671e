"""`{secret: NAME}` in a raw tree."""

import re
from typing import Any

from fabricgen.findings import Invalid
from fabricgen.findings.masking import has_secret_keys, holds_secrets
from fabricgen.findings.phrases import quoted
from fabricgen.inputs.yaml_reader import SECRET_KEY
from fabricgen.intent.values import parse_secret
from fabricgen.nvue.check import explain, refusals
from fabricgen.nvue.schema import SchemaNode, schema_of
from fabricgen.nvue.secrets import placeholder_for
from fabricgen.nvue.tree import SNIPPETS, Path, nested
from fabricgen.values.releases import Release

# The template that the secrets are filled into would act on these.
_TEMPLATE_SYNTAX = re.compile(r"\{[{%#]|secret/")
_ON = ("on", "enabled")


class Slot(str):
    """The placeholder of a secret, which the user's own text can never pass for."""

    __slots__ = ()

    def __str__(self) -> str:
        """It stays a slot where another release makes a key of a value."""
        return self


def _slot(name: Any) -> Slot:
    return Slot(placeholder_for(parse_secret({"secret": name}).name))


def names_secret(value: Any, path: Path, schema: SchemaNode) -> bool:
    """NVUE has keys called `secret` too, and what stands after one of those is no name."""
    if not isinstance(value, dict) or list(value) != ["secret"]:
        return False
    if isinstance(value["secret"], dict | None):
        return False
    if (node := schema.at(path)) is None:
        return holds_secrets(path[-1])
    return node.fields is None and path != SNIPPETS


def as_key(key: str, above: Path, schema: SchemaNode) -> str:
    """The key as it is, or the slot that it names."""
    if not (found := SECRET_KEY.fullmatch(key)):
        return key
    if (node := schema.at(above)) and node.fields is not None:
        raise Invalid(
            f"the keys of {quoted(' '.join(above) or 'nvue', limit=160)} are NVUE's own words",
            "write the word; a secret stands for a value, or for a name in a table",
        )
    return _slot(found[1])


def as_value(name: Any, path: Path, schema: SchemaNode) -> Any:
    """A slot, or a table or a list of one where NVUE wants that."""
    node = schema.at(path)
    if has_secret_keys(path[-1]) or (node and node.entries):
        return {_slot(name): {}}
    return [_slot(name)] if node and node.items else _slot(name)


def as_item(item: Any) -> Any:
    return _slot(item["secret"]) if isinstance(item, dict) and list(item) == ["secret"] else item


def _words(path: Path, value: Any) -> tuple[Any, ...]:
    return *path, *(value if isinstance(value, list) else [value])


def has_slot(path: Path, value: Any) -> bool:
    return any(type(word) is Slot for word in _words(path, value))


def check_words(was: SchemaNode | None, now: SchemaNode | None, release: Release) -> None:
    """A secret is sent as it is, so nothing can turn its `on` into `enabled`."""
    if was and now and any(word in was.words and word not in now.words for word in _ON):
        message = f"this setting has other words on {release}, and a secret cannot be translated"
        raise Invalid(message, "write its value")


def check_setting(path: Path, value: Any, release: Release) -> None:
    """Lint never sees a setting with a secret in it, so this is all the checking that it gets."""
    words = [word for word in _words(path, value) if type(word) is not Slot]
    if any(_TEMPLATE_SYNTAX.search(str(word)) for word in words):
        message = "a setting with a secret cannot also have `{{`, `{%`, `{#` or `secret/` in it"
        raise Invalid(message, "choose another name")
    for above, key in zip(path, (*path[1:], value), strict=True):
        is_literal = type(key) is not Slot and key not in (None, {})
        if is_literal and has_secret_keys(above):
            raise Invalid(f"`{above}` holds a secret that is written out", "write {secret: NAME}")
    shown = ["(secret)" if type(key) is Slot else key for key in path]
    setting = quoted(" ".join(shown), limit=160)
    node = schema_of(release.minor).at(path)
    if node is None:
        for refusal in refusals(nested(path, {}), release):
            if refusal.kind == "unknown":
                raise Invalid(*explain(refusal, release))
        raise Invalid(f"Cumulus Linux {release} has no {setting}", "check the path")
    if isinstance(value, list) and node.items:
        is_sound = all(type(item) is Slot or node.items.accepts(item) for item in value)
    elif node.holds_keys:
        is_sound = value == {}
    else:
        is_sound = type(value) is Slot or node.accepts(node.typed(value))
    if value is not None and not is_sound:
        hint = "write keys below it" if node.holds_keys else f"use {node.describe_values()}"
        raise Invalid(f"Cumulus Linux {release} does not accept this for {setting}", hint)
