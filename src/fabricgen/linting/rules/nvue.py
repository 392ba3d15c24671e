"""What the switch's release would refuse."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from fabricgen.catalog.switches import parse_port_name
from fabricgen.findings import Fix, Severity
from fabricgen.findings.phrases import is_slip_for
from fabricgen.findings.positions import Origin, Position, culprit
from fabricgen.linting.rule import Fault, rule
from fabricgen.linting.undefined_names import (
    undefined_name_faults,
    undefined_names,
    unknown_number_faults,
)
from fabricgen.network.model import Network
from fabricgen.nvue.certainty import (
    SYNONYMS,
    is_before_release_5,
    is_invalid_anywhere,
    is_schema_too_narrow,
)
from fabricgen.nvue.check import (
    RefusalKind,
    SchemaRefusal,
    explain,
    is_misspelt,
    may_set_secret,
    releases_accepting,
)
from fabricgen.nvue.named_objects import NameGroup
from fabricgen.nvue.schema import schema_of
from fabricgen.site.model import RELEASE, Switch
from fabricgen.values.releases import Release

_OTHER_KEY = {"enable": "state", "state": "enable"}


def _refused(network: Network, kind: RefusalKind) -> Iterator[Fault]:
    explained: dict[object, tuple[str, str]] = {}
    counts = Counter(r.path for _, view in network.switches() for r in view.refusals)
    for switch, view in network.switches():
        for refusal in (refusal for refusal in view.refusals if refusal.kind == kind):
            if network.site.is_from_files and refusal.is_masked:
                continue
            origin = _origin(switch, refusal)
            # One raw line can stand for many ports, and has one explanation.
            key = origin, switch.release, refusal.path[-1]
            if key not in explained:
                explained[key] = explain(refusal, switch.release)
            message, hint = explained[key]
            is_doubtful = network.site.is_read and not _is_certain(switch, refusal)
            is_note = kind == "unknown" and _may_be_older(switch, refusal, counts[refusal.path])
            fix = None if is_doubtful else _synonym_fix(refusal, switch.release, origin.position)
            fault = Fault(origin, (switch.name,), f"{message}.", hint, fix, is_doubtful, is_note)
            is_guessed = (
                is_doubtful and not switch.is_release_stated and releases_accepting(refusal)
            )
            guess = f"{switch.name} runs {switch.release}" if is_guessed else ""
            yield fault._replace(subject=refusal.path, guess=guess)


def _origin(switch: Switch, refusal: SchemaRefusal) -> Origin:
    origins, path = switch.origins, refusal.path
    is_about_key = refusal.kind != "invalid" or refusal.value is None
    origin = origins.key(path) if is_about_key else origins.of(path)
    if refusal.is_stray_community or may_set_secret(refusal, switch.release):
        at = origin.position
        end = at.column - 1 + (0 if refusal.is_stray_community else at.width)
        origin = origin._replace(position=replace(at, text=at.text[:end]))
    release = origins.of(RELEASE)
    return release if origin is origins.device else culprit(origin, release)


def _may_be_older(switch: Switch, refusal: SchemaRefusal, switches: int) -> bool:
    """Whether an unknown key may be right for a release that has no schema here."""
    if switch.is_release_exact or releases_accepting(refusal):
        return False
    if is_before_release_5(switch.view.refusals):
        return True
    return switches >= 3 or not (switch.has_own_schema or is_misspelt(refusal, switch.release))


def _is_certain(switch: Switch, refusal: SchemaRefusal) -> bool:
    """An existing config may be right where the schema is behind, or is another release's."""
    elsewhere = releases_accepting(refusal)
    if refusal.kind == "unknown":  # No switch has saved a custom tree, so a slip is likelier.
        return switch.is_custom or (switch.is_release_exact and bool(elsewhere))
    if refusal.expected == "keys" or is_schema_too_narrow(refusal, switch.release):
        return False
    if switch.is_release_exact:
        return True
    if not switch.has_own_schema and " or " in refusal.expected:
        return False  # The choices change from release to release.
    return not elsewhere and is_invalid_anywhere(refusal, switch.release)


