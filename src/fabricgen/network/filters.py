"""Whether ACLs stop what two neighboring switches have to tell each other."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from fabricgen.nvue.views.acl import CONTROL_PLANE, Direction, Ruling, agreed
from fabricgen.nvue.views.acl_matches import ICMPV6_TYPES, PROTOCOLS, Headers, only, span
from fabricgen.site.model import Switch
from fabricgen.values.addresses import Prefix
from fabricgen.values.datagrams import BGP_PORT

Stop = tuple[Switch, Ruling]  # The ruling is a drop, or not known.

_LINK_LOCAL = span(Prefix.parse("fe80::/64"))
_ALL_NODES = span(Prefix.parse("ff02::1"))
_ALL_OSPF_ROUTERS = span(Prefix.parse("224.0.0.5"))
_CLIENT_PORTS = range(32768, 61000)  # Linux's default.
_ALL_OSPF6_ROUTERS = span(Prefix.parse("ff02::5"))
_BFD_SOURCE_PORTS = range(49152, 65536)  # RFC 5881.


class Talker(NamedTuple):
    """One end of a session. The interface is "" or `lo` if it depends on the routes."""

    switch: Switch
    interface: str
    address: int | None  # None: the interface's own.

    @property
    def is_filtered(self) -> bool:
        bound = self.switch.view.acls.hindering
        if not bound or CONTROL_PLANE in bound:
            return bool(bound)
        return any(name in bound for name in (*self._ways_in(), *self._bridge_ports()))

    def _ways_in(self) -> list[str]:
        """The routed interfaces that the session may come by."""
        if self.interface not in ("", "lo"):
            return [self.interface]
        view = self.switch.view
        has_static_routes = any(vrf != "mgmt" for vrf in view.vrfs.with_static_routes())
        names = view.routed if has_static_routes else sorted(view.routing_links)
        return [name for name in names if name not in ("lo", "eth0", "mgmt")] or [CONTROL_PLANE]

    def _bridge_ports(self) -> Iterator[str]:
        """Those below a VLAN interface, any of which the session may come by."""
        view = self.switch.view
        for vlan in (vlan for vlan, name in view.svis.items() if name == self.interface):
            yield from (port for port in view.bridge_ports if vlan in view.vlans(port))

    def stops(self, direction: Direction, headers: Headers) -> Iterator[Stop]:
        acls = self.switch.view.acls
        ports = [[port] for port in self._bridge_ports() if port in acls.hindering]
        for names in (self._ways_in(), *ports):
            ruling = agreed([acls.ruling_on(name, direction, headers, True) for name in names])
            if not ruling.passes:
                yield self.switch, ruling

    def numbered(self, longest: int = 32, shortest: int = 0) -> "Talker":
        """With the interface's IPv4 address, if it has none yet."""
        own = self.switch.view.prefixes.get(self.interface, ())
        fitting = (p.address for p in own if p.version == 4 and shortest <= p.length <= longest)
        return self._replace(address=self.address or next(fitting, None))

    def is_passive_to(self, far: "Talker") -> bool:
        return any(
            peering.terms.is_passive
            for peering in self.switch.view.sessions.peerings
            if peering.name == self.interface or (far.address and peering.address == far.address)
        )


class Stranger(Talker):
    """The far end of a session, where no config shows it. It is taken to hinder nothing."""

    def stops(self, direction: Direction, headers: Headers) -> Iterator[Stop]:
        return iter(())

    def numbered(self, longest: int = 32, shortest: int = 0) -> "Talker":
        return self

    def is_passive_to(self, far: Talker) -> bool:
        return False


def lone_session_ruling(near: Talker, far_address: int | None) -> Stop | None:
    """What one switch does to a BGP session, whatever is at the far end."""
    return _bgp(near, Stranger(near.switch, "", far_address)) if near.is_filtered else None


def session_ruling(
    a: Switch,
    a_interface: str,
    a_address: int | None,
    b: Switch,
    b_interface: str,
    b_address: int | None,
    protocol: Literal["bgp", "ospf"],
) -> Stop | None:
    """The rule that stops a session or leaves it open, and its switch. None: the session passes.

    Each address is that end's own, or None on an unnumbered link.
    """
    if not (a.view.acls.hindering or b.view.acls.hindering):
        return None
    near, far = Talker(a, a_interface, a_address), Talker(b, b_interface, b_address)
    if not (near.is_filtered or far.is_filtered):
        return None
    return _ospf(near.numbered(), far.numbered()) if protocol == "ospf" else _bgp(near, far)


