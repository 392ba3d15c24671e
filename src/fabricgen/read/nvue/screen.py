"""A terminal's log as the screen showed it, with each line keeping its number."""

import re
from dataclasses import replace

import webencodings

from fabricgen.read.nvue.shell import PROMPT
from fabricgen.read.source import Source

# What stands in place of a pager's prompt at which the user quit.
BROKEN_OFF = "\ue00f"

_ESCAPE = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)?|[()].|.?)"
_PIECE = re.compile(rf"{_ESCAPE}|[\x07\x08\x0f]|[^\x07\x08\x0f\x1b]+")
_MORE = r" ?-- ?(?:More|MORE) ?--(?:\(\d+%\))?|lines \d+-\d+(?:/\d+)?(?: \d+%)? ?|:(?!:)"
_END = r"(?:lines \d+-\d+/\d+ )?\(END\) ?"
_PAGER = re.compile(rf"{_END}|(?P<more>{_MORE})")
_HAS_PAGER = re.compile(r"^(?: ?-- ?More|\(END\)|lines \d+-\d|:(?:nv |  ))", re.M | re.I)
_TIME = re.compile(r"\[[\w :./-]*\d\d:\d\d:\d\d[\w .]*\] |\d\d:\d\d:\d\d(?:\.\d+)?:? ")
_MOST_MOVES = 500


def as_shown(source: Source) -> Source:
    """Without control codes, pagers' prompts, and the time that some terminals put on each line."""
    text = source.text
    is_timed = sum(bool(_TIME.match(line)) for line in text[:2000].split("\n")[:8]) > 3
    has_codes = "\x1b" in text or "\b" in text or b"\r\r\n" in source.data
    if not (has_codes or is_timed or _HAS_PAGER.search(text)) or "\0" in text[:1000]:
        return source
    # A return with no line feed starts no new line here, though it does in `source.text`.
    raw = webencodings.decode(source.data, "utf-8", "replace")[0]
    lines = raw.split("\n") if "\n" in raw else source.lines
    if is_timed:
        lines = [line[time.end() :] if (time := _TIME.match(line)) else line for line in lines]
    shown = list(map(_shown, lines))
    # A config may have colours in its login banner, and they are part of that setting.
    is_log = is_timed or _HAS_PAGER.search(text) or any(map(PROMPT.match, shown))
    return replace(source, text="\n".join(shown), data=b"") if is_log else source


def _shown(line: str) -> str:
    shown, is_paused = "", False
    for part in line.split("\r"):
        text = _drawn(part)
        while pager := _PAGER.match(text):
            text, is_paused = text[pager.end() :], bool(pager["more"])
        if text.strip():
            # Where a typed line reaches the margin, bash writes a space and a return.
            is_wrapped = PROMPT.match(shown) and shown.endswith(" ") and not PROMPT.match(text)
            shown = shown[:-1] + text if is_wrapped else text
    return shown + BROKEN_OFF if is_paused and PROMPT.match(shown) else shown


def _drawn(text: str) -> str:
    """Follows the few codes with which a shell lets a line be edited."""
    cells: list[str] = []
    at = 0
    for piece in _PIECE.findall(text):
        digits = piece[2:-1]
        count = min(int(digits), _MOST_MOVES) if re.fullmatch("[0-9]{1,4}", digits) else 1
        match piece[-1] if piece.startswith("\x1b[") else None:
            case "K":
                del cells[0 if digits == "2" else at :]
            case "D":
                at = max(at - count, 0)
            case "C":
                at = min(at + count, len(cells))
            case "P":
                del cells[at : at + count]
            case "@":
                cells[at:at] = " " * count
            case None if piece == "\b":
                at = max(at - 1, 0)
            case None if piece[0] not in "\x07\x0f\x1b":
                cells[at : at + len(piece)] = piece
                at += len(piece)
    return "".join(cells)
