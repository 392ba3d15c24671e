"""Checks each switch against a policy, and says what is wrong without quoting a secret."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import filterfalse
from typing import Any

from referencing.exceptions import Unresolvable

from fabricgen.findings import Mistake
from fabricgen.findings.masking import holds_secrets
from fabricgen.findings.phrases import counted, listed, printable, quoted
from fabricgen.findings.positions import Origin, Position
from fabricgen.inputs.yaml_reader import YamlMap
from fabricgen.linting.rule import Fault
from fabricgen.linting.schemas.loading import INVALID, SchemaPolicy
from fabricgen.nvue.dialect import lift
from fabricgen.nvue.secrets import is_placeholder
from fabricgen.nvue.tree import Path, merged
from fabricgen.runtime.budget import OutOfTime, cpu_limit
from fabricgen.site.model import Site, Switch

SECONDS_A_SWITCH = 10.0

_DEMANDS = {
    "const": "{}",
    "enum": "one of {}",
    "minimum": "at least {}",
    "maximum": "at most {}",
    "exclusiveMinimum": "more than {}",
    "exclusiveMaximum": "less than {}",
    "pattern": "text that matches {}",
    "type": "the type {}",
    "format": "the format {}",
    "minProperties": "at least {}",
    "maxProperties": "at most {}",
}
# Only such a value is quoted: free text could hold anything.
_WORD = re.compile(r"[\w./:+-]{1,60}")


def violations(policy: SchemaPolicy, site: Site) -> list[list[Fault]]:
    """The faults, grouped by the line to change and the demand that it does not meet."""
    groups: dict[object, dict[Fault, None]] = defaultdict(dict)
    for switch in site.switches.values():
        tree = lift(merged(switch.tree, switch.secrets), switch.release)
        for error in filterfalse(_rests_on_a_secret, _errors(policy, tree)):
            for key, fault in _faults(error, switch, policy):
                groups[fault.origin.position, id(error.schema), error.validator, key][fault] = None
    return [list(faults) for faults in groups.values()]


def _errors(policy: SchemaPolicy, tree: object) -> list[Any]:
    try:
        with cpu_limit(SECONDS_A_SWITCH):
            return list(policy.validator.iter_errors(tree))
    except OutOfTime:
        problem = f"one switch takes more than {SECONDS_A_SWITCH:g} seconds"
        hint = "look for a pattern such as `(a+)+`, or `$ref`s that multiply"
    except RecursionError:
        problem, hint = "a `$ref` leads back to itself", "break the circle"
    except (re.error, OverflowError):
        problem, hint = "a pattern is not a regular expression", "correct it"
    except Unresolvable:
        problem, hint = "a `$ref` refers to nothing", "correct it"
    raise Mistake(INVALID, f"in this policy, {problem}", hint, Position(str(policy.path)))


def _rests_on_a_secret(error: Any) -> bool:
    """The secret may be just the value or the key that is wanted. Lint lists it as skipped."""
    if error.validator == "required":
        words = list(error.instance)
    else:
        words = [] if error.validator in ("not", None) else [error.instance]
    path = tuple(map(str, error.absolute_path))
    return any(isinstance(w, str) and is_placeholder(w) for w in words) and not _is_secret(path)


def _faults(error: Any, switch: Switch, policy: SchemaPolicy) -> Iterator[tuple[str, Fault]]:
    """Each fault of one error, with the missing key if it is about one."""
    path: Path = tuple(step for step in error.absolute_path if isinstance(step, str))
    keyword, name = error.validator, policy.path.name

    def fault(origin: Origin, problem: str, cure: str) -> Fault:
        hint = _hint(error, cure, origin)
        return Fault(origin, (switch.name,), f"{switch.name} {problem}.", hint)

    def has_forbidden(at: Path) -> Fault:
        origin = switch.origins.key(at)
        return fault(origin, f"has {_shown(at)}, which {name} does not allow", "remove it")

    if keyword == "required":
        for key in (key for key in error.validator_value if key not in error.instance):
            origin = _origin_of_missing(switch, path, key)
            problem = f"has no {_shown((*path, key))}, which {name} requires"
            yield key, fault(origin, problem, "set it")
    elif keys := _forbidden_keys(error):
        yield from (("", has_forbidden((*path, key))) for key in keys)
    elif path and keyword in ("not", None) and not error.validator_value:
        yield "", has_forbidden(path)
    else:
        problem = f"has {_found(path, error.instance)}, but {name} wants {_demand(error, path)}"
        origin = switch.origins.of(path) if path else switch.origins.device
        yield "", fault(origin, problem, "change it")


def _origin_of_missing(switch: Switch, path: Path, key: str) -> Origin:
    """What removed the key, or else where its parent is written."""
    origin = switch.origins.of((*path, key))
    return switch.origins.keys.get(path, origin) if origin is switch.origins.device else origin


def _forbidden_keys(error: Any) -> list[str]:
    """jsonschema puts these errors at the mapping, and the line to change is the key's."""
    schema, instance, value = error.schema, error.instance, error.validator_value
    if "propertyNames" in error.absolute_schema_path and isinstance(instance, str):
        return [instance]
    if error.validator == "additionalProperties":
        patterns = schema.get("patternProperties", ())
        unlisted = (key for key in instance if key not in schema.get("properties", ()))
        return [key for key in unlisted if not any(re.search(p, key) for p in patterns)]
    is_ban = error.validator == "not" and isinstance(value, dict) and value.keys() == {"required"}
    return list(value["required"]) if is_ban and isinstance(instance, dict) else []


def _is_secret(path: Path) -> bool:
    return "snippet" in path or any(map(holds_secrets, path))


def _shown(path: Path) -> str:
    hidden = next((index + 1 for index, key in enumerate(path) if holds_secrets(key)), len(path))
    return quoted(" ".join([*path[:hidden], *["***"] * (hidden < len(path))]), 160)


def _found(path: Path, value: object) -> str:
    if not path:
        return "a configuration"
    if isinstance(value, dict):
        return f"{_shown(path)} with {counted(len(value), 'key')}"
    is_plain = _WORD.fullmatch(str(value)) and not _is_secret(path)
    return f"{_shown(path)} set to {quoted(value) if is_plain else 'another value'}"


def _demand(error: Any, path: Path) -> str:
    value = error.validator_value
    wanted = value if isinstance(value, list) else [value]
    is_plain = not _is_secret(path) and not any(isinstance(item, dict | list) for item in wanted)
    if error.validator not in _DEMANDS or not is_plain:
        return f"it to meet `{error.validator}`" if error.validator else "another"
    words = (quoted(item if isinstance(item, str) else json.dumps(item)) for item in wanted)
    return _DEMANDS[error.validator].format(listed(words, "or", limit=8))


def _hint(error: Any, cure: str, origin: Origin) -> str:
    if not isinstance(schema := error.schema, YamlMap):
        return cure
    where = schema.key_positions.get(error.validator, schema.position)
    reason = (
        f". {printable(' '.join(schema['description'].split()))}" if "description" in schema else ""
    )
    return f"{cure}, as {where.seen_from(origin.position)} asks{reason}"
