"""The `nv config` commands."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable

from .secrecy import masked
from .system import Device, Failure, attempt, write
from .trees import Keys, Tree, as_patch, expanded, from_leaves

# The exit status does not always tell.
_REFUSAL = re.compile(r"failed|Invalid config")


class Nv:
    def __init__(self, device: Device, secrets: Iterable[str] = ()) -> None:
        self._device = device
        self._secrets = list(secrets)

    def _config(self, *words: str, prints_settings: bool = False) -> str:
        done = attempt("nv", "config", *words)
        said = done.stdout + done.stderr
        if done.returncode or (not prints_settings and _REFUSAL.search(said)):
            raise Failure(f"`nv config {words[0]}` failed: {masked(said, self._secrets).strip()}")
        return done.stdout

    def applied(self) -> tuple[Tree, str | None]:
        """The running configuration, and the release if the switch names it."""
        try:
            shown = json.loads(self._config("show", "-o", "json", prints_settings=True))
        except ValueError:
            raise Failure("`nv config show -o json` printed no JSON") from None
        parts = shown if isinstance(shown, list) else [shown]
        items = {key: value for part in parts for key, value in part.items()}
        if "set" not in items:
            raise Failure("`nv config show -o json` printed no configuration")
        release = re.search(r"\d+\.\d+", str(items.get("header", {}).get("version")))
        return expanded(items["set"]), release[0] if release else None

    def diff(self) -> str:
        """What the pending revision would change, without secrets."""
        return _tidy(self._config("diff", prints_settings=True))

    def set_aside(self) -> str:
        """Start from the applied revision. Returns what was pending."""
        # With no pending revision, these two may complain.
        pending = _tidy(attempt("nv", "config", "diff").stdout)
        detached = attempt("nv", "config", "detach")
        if pending and detached.returncode:
            raise Failure(f"`nv config detach` failed: {detached.stdout}{detached.stderr}".strip())
        return pending

    def unset(self, paths: list[Keys]) -> None:
        """In a patch of its own: before 5.16, one patch cannot unset and set the same object."""
        topmost = (p for p in paths if not any(p[:n] in paths for n in range(1, len(p))))
        if paths:
            self.patch(as_patch("unset", from_leaves((path, None) for path in topmost)))

    def set(self, tree: Tree) -> None:
        if tree:
            self.patch(as_patch("set", tree))

    def patch(self, text: str, verb: str = "patch") -> None:
        file = self._device.scratch / "patch.yaml"
        write(file, text)
        try:
            self._config(verb, str(file))
        finally:
            file.unlink()

    def apply(self, message: str) -> None:
        self._config("apply", "--assume-yes", "-m", message)

    def save(self) -> None:
        self._config("save")

    def backup(self) -> str:
        """Unlike `nv config show`, the saved file has the passwords."""
        self.save()
        return (self._device.root / "etc/nvue.d/startup.yaml").read_bytes().decode()

    def restore(self, backup: str) -> None:
        self.set_aside()
        self.patch(backup, "replace")
        differs = self.diff()
        try:
            self.apply("fabricgen: roll back")
        except Failure:
            if differs:  # Else the switch had refused the change whole.
                raise
        self.set_aside()
        self.save()


def _tidy(diff: str) -> str:
    return "" if diff.strip() in ("", "{}", "[]") else masked(diff)
