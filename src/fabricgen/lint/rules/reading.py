"""What is found while switch configs and cabling are read; this only describes it."""

from fabricgen.findings import Severity
from fabricgen.lint.rule import Rule

RULES = (
    Rule(
        "nvue-syntax",
        Severity.WARNING,
        "A line of a config is not understood.",
        "The rest is checked without it. If nothing of a file can be read, that is an error.",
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
        Severity.ERROR,
        "A port is listed with two cables.",
        "Only one can be plugged in. The first is taken for it.",
    ),
)
