"""Which of a host's scripts and units are started when it boots."""

import re
from collections.abc import Sequence

from fabricgen.read.hosts.notes import Fact, Kind, Notes

_RUNTIME_KEYS = ("pfc", "trust", "traffic class", "cm tos")


def _starts(starter: Notes, other: Notes) -> bool:
    """`name@.service` is started as `name@instance.service`."""
    name = other.source.path.name.removesuffix(".service")
    if starter is other or name not in starter.starts:
        return False
    pattern = rf"(?<![\w-]){re.escape(name)}" + ("" if name.endswith("@") else r"(?![\w-])")
    return re.search(pattern, starter.starts) is not None


def _shows_units(files: Sequence[Notes]) -> bool:
    return any(notes.kind is Kind.UNIT for notes in files)


def lost_at_boot(files: Sequence[Notes]) -> Fact | None:
    """A setting that no reboot brings back. Only a host whose units are here can tell."""
    started = [notes for notes in files if notes.runs_at_boot]
    for starter in started:
        started += [notes for notes in files if notes not in started and _starts(starter, notes)]
    kept = {fact.key for notes in started for fact in notes.facts}
    scripts = (notes for notes in files if notes.kind in (Kind.SCRIPT, Kind.UNIT))
    lost = (f for notes in scripts for f in notes.facts if f.key in set(_RUNTIME_KEYS) - kept)
    return next(lost, None) if _shows_units(files) else None


def lacks_spcx_daemon(files: Sequence[Notes]) -> bool:
    daemons = [notes for notes in files if any(f.key == "spcx daemon" for f in notes.facts)]
    return _shows_units(files) and not any(
        each.kind is Kind.SCRIPT or each.runs_at_boot or any(_starts(n, each) for n in files)
        for each in daemons
    )


def hides_boot(files: Sequence[Notes]) -> bool:
    """Whether a script sets what a reboot clears, and nothing here tells how it is started."""
    scripts = (notes for notes in files if notes.kind is Kind.SCRIPT and not notes.runs_at_boot)
    return not _shows_units(files) and any(f.key in _RUNTIME_KEYS for n in scripts for f in n.facts)
