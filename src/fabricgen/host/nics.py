"""A host's NIC settings. Hosts with the same hardware and tenant share one `NicSetup`."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from fabricgen.qos import DEFAULT_DSCP_MAP, PRIORITIES

Driver = Literal["doca", "inbox"]

ECN_CAPABLE = 2  # The low two bits of a ToS byte.


@dataclass(frozen=True, slots=True)
class NicRoce:
    lossless: bool
    dscp: int
    priority: int
    cnp_dscp: int
    cnp_priority: int
    congestion_control: str
    cable_length: int
    adaptive_routing: bool = False
    # Fields of the ROCE_ACCL register. Empty where the NIC's model is not known.
    acceleration: tuple[tuple[str, int], ...] = ()
    packet_gap: int | None = None

    @property
    def tos(self) -> int:
        return self.dscp << 2 | ECN_CAPABLE

    @property
    def pfc_mask(self) -> str:
        """As mlnx_qos takes it: priority 0 first."""
        return ",".join(str(int(self.lossless and p == self.priority)) for p in PRIORITIES)

    @property
    def dscp_priorities(self) -> dict[int, int]:
        return {self.cnp_dscp: self.cnp_priority, self.dscp: self.priority}

    @property
    def dscp_map(self) -> tuple[int, ...]:
        moved = self.dscp_priorities
        return tuple(moved.get(dscp, priority) for dscp, priority in enumerate(DEFAULT_DSCP_MAP))

    @property
    def reacting_priorities(self) -> tuple[int, ...]:
        """The priorities on which the NIC answers ECN marks and slows down for CNPs."""
        choices = {"spectrum-x": tuple(PRIORITIES), "dcqcn": (self.priority,), "none": ()}
        return choices[self.congestion_control]


class FirmwareKey(NamedTuple):
    name: str
    value: int
    optional: bool = False  # Some cards lack it, and need nothing in its place.


@dataclass(frozen=True, slots=True)
class Nic:
    """One PCI function: a whole NIC, or one plane of it."""

    netdev: str
    fabric: str
    rdma: str | None = None  # None: found at run time, through the netdev.
    pci: str | None = None
    pins_netdev: bool = False
    pins_rdma: bool = False
    infiniband: bool = False
    carries_nccl: bool = False
    roce: NicRoce | None = None
    # Keys that split the card into planes, which have to be in force before the others.
    split: tuple[FirmwareKey, ...] = ()
    firmware: tuple[FirmwareKey, ...] = ()


class IpoibChild(NamedTuple):
    name: str
    parent: str
    pkey: int


@dataclass(frozen=True, slots=True)
class NicSetup:
    driver: Driver
    nics: tuple[Nic, ...]
    env: tuple[tuple[str, str], ...]
    routes_by_source: bool
    # Children that the boot script makes, where the network program cannot.
    ipoib_children: tuple[IpoibChild, ...] = ()

    def variables(self, ucx: bool) -> list[tuple[str, str]]:
        return [(name, value) for name, value in self.env if name.startswith("UCX_") == ucx]
