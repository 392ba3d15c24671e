"""Faults of a cable whose ends disagree."""

from collections.abc import Callable

from fabricgen.findings.positions import Origin
from fabricgen.linting.rule import Fault, undo
from fabricgen.network.crossings import is_inferred
from fabricgen.network.model import Network
from fabricgen.network.ports import End


def link_fault(
    odd: End, peer: End, origin: Origin, describe: Callable[[End], str], effect: str, cure: str = ""
) -> Fault:
    cure = cure or f"give both ends {describe(peer)}"
    return Fault(
        origin,
        (odd.device.name, peer.device.name),
        f"{odd} has {describe(odd)}, but its peer {peer} has {describe(peer)}. {effect}",
        f"{undo(origin)}, or {cure}" if origin.rank > 1 else cure,
    )


def if_direct(network: Network, device: str, port: str) -> str:
    """The guess behind a fault of the wire itself, where only a subnet tells of the cable."""
    is_guessed = is_inferred(network.site, network.topology.cable_at(device, port))
    return "one cable joins the two, with no device between" if is_guessed else ""


def is_in_use(network: Network, a: End, b: End) -> bool:
    """An existing port that is down or has no line has its own finding, and may lack anything."""
    return not network.site.is_read or (a.settings.up and b.settings.up)
