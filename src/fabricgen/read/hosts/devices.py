"""Works out which netdevs, RDMA devices and PCI addresses are one NIC, and merges its settings."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from fabricgen.catalog.hosts import SERVERS
from fabricgen.findings.phrases import listed
from fabricgen.host.guesses import HostGuess
from fabricgen.host.names import KERNEL_NAME
from fabricgen.read.hosts.notes import (
    HOST,
    DeviceName,
    HostFact,
    HostFileKind,
    NameKind,
    Notes,
    nccl_devices,
    pci_or_rdma,
)
from fabricgen.read.hosts.places import Place, place_of

EACH_NIC = "(each NIC)"

# The names that systemd and rdma-core make from a PCI address.
_BY_PATH = re.compile(r"(?:en|ib|roce)(?:P(\d+))?p(\d+)s(\d+)(?:f([0-7]))?(?:np\d+)?")

_OF_RDMA = ("traffic", "cm", "roce")  # The settings that are made on an RDMA device.
_QOS = ("pfc", "trust", "dscp", "reacts", "cnp", *_OF_RDMA)


class HostFacts(dict[str, HostFact]):
    def value(self, key: str) -> Any:
        return self[key].value if key in self else None

    def family(self, name: str) -> dict[str, HostFact]:
        """The known settings of a family, by the rest of their keys."""
        start = f"{name} "
        known = (f for f in self.values() if f.key.startswith(start) and f.value is not None)
        return {fact.key.removeprefix(start): fact for fact in known}


@dataclass(eq=False, slots=True)
class NicPort:
    """One PCI function of a NIC, or an interface that sits on some."""

    names: dict[NameKind, str] = field(default_factory=dict)
    settings: HostFacts = field(default_factory=HostFacts)
    fabric: str = ""
    is_infiniband: bool = False  # Its cable leads to an InfiniBand switch.
    is_rdma: bool = False  # Its cable or the host's variables say so.
    is_scripted: bool = False  # A script sets its PFC.

    @property
    def name(self) -> str:
        names = self.names
        return names.get("netdev") or names.get("rdma") or names.get("pci") or EACH_NIC

    def inherit(self, other: "NicPort") -> None:
        self.settings = HostFacts(other.settings | self.settings)
        self.is_scripted |= other.is_scripted

    @property
    def has_qos(self) -> bool:
        return bool(self.facts_of(_QOS))

    def facts_of(self, kinds: tuple[str, ...]) -> list[HostFact]:
        return [fact for key, fact in self.settings.items() if key.partition(" ")[0] in kinds]


@dataclass(slots=True)
class Hardware:
    settings: HostFacts  # Those of the host as a whole.
    ports: list[NicPort]
    without: HostGuess | None = None  # The one guess that is not to be made.
    guesses: dict[HostGuess, str] = field(default_factory=dict)  # Each as a clause.

    def guess(self, kind: HostGuess, clause: str) -> bool:
        """Whether to make a guess. Every one is made through here, so that lint can name it."""
        self.guesses.setdefault(kind, clause)
        return kind is not self.without


def hardware_of(
    files: Sequence[Notes], cabled: Iterable[DeviceName], without: HostGuess | None = None
) -> Hardware:
    """Each port with all its names, and with the one value of each setting that holds."""
    facts = sorted(((notes, fact) for notes in files for fact in notes.facts), key=_precedence)
    aliases = [alias for notes in files for alias in notes.aliases]
    named = [*(f.device for _, f in facts), *(each for pair in aliases for each in pair), *cabled]
    for_nccl = [DeviceName("rdma", name) for name in nccl_devices(fact for _, fact in facts)]
    by_name = {device.name: device for device in (*for_nccl, *named) if device.name}

    resolved = {device: _resolve(device, by_name) for device in dict.fromkeys(named)}
    ports = _ports([each for each in resolved.values() if each.name], aliases)
    unnamed: dict[Hashable, NicPort] = defaultdict(NicPort)
    host = NicPort()
    hardware = Hardware(host.settings, [], without)
    writers: dict[tuple[NicPort, str], Notes] = {}
    for notes, fact in facts:
        device = resolved[fact.device]
        port = host if device == HOST else ports.get(device) or unnamed[notes, device.loop]
        _set(port, fact, notes, writers.get((port, fact.key)), hardware)
        writers[port, fact.key] = notes
        port.is_scripted |= fact.key == "pfc" and notes.kind is not HostFileKind.OUTPUT
    distinct = _pair_by_order(list(dict.fromkeys(ports.values())), hardware)
    hardware.ports = _apply_unnamed(list(unnamed.values()), distinct, hardware)
    _allow_for_unfollowed(hardware)
    return hardware


def _allow_for_unfollowed(hardware: Hardware) -> None:
    """Most settings are unknown while no file has them. These two have a default instead."""
    for key, line in hardware.settings.family("unfollowed").items():
        family = key.partition(" ")[0]
        where = f"{line.position.file}:{line.position.line}"
        for port in (p for p in hardware.ports if p.has_qos and not p.facts_of((family,))):
            clause = f"{where}, which was not followed, does not change it"
            if not hardware.guess(HostGuess.UNFOLLOWED, clause):
                port.settings[key] = line._replace(key=key, value=None)


def _precedence(pair: tuple[Notes, HostFact]) -> tuple[int, str]:
    """netplan, sysctl and the shell's profile read their files in the order of their names."""
    notes, fact = pair
    path = notes.source.path
    return place_of(path) if fact.key.startswith("env ") else notes.kind, path.name


