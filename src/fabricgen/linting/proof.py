"""Keeps an error to what existing files prove. Every rule's faults pass through here."""

import re
from collections.abc import Callable, Collection, Iterator

from fabricgen.findings import Severity, Skipped
from fabricgen.findings.phrases import listed
from fabricgen.linting.premises import premises_of
from fabricgen.linting.rule import Fault, Faults, Rule
from fabricgen.linting.subnet_proof import hold_against_subnet_guesses
from fabricgen.network.absences import LostLine, Topic, lost_lines
from fabricgen.network.guesses import Guess, Guessed, guesses
from fabricgen.network.model import Network
from fabricgen.values.groups import grouped
from fabricgen.values.names import natural_order

_WORD = re.compile(r"\w+(?:[.:-]\w+)*")
_MOST_NAMED = 3
_Run = Callable[[Network, Rule], list[Fault]]


def weigh(network: Network, found: Faults, run: _Run) -> tuple[Faults, list[Skipped]]:
    """Each fault with the guess that it rests on, less those that an unread line answers."""
    found = {rule: list(faults) for rule, faults in found.items()}
    skipped = list(_hold_against_lost_lines(network, found))
    if not network.site.is_read:  # An intent leaves nothing else to guess.
        return found, skipped
    hold_against_subnet_guesses(network, found)
    devices = {name for _, _, fault in _sure(found) for name in devices_named(network, fault)}
    for guess in guesses(network, devices) if devices else ():
        _hold_against(guess, network, found, run)
    return found, skipped


def _sure(found: Faults) -> list[tuple[Rule, int, Fault]]:
    return [
        (rule, index, fault)
        for rule, faults in found.items()
        if rule.severity is not Severity.INFO
        for index, fault in enumerate(faults)
        if not (fault.guess or fault.is_note)
    ]


def devices_named(network: Network, fault: Fault) -> list[str]:
    """A fault is about the devices that it blames, and those that it holds them against."""
    site = network.site
    others = (w for w in _WORD.findall(fault.message) if w in site.switches or w in site.hosts)
    return list(dict.fromkeys((*fault.devices, *others)))


def _lost_line(network: Network, rule: Rule, fault: Fault) -> LostLine | None:
    words, lines = _WORD.findall(fault.message), list[LostLine]()
    asked = [Topic.at(path) for path in fault.lacks] or premises_of(rule.id)
    for switch in filter(None, map(network.site.switches.get, devices_named(network, fault))):
        view = switch.view
        if switch.unread or view.refusals or view.has_network_snippets:
            ports = {word for word in words if view.has_interface(word) or word.startswith("swp")}
            lines += lost_lines(switch, asked, ports, fault.sought)
    lines = [line for line in lines if line.is_secret or network.site.is_read]
    return max(lines, key=lambda line: line.is_certain, default=None)


def _hold_against_lost_lines(network: Network, found: Faults) -> Iterator[Skipped]:
    """A line that surely makes the setting has a finding of its own, which is then the only one."""
    answered: list[tuple[LostLine, str]] = []
    for rule, faults in found.items():
        found[rule] = []
        for fault in faults:
            is_note = fault.is_note or rule.severity is Severity.INFO
            if is_note or not (line := _lost_line(network, rule, fault)):
                found[rule].append(fault)
            elif line.is_certain:
                answered.append((line, rule.id))
            else:
                place = line.position.seen_from(fault.origin.position)
                guess = f"{place}, which {_why(line)}, does not change it"
                found[rule].append(fault._replace(guess=guess))
    for alike in grouped(dict.fromkeys(answered), lambda each: each[0]):
        line, rules = alike[0][0], listed(rule_id for _, rule_id in alike)
        place = f"{line.position.file}:{line.position.line}"
        yield Skipped(f"{rules} on {line.switch}", f"that depends on {place}, which {_why(line)}")


def _why(line: LostLine) -> str:
    return "holds a secret" if line.is_secret else "was not read"


def _hold_against(guess: Guess, network: Network, found: Faults, run: _Run) -> None:
    tried = [each for each in _sure(found) if guess.taken.keys() & devices_named(network, each[2])]
    rivals = guess.rivals() if tried else []
    for own in grouped(tried, lambda each: each[0]):
        rule = own[0][0]
        again = [f for rival in rivals for f in run(rival, rule)]
        # Another reading may blame the other end, or hold a switch against another neighbor.
        places = {fault.origin.position for fault in again}
        parties = {frozenset(fault.devices) for fault in again}
        for _, index, fault in own:
            if fault.origin.position not in places and frozenset(fault.devices) not in parties:
                words = _phrase(guess, devices_named(network, fault))
                found[rule][index] = fault._replace(guess=words)


def _phrase(guess: Guess, devices: Collection[str]) -> str:
    named = [name for name in devices if name in guess.taken][:_MOST_NAMED]
    taken = {name: guess.taken[name] for name in named}
    match guess.kind:
        case Guessed.SITE:
            folders = set(taken.values())
            folders = folders if len(folders) > 1 else set(guess.taken.values())
            return f"{listed(sorted(folders, key=natural_order))} are one site"
        case Guessed.PAIR:
            return f"{named[0]} and {taken[named[0]]} are one MLAG pair"
        case Guessed.RELEASE:
            return listed(f"{name} runs {release}" for name, release in taken.items())
        case Guessed.PLATFORM:
            return listed(f"{name} is like an {model}" for name, model in taken.items())
        case Guessed.HOST:
            return taken[named[0]]
        case Guessed.ROLE:
            alike = grouped(named, taken.__getitem__)
            return listed(_with_role(own, taken[own[0]]) for own in alike)


def _with_role(names: list[str], role: str) -> str:
    plural = "leaves" if role == "leaf" else f"{role}s"
    return f"{listed(names)} are {plural}" if names[1:] else f"{names[0]} is a {role}"
