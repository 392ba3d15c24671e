"""What the two leaves of an MLAG pair must agree on."""

from collections import Counter
from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.findings.positions import Origin, culprit
from fabricgen.linting.blame import if_whole
from fabricgen.linting.rule import Fault, latecomers, rule, undo
from fabricgen.network.holders import loopback_sources
from fabricgen.network.model import Network
from fabricgen.network.redundancy import Pair
from fabricgen.nvue.views.mlag import Identity, MlagView
from fabricgen.site.model import RELEASE, Switch
from fabricgen.site.origins import Path
from fabricgen.values.groups import grouped


def _blamed(pair: Pair, *sources: Path) -> tuple[Origin, Switch, Switch]:
    """The origin that departs from the design, its switch, and the other switch."""
    origins = [switch.origins.of(*sources) for switch in pair]
    origin = culprit(*origins)
    return (origin, *pair) if origin is origins[0] else (origin, pair[1], pair[0])


def _facts(switch: Switch) -> dict[str, tuple[object, tuple[Path, ...]]]:
    view = switch.view
    facts: dict[str, tuple[object, tuple[Path, ...]]] = {
        "MLAG": ("on" if view.mlag.is_on else "off", (MlagView.STATE_SOURCE,))
    }
    facts.update((what, (value, sources)) for what, value, sources in view.mlag.identities)
    for number, vlan, vrf, source in view.routing.vnis:
        facts[f"the VNI of {f'VLAN {vlan}' if vlan else vrf}"] = number, (source[:-1],)
    return facts


@rule("mlag-pair-mismatch", Severity.ERROR)
def pair_mismatch(network: Network) -> Iterator[Fault]:
    """The leaves of a pair differ in their MLAG state, MACs, shared address or VNIs.

    The pair does not form, or drops what other VTEPs send to the leaf that lacks something.
    """
    facts = {switch: _facts(switch) for pair in network.mlag_pairs for switch in pair}
    uses = Counter(each[:2] for switch in facts for each in switch.view.mlag.identities)

    def is_stray(leaf: Switch, what: str) -> bool:
        """Whether it lacks an identity, or has that of another pair."""
        own = next((each for each in leaf.view.mlag.identities if each.what == what), None)
        return bool(own and (not leaf.view.has(own.sources[0]) or uses[own[:2]] > 1))

    for pair in network.mlag_pairs:
        compared = facts[pair[0]] | facts[pair[1]]
        if network.site.is_read and not all(leaf.view.mlag.is_on for leaf in pair):
            compared = {"MLAG": compared["MLAG"]}  # The rest follows from that.
        for what, (_, sources) in compared.items():
            suspects = pair[::-1] if facts[pair[1]]["MLAG"][0] == "off" else pair
            origin, odd, other = _blamed(suspects, *sources)
            if network.site.is_read and is_stray(other, what) > is_stray(odd, what):
                origin, odd, other = other.origins.of(*sources[:1]), other, odd
            ours, theirs = (facts[each].get(what, (None,))[0] or "unset" for each in (odd, other))
            if ours != theirs:
                message = f"On {odd.name}, {what} is {ours}, and on its peer {other.name} {theirs}."
                hint = f"{undo(origin)}, or apply it to both leaves"
                # With a MAC of its own for MLAG, a pair needs the anycast one only to route.
                is_spare = what == "anycast MAC" and network.site.is_read and not _routes(pair)
                lacking = (s for s in _sketchy(pair) if not any(map(s.view.has, sources)))
                guess = if_whole(*lacking) if network.site.is_read else ""
                names = odd.name, other.name
                yield Fault(origin, names, message, hint, is_doubtful=is_spare, guess=guess)


def _sketchy(pair: Pair) -> Iterator[Switch]:
    """The leaves whose files show nothing of MLAG, or nothing of the pair's VTEP."""
    has_vtep = any(leaf.view.routing.is_vtep for leaf in pair)
    return (s for s in pair if not s.view.mlag.backups or s.view.routing.is_vtep < has_vtep)


def _routes(pair: Pair) -> bool:
    return any(vni.vrf for leaf in pair for vni in leaf.view.routing.vnis)


def _collide(network: Network, a: Pair, b: Pair, what: str) -> bool:
    """Whether anything sees both pairs under this identity."""
    if what == "MLAG MAC":
        far = {link.far_device for leaf in a for link in network.topology.links(leaf.name)}
        return any(leaf.name in far for leaf in b)
    is_one_domain = network.evpn_domains[a[0]] == network.evpn_domains[b[0]]
    return is_one_domain and (what == "shared address" or (_routes(a) and _routes(b)))


