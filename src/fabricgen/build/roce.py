"""The `roce` block as one device or port ends up with it. Switches and NICs both read this."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from fabricgen.findings import Mistake
from fabricgen.findings.positions import Origin, culprit
from fabricgen.intent.base import Model
from fabricgen.intent.custom import Custom
from fabricgen.intent.evpn import EvpnVxlan
from fabricgen.intent.roce import Roce
from fabricgen.intent.spectrum_x import SpectrumX
from fabricgen.plan.overrides import Ranked

# Each setting, and its place in the `roce` block.
_KEYS = {
    "mode": ("mode",),
    "dscp": ("dscp",),
    "priority": ("priority",),
    "cnp_dscp": ("cnp", "dscp"),
    "cnp_priority": ("cnp", "priority"),
    "ecn_min": ("ecn", "min"),
    "ecn_max": ("ecn", "max"),
    "ecn_probability": ("ecn", "probability"),
    "buffer": ("buffer",),
    "pfc_watchdog": ("pfc_watchdog",),
    "congestion_control": ("congestion_control",),
}


@dataclass(frozen=True, slots=True, eq=False)
class RoceSettings:
    mode: str
    dscp: int
    priority: int
    cnp_dscp: int
    cnp_priority: int
    ecn_min: int
    ecn_max: int
    ecn_probability: int
    buffer: int | str | None
    pfc_watchdog: bool
    congestion_control: str
    origins: Mapping[str, Origin] = field(repr=False)
    # DSCPs that an override moved away from, which fall back to their default priority.
    former_dscps: tuple[tuple[int, Origin], ...] = ()

    @property
    def lossless(self) -> bool:
        return self.mode != "lossy"

    def origin(self, *names: str) -> Origin:
        return culprit(*(self.origins[name] for name in names))


def _holder(roce: Roce, name: str) -> tuple[Model, str]:
    *parents, key = _KEYS[name]
    return (getattr(roce, parents[0]) if parents else roce), key


def _from_block(roce: Roce, congestion_control: str) -> RoceSettings:
    holders = {name: _holder(roce, name) for name in _KEYS}
    values: dict[str, Any] = {name: getattr(*holder) for name, holder in holders.items()}
    values["congestion_control"] = roce.congestion_control or congestion_control
    origins = {name: model.origin(key) for name, (model, key) in holders.items()}
    return RoceSettings(**values, origins=origins)


def _overridden(settings: RoceSettings, roce: Roce, rank: int) -> RoceSettings:
    values: dict[str, Any] = {}
    origins = dict(settings.origins)
    for name in _KEYS:
        model, key = _holder(roce, name)
        if model.gives(key) and getattr(model, key) != getattr(settings, name):
            values[name] = getattr(model, key)
            origins[name] = Origin(model.at(key), rank)
    left = tuple((getattr(settings, n), origins[n]) for n in ("dscp", "cnp_dscp") if n in values)
    former_dscps = left + settings.former_dscps
    return (
        replace(settings, **values, origins=origins, former_dscps=former_dscps)
        if values
        else settings
    )


class RoceResolver:
    """Gives devices with the same fabric and overrides the very same settings object."""

    def __init__(self) -> None:
        self._known: dict[tuple[int, tuple[Ranked, ...], str], RoceSettings | None] = {}

    def settings(
        self,
        fabric: SpectrumX | EvpnVxlan | Custom,
        overrides: Iterable[Ranked],
        driver: str = "doca",
    ) -> RoceSettings | None:
        chain = tuple(ranked for ranked in overrides if ranked.override.gives("roce"))
        if (key := (id(fabric), chain, driver)) not in self._known:
            self._known[key] = self._resolve(fabric, chain, driver)
        return self._known[key]

    def _resolve(
        self, fabric: SpectrumX | EvpnVxlan | Custom, chain: tuple[Ranked, ...], driver: str
    ) -> RoceSettings | None:
        default = (
            fabric.default_congestion_control(driver) if isinstance(fabric, SpectrumX) else "dcqcn"
        )
        if not chain:
            return _from_block(fabric.roce, default) if fabric.roce else None
        if not (roce := chain[-1].override.roce):
            if isinstance(fabric, SpectrumX):
                message = "a Spectrum-X fabric cannot be without RoCE"
                hint = "for no PFC, write `roce: {mode: lossy}`; `ports` picks a host's other NICs"
                raise Mistake("intent-unsupported", message, hint, chain[-1].override.at("roce"))
            return None
        if settings := self.settings(fabric, chain[:-1], driver):
            return _overridden(settings, roce, chain[-1].rank)
        # The override turns RoCE on, so it is the origin of every setting.
        settings = _from_block(roce, default)
        return replace(settings, origins=dict.fromkeys(_KEYS, chain[-1].origin("roce")))
