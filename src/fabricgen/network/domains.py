"""Which VLANs and VRFs of different switches are one network, whether or not its paths work."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import NamedTuple

from fabricgen.network.topology import Topology, carries_data
from fabricgen.nvue.views.switch import SwitchView
from fabricgen.site.model import Cable, Site, Switch


class LocalDomain(NamedTuple):
    """One switch's VLAN, its VRF, or the link of one of its routed interfaces."""

    switch: str
    vlan: int | None = None
    vrf: str | None = None
    interface: str | None = None
    bridge: str | None = None  # Only where another bridge has a VLAN of this number.

    def __str__(self) -> str:
        what = f"VLAN {self.vlan}" if self.vlan else self.interface or f"the VRF {self.vrf}"
        return f"{what}{f' of {self.bridge}' if self.bridge else ''} on {self.switch}"


def vlan_domain(switch: Switch, bridge: str, vlan: int) -> LocalDomain:
    return LocalDomain(switch.name, vlan, bridge=switch.view.bridging.rival(bridge, vlan))


def domain_of(switch: Switch, interface: str) -> LocalDomain:
    """The VLAN that an interface routes, or else its own link."""
    if vlan := _vlan_of(switch.view, interface):
        return vlan_domain(switch, switch.view.bridging.vlan_interfaces[vlan][interface], vlan)
    return LocalDomain(switch.name, interface=interface)


def interfaces_by_tag(view: SwitchView, port: str) -> dict[int | None, str]:
    """A port's subinterfaces, and under None its bond or the port itself."""
    logical = view.logical(port)
    found: dict[int | None, str] = {None: logical}
    return found | {tag: name for name in view.subinterfaces(logical) if (tag := view.tag(name))}


def domains_at(switch: Switch, port: str) -> dict[int | None, LocalDomain]:
    """Where a port puts the frames of each tag. None stands for untagged ones."""
    view, ports = switch.view, switch.view.bridging.ports
    found: dict[int | None, LocalDomain | None] = {None: None}
    if own := ports.get(view.logical(port)):
        found |= {vlan: vlan_domain(switch, own.bridge, vlan) for vlan in own.vlans}
    for tag, interface in interfaces_by_tag(view, port).items():
        if own := ports.get(interface):
            found[tag] = vlan_domain(switch, own.bridge, own.untagged) if own.untagged else None
        else:
            found[tag] = LocalDomain(switch.name, interface=interface)
    return {tag: domain for tag, domain in found.items() if domain}


def _vlan_of(view: SwitchView, interface: str) -> int | None:
    settings = view.table.get(interface)
    return settings.get("vlan") if settings.get("type") == "svi" else None


class DisjointSets:
    """Each set is known by one of its members."""

    def __init__(self) -> None:
        self._parents: dict[Hashable, Hashable] = {}

    def __getitem__(self, member: Hashable) -> Hashable:
        parents = self._parents
        while member in parents:
            parent = parents[member]
            if parent in parents:  # Shorten the way for the next time.
                parents[member] = parents[parent]
            member = parent
        return member

    def join(self, a: Hashable, b: Hashable) -> None:
        if (a := self[a]) != (b := self[b]):
            self._parents[a] = b