@rule("nvue-literal-secret", Severity.ERROR, waivable=False)
def literal_secret(network: Network) -> Iterator[Fault]:
    """A raw tree holds a password, key or SNMP community.

    It would be written to files that are committed.
    """
    return iter(()) if network.site.is_from_files else _refused(network, "secret")


@rule("nvue-unknown-key", Severity.ERROR)
def unknown_key(network: Network) -> Iterator[Fault]:
    """The release has no such path.

    The switch refuses the whole configuration. Maintenance releases add a few paths that the
    schema lacks: waive the rule for those, and they are written as they stand. In an
    existing config it is a warning, unless the path is another release's; an info if it may
    be from before 5.9.
    """
    return _refused(network, "unknown")


@rule("nvue-invalid-value", Severity.ERROR)
def invalid_value(network: Network) -> Iterator[Fault]:
    """The release does not accept a value.

    The switch refuses the whole configuration. In an existing config that names no release, it
    is a warning if an older release, BlueField's HBN or NVOS may take the value.
    """
    return _refused(network, "invalid")


@rule("nvue-undefined-name", Severity.ERROR)
def undefined_name(network: Network) -> Iterator[Fault]:
    """A VRF, an ACL, a peer group, a route map or a list of routing policy is used and not defined.

    The apply fails, or the policy that needs it lets no route through. Built-in names, and those
    that a snippet mentions, count as defined. In a file with no hostname it is a warning.
    """
    return undefined_name_faults(network, NameGroup.ESSENTIAL)


@rule("nvue-undefined-interface", Severity.WARNING)
def undefined_interface(network: Network) -> Iterator[Fault]:
    """A neighbor, a next hop, a relay or another setting names an interface that is not configured.

    The setting has no effect: the name is mistyped, or the port stays down. A front port counts
    only in a config that does name the ports of its other neighbors. A file with no hostname may
    leave its interfaces to the rest of the config.
    """
    for fault, switch, name in undefined_names(network, NameGroup.INTERFACE):
        view = switch.view
        if parse_port_name(name):
            # A cabled port with no config is reported as that.
            is_odd = any(map(view.has_interface, view.sessions.unnumbered))
            if (
                is_odd
                and view.services.has_hostname
                and not network.topology.cable_at(switch.name, name)
            ):
                yield fault
        elif view.services.has_hostname or _is_slip(switch, name):
            yield fault


def _is_slip(switch: Switch, name: str) -> bool:
    """Whether a name starts almost like a configured one, as `sw2` does beside `swp1`."""
    stem, *stems = (re.split(r"\d", each)[0] for each in (name, *switch.view.interfaces))
    return stem not in stems and any(is_slip_for(stem, other) for other in stems)


@rule("nvue-undefined-object", Severity.WARNING)
def undefined_object(network: Network) -> Iterator[Fault]:
    """A bridge, a VLAN, a VNI, a PBR map, a role or a service's profile is used and not defined.

    The setting that names it cannot do what was meant. Certificates are not checked, since they
    are imported into a switch and are no part of its config.
    """
    yield from undefined_name_faults(network, NameGroup.OTHER)
    yield from unknown_number_faults(network)


def _synonym_fix(refusal: SchemaRefusal, release: Release, position: Position) -> Fix | None:
    """The release's own word for on or off. `position` is the unknown key's, or the value's."""
    *above, key = refusal.path
    own_key = _OTHER_KEY.get(key) if refusal.kind == "unknown" else key
    node = schema_of(release.minor).at((*above, own_key)) if own_key else None
    word = str(refusal.value)
    alike = next((words for words in SYNONYMS if word.lower() in words), ())
    accepted = [each for each in alike if node and each in node.words]
    if len(accepted) != 1:
        return None
    if own_key == key:
        return Fix.of_word(position, word, accepted[0])
    pair = re.match(rf"{key}(:? +['\"]?){word}\b", position.text[position.column - 1 :])
    return pair and Fix(pair[0], f"{own_key}{pair[1]}{accepted[0]}")
