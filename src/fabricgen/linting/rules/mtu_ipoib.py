"""The MTUs of IPoIB interfaces, against those of their partitions."""

from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.host.effective import IPOIB_HEADER
from fabricgen.linting.rule import Fault, rule, undo
from fabricgen.network.attachments import HostInterface
from fabricgen.network.model import Network
from fabricgen.opensm.model import MTUS
from fabricgen.opensm.partition_rules import Statement
from fabricgen.values.groups import grouped


@rule("mtu-ipoib-partition", Severity.ERROR)
def ipoib_partition(network: Network) -> Iterator[Fault]:
    """An IPoIB interface's MTU is more than its partition carries.

    In datagram mode the limit is the broadcast group's MTU less 4 bytes.
    """
    groups = {
        (subnet.name, partition.pkey): (partition.name, partition.ipoib.mtu - IPOIB_HEADER)
        for subnet in network.site.subnets.values()
        for partition in subnet.config.partitions
        if partition.ipoib
    }
    used = [e for e in network.attachments.interfaces if _key(e) in groups] if groups else []
    for members in grouped(used, _key):
        subnet, pkey = _key(members[0])
        master = network.partitions[subnet].master
        statement = master.table.partitions[pkey].broadcast if master else None
        yield from _faults(members, *groups[subnet, pkey], statement)


def _key(each: HostInterface) -> tuple[str, int]:
    return each.interface.fabric, each.interface.pkey or 0


def _faults(
    members: list[HostInterface], name: str, most: int, statement: Statement | None
) -> Iterator[Fault]:
    """`statement` is the rule that makes the group, if it is in an existing file."""
    large = [each for each in members if each.mtu > most]
    # Where several hosts ask for more and none asks for less, the partition is the odd one.
    are_agreed = len({each.host.name for each in large}) > 1 and not any(
        0 < (each.interface.mtu or 0) <= most for each in members
    )
    for each in large:
        message = f"{each} has MTU {each.mtu}, and the partition `{name}` carries {most}."
        origin = each.origin("mtu")
        hint, guess = f"{undo(origin)}, or use {most}", ""
        code = next((code for code, mtu in MTUS.items() if mtu - IPOIB_HEADER >= each.mtu), None)
        if statement and code:
            word = statement.code("mtu").word or statement.start
            place = word.position.seen_from(origin.position)
            cures = f"use {most}", f"give the partition `mtu={code}` in its rule, on {place}"
            hint = ", or ".join(cures[::-1] if are_agreed else cures)
        if statement and not each.interface.is_datagram:
            guess = "the interface is in datagram mode"
        yield Fault(origin, (each.host.name,), message, hint, guess=guess)
