"""How a tenant's VRF meets the world outside an EVPN fabric."""

from itertools import product
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, PrivateAttr

from fabricgen.findings import Invalid
from fabricgen.intent.addressing import AnyAddress, InterfaceAddress, PrefixFilter, RoutePrefix
from fabricgen.intent.base import Model
from fabricgen.intent.routing import PeerGroupName
from fabricgen.intent.values import (
    MAX_ASN,
    Description,
    DeviceNames,
    JoinedNames,
    JoinedPorts,
    Secret,
    Speed,
    from_text,
    parse_asn,
)
from fabricgen.values.addresses import format_address

RemoteAsn = Annotated[
    int | Literal["external"],
    from_text(
        lambda text: "external" if text.lower() == "external" else parse_asn(text),
        {"anyOf": [{"type": "integer", "minimum": 1, "maximum": MAX_ASN}, {"const": "external"}]},
    ),
]


_MOST_LINKS = 4096


class Peer(Model):
    """A router that is cabled to a leaf."""

    _is_one_of_several: bool = PrivateAttr(False)

    leaf: JoinedNames = Field(
        description="The leaf of this group that it is cabled to. Unnumbered peers take a range."
    )
    port: JoinedPorts = Field(
        description="The leaf's port, such as `swp1`. Unnumbered peers take a range."
    )
    speed: Speed | None = Field(
        None, description="The port's speed, such as `100G`. Default: what it negotiates."
    )
    vlan: int | None = Field(
        None, ge=2, le=4094, description="The tag of a subinterface. Default: the port itself."
    )
    mtu: int | None = Field(
        None, ge=1280, le=9166, description="The link's MTU. Default: the hosts'."
    )
    tenant: str = Field(description="The tenant whose VRF it joins.")
    address: InterfaceAddress | None = Field(
        None,
        description="The leaf's address, IPv4 or IPv6, such as `198.51.100.1/31`. Without it and"
        " `neighbor`, the session is unnumbered.",
    )
    neighbor: AnyAddress | None = Field(None, description="The router's address.")
    bgp: bool = Field(True, description="Run BGP with it. Without, use `static_routes`.")
    remote_asn: RemoteAsn | None = Field(
        None, description="The router's ASN, which BGP needs, or `external` for any but the leaf's."
    )
    group: PeerGroupName | None = Field(
        None, description="A BGP peer group, which holds what its members have in common."
    )
    max_prefixes: int | None = Field(
        None,
        ge=1,
        le=4294967295,
        description="End the session if the router sends more routes of one family than this.",
    )
    password: Secret | None = Field(None, description="The session's TCP MD5 password.")
    bfd: bool = Field(False, description="Watch the session with BFD, at 3 x 300 ms.")
    imports: tuple[PrefixFilter, ...] | None = Field(
        None,
        alias="import",
        description="The routes to accept, such as `0.0.0.0/0` or `10.0.0.0/8 ge 16 le 24`."
        " Default: all.",
    )
    exports: tuple[PrefixFilter, ...] | None = Field(
        None,
        alias="export",
        description="The routes to send. Default: the tenant's subnets and static routes.",
    )
    default_route: bool = Field(
        False,
        description="Give the tenant a default route through this router, whatever it sends.",
    )
    description: Description | None = Field(
        None, description="The router's name. Default: its tenant and address."
    )

    @property
    def is_one_of_several(self) -> bool:
        """Whether its entry in the intent stands for other links too."""
        return self._is_one_of_several

    def for_each_link(self) -> list["Peer"]:
        leaves, ports = (vars(self).get(key, "").split(",") for key in ("leaf", "port"))
        if len(leaves) * len(ports) == 1:
            return [self]
        if len(leaves) * len(ports) > _MOST_LINKS:
            raise Invalid(f"a peer stands for over {_MOST_LINKS:,} links", "check its ranges")
        self._is_one_of_several = True
        links = ({"leaf": leaf, "port": port} for leaf, port in product(leaves, ports))
        return [self.model_copy(update={k: v for k, v in each.items() if v}) for each in links]

    @property
    def ports(self) -> tuple[str, ...]:
        return (self.port,)

    @property
    def interface(self) -> str:
        return f"{self.port}.{self.vlan}" if self.vlan else self.port

    @property
    def session(self) -> str:
        """What BGP calls the router: its address, or the interface of an unnumbered session."""
        return format_address(self.neighbor) if self.neighbor else self.interface


Peers = Annotated[
    tuple[Peer, ...],
    AfterValidator(lambda peers: tuple(link for peer in peers for link in peer.for_each_link())),
]


class StaticRoute(Model):
    """A route in a tenant's VRF, which the other leaves learn by EVPN."""

    tenant: str = Field(description="The tenant.")
    to: RoutePrefix = Field(description="The destination, such as `0.0.0.0/0`.")
    via: AnyAddress = Field(description="The next hop: on a peer's link, or in a network.")
    leaves: DeviceNames | None = Field(
        None, description="Default: the leaves of this group that are next to `via`."
    )