def _resolve(device: DeviceName, by_name: dict[str, DeviceName]) -> DeviceName:
    """Takes a name such as `$(ls /sys/class/net/eth0/device/infiniband)` for the NIC eth0."""
    for clue in device.clues:
        if clue in by_name:
            return by_name[clue]
        if KERNEL_NAME.fullmatch(clue) or (pci_or_rdma(clue).kind == "pci" and ":" in clue):
            return pci_or_rdma(clue)
    return device


def _ports(
    devices: list[DeviceName], aliases: list[tuple[DeviceName, DeviceName]]
) -> dict[DeviceName, NicPort]:
    pairs = list(aliases)
    for device in devices:
        if found := _BY_PATH.fullmatch(device.name):
            numbers = (int(each or 0) for each in found.groups())
            pairs.append((device, DeviceName("pci", "{:04x}:{:02x}:{:02x}.{}".format(*numbers))))
    names = {device.name for device in (*devices, *(pci for _, pci in pairs))}
    for server in SERVERS.values():
        if server.pci and names.issuperset((*server.pci, *server.rdma)):
            pairs += zip(map(pci_or_rdma, server.pci), map(pci_or_rdma, server.rdma), strict=True)
    every = (*devices, *(device for pair in pairs for device in pair))
    ports = {device: NicPort({device.kind: device.name}) for device in every}
    for a, b in pairs:
        kept, merged = ports[a], ports[b]
        # Two netdevs stay separate ports even if they share an RDMA device, as in a bond.
        if kept.names.keys().isdisjoint(merged.names):
            kept.names |= merged.names
            ports |= {DeviceName(kind, name): kept for kind, name in merged.names.items()}
    return ports


def _set(
    port: NicPort, fact: HostFact, notes: Notes, writer: Notes | None, hardware: Hardware
) -> None:
    old = port.settings.get(fact.key)
    port.settings[fact.key] = fact
    if not old or not writer or old.value == fact.value or None in (old.value, fact.value):
        return
    if fact.key == "address 4":  # Files and commands add to an interface's addresses.
        port.settings["more subnets"] = fact._replace(key="more subnets", value=True)
    if writer is not notes and not _is_settled(writer, notes, fact):
        clause = f"{notes.source.path.name} holds, and not {writer.source.path.name}"
        if not hardware.guess(HostGuess.DISPUTED, clause):
            port.settings[fact.key] = fact._replace(value=None)
    if writer is notes and fact.branches != old.branches[: len(fact.branches)]:
        port.settings[fact.key] = fact._replace(value=None)
        reason = f"whether this or line {old.position.line} holds depends on a condition"
        notes.skip_line(reason, "lint the tool's output", fact.position)
    elif (
        writer is not notes and notes.kind > HostFileKind.CONFIG and not fact.key.startswith("env ")
    ):
        where = old.position.seen_from(fact.position)
        message = f"This disagrees with {where}, which is for the same host. This one is checked."
        hint = "apply the configuration again, or remove the file that is out of date"
        notes.reading.report.warning("host-files-disagree", message, hint, fact.position)


