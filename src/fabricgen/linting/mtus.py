"""An interface's MTU, and the fault of one that is too small for another."""

from typing import NamedTuple

from fabricgen.findings.positions import Origin, culprit
from fabricgen.linting.blame import if_whole
from fabricgen.linting.rule import Fault
from fabricgen.network.attachments import HostInterface
from fabricgen.network.ports import End
from fabricgen.site.model import Switch
from fabricgen.values.qos import Setting

LARGEST_MTU = 9216
USUAL_MTU = 9000  # Of a host. Where nothing else decides, the MTU that is further from it is wrong.
# The guide says that it does, and NVIDIA's own output shows VLAN interfaces above a bridge port.
BRIDGE_TAKES_SMALLEST = "the bridge takes the MTU of its smallest port"


def if_default(switch: Switch, interface: str) -> str:
    """The guess behind an MTU that an existing switch's file does not write."""
    view = switch.view
    if view.configured_mtu(view.logical(interface)):
        return ""
    if view.services.leaves_to_files("/etc/network/"):
        return f"{switch.name} gets no MTU from outside NVUE's settings"
    return if_whole(switch)


class Mtu(NamedTuple):
    """An interface's MTU."""

    size: int
    device: str
    interface: str
    origin: Origin

    @classmethod
    def of_host(cls, each: HostInterface) -> "Mtu":
        return cls(each.mtu, each.host.name, each.interface.name, each.origin("mtu"))

    @classmethod
    def of_switch(cls, switch: Switch, interface: str) -> "Mtu":
        origin = switch.origins.of(*switch.view.sources(interface, Setting.MTU))
        return cls(switch.view.mtu(interface), switch.name, interface, origin)

    @classmethod
    def of_end(cls, end: End) -> "Mtu":
        return cls(end.settings.mtu, end.device.name, end.port, end.origin(Setting.MTU))

    def __str__(self) -> str:
        return f"{self.device} {self.interface}"


def squeeze(large: Mtu, small: Mtu, message: str, overhead: int = 0) -> Fault:
    """Packets from `large` do not fit through `small`."""
    origin = culprit(large.origin, small.origin)
    devices = (large.device,) if origin is large.origin else (small.device,)
    hint = f"lower {large} to {small.size - overhead}"
    if large.size + overhead <= LARGEST_MTU:
        hint = f"raise {small} to {large.size + overhead}, or {hint}"
    return Fault(origin, devices, message, hint)
