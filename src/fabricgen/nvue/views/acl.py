"""What a switch's ACLs do with a packet on an interface.

By the guide's Access Control List Configuration, a plain ACL is in the chain PREROUTING or
POSTROUTING, so it also sees the switch's own packets. A control-plane ACL is in INPUT or OUTPUT,
which only those pass. A packet has to pass both chains, and one that no rule matches does.
"""

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from fabricgen.nvue.features import View, on_interfaces
from fabricgen.nvue.tree import Path, Tree, derive, subtree
from fabricgen.nvue.views.acl_matches import PROTOCOLS, Headers
from fabricgen.nvue.views.acl_rules import Acl, AclRule, Marking, Ruling, read_acl
from fabricgen.nvue.views.interface import InterfaceView
from fabricgen.nvue.views.unmodelled import Diversion, diversions
from fabricgen.values.datagrams import Datagram

__all__ = ["CONTROL_PLANE", "PASSES", "AclView", "Direction", "Marking", "Ruling", "agreed"]

Direction = Literal["inbound", "outbound"]
DIRECTIONS: tuple[Direction, ...] = ("inbound", "outbound")
CONTROL_PLANE = ""
PASSES = Ruling(True, None)

_SYSTEM = ("system", "control-plane", "acl")
_MANAGEMENT = ("eth0", "eth1", "mgmt")
# The factory's firewall, which is for IPv4. Its rules are in no config.
_DOS, _WHITELIST = "acl-default-dos", "acl-default-whitelist"
_WHITELISTED = {"tcp": (22, 179, 443, 5342, 8765), "udp": (67, 68, 123, 161, 3784, 4784, 4789)}


class _Applied(NamedTuple):
    acl: Acl
    is_certain: bool  # False: the guide does not say that it acts on these packets.


_Chain = tuple[_Applied, ...]


def _in_series(rulings: Iterable[Ruling]) -> Ruling:
    """The ruling on a packet that has to pass them all."""
    order = {False: 0, None: 1, True: 2}
    return min(rulings, key=lambda each: (order[each.passes], not each.source), default=PASSES)


def agreed(rulings: list[Ruling]) -> Ruling:
    """The ruling if any of them may be the one. The last is what holds if no other does."""
    last = rulings[-1]
    other = next((each for each in rulings if each.passes is not last.passes), None)
    return Ruling(None, other.source or last.source) if other else last


def _possible(chain: _Chain, headers: Headers, is_in_kernel: bool) -> tuple[list[Ruling], bool]:
    """The guide gives no order for several ACLs of one chain, so any of them may come first."""
    found: list[Ruling] = []
    is_decided = False
    for acl, is_certain in chain:
        rulings, decides = acl.rulings(headers, is_in_kernel)
        if decides and is_certain:
            found, is_decided = found + rulings, True
        else:
            found = rulings + found
    return found, is_decided


