"""What the ib- rules share: the managers' files, and faults at a word in them."""

from collections.abc import Iterator

from fabricgen.findings import Fix
from fabricgen.findings.positions import Origin
from fabricgen.linting.rule import Fault
from fabricgen.network.model import Network
from fabricgen.opensm.deployment import ManagerFiles
from fabricgen.opensm.membership import MergedPartition
from fabricgen.opensm.options import OptionFile
from fabricgen.opensm.raw_file import Misreading, RawWord


def managers(network: Network) -> Iterator[ManagerFiles]:
    """The files of every manager. A generated subnet has none."""
    return (manager for each in network.partitions.values() for manager in each.managers)


def option_files(network: Network) -> Iterator[tuple[ManagerFiles, OptionFile]]:
    return ((manager, manager.options) for manager in managers(network) if manager.options)


def fault_at(
    word: RawWord,
    message: str,
    hint: str,
    cure: str | None = None,
    is_doubtful: bool = False,
    guess: str = "",
) -> Fault:
    """`cure` is what certainly belongs in the word's place."""
    fix = None if cure is None or "\r" in word.text else Fix(word.text, cure)
    return Fault(Origin(word.position), (), message, hint, fix, is_doubtful, guess=guess)


def fault_of(problem: Misreading, effect: str, is_doubtful: bool = False) -> Fault:
    word, message, hint, fix, guess = problem
    return Fault(
        Origin(word.position), (), f"{message} {effect}", hint, fix, is_doubtful, guess=guess
    )


def word_of(manager: ManagerFiles, key: str) -> RawWord:
    """An option's value, or the start of the file that lacks it."""
    assert manager.options
    return manager.options.word(key) or manager.options.raw.start


def merged_partitions(network: Network) -> Iterator[tuple[ManagerFiles, MergedPartition]]:
    for manager in managers(network):
        yield from ((manager, partition) for partition in manager.table.partitions.values())
