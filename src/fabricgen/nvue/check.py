"""Finds what a release would refuse in a tree, and says how to mend it."""

import ipaddress
import re
from collections.abc import Callable
from functools import lru_cache
from operator import call
from typing import Any, Literal, NamedTuple, cast

from fabricgen.findings.masking import (
    has_secret_keys,
    is_community_setting,
    leads_to_secret,
    mask_line,
    quotes_a_secret,
)
from fabricgen.findings.phrases import did_you_mean, is_slip_for, listed, quoted
from fabricgen.nvue.dialect import convert
from fabricgen.nvue.interface_template import BLANK, InterfaceTemplate, TemplatedInterfaces
from fabricgen.nvue.schema import SchemaNode, schema_of
from fabricgen.nvue.tree import Path, SharedTree, Tree, derive, leaves, nested
from fabricgen.values.addresses import IPV4
from fabricgen.values.releases import MINORS, Release

RefusalKind = Literal["unknown", "invalid", "secret"]
_Test = Callable[[str], bool]

_SECRET_FIELDS = frozenset(
    {"password", "hashed-password", "current-password", "secret", "shared-secret", "md5-key"}
)
_MASK = re.compile(r"^[\w./:]*\b(x{2,}|X{2,})\b[\w./:]*$|^\*+$|^<.*>$|^(?=.*\.[xX]\b)[\dxX./]+$")
_IPV4_WITH_LENGTH = re.compile(rf"{IPV4}/(?:3[0-2]|[12]?[0-9])")
_PADDED_OCTET = re.compile(r"^0\d+\.|\.0\d")
_NTP_KEY = ("key", "value")  # With the key's number between them.


def _between(lowest: int, highest: int, word: str = "") -> tuple[_Test, str]:
    def fits(key: str) -> bool:
        is_number = key.isascii() and key.isdigit() and len(key) < 10
        return lowest <= int(key) <= highest if is_number else bool(word) and key == word

    return fits, f"a number from {lowest} to {highest}"


def _is_interface_address(key: str) -> bool:
    if _IPV4_WITH_LENGTH.fullmatch(key):
        return True
    try:
        ipaddress.ip_interface(key)
    except ValueError:
        return key == "dhcp"
    return key.partition("/")[2].isdigit()


_BREAKOUTS = ("1x", "2x", "4x", "8x", "disabled", "loopback")
_ADDRESS = (_is_interface_address, "an address with its prefix length")
# The vendor's schema leaves a table's keys unchecked, so they are checked here.
# A table is named by the last words of its path.
_TABLE_KEYS: dict[Path, tuple[_Test, str]] = {
    ("vlan",): _between(1, 4094, "all"),
    ("vni",): _between(1, 16777214, "auto"),
    ("switch-priority",): _between(0, 7),
    ("traffic-class",): _between(0, 7),
    ("pcp",): _between(0, 7),
    ("dscp",): _between(0, 63),
    ("breakout",): (_BREAKOUTS.__contains__, listed(_BREAKOUTS[:5], "or", limit=5)),
    **{(parent, "address"): _ADDRESS for parent in ("ip", "ipv4", "ipv6", "vrr")},
}
_TELLING_KEYS = frozenset(_NTP_KEY).union(*_TABLE_KEYS)


class SchemaRefusal(NamedTuple):
    """A node that must not reach the switch."""

    kind: RefusalKind
    path: Path
    value: Any
    expected: str = ""

    @property
    def is_stray_community(self) -> bool:
        """Whether its key may be one of SNMP's secrets, which has slipped out of its table."""
        if self.kind != "unknown":
            return False
        if self.path[1:2] == ("snmp-server",) and len(self.path) > 3 and not is_known(self.path):
            return True
        below = self.value if isinstance(self.value, dict) else ()
        return any(is_community_setting(key, self.path) for key in below)

    @property
    def is_masked(self) -> bool:
        """Whether a backup tool, or whoever shared the file, has blanked it out."""
        return bool(_MASK.search(str(self.path[-1] if self.value is None else self.value)[:100]))


def refusals(tree: Tree, release: Release) -> list[SchemaRefusal]:
    return _refusals(tree, schema_of(release.minor), ())


