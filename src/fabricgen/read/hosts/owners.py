"""Decides which host each file belongs to."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fabricgen.read.hosts.notes import HostFileKind, Notes, nccl_devices
from fabricgen.read.hosts.outputs import NETDEV
from fabricgen.read.source import SiteReading
from fabricgen.values.groups import grouped
from fabricgen.values.names import short_name

# The folder above one of these paths stands for a host's `/`.
_SYSTEM_FILE = re.compile(
    r"/(?:usr/(?:local/)?)?(?:etc|lib)/(?:netplan|ucx|sys(?:temd|ctl)|udev|[nN]etwork|infiniband"
    r"|environment\.d|profile\.d|enroot|slurm|init\.d|rc\.d|cron)[^/]*/.*|/(?:etc|usr/(?:local/)?(?:s?bin|etc))/[^/]+$"
)
# A home folder is named after a user, and not after a host.
_USERS_FILE = re.compile(r"/(?:root|home/[^/]+)/(?:\.[^/]+|ucx\.conf)$")
_TOP_FOLDERS = ("etc", "usr", "opt", "root", "var", "srv", "home")
# Folders that sort files by their kind, and name no host.
_KIND_FOLDER = re.compile(
    r"netplan|nccl|ucx|scripts?|s?bin|system[d]?|network|sysctl.*|udev|outputs?|mlnx.qos|mlxconfig",
    re.IGNORECASE,
)
_NO_HOST = re.compile(
    r"mlx5_\d+|mt\d+_pciconf\d+|(?:connectx|cx|bluefield|bf|roce_?v?|v|l|ipv|prio|port|p|nic|tc"
    r"|net|roce|setup|dscp|vlan|mtu|step|part|[abh])-?\d+(?![a-z0-9])|ibdev2netdev",
    re.IGNORECASE,
)
_HOSTS_FOLDER = re.compile(r"hosts|servers|nodes|machines", re.IGNORECASE)
_EXTENSION = re.compile(r"\.[a-z]{1,7}$")
_NUMBERED = re.compile(r"[A-Za-z].*\d\w*")
_KIND_WORD = re.compile(
    r"netplan|nccl|ucx|mlnx|qos|m(?:lx|st)config|ip|j|link|addr|roce|setup|sysctl|query|conf(?:ig)?",
    re.IGNORECASE,
)


@dataclass(slots=True)
class Owner:
    name: str
    group: str = ""
    files: list[Notes] = field(default_factory=list)  # Files shared with other hosts come first.


def sort_by_host(every: Sequence[Notes], reading: SiteReading) -> list[Owner]:
    ports: dict[str, set[str]] = defaultdict(set)
    for cable in (cable for cable in reading.site.cables if cable.a_role == "host"):
        ports[cable.a_device].add(cable.a_port)
    paths = {notes: Path(os.path.abspath(notes.source.path)) for notes in every}  # noqa: PTH100
    roots = {root for path in paths.values() if (root := root_of(path))}
    names = [*(root.name for root in roots), *(notes.host for notes in every), *ports]
    known = _by_short_name(filter(None, names))

    hosts: dict[str, list[Notes]] = defaultdict(list)
    groups: dict[str, list[Notes]] = defaultdict(list)
    loose: dict[Path, list[Notes]] = defaultdict(list)
    guessed: set[Notes] = set()  # Those whose host is told only by a part of their name.
    for notes, path in paths.items():
        root = next((parent for parent in path.parents if parent in roots), None)
        if root and root.parent.name == "host-groups":
            groups[root.name].append(notes)
        elif name := notes.host or _host_in(path, root, known, bool(_addresses(notes))):
            hosts[known.get(short_name(name), name)].append(notes)
            guessed |= set() if notes.host or root else {notes}
        else:
            loose[folder_of(path)].append(notes)
    inhabited = {folder_of(paths[notes]) for notes in guessed}
    above_roots = {folder for root in roots for folder in root.parents}
    for folder, files in loose.items():
        named = {notes: name for notes in files if (name := name_in(paths[notes].name))}
        # In gpu01/, one file with a number in its name is no second host.
        if len(set(named.values())) > 1 or not _NUMBERED.fullmatch(folder.name):
            for notes, name in named.items():
                hosts[name].append(notes)
            guessed.update(named)
            loose[folder] = [notes for notes in files if notes not in named]
        # An address is one host's, so a file that gives one is not for the hosts beside it.
        addressed = [notes for notes in loose[folder] if _addresses(notes)]
        has_hosts = folder in inhabited or any(notes in guessed for notes in named)
        is_crowd = has_hosts or _HOSTS_FOLDER.fullmatch(folder.name) or _clash(addressed)
        if _NUMBERED.fullmatch(folder.name):  # It may be a host's, whose scripts may disagree.
            is_crowd = _clash(notes for notes in addressed if notes.kind is HostFileKind.CONFIG)
        if is_crowd or folder in above_roots:
            stems = {_stem(paths[notes]) for notes in addressed} - {""}
            own = {notes: stem for notes in loose[folder] if (stem := _stem(paths[notes])) in stems}
            for notes, stem in own.items():
                hosts[stem].append(notes)
            loose[folder] = [notes for notes in loose[folder] if notes not in own]
    _part_namesakes(hosts, guessed, paths)

    owners = {name: Owner(name, files=files) for name, files in hosts.items()}
    _share_folders(loose, owners, paths)
    if groups:
        _share_groups(groups, owners, ports, reading)
    return list(owners.values())


def _by_short_name(names: Iterable[str]) -> dict[str, str]:
    """gpu01 stands for gpu01.east, unless there is also a gpu01.west."""
    found = {}
    for alike in grouped(names, short_name):
        if len({name.lower() for name in alike if "." in name}) < 2:
            found[short_name(alike[-1])] = alike[-1]
    return found


def _addresses(notes: Notes) -> dict[tuple[object, str], object]:
    return {
        (f.device, f.key): f.value for f in notes.facts if f.key.startswith("address ") and f.value
    }


def _clash(files: Iterable[Notes]) -> bool:
    """Whether two files of one kind give one interface different addresses."""
    seen: dict[object, object] = {}
    return any(
        seen.setdefault((notes.kind, key), value) != value
        for notes in files
        for key, value in _addresses(notes).items()
    )


def _stem(path: Path) -> str:
    """A file's name, without the words that tell its kind. Empty for 50-cloud-init.yaml."""
    name = _EXTENSION.sub("", path.name)
    words = [word for word in re.split(r"[-_ ]", name) if word and not _KIND_WORD.fullmatch(word)]
    return "" if re.match(r"\d\d-", name) else "-".join(words)


