"""A host's NICs and variables, from its ports' settings."""

import re

from fabricgen.findings.positions import Origin
from fabricgen.host.effective import DEFAULT_NIC_CABLE, listed_devices, selects
from fabricgen.host.guesses import HostGuess
from fabricgen.host.network import Interface
from fabricgen.host.nics import ADAPTIVE_FIELD, ADAPTIVE_KEY, FirmwareKey, Nic, NicRoce, means_unset
from fabricgen.host.variables import number_of
from fabricgen.read.hosts.devices import Hardware, HostFacts, NicPort
from fabricgen.read.hosts.notes import HostFact
from fabricgen.read.hosts.setting_counts import HostSettingCounts
from fabricgen.site.origins import Origins
from fabricgen.values.qos import DEFAULT_DSCP_MAP, PRIORITIES, Setting

_PORT_KEY = re.compile(r"(.+_P)([1-8?])")
_RECIPE_DSCP, _RECIPE_CNP = 26, 48


def make_nics(
    hardware: Hardware, interfaces: list[Interface], origins: Origins, counts: HostSettingCounts
) -> tuple[Nic, ...]:
    tagged = {interface.parent for interface in interfaces if interface.kind == "vlan"}
    tagged |= {each.name for each in interfaces if each.bond and each.bond in tagged}
    infiniband = {interface.name for interface in interfaces if interface.kind == "infiniband"}
    nics = []
    for port in hardware.ports:
        builder = _NicBuilder(port, hardware, origins, counts)
        is_infiniband = bool(port.is_infiniband or port.name in infiniband)
        if port.has_qos or port.is_rdma or builder.firmware or "rdma" in port.names:
            nics.append(builder.nic(is_infiniband, port.name in tagged))
    return tuple(nics)


def _own_firmware(port: NicPort) -> dict[str, HostFact]:
    """The firmware keys of the card and of this port, with each port's suffix changed to _P1."""
    facts = port.settings.family("firmware")
    function = re.search(r":\w+\.(\d)$", port.names.get("pci", ""))
    own = {}
    for name, fact in facts.items():
        if not (key := _PORT_KEY.fullmatch(name)):
            own[name] = fact
        elif key[2] == (str(int(function[1]) + 1) if function else "1") or key[2] == "?":
            second = facts.get(f"{key[1]}2", fact)
            if function or key[2] == "?" or second.value == fact.value:
                own[f"{key[1]}1"] = fact
    return own


def _carries_nccl(port: NicPort, hardware: Hardware) -> bool:
    if not (devices := hardware.settings.value("env NCCL_IB_HCA")):
        return "env NCCL_IB_HCA" not in hardware.settings or _is_taken_for_nccls(port, hardware)
    if rdma := port.names.get("rdma"):
        return selects(devices, rdma)
    if devices.startswith("^"):
        return _is_taken_for_nccls(port, hardware)
    # Its RDMA device is not known, so it may be any listed device that no other port has.
    # If there are more such devices than such ports, the list is of NICs that no file sets.
    others = {each.names.get("rdma") for each in hardware.ports}
    unnamed = sum(each.has_qos and "rdma" not in each.names for each in hardware.ports)
    unaccounted = len(set(listed_devices(devices)) - others)
    is_by_lookup = "netdev" in port.names and "cm tos" in port.settings
    is_likely = unaccounted > 0 and not (is_by_lookup and unaccounted > unnamed)
    return is_likely and _is_taken_for_nccls(port, hardware)


def _is_taken_for_nccls(port: NicPort, hardware: Hardware) -> bool:
    is_in_doubt = port.has_qos or port.is_rdma
    return not is_in_doubt or hardware.guess(HostGuess.NCCL_NICS, f"NCCL_IB_HCA picks {port.name}")


