"""The effect that a host's settings have on the wire."""

from functools import lru_cache

from fabricgen.host.nics import Nic, NicRoce, NicSetup
from fabricgen.host.variables import name_list, number_of
from fabricgen.values.qos import PortQos, Setting
from fabricgen.values.quantities import GIGABIT

_ROCE_HEADERS = 96
_PATH_MTUS = (4096, 2048, 1024, 512, 256)
FULL_PATH_MTU_NEEDS = _PATH_MTUS[0] + _ROCE_HEADERS
IPOIB_HEADER = 4

# The driver silently ignores a longer cable length, and keeps its default.
LONGEST_NIC_CABLE = 999
DEFAULT_NIC_CABLE = 7


@lru_cache(maxsize=1024)
def rdma_path_mtu(netdev_mtu: int) -> int:
    return next((mtu for mtu in _PATH_MTUS if mtu + _ROCE_HEADERS <= netdev_mtu), _PATH_MTUS[-1])


@lru_cache(maxsize=1024)
def nic_qos(roce: NicRoce) -> PortQos:
    accepted = roce.cable_length <= LONGEST_NIC_CABLE
    return PortQos(
        mode="lossless" if roce.lossless else "lossy",
        trusts_dscp=roce.trusts_dscp,
        dscp_map=roce.dscp_map,
        pfc=roce.pfc,
        cable_length=roce.cable_length if accepted else DEFAULT_NIC_CABLE,
        link_pause=roce.link_pause,
        unknown=roce.unknown,
    )


def env_number(setup: NicSetup, name: str) -> int | None:
    """A variable as its library reads it. None if it is unset or not a number."""
    return number_of(name, setup.variable(name) or "")


def asked_tos(setup: NicSetup, name: str = "NCCL_IB_TC") -> int:
    """The ToS byte that a variable asks for. NCCL does not use RDMA-CM, so only its own counts."""
    return (env_number(setup, name) or 0) & 0xFF


def nccl_sl(setup: NicSetup) -> int:
    """The SL of NCCL's packets on InfiniBand, which is 0 unless a file sets another.

    NCCL asks the manager for no path, and the adapter keeps four bits of what it is given.
    """
    return (env_number(setup, "NCCL_IB_SL") or 0) & 0xF


def has_traffic_class(setup: NicSetup, nic: Nic) -> bool:
    return setup.driver == "doca" and bool(nic.roce and nic.roce.has_traffic_class)


def listed_devices(text: str) -> list[str]:
    """The names in NCCL_IB_HCA, without their ports."""
    return list(name_list(text).names)


def selects(text: str, device: str) -> bool:
    """Whether NCCL_IB_HCA picks a device. Its names are prefixes, unless it starts with `=`."""
    return name_list(text).selects(device)


def rdma_off_by(setup: NicSetup) -> str | None:
    """The variable that makes NCCL use TCP in place of RDMA."""
    if env_number(setup, "NCCL_IB_DISABLE") and not setup.sets("NCCL_NET_PLUGIN"):
        return "NCCL_IB_DISABLE"
    return "NCCL_NET" if (setup.variable("NCCL_NET") or "").lower() == "socket" else None


def nccl_tos(setup: NicSetup, nic: Nic) -> int | None:
    """The ToS byte of NCCL's packets, where its own variable decides it.

    None if the device's traffic class does, or if the files do not tell. Only NVIDIA's driver has
    such a class. Files that mark RoCE in another way, and have none, are taken to show that.
    """
    if not nic.carries_nccl or has_traffic_class(setup, nic):
        return None
    if setup.variable("NCCL_IB_TC") is not None:
        return asked_tos(setup)
    shows_marking = setup.driver == "inbox" or (nic.roce and Setting.TOS not in nic.roce.unknown)
    return 0 if shows_marking and setup.leaves_unset("NCCL_IB_TC") else None


def has_usual_gids(setup: NicSetup) -> bool:
    """False if NCCL is given other makers' NICs, whose GID tables are in another order."""
    names = listed_devices(setup.variable("NCCL_IB_HCA") or "")
    return not any(name.startswith(("ionic", "bnxt", "irdma", "rxe", "erdma")) for name in names)


def runs_nccl_on_roce(setup: NicSetup) -> bool:
    """Whether it is known that all of NCCL's NICs use RoCE."""
    used = [nic for nic in setup.nics if nic.carries_nccl]
    if any(nic.infiniband for nic in used):
        return False
    has_tos = bool(env_number(setup, "NCCL_IB_TC"))
    is_listed = not setup.is_read or setup.variable("NCCL_IB_HCA") is not None
    return has_tos or any(nic.roce and nic.rdma and is_listed for nic in used)


def nic_headroom(metres: int, speed: int, mtu: int) -> int:
    """The bytes that mlx5 keeps above the pause threshold, as its port_buffer.c has them."""
    return (301 + 216 * metres // 100) * max(speed // GIGABIT, 40) + 272 * mtu // 100
