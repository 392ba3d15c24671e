"""The one place where input is read from disk."""

import codecs
import glob
import os
from pathlib import Path

from fabricgen.findings import Mistake
from fabricgen.positions import Position

MAX_FILE_BYTES = 32 * 1024 * 1024


class FileSource:
    """Reads the files of the working tree."""

    def __init__(self) -> None:
        self._piped: dict[Path, bytes] = {}  # A pipe can be read only once.

    def is_folder(self, path: Path) -> bool:
        return path.is_dir()

    def is_regular(self, path: Path) -> bool:
        return path.is_file()

    def glob(self, folder: Path, pattern: str, hidden: bool = False) -> list[Path]:
        """The files that match, sorted. `**` spans folders; `hidden` lets `*` match `.name`."""
        # Unlike Path.glob, this takes absolute patterns and passes over editors' hidden files.
        names = glob.glob(pattern, root_dir=folder, recursive=True, include_hidden=hidden)  # noqa: PTH207
        paths = {folder / name for name in names}
        return sorted((path for path in paths if not path.is_dir()), key=lambda path: path.parts)

    def identity(self, path: Path) -> str:
        """What all the paths that lead to one file have in common."""
        return os.path.realpath(path)

    def read_bytes(self, path: Path) -> bytes:
        if path in self._piped:
            return self._piped[path]
        with path.open("rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
        if not self.is_regular(path):
            self._piped[path] = data
        return data

    def read_text(self, path: Path, errors: str = "strict") -> str:
        """The file as text with LF line ends. Raises OSError if it cannot be opened."""
        data = self.read_bytes(path)
        if len(data) > MAX_FILE_BYTES:
            raise Mistake(
                "intent-syntax",
                f"the file is larger than {MAX_FILE_BYTES // 2**20} MiB",
                "check that this is the file you meant",
                Position(str(path)),
            )
        try:
            return decode(data, errors)
        except UnicodeDecodeError as error:
            raise Mistake(
                "intent-syntax",
                "this line is not UTF-8 text",
                "save the file as UTF-8",
                Position(str(path), data.count(b"\n", 0, error.start) + 1),
            ) from None


def decode(data: bytes, errors: str = "strict") -> str:
    """Text with LF line ends, from UTF-8 or from UTF-16 with a BOM."""
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if utf16 else "utf-8-sig", errors)
    return text.replace("\r\n", "\n").replace("\r", "\n")
