"""Which ports RoCE crosses.

In an intent, it may cross every port of its fabric. An existing fabric also has borders, management
switches and storage ports, whose QoS is their own affair.
"""

from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING

from fabricgen.host.effective import nic_qos
from fabricgen.network.crossings import Crossing, hop_of
from fabricgen.network.ports import End
from fabricgen.network.topology import Plug
from fabricgen.network.uncabled import Uncabled
from fabricgen.nvue.views.switch import SwitchView
from fabricgen.site.model import Cable, Switch
from fabricgen.values.qos import PortQos, RoceMode, Setting

if TYPE_CHECKING:
    from fabricgen.network.model import Network
    from fabricgen.network.traffic import Flow, Sender


def mode_in_effect(qos: PortQos, view: SwitchView | None) -> RoceMode:
    """A port's RoCE mode, or the one that its profiles make by hand."""
    if qos.mode != "off" or not view or "roce-lossless" in view.buffer.lossless_pools:
        return qos.mode
    return "lossless" if qos.pfc else "lossy" if qos.trusts_dscp or qos.link_pause else "off"


def lacks_roce(end: End) -> bool:
    return bool(end.settings.qos and mode_in_effect(end.settings.qos, end.view) == "off")


def has_own_profile(end: End) -> bool:
    return bool(end.view and end.settings.qos is not end.view.buffer.usual_qos)


def takes_tags(end: End) -> bool:
    """Whether a switch port may get a packet's priority from its VLAN tag."""
    if not (view := end.view):
        return False
    tagged = (vlan for vlan in view.vlans(end.port) if vlan != view.untagged_vlan(end.port))
    return any(tagged) or bool(view.subinterfaces(view.logical(end.port)))


def _is_set_up(sender: "Sender") -> bool:
    """False of a NIC that is known only by its name, or by a dump of its factory settings."""
    is_marked = (
        sender.roce.trusts_dscp if sender.knows(Setting.TRUST) else sender.knows(Setting.TOS)
    )
    return sender.roce.lossless or is_marked


