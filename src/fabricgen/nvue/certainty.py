"""How far the schemas' refusal of a setting holds for a file that somebody else wrote.

There are schemas for Cumulus Linux 5.9 and later only. A file that names no release may be older,
or be for BlueField's HBN or for NVOS, which have words and limits of their own.
"""

from collections.abc import Iterable

from fabricgen.findings.phrases import is_slip_for
from fabricgen.nvue.check import SchemaRefusal
from fabricgen.nvue.schema import Form, schema_of
from fabricgen.values.releases import Release

SYNONYMS = (("on", "enabled", "true", "yes"), ("off", "disabled", "false", "no"))
# The largest values of fields in packets, and the largest MTU of the hardware.
_FIELD_LIMITS = frozenset({7, 63, 255, 4094, 9216, 65535, 16777214, 16777215, 4294967295})
# The schemas take an interface's name only if it starts like a usual one, and switches take any.
_USUAL_INTERFACE = "^(swp|eth|bond|"
_BEFORE_5 = (("platform", "hostname"), ("bgp", "peer"), ("ipv4-unicast", "static-network"))


def _forms(refusal: SchemaRefusal, release: Release) -> tuple[tuple[Form, ...], tuple[str, ...]]:
    node = schema_of(release.minor).at(refusal.path)
    node = node and (node.items or node)
    return (node.forms, node.words) if node else ((), ())


def is_schema_too_narrow(refusal: SchemaRefusal, release: Release) -> bool:
    """Whether it is a value that switches are known to take, or whose real form is not known."""
    if refusal.path[-2:] == ("as-path-prepend", "as"):
        return True
    patterns = (pattern for form in _forms(refusal, release)[0] for pattern in form.patterns)
    is_name = str(refusal.value)[:1].isalpha() and ":" not in str(refusal.value)
    return is_name and any(pattern.startswith(_USUAL_INTERFACE) for pattern in patterns)


def is_invalid_anywhere(refusal: SchemaRefusal, release: Release) -> bool:
    """Of a value that no schema takes: whether a release without one would refuse it too."""
    if refusal.value is None:  # A table's key.
        return refusal.path[-2] != "breakout"
    forms, words = _forms(refusal, release)
    text = str(refusal.value)
    if text.isascii() and text.isdigit() and len(text) < 30:
        limits = [form.max for form in forms if form.type == "integer"]
        if limits or words:
            return any(limit in _FIELD_LIMITS and int(text) > (limit or 0) for limit in limits)
    is_word = text.replace("-", "").replace("_", "").isalnum() and not text.isdigit()
    if is_word and words:
        is_switch = any(text.lower() in alike for alike in SYNONYMS)
        return is_switch or any(is_slip_for(text, word.lower()) for word in words)
    return True


def is_before_release_5(refusals: Iterable[SchemaRefusal]) -> bool:
    """Whether a file has keys that only the first NVUE, of Cumulus Linux 4.4, had."""
    return any(each.kind == "unknown" and each.path[-2:] in _BEFORE_5 for each in refusals)
