"""A host's RDMA ports and their virtual functions, from its settings."""

import re
from collections.abc import Iterator

from fabricgen.host.nics import LINK_ETHERNET, LINK_INFINIBAND
from fabricgen.host.rdma_ports import RdmaPort, VirtualFunctions
from fabricgen.read.hosts.devices import Hardware, NicPort

_CONNECTX_3 = re.compile("mlx4|mt4099|mt4103")


def rdma_ports(hardware: Hardware) -> tuple[RdmaPort, ...]:
    """In the order in which OpenSM tries them, so mlx5_10 comes before mlx5_2."""
    listed = (fact.value for fact in hardware.settings.family("port").values())
    fullest_last = sorted(listed, key=lambda port: (port[:2], -port.count(None)))
    return tuple({str(port): port for port in fullest_last}.values())


def virtual_functions(hardware: Hardware) -> Iterator[VirtualFunctions]:
    listed = rdma_ports(hardware)
    layers = {port: _is_infiniband(port, listed) for port in hardware.ports}
    for port, is_infiniband in layers.items():
        own = port.settings
        allowed = own.get("functions allowed") if own.value("functions on") != 0 else None
        fact = own.get("functions") or allowed
        # A ConnectX-3 shares its one port among its functions, so the manager never sees them.
        is_shared = any(map(_CONNECTX_3.search, port.names.values()))
        # One NIC may go by two names, of which only the other shows that it runs Ethernet.
        may_be_ethernet = is_infiniband is None and False in layers.values()
        if (
            fact
            and fact.value != 0
            and not (is_shared or may_be_ethernet or is_infiniband is False)
        ):
            yield VirtualFunctions(port.names.get("rdma", ""), fact.position, bool(is_infiniband))


def _is_infiniband(port: NicPort, listed: tuple[RdmaPort, ...]) -> bool | None:
    firmware = port.settings.family("firmware").items()
    types = {fact.value for name, fact in firmware if name.startswith("LINK_TYPE")}
    shown = {each.is_infiniband for each in listed if each.device == port.names.get("rdma")}
    netdev = port.names.get("netdev", "")
    if port.is_infiniband or LINK_INFINIBAND in types or True in shown or netdev.startswith("ib"):
        return True
    return False if LINK_ETHERNET in types or False in shown or netdev or port.has_qos else None
