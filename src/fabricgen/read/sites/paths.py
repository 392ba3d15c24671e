"""What the names of files and folders say about who belongs with whom."""

import os
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from fabricgen.values.names import natural_order

Era = tuple[str, ...]  # The marks of a version or a step in a folder's path.

_START, _END = r"(?<![a-z0-9])", r"(?![a-z0-9])"
DATE = re.compile(
    r"(?<!\d)(?:20\d\d[-_.]?(?:0[1-9]|1[0-2])[-_.]?[0-3]\d|[0-3]\d[-_.][0-3]\d[-_.]20\d\d"
    r"|20\d\d[-_.](?:0[1-9]|1[0-2])(?!\d))(?:[-_t .]?\d\d(?:[-_:.]?\d\d){1,2}z?)?(?!\d)"
)
_OLD = (
    r"old(?:er)?|bak|bkp|orig(?:inal)?|prev(?:ious)?|before|archived?|archives|attic|legacy"
    r"|deprecated|obsolete|retired|decommissioned|unused|copy|dpkg-old|rpmsave"
)
_STEP = r"step|lab|lesson|exercise|ex|practice|chapter|module|task|day|week|session|scenario"
# A terminal's logs are numbered as sessions, and are no steps.
_NUMBERED_STEP = re.compile(rf"{_START}(?!session)(?:{_STEP})[-_ ]?(\d{{1,6}})")
_FRAGMENT = re.compile(rf"{_START}(?:patch|unset){_END}")
# A word counts at the end of a name, so that new-york/ is a place.
_LAST = r"(?:[-_. (]*(?:\d+\)?|configs?|backups?|switches|hosts))?$"
_OUTDATED = re.compile(rf"{_START}(?:{_OLD}){_LAST}|~$")
_VERSION = re.compile(
    rf"{_OUTDATED.pattern}|{DATE.pattern}|{_START}(?:new|after|proposed|draft|candidate|patch|unset){_LAST}"
    rf"|{_START}(?:{_STEP}|version|rev|v)[-_ ]?\d+[a-z]?{_END}"
)
_NUMBER_IN_FRONT = re.compile(r"^\d{1,3}[a-z]?[-_. ]+(?=[a-z])")
_OF_A_COPY = re.compile(rf"{_START}(?:backup|saved?){_LAST}|(?<=[a-z])\.\d+$| \(\d+\)$")
_EXTENSION = re.compile(
    r"\.(?:ya?ml|nv|nvue|txt|cfg|conf|config|sh|json|log|dot|csv|env|out)(?!\w)"
)
_GENERIC = r"nv|nvue|cumulus|configs?|cfg|conf|startup|running|applied|show|commands|cmds|backup"
_OF_ANY_CONFIG = re.compile(rf"^(?:(?:{_GENERIC})[-_])+|(?:[-_](?:{_GENERIC}))+$")
_ALONE = re.compile(
    r"(?<![a-z])(?:lab|example|sample|demo|design|variant|option|solution|tutorial|test|fixture"
    r"|testdata|template|snippet|scratch|playground)s?(?![a-z])"
)
_ROLES = (
    r"lea(?:f|fs|ves)|(?:super[-_]?)?spines?|borders?(?:[-_]?lea(?:f|fs|ves))?|tors?|cores?"
    r"|exits?|edges?|access|aggregation"
)
_LAYER = re.compile(
    rf"(?:{_ROLES})(?:[-_](?:switch(?:es)?|configs?))?"
    r"|switch(?:es)?|hosts?|servers?|nodes?|host-groups"
)
_COUNTED = re.compile(r"(?:config|conf|cfg|startup|file|part|case|output|log)?[-_ ]?\d+")
_DEVICE = re.compile(rf"\d|(?<![a-z])(?:{_ROLES}|sw|switch|router)(?![a-z])")
_SWITCH = re.compile(rf"(?<![a-z])(?:{_ROLES}|sw|switch)[-_]?\d+[a-z]?$")


def absolute(path: Path) -> Path:
    """With no `..`, and with its links as they are, since a link's place is what counts."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def common_folder(folders: Iterable[Path]) -> Path:
    distinct = set(folders)
    if len({folder.is_absolute() for folder in distinct}) > 1:
        distinct = set(map(absolute, distinct))
    return Path(os.path.commonpath(distinct))


@lru_cache(maxsize=4096)
def is_layer(folder: str) -> bool:
    """Whether a folder holds one kind of a network's devices, as leaves/ and hosts/ do."""
    name = _NUMBER_IN_FRONT.sub("", folder.lower())
    is_step = name != folder.lower() and not name.endswith(("leaves", "leafs", "spines"))
    return bool(_LAYER.fullmatch(name)) and not is_step


