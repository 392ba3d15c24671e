"""Every rule. Where one line breaks several, the first of the most severe is reported."""

from importlib.resources import files
from typing import NamedTuple

import yaml

from fabricgen.lint.rule import Rule
from fabricgen.lint.rules import (
    ar,
    bgp,
    ecn,
    evpn,
    host,
    ib,
    intent,
    ip,
    mlag,
    mtu,
    nvue,
    pfc,
    port,
    qos,
)

_FAMILIES = (nvue, port, mtu, pfc, ecn, qos, ar, ip, mlag, evpn, bgp, host, ib)

RULES: dict[str, Rule] = {
    entry.id: entry
    for entry in (*intent.RULES, *(v for family in _FAMILIES for v in vars(family).values()))
    if isinstance(entry, Rule)
}


class Example(NamedTuple):
    """An edit to one of the example intents that breaks a rule, and one that does not."""

    intent: str
    fails: str
    passes: str
    replaces: str = ""  # Empty: the text is added at the end.
    file: str = ""  # The file beside the intent that is edited, if it is not the intent.

    @property
    def place(self) -> str:
        file = self.file or f"{self.intent}.yaml"
        return f"{'In' if self.replaces else 'At the end of'} intent/{file}"


def example_of(rule: Rule) -> Example:
    family = rule.id.partition("-")[0]
    text = files("fabricgen.lint").joinpath("examples", f"{family}.yaml").read_text("utf-8")
    return Example(**yaml.safe_load(text)[rule.id])
