"""Cables whose ends disagree on QoS, and which end is wrong."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from functools import cache
from typing import NamedTuple

from fabricgen.findings.positions import Origin
from fabricgen.linting.blame import if_whole
from fabricgen.linting.rule import shared_by_rules
from fabricgen.network.crossings import Crossing
from fabricgen.network.model import Network
from fabricgen.network.ports import End
from fabricgen.network.roce_paths import lacks_roce, mode_in_effect, takes_tags
from fabricgen.network.topology import Plug
from fabricgen.nvue.views.qos import DEFAULT_ROCE
from fabricgen.site.model import Switch
from fabricgen.values.qos import PortQos, Setting

# The DSCP matters to the last one alone.
_VALUES: dict[Setting, Callable[[PortQos, int], Hashable]] = {
    Setting.MODE: lambda qos, _: bool(qos.pfc) and qos.mode != "lossy",
    Setting.PFC: lambda qos, _: qos.pfc,
    Setting.DSCP_MAP: lambda qos, dscp: qos.dscp_map[dscp],
}
_OWN_QUEUE = "RoCE needs a queue of its own"


class Dispute(NamedTuple):
    setting: Setting
    odd: End
    peer: End
    dscp: int = 0
    guess: str = ""

    @property
    def origin(self) -> Origin:
        return self.odd.origin(self.setting, self.dscp)


def qos_of(end: End) -> PortQos:
    assert end.settings.qos  # Only ends that have QoS are compared.
    return end.settings.qos


def if_stated(end: End, setting: Setting, number: int = 0) -> str:
    """The guess behind a QoS setting that an existing switch's file does not write."""
    switch, view = end.device, end.view
    if not (isinstance(switch, Switch) and view):
        return ""
    if view.services.leaves_to_files("qos"):
        return f"the QoS that {switch.name} gets from outside NVUE's settings is the default"
    sources = view.sources(end.port, setting, number)
    profile = sources[0][2] if len(sources) > 1 else "default-global"
    if any(view.has(path) for path in sources if path[:1] == ("qos",) and path[2:]):
        return ""
    # The guide gives the defaults of a named profile's DSCPs and weights, and of nothing else.
    if profile != "default-global" and setting in (Setting.PFC, Setting.TRUST, Setting.ECN):
        return f"the profile `{profile}` inherits nothing"
    return "" if view.has(("qos", "roce")) else if_whole(switch)


def _differences(x: PortQos, y: PortQos) -> list[tuple[Setting, int]]:
    differs = {
        Setting.MODE: x.mode != y.mode,
        Setting.TRUST: x.trusts_dscp != y.trusts_dscp,
        Setting.PFC: x.pfc != y.pfc,
    }
    has_maps = x.trusts_dscp and y.trusts_dscp and x.dscp_map != y.dscp_map
    dscps = (dscp for dscp in range(64 * has_maps) if x.dscp_map[dscp] != y.dscp_map[dscp])
    return [
        *((each, 0) for each in differs if differs[each]),
        *((Setting.DSCP_MAP, d) for d in dscps),
    ]


@shared_by_rules
def disputes(network: Network) -> list[Dispute]:
    if network.site.is_read:
        return list(_Judge(network).disputes())
    # In an intent, the end that departs from the design is wrong.
    found = []
    for a, x, b, y in network.traffic.qos_links_where(_differences):
        for setting, dscp in _differences(x, y):
            is_upper = b.origin(setting, dscp).rank > a.origin(setting, dscp).rank
            found.append(Dispute(setting, b, a, dscp) if is_upper else Dispute(setting, a, b, dscp))
    return found


