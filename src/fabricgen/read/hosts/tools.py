"""What each NIC tool sets, and which arguments it refuses."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from fabricgen.host.effective import LONGEST_NIC_CABLE
from fabricgen.read.hosts.arguments import (
    BadArgument,
    ToolSetting,
    device_of,
    number,
    number_list,
    option,
    options,
    pairs_after,
)
from fabricgen.read.hosts.notes import HOST, SYSCTL_KEY, DeviceName, NameKind, number_in, prefix_in
from fabricgen.read.hosts.shell.values import UNKNOWN, Value
from fabricgen.read.hosts.shell.walk import WRITE, Call
from fabricgen.values.qos import PRIORITIES

Changes = Iterator[ToolSetting]

_DSCPS, _BYTE, _MTUS = range(64), range(256), range(68, 65537)
_EIGHT, _UP_TO_EIGHT = range(8, 9), range(1, 9)
_SET_PARAMETER = 8  # A command of the PPCC register.
_DSCP_HINT = "this takes the DSCP, such as 48, and not the ToS byte"
_FIRMWARE_WORDS = {"IB": 1, "ETH": 2, "TRUE": 1, "FALSE": 0}
# The firmware keys that rules ask about. A value of any other need not be understood.
_FIRMWARE_KEYS = re.compile(
    r"(LINK_TYPE|ROCE_CC_PRIO_MASK|CNP_DSCP|NUM_OF_PLANES|LLDP_NB_DCBX|DCBX_WILLING)_P.+"
    r"|ROCE_ADAPTIVE_ROUTING_EN|USER_PROGRAMMABLE_CC|ROCE_CC_LEGACY_DCQCN|NUM_OF_PF"
)
_FUNCTION_KEYS = {"SRIOV_EN": "functions on", "NUM_OF_VFS": "functions allowed"}
_FUNCTIONS = re.compile(r"([^/]+)/+([^/]+)/+(?:device/+)?(?:sriov_numvfs|mlx5_num_vfs)$")
_FOLDER_KINDS: dict[str, NameKind] = {"infiniband": "rdma", "net": "netdev"}
_NAMED_DSCPS = {
    "EF": 46,
    **{f"CS{n}": n * 8 for n in PRIORITIES},
    **{f"AF{n}{drop}": n * 8 + drop * 2 for n in (1, 2, 3, 4) for drop in (1, 2, 3)},
}
_SYSCTL = re.compile(SYSCTL_KEY)
_FILES: tuple[tuple[str, NameKind, str], ...] = (
    (r"tc/[^/]+/traffic_class", "rdma", "traffic class"),
    (r"ports/[^/]+/default_roce_tos", "rdma", "cm tos"),
    (r"ports/[^/]+/default_roce_mode", "rdma", "roce v1"),
    (r"ecn/roce_(rp|np)/enable/([^/]+)", "netdev", "reacts"),
    (r"ecn/roce_np/cnp_dscp", "netdev", "cnp"),
    (r"cc_params/np_cnp_dscp", "pci", "cnp"),
    (r"mtu", "netdev", "mtu"),
    (r"mode", "netdev", "datagram"),
)


def _cable(device: DeviceName, word: Value) -> ToolSetting:
    hint = "the driver ignores other lengths, and keeps the headroom that it had"
    length = number(word, "A NIC's cable length", range(1, LONGEST_NIC_CABLE + 1), hint)
    return ToolSetting(device, "cable", length, word)


def _mlnx_qos(call: Call) -> Changes:
    device = device_of(call, option(call, "-i", "--interface"), "netdev")
    trust, mappings = option(call, "--trust"), list(options(call, "--dscp2prio"))
    for before, word in pairwise((Value("", 0), *call.arguments)):
        if word.text.startswith(UNKNOWN) and not re.fullmatch(r"-[\w-]+", before.text):
            yield ToolSetting(device, UNKNOWN, None, word)
    if trust and mappings:
        message = "mlnx_qos refuses --trust and --dscp2prio in one call."
        raise BadArgument(mappings[0], message, "make two calls, --trust first")
    if trust and trust.is_known and trust.text not in ("dscp", "pcp"):
        raise BadArgument(trust, "--trust is `dscp` or `pcp`.", "use `dscp`")
    if trust:
        yield ToolSetting(device, "trust", trust.text if trust.is_known else None, trust)
    for word in mappings:
        action, _, rest = word.text.partition(",")
        if not word.is_known or action == "flush":
            yield ToolSetting(device, "dscp all", None, word)
        elif action not in ("set", "del") or rest.count(",") != 1:
            message = "--dscp2prio takes `set,DSCP,PRIORITY`."
            raise BadArgument(word, message, "write it as `set,26,3`")
        else:
            dscp, priority = rest.split(",")
            yield _mapping(device, word, dscp, priority if action == "set" else "0")
    if pfc := option(call, "-f", "--pfc"):
        bits = number_list(pfc, "--pfc", range(2), _EIGHT)
        yield ToolSetting(device, "pfc", bits and frozenset(p for p in PRIORITIES if bits[p]), pfc)
    if cable := option(call, "--cable_len"):
        yield _cable(device, cable)
    if sizes := option(call, "--buffer_size"):
        values = number_list(sizes, "--buffer_size", range(2**32), _UP_TO_EIGHT)
        yield ToolSetting(device, "buffer sizes", values, sizes)
    if buffers := option(call, "--prio2buffer"):
        values = number_list(buffers, "--prio2buffer", PRIORITIES, _UP_TO_EIGHT)
        yield ToolSetting(device, "buffer of", values, buffers)
    if (dcbx := option(call, "-d", "--dcbx")) and dcbx.text in ("os", "fw"):
        yield ToolSetting(device, "dcbx", dcbx.text, dcbx)


def _mapping(device: DeviceName, word: Value, dscp: str, priority: str) -> ToolSetting:
    key = f"dscp {number(word.with_text(dscp), 'A DSCP', _DSCPS, _DSCP_HINT)}"
    value = number(word.with_text(priority), "A priority", PRIORITIES)
    return ToolSetting(device, key, value, word)


def _dcb(call: Call) -> Changes:
    device = device_of(call, option(call, "dev"), "netdev")
    yield ToolSetting(HOST, "dcb", True, Value("", call.spans[-1].start))
    if verb := option(call, "app"):
        for word in pairs_after(call, "dscp-prio") if verb.text in ("add", "replace") else ():
            dscp, _, priority = word.text.partition(":")
            dscp = str(_NAMED_DSCPS.get(dscp.upper(), dscp))
            if word.is_known and number_in(dscp) is not None:
                yield _mapping(device, word, dscp, priority)
            else:
                yield ToolSetting(device, "dscp all", None, word)
    elif (verb := option(call, "pfc")) and verb.text == "set":
        if words := pairs_after(call, "prio-pfc"):
            yield ToolSetting(device, "pfc", _switched_on(words), words[-1])
        delay = option(call, "delay")  # On mlx5 it is the cable's length.
        if delay and 0 < (number_in(delay.text) or 0) <= LONGEST_NIC_CABLE:
            yield _cable(device, delay)


def _switched_on(words: list[Value]) -> frozenset[int] | None:
    paused: set[int] = set()
    for word in words:
        if not (found := re.fullmatch(r"(all|[0-7]):(on|off)", word.text)):
            return None
        named = set(PRIORITIES) if found[1] == "all" else {int(found[1])}
        paused = paused | named if found[2] == "on" else paused - named
    return frozenset(paused)


def _cma_device(call: Call) -> DeviceName:
    return device_of(call, option(call, "-d") or Value("mlx5_0", 0), "rdma")


def _cma_roce_tos(call: Call) -> Changes:
    if word := option(call, "-t"):
        yield ToolSetting(_cma_device(call), "cm tos", number(word, "A ToS byte", _BYTE), word)


def _cma_roce_mode(call: Call) -> Changes:
    if word := option(call, "-m"):
        version = number(word, "The RoCE version", range(1, 3))
        yield ToolSetting(_cma_device(call), "roce v1", version and version == 1, word)


def _ethtool(call: Call) -> Changes:
    if name := option(call, "-A", "--pause"):
        device = device_of(call, name, "netdev")
        for direction in ("rx", "tx"):
            if word := option(call, direction):
                state = word.text == "on" if word.is_known else None
                yield ToolSetting(device, f"pause {direction}", state, word)


def _mlxconfig(call: Call) -> Changes:
    device = device_of(call, option(call, "-d", "--dev"), "pci")
    texts = [word.text for word in call.arguments]
    first = next((at + 1 for at, text in enumerate(texts) if text in ("set", "s")), len(texts))
    for word in call.arguments[first:]:
        name, _, text = word.text.partition("=")
        name = name.upper().replace(f"_P{UNKNOWN}", "_P?")  # `?` is the port's own number.
        if name.startswith(UNKNOWN):
            yield ToolSetting(device, name, None, word)
        elif _FIRMWARE_KEYS.fullmatch(name) or name in _FUNCTION_KEYS:
            value = _FIRMWARE_WORDS.get(text.upper(), number_in(text))
            yield ToolSetting(device, _FUNCTION_KEYS.get(name, f"firmware {name}"), value, word)


def _mlxreg(call: Call) -> Changes:
    device, register = device_of(call, option(call, "-d"), "pci"), option(call, "--reg_name")
    if register and register.text in ("ROCE_ACCL", "PIPG") and (word := option(call, "--set")):
        for name, _, text in (each.partition("=") for each in word.text.split(",")):
            yield ToolSetting(device, f"register {name}", number_in(text), word)
    elif register and register.text == "PPCC" and (word := option(call, "--set")):
        given = (word, *options(call, "--indexes", "-i"))
        pairs = (pair.partition("=") for each in given for pair in each.text.split(","))
        fields = {name: number_in(text) for name, _, text in pairs}
        slot, index, value = map(fields.get, ("algo_slot", "algo_param_index", "value"))
        if fields.get("cmd_type") == _SET_PARAMETER and None not in (slot, index, value):
            yield ToolSetting(device, f"parameter {slot} {index}", value, word)


def _write(call: Call) -> Changes:
    path, word = call.arguments
    if found := _SYSCTL.search(path.text):
        yield _sysctl_change(found, word)
    if found := _FUNCTIONS.search(path.text):
        device = device_of(call, path.with_text(found[2]), _FOLDER_KINDS.get(found[1], "pci"))
        yield ToolSetting(device, "functions", number_in(word.text) != 0, word)
    for pattern, kind, key in _FILES:
        if key == "datagram" and word.text not in ("datagram", "connected"):
            continue
        if found := re.search(rf"([^/]+)/+{pattern}$", path.text):
            device = device_of(call, path.with_text(found[1]), kind)
            key = " ".join((key, *found.groups()[1:]))
            # A negative class clears it, and `tclass=` starts a rule for some addresses.
            is_class_rule = key == "traffic class" and re.search("^-|=", word.text)
            if not is_class_rule:
                yield ToolSetting(device, key, _written(key, word), word)


def _written(key: str, word: Value) -> object:
    if UNKNOWN in key:
        return None
    if key == "roce v1":
        return "v1" in word.text if word.is_known else None
    if key == "datagram":
        return word.text == "datagram"
    if key == "cnp":
        return number(word, "A DSCP", _DSCPS, _DSCP_HINT)
    if key.startswith("reacts"):
        return number(word, "This switch", range(2))
    return number(word, "An MTU", _MTUS) if key == "mtu" else number(word, "A ToS byte", _BYTE)


def _sysctl_change(found: re.Match[str], word: Value) -> ToolSetting:
    name = "all" if UNKNOWN in found[1] else found[1]
    return ToolSetting(HOST, f"sysctl {name}.{found[2]}", number_in(word.text), word)


def _sysctl(call: Call) -> Changes:
    for word in call.arguments:
        name, equals, text = word.text.partition("=")
        if equals and (found := _SYSCTL.fullmatch(name)):
            yield _sysctl_change(found, word.with_text(text))


def _ip(call: Call) -> Changes:
    words = [word for word in call.arguments if not word.text.startswith("-")]
    match [word.text for word in words]:
        case ["link" | "l", "set" | "s", _, *_] if mtu := option(call, "mtu"):
            device = device_of(call, option(call, "dev") or words[2], "netdev")
            yield ToolSetting(device, "mtu", number(mtu, "An MTU", _MTUS), mtu)
        case ["link" | "l", "add", *_] if (name := option(call, "name")) and name.is_known:
            yield from _child(call, name)
        case ["address" | "addr" | "a", "add" | "replace", text, *_] if own := prefix_in(text):
            if (name := option(call, "dev")) and name.is_known:
                device = DeviceName("netdev", name.text)
                yield ToolSetting(device, f"address {own.version}", own, words[2])
        case ["route" | "r" | "ro" | "rule" | "ru", "add" | "replace" | "append", *_]:
            yield ToolSetting(HOST, "scripted routes", True, words[0])


def _child(call: Call, name: Value) -> Changes:
    device, parent = DeviceName("netdev", name.text), option(call, "link")
    is_child = (link_type := option(call, "type")) and link_type.text in ("ipoib", "vlan")
    for keyword, key, kind in (("pkey", "pkey", "infiniband"), ("id", "vlan", "vlan")):
        word = option(call, keyword)
        if word and parent and is_child and (value := number_in(word.text)):
            yield ToolSetting(device, "kind", kind, name)
            yield ToolSetting(device, key, value, word)
            if parent.is_known:
                yield ToolSetting(device, "parent", parent.text, parent)
    if mode := option(call, "mode"):
        yield ToolSetting(device, "datagram", mode.text == "datagram", mode)


def _ifconfig(call: Call) -> Changes:
    if mtu := option(call, "mtu"):
        device = device_of(call, call.arguments[0], "netdev")
        yield ToolSetting(device, "mtu", number(mtu, "An MTU", _MTUS), mtu)


def _service(call: Call) -> Changes:
    texts = {word.text.removesuffix(".service") for word in call.arguments}
    if "lldpad" in texts and texts & {"start", "restart", "enable", "stop", "disable", "mask"}:
        is_started = bool(texts & {"start", "restart", "enable"})
        yield ToolSetting(HOST, "lldpad", is_started, call.arguments[-1])


def _daemon(key: str) -> Callable[[Call], Changes]:
    return lambda call: iter([ToolSetting(HOST, key, True, Value("", call.spans[-1].start))])


TOOLS: dict[str, Callable[[Call], Changes]] = {
    "mlnx_qos": _mlnx_qos,
    "dcb": _dcb,
    "cma_roce_tos": _cma_roce_tos,
    "cma_roce_mode": _cma_roce_mode,
    "ethtool": _ethtool,
    "mlxconfig": _mlxconfig,
    "mstconfig": _mlxconfig,
    "mlxreg": _mlxreg,
    "mstreg": _mlxreg,
    "ip": _ip,
    "ifconfig": _ifconfig,
    "sysctl": _sysctl,
    "systemctl": _service,
    "service": _service,
    "lldpad": _daemon("lldpad"),
    "doca_spcx_cc": _daemon("spcx daemon"),
    WRITE: _write,
}
