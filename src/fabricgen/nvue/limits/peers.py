"""Options of BGP neighbors and peer groups that do not go together."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from fabricgen.findings.phrases import quoted
from fabricgen.nvue.features import is_enabled
from fabricgen.nvue.limits.objection import Objection, version_of
from fabricgen.nvue.patterns import Patterns
from fabricgen.nvue.tree import Path, Tree, get, subtree

_PEER = "vrf * router bgp neighbor|peer-group *"
_FAMILY = f"{_PEER} address-family *"
_REFLECTED = Patterns([(f"{_FAMILY} route-reflector-client", None)])
_OPTIONS = Patterns(
    [
        (f"{_FAMILY} aspath private-as|replace-peer-as|allow-my-asn", None),
        (f"{_PEER} local-as|multihop-ttl|ttl-security|nexthop-connected-check", None),
    ]
)
_KEEPALIVES = Patterns((f"{owner} timers keepalive", None) for owner in (_PEER, "vrf * router bgp"))
_DEFAULT_HOLD = 9


class _Peer(NamedTuple):
    """A neighbor or a peer group."""

    tree: Tree
    path: Path

    def __str__(self) -> str:
        noun = "neighbor" if self.path[4] == "neighbor" else "peer group"
        return f"the {noun} {quoted(self.path[5])}"

    @property
    def bgp(self) -> Tree:
        return subtree(self.tree, *self.path[:4])

    @property
    def is_unnumbered(self) -> bool:
        return self.path[4] == "neighbor" and not version_of(self.path[5])

    @property
    def group(self) -> "_Peer":
        name = get(self.tree, *self.path, "peer-group", default="")
        return _Peer(self.tree, (*self.path[:4], "peer-group", name))

    @property
    def own_asn(self) -> int | None:
        owners = self.bgp, subtree(self.tree, "router", "bgp")
        asns = (each.get("autonomous-system", "auto") for each in owners)
        asn = next((asn for asn in asns if asn != "auto"), None)
        return asn if isinstance(asn, int) else None

    def own(self, *setting: str) -> Any:
        value = get(self.tree, *self.path, *setting)
        return None if value in ("auto", "none") else value

    def inherited(self, *setting: str) -> Any:
        return self.own(*setting) or self.group.own(*setting)

    def members(self) -> list["_Peer"]:
        neighbors = subtree(self.bgp, "neighbor") if self.path[4] == "peer-group" else {}
        names = (name for name, own in neighbors.items() if own.get("peer-group") == self.path[5])
        return [_Peer(self.tree, (*self.path[:4], "neighbor", name)) for name in names]

    def kinds(self) -> set[str]:
        """`internal` and `external`, as far as its sessions are surely one or the other."""
        remote = self.inherited("remote-as")
        if not remote:
            return {kind for member in self.members() for kind in member.kinds()}
        if isinstance(remote, str):
            return {remote}
        if not self.own_asn or self.inherited("local-as") or "confederation" in self.bgp:
            return set()
        return {"internal" if remote == self.own_asn else "external"}

    def remote_as_sources(self) -> list[Path]:
        return [(*each.path, "remote-as") for each in (self, self.group) if each.own("remote-as")]


def _options(tree: Tree, patterns: Patterns[None]) -> Iterator[tuple[_Peer, Path, Any]]:
    """The options that are in force, each with its peer."""
    for path, value, _ in patterns.find(tree):
        is_off = any(get(tree, *path[:end], "state") == "disabled" for end in (4, 6, 8, len(path)))
        if not is_off:
            yield _Peer(tree, path[:6]), path, value


def external_clients(tree: Tree) -> Iterator[Objection]:
    for peer, path, value in _options(tree, _REFLECTED):
        if value == "enabled" and "external" in peer.kinds():
            problem = f"{peer} is external, and a route reflector's client"
            hint = "remove `route-reflector-client`: eBGP passes routes on without it"
            yield Objection(problem, hint, (path, *peer.remote_as_sources()))


def clashing_options(tree: Tree) -> Iterator[Objection]:
    for peer, path, value in _options(tree, _OPTIONS):
        if clash := _clash(peer, path[-1], value):
            problem, hint, is_sure = clash
            yield Objection(f"{peer} {problem}", hint, (path,), is_sure)


def _clash(peer: _Peer, key: str, value: Any) -> tuple[str, str, bool] | None:
    on_link = "remove this: an unnumbered neighbor is always one hop away"
    match key, value:
        case ("private-as", "remove" | "replace") | ("replace-peer-as", "enabled"):
            if peer.kinds() == {"internal"}:
                return f"is internal, and has `{key}`", "remove this: it is for eBGP only", True
        case "allow-my-asn", {"origin": "enabled", "occurrences": _}:
            return "has both `origin` and `occurrences`", "keep one of the two", False
        case "local-as", {"asn": asn} if asn == peer.own_asn:
            return f"has the switch's own ASN, {asn}, as its `local-as`", "remove `local-as`", True
        case "multihop-ttl", int(ttl) if ttl > 1 and peer.kinds() == {"external"}:
            if peer.is_unnumbered:
                return "is unnumbered, and has `multihop-ttl`", on_link, False
            if is_enabled(security := peer.own("ttl-security")) and "hops" in security:
                hint = "keep `ttl-security`, whose `hops` allows several hops too"
                return "has both `multihop-ttl` and `ttl-security`", hint, ttl < 255
        case "ttl-security", {"hops": hops} if hops > 1 and peer.is_unnumbered:
            return f"is unnumbered, and may be {hops} hops away", "use `hops 1`", False
        case "nexthop-connected-check", "disabled" if peer.is_unnumbered:
            return "is unnumbered, and has `nexthop-connected-check` off", on_link, False
    return None


def mixed_groups(tree: Tree) -> Iterator[Objection]:
    for vrf in subtree(tree, "vrf"):
        at = ("vrf", vrf, "router", "bgp")
        kinds: dict[Path, set[str]] = {}
        for name, own in subtree(tree, *at, "neighbor").items():
            if "peer-group" not in own or "remote-as" not in own:
                continue
            peer = _Peer(tree, (*at, "neighbor", name))
            group, ours = peer.group, peer.kinds()
            if get(tree, *group.path) is None or not ours:
                continue
            usual = kinds.setdefault(group.path, group.kinds() if group.own("remote-as") else ours)
            if usual and ours != usual:
                problem = f"{peer} is {min(ours)}, and the rest of {group} is {min(usual)}"
                hint = "give it a peer group of its own"
                yield Objection(problem, hint, ((*peer.path, "remote-as"),))


def slow_keepalives(tree: Tree) -> Iterator[Objection]:
    for path, keepalive, _ in _KEEPALIVES.find(tree):
        own = _Peer(tree, path[:6]).inherited("timers", "hold") if len(path) > 6 else None
        hold = own or get(tree, *path[:4], "timers", "hold", default=_DEFAULT_HOLD)
        if isinstance(keepalive, int) and isinstance(hold, int) and keepalive >= hold:
            problem = f"BGP has a keepalive of {keepalive} s, and a hold time of {hold} s"
            hint = "make `hold` three times `keepalive`"
            yield Objection(problem, hint, (path, (*path[:-1], "hold")))
