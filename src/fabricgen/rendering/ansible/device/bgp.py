"""Whether a switch's BGP sessions have come back."""

from __future__ import annotations

import json
import time

from .system import Failure, run
from .trees import Tree, get, subtree

Sessions = dict[str, bool]  # By "VRF neighbor": whether it brings any routes.


def established(applied: Tree) -> Sessions:
    if not _neighbors(applied):
        return {}
    try:
        vrfs = json.loads(run("vtysh", "-c", "show bgp vrf all summary json"))
    except ValueError:
        raise Failure("vtysh printed no BGP summary") from None
    sessions: Sessions = {}
    for vrf in vrfs:
        for family in subtree(vrfs, vrf):
            for name, peer in subtree(vrfs, vrf, family, "peers").items():
                if peer.get("state") == "Established":
                    key = f"{vrf} {name}"
                    sessions[key] = sessions.get(key, False) or bool(peer.get("pfxRcd"))
    return sessions


def _neighbors(applied: Tree) -> set[str]:
    """Those that are meant to be up."""
    return {
        f"{vrf} {name}"
        for vrf in subtree(applied, "vrf")
        for name, neighbor in subtree(applied, "vrf", vrf, "router", "bgp", "neighbor").items()
        if get(neighbor, "shutdown") not in ("on", "enabled", True)
        and "down" not in subtree(applied, "interface", name, "link", "state")
    }


def await_return(
    before: Sessions, applied: Tree, *, may_lose: int, settle: float, timeout: float
) -> None:
    """A session outlives its link by the hold time, so all have to stay up for `settle` seconds."""
    neighbors = _neighbors(applied)
    expected = {name: has_routes for name, has_routes in before.items() if name in neighbors}
    if not before or not neighbors:
        return
    deadline, up_since = time.monotonic() + timeout, None
    while True:
        try:
            now = established(applied)
        except Failure:  # FRR may be restarting.
            now = {}
        lost = [
            f"{name} {'brings no routes' if name in now else 'is down'}"
            for name, had_routes in expected.items()
            if name not in now or (had_routes and not now[name])
        ]
        if not now and not lost:
            lost = ["none of the new neighbors is up"]
        if len(lost) <= may_lose:
            up_since = up_since or time.monotonic()
            if time.monotonic() - up_since >= settle:
                return
        elif time.monotonic() < deadline:
            up_since = None
        else:
            more = f", and {len(lost) - 8} more" if len(lost) > 8 else ""
            raise Failure(f"BGP did not come back: {', '.join(lost[:8])}{more}")
        time.sleep(min(2, timeout / 10))
