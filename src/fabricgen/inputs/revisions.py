"""Reads the files of a git revision, so that an intent finds its own includes, GUIDs and lock."""

import errno
import os
import posixpath
import subprocess
from pathlib import Path

from fabricgen.inputs.files import MAX_FILE_BYTES, FileSource, TooLarge, matches_glob, split_glob

_SYMLINK = "120000"
_MOST_LINKS = 40


def split_revision(text: str) -> tuple[FileSource, Path]:
    """`main:intent/hall.yaml`, unless a file of that very name exists. Raises OSError."""
    revision, colon, path = text.partition(":")
    if not colon or not revision or os.path.lexists(text):
        Path(text).stat()
        return FileSource(), Path(text)
    files = Revision(revision)
    return files, files.find(path)


def _git(*arguments: str, about: str) -> bytes:
    try:
        done = subprocess.run(["git", *arguments], capture_output=True, check=False)
    except FileNotFoundError:
        raise OSError(errno.ENOENT, "reading a revision needs git", about) from None
    if done.returncode:
        problem = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
        raise OSError(errno.ENOENT, problem.partition("\n")[0] or "git has no such revision", about)
    return done.stdout


class Revision(FileSource):
    """Paths are from the top of the repository."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._name = name
        tree = _git(
            "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{tree}}", about=name
        )
        listing = _git("ls-tree", "-r", "-z", "--full-tree", tree.decode().strip(), about=name)
        self._blobs: dict[str, tuple[str, str]] = {}
        for entry in filter(None, os.fsdecode(listing).split("\0")):
            facts, _, path = entry.partition("\t")
            mode, kind, blob = facts.split()
            if kind == "blob":
                self._blobs[path] = mode, blob
        self._folders = {str(folder) for path in self._blobs for folder in Path(path).parents}

    def find(self, written: str) -> Path:
        """A path with `./` starts here. Any other is tried from the top, as in git, then here."""
        here = os.fsdecode(_git("rev-parse", "--show-prefix", about=self._name)).rstrip("\n")
        is_relative = written.startswith(("./", "../")) or written in (".", "..")
        for start in (here,) if is_relative else ("", here):
            path = Path(posixpath.normpath(start + written or "."))
            if self.is_regular(path) or self.is_folder(path):
                return path
        raise self._missing(written)

    def _missing(self, path: Path | str) -> OSError:
        return OSError(errno.ENOENT, "No such file in that revision", f"{self._name}:{path}")

    def identity(self, path: Path) -> str:
        resolved, left, links = "", list(path.parts), 0
        while left:
            resolved = posixpath.normpath(posixpath.join(resolved, left.pop(0)))
            mode, blob = self._blobs.get(resolved, ("", ""))
            if mode == _SYMLINK and (links := links + 1) < _MOST_LINKS:
                left[:0] = Path(os.fsdecode(self._contents(blob))).parts
                resolved = posixpath.dirname(resolved)
        return resolved or "."

    def is_folder(self, path: Path) -> bool:
        return self.identity(path) in self._folders

    def is_regular(self, path: Path) -> bool:
        return self.identity(path) in self._blobs

    def glob(self, folder: Path, pattern: str, hidden: bool = False) -> list[Path]:
        base, parts = split_glob(folder, pattern)
        if not parts:
            return [base] * self.is_regular(base)
        start = f"{self.identity(base)}/".removeprefix("./")
        below = (path.removeprefix(start) for path in self._blobs if path.startswith(start))
        found = (path for path in below if matches_glob(tuple(path.split("/")), parts, hidden))
        return sorted((base / path for path in found), key=lambda path: path.parts)

    def walk(self, folder: Path) -> tuple[list[Path], dict[Path, str]]:
        return self.glob(folder, "**/*"), {}

    def admit(self, path: Path) -> None:
        """Nothing is refused, since a revision holds only the project's files."""

    def fetch(self, path: Path) -> bytes:
        if not (entry := self._blobs.get(self.identity(path))):
            raise self._missing(path)
        if len(data := self._contents(entry[1])) > MAX_FILE_BYTES:
            raise TooLarge(path, data)
        return data

    def _contents(self, blob: str) -> bytes:
        return _git("cat-file", "blob", blob, about=self._name)
