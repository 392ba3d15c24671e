"""Cuts a script or a pasted terminal session into commands, as bash would."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fabricgen.findings.masking import leads_to_secret, mask_words, quotes_a_secret
from fabricgen.findings.positions import Position
from fabricgen.read.source import Source

PROMPT = re.compile(
    r"[ \t]*(?:(?:\([\w.-]+\) ?)?\[?[\w.-]+@(?P<host>[\w.-]+)(?::[^\s$#]*| [^\s\]]+\])? ?[$#]"
    r"(?= |$|nv |sudo |\ue00f)|\$(?= |$))",
    re.MULTILINE,
)

_KEYWORD = re.compile(
    r"[ \t]*+(if|elif|then|else|while|until|do) +(?:! )?(?=(?:sudo )?nv (?:un)?set )"
)
_PLAIN_LINE = re.compile(r"[^\n'\"\\#;&|$`>]*(?:\n|\Z)")
# Where a command's output goes, and what follows if it fails, change nothing that it sets.
_GAP = re.compile(
    r"(?:[^\S\n]|\\\n|[12&]?> ?(?:/dev/null|&[12])\b)*+(?:#.*|\|\| *(?:true|exit)\b[ \d]*)?"
)
_WORD = re.compile(r"""(?:[^\s'"\\;&|]++|\\.|'[^']*+'|"(?:\\.|[^"\\]++)*+")++""", re.DOTALL)
_SEPARATOR = re.compile(r"\n|;|&&|\Z")
_SWALLOWED_COMMAND = re.compile(r"\n[ \t]*nv (?:un)?set ")
_QUOTING = re.compile(r"""'[^']*+'|\\.|"((?:\\.|[^"\\]++)*+)\"""", re.DOTALL)
_EXPANSION = re.compile(r"\$[A-Za-z_({@*]|\$\d(?![\w$])|`|\{\d+\.\.\d+\}")


class CommandLine(NamedTuple):
    source: Source
    start: int  # Its offset in the text.
    words: list[str]
    problem: str | None = None  # What kept its words from being known.

    def locate(self, index: int) -> Position:
        """Where a word is written. Of a word that spans lines, the first line is shown."""
        text, spans = self.source.text, self._spans()
        start, end = spans[min(index, len(spans) - 1)]
        line_start = text.rfind("\n", 0, start) + 1
        number = self.source.index_of_line(start)
        line = self.source.lines[number]
        shown = mask_words(line)
        for first, after in spans:
            word = text[first:after].strip("'\"")
            if quotes_a_secret(word) or leads_to_secret(word):
                # A secret may stand on a later line than the word that announces it.
                hidden = max((after if leads_to_secret(word) else first) - line_start, 0)
                shown = shown[:hidden] + re.sub(r"\S", "*", shown[hidden:])
                break
        if (before := self.start - line_start) > 0 and re.search("['\"]", line[:before]):
            # The command before this one may have ended in a secret that began further up.
            shown = re.sub(r"\S", "*", shown[:before]) + shown[before:]
        column = start - line_start
        width = min(end - start, len(line) - column)
        return Position(str(self.source.path), number + 1, column + 1, width, shown)

    def _spans(self) -> list[tuple[int, int]]:
        text = self.source.text
        words, _, is_whole = _scan(text, self.start)
        if not is_whole:
            words = list(re.compile(r"\S+").finditer(text, self.start, _line_end(text, self.start)))
        return [word.span() for word in words]


def commands_in(source: Source) -> Iterator[CommandLine]:
    text, offset = source.text, 0
    while offset < len(text):
        if prompt := PROMPT.match(text, offset):
            offset = prompt.end()
        if keyword := _KEYWORD.match(text, offset):
            yield CommandLine(source, offset, [keyword[1]])
            offset = keyword.end()
        start = offset
        if plain := _PLAIN_LINE.match(text, start):
            command, offset = CommandLine(source, start, plain[0].split()), plain.end()
        else:
            found, offset, is_whole = _scan(text, start)
            command = _unquoted(source, start, [word[0] for word in found])
            if not is_whole:
                is_open = text[offset] in "'\"" or bool(_WORD.match(text, offset))
                problem = "A quote is never closed" if is_open else "This line needs a shell"
                offset = _line_end(text, start) + 1
                command = CommandLine(source, start, text[start:offset].split(), problem)
        if command.words:
            yield command


def _line_end(text: str, offset: int) -> int:
    return end if (end := text.find("\n", offset)) >= 0 else len(text)


def _scan(text: str, offset: int) -> tuple[list[re.Match[str]], int, bool]:
    """The words of one command, the offset after them, and whether the command ended there."""
    words: list[re.Match[str]] = []
    while gap := _GAP.match(text, offset):
        offset = gap.end()
        if end := _SEPARATOR.match(text, offset):
            return words, end.end(), True
        word = _WORD.match(text, offset)
        # A stray quote pairs up with one many commands later.
        if not word or _SWALLOWED_COMMAND.search(word[0]):
            break
        words.append(word)
        offset = word.end()
    return words, offset, False


def _unquoted(source: Source, start: int, written: list[str]) -> CommandLine:
    words = [_QUOTING.sub(_literal, word) for word in written]
    for before, word in zip(["", *words], written, strict=False):
        if _EXPANSION.search(_expandable(word)) and not leads_to_secret(before):
            return CommandLine(source, start, words, "This line uses a shell variable")
    return CommandLine(source, start, words)


def _literal(quoting: re.Match[str]) -> str:
    if quoting[1] is not None:
        return re.sub(r"""\\(?:\n|([$`"\\]))""", r"\1", quoting[1])
    return quoting[0][1:-1] if quoting[0].startswith("'") else quoting[0][1:].strip("\n")


def _expandable(word: str) -> str:
    """The word with a blank for each piece that single quotes or a backslash keep as it is."""
    return _QUOTING.sub(lambda found: " " + re.sub(r"(?s)\\.", " ", found[1] or "") + " ", word)
