"""The one place where input is read from disk."""

import errno
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Self

import webencodings

from fabricgen.findings import Mistake
from fabricgen.findings.positions import Position
from fabricgen.inputs.project import project_of, refuse_links_out, refuse_outside

MAX_FILE_BYTES = 128 * 2**20
MAX_TYPED_BYTES = 32 * 2**20  # For what people write: intents, policies and templates.

_OPENING_BYTES = 2**18
_HISTORIES = (".git", ".hg", ".svn")  # Nobody expects these to be read.
_VARIABLE_FILES = (".nccl.conf", ".bashrc", ".bash_profile", ".profile", ".env", ".deepspeed_env")
_PACKAGES = ("node_modules", "site-packages", "__pycache__")
WILDCARD = re.compile(r"[*?[]")


class TooLarge(OSError):
    def __init__(self, path: Path, data: bytes) -> None:
        problem = f"the file is larger than {MAX_FILE_BYTES // 2**20} MiB, so none of it was read"
        super().__init__(errno.EFBIG, problem, str(path))
        self.opening = data[:_OPENING_BYTES]  # Enough to tell what kind of file it is.


class FileSource:
    """Reads the files of the working tree."""

    def __init__(self) -> None:
        self._piped: dict[Path, bytes] = {}  # A pipe can be read only once.
        self._named: Path | None = None
        self._project: Path | None = None

    def around(self, named: Path) -> Self:
        """A source for a path on the command line, which reads only within that path's project."""
        source = copy(self)
        source._named = named
        source._project = project_of(named if named.is_dir() else named.parent)
        return source

    def admit(self, path: Path) -> None:
        """Raise OutsideProject if the path is not to be read."""
        if not _is_path(path):
            problem = f"no file can have this name in the {sys.getfilesystemencoding()} encoding"
            raise FileNotFoundError(errno.ENOENT, problem, str(path))
        if self._project and path != self._named:
            refuse_outside(path, self._project)
        else:
            refuse_links_out(path)

    def is_folder(self, path: Path) -> bool:
        return path.is_dir()

    def is_regular(self, path: Path) -> bool:
        return path.is_file()

    def glob(self, folder: Path, pattern: str, hidden: bool = False) -> list[Path]:
        """The files that match, sorted. `**` spans folders; `hidden` lets `*` match `.name`.

        A link out of the project is not followed, but given as a file that cannot be read.
        """
        base, parts = split_glob(folder, pattern)
        self.admit(base)
        if not parts:
            return [base] if os.path.lexists(base) and not base.is_dir() else []
        depth = None if "**" in parts else len(parts)
        shows_hidden = hidden or any(part.startswith(".") for part in parts)
        found = self._below(base, depth, lambda entry: shows_hidden or entry.name[0] != ".")
        matches = (names for names in sorted(found) if matches_glob(names, parts, hidden))
        return [base.joinpath(*names) for names in matches]

    def walk(self, folder: Path) -> tuple[list[Path], dict[Path, str]]:
        """The files below a folder, sorted, and what was not entered, each with the reason."""
        passed_over: dict[Path, str] = {}

        def is_wanted(entry: os.DirEntry[str]) -> bool:
            if (reason := _reason_to_pass(entry)) and entry.name not in _HISTORIES:
                passed_over[Path(entry)] = reason
            return not reason

        found = sorted(self._below(folder, None, is_wanted))
        return [folder.joinpath(*names) for names in found], passed_over

    def _below(
        self, base: Path, depth: int | None, is_wanted: Callable[[os.DirEntry[str]], bool]
    ) -> Iterator[tuple[str, ...]]:
        followed: set[str] = set()
        waiting: list[tuple[str, ...]] = [()]
        while waiting:
            above = waiting.pop()
            with suppress(OSError), os.scandir(base.joinpath(*above)) as entries:
                for entry in sorted(entries, key=lambda entry: entry.name):
                    names = (*above, entry.name)
                    if not is_wanted(entry):
                        continue
                    if not self._can_enter(entry):
                        yield names
                    elif len(names) != depth and self._is_new(entry, followed):
                        waiting.append(names)

    def _can_enter(self, entry: os.DirEntry[str]) -> bool:
        with suppress(OSError):
            if entry.is_symlink():
                self.admit(Path(entry))
            return entry.is_dir()
        return False

    def _is_new(self, folder: os.DirEntry[str], followed: set[str]) -> bool:
        """Each link is followed once, and none to a parent, since a loop would never end."""
        if not folder.is_symlink():
            return True
        link = Path(self.identity(Path(folder).parent), folder.name)
        is_new = str(link) not in followed and not link.is_relative_to(self.identity(link))
        followed.add(str(link))
        return is_new

    def identity(self, path: Path) -> str:
        """The real path, which is the same for all the paths that lead to one file."""
        return os.path.realpath(path) if _is_path(path) else str(path)

    def read_bytes(self, path: Path) -> bytes:
        """All of the file. Raises OSError, which may be TooLarge or OutsideProject."""
        self.admit(path)
        return self.fetch(path)

    def fetch(self, path: Path) -> bytes:
        if (data := self._piped.get(path)) is None:
            with path.open("rb") as stream:
                size = os.fstat(stream.fileno()).st_size
                if size > MAX_FILE_BYTES:
                    raise TooLarge(path, stream.read(_OPENING_BYTES))
                if self.is_regular(path):
                    return stream.read()
                data = self._piped[path] = stream.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise TooLarge(path, data)
        return data

    def read_text(self, path: Path, errors: str = "strict", most: int = MAX_TYPED_BYTES) -> str:
        """The file as text with LF line ends. Raises OSError if it cannot be opened."""
        data = None
        with suppress(TooLarge):
            data = self.read_bytes(path)
        if data is None or len(data) > most:
            raise Mistake(
                "intent-syntax",
                f"the file is larger than {most // 2**20} MiB",
                "check that this is the file you meant",
                Position(str(path)),
            )
        try:
            text = decode(data, errors)
        except UnicodeDecodeError as error:
            raise Mistake(
                "intent-syntax",
                "this line is not UTF-8 text",
                "save the file as UTF-8",
                Position(str(path), error.object.count(b"\n", 0, error.start) + 1),
            ) from None
        if "\0" in text[:4]:
            message = "this file is not UTF-8 text, nor UTF-16 with a byte order mark"
            raise Mistake("intent-syntax", message, "save it as UTF-8", Position(str(path)))
        return text


