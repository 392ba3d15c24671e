"""What a subnet manager has to know of an existing host's RDMA ports."""

from typing import NamedTuple

from fabricgen.findings.positions import Position


class RdmaPort(NamedTuple):
    """As ibstat and its like show it."""

    device: str
    number: int
    position: Position
    guid: int | None = None
    is_infiniband: bool | None = None
    has_link: bool | None = None  # An InfiniBand port has one before any manager has seen it.

    def __str__(self) -> str:
        return f"{self.device} port {self.number}"


class VirtualFunctions(NamedTuple):
    """The SR-IOV functions of a NIC that is not known to run Ethernet."""

    device: str
    position: Position
    is_infiniband: bool  # False: no file shows its link layer.
