"""Route targets, route distinguishers and communities whose numbers do not fit their fields."""

import re
from collections.abc import Iterator

from fabricgen.findings.phrases import did_you_mean, quoted
from fabricgen.nvue.limits.objection import Objection, version_of
from fabricgen.nvue.patterns import Patterns
from fabricgen.nvue.tree import Tree

_TWO_BYTES, _FOUR_BYTES = 0xFFFF, 0xFFFFFFFF
_SET = "router policy route-map * rule * set"
_LIST = "router policy ext-community-list * rule * ext-community"
_TARGET, _DISTINGUISHER, _SITE = "route target", "route distinguisher", "site of origin"
_EXTENDED = Patterns(
    [
        ("evpn vni * route-target both|import|export *", _TARGET),
        ("vrf * router bgp route-export to-evpn route-target *", _TARGET),
        ("vrf * router bgp route-import from-evpn route-target *", _TARGET),
        (f"{_SET} ext-community-rt", _TARGET),
        (f"{_LIST} rt *", _TARGET),
        ("evpn vni * rd", _DISTINGUISHER),
        ("vrf * router bgp rd", _DISTINGUISHER),
        ("evpn mac-vrf-soo", _SITE),
        (f"{_SET} ext-community-soo", _SITE),
        (f"{_LIST} soo *", _SITE),
    ]
)
_COMMUNITIES = Patterns(
    (f"{owner} {key} *", key)
    for key in ("community", "large-community")
    for owner in (_SET, f"router policy {key}-list * rule *")
)
_WELL_KNOWN = (
    *("additive", "none", "internet", "local-as", "no-advertise", "no-export", "no-peer"),
    *("graceful-shutdown", "blackhole", "accept-own", "accept-own-nexthop"),
    *("llgr-stale", "no-llgr"),
)
_PAIR = re.compile(r"([0-9]{1,20}|[0-9.]{7,15}|ANY|\*):([0-9]{1,20})")
_NUMBERS = re.compile(r"[0-9]{1,20}(:[0-9]{1,20})*")


def misfit_targets(tree: Tree) -> Iterator[Objection]:
    for path, value, noun in _EXTENDED.find(tree):
        text, is_exported = str(value), not {"export", "route-export"}.isdisjoint(path)
        if misfit := _misfit(text, is_exported):
            problem = f"{quoted(text)} does not fit a {noun}: {misfit}"
            hint = "use a number up to 65535, a colon, and any number of four bytes"
            # FRR takes a distinguisher that is too wide, and cuts it short.
            yield Objection(problem, hint, (path,), is_sure=noun != _DISTINGUISHER)


def _misfit(text: str, is_exported: bool) -> str | None:
    """Six bytes are shared between the two parts, as 2 and 4 or as 4 and 2."""
    if not (pair := _PAIR.fullmatch(text)):
        return "it needs two parts" if _NUMBERS.fullmatch(text) else None
    owner, number = pair[1], int(pair[2])
    if number > _FOUR_BYTES or (owner.isdecimal() and int(owner) > _FOUR_BYTES):
        return f"no part can be above {_FOUR_BYTES}"
    if owner in ("ANY", "*"):
        return "only an import can match any ASN" if is_exported else None
    is_wide = int(owner) > _TWO_BYTES if owner.isdecimal() else version_of(owner) == 4
    if is_wide and number > _TWO_BYTES:
        before = "a four-byte ASN" if owner.isdecimal() else "an address"
        return f"after {before}, the number ends at {_TWO_BYTES}"
    return None


def misfit_communities(tree: Tree) -> Iterator[Objection]:
    for path, text, key in _COMMUNITIES.find(tree):
        parts, largest = (2, _TWO_BYTES) if key == "community" else (3, _FOUR_BYTES)
        problem = f"{quoted(text)} is no {key.replace('-', ' ')}"
        hint = f"use {parts} numbers of up to {largest}, with colons between"
        if _NUMBERS.fullmatch(text):
            numbers = list(map(int, text.split(":")))
            if len(numbers) != parts or max(numbers) > largest:
                hint += ", or a large community" * (parts == 2 and max(numbers) > largest)
                yield Objection(problem, hint, (path,), is_sure=len(numbers) > 1)
        elif re.fullmatch("[a-wyz][a-z-]+", text) and text not in _WELL_KNOWN and parts == 2:
            # FRR learns a new word now and then.
            yield Objection(problem, did_you_mean(text, _WELL_KNOWN, hint), (path,), is_sure=False)
