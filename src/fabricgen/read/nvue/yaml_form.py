"""Settings from startup.yaml, or from what `nv config show` prints."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, pairwise
from typing import Any

from fabricgen.findings import Invalid, Mistake, Report
from fabricgen.findings.masking import announces_secret
from fabricgen.findings.positions import Position
from fabricgen.inputs.yaml_reader import YamlList, YamlMap, read_yaml
from fabricgen.nvue.ranges import takes_ranges
from fabricgen.nvue.schema import schema_of
from fabricgen.nvue.tree import Tree
from fabricgen.read.nvue.misplaced_keys import drop_misplaced_keys, misplaced
from fabricgen.read.nvue.other_commands import configured_by
from fabricgen.read.nvue.settings import Keys, Written, WrittenSetting, expanded
from fabricgen.read.nvue.shell import PROMPT
from fabricgen.read.nvue.unread import UnreadLog
from fabricgen.read.placeholders import has_placeholder
from fabricgen.read.source import Source
from fabricgen.values.releases import Release

ITEM = re.compile(
    r"""^(?:-\s+\{?|\A\s++(?:- +)?|(?:\[\s*+|[ \t]*+)\{\s*+|(?=set))"""
    r"""["']?(?:set|unset|header)["']?\s*:(?! *[\w'"])""",
    re.M,
)
_OF_A_TREE = re.compile(r"""\s+\S|-\s|[\[{"']|[a-z\d][^\s:]*:|[a-z\d-]+ \S+$""")
_OF_NVUE = re.compile(
    r"\b(?:nvue-api-version|acl|bridge|evpn|interface|mlag|nve|qos|router|service|system|vrf)\W?:"
)
_KEY = re.compile(r"""( *)["']?([^\s"']+?)["']?:(?: |$)""")
_MOST_BROKEN_LINES = 20


def is_yaml(source: Source) -> bool:
    """`set` is a key of other programs too, and a script may write a config."""
    text = source.text
    if not (item := ITEM.search(text, 0, 8000)) or text.startswith("#!"):
        return False
    if item[0].startswith("-"):
        return True
    is_nested = text.lstrip()[0] in "[{" and text[: item.start()].strip(" \n[")
    return not is_nested and bool(_OF_NVUE.search(text, 0, 8000))


def yaml_settings(source: Source, log: UnreadLog) -> tuple[Tree, list[WrittenSetting]]:
    """The header and the settings, with their values as YAML typed them."""
    header: Tree = {}
    written: list[Iterator[Written]] = []
    for item, position in _items(_parse(source, log), source):
        if not isinstance(item, YamlMap):
            misplaced(log, "This is no NVUE item", "start it with `- set:`", position)
            continue
        for verb, tree in item.items():
            if verb == "header" and isinstance(tree, dict):
                header.update(tree)
            elif verb in ("set", "unset") and isinstance(tree, YamlMap):
                drop_misplaced_keys(tree, source, log)
                written.append(_walk(tree, Keys(), (), verb == "unset", log))
            elif tree is not None:
                problem, hint = "This is no `header`, `set` or `unset` tree", "check its indent"
                misplaced(log, problem, hint, item.key_positions[verb])
    return header, expanded(chain(*written), log)


def typed(settings: list[WrittenSetting], release: Release) -> list[WrittenSetting]:
    """A switch takes `'9000'` for `9000`, and `2` for `'2'`."""
    schema = schema_of(release.minor)
    return [
        each._replace(value=node.typed(each.value))
        if each.value not in (None, {}) and (node := schema.at(each.path))
        else each
        for each in settings
    ]


def _items(document: Any, source: Source) -> list[tuple[Any, Position]]:
    if isinstance(document, YamlList):
        return list(zip(document, document.value_positions, strict=True))
    return [] if document is None else [(document, source.at())]


def _parse(source: Source, log: UnreadLog) -> Any:
    """Leave out each line that breaks the YAML, with what is nested below it, and try again."""
    # A line that is further in is a snippet's, however much it looks like a pasted prompt.
    lines = ["" if PROMPT.match(line) and line[:4].strip() else line for line in source.lines]
    for _ in range(_MOST_BROKEN_LINES):
        own = Report()
        try:
            document = read_yaml("\n".join(lines), str(source.path), own)
        except Mistake as mistake:
            broken = mistake.finding
            keys = _keys_down_to(lines, broken.position.line - 1)
            dropped = _blank_out(lines, broken.position.line - 1)
            words = keys if any(map(_may_configure, dropped)) else None
            log.warn(broken.message, broken.hint, broken.position, words)
            if not dropped:
                break
        else:
            for finding in own.findings:
                keys = _keys_down_to(lines, finding.position.line - 1)
                log.warn(finding.message, finding.hint, finding.position, keys)
            return document
    failure = "This file is too broken to read, so none of it was checked."
    position = replace(source.at(), text="")
    opening = (line for line in source.lines if line.strip() and not line.startswith(("#", "---")))
    if ITEM.match("\n".join(islice(opening, 4))):
        log.refuse(failure, "mend the lines reported", position)
    else:
        log.warn("This file starts as no config does", "keep only the config in it", position)
    return None


def _keys_down_to(lines: list[str], index: int) -> list[str]:
    """The path of a line that is left out, if its indent is one that the lines above it have."""
    own = _KEY.match(lines[index]) if index < len(lines) else None
    if not own:
        return []
    keys, indents = [own[2]], [len(own[1])]
    for line in reversed(lines[:index]):
        if line.startswith("-"):
            steps = {inner - outer for inner, outer in pairwise(indents)}
            return keys[::-1] if indents[-1] == 4 and steps <= {2} and ITEM.match(line) else []
        if (above := _KEY.match(line)) and len(above[1]) < indents[-1]:
            keys.append(above[2])
            indents.append(len(above[1]))
    return []


def _may_configure(line: str) -> bool:
    return bool(_OF_A_TREE.match(line)) or bool(configured_by(line.split()))


def _blank_out(lines: list[str], first: int) -> list[str]:
    """Returns the lines as they were."""

    def indent(line: str) -> int:
        return len(line.expandtabs()) - len(line.expandtabs().lstrip())

    if first >= len(lines) or not lines[first].strip():
        return []
    line, last, depth = lines[first], first + 1, indent(lines[first])
    opens = bool(re.search(r":\s*([|>]\S*\s*)?(#.*)?$", line))
    if opens and announces_secret(line):
        # Its own indent may be what is wrong, and what is below it must not pass for other keys.
        depth = min(depth, next((indent(each) - 1 for each in lines[last:] if each.strip()), 0))
    opens = opens or announces_secret(line) or any(line.count(quote) % 2 for quote in "'\"")
    opens = opens or bool(re.fullmatch(r" +[^\s:]+ *", line))  # A key that lacks its colon.
    while opens and last < len(lines):
        if lines[last].strip() and indent(lines[last]) <= depth:
            break
        last += 1
    dropped, lines[first:last] = lines[first:last], [""] * (last - first)
    return dropped


def _walk(
    node: YamlMap, above: Keys, places: tuple[Position, ...], unsets: bool, log: UnreadLog
) -> Iterator[Written]:
    for text, value in node.items():
        here = (*places, node.key_positions[text])
        try:
            keys = above.then(text, takes_ranges(above.path))
        except Invalid as invalid:
            log.warn(invalid.message, invalid.hint, here[-1], above.path)
            continue
        if has_placeholder((*keys.path, value if isinstance(value, str) else "")):
            log.warn("This line has a placeholder", "fill it in", here[-1], keys.path)
        elif value and isinstance(value, YamlMap):
            yield from _walk(value, keys, here, unsets, log)
        else:
            plain = None if unsets else {} if value in (None, {}) else value
            yield keys, plain, (*here, node.value_positions[text]).__getitem__
