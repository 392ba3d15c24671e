"""What the routing model answers with: routes, the reasons for missing ones, and doubts."""

from enum import Enum, auto
from typing import Literal, NamedTuple

from fabricgen.findings.positions import Position
from fabricgen.nvue.tree import Path
from fabricgen.values.route_prefixes import RoutePrefix

MOST_STEPS = 250_000  # A step is one route offered to one neighbor, or one lookup of a packet.
# Stands as one switch for all that lies behind the neighbors that have no config or no cable.
BEYOND = ""

Protocol = Literal["connected", "static", "ospf", "bgp"]


class Instance(NamedTuple):
    """One VRF of one switch."""

    switch: str
    vrf: str = "default"


class Unknown(Enum):
    UNREAD_LINE = auto()
    SECRET = auto()
    UNMODELLED = auto()  # A setting, a snippet, or a policy that is not defined.
    UNSEEN_PEER = auto()  # A neighbor with no config or no known cable.
    UNSETTLED = auto()
    TOO_LARGE = auto()
    SILENT_HOSTS = auto()  # An aggregate is there only once a host has spoken.
    SPARE_PATHS = auto()  # There are more equal paths than the switch installs.
    DIVERTED = auto()  # The interface that a packet enters by may not go by the table.
    ACL = auto()  # A rule looks at more of the packet than is known.


class Doubt(NamedTuple):
    """Why an answer is not known. Of several switches that are alike, it names one."""

    reason: Unknown
    switch: str = ""
    source: Path = ()
    position: Position | None = None  # Of a line that has no path.


class NextHop(NamedTuple):
    interface: str | None  # None: over VXLAN, from a VLAN that the switch picks itself.
    address: int | None  # None: on the link itself, or to an unnumbered neighbor.
    far: Instance | None = None  # The router that it leads to, where a session tells.
    far_interface: str | None = None
    vni: int | None = None  # Then `address` is the far VTEP's.


class Route(NamedTuple):
    """With no next hop, it discards."""

    prefix: RoutePrefix
    protocol: Protocol
    next_hops: tuple[NextHop, ...]
    doubt: Doubt | None = None
    spare: tuple[NextHop, ...] = ()  # As good, but past the limit of `multipaths`.
    source: Path = ()  # The setting that makes it, if it is not learned.
    metric: int = 0


class StopReason(Enum):
    """In the order in which they are worth blaming."""

    LOOPBACK_DOWN = auto()
    NOT_ADVERTISED = auto()  # No `network` or `redistribute` takes it in.
    DENIED = auto()  # By a rule of a route map or a list.
    UNMATCHED = auto()  # By the deny at the end of a route map or a list.
    NOT_EXPORTED = auto()  # To EVPN.
    NOT_IMPORTED = auto()  # No route target matches.
    NO_VNI = auto()
    EVPN_OFF = auto()
    BGP_OFF = auto()
    SESSION_DOWN = auto()  # Its ends do not fit each other.
    SESSION_FILTERED = auto()
    SESSION_UNREACHABLE = auto()
    LINK_DOWN = auto()
    NOT_BRIDGED = auto()  # Both ends are up, in different broadcast domains.
    FAMILY_INACTIVE = auto()
    NEXT_HOP_UNRESOLVED = auto()
    COMMUNITY = auto()  # Such as no-export.
    SUPPRESSED = auto()  # By a `summary-only` aggregate.
    NOT_REFLECTED = auto()
    OWN_ASN = auto()
    OWN_ROUTE = auto()  # By its originator, cluster list or VTEP address.
    NOT_PASSED_ON = auto()  # A leaked route is not leaked again, nor an imported one exported.


class Stop(NamedTuple):
    """Where a route ends on its way. `sources` are paths of the switch `at`."""

    reason: StopReason
    at: Instance
    sources: tuple[Path, ...]
    sender: Instance
    receiver: Instance | None = None  # None: it never leaves `sender`.
    is_evpn: bool = False
    address: int | None = None  # The next hop or VTEP that is not resolved.


class OverBudget(Exception):
    pass


class Budget:
    """Counts work instead of time, so that a busy machine changes no result."""

    def __init__(self, steps: int = MOST_STEPS) -> None:
        self.left = steps

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise OverBudget