class RocePaths:
    def __init__(self, network: "Network") -> None:
        self._network, self._site = network, network.site
        self._topology, self._crossings = network.topology, network.crossings
        self._found: dict[object, Crossing] = {}
        self._kin: dict[tuple[str, int], tuple[set[Plug], frozenset[str]]] = {}

    @cached_property
    def running(self) -> frozenset[str]:
        """The switches that are set up for RoCE on any port."""
        views = self._network.views
        return frozenset(
            name
            for settings, ports in self._network.ports.by_settings.items()
            for name in {name for name, _ in ports} & views.keys()
            if settings.qos and mode_in_effect(settings.qos, views[name]) != "off"
        )

    @cached_property
    def nics(self) -> dict[Plug, "Sender"]:
        """The NICs that send RoCE, by their own port and by their switch's."""
        found: dict[Plug, Sender] = {}
        senders = self._network.traffic.senders
        with_recipe = {name for each in senders if _is_set_up(each) for name in each.names}
        for sender in senders:
            for name in sender.names:
                own, far = Plug(name, sender.nic.netdev), self._topology.far_ends
                is_chosen = sender.nic.carries_nccl and name not in with_recipe
                is_served = own in far and far[own].device in self.running
                if _is_set_up(sender) or is_chosen or is_served:
                    found |= dict.fromkeys((own, far.get(own, own)), sender)
        return found

    @cached_property
    def hosted(self) -> dict[str, "Sender"]:
        """The switches that such a NIC is cabled to, each with one, a lossless one if any."""
        nics = sorted(self.nics.items(), key=lambda each: each[1].roce.lossless)
        return {plug.device: nic for plug, nic in nics if plug.device in self._site.switches}

    @property
    def usual_qos(self) -> PortQos | None:
        """That of a switch with RoCE, or else of a NIC, for a switch with none to follow."""
        views = self._network.views
        if self.running:
            return views[min(self.running)].buffer.usual_qos
        nics = (nic_qos(nic.roce) for nic in self.nics.values())
        return max(nics, key=lambda qos: bool(qos.pfc), default=None)

    @cached_property
    def in_subnets(self) -> dict[str, str]:
        """The switches with an address in the subnet of a RoCE NIC that has no cable, with it."""
        set_up = {name for s in self._network.traffic.senders if _is_set_up(s) for name in s.names}
        lone = {
            address.subnet: str(each)
            for each in self._network.attachments.interfaces
            if each.roce and not each.attachments and each.host.name in set_up
            for address in each.interface.addresses
        }
        return {
            switch.name: lone[own.prefix.subnet]
            for switch, view in (self._network.switches() if lone else ())
            for own in view.addresses
            if own.prefix.subnet in lone and own.vrf != "mgmt"
        }

    @cached_property
    def _uncabled(self) -> Uncabled:
        return Uncabled(self._site)

    def _has_hosts(self, name: str) -> bool:
        """Whether a port that serves hosts, by its settings, leads to anything but a switch."""
        view, cables = self._network.views[name], self._topology.cables_of(name)
        inner = {view.logical(link.port) for link in self._topology.links(name)}
        routed = (port for port in view.prefixes if port.startswith(("swp", "bond")))
        ports = {*view.bridge_ports, *routed} - view.routing_links - inner - {"peerlink"}
        return bool(ports) or any(cable.a_role == "host" for cable in cables)

    @cached_property
    def _bystanders(self) -> set[str]:
        """The switches with hosts of their own and no RoCE, such as a management switch."""
        others = self._site.switches.keys() - self.running - self._likely_edges
        return set(filter(self._has_hosts, others))

    def has_loose_uplink(self, switch: Switch) -> bool:
        """Whether it routes the underlay over a port that leads to no config here."""
        far_ends, links = self._topology.far_ends, switch.view.routing_links
        ends = (far_ends.get(Plug(switch.name, p)) for p in links if self._is_inner(switch, p))
        return any(not far or far.device not in self._site.switches for far in ends)

    def _is_inner(self, switch: Switch, port: str) -> bool:
        return port in switch.view.table.front_ports and bool(
            self._uncabled.peer_role(switch, port)
        )

    @cached_property
    def serving(self) -> frozenset[str]:
        """The switches that have RoCE hosts, by those hosts' files or by their own QoS."""
        return frozenset((*self.hosted, *self.in_subnets, *filter(self._has_hosts, self.running)))

    @cached_property
    def _likely_edges(self) -> frozenset[str]:
        """With the switches that lead on to unknown ones, and the leaves that have lost RoCE.

        Such a leaf has some QoS left, or the uplinks or the VNIs of a leaf that runs RoCE. A border
        leaf has those too, and is known by its sessions to the outside.
        """
        switches = self._site.switches

        def marks(name: str) -> set[frozenset[object]]:
            view = switches[name].view
            vnis = (vni.number for vni in view.routing.vnis)
            return {frozenset(view.routing_links), frozenset(vnis)} - {frozenset()}

        def is_border(name: str) -> bool:
            peerings = switches[name].view.sessions.peerings
            in_tenants = any(peering.vrf != "default" for peering in peerings)
            return in_tenants or bool(self._uncabled.outside(switches[name]))

        known = {mark for name in self.serving for mark in marks(name)}
        all_border = all(map(is_border, self.serving))
        lost = (
            name
            for name in (switches.keys() - self.running if self.running else ())
            if self._has_hosts(name)
            if switches[name].view.buffer.has_qos
            or (known & marks(name) and (all_border or not is_border(name)))
        )
        open_ended = (name for name in self.running if self.has_loose_uplink(switches[name]))
        return frozenset((*self.serving, *lost, *open_ended))

    def crossing(self, end: End, flow: "Flow | None" = None) -> Crossing:
        """For any RoCE, or for the packets of one flow and of the NICs in its class."""
        if not self._site.is_read:
            return Crossing.SHOWN
        # Each existing host has flows of its own, and those of one DSCP go alike.
        key = end.device.name, end.port, flow and (flow.fabric, flow.dscp, bool(flow.hosts))
        if (crossing := self._found.get(key)) is None:
            crossing = self._of_any(end)
            if flow and crossing:
                own = self._of_flow(end, flow) if flow.hosts else Crossing.LIKELY
                crossing = min(crossing, own)
            self._found[key] = crossing
        return crossing

    def _of_any(self, end: End) -> Crossing:
        name, switch = end.device.name, self._site.switches.get(end.device.name)
        cable = self._topology.cable_at(name, end.port)
        if cable and not self._crossings.is_live(cable):
            return Crossing.NONE
        if Plug(name, end.port) in self.nics:
            return Crossing.SHOWN
        if not switch:
            return Crossing.NONE
        if cable and cable.a_role != "host":
            return self._of_link(cable)
        host = self._site.hosts.get(cable.a_device) if cable else None
        is_other_nic = host and any(nic.roce for nic in host.setup.nics)
        is_apart = is_other_nic or end.port in self._uncabled.outside(switch)
        return Crossing.LIKELY if name in self.running and not is_apart else Crossing.NONE

    def _of_link(self, cable: Cable) -> Crossing:
        hop, near, views = hop_of(cable), self._crossings.neighbors, self._network.views
        # RoCE goes through a bystander only where a switch has no other way.
        is_spare = all(near[name] - self._bystanders for name in hop - self._bystanders)
        if hop & self._bystanders and is_spare:
            return Crossing.NONE
        if hop in self._between_hosts:
            return Crossing.SHOWN
        lacking = hop.intersection(views) - self.running
        if hop in self._crossings.between(self.serving):
            # One that stands beside a switch with RoCE is in the same ECMP groups.
            is_meant = all(near[name] in self._places_with_roce for name in lacking)
            return Crossing.SHOWN if is_meant else Crossing.LIKELY
        if not lacking:
            ends = (cable.a_device, cable.a_port), (cable.b_device, cable.b_port)
            is_usual = all(
                name in views and views[name].ports[port].qos is views[name].buffer.usual_qos
                for name, port in ends
            )
            return Crossing.SHOWN if is_usual else Crossing.LIKELY
        if self._crossings.is_near(hop, self._likely_edges) and not hop & self._bystanders:
            return Crossing.LIKELY
        # With one leaf's config alone, its spine is on no path between two.
        leaf = next(iter(hop - lacking), "")
        is_only_way = self.serving <= {leaf} and leaf in self.running | self.serving
        is_spine = not any(map(self._has_hosts, lacking))
        return Crossing.LIKELY if is_only_way and is_spine else Crossing.NONE

    @cached_property
    def _between_hosts(self) -> set[frozenset[str]]:
        return self._crossings.between(self.hosted)

    @cached_property
    def _places_with_roce(self) -> set[frozenset[str]]:
        return {self._crossings.neighbors[name] for name in self.running}

    def _of_flow(self, end: End, flow: "Flow") -> Crossing:
        plugs, switches = self._kin_of(flow)
        if (plug := Plug(end.device.name, end.port)) in self.nics:
            return Crossing.SHOWN if plug in plugs else Crossing.NONE
        cable = self._topology.cable_at(*plug)
        if not cable or cable.a_role == "host":
            return Crossing.LIKELY
        if hop_of(cable) in self._crossings.between(switches):
            return Crossing.SHOWN
        # The NICs of another class talk among themselves, and any others may talk to these.
        others = self.hosted.keys() - switches
        is_theirs = others and not self._crossings.is_near(
            hop_of(cable), self._likely_edges - others
        )
        return Crossing.NONE if is_theirs else Crossing.LIKELY

    def _kin_of(self, flow: "Flow") -> tuple[set[Plug], frozenset[str]]:
        """The ports of the NICs that send in the flow's priority, and their switches."""
        if (key := (flow.fabric, flow.dscp)) not in self._kin:
            plugs: dict[bool, set[Plug]] = defaultdict(set)
            for plug, nic in self.nics.items():
                priorities = nic.roce.dscp_map
                own = priorities[nic.followed[0]], priorities[nic.roce.cnp_dscp]
                plugs[nic.nic.fabric == flow.fabric and priorities[flow.dscp] in own].add(plug)
            names = frozenset(plug.device for plug in plugs[True])
            self._kin[key] = plugs[True], names.intersection(self._site.switches)
        return self._kin[key]
