"""Faults in what a port does with RoCE, each with the guess that it rests on."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from fabricgen.findings.positions import Origin, culprit
from fabricgen.linting.qos_disputes import disputes, if_stated
from fabricgen.linting.rule import Fault, shared_by_rules
from fabricgen.network.crossings import Crossing
from fabricgen.network.model import Network
from fabricgen.network.ports import End
from fabricgen.network.roce_paths import has_own_profile, lacks_roce, takes_tags
from fabricgen.network.topology import Plug, ends_of
from fabricgen.network.traffic import Flow
from fabricgen.network.treatment import Treatment
from fabricgen.site.model import Switch
from fabricgen.values.qos import PortQos, Setting


def turn_roce_on(switch: Switch, like: PortQos | None) -> str:
    """The hint for an existing switch. `like` is the QoS that it has to suit."""
    is_lossy = like and like.mode != "off" and not like.pfc and Setting.PFC not in like.unknown
    command = f"`nv set qos roce mode {'lossy' if is_lossy else 'lossless'}`"
    undo = " remove what turns it off, and" * switch.view.has(("qos", "roce"))
    return f"turn RoCE on:{undo} add {command}"


@shared_by_rules
def blamed_settings(network: Network) -> dict[str, set[tuple[Setting, int]]]:
    """What is wrong with each existing device, by comparison with its peers."""
    found = defaultdict(set)
    for each in disputes(network) if network.site.is_read else ():
        found[each.odd.device.name].add((each.setting, each.dscp))
    return found


def mistreating_hops(
    network: Network,
    flows: Iterable[Flow],
    test: Callable[[Treatment], object],
    is_of_pfc: bool = False,
) -> Iterator[tuple[Flow, End, Treatment]]:
    """The ports whose treatment of a flow meets the test, unless another rule has the cause."""
    blamed = blamed_settings(network)
    if not network.site.is_read:
        yield from network.traffic.hops_where(flows, test)
        return
    followed = set()
    for flow in flows:
        causes = {(Setting.TRUST, 0), (Setting.DSCP_MAP, flow.dscp)}
        causes |= {(Setting.MODE, 0), (Setting.PFC, 0)} if is_of_pfc else set()
        if flow.hosts and all(causes & blamed[name] for name in flow.hosts):
            continue
        hops = [(hop, at) for _, hop, at in network.traffic.hops_where([flow], test)]
        plugs = _own_plugs(network, flow) if hops else set()
        own = [
            (h, at)
            for h, at in hops
            if h.device.name in flow.hosts or (h.device.name, h.port) in plugs
        ]
        # Senders whose own cables treat them well are not the ones to blame.
        is_served = bool(plugs) and not own
        cleared = replace(flow, origin=flow.origin._replace(rank=-1)) if is_served else flow
        # Each host has a flow, and one of a kind says all that there is about the other ports.
        kind = flow.fabric, flow.dscp, is_served
        for hop, at in own if kind in followed and plugs else hops:
            goes_by_tag = not (at.qos.trusts_dscp or at.priority) and takes_tags(hop)
            is_nic_lossy = not (hop.view or at.qos.trusts_dscp or at.qos.pfc)
            is_explained = causes & blamed[hop.device.name] or lacks_roce(hop)
            if not (is_explained or goes_by_tag or is_nic_lossy):
                yield cleared, hop, at
        followed.add(kind)


def _own_plugs(network: Network, flow: Flow) -> set[Plug]:
    cables = (cable for host in flow.hosts for cable in network.attachments.cables(host))
    return {plug for cable in cables for plug in ends_of(cable)}


def if_crossed(network: Network, end: End, flow: Flow | None = None) -> str:
    if flow and not flow.hosts:
        return f"the hosts send DSCP {flow.dscp}"
    is_shown = network.roce_paths.crossing(end, flow) is Crossing.SHOWN
    return "" if is_shown else f"RoCE crosses {end}"


def hop_fault(
    network: Network,
    flow: Flow,
    hop: End,
    origins: Iterable[Origin],
    message: str,
    hint: str,
    *settings: tuple[Setting, int],
    guess: str = "",
) -> Fault:
    """A flow meets a port that mistreats it. Only the side at fault is listed as a device.

    `guess` counts for existing configs alone, and so does whether `settings` are written.
    """
    # In a tie, a setting that is written out is blamed before one that the RoCE mode implies.
    origin = culprit(*sorted(origins, key=hop.origin(Setting.MODE).__eq__), flow.origin)
    devices = tuple(flow.hosts) if origin is flow.origin else (hop.device.name,)
    guesses = [if_crossed(network, hop, flow)]
    if network.site.is_read:
        guesses += guess, *(if_stated(hop, *each) for each in settings)
    return Fault(origin, devices, message, hint, guess=next(filter(None, guesses), ""))


def roce_ports(network: Network, test: Callable[[PortQos], object]) -> Iterator[tuple[End, str]]:
    """The ports that RoCE may cross whose QoS meets the test, each with the guess that it does.

    A switch's own QoS is for all its ports. A port that is set apart may lead anywhere.
    """
    for end, qos in network.traffic.qos_ports_where(test):
        if not has_own_profile(end) and qos.mode != "off":
            yield end, ""
        elif network.roce_paths.crossing(end):
            yield end, if_crossed(network, end)
