"""Shortens what was skipped, for the formats that people read. The JSON has it all."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import PurePath

from fabricgen.findings import Skipped, SkippedFile
from fabricgen.findings.phrases import counted, listed
from fabricgen.values.groups import grouped

_MOST_FILES = 8
_MOST_ALIKE = 3


def shortened(skipped: Iterable[Skipped], has_several_sites: bool) -> Iterator[Skipped]:
    """One entry for the files with one reason, and a few for what every site repeats."""

    def kind(entry: Skipped) -> object:
        is_file = isinstance(entry, SkippedFile)
        return (is_file, entry.reason) if is_file or has_several_sites else entry

    for alike in grouped(dict.fromkeys(skipped), kind):
        if isinstance(alike[0], SkippedFile):
            names = _by_folder([entry.what for entry in alike])
            yield Skipped(listed(names, limit=_MOST_FILES), alike[0].reason)
        elif len(alike) > _MOST_ALIKE:
            yield Skipped(f"{alike[0].what}, and {len(alike) - 1} more like it", alike[0].reason)
        else:
            yield from alike


def _by_folder(files: list[str]) -> list[str]:
    """Folders stand for their files, from the deepest up, until the list is short."""
    if len(files) <= _MOST_FILES:
        return files
    folders = {file: PurePath(file).parent.parts for file in files}
    depth = max(map(len, folders.values()))
    while depth and len({parts[:depth] for parts in folders.values()}) > _MOST_FILES:
        depth -= 1
    counts = Counter(parts[:depth] for parts in folders.values())
    if any(file.endswith("/") for file in files) or counts.keys() == {()}:
        return sorted(files, key=lambda file: (not file.endswith("/"), file.count("/")))
    firsts = {parts[:depth]: file for file, parts in folders.items()}
    return [
        f"{counted(count, 'file')} in {PurePath(*folder)}/" if count > 1 else firsts[folder]
        for folder, count in counts.items()
    ]
