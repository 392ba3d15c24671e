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
from fabricgen.nvue.views.unmodelled import bears_on_routes
from fabricgen.values.releases import Release

# The template that the secrets are filled into would act on these.
_TEMPLATE_SYNTAX = re.compile(r"\{[{%#]|secret/")


class Slot(str):
    """The placeholder of a secret, which the user's own text can never pass for."""

    __slots__ = ()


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


def as_key(key: str, above: Path) -> str:
    """The key as it is, or the slot that it names."""
    if not (found := SECRET_KEY.fullmatch(key)):
        return key
    if not above or not has_secret_keys(above[-1]):
        raise Invalid(
            f"the keys of {quoted(' '.join(above) or 'nvue', limit=160)} are names, which every"
            " switch shows and lint has to know",
            "write the name; a key can be a secret only in SNMP's tables of them",
        )
    return _slot(found[1])


def as_value(name: Any, path: Path) -> Any:
    """A slot, or a table of one where NVUE keeps the secret as a key."""
    return {_slot(name): {}} if has_secret_keys(path[-1]) else _slot(name)


def has_slot(path: Path, value: Any) -> bool:
    return any(type(word) is Slot for word in (*path, value))


def check_setting(path: Path, value: Any, release: Release) -> None:
    """Lint never sees a setting with a secret in it, so this is all the checking that it gets."""
    words = [word for word in (*path, value) if type(word) is not Slot]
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
    if type(value) is Slot:
        kinds = {form.type for form in node.forms}
        is_idle = holds_secrets(path[-1]) or not bears_on_routes(path)
        if not ("secret" in kinds or ((node.open or "text" in kinds) and is_idle)):
            raise Invalid(f"lint has to know {setting}, so it cannot be secret", "write its value")
    elif value is not None and not (
        value == {} if node.holds_keys else node.accepts(node.typed(value))
    ):
        hint = "write keys below it" if node.holds_keys else f"use {node.describe_values()}"
        raise Invalid(f"Cumulus Linux {release} does not accept this for {setting}", hint)
