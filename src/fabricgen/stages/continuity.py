"""Keeps a render from taking over another intent's folder, or from undoing what a lock held."""

import os
import shlex
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fabricgen.findings import Mistake, Report, Severity
from fabricgen.findings.phrases import printable
from fabricgen.inputs.files import FileSource
from fabricgen.inputs.project import repository_of
from fabricgen.intent.root import load_intent
from fabricgen.network.model import Network
from fabricgen.plan.lock import Lock, lock_path, parse_lock, read_lock
from fabricgen.plan.lock_differences import Loss, devices_of, is_locked, losses
from fabricgen.plan.planner import plan_intent
from fabricgen.rendering.lock_file import LockFile
from fabricgen.rendering.manifest import LOCK_COPY, MANIFEST, Manifest, read_manifest
from fabricgen.rendering.output import OutputError
from fabricgen.stages.cable_files import cable_reader
from fabricgen.stages.rendered_before import RenderedBefore

_Before = Lock | RenderedBefore  # A folder's copy of its lock, or else what its files show.


@dataclass
class Continuity:
    """Compares a render with the one that last wrote its folder."""

    intent: Path
    lock: LockFile
    next_lock: str
    network: Network
    renumber: Collection[str]
    admit: Collection[str]

    def name_in(self, root: Path) -> str:
        """The intent's path as a manifest gives it, which is the same in every checkout."""
        folder = self.intent.parent.resolve()
        top = repository_of(folder) or Path(os.path.commonpath([folder, root.resolve()]))
        return (folder / self.intent.name).relative_to(top).as_posix()

    def check(self, root: Path, manifest: Manifest) -> None:
        """Raise OutputError unless this render may follow the one that wrote the folder."""
        if not manifest.files:
            return
        copy = _copy_in(root) if LOCK_COPY in manifest.files else None
        if manifest.intent not in (None, self.name_in(root)):
            self._check_rename(root, manifest, copy)
        if copy and copy in (self.lock.at_start, self.next_lock):
            return
        if not (theirs := _parsed(copy)) and copy and self._own:
            return  # A merge has damaged the folder's copy, so the intent's own lock counts.
        before = theirs or RenderedBefore(root, manifest.files)
        if not theirs and (other := self._likelier_owner(before)):
            raise self._takeover(root, str(other))
        self._refuse_losses(root, before)
        if (self._own or not theirs) and self._is_another_site(before):
            raise self._takeover(root, "an intent with other devices")

    def _check_rename(self, root: Path, manifest: Manifest, copy: str | None) -> None:
        """Allow a renamed intent if it has the folder's lock, or gives the same lock again."""
        has_its_lock = bool(copy) and copy == self.lock.at_start
        if other := self._other_owner(root, manifest):
            if not has_its_lock or lock_path(other).exists():
                raise self._takeover(root, str(other))
        elif not has_its_lock and copy != self.next_lock:
            theirs = _parsed(copy)
            if theirs and not self._own and not self._is_another_site(theirs):
                self._refuse_losses(root, theirs)  # To say what the lost lock would cost.
            raise self._takeover(root, manifest.intent or "")

    def check_beside(self, root: Path) -> None:
        """Check the folders beside `root`: an intent with no lock may have changed its `name`."""
        if self._own:
            return
        for other in sorted(path.parent for path in root.parent.glob(f"*/{MANIFEST}")):
            try:
                manifest, theirs = read_manifest(other), _parsed(_copy_in(other))
            except (OSError, OutputError):
                continue
            before = theirs or RenderedBefore(other, manifest.files)
            if not self._is_another_site(before) and not (
                self._other_owner(other, manifest) if theirs else self._likelier_owner(before)
            ):
                self._refuse_losses(other, before)

    @cached_property
    def _own(self) -> Lock:
        return _parsed(self.lock.at_start)

    @cached_property
    def _next(self) -> Lock:
        return _parsed(self.next_lock)

    def _other_owner(self, root: Path, manifest: Manifest) -> Path | None:
        """The intent that wrote the folder, if it is another and is still there."""
        folder = self.intent.parent.resolve()
        for top in filter(None, (repository_of(folder), root.resolve(), *root.resolve().parents)):
            path = top / (manifest.intent or "")
            if os.path.isfile(path):  # noqa: PTH113, as the name may be one that no file can have
                return None if path.samefile(self.intent) else Path(os.path.relpath(path))
        return None

    def _likelier_owner(self, before: _Before) -> Path | None:
        """An intent beside this one whose lock has more of the folder's devices than ours."""
        devices = _devices(before)
        ours = len(devices & devices_of(self._own))
        for other in sorted(self.intent.parent.glob("*.y*ml")):
            with suppress(OSError, Mistake):
                lock = read_lock(lock_path(other), FileSource().around(self.intent))
                if len(devices & devices_of(lock)) > ours:
                    return other
        return None

    def _is_another_site(self, before: _Before) -> bool:
        """Whether under half of the devices are ours. Any two sites may share a `spine1`."""
        devices = _devices(before)
        known = (each for each in (devices_of(self._own), devices_of(self._next)) if each)
        shares = [2 * len(devices & ours) >= min(len(devices), len(ours)) for ours in known]
        return bool(shares) and not any(shares)

    def _takeover(self, root: Path, owner: str) -> OutputError:
        return OutputError(
            f"{root} belongs to {printable(owner)}, so {self.intent} was not rendered: give it"
            " another `name`, or another folder with -o. If it is the same intent, put the lock"
            f" that wrote the folder at {self.lock.path}, and leave no old file behind. To start"
            " afresh, delete the folder"
        )

    def _refuse_losses(self, root: Path, before: _Before) -> None:
        if isinstance(before, RenderedBefore):
            self._refuse(root, before.losses(self.network, self._own, self._next), has_copy=False)
            return
        # Plan again from the folder's lock. Whatever then differs is caused by the intent's lock.
        files, report, planned = FileSource().around(self.intent), Report(), None
        with report.step():
            intent = load_intent(self.intent, files, report)
            cables = cable_reader(files, report)
            planned = plan_intent(
                intent, self.intent, files, self.renumber, report, cables, self.admit, lock=before
            )
        if planned:
            self._refuse(root, losses(self._own, before, self._next, planned.lock), has_copy=True)
            return
        for finding in report.findings:
            is_error = finding.severity is Severity.ERROR
            if finding.rule == "intent-renumbering" or (is_error and not self._own):
                fabric = next((name for name in self._next if f"`{name}`" in finding.message), None)
                cure = self._cure(root, has_copy=True, fabric=fabric)
                raise OutputError(
                    f"{self._lock_problem(root)}. By that lock, {finding.message}. {cure}"
                )

    def _refuse(self, root: Path, found: Iterator[Loss], has_copy: bool) -> None:
        for loss in found:
            if loss.opens or loss.fabric not in self.renumber:
                cure = self._cure(root, has_copy, None if loss.opens else loss.fabric)
                harm = f"this render would {loss.what} in the fabric `{loss.fabric}`"
                raise OutputError(f"{self._lock_problem(root)}, so {harm}. {cure}")

    def _lock_problem(self, root: Path) -> str:
        if self.lock.at_start is None:
            return f"{self.lock.path} is missing, and {root} was written with a lock"
        return f"{self.lock.path} is not the lock that {root} was written with"

    def _cure(self, root: Path, has_copy: bool, fabric: str | None) -> str:
        cure = "Nothing was written. Restore"
        if fabric and is_locked(fabric, self._own, self._next):
            cure = (
                "Nothing was written. If the lock is the newer of the two, as after a pull, accept"
                f" the change with `--renumber {fabric}`. Otherwise restore"
            )
        cure += " the lock from Git, or rename it with its intent"
        command = shlex.join(["cp", str(root / LOCK_COPY), str(self.lock.path)])
        return f"{cure}, or take the folder's copy with `{command}`" if has_copy else cure


def _devices(before: _Before) -> set[str]:
    return before.devices if isinstance(before, RenderedBefore) else devices_of(before)


def _copy_in(root: Path) -> str | None:
    with suppress(OSError, Mistake):
        if (path := root / LOCK_COPY).is_file() and not path.is_symlink():
            return FileSource().read_text(path)
    return None


def _parsed(text: str | None) -> Lock:
    """Empty if there is none, or if it is damaged."""
    with suppress(Mistake):
        return parse_lock(text, LOCK_COPY) if text else {}
    return {}
