"""Whether a line that was not read could have made a setting that a switch seems to lack."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from fabricgen.findings import Invalid
from fabricgen.findings.positions import Position
from fabricgen.nvue.ranges import expand_range
from fabricgen.nvue.tree import Path, leaves, nested
from fabricgen.nvue.views.switch import SwitchView
from fabricgen.nvue.views.unmodelled import foreign_files
from fabricgen.site.model import ANY_KEY, Switch
from fabricgen.values.addresses import Prefix


class Topic(NamedTuple):
    """Some settings, by their first keys in any dialect."""

    keys: tuple[frozenset[str] | None, ...]  # None: any.
    is_broad: bool  # It has many settings, of which a given question needs only some.

    @classmethod
    def at(cls, path: Path) -> "Topic":
        return cls(tuple(frozenset({key}) for key in path), is_broad=False)


def topics(*patterns: str) -> tuple[Topic, ...]:
    """`*` is any key and `a|b` is either. One that ends in ` ...` is broad."""
    return tuple(
        Topic(
            tuple(
                None if key == "*" else frozenset(key.split("|"))
                for key in pattern.removesuffix(" ...").split()
            ),
            pattern.endswith(" ..."),
        )
        for pattern in patterns
    )


_BGP = "vrf * router bgp"
_PEER = f"{_BGP} neighbor|peer-group *"
ADDRESSES = topics("interface * ip|ipv4|ipv6 address", "vrf * loopback")
VRFS = topics("interface * vrf", "interface * ip vrf")
BONDS = topics("interface * bond member", "interface * bond mode")
VLANS = topics("interface * bridge|vlan|base-interface ...", "bridge domain * vlan|untagged ...")
MTUS = topics("interface * link mtu", "nve vxlan mtu")
LINKS = topics("interface * link speed|auto-negotiate|fec|lanes|breakout|state ...")
QOS = topics("qos ...", "interface * qos ...")
ADAPTIVE_ROUTING = topics("router adaptive-routing", "interface * router adaptive-routing")
ASNS = topics("router bgp autonomous-system", f"{_BGP} autonomous-system", f"{_PEER} local-as")
ROUTER_IDS = topics("router bgp router-id", f"{_BGP} router-id")
MULTIPATHS = topics(f"{_BGP} path-selection multipath", f"{_BGP} address-family * multipaths")
GROUPS = topics(f"{_BGP} neighbor * peer-group")
NEIGHBORS = topics(f"{_BGP} neighbor ...", f"{_BGP} dynamic-neighbor")
REMOTE_ASNS = topics(f"{_PEER} remote-as")
PASSWORDS = topics(f"{_PEER} password")
SOURCES = topics(f"{_PEER} update-source|multihop-ttl|ttl-security")
FAMILIES = topics(f"{_PEER} address-family * enable|state", f"{_BGP} address-family * enable|state")
AS_PATHS = topics(f"{_PEER} address-family * aspath|default-route-origination")
OSPF = topics("interface * router ospf|ospf6 ...", "vrf * router ospf ...", "router ospf ...")
MLAG_BACKUPS = topics("mlag backup")
MLAG_IDENTITIES = topics(
    "mlag enable|state|mac-address", "system global anycast-mac|anycast-id", "nve vxlan mlag"
)
MLAG_BONDS = topics("interface * bond mlag")
VNIS = topics("bridge domain * vlan * vni", "bridge domain * vlan-vni-offset", "vrf * evpn vni")
TARGETS = topics("evpn vni * route-target ...", f"{_BGP} route-import|route-export ...")
LEAK_FILTERS = topics("router policy ...", f"{_BGP} address-family * route-import ...")
SEGMENTS = topics("interface * evpn multihoming segment", "evpn multihoming ...")
GATEWAYS = topics(
    "interface * ip|ipv4|ipv6 vrr mac-address|mac-id", "system global fabric-mac|fabric-id"
)
GATEWAY_ADDRESSES = topics("interface * ip|ipv4|ipv6 vrr address")
TAGS = topics("interface * vlan|base-interface")
# What joins a host to the fabric, before any route does.
ATTACHMENT = (
    *(*VLANS, *BONDS, *VRFS, *VNIS, *SEGMENTS, *MLAG_BONDS, *MLAG_IDENTITIES),
    *(*ADDRESSES, *GATEWAYS, *GATEWAY_ADDRESSES),
)
RELAYS = topics("service dhcp-relay|dhcp-relay6 ...")
FORWARDING = topics(
    "acl|bridge|evpn|mlag|nve|qos|router|vrf ...",
    "interface * acl|base-interface|bond|bridge|evpn|link|qos|type|vlan ...",
    "interface * ip|ipv4|ipv6|router|vrf ...",
    "system global ...",
)


class LostLine(NamedTuple):
    """A line that is not in a switch's tree, and may make a setting that is asked about."""

    switch: str
    position: Position
    is_certain: bool  # Its words say that it makes that very setting.
    is_secret: bool


