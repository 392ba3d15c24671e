"""Whether BGP or OSPF comes up between two switches, and if not, why. Only those two are read."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from fabricgen.findings.positions import Origin
from fabricgen.nvue.tree import Path
from fabricgen.nvue.views.policy import USUAL_OSPF_TERMS
from fabricgen.nvue.views.session import EVPN, Peering, Terms
from fabricgen.nvue.views.switch import Address
from fabricgen.site.model import Switch


class BreakReason(Enum):
    """Why routes do not pass between two ends."""

    PORT_DOWN = auto()
    SPEEDS_DIFFER = auto()
    LONE_BOND = auto()  # Only the far end speaks LACP, and it gets no answer.
    BPDU_GUARD = auto()
    NO_BGP = auto()  # The neighbor is missing, or switched off.
    WRONG_ASN = auto()
    LONE_PASSWORD = auto()
    FEWER_FAMILIES = auto()
    NO_OSPF = auto()
    OSPF_DIFFERS = auto()
    SUBNETS_DIFFER = auto()


def session_failures(ours: Terms, theirs: Terms) -> list[BreakReason]:
    """What one end of a BGP session has that does not fit the other."""
    found = {
        BreakReason.NO_BGP: not ours.is_on,
        BreakReason.WRONG_ASN: not ours.accepts(theirs.own_asn),
        BreakReason.LONE_PASSWORD: ours.has_password and not theirs.has_password,
        BreakReason.FEWER_FAMILIES: not theirs.families <= ours.families,
    }
    return [failure for failure, holds in found.items() if holds]


class Speaker(NamedTuple):
    """One end of a BGP session."""

    switch: Switch
    peering: Peering

    @property
    def source_addresses(self) -> list[Address]:
        """The addresses that it connects from. Empty if that depends on its routes."""
        peering, addresses = self.peering, self.switch.view.addresses
        if source := peering.terms.update_source:
            return [a for a in addresses if source in (a.interface, a.text)]
        return [
            a for a in addresses if a.vrf == peering.vrf and a.prefix.holds(peering.address or 0)
        ]

    @property
    def is_out_of_reach(self) -> bool:
        """Whether it names a one-hop eBGP neighbor that no subnet of the switch holds."""
        peering, terms, view = self.peering, self.peering.terms, self.switch.view
        is_indirect = terms.is_multihop or terms.update_source or terms.accepts(terms.own_asn)
        is_known = view.addresses and not any(refusal.is_masked for refusal in view.refusals)
        is_global = not peering.name.lower().startswith("fe80:") and peering.vrf != "mgmt"
        may_connect = is_indirect or terms.is_passive or self.source_addresses
        return bool(is_known and is_global and not may_connect)

    def answer_at(self, far: Switch, target: Address) -> "Speaker | None":
        """The other end of a numbered session, on the switch that has its address, `target`."""
        sources = {own.prefix.address for own in self.source_addresses}
        ours = {a.prefix.address for a in self.switch.view.addresses if a.vrf == self.peering.vrf}
        for peering in (each for each in far.view.sessions.numbered if each.vrf == target.vrf):
            # It is enough for one end to connect from the address that the other expects.
            if peering.address in sources or (
                peering.address in ours and target in Speaker(far, peering).source_addresses
            ):
                return Speaker(far, peering)
        # A neighbor that is named by its interface takes the other address of a /30 or a /31.
        return LinkEnd(far, target.interface).unnumbered or self._listener(far, target)

    def _listener(self, far: Switch, target: Address) -> "Speaker | None":
        if not far.view.sessions.listens:
            return None
        possible = self.source_addresses or filter(
            self.may_connect_from, self.switch.view.addresses
        )
        names = (own.text for own in possible if own.prefix.version == target.prefix.version)
        found = (far.view.sessions.dynamic(target.vrf, name) for name in names)
        return next((Speaker(far, peering) for peering in found if peering), None)

    def may_connect_from(self, own: Address) -> bool:
        """Whether its routes can make this the source address, where no setting decides that."""
        view, vrf = self.switch.view, self.peering.vrf
        if self.peering.terms.update_source or self.source_addresses or own.vrf != vrf:
            return False
        if not own.is_loopback:
            return True
        # A packet takes the address of its link. One that has none borrows the loopback's.
        links = [name for name in view.routing_links if view.vrf(name) == vrf]
        numbered = {
            each.interface
            for each in view.addresses
            if each.prefix.version == own.prefix.version
            and each.prefix.address != own.prefix.address
        }
        return not numbered.issuperset(links) or (not links and len(numbered) < 2)

    def missing_families(self, answer: "Speaker") -> list[str]:
        """The families that only the other end has active, and that the session is there for."""
        ours, theirs = self.peering.terms.families, answer.peering.terms.families
        shared, view = ours & theirs, self.switch.view
        has_other_routes = view.routing.ospf_links or "default" in view.vrfs.with_static_routes()
        is_on_link = not self.peering.terms.update_source and self.source_addresses
        is_underlay = shared == {EVPN} and is_on_link and not has_other_routes
        is_v6 = not answer.peering.address or (is_on_link and ":" in answer.peering.name)
        # IPv4 is on by default, and a switch with hosts and no VNI needs no EVPN.
        needs = {
            "ipv4-unicast": not answer.peering.address or is_underlay,
            "ipv6-unicast": is_v6
            and any(
                own.prefix.version == 6 for own in (*view.addresses, *answer.switch.view.addresses)
            ),
            EVPN: view.routing.is_vtep or not view.has_host_ports,
        }
        return [family for family in sorted(theirs - ours) if needs.get(family) or not shared]

    def failure(self, answer: "Speaker") -> BreakReason | None:
        """Why this end lets the session carry no routes of the underlay."""
        for why in session_failures(self.peering.terms, answer.peering.terms):
            if why is not BreakReason.FEWER_FAMILIES or self._lacks_the_underlay(answer):
                return why
        return None

    def _lacks_the_underlay(self, answer: "Speaker") -> bool:
        shared = self.peering.terms.families & answer.peering.terms.families
        return bool({*self.missing_families(answer)} - {EVPN, *["ipv6-unicast"] * bool(shared)})

    def origin(self, *setting: str) -> Origin:
        return self.switch.origins.of(*self.peering.sources(*setting))

    def asn_origin(self) -> Origin:
        return self.switch.origins.of(*self.peering.asn_sources)

    def family_origin(self, family: str) -> Origin:
        return self.switch.origins.of(*self.peering.family_sources(family))

    def __str__(self) -> str:
        return f"{self.switch.name} {self.peering.name}"


class LinkEnd(NamedTuple):
    """A port, a bond or a subinterface that faces another switch."""

    switch: Switch
    interface: str

    @property
    def runs_ospf(self) -> bool:
        """By an area on the interface, or by an area's `network`."""
        view = self.switch.view
        if self.interface in view.routing.ospf_links:
            return True
        over = view.forwarding.ospf_networks_over
        if not view.forwarding.has_ospf_networks:
            return False
        is_named = any(any(over(own.vrf, own.prefix.address)) for own in self.numbered)
        return is_named and view.routing.allows_ospf(self.interface)

    @property
    def is_routing(self) -> bool:
        """Whether a BGP neighbor or OSPF is on it."""
        return self.interface in self.switch.view.routing_links or self.runs_ospf

    @property
    def is_bridged(self) -> bool:
        """Whether a bridge takes its frames. A tag with no subinterface goes to the port's."""
        view, name = self.switch.view, self.interface
        return (name if view.has_interface(name) else name.partition(".")[0]) in view.bridging.ports

    @property
    def mtu(self) -> int:
        return self.switch.view.mtu(self.switch.view.mtu_giver(self.interface))

    @property
    def speaks_lacp(self) -> bool:
        return self.switch.view.speaks_lacp(self.interface)

    @property
    def unnumbered(self) -> Speaker | None:
        peering = self.switch.view.sessions.unnumbered.get(self.interface)
        return peering and Speaker(self.switch, peering)

    def listener_for(self, caller: Speaker) -> Speaker | None:
        """The dynamic neighbor that answers an unnumbered one at the far end of its link."""
        view, ours = self.switch.view, LinkEnd(caller.switch, caller.peering.name)
        # It connects from its address in a /30 or a /31, and otherwise from its link-local one.
        own = next((each.text for each in ours.numbered if each.prefix.size <= 4), None)
        peering = view.sessions.dynamic(view.vrf(self.interface), own or "fe80::1")
        if peering and not own:
            peering = peering._replace(name=self.interface, address=None)
        return peering and Speaker(self.switch, peering)

    def sessions(self, far: "LinkEnd | None") -> Iterator[tuple[Speaker, Speaker | None]]:
        """Its BGP neighbors that stand for the far end, each with the answer if there is one."""
        if speaker := self.unnumbered:
            yield speaker, far and (far.unnumbered or far.listener_for(speaker))
        subnets = self.switch.view.prefixes.get(self.interface, ())
        for peering in self.switch.view.sessions.numbered:
            if any(own.holds(peering.address or 0) for own in subnets):
                speaker = Speaker(self.switch, peering)
                if not far:
                    yield speaker, None
                    continue
                for target in far.switch.view.addresses:
                    if target.prefix.address == peering.address:
                        yield speaker, speaker.answer_at(far.switch, target)

    @property
    def ospf_terms(self) -> dict[Path, str]:
        """An interface that an area's `network` takes in needs no settings of its own."""
        view = self.switch.view
        link = view.policy.ospf_interfaces.get(self.interface)
        if (link and link.has_area) or not self.runs_ospf:
            return link.terms if link else {}
        runs = (view.ospf.interface(a.interface, a.vrf, a.prefix, None) for a in self.numbered)
        areas = [str(each.area) for each in runs if each]
        terms = link.terms if link else USUAL_OSPF_TERMS
        return terms | {("area",): areas[0]} if areas else terms

    def ospf_differences(self, far: "LinkEnd") -> list[Path]:
        """The OSPF settings that both ends have to share, and do not."""
        theirs = far.ospf_terms
        return [path for path, own in self.ospf_terms.items() if theirs.get(path, own) != own]

    def ospf_refuses_mtu(self, far: "LinkEnd") -> bool:
        """Whether the end with the smaller MTU drops the other's database descriptions."""
        small = min(self, far, key=lambda end: end.mtu)
        link = small.switch.view.policy.ospf_interfaces.get(small.interface)
        return self.mtu != far.mtu and not (link and link.ignores_mtu)

    def ospf_origin(self, setting: Path) -> Origin:
        view, source = self.switch.view, ("interface", self.interface, "router", "ospf", *setting)
        if setting == ("area",) and not view.has(source):
            over = view.forwarding.ospf_networks_over
            source = next((p for a in self.numbered for p in over(a.vrf, a.prefix.address)), source)
        return self.switch.origins.of(source)

    def subnets_apart(self, far: "LinkEnd") -> tuple[Address, Address] | None:
        """An IPv4 address of each end, if both are numbered and they share no subnet."""
        ours, theirs = self.numbered, far.numbered
        is_shared = any(a.prefix.holds(b.prefix.address) for a in ours for b in theirs)
        return (ours[0], theirs[0]) if ours and theirs and not is_shared else None

    @property
    def numbered(self) -> list[Address]:
        own = (each for each in self.switch.view.addresses if each.interface == self.interface)
        return [each for each in own if "ipv4" in each.source and each.prefix.size > 1]

    def __str__(self) -> str:
        return f"{self.switch.name} {self.interface}"


class Break(NamedTuple):
    """Why a link carries nothing, with the end at fault and the one that it faces."""

    failure: BreakReason
    near: LinkEnd
    far: LinkEnd | None = None  # None: that switch has no config.
    speaker: Speaker | None = None  # The near end's BGP neighbor, if the fault is in that.
    answer: Speaker | None = None


def facing_interfaces(
    a: Switch, port: str, b: Switch | None, far_port: str
) -> Iterator[tuple[str, str]]:
    """A cable's ports or their bonds, and then the subinterfaces of each tag that either has."""
    near, far = a.view.logical(port), b.view.logical(far_port) if b else far_port
    yield near, far
    ours = {a.view.tag(name): name for name in a.view.subinterfaces(near)}
    theirs = {b.view.tag(name): name for name in b.view.subinterfaces(far)} if b else {}
    for tag in filter(None, ours | theirs):
        yield ours.get(tag, f"{near}.{tag}"), theirs.get(tag, f"{far}.{tag}")
