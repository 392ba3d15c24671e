"""The hardware of an MLAG pair, and the bonds that its two leaves present as one."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from fabricgen.findings import Severity
from fabricgen.findings.phrases import number_ranges
from fabricgen.findings.positions import Origin
from fabricgen.linting.blame import if_whole
from fabricgen.linting.rule import Fault, rule
from fabricgen.network.model import Network
from fabricgen.network.redundancy import Pair
from fabricgen.nvue.views.mlag import MlagView
from fabricgen.site.model import PLATFORM, Switch
from fabricgen.site.origins import Path
from fabricgen.values.qos import Setting


class _Fact(NamedTuple):
    """Something that one half of a bond has."""

    switch: Switch
    bond: str
    words: str
    sources: list[Path]
    value: object

    def origin(self) -> Origin:
        return self.switch.origins.of(*self.sources)

    def __str__(self) -> str:
        return f"{self.switch.name} {self.bond} has {self.words}"


def _bonds_by_id(switch: Switch) -> dict[object, str]:
    return {number: bond for bond, number in switch.view.mlag.bond_ids.items() if number}


def _twins(pair: Pair) -> Iterator[tuple[str, str]]:
    """The bonds that have one id, and of the rest those that have one name."""
    ours, theirs = map(_bonds_by_id, pair)
    yield from ((bond, theirs[number]) for number, bond in ours.items() if number in theirs)
    matched = {side[n] for side in (ours, theirs) for n in ours.keys() & theirs.keys()}
    lone = {*ours.values(), *theirs.values()} - matched
    on_both = lone.intersection(*(switch.view.bonds.values() for switch in pair))
    yield from ((bond, bond) for bond in sorted(on_both))


def _id(switch: Switch, bond: str) -> _Fact:
    number = switch.view.mlag.bond_ids.get(bond)
    words = f"MLAG id {number}" if number else "no MLAG id"
    return _Fact(switch, bond, words, [MlagView.id_source(bond)], number)


def _vlans(switch: Switch, bond: str) -> _Fact:
    vlans, untagged = sorted(switch.view.vlans(bond)), switch.view.untagged_vlan(bond)
    words = f"VLAN {number_ranges(vlans)}" if vlans else "no VLAN"
    words += f" with {untagged} untagged" if untagged in vlans else ""
    # A port is a member of its untagged VLAN, whether or not that is listed.
    value = {*vlans, untagged}, untagged
    return _Fact(switch, bond, words, switch.view.bridging.port_sources(bond), value)


def _mtu(switch: Switch, bond: str) -> _Fact:
    mtu = switch.view.ports[bond].mtu
    return _Fact(switch, bond, f"MTU {mtu}", switch.view.sources(bond, Setting.MTU), mtu)


@rule("mlag-bond-mismatch", Severity.ERROR)
def bond_mismatch(network: Network) -> Iterator[Fault]:
    """The two halves of an MLAG bond differ in their id, VLANs or MTU.

    MLAG does not copy settings between the leaves. The bond does not form, or what gets through
    depends on the leaf that a flow is hashed to. Another MTU alone is a warning.
    """
    compared = [
        (fact(pair[0], ours), fact(pair[1], theirs), fact is _mtu)
        for pair in network.mlag_pairs
        # A leaf without MLAG is reported as that.
        if all(leaf.view.mlag.is_on for leaf in pair)
        for ours, theirs in _twins(pair)
        for fact in (_id, _vlans, _mtu)
    ]
    compared += [
        (_mtu(a, "peerlink"), _mtu(b, "peerlink"), True)
        for a, b in network.mlag_pairs
        if a.view.has_interface("peerlink") and b.view.has_interface("peerlink")
    ]
    counts = Counter((half.bond, half.words) for a, b, _ in compared for half in (a, b))

    def oddness(half: _Fact) -> tuple[float, ...]:
        """Short of an override, the like bonds of other pairs tell best which half is right."""
        rank = half.origin().rank
        return int(rank), -counts[half.bond, half.words], rank

    for a, b, is_mtu in compared:
        if a.value != b.value:
            odd, peer = sorted((a, b), key=oddness, reverse=True)
            message = f"{odd}, but its other half {peer}."
            hint = "give the bond the same settings on both leaves"
            devices = odd.switch.name, peer.switch.name
            # A file that sets MLAG up is taken to have all of its bonds' settings.
            sketchy = (half for half in (a, b) if not half.switch.view.mlag.backups)
            lacking = (h.switch for h in sketchy if not any(map(h.switch.view.has, h.sources)))
            guess = if_whole(*lacking) if network.site.is_read and not is_mtu else ""
            yield Fault(odd.origin(), devices, message, hint, is_doubtful=is_mtu, guess=guess)


@rule("mlag-model-mismatch", Severity.WARNING)
def model_mismatch(network: Network) -> Iterator[Fault]:
    """The leaves of a pair are different models.

    NVIDIA supports MLAG between identical switches only.
    """
    for pair in network.mlag_pairs:
        odd, peer = sorted(pair, key=lambda switch: -switch.origins.of(PLATFORM).rank)
        if odd.platform and peer.platform and odd.platform is not peer.platform:
            message = (
                f"{odd.name} is an {odd.platform.name}, and its MLAG peer {peer.name} an"
                f" {peer.platform.name}."
            )
            hint = "pair like switches, or use EVPN multihoming"
            yield Fault(odd.origins.of(PLATFORM), (odd.name, peer.name), message, hint)
