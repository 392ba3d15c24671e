"""A site's own policies and its baseline. They need more than the site, so this only describes."""

from fabricgen.findings import Severity
from fabricgen.linting.rule import Rule

RULES = (
    Rule(
        "policy-violation",
        Severity.ERROR,
        "A switch does not meet one of the site's policies.",
        "A policy is a JSON Schema, named by `lint.policies` or `--policy`. It sees each switch as"
        " 5.15 and later spell it.",
    ),
    Rule(
        "policy-invalid",
        Severity.ERROR,
        "A policy cannot be read, is not a JSON Schema, or refers to a remote one.",
        "JSON Schema ignores unknown keywords, so a slip would let every switch pass.",
        waivable=False,
    ),
    Rule(
        "policy-unknown-key",
        Severity.WARNING,
        "A policy describes a key that no switch can have.",
        "Its checks of that key never run. Older releases are converted before a policy sees them.",
    ),
    Rule(
        "policy-stale-baseline",
        Severity.WARNING,
        "The baseline holds a finding that is gone.",
        "If the fault came back, the baseline would hide it.",
    ),
)
