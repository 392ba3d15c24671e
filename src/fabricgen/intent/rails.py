"""What Spectrum-X and InfiniBand fabrics share: they are sized from their hosts."""

from fractions import Fraction

from pydantic import Field

from fabricgen.intent.base import Model
from fabricgen.intent.values import DeviceNames, PatternOrNames, Ratio, Speed

_FIELDS = "a list, or a pattern over `{fabric} {plane} {pod} {unit} {rail} {index}`"


class SwitchNames(Model):
    """Lists or patterns. A number takes an offset and a width, as in `{index+1:02}`."""

    leaf: PatternOrNames | None = Field(
        None, description=f"Leaves' names: {_FIELDS}. Default: `<fabric>-leaf-su00-r0`."
    )
    spine: PatternOrNames | None = Field(
        None, description=f"Spines' names: {_FIELDS}. Default: `<fabric>-spine-s00`."
    )
    core: PatternOrNames | None = Field(
        None, description=f"Cores' names: {_FIELDS}. Default: `<fabric>-core-c000`."
    )


class RailFabric(Model):
    hosts: DeviceNames = Field(description="The hosts or host groups on this fabric.")
    max_hosts: int | None = Field(
        None,
        ge=1,
        le=100_000,
        description="The number of hosts to build spines for. Default: all that the spines"
        " needed today can carry.",
    )
    hosts_per_unit: int | None = Field(
        None, ge=1, description="The hosts in a scalable unit. Default: what fills half a leaf."
    )
    units_per_pod: int | None = Field(
        None, ge=1, description="The units in a pod of three tiers. Default: half a spine's ports."
    )
    rails_per_leaf: int | None = Field(
        None,
        ge=1,
        description="The rails that share a leaf. Default: 2 on Spectrum-X with an even number of"
        " rails, else 1.",
    )
    planes: int = Field(
        1, ge=1, le=4, description="Separate fabrics that each NIC is split over: 1, 2 or 4."
    )
    oversubscription: Ratio = Field(
        Fraction(1), description="A leaf's host bandwidth over its uplink bandwidth, such as `2`."
    )
    uplink_speed: Speed | None = Field(
        None,
        description="The speed between switches. Default: the host ports' on Spectrum-X, the"
        " platform's on InfiniBand.",
    )
    tiers: int | None = Field(
        None, ge=2, le=3, description="2 or 3 tiers of switches. Default: the fewest that fit."
    )
    names: SwitchNames = Field(default_factory=SwitchNames, description="The switches' names.")