class _KeyInfo(NamedTuple):
    """What the schema says of a key, whatever it holds."""

    key: str
    node: SchemaNode
    tail: Path  # The last two keys of its path, or empty if it holds a plain value.
    words: frozenset[str]  # Values that need no closer look.


@lru_cache(maxsize=16384)
def _key_infos(keys: tuple[str, ...], node: SchemaNode, tail: Path) -> list[_KeyInfo] | None:
    """None if a key itself may be refused. It is cached, as most ports have the same keys."""
    key_rule, infos = _key_rule(node, tail), []
    for key in keys:
        child = node.child(key)
        if not child or (key_rule and not key_rule[0](key)):
            return None
        if node.fields and _is_secret(tail, key, None, child):
            return None
        # Other keys are left blank, so that ports of different names share what is cached.
        word = key if key in _TELLING_KEYS else ""
        below = (*tail[-1:], word) if child.holds_keys or child.open else ()
        infos.append(_KeyInfo(key, child, below, frozenset(child.words if node.fields else ())))
    return infos


def _key_rule(node: SchemaNode, tail: Path) -> tuple[_Test, str] | None:
    return (_TABLE_KEYS.get(tail) or _TABLE_KEYS.get(tail[-1:])) if node.entries else None


def _is_sound(tree: Tree, node: SchemaNode, tail: Path) -> bool:
    """A quick way to tell that `_refusals` would find nothing. False only means "look closer"."""
    if (infos := _key_infos(tuple(tree), node, tail)) is None:
        return False
    for key, child, below, words in infos:
        value = tree[key]
        if not below:
            is_word = type(value) is str and value in words
            if not (is_word or (node.fields and child.accepts(value))):
                return False
        elif type(value) is SharedTree:
            if not derive(value, _is_sound, child, below):
                return False
        elif type(value) is TemplatedInterfaces:
            tests = _tests_of_blanks(value.template, child, below)
            if tests is None or not all(map(call, tests, value.texts)):
                return False
        elif not isinstance(value, dict) or (value and not _is_sound(value, child, below)):
            return False
    return True


@lru_cache(maxsize=256)
def _tests_of_blanks(
    template: InterfaceTemplate, node: SchemaNode, tail: Path
) -> list[_Test] | None:
    """What each blank's text has to pass. None if anything else may be wrong."""
    if not _is_sound(template.sample, node, tail):
        return None
    return [
        _TABLE_KEYS[path[-3:-1]][0]
        if path[-1] == BLANK
        else cast(SchemaNode, node.at(path)).quick_test()
        for path in template.blanks
    ]


def _refusals(tree: Tree, node: SchemaNode, tail: Path) -> list[SchemaRefusal]:
    """`tail` is the last two keys of the path to here; the refusals' paths start from here."""
    if _is_sound(tree, node, tail):
        return []
    found: list[SchemaRefusal] = []
    key_rule = _key_rule(node, tail)
    for key, value in tree.items():
        child = node.child(key)
        if child is None:
            found.append(SchemaRefusal("unknown", (key,), value))
        elif _is_secret(tail, key, value, child) if node.fields else _is_secret_text(value):
            found.append(SchemaRefusal("secret", (key,), None))
        elif key_rule and not key_rule[0](key):
            found.append(SchemaRefusal("invalid", (key,), None, key_rule[1]))
        elif isinstance(value, dict) and (child.holds_keys or child.open):
            if value and (below := derive(value, _refusals, child, (*tail[-1:], key))):
                found += (refusal._replace(path=(key, *refusal.path)) for refusal in below)
        elif child.holds_keys:
            found.append(SchemaRefusal("invalid", (key,), value, "keys"))
        elif key_rule or not child.accepts(value):
            expected = "keys" if key_rule else child.describe_values()
            found.append(SchemaRefusal("invalid", (key,), value, expected))
    return found


def _is_secret(tail: Path, key: str, value: Any, node: SchemaNode) -> bool:
    if node.holds_keys:
        return node.entries is not None and has_secret_keys(key)
    return (key in _SECRET_FIELDS or (*tail[:1], key) == _NTP_KEY) and value != "none"


def _is_secret_text(value: Any) -> bool:
    """Only a snippet has text where the schema says nothing."""
    return isinstance(value, str) and quotes_a_secret(value)


