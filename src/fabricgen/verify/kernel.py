"""What a device's kernel says of its ports: the output of `ip -j addr`, and files of /sys."""

import json
import re
from ipaddress import ip_interface
from pathlib import Path
from typing import Any, NamedTuple

from fabricgen.verify.folder import DeviceFolder, spot
from fabricgen.verify.record import Place

_PORTS = "the state, MTU and addresses of the ports"
_SYSFS_LINE = re.compile(r"^/sys/class/([^:\n]+):(.*)", re.MULTILINE)
_GID = re.compile(r"(?:[0-9a-f]{4}:){4}((?:[0-9a-f]{4}:){3}[0-9a-f]{4})")


class Netdev(NamedTuple):
    is_enabled: bool
    has_link: bool
    mtu: int
    mac: str  # Its own, though it may be using its bond's.
    master: str | None
    addresses: frozenset[str] | None  # None: this is the output of `ip link`.


class Netdevs(NamedTuple):
    file: Path
    by_name: dict[str, Netdev]

    def place(self, name: str, field: str) -> Place:
        return spot(self.file, rf'"ifname": *"{re.escape(name)}"', rf'"{field}": *[^,\n]*')


class Sysfs(NamedTuple):
    file: Path
    values: dict[str, str]  # By the path below /sys/class.

    def place(self, path: str) -> Place:
        return spot(self.file, f"^/sys/class/{re.escape(path)}:.*")

    def speed(self, netdev: str) -> int | None:
        text = self.values.get(f"net/{netdev}/speed", "")
        return int(text) if re.fullmatch("[1-9][0-9]{0,7}", text) else None

    def port_guids(self) -> dict[int, str]:
        """The RDMA device of each. A port's first GID ends in its GUID."""
        gids = (item for item in self.values.items() if item[0].endswith("/ports/1/gids/0"))
        found = ((path.split("/")[1], _GID.fullmatch(gid)) for path, gid in gids)
        return {int(gid[1].replace(":", ""), 16): device for device, gid in found if gid}


class Kernel(NamedTuple):
    netdevs: Netdevs | None
    sysfs: Sysfs | None


def read_kernel(folder: DeviceFolder) -> Kernel:
    return Kernel(_read_netdevs(folder), _read_sysfs(folder))


def _read_netdevs(folder: DeviceFolder) -> Netdevs | None:
    if not (source := folder.output("ip-addr", _PORTS)):
        return None
    line, netdevs = 1, {}
    try:
        netdevs = {link["ifname"]: _netdev(link) for link in json.loads(source.text) if link}
    except json.JSONDecodeError as error:
        line = error.lineno
    except (ValueError, RecursionError, OverflowError, AttributeError, LookupError, TypeError):
        pass
    if not netdevs:
        folder.report_garbled(source.at(line), "ip -j addr", _PORTS)
    return Netdevs(source.path, netdevs) if netdevs else None


def _netdev(link: dict[str, Any]) -> Netdev:
    addresses = (ip_interface(f"{a['local']}/{a['prefixlen']}") for a in link.get("addr_info", ()))
    return Netdev(
        is_enabled="UP" in link["flags"],
        has_link="LOWER_UP" in link["flags"],
        mtu=int(link["mtu"]),
        mac=str(link.get("permaddr") or link.get("address")),
        master=link.get("master"),
        addresses=frozenset(map(str, addresses)) if "addr_info" in link else None,
    )


def _read_sysfs(folder: DeviceFolder) -> Sysfs | None:
    what = "the speeds and the other values in /sys"
    if not (source := folder.output("sysfs", what)):
        return None
    values = {path: value.strip() for path, value in _SYSFS_LINE.findall(source.text)}
    if not values:
        folder.report_garbled(source.at(), "grep -H . /sys/class/...", what)
    return Sysfs(source.path, values) if values else None
