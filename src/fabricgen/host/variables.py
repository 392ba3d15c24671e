"""How NCCL and UCX read the names and values of their variables."""

import re
from functools import lru_cache
from typing import NamedTuple

PREFIXES = ("NCCL_", "UCX_")

NCCL_LISTS = ("NCCL_IB_HCA", "NCCL_SOCKET_IFNAME", "NCCL_OOB_NET_IFNAME")
# Each number with its largest value, where a larger one is cut to the bits of its field.
_NUMBERS = {
    "NCCL_IB_TC": 255,
    "NCCL_IB_FIFO_TC": 255,
    "NCCL_GIN_IB_TC": 255,
    "NCCL_IB_SL": 15,
    "NCCL_IB_RETRY_CNT": 7,
    "NCCL_IB_TIMEOUT": None,
    "NCCL_IB_GID_INDEX": None,
    "NCCL_IB_PKEY": None,
    "NCCL_IB_DISABLE": None,
    "NCCL_IB_ADAPTIVE_ROUTING": None,
    "NCCL_IB_QPS_PER_CONNECTION": None,
    "NCCL_IB_SPLIT_DATA_ON_QPS": None,
    "NCCL_IB_ROCE_VERSION_NUM": None,
    "NCCL_IB_MERGE_NICS": None,
    "NCCL_IB_PCI_RELAXED_ORDERING": None,
    "NCCL_CROSS_NIC": None,
    "NCCL_COLLNET_ENABLE": None,
    "NCCL_IGNORE_NET_MISMATCH": None,
    "UCX_IB_TRAFFIC_CLASS": 255,
    "UCX_IB_SL": 15,
    "UCX_IB_GID_INDEX": None,
}
_FAMILIES = ("NCCL_SOCKET_FAMILY", "NCCL_IB_ADDR_FAMILY")
# Those that decide how a job uses the network. Lint knows nothing of the others.
NETWORK_VARIABLES = frozenset(
    (*NCCL_LISTS, *_NUMBERS, *_FAMILIES, "NCCL_IB_ADDR_RANGE", "UCX_NET_DEVICES", "UCX_TLS")
)
# Other programs' words for the same settings.
_MIX_UPS = {
    "NCCL_IB_TOS": "NCCL_IB_TC",
    "NCCL_IB_DSCP": "NCCL_IB_TC",
    "NCCL_IB_TCLASS": "NCCL_IB_TC",
    "NCCL_IB_TRAFFIC_CLASS": "NCCL_IB_TC",
    "NCCL_IB_GID": "NCCL_IB_GID_INDEX",
    "NCCL_GID_INDEX": "NCCL_IB_GID_INDEX",
    "NCCL_IB_RETRY_COUNT": "NCCL_IB_RETRY_CNT",
    "NCCL_IB_DEVICES": "NCCL_IB_HCA",
    "NCCL_NET_DEVICES": "NCCL_IB_HCA",
    "NCCL_IFNAME": "NCCL_SOCKET_IFNAME",
    "NCCL_SOCKET_IFACE": "NCCL_SOCKET_IFNAME",
    "NCCL_SOCKET_NAME": "NCCL_SOCKET_IFNAME",
    "UCX_IB_TC": "UCX_IB_TRAFFIC_CLASS",
    "UCX_IB_TOS": "UCX_IB_TRAFFIC_CLASS",
    "UCX_IB_HCA": "UCX_NET_DEVICES",
}
_C_NUMBER = re.compile(r"\s*([-+]?)(0[xX][0-9a-fA-F]{1,16}|0[0-7]{0,21}|[0-9]{1,18})")
_DECIMAL = re.compile(r"\s*[-+]?[0-9]{1,18}")
_MEANS_ZERO = ("false", "off", "no", "n", "")
_PATTERN = re.compile(r"[*?\[{]")


class NameList(NamedTuple):
    """A list of NCCL's, such as NCCL_IB_HCA. Only its very start can hold `^` and `=`."""

    names: tuple[str, ...]  # Without their ports.
    is_exclusion: bool
    is_exact: bool  # If not, each name is a prefix.

    def selects(self, name: str) -> bool:
        is_listed = name in self.names if self.is_exact else name.startswith(self.names)
        return not self.names or is_listed != self.is_exclusion


class Misreading(NamedTuple):
    effect: str  # What the library makes of the value.
    cure: str


