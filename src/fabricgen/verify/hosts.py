"""What is in force on a host's interfaces, NICs and NIC units, against the intent."""

import re
from collections.abc import Iterable, Iterator
from ipaddress import ip_interface
from typing import NamedTuple

from fabricgen.findings.phrases import number_ranges
from fabricgen.host.network import Interface
from fabricgen.host.nics import Nic, NicRoce
from fabricgen.linting.rule import Rule
from fabricgen.linting.rules.drift import HOST_INTERFACE, NIC_QOS, NIC_UNIT
from fabricgen.read.hosts.outputs import read_output
from fabricgen.read.source import SiteReading, Source
from fabricgen.site.model import Host
from fabricgen.verify.folder import DeviceFolder, line_of, place_of
from fabricgen.verify.kernel import Kernel, Netdevs, Sysfs
from fabricgen.verify.record import Observation, Place, place_at

_QOS, _SLOTS = "the NICs' QoS", "the NICs' congestion control"
_READ_STATE, _DCQCN_SLOT = 3, 15  # In the PPCC register.
_HINTS = {
    HOST_INTERFACE: "run hosts.yml, and look for another network file that sets it",
    NIC_QOS: "restart each NIC's unit, such as fabricgen-nic-{port}, and look for what changed it",
}
_UNITS = "the NICs' units"

_Properties = dict[str, tuple[str, int]]  # Each with its line.


class _Value(NamedTuple):
    setting: str
    found: object
    wanted: object
    place: Place


def check_interfaces(host: Host, netdevs: Netdevs, folder: DeviceFolder) -> None:
    for interface in host.interfaces:
        name = interface.name
        if name in netdevs.by_name:
            values = _interface_values(interface, netdevs, folder)
            _report(values, HOST_INTERFACE, name, folder)
        elif interface.kind != "ethernet" or not interface.fabric:
            # A cabled port that is missing is reported with its cable.
            message, hint = f"{host.name} has no interface {name}.", _HINTS[HOST_INTERFACE]
            place = place_of(netdevs.file)
            folder.record.add(
                Observation(HOST_INTERFACE, (host.name,), message, hint, place, None, port=name)
            )
    if any(interface.routes for interface in host.interfaces):
        folder.skip("the routes in force", "only the files that set them are collected")
    if any(interface.name_servers for interface in host.interfaces):
        folder.skip("the name servers in force", "only the files that set them are collected")


def _interface_values(
    wanted: Interface, netdevs: Netdevs, folder: DeviceFolder
) -> Iterator[_Value]:
    name, netdev = wanted.name, netdevs.by_name[wanted.name]
    if wanted.mtu:
        yield _Value("MTU", netdev.mtu, wanted.mtu, netdevs.place(name, "mtu"))
    if wanted.bond:
        yield _Value("bond", netdev.master or "none", wanted.bond, netdevs.place(name, "mtu"))
    # A network program may hold an address back until there is a link.
    for address in (str(ip_interface(str(each))) for each in wanted.addresses):
        if netdev.scopes is None or "LOWER_UP" not in netdev.flags:
            folder.skip("some addresses", "their links are down, or the output is of `ip link`")
        elif address not in netdev.scopes:
            own = (a for a in netdev.scopes if (":" in a) == (":" in address) and a[:4] != "fe80")
            found = ", ".join(sorted(own)) or "none"
            yield _Value("address", found, address, netdevs.place(name, "addr_info"))


def check_qos(host: Host, nic: Nic, kernel: Kernel, folder: DeviceFolder) -> None:
    if not (roce := nic.roce):
        return
    is_doca = host.setup.driver == "doca"
    tool, read = ("mlnx_qos", _mlnx_qos_values) if is_doca else ("dcb", _dcb_values)
    if source := folder.output(f"{tool}-{nic.netdev}", _QOS):
        if values := list(read(source, roce)):
            _report(values, NIC_QOS, nic.netdev, folder)
        else:
            folder.report_garbled(source.at(), tool, _QOS)
    if kernel.sysfs and is_doca:
        _report(_sysfs_values(nic, roce, kernel.sysfs, folder), NIC_QOS, nic.netdev, folder)
    if roce.slots and (source := folder.output(f"ppcc-{nic.netdev}", _SLOTS)):
        _report(_slot_values(source, roce, folder), NIC_QOS, nic.netdev, folder)
    unseen = (
        "link pause, RDMA-CM settings and other registers" if is_doca else "other RoCE settings"
    )
    folder.skip(f"the NICs' {unseen}", "they are not collected")


def _slot_values(source: Source, roce: NicRoce, folder: DeviceFolder) -> Iterator[_Value]:
    """From mlxreg's tables of the PPCC register, one for each slot."""
    states = {}
    for table in source.text.split("Field Name"):
        rows = re.findall(r"^(\w+) +\| 0x([0-9a-f]{8})\s*$", table, re.MULTILINE)
        fields = {name: int(value, 16) for name, value in rows}
        if fields.get("cmd_type") == _READ_STATE and fields.keys() >= {"algo_slot", "value"}:
            states[fields["algo_slot"]] = fields["value"]
    if not states:
        folder.report_garbled(source.at(), "mlxreg", _SLOTS)
        return
    for slot, is_on in roce.slots:
        if slot in states:
            setting = "DCQCN" if slot == _DCQCN_SLOT else f"congestion control slot {slot}"
            place = place_of(source.path, rf"^algo_slot +\| {slot:#010x}")
            yield _Value(setting, "on" if states[slot] else "off", "on" if is_on else "off", place)
        else:
            folder.skip(f"congestion control slot {slot}", "the NIC did not show it")


