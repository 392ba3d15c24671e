"""Name patterns such as `leaf-su{unit:02}-r{rail+1}`."""

import re
from collections.abc import Mapping

from fabricgen.findings import Invalid
from fabricgen.findings.phrases import quoted, suggest

_FIELD = re.compile(r"\{(\w*)([+-][0-9]{1,9})?(?::(?:0([1-9]))?([dx])?(?<!:))?\}")


def fill(pattern: str, values: Mapping[str, str | int]) -> str:
    def value_of(found: re.Match[str]) -> str:
        if found[1] not in values:
            raise Invalid(f"a pattern has no field {quoted(found[0])}", suggest(found[1], values))
        field, offset, width, base = found.groups()
        value = values[field]
        if offset or base == "x":
            if not isinstance(value, int):
                message = f"{quoted(found[0])} needs a number, and {field} is {quoted(value)}"
                raise Invalid(message, f"write {{{field}}}")
            if (value := value + int(offset or 0)) < 0:
                raise Invalid(f"{quoted(found[0])} comes to {value}", "subtract less")
            value = format(value, base or "d")
        return str(value).zfill(int(width or 0))

    name = _FIELD.sub(value_of, pattern)
    if "{" in name or "}" in name:
        raise Invalid(
            f"{quoted(pattern)} is not a pattern",
            "write fields like {rail}, {rail:02} or {rail+1:02}",
        )
    return name
