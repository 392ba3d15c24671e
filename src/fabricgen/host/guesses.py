"""What a host's files leave open, and lint has to guess."""

from enum import Enum, auto


class HostGuess(Enum):
    PAIRING = auto()  # Which netdev an RDMA device is, from the order in which a script names them.
    UNNAMED = auto()  # Which NICs get the settings that name none.
    DISPUTED = auto()  # Which of two files that disagree is in use.
    UNFOLLOWED = auto()  # That a line which was not followed sets nothing that is missing.
    NCCL_NICS = auto()  # Which netdevs the devices in NCCL_IB_HCA are.
    SHARED = auto()  # That a file above the folders of several hosts is for this one.
    UNSET = auto()  # That nothing but the files here marks NCCL's packets.