def _is_settled(first: Notes, second: Notes, fact: HostFact) -> bool:
    """Whether the second file surely wins: it shows the running state, or is read later."""
    if fact.key.startswith("env "):
        return Place.JOB not in (place_of(first.source.path), place_of(second.source.path))
    is_ordered = second.kind is HostFileKind.CONFIG and second.source.path.name[:1].isdigit()
    return is_ordered or second.kind is HostFileKind.OUTPUT or fact.key.startswith("unfollowed")


def _pair_by_order(ports: list[NicPort], hardware: Hardware) -> list[NicPort]:
    """A script that names as many netdevs as RDMA devices is assumed to list both in one order."""
    with_qos = sorted(
        (port for port in ports if port.has_qos),
        key=lambda port: min(fact.position for fact in port.facts_of(_QOS)),
    )
    netdevs = [p for p in with_qos if "netdev" in p.names and "rdma" not in p.names]
    rdmas = [p for p in with_qos if "rdma" in p.names and "netdev" not in p.names]
    if len(netdevs) != len(rdmas):
        # A netdev whose RDMA device the script looks up needs no partner.
        netdevs = [port for port in netdevs if not port.facts_of(_OF_RDMA)]
    if not (netdevs and rdmas):
        return ports
    names = (listed(port.name for port in each) for each in (netdevs, rdmas))
    clause = "the RDMA side of {} is {}".format(*names)
    if not (_are_shown_as_pairs(netdevs, rdmas) or hardware.guess(HostGuess.PAIRING, clause)):
        return ports
    if len(netdevs) == len(rdmas):
        for netdev, rdma in zip(netdevs, rdmas, strict=True):
            netdev.names = rdma.names | netdev.names
            netdev.inherit(rdma)
        return [port for port in ports if port not in rdmas]
    if _agree(rdmas):
        for netdev in netdevs:
            netdev.inherit(rdmas[0])
    return ports


def _are_shown_as_pairs(netdevs: list[NicPort], rdmas: list[NicPort]) -> bool:
    """By names such as eth_rail0 and roce_rail0, or by a branch of the script for each pair."""

    def marks(port: NicPort) -> set[object]:
        branches = (branch for fact in port.facts_of(_QOS) for branch in fact.branches)
        return {*re.findall(r"_([a-z]\w*\d)$", port.name), *(branches if netdevs[1:] else ())}

    counts = Counter(mark for port in (*netdevs, *rdmas) for mark in marks(port))
    return len(netdevs) == len(rdmas) and all(
        any(counts[mark] == 2 for mark in marks(netdev) & marks(rdma))
        for netdev, rdma in zip(netdevs, rdmas, strict=True)
    )


def _agree(ports: list[NicPort]) -> bool:
    values: dict[str, object] = {}
    facts = (fact for port in ports for fact in port.settings.values())
    return all(values.setdefault(fact.key, fact.value) == fact.value for fact in facts)


def for_unnamed(ports: Iterable[NicPort]) -> str:
    return f"the settings that name no NIC are for {listed(port.name for port in ports)}"


def _apply_unnamed(
    unnamed: list[NicPort], named: list[NicPort], hardware: Hardware
) -> list[NicPort]:
    """Settings for NICs that a script finds at run time apply to all NICs, if they all agree."""
    if not unnamed or not _agree(unnamed):
        for number, port in enumerate(unnamed, 1):
            port.names["pci"] = f"(NIC {number})"
        return [*named, *unnamed]
    every, *others = unnamed
    for other in others:
        every.inherit(other)
    with_qos = [port for port in named if port.has_qos]
    if not (with_qos and all(_agree([every, port]) for port in with_qos)):
        return [*named, every]
    if not hardware.guess(HostGuess.UNNAMED, for_unnamed(with_qos)):
        return [*named, every]
    if not any("netdev" in port.names for port in with_qos) and _agree(with_qos):
        every.inherit(with_qos[0])
        return [*named, every]
    for port in with_qos:
        port.inherit(every)
    return named
