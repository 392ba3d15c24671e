"""The `roce` block, from which both switches and NICs take their values."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from fabricgen.intent.base import Model
from fabricgen.intent.values import FOLDED, Size, checker, from_text

Mode = Literal["lossless", "lossy", "lossless-single-ipool"]
CongestionControl = Literal["spectrum-x", "dcqcn", "none"]


def _share(text: str) -> int | str:
    check = checker(r"auto|[1-9][0-9]?%?", "a share of the buffer", "write 1 to 99, or `auto`")
    return "auto" if check(text.lower()) == "auto" else int(text.removesuffix("%"))


_Share = Annotated[int | Literal["auto"], from_text(_share, {"type": ["integer", "string"]})]


class Cnp(Model):
    """The class of congestion notification packets."""

    dscp: int = Field(48, ge=0, le=63, description="The DSCP of CNPs, 0 to 63.")
    priority: int = Field(6, ge=0, le=7, description="Their priority, which is served first.")


class EcnMarking(Model):
    """When a switch marks RoCE packets."""

    min: Size = Field(150_000, description="The queue depth where marking starts, such as `150KB`.")
    max: Size = Field(1_500_000, description="The depth above which every packet is marked.")
    probability: int = Field(
        100, ge=0, le=100, description="The percentage of packets marked just below `max`."
    )


class Roce(Model):
    """RoCE settings."""

    model_config = ConfigDict(defer_build=False)  # Or each model that holds it builds it anew.

    mode: Annotated[Mode, FOLDED] = Field(
        "lossless", description="`lossless` uses PFC and ECN, and `lossy` only ECN."
    )
    dscp: int = Field(
        26, ge=0, le=63, description="The DSCP of RoCE data, 0 to 63. It is not the ToS byte."
    )
    priority: int = Field(3, ge=0, le=7, description="The priority of RoCE data, 0 to 7.")
    cnp: Cnp = Field(default_factory=Cnp, description="The class of congestion notifications.")
    ecn: EcnMarking = Field(default_factory=EcnMarking, description="The switches' ECN thresholds.")
    buffer: _Share | None = Field(
        None,
        description="The percentage of the switches' buffer for RoCE's pool, or `auto` to leave it"
        " to them. Default: 90 if lossless.",
    )
    pfc_watchdog: bool = Field(
        True, description="Let switches break a pause storm. It applies wherever PFC is on."
    )
    congestion_control: Annotated[CongestionControl, FOLDED] | None = Field(
        None,
        description="How NICs react to ECN. Default: `spectrum-x` on Spectrum-X, and `dcqcn` on"
        " EVPN or with `driver: inbox`.",
    )