class AclView(View):
    def __init__(self, tree: Tree, table: InterfaceView, lost: set[Path]) -> None:
        """`lost` are the settings that were refused or not read."""
        super().__init__(tree)
        self._table, self._lost = table, lost

    @cached_property
    def bound(self) -> dict[str, Hashable]:
        """Each interface on which ACLs can drop, with a value that is equal where they act alike.

        A bond's ACLs put its members here too, a member's its bond, and a port's its subinterfaces.
        The factory's firewall does not count, since it admits the protocols of a fabric.
        An interface that diverts packets is here too, since it is as unlike the others.
        """
        found: dict[str, Hashable] = {
            name: frozenset(each.version for each in own) for name, own in self.diversions.items()
        }
        if not (self._unsure or any(acl.can_drop for acl in self._acls.values())):
            return found
        for name in dict.fromkeys((CONTROL_PLANE, *self._table.names, *self._table.bonds)):
            chains = [chain for way in DIRECTIONS for chain in self._own_chains(name, way)]
            if name not in _MANAGEMENT and any(a.can_drop for each in chains for a, _ in each):
                found[name] = (*chains, name == CONTROL_PLANE and self._firewall, found.get(name))
        return found

    @cached_property
    def guards(self) -> frozenset[str]:
        """The ACLs that only close some of the switch's own services, such as SSH."""
        on_ports = {
            name for at, own in self._bindings.items() if at != CONTROL_PLANE for name in own
        }
        names = (self._bindings[CONTROL_PLANE].keys() & self._acls.keys()) - on_ports
        return frozenset(name for name in names if self._acls[name].spares_the_fabric)

    @cached_property
    def hindering(self) -> dict[str, Hashable]:
        """`bound`, less a control plane on which no ACL can touch a session or a tunnel."""
        own = (self._control(CONTROL_PLANE, way) for way in DIRECTIONS if self.bound)
        if all(acl.spares_the_fabric for chain in own for acl, _ in chain):
            return {name: each for name, each in self.bound.items() if name != CONTROL_PLANE}
        return self.bound

    @cached_property
    def diversions(self) -> dict[str, list[Diversion]]:
        """By interface. A member's count for its bond, and a port's for its subinterfaces."""
        found = diversions(self._tree)
        for name, own in list(found.items()):
            logical = self._table.bonds.get(name, name)
            for other in self._table.names:
                if other != name and other.partition(".")[0] == logical:
                    found[other] = [*found.get(other, ()), *own]
        return found

    def accounts_for(self, lost: Path) -> bool:
        """Whether a line that was refused or not read can only bind an ACL to a known interface."""
        return lost[:1] == ("interface",) and lost[2:3] == ("acl",) and lost[1] in self._table.names

    @cached_property
    def _unsure(self) -> dict[str, Acl]:
        """For each holder with such a line, an ACL that may do anything."""
        lost = (
            path for path in sorted(self._lost) if self.accounts_for(path) or path[:3] == _SYSTEM
        )
        holders = {path[1] if path[0] == "interface" else CONTROL_PLANE: path[3:4] for path in lost}
        return {
            holder: read_acl({}, name[0] if name else "", frozenset({()}))
            for holder, name in holders.items()
        }

    def address_ranges(self) -> Iterator[range]:
        """The sources and destinations that ACLs which can drop tell from other addresses."""
        for acl in (acl for acl in self._acls.values() if acl.can_drop):
            for name, values in (each for rule in acl.rules for each in rule.criteria.fields):
                yield from values if name in ("source", "destination") else ()

    @property
    def rules(self) -> Iterator[AclRule]:
        return (rule for acl in self._acls.values() for rule in acl.rules)

    def ruling(
        self, interface: str, direction: Direction, packet: Datagram, is_own: bool = False
    ) -> Ruling:
        """`is_own`: it is to or from the switch itself, so control-plane ACLs count too.

        A packet that is routed between VLANs has to pass a port and a VLAN interface, so ask both.
        """
        return agreed([self.ruling_on(interface, direction, h, is_own) for h in Headers.of(packet)])

    def ruling_on(
        self, interface: str, direction: Direction, headers: Headers, is_own: bool
    ) -> Ruling:
        found, is_decided = _possible(self._plain(interface, direction, is_own), headers, False)
        ruling = agreed(found if is_decided else [*found, PASSES])
        if not is_own:
            return ruling
        return _in_series((ruling, self._control_ruling(interface, direction, headers)))

    def markings(self, interface: str, direction: Direction, packet: Datagram) -> list[Marking]:
        """What the `set` actions give a packet in transit, in the order of their rules."""
        chain, kinds = self._plain(interface, direction, False), list(Headers.of(packet))
        is_alone = len(chain) == len(kinds) == 1
        found = (
            marking._replace(is_certain=marking.is_certain and is_certain and is_alone)
            for acl, is_certain in chain
            for headers in kinds
            for marking in acl.markings(headers)
        )
        return list(dict.fromkeys(found))

    @cached_property
    def _acls(self) -> dict[str, Acl]:
        lost = [path for path in self._lost if path[:1] == ("acl",)]
        defined = subtree(self._tree, "acl")
        named = (name for own in self._bindings.values() for name in own)
        return {
            name: derive(
                subtree(defined, name),
                read_acl,
                name,
                frozenset(path[2:] for path in lost if path[1:2] in ((), (name,))),
            )
            for name in {
                *defined,
                *(p[1] for p in lost if p[1:]),
                *(named if ("acl",) in lost else ()),
            }
        }

    @cached_property
    def _bindings(self) -> dict[str, Tree]:
        found = {name: acls for name, acls, _ in on_interfaces(self._tree, "acl")}
        return {**found, CONTROL_PLANE: subtree(self._tree, *_SYSTEM)}

    @cached_property
    def _firewall(self) -> tuple[str, ...]:
        bindings = self._bindings[CONTROL_PLANE]
        return tuple(name for name in (_DOS, _WHITELIST) if "inbound" in subtree(bindings, name))

    def _on(self, holder: str, direction: Direction, is_control: bool) -> Iterator[tuple[str, Acl]]:
        if holder in self._unsure and (is_control or holder != CONTROL_PLANE):
            yield "", self._unsure[holder]
        for name, binding in self._bindings.get(holder, {}).items():
            if name in self._acls and direction in (binding or ()):
                is_marked = "control-plane" in subtree(binding, direction)
                if is_control == (is_marked or holder == CONTROL_PLANE):
                    yield name, self._acls[name]

    def _own_chains(self, interface: str, direction: Direction) -> tuple[_Chain, ...]:
        """All that an interface adds to the chains."""
        plain = (self._plain(interface, direction, is_own) for is_own in (False, True))
        return (*plain, self._control(interface, direction))

    def _plain(self, interface: str, direction: Direction, is_own: bool) -> _Chain:
        """The guide contradicts itself on bonds and subinterfaces that traffic leaves by."""
        if not (self._acls or self._unsure):
            return ()
        name = self._table.bonds.get(interface, interface)
        parent = name.partition(".")[0]
        members = subtree(self._tree, "interface", parent, "bond", "member")
        if is_own:  # The kernel knows a packet by its routed interface.
            is_certain = not self._table.get(name, "bridge")
        else:
            is_certain = direction == "inbound" or not (members or name != parent)
        holders = (name, parent, *([interface] if interface in members else members))
        return tuple(
            _Applied(acl, is_certain and holder == name and not (is_own and acl.is_for_frames))
            for holder in dict.fromkeys(holders)
            for _, acl in self._on(holder, direction, False)
        )

    def _control(self, interface: str, direction: Direction) -> _Chain:
        """In a VRF, the chain INPUT sees the VRF's device in place of the interface."""
        name = self._table.bonds.get(interface, interface)
        if self._table.get(name, "bridge"):
            return ()
        vrf = self._table.vrfs.get(name, "default")
        holders = {name: vrf == "default" or direction == "outbound", vrf: True}
        return tuple(
            _Applied(acl, is_certain and not acl.is_for_frames and own not in (_DOS, _WHITELIST))
            for holder, is_certain in holders.items()
            for own, acl in self._on(holder, direction, True)
        )

    def _control_ruling(self, interface: str, direction: Direction, headers: Headers) -> Ruling:
        """The factory's rules against floods come first, and its whitelist last."""
        firewall = self._firewall if direction == "inbound" and headers.version == 4 else ()
        holders = dict.fromkeys((interface, CONTROL_PLANE))
        chain = tuple(each for holder in holders for each in self._control(holder, direction))
        found, is_decided = _possible(chain, headers, True)
        if not is_decided:
            is_open = _WHITELIST in firewall and not _is_whitelisted(headers)
            found.append(Ruling(None, (*_SYSTEM, _WHITELIST)) if is_open else PASSES)
        if _DOS in firewall and headers.stage == "established" and _is(headers, "tcp"):
            return PASSES
        return agreed(found)


def _is(headers: Headers, protocol: str) -> bool:
    return headers.protocol is not None and headers.protocol.start == PROTOCOLS[protocol]


def _is_whitelisted(headers: Headers) -> bool:
    """The rest of the list differs between releases."""
    port = headers.port.start if headers.port and len(headers.port) == 1 else None
    is_listed = any(_is(headers, name) and port in ports for name, ports in _WHITELISTED.items())
    return is_listed or _is(headers, "ospf") or _is(headers, "icmp")
