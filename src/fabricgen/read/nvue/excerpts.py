"""The configs in a file: one as a rule, but a terminal's log may show several, or none."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from fabricgen.read.cabling import containerlab
from fabricgen.read.nvue.command_form import CHANGE, is_commands
from fabricgen.read.nvue.other_commands import configured_by
from fabricgen.read.nvue.screen import BROKEN_OFF, as_shown
from fabricgen.read.nvue.sections import hostnames_in, is_of_several, may_have_sections, sections
from fabricgen.read.nvue.transcript import Told, prompts_in, told_in
from fabricgen.read.nvue.yaml_form import ITEM, is_yaml
from fabricgen.read.source import Source

# What a terminal, ssh or a login puts before and after a command's output.
GREETING = re.compile(
    r"^(?:=~=~=.*PuTTY log|Script started|Last login:|Welcome to |login as:|Debian GNU/Linux"
    r"|Warning: Permanently added|Linux \S+ \d.*-cl-|\S+ \| (?:CHANGED|SUCCESS) \| rc=0|\A\s*```)",
    re.MULTILINE,
)
_NEAR = 50  # Lines from an opening fence to the config.
_FAREWELL = re.compile(r"Script done|Connection to \S+ closed\.$|logout$")


@dataclass(frozen=True)
class Excerpt(Source):
    """One switch's part of a file. The other lines are empty, so that each keeps its number."""

    host: str | None = None  # As a prompt or a command names it.
    typed: Source | None = None  # The commands that changed the config after it was shown.
    is_cut_short: bool = False


def configs_in(source: Source) -> list[Source]:
    """A file that is one config and nothing else is its own answer."""
    if isinstance(source, Excerpt):
        return [source]
    if Excerpt not in source.parsed:
        source.parsed[Excerpt] = _configs_in(source)
    return list(source.parsed[Excerpt])


def _configs_in(source: Source) -> list[Source]:
    if "set" not in source.text and "header" not in source.text:
        return []
    if containerlab.recognises(source):  # It may have its nodes' commands in it.
        return []
    shown = as_shown(source)
    if prompts := prompts_in(shown.lines) if "$" in shown.text or "@" in shown.text else []:
        switches = told_in(shown.lines, prompts)
        is_typed = is_commands(shown)  # A log of other things may have a stray command in it.
        heading = [n for n in range(prompts[0]) if shown.lines[n].startswith("#")]
        kept = [each for each in switches if each.shown or (is_typed and _sets(each, shown))]
        return [_of_session(shown, each, heading if len(kept) == 1 else []) for each in kept]
    if not (is_commands(shown) or is_yaml(shown)):
        return []
    cut = sections(shown.lines) if may_have_sections(shown.text) else [range(len(shown.lines))]
    if len(cut) == 1 and is_of_several(shown.text):
        return []
    if len(cut) == 1 and shown is source and not GREETING.search(source.text[:4000]):
        return [source]
    texts = [_text(shown.lines, _without_banners(shown.lines, each, len(cut) > 1)) for each in cut]
    latest = {tuple(hostnames_in(text)): text for text in texts}
    return [Excerpt(source.path, text, b"", source.is_named) for text in latest.values()]


def _sets(told: Told, shown: Source) -> bool:
    return any(CHANGE.match(shown.lines[n]) for n in told.typed)


def _of_session(shown: Source, told: Told, heading: list[int]) -> Excerpt:
    lines = shown.lines
    own = _without_banners(lines, told.shown, True) if told.shown else told.typed
    typed = Source(shown.path, _text(lines, told.typed), b"") if told.shown and told.typed else None
    text = _text(lines, (*heading, *own))
    return Excerpt(shown.path, text, b"", shown.is_named, told.host, typed, told.is_cut_short)


def _without_banners(lines: Sequence[str], within: range, has_titles: bool) -> list[int]:
    """Around the config, what can be no setting is the next one's title, or a login's banner."""
    text = "\n".join(lines[within.start : within.stop])
    starts = (found.start() for form in (CHANGE, ITEM) if (found := form.search(text)))
    first = within.start + text.count("\n", 0, min(starts, default=0))
    has_banner = has_titles or GREETING.search(text)

    def is_banner(number: int) -> bool:
        line = lines[number]
        if number >= first:
            return bool(_FAREWELL.match(line))
        return bool(has_banner) and not line.startswith("#") and not configured_by(line.split())

    is_fenced = any(line.startswith("```") for line in lines[max(first - _NEAR, 0) : first])
    fences = (n for n in range(first, within.stop) if is_fenced and lines[n].rstrip() == "```")
    kept = [n for n in range(within.start, next(fences, within.stop)) if not is_banner(n)]
    while has_titles and kept and _is_title(lines[kept[-1]]) and within.stop < len(lines):
        kept.pop()
    return kept


def _is_title(line: str) -> bool:
    is_plain = re.fullmatch(r"(?:[=*-]{2,}.*|[\w.-]+:?|\^C|Welcome to .*)?\s*", line)
    return bool(is_plain or GREETING.match(line))


def _text(lines: Sequence[str], numbers: Iterable[int]) -> str:
    kept = {number: lines[number] for number in numbers}
    first, last = min(kept, default=0), max(kept, default=0)
    text = "\n" * first + "\n".join(kept.get(number, "") for number in range(first, last + 1))
    return text.replace(BROKEN_OFF, "") + "\n"
