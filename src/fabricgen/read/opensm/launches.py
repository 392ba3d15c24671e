"""Reads how OpenSM is started: in a unit or a script, or by a distribution's file of variables."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from fabricgen.opensm.options import MAY_GIVE_KEY, Given
from fabricgen.opensm.raw_file import RawFile, RawWord, starred
from fabricgen.read.opensm.paths import home_of
from fabricgen.read.source import Source

# Each option of opensm.conf, with the flags that stand for it.
_FLAGS = {
    "(config)": "F config",
    "guid": "g guid",
    "sm_priority": "p priority",
    "subnet_prefix": "subnet_prefix",
    "routing_engine": "R routing_engine",
    "root_guid_file": "a root_guid_file",
    "cn_guid_file": "u cn_guid_file",
    "partition_config_file": "P Pconfig",
    "qos_policy_file": "Y qos_policy_file",
    "lmc": "l lmc",
    "qos": "Q qos",
    "allow_both_pkeys": "W allow_both_pkeys",
}
_OPTIONS = {flag: option for option, flags in _FLAGS.items() for flag in flags.split()}
_SWITCHES = ("qos", "allow_both_pkeys")
_COMMAND = re.compile(
    rb"(?m)^(?:[^#\n]{0,200}?(?:[=;&(]|bin/|\b(?:exec|sudo(?: -[a-zA-Z])*|nohup|do|then) ))?"
    rb"[ \t]*+opensm((?:[ \t]|\\\n)++-(?:\\\n|[^\n#;&|>])*+)"
)
_VARIABLE = re.compile(rb"""(?m)^(?:export )?([A-Z_]+)=["']?([^"'#\n]*)""")
_KEY_FLAG = re.compile(r"--?smkey|-k(?:\d\w*)?")
_OF_VARIABLES = ("opensm", "opensmd", "opensm.sysconfig")


class Launch(NamedTuple):
    source: Source
    given: Given
    home: Path  # Of its file.

    @property
    def config(self) -> str:
        """The name of the file of options. Empty if only the running script knows it."""
        word = self.given.get("(config)")
        return (
            PurePosixPath(word.text).name
            if word
            else ""
            if "(config)" in self.given
            else "opensm.conf"
        )


def launches_in(source: Source) -> list[Launch]:
    if source.path.name in _OF_VARIABLES and not source.text.startswith("#!"):
        found = [given] if (given := _from_variables(_raw_file(source))) else []
    elif "opensm" in source.text and _has_commands(source):
        raw = _raw_file(source)
        found = [_from_flags(raw.word(*each.span(1))) for each in _COMMAND.finditer(raw.data)]
    else:
        found = []
    return [Launch(source, given, home_of(source.path)) for given in found if given]


def _has_commands(source: Source) -> bool:
    return source.text.startswith("#!") or source.path.suffix == ".sh" or "[Service]" in source.text


def launches_of(file: Path, launches: Sequence[Launch]) -> list[Launch]:
    """Those beside a file of options that start it, or else those in the folder above."""
    own = [each for each in launches if each.config in ("", file.name)]
    home = home_of(file)
    home = home if home in {each.home for each in own} else home.parent
    return [each for each in own if each.home == home]


def given_by(launches: Sequence[Launch]) -> Given:
    """An option that they give in several ways has no value that is known."""
    given: Given = {}
    for key, word in (pair for each in launches for pair in each.given.items()):
        first = given.setdefault(key, word)
        given[key] = first if first and word and first.text == word.text else None
    return given


def _raw_file(source: Source) -> RawFile:
    """A script may hold any secret, so only flags and the values that are read are shown."""
    known = "|".join(flag for flag, option in _OPTIONS.items() if option not in _SWITCHES)
    shown = rf"(?<![\w-])--?(?:{known})[ =]\S+|(?:GUIDS|PORTS|PRIORITY)=\S+|\bopensm\b|-Q\b|--qos\b"
    mask = partial(re.sub, rf"({shown})|\S", lambda found: found[1] or starred(found[0]))
    return RawFile(str(source.path), source.data, mask)


def _from_variables(raw: RawFile) -> Given:
    given: Given = {}
    for found in _VARIABLE.finditer(raw.data):
        name, value = found[1].decode(), raw.word(*found.span(2))
        words = value.parts(rb"\S+")
        if name in ("GUIDS", "PORTS") and words and value.text != "NONE":
            # It then starts once for each port. Red Hat's script also numbers the prefixes.
            given["guid"] = _value("guid", words[0]) if len(words) == 1 else None
            given |= {"subnet_prefix": None} if name == "GUIDS" else {}
        elif name == "PRIORITY" and words:
            given["sm_priority"] = _value("sm_priority", words[0])
        elif value.text.startswith("-"):
            given |= _from_flags(value)
    return given


def _from_flags(text: RawWord) -> Given:
    return dict(_flags(text.parts(rb"""[^\s=\\"']+""")))


def _flags(words: list[RawWord]) -> Iterator[tuple[str, RawWord | None]]:
    for before, word, following in zip((None, *words), words, (*words[1:], None), strict=False):
        takes_value = before and _OPTIONS.get(before.text.lstrip("-")) not in (None, *_SWITCHES)
        # The key is a secret, so it is not read. A variable may hold any flag.
        if _KEY_FLAG.fullmatch(word.text) or (word.text.startswith("$") and not takes_value):
            yield MAY_GIVE_KEY, None
        if word.text.startswith("-") and (option := _OPTIONS.get(word.text.lstrip("-"))):
            yield option, word if option in _SWITCHES else following and _value(option, following)


def _value(option: str, word: RawWord) -> RawWord | None:
    """None for a variable, and for a number that OpenSM reads in another base than in its file."""
    pattern = r"0x[0-9a-fA-F]+" if option in ("guid", "subnet_prefix") else r"[\w./,-]+"
    return word if re.fullmatch(pattern, word.text) else None
