"""The marks with which a file leaves a value for someone to fill in."""

import re
from collections.abc import Iterable

from fabricgen.findings.masking import leads_to_secret

# What a backup tool leaves of a secret, and what a program prints for nothing, are not among them.
PLACEHOLDER = re.compile(
    r"<(?!(?i:[\w -]{0,30}(?:hidden|removed|redacted|omitted|snip|none|null|nil|unknown|empty)>))"
    r"(?!(?:UP|DOWN)>)[A-Za-z][\w ./-]{0,40}(?<! )>|\$\{[A-Za-z_]\w*(?::?-[^}]{0,80})?\}"
    r"|(?<![\w$])\$[A-Z][A-Z_\d]++(?![\w$./])|@[A-Z][A-Z_]++@|\b__[A-Z][A-Z_]{1,40}__\b"
    r"|\{\{[^{}]{1,80}\}\}"
)
_FREE_TEXT = ("description", "message", "remark", "system-contact", "system-location")


def has_placeholder(words: Iterable[str]) -> bool:
    """Of one NVUE setting. Free text and secrets may hold anything."""
    if not PLACEHOLDER.search(" ".join(words := list(words))):
        return False
    ends = (n for n, word in enumerate(words) if word in _FREE_TEXT or leads_to_secret(word))
    keys = (word for word in words[: next(ends, len(words))] if not _is_sentence(word))
    return bool(PLACEHOLDER.search(" ".join(keys)))


def _is_sentence(word: str) -> bool:
    return " " in PLACEHOLDER.sub("", word).strip()
