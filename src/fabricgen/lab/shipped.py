"""The rendered files, which the lab runs in place of the model that they came from."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace

from fabricgen.host.network import Interface
from fabricgen.site.model import Host

_SYSCTLS = "etc/sysctl.d/90-fabricgen.conf"
_NETWORK_FOLDERS = ("etc/netplan/", "etc/NetworkManager/", "etc/systemd/network/")


@dataclass(frozen=True, slots=True)
class Shipped:
    texts: Mapping[str, Callable[[], str]]  # By path below render's output folder.
    read_interfaces: Callable[[Mapping[str, str]], list[Interface]]  # From one host's files.
    operated: Collection[str] = ()  # The fabrics whose rails a Kubernetes pod has.

    def below(self, *folders: str) -> dict[str, str]:
        return {path: text() for path, text in self.texts.items() if path.startswith(folders)}

    def sysctls(self, host: Host) -> str:
        layers = f"hosts/{host.name}/{_SYSCTLS}", f"host-groups/{host.group}/{_SYSCTLS}"
        return next((self.texts[path]() for path in layers if path in self.texts), "")

    def interfaces(self, host: Host) -> list[Interface]:
        """As the host's network files have them. The host stands in for its pod too."""
        files = self.below(*(f"hosts/{host.name}/{folder}" for folder in _NETWORK_FOLDERS))
        meant = {each.name: each for each in host.interfaces}
        read = self.read_interfaces(files)
        return [
            *(_completed(each, meant.get(each.name, each)) for each in read),
            *(each for each in host.interfaces if each.fabric in self.operated),
        ]


class AsRead(Shipped):
    """For a folder of configs, whose hosts are what their files say already."""

    def __init__(self) -> None:
        super().__init__({}, lambda _: [])

    def interfaces(self, host: Host) -> list[Interface]:
        return host.interfaces


def _completed(read: Interface, meant: Interface) -> Interface:
    """The readers leave out metrics, DHCP's options and IPv6 routes."""
    ipv6 = meant.ipv6 and meant.ipv6._replace(address=read.ipv6.address if read.ipv6 else None)
    metrics = {route._replace(metric=None): route for route in meant.routes}
    return replace(
        read,
        routes=tuple(metrics.get(route, route) for route in read.routes),
        metric=meant.metric,
        takes_dhcp_routes=meant.takes_dhcp_routes,
        ipv6=ipv6,
        policy_routes=tuple(p for p in meant.policy_routes if p.source.version == 6),
    )