def opening_ruling(client: Talker, server: Talker) -> Stop | None:
    """What stops the BGP connection that `client` opens."""
    client, server = _as_neighbors(client, server)
    call = _between(client, server, "tcp")._replace(port=only(BGP_PORT), source_port=_CLIENT_PORTS)
    answer = _between(server, client, "tcp")._replace(port=_CLIENT_PORTS, source_port=call.port)
    return _worst(
        *_sent(client, server, call._replace(stage="new")),
        *_sent(server, client, answer._replace(stage="established")),
        *_sent(client, server, call._replace(stage="established")),
    )


def bfd_ruling(a: Talker, b: Talker, port: int) -> Stop | None:
    """Each end sends to the other's port, from a port of its own, so neither is an answer."""
    found: list[Stop] = []
    for near, far in _both_ways(*_as_neighbors(a, b)):
        headers = _between(near, far, "udp")._replace(port=only(port), stage="new")
        found += _sent(near, far, headers._replace(source_port=_BFD_SOURCE_PORTS))
    return _worst(*found)


def _bgp(a: Talker, b: Talker) -> Stop | None:
    """One connection is enough, whichever end opens it."""
    a, b = _as_neighbors(a, b)
    ways = [
        opening_ruling(near, far) for near, far in _both_ways(a, b) if not near.is_passive_to(far)
    ]
    stopped = [way for way in ways if way]
    found = []
    if stopped and len(stopped) == len(ways):
        found.append(max(stopped, key=lambda way: way[1].passes is None))
    # An unnumbered neighbor's address is learned from its router advertisements.
    for near, far in _both_ways(a, b) if not (a.address or b.address) else ():
        kind = only(ICMPV6_TYPES["router-advertisement"])
        headers = _between(near, far, "icmpv6")._replace(destination=_ALL_NODES, icmp_type=kind)
        found += _sent(near, far, headers)
    return _worst(*found)


def _ospf(a: Talker, b: Talker) -> Stop | None:
    """Hellos are multicast. How much of the rest is unicast depends on the network type."""
    found: list[Stop] = []
    for near, far in _both_ways(a, b):
        headers = Headers(4, only(near.address), only(far.address), only(PROTOCOLS["ospf"]))
        found += _sent(near, far, headers._replace(destination=_ALL_OSPF_ROUTERS))
        found += [(at, Ruling(None, ruling.source)) for at, ruling in _sent(near, far, headers)]
    return _worst(*found)


def ospf6_ruling(a: Talker, b: Talker) -> Stop | None:
    """What stops OSPFv3's hellos, which go from a link-local address to a group."""
    hello = Headers(6, _LINK_LOCAL, _ALL_OSPF6_ROUTERS, only(PROTOCOLS["ospf"]))
    return _worst(*_sent(a, b, hello), *_sent(b, a, hello))


def _both_ways(a: Talker, b: Talker) -> Iterable[tuple[Talker, Talker]]:
    return (a, b), (b, a)


def _as_neighbors(a: Talker, b: Talker) -> tuple[Talker, Talker]:
    """A neighbor that is named by its interface uses IPv4 if that has a /30 or a /31."""
    if max(a.address or 0, b.address or 0) >> 32:
        return a, b
    return a.numbered(31, 30), b.numbered(31, 30)


def _between(near: Talker, far: Talker, protocol: str) -> Headers:
    known = near.address or far.address
    version = Prefix.of_one(known).version if known else 6
    source, destination = (only(end.address) if known else _LINK_LOCAL for end in (near, far))
    return Headers(version, source, destination, only(PROTOCOLS[protocol]))


def _sent(near: Talker, far: Talker, headers: Headers) -> list[Stop]:
    return [*near.stops("outbound", headers), *far.stops("inbound", headers)]


def _worst(*stops: Stop) -> Stop | None:
    return min(stops, key=lambda each: each[1].passes is None, default=None)
