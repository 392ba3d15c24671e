"""Descriptions, subinterfaces and bridge ports that NVUE accepts and the switch cannot honour."""

from collections import Counter
from collections.abc import Iterator

from fabricgen.findings import Severity
from fabricgen.linting.blame import fault_at, if_whole
from fabricgen.linting.mtus import BRIDGE_TAKES_SMALLEST
from fabricgen.linting.rule import Fault, rule
from fabricgen.network.model import Network
from fabricgen.values.qos import Setting


@rule("port-description", Severity.WARNING)
def description(network: Network) -> Iterator[Fault]:
    """An interface's description has an apostrophe, or a character that is not ASCII.

    Cumulus Linux does not parse those.
    """
    for switch, view in network.switches():
        for name, text in view.links.descriptions().items():
            if "'" in text or not text.isascii():
                what = "an apostrophe" if "'" in text else "a character that is not ASCII"
                message = f"The description of {switch.name} {name} has {what}."
                yield fault_at(switch, message, "write it without", view.links.description(name)[1])


@rule("port-description-comma", Severity.WARNING)
def description_comma(network: Network) -> Iterator[Fault]:
    """A port that PTM checks has a comma in its description.

    PTM takes the comma for the end of a field.
    """
    for cable, origin in network.site.cable_origins.items():
        ends = (cable.a_device, cable.a_port), (cable.b_device, cable.b_port)
        for name, port in ends if origin.position.file.endswith(".dot") else ():
            if switch := network.site.switches.get(name):
                text, source = switch.view.links.description(port)
                if "," in text:
                    message = f"The description of {name} {port}, which PTM checks, has a comma."
                    yield fault_at(switch, message, "write it without", source)


@rule("port-subinterface-vlan-one", Severity.ERROR)
def subinterface_vlan_one(network: Network) -> Iterator[Fault]:
    """A routed subinterface is on VLAN 1.

    NVUE cannot create it.
    """
    for switch, view in network.switches():
        for sub in (sub for sub in view.bridging.routed_subinterfaces if sub.vlan == 1):
            message = f"{switch.name} {sub.name} is a routed subinterface on VLAN 1."
            hint = f"use another VLAN, or route on {sub.parent} itself"
            yield fault_at(switch, message, hint, sub.source)


@rule("port-subinterface-bridged", Severity.ERROR)
def subinterface_bridged(network: Network) -> Iterator[Fault]:
    """A routed subinterface has a VLAN that is also in the bridge.

    Its port cannot both route and bridge that tag. Where the port does not bridge it, this is
    a warning: NVIDIA advises against it all the same.
    """
    for switch, view in network.switches():
        for name, parent, vlan, source in view.bridging.routed_subinterfaces:
            if listing := view.bridging.vlans.get(vlan):
                message = f"{switch.name} {name} routes VLAN {vlan}, which is also in the bridge."
                hint = f"use another tag, or route on vlan{vlan}"
                is_apart = vlan not in view.vlans(parent)
                yield fault_at(switch, message, hint, source, listing, is_doubtful=is_apart)


@rule("system-reserved-vlan", Severity.ERROR)
def reserved_vlan(network: Network) -> Iterator[Fault]:
    """A bridge has a VLAN that the switch keeps for itself.

    Those are 3725 to 3999 and, with MLAG, 4094 for the peer link and 4000 to 4064 for layer 3
    VNIs. `system global reserved vlan` moves the two ranges.
    """
    for switch, view in network.switches():
        for reserved, purpose, cause in view.bridging.reservations():
            for vlan, source in view.bridging.vlans.items():
                if vlan in reserved:
                    message = f"{switch.name} bridges VLAN {vlan}, which it keeps for {purpose}."
                    fault = fault_at(switch, message, "use another VLAN", source, cause)
                    fault = fault._replace(slip=(switch.name, purpose))
                    by_default = fault._replace(guess=if_whole(switch), lacks=(cause,))
                    yield fault if view.has(cause) else by_default


@rule("mtu-bridge-lowered", Severity.WARNING)
def bridge_lowered(network: Network) -> Iterator[Fault]:
    """One bridge port has a smaller MTU than most, on a switch that routes between VLANs.

    A bridge takes the MTU of its smallest port, and its VLAN interfaces take the bridge's.
    """
    for switch, view in network.switches():
        inheriting = [svi for svi in view.svis.values() if not view.configured_mtu(svi)]
        ports = view.bridge_ports if inheriting else ()
        mtus = {port: view.ports[port].mtu for port in ports if view.kind(port) != "peerlink"}
        for usual, count in Counter(mtus.values()).most_common(1):
            for port, mtu in mtus.items() if 2 * count > len(mtus) else ():
                if mtu < usual:
                    message = (
                        f"{switch.name} {port} has MTU {mtu}, which lowers the whole bridge and"
                        f" {inheriting[0]} from the {usual} of the other ports."
                    )
                    hint = f"raise it to {usual}: a host may stay below its switch port"
                    fault = fault_at(switch, message, hint, *view.sources(port, Setting.MTU))
                    yield fault._replace(guess=BRIDGE_TAKES_SMALLEST * network.site.is_read)
