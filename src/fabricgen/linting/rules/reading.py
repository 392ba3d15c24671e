"""What is found while files are read, converted or held to a policy; this only describes it."""

from fabricgen.findings import Severity
from fabricgen.linting.rule import Rule

RULES = (
    Rule(
        "nvue-syntax",
        Severity.WARNING,
        "A line of a config is not understood.",
        "The rest is checked without it. If nothing of a file can be read, that is an error.",
    ),
    Rule(
        "nvue-no-config",
        Severity.WARNING,
        "A switch's backup is empty, or holds an error message in place of a config.",
        "Nothing of that switch is checked, and it could not be restored. This is an error if the"
        " cabling lists the switch, and no other file has its config.",
    ),
    Rule(
        "nvue-no-equivalent",
        Severity.ERROR,
        "`convert` meets a setting that the target release cannot express.",
        "It ends the output as a comment, and has to be replaced by hand or done without.",
    ),
    Rule(
        "nvue-converted",
        Severity.INFO,
        "`convert` has assumed a release, added a setting, or left out comments.",
        "The output means what the input does, if the assumption holds.",
    ),
    Rule(
        "system-duplicate-hostname",
        Severity.ERROR,
        "Two files are for one switch, and disagree.",
        "One is out of date, or two switches have one name. Only the first is checked.",
    ),
    Rule(
        "cabling-syntax",
        Severity.WARNING,
        "A line of a cabling file is not understood.",
        "The cable that it stands for is not checked.",
    ),
    Rule(
        "cabling-port-reused",
        Severity.WARNING,
        "A port is listed with two cables.",
        "Only one can be plugged in. If one list has both, this is an error, and the first is"
        " taken for it. If two lists disagree, neither cable is checked.",
    ),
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
