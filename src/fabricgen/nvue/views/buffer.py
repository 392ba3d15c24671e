"""A switch's packet buffer: who gets it, and what happens when it is full."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from fabricgen.nvue.features import is_enabled, is_on, on_interfaces
from fabricgen.nvue.tree import Path, Tree, derive, get, subtree
from fabricgen.nvue.views.qos import Profiles, effective_qos, qos_sources, roce_mode
from fabricgen.values.qos import PortQos, Setting

_POOLS = ("qos", "traffic-pool")
_LOSSLESS_POOLS = ("roce-lossless", "default-lossless")
# The default percentages by RoCE mode. NVIDIA's guide gives none for the other modes.
_IMPLIED_POOLS = {
    None: {"default-lossy": 100},
    "lossless": {"default-lossy": 50, "roce-lossless": 50},
}
_TRIM = ("system", "forwarding", "packet-trim")
_BARRED_FROM_SERVICE_PORT = (
    ("packet-trim",),
    ("port-security",),
    ("router", "adaptive-routing"),
    ("router", "pbr"),
    ("qos",),
    ("acl",),
    ("ptp",),
    ("ipv4", "vrr"),
    ("ipv6", "vrr"),
    ("telemetry",),
)


class Share(NamedTuple):
    """Percentages that have to fit in 100."""

    what: str
    written: int
    implied: int  # What the defaults add for the parts that are not written.
    sources: tuple[Path, ...]


class Trimming(NamedTuple):
    size: int | None
    service_port: str | None  # None stands for the switch's last port.
    source: Path

    @property
    def size_source(self) -> Path:
        return (*_TRIM, "size")


class BufferView:
    def __init__(self, tree: Tree, qos: Tree) -> None:
        self._tree = tree
        self._qos = qos

    @property
    def usual_qos(self) -> PortQos:
        """The QoS of a port that has no profile of its own."""
        return derive(self._qos, effective_qos, Profiles())

    def usual_sources(self, setting: Setting, number: int) -> list[Path]:
        sources = qos_sources(self._tree, "", setting, number)
        return [source for source in sources if source[0] == "qos"]

    @property
    def roce_mode(self) -> str | None:
        return roce_mode(self._qos)

    @property
    def has_qos(self) -> bool:
        return bool(self._qos)

    def ports_with_qos(self) -> Iterator[tuple[str, Path]]:
        return ((name, path) for name, qos, path in on_interfaces(self._tree, "qos") if qos)

    def shares(self) -> Iterator[Share]:
        mode = roce_mode(self._qos)
        pools = subtree(self._qos, "traffic-pool").items()
        if written := {name: p["memory-percent"] for name, p in pools if "memory-percent" in p}:
            implied = (n for name, n in _IMPLIED_POOLS.get(mode, {}).items() if name not in written)
            sources = tuple((*_POOLS, name, "memory-percent") for name in written)
            yield Share("traffic pools", sum(written.values()), sum(implied), sources)
        for name, profile in subtree(self._qos, "egress-scheduler").items():
            classes = subtree(profile, "traffic-class")
            weighted = {n: entry for n, entry in classes.items() if entry.get("mode") != "strict"}
            written = {n: e["bw-percent"] for n, e in weighted.items() if "bw-percent" in e}
            queues = effective_qos(self._qos, Profiles(egress_scheduler=name)).queues
            # Without RoCE, a class that the profile leaves out has no weight.
            others = {q.traffic_class: q.weight for q in queues if mode and not q.strict}
            yield Share(
                f"weights of the scheduler {name}",
                sum(written.values()),
                sum(weight for number, weight in others.items() if str(number) not in written),
                (("qos", "egress-scheduler", name),),
            )

    @property
    def lossless_pools(self) -> dict[str, Path]:
        """The source of each lossless pool. Pools that are written come before the implied one."""
        written = (name for name in _LOSSLESS_POOLS[::-1] if name in subtree(self._tree, *_POOLS))
        pools: dict[str, Path] = {name: (*_POOLS, name) for name in written}
        if roce_mode(self._qos) == "lossless":
            pools.setdefault("roce-lossless", ("qos", "roce"))
        return pools

    @property
    def has_lossless_memory(self) -> bool:
        """Whether PFC has memory when RoCE is off. Pools tuned by hand are assumed to give it."""
        share = get(self._tree, *_POOLS, "default-lossless", "memory-percent")
        return bool(share or self._qos.get("advance-buffer-config"))

    @property
    def has_shapers(self) -> bool:
        return bool(self._qos.get("egress-shaper"))

    @cached_property
    def trimming(self) -> Trimming | None:
        trim = subtree(self._tree, *_TRIM)
        source: Path
        if "state" in trim:
            source = (*_TRIM, "state")
        elif "profile" in trim:
            source = (*_TRIM, "profile")
        elif roce_mode(self._qos) == "lossy-multi-tc":
            source = ("qos", "roce", "mode")
        else:
            return None
        trimming = Trimming(trim.get("size"), trim.get("service-port"), source)
        return trimming if is_enabled(trim) else None

    def clashes_with_trimming(self, port: str) -> Iterator[Path]:
        """The settings of a port that it cannot have as trimming's service port."""
        for tail in _BARRED_FROM_SERVICE_PORT:
            if is_on(self._tree, "interface", port, *tail):
                yield ("interface", port, *tail)