@rule("mlag-duplicate-identity", Severity.ERROR)
def duplicate_identity(network: Network) -> Iterator[Fault]:
    """Two MLAG pairs have one MAC or shared address.

    Other VTEPs take them for one pair, and send each the other's traffic. In existing configs, a
    MAC that neither VXLAN routing nor a bond between the pairs depends on is a warning.
    """

    def origin_of(holder: tuple[Pair, Identity]) -> Origin:
        return _blamed(holder[0], *holder[1].sources)[0]

    holders = (
        (pair, identity)
        for pair in network.mlag_pairs
        for identity, peers in zip(*(leaf.view.mlag.identities for leaf in pair), strict=True)
        if identity.value and (identity.value == peers.value or not network.site.is_read)
    )
    for sharing in grouped(holders, lambda holder: (holder[0][0].fabric, *holder[1][:2])):
        for late, (first, _) in latecomers(sharing, origin_of):
            (a, b), (what, value, _) = late
            message = f"{a.name} and {b.name} have the {what} {value}, and so has {first[0].name}."
            is_idle = network.site.is_read and not _collide(network, late[0], first, what)
            hint = "give each pair its own"
            fault = Fault(origin_of(late), (a.name, b.name), message, hint, is_doubtful=is_idle)
            is_open = is_idle and what == "MLAG MAC" and not network.topology.links(a.name)
            yield fault._replace(guess="a bond joins the two pairs" * is_open)


@rule("mlag-wrong-backup", Severity.ERROR)
def wrong_backup(network: Network) -> Iterator[Fault]:
    """A leaf's backup address is not one of its peer's.

    When the peer link fails, both leaves then stay active, and hosts' traffic loops or is lost.
    A backup passes in the VRF of the peer's eth0 if that gets its address by DHCP. One that the
    peer has in another VRF is a warning.
    """
    for pair in network.mlag_pairs:
        for leaf, peer in (pair, pair[::-1]):
            for backup in leaf.view.mlag.backups if leaf.view.mlag.is_on else ():
                yield from _backup_faults(network, leaf, peer, backup)


def _backup_faults(network: Network, leaf: Switch, peer: Switch, backup: str) -> Iterator[Fault]:
    vrf, addresses = leaf.view.mlag.backup_vrf(backup), peer.view.addresses
    names = leaf.name, peer.name
    on_eth0 = [own.text for own in addresses if own.interface == "eth0"]
    is_open = not peer.view.has(("interface", "eth0", "vrf"))  # A switch comes with it in `mgmt`.
    origin = leaf.origins.of(MlagView.BACKUP_SOURCE)
    if vrfs := [own.vrf for own in addresses if own.text == backup and not own.anycast]:
        if vrf not in vrfs and not (is_open and vrf == "mgmt" and backup in on_eth0):
            message = (
                f"The MLAG backup of {leaf.name}, {backup}, is in the VRF {vrf}, and {peer.name}"
                f" has that address in {vrfs[0]}."
            )
            hint = f"set `mlag backup {backup} vrf {vrfs[0]}`"
            yield Fault(origin, names, message, hint, guess="no router joins the two VRFs")
        return
    if not on_eth0 and vrf == ("mgmt" if is_open else peer.view.vrf("eth0")):
        return
    origin = culprit(origin, peer.origins.of(("interface", "lo")))
    if network.site.is_read and peer.view.routing.router_id == backup:
        origin = peer.origins.of(*loopback_sources(peer))  # That has moved.
    message = f"The MLAG backup of {leaf.name}, {backup}, is no address of {peer.name}."
    hint = "use the peer's loopback, or its management address with `vrf mgmt`"
    is_bare = network.site.is_read and not any(
        own.interface == "lo" and not own.anycast for own in addresses
    )
    yield Fault(origin, names, message, hint, guess=if_whole(peer) * is_bare, sought=backup)


@rule("mlag-release-mismatch", Severity.WARNING)
def release_mismatch(network: Network) -> Iterator[Fault]:
    """The leaves of a pair run different releases.

    NVIDIA supports that only for as long as an upgrade takes.
    """
    known = (pair for pair in network.mlag_pairs if all(s.is_release_exact for s in pair))
    for pair in (pair for pair in known if pair[0].release != pair[1].release):
        origin, odd, other = _blamed(pair, RELEASE)
        message = f"{odd.name} runs {odd.release}, and its MLAG peer {other.name} {other.release}."
        yield Fault(origin, (odd.name, other.name), message, "finish the upgrade of this pair")
