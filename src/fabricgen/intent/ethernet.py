"""What the two kinds of Ethernet fabric share."""

from pydantic import Field

from fabricgen.intent.base import Model
from fabricgen.intent.values import Length, ReleaseName


class Mtus(Model):
    """IP MTUs, in bytes."""

    fabric: int = Field(9216, ge=1280, le=9216, description="The switches' MTU, 1280 to 9216.")
    host: int = Field(9000, ge=1280, le=9216, description="The hosts' MTU, 1280 to 9216.")


class CableLengths(Model):
    """The longest cables, which size PFC headroom."""

    host: Length = Field(30, description="From a host to its leaf, such as `30m`.")
    fabric: Length = Field(100, description="Between switches, such as `100m`.")


class EthernetFabric(Model):
    release: ReleaseName = Field(description='The Cumulus Linux release, "5.9" to "5.18".')
    mtu: Mtus = Field(default_factory=Mtus, description="The MTUs of switches and hosts.")
    cables: CableLengths = Field(default_factory=CableLengths, description="The longest cables.")
    bfd: bool = Field(False, description="Watch every fabric BGP session with BFD, at 3 x 300 ms.")
