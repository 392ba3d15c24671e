"""What a host's settings come to on the wire."""

from functools import lru_cache

from fabricgen.host.nics import Nic, NicRoce, NicSetup
from fabricgen.qos import PortQos

_ROCE_HEADERS = 96
_PATH_MTUS = (4096, 2048, 1024, 512, 256)
FULL_PATH_MTU_NEEDS = _PATH_MTUS[0] + _ROCE_HEADERS
IPOIB_HEADER = 4

# The driver silently ignores a cable length from here up, and keeps its default.
LONGEST_NIC_CABLE = 999
_DEFAULT_NIC_CABLE = 7


def rdma_path_mtu(netdev_mtu: int) -> int:
    return next((mtu for mtu in _PATH_MTUS if mtu + _ROCE_HEADERS <= netdev_mtu), _PATH_MTUS[-1])


@lru_cache(maxsize=1024)
def nic_qos(roce: NicRoce) -> PortQos:
    accepted = roce.cable_length <= LONGEST_NIC_CABLE
    return PortQos(
        mode="lossless" if roce.lossless else "lossy",
        trusts_dscp=True,
        dscp_map=roce.dscp_map,
        pfc=frozenset({roce.priority} if roce.lossless else ()),
        cable_length=roce.cable_length if accepted else _DEFAULT_NIC_CABLE,
    )


def env_number(setup: NicSetup, name: str) -> int | None:
    """A variable as NCCL reads it, by C's rules. None if it is unset or not a number."""
    text = dict(setup.env).get(name, "")
    try:
        return int(text, 8 if text.startswith("0") and text.isdigit() else 0)
    except ValueError:
        return None


def asked_tos(setup: NicSetup, name: str = "NCCL_IB_TC") -> int:
    """The ToS byte that a variable asks for. NCCL does not use RDMA-CM, so only its own counts."""
    return (env_number(setup, name) or 0) & 0xFF


def nccl_sets_tos(setup: NicSetup, nic: Nic) -> bool:
    """Whether NCCL's own ToS reaches the wire: NVIDIA's driver replaces it with the device's."""
    return nic.carries_nccl and setup.driver == "inbox"
