"""Finds the switches that share a folder, and sets their other versions aside."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from fabricgen.read.nvue.file import NvueFile
from fabricgen.read.sites import paths
from fabricgen.read.sites.flat_labs import labs_among
from fabricgen.read.sites.members import Cluster, Member, SwitchFile
from fabricgen.read.switches import GENERIC_NAME, differences, hostname_in, name_of
from fabricgen.values.groups import grouped
from fabricgen.values.names import short_name

_DEEPEST = 5  # How far below a switch's own folder its files are looked for.
_MOST_NAMES = 50  # Tried for a file, of those that have its loopback.


def switch_files(files: Sequence[NvueFile]) -> list[SwitchFile]:
    members = []
    for file in files:
        name, is_named = name_of(file), bool(hostname_in(file) or file.host)
        own = name.lower() if is_named else paths.bare_name(paths.unmarked(name) or name)
        members.append(member := SwitchFile(file, own))
        is_backup = "nvue.d" in member.path.parts[-2:] or member.path.stem == "startup"
        is_backup &= not paths.stands_alone(own)
        member.is_anonymous = not (is_named or is_backup or paths.is_device_name(own))
    for alike in grouped((m for m in members if m.loopbacks), lambda m: frozenset(m.loopbacks)):
        # leaf01-commands.txt with no hostname, and with the loopback of leaf01, is for leaf01.
        names = sorted({each.name for each in alike}, key=len)[:_MOST_NAMES]
        for each in (each for each in alike if not each.is_whole):
            each.name = next((n for n in names if paths.mentions(each.name, n)), each.name)
    return members


def switch_sets(members: Sequence[SwitchFile]) -> Iterator[Cluster]:
    """For each folder, the present version of each switch, and then the other versions."""
    tags = dict(_settle(members))
    for own in grouped(members, lambda member: member.home):
        usual = Counter(tags[member] for member in own)
        present: list[SwitchFile] = []
        others: list[SwitchFile] = []
        for namesakes in _namesakes(own):
            first = max(namesakes, key=lambda each: _rank(each, tags[each], usual))
            for each in namesakes:
                (others if _is_version(each, first, tags) else present).append(each)
        retired = _retired(present, tags)
        others += retired
        present = [each for each in present if each not in retired]
        if others:  # A switch that the last step leaves out is of an earlier one.
            steps = {each: paths.step_in("/".join(tags[each])) for each in present}
            last, aside = max(steps.values()), {tags[each] for each in others}
            earlier = {
                each
                for each, step in steps.items()
                if step >= 0 and (step < last or tags[each] in aside)
            }
            others += (each for each in present if each in earlier)
            present = [each for each in present if each not in earlier]
        # A file that is named like no switch may be an example, so its folder proves nothing.
        for together in grouped(present, lambda each: each.is_anonymous and each.name):
            yield from (Cluster([[*lab]], own[0].home) for lab in labs_among(together))
        for alike in grouped(others, tags.__getitem__):
            # Files of one tag and one name are in two layers, such as leaves/ and borders/.
            layers: dict[int, list[Member]] = defaultdict(list)
            for namesakes in grouped(alike, lambda each: each.name):
                for number, each in enumerate(namesakes):
                    layers[number].append(each)
            for layer in layers.values():
                yield Cluster([layer], own[0].home, "/".join(tags[alike[0]]), is_apart=True)


def _retired(
    present: list[SwitchFile], tags: dict[SwitchFile, tuple[str, ...]]
) -> list[SwitchFile]:
    """Old files and examples that have a present switch's loopback, under another hostname."""
    marked = {
        each: None
        for each in present
        if any(paths.is_outdated(name) or paths.stands_alone(name) for name in tags[each])
    }
    taken = {frozenset(each.loopbacks) for each in present if each not in marked} if marked else ()
    return [each for each in marked if each.loopbacks and frozenset(each.loopbacks) in taken]


def _settle(members: Sequence[SwitchFile]) -> Iterator[tuple[SwitchFile, tuple[str, ...]]]:
    """Gives each its home. Its tag is the rest of its path, with `*` for the switch's name."""
    held: dict[Path, set[str]] = defaultdict(set)
    for member in members:
        for folder in member.path.parents[:_DEEPEST]:
            held[folder].add(member.name)
    siblings = Counter((folder.parent, *names) for folder, names in held.items() if len(names) == 1)
    for member in members:
        lone = [folder for folder in member.path.parents[:_DEEPEST] if len(held[folder]) == 1]
        own = next((f for f in lone if _is_own(f, member, siblings[f.parent, member.name])), None)
        folder = own or member.path.parent
        while not own and folder.name in ("nvue.d", "etc"):
            folder = folder.parent
        member.home = paths.home_above(own.parent if own else folder)
        below = member.path.parts[len(folder.parts) :]
        marked = [own.name] if own and paths.is_version(own.name) else []
        yield member, tuple(paths.starred(name.lower(), member.name) for name in (*marked, *below))


