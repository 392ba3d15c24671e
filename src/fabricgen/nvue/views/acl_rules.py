"""What the rules of one ACL do with a packet. The first rule that decides ends the search."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, lru_cache
from typing import NamedTuple

from fabricgen.nvue.tree import Path, Tree, subtree
from fabricgen.nvue.views.acl_matches import Criteria, Headers, criteria_of, dscp_of
from fabricgen.values.names import natural_order


class Ruling(NamedTuple):
    passes: bool | None  # None: it is not known, or only some of the packets pass.
    source: Path | None  # The rule that decides, or that leaves it open.


class Marking(NamedTuple):
    """What a rule's `set` action gives a packet."""

    dscp: int | None
    priority: int | None  # The action's `class`, which is a switch priority.
    is_certain: bool  # False: the rule may not apply to it.
    source: Path


class AclAction(Enum):
    PERMIT = auto()
    DENY = auto()
    CONTINUE = auto()
    PERMIT_OR_CONTINUE = auto()  # It drops nothing, but the guide leaves open if it is the last.
    LOG = auto()  # The kernel goes on, but the ASIC cannot both log and forward.
    UNKNOWN = auto()


_HARMFUL = (AclAction.DENY, AclAction.LOG, AclAction.UNKNOWN)
# DHCP, BGP, BFD, VXLAN, RoCE and MLAG.
_FABRIC_PORTS = (67, 68, 546, 547, 179, 3784, 3785, 4784, 4789, 4791, 5342)
_SERVICES_END = 10000  # Well below the ports that clients get their answers on.


def _is_other_service(ports: range) -> bool:
    return ports.stop <= _SERVICES_END and not any(port in ports for port in _FABRIC_PORTS)


class AclRule(NamedTuple):
    source: Path
    version: int
    criteria: Criteria
    action: AclAction
    dscp: int | None = None
    priority: int | None = None


@dataclass(frozen=True, eq=False)
class Acl:
    """Equal ACLs are one object, on whichever switch they are."""

    rules: tuple[AclRule, ...]
    is_for_frames: bool = False

    @cached_property
    def can_drop(self) -> bool:
        return any(rule.action in _HARMFUL for rule in self.rules)

    @cached_property
    def spares_the_fabric(self) -> bool:
        """Whether it drops only by destination ports that no session or tunnel is sent to."""
        dropping = (rule for rule in self.rules if rule.action in _HARMFUL)
        return all(
            any(name == "port" and all(map(_is_other_service, ports)) for name, ports in fields)
            for fields in (rule.criteria.fields for rule in dropping)
        )

    def _matching(self, headers: Headers) -> Iterator[tuple[AclRule, bool]]:
        """The rules that may match, and whether each is certain to."""
        for rule in self.rules:
            if rule.version == headers.version:
                matches = rule.criteria.match(headers)
                if matches is not False:
                    yield rule, bool(matches)

    def rulings(self, headers: Headers, is_in_kernel: bool) -> tuple[list[Ruling], bool]:
        """What each rule that may decide would rule, and whether one of them has to."""
        found = []
        for rule, is_certain in self._matching(headers):
            action = rule.action
            if action is AclAction.LOG and is_in_kernel:
                action = AclAction.PERMIT_OR_CONTINUE
            if action is not AclAction.CONTINUE:
                is_open = action in (AclAction.LOG, AclAction.UNKNOWN)
                found.append(Ruling(None if is_open else action is not AclAction.DENY, rule.source))
                if is_certain and action is not AclAction.PERMIT_OR_CONTINUE:
                    return found, True
        return found, False

    def markings(self, headers: Headers) -> Iterator[Marking]:
        is_reached = True
        for rule, is_certain in self._matching(headers):
            if rule.dscp is not None or rule.priority is not None:
                yield Marking(rule.dscp, rule.priority, is_certain and is_reached, rule.source)
            is_last = rule.action in (AclAction.PERMIT, AclAction.DENY) or rule.dscp is not None
            if is_certain and is_last:
                return
            is_reached = is_reached and rule.action is AclAction.CONTINUE


_shared = lru_cache(maxsize=4096)(Acl)


def read_acl(acl: Tree, name: str, lost: frozenset[Path]) -> Acl:
    """`lost` are the paths below the ACL that were refused or not read. None may widen a rule."""
    kind, entries = acl.get("type"), subtree(acl, "rule")
    versions = {"ipv4": [4], "ipv6": [6]}.get(str(kind), [4, 6])
    damaged = {path[1] for path in lost if path[1:] and path[0] == "rule"}
    anything = Criteria(is_whole=False), AclAction.UNKNOWN
    has_lost_rules = any(
        path == ("rule",) or path[:1] not in (("rule",), ("type",)) for path in lost
    )
    rules = [AclRule(("acl", name), each, *anything) for each in versions if has_lost_rules]
    for number in sorted({*entries, *damaged}, key=natural_order):
        actions = subtree(entries, number, "action")
        gaps = {path[2:3] for path in lost if path[:2] == ("rule", number)} - {("remark",)}
        action = AclAction.UNKNOWN if gaps - {("match",)} else _action(actions)
        marks = subtree(actions, "set")
        source = ("acl", name, "rule", number, "action")
        for version in versions:
            criteria = criteria_of(subtree(entries, number, "match"), version)
            if gaps or not kind:
                criteria = criteria._replace(is_whole=False)
            dscp, priority = dscp_of(marks.get("dscp")), marks.get("class")
            rules.append(AclRule(source, version, criteria, action, dscp, priority))
    return _shared(tuple(rules), kind == "mac")


def _action(actions: Tree) -> AclAction:
    if "source-nat" in actions or "dest-nat" in actions or {"deny", "permit"} <= actions.keys():
        return AclAction.UNKNOWN
    for key in ("deny", "log", "permit"):
        if key in actions:
            return AclAction[key.upper()]
    # By the guide, only a policer and a change of class leave the later rules to run.
    others = actions.keys() - {"police", "recent", "set"}
    if actions and not others and subtree(actions, "set").keys() <= {"class"}:
        return AclAction.CONTINUE
    return AclAction.PERMIT_OR_CONTINUE
