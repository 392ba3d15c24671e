"""The one place where output is written. It touches only the files that the manifest lists."""

import json
import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from fabricgen.progress import tracked
from fabricgen.render.output import PLAIN, Output

MANIFEST = "manifest.json"
_FORMAT = 1


class OutputError(Exception):
    """The output folder is in a state that render must not write over."""


@dataclass(slots=True)
class Changes:
    """Paths below the output folder."""

    written: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    unchanged: int = 0


def replace_file(path: Path, data: bytes, mode: int = PLAIN) -> None:
    """Write by renaming, so that a reader never sees half a file."""
    temporary = path.with_name(f".fabricgen-{os.getpid()}.tmp")
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            stream.write(data)
        temporary.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        temporary.unlink(missing_ok=True)


def rewrite_file(path: Path, data: bytes) -> None:
    """Replace a user's own file, and keep its mode, its owner and any link that leads to it."""
    path = path.resolve()
    status = path.stat()
    replace_file(path, data, stat.S_IMODE(status.st_mode))
    with suppress(PermissionError):  # Only root can give a file away.
        os.chown(path, status.st_uid, status.st_gid)
    path.chmod(stat.S_IMODE(status.st_mode))  # The umask has cleared some of it.


class Folder:
    """An output folder, and the files that are to be in it."""

    def __init__(self, root: Path, outputs: list[Output]) -> None:
        self._root = root
        self._outputs = outputs
        self._owned = self._read_manifest()
        self._wanted = {output.path for output in outputs}
        self._stale = sorted(self._owned - self._wanted)

    def _read_manifest(self) -> set[str]:
        path = self._root / MANIFEST
        try:
            manifest = json.loads(path.read_bytes())
            paths = [PurePosixPath(name) for name in manifest["files"]]
            is_sound = manifest["format"] == _FORMAT and isinstance(manifest["files"], list)
        except FileNotFoundError:
            return set()
        except (ValueError, LookupError, TypeError, RecursionError):
            is_sound, paths = False, []
        if not is_sound or any(p.is_absolute() or ".." in p.parts or not p.parts for p in paths):
            raise OutputError(
                f"{path} is damaged, so it is not known which files render owns: restore it from"
                " Git, or render into an empty folder"
            )
        return set(map(str, paths))

    def check(self) -> Changes:
        """What writing would change."""
        changes = Changes(removed=[path for path in self._stale if (self._root / path).exists()])
        for output in tracked([*self._outputs, _manifest(self._wanted)], "Comparing"):
            if self._holds(output, output.text().encode()):
                changes.unchanged += 1
            else:
                changes.written.append(output.path)
        return changes

    def refuse_foreign_files(self) -> None:
        """Raise OutputError if writing would harm a file that render does not own."""
        root = self._root.resolve()
        for folder in {path.rpartition("/")[0] for path in self._wanted | self._owned}:
            if root.exists() and not (root / folder).resolve().is_relative_to(root):
                raise OutputError(
                    f"{self._root / folder} links out of the output folder: remove it"
                )
        for output in self._outputs if root.exists() else ():
            path = self._root / output.path
            is_foreign = output.path not in self._owned and os.path.lexists(path)
            if is_foreign and self._goes_with_stale_files(path):
                continue
            if is_foreign and (not path.is_file() or path.read_bytes() != output.text().encode()):
                raise OutputError(f"{path} was not written by render: move it away")

    def _goes_with_stale_files(self, folder: Path) -> bool:
        if folder.is_symlink() or not folder.is_dir():
            return False
        stale = {self._root / path for path in self._stale}
        emptied = stale.union(*(path.parents for path in stale if os.path.lexists(path)))
        return emptied >= {folder, *folder.rglob("*")}

    def write(self) -> Changes:
        changes = Changes()
        # Claim the new files first, so that a run that is cut short leaves none unowned.
        self._write(_manifest(self._wanted | self._owned))
        # Stale files go first: a new file or folder may need the name of one.
        for path in (path for path in self._stale if os.path.lexists(self._root / path)):
            (self._root / path).unlink()
            changes.removed.append(path)
            for parent in PurePosixPath(path).parents[:-1]:
                with suppress(OSError):  # It stays if anything else is in it.
                    (self._root / parent).rmdir()
        for output in tracked(self._outputs, "Writing"):
            if self._write(output):
                changes.written.append(output.path)
            else:
                changes.unchanged += 1
        self._write(_manifest(self._wanted))
        return changes

    def _holds(self, output: Output, data: bytes) -> bool:
        """Git keeps only the executable bit of a mode, so only that is compared."""
        path = self._root / output.path
        try:
            status = path.lstat()
        except (FileNotFoundError, NotADirectoryError):
            return False
        is_alike = (
            stat.S_ISREG(status.st_mode) and not (status.st_mode ^ output.mode) & stat.S_IXUSR
        )
        return is_alike and status.st_size == len(data) and path.read_bytes() == data

    def _write(self, output: Output) -> bool:
        path, data = self._root / output.path, output.text().encode()
        if self._holds(output, data):
            # A checkout has lost the modes that NetworkManager and netplan insist on.
            if (mode := stat.S_IMODE(path.stat().st_mode)) & 0o044 & ~output.mode:
                path.chmod(mode & output.mode)
            return False
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, data, output.mode)
        return True


def _manifest(paths: Iterable[str]) -> Output:
    text = json.dumps({"format": _FORMAT, "files": sorted(paths)}, indent=2)
    return Output(MANIFEST, lambda: text + "\n")
