"""What the names of OpenSM's files and of their folders say about them."""

import re
from enum import Enum, auto
from functools import lru_cache
from pathlib import Path

_SYSTEM_FOLDERS = {
    *("etc", "opensm", "rdma", "usr", "local", "opt", "ufm", "files", "conf"),
    *("ofed", "default", "sysconfig", "systemd", "system", "lib", "bin", "sbin"),
    *("share", "doc"),
}
_SAMPLE = re.compile(
    r"[._-](?:rpmnew|pacnew|(?:dpkg|ucf)-(?:dist|new)|dist|default)$"
    r"|(?:^|[._-])(?:sample|example|template)(?:$|[._-])"
)
_OLD_COPY = re.compile(
    r"~$|[._-](?:rpmsave|rpmorig|bak|bk|bkp|old|orig|original|save|prev|[0-9-]{6,})(?:$|[._-])"
    r"|\.conf[._-](?:backup|new)"
)
_ROLES = "master|primary|main|active|standby|secondary|slave|backup|passive|failover|spare"
_PORT = re.compile(r"(?:ib|mlx|hca|port|conf|0x)[a-z]?[0-9]\w*|p[0-9]|mthca[0-9]+")
_OTHER_SUBNET = re.compile(
    r"(?:fabric|subnet|net|rail|plane|cluster|site|dc|pod|lab|case|test|step|example|v|rev|try"
    r"|variant|option|config|scenario)?[0-9]*"
)


class Kinship(Enum):
    STANDBY = auto()  # The names of two hosts of one kind, or of a master and its standby.
    PORTS = auto()  # The names of two ports.
    APART = auto()  # The names of two subnets, or of two versions.
    UNKNOWN = auto()


def home_of(file: Path) -> Path:
    """The folder that a file was backed up to, above any copy of the host's own folders."""
    return _home_of(file.absolute())


@lru_cache(maxsize=4096)  # Each manager's path is held against every other's.
def _home_of(file: Path) -> Path:
    folders = file.parents
    return next((folder for folder in folders if folder.name not in _SYSTEM_FOLDERS), folders[-1])


def is_sample(file: Path) -> bool:
    return bool(_SAMPLE.search(file.name.lower())) or is_documentation(file)


def is_documentation(file: Path) -> bool:
    return "/share/doc/" in file.absolute().as_posix()


def is_old_copy(file: Path) -> bool:
    return bool(_OLD_COPY.search(file.name.lower()))


def is_ufms(file: Path) -> bool:
    folders = file.absolute().parent.parts
    return folders[-2:] == ("conf", "opensm") or file.name.endswith(".user_ext")


@lru_cache(maxsize=4096)
def names_a_port(file: Path) -> bool:
    return any(map(_PORT.fullmatch, _words(file.absolute())))


def kinship(a: Path, b: Path) -> Kinship:
    """By the words in which the paths of two files of one kind differ."""
    ours, theirs = _words(a.absolute()), _words(b.absolute())
    ours, theirs = [w for w in ours if w not in theirs], [w for w in theirs if w not in ours]
    words = [word for word in (*ours, *theirs) if word != "conf"]
    if any(map(_OTHER_SUBNET.fullmatch, words)):
        return Kinship.APART
    if any(map(_PORT.fullmatch, words)):
        return Kinship.PORTS
    if home_of(a) == home_of(b) and all(word.startswith("opensm") for word in words):
        return Kinship.UNKNOWN  # opensm1.conf may be for the first host, or the first subnet.
    if _differ_above_the_host(home_of(a).parts, home_of(b).parts):
        return Kinship.APART
    stems = [
        {re.sub(f"{_ROLES}|[0-9]+|^conf$", "", w) for w in own} - {""} for own in (ours, theirs)
    ]
    return Kinship.STANDBY if words and stems[0] == stems[1] else Kinship.UNKNOWN


def _differ_above_the_host(ours: tuple[str, ...], theirs: tuple[str, ...]) -> bool:
    """As `hall1/sm1` and `hall2/sm1` do. In `sm1/ib0`, the host is the upper folder."""
    is_subnet = _PORT.fullmatch(ours[-1]) or _OTHER_SUBNET.fullmatch(ours[-1])
    is_host = re.search(f"[0-9]|{_ROLES}", ours[-1]) and not is_subnet
    return bool(is_host) and len(ours) == len(theirs) and ours[:-1] != theirs[:-1]


@lru_cache(maxsize=4096)
def _words(file: Path) -> list[str]:
    """A number or a lone letter stays with the word before it: `sm-b` is `sm2`."""

    def numbered(letter: re.Match[str]) -> str:
        return str(ord(letter[1]) - ord("a") + 1)

    parts = (
        re.sub(r"[._-]([a-d])\b", numbered, p.lower()) for p in (*home_of(file).parts, file.name)
    )
    glued = (re.sub(r"[._-](?=[0-9](?!x))", "", part) for part in parts)
    return [word for part in glued for word in re.findall("[a-z0-9]+", part) if word != "opensm"]
