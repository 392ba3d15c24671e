"""A tree as the YAML that `nv config patch` takes."""

import json
import re
from functools import lru_cache

from fabricgen.nvue.commands import key_order
from fabricgen.nvue.tree import Shared, Tree, derive

# Text that every version of YAML reads as a string when it is left bare.
_PLAIN = re.compile(
    r"(?!(?i:y|n|yes|no|on|off|true|false|null)$)[A-Za-z][\w./-]*"
    r"|[0-9]+(\.[0-9]+){3}(/[0-9]+)?"
    r"|[0-9]+[GMx]",
    re.ASCII,
)
_LONGEST_SIMPLE_KEY = 100  # YAML allows 1024 characters, and an escape takes up to ten.


def to_yaml(tree: Tree, item: str = "set") -> str:
    """`item` is `set`, `header`, or `unset` for a tree with None at each node to remove."""
    return f"- {item}:\n" + _block(tree, "    ")


def _block(tree: Tree, indent: str) -> str:
    lines = []
    for key in sorted(tree, key=key_order):
        value = tree[key]
        head = f"{indent}{_text(key)}:"
        if len(key) > _LONGEST_SIMPLE_KEY:
            head = f"{indent}? {_text(key)}\n{indent}:"
        if value is None:
            lines.append(f"{head}\n")
        elif value in ({}, []):
            lines.append(f"{head} {value}\n")
        elif isinstance(value, Shared):
            lines.append(f"{head}\n{derive(value, _block, indent + '  ')}")
        elif isinstance(value, dict):
            lines.append(f"{head}\n{_block(value, indent + '  ')}")
        elif isinstance(value, list):
            lines += [f"{head}\n", *(f"{indent}- {_scalar(item)}\n" for item in value)]
        else:
            lines.append(f"{head} {_scalar(value)}\n")
    return "".join(lines)


def _scalar(value: object) -> str:
    if type(value) is int:
        return str(value)
    return _text(value) if isinstance(value, str) else json.dumps(value)


@lru_cache(maxsize=65536)
def _text(text: str) -> str:
    if _PLAIN.fullmatch(text):
        return text
    if text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    # YAML's double quotes take the same backslash escapes as Python's.
    return '"' + text.encode("unicode_escape").decode("ascii").replace('"', '\\"') + '"'
