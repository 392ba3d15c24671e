"""What the two kinds of Ethernet fabric share."""

from typing import Annotated, Literal

from pydantic import Field

from fabricgen.intent.base import Model
from fabricgen.intent.cabling import Cabling
from fabricgen.intent.values import FOLDED, Address, Length, ReleaseName, Subnet


class Mtus(Model):
    """IP MTUs, in bytes."""

    fabric: int = Field(9216, ge=1280, le=9216, description="The switches' MTU, 1280 to 9216.")
    host: int = Field(9000, ge=1280, le=9216, description="The hosts' MTU, 1280 to 9216.")


class Cables(Model):
    """The longest cables, which size PFC headroom, and what the cables are made of."""

    host: Length = Field(30, description="From a host to its leaf, such as `30m`.")
    fabric: Length = Field(100, description="Between switches, such as `100m`.")
    medium: Annotated[Literal["copper", "optical"], FOLDED] | None = Field(
        None,
        description="Decides whether a 400G link of an SN4700 negotiates. Default: `copper` for"
        " MLAG peer links and for cables of up to 3 m, and `optical` for longer ones.",
    )


class ManagementPool(Model):
    """Addresses in the out-of-band network."""

    subnet: Subnet = Field(description="The network, such as `192.168.200.0/24`.")
    first: Address | None = Field(
        None, description="The first switch's address. Default: the lowest that is free."
    )
    gateway: Address | None = Field(None, description="The network's router. Default: none.")


class EthernetFabric(Model):
    release: ReleaseName = Field(description='The Cumulus Linux release, "5.9" to "5.18".')
    mtu: Mtus = Field(default_factory=Mtus, description="The MTUs of switches and hosts.")
    cables: Cables = Field(default_factory=Cables, description="The cables' lengths and medium.")
    cabling: Cabling = Field(
        (),
        description="Cables that are not where the planner would put them: a mapping of"
        " `device:port` to `device:port`, or the path of a file that lint reads.",
    )
    bfd: bool = Field(
        False, description="Watch every link between switches with BFD, at 3 x 300 ms."
    )
    weighted_ecmp: bool = Field(
        False, description="Weight each path by its live links, with BGP's link bandwidth."
    )