def lost_lines(
    switch: Switch, asked: Collection[Topic], ports: Collection[str] = (), address: str = ""
) -> Iterator[LostLine]:
    """A line about other interfaces than `ports`, or another address, does not count."""
    view = switch.view
    for words, place, is_secret in _lost(switch):
        if address and words[-2:-1] == ("address",) and _is_another(words[-1], address):
            continue
        own = _ports_of(words, view) if ports else []
        if own and not any(_are_related(view, a, b) for a in own for b in ports):
            continue
        for topic in (topic for topic in asked if _may_set(words, topic)):
            reaches = len(words) >= len(topic.keys)
            if (reaches and ANY_KEY not in words) or not _is_written(view, topic, ports):
                is_certain = reaches and not topic.is_broad and ANY_KEY not in words
                position = place or switch.origins.key(words).position
                yield LostLine(switch.name, position, is_certain, is_secret)


def secret_among(switch: Switch, asked: Collection[Topic]) -> Position | None:
    """Where a secret may make one of these settings."""
    lines = lost_lines(switch, asked) if switch.unread else ()
    return next((line.position for line in lines if line.is_secret), None)


def _lost(switch: Switch) -> Iterator[tuple[Path, Position | None, bool]]:
    yield from ((x.outline or x.words, x.position, x.is_secret) for x in switch.unread)
    for refusal in (each for each in switch.view.refusals if each.kind != "secret"):
        below = refusal.value if isinstance(refusal.value, dict) else {}
        for path, value in leaves(nested(refusal.path, below)):
            # With no schema to say that an address is a key, it was read as a value.
            is_address = path[-1] == "address" and isinstance(value, str)
            yield ((*path, value) if is_address else path), None, False
    for source, roots in foreign_files(switch.tree).items():
        yield from (((root,), switch.origins.key(source).position, False) for root in roots)


def _is_another(word: str, address: str) -> bool:
    try:
        return Prefix.parse(word).address != Prefix.parse(address).address
    except (OSError, ValueError):
        return False


def _may_set(words: Path, topic: Topic) -> bool:
    pairs = zip(words, topic.keys, strict=False)
    return all(keys is None or word == ANY_KEY or word in keys for word, keys in pairs)


def _is_written(view: SwitchView, topic: Topic, ports: Collection[str]) -> bool:
    """Whether each of these ports has the setting, so that nothing rests on its absence."""
    if topic.is_broad or topic.keys[:2] != (frozenset({"interface"}), None):
        return False
    below = [min(keys) for keys in topic.keys[2:] if keys and len(keys) == 1]
    own = [view.logical(port) for port in ports]
    is_single = len(below) == len(topic.keys) - 2
    return bool(own) and is_single and all(view.has(("interface", p, *below)) for p in own)


def _ports_of(words: Path, view: SwitchView) -> list[str]:
    """The interfaces that a line is about. Empty if it may be about any, as a bond's members."""
    with suppress(Invalid):
        match words:
            case ("interface", _, "bond", *below) if below[:1] in ([], ["member"]):
                pass
            case ("interface", name, *_) if name != ANY_KEY:
                return expand_range(name)
            case ("vrf", _, "router", "bgp", "neighbor", name, *_):
                return [port for port in expand_range(name) if view.has_interface(port)]
    return []


def _are_related(view: SwitchView, a: str, b: str) -> bool:
    """By a bond, a tag or a breakout. A VLAN interface and the loopback serve many ports."""
    if any(
        name == "lo" or name.startswith("vlan") or name in view.svis.values() for name in (a, b)
    ):
        return True
    a, b = (view.logical(name.partition(".")[0]) for name in (a, b))
    return a == b or a.startswith(f"{b}s") or b.startswith(f"{a}s")
