"""Tells the intents among some paths from the files that they include, and from the rest."""

import re
from collections.abc import Sequence
from pathlib import Path

from fabricgen.api import Reach, files_of
from fabricgen.cli.failures import Unusable
from fabricgen.files import FileSource
from fabricgen.findings import Mistake

_INTENT_KEY = re.compile(
    r"^[\"']?(version|name|include|hosts|fabrics|tenants)[\"']?\s*:", re.MULTILINE
)
_HEADING = {"version", "name"}


def find_intents(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The intents, and the files in folders that no intent accounts for."""
    source = FileSource()
    folders = {path: _files_in(path) for path in paths if path.is_dir()}
    files = dict.fromkeys(file for path in paths for file in folders.get(path, [path]))
    keys = {file: _keys(file, source) for file in files}
    candidates = [file for file in files if file in paths or _is_intent(keys[file])]
    # A named file may be a pipe, which can be read only once.
    reach = {
        file: files_of(file, source) if file.is_file() else Reach({source.identity(file)}, True)
        for file in candidates
    }

    intents, covered, is_certain = set(), set[str](), True
    # An intent reaches more files than any that it includes. In a cycle, its heading tells.
    for file in sorted(candidates, key=lambda f: (-len(reach[f].files), not keys[f] & _HEADING)):
        if source.identity(file) not in covered:
            intents.add(file)
            covered |= reach[file].files
            is_certain &= reach[file].is_whole or "include" not in keys[file]
    # A broken include hides which files are parts, so take no headless file for an intent.
    if not is_certain and any(keys[file] & _HEADING for file in intents):
        doubtful = {file for file in intents if file not in paths and not keys[file] & _HEADING}
        intents -= doubtful
        covered -= {source.identity(file) for file in doubtful}

    others = dict.fromkeys(file for file in files if source.identity(file) not in covered)
    for folder, inside in folders.items():
        if all(file in others for file in inside):
            raise Unusable(f"{folder}: there is no intent file in this folder")
    return [file for file in files if file in intents], list(others)


def _files_in(folder: Path) -> list[Path]:
    visible = (
        path
        for path in folder.rglob("*")
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )
    # Locks and GUID files are read through the intents that they belong to.
    return sorted(p for p in visible if p.is_file() and p.suffix not in (".lock", ".csv"))


def _keys(file: Path, source: FileSource) -> set[str]:
    if file.suffix not in (".yaml", ".yml") or not file.is_file():
        return set()
    try:
        return set(_INTENT_KEY.findall(source.read_text(file)))
    except Mistake:
        return {"include", *_HEADING}  # Compiling it says what is wrong with it.


def _is_intent(keys: set[str]) -> bool:
    return "fabrics" in keys or len(keys) > 2 or ("include" in keys and bool(keys & _HEADING))
