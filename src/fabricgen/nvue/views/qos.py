"""A port's effective QoS: the RoCE mode's implied settings with the profiles laid over them."""

from collections.abc import Mapping
from typing import NamedTuple

from fabricgen.nvue.features import is_enabled
from fabricgen.nvue.tree import Path, Tree, get, subtree
from fabricgen.values.qos import (
    DEFAULT_DSCP_MAP,
    PRIORITIES,
    Ecn,
    PortQos,
    Queue,
    RoceMode,
    Setting,
)

GLOBAL_PROFILE = "default-global"
DATA_CLASS = 3
CNP_CLASS = 6
ROCE_CLASSES = (0, 0, 0, DATA_CLASS, 0, 0, CNP_CLASS, 0)  # By priority.
DEFAULT_ECN = Ecn(150_000, 1_500_000, 100)
DEFAULT_CABLE_LENGTH = 100


class Profiles(NamedTuple):
    """The profile of each kind that applies to a port."""

    mapping: str = GLOBAL_PROFILE
    pfc: str = GLOBAL_PROFILE
    congestion_control: str = GLOBAL_PROFILE
    egress_scheduler: str = GLOBAL_PROFILE
    link_pause: str = GLOBAL_PROFILE
    remark: str = GLOBAL_PROFILE


PROFILE_KINDS = tuple(name.replace("_", "-") for name in Profiles._fields)
BOUND_KINDS = (*PROFILE_KINDS, "egress-shaper")


def has_watchdog(port_qos: Tree) -> bool:
    """Naming the watchdog is enough to turn it on."""
    return "pfc-watchdog" in port_qos and port_qos["pfc-watchdog"].get("state") != "disable"


def roce_mode(qos: Tree) -> str | None:
    """The mode as NVUE names it, or None if RoCE is off."""
    return str(qos["roce"].get("mode", "lossless")) if is_enabled(qos.get("roce")) else None


def bound_profiles(port_qos: Tree) -> Profiles:
    return Profiles(
        *(get(port_qos, kind, "profile", default=GLOBAL_PROFILE) for kind in PROFILE_KINDS)
    )


class _Implied(NamedTuple):
    """What a RoCE mode sets without any of it showing in the configuration."""

    mode: RoceMode
    trust: str = "both"
    dscp_map: tuple[int, ...] = DEFAULT_DSCP_MAP
    classes: tuple[int, ...] = ROCE_CLASSES
    weights: Mapping[int, int] = {0: 50, DATA_CLASS: 50}
    strict: tuple[int, ...] = (CNP_CLASS,)
    pfc: frozenset[int] = frozenset()
    ecn: tuple[int, ...] = (0, DATA_CLASS)


_LOSSLESS = _Implied("lossless", pfc=frozenset({3}))
_DCI = _LOSSLESS._replace(
    classes=(0, 0, 0, 3, 4, 0, 6, 0), weights={0: 33, 3: 33, 4: 33}, ecn=(0, 3, 4)
)
_MODES = {
    "lossless": _LOSSLESS,
    "lossless-single-ipool": _LOSSLESS,
    "dci-1": _DCI,
    "dci-custom": _DCI,
    "lossy": _Implied("lossy"),
    "lossy-multi-tc": _Implied(
        "lossy",
        dscp_map=(0, 1, 1, 2, 2, 3, 3, *[0] * 4, *[4] * 30, *[5] * 10, *[0] * 13),
        classes=tuple(PRIORITIES),
        weights=dict(enumerate((4, 8, 18, 22, 22, 22, 4, 0))),
        strict=(),
        ecn=tuple(PRIORITIES),  # Undocumented, so give it the benefit of the doubt.
    ),
}
_ROCE_OFF = _Implied(
    "off",
    trust="l2",
    classes=tuple(PRIORITIES),
    weights={number: 12 + number % 2 for number in PRIORITIES},
    strict=(),
    ecn=(0,),
)
# The vendor does not say that a named profile inherits anything, so it is judged alone. Only
# for DSCPs does it say that those not mapped keep their default priorities.
_NOTHING = _Implied("off", trust="l2", weights={}, strict=(), ecn=())


