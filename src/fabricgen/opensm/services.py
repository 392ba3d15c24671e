"""The service ids by which a path query tells what protocol it is for."""

_RDMA_CM = 0x0106_0000  # RDMA CM adds a listener's port to this.
_SDP = 0x0001_0000


def _port(number: int) -> range:
    return range(_RDMA_CM + number, _RDMA_CM + number + 1)


# OpenSM's `qos-ulps` section knows the first three. It is not used, since it comes after every
# match rule: a partition's rule would always win.
PROTOCOLS = {
    "iser": _port(3260),
    "rds": _port(18634),
    "sdp": range(_SDP, _SDP + 0x1_0000),
    "lustre": _port(987),
    "nfs": _port(20049),
    "nvme": _port(4420),
}