def _reason_to_pass(entry: os.DirEntry[str]) -> str:
    if entry.name.startswith(".") and not (entry.name in _VARIABLE_FILES and entry.is_file()):
        return "hidden, and so read only if you name it"
    if not entry.is_dir(follow_symlinks=False):
        return ""
    if entry.name in _PACKAGES or os.path.lexists(Path(entry, "pyvenv.cfg")):
        return "installed or compiled code"
    return "" if os.access(entry, os.R_OK | os.X_OK) else "no permission to read it"


def _is_path(path: Path) -> bool:
    """A file can name a path with a NUL in it, or with a letter that the locale lacks."""
    try:
        return b"\0" not in os.fsencode(path)
    except UnicodeEncodeError:
        return False


def split_glob(folder: Path, pattern: str) -> tuple[Path, tuple[str, ...]]:
    """The path up to the first wildcard, and the parts from there on."""
    parts = Path(pattern).parts
    fixed = next((n for n, part in enumerate(parts) if WILDCARD.search(part)), len(parts))
    return folder.joinpath(*parts[:fixed]), parts[fixed:]


def matches_glob(names: tuple[str, ...], pattern: tuple[str, ...], hidden: bool) -> bool:
    """Whether the parts of a file's path match those of a glob."""
    ends = {0}  # How many of the names the pattern so far can have taken.
    for part in (*pattern, "*") if pattern[-1] == "**" else pattern:
        may_hide = hidden or part.startswith(".")
        takes = [
            (may_hide or not name.startswith(".")) and fnmatchcase(name, part) for name in names
        ]
        if part != "**":
            ends = {end + 1 for end in ends if end < len(names) and takes[end]}
        else:
            for end, is_taken in enumerate(takes):
                if is_taken and end in ends:
                    ends.add(end + 1)
    return len(names) in ends


def decode(data: bytes, errors: str = "replace") -> str:
    """Text with LF line ends, from UTF-8 or from what a byte order mark names."""
    text: str = webencodings.decode(data, "utf-8", errors)[0]
    return text.replace("\r\n", "\n").replace("\r", "\n")