class _NicBuilder:
    def __init__(
        self, port: NicPort, hardware: Hardware, origins: Origins, counts: HostSettingCounts
    ) -> None:
        self._port, self._hardware, self._origins, self._counts = port, hardware, origins, counts
        self._own: HostFacts = port.settings
        self._unknown: set[Setting] = set()
        self.firmware = _own_firmware(port)

    def nic(self, is_infiniband: bool, is_tagged: bool) -> Nic:
        port, running = self._port, self._own.family("running")
        registers = self._own.family("register")
        families = {"firmware": self.firmware, "running": running, "register": registers}
        for family, facts in families.items():
            for name, fact in facts.items():
                self._claim(fact, family, name)
        carries_nccl = _carries_nccl(port, self._hardware)
        has_roce = not is_infiniband and (port.has_qos or (port.is_rdma and carries_nccl))
        return Nic(
            port.name,
            port.fabric,
            port.names.get("rdma"),
            port.names.get("pci"),
            infiniband=is_infiniband,
            carries_nccl=carries_nccl,
            roce=self._roce(carries_nccl, is_tagged) if has_roce else None,
            firmware=tuple(FirmwareKey(name, fact.value) for name, fact in self.firmware.items()),
            running=tuple(FirmwareKey(name, fact.value) for name, fact in running.items()),
            model=self._own.value("model"),
        )

    def _claim(self, fact: HostFact, what: str, *more: str) -> None:
        name = self._port.name
        origin = self._counts.origin(fact, "" if fact.device.kind == "host" else name)
        self._origins.claim(origin, what, name, *more)

    def _first(self, setting: Setting, *facts: HostFact | None) -> HostFact | None:
        """The first of the facts that exists. If it has no value, the setting is marked unknown."""
        fact = next(filter(None, facts), None)
        if not fact or fact.value is None:
            self._unknown.add(setting)
            return None
        self._claim(fact, setting.name)
        return fact

    def _roce(self, carries_nccl: bool, is_tagged: bool) -> NicRoce:
        own, first = self._own, self._first
        pfc = first(Setting.PFC, own.get("pfc"))
        first(Setting.MODE, pfc)
        cable = first(Setting.CABLE_LENGTH, own.get("cable"))
        cnp = first(Setting.CNP, own.get("cnp"), self.firmware.get("CNP_DSCP_P1"))
        pause = first(Setting.LINK_PAUSE, *(f for f in own.family("pause").values() if f.value))
        registers = own.family("register")
        adaptive_facts = registers.get(ADAPTIVE_FIELD), self.firmware.get(ADAPTIVE_KEY)
        adaptive = first(Setting.ADAPTIVE_ROUTING, *adaptive_facts)
        trusts_dscp, remapped = self._classification(is_tagged)
        priorities = dict(enumerate(DEFAULT_DSCP_MAP)) | remapped
        paused = pfc.value if pfc else frozenset()
        tos = self._tos(carries_nccl, paused)
        cnp_dscp = cnp.value % 64 if cnp else _RECIPE_CNP
        for setting, dscp in ((Setting.TOS, tos >> 2), (Setting.CNP, cnp_dscp)):
            # A DSCP says little while its priority is not known.
            is_mapped = own.value(f"dscp {dscp}") is not None
            if not is_mapped and ("dscp all" in own or f"dscp {dscp}" in own):
                self._unknown.add(setting)
        reacting = self._reacting()
        for key in ("cm tos", "roce v1"):
            if key in own:
                self._claim(own[key], key)
        algorithm, buffer = self._algorithm(reacting), self._buffer(paused)
        return NicRoce(
            lossless=bool(paused),
            dscp=tos >> 2,
            priority=priorities[tos >> 2],
            cnp_dscp=cnp_dscp,
            cnp_priority=priorities[cnp_dscp],
            congestion_control=algorithm,
            cable_length=cable.value if cable else DEFAULT_NIC_CABLE,
            adaptive_routing=bool(adaptive and adaptive.value),
            acceleration=tuple((name, f.value) for name, f in registers.items() if name != "ipg"),
            packet_gap=own.value("register ipg"),
            parameters=tuple(
                (int(key.split()[0]), int(key.split()[1]), fact.value)
                for key, fact in own.family("parameter").items()
            ),
            ecn_bits=tos & 3,
            paused=paused,
            remapped=tuple(remapped.items()),
            reacting=reacting,
            trusts_dscp=trusts_dscp,
            link_pause=bool(pause),
            has_traffic_class="traffic class" in own,
            cm_tos=own.value("cm tos"),
            is_roce_v1=bool(own.value("roce v1")),
            lossless_buffer=buffer,
            overwritten_by=self._overwriter(pfc),
            unknown=frozenset(self._unknown),
        )

    def _classification(self, is_tagged: bool) -> tuple[bool, dict[int, int]]:
        mapped = self._own.family("dscp")
        # The first DSCP that is mapped turns trust on.
        trust = self._first(Setting.TRUST, self._own.get("trust"), *mapped.values())
        by_vlan = bool(trust and trust.value == "pcp")
        if not trust or by_vlan or "dscp all" in self._own:
            self._unknown.add(Setting.DSCP_MAP)
        if by_vlan and is_tagged:  # Then the tag gives the priority, as it should.
            self._unknown.add(Setting.TRUST)
        moved = {n: f for n, f in mapped.items() if int(n) < 64 and f.value != int(n) // 8}
        for dscp, fact in moved.items():
            self._claim(fact, Setting.DSCP_MAP.name, dscp)
        if trust and not moved:
            self._origins.claim(Origin(trust.position), Setting.DSCP_MAP.name, self._port.name)
        return not by_vlan or is_tagged, {int(dscp): fact.value for dscp, fact in moved.items()}

    def _tos(self, carries_nccl: bool, paused: frozenset[int]) -> int:
        """The ToS byte. If the files show none, one in the paused priority is used in its place."""
        facts = [self._own.get("traffic class"), self._own.get("cm tos")]
        for name in ("NCCL_IB_TC", "UCX_IB_TRAFFIC_CLASS") if carries_nccl else ():
            asked = self._hardware.settings.get(f"env {name}")
            if asked and asked.value and not means_unset(name, asked.value):
                number = number_of(name, asked.value)
                facts += [] if number is None else [asked._replace(value=number)]
        fact = self._first(Setting.TOS, *facts)
        stand_in = min(paused) << 5 if paused else _RECIPE_DSCP << 2
        return int(fact.value) & 0xFF if fact else stand_in

    def _reacting(self) -> tuple[int, ...]:
        """The priorities with congestion control, which is on for each until it is turned off."""
        off = [(key[3:], f) for key, f in self._own.family("reacts").items() if not f.value]
        if mask := self.firmware.get("ROCE_CC_PRIO_MASK_P1"):
            running = {key[3:] for key in self._own.family("reacts")}
            masked = (str(p) for p in PRIORITIES if not mask.value >> p & 1)
            off += [(p, mask) for p in masked if p not in running or not mask.value]
        for priority, fact in off:
            self._claim(fact, Setting.CONGESTION_CONTROL.name, priority)
        return tuple(p for p in PRIORITIES if str(p) not in dict(off))

    def _algorithm(self, reacting: tuple[int, ...]) -> str:
        if not reacting:
            return "none"
        if not (programmable := self.firmware.get("USER_PROGRAMMABLE_CC")):
            self._unknown.add(Setting.CONGESTION_CONTROL)
            return "dcqcn"
        self._claim(programmable, Setting.CONGESTION_CONTROL.name, "algorithm")
        return "spectrum-x" if programmable.value else "dcqcn"

    def _buffer(self, paused: frozenset[int]) -> int | None:
        """The smallest buffer that a paused priority has. If that is not shown, the largest."""
        sizes = self._first(Setting.HEADROOM, self._own.get("buffer sizes"))
        if not sizes or not paused:
            return None
        buffer_of = dict(enumerate(self._own.value("buffer of") or ()))
        size_of: dict[int | None, int] = dict(enumerate(sizes.value))
        if paused <= buffer_of.keys():
            used = {buffer_of[priority] for priority in paused}
            return min((size for number, size in size_of.items() if number in used), default=None)
        return max(size_of.values()) if len(size_of) == len(PRIORITIES) else None

    def _overwriter(self, pfc: HostFact | None) -> str | None:
        """What can replace the PFC settings of a script with the switch's."""
        lldpad, dcbx = self._hardware.settings.get("lldpad"), self._own.get("dcbx")
        negotiates, willing = map(self.firmware.get, ("LLDP_NB_DCBX_P1", "DCBX_WILLING_P1"))
        if not pfc or not self._port.is_scripted:
            return None
        if lldpad and lldpad.value:
            self._claim(lldpad, "dcbx")
            return "lldpad"
        is_on = dcbx.value == "fw" if dcbx else bool(negotiates and negotiates.value)
        if is_on and not (willing and not willing.value) and (cause := dcbx or negotiates):
            self._claim(cause, "dcbx")
            return "the firmware's DCBX"
        return None