def _is_own(folder: Path, member: SwitchFile, namesakes: int) -> bool:
    """Whether a folder that holds one switch is that switch's, and not a lab's or a version's."""
    name, host = folder.name.lower(), short_name(member.name)
    if host == short_name(name) or paths.is_sibling(name, host) or paths.is_marked_name(name, host):
        return True
    if paths.is_version(name) or paths.stands_alone(name) or GENERIC_NAME.fullmatch(name):
        return False
    first = member.path.parts[len(folder.parts)]
    is_generic = GENERIC_NAME.fullmatch(first.partition(".")[0]) and paths.is_device_name(name)
    return namesakes == 1 and bool(paths.mentions(name, host) or is_generic or first == "etc")


def _namesakes(members: list[SwitchFile]) -> list[list[SwitchFile]]:
    """The files of each switch. Files that name none are one switch's if they share a loopback."""
    by_loopback: dict[int, str] = {}
    named_first = sorted(members, key=lambda each: each.is_anonymous)
    for member in named_first if named_first[-1].is_anonymous else ():
        if member.loopbacks:
            by_loopback.setdefault(min(member.loopbacks), member.name)

    def switch(member: SwitchFile) -> str:
        is_known = member.is_anonymous and member.loopbacks
        return by_loopback[min(member.loopbacks)] if is_known else member.name

    return grouped(members, switch)


def _rank(
    member: SwitchFile, tag: tuple[str, ...], usual: Counter[tuple[str, ...]]
) -> tuple[object, ...]:
    is_namesake = paths.mentions(_below_home(member), short_name(member.name))
    is_plain = tag[-1].partition(".")[0] == "*"
    return (
        paths.age(tag),
        member.is_whole,
        is_namesake,
        is_plain,
        usual[tag],
        len(member.file.settings),
    )


def _below_home(member: SwitchFile) -> str:
    shared = paths.common_folder([member.home, member.path])
    return member.path.relative_to(shared).as_posix().lower()


def _is_version(
    other: SwitchFile, first: SwitchFile, tags: dict[SwitchFile, tuple[str, ...]]
) -> bool:
    """False for a twin, for a part, and for a second switch that was given the same name."""
    is_marked = any(map(paths.is_copy, (*tags[other], *tags[first])))
    if other is first or ((other.is_whole or not is_marked) and are_two_switches(other, first)):
        return False
    if other.name != first.name or is_marked:
        # The files of one backup are of one version, and may be twins or parts.
        return _marks(tags[other]) != _marks(tags[first]) or not agree(first, other)
    if _is_a_change(other, first):
        return True
    if agree(first, other):
        return False
    if other.loopbacks and first.loopbacks:
        return True
    # With no loopback to go by, the paths have to show that both are meant for this switch.
    name, texts = short_name(first.name), [_below_home(each) for each in (first, other)]
    # A letter after the name marks a variant, but leaf1a and leaf1b are a pair.
    if all(paths.mentions(re.sub(r"(?<=\d)[c-z]\b", "", text), name) for text in texts):
        return True
    words = (paths.unmarked(part) for text in texts for part in text.split("/"))
    return bool(other.loopbacks or first.loopbacks) and not any(
        paths.is_sibling(word, name) for word in words
    )


def _is_a_change(other: SwitchFile, first: SwitchFile) -> bool:
    """Beside a switch's backup, a file such as shutdown.nv is a script that may never be run."""

    def is_backup(member: SwitchFile) -> bool:
        stem = paths.bare_name(paths.unmarked(member.path.name))
        return bool(GENERIC_NAME.fullmatch(stem)) or paths.mentions(stem, short_name(member.name))

    return not other.is_whole and is_backup(first) and not is_backup(other)


def _marks(tag: tuple[str, ...]) -> list[str]:
    marked = (name for name in tag if paths.is_copy(name))
    return [name.removesuffix(".nv").removesuffix(".yaml") for name in marked]


def are_two_switches(a: SwitchFile, b: SwitchFile) -> bool:
    """A version may add a loopback address. The two of a pair may share their anycast one."""
    return not (a.loopbacks <= b.loopbacks or b.loopbacks <= a.loopbacks)


def is_misnamed(member: SwitchFile) -> bool:
    """Whether its path is named for another switch of the series, as after a careless copy."""
    name, text = short_name(member.name), _below_home(member)
    is_sibling = any(paths.is_sibling(paths.unmarked(part), name) for part in text.split("/"))
    return is_sibling and not paths.mentions(text, name)


def agree(first: SwitchFile, other: SwitchFile) -> bool:
    return name_of(first.file) == name_of(other.file) and not differences(first.file, other.file)