class _Judge:
    """Among existing configs, only a difference that RoCE meets is a fault."""

    def __init__(self, network: Network) -> None:
        self._network, self._paths = network, network.roce_paths
        # Each existing host has flows of its own, and one for each DSCP will do.
        self._flows = list(
            {(f.fabric, f.dscp): f for f in network.traffic.data_flows if f.hosts}.values()
        )
        self._sent = {f.dscp for f in (*self._flows, *network.traffic.cnp_flows) if f.hosts}
        self._votes = cache(self._count_votes)

    def disputes(self) -> Iterator[Dispute]:
        if not (self._paths.running or self._paths.hosted):
            return
        links = self._network.traffic.qos_links_where(
            lambda x, y: _differences(x, y) or y.mode == "off"
        )
        for a, x, b, y in links:
            if a.is_of_dpu or b.is_of_dpu:  # Its QoS is a NIC's, which this file does not show.
                continue
            is_lacking = lacks_roce(a) or lacks_roce(b)
            for each in self._lacking(a, b) if is_lacking else self._differing(a, x, b, y):
                is_shown = self._paths.crossing(b) is Crossing.SHOWN
                guesses = (
                    "" if is_shown else f"RoCE crosses {each.odd}",
                    each.guess,
                    *(if_stated(end, each.setting, each.dscp) for end in (each.odd, each.peer)),
                )
                yield each._replace(guess=next(filter(None, guesses), ""))

    def _lacking(self, a: End, b: End) -> Iterator[Dispute]:
        """All else that is wrong with such a switch follows from this."""
        hosted, qos = self._paths.hosted.values(), qos_of(a)
        is_bare = not a.view and {Setting.PFC, Setting.TRUST, Setting.TOS} <= qos.unknown
        if is_bare and not self._paths.running:
            return
        for odd, peer in ((end, far) for end, far in ((a, b), (b, a)) if lacks_roce(end)):
            # Lossy RoCE gets through a switch with no QoS, which marks its one queue.
            needs_pfc = any(nic.roce.lossless for nic in hosted) if lacks_roce(peer) else False
            is_sure = needs_pfc or qos_of(peer).pfc
            yield Dispute(Setting.MODE, odd, peer, guess="" if is_sure else _OWN_QUEUE)

    def _differing(self, a: End, x: PortQos, b: End, y: PortQos) -> Iterator[Dispute]:
        nic = None if a.view else self._paths.nics.get(Plug(a.device.name, a.port))
        if (x.pfc or y.pfc) and mode_in_effect(x, a.view) != mode_in_effect(y, b.view):
            is_alone = a.view or x.pfc or any(n.roce.lossless for n in self._paths.nics.values())
            yield self._vote(Setting.MODE, a, b, guess="" if is_alone else "RoCE is to be lossless")
        elif x.pfc != y.pfc:
            yield from self._priorities(a, b, x.pfc ^ y.pfc, nic.roce.priority if nic else None)
        if x.trusts_dscp != y.trusts_dscp:
            yield from self._trust(*((b, a) if x.trusts_dscp else (a, b)))
        for setting, dscp in _differences(x, y):
            is_unused = nic and nic.knows(Setting.TOS) and dscp not in self._sent
            if setting is Setting.DSCP_MAP and not is_unused:
                guess = "" if dscp in self._sent else f"some host sends DSCP {dscp}"
                yield self._vote(setting, a, b, dscp, guess)

    def _priorities(
        self, a: End, b: End, lone: frozenset[int], nics_own: int | None
    ) -> Iterator[Dispute]:
        """A port may pause more priorities than its peer, for the sake of other hosts."""
        crossing = (flow for flow in self._flows if self._paths.crossing(b, flow))
        used = (
            {nics_own}
            if nics_own is not None
            else {qos_of(b).priority_of(f.dscp) for f in crossing}
        )
        if used & lone or not qos_of(a).pfc & qos_of(b).pfc:
            yield self._vote(Setting.PFC, a, b)
        elif not (used or self._flows):
            yield self._vote(Setting.PFC, a, b, guess=f"priority {min(lone)} is in use")

    def _trust(self, blind: End, peer: End) -> Iterator[Dispute]:
        own, paused = qos_of(blind), qos_of(peer).pfc
        # A NIC sends its DSCP whatever it trusts, and a port can give all packets RoCE's priority.
        is_pinned = own.untrusted_priority and (own.untrusted_priority in paused or not paused)
        if (blind.view or own.pfc) and not is_pinned:
            host = peer.device
            is_tagged = isinstance(host, Switch) or any(each.vlan for each in host.interfaces)
            guess = "no VLAN tag carries RoCE's priority" if is_tagged and takes_tags(blind) else ""
            yield Dispute(Setting.TRUST, blind, peer, guess=guess)

    def _vote(self, setting: Setting, a: End, b: End, dscp: int = 0, guess: str = "") -> Dispute:
        """The wrong end leaves RoCE unpaused, or takes fewer edits, or departs from the recipe."""
        value, votes = _VALUES[setting], self._votes(b.settings.fabric, setting, dscp)

        crossing = {
            flow.dscp for flow in self._flows if not a.view or self._paths.crossing(b, flow)
        }

        def standing(end: End) -> tuple[object, ...]:
            qos = qos_of(end)
            serves = setting is not Setting.MODE and sum(map(qos.pauses, crossing))
            is_usual = value(qos, dscp) == value(DEFAULT_ROCE, dscp)
            return serves, votes[value(qos, dscp)], is_usual, -end.origin(setting, dscp).rank

        odd, peer = sorted((a, b), key=standing)
        return Dispute(setting, odd, peer, dscp, guess)

    def _count_votes(self, fabric: str, setting: Setting, dscp: int) -> Counter[Hashable]:
        """A switch has one vote for each value on it, and the hosts one for each line."""
        unknown = Setting.PFC if setting is Setting.MODE else setting
        ends = self._network.ports.where(
            lambda port: port.fabric == fabric and port.qos and unknown not in port.qos.unknown
        )
        voters = {
            (
                _VALUES[setting](qos_of(end), dscp),
                end.device.name if end.view else end.origin(setting, dscp).position.file,
            )
            for end in ends
            if not lacks_roce(end)
        }
        return Counter(value for value, _ in voters)
