"""A snippet may hold any file's text, secrets and all, so it is compared and shown as a digest."""

import json
import re
from hashlib import sha256
from typing import Any

from fabricgen.change.hidden import Hidden, Variables
from fabricgen.findings.masking import quotes_a_secret
from fabricgen.nvue.tree import SNIPPET_FIELDS, SNIPPETS, Path, Tree, get, replaced

DIGEST = re.compile(r"sha256:[0-9a-f]{64}")


def with_digests(tree: Tree, other: Tree, variables: Variables, is_read: bool) -> Tree:
    """`other` is the tree that it will be compared with."""

    def hidden(node: Any, facing: Any, path: Path) -> Any:
        if isinstance(node, Hidden):  # A secret that an intent names.
            return node
        if isinstance(node, dict) and (not node or _has_names(node, path)):
            return {key: hidden(node[key], get(facing, key), (*path, key)) for key in node}
        is_public = path[1:] in (("file",), ("permissions",)) or path[1:2] == ("services",)
        if is_public and not (_is_digest(node) or _is_digest(facing)):
            return node
        # An intent's snippet is in its rendered files already.
        is_plain = is_public or not (is_read or quotes_a_secret(str(node)))
        if is_plain and not _is_digest(node):
            return Hidden.of(_digest(node), plain=node)
        return Hidden.of(_digest(node), variables.at((*SNIPPETS, *path)))

    if (snippets := get(tree, *SNIPPETS)) is None:
        return tree
    return replaced(tree, SNIPPETS, hidden(snippets, get(other, *SNIPPETS), ()))


def _has_names(node: Tree, path: Path) -> bool:
    """Any other keys are the words of a text that lacks its quotes."""
    if len(path) == 1:
        return path[0] == "ifupdown2_eni" or not SNIPPET_FIELDS.isdisjoint(node)
    return not path or path[1] == "services"


def _is_digest(node: Any) -> bool:
    """As collect.yml leaves in place of the text."""
    return isinstance(node, str) and DIGEST.fullmatch(node) is not None


def _digest(node: Any) -> str:
    if isinstance(node, dict):
        node = json.dumps({key: _digest(value) for key, value in node.items()}, sort_keys=True)
    elif isinstance(node, list):
        node = json.dumps(list(map(_digest, node)))
    text = str(node)
    data = text.encode(errors="replace")
    return text if _is_digest(text) else f"sha256:{sha256(data).hexdigest()}"
