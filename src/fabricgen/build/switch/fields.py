"""A switch's own values, and how they are filled into a raw tree."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from fabricgen.findings import Invalid
from fabricgen.findings.phrases import closest, listed, quoted
from fabricgen.plan.model import Pairing, PlannedSwitch
from fabricgen.plan.overrides import Overrides
from fabricgen.plan.patterns import fill
from fabricgen.values.addresses import format_address

Values = Mapping[str, str | int]

_OF_PEER = ("loopback", "asn", "management")
FIELDS = (
    *("name", "fabric", "role", "group", "index", *_OF_PEER, "pair", "side", "shared_address"),
    *("peer", *(f"peer_{key}" for key in _OF_PEER), "plane", "pod", "unit", "rail"),
)
# Other braces, as of JSON or a regular expression, are text. `{{word}}` is the text `{word}`.
_FIELD = re.compile(r"\{(\{[A-Za-z_][\w.+:-]*\})\}|\{([A-Za-z_]\w*)[\w.+:-]*\}")


def fields_in(node: Any) -> Iterator[str]:
    """The fields that the keys and values of a tree name."""
    if isinstance(node, str):
        yield from (found[2] for found in _FIELD.finditer(node) if found[2])
    elif isinstance(node, dict | list):
        for item in (*node, *node.values()) if isinstance(node, dict) else node:
            yield from fields_in(item)


def filled(word: Any, values: Values) -> Any:
    """A key or a value. One that is a single field has that field's type."""
    if isinstance(word, list):
        return [filled(item, values) for item in word]
    if isinstance(word, dict) and list(word) == ["secret"]:
        return {"secret": filled(word["secret"], values)}
    if not isinstance(word, str) or "{" not in word:
        return word
    if word[0] + word[-1] == "{}" and word[1:-1] in values:
        return values[word[1:-1]]

    def text_of(found: re.Match[str]) -> str:
        if found[2] and found[2] not in values:
            raise _lacking(found[2], values)
        return found[1] or fill(found[0], values)

    return _FIELD.sub(text_of, word)


def _lacking(field: str, values: Values) -> Invalid:
    written = quoted(f"{{{field}}}")
    if field in FIELDS:
        hint = f"narrow `match`, or use {listed(values, 'or', limit=len(FIELDS))}"
        return Invalid(f"{values['name']} has no {written}", hint)
    meant = closest(field, FIELDS)
    hint = f"did you mean `{{{meant}}}`?" if meant else f"use {listed(FIELDS, 'or', len(FIELDS))}"
    return Invalid(f"{written} is not a field", f"{hint} (two pairs of braces keep it as text)")


class SwitchFields:
    def __init__(self, switches: Mapping[str, PlannedSwitch], overrides: Overrides) -> None:
        self._switches, self._overrides = switches, overrides

    @cached_property
    def _paired(self) -> dict[tuple[str, Pairing], PlannedSwitch]:
        return {(s.fabric_name, s.pairing): s for s in self._switches.values() if s.pairing}

    def of(self, switch: PlannedSwitch) -> Values:
        """Only the fields that this switch has."""
        values: dict[str, str | int] = {"name": switch.name}
        values |= self._overrides.places.get(switch.name, {})
        values |= self._numbers(switch)
        if pairing := switch.pairing:
            values |= {"pair": pairing.number, "side": pairing.side}
            other = pairing._replace(side=1 - pairing.side)
            if peer := self._paired.get((switch.fabric_name, other)):
                values["peer"] = peer.name
                values |= {f"peer_{key}": value for key, value in self._numbers(peer).items()}
        if switch.mlag:
            shared = self._given("shared_address", switch, switch.mlag.shared_address)
            values["shared_address"] = format_address(shared)
        return values

    def _given(self, key: str, switch: PlannedSwitch, planned: Any) -> Any:
        ranked = self._overrides.last_giving(key, switch.name)
        return getattr(ranked.override, key) if ranked else planned

    def _numbers(self, switch: PlannedSwitch) -> dict[str, str | int]:
        management = self._given("management", switch, switch.management)
        addresses = {
            "loopback": self._overrides.loopback_of(switch),
            "management": getattr(management, "address", management),
        }
        numbers: dict[str, str | int] = {k: format_address(a) for k, a in addresses.items() if a}
        if asn := self._given("asn", switch, switch.asn):
            numbers["asn"] = asn
        return numbers
