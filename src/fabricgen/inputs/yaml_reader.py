"""Reads YAML into plain values that remember where they were written.

Nothing is guessed: decimal integers and null are the only scalars with a type, so `on`,
`5.10`, `65001:10` and an all-digit MAC stay the strings that were typed.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import yaml

from fabricgen.findings import Fix, Mistake, Report
from fabricgen.findings.lookalikes import lookalike_hint
from fabricgen.findings.masking import mask_document
from fabricgen.findings.phrases import quoted
from fabricgen.findings.positions import Position

MAX_DEPTH = 64
MAX_VALUES = 1_000_000

# What `{secret: NAME}` reads as where it is a key.
SECRET_KEY = re.compile(r"\{secret: (.*)\}", re.DOTALL)

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,18}")
_FRACTION = re.compile(r"-?[0-9]{1,19}(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")
_BOOLEANS = {"true": True, "false": False}
_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
_LINE_BREAK = re.compile("[\n\x85\u2028\u2029]")
_TABBED_COMMENT = re.compile(r" *\t[ \t]*#")
# What PyYAML's own parser, unlike libyaml, repeats of the text.
_QUOTED_INPUT = re.compile(r",? but (found|got) .*|(?:(?<=character)|(?<=handle)) (['\"]).*\2")
_TABS_ALONE = re.compile(r" *\t[ \t]*")

# A name range or a pattern. Inside {...} or [...], YAML takes its brackets for structure.
_BRACKETED_WORD = re.compile(r"[\w.*?/-]+(?:(?:\[[\d,:\- ]+\]|\{[\w:+-]+\})[\w.*?/-]*)+")
# Private-use stand-ins let such a word parse without moving any column.
_HIDE_BRACKETS = str.maketrans("[]{},:", "\ue000\ue001\ue002\ue003\ue004\ue005")
_SHOW_BRACKETS = {hidden: shown for shown, hidden in _HIDE_BRACKETS.items()}
_MAX_REPAIRS = 200


class YamlMap(dict[str, Any]):
    """A mapping with the position of itself, of each key and of each value."""

    __slots__ = ("key_positions", "position", "value_positions")

    def __init__(self, position: Position) -> None:
        self.position = position
        self.key_positions: dict[str, Position] = {}
        self.value_positions: dict[str, Position] = {}

    def put(self, key: str, value: Any, key_position: Position, position: Position) -> None:
        self[key] = value
        self.key_positions[key] = key_position
        self.value_positions[key] = position


class YamlList(list[Any]):
    """A list with the position of each item."""

    __slots__ = ("value_positions",)

    def __init__(self) -> None:
        self.value_positions: list[Position] = []


def locate(root: YamlMap, *path: str | int) -> Position:
    """Where the value at `path` is written, or else the closest thing around it that is."""
    node: Any = root
    position = root.position
    for step in path:
        in_map = isinstance(node, YamlMap) and step in node
        in_list = isinstance(node, YamlList) and isinstance(step, int) and step < len(node)
        if not (in_map or in_list):
            break
        node, position = node[step], node.value_positions[step]
    return position


def read_yaml(text: str, file: str, report: Report, json_types: bool = False) -> Any:
    """Parse one document. Faults that leave the meaning clear are reported and passed over.

    A Mistake never quotes its line, where any word may be a secret that lacks its quotes.
    With `json_types`, `true`, `false` and fractions have their types too.
    """
    lines = _LINE_BREAK.split(text)
    repaired = list(lines)
    ranges: list[Position] = []  # The words that need quotes.
    for left in reversed(range(_MAX_REPAIRS)):
        try:
            events = _parse("\n".join(repaired), file)
        except yaml.YAMLError as error:
            position = _error_position(error, file, lines)
            if _TABS_ALONE.fullmatch(repaired[position.line - 1]):
                repaired = ["" if _TABS_ALONE.fullmatch(line) else line for line in repaired]
            elif left and _TABBED_COMMENT.match(repaired[position.line - 1]):
                repaired[position.line - 1] = ""
            elif word := _hide_bracketed_word(repaired, position):
                ranges.append(word)
            else:
                _report_ranges(ranges, lines, None, report)
                position = _lookalike_above(position, lines) or position
                line = lines[position.line - 1]
                raise _syntax_mistake(error, position, line) from None
        else:
            masked = mask_document(events, lines)
            _report_ranges(ranges, lines, masked, report)
            return _Composer(events, file, masked, report, json_types).document()
    _report_ranges(ranges, lines, None, report)
    raise Mistake("intent-syntax", "too many unquoted ranges", "quote them", Position(file))


def _parse(text: str, file: str) -> list[Any]:
    events, depth = [], 0
    for event in yaml.parse(text, _LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH and (mark := event.start_mark):
            where = Position(file, mark.line + 1, mark.column + 1)
            message = f"values are nested more than {MAX_DEPTH} deep"
            raise Mistake("intent-syntax", message, "check the brackets on this line", where)
        events.append(event)
    return events


def _error_position(error: yaml.YAMLError, file: str, lines: list[str]) -> Position:
    line = column = 0
    if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark:
        line, column = _fault_place(error, lines)
    elif isinstance(error, yaml.reader.ReaderError) and error.character >= 0:
        character = chr(error.character)
        line = next((number for number, text in enumerate(lines) if character in text), 0)
        column = max(lines[line].find(character), 0)
    return Position(file, line + 1, column + 1, 1)


def _fault_place(error: Any, lines: list[str]) -> tuple[int, int]:
    """What was left open is a better place to look than the later line where parsing gave up."""
    problem, opened = error.problem_mark, error.context_mark
    rest = "".join(lines[problem.line : problem.line + 1])[problem.column :]
    left_open = re.search("flow|quoted", error.context or "") and not rest.startswith(("[", "{"))
    is_unfinished = left_open or error.context == "while scanning a simple key"
    mark = opened if is_unfinished and opened and opened.line < problem.line else problem
    return min(mark.line, len(lines) - 1), mark.column


def _hide_bracketed_word(lines: list[str], error_at: Position) -> Position | None:
    """Hide the brackets of an unquoted range at the error, so that parsing can go on."""
    line = lines[error_at.line - 1]
    for word in _BRACKETED_WORD.finditer(line[:1000]):
        if word.start() < error_at.column <= word.end():
            hidden = word[0].translate(_HIDE_BRACKETS)
            lines[error_at.line - 1] = line[: word.start()] + hidden + line[word.end() :]
            return replace(error_at, column=word.start() + 1, width=len(word[0]))
    return None


def _report_ranges(
    ranges: list[Position], lines: list[str], masked: list[str] | None, report: Report
) -> None:
    """`masked` is None if the rest cannot be parsed, and so nothing says which words are secret."""
    for at in ranges:
        line, span = lines[at.line - 1], slice(at.column - 1, at.column - 1 + at.width)
        shown = masked[at.line - 1] if masked else ""
        word, is_public = line[span], shown[span] == line[span]
        report.error(
            "intent-unquoted-range",
            f"{quoted(word) if is_public else 'this'} needs quotes inside {{...}} or [...], where"
            " YAML reads its brackets as structure",
            f'write "{word}"' if is_public else "put quotes round it",
            replace(at, text=shown),
            Fix(word, f'"{word}"') if is_public else None,
        )


def _lookalike_above(error_at: Position, lines: list[str]) -> Position | None:
    """A non-breaking space makes its line part of a value, and parsing fails on the next."""
    above = range(error_at.line - 1, 0, -1)
    number = next((n for n in above if lines[n - 1].partition("#")[0].strip(" ")), None)
    if not number or lookalike_hint(lines[error_at.line - 1]):
        return None
    line = lines[number - 1]
    found = re.search(r"^ *\xa0|[:-]\xa0", line)
    return found and Position(error_at.file, number, found.end(), 1)


def _syntax_mistake(error: yaml.YAMLError, position: Position, line: str) -> Mistake:
    problem = getattr(error, "problem", None) or getattr(error, "reason", "it cannot be parsed")
    problem = _QUOTED_INPUT.sub("", str(problem))
    if "\t" in line:
        hint = "indent with spaces: YAML does not allow tabs"
    elif cure := lookalike_hint(line):
        hint = cure
    elif line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        hint = "resolve the merge conflict"
    elif line.lstrip().startswith("```"):
        hint = "remove the lines of backticks, which are Markdown"
    elif line[position.column - 1 :].startswith("*") or " *" in line:
        hint = "put quotes round a value that starts with `*`"
    else:
        hint = "check the indentation, colons, quotes and brackets on this line and the one above"
    return Mistake("intent-syntax", f"this is not valid YAML: {problem}", hint, position)


class _Composer:
    """Turns parser events into values."""

    def __init__(
        self, events: list[Any], file: str, lines: list[str], report: Report, json_types: bool
    ) -> None:
        self._scalar = _json_scalar if json_types else _scalar
        self._events: Iterator[Any] = iter(events)
        self._file = file
        self._lines = lines
        self._report = report
        # Each anchor's value, with its size and depth once its own aliases are expanded.
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._values = 0
        self._deepest = 0

    def document(self) -> Any:
        documents: list[Any] = []
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                first = next(self._events)
                value = self._value(first, self._position(first), 0)
                if value is not None and documents:
                    raise self._mistake("a second YAML document starts here", "remove `---`", event)
                if value is not None:
                    documents.append(value)
        return documents[0] if documents else None

    def _position(self, event: Any) -> Position:
        start, end = event.start_mark, event.end_mark
        text = self._lines[start.line] if start.line < len(self._lines) else ""
        width = (end.column if end.line == start.line else len(text)) - start.column
        return Position(self._file, start.line + 1, start.column + 1, max(width, 1), text)

    def _mistake(self, message: str, hint: str, event: Any) -> Mistake:
        return Mistake("intent-syntax", message, hint, replace(self._position(event), text=""))

    def _value(self, event: Any, position: Position, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        if event.tag and event.tag != "tag:yaml.org,2002:str":
            raise self._mistake("YAML tags are not supported", "remove the tag", event)
        values_before, deepest_before, self._deepest = self._values, self._deepest, depth
        self._values += 1
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._list(depth + 1)
        else:
            value = self._map(position, depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - values_before, self._deepest - depth
        self._deepest = max(self._deepest, deepest_before)
        return value

    def _alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            raise self._mistake(
                "no anchor of this name is defined before this alias",
                "define the anchor above, or put quotes round a value that starts with `*`",
                event,
            )
        value, size, height = self._anchors[event.anchor]
        self._values += size
        self._deepest = max(self._deepest, depth + height)
        if self._values > MAX_VALUES or self._deepest > MAX_DEPTH:
            message = f"aliases expand to over {MAX_VALUES:,} values or {MAX_DEPTH} levels"
            raise self._mistake(message, "nest fewer aliases", event)
        return value

    def _list(self, depth: int) -> YamlList:
        items = YamlList()
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            position = self._position(event)
            items.append(self._value(event, position, depth))
            items.value_positions.append(position)
        return items

    def _secret_key(self, start: Any) -> Any:
        """`{secret: NAME}`, the only key that is not a scalar, as if it had quotes."""
        match [start, *islice(self._events, 3)]:
            case [
                yaml.MappingStartEvent(),
                yaml.ScalarEvent(value="secret"),
                yaml.ScalarEvent(value=name),
                yaml.MappingEndEvent(end_mark=end),
            ]:
                text = f"{{secret: {name}}}"
                return yaml.ScalarEvent(None, None, (False, True), text, start.start_mark, end, '"')
        hint = "put quotes round text that starts with a bracket"
        raise self._mistake("a key must be a plain word", hint, start)

    def _map(self, position: Position, depth: int) -> YamlMap:
        mapping = YamlMap(position)
        inherited: list[YamlMap] = []
        while not isinstance(key_event := next(self._events), yaml.MappingEndEvent):
            if not isinstance(key_event, yaml.ScalarEvent):
                key_event = self._secret_key(key_event)
            if key_event.anchor and not (key_event.value or key_event.style):
                hint = "remove the `&`, or put quotes round a key that starts with one"
                raise self._mistake("YAML reads this key as an anchor", hint, key_event)
            key, key_position = key_event.value.translate(_SHOW_BRACKETS), self._position(key_event)
            if key_event.anchor:
                self._anchors[key_event.anchor] = self._scalar(key_event), 1, 0
            event = next(self._events)
            # A collection is found by its key: its own first line says little.
            written_here = isinstance(event, yaml.AliasEvent) or bool(vars(event).get("value"))
            value_position = self._position(event) if written_here else key_position
            value = self._value(event, value_position, depth)
            if key == "<<":
                inherited += (parents := value if isinstance(value, list) else [value])
                if not all(isinstance(parent, YamlMap) for parent in parents):
                    raise self._mistake("`<<` merges mappings only", "write `<<: *name`", key_event)
            elif key in mapping:
                first = mapping.key_positions[key].line
                name = "this key" if key_position.is_masked else quoted(key)
                self._report.error(
                    "intent-duplicate-key",
                    f"{name} is set twice, on line {first} and on line {key_position.line}",
                    "keep one of the two, or merge them",
                    key_position,
                )
            else:
                mapping.put(key, value, key_position, value_position)
        for parent in inherited:
            for key, value in parent.items():
                if key not in mapping:
                    mapping.put(key, value, parent.key_positions[key], parent.value_positions[key])
        return mapping


def _scalar(event: Any) -> str | int | None:
    text: str = event.value.translate(_SHOW_BRACKETS)
    if event.style or event.tag:
        return text
    if text in _NULLS:
        return None
    return int(text) if _INTEGER.fullmatch(text) else text


def _json_scalar(event: Any) -> object:
    value = _scalar(event)
    if event.style or event.tag or not isinstance(value, str):
        return value
    return float(value) if _FRACTION.fullmatch(value) else _BOOLEANS.get(value, value)
