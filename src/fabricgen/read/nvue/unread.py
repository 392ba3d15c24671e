"""The lines of an NVUE file that were not read, and what is known of each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from fabricgen.findings import Report
from fabricgen.findings.masking import leads_to_secret
from fabricgen.findings.positions import Position
from fabricgen.nvue.ranges import takes_ranges
from fabricgen.nvue.schema import schema_of
from fabricgen.nvue.tree import Path
from fabricgen.site.model import ANY_KEY, UnreadLine
from fabricgen.values.releases import MINORS

_NAME = re.compile(r"(?!\d.*\.[xX]+\b)[\w.:/-]+")  # Not `10.0.x.x`.
_RANGE = re.compile(r"\d-\d")
_LEAD_IN = re.compile(r"(?:(?:sudo|do|then|else|time|[{(]) )*+")
_CONFIGURES = re.compile(
    r"nv (?!show|action|config (?!patch|replace)|list-commands|help|-)"
    r"|net (?:add|del) |vtysh(?!(?: -c ['\"]?sh(?:(?! -).)*)+$)|if(?:up|down|reload)\b"
    r"|(?:ip|bridge) .*\b(?:add|del|delete|set|replace|change|flush)\b"
    r"|(?:cat|tee|sed|cp|mv|rm) .*/etc/"
    # FRR's and ifupdown2's own lines.
    r"|(?:no )?(?:router (?:bgp|ospf)|neighbor \S+ \S|ip(?:v6)? (?:route|prefix-list) \S+ \S"
    r"|route-map \S+ (?:permit|deny)|interface \S*\d$|iface \S)"
    # What runs other commands, or decides whether those that were read are run.
    r"|(?:source|\.|bash|sh|eval|xargs|if|elif|while|until|case) |\.{0,2}/\S|[$`]\S"
)


@dataclass(slots=True)
class UnreadLog:
    """Reports what a reader leaves out, and keeps the lines that may be configuration."""

    report: Report = field(default_factory=Report)
    lines: list[UnreadLine] = field(default_factory=list)

    def keep(self, words: Sequence[str], position: Position) -> None:
        self.lines.append(UnreadLine(_certain_keys(words), position))

    def warn(
        self, problem: str, hint: str, position: Position, words: Sequence[str] | None = ()
    ) -> None:
        """`words` is None for a line that cannot be configuration."""
        message = f"{problem[0].upper()}{problem[1:]}. It was not checked."
        self.report.warning("nvue-syntax", message, hint, position)
        if words is not None:
            self.lines.append(_line(words, position))

    def refuse(
        self, message: str, hint: str, position: Position, words: Sequence[str] = ()
    ) -> None:
        self.report.error("nvue-syntax", message, hint, position)
        self.lines.append(_line(words, position))


def configured_by(words: Sequence[str]) -> Sequence[str] | None:
    """What a line that is no plain `nv set` may set. None for prose, output and the like."""
    for index, word in enumerate(words):
        if word in ("set", "unset") and _certain_keys(words[index + 1 : index + 2]):
            return words[index + 1 :]
    line = " ".join(words)
    return () if _CONFIGURES.match(_LEAD_IN.sub("", line, count=1)) else None


def _line(words: Sequence[str], position: Position) -> UnreadLine:
    return UnreadLine(_certain_keys(words), position, _outline(words))


def _outline(words: Sequence[str]) -> Path:
    """The keys, also past a range or a variable that stands where a table takes a name."""
    plain, written = list(words), {}
    while (known := len(path := _certain_keys(plain))) < len(words) and known not in written:
        tables = (schema_of(minor).at(path) for minor in MINORS)
        if (path and leads_to_secret(path[-1])) or not any(t and t.entries for t in tables):
            break
        is_range = takes_ranges(path) and _NAME.fullmatch(words[known].replace(",", ""))
        plain[known], written[known] = "1", words[known] if is_range else ANY_KEY
    outline = [written.get(index, key) for index, key in enumerate(path)]
    return tuple(outline[:-1] if outline[-1:] == [ANY_KEY] else outline)


def _certain_keys(words: Sequence[str]) -> Path:
    """The first words, while each is one key of some release. So none is a value or a secret."""
    nodes = [schema_of(minor) for minor in MINORS] if words else []
    path: Path = ()
    for word in words:
        nodes = [child for node in nodes if not node.open and (child := node.child(word))]
        is_range = takes_ranges(path) and _RANGE.search(word)
        if not nodes or is_range or not _NAME.fullmatch(word):
            break
        path = (*path, word)
        if leads_to_secret(word) or word == "snmp-server":
            break
    return path