def _mlnx_qos_values(source: Source, roce: NicRoce) -> Iterator[_Value]:
    """Yields nothing if the output is incomplete."""
    facts = {fact.key: fact for notes in read_output(source, SiteReading()) for fact in notes.facts}
    wanted: dict[str, tuple[str, object]] = {
        "dcbx": ("DCBX mode", "os"),
        "trust": ("trust", "dscp"),
        "cable": ("cable length", roce.cable_length),
        "pfc": ("PFC on priority", roce.pfc),
    }
    if "trust" in facts and facts["trust"].value == "dscp":
        for dscp, priority in roce.dscp_priorities.items():
            wanted[f"dscp {dscp}"] = f"DSCP {dscp} in priority", priority
    # Older versions of the tool print neither of these two.
    if wanted.keys() - {"dcbx", "cable"} <= facts.keys():
        for key, (setting, value) in wanted.items():
            if fact := facts.get(key):
                yield _Value(setting, fact.value, value, place_at(fact.position))


def _dcb_values(source: Source, roce: NicRoce) -> Iterator[_Value]:
    pfc = re.search(r"^prio-pfc((?: [0-7]:o(?:n|ff)){8})", source.text, re.MULTILINE)
    if not pfc:
        return
    paused = frozenset(map(int, re.findall(r"(\d):on", pfc[1])))
    yield _Value("PFC on priority", paused, roce.pfc, place_of(source.path, "^prio-pfc.*"))
    table = "".join(re.findall(r"^dscp-prio.*", source.text, re.MULTILINE))
    priorities = dict(re.findall(r"(\d+):(\d)", table))
    place = place_of(source.path, "^dscp-prio.*")
    for dscp, priority in roce.dscp_priorities.items():
        found = priorities.get(str(dscp), "none")
        yield _Value(f"DSCP {dscp} in priority", found, str(priority), place)


def _sysfs_values(nic: Nic, roce: NicRoce, sysfs: Sysfs, folder: DeviceFolder) -> Iterator[_Value]:
    ecn = f"net/{nic.netdev}/ecn"
    wanted = {
        f"{ecn}/roce_np/cnp_dscp": ("CNP DSCP", roce.cnp_dscp),
        f"{ecn}/roce_np/cnp_802p_prio": ("CNP priority", roce.cnp_priority),
    }
    reacts = int(roce.priority in roce.reacting_priorities)
    for side in ("roce_np", "roce_rp"):
        path = f"{side}/enable/{roce.priority}"
        wanted[f"{ecn}/{path}"] = f"ecn/{path}", reacts
    if nic.rdma:
        wanted[f"infiniband/{nic.rdma}/tc/1/traffic_class"] = "traffic class", roce.tos
    else:
        folder.skip("the traffic class of some NICs", "the intent does not name their RDMA devices")
    for path, (setting, value) in wanted.items():
        if path in sysfs.values:
            found = sysfs.values[path].removeprefix("Global tclass=") or "none"
            yield _Value(setting, found, str(value), sysfs.place(path))
        else:
            folder.skip("the NICs' ECN and traffic class", "sysfs.txt does not have them all")


def _report(values: Iterable[_Value], rule: Rule, port: str, folder: DeviceFolder) -> None:
    for setting, *pair, place in (value for value in values if value.found != value.wanted):
        found, wanted = map(_text, pair)
        message = f"{folder.device} {port} has {setting} {found}, but the intent has {wanted}."
        variant, hint = (found, wanted), _HINTS[rule].format(port=port)
        folder.record.add(
            Observation(rule, (folder.device,), message, hint, place, setting, variant, port)
        )


def _text(value: object) -> str:
    return (number_ranges(value) or "none") if isinstance(value, frozenset) else str(value)[:100]


def check_units(host: Host, kernel: Kernel, folder: DeviceFolder) -> None:
    nics = host.setup.boot_nics
    if not nics or not (source := folder.output("units", _UNITS)):
        return
    if not (units := _read_units(source.lines)):
        folder.report_garbled(source.at(), "systemctl show", _UNITS)
        return
    for nic in nics:
        # A missing NIC is reported with its cable, and a missing unit with the files.
        if nic.unit not in units or (kernel.netdevs and nic.netdev not in kernel.netdevs.by_name):
            folder.skip("some NICs' units", "the unit or its NIC is missing")
            continue
        state, number = units[nic.unit]["ActiveState"]
        if state != "active":
            is_retrying = units[nic.unit].get("SubState", ("", 0))[0].startswith("auto-restart")
            state = "waiting to start again" if is_retrying else state
            hint = f"see `journalctl -u {nic.unit}`, mend the cause, and restart it"
        else:
            state, number = units[nic.unit].get("UnitFileState", ("enabled", 0))
            hint = "run hosts.yml, or the NIC loses its settings at the next boot"
        if state != "enabled":
            message = f"{nic.unit} on {host.name} is {state[:100] or 'not enabled'}."
            place = line_of(source.path, number)
            folder.record.add(
                Observation(NIC_UNIT, (host.name,), message, hint, place, state, port=nic.netdev)
            )


def _read_units(lines: list[str]) -> dict[str, _Properties]:
    """`systemctl show` puts an empty line between units, whose properties are in no fixed order."""
    blocks: list[_Properties] = [{}]
    for number, line in enumerate(lines, 1):
        if found := re.fullmatch(r"(\w+)=(.*)", line.strip()):
            blocks[-1][found[1]] = found[2], number
        elif not line.strip():
            blocks.append({})
    return {each["Id"][0]: each for each in blocks if each.keys() >= {"Id", "ActiveState"}}
