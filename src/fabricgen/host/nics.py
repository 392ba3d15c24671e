"""A host's NIC settings. Hosts with the same hardware and tenant share one `NicSetup`."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from fabricgen.values.qos import DEFAULT_DSCP_MAP, PRIORITIES, Setting

Driver = Literal["doca", "inbox"]

ECN_CAPABLE = 2  # The low two bits of a ToS byte.

# Adaptive routing needs both a firmware key and a field of the ROCE_ACCL register.
ADAPTIVE_KEY, ADAPTIVE_FIELD = "ROCE_ADAPTIVE_ROUTING_EN", "adaptive_routing_forced_en"
LINK_INFINIBAND, LINK_ETHERNET = 1, 2  # The values of the firmware key LINK_TYPE.
PLAIN_GAP, VXLAN_GAP = 25, 33  # The inter-packet gaps of NVIDIA's profiles.
_AUTOMATIC = ("NCCL_IB_SL", "NCCL_IB_TC", "NCCL_IB_FIFO_TC", "NCCL_GIN_IB_TC")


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
    # With Spectrum-X congestion control: its version, and what that sets in the PPCC register.
    profile: str | None = None
    slots: tuple[tuple[int, bool], ...] = ()
    parameters: tuple[tuple[int, int, int], ...] = ()  # Slot, index and value.

    # The rest is for existing hosts, whose settings need not follow from one class.
    unknown: frozenset[Setting] = frozenset()  # The values of these are only placeholders.
    ecn_bits: int = ECN_CAPABLE
    paused: frozenset[int] | None = None
    remapped: tuple[tuple[int, int], ...] | None = None
    reacting: tuple[int, ...] | None = None
    trusts_dscp: bool = True
    link_pause: bool = False
    has_traffic_class: bool = True  # Whether the device is given one, if the driver has that.
    cm_tos: int | None = None  # The ToS of RDMA-CM connections.
    is_roce_v1: bool = False
    lossless_buffer: int | None = None  # Bytes, where they are set by hand.
    overwritten_by: str | None = None  # What takes QoS settings from the switch.

    @property
    def tos(self) -> int:
        return self.dscp << 2 | self.ecn_bits

    @property
    def pfc(self) -> frozenset[int]:
        return frozenset([self.priority] * self.lossless) if self.paused is None else self.paused

    @property
    def pfc_mask(self) -> str:
        """As mlnx_qos takes it: priority 0 first."""
        return ",".join(str(int(p in self.pfc)) for p in PRIORITIES)

    @property
    def dscp_priorities(self) -> dict[int, int]:
        if self.remapped is not None:
            return dict(self.remapped)
        return {self.cnp_dscp: self.cnp_priority, self.dscp: self.priority}

    @property
    def dscp_map(self) -> tuple[int, ...]:
        moved = self.dscp_priorities
        return tuple(moved.get(dscp, priority) for dscp, priority in enumerate(DEFAULT_DSCP_MAP))

    @property
    def reacting_priorities(self) -> tuple[int, ...]:
        """The priorities on which the NIC answers ECN marks and slows down for CNPs."""
        choices = {"spectrum-x": tuple(PRIORITIES), "dcqcn": (self.priority,), "none": ()}
        return choices[self.congestion_control] if self.reacting is None else self.reacting


class FirmwareKey(NamedTuple):
    name: str
    value: int
    optional: bool = False  # Some cards lack it, and need nothing in its place.


class Naming(NamedTuple):
    """What it takes to find the NIC of a rail on its host."""

    key: str  # The block of its host group that describes it.
    pci_id: str
    plane: int
    uses_netdev: bool  # False for an InfiniBand port with no IPoIB.
    is_preset: bool  # The host's `model` uses the kernel's RDMA names.


@dataclass(frozen=True, slots=True)
class Nic:
    """One PCI function: a whole NIC, or one plane of it."""

    netdev: str
    fabric: str
    rdma: str | None = None  # None: found at run time, through the netdev.
    pci: str | None = None
    pins_netdev: bool = False
    pins_rdma: bool = False
    naming: Naming | None = None
    infiniband: bool = False
    carries_nccl: bool = False
    roce: NicRoce | None = None
    # Keys that split the card into planes, which have to be in force before the others.
    split: tuple[FirmwareKey, ...] = ()
    firmware: tuple[FirmwareKey, ...] = ()
    running: tuple[FirmwareKey, ...] = ()  # The values in force, of keys that wait for a reset.
    model: str | None = None  # As mlxconfig names it.

    @property
    def has_daemon(self) -> bool:
        return bool(self.roce and self.roce.congestion_control == "spectrum-x")

    @property
    def is_tuned(self) -> bool:
        """Whether it has settings that follow the daemon's start."""
        return self.has_daemon or bool(self.roce and self.roce.packet_gap)

    @property
    def unit(self) -> str:
        return f"fabricgen-nic-{self.netdev}.service"

    def firmware_value(self, name: str) -> int | None:
        return next((key.value for key in (*self.split, *self.firmware) if key.name == name), None)


class IpoibChild(NamedTuple):
    name: str
    parent: str
    pkey: int


def means_unset(variable: str, text: str | None) -> bool:
    """NCCL's own default for these is -1, which it does not put on the wire."""
    return text == "-1" and variable in _AUTOMATIC


@dataclass(frozen=True, slots=True)
class NicSetup:
    driver: Driver
    nics: tuple[Nic, ...]
    env: tuple[tuple[str, str], ...]
    routes_by_source: bool
    # Children that the boot script makes, where the network program cannot.
    ipoib_children: tuple[IpoibChild, ...] = ()

    # The rest is for existing hosts.
    is_read: bool = False
    variable_files: frozenset[str] = frozenset({"nccl", "ucx"})  # The files known to exist.
    unknown_variables: frozenset[str] = frozenset()  # Set to something unknown, or left to jobs.
    rdma_devices: tuple[str, ...] = ()  # All of the host's devices, if they are known.
    netdevs: tuple[str, ...] = ()  # The same for its interfaces.
    sysctls: tuple[tuple[str, int], ...] = ()  # Below net.ipv4.conf.
    is_lost_at_boot: bool = False
    renames_late: bool = False  # A udev rule names RDMA devices after rdma-core's has.
    lacks_spcx_daemon: bool = False

    @property
    def boot_nics(self) -> tuple[Nic, ...]:
        """The NICs that need settings each time that they appear."""
        parents = {child.parent for child in self.ipoib_children}
        return tuple(nic for nic in self.nics if nic.roce or nic.netdev in parents)

    def variable(self, name: str) -> str | None:
        """None if it is not among the files, or has the value that stands for "not set"."""
        text = dict(self.env).get(name)
        return None if means_unset(name, text) else text

    def sets(self, name: str) -> bool:
        """Whether a variable is given a value, though that may be unknown."""
        return self.variable(name) is not None or name in self.unknown_variables

    @property
    def uses_nccl(self) -> bool:
        names = (*dict(self.env), *self.unknown_variables)
        return "nccl" in self.variable_files or any(name.startswith("NCCL_") for name in names)

    def leaves_unset(self, name: str) -> bool:
        """Whether a variable is known to have its default."""
        if text := dict(self.env).get(name):
            return means_unset(name, text)
        has_file = name.partition("_")[0].lower() in self.variable_files
        return text is None and has_file and name not in self.unknown_variables

    def variables(self, ucx: bool) -> list[tuple[str, str]]:
        return [(name, value) for name, value in self.env if name.startswith("UCX_") == ucx]
