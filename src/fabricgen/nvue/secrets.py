"""Trees with placeholders for secrets, and the Jinja templates that are filled from them."""

import re
from typing import Any

from fabricgen.findings import Report
from fabricgen.inputs.yaml_reader import read_yaml
from fabricgen.nvue.schema import SchemaNode
from fabricgen.nvue.tree import Tree
from fabricgen.nvue.yaml_form import to_yaml

# A placeholder starts with this. No other text in a tree of secrets has a `/` after letters.
_MARK = "secret/"
_PLACEHOLDER = re.compile(rf"{_MARK}(\w+)")
_AS_NUMBER = "/number"
_EXPRESSION = re.compile(
    r"\{\{ ([A-Za-z_]\w*)(?: if \1 \| float\(none\) is number else \1)? \| string \| tojson \}\}",
    re.ASCII,
)


def placeholder_for(name: str) -> str:
    """What stands in a tree for the secret of this name."""
    return _MARK + name


def name_in(placeholder: str) -> str:
    return placeholder.removeprefix(_MARK)


def is_placeholder(text: str) -> bool:
    return _PLACEHOLDER.fullmatch(text) is not None


def still_needed(secrets: Tree, built: Tree, shipped: Tree) -> Tree:
    """The secrets less those of a neighbor, user or service that was built and then removed."""
    kept: Tree = {}
    for key, value in secrets.items():
        if key not in built:
            kept[key] = value
        elif isinstance(shipped.get(key), dict) and isinstance(value, dict):
            below = still_needed(value, built[key], shipped[key])
            kept.update({key: below} if below else {})
    return kept


def as_template(tree: Tree, schema: SchemaNode) -> tuple[list[str], str]:
    """The secrets' names, and the tree's YAML with an expression for each.

    JSON's quoting is valid YAML for every character up to U+FFFF. The template refuses the rest.
    """
    text = to_yaml(_with_numbers_marked(tree, schema))
    names = sorted(set(_PLACEHOLDER.findall(text)))
    number = r"{{ \1 if \1 | float(none) is number else \1 | string | tojson }}"
    text = re.sub(rf"{_MARK}(\w+){_AS_NUMBER}", number, text)
    return names, _PLACEHOLDER.sub(r"{{ \1 | string | tojson }}", text)


def _with_numbers_marked(value: Any, node: SchemaNode | None) -> Any:
    """NVUE takes no number in quotes."""
    if isinstance(value, dict):
        return {k: _with_numbers_marked(v, node and node.child(k)) for k, v in value.items()}
    is_number = node and any(form.type in ("integer", "number") for form in node.forms)
    return f"{value}{_AS_NUMBER}" if is_number and is_placeholder(str(value)) else value


def from_template(text: str, file: str = "") -> Tree | None:
    """The tree that a template was made from. None if it is not as render writes it."""
    heading, _, patch = text.partition("\n- set:\n")
    patch = "\n" * (heading.count("\n") + 2) + _EXPRESSION.sub(rf"{_MARK}\1", patch)
    tree, report = None, Report()
    with report.step():
        tree = read_yaml(patch, file, report)
    return tree if isinstance(tree, dict) and not re.search(r"\{[{%]", patch) else None
