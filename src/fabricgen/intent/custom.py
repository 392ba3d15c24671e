"""A `custom` fabric."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from fabricgen.catalog import switches
from fabricgen.intent.base import Model
from fabricgen.intent.cabling import Cabling
from fabricgen.intent.ethernet import Cables, Mtus
from fabricgen.intent.evpn import EvpnPools
from fabricgen.intent.values import FOLDED, DeviceNames, Name, ReleaseName, catalogued

_Platform = Annotated[
    switches.EthernetPlatform,
    catalogued({**switches.ETHERNET, "VX": switches.UNKNOWN}, "Ethernet platform"),
]


class SwitchGroup(Model):
    """Switches of one model."""

    names: DeviceNames = Field(description="Their names, such as `oob[1-4]`.")
    platform: _Platform = Field(
        switches.UNKNOWN,
        description="Their model, such as `SN2201`, or `VX` for a virtual switch. Without it,"
        " their ports and ASIC are not checked.",
    )
    role: Annotated[Literal["leaf", "spine", "core"], FOLDED] | None = Field(
        None, description="Their tier. Default: what their cables and settings suggest."
    )


class Custom(Model):
    """Switches of your own design, which get `switches` and `overrides` and nothing else."""

    type: Annotated[Literal["custom"], FOLDED] = Field(description="The kind of fabric.")
    release: ReleaseName = Field(description='The Cumulus Linux release, "5.9" to "5.18".')
    groups: dict[Name, SwitchGroup] = Field(description="Groups of switches, by name.")
    cabling: Cabling = Field(
        (),
        description="The cables, as a mapping of `device:port` to `device:port`, or as the path of"
        " a file that lint reads.",
    )

    # What builders ask of any Ethernet fabric. These are no keys here.
    pools: ClassVar[EvpnPools] = EvpnPools.model_construct()  # type: ignore[call-arg]
    mtu: ClassVar[Mtus] = Mtus.model_construct()
    cables: ClassVar[Cables] = Cables.model_construct()
    roce: ClassVar[None] = None
    bfd: ClassVar[bool] = False
    weighted_ecmp: ClassVar[bool] = False