@lru_cache(maxsize=4096)
def is_version(folder: str) -> bool:
    """Whether a folder is named as a version or a step: old/, 2025-03-01/, step2/ or 03-evpn/."""
    name = folder.lower()
    return bool(_VERSION.search(name) or (_NUMBER_IN_FRONT.match(name) and not is_layer(name)))


def stands_alone(folder: str) -> bool:
    """Whether a folder's name says that it is no part of a network outside it."""
    return bool(_ALONE.search(folder.lower()))


def era_of(folder: Path) -> Era:
    """The backups of one day are of one era, at whatever time each was taken."""
    names = (name.lower() for name in folder.parts if is_version(name))
    return tuple(DATE.sub(lambda date: re.sub(r"\D", "", date[0])[:8], name) for name in names)


def is_dated(era: Era) -> bool:
    """Whether it tells only when some files were saved."""
    return bool(era) and all(DATE.search(name) and not is_outdated(name) for name in era)


def home_above(folder: Path) -> Path:
    """The folder without the layers that it ends in: dc/leaves/old gives dc/old."""
    versions: list[str] = []
    while is_layer(folder.name) or is_version(folder.name):
        versions[:0] = [folder.name] * is_version(folder.name)
        folder = folder.parent
    return folder.joinpath(*versions)


def is_copy(name: str) -> bool:
    """Whether a file is named as one of several versions."""
    stem = _EXTENSION.sub("", name.lower())
    return bool(_VERSION.search(stem) or _OF_A_COPY.search(stem) or re.search(r"[a-z]\.\d$", name))


def is_outdated(name: str) -> bool:
    stem = _EXTENSION.sub("", name.lower())
    return bool(_OUTDATED.search(stem) or _OF_A_COPY.search(stem))


def unmarked(name: str) -> str:
    """What leaf01-old.yaml, leaf01.yaml.bak and leaf01_2025-03-01.txt have in common."""
    stem = _EXTENSION.sub("", name.lower())
    for _ in range(3):  # As in leaf01-before-step2.
        stem = _OF_A_COPY.sub("", _VERSION.sub("", stem)).strip("-_. ")
    return stem


def bare_name(name: str) -> str:
    """What leaf01-startup, leaf01_config and nv-config-show-leaf01 have in common."""
    return _OF_ANY_CONFIG.sub("", name.lower()) or name.lower()


def step_in(name: str) -> int:
    """The step of a course that a name gives, or -1."""
    found = _NUMBERED_STEP.search(name)
    return int(found[1]) if found else -1


def age(names: Iterable[str]) -> tuple[bool, bool, list[tuple[str | int, ...]]]:
    """The greatest is the present version: the one with no mark, or else the last."""
    marked = [name for name in names if is_copy(name)]
    is_lesser = any(is_outdated(name) or _FRAGMENT.search(name) for name in marked)
    return not marked, not is_lesser, list(map(natural_order, marked))


def is_device_name(name: str) -> bool:
    """Whether a file's name could be a switch's, unlike `startup`, `bgp` or `example2`."""
    bare = unmarked(name)
    return bool(_DEVICE.search(bare)) and not (_ALONE.search(bare) or _COUNTED.fullmatch(bare))


def is_switch_name(name: str) -> bool:
    """Whether a name can hardly be anything but one switch's, as `leaf01` and `dc1-sw-2`."""
    return bool(_SWITCH.search(name.lower())) and not _NUMBER_IN_FRONT.match(name.lower())


def is_topic(name: str) -> bool:
    """Whether a file is named for what it sets or when, as `bgp` and `02-qos`, and no device."""
    return not is_device_name(_NUMBER_IN_FRONT.sub("", name.lower()))


def has_role(name: str) -> bool:
    return bool(_DEVICE.search(re.sub(r"\d", " ", name.lower())))


def is_marked_name(text: str, name: str) -> bool:
    """Whether it is a switch's name and nothing else but a date, a mark or a number in front."""
    return unmarked(_NUMBER_IN_FRONT.sub("", text)) == name


def starred(text: str, name: str) -> str:
    """With `*` for the name, which may be written leaf-1 as well as leaf1."""
    return re.sub("[-_]?".join(map(re.escape, re.split(r"(?<=[a-z])(?=\d)", name))), "*", text)


def mentions(text: str, name: str) -> bool:
    return name in text and bool(re.search(rf"{_START}{re.escape(name)}{_END}", text))


def is_sibling(text: str, name: str) -> bool:
    """Whether two names differ only in their numbers, as leaf01 and leaf02 do."""
    return text != name and re.sub(r"\d+", "0", text) == re.sub(r"\d+", "0", name)
