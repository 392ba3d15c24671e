"""An `infiniband` fabric."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from fabricgen.intent.base import Model
from fabricgen.intent.rails import RailFabric
from fabricgen.intent.values import FOLDED, DeviceNames, InfinibandPlatform, Name, Secret, Texts

_QUOTED_NUMBER = BeforeValidator(
    lambda value: int(value) if value in ("256", "512", "1024", "2048", "4096") else value
)


class ManagementKeys(Model):
    """The subnet's management keys. Each is written as `{secret: NAME}`."""

    m_key: Secret | None = Field(None, description="Guards the configuration of every port.")
    sm_key: Secret | None = Field(None, description="Lets subnet managers trust each other.")
    sa_key: Secret | None = Field(None, description="Marks a query as trusted.")


class SubnetManager(Model):
    """The subnet managers."""

    software: Annotated[Literal["opensm", "nvidia"], FOLDED] = Field(
        "opensm", description="Upstream OpenSM, or NVIDIA's build of it."
    )
    hosts: DeviceNames = Field(description="The hosts that run it. The first is master.")
    keys: ManagementKeys = Field(default_factory=ManagementKeys, description="Management keys.")


class TrafficClass(Model):
    """A service level with a virtual lane of its own."""

    sl: int = Field(ge=0, le=15, description="The service level, 0 to 15.")
    share: int | None = Field(
        None, ge=1, le=100, description="Its percentage of a busy link. What is left goes to SL 0."
    )
    priority: Annotated[Literal["high"], FOLDED] | None = Field(
        None, description="`high` serves it before the classes that have shares."
    )


class Infiniband(RailFabric):
    """A rail-optimised InfiniBand subnet."""

    type: Annotated[Literal["infiniband"], FOLDED] = Field(description="The kind of fabric.")
    platform: InfinibandPlatform = Field(description="The switch model, such as `QM9700`.")
    spine_platform: InfinibandPlatform | None = Field(
        None, description="The model of spines and cores. Default: `platform`."
    )
    guids: Texts = Field(
        (),
        description="CSV files of `device,rail,guid` from this file's folder: port GUIDs of hosts"
        " and node GUIDs of switches. Later files win.",
    )
    mtu: Annotated[Literal[256, 512, 1024, 2048, 4096], _QUOTED_NUMBER] = Field(
        4096, description="The InfiniBand MTU in bytes, which IPoIB groups are created with."
    )
    adaptive_routing: bool = Field(
        False, description="Adaptive routing on every service level. Needs `software: nvidia`."
    )
    sharp: bool = Field(
        False, description="SHARP, on the switches and in NCCL. Needs `software: nvidia`."
    )
    subnet_manager: SubnetManager = Field(description="Which hosts manage the subnet, and how.")
    classes: dict[Name, TrafficClass] = Field(
        default_factory=dict, description="Traffic classes, by name."
    )