class Domains:
    """The broadcast and routing domains of switches that share an underlay.

    It errs on the side of joining: route maps, ACLs and the state of links are left out.
    """

    def __init__(
        self, site: Site, topology: Topology, names: set[str], cables: list[Cable]
    ) -> None:
        self.switches = {name: each for name, each in site.switches.items() if name in names}
        self.without_config = sorted(names - self.switches.keys())
        self._topology, self._cables = topology, cables

    @cached_property
    def _bridged(self) -> DisjointSets:
        return self._joined({n: s for n, s in self.switches.items() if s.view.bridge_ports})

    @cached_property
    def _linked(self) -> DisjointSets:
        """With the links of pure routers too, which are many and join no two VLANs."""
        return self._joined(self.switches)

    @cached_property
    def vlans_by_vni(self) -> dict[int, list[LocalDomain]]:
        found = defaultdict(list)
        for switch in self.switches.values():
            for vni in switch.view.routing.vnis:
                if vni.vlan:
                    found[vni.number].append(vlan_domain(switch, vni.bridge, vni.vlan))
        return dict(found)

    def _joined(self, switches: dict[str, Switch]) -> DisjointSets:
        sets = DisjointSets()
        for number, vlans in self.vlans_by_vni.items():
            for vlan in vlans:
                sets.join(vlan, (self, number))
        for cable in self._cables:
            if (a := switches.get(cable.a_device)) and (b := switches.get(cable.b_device)):
                near, far = domains_at(a, cable.a_port), domains_at(b, cable.b_port)
                for tag in near.keys() & far.keys():
                    sets.join(near[tag], far[tag])
        return sets

    @cached_property
    def _routers(self) -> dict[Hashable, list[LocalDomain]]:
        """The VRFs that have an interface in each broadcast domain."""
        found = defaultdict(list)
        for name, switch in self.switches.items():
            for port in switch.view.routed:
                link = domain_of(switch, port)
                found[self._linked[link]].append(LocalDomain(name, vrf=switch.view.vrf(port)))
        return dict(found)

    @cached_property
    def _routed(self) -> DisjointSets:
        sets = DisjointSets()
        for name, switch in self.switches.items():
            sets.join(LocalDomain(name, vrf="default"), self)
            for vni in (vni for vni in switch.view.routing.vnis if vni.vrf):
                sets.join(LocalDomain(name, vrf=vni.vrf), (self, vni.number))
        for first, *others in self._routers.values():
            for other in others:
                sets.join(other, first)
        return sets

    @cached_property
    def _leaks(self) -> set[frozenset[Hashable]]:
        return {frozenset(self._routed[vrf] for vrf in pair) for pair in self._crossings()}

    def _crossings(self) -> Iterator[tuple[LocalDomain, LocalDomain]]:
        """The pairs of VRFs of which one has routes into the other."""
        exporters: dict[str, dict[Hashable, LocalDomain]] = defaultdict(dict)
        importers: dict[str, dict[Hashable, LocalDomain]] = defaultdict(dict)
        for name, switch in self.switches.items():
            view = switch.view
            pairs = (*(leak[:2] for leak in view.vrfs.leaks()), *view.vrfs.static_leaks())
            yield from ((LocalDomain(name, vrf=a), LocalDomain(name, vrf=b)) for a, b in pairs)
            for target in (target for target in view.routing.route_targets if target.vrf):
                vrf = LocalDomain(name, vrf=target.vrf)
                table = exporters if target.exported else importers
                for pattern in target.matching_imports if target.exported else [target.pattern]:
                    table[pattern][self._routed[vrf]] = vrf
        for pattern, vrfs in importers.items():
            yield from ((a, b) for a in vrfs.values() for b in exporters[pattern].values())

    def broadcast_domain(self, local: LocalDomain) -> Hashable:
        """A value that is equal for the VLANs that trunks or a VNI join."""
        return self._bridged[local]

    def vni(self, local: LocalDomain) -> int | None:
        """The VNI that carries a VLAN, on its own switch or on one that it is trunked to."""
        return self._vnis.get(self._bridged[local])

    @cached_property
    def _vnis(self) -> dict[Hashable, int]:
        return {self._bridged[self, number]: number for number in sorted(self.vlans_by_vni)}

    def central_gateway(self, local: LocalDomain) -> tuple[Switch, str] | None:
        """The switch and interface that route a VLAN for the VTEPs that only bridge it."""
        return self._central.get(self._bridged[local]) if self._central else None

    @cached_property
    def _central(self) -> dict[Hashable, tuple[Switch, str]]:
        return {
            self._bridged[domain_of(switch, svi)]: (switch, svi)
            for switch in self.switches.values()
            if switch.view.overlay.is_central_gateway
            for svi in switch.view.svis.values()
        }

    def router(self, local: LocalDomain) -> LocalDomain | None:
        """A VRF that has an interface in the same broadcast domain, on any switch."""
        return next(iter(self._routers.get(self._linked[local], ())), None)

    def routing_domain(self, vrf: LocalDomain) -> Hashable:
        """A value that is equal for the VRFs that a link, a VLAN or a VNI joins."""
        return self._routed[vrf]

    def leaks_with(self, vrf: LocalDomain) -> set[Hashable]:
        """The routing domains that a VRF has routes into, or that have routes into it."""
        own = self._routed[vrf]
        return {domain for pair in self._leaks if own in pair for domain in pair}

    def has_way_out(self, vrf: LocalDomain) -> bool:
        """Whether it has a static route, or a BGP neighbor outside the default VRF."""
        return any(
            self._routed[LocalDomain(name, vrf=own)] == self._routed[vrf]
            for name, switch in self.switches.items()
            for own in (
                *(each.vrf for each in switch.view.sessions.peerings if each.vrf != "default"),
                *switch.view.vrfs.with_static_routes(),
            )
        )

    def routed_vlans(self, vrf: LocalDomain) -> set[LocalDomain]:
        switch = self.switches[vrf.switch]
        own = (port for port in switch.view.routed if switch.view.vrf(port) == vrf.vrf)
        return {local for port in own if (local := domain_of(switch, port)).vlan}

    def has_uncabled_port(self, local: LocalDomain) -> bool:
        """Whether a VLAN or a VRF is on a port whose far end no cable gives."""
        switch = self.switches[local.switch]
        view = switch.view
        cabled = set(map(view.logical, self._topology.ports(switch.name)))
        if local.vlan:
            loose = (domains_at(switch, port) for port in {*view.bridge_ports} - cabled)
            return any(local in each.values() for each in loose)
        routed = (port for port in view.routed if not _vlan_of(view, port))
        return any(view.vrf(p) == local.vrf and p.partition(".")[0] not in cabled for p in routed)


class DomainsBySwitch(dict[str, Domains]):
    """Looks only at the underlays that it is asked about."""

    def __init__(self, site: Site, topology: Topology) -> None:
        self._site, self._topology = site, topology

    @cached_property
    def _planes(self) -> dict[str, list[str]]:
        """The switches of each switch's plane, which share an underlay though cables be missing."""
        fabrics = self._topology.fabrics.items()
        flat = {name for name, own in fabrics if any(cable.plane is None for cable in own.cables)}
        planes: dict[Hashable, list[str]] = defaultdict(list)
        for name, switch in self._site.switches.items():
            plane = None if switch.fabric in flat else self._topology.plane(name)
            planes[switch.fabric, plane].append(name)
        return {name: plane for plane in planes.values() for name in plane}

    def __missing__(self, start: str) -> Domains:
        names, cables, waiting = set[str](), dict[Cable, None](), {start}
        while waiting:
            first = waiting.pop()
            names.update(plane := self._planes.get(first, [first]))
            for cable in (cable for name in plane for cable in self._topology.cables_of(name)):
                if cable.a_role != "host" and carries_data(cable):
                    cables[cable] = None
                    waiting |= {cable.a_device, cable.b_device}
            waiting -= names
        domains = Domains(self._site, self._topology, names, list(cables))
        self.update(dict.fromkeys(names, domains))
        return domains