def _part_namesakes(
    hosts: dict[str, list[Notes]], guessed: set[Notes], paths: dict[Notes, Path]
) -> None:
    """rack1.node1.yaml and rack1.node2.yaml look like rack1's, until their addresses are seen."""
    for name, files in list(hosts.items()):
        stems = {notes: _stem(paths[notes]) for notes in files if notes in guessed}
        if len(stems) > 1 and _clash(stems) and folder_of(paths[files[0]]).name != name:
            hosts[name] = []
            for notes in files:
                hosts[stems.get(notes) or name].append(notes)
            if not hosts[name]:
                del hosts[name]


def root_of(path: Path) -> Path | None:
    text = path.as_posix()
    if found := _SYSTEM_FILE.search(text):
        return Path(text[: found.start()] or "/")
    return next((each for each in path.parents if each.parent.name == "host-groups"), None)


def _host_in(path: Path, root: Path | None, known: dict[str, str], has_address: bool) -> str:
    """The host that a path names, of those that cables, prompts or other paths have shown."""
    if root and path.relative_to(root).parts[0] in _TOP_FOLDERS:
        return root.name or "localhost"
    words = re.split(r"[-_. ]", path.name)
    spans = ((a, b) for a in range(len(words)) for b in range(len(words), a, -1))
    if has_address:  # storage-node1.yaml is not node1's, nor is node-1-2.yaml node-1's.
        spans = (
            (a, b)
            for a, b in spans
            if all(word.isdigit() or _KIND_WORD.fullmatch(word) for word in words[:a])
            and not "".join(words[b : b + 1]).isdigit()
        )
    candidates = [glue.join(words[a:b]).lower() for a, b in spans for glue in "-_"]
    candidates.append(short_name(folder_of(path).name))
    return next((known[each] for each in candidates if each in known), "")


