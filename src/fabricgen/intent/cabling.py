"""A fabric's `cabling`: the name of a file, or the cables themselves."""

from typing import Annotated

from fabricgen.findings import Invalid
from fabricgen.inputs.yaml_reader import YamlMap
from fabricgen.intent.values import Parsed


def _cabling(value: object) -> str | YamlMap:
    if isinstance(value, YamlMap) or (isinstance(value, str) and value.isprintable() and value):
        return value
    raise Invalid(
        "`cabling` is a file's name, or a mapping of `device:port` to `device:port`",
        "write each cable on a line of its own, like `gpu03:eth_rail0: leaf01:swp30s0`",
    )


_SCHEMA = {
    "anyOf": [{"type": "string"}, {"type": "object", "additionalProperties": {"type": "string"}}]
}

# Empty if there is none.
Cabling = Annotated[str | YamlMap | tuple[()], Parsed(_cabling, _SCHEMA)]
