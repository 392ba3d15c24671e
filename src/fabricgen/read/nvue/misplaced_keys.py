"""Finds the words of a secret that a slip in a YAML file has made into keys.

SNMP's secrets are keys, and so is a line of a snippet once it has lost its indent. Only the
schema tells them from settings, so near those two, a key that it does not know is never named.
"""

from dataclasses import replace
from typing import Any

from fabricgen.findings.positions import Position
from fabricgen.inputs.yaml_reader import YamlMap
from fabricgen.nvue.check import is_known
from fabricgen.nvue.tree import SNIPPET_FIELDS, SNIPPETS, Path
from fabricgen.read.nvue.unread import UnreadLog
from fabricgen.read.source import Source

_UNKNOWN = (
    "No such key belongs here, and it may be part of a secret",
    "check its indent and spelling",
)
_LIST = "NVUE has no list of keys", "remove the `-` or the brackets"


def misplaced(log: UnreadLog, problem: str, hint: str, position: Position, path: Path = ()) -> None:
    """Its line is not quoted, since nothing says what it belongs to."""
    log.warn(problem, hint, replace(position, text=""), path)


def drop_misplaced_keys(tree: YamlMap, source: Source, log: UnreadLog) -> None:
    """Report each, and take it out with all that is below it."""
    after_snmp = after_text = False

    def is_block(at: Position) -> bool:
        return source.lines[at.line - 1].startswith(("|", ">"), at.column - 1)

    def visit(node: YamlMap, above: Path) -> None:
        nonlocal after_snmp, after_text
        for key, value in list(node.items()):
            path, is_text = (*above, key), is_block(node.value_positions[key]) or value == ""
            if above[:3] == SNIPPETS:
                is_misplaced = after_text and not (is_text or _is_of_a_snippet(path[3:], value))
            else:
                is_misplaced = (after_snmp or after_text) and not is_known(path)
            if is_misplaced or _lists_keys(value):
                problem, hint, own = (*_UNKNOWN, ()) if is_misplaced else (*_LIST, path)
                misplaced(log, problem, hint, node.key_positions[key], own)
                del node[key]
                continue
            after_snmp, after_text = path[1:2] == ("snmp-server",), is_text and "snippet" in path
            if value and isinstance(value, YamlMap):
                visit(value, path)
                if not value:  # Its own key may have slipped too.
                    del node[key]

    visit(tree, ())


def _lists_keys(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict | list) for item in value)


def _is_of_a_snippet(path: Path, value: Any) -> bool:
    """A snippet is named after a file, or has a file and its content."""
    if len(path) > 1:
        return path[0] == "ifupdown2_eni" or path[1] in SNIPPET_FIELDS
    has_fields = isinstance(value, dict) and value.keys() >= {"file", "content"}
    return has_fields or path[0].endswith((".conf", "_config", "ifupdown2_eni"))