def folder_of(path: Path) -> Path:
    if found := _USERS_FILE.search(path.as_posix()):
        return Path(found.string[: found.start()] or "/")
    return next(each for each in path.parents if not _KIND_FOLDER.fullmatch(each.name))


def name_in(file: str) -> str:
    """What is left of `gpu01-netplan.yaml` or `mlnx_qos_gpu01_eth0.txt`, if it has a number."""
    for part in _NO_HOST.sub(_drop_word, NETDEV.sub(".", file)).split("."):
        words = [w for w in re.split(r"[-_ ]", part) if w and not _KIND_WORD.fullmatch(w)]
        if _NUMBERED.fullmatch(name := "-".join(words)):
            return name
    return ""


def _drop_word(found: re.Match[str]) -> str:
    is_inside_a_word = found.string[: found.start()][-1:].isalnum()
    return found[0] if is_inside_a_word else "."


def _share_folders(
    loose: dict[Path, list[Notes]], owners: dict[str, Owner], paths: dict[Notes, Path]
) -> None:
    """A file that names no host is for the hosts below its folder, or the folder is a host."""
    below: dict[Path, dict[str, Owner]] = defaultdict(dict)
    for owner in owners.values() if loose else ():
        for parent in {parent for notes in owner.files for parent in paths[notes].parents}:
            below[parent][owner.name] = owner
    for folder, files in sorted(loose.items(), key=lambda item: -len(item[0].parts)):
        if files and not below[folder]:
            name = f"{folder.parent.name}/{folder.name}" if folder.name in owners else folder.name
            owner = owners.setdefault(name, Owner(name or "localhost"))
            for parent in (folder, *folder.parents):
                below[parent][name] = owner
        for owner in below[folder].values():
            _share(files, owner)


def _share(files: Iterable[Notes], owner: Owner) -> None:
    """A host's own file takes the place of a shared one of that name."""
    own = {notes.source.path.name for notes in owner.files}
    owner.files[:0] = [notes for notes in files if notes.source.path.name not in own]


def _share_groups(
    groups: dict[str, list[Notes]],
    owners: dict[str, Owner],
    ports: dict[str, set[str]],
    reading: SiteReading,
) -> None:
    """A group's hosts are those that the inventory lists, or else those with the NICs it names."""
    listed = reading.host_groups
    devices = {name: set(ports.get(name, ())) for name in (*owners, *ports, *listed)}
    for name, owner in owners.items():
        devices[name] |= {fact.device.name for notes in owner.files for fact in notes.facts}
    anywhere = set[str]().union(*devices.values())
    needs = {group: _devices_in(files) & anywhere for group, files in groups.items()}
    unused = dict(groups)
    for name, has in devices.items():
        if (group := listed.get(name) or _group_of(name, has, needs)) in groups:
            owner = owners.setdefault(name, Owner(name))
            owner.group = group
            _share(groups[group], owner)
            unused.pop(group, None)
    for group, files in unused.items():
        _share(files, owners.setdefault(group, Owner(group, group)))
        reading.skip(f"the hosts of host-groups/{group}", "which they are is not clear")


def _devices_in(files: list[Notes]) -> set[str]:
    facts = [fact for notes in files for fact in notes.facts]
    netdevs = {f.device.name for f in facts if f.device.kind == "netdev" and f.device.name}
    return netdevs.union(nccl_devices(facts))


def _group_of(host: str, has: set[str], needs: dict[str, set[str]]) -> str:
    def fit(group: str) -> tuple[int, bool]:
        stem = re.sub(r"[-_]?\d.*", "", host)
        is_namesake = bool(stem) and (host.startswith(group) or group.startswith(stem))
        return len(needs[group]) * (needs[group] <= has), is_namesake

    best, *others = sorted(needs, key=fit, reverse=True)
    return best if any(fit(best)) and all(fit(each) != fit(best) for each in others) else ""
