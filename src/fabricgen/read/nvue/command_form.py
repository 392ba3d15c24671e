"""Settings from `nv set` and `nv unset` commands."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from fabricgen.findings import Invalid
from fabricgen.findings.masking import leads_to_secret
from fabricgen.findings.phrases import quoted
from fabricgen.findings.positions import Position
from fabricgen.nvue.ranges import takes_ranges
from fabricgen.nvue.schema import SchemaNode, schema_of
from fabricgen.read.nvue.branches import branches_in, is_change
from fabricgen.read.nvue.other_commands import complaint_about, configured_by
from fabricgen.read.nvue.settings import Keys, Written, WrittenSetting, expanded
from fabricgen.read.nvue.shell import PROMPT, CommandLine
from fabricgen.read.nvue.unread import UnreadLog
from fabricgen.read.placeholders import has_placeholder
from fabricgen.read.source import Source
from fabricgen.values.releases import Release

CHANGE = re.compile(rf"^(?:{PROMPT.pattern})?[^\S\n]*+(?:sudo\s+)?nv\s+(?:un)?set\s", re.MULTILINE)
_FILLED_LINE = re.compile(r"^[ \t]*[^\s#]", re.MULTILINE)
_CHANGES_NOTHING = re.compile(
    r"nv (config (?!patch|replace)|show )|: |(set -[a-z]+|echo|printf|exit|sleep|cd)\b"
    r"|(if|elif|else|while|until|!|then|do|done|fi|esac|\{|\}|\w+=\S*)$"
)
_MANY_COMMANDS = 20
_DEEPEST = 40


def is_commands(source: Source) -> bool:
    """Whether the file is a list of commands, and not a manual or a playbook that quotes a few."""
    count = sum(1 for _ in CHANGE.finditer(source.text))
    return count >= _MANY_COMMANDS or 4 * count > len(_FILLED_LINE.findall(source.text))


def command_settings(
    commands: list[CommandLine], release: Release, log: UnreadLog
) -> list[WrittenSetting]:
    return expanded(_written(commands, release, log), log)


def sample_settings(commands: list[CommandLine], release: Release) -> list[WrittenSetting]:
    """One setting of each command, however many its ranges stand for."""
    written = _written([c for c in commands if is_change(c.words)], release, UnreadLog())
    return [
        WrittenSetting(next(iter(keys.paths())), value, locate) for keys, value, locate in written
    ]


def _written(commands: list[CommandLine], release: Release, log: UnreadLog) -> Iterator[Written]:
    in_secret = False  # Whether the lines may be the rest of a secret that was not read.
    branches = branches_in(commands)
    first_optional = min(branches.optional, default=None)
    for index, command in enumerate(commands):
        start = int(command.words[0] == "sudo")
        verb, words = command.words[start : start + 2], command.words[start + 2 :]
        if index in branches.input:
            continue
        if not is_change(command.words) or not words:
            _note_other(command, in_secret, log)
            continue
        if index in branches.optional:
            log.keep(words, command.locate(0))
        if index == first_optional:
            message = "This command is taken to run, although that depends on the script."
            log.report.warning("nvue-syntax", message, "lint a backup", _program_alone(command))
        in_secret = False
        try:
            if command.problem or len(words) > _DEEPEST:
                problem = command.problem or "This command has too many words"
                raise Invalid(problem, "write its values out, with any quotes closed")
            if index in branches.doubtful:
                raise Invalid("Only running the script shows if this is run", "lint a backup")
            keys, value = setting_in(tuple(words), release, verb[1] == "unset")
        except Invalid as invalid:
            log.warn(invalid.message, invalid.hint, command.locate(0), words)
            for path in configured_by(command.words)[1:] if command.problem else ():
                log.keep(path, command.locate(0))
            in_secret = any(map(leads_to_secret, words))
        else:
            yield keys, value, partial(_locate, command, start + 2)


def _note_other(command: CommandLine, in_secret: bool, log: UnreadLog) -> None:
    words = command.words[command.words[0] == "sudo" :]
    is_plain = _CHANGES_NOTHING.match(" ".join(words))
    is_script = command.source.text.startswith("#!")  # It has every right to other commands.
    # A message may quote a command, and configures only if it is sent to a file or a program.
    is_sent = any(">" in word or "|" in word for word in words)
    paths = configured_by(command.words) if is_sent or not is_plain else []
    if paths or not (is_plain or is_script):
        position = _program_alone(command)
        # A word alone may be a password that was typed at a prompt.
        is_hidden = in_secret or (len(command.words) == 1 and not paths)
        position = replace(position, text="") if is_hidden else position
        log.warn(*complaint_about(command.words), position, None)
        for path in paths:
            log.keep(path, position)


def _program_alone(command: CommandLine) -> Position:
    """A position that shows only the program's name, since its arguments may be secrets."""
    position = command.locate(0)
    return replace(position, text=position.text[: position.column - 1 + position.width])


def _locate(command: CommandLine, first: int, index: int) -> Position:
    return command.locate(first + index)


@lru_cache(maxsize=16384)  # Most lines of one switch are lines of many others too.
def setting_in(words: tuple[str, ...], release: Release, unsets: bool) -> tuple[Keys, Any]:
    if has_placeholder(words):
        raise Invalid("This line has a placeholder", "fill it in")
    return _walk(schema_of(release.minor), list(words), Keys(), unsets)


def _walk(node: SchemaNode, words: list[str], above: Keys, unsets: bool) -> tuple[Keys, Any]:
    """The schema tells a key from a value. Where it is silent, a last word is a value."""
    word, rest = words[0], words[1:]
    child = node.child(word) or SchemaNode(open=True)
    if (child.open and len(rest) == 1 and not unsets) or not (child.open or child.holds_keys):
        return above.then(word), None if unsets else _value(child, word, rest)
    keys = above.then(word, bool(node.entries) and takes_ranges(above.path))
    return _walk(child, rest, keys, unsets) if rest else (keys, None if unsets else {})


def _value(node: SchemaNode, key: str, words: list[str]) -> Any:
    if not words or (len(words) > 1 and not node.items):
        hint = "give one setting a line, with quotes round a value that has spaces"
        raise Invalid(f"{quoted(key)} takes one value, and this line has {len(words)}", hint)
    return node.typed(words if node.items else words[0])
