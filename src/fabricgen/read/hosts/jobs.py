"""Tells the files of jobs from those of hosts."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from fabricgen.read.hosts.notes import Launch, Notes, Variables, variable
from fabricgen.read.hosts.places import Place, place_of

_HOST_NAME = re.compile(r"(?:gpu|node|host|[dh]gx|worker|server|compute)[-_a-z]*\d", re.IGNORECASE)
_OF_ONE_PROGRAM = (".env", ".deepspeed_env")


def set_jobs_apart(every: Sequence[Notes], cabled: Collection[str]) -> None:
    """A file that only sets variables, and in no place of a host's, is for whoever sources it.

    It is a host's all the same if its path names one, or if it lies among a host's other files
    and is not one of several choices.
    """
    loose = dict.fromkeys(notes for notes in every if is_loose(notes))
    host_folders = {n.source.path.parent for n in every if n.facts and n not in loose}
    values: dict[tuple[Path, str], set[object]] = defaultdict(set)
    for notes in loose:
        for fact in notes.facts:
            values[notes.source.path.parent, fact.key].add(fact.value)

    def names_a_host(word: str) -> bool:
        return word in cabled or bool(_HOST_NAME.match(word))

    for notes in loose:
        folder = notes.source.path.parent
        is_a_choice = any(len(values[folder, fact.key]) > 1 for fact in notes.facts)
        is_placed = folder in host_folders or names_a_host(folder.name)
        is_hosts = names_a_host(notes.source.path.stem) or (is_placed and not is_a_choice)
        if not is_hosts or notes.source.path.name in _OF_ONE_PROGRAM:
            own = {f.key.removeprefix("env "): f for f in notes.facts if f.key.startswith("env ")}
            notes.launches = [*notes.launches, *[Launch(own, is_partial=True)] * bool(own)]
            notes.facts = []


def is_loose(notes: Notes) -> bool:
    is_variables = all(fact.key.startswith(("env ", "file ")) for fact in notes.facts)
    # A user's profile is for that user's jobs alone.
    is_anywhere = place_of(notes.source.path) in (Place.JOB, Place.USER_PROFILE)
    return bool(notes.facts) and is_variables and is_anywhere and not notes.installs_variables


def launches_of(every: Sequence[Notes]) -> Iterator[tuple[Notes, Launch]]:
    """Each job. What a file that it sources may set is unknown to it, and judged in that file."""
    by_name: dict[str, list[Notes]] = defaultdict(list)
    for notes in (notes for notes in every if notes.launches):
        by_name[notes.source.path.name].append(notes)
    for notes in (notes for notes in every if notes.launches):
        lines = re.findall(r"(?:\bsource|(?<!\S)\.|--env-file)[ =].*", notes.starts)
        words = {word for line in lines for word in re.findall(r"[\w.-]+", line)}
        sourced = (other for word in words for other in by_name.get(word, ()) if other is not notes)
        names = sorted({n for other in sourced for each in other.launches for n in each.variables})
        unknown: Variables = {name: variable(name, None, notes.at(1)) for name in names}
        for launch in notes.launches:
            yield notes, launch._replace(variables=unknown | launch.variables)
