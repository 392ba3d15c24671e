"""Saved output of ibstat, ibstatus and ibv_devinfo, which list a host's RDMA ports."""

import re

from fabricgen.findings.positions import Position
from fabricgen.host.rdma_ports import RdmaPort
from fabricgen.read.hosts.notes import HOST, Notes

DEVICE_HEADING = r"CA:? '[\w.-]+'|Infiniband device '[\w.-]+' port \d+ status:|hca_id:[ \t]+[\w.-]+"

_PORT = re.compile(r"Port (\d{1,3}):|port:\s+(\d{1,3})|Infiniband device .* port (\d{1,3}) status:")
_FIELD = re.compile(r"(State|state|Link layer|link_layer|Port GUID|default gid):\s+(.+)")


class PortListing:
    def __init__(self, notes: Notes) -> None:
        self._notes, self._device = notes, ""
        self._port: RdmaPort | None = None

    def read(self, line: str, position: Position) -> None:
        if re.fullmatch(DEVICE_HEADING, line):
            self._device, self._port = line.split("'")[1] if "'" in line else line.split()[1], None
        elif "transport:" in line and "iWARP" in line:  # OpenSM does not see such a device.
            self._device = ""
        if self._device and (found := _PORT.fullmatch(line)):
            self._port = RdmaPort(self._device, int(found[found.lastindex or 1]), position)
        elif self._port and (found := _FIELD.fullmatch(line)):
            self._port = _with_field(self._port, found[1].lower(), found[2].lower())
            self._add(self._port)

    def read_netdev(self, row: re.Match[str], position: Position) -> None:
        """ibdev2netdev calls an InfiniBand port down until it is active, which says nothing."""
        is_infiniband, is_up = row["netdev"].startswith("ib"), row.string.endswith("(Up)")
        has_link = None if is_infiniband and not is_up else is_up
        port = RdmaPort(row["rdma"], int(row["port"]), position, None, is_infiniband, has_link)
        self._add(port)

    def _add(self, port: RdmaPort) -> None:
        """Each listing has a key of its own, since those that say less do not disagree."""
        self._notes.add(
            HOST, f"port {port.position.file}:{port.position.line}", port, port.position
        )


def _with_field(port: RdmaPort, name: str, value: str) -> RdmaPort:
    if name == "state":
        return port._replace(has_link="down" not in value)
    if name.startswith("link"):
        return port._replace(is_infiniband=value != "ethernet")
    guid = re.search(r"[0-9a-f]{16}$", value.replace(":", ""))
    return port._replace(guid=int(guid[0], 16) or None) if guid else port
