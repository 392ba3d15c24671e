"""The one place where input is read from disk."""

import codecs
from pathlib import Path

from fabricgen.findings import Mistake
from fabricgen.positions import Position

MAX_FILE_BYTES = 32 * 1024 * 1024


class FileSource:
    """Reads the files of the working tree."""

    def read_bytes(self, path: Path) -> bytes:
        with path.open("rb") as stream:
            return stream.read(MAX_FILE_BYTES + 1)

    def read_text(self, path: Path) -> str:
        """The file as text with LF line ends. Raises OSError if it cannot be opened."""
        data = self.read_bytes(path)
        if len(data) > MAX_FILE_BYTES:
            raise Mistake(
                "intent-syntax",
                f"the file is larger than {MAX_FILE_BYTES // 2**20} MiB",
                "check that this is the file you meant",
                Position(str(path)),
            )
        utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        try:
            text = data.decode("utf-16" if utf16 else "utf-8-sig")
        except UnicodeDecodeError as error:
            raise Mistake(
                "intent-syntax",
                "this line is not UTF-8 text",
                "save the file as UTF-8",
                Position(str(path), data.count(b"\n", 0, error.start) + 1),
            ) from None
        return text.replace("\r\n", "\n").replace("\r", "\n")