@lru_cache(maxsize=256)
def name_list(text: str) -> NameList:
    rest = text.removeprefix("^")
    names = (each.partition(":")[0] for each in rest.removeprefix("=").split(","))
    return NameList(tuple(filter(None, names)), rest != text, rest.startswith("="))


def number_of(name: str, text: str) -> int | None:
    """The number that a value starts with. NCCL takes it as C does, and UCX only in decimal."""
    if name.startswith("UCX_"):
        return int(found[0]) if (found := _DECIMAL.match(text)) else None
    if not (found := _C_NUMBER.match(text)):
        return None
    digits = found[2].lower()
    return int(found[1] + digits, 16 if "x" in digits else 8 if digits.startswith("0") else 10)


@lru_cache(maxsize=1024)
def variable_meant(name: str) -> str | None:
    """The network variable that an unknown name is a slip for."""
    if name in NETWORK_VARIABLES or len(name) > 64:
        return None
    alike = (known for known in sorted(NETWORK_VARIABLES) if _is_slip(name.upper(), known))
    return _MIX_UPS.get(name) or next(alike, None)


def _is_slip(name: str, known: str) -> bool:
    """One letter is wrong, or the words are in another order. Real names are further apart."""

    def shortened(word: str) -> set[str]:
        return {word, *(word[:at] + word[at + 1 :] for at in range(len(word)))}

    is_reordered = sorted(name.split("_")) == sorted(known.split("_"))
    # A number tells a script's own variables apart, as in NCCL_IB_HCA0.
    is_near = not name[-1].isdigit() and not shortened(name).isdisjoint(shortened(known))
    return is_reordered or is_near


def misreading(name: str, text: str) -> Misreading | None:
    """How the library departs from what a value seems to say."""
    if name in NCCL_LISTS:
        return _misread_list(name, text)
    if name == "UCX_NET_DEVICES":
        return _misread_ucx_devices(text)
    if name in _FAMILIES and text not in ("AF_INET", "AF_INET6", ""):
        return Misreading("ignores it", "use AF_INET or AF_INET6")
    return _misread_number(name, text) if name in _NUMBERS else None


def _misread_number(name: str, text: str) -> Misreading | None:
    number, largest, word = number_of(name, text), _NUMBERS[name], text.strip().lower()
    if number is None:
        is_understood = word in (("auto", "inf") if name.startswith("UCX_") else _MEANS_ZERO)
        is_understood |= word.strip("\"'") == "0"
        return None if is_understood else Misreading("finds no number in it", "give a number")
    if re.fullmatch("[0-9]{1,18}", word) and number != int(word):
        return Misreading(f"takes it for octal, and gets {number}", "leave out the leading 0")
    if re.fullmatch("0x[0-9a-f]{1,16}", word) and number != int(word, 16):
        return Misreading("reads only decimal, and gets 0", f"write {int(word, 16)}")
    if largest and number > largest:
        return Misreading(f"takes only 0 to {largest}", "use a number in that range")
    return None


def _misread_list(name: str, text: str) -> Misreading | None:
    for each in name_list(text).names:
        if each.startswith(("^", "=")):
            cure = "write `^` and `=` once, in that order, in front of the whole list"
        elif each.strip() != each or re.search(r"""[\s;"']""", each):
            cure = "give only names and commas, with no spaces, quotes or comment"
        elif _PATTERN.search(each):
            cure = "list the names, or give their common start: there are no wildcards"
        elif name != "NCCL_IB_HCA" and re.fullmatch(r"mlx[45]_(?:bond_)?\d+", each):
            cure = "name the netdev here, and the RDMA device in NCCL_IB_HCA"
        elif name == "NCCL_IB_HCA" and _is_near_mlx5(each):
            cure = "the driver's names are mlx5_0, mlx5_1 and so on"
        else:
            continue
        return Misreading(f"looks for the name `{each}`", cure)
    return None


def _is_near_mlx5(device: str) -> bool:
    stem = device.rstrip("0123456789")
    is_other = stem != device and not device.startswith(("mlx4_", "mlx5_"))
    return is_other and len(stem) < 8 and _is_slip(stem, "mlx5_")


def _misread_ucx_devices(text: str) -> Misreading | None:
    for each in text.removeprefix("^").split(","):
        if each.startswith(("=", "^")) or "*" in each:
            return Misreading(f"looks for the name `{each}`", "list whole names, as in mlx5_0:1")
    return None