def effective_qos(qos: Tree, profiles: Profiles) -> PortQos:
    implied = _MODES[mode] if (mode := roce_mode(qos)) else _ROCE_OFF

    def base(profile: str) -> _Implied:
        return implied if profile == GLOBAL_PROFILE else _NOTHING

    mapping = subtree(qos, "mapping", profiles.mapping)
    dscp_map = list(base(profiles.mapping).dscp_map)
    for dscp, entry in subtree(mapping, "dscp").items():
        dscp_map[int(dscp)] = entry.get("switch-priority", dscp_map[int(dscp)])
    pfc = subtree(qos, "pfc", profiles.pfc)
    sends, obeys = pfc.get("tx") != "disable", pfc.get("rx") != "disable"
    paused = frozenset(map(int, subtree(pfc, "switch-priority"))) or base(profiles.pfc).pfc
    pause = get(qos, "link-pause", profiles.link_pause)
    schedule = subtree(qos, "egress-scheduler", profiles.egress_scheduler, "traffic-class")
    marking = subtree(qos, "congestion-control", profiles.congestion_control, "traffic-class")
    moves = subtree(qos, "egress-queue-mapping", GLOBAL_PROFILE, "switch-priority")
    queues = []
    for priority in PRIORITIES:
        number = get(moves, str(priority), "traffic-class", default=implied.classes[priority])
        entry, scheduled = subtree(schedule, str(number)), base(profiles.egress_scheduler)
        strict = entry["mode"] == "strict" if "mode" in entry else number in scheduled.strict
        weight = entry.get("bw-percent", scheduled.weights.get(number, 0))
        ecn = _ecn(marking.get(str(number)), number in base(profiles.congestion_control).ecn)
        queues.append(Queue(number, strict, weight, ecn))
    return PortQos(
        mode=implied.mode,
        trusts_dscp=mapping.get("trust", base(profiles.mapping).trust) in ("l3", "both"),
        dscp_map=tuple(dscp_map),
        untrusted_priority=mapping.get("port-default-sp", 0),
        pfc=paused if sends or obeys else frozenset(),
        sends_pause=sends,
        obeys_pause=obeys,
        cable_length=pfc.get("cable-length", DEFAULT_CABLE_LENGTH),
        headroom=pfc["port-buffer"] - pfc.get("xoff-threshold", 0)
        if "port-buffer" in pfc
        else None,
        link_pause=pause is not None and (pause.get("rx"), pause.get("tx")) != ("disable",) * 2,
        queues=tuple(queues),
        rewrites=_rewrites(subtree(qos, "remark", profiles.remark)),
    )


def _rewrites(remark: Tree) -> tuple[tuple[int, int], ...]:
    entries = subtree(remark, "switch-priority") if remark.get("rewrite") in ("l3", "both") else {}
    return tuple((int(priority), e["dscp"]) for priority, e in entries.items() if "dscp" in e)


def _ecn(entry: Tree | None, on_by_default: bool) -> Ecn | None:
    if entry is None:
        return DEFAULT_ECN if on_by_default else None
    if entry.get("ecn") == "disable":
        return None
    probability = entry.get("probability", DEFAULT_ECN.probability)
    if entry.get("mode") == "relative":
        lowest = entry.get("min-threshold-percent", 0)
        return Ecn(lowest, entry.get("max-threshold-percent", 100), probability, relative=True)
    minimum = entry.get("min-threshold", DEFAULT_ECN.minimum)
    return Ecn(minimum, entry.get("max-threshold", DEFAULT_ECN.maximum), probability)


DEFAULT_ROCE = effective_qos({"roce": {}}, Profiles())

# The profile kind that holds a setting, and the paths within it. `#` stands for the DSCP,
# priority or traffic class that was asked about.
_IN_CLASS = ("traffic-class", "#")
_SOURCES: dict[Setting, tuple[str, tuple[Path, ...]]] = {
    Setting.TRUST: ("mapping", (("trust",), ("port-default-sp",))),
    Setting.DSCP_MAP: ("mapping", (("dscp", "#"),)),
    Setting.PFC: ("pfc", (("switch-priority",), ("tx",), ("rx",))),
    Setting.PFC_DIRECTION: ("pfc", (("tx",), ("rx",))),
    Setting.CABLE_LENGTH: ("pfc", (("cable-length",),)),
    Setting.HEADROOM: ("pfc", (("port-buffer",), ("xoff-threshold",))),
    Setting.LINK_PAUSE: ("link-pause", ((),)),
    Setting.REWRITE: ("remark", (("switch-priority", "#"), ("rewrite",))),
    Setting.QUEUE: ("egress-queue-mapping", (("switch-priority", "#"),)),
    Setting.SCHEDULER: ("egress-scheduler", (_IN_CLASS,)),
    Setting.ECN: ("congestion-control", ((*_IN_CLASS, "ecn"),)),
    Setting.ECN_MODE: ("congestion-control", ((*_IN_CLASS, "mode"),)),
    Setting.ECN_MINIMUM: (
        "congestion-control",
        ((*_IN_CLASS, "min-threshold"), (*_IN_CLASS, "min-threshold-percent")),
    ),
    Setting.ECN_MAXIMUM: (
        "congestion-control",
        ((*_IN_CLASS, "max-threshold"), (*_IN_CLASS, "max-threshold-percent")),
    ),
    Setting.ECN_PROBABILITY: ("congestion-control", ((*_IN_CLASS, "probability"),)),
}
QOS_SETTINGS = frozenset({Setting.MODE, *_SOURCES})


def qos_sources(tree: Tree, port: str, setting: Setting, number: int) -> list[Path]:
    """The paths that decide a QoS setting on a port, the most direct first."""
    mode: Path = ("qos", "roce")
    if setting not in _SOURCES:
        return [mode]
    kind, tails = _SOURCES[setting]
    binding = ("interface", port, "qos", kind, "profile")
    profile = get(tree, *binding, default=GLOBAL_PROFILE)
    paths = [
        ("qos", kind, profile, *(str(number) if key == "#" else key for key in tail))
        for tail in tails
    ]
    is_implied = get(tree, *paths[0]) is None
    return [*paths, binding, *([mode] if is_implied else [])]