def public_words(refusal: SchemaRefusal) -> str:
    """The refusal's path with any secret masked, so that a message can quote it."""
    public = (*refusal.path[:-1], "***") if refusal.is_stray_community else refusal.path
    return quoted(mask_line(" ".join(public)), limit=160)


def explain(refusal: SchemaRefusal, release: Release) -> tuple[str, str]:
    """The message and the hint for a refusal."""
    path, value = refusal.path, refusal.value
    words = public_words(refusal)
    if refusal.kind == "secret":
        hint = "write {secret: NAME} in its place, and supply NAME when you deploy"
        return f"{words} is a secret, which a raw tree cannot hold", hint
    if refusal.kind == "unknown":
        message = f"Cumulus Linux {release} has no {words}"
        siblings = _siblings(refusal, release)
        fallback = did_you_mean(path[-1], siblings, f"use {listed(siblings, 'or', 24)}")
    elif value is None:
        message = f"{quoted(path[-1])} in {words} is not {refusal.expected}"
        is_padded = refusal.expected == _ADDRESS[1] and _PADDED_OCTET.search(path[-1])
        fallback = "remove the leading zeros" if is_padded else f"use {refusal.expected}"
    elif refusal.expected == "keys":
        message = f"{words} holds keys, not a value"
        is_word = isinstance(value, str | int) and not leads_to_secret(path[-1])
        is_word = is_word and mask_line(str(value)) == str(value)
        fallback = f"write `{path[-1]}: {{{value}: {{}}}}`" if is_word else ""
        fallback = fallback or "write each item as a key with `{}` below it"
    else:
        shown = "keys" if isinstance(value, dict) else quoted(mask_line(str(value)))
        message = f"Cumulus Linux {release} does not accept {shown} for {words}"
        fallback = f"use {refusal.expected}"
    return message, _in_other_releases(refusal, release) or fallback


def _siblings(refusal: SchemaRefusal, release: Release) -> list[str]:
    parent = schema_of(release.minor).at(refusal.path[:-1])
    return list(parent.fields or ()) if parent else []


def is_misspelt(refusal: SchemaRefusal, release: Release) -> bool:
    word, keys = refusal.path[-1], _siblings(refusal, release)
    return any(is_slip_for(word, key) and abs(len(word) - len(key)) < 2 for key in keys)


def is_known(path: Path) -> bool:
    """Whether some release has this key here, or one that it is a slip for."""
    parents = [node for minor in MINORS if (node := schema_of(minor).at(path[:-1]))]
    return any(node.child(path[-1]) for node in parents) or any(
        is_slip_for(path[-1], key) for node in parents for key in node.fields or ()
    )


def may_set_secret(refusal: SchemaRefusal, release: Release) -> bool:
    """Whether an unknown key is beside a secret's key, and resembles no key that is known."""
    return (
        refusal.kind == "unknown"
        and not isinstance(refusal.value, dict)
        and not _SECRET_FIELDS.isdisjoint(_siblings(refusal, release))
        and not (is_misspelt(refusal, release) or releases_accepting(refusal))
    )


def releases_accepting(refusal: SchemaRefusal) -> list[Release]:
    """The releases that take it just as it is written."""
    snippet = nested(refusal.path, {} if refusal.value is None else refusal.value)
    return [
        release
        for release in map(Release, MINORS)
        if all(other.kind == "secret" for other in refusals(snippet, release))
    ]


def _in_other_releases(refusal: SchemaRefusal, release: Release) -> str | None:
    """Name this release's own spelling of the setting, or else the releases that have it."""
    snippet = nested(refusal.path, refusal.value)
    having = []
    for other in map(Release, MINORS):
        if not refusals(snippet, other):
            respelt = convert(snippet, other, release)
            if respelt and not refusals(respelt, release):
                path, value = next(leaves(respelt))
                return f"{release} spells it `{' '.join(path)}{'' if value == {} else f' {value}'}`"
        if not refusals(convert(snippet, release, other), other) or not refusals(snippet, other):
            having.append(other)
    if later := [other for other in having if other.minor > release.minor]:
        return f"the first release that has it is {later[0]}"
    return f"the last release that has it is {having[-1]}" if having else None
