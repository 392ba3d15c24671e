"""Packets, as a filter sees them."""

from typing import Literal, NamedTuple

from fabricgen.values.addresses import Prefix

DNS_PORT = 53
DHCP_SERVER_PORT = 67
BGP_PORT = 179
BFD_PORT = 3784
MULTIHOP_BFD_PORT = 4784
VXLAN_PORT = 4789
ROCE_PORT = 4791
CLIENT_PORTS = range(32768, 65536)  # Linux picks from 32768 to 60999, and others from 49152 up.

Stage = Literal["new", "established"]


class Service(NamedTuple):
    """What a client asks for, as in `tcp/2049`."""

    protocol: str
    port: int | None = None

    def __str__(self) -> str:
        return f"{self.protocol}/{self.port}" if self.port else self.protocol


class PortRange(NamedTuple):
    """What a network lets in, as in `tcp/8000-8100`."""

    protocol: Literal["tcp", "udp", "icmp"]
    ports: range | None = None  # None for ICMP.

    def holds(self, protocol: str, port: int | None) -> bool:
        return protocol == self.protocol and (not self.ports or port in self.ports)

    def __str__(self) -> str:
        if not (ports := self.ports):
            return self.protocol
        return f"{self.protocol}/{ports[0]}" + f"-{ports[-1]}" * (len(ports) > 1)


class Datagram(NamedTuple):
    """Whole packets, not fragments. None stands for any value, and a prefix for all that it holds.

    The addresses tell IPv4 from IPv6, so with neither it stands for both.
    """

    source: Prefix | None
    destination: Prefix | None
    protocol: str | None = None  # tcp, udp, icmp or ospf.
    port: int | None = None
    source_port: int | None = None
    dscp: int | None = None
    stage: Stage | None = None  # How far their connection has come.
