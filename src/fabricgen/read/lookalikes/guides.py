"""Text that is written for people, with commands or settings among its sentences."""

import re
from itertools import pairwise

from fabricgen.read.lookalikes.sample import GUIDE, Sample
from fabricgen.read.nvue.shell import PROMPT
from fabricgen.read.sites.paths import is_switch_name

_COMMANDS_TO_A_STEP = 12  # With more, it is a config that has a few remarks in it.

_MARKUP = re.compile(
    r"^ {0,3}(?:```|~~~[a-z]*$)|^\.\. (?:code|code-block|sourcecode|note|image)::"
    r"|^\[source[],]|^!\[.*\]\(|^ *<pre\b",
    re.MULTILINE,
)
_STEP = re.compile(r"\s*(?:\d+[.)]|(?i:step) \d+\W?|[*-](?= [A-Z]))\s+")
_WORD = re.compile(r"[(\"'`*]*[^\W\d_]+(?:['’-][^\W\d_]+)*[)\"'`*]*[,.:;!?]?")  # noqa: RUF001
_IDEOGRAPHS = re.compile("[\u3040-\u9fff\uac00-\ud7af]{4}")
_PRINTED = re.compile(r"(?i)(?:error|warning|invalid|last login|welcome|usage|the '\*')\b")
_HOSTNAME = re.compile(r"""\bnv set system hostname ["']?([\w-]+)""")
_QUIET = re.compile(r"\bnv (?:(?:un)?set|config apply)\b")
_COMMAND = re.compile(
    r"\s*(?:\$ |sudo |nv |net |export |echo |ip |sysctl |mlnx_qos |ml?[xs]\w+ |cma_roce|ethtool "
    r"|mpirun |srun |[A-Z_]+=|- (?:set|header):|network:|\[\w+\]$|\w+ ?= ?0x|qos[-_]|graph )"
)


def kind_of(sample: Sample) -> str | None:
    if sample.is_shell or sample.is_plain_nvue:
        return None
    lines = sample.lines
    prose = {line for line in set(lines) if _is_sentence(line)}
    sentences = sum(line in prose for line in lines)
    marks = len(_MARKUP.findall(sample.text))
    # One bare fence is what is left of pasting a config from a chat.
    if marks > 2 or (marks and (sentences or re.search("^#+ ", sample.opening, re.MULTILINE))):
        return GUIDE
    if not sentences or sample.source.path.suffix == ".nv" or _has_remarks(sample, prose):
        return None
    steps = _steps(lines, prose)
    commands = sum(bool(_COMMAND.match(line) or PROMPT.match(line)) for line in lines)
    if steps >= 2 and _COMMANDS_TO_A_STEP * steps >= commands:
        return GUIDE
    is_mostly_prose = sentences >= 3 and 3 * sentences >= len(lines)
    is_login = "Last login" in sample.text or "Welcome to" in sample.text
    return GUIDE if steps and is_mostly_prose and not is_login else None


def _has_remarks(sample: Sample, prose: set[str]) -> bool:
    """Whether it is one switch's commands, with a few sentences that lack their `#`."""
    rest = [line for line in sample.lines if line not in prose]
    if len(rest) <= len(prose) or not all(line.startswith(("nv ", "sudo nv ")) for line in rest):
        return False
    names = set(_HOSTNAME.findall(sample.text.lower()))
    stem = sample.source.path.name.lower().partition(".")[0]
    if len(names) > 1 or any(_STEP.match(line) for line in prose):
        return False
    is_brief = len(prose) <= 2 and not any(line.endswith(":") for line in prose)
    return stem in names or is_switch_name(stem) or (bool(names) and is_brief)


def _is_sentence(line: str) -> bool:
    if _COMMAND.match(line) or PROMPT.match(line):
        return False
    text = _STEP.sub("", line, count=1).strip() if _STEP.match(line) else line.strip()
    if not text or text[0] in ";/" or _PRINTED.match(text) or re.search(r"\t|   |=", text):
        return False
    if _IDEOGRAPHS.search(text):
        return True
    words = text.split()
    has_shape = len(words) >= 6 or (len(words) >= 3 and text[-1] in ".:!?")
    return has_shape and text[0].isupper() and 3 * sum(map(_is_word, words)) >= 2 * len(words)


def _is_word(word: str) -> bool:
    return bool(_WORD.fullmatch(word))


def _steps(lines: list[str], prose: set[str]) -> int:
    """The sentences that lead up to a command, and are not what the last command printed."""
    count, may_be_output = 0, False
    for line, after in pairwise(lines):
        if PROMPT.match(line):
            may_be_output = not _QUIET.search(line)
        elif line in prose and PROMPT.match(after):
            is_marked = after[0] in " \t" or line.endswith(":") or bool(_STEP.match(line))
            count += is_marked or not may_be_output
        elif line in prose:
            count += bool(_COMMAND.match(after))
    return count
