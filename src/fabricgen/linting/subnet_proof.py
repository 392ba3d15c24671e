"""Names the guess that a fault in a subnet's existing files rests on, whichever rule found it."""

from collections.abc import Iterable

from fabricgen.findings import Severity
from fabricgen.findings.positions import Position
from fabricgen.linting.rule import Fault, Faults, Rule
from fabricgen.linting.subnets import managers
from fabricgen.network.model import Network
from fabricgen.network.subnet_guesses import alone, subnet_guesses

_FAMILIES = ("ib-", "mtu-ipoib-")
# These follow from InfiniBand itself, and not from how OpenSM's parsers take a word.
_OF_EVERY_MANAGER = {
    *("ib-code-invalid", "ib-default-partition-open", "ib-duplicate-pkey", "ib-enforcement-off"),
    *("ib-ipoib-absent", "ib-ipoib-too-fast", "ib-manager-demoted", "ib-managers-differ"),
    *("ib-nccl-pkey", "ib-no-full-member", "ib-sl-dropped", "ib-lane-starved"),
}


def hold_against_subnet_guesses(network: Network, found: Faults) -> None:
    site = network.site
    rules = [r for r in found if found[r] and r.id.startswith(_FAMILIES) and site.is_read]
    rules = [rule for rule in rules if rule.severity is not Severity.INFO]
    for subnet in site.subnets.values() if rules else ():
        if not (guesses := list(subnet_guesses(site, subnet))):
            continue
        own = _marks(rules, alone(site, subnet))
        for guess in guesses if (asked := [rule for rule in rules if own[rule]]) else ():
            for rule, kept in _marks(asked, guess.rival()).items():
                lost = own[rule] - kept
                found[rule][:] = (
                    _on(guess.clause, f) if _mark(f) in lost else f for f in found[rule]
                )
    nvidias = _files_of_nvidia(network) if rules else set()
    clause = "NVIDIA's manager reads it as OpenSM does"
    for rule in (
        r for r in rules if r.severity is Severity.ERROR and r.id not in _OF_EVERY_MANAGER
    ):
        found[rule][:] = (
            _on(clause, fault) if fault.origin.position.file in nvidias else fault
            for fault in found[rule]
        )


def _on(clause: str, fault: Fault) -> Fault:
    return fault._replace(guess=fault.guess or clause)


def _mark(fault: Fault) -> tuple[Position, str]:
    return fault.origin.position, fault.message


def _marks(rules: Iterable[Rule], network: Network) -> dict[Rule, set[tuple[Position, str]]]:
    return {rule: set(map(_mark, rule.check(network) if rule.check else ())) for rule in rules}


def _files_of_nvidia(network: Network) -> set[str]:
    own = (manager for manager in managers(network) if manager.software == "nvidia")
    return {f.raw.file for each in own for f in (each.options, each.partitions, each.policy) if f}
