"""Tells intents from their parts, and from other programs' YAML with keys of the same names."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from fabricgen.findings import Report
from fabricgen.findings.phrases import is_slip_for
from fabricgen.inputs.files import FileSource
from fabricgen.inputs.yaml_reader import YamlMap, read_yaml
from fabricgen.intent.includes import Includes
from fabricgen.intent.root import Intent
from fabricgen.read.source import Source

_YAML = (".yaml", ".yml")
_TELLING = {"version", "name", "include", "hosts", "fabrics", "tenants"}
_HEADING = {"version", "name"}
_KEY = re.compile(r"""^["']?([A-Za-z_][\w.-]*)["']?[ \t]*:(?!\S)""", re.MULTILINE)
_TELLING_KEY = re.compile(rf"""^["']?({"|".join(_TELLING)})["']?\s*:""", re.MULTILINE)
_OUR_VERSION = re.compile(r"""^["']?version["']?\s*:\s*["']?1["']?\s*(?:#.*)?$""", re.MULTILINE)
_OUR_WORDS = re.compile(
    r"""\btype["']?\s*:\s*["']?(?:spectrum-x|evpn-vxlan|infiniband)\b"""
    r"""|\bplatform: *["']?[SQ][NM]\d"""
    r"|\brails:\s*\{?\s*(?:count|nic|speed):",
    re.IGNORECASE,
)
_TASKS = re.compile(r"^- +(?:name|hosts|import_playbook|include\w*|block)\s*:", re.MULTILINE)
_COMPOSE = re.compile(r"(?:docker-)?compose\b")


class _Reach(NamedTuple):
    files: set[str]  # As `FileSource.identity` names them.
    is_whole: bool  # False if a mistake may have hidden some.


def keys_of(source: Source | None) -> set[str]:
    """Those of its keys that may show an intent."""
    keys = set(_TELLING_KEY.findall(source.text)) if source else set()
    is_yaml = source and source.path.suffix in _YAML
    return keys if is_yaml or {"version", "fabrics"} <= keys else set()


def is_intent(source: Source | None) -> bool:
    """Whether a file shows that it is one. A mistake in any one of the signs does not hide it."""
    keys = keys_of(source)
    has_keys = "fabrics" in keys or len(keys) > 2 or ("include" in keys and keys & _HEADING)
    if not source or not has_keys:
        return False
    if _OUR_WORDS.search(source.text) and "fabrics" in keys:
        return True
    if _is_foreign(source):
        return False
    is_short = "include" in keys and not _foreign_keys(source) and "hosts" not in keys
    has_heading = {*_HEADING, "fabrics"} <= keys
    is_ours = _OUR_VERSION.search(source.text) or _OUR_WORDS.search(source.text)
    return bool(is_ours or is_short or has_heading)


def may_be_intent(source: Source) -> bool:
    """Whether a file that the user named should get an intent's errors."""
    if source.path.suffix in _YAML:
        return not _is_foreign(source) or is_intent(source)
    is_plain = source.path.suffix in ("", ".json") and not _is_foreign(source)
    has_keys = _TELLING_KEY.search(source.text) or '"fabrics"' in source.text
    return is_intent(source) or bool(is_plain and has_keys)


def _foreign_keys(source: Source) -> set[str]:
    unknown = set(_KEY.findall(source.text)) - Intent.model_fields.keys()
    return {key for key in unknown if not any(is_slip_for(key, own) for own in _TELLING)}


def _is_foreign(source: Source) -> bool:
    keys, foreign = set(_KEY.findall(source.text)), _foreign_keys(source)
    if _COMPOSE.match(source.path.name) or (not keys and _TASKS.search(source.text)):
        return True
    # A wrong indent brings keys to the top, so an intent's heading outweighs a few.
    if _OUR_VERSION.search(source.text) and "name" in keys and keys & {"fabrics", "include"}:
        return False
    return bool(foreign) and (len(foreign) > 1 or "fabrics" not in keys)


def sort_intents(
    keys: dict[Path, set[str]],
    candidates: Sequence[Path],
    named: Collection[Path],
    files: FileSource,
) -> tuple[list[Path], list[Path]]:
    """The intents, and the files that no intent includes."""
    if len(candidates) == len(keys) == 1:
        return [*candidates], []  # There is no need to read it.
    reach = {file: _reach(file, files) for file in candidates}
    intents, covered, is_certain = set(), set[str](), True
    # An intent reaches more files than any that it includes. In a cycle, its heading tells.
    for file in sorted(candidates, key=lambda f: (-len(reach[f].files), not keys[f] & _HEADING)):
        if files.identity(file) not in covered:
            intents.add(file)
            covered |= reach[file].files
            is_certain &= reach[file].is_whole or "include" not in keys[file]
    # A broken include hides which files are parts, so take no headless file for an intent.
    if not is_certain and any(keys[file] & _HEADING for file in intents):
        doubtful = {file for file in intents if file not in named and not keys[file] & _HEADING}
        intents -= doubtful
        covered -= {files.identity(file) for file in doubtful}
    others = [file for file in keys if files.identity(file) not in covered]
    return [file for file in keys if file in intents], others


def _reach(path: Path, files: FileSource) -> _Reach:
    """An intent and the files that it includes. Compiling it reports their mistakes."""
    report, files = Report(), files.around(path)
    includes = Includes(files, report)
    with report.step():
        if isinstance(data := read_yaml(files.read_text(path), str(path), report), YamlMap):
            includes.read(path, data)
    return _Reach({files.identity(path), *includes.reached}, not report.abandoned_steps)
