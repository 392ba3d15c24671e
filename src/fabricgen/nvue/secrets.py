"""Trees with places for secrets, and the Jinja templates that are filled from them."""

import re

from fabricgen.nvue.tree import Tree
from fabricgen.nvue.yaml_form import to_yaml

# No other text in such a tree can have a `/` after letters.
_MARK = "secret/"
_SLOT = re.compile(rf"{_MARK}(\w+)")


def slot_for(name: str) -> str:
    """What stands in a tree for the secret of this name."""
    return _MARK + name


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


def as_template(tree: Tree) -> tuple[list[str], str]:
    """The secrets' names, and the tree's YAML with an expression for each.

    JSON's quoting is valid YAML for every character up to U+FFFF. The template refuses the rest.
    """
    text = to_yaml(tree)
    return sorted(set(_SLOT.findall(text))), _SLOT.sub(r"{{ \1 | string | tojson }}", text)
